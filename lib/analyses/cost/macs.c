// Counts are summed from the innermost runs outwards. The counts by kind and the total are tracked
// beside those by op, since the maximum of two branches is not the sum of the maxima of their ops.
#include "analyses/cost/macs.h"

#include "analyses/cost/bytes.h"
#include "infer/control/induction.h"
#include "infer/passes/trace.h"

typedef struct Count {
    uint32_t key; // TOTAL, or from op_key or kind_key
    Amount macs;
} Count;

typedef struct Tally {
    Array(Count *) counts;
    Map by_key;
} Tally;

typedef struct Counting {
    Infer *cx;
    Amounts *amounts;
    Map tallies; // by run
} Counting;

enum { TOTAL = 0 };

static uint32_t op_key(uint32_t id) {
    return 2 * id + 1;
}

static uint32_t kind_key(uint32_t id) {
    return 2 * id + 2;
}

static Amount *count_for(Counting *counting, Tally *tally, uint32_t key) {
    Arena *arena = counting->cx->arena;
    void **slot = map_slot_copying(arena, &tally->by_key, KEY_OF(key));
    if (!*slot)
        array_push(arena, &tally->counts, *slot = arena_copy(arena, &(Count){key}, sizeof(Count)));
    Count *count = *slot;
    return &count->macs;
}

typedef Amount (*Change)(Counting *counting, const void *argument, Amount macs);

// Stands in for a total that is unknown. `change` may be NULL.
static Amount sum_of_known_ops(Counting *counting, const Tally *tally, Change change,
                               const void *argument) {
    Amount sum = {0};
    array_each (count, &tally->counts) {
        if ((*count)->key % 2 == 0)
            continue;
        Amount macs = change ? change(counting, argument, (*count)->macs) : (*count)->macs;
        if (!macs.is_unknown)
            amount_add(counting->amounts, &sum, macs, 1);
    }
    return sum;
}

// Adds `from`, with `change` applied to each count. An op that becomes unknown leaves the total.
static void add_tally(Counting *counting, Tally *to, const Tally *from, Change change,
                      const void *argument) {
    Amounts *amounts = counting->amounts;
    budget_spend(amounts->arena->budget, from->counts.count);
    array_each (count, &from->counts) {
        Amount macs = change ? change(counting, argument, (*count)->macs) : (*count)->macs;
        if ((*count)->key == TOTAL && macs.is_unknown)
            macs = sum_of_known_ops(counting, from, change, argument);
        amount_add(amounts, count_for(counting, to, (*count)->key), macs, 1);
    }
}

// `a` where the condition holds and `b` elsewhere; the larger if it is unknown.
static Amount choose_amount(Amounts *amounts, Cond condition, Amount a, Amount b) {
    Dim first = amount_dim(amounts, a), second = amount_dim(amounts, b);
    if (dim_is_int(condition))
        return condition == COND_TRUE ? a : b;
    if (dim_is_known(condition))
        return amount_of_size(amounts, choose_size(amounts->dims, condition, first, second));
    amounts->has_bounded |= first != second;
    if (amount_is_zero(a) || amount_is_zero(b))
        return amount_is_zero(a) ? b : a;
    return amount_of_size(amounts, dim_max(amounts->dims, first, second));
}

// One op

static Amount product_amount(Counting *counting, const Shape shapes[2]) {
    Dim sizes[MOST_SHAPE_FACTORS];
    Shape all = {0, sizes};
    for (int i = 0; i < 2; i++) {
        if (shapes[i].rank < 0 || shapes[i].rank > MOST_PRODUCT_FACTORS)
            return AMOUNT_UNKNOWN;
        for (int axis = 0; axis < shapes[i].rank; axis++)
            sizes[all.rank++] = shapes[i].dims[axis];
    }
    return amount_of_shape(counting->amounts, all);
}

static Amount own_macs(Counting *counting, const Macs *macs) {
    Amount amount = product_amount(counting, macs->shapes);
    return macs->otherwise ? choose_amount(counting->amounts, macs->condition, amount,
                                           own_macs(counting, macs->otherwise))
                           : amount;
}

static void add_own_macs(Counting *counting, Tally *tally, const Step *step) {
    Amounts *amounts = counting->amounts;
    Amount macs = own_macs(counting, step->work.macs);
    amount_add(amounts, count_for(counting, tally, op_key(step->op->id)), macs, 1);
    amount_add(amounts, count_for(counting, tally, kind_key(step->op->kind->id)), macs, 1);
    if (!macs.is_unknown)
        amount_add(amounts, count_for(counting, tally, TOTAL), macs, 1);
}

// Regions

static const Tally *tally_of(Counting *counting, const Run *run);

static Amount repeated_unknown_times(__attribute__((unused)) Counting *counting,
                                     __attribute__((unused)) const void *argument, Amount macs) {
    return amount_is_zero(macs) ? macs : AMOUNT_UNKNOWN;
}

static Amount only_if(Counting *counting, const void *condition, Amount macs) {
    return choose_amount(counting->amounts, *(const Cond *)condition, macs, (Amount){0});
}

static bool differs_between_trips(const DimTable *dims, const Loop *loop, Amount macs) {
    array_each (addend, &macs) {
        for (int i = 0; i < addend->product->count; i++)
            if (dim_has_symbol_from(dims, addend->product->factors[i], loop->first_symbol))
                return true;
    }
    return false;
}

// Where data ends a loop, it makes at most as many trips as its limit allows.
static Amount over_all_trips(Counting *counting, const void *argument, Amount macs) {
    Amounts *amounts = counting->amounts;
    DimTable *dims = amounts->dims;
    const Loop *loop = argument;
    if (differs_between_trips(dims, loop, macs)) {
        Dim sum = sum_over_loop(counting->cx, loop, amount_dim(amounts, macs));
        if (dim_is_known(sum) && !dim_has_symbol_from(dims, sum, loop->first_symbol))
            return amount_of_size(amounts, sum);
        macs = amount_upper_bound(amounts, macs);
    }
    Amount trips = amount_of_size(amounts, dim_max(dims, loop->trip_count, 0));
    if (trips.is_unknown && loop->count_trips)
        trips = amount_upper_bound(amounts,
                                   amount_of_size(amounts, dim_add(dims, loop->trip_symbol, 1)));
    return amount_mul(amounts, macs, trips);
}

static void add_alternatives(Counting *counting, Tally *tally, const Entry *entries) {
    Tally chosen = {0};
    bool is_first = true;
    for (const Entry *entry = entries; entry; entry = entry->previous) {
        Cond condition = entry_condition(counting->cx->dims, entry);
        if (condition == COND_FALSE)
            continue;
        const Tally *branch = tally_of(counting, entry->run);
        array_each (count, &branch->counts) {
            count_for(counting, &chosen, (*count)->key);
        }
        budget_spend(counting->cx->arena->budget, chosen.counts.count);
        array_each (count, &chosen.counts) {
            const Count *own = map_get(&branch->by_key, KEY_OF((*count)->key));
            (*count)->macs = choose_amount(counting->amounts, is_first ? COND_TRUE : condition,
                                           own ? own->macs : (Amount){0}, (*count)->macs);
        }
        is_first = false;
    }
    add_tally(counting, tally, &chosen, only_if, &(Cond){COND_TRUE});
}

static void add_entries(Counting *counting, Tally *tally, const Work *work) {
    if (work->loop)
        bound_loop_symbols(counting->amounts, work->loop);
    if (work->are_alternatives && !work->has_repeats) {
        add_alternatives(counting, tally, work->entries);
        return;
    }
    for (const Entry *entry = work->entries; entry; entry = entry->previous) {
        Cond condition = entry_condition(counting->cx->dims, entry);
        if (condition == COND_FALSE)
            continue;
        const Tally *inner = tally_of(counting, entry->run);
        if (work->has_repeats || (!work->loop && !dim_is_known(condition)))
            add_tally(counting, tally, inner, repeated_unknown_times, NULL);
        else if (work->loop)
            add_tally(counting, tally, inner, over_all_trips, work->loop);
        else
            add_tally(counting, tally, inner, only_if, &condition);
        // The first of a loop's two regions is its test, which runs once more.
        if (work->loop && entry != work->entries)
            add_tally(counting, tally, inner, NULL, NULL);
    }
}

static const Tally *tally_of(Counting *counting, const Run *run) {
    Arena *arena = counting->cx->arena;
    Tally *tally = map_get(&counting->tallies, KEY_OF(run));
    if (tally)
        return tally;
    tally = arena_new(arena, Tally);
    for (const Step *step = run->first; step; step = step->next) {
        if (step->work.macs)
            add_own_macs(counting, tally, step);
        if (step->work.entries)
            add_entries(counting, tally, &step->work);
    }
    if (run->region->next_block) { // its blocks may jump to one another
        Tally once = *tally;
        *tally = (Tally){0};
        add_tally(counting, tally, &once, repeated_unknown_times, NULL);
    }
    return *map_slot_copying(arena, &counting->tallies, KEY_OF(run)) = tally;
}

MacCounts count_all_macs(const Analysis *analysis, Amounts *amounts) {
    const Graph *graph = analysis->graph;
    Counting counting = {analysis->cx, amounts};
    const Tally *all = tally_of(&counting, analysis->trace->work.entries->run);
    MacCounts counts = {arena_array(graph->arena, const Amount *, graph->op_count),
                        arena_array(graph->arena, const Amount *, graph->kinds.count)};
    array_each (count, &all->counts) {
        uint32_t key = (*count)->key;
        (*count)->macs = amount_upper_bound(amounts, (*count)->macs);
        if (key == TOTAL)
            counts.total = (*count)->macs;
        else
            (key % 2 ? counts.by_op : counts.by_kind)[(key - 1) / 2] = &(*count)->macs;
    }
    if (counts.total.is_unknown)
        counts.total = sum_of_known_ops(&counting, all, NULL, NULL);
    return counts;
}
