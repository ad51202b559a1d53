// A dynamic op takes its sizes as operands, and XLA compiles only the static form, which has them
// in its type or its attributes.
#include "dialects/stablehlo/rewrites.h"

#include "dialects/stablehlo/stablehlo.h"

static bool is_used(Rewriter *rw) {
    return first_use(rw->editor, rw->cx->op->outputs.items[0]) || can_fail_first(rw, rw->cx->op);
}

// Whether the written types are static, so that the last operand, a shape, is redundant.
static bool has_shape_in_type(Rewriter *rw) {
    Values operands = rw->cx->op->inputs;
    for (int i = 0; i < operands.count - 1; i++)
        if (!operands.items[i]->written || !operands.items[i]->written->is_static)
            return false;
    return is_used(rw) && has_static_results(rw) &&
           (known_numbers(rw, operands.count - 1).count >= 0 || !can_fail_first(rw, rw->cx->op));
}

void rewrite_dynamic_broadcast(Rewriter *rw) {
    rewrite_broadcast(rw);
    if (!has_shape_in_type(rw))
        return;
    const Op *op = recast(rw, "stablehlo.broadcast_in_dim", 1);
    edit_drop_attr(rw->editor, op, "known_expanding_dimensions");
    edit_drop_attr(rw->editor, op, "known_nonexpanding_dimensions");
}

void rewrite_dynamic_reshape(Rewriter *rw) {
    rewrite_copy(rw);
    if (has_shape_in_type(rw))
        recast(rw, "stablehlo.reshape", 1);
}

void rewrite_dynamic_iota(Rewriter *rw) {
    if (has_shape_in_type(rw))
        recast(rw, "stablehlo.iota", 0);
}

// Three operands from `first` become the attributes of these names. False unless all are known.
static bool recast_with_lists(Rewriter *rw, const char *kind, int first,
                              const char *const names[3]) {
    DimList lists[3];
    for (int i = 0; i < 3; i++) {
        lists[i] = known_numbers(rw, first + i);
        if (lists[i].count < 0)
            return false;
    }
    const Op *op = recast(rw, kind, first);
    for (int i = 0; i < 3; i++)
        set_list_attr(rw, op, names[i], lists[i]);
    return true;
}

void rewrite_dynamic_pad(Rewriter *rw) {
    static const char *const names[] = {"edge_padding_low", "edge_padding_high",
                                        "interior_padding"};
    recast_with_lists(rw, "stablehlo.pad", 2, names);
}

static const char *const slice_names[] = {"start_indices", "limit_indices", "strides"};

// The start on one axis, as the scalar that dynamic_slice takes.
static Value *start_on_axis(Rewriter *rw, int64_t axis) {
    const Type *scalar = type_tensor(rw->cx->types, input_dtype(rw->cx, 1), SCALAR_SHAPE);
    Dim start = dim_list_at(input_ints(rw->cx, 1), (int)axis, DIM_UNKNOWN);
    const Value *known = dim_is_int(start) ? constant_of(rw, scalar, &start) : NULL;
    return (Value *)(known ? known
                           : rw->size_ops->pick(rw, rw->cx->op->inputs.items[1], &axis, scalar));
}

// Data decides where the slice starts, but not its size. dynamic_slice has no strides, so it takes
// the whole extent, and a static slice then applies them.
static void slice_from_moving_start(Rewriter *rw) {
    Infer *cx = rw->cx;
    const Op *op = cx->op;
    const Type *result = op->outputs.items[0]->written, *starts = op->inputs.items[1]->written;
    DimList strides = known_numbers(rw, 3);
    int rank = strides.count;
    if (!has_static_results(rw) || rank != result->shape.rank || !starts || !starts->is_static ||
        !input_type(cx, 1)->is_static || starts->dtype == DTYPE_INDEX)
        return;
    Value *operands[1 + MAX_RANK] = {op->inputs.items[0]};
    Dim extents[MAX_RANK], zeros[MAX_RANK] = {0};
    bool has_strides = false;
    for (int axis = 0; axis < rank; axis++) {
        Dim size = result->shape.dims[axis];
        extents[axis] =
            size ? dim_add(cx->dims, dim_mul(cx->dims, size - 1, strides.at[axis]), 1) : 0;
        has_strides |= extents[axis] != size;
        if (!dim_is_int(extents[axis]))
            return;
    }
    for (int axis = 0; axis < rank; axis++)
        operands[1 + axis] = start_on_axis(rw, axis);
    Values inputs = {operands, 1 + rank};
    rw->changes++;
    const Op *stretch =
        has_strides
            ? rewrite_insert(rw, "stablehlo.dynamic_slice", inputs,
                             type_tensor(cx->types, input_dtype(cx, 0), (Shape){rank, extents}))
            : edit_recast_op(rw->editor, op, "stablehlo.dynamic_slice", inputs);
    set_list_attr(rw, stretch, "slice_sizes", (DimList){rank, extents});
    if (!has_strides)
        return;
    const Op *slice = edit_recast_op(rw->editor, op, "stablehlo.slice", stretch->outputs);
    const Dim *lists[] = {zeros, extents, strides.at};
    for (int i = 0; i < 3; i++)
        set_list_attr(rw, slice, slice_names[i], (DimList){rank, lists[i]});
}

void rewrite_real_dynamic_slice(Rewriter *rw) {
    rewrite_copy(rw);
    if (is_used(rw) && !recast_with_lists(rw, "stablehlo.slice", 1, slice_names))
        slice_from_moving_start(rw);
}

void rewrite_dynamic_gather(Rewriter *rw) {
    DimList sizes = known_numbers(rw, 2);
    if (sizes.count >= 0)
        set_list_attr(rw, recast(rw, "stablehlo.gather", 2), "slice_sizes", sizes);
}

void rewrite_dynamic_conv(Rewriter *rw) {
    DimList padding = known_numbers(rw, 2);
    if (padding.count >= 0)
        set_padding_attr(rw, recast(rw, "stablehlo.convolution", 2), padding);
}
