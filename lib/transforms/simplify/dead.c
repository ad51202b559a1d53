// Dead code. An op whose results nothing uses still stays if it has an effect, or if it is what
// refuses some size: without it the graph would give an answer there, and a wrong one.
#include "transforms/simplify/simplifier.h"

bool is_unused(Rewriter *rw, const Op *op) {
    for (int i = 0; i < op->outputs.count; i++)
        if (op->outputs.items[i] && first_use(rw->editor, op->outputs.items[i]))
            return false;
    return true;
}

// Whether only the elements of an input can make the op fail, and never its sizes: an embedding
// look-up, say. Only failures at given sizes must be kept, so such an op may go.
static bool traps_on_data_alone(Simplifier *s, const Op *op) {
    Rewriter *rw = s->rw;
    Verdict verdict = rw->analysis->ops[op->id].verdict;
    if (verdict.when != COND_FALSE || verdict.hazard != HAZARD_TRAP || op->regions ||
        is_guard(op) || !op->inputs.count || !info_of(rw, op->inputs.items[0])->type->is_static ||
        rw->premises.met_after[op->id] != rw->premises.met_before[op->id])
        return false;
    for (int i = 1; i < op->inputs.count; i++)
        if (is_data(s, op->inputs.items[i]) &&
            dtype_is(rw->cx->types, info_of(rw, op->inputs.items[i])->type->dtype, CLASS_INTEGER))
            return true;
    return false;
}

// An op without results, such as a terminator or an assertion, is never dead.
bool may_drop(Simplifier *s, const Op *op) {
    return op->outputs.count && (!can_fail_first(s->rw, op) ||
                                 (s->rw->analysis->ops[op->id].op && traps_on_data_alone(s, op)));
}

static bool drop_if_dead(Simplifier *s, const Op *op) {
    Rewriter *rw = s->rw;
    if (op_changes(rw->graph, op)->is_erased || !is_unused(rw, op) || !may_drop(s, op))
        return false;
    edit_erase_op(rw->editor, op);
    rw->changes += op->id < rw->analysis->graph->op_count;
    return true;
}

void drop_chain(Simplifier *s, const Op *op) {
    Arena *arena = s->rw->cx->arena;
    array_push(arena, &s->ops_to_check, op);
    while (s->ops_to_check.count) {
        op = s->ops_to_check.items[--s->ops_to_check.count];
        if (!drop_if_dead(s, op))
            continue;
        for (int i = 0; i < op->inputs.count; i++)
            if (op->inputs.items[i] && op->inputs.items[i]->op)
                array_push(arena, &s->ops_to_check, op->inputs.items[i]->op);
    }
}

void drop_dead_code(Simplifier *s, const Region *block) {
    Rewriter *rw = s->rw;
    for (const Op *op = block->last, *before; op; op = before) {
        before = previous_op(rw->editor, op);
        if (drop_if_dead(s, op) || !rule_of(rw, op))
            continue;
        for (const Region *region = op->regions; region; region = region->next)
            if (!region->next_block)
                drop_dead_code(s, region);
    }
    for (int i = block->constants.count; i-- > 0;) {
        const Value *constant = block->constants.items[i];
        if (first_use(rw->editor, constant))
            continue;
        edit_drop_constant(rw->editor, constant);
        rw->changes += constant->id < rw->analysis->graph->value_count;
    }
}
