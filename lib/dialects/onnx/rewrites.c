// Operators that may turn out to change nothing, or to need no computed operand.
#include "dialects/onnx/rewrites.h"

static const Value *operand(const Rewriter *rw, int index) {
    return rw->cx->op->inputs.items[index];
}

// If one operand is as long as the result, the others are empty and the Concat is a copy.
void rewrite_concat(Rewriter *rw) {
    Infer *cx = rw->cx;
    Dim axis = attr_int(cx, "axis", 0), whole = shape_dim(output_info(cx, 0)->type->shape, axis);
    for (int i = 0; i < input_count(cx); i++)
        if (input_dim(cx, i, axis) == whole && replace_result(rw, operand(rw, i)))
            return;
}

// Outside training it copies its input.
void rewrite_dropout(Rewriter *rw) {
    Infer *cx = rw->cx;
    if (!has_input(cx, 2) || proves(rw, cond_not(cx->dims, input_cond(cx, 2))))
        replace_result(rw, operand(rw, 0));
}

// Makes the target constant: a size that equals the operand's can be written as 1.
void rewrite_expand(Rewriter *rw) {
    Infer *cx = rw->cx;
    DimList sizes = input_ints(cx, 1);
    Dim target[MAX_RANK];
    if (sizes.count < 0 || sizes.count > MAX_RANK || dim_list_is_numeric(sizes))
        return;
    for (int i = 0; i < sizes.count; i++) {
        target[i] = dim_is_int(sizes.at[i]) ? sizes.at[i] : 1;
        if (!dim_is_int(sizes.at[i]) &&
            !proves_equal(rw, sizes.at[i], input_dim(cx, 0, i - sizes.count)))
            return;
    }
    replace_operand(rw, 1, constant_list(rw, target, sizes.count));
}

// All pads must be 0. Pads of 1 and -1 keep the size too, but shift the elements.
void rewrite_pad(Rewriter *rw) {
    DimList pads = has_input(rw->cx, 1) ? input_ints(rw->cx, 1) : attr_ints(rw->cx, "pads");
    for (int i = 0; i < pads.count; i++)
        if (!proves_equal(rw, pads.at[i], 0))
            return;
    if (pads.count >= 0)
        replace_result(rw, operand(rw, 0));
}

static bool broadcasts_an_axis(Rewriter *rw, Shape from, Shape to) {
    for (int axis = 0; from.rank == to.rank && axis < to.rank; axis++)
        if (from.dims[axis] == 1 && !proves_equal(rw, to.dims[axis], 1))
            return true;
    return from.rank >= 0 && from.rank < to.rank;
}

// ONNX Runtime's kernel broadcasts PRelu's input to the slope, but its memory planner follows the
// specification, in which the result has the input's shape. Each constant that simplifying makes
// would carry that wrong shape further, so the input is expanded first.
void rewrite_prelu(Rewriter *rw) {
    Infer *cx = rw->cx;
    const Type *type = output_info(cx, 0)->type;
    if (cx->opset < 8 || input_shape(cx, 1).rank < 1 ||
        !broadcasts_an_axis(rw, input_shape(cx, 0), type->shape))
        return;
    const Type *list = type_tensor(cx->types, DTYPE_I64, SHAPE(input_shape(cx, 1).rank));
    Value *sizes = (Value *)rw->size_ops->read_sizes(rw, operand(rw, 1), 0, list);
    const Op *expand =
        rewrite_insert(rw, "onnx.Expand", VALUES((Value *)operand(rw, 0), sizes), type);
    replace_operand(rw, 0, expand->outputs.items[0]);
}

// Bounds are clamped, so a computed end that reaches the axis's size can be INT64_MAX instead.
static void fix_slice_ends(Rewriter *rw) {
    Infer *cx = rw->cx;
    DimList ends = input_ints(cx, 2), axes = input_ints(cx, 3);
    Dim fixed[MAX_RANK];
    if (input_dtype(cx, 2) != DTYPE_I64 || ends.count < 0 || ends.count > MAX_RANK ||
        dim_list_is_numeric(ends) || (has_input(cx, 3) && !dim_list_is_numeric(axes)))
        return;
    for (int i = 0; i < ends.count; i++) {
        Dim size = input_dim(cx, 0, has_input(cx, 3) ? dim_list_at(axes, i, MAX_RANK) : i);
        fixed[i] = dim_is_int(ends.at[i]) ? ends.at[i] : INT64_MAX;
        if (!dim_is_int(ends.at[i]) && !proves(rw, cond_ge(cx->dims, ends.at[i], size)))
            return;
    }
    replace_operand(rw, 2, constant_list(rw, fixed, ends.count));
}

// A backward slice may keep every element, in another order.
void rewrite_slice(Rewriter *rw) {
    Infer *cx = rw->cx;
    DimList steps = has_input(cx, 4) ? input_ints(cx, 4) : (DimList){0, NULL};
    for (int i = 0; i < steps.count; i++)
        if (!dim_is_int(steps.at[i]) || steps.at[i] < 1)
            return;
    if (steps.count >= 0 && !replace_result(rw, operand(rw, 0)) && has_input(cx, 2))
        fix_slice_ends(rw);
}

static Dim source_axis(DimList permutation, int rank, Dim axis) {
    return dim_list_at(permutation, (int)axis, rank - 1 - axis);
}

// Whether the axes that are not 1 stay in their order, in `outer` applied after `inner`.
static bool keeps_order(Shape shape, const DimList *inner, DimList outer) {
    for (Dim axis = 0, last = -1; axis < shape.rank; axis++) {
        Dim from = source_axis(outer, shape.rank, axis);
        from = inner ? source_axis(*inner, shape.rank, from) : from;
        if (from < 0 || from >= shape.rank || (shape.dims[from] != 1 && from < last))
            return false;
        last = shape.dims[from] == 1 ? last : from;
    }
    return true;
}

// Removes a Transpose that moves no element, or that undoes the Transpose before it.
void rewrite_transpose(Rewriter *rw) {
    Infer *cx = rw->cx;
    DimList outer = attr_ints(cx, "perm");
    if (keeps_order(input_shape(cx, 0), NULL, outer) && replace_result(rw, operand(rw, 0)))
        return;
    const Op *before = operand(rw, 0)->op;
    const Attr *written =
        rule_of(rw, before) == cx->rule ? attrs_find(before->attrs, "perm") : NULL;
    if (!written || written->kind != ATTR_INTS)
        return;
    const Value *source = before->inputs.items[0];
    if (keeps_order(info_of(rw, source)->type->shape, &(DimList){written->count, written->ints},
                    outer))
        replace_result(rw, source);
}

void rewrite_where(Rewriter *rw) {
    Cond condition = input_fill(rw->cx, 0);
    if (proves(rw, condition))
        replace_result(rw, operand(rw, 1));
    else if (proves(rw, cond_not(rw->cx->dims, condition)))
        replace_result(rw, operand(rw, 2));
}
