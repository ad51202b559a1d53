// The tensor dialect. Its lists mix numbers with operands: a placeholder in the attribute, or a `?`
// in the result's type, stands for the next operand.
#include "dialects/mlir/mlir.h"

static bool is_placeholder(Dim entry) {
    return entry == INT64_MIN || entry == DIM_UNKNOWN;
}

// `*next` is the first operand that no placeholder has taken.
static Shape fill_placeholders(Infer *cx, DimList list, int *next) {
    Shape filled = shape_of_list(cx, list);
    for (int i = 0; i < filled.rank; i++)
        if (is_placeholder(filled.dims[i]))
            filled.dims[i] = input_int(cx, (*next)++);
    if (filled.rank < 0)
        not_checked(cx);
    return filled;
}

static bool require_all_taken(Infer *cx, int next) {
    return next == input_count(cx) ||
           invalid_op(cx, "has {} operands, but its types and lists call for {}", input_count(cx),
                      next);
}

static void set_sizes(Infer *cx, DType dtype, Shape sizes) {
    for (int i = 0; i < sizes.rank; i++)
        sizes.dims[i] = require_size(cx, sizes.dims[i], "a size of the result");
    set_tensor(cx, 0, dtype, sizes);
}

// `variant` is the number of operands before the sizes: the one of `splat` is its fill.
static void infer_sized(Infer *cx) {
    const Type *written = written_type(cx, 0);
    int next = cx->rule->variant;
    DimList sizes = {written->shape.rank, written->shape.dims};
    Shape shape = fill_placeholders(cx, sizes, &next);
    if (shape.rank < 0 || !require_all_taken(cx, next))
        return;
    set_sizes(cx, written->dtype, shape);
    if (cx->rule->variant && input_dtype(cx, 0) == written->dtype)
        set_fill(cx, 0, input_fill(cx, 0));
}

// The written type is required of the result, as for every op.
static void infer_cast(Infer *cx) {
    if (input_rank(cx, 0) < 0 && written_type(cx, 0)->shape.rank >= 0)
        not_checked(cx);
    set_info(cx, 0, *input_info(cx, 0));
}

static void infer_dim(Infer *cx) {
    Dim axis = input_int(cx, 1);
    bool is_inside = dim_is_int(axis) && axis >= 0 && axis < input_rank(cx, 0);
    safe_if(cx, is_inside, "the axis may be out of range");
    set_scalar(cx, DTYPE_INDEX, is_inside ? input_dim(cx, 0, axis) : DIM_UNKNOWN);
}

static void infer_rank(Infer *cx) {
    set_scalar(cx, DTYPE_INDEX, input_rank(cx, 0) < 0 ? DIM_UNKNOWN : input_rank(cx, 0));
}

static void infer_from_elements(Infer *cx) {
    const Type *written = written_type(cx, 0);
    Shape shape = written->shape.rank < 0 ? SHAPE(input_count(cx)) : written->shape;
    DType dtype = input_count(cx) ? input_dtype(cx, 0) : written->dtype;
    for (int i = 1; i < input_count(cx); i++)
        require_same_dtype(cx, 0, i);
    set_tensor(cx, 0, dtype, shape);
    if (output_info(cx, 0)->type->size != input_count(cx))
        invalid_op(cx, "has {} operands for a result of shape {}", input_count(cx), shape);
    Dim *elements = cx->failed ? NULL : new_elements(cx, 0);
    for (int i = 0; elements && i < input_count(cx); i++)
        elements[i] = input_fill(cx, i);
}

// Requires the operands after `input` to be a position in it. Returns that in row-major order.
static Dim require_position(Infer *cx, int input) {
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

static void set_reshaped(Infer *cx, Shape shape) {
    set_shape(cx, 0, reshape_shape(cx, 0, shape, -1));
    keep_elements(cx, 0, 0);
}

// With a list of dynamic length the result is unranked.
static void infer_reshape(Infer *cx) {
    if (written_type(cx, 0)->shape.rank < 0 && !declared_input(cx, 1)->is_static) {
        not_checked(cx);
        return;
    }
    set_reshaped(cx, shape_from_operand(cx, 1, written_type(cx, 0)));
}

// The product of each group of axes that `reassociation` lists.
static Shape collapse(Infer *cx, Shape shape) {
    const Attr *groups = find_attr(cx, "reassociation");
    int count = groups && groups->kind == ATTR_LIST ? groups->count : 0, axis = 0;
    Shape collapsed = shape_new(cx, count);
    bool is_in_order = true;
    for (int i = 0; i < count && is_in_order; i++) {
        DimList group = as_ints(cx, &groups->items[i]);
        int begin = axis;
        for (int j = 0; j < group.count; j++, axis++)
            is_in_order &= group.at[j] == axis && axis < shape.rank;
        if (is_in_order)
            collapsed.dims[i] = shape_product(cx, shape, begin, axis);
    }
    if (is_in_order && (count == 0 || axis == shape.rank))
        return collapsed;
    invalid_op(cx, "has a `reassociation` that does not list {} axes in order", shape.rank);
    return shape_unknown();
}

static void infer_collapse_shape(Infer *cx) {
    set_reshaped(cx, collapse(cx, input_shape(cx, 0)));
}

// Older text lists no sizes: each group has at most one `?`, which is what the others leave over.
static Shape implied_expansion(Infer *cx) {
    Shape shape = shape_copy(cx, written_type(cx, 0)->shape);
    const Attr *groups = find_attr(cx, "reassociation");
    if (shape.rank < 0 || collapse(cx, shape).rank < 0) {
        not_checked(cx);
        return shape_unknown();
    }
    for (int i = 0; groups && groups->kind == ATTR_LIST && i < groups->count; i++) {
        DimList group = as_ints(cx, &groups->items[i]);
        Dim others = 1, *open = NULL;
        for (int j = 0; j < group.count; j++) {
            Dim *size = &shape.dims[group.at[j]];
            if (open || dim_is_known(*size))
                others = dim_mul(cx->dims, others, *size);
            else
                open = size;
        }
        if (open && others != 0)
            *open = require_divisible(cx, input_axis(cx, 0, i), others, "its group's other sizes");
    }
    return shape;
}

static void infer_expand_shape(Infer *cx) {
    int next = 1;
    DimList listed = attr_ints(cx, "static_output_shape");
    Shape shape = listed.count < 0 ? implied_expansion(cx) : fill_placeholders(cx, listed, &next);
    if (shape.rank < 0 || !require_all_taken(cx, next))
        return;
    Shape collapsed = collapse(cx, shape);
    if (collapsed.rank < 0 || !require_rank(cx, 0, collapsed.rank))
        return;
    for (int i = 0; i < collapsed.rank; i++)
        require_equal(cx, input_axis(cx, 0, i), named_size(collapsed.dims[i], "its group's size"),
                      "an axis is split into sizes whose product it is");
    set_sizes(cx, input_dtype(cx, 0), shape);
    if (collapsed.rank == 0)
        set_reshaped(cx, shape);
    keep_elements(cx, 0, 0);
}

// Requires the slice to lie in `input`, which its operands follow. Returns its sizes.
static Shape require_slice(Infer *cx, int input) {
    int next = input + 1, rank = input_rank(cx, input);
    Shape offsets = fill_placeholders(cx, attr_ints(cx, "static_offsets"), &next);
    Shape sizes = fill_placeholders(cx, attr_ints(cx, "static_sizes"), &next);
    Shape strides = fill_placeholders(cx, attr_ints(cx, "static_strides"), &next);
    if (offsets.rank != rank || sizes.rank != rank || strides.rank != rank) {
        invalid_op(cx, "needs {} offsets, sizes and strides", rank);
        return shape_unknown();
    }
    if (!require_all_taken(cx, next))
        return shape_unknown();
    DimTable *dims = cx->dims;
    for (int i = 0; i < rank; i++) {
        Dim first = offsets.dims[i], size = require_size(cx, sizes.dims[i], "a size of the slice");
        Dim last = dim_add(dims, first, dim_mul(dims, dim_sub(dims, size, 1), strides.dims[i]));
        Cond fits = cond_and(dims, cond_ge(dims, dim_min(dims, first, last), 0),
                             cond_lt(dims, dim_max(dims, first, last), input_dim(cx, input, i)));
        require(cx, cond_or(dims, cond_eq(dims, size, 0), fits),
                "reaches from {} to {} on axis {} of `{}`, which is {}", first, last, i,
                input_name(cx, input), input_type(cx, input));
    }
    return sizes;
}

// A slice may drop axes whose size is written as 1. `reduced` is its written shape.
static Shape drop_unit_axes(Infer *cx, Shape sizes, Shape reduced) {
    if (reduced.rank < 0 || reduced.rank >= sizes.rank)
        return sizes;
    DimList written = attr_ints(cx, "static_sizes");
    int kept = 0;
    for (int i = 0; i < sizes.rank; i++)
        if (written.at[i] != 1 || shape_dim(reduced, kept) == 1)
            sizes.dims[kept++] = sizes.dims[i];
    return (Shape){kept, sizes.dims};
}

static void infer_extract_slice(Infer *cx) {
    set_shape(cx, 0, drop_unit_axes(cx, require_slice(cx, 0), written_type(cx, 0)->shape));
}

static void infer_insert_slice(Infer *cx) {
    Shape sizes = drop_unit_axes(cx, require_slice(cx, 1), declared_input(cx, 0)->shape);
    if (sizes.rank < 0 || !require_rank(cx, 0, sizes.rank) || !require_same_dtype(cx, 0, 1))
        return;
    for (int i = 0; i < sizes.rank; i++)
        require_equal(cx, input_axis(cx, 0, i), named_size(sizes.dims[i], "the slice's size"),
                      "the source fills the slice");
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

// clang-format off
const OpRule mlir_tensor_rules[] = {
    {"dim",            .inputs = {2, 2},    infer_dim,        .flags = OP_ANY_RANK},
    {"rank",           .inputs = {1, 1},    infer_rank,       .flags = OP_TOTAL},
    {"cast",           .inputs = {1, 1},    infer_cast,       .flags = OP_TOTAL},
    {"empty",          .inputs = {0, MANY}, infer_sized},
    {"generate",       .inputs = {0, MANY}, infer_sized},
    {"splat",          .inputs = {1, MANY}, infer_sized,      .variant = 1},
    {"from_elements",  .inputs = {0, MANY}, infer_from_elements},
    {"extract",        .inputs = {1, MANY}, infer_extract},
    {"insert",         .inputs = {2, MANY}, infer_insert},
    {"reshape",        .inputs = {2, 2},    infer_reshape},
    {"collapse_shape", .inputs = {1, 1},    infer_collapse_shape},
    {"expand_shape",   .inputs = {1, MANY}, infer_expand_shape},
    {"extract_slice",  .inputs = {1, MANY}, infer_extract_slice},
    {"insert_slice",   .inputs = {2, MANY}, infer_insert_slice},
    {"concat",         .inputs = {1, MANY}, infer_concat},
    {"pad",            .inputs = {1, MANY}, infer_pad},
    {"yield",          .inputs = {1, 1},    infer_as_written, .flags = OP_ANY | OP_TOTAL},
    {NULL},
};
// clang-format on
