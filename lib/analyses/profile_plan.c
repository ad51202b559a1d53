#include "analyses/profile_plan.h"

#include "dim/node.h"
#include "support/names.h"

#include <stdlib.h>

// Ranges

// Reads up to three numbers with `..` between them. Returns how many, or 0 if it is malformed.
static int read_numbers(const char *text, int64_t numbers[PROFILE_POINTS]) {
    const int64_t largest = INT64_C(1) << 53;
    for (int count = 0; count < PROFILE_POINTS; text += 2) {
        char *end;
        int64_t number = strtoll(text, &end, 10);
        if (end == text || number < (count ? numbers[count - 1] : 0) || number > largest)
            return 0;
        numbers[count++] = number;
        text = end + strspn(end, " ");
        if (strncmp(text, "..", 2) != 0)
            return *text ? 0 : count;
    }
    return 0;
}

static void read_range(const DimTable *dims, Arena *arena, PlannedSymbol *symbols, Str range) {
    const char *text = arena_str(arena, range).data, *equals = strrchr(text, '=');
    int64_t numbers[PROFILE_POINTS];
    int count = equals ? read_numbers(equals + 1, numbers) : 0;
    if (!count)
        give_up(arena->budget, SHAPED_USAGE,
                "range `%.200s`: write it as SYMBOL=MIN..MAX or SYMBOL=MIN..USUAL..MAX, with "
                "sizes that do not decrease",
                text);
    Str name = str_trim((Str){text, (size_t)(equals - text)});
    int index = dims_find_symbol(dims, name);
    if (index < 0 || dims_symbol(dims, index)->origin != ORIGIN_INPUT)
        give_up(arena->budget, SHAPED_USAGE,
                "range `%.200s`: the inputs have no symbol of that name%s", text,
                index < 0 ? suggest_symbol(arena, dims, dims_symbol_count(dims), name) : "");
    if (symbols[index].has_range)
        give_up(arena->budget, SHAPED_USAGE, "range `%.200s`: that symbol has one already", text);
    int64_t usual = count == PROFILE_POINTS ? numbers[PROFILE_USUAL] : NO_SIZE;
    symbols[index] = (PlannedSymbol){true, {numbers[0], usual, numbers[count - 1]}};
}

const PlannedSymbol *read_ranges(const Analysis *analysis, Arena *arena, const char *const *ranges,
                                 size_t count) {
    const DimTable *dims = analysis->cx->dims;
    PlannedSymbol *symbols = arena_array(arena, PlannedSymbol, dims_symbol_count(dims));
    for (size_t i = 0; i < count; i++) {
        Str list = str_of(ranges[i]);
        do
            read_range(dims, arena, symbols, next_assignment(&list));
        while (list.size);
    }
    return symbols;
}

// Ties

typedef struct Tie {
    int symbol; // NO_SYMBOL if there is none
    Dim formula;
} Tie;

// Solves for a symbol that occurs once, with no factor. Best is one without a range, and then one
// that is a sum of the others, not a difference.
static Tie solve_equality(const Plan *plan, Cond equality) {
    DimTable *dims = plan->dims;
    Tie best = {NO_SYMBOL};
    if (!dim_has_kind(dims, equality, COND_EQ) ||
        sole_symbol(dims, equality, NULL) != SEVERAL_SYMBOLS)
        return best;
    Dim subject = dim_view(dims, equality).operands[0];
    Dim slack = dim_sub(dims, subject, dim_view(dims, equality).operands[1]);
    DimView sum = dim_view(dims, subject);
    for (int i = 1, best_merit = 0; sum.kind == DIM_SUM && i < sum.count; i += 2) {
        Dim factor = sum.operands[i], term = sum.operands[i + 1];
        if ((factor != 1 && factor != -1) || !dim_has_kind(dims, term, DIM_SYMBOL))
            continue;
        int symbol = sole_symbol(dims, term, NULL);
        Dim formula = dim_sub(dims, term, dim_mul(dims, factor, slack));
        int merit = 2 * !plan->symbols[symbol].has_range + (dim_range(dims, formula).min >= 0);
        if (dim_is_known(formula) && !dim_has_symbol_between(dims, formula, symbol, symbol) &&
            merit >= best_merit) {
            best = (Tie){symbol, formula};
            best_merit = merit;
        }
    }
    return best;
}

static Tie solve_alternative(const Plan *plan, Cond condition) {
    DimView view = dim_has_kind(plan->dims, condition, COND_OR) ? dim_view(plan->dims, condition)
                                                                : (DimView){0};
    for (int i = 0; i < view.count; i++) {
        Tie tie = solve_equality(plan, view.operands[i]);
        if (tie.symbol != NO_SYMBOL && !plan->symbols[tie.symbol].has_range)
            return tie;
    }
    return (Tie){NO_SYMBOL};
}

static void apply_tie(Plan *plan, Tie tie) {
    DimTable *dims = plan->dims;
    budget_spend(plan->arena->budget, (size_t)plan->symbol_count);
    plan->formulas[tie.symbol] = tie.formula;
    for (int i = 0; i < plan->symbol_count; i++)
        if (plan_is_follower(plan, i))
            plan->formulas[i] =
                dim_substitute(dims, plan->formulas[i], plan->formulas, plan->symbol_count);
    array_each (condition, &plan->conditions) {
        *condition = dim_substitute(dims, *condition, plan->formulas, plan->symbol_count);
    }
    array_push(plan->arena, &plan->conditions, cond_ge(dims, tie.formula, 0));
}

static void apply_ties(Plan *plan, Tie (*solve)(const Plan *, Cond)) {
    for (size_t i = 0; i < plan->conditions.count; i++) {
        Tie tie = solve(plan, plan->conditions.items[i]);
        if (tie.symbol != NO_SYMBOL)
            apply_tie(plan, tie);
    }
}

static void add_condition(Plan *plan, Cond condition) {
    if (condition != COND_TRUE)
        array_push(plan->arena, &plan->conditions, condition);
}

static void add_bounds(Plan *plan, int symbol, Range range) {
    add_condition(plan, cond_ge(plan->dims, plan->formulas[symbol], dim_of_int(range.min)));
    if (range.max != INT64_MAX)
        add_condition(plan, cond_le(plan->dims, plan->formulas[symbol], dim_of_int(range.max)));
}

static void add_translated(Plan *plan, const DimTable *from, Cond condition) {
    add_condition(plan,
                  dim_translate(plan->dims, from, condition, plan->formulas, plan->symbol_count));
}

Plan plan_profile(const Analysis *analysis, Arena *arena, const PlannedSymbol *symbols,
                  bool avoids_broadcasts) {
    const DimTable *from = analysis->cx->dims;
    int count = dims_symbol_count(from);
    Plan plan = {arena, dims_new(arena), count, symbols, arena_raw_array(arena, Dim, count)};
    for (int i = 0; i < count; i++) {
        const Symbol *symbol = dims_symbol(from, i);
        bool is_input = symbol->origin == ORIGIN_INPUT;
        plan.formulas[i] = dim_fresh_symbol(
            plan.dims, symbol->name, is_input ? ORIGIN_INPUT : ORIGIN_HIDDEN, 0, DIM_UNKNOWN);
        if (is_input)
            add_bounds(&plan, i, symbol->range);
        if (symbols[i].has_range)
            add_bounds(&plan, i,
                       (Range){symbols[i].asked[PROFILE_MIN], symbols[i].asked[PROFILE_MAX]});
    }
    array_each (condition, &accepted_sizes(analysis)->conditions) {
        add_translated(&plan, from, *condition);
    }
    plan.has_provisos = analysis->proviso_count > 0;
    array_each (assumption, &analysis->assumptions) {
        if (!dim_has_origin(from, assumption->condition, ~(1U << ORIGIN_INPUT)))
            add_translated(&plan, from, assumption->condition);
    }
    apply_ties(&plan, solve_equality);
    if (avoids_broadcasts)
        apply_ties(&plan, solve_alternative);
    return plan;
}
