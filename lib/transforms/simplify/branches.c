// Branches that sizes decide, and branches that cannot finish.
#include "transforms/simplify/simplifier.h"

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

bool inline_decided_branch(Simplifier *s, const Op *op) {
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
    share_constants(s, constants);
    rw->changes++;
    return true;
}

void make_branch_fail(Simplifier *s, const Op *op, const Region *branch) {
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
