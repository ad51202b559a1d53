#include "analyses/sizes.h"

#include "analyses/separation.h"
#include "dim/node.h"

bool is_free_input(const DimTable *dims, int symbol) {
    const Symbol *info = dims_symbol(dims, symbol);
    return info->origin == ORIGIN_INPUT && sole_symbol(dims, info->value, NULL) == symbol;
}

// Splits `a and b`, whose parts may name different symbols.
static void add_conjuncts(Infer *cx, Requirements *list, Requirement requirement) {
    if (!dim_has_kind(cx->dims, requirement.condition, COND_AND)) {
        array_push(cx->arena, list, requirement);
        return;
    }
    DimView view = dim_view(cx->dims, requirement.condition);
    for (int i = 0; i < view.count; i++)
        add_conjuncts(cx, list, (Requirement){view.operands[i], requirement.op});
}

// Replaces each requirement on several symbols that comes apart for inputs that are not empty.
static Requirements separated(Infer *cx, const Requirements *list) {
    enum { MOST_TRIED = 64 };
    Cond filled = DIM_UNKNOWN;
    Requirements result = {0};
    int tried = 0;
    array_each (each, list) {
        Conds parts = {0};
        if (sole_symbol(cx->dims, each->condition, NULL) == SEVERAL_SYMBOLS &&
            tried++ < MOST_TRIED) {
            filled = dim_is_known(filled) ? filled : facts_of_filled_inputs(pass_analysis(cx));
            parts = separate_symbols(cx, each->condition, filled);
        }
        array_each (part, &parts) {
            add_conjuncts(cx, &result, (Requirement){*part, each->op});
        }
        if (!parts.count)
            array_push(cx->arena, &result, *each);
    }
    return result;
}

static void solve_each_symbol(Infer *cx, AcceptedSizes *sizes, const Requirements *parts) {
    enum { EFFORT_FOR_A_CONDITION = 64 };
    Conds *own = arena_array(cx->arena, Conds, sizes->symbol_count);
    array_each (part, parts) {
        int symbol = sole_symbol(cx->dims, part->condition, NULL);
        if (symbol >= 0)
            array_push(cx->arena, &own[symbol], part->condition);
    }
    SizeSolver solver = {cx->arena, cx->dims, .effort = SOLVER_EFFORT};
    for (int i = 0; i < sizes->symbol_count; i++) {
        const Symbol *symbol = dims_symbol(cx->dims, i);
        solver.effort = (solver.effort > 0 ? solver.effort : 0) +
                        EFFORT_FOR_A_CONDITION * (int64_t)own[i].count;
        Range range =
            dim_is_int(symbol->value) ? (Range){symbol->value, symbol->value} : symbol->range;
        if (symbol->origin == ORIGIN_INPUT)
            sizes->accepts[i] = solve_sizes(&solver, &own[i], i, range);
    }
}

// `a == b`, where the graph asserts it and the input shapes therefore have one name for both.
static bool is_shown_by_shapes(DimTable *dims, Cond condition) {
    if (!dim_has_kind(dims, condition, COND_EQ) || dim_view(dims, condition).operands[1] != 0)
        return false;
    DimView sum = dim_view(dims, dim_view(dims, condition).operands[0]);
    const Dim *at = sum.operands;
    return sum.kind == DIM_SUM && sum.count == 5 && at[1] == -at[3] &&
           dim_has_kind(dims, at[2], DIM_SYMBOL) && dim_has_kind(dims, at[4], DIM_SYMBOL) &&
           dim_simplify(dims, at[2]) == dim_simplify(dims, at[4]);
}

static bool is_expressed(const AcceptedSizes *sizes, Cond condition) {
    int symbol = sole_symbol(sizes->dims, condition, NULL);
    return symbol < 0 ? is_shown_by_shapes(sizes->dims, condition)
                      : sizes->accepts[symbol] && is_free_input(sizes->dims, symbol);
}

static const void *run(Infer *cx) {
    const Analysis *analysis = pass_analysis(cx);
    AcceptedSizes *sizes = arena_new(cx->arena, AcceptedSizes);
    sizes->dims = cx->dims;
    sizes->symbol_count = dims_symbol_count(cx->dims);
    sizes->accepts = arena_array(cx->arena, const SizeSet *, sizes->symbol_count);

    Requirements parts = {0};
    array_each (requirement, &analysis->requirements) {
        add_conjuncts(cx, &parts, *requirement);
    }
    for (size_t i = 0; dims_assumption(cx->dims, i) != COND_TRUE; i++)
        add_conjuncts(cx, &parts, (Requirement){dims_assumption(cx->dims, i)});
    array_each (part, &parts) {
        if (!dim_has_origin(cx->dims, part->condition, ~(1U << ORIGIN_INPUT)))
            array_push(cx->arena, &sizes->conditions, part->condition);
    }

    parts = separated(cx, &parts);

    // The ops after an error are not analysed, so their requirements are missing.
    if (!analysis_count(analysis, SEVERITY_ERROR))
        solve_each_symbol(cx, sizes, &parts);
    array_each (part, &parts) {
        if (part->op && !is_expressed(sizes, part->condition))
            array_push(cx->arena, &sizes->others, *part);
    }
    return sizes;
}

const AcceptedSizes *accepted_sizes(const Analysis *analysis) {
    return pass_result(analysis->cx, &sizes_pass);
}

const SizeSet *accepted_beside(const AcceptedSizes *sizes, Arena *arena, int symbol,
                               const Dim *values) {
    SizeSolver solver = {arena, sizes->dims, values, SOLVER_EFFORT};
    return solve_sizes(&solver, &sizes->conditions, symbol,
                       dims_symbol(sizes->dims, symbol)->range);
}

static void record_sizes(Record *out, const char *key, const SizeList *list) {
    record_open_list(out, key);
    array_each (size, list) {
        record_int(out, NULL, *size);
    }
    record_close(out);
}

static void record_symbol(Record *out, const void *result, int symbol) {
    const AcceptedSizes *sizes = result;
    if (dims_symbol(sizes->dims, symbol)->origin != ORIGIN_INPUT)
        return;
    const SizeSet *set = symbol < sizes->symbol_count ? sizes->accepts[symbol] : NULL;
    if (!set) {
        record_null(out, "accepts");
        return;
    }
    record_open_object(out, "accepts");
    record_int(out, "min", set->min);
    record_dim(out, "max", set->max == INT64_MAX ? DIM_UNKNOWN : set->max);
    record_int(out, "period", set->period);
    record_sizes(out, "remainders", &set->remainders);
    record_sizes(out, "also", &set->also);
    Buffer words = {out->arena};
    put_size_set(&words, set);
    record_text(out, "text", buffer_str(&words));
    record_close(out);
}

static void put_section(Buffer *out, const void *result) {
    const AcceptedSizes *sizes = result;
    bool *is_tied = arena_array(out->arena, bool, sizes->symbol_count);
    bool depends_on_data = false; // and so possibly on every input
    array_each (other, &sizes->others) {
        depends_on_data |= dim_has_origin(sizes->dims, other->condition, 1U << ORIGIN_DATA);
        mark_named_symbols(sizes->dims, other->condition, is_tied);
    }
    for (int i = 0; i < sizes->symbol_count; i++) {
        if (!sizes->accepts[i] || !is_free_input(sizes->dims, i))
            continue;
        put_str(out, dims_symbol(sizes->dims, i)->name);
        put_text(out, ": ");
        put_size_set(out, sizes->accepts[i]);
        put_text(out, is_tied[i] || depends_on_data ? " (and see `requires`)\n" : "\n");
    }
}

const Pass sizes_pass = {
    .name = "sizes",
    .run = run,
    .runs_last = true,
    .record_symbol = record_symbol,
    .heading = "accepted sizes",
    .put_section = put_section,
};
