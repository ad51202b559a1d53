// Rounds of analysis and rewriting, to a fixed point.
#include "transforms/simplify/simplify.h"

#include "dim/node.h"
#include "transforms/interface.h"
#include "transforms/simplify/mlir.h"
#include "transforms/simplify/simplifier.h"

// If the graph requires `batch >= 1`, adds that to the assumptions, so that it holds even before
// the op that requires it. That is allowed because a failure on an empty input need not be kept.
static bool assume_required_nonempty(const Rewriter *rw, Settings *settings) {
    Arena *arena = rw->cx->arena;
    Strs given = settings->assumes;
    settings->assumes.capacity = given.count; // so that adding to the list copies it
    array_each (condition, &rw->premises.nonempty) {
        DimView view = dim_view(rw->cx->dims, *condition);
        if (view.kind != COND_GE || !dim_has_kind(rw->cx->dims, view.operands[0], DIM_SYMBOL) ||
            !is_required(rw, *condition))
            continue;
        Buffer text = {arena};
        put_cond(&text, rw->cx->dims, *condition);
        array_push(arena, &settings->assumes, buffer_str(&text));
    }
    return settings->assumes.count > given.count;
}

Rewriter *start_round(Graph *graph, const RuleIndex *rules, Settings settings) {
    settings.for_rewriting = settings.keeps_rounding = true;
    const Analysis *analysis = analyze_with(graph, rules, settings);
    if (analysis_count(analysis, SEVERITY_ERROR))
        return NULL;
    Rewriter *rw = rewriter_new(graph, analysis);
    if (!assume_required_nonempty(rw, &settings))
        return rw;
    analysis = analyze_with(graph, rules, settings);
    return analysis_count(analysis, SEVERITY_ERROR) ? rw : rewriter_new(graph, analysis);
}

void walk_graph(Rewriter *rw, bool rebuilds) {
    Arena *arena = rw->graph->arena;
    bool *is_data = arena_array(arena, bool, rw->analysis->graph->value_count);
    array_each (function, &rw->graph->functions) {
        Simplifier s = {rw, rebuilds, .key = {arena}, .is_data = is_data};
        if (!(*function)->has_body || (*function)->body.next_block)
            continue;
        rw->constants = (Map){0};
        simplify_function(&s, *function);
        drop_dead_code(&s, &(*function)->body);
    }
}

static void run_rounds(Graph *graph, const RuleIndex *rules, Settings settings) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        Rewriter *rw = start_round(graph, rules, settings);
        if (!rw)
            return;
        forget_asserted_values(rw);
        walk_graph(rw, false);
        walk_graph(rw, true);
        drop_uncalled_local_functions(graph);
        if (!rw->changes)
            return;
    }
}

static void annotate_with(Graph *graph, const RuleIndex *rules, const Settings *settings) {
    annotate_graph(graph, &(Analyzed){analyze_with(graph, rules, *settings), rules, settings});
}

// For whoever reads the file's metadata; guards enforce them.
static void state_assumptions(Graph *graph, const Settings *settings) {
    Buffer text = {graph->arena};
    array_each (assumption, &settings->assumes) {
        put_text(&text, text.size ? " and (" : "(");
        put_str(&text, *assumption);
        put_char(&text, ')');
    }
    Notes notes = {0};
    array_push(graph->arena, &notes, (Note){NULL, buffer_str(&text)});
    if (text.size)
        edit_set_notes(editor_of(graph), notes);
}

static Dim unless_formula(void *dims, Dim dim) {
    return dim_is_int(dim) || dim_has_kind(dims, dim, DIM_SYMBOL) ? dim : DIM_UNKNOWN;
}

// Rounds without options, on the inputs as they will be read back. An ONNX axis called `2*n` is
// read as any size; if these rounds took it to be even, they would remove the guard that checks
// that.
static void run_rounds_as_reread(Graph *graph, const RuleIndex *rules, Settings plain) {
    Editor *editor = editor_of(graph);
    Values inputs = graph->distrusts_formulas ? graph->entry->body.inputs : (Values){0};
    const Type **declared = arena_raw_array(graph->arena, const Type *, inputs.count);
    for (int i = 0; i < inputs.count; i++) {
        declared[i] = inputs.items[i]->written;
        const Type *trusted =
            declared[i] ? type_map_dims(graph->types, declared[i], unless_formula, graph->dims)
                        : NULL;
        if (trusted != declared[i])
            edit_set_type(editor, inputs.items[i], trusted);
    }
    run_rounds(graph, rules, plain);
    for (int i = 0; i < inputs.count; i++)
        if (inputs.items[i]->written != declared[i])
            edit_set_type(editor, inputs.items[i], declared[i]);
}

// ONNX and JSON. The guards go in after the first rounds, which assume their conditions and so
// would remove them.
static void simplify_declared(Graph *graph, const RuleIndex *rules, Settings given,
                              const InputChecks *checks) {
    Settings unassuming = given, plain = without_options(&given);
    unassuming.assumes.count = 0;
    state_assumptions(graph, &given);
    run_rounds(graph, rules, given);
    insert_guards(graph, checks);
    annotate_with(graph, rules, &unassuming);
    // The graph now says all that the options did, partly in new ops and constants.
    if (checks->checks.count || given.values.count || given.freezes_initializers) {
        run_rounds_as_reread(graph, rules, plain);
        annotate_with(graph, rules, &plain);
    }
}

void simplify_graph(Graph *graph, const Analyzed *analyzed, const InputChecks *checks) {
    Settings given = *analyzed->settings;
    given.passes = (Strs){0};
    if (!graph->is_fully_typed) {
        simplify_declared(graph, analyzed->rules, given, checks);
        return;
    }
    insert_guards(graph, checks);
    const Analysis *analysis =
        checks->checks.count ? analyze_with(graph, analyzed->rules, given) : analyzed->analysis;
    simplify_mlir(graph, &(Analyzed){analysis, analyzed->rules, &given});
}
