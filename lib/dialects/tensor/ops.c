// The tensor dialect. Its lists mix numbers with operands: a placeholder in the attribute, or a `?`
// in the result's type, stands for the next operand.
#include "dialects/tensor/tensor.h"

void set_sizes(Infer *cx, DType dtype, Shape sizes) {
    for (int i = 0; i < sizes.rank; i++)
        sizes.dims[i] = require_size(cx, sizes.dims[i], "a size of the result");
    set_tensor(cx, 0, dtype, sizes);
}

void set_sized_result(Infer *cx, int first, int others) {
    const Type *written = written_type(cx, 0);
    Shape shape =
        fill_placeholders(cx, (DimList){written->shape.rank, written->shape.dims}, &first);
    if (shape.rank >= 0 && require_all_taken(cx, first + others))
        set_sizes(cx, written->dtype, shape);
}

static void infer_sized(Infer *cx) {
    set_sized_result(cx, 0, 0);
}

static void infer_splat(Infer *cx) {
    set_sized_result(cx, 1, 0);
    if (input_dtype(cx, 0) == written_type(cx, 0)->dtype)
        set_fill(cx, 0, input_fill(cx, 0));
}

static void infer_bitcast(Infer *cx) {
    set_tensor(cx, 0, written_type(cx, 0)->dtype, input_shape(cx, 0));
}

// The written type is required of the result, as for every op.
void infer_shape_cast(Infer *cx) {
    if (input_rank(cx, 0) < 0 && written_type(cx, 0)->shape.rank >= 0)
        not_checked(cx);
    set_info(cx, 0, *input_info(cx, 0));
}

void infer_dim(Infer *cx) {
    Dim axis = input_int(cx, 1);
    bool is_inside = dim_is_int(axis) && axis >= 0 && axis < input_rank(cx, 0);
    safe_if(cx, is_inside, "the axis may be out of range");
    set_scalar(cx, DTYPE_INDEX, is_inside ? input_dim(cx, 0, axis) : DIM_UNKNOWN);
}

void infer_rank(Infer *cx) {
    set_scalar(cx, DTYPE_INDEX, input_rank(cx, 0) < 0 ? DIM_UNKNOWN : input_rank(cx, 0));
}

static void infer_from_elements(Infer *cx) {
    const Type *written = written_type(cx, 0);
    Shape shape = written->shape.rank < 0 ? SHAPE(input_count(cx)) : written->shape;
    DType dtype = input_dtype(cx, 0) ? input_dtype(cx, 0) : written->dtype;
    for (int i = 1; i < input_count(cx); i++)
        require_same_dtype(cx, 0, i);
    set_tensor(cx, 0, dtype, shape);
    if (output_info(cx, 0)->type->size != input_count(cx))
        invalid_op(cx, "has {} operands for a result of shape {}", input_count(cx), shape);
    Dim *elements = cx->failed ? NULL : new_elements(cx, 0);
    for (int i = 0; elements && i < input_count(cx); i++)
        elements[i] = input_fill(cx, i);
}

Dim require_position(Infer *cx, int input) {
    Shape shape = input_shape(cx, input);
    if (input_count(cx) - input - 1 != shape.rank) {
        invalid_op(cx, "has {} indices for `{}`, which is {}", input_count(cx) - input - 1,
                   input_name(cx, input), input_type(cx, input));
        return DIM_UNKNOWN;
    }
    Dim position = 0;
    for (int i = 0; i < shape.rank; i++) {
        require_indices(cx, input + 1 + i, 0, dim_sub(cx->dims, shape.dims[i], 1));
        position = dim_add(cx->dims, dim_mul(cx->dims, position, shape.dims[i]),
                           input_int(cx, input + 1 + i));
    }
    return position;
}

static void infer_extract(Infer *cx) {
    Dim position = require_position(cx, 0);
    DimList elements = input_elements(cx, 0);
    bool is_known = dim_is_int(position) && position >= 0 && position < elements.count;
    set_scalar(cx, input_dtype(cx, 0), is_known ? elements.at[position] : input_fill(cx, 0));
}

static void infer_insert(Infer *cx) {
    require_position(cx, 1);
    set_type(cx, 0, input_type(cx, 1));
}

static void infer_concat(Infer *cx) {
    int axis = -1;
    set_shape(cx, 0, concat_shape(cx, input_count(cx), attr_int(cx, "dim", 0), &axis));
    if (!cx->failed && axis >= 0)
        concat_elements(cx, 0, input_count(cx), axis);
}

static void infer_pad(Infer *cx) {
    int next = 1;
    Shape low = fill_placeholders(cx, attr_ints(cx, "static_low"), &next);
    Shape high = fill_placeholders(cx, attr_ints(cx, "static_high"), &next);
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    if (low.rank != shape.rank || high.rank != shape.rank) {
        invalid_op(cx, "needs {} low and high paddings", shape.rank);
        return;
    }
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = padded_size(cx, shape.dims[i], low.dims[i], high.dims[i], 0);
    set_shape(cx, 0, shape);
}

// A gather's result, or a scatter's source: the axes of the indices but the last, then those of the
// indexed tensor. The axes that the indices choose have size 1, or are dropped if `rank` says so.
static Shape gathered_shape(Infer *cx, int tensor, const char *attribute, int rank) {
    int indices = tensor + 1;
    DimList axes = attr_ints(cx, attribute);
    uint64_t chosen;
    may_trap(cx, "an index may be out of range");
    if (!require_rank_between(cx, indices, 1, MAX_RANK) ||
        !require_axes(cx, axes, input_rank(cx, tensor), &chosen))
        return shape_unknown();
    require_equal(cx, input_axis(cx, indices, -1), named_size(axes.count, "the number of axes"),
                  "an index has one entry for each axis that it chooses");
    bool keeps_axes = rank == input_rank(cx, indices) - 1 + input_rank(cx, tensor);
    return shape_splice(cx, input_shape(cx, indices), -1, 1,
                        reduce_shape(cx, input_shape(cx, tensor), chosen, keeps_axes));
}

static void infer_gather(Infer *cx) {
    if (written_type(cx, 0)->shape.rank >= 0)
        set_shape(cx, 0, gathered_shape(cx, 0, "gather_dims", written_type(cx, 0)->shape.rank));
    else
        not_checked(cx);
}

static void infer_scatter(Infer *cx) {
    require_operand_shape(cx, 0, gathered_shape(cx, 1, "scatter_dims", input_rank(cx, 0)),
                          "the source has a slice for each index");
    set_type(cx, 0, input_type(cx, 1));
}

// clang-format off
static const OpRule rules[] = {
    {"dim",            .inputs = {2, 2},    infer_dim,        .flags = OP_ANY_RANK, .ties = TIES_NONE},
    {"rank",           .inputs = {1, 1},    infer_rank,       .flags = OP_TOTAL, .ties = TIES_NONE},
    {"cast",           .inputs = {1, 1},    infer_shape_cast, .flags = OP_TOTAL | OP_SHARES_BUFFER, .ties = TIES_NONE},
    {"empty",          .inputs = {0, MANY}, infer_sized},
    {"generate",       .inputs = {0, MANY}, infer_sized},
    {"splat",          .inputs = {1, MANY}, infer_splat,      .flags = OP_ANY_KIND},
    {"bitcast",        .inputs = {1, 1},    infer_bitcast,    .flags = OP_TOTAL},
    {"gather",         .inputs = {2, 2},    infer_gather},
    {"scatter",        .inputs = {3, 3},    infer_scatter},
    {"from_elements",  .inputs = {0, MANY}, infer_from_elements, .flags = OP_ANY_KIND},
    {"extract",        .inputs = {1, MANY}, infer_extract, .ties = TIES_NONE},
    {"insert",         .inputs = {2, MANY}, infer_insert,     .flags = OP_ANY_KIND},
    {"reshape",        .inputs = {2, 2},    infer_reshape, .flags = OP_SHARES_BUFFER},
    {"collapse_shape", .inputs = {1, 1},    infer_collapse_shape, .flags = OP_SHARES_BUFFER},
    {"expand_shape",   .inputs = {1, MANY}, infer_expand_shape, .flags = OP_SHARES_BUFFER},
    {"extract_slice",  .inputs = {1, MANY}, infer_extract_slice},
    {"insert_slice",   .inputs = {2, MANY}, infer_insert_slice},
    {"parallel_insert_slice", .inputs = {2, MANY}, infer_insert_slice},
    {"concat",         .inputs = {1, MANY}, infer_concat},
    {"pad",            .inputs = {1, MANY}, infer_pad},
    {"yield",          .inputs = {1, 1},    infer_as_written, .flags = OP_ANY | OP_TOTAL},
    {NULL},
};
// clang-format on

const Dialect tensor_dialect = {.tables = (const OpTable[]){{"tensor", rules}, {0}},
                                .written_types_bind = true};
