// Boundary-value testing. The sizes tried first are derived from the constants in the conditions. A
// counterexample is then shrunk, so that `seq <= 512` is refuted by 513. Every answer depends on
// dim_evaluate alone, never on the prover.
#include "analyses/counterexample.h"

#include "dim/node.h"

#include <stdlib.h>

enum { SAMPLES = 8192, MAX_POINTS = 1 << 17 };
// Far above real sizes, and small enough to add to.
#define MAX_NUMBER (INT64_C(1) << 56)

typedef Array(int) Indices;

struct CounterexampleSearch {
    Arena *arena;
    DimTable *dims;
    const Givens *all_givens;
    Dim *values; // by symbol
    int symbol_count;
    uint32_t *visits, visit; // by expression: the last walk that reached it

    // The slice of the problem that is relevant to the current condition.
    Cond condition;
    size_t usable; // how many of all the givens may be used
    Givens givens;
    Indices free, derived; // a derived symbol is one that an assumption made equal to others
    Array(int64_t) numbers;
    uint64_t random;
};

CounterexampleSearch *counterexample_search_new(Arena *arena, DimTable *dims,
                                                const Givens *givens) {
    CounterexampleSearch *search = arena_new(arena, CounterexampleSearch);
    *search = (CounterexampleSearch){arena, dims, givens, .symbol_count = dims_symbol_count(dims)};
    search->values = arena_raw_array(arena, Dim, (size_t)search->symbol_count);
    for (int i = 0; i < search->symbol_count; i++)
        search->values[i] = DIM_UNKNOWN;
    search->visits = arena_array(arena, uint32_t, dims_node_count(dims));
    return search;
}

// The relevant symbols and givens

static bool is_in_play(const CounterexampleSearch *search, Dim dim) {
    return search->visits[dim_index(dim)] == search->visit;
}

// Symbols' ranges and values were derived from all the givens, so with fewer they are ignored.
static Symbol symbol_at(const CounterexampleSearch *search, int index) {
    Symbol symbol = *dims_symbol(search->dims, index);
    if (search->usable < search->all_givens->count) {
        symbol.value = symbol.bare;
        symbol.range = (Range){0, INT64_MAX};
    }
    return symbol;
}

static bool mentions(const DimTable *dims, Dim dim, Dim symbol) {
    if (dim == symbol || dim_is_int(dim) || !dim_is_known(dim))
        return dim == symbol;
    DimView view = dim_view(dims, dim);
    for (int i = 0; i < view.count; i++) {
        if (mentions(dims, view.operands[i], symbol))
            return true;
    }
    return false;
}

static void bring_into_play(CounterexampleSearch *search, Dim dim) {
    if (dim_is_int(dim) && dim > -MAX_NUMBER && dim < MAX_NUMBER)
        array_push(search->arena, &search->numbers, dim < 0 ? -dim : dim);
    if (dim_is_int(dim) || !dim_is_known(dim) || is_in_play(search, dim))
        return;
    search->visits[dim_index(dim)] = search->visit;
    DimView view = dim_view(search->dims, dim);
    if (view.kind != DIM_SYMBOL) {
        for (int i = 0; i < view.count; i++)
            bring_into_play(search, view.operands[i]);
        return;
    }
    int index = (int)view.operands[0];
    Symbol symbol = symbol_at(search, index);
    if (mentions(search->dims, symbol.value, dim)) {
        array_push(search->arena, &search->free, index);
    } else {
        bring_into_play(search, symbol.value);
        array_push(search->arena, &search->derived, index);
    }
}

static bool touches_play(CounterexampleSearch *search, Dim dim) {
    budget_spend(search->arena->budget, 1);
    if (dim_is_int(dim) || !dim_is_known(dim))
        return false;
    DimView view = dim_view(search->dims, dim);
    if (view.kind == DIM_SYMBOL)
        return is_in_play(search, dim);
    for (int i = 0; i < view.count; i++) {
        if (touches_play(search, view.operands[i]))
            return true;
    }
    return false;
}

// Collects the condition, and the givens that are connected to it by shared symbols.
static void gather(CounterexampleSearch *search, Cond condition) {
    search->visit++;
    search->condition = condition;
    search->givens.count = search->free.count = search->derived.count = search->numbers.count = 0;
    search->random = 1;
    const Givens *all = search->all_givens;
    for (search->usable = 0;
         search->usable < all->count && all->items[search->usable] != condition;)
        search->usable++;
    for (int64_t number = 0; number <= 3; number++)
        bring_into_play(search, number);
    bring_into_play(search, condition);
    for (size_t taken = SIZE_MAX; taken != search->givens.count;) {
        taken = search->givens.count;
        search->givens.count = 0;
        for (size_t i = 0; i < search->usable; i++) {
            if (touches_play(search, all->items[i])) {
                array_push(search->arena, &search->givens, all->items[i]);
                bring_into_play(search, all->items[i]);
            }
        }
    }
}

// Trying sizes

static Dim evaluate(const CounterexampleSearch *search, Dim dim) {
    budget_spend(search->arena->budget, 1);
    return dim_evaluate(search->dims, dim, search->values, search->symbol_count);
}

// Whether the condition holds at the free symbols' values: COND_TRUE also where a given does not,
// and DIM_UNKNOWN where one of them cannot be evaluated.
static Cond verdict_here(CounterexampleSearch *search) {
    bool is_sure = true;
    array_each (index, &search->derived) {
        Symbol symbol = symbol_at(search, *index);
        Dim value = search->values[*index] = evaluate(search, symbol.value);
        if (dim_is_known(value) && (value < symbol.range.min || value > symbol.range.max))
            return COND_TRUE;
        is_sure &= dim_is_known(value);
    }
    Cond verdict = evaluate(search, search->condition);
    for (size_t i = 0; verdict != COND_TRUE && i < search->givens.count; i++) {
        Cond given = evaluate(search, search->givens.items[i]);
        verdict = given == COND_FALSE ? COND_TRUE : verdict;
        is_sure &= given == COND_TRUE;
    }
    return verdict == COND_TRUE || is_sure ? verdict : DIM_UNKNOWN;
}

static uint64_t random_below(CounterexampleSearch *search, uint64_t bound) {
    search->random = search->random * 6364136223846793005u + 1442695040888963407u;
    return (search->random >> 33) % bound;
}

static int64_t random_number(CounterexampleSearch *search) {
    return search->numbers.items[random_below(search, search->numbers.count)];
}

static int64_t clamp(int64_t number, Range range) {
    return number < range.min ? range.min : number > range.max ? range.max : number;
}

static int64_t likely_size(CounterexampleSearch *search, int64_t previous) {
    int64_t number = random_number(search);
    switch (random_below(search, 6)) {
    case 0:
        return number;
    case 1:
        return number + (int64_t)random_below(search, 3) - 1;
    case 2:
        return number < INT32_MAX ? number * (random_number(search) % INT32_MAX) : number;
    case 3:
        return number * (int64_t)random_below(search, 64);
    case 4:
        return previous;
    default:
        return INT64_C(1) << random_below(search, 32);
    }
}

// Under `height % 32 == 0` the symbol's value is `32*(height//32)`, which rounds the size down.
static void set_size(CounterexampleSearch *search, int index, int64_t size) {
    search->values[index] = dim_of_int(size);
    Symbol symbol = symbol_at(search, index);
    Dim rounded = evaluate(search, symbol.value);
    if (dim_is_known(rounded) && rounded < size && rounded >= symbol.range.min)
        search->values[index] = rounded;
}

static bool try_samples(CounterexampleSearch *search) {
    for (int i = 0; i < SAMPLES; i++) {
        int64_t size = 1;
        array_each (index, &search->free) {
            size = clamp(likely_size(search, size), symbol_at(search, *index).range);
            set_size(search, *index, size);
        }
        if (verdict_here(search) == COND_FALSE)
            return true;
    }
    return false;
}

// Moves to the next point, as an odometer does. Returns false after the last.
static bool next_point(CounterexampleSearch *search) {
    array_each (index, &search->free) {
        Range range = symbol_at(search, *index).range;
        Dim *value = &search->values[*index];
        *value = *value < range.max ? *value + 1 : range.min;
        if (*value != range.min)
            return true;
    }
    return false;
}

static SearchOutcome try_all(CounterexampleSearch *search) {
    uint64_t points = 1;
    array_each (index, &search->free) {
        Range range = symbol_at(search, *index).range;
        if (range.min < -MAX_NUMBER || range.max > MAX_NUMBER ||
            range.max - range.min > MAX_POINTS ||
            (points *= (uint64_t)(range.max - range.min + 1)) > MAX_POINTS)
            return SEARCH_UNDECIDED;
        search->values[*index] = range.min;
    }
    SearchOutcome outcome = SEARCH_HOLDS;
    do {
        Cond verdict = verdict_here(search);
        if (verdict == COND_FALSE)
            return SEARCH_BROKEN;
        outcome = verdict == COND_TRUE ? outcome : SEARCH_UNDECIDED;
    } while (next_point(search));
    return outcome;
}

// Keeps the size if the condition still breaks there.
static bool breaks_at(CounterexampleSearch *search, int index, int64_t size) {
    Dim before = search->values[index];
    set_size(search, index, size);
    if (verdict_here(search) == COND_FALSE)
        return true;
    search->values[index] = before;
    return false;
}

// Shrinks a counterexample by bisection, towards 1, which is a more natural size than 0.
static void shrink(CounterexampleSearch *search, int index) {
    int64_t low = clamp(1, symbol_at(search, index).range);
    if (breaks_at(search, index, low) || low < 0)
        return;
    while (search->values[index] > low && search->values[index] - low > 1) {
        int64_t middle = low + (search->values[index] - low) / 2;
        if (!breaks_at(search, index, middle))
            low = middle;
    }
}

static int compare_indices(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static Counterexample describe(CounterexampleSearch *search) {
    for (int round = 0; round < 2; round++) {
        array_each (index, &search->free) {
            shrink(search, *index);
        }
    }
    verdict_here(search); // brings the derived symbols up to date
    Buffer out = {search->arena};
    Indices *all = &search->free; // reused, since the search is over
    array_each (index, &search->derived) {
        array_push(search->arena, all, *index);
    }
    if (all->count)
        qsort(all->items, all->count, sizeof *all->items, compare_indices);
    array_each (index, all) {
        Symbol symbol = symbol_at(search, *index);
        if (symbol.origin == ORIGIN_HIDDEN)
            continue;
        if (symbol.origin == ORIGIN_DATA)
            return (Counterexample){SEARCH_NEEDS_DATA};
        put_text(&out, out.size ? ", " : "");
        put_str(&out, symbol.name);
        put_text(&out, " = ");
        put_int(&out, search->values[*index]);
    }
    return (Counterexample){out.size ? SEARCH_BROKEN : SEARCH_UNDECIDED, buffer_str(&out)};
}

Counterexample find_counterexample(CounterexampleSearch *search, Cond condition) {
    gather(search, condition);
    SearchOutcome outcome = try_samples(search) ? SEARCH_BROKEN : try_all(search);
    return outcome == SEARCH_BROKEN ? describe(search) : (Counterexample){outcome};
}
