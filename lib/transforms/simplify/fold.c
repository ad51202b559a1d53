// Constant folding, and reuse of an earlier value that has the same formulas.
#include "transforms/simplify/simplifier.h"

#include <math.h>

// A larger constant would make the file grow by more than the op that it replaces.
enum { MOST_FOLDED_BYTES = 256 };

static bool lacks_negatives(const Tensor *tensor) {
    double real = 0;
    for (int64_t i = 0; tensor && i < tensor->type->size && i <= MOST_KNOWN; i++)
        if (i == MOST_KNOWN || !tensor_float(tensor, i, &real) || signbit(real))
            return false;
    return tensor != NULL;
}

// Inference knows a float 0 but not its sign, which `1/x` would reveal. The sign is certain only if
// the op does no float arithmetic, and none of its float operands and attributes is negative.
static bool may_give_negative_zero(Infer *cx) {
    for (int i = 0; i < input_count(cx); i++) {
        const Contents *contents = input_info(cx, i)->contents;
        if (dtype_is(cx->types, input_dtype(cx, i), CLASS_FLOAT) &&
            ((cx->rule->flags & OP_ELEMENTWISE) || !contents ||
             !lacks_negatives(contents->literal)))
            return true;
    }
    for (const Attr *attr = cx->op->attrs.items; attr < cx->op->attrs.items + cx->op->attrs.count;
         attr++) {
        if (attr->kind == ATTR_TENSOR && dtype_is(cx->types, attr->tensor->type->dtype, CLASS_FLOAT)
                ? !lacks_negatives(attr->tensor)
                : attr->kind == ATTR_FLOAT && signbit(attr->real))
            return true;
    }
    return cx->op->regions != NULL;
}

static bool is_worth_writing(Infer *cx, const Type *type) {
    bool is_worth = type->size * dtype_info(cx->types, type->dtype)->bits <= 8 * MOST_FOLDED_BYTES;
    for (int i = 0; i < input_count(cx); i++)
        is_worth |= input_type(cx, i)->size >= type->size && input_dtype(cx, i) == type->dtype;
    return is_worth;
}

static const Value *as_constant(Rewriter *rw, const ValueInfo *info) {
    Infer *cx = rw->cx;
    DimList elements = info_elements(cx, info);
    if (dtype_is(cx->types, info->type->dtype, CLASS_FLOAT))
        for (int i = 0; i < elements.count; i++)
            if (elements.at[i] == 0 && may_give_negative_zero(cx))
                return NULL;
    return is_worth_writing(cx, info->type) ? constant_of(rw, info->type, elements.at) : NULL;
}

// An identity op is left only where an output needs it, so folding it would gain nothing.
bool fold_result(Simplifier *s, const Value *result) {
    Rewriter *rw = s->rw;
    const Op *op = rw->cx->op;
    ValueInfo info = *info_of(rw, result);
    if (!type_has_elements(info.type) || !is_small(info.type) ||
        (!info.contents && info.type->size) || can_fail_first(rw, op) || is_at_identity(rw))
        return false;
    if (rw->cx->rule->flags & OP_CONSTANT)
        return replace_value(rw, result, shared_constant(rw, result));
    DimList formulas = formulas_of(rw, result);
    if (formulas.count > 0 && !dim_list_is_numeric(formulas))
        return replace_value(rw, result, find_list(s, info.type, formulas.at));
    return replace_value(rw, result, as_constant(rw, &info));
}
