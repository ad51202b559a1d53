// Keeps an assertion from being folded away on the strength of its own condition.
#include "transforms/simplify/simplifier.h"

#include "ir/calls.h"

typedef struct Forgetter {
    Rewriter *rw;
    bool *is_fixed;     // by value id: constants and written sizes alone decide it
    bool *is_forgotten; // by function id
    Array(const Op *) pending;
    bool *is_reached; // by op id
} Forgetter;

static bool is_assertion(const Rewriter *rw, const Op *op) {
    const OpRule *rule = rule_of(rw, op);
    return rule && (rule->flags & OP_MAY_ASSERT) && op->outputs.count == 0 && op->inputs.count;
}

static bool reads_written_size(const Op *op) {
    const Attr *axis = attrs_find(op->attrs, "dimension");
    const Type *type = op->inputs.count == 1 ? op->inputs.items[0]->written : NULL;
    return str_is(op->kind->name, "stablehlo.get_dimension_size") && type && axis &&
           axis->kind == ATTR_INT && dim_is_int(shape_dim(type->shape, axis->integer));
}

static bool has_fixed_results(const Forgetter *forgetter, const Op *op) {
    for (int i = 0; i < op->inputs.count; i++)
        if (!op->inputs.items[i] || !forgetter->is_fixed[op->inputs.items[i]->id])
            return op->inputs.items[i] && reads_written_size(op);
    return !op->regions;
}

static void reach(Forgetter *forgetter, const Op *op) {
    if (op && !forgetter->is_reached[op->id]) {
        forgetter->is_reached[op->id] = true;
        array_push(forgetter->rw->cx->arena, &forgetter->pending, op);
    }
}

static void forget(Forgetter *forgetter, Values values) {
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        if (!value || forgetter->is_fixed[value->id])
            continue;
        if (value->id < forgetter->rw->infos.count)
            forgetter->rw->infos.items[value->id].contents = NULL;
        reach(forgetter, value->op);
    }
}

static void reach_all(Forgetter *forgetter, const Region *region) {
    for (const Region *block = region; block; block = block->next_block) {
        forget(forgetter, block->inputs);
        region_each_op (op, block) {
            reach(forgetter, op);
        }
    }
}

// A branch that the assertion decides is part of its condition, and must stay a branch.
static void forget_op(Forgetter *forgetter, const Op *op) {
    const Analysis *analysis = forgetter->rw->analysis;
    const Function *callee = callee_of(forgetter->rw->graph, op);
    forget(forgetter, op->inputs);
    forget(forgetter, op->outputs);
    if (op->regions && op->id < analysis->graph->op_count)
        analysis->ops[op->id].branches = (Branches){0};
    for (const Region *region = op->regions; region; region = region->next)
        reach_all(forgetter, region);
    if (callee && !forgetter->is_forgotten[callee->id]) {
        forgetter->is_forgotten[callee->id] = true;
        reach_all(forgetter, &callee->body);
    }
}

void forget_asserted_values(Rewriter *rw) {
    const Graph *graph = rw->graph;
    const Op *last = NULL;
    for (const Op *op = graph->entry ? graph->entry->body.first : NULL; op; op = op->next)
        last = is_assertion(rw, op) ? op : last;
    if (!last)
        return;
    Forgetter forgetter = {rw, arena_array(graph->arena, bool, graph->value_count),
                           arena_array(graph->arena, bool, graph->functions.count),
                           .is_reached = arena_array(graph->arena, bool, graph->op_count)};
    for (const Op *op = graph->entry->body.first; op != last->next; op = op->next) {
        bool is_fixed = has_fixed_results(&forgetter, op);
        for (int i = 0; i < op->outputs.count; i++)
            if (op->outputs.items[i])
                forgetter.is_fixed[op->outputs.items[i]->id] = is_fixed;
        if (is_assertion(rw, op) && op->inputs.items[0] &&
            !forgetter.is_fixed[op->inputs.items[0]->id])
            reach(&forgetter, op);
    }
    while (forgetter.pending.count)
        forget_op(&forgetter, forgetter.pending.items[--forgetter.pending.count]);
}
