// Along sizes that are one period apart, for a period that every divisor divides, each expression
// is piecewise linear: at h = 3, 35, 67, ..., `(h + 1)//16` is 0, 2, 4, ... So one evaluation,
// which carries a slope beside each value, decides a condition for all steps up to where two lines
// cross. Doing that for each remainder of the period covers every size.
#include "analyses/size_solver.h"

#include "dim/node.h"

#include <stdlib.h>

enum { LONGEST_PERIOD = 1 << 16, MOST_EXCEPTIONS = 1024, MOST_PIECES = 1 << 13 };
// Sums and differences of two numbers up to this cannot overflow.
#define LARGEST (INT64_C(1) << 61)

// `value + slope*step`. A condition is 0 or 1, with no slope.
typedef struct Line {
    int64_t value, slope;
    bool is_undefined; // it divides by zero, or is too large
} Line;

static const Line UNDEFINED = {.is_undefined = true};

// The sizes `first`, `first + period`, ..., `last`. That is INT64_MAX if they never end.
typedef struct SizeRun {
    int64_t first, last;
} SizeRun;

typedef struct PeriodWalk {
    SizeSolver *solver;
    Conds conditions;
    int symbol;
    int64_t period;
    int64_t size;           // at step 0
    int64_t last_step;      // up to which every line so far holds
    int64_t missing_factor; // multiply the period by this to make a quotient linear; else 1
    Array(SizeRun) runs;
} PeriodWalk;

// Lines

static void hold_until(PeriodWalk *walk, int64_t step) {
    walk->last_step = step < walk->last_step ? step : walk->last_step;
}

static Line checked(PeriodWalk *walk, __int128 value, __int128 slope) {
    if (value <= LARGEST && value >= -LARGEST && slope <= LARGEST && slope >= -LARGEST)
        return (Line){(int64_t)value, (int64_t)slope};
    hold_until(walk, 0);
    return UNDEFINED;
}

static Line add_multiple(PeriodWalk *walk, Line a, int64_t factor, Line b) {
    if (a.is_undefined || b.is_undefined)
        return UNDEFINED;
    return checked(walk, a.value + (__int128)factor * b.value,
                   a.slope + (__int128)factor * b.slope);
}

// The sign of a - b, which holds only until the lines meet.
static int compare(PeriodWalk *walk, Line a, Line b) {
    int64_t gap = a.value - b.value, slope = a.slope - b.slope;
    if (slope && gap == 0)
        hold_until(walk, 0);
    else if (slope && (gap < 0) != (slope < 0))
        hold_until(walk, (llabs(gap) - 1) / llabs(slope));
    return (gap > 0) - (gap < 0);
}

static Line multiply(PeriodWalk *walk, Line a, Line b) {
    if (a.slope && b.slope)
        hold_until(walk, 0);
    return checked(walk, (__int128)a.value * b.value,
                   (__int128)a.value * b.slope + (__int128)a.slope * b.value);
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : llabs(a);
}

static Line divide(PeriodWalk *walk, Line a, Line b) {
    bool has_outgrown_dividend = !a.slope && b.slope > 0 && b.value > llabs(a.value);
    if (b.slope && !has_outgrown_dividend)
        hold_until(walk, 0);
    if (b.value == 0)
        return UNDEFINED;
    if (!b.slope && a.slope % b.value)
        walk->missing_factor = llabs(b.value) / common_divisor(a.slope, b.value);
    bool rounds_down = a.value % b.value && (a.value < 0) != (b.value < 0);
    return (Line){a.value / b.value - rounds_down, a.slope / b.value};
}

static Line combine(PeriodWalk *walk, DimKind kind, Line a, Line b) {
    if (a.is_undefined || b.is_undefined)
        return UNDEFINED;
    switch (kind) {
    case DIM_PRODUCT:
        return multiply(walk, a, b);
    case DIM_FLOOR_DIV:
        return divide(walk, a, b);
    case DIM_MIN:
        return compare(walk, a, b) <= 0 ? a : b;
    case DIM_MAX:
        return compare(walk, a, b) >= 0 ? a : b;
    case DIM_BCAST:
        return compare(walk, a, (Line){1}) == 0 ? b : a;
    case COND_EQ:
        return (Line){compare(walk, a, b) == 0};
    case COND_NE:
        return (Line){compare(walk, a, b) != 0};
    case COND_LE:
        return (Line){compare(walk, a, b) <= 0};
    case COND_GE:
        return (Line){compare(walk, a, b) >= 0};
    default:
        return UNDEFINED;
    }
}

static Line line_of(PeriodWalk *walk, Dim dim);

// `and` is decided by a false operand and `or` by a true one, even if another is undefined.
static Line connect(PeriodWalk *walk, const Cond *operands, size_t count, bool deciding) {
    Line result = {!deciding};
    for (size_t i = 0; i < count; i++) {
        Line operand = line_of(walk, operands[i]);
        if (operand.is_undefined)
            result = UNDEFINED;
        else if (operand.value == deciding)
            return operand;
    }
    return result;
}

static Line line_of(PeriodWalk *walk, Dim dim) {
    if (dim_is_int(dim))
        return checked(walk, dim, 0);
    if (!dim_is_known(dim) || walk->solver->effort-- <= 0)
        return UNDEFINED;
    DimView view = dim_view(walk->solver->dims, dim);
    const Dim *at = view.operands;
    if (view.kind == DIM_SYMBOL)
        return at[0] == walk->symbol ? (Line){walk->size, walk->period}
                                     : line_of(walk, walk->solver->values[at[0]]);
    if (view.kind == COND_AND || view.kind == COND_OR)
        return connect(walk, at, (size_t)view.count, view.kind == COND_OR);
    Line result = line_of(walk, at[0]);
    if (view.kind == DIM_CHOICE)
        return result.is_undefined ? result : line_of(walk, at[result.value ? 1 : 2]);
    for (int i = 1; i < view.count; i += view.kind == DIM_SUM ? 2 : 1)
        result = view.kind == DIM_SUM ? add_multiple(walk, result, at[i], line_of(walk, at[i + 1]))
                                      : combine(walk, view.kind, result, line_of(walk, at[i]));
    return result;
}

// Runs

static void add_run(PeriodWalk *walk, SizeRun run) {
    size_t count = walk->runs.count;
    if (count && walk->runs.items[count - 1].last == run.first - walk->period)
        walk->runs.items[count - 1].last = run.last;
    else
        array_push(walk->solver->arena, &walk->runs, run);
}

// Adds the runs among `first`, `first + period`, ... False if it could not.
static bool walk_remainder(PeriodWalk *walk, int64_t first, int64_t max) {
    walk->size = first;
    for (int pieces = 0; walk->size <= max; pieces++) {
        walk->last_step = max == INT64_MAX ? INT64_MAX : (max - walk->size) / walk->period;
        Line holds = connect(walk, walk->conditions.items, walk->conditions.count, false);
        if (holds.is_undefined || walk->missing_factor > 1 || pieces == MOST_PIECES)
            return false;
        bool is_endless = walk->last_step == INT64_MAX;
        if (!is_endless && walk->last_step > (LARGEST - walk->size) / walk->period)
            return false;
        int64_t last = is_endless ? INT64_MAX : walk->size + walk->last_step * walk->period;
        if (holds.value)
            add_run(walk, (SizeRun){walk->size, last});
        if (is_endless)
            break;
        walk->size = last + walk->period;
    }
    return true;
}

// Starts again with a longer period whenever a division asks for one.
static bool find_runs(PeriodWalk *walk, Range within) {
    for (int64_t offset = 0; offset < walk->period; offset++) {
        if (walk_remainder(walk, within.min + offset, within.max))
            continue;
        if (walk->missing_factor == 1 || walk->missing_factor > LONGEST_PERIOD / walk->period)
            return false;
        walk->period *= walk->missing_factor;
        walk->missing_factor = 1;
        walk->runs.count = 0;
        offset = -1;
    }
    return true;
}

// From runs to a set

// A size from which one period shows the pattern: past the start of every endless run, or else in
// the middle of the longest.
static int64_t typical_size(const PeriodWalk *walk) {
    SizeRun longest = walk->runs.items[0];
    int64_t last_endless_start = NO_SIZE;
    array_each (run, &walk->runs) {
        if (run->last == INT64_MAX && run->first > last_endless_start)
            last_endless_start = run->first;
        if (run->last - run->first > longest.last - longest.first)
            longest = *run;
    }
    int64_t steps = (longest.last - longest.first) / walk->period;
    return last_endless_start != NO_SIZE ? last_endless_start
                                         : longest.first + steps / 2 * walk->period;
}

typedef struct Pattern {
    int64_t min, max, period;
    bool *has_remainder;
} Pattern;

static bool pattern_has(const Pattern *pattern, int64_t size) {
    return size >= pattern->min && size <= pattern->max &&
           pattern->has_remainder[size % pattern->period];
}

// The remainders of the runs that pass through one period, over the range where all of them last.
static Pattern pattern_at(const PeriodWalk *walk, int64_t start) {
    int64_t period = walk->period;
    Pattern pattern = {0, INT64_MAX, period, arena_array(walk->solver->arena, bool, period)};
    bool is_endless = false;
    array_each (run, &walk->runs) {
        is_endless |= run->last == INT64_MAX;
    }
    array_each (run, &walk->runs) {
        if (run->first >= start + period || run->last < (is_endless ? INT64_MAX : start))
            continue;
        pattern.has_remainder[run->first % period] = true;
        if (run->first - period >= pattern.min)
            pattern.min = run->first - period + 1;
        if (!is_endless && run->last + period <= pattern.max)
            pattern.max = run->last + period - 1;
    }
    while (!pattern_has(&pattern, pattern.min))
        pattern.min++;
    while (!is_endless && !pattern_has(&pattern, pattern.max))
        pattern.max--;
    return pattern;
}

static bool repeats_after(const Pattern *pattern, int64_t period) {
    int64_t end = pattern->min + pattern->period;
    for (int64_t size = pattern->min; size < end && size <= pattern->max - period; size++)
        if (pattern_has(pattern, size) != pattern_has(pattern, size + period))
            return false;
    return true;
}

static int compare_sizes(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static bool list_exceptions(const PeriodWalk *walk, const Pattern *pattern, SizeList *out) {
    array_each (run, &walk->runs) {
        for (int64_t size = run->first; size <= run->last; size += walk->period) {
            if (pattern_has(pattern, size) && pattern->max == INT64_MAX)
                break;
            if (pattern_has(pattern, size))
                size += (pattern->max - size) / walk->period * walk->period;
            else if (out->count == MOST_EXCEPTIONS)
                return false;
            else
                array_push(walk->solver->arena, out, size);
        }
    }
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, compare_sizes);
    return true;
}

static const SizeSet *set_of_runs(const PeriodWalk *walk) {
    Arena *arena = walk->solver->arena;
    SizeSet *set = arena_new(arena, SizeSet);
    set->period = 1;
    if (!walk->runs.count)
        return set;
    Pattern pattern = pattern_at(walk, typical_size(walk));
    set->min = pattern.min;
    set->max = pattern.max;
    while (pattern.period % set->period || !repeats_after(&pattern, set->period))
        set->period++;
    for (int64_t remainder = 0; remainder < set->period; remainder++) {
        int64_t ahead = (remainder - set->min % set->period + set->period) % set->period;
        if (pattern_has(&pattern, set->min + ahead))
            array_push(arena, &set->remainders, remainder);
    }
    return list_exceptions(walk, &pattern, &set->also) ? set : NULL;
}

// Folds the symbols of `dim` into `found`, which is a result of sole_symbol.
static int add_symbols(const DimTable *dims, Dim dim, const Dim *values, int ignored, int found) {
    if (dim_is_int(dim) || !dim_is_known(dim))
        return found;
    DimView view = dim_view(dims, dim);
    if (view.kind == DIM_SYMBOL) {
        int symbol = (int)view.operands[0];
        if (symbol == ignored || (values && dim_is_int(values[symbol])))
            return found;
        return found == NO_SYMBOL || found == symbol ? symbol : SEVERAL_SYMBOLS;
    }
    for (int i = 0; i < view.count && found != SEVERAL_SYMBOLS; i++)
        found = add_symbols(dims, view.operands[i], values, ignored, found);
    return found;
}

int sole_symbol(const DimTable *dims, Dim dim, const Dim *values) {
    return add_symbols(dims, dim, values, NO_SYMBOL, NO_SYMBOL);
}

void mark_named_symbols(const DimTable *dims, Dim dim, bool *is_named) {
    if (dim_is_int(dim) || !dim_is_known(dim))
        return;
    DimView view = dim_view(dims, dim);
    if (view.kind == DIM_SYMBOL)
        is_named[view.operands[0]] = true;
    for (int i = 0; i < view.count; i++)
        mark_named_symbols(dims, view.operands[i], is_named);
}

const SizeSet *solve_sizes(SizeSolver *solver, const Conds *conditions, int symbol, Range within) {
    if (within.min < 0 || within.min > LARGEST)
        return NULL;
    PeriodWalk walk = {solver, .symbol = symbol, .period = 1, .missing_factor = 1};
    solver->effort -= (int64_t)conditions->count;
    array_each (condition, conditions) {
        if (add_symbols(solver->dims, *condition, solver->values, symbol, NO_SYMBOL) == NO_SYMBOL)
            array_push(solver->arena, &walk.conditions, *condition);
    }
    return find_runs(&walk, within) ? set_of_runs(&walk) : NULL;
}
