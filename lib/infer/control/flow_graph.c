#include "infer/control/flow_graph.h"

#include "infer/state.h"

// A dominator comes before the blocks that it dominates, so the later of the two steps up.
static int common_dominator(Infer *cx, const FlowGraph *flow, int a, int b) {
    while (a != b) {
        budget_spend(cx->arena->budget, 1);
        int *later = a > b ? &a : &b;
        *later = flow->blocks[*later].dominator;
    }
    return a;
}

static bool have_same_written_types(Values a, Values b) {
    for (int i = 0; i < a.count; i++)
        if (!a.items[i] || a.items[i]->written != b.items[i]->written)
            return false;
    return true;
}

// A jump's own operands come first, and then the arguments of each successor in turn.
static bool add_edges(Infer *cx, FlowGraph *flow, int source) {
    const Op *jump = flow->blocks[source].block->last;
    const OpRule *rule = jump ? cx->driver->analysis->rules[jump->kind->id].rule : NULL;
    if (!rule || jump->is_broken)
        return false;
    const Attr *successors = attrs_find(jump->attrs, "successors");
    if (!successors)
        return !(rule->flags & OP_JUMPS);
    if (!(rule->flags & OP_JUMPS) || successors->kind != ATTR_INTS)
        return false;
    int next = rule->inputs.min;
    for (int i = 0; i < successors->count; i++) {
        int64_t target = successors->ints[i];
        if (target < 1 || target >= flow->count)
            return false;
        FlowBlock *to = &flow->blocks[target];
        int count = to->block->inputs.count;
        if (next + count > jump->inputs.count)
            return false;
        Edge edge = {source, (int)target, i, {count ? jump->inputs.items + next : NULL, count}};
        if (!have_same_written_types(edge.arguments, to->block->inputs))
            return false;
        next += count;
        if (target > source)
            array_push(cx->arena, &to->entries, edge);
        else if (common_dominator(cx, flow, source, edge.target) == target)
            array_push(cx->arena, &to->back_edges, edge);
        else
            return false;
    }
    return next == jump->inputs.count;
}

bool flow_graph_build(Infer *cx, const Region *region, FlowGraph *flow) {
    *flow = (FlowGraph){0};
    for (const Region *block = region; block; block = block->next_block)
        flow->count++;
    flow->blocks = arena_array(cx->arena, FlowBlock, flow->count);
    for (FlowBlock *each = flow->blocks; region; region = region->next_block, each++)
        each->block = region;

    int above_exits = -1; // the last block that dominates every exit
    for (int i = 0; i < flow->count; i++) {
        FlowBlock *block = &flow->blocks[i];
        if (i > 0 && block->entries.count == 0)
            return false;
        block->dominator = i > 0 ? block->entries.items[0].source : 0;
        array_each (edge, &block->entries) {
            block->dominator = common_dominator(cx, flow, block->dominator, edge->source);
        }
        if (!add_edges(cx, flow, i))
            return false;
        if (!attrs_find(block->block->last->attrs, "successors"))
            above_exits = above_exits < 0 ? i : common_dominator(cx, flow, above_exits, i);
    }
    for (int i = above_exits; i > 0; i = flow->blocks[i].dominator)
        flow->blocks[i].is_unavoidable = true;
    return true;
}

const Edge *flow_edge_leaving(Infer *cx, const FlowGraph *flow, int dominator, const Edge *edge) {
    if (edge->source == dominator)
        return edge;
    const FlowBlock *child = &flow->blocks[edge->source];
    while (child->dominator != dominator) {
        budget_spend(cx->arena->budget, 1);
        child = &flow->blocks[child->dominator];
    }
    return child->entries.count == 1 ? child->entries.items : NULL;
}
