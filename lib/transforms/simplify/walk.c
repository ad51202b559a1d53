// One pass over a function, in written order, which tries each rewrite on each op.
#include "transforms/simplify/simplifier.h"

// Branches

static const Region *decided_branch(Rewriter *rw, const Op *op) {
    Branches branches = rw->analysis->ops[op->id].branches;
    int index = 0;
    for (const Region *region = op->regions; region && index < 31; region = region->next, index++)
        if (branches.may_start == branch_bit(index))
            return branches.may_finish && !region->next_block && !region->inputs.count &&
                           region->outputs.count == op->outputs.count
                       ? region
                       : NULL;
    return NULL;
}

static bool has_same_written_types(Values a, Values b) {
    for (int i = 0; i < a.count; i++)
        if (a.items[i]->written != b.items[i]->written)
            return false;
    return true;
}

static void offer_constants(Simplifier *s, Values constants);

// The ops of the branch come to stand before the op, which is erased.
static bool inline_decided_branch(Simplifier *s, const Op *op) {
    Rewriter *rw = s->rw;
    const Region *branch = decided_branch(rw, op);
    const char *identity = rw->size_ops ? rw->size_ops->identity : NULL;
    bool has_named_outputs = !rw->graph->is_fully_typed;
    if (!branch || (has_named_outputs && !identity) ||
        (rw->graph->is_fully_typed && !has_same_written_types(op->outputs, branch->outputs)))
        return false;
    Values constants = branch->constants;
    constants.items =
        arena_copy(rw->cx->arena, constants.items, (size_t)constants.count * sizeof(Value *));
    Values outputs = edit_inline_region(rw->editor, rw->point, branch, (Values){0});
    for (int i = 0; i < outputs.count; i++)
        if (op->outputs.items[i])
            replace_value(rw, op->outputs.items[i], outputs.items[i]);
    edit_bypass_op(rw->editor, op, outputs, identity);
    offer_constants(s, constants);
    rw->changes++;
    return true;
}

// A runtime may check every branch as it loads a model, and refuse one that cannot run.
static void make_branch_fail(Simplifier *s, const Op *op, const Region *branch) {
    Rewriter *rw = s->rw;
    rewrite_at(rw, op);
    if (!rw->size_ops || !rw->size_ops->failing_outputs)
        return;
    for (int i = 0; i < branch->outputs.count; i++)
        if (block_of_value(rw->editor, branch->outputs.items[i]) != branch)
            return;
    const Op *last = branch->last;
    rw->point = end_of_block(branch);
    Values outputs = rw->size_ops->failing_outputs(rw, branch);
    if (outputs.count == 0)
        return;
    for (int i = 0; i < outputs.count; i++) {
        const Type *type = output_info(rw->cx, i)->type;
        type = type_tensor(rw->cx->types, type->dtype, shape_unknown());
        edit_set_type(rw->editor, outputs.items[i],
                      edit_import_type(rw->editor, rw->cx->types, type));
        edit_replace_uses(rw->editor, branch->outputs.items[i], outputs.items[i]);
    }
    for (const Op *before; last; last = before) {
        before = previous_op(rw->editor, last);
        edit_erase_op(rw->editor, last);
    }
    rw->changes++;
}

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

// An op that may copy its operand does so if the types agree. One that works element by element
// keeps the shape, even where that is not known.
static bool bypass_copy(Rewriter *rw) {
    Infer *cx = rw->cx;
    const Op *op = cx->op;
    if (!(cx->rule->flags & OP_MAY_COPY) || op->outputs.count != 1 || !has_input(cx, 0))
        return false;
    const Value *operand = op->inputs.items[0];
    bool is_identity =
        rw->size_ops && rw->size_ops->identity && str_is(op->kind->name, rw->size_ops->identity);
    bool keeps_elements = (cx->rule->flags & OP_ELEMENTWISE) && input_dtype(cx, 0) &&
                          input_dtype(cx, 0) == output_info(cx, 0)->type->dtype;
    if (is_identity || (keeps_elements && !can_fail_first(rw, op)))
        return replace_value(rw, op->outputs.items[0], operand);
    return replace_result(rw, operand);
}

static void merge_with_equal_op(Simplifier *s, const Op *op) {
    const Op *equal = find_equal_op(s);
    for (int i = 0; equal && i < op->outputs.count; i++)
        if (op->outputs.items[i])
            replace_value(s->rw, op->outputs.items[i], equal->outputs.items[i]);
    // Where this one would fail, the other has failed already.
    if (equal && is_unused(s->rw, op)) {
        edit_erase_op(s->rw->editor, op);
        s->rw->changes++;
    }
}

// In a function, such an op means something else to each caller.
static bool has_attr_reference(const Op *op) {
    for (int i = 0; i < op->attrs.count; i++)
        if (op->attrs.items[i].kind == ATTR_REF)
            return true;
    return false;
}

static bool is_done_with(Simplifier *s, const Op *op) {
    return is_unused(s->rw, op) && may_drop(s, op);
}

// No op makes a block's argument, so one that always holds the same numbers is folded at its use.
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
    if (has_attr_reference(op) || is_done_with(s, op))
        return;
    fold_arguments(rw, op);
    bypass_copy(rw);
    for (int i = 0; i < op->outputs.count; i++)
        if (op->outputs.items[i] && first_use(rw->editor, op->outputs.items[i]))
            fold_result(s, op->outputs.items[i]);
    if (is_done_with(s, op) || (s->rebuilds && rebuild_result(s)))
        return;
    if (rule->rewrite && rw->size_ops)
        rule->rewrite(rw);
    if (!op_changes(rw->graph, op)->is_erased && !is_done_with(s, op))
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
    if (!op_changes(s->rw->graph, op)->is_erased && !is_done_with(s, op))
        offer_values(s, op->outputs, reads_data);
}

// Two weights stay two, even if they happen to be equal.
static void offer_constants(Simplifier *s, Values constants) {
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
    offer_constants(s, block->constants);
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
