// Which conditions need a guard, and how to compute them from the inputs.
#include "transforms/guard/guard.h"

#include "dim/node.h"
#include "rules/contents.h"
#include "shape_program/solve.h"

typedef struct Collector {
    const Graph *graph; // the analysis's
    Solution solution;
    Lowering lowering;
    InputChecks found;
} Collector;

static _Noreturn void refuse(const Collector *collector, Str condition) {
    give_up(collector->graph->arena->budget, SHAPED_USAGE,
            "the result would need `%.*s`, which it cannot check from the sizes of its inputs",
            STR_ARGS(condition));
}

static void add_check(Collector *collector, int step, Str text) {
    if (step == NO_STEP)
        refuse(collector, text);
    array_each (check, &collector->found.checks) {
        if (check->step == step)
            return;
    }
    budget_spend(collector->graph->arena->budget, collector->found.checks.count);
    array_push(collector->graph->arena, &collector->found.checks, (ProgramCheck){text, step});
}

static int lower_in_givens(Collector *collector, Dim dim) {
    const Solution *solution = &collector->solution;
    dim = in_givens(solution, dim);
    bool is_solved = !dim_has_symbol_between(solution->dims, dim, 0, solution->first_given - 1);
    return is_solved ? lower_dim(&collector->lowering, dim) : NO_STEP;
}

static void check_assumption(Collector *collector, Str text) {
    const char *error = NULL; // an analysis has parsed it already
    Cond condition = cond_parse(collector->graph->dims, text, &error);
    if (condition != COND_TRUE)
        add_check(collector, lower_in_givens(collector, condition), str_trim(text));
}

// MLIR's types hold numbers, ONNX's also names, and a JSON graph's any formula.
static bool type_can_state(const Graph *graph, const Given *given) {
    if (dim_is_int(given->declared))
        return true;
    return given->axis >= 0 && !graph->is_fully_typed &&
           (!graph->distrusts_formulas || dim_has_kind(graph->dims, given->declared, DIM_SYMBOL));
}

// `dim(mask, 1) == past + seq`, or `count == seq` for a value.
static Str equation_text(const Graph *graph, const Given *given) {
    Buffer text = {graph->arena};
    put_text(&text, given->axis < 0 ? "" : "dim(");
    put_str(&text, plain_name(graph->entry->body.inputs.items[given->input]));
    if (given->axis >= 0)
        put_str(&text, arena_printf(graph->arena, ", %d)", given->axis));
    put_text(&text, " == ");
    put_dim(&text, graph->dims, given->declared);
    return buffer_str(&text);
}

static void check_given(Collector *collector, const Given *given) {
    Lowering *lowering = &collector->lowering;
    int actual = lower_dim(lowering, given->symbol);
    int wanted = lower_in_givens(collector, given->declared);
    if (wanted != actual)
        add_check(collector, lower_binary(lowering, STEP_EQ, actual, wanted),
                  equation_text(collector->graph, given));
}

// With `--input x=n+3`, `n` is solved as a size less 3, and no symbol is negative.
static void check_symbol(Collector *collector, int index) {
    DimTable *dims = collector->graph->dims;
    const Symbol *symbol = dims_symbol(dims, index);
    Cond is_size = cond_ge(dims, collector->solution.values[index], 0);
    if (symbol->range.min >= 0 && dim_is_known(is_size) && is_size != COND_TRUE)
        add_check(collector, lower_dim(&collector->lowering, is_size),
                  arena_printf(collector->graph->arena, "%.*s >= 0", STR_ARGS(symbol->name)));
}

static void check_formulas(Collector *collector) {
    bool are_all_stated = true;
    array_each (given, &collector->solution.givens) {
        if (type_can_state(collector->graph, given))
            continue;
        check_given(collector, given);
        are_all_stated = false;
    }
    for (int i = 0; !are_all_stated && i < collector->solution.first_given; i++)
        check_symbol(collector, i);
}

// Whether an option gave an input a formula. A list of them has no givens, so it is refused.
static bool gives_formulas(const Collector *collector, const Analysis *analysis) {
    Values inputs = collector->graph->entry->body.inputs;
    bool is_found = false;
    for (int i = 0; i < inputs.count; i++) {
        const ValueResult *input = &analysis->values[inputs.items[i]->id];
        GivenInput given = analysis->given_inputs[i];
        is_found |= given.has_value || (given.has_shape && !input->type->is_static);
        if (given.has_value && input->type->size > 1 &&
            !dim_list_is_numeric((DimList){(int)input->type->size, input->contents->elements}))
            give_up(collector->graph->arena->budget, SHAPED_USAGE,
                    "value `%.*s`: to simplify, give numbers for a list",
                    STR_ARGS(inputs.items[i]->name));
    }
    return is_found;
}

InputChecks input_checks(const Graph *graph, const RuleIndex *rules, const Settings *settings) {
    if (!graph->entry ||
        settings->inputs.count + settings->values.count + settings->assumes.count == 0)
        return (InputChecks){0};
    // Under the assumptions, the algebra would simplify each of them to true.
    Settings *unassuming = arena_copy(graph->arena, settings, sizeof *settings);
    unassuming->assumes.count = 0;
    const Analysis *analysis = analyze_inputs(graph, rules, unassuming);
    Collector collector = {analysis->graph,
                           solve_inputs(analysis, graph->entry->body.inputs),
                           {graph->arena, analysis->graph->dims}};
    lower_givens(&collector.solution, &collector.lowering);
    if (gives_formulas(&collector, analysis))
        check_formulas(&collector);
    array_each (text, &settings->assumes) {
        check_assumption(&collector, *text);
    }
    collector.found.steps = collector.lowering.steps;
    return collector.found;
}
