// Forward dataflow over a region's blocks, in their written order.
//
// A block's argument is the join of what the jumps from earlier blocks pass. A loop's header starts
// from that too. After each try of all the blocks, whatever a back edge changed is widened: an
// index that grows by a fixed stride becomes `start + stride*trip`, and a size becomes a data
// symbol. The first try that widens nothing is kept.
#include "infer/control/blocks.h"

#include "infer/control/flow_graph.h"
#include "infer/state.h"

// After this many tries, the arguments of every loop header take their written types.
enum { MOST_TRIES = 6 };

// How far an argument of a loop header has been widened.
typedef struct Carried {
    Dim stride; // 0 while the contents look invariant; DIM_UNKNOWN once they are given up
    uint64_t varying_axes; // bit i is axis i
    bool is_as_written;
} Carried;

typedef struct BlockState {
    Carried *carried; // for a loop header, one for each argument
    Cond guard;       // under which the block is reached
    int symbol_count; // when the block had been analysed
} BlockState;

typedef struct Dataflow {
    Infer *cx;
    FlowGraph flow;
    BlockState *states;
    Position outer; // of the region's first block
    int first_symbol;
} Dataflow;

static const ValueInfo *passed_by(const Infer *cx, const Edge *edge, int argument) {
    return &cx->infos[edge->arguments.items[argument]->id];
}

// The condition under which the edge is taken once its source is reached; may be DIM_UNKNOWN.
static Cond edge_condition(const Dataflow *dataflow, const Edge *edge) {
    Infer *cx = dataflow->cx;
    const Op *jump = dataflow->flow.blocks[edge->source].block->last;
    int successors = attrs_find(jump->attrs, "successors")->count;
    if (successors == 1)
        return COND_TRUE;
    const OpRule *rule = cx->driver->analysis->rules[jump->kind->id].rule;
    if (successors != 2 || !(rule->flags & OP_JUMPS_IF) || !jump->inputs.items[0])
        return DIM_UNKNOWN;
    const ValueInfo *flag = &cx->infos[jump->inputs.items[0]->id];
    Cond holds = flag->type->dtype == DTYPE_I1 ? info_fill(cx, flag) : DIM_UNKNOWN;
    return edge->successor == 0 ? holds : cond_not(cx->dims, holds);
}

static Cond edge_guard(const Dataflow *dataflow, const Edge *edge) {
    return cond_and(dataflow->cx->dims, dataflow->states[edge->source].guard,
                    edge_condition(dataflow, edge));
}

// For a block with two entries that the sides of one branch lead to: the condition under which
// it is entered by the first. Otherwise DIM_UNKNOWN.
static Cond first_entry_condition(const Dataflow *dataflow, const FlowBlock *block) {
    if (block->entries.count != 2)
        return DIM_UNKNOWN;
    const Edge *sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = flow_edge_leaving(dataflow->cx, &dataflow->flow, block->dominator,
                                     &block->entries.items[i]);
    return sides[0] && sides[1] && sides[0] != sides[1] ? edge_condition(dataflow, sides[0])
                                                        : DIM_UNKNOWN;
}

// Joins what the entries that may be taken pass. If none may, it joins them all, so that
// one try also finds the counters of the loops that only later trips reach.
static ValueInfos join_entries(const Dataflow *dataflow, const FlowBlock *block, bool is_reached) {
    Infer *cx = dataflow->cx;
    ValueInfos joined = {arena_raw_array(cx->arena, ValueInfo, block->block->inputs.count), 0};
    Cond by_first = first_entry_condition(dataflow, block);
    cx->driver->first_branch_symbol = dataflow->states[block->dominator].symbol_count;
    array_each (edge, &block->entries) {
        if (is_reached && edge_guard(dataflow, edge) == COND_FALSE)
            continue;
        for (int i = 0; i < edge->arguments.count; i++)
            joined.items[i] =
                joined.count ? info_join(cx, by_first, joined.items[i], *passed_by(cx, edge, i))
                             : *passed_by(cx, edge, i);
        joined.count = edge->arguments.count;
    }
    cx->driver->first_branch_symbol = INT32_MAX;
    return joined;
}

static Cond entry_guard(const Dataflow *dataflow, const FlowBlock *block) {
    Cond guard = COND_FALSE;
    array_each (edge, &block->entries) {
        guard = cond_or(dataflow->cx->dims, guard, edge_guard(dataflow, edge));
    }
    return guard;
}

// Loop headers

static Dim data_symbol(Infer *cx, const char *name) {
    return dim_fresh_symbol(cx->dims, str_of(name), ORIGIN_DATA, 0, DIM_UNKNOWN);
}

// Narrower integers are not followed as counters, since they may wrap around.
static Dim index_value(Infer *cx, const ValueInfo *info) {
    bool is_index = info->type->kind == TYPE_SCALAR && info->type->dtype == DTYPE_INDEX;
    return is_index ? info_fill(cx, info) : DIM_UNKNOWN;
}

// The argument on any trip. `*trip` is the header's trip number, which is made on first use.
static ValueInfo on_any_trip(Infer *cx, ValueInfo initial, Carried carried, Dim *trip) {
    if (carried.is_as_written)
        return cx->nothing;
    if (carried.varying_axes) {
        Shape shape = shape_copy(cx, initial.type->shape);
        for (int axis = 0; axis < shape.rank; axis++)
            if (carried.varying_axes >> axis & 1)
                shape.dims[axis] = data_symbol(cx, "carried");
        return (ValueInfo){type_with_shape(cx->types, initial.type, shape), NULL, COND_TRUE};
    }
    if (carried.stride == 0)
        return initial;
    Dim start = index_value(cx, &initial);
    if (!dim_is_known(carried.stride) || !dim_is_known(start))
        return (ValueInfo){initial.type, NULL, initial.facts};
    if (!dim_is_known(*trip))
        *trip = data_symbol(cx, "trip");
    Dim value = progression_at(cx->dims, (Progression){start, carried.stride}, *trip);
    return (ValueInfo){initial.type, info_of_fill(cx, initial.type, value).contents, initial.facts};
}

// Widens `carried` to cover a back edge that passes `next`, and returns whether that changed it.
static bool widen(const Dataflow *dataflow, Carried *carried, const ValueInfo *now,
                  const ValueInfo *next) {
    Infer *cx = dataflow->cx;
    if (carried->is_as_written)
        return false;
    const Type *type = now->type;
    if (next->type != type && (!type_has_elements(type) ||
                               type_with_shape(cx->types, type, next->type->shape) != next->type ||
                               next->type->shape.rank != type->shape.rank))
        return carried->is_as_written = true;

    Carried before = *carried;
    for (int axis = 0; next->type != type && axis < type->shape.rank; axis++)
        if (dim_is_known(type->shape.dims[axis]) &&
            cond_eq(cx->dims, type->shape.dims[axis], next->type->shape.dims[axis]) != COND_TRUE)
            carried->varying_axes |= UINT64_C(1) << axis;
    if (now->contents && (carried->stride || next->type != type || !infos_agree(cx, now, next))) {
        Dim stride = dim_sub(cx->dims, index_value(cx, next), index_value(cx, now));
        // Symbols made in this try do not outlive it.
        bool is_invariant =
            stride != 0 && !dim_has_symbol_from(cx->dims, stride, dataflow->first_symbol);
        carried->stride =
            is_invariant && (!carried->stride || stride == carried->stride) ? stride : DIM_UNKNOWN;
    }
    return carried->varying_axes != before.varying_axes || carried->stride != before.stride;
}

static bool widen_headers(const Dataflow *dataflow, bool gives_up) {
    Infer *cx = dataflow->cx;
    bool has_changed = false;
    for (int header = 1; header < dataflow->flow.count; header++) {
        const FlowBlock *block = &dataflow->flow.blocks[header];
        array_each (edge, &block->back_edges) {
            dims_set_facts(cx->dims, COND_TRUE);
            bool is_taken = edge_guard(dataflow, edge) != COND_FALSE;
            for (int i = 0; i < edge->arguments.count; i++) {
                Carried *carried = &dataflow->states[header].carried[i];
                const ValueInfo *next = passed_by(cx, edge, i);
                dims_set_facts(cx->dims, next->facts);
                const ValueInfo *now = &cx->infos[block->block->inputs.items[i]->id];
                // Ops that never run may fail, and must not cost the loop its sizes.
                if (is_taken || next->type == now->type)
                    has_changed |= widen(dataflow, carried, now, next);
                carried->is_as_written |= gives_up;
            }
        }
    }
    return has_changed;
}

// Running

static void run_flow_block(Dataflow *dataflow, int index) {
    Infer *cx = dataflow->cx;
    const FlowBlock *block = &dataflow->flow.blocks[index];
    BlockState *state = &dataflow->states[index];
    dims_set_facts(cx->dims, COND_TRUE);
    Cond is_entered = entry_guard(dataflow, block);
    state->guard = block->is_unavoidable ? dataflow->outer.guard : is_entered;
    ValueInfos arguments = join_entries(dataflow, block, is_entered != COND_FALSE);
    Dim trip = DIM_UNKNOWN;
    for (int i = 0; state->carried && i < arguments.count; i++)
        arguments.items[i] = on_any_trip(cx, arguments.items[i], state->carried[i], &trip);

    Position *position = &cx->driver->position;
    position->guard = state->guard;
    position->is_in_branch = dataflow->outer.is_in_branch || !block->is_unavoidable;
    bool was_dead_end = position->is_dead_end;
    run_block(cx, block->block, arguments, NULL, NULL);
    if (!block->is_unavoidable)
        position->is_dead_end = was_dead_end;
    state->symbol_count = dims_symbol_count(cx->dims);
}

// Returns whether the try reached the fixed point. If not, what it found is rolled back.
static bool try_blocks(Dataflow *dataflow, bool is_last_chance) {
    Infer *cx = dataflow->cx;
    Trial trial = trial_begin(cx);
    Run *run = cx->step ? cx->step->work.entries->run : NULL;
    Run run_before = run ? *run : (Run){0};
    for (int i = 1; i < dataflow->flow.count; i++)
        run_flow_block(dataflow, i);
    if (!widen_headers(dataflow, is_last_chance)) {
        trial_accept(cx);
        return true;
    }
    trial_discard(cx, &trial);
    if (run) {
        *run = run_before;
        run->last->next = NULL;
    }
    return false;
}

static void find_fixed_point(Dataflow *dataflow) {
    Infer *cx = dataflow->cx;
    Driver *driver = cx->driver;
    dataflow->states = arena_array(cx->arena, BlockState, dataflow->flow.count);
    dataflow->states[0] = (BlockState){NULL, dataflow->outer.guard, dataflow->first_symbol};
    // Past the budget, start from the written types: the tries of nested regions would multiply.
    bool is_past_budget = driver->ops_run > driver->most_ops_run;
    for (int i = 1; i < dataflow->flow.count; i++) {
        const FlowBlock *block = &dataflow->flow.blocks[i];
        int count = block->back_edges.count ? block->block->inputs.count : 0;
        dataflow->states[i].carried = count ? arena_raw_array(cx->arena, Carried, count) : NULL;
        for (int argument = 0; argument < count; argument++)
            dataflow->states[i].carried[argument] = (Carried){.is_as_written = is_past_budget};
    }
    driver->has_followed_jumps = true;
    for (int tries = 1; !try_blocks(dataflow, tries == MOST_TRIES);)
        tries++;
}

static void run_blocks_as_written(Infer *cx, const Region *region, Position outer) {
    for (const Region *block = region->next_block; block; block = block->next_block) {
        cx->driver->position.guard = outer.guard == COND_FALSE ? COND_FALSE : DIM_UNKNOWN;
        run_block(cx, block, (ValueInfos){0}, NULL, NULL);
        cx->driver->position.is_dead_end = outer.is_dead_end;
    }
}

void run_later_blocks(Infer *cx, const Region *region) {
    Position *position = &cx->driver->position;
    Dataflow dataflow = {cx, .outer = *position, .first_symbol = dims_symbol_count(cx->dims)};
    if (position->first_local > dataflow.first_symbol)
        position->first_local = dataflow.first_symbol;
    if (flow_graph_build(cx, region, &dataflow.flow))
        find_fixed_point(&dataflow);
    else
        run_blocks_as_written(cx, region, dataflow.outer);
    dataflow.outer.is_dead_end = position->is_dead_end;
    *position = dataflow.outer;
}
