// Decides whether a size that the graph computes is better built anew. What is built is kept only
// if more ops die than were made, so the graph shrinks with every step, and a fixed point is
// reached.
#include "transforms/simplify/simplifier.h"

#include "ir/calls.h"

// Removing a call counts as removing this many more ops. JAX's `@floor_divide` has a dozen.
enum { OPS_PER_CALL = 4 };

static bool is_among(const Op *op, const Op *const *ops, int count) {
    while (count > 0 && ops[count - 1] != op)
        count--;
    return count > 0;
}

static bool is_used_only_by(Rewriter *rw, const Op *op, const Op *const *users, int count) {
    for (int i = 0; i < op->outputs.count; i++) {
        const Value *result = op->outputs.items[i];
        for (const UseLink *use = result ? first_use(rw->editor, result) : NULL; use;
             use = use->next)
            if (!is_among(use->op, users, count))
                return false;
    }
    return true;
}

// Whether more than `made` ops would die with this one. Constants count on neither side.
static bool frees_more_than(Simplifier *s, const Op *op, int made) {
    const Op *dying[MOST_NEW_OPS + 2] = {op};
    int count = 1;
    if (callee_of(s->rw->graph, op))
        made -= OPS_PER_CALL;
    for (int next = 0; next < count && count <= made; next++) {
        Values operands = dying[next]->inputs;
        for (int i = 0; i < operands.count && count <= made; i++) {
            const Op *source = operands.items[i] ? operands.items[i]->op : NULL;
            if (source && source->inputs.count && !is_among(source, dying, count) &&
                is_used_only_by(s->rw, source, dying, count) && may_drop(s, source))
                dying[count++] = source;
        }
    }
    return count > made;
}

// Erases the new ops that a failed route left behind, and counts the others.
static int count_new_ops(Rewriter *rw, const Value *kept) {
    int count = 0;
    for (size_t i = rw->inserted.count; i-- > 0;) {
        const Op *op = rw->inserted.items[i];
        if (op_changes(rw->graph, op)->is_erased)
            continue;
        if (is_unused(rw, op) && (!kept || op != kept->op))
            edit_erase_op(rw->editor, op);
        else
            count += op->inputs.count > 0;
    }
    return count;
}

bool rebuild_result(Simplifier *s) {
    Rewriter *rw = s->rw;
    const Op *op = rw->cx->op;
    const Value *result = op->outputs.count == 1 ? op->outputs.items[0] : NULL;
    const Type *type = info_of(rw, result)->type;
    DimList formulas = formulas_of(rw, result);
    if (!rw->size_ops || formulas.count <= 0 || dim_list_is_numeric(formulas) ||
        type->shape.rank > 1 || type->dtype == DTYPE_I1 || can_fail_first(rw, op) ||
        is_unused(rw, op) || !frees_more_than(s, op, 1))
        return false;
    for (int route = 0; route < ROUTE_COUNT; route++) {
        rw->inserted.count = 0;
        const Value *value = build_by_route(s, route, type, formulas.at);
        int made = count_new_ops(rw, value);
        if (made && made <= MOST_NEW_OPS && frees_more_than(s, op, made) &&
            replace_value(rw, result, value)) {
            drop_chain(s, op);
            return true;
        }
        count_new_ops(rw, NULL);
    }
    return false;
}
