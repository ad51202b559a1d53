// One pass over a function, in written order, which tries each rewrite on each op.
#include "transforms/simplify/simplifier.h"

static void simplify_block(Simplifier *s, const Region *block);

static void simplify_regions(Simplifier *s, const Op *op) {
    Rewriter *rw = s->rw;
    const SizeOps *size_ops = rw->size_ops;
    bool captures = (rw->cx->rule->flags & OP_BRANCHES) ||
                    (size_ops && size_ops->regions_capture && size_ops->regions_capture(op));
    Branches branches = rw->analysis->ops[op->id].branches;
    size_t first_scope = rw->first_scope;
    int index = 0;
    for (const Region *region = op->regions; region; region = region->next, index++) {
        if (region->next_block)
            continue;
        if (branches.may_start && !(branches.may_finish & branch_bit(index))) {
            if (branches.may_start & branch_bit(index))
                make_branch_fail(s, op, region);
            continue;
        }
        rw->first_scope = captures ? first_scope : rw->scopes.count;
        simplify_block(s, region);
        rw->first_scope = first_scope;
    }
}

// Single ops

// Bypasses an op with OP_MAY_COPY whose result has its operand's type. An elementwise one, such as
// Cast, always keeps the shape, so there the element types are enough.
static bool bypass_copy(Rewriter *rw) {
    Infer *cx = rw->cx;
    const Op *op = cx->op;
    if (!(cx->rule->flags & OP_MAY_COPY) || op->outputs.count != 1 || !has_input(cx, 0))
        return false;
    const Value *operand = op->inputs.items[0];
    bool keeps_elements = (cx->rule->flags & OP_ELEMENTWISE) && input_dtype(cx, 0) &&
                          input_dtype(cx, 0) == output_info(cx, 0)->type->dtype;
    if (is_at_identity(rw) || (keeps_elements && !can_fail_first(rw, op)))
        return replace_value(rw, op->outputs.items[0], operand);
    return replace_result(rw, operand);
}

static void merge_with_equal_op(Simplifier *s, const Op *op) {
    const Op *equal = find_equal_op(s);
    for (int i = 0; equal && i < op->outputs.count; i++)
        if (op->outputs.items[i])
            replace_value(s->rw, op->outputs.items[i], equal->outputs.items[i]);
    // Even an op that can fail may go, since its earlier twin would have failed first.
    if (equal && is_unused(s->rw, op)) {
        edit_erase_op(s->rw->editor, op);
        s->rw->changes++;
    }
}

// In an ONNX function, an attribute may refer to the caller's, and so differ between calls.
static bool has_attr_reference(const Op *op) {
    for (int i = 0; i < op->attrs.count; i++)
        if (op->attrs.items[i].kind == ATTR_REF)
            return true;
    return false;
}

static bool is_dead(Simplifier *s, const Op *op) {
    return is_unused(s->rw, op) && may_drop(s, op);
}

// Folds an operand that is a block's argument and always holds one number. It has no op of its own
// at which fold_result could do so.
static void fold_arguments(Rewriter *rw, const Op *op) {
    for (int i = 0; rw->graph->is_fully_typed && i < op->inputs.count; i++) {
        const Value *operand = op->inputs.items[i];
        DimList numbers = operand && !operand->op ? formulas_of(rw, operand) : (DimList){-1, NULL};
        if (numbers.count == 1 && dim_list_is_numeric(numbers))
            replace_value(rw, operand, constant_of(rw, info_of(rw, operand)->type, numbers.at));
    }
}

static void simplify_op(Simplifier *s, const Op *op) {
    Rewriter *rw = s->rw;
    const OpRule *rule = rw->cx->rule;
    if (has_attr_reference(op) || is_dead(s, op))
        return;
    fold_arguments(rw, op);
    bypass_copy(rw);
    for (int i = 0; i < op->outputs.count; i++)
        if (op->outputs.items[i] && first_use(rw->editor, op->outputs.items[i]))
            fold_result(s, op->outputs.items[i]);
    if (is_dead(s, op) || (s->rebuilds && rebuild_result(s)))
        return;
    if (rule->rewrite && rw->size_ops)
        rule->rewrite(rw);
    if (!op_changes(rw->graph, op)->is_erased && !is_dead(s, op))
        merge_with_equal_op(s, op);
}

// Blocks

static void offer_values(Simplifier *s, Values values, bool come_from_data) {
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        if (!value)
            continue;
        if (value->id < s->rw->analysis->graph->value_count)
            s->is_data[value->id] = come_from_data && !info_of(s->rw, value)->contents;
        offer_value(s, value);
    }
}

static void offer_results(Simplifier *s, const Op *op) {
    bool reads_data = false;
    for (int i = 0; i < op->inputs.count; i++) {
        const Value *operand = op->inputs.items[i];
        reads_data |= is_data(s, operand) && info_of(s->rw, operand)->type->is_complete;
    }
    if (!op_changes(s->rw->graph, op)->is_erased && !is_dead(s, op))
        offer_values(s, op->outputs, reads_data);
}

// Float tensors may be weights, and are not merged even if they happen to be equal.
void share_constants(Simplifier *s, Values constants) {
    Rewriter *rw = s->rw;
    rw->size_ops = NULL;
    for (int i = 0; i < constants.count; i++) {
        const Value *constant = constants.items[i];
        const Type *type = info_of(rw, constant)->type;
        if (type->size <= 1 || !dtype_is(rw->cx->types, type->dtype, CLASS_FLOAT))
            replace_value(rw, constant, shared_constant(rw, constant));
    }
}

static void simplify_block(Simplifier *s, const Region *block) {
    Rewriter *rw = s->rw;
    array_push(rw->cx->arena, &rw->scopes, block);
    share_constants(s, block->constants);
    offer_values(s, block->inputs, rw->graph->entry && block == &rw->graph->entry->body);
    for (const Op *op = block->first, *next; op; op = next) {
        budget_spend(rw->cx->arena->budget, 1 + (size_t)op->inputs.count);
        next = op->next;
        rewrite_at(rw, op);
        if (rw->cx->rule && op->regions) {
            const Op *before = previous_op(rw->editor, op);
            if (inline_decided_branch(s, op)) {
                next = before ? before->next : block->first;
                continue;
            }
            simplify_regions(s, op);
            rewrite_at(rw, op);
        }
        if (rw->cx->rule)
            simplify_op(s, op);
        offer_results(s, op);
    }
    rw->scopes.count--;
}

void simplify_function(Simplifier *s, const Function *function) {
    s->rw->cx->function = function;
    simplify_block(s, &function->body);
}
