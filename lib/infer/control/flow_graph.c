#include "infer/control/flow_graph.h"

#include "infer/state.h"

// Each block also points to a farther dominator, at skew-binary distances, so that any dominator
// is a logarithmic number of steps away.
static void set_dominator(FlowGraph *flow, FlowBlock *block, int dominator) {
    const FlowBlock *parent = &flow->blocks[dominator], *far = &flow->blocks[parent->far_dominator];
    bool are_even =
        parent->depth - far->depth == far->depth - flow->blocks[far->far_dominator].depth;
    block->dominator = dominator;
    block->depth = parent->depth + 1;
    block->far_dominator = are_even ? far->far_dominator : dominator;
}

// The earliest of the block and its dominators that comes after `limit`, as the block itself does.
// A dominator comes before the blocks that it dominates.
static const FlowBlock *highest_after(Infer *cx, const FlowGraph *flow, int index, int limit) {
    const FlowBlock *block = &flow->blocks[index];
    for (; block->dominator > limit; budget_spend(cx->arena->budget, 1))
        block =
            &flow->blocks[block->far_dominator > limit ? block->far_dominator : block->dominator];
    return block;
}

static int common_dominator(Infer *cx, const FlowGraph *flow, int a, int b) {
    for (; a != b; budget_spend(cx->arena->budget, 1)) {
        if (a > b)
            a = highest_after(cx, flow, a, b)->dominator;
        else
            b = highest_after(cx, flow, b, a)->dominator;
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
        int dominator = i > 0 ? block->entries.items[0].source : 0;
        array_each (edge, &block->entries) {
            dominator = common_dominator(cx, flow, dominator, edge->source);
        }
        if (i > 0)
            set_dominator(flow, block, dominator);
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
    const FlowBlock *child = highest_after(cx, flow, edge->source, dominator);
    return child->entries.count == 1 ? child->entries.items : NULL;
}
