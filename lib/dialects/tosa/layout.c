// TOSA's ops that move elements.
#include "dialects/tosa/tosa.h"

static void infer_concat(Infer *cx) {
    int axis;
    set_tosa_result(cx, 0, concat_shape(cx, input_count(cx), attr_int(cx, "axis", 0), &axis));
}

// A low and a high amount for each axis. A negative one stands for an amount that is not known.
static void infer_pad(Infer *cx) {
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    DimList amounts = tosa_list(cx, "padding", 1, shape.rank ? 2 * shape.rank : -1);
    for (int axis = 0; axis < shape.rank; axis++) {
        Dim low = dim_list_at(amounts, 2 * axis, -1), high = dim_list_at(amounts, 2 * axis + 1, -1);
        bool is_known = cond_ge(cx->dims, dim_min(cx->dims, low, high), 0) == COND_TRUE;
        shape.dims[axis] = padded_size(cx, shape.dims[axis], is_known ? low : DIM_UNKNOWN, high, 0);
    }
    set_tosa_result(cx, 0, shape);
}

// A size of -1 is what the others leave over, unless the result's type has a number there.
static void infer_reshape(Infer *cx) {
    Shape written = written_type(cx, 0)->shape;
    Shape target =
        shape_of_list(cx, tosa_list(cx, "new_shape", 1, written.rank ? written.rank : -1));
    int free_axis = -1, free_count = 0;
    if (written.rank == 0)
        target = SCALAR_SHAPE;
    for (int axis = 0; axis < target.rank; axis++) {
        if (target.dims[axis] != -1 && target.dims[axis] != INT64_MIN)
            continue;
        target.dims[axis] = shape_dim(written, axis);
        if (!dim_is_known(target.dims[axis])) {
            free_axis = axis;
            free_count++;
        }
    }
    if (target.rank < 0)
        return;
    if (input_rank(cx, 0) >= 0)
        target = reshape_shape(cx, 0, target, free_count == 1 ? free_axis : -1);
    set_tosa_result(cx, 0, target);
    if (input_dtype(cx, 0) == output_info(cx, 0)->type->dtype)
        keep_elements(cx, 0, 0);
}

static void infer_reverse(Infer *cx) {
    int axis;
    if (input_rank(cx, 0) == 0 ||
        require_axis(cx, attr_int(cx, "axis", 0), input_rank(cx, 0), &axis))
        set_tosa_result(cx, 0, input_shape(cx, 0));
}

// A size of -1 goes to the end of the axis.
static void infer_slice(Infer *cx) {
    DimList starts = tosa_list(cx, "start", 1, input_rank(cx, 0));
    Shape shape = shape_of_list(cx, tosa_list(cx, "size", 2, starts.count));
    for (int axis = 0; axis < shape.rank && !cx->failed; axis++) {
        Place whole = input_axis(cx, 0, axis);
        Dim start = dim_list_at(starts, axis, DIM_UNKNOWN), size = shape.dims[axis];
        Dim rest = strict_slice(cx, whole, start,
                                size == -1 ? whole.size : dim_add(cx->dims, start, size), 1);
        shape.dims[axis] = size == -1 ? rest : size;
    }
    set_tosa_result(cx, 0, shape);
}

// A multiple of -1 is one that is not known.
static void infer_tile(Infer *cx) {
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    DimList multiples = tosa_list(cx, "multiples", 1, shape.rank);
    for (int axis = 0; axis < shape.rank; axis++) {
        Dim multiple = dim_list_at(multiples, axis, -1);
        multiple = require_size(cx, multiple == -1 ? DIM_UNKNOWN : multiple, "a multiple");
        shape.dims[axis] = dim_mul(cx->dims, shape.dims[axis], multiple);
    }
    set_tosa_result(cx, 0, shape);
}

static void infer_transpose(Infer *cx) {
    DimList permutation = tosa_list(cx, "perms", 1, input_rank(cx, 0));
    if (!dim_list_is_numeric(permutation))
        return;
    transpose_result(cx, 0, 0, permutation);
    if (input_dtype(cx, 0) != written_type(cx, 0)->dtype)
        set_tosa_result(cx, 0, output_info(cx, 0)->type->shape);
}

// Values [N, K, C] and indices [N, W] give [N, W, C].
static Shape gathered_shape(Infer *cx) {
    if (!require_rank(cx, 0, 3) || !require_rank(cx, 1, 2))
        return shape_unknown();
    require_indices(cx, 1, 0, dim_sub(cx->dims, input_dim(cx, 0, 1), 1));
    Dim batch = require_equal(cx, input_axis(cx, 0, 0), input_axis(cx, 1, 0), "both are the batch");
    return shape_copy(cx, SHAPE(batch, input_dim(cx, 1, 1), input_dim(cx, 0, 2)));
}

static void infer_gather(Infer *cx) {
    set_tosa_result(cx, 0, gathered_shape(cx));
}

static void infer_scatter(Infer *cx) {
    may_trap(cx, "an index may be repeated");
    if (require_operand_shape(cx, 2, gathered_shape(cx), "there is a row for each index"))
        set_tosa_result(cx, 0, input_shape(cx, 0));
}

// clang-format off
const OpRule tosa_layout_rules[] = {
    {"concat",    .inputs = {1, MANY}, infer_concat,    .flags = OP_ANY_RANK},
    {"gather",    .inputs = {2, 2},    infer_gather,    .flags = OP_ANY_RANK},
    {"pad",       .inputs = {2, 3},    infer_pad,       .flags = OP_ANY_KIND},
    {"reshape",   .inputs = {1, 2},    infer_reshape,   .flags = OP_ANY | OP_SHARES_BUFFER},
    {"reverse",   .inputs = {1, 1},    infer_reverse},
    {"scatter",   .inputs = {3, 3},    infer_scatter,   .flags = OP_ANY_RANK},
    {"slice",     .inputs = {1, 3},    infer_slice,     .flags = OP_ANY},
    {"tile",      .inputs = {1, 2},    infer_tile,      .flags = OP_ANY_KIND},
    {"transpose", .inputs = {1, 2},    infer_transpose, .flags = OP_ANY_RANK},
    {0},
};
// clang-format on
