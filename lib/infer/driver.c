// One graph: its inputs, its entry function, its other functions, and then the passes.
#include "infer/passes/run.h"
#include "infer/state.h"

// An assertion in the entry function is assumed by earlier ops too, so all are gathered first.
static void gather_assertions(Infer *cx, const Region *body, ValueInfos arguments) {
    Driver *driver = cx->driver;
    const Op *last = NULL;
    bool may_assert = false;
    for (size_t i = 0; i < cx->graph->kinds.count; i++)
        may_assert |= driver->analysis->rules[i].rule &&
                      (driver->analysis->rules[i].rule->flags & OP_MAY_ASSERT);
    for (const Op *op = may_assert ? body->first : NULL; op; op = op->next) {
        const OpRule *rule = driver->analysis->rules[op->kind->id].rule;
        if (rule && (rule->flags & OP_MAY_ASSERT) && op->outputs.count == 0)
            last = op;
    }
    if (!last)
        return;
    Trial trial = trial_begin(cx);
    driver->gathers_assertions = true;
    run_block(cx, body, arguments, last, NULL);
    driver->gathers_assertions = false;
    trial_discard(cx, &trial);
    refresh_arguments(cx, arguments);
}

static Infer *start(const Graph *graph, const Settings *settings) {
    Arena *arena = graph->arena;
    Infer *cx = arena_new(arena, Infer);
    *cx = (Infer){arena, graph->dims, graph->types, graph, graph->entry};
    cx->nothing = (ValueInfo){graph->types->unknown, NULL, COND_TRUE};
    cx->infos = arena_raw_array(arena, ValueInfo, graph->value_count);
    for (size_t i = 0; i < graph->value_count; i++)
        cx->infos[i] = cx->nothing;

    Analysis *analysis = arena_new(arena, Analysis);
    *analysis = (Analysis){graph, arena_array(arena, ValueResult, graph->value_count),
                           arena_array(arena, OpResult, graph->op_count), .cx = cx};
    array_each (diagnostic, &graph->diagnostics) {
        array_push(arena, &analysis->diagnostics, *diagnostic);
    }
    cx->driver = arena_new(arena, Driver);
    *cx->driver = (Driver){analysis, settings, {NULL, COND_TRUE, INT32_MAX}, {COND_TRUE, NULL}};
    cx->driver->first_branch_symbol = INT32_MAX;
    cx->driver->most_ops_run = 200000 + 20 * (size_t)graph->op_count;
    cx->driver->functions = arena_array(arena, FunctionState, graph->functions.count);
    return cx;
}

Infer *start_scratch_analysis(const Infer *cx) {
    Infer *scratch = start(cx->graph, cx->driver->settings);
    scratch->driver->analysis->rules = cx->driver->analysis->rules;
    scratch->driver->is_scratch = true;
    return scratch;
}

static void finish_conditions(Infer *cx) {
    Driver *driver = cx->driver;
    Analysis *analysis = driver->analysis;
    dims_set_facts(cx->dims, COND_TRUE);
    tidy_conditions(cx, &analysis->assumptions);
    tidy_conditions(cx, &analysis->requirements);
    array_each (requirement, &analysis->requirements) {
        array_push(cx->arena, &driver->assertions, *requirement);
    }
    analysis->requirements = driver->assertions;
    report_conflicting_requirements(cx);
    warn_of_pinned_axes(cx);
    warn_of_stale_types(cx);
    state_provisos(cx);
}

Analysis *analyze_inputs(const Graph *graph, const RuleIndex *index, const Settings *settings) {
    Infer *cx = start(graph_with_own_tables(graph), settings);
    Analysis *analysis = cx->driver->analysis;
    analysis->rules = choose_rules(cx, index);
    ValueInfos arguments = entry_arguments(cx);
    for (int i = 0; i < arguments.count; i++) {
        const Value *input = graph->entry->body.inputs.items[i];
        analysis->values[input->id] =
            (ValueResult){input, arguments.items[i].type, arguments.items[i].contents};
    }
    return analysis;
}

Analysis *analyze_graph(const Graph *graph, const RuleIndex *index, const Settings *settings) {
    Infer *cx = start(graph_with_own_tables(graph), settings);
    Driver *driver = cx->driver;
    check_pass_names(cx, index->registry);
    driver->analysis->rules = choose_rules(cx, index);
    ValueInfos arguments = entry_arguments(cx);
    if (graph->entry) {
        FunctionState *entry = &driver->functions[graph->entry->id];
        entry->is_active = entry->was_called = true;
        gather_assertions(cx, &graph->entry->body, arguments);
        if (is_trace_wanted(cx, index->registry))
            driver->analysis->trace = cx->step = arena_new(cx->arena, Step);
        run_region(cx, &graph->entry->body, arguments, NULL);
        cx->step = NULL;
        entry->is_active = false;
    }
    analyze_uncalled_functions(cx);

    driver->is_in_pass = true;
    if (settings->for_rewriting)
        return driver->analysis;
    warn_of_unknown_ops(cx, index);
    run_passes(cx, index->registry, false);
    finish_conditions(cx);
    simplify_final_shapes(cx);
    run_passes(cx, index->registry, true);
    return driver->analysis;
}
