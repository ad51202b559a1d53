// Triton's ops on tensors. The few that take memdescs too check those in the same way.
#include "dialects/triton/rules.h"

void set_result(Infer *cx, int output, int like_input, Shape shape) {
    const Type *written = written_type(cx, output);
    DType dtype = written->dtype ? written->dtype : input_dtype(cx, like_input);
    if (written->kind == TYPE_TENSOR)
        set_tensor(cx, output, dtype, shape);
    else
        set_type(cx, output, written);
}

static bool require_kept_elements(Infer *cx) {
    return require_same_elements(cx, input_view(cx, 0), result_view(cx, 0));
}

// Pointers outside a tensor have no shape to check.
void triton_elementwise(Infer *cx) {
    infer_effect(cx);
    for (int i = 0; i < input_count(cx); i++)
        if (input_type(cx, i)->kind != TYPE_TENSOR)
            return;
    set_result(cx, 0, 0, same_shape_inputs(cx, 0, input_count(cx)));
}

// The same tensor in another layout.
void triton_rearrangement(Infer *cx) {
    if (require_kept_elements(cx))
        triton_elementwise(cx);
}

void triton_in_thread_transpose(Infer *cx) {
    if (require_rank(cx, 0, 2))
        triton_rearrangement(cx);
}

void triton_bitcast(Infer *cx) {
    int from = element_bits(cx, input_type(cx, 0)), to = element_bits(cx, written_type(cx, 0));
    bool is_pointer =
        dtype_info(cx->types, input_dtype(cx, 0))->type || input_type(cx, 0)->parameters;
    bool makes_pointer =
        dtype_info(cx->types, written_type(cx, 0)->dtype)->type || written_type(cx, 0)->parameters;
    if ((from && makes_pointer) || (to && is_pointer))
        report_error(cx, "type-mismatch", "cannot cast between a pointer and a number");
    else if (from && to && from != to)
        report_error(cx, "type-mismatch", "cannot take elements of {} bits as ones of {}", from,
                     to);
    else
        triton_elementwise(cx);
}

// Shapes

void triton_broadcast(Infer *cx) {
    infer_effect(cx);
    Shape target = written_type(cx, 0)->shape;
    if (target.rank == RANK_UNKNOWN)
        not_checked(cx);
    else if (require_kept_elements(cx) && require_rank(cx, 0, target.rank))
        require_broadcasts_to(cx, 0, target);
}

void triton_expand_dims(Infer *cx) {
    Shape from = input_shape(cx, 0);
    int axis;
    if (require_kept_elements(cx) &&
        require_axis(cx, attr_int(cx, "axis", DIM_UNKNOWN), from.rank + 1, &axis))
        set_result(cx, 0, 0, shape_inserting(cx, from, axis, 1));
}

void triton_reshape(Infer *cx) {
    const Type *from = input_view(cx, 0).type, *to = result_view(cx, 0).type;
    infer_effect(cx);
    if (!require_kept_elements(cx))
        return;
    if (to->shape.rank == RANK_UNKNOWN)
        not_checked(cx);
    else if (input_type(cx, 0)->kind == TYPE_TENSOR)
        set_result(cx, 0, 0, reshape_shape(cx, 0, to->shape, -1));
    else if (from->size >= 0 && to->size >= 0)
        require(cx, from->size == to->size, "cannot reshape `{}` from {} to {}", input_name(cx, 0),
                from->shape, to->shape);
}

void triton_trans(Infer *cx) {
    DimList order = attr_ints(cx, "order");
    Shape from = input_view(cx, 0).type->shape, to = shape_new(cx, from.rank);
    uint64_t axes;
    infer_effect(cx);
    if (order.count < 0 || from.rank < 0 || !require_kept_elements(cx))
        return;
    if (input_type(cx, 0)->kind == TYPE_TENSOR) {
        transpose_result(cx, 0, 0, order);
    } else if (require(cx, order.count == from.rank, "has `order` {}, but `{}` is {}", order,
                       input_name(cx, 0), from) &&
               require_axes(cx, order, from.rank, &axes)) {
        for (int axis = 0; axis < from.rank; axis++)
            to.dims[axis] = shape_dim(from, order.at[axis]);
        require_shape_of(cx, result_view(cx, 0), to);
    }
}

void triton_splat(Infer *cx) {
    infer_effect(cx);
    if (input_type(cx, 0)->kind == TYPE_SCALAR)
        require_same_elements(cx, (TensorOrMemory){.type = input_type(cx, 0)}, result_view(cx, 0));
}

void triton_unsplat(Infer *cx) {
    infer_effect(cx);
    require(cx, cond_eq(cx->dims, shape_size(cx, input_shape(cx, 0)), 1),
            "needs one element, but `{}` is {}", input_name(cx, 0), input_shape(cx, 0));
}

void triton_make_range(Infer *cx) {
    Dim start = attr_int(cx, "start", DIM_UNKNOWN), end = attr_int(cx, "end", DIM_UNKNOWN);
    if (require(cx, cond_lt(cx->dims, start, end), "has the empty range from {} to {}", start, end))
        set_tensor(cx, 0, DTYPE_I32, SHAPE(dim_sub(cx->dims, end, start)));
}

void triton_join(Infer *cx) {
    Shape shape = same_shape_inputs(cx, 0, 2);
    if (input_type(cx, 0)->kind == TYPE_SCALAR)
        invalid_op(cx, "needs tensors, but `{}` is {}", input_name(cx, 0), input_type(cx, 0));
    else if (require_same_dtype(cx, 0, 1))
        set_tensor(cx, 0, input_dtype(cx, 0), shape_inserting(cx, shape, shape.rank, 2));
}

void triton_split(Infer *cx) {
    Shape shape = input_shape(cx, 0);
    if (!require_rank_between(cx, 0, 1, MAX_RANK))
        return;
    require_equal(cx, input_axis(cx, 0, -1), named_size(2, "the number of results"),
                  "the last axis is split");
    for (int i = 0; i < output_count(cx); i++)
        set_tensor(cx, i, input_dtype(cx, 0), (Shape){shape.rank - 1, shape.dims});
}

void triton_gather(Infer *cx) {
    int rank, along;
    infer_effect(cx);
    if (!require_same_rank(cx, &rank) ||
        !require_axis(cx, attr_int(cx, "axis", DIM_UNKNOWN), rank, &along))
        return;
    for (int axis = 0; axis < rank; axis++)
        if (axis != along)
            require_equal(cx, input_axis(cx, 0, axis), input_axis(cx, 1, axis),
                          "only the gathered axis may differ");
    set_tensor(cx, 0, input_dtype(cx, 0), input_shape(cx, 1));
}

// Each byte holds two elements.
void triton_fp4_to_fp(Infer *cx) {
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    int axis;
    if (!require_axis(cx, attr_int(cx, "axis", DIM_UNKNOWN), shape.rank, &axis))
        return;
    shape.dims[axis] = dim_mul(cx->dims, shape.dims[axis], 2);
    set_result(cx, 0, 0, shape);
}

// The operands tile the result.
void triton_concat(Infer *cx) {
    Shape tile = same_shape_inputs(cx, 0, input_count(cx)), whole = written_type(cx, 0)->shape;
    infer_effect(cx);
    if (whole.rank < 0 || !require_kept_elements(cx) || !require_rank(cx, 0, whole.rank))
        return;
    Dim size = dim_mul(cx->dims, shape_size(cx, tile), input_count(cx));
    Cond fits = cond_eq(cx->dims, size, shape_size(cx, whole));
    for (int axis = 0; axis < tile.rank; axis++)
        fits = cond_and(cx->dims, fits, cond_divides(cx->dims, tile.dims[axis], whole.dims[axis]));
    require(cx, fits, "cannot tile {} with {} tensors of {}", whole, input_count(cx), tile);
}
