#include "analyses/cost/liveness.h"

#include "analyses/cost/bytes.h"
#include "ir/uses.h"

#include <stdlib.h>

typedef struct Walker {
    const Analysis *analysis;
    Dominance *dominance;
    Amounts *amounts;
    Allocation **allocation_of; // by value id; NULL for a weight
    bool *is_unsized;           // by value id
    Map calls;                  // a Frame, by run and by which arguments are weights
    Map active;                 // the functions that are being walked, by region
    Memory memory;
    Peaks *by_op;
    Allocation borrowed; // a sentinel for arguments, which the caller has counted
} Walker;

static void note_unsized(Walker *walker, const Value *value) {
    if (!walker->is_unsized[value->id])
        array_push(walker->amounts->arena, &walker->memory.unsized, value);
    walker->is_unsized[value->id] = true;
}

// Lifetimes

static void allocate(Walker *walker, Frame *frame, const Value *value, const Type *type, int step) {
    static const Amount nothing = {0};
    const Amount *bytes = type_bytes(walker->amounts, type);
    if (bytes->is_unknown)
        note_unsized(walker, value);
    Allocation *allocation = arena_alloc(walker->amounts->arena, sizeof *allocation);
    *allocation = (Allocation){
        value, bytes->is_unknown ? &nothing : bytes, frame, step, step, frame->allocations};
    frame->allocations = walker->allocation_of[value->id] = allocation;
}

// Returns whether all of them are weights.
static bool use_values(Walker *walker, const Frame *frame, Values values, int step) {
    bool are_weights = true;
    for (int i = 0; i < values.count; i++) {
        Allocation *used = values.items[i] ? walker->allocation_of[values.items[i]->id] : NULL;
        if (used && used->frame == frame)
            used->last = step;
        are_weights &= !used;
    }
    return are_weights;
}

// A value that a region captures is live until the region's op ends.
static bool use_captured(Walker *walker, const Frame *frame, const Op *op, int step) {
    bool are_weights = true;
    for (const Region *region = op->regions; region; region = region->next) {
        for (const Region *block = region; block; block = block->next_block) {
            are_weights &= use_values(walker, frame, block->outputs, step);
            region_each_op (inner, block) {
                budget_spend(walker->amounts->arena->budget, 1);
                are_weights &= use_values(walker, frame, inner->inputs, step);
                are_weights &= use_captured(walker, frame, inner, step);
            }
        }
    }
    return are_weights;
}

static void allocate_results(Walker *walker, Frame *frame, const Step *step, int index) {
    const Analysis *analysis = walker->analysis;
    const Op *op = step->op;
    const OpRule *rule = analysis->rules[op->kind->id].rule;
    unsigned flags = rule ? rule->flags : 0;
    bool is_from_weights = use_values(walker, frame, op->inputs, index);
    is_from_weights &= use_captured(walker, frame, op, index);
    // An op such as `tensor.empty` is computed from nothing, and is no weight.
    is_from_weights &= (op->inputs.count > 0 || (flags & OP_CONSTANT)) && !(flags & OP_RANDOM);
    for (int i = 0; i < op->outputs.count; i++) {
        const Value *value = op->outputs.items[i];
        if (!value)
            continue;
        // Prefer the final type, simplified under all requirements, unless it differs by caller.
        const ValueResult *result = &analysis->values[value->id];
        const Type *type = step->results && result->next ? step->results[i] : result->type;
        if (i == 0 && (flags & OP_SHARES_BUFFER) && values_at(op->inputs, 0))
            walker->allocation_of[value->id] = walker->allocation_of[op->inputs.items[0]->id];
        else if (is_from_weights && !(value->written && type_is_memref(value->written)))
            walker->allocation_of[value->id] = NULL;
        else
            allocate(walker, frame, value, type, index);
    }
}

// The sweep

static const Frame *walk_run(Walker *walker, const Run *run, bool is_top);

static const Frame *walk_call(Walker *walker, const Op *op, const Run *run) {
    Arena *arena = walker->amounts->arena;
    const Region *body = run->region;
    Buffer key = {arena};
    put_str(&key, KEY_OF(run));
    for (int i = 0; i < body->inputs.count; i++) {
        const Value *argument = values_at(op->inputs, i);
        put_char(&key, argument && walker->allocation_of[argument->id] ? 'v' : 'w');
    }
    const Frame *frame = map_get(&walker->calls, buffer_str(&key));
    // A recursive call is not walked, since it would overwrite the function's `allocation_of`.
    if (frame || map_get(&walker->active, KEY_OF(body)))
        return frame;
    for (int i = 0; i < body->inputs.count; i++)
        walker->allocation_of[body->inputs.items[i]->id] =
            key.data[sizeof(void *) + i] == 'v' ? &walker->borrowed : NULL;
    *map_slot_copying(arena, &walker->active, KEY_OF(body)) = walker;
    frame = walk_run(walker, run, false);
    *map_slot_copying(arena, &walker->active, KEY_OF(body)) = NULL;
    return *map_slot(arena, &walker->calls, buffer_str(&key)) = (void *)frame;
}

static const Frame *walk_entry(Walker *walker, const Op *op, const Run *run) {
    if (!op->regions || walker->analysis->rules[op->kind->id].function)
        return walk_call(walker, op, run);
    for (const Region *block = run->region; block; block = block->next_block)
        for (int i = 0; i < block->inputs.count; i++)
            walker->allocation_of[block->inputs.items[i]->id] = &walker->borrowed;
    return walk_run(walker, run, false);
}

static void offer(Walker *walker, Frame *frame, Peak peak, Peaks *of_op) {
    add_peak(walker->dominance, &frame->peaks, peak);
    if (of_op)
        add_peak(walker->dominance, of_op, peak);
}

static Amount on_top_of(Amounts *amounts, Amount around, Amount inside, Amount is_taken) {
    Amount sum = amount_mul(amounts, inside, is_taken);
    amount_add(amounts, &sum, around, 1);
    return sum;
}

// `around` is the memory that stays live while the step's regions or callee run.
static void offer_inner_peaks(Walker *walker, Site site, Amount around, Peaks *of_op) {
    Amounts *amounts = walker->amounts;
    const Step *step = site.frame->steps[site.step];
    if (step->work.loop)
        bound_loop_symbols(amounts, step->work.loop);
    for (const Entry *entry = step->work.entries; entry; entry = entry->previous) {
        Cond condition = entry_condition(amounts->dims, entry);
        if (condition == COND_FALSE)
            continue;
        const Frame *inner = walk_entry(walker, step->op, entry->run);
        if (!inner) {
            walker->memory.is_partial = true;
            continue;
        }
        bool is_chosen_by_sizes = step->work.are_alternatives && dim_is_known(condition);
        Dim taken = is_chosen_by_sizes ? dim_choice(amounts->dims, condition, 1, 0) : 1;
        amounts->has_bounded |= step->work.are_alternatives && !is_chosen_by_sizes;
        Amount is_taken = amount_upper_bound(amounts, amount_of_size(amounts, taken));
        array_each (peak, &inner->peaks) {
            site.inner = &peak->site;
            Peak outer = {on_top_of(amounts, around, peak->live, is_taken),
                          on_top_of(amounts, around, peak->bound, is_taken), .site = site};
            offer(walker, (Frame *)site.frame, outer, of_op);
        }
    }
}

// Sweeps the steps in order. A peak can only be where live memory has grown and is about to fall.
static void sweep(Walker *walker, Frame *frame, Peaks *by_op) {
    Amounts *amounts = walker->amounts;
    int count = frame->step_count ? frame->step_count : 1;
    Allocation **freed_after = arena_array(amounts->arena, Allocation *, count), *next = NULL;
    while (frame->allocations) { // also puts them in the order they were made
        Allocation *allocation = frame->allocations;
        frame->allocations = allocation->next;
        allocation->next = next;
        next = allocation;
        allocation->next_freed = freed_after[allocation->last];
        freed_after[allocation->last] = allocation;
    }
    frame->allocations = next;

    Amount live = {0};
    bool has_grown = false;
    for (int index = 0; index < count; index++) {
        const Step *step = frame->step_count ? frame->steps[index] : NULL;
        Peaks *of_op = by_op && step ? &by_op[step->op->id] : NULL;
        Site site = {frame, index};
        for (; next && next->first <= index && !next->value->op;
             next = next->next, has_grown = true)
            amount_add(amounts, &live, *next->bytes, 1);
        // A branch or a callee makes the results itself. A loop's results hold its state meanwhile.
        if (step && step->work.entries && !step->work.loop)
            offer_inner_peaks(walker, site, live, of_op);
        for (; next && next->first <= index; next = next->next, has_grown = true)
            amount_add(amounts, &live, *next->bytes, 1);
        if (step && step->work.loop)
            offer_inner_peaks(walker, site, live, of_op);
        if (of_op || (has_grown && freed_after[index])) {
            offer(walker, frame, (Peak){live, live, .site = site}, of_op);
            has_grown = false;
        }
        for (const Allocation *freed = freed_after[index]; freed; freed = freed->next_freed)
            amount_add(amounts, &live, *freed->bytes, -1);
    }
}

static const Frame *walk_run(Walker *walker, const Run *run, bool is_top) {
    Arena *arena = walker->amounts->arena;
    const Region *region = run->region;
    Frame *frame = arena_new(arena, Frame);
    frame->steps = arena_raw_array(arena, const Step *, run->step_count);
    budget_spend(arena->budget, (size_t)run->step_count);
    for (int i = 0; is_top && i < region->inputs.count; i++) {
        const Value *input = region->inputs.items[i];
        if (!input->literal)
            allocate(walker, frame, input, walker->analysis->values[input->id].type, 0);
    }
    for (const Step *step = run->first; step; step = step->next) {
        frame->steps[frame->step_count] = step;
        allocate_results(walker, frame, step, frame->step_count++);
    }
    use_values(walker, frame, region->outputs, run->step_count ? run->step_count - 1 : 0);
    // Jumps between blocks do not follow the written order.
    walker->memory.is_partial |= region->next_block != NULL;
    sweep(walker, frame, is_top ? walker->by_op : NULL);
    return frame;
}

Memory measure_memory(const Analysis *analysis, Dominance *dominance, bool lists_each_op) {
    const Graph *graph = analysis->graph;
    Walker walker = {analysis, dominance, dominance->amounts,
                     arena_array(graph->arena, Allocation *, graph->value_count),
                     arena_array(graph->arena, bool, graph->value_count)};
    if (lists_each_op)
        walker.memory.by_op = walker.by_op = arena_array(graph->arena, Peaks, graph->op_count);
    Peaks peaks = walk_run(&walker, analysis->trace->work.entries->run, true)->peaks;
    array_each (peak, &peaks) {
        if (peak->bound.is_unknown)
            walker.memory.is_partial = true;
        else
            array_push(graph->arena, &walker.memory.peaks, *peak);
    }
    sort_peaks(&walker.memory.peaks);
    walker.memory.is_partial |= walker.memory.unsized.count > 0;
    return walker.memory;
}

// Sites

const Op *site_op(const Site *site) {
    while (site->inner)
        site = site->inner;
    return site->frame->step_count ? site->frame->steps[site->step]->op : NULL;
}

static int compare_sizes(const void *left, const void *right) {
    const Allocation *a = *(const Allocation *const *)left, *b = *(const Allocation *const *)right;
    double difference =
        a->bytes == b->bytes ? 0 : amount_typical(*b->bytes) - amount_typical(*a->bytes);
    return difference != 0 ? (difference > 0 ? 1 : -1) : (int)a->value->id - (int)b->value->id;
}

Allocations site_allocations(Arena *arena, const Site *site) {
    Allocations live = {0};
    for (; site; site = site->inner) {
        const Step *step = site->inner ? site->frame->steps[site->step] : NULL;
        const Op *unfinished = step && !step->work.loop ? step->op : NULL;
        for (const Allocation *each = site->frame->allocations; each && each->first <= site->step;
             each = each->next)
            if (each->last >= site->step && !amount_is_zero(*each->bytes) &&
                !(unfinished && each->value->op && each->value->op->id == unfinished->id))
                array_push(arena, &live, each);
    }
    if (live.count)
        qsort(live.items, live.count, sizeof(const Allocation *), compare_sizes);
    return live;
}
