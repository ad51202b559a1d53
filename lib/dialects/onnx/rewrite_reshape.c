// Gives Reshape a constant target, in which 0 copies a size and -1 is inferred, and merges a chain
// of reshapes into one.
#include "dialects/onnx/rewrites.h"

#include "dialects/onnx/operands.h"

static bool is_positive(Rewriter *rw, Dim size) {
    return proves(rw, cond_ge(rw->cx->dims, size, 1));
}

// A constant target that reshapes `from` to `to` at every size. A -1 needs all other sizes to be
// positive, since it cannot be inferred beside a 0.
static bool target_for(Rewriter *rw, Shape from, Shape to, Dim *target) {
    int free_axis = -1;
    for (int axis = 0; axis < to.rank; axis++) {
        Dim size = to.dims[axis];
        if (dim_is_int(size) && size > 0) {
            target[axis] = size;
        } else if (axis < from.rank && proves_equal(rw, size, from.dims[axis])) {
            target[axis] = 0;
        } else if (free_axis < 0) {
            free_axis = axis;
            target[axis] = -1;
        } else {
            return false;
        }
    }
    for (int axis = 0; free_axis >= 0 && axis < to.rank; axis++)
        if (target[axis] == 0 && !is_positive(rw, to.dims[axis]))
            return false;
    return to.rank >= 0;
}

// The current Reshape's target, with 0 for each size that equals its operand's on that axis. That
// is equivalent, so it also fails wherever the op does.
static bool target_as_written(Rewriter *rw, Dim *target) {
    Infer *cx = rw->cx;
    DimList written = input_ints(cx, 1);
    Shape from = input_shape(cx, 0);
    bool keeps_zeros = attr_is_one(cx, "allowzero", false);
    for (int axis = 0; axis < written.count && axis < MAX_RANK; axis++) {
        Dim size = written.at[axis];
        if (dim_is_int(size) && (size != 0 || !keeps_zeros))
            target[axis] = size;
        else if (axis < from.rank && proves_equal(rw, size, from.dims[axis]))
            target[axis] = 0;
        else
            return false;
    }
    return written.count >= 0 && written.count == output_info(cx, 0)->type->shape.rank;
}

static void set_target(Rewriter *rw, const Dim *target) {
    Infer *cx = rw->cx;
    int rank = output_info(cx, 0)->type->shape.rank;
    replace_operand(rw, 1, constant_list(rw, target, rank));
    for (int axis = 0; axis < rank; axis++)
        if (target[axis] == 0 && attr_is_one(cx, "allowzero", false))
            edit_set_attr(rw->editor, cx->op, (Attr){str_of("allowzero"), ATTR_INT}, NULL);
}

// If `value` is the result of a removable reshape, squeeze or the like: that op's operand.
static const Value *before_regrouping(Rewriter *rw, const Value *value) {
    const Op *op = value->op;
    const OpRule *rule = rule_of(rw, op);
    bool regroups =
        rule && (rule->rewrite == rewrite_reshape || rule->rewrite == rewrite_regrouping);
    return regroups && !can_fail_first(rw, op) ? op->inputs.items[0] : NULL;
}

static bool has_one_use(Rewriter *rw, const Value *value) {
    return !first_use(rw->editor, value)->next;
}

// Whether the current Reshape's target has no 0 that copies, and so is independent of the operand's
// shape.
static bool target_is_absolute(Rewriter *rw) {
    DimList written = input_ints(rw->cx, 1);
    if (attr_is_one(rw->cx, "allowzero", false))
        return true;
    for (int axis = 0; axis < written.count; axis++)
        if (!proves(rw, cond_ne(rw->cx->dims, written.at[axis], 0)))
            return false;
    return written.count >= 0;
}

static bool reads_one_op_earlier(Rewriter *rw, bool is_reshape) {
    Infer *cx = rw->cx;
    const Value *operand = cx->op->inputs.items[0], *source = before_regrouping(rw, operand);
    if (!source || replace_result(rw, source))
        return source != NULL;
    Dim target[MAX_RANK];
    const Type *type = output_info(cx, 0)->type;
    if (!has_one_use(rw, operand))
        return false;
    if (can_fail_first(rw, cx->op) ||
        !target_for(rw, info_of(rw, source)->type->shape, type->shape, target)) {
        // Do not skip the earlier op if that could keep the target from becoming a constant.
        bool may_skip = is_reshape && target_is_absolute(rw) &&
                        (dim_list_is_numeric(input_ints(cx, 1)) ||
                         !target_for(rw, input_shape(cx, 0), type->shape, target));
        replace_operand(rw, 0, may_skip ? source : NULL);
        return may_skip;
    }
    if (is_reshape) {
        replace_operand(rw, 0, source);
        set_target(rw, target);
        return true;
    }
    const Value *sizes = constant_list(rw, target, type->shape.rank);
    ValueInfo info = *output_info(cx, 0);
    const Value *result =
        rewrite_insert(rw, "onnx.Reshape", VALUES((Value *)source, (Value *)sizes), type)
            ->outputs.items[0];
    set_value_info(rw, result, info);
    return replace_value(rw, cx->op->outputs.items[0], result);
}

void rewrite_reshape(Rewriter *rw) {
    Infer *cx = rw->cx;
    if (!has_input(cx, 1) || reads_one_op_earlier(rw, true) ||
        dim_list_is_numeric(input_ints(cx, 1)))
        return;
    Dim target[MAX_RANK];
    if ((!can_fail_first(rw, cx->op) &&
         target_for(rw, input_shape(cx, 0), output_info(cx, 0)->type->shape, target)) ||
        target_as_written(rw, target))
        set_target(rw, target);
}

void rewrite_regrouping(Rewriter *rw) {
    if (rw->cx->opset >= 5)
        reads_one_op_earlier(rw, false);
}
