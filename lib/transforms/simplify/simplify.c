// Rounds of analysis and rewriting, to a fixed point.
#include "transforms/simplify/simplify.h"

#include "dim/node.h"
#include "transforms/interface.h"
#include "transforms/simplify/mlir.h"
#include "transforms/simplify/simplifier.h"

// A graph that fails wherever `batch` is 0 need not go on failing there, so `batch >= 1` may be
// taken for granted throughout, even before the op that requires it.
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

static const Analysis *analyze_with(const Graph *graph, const RuleIndex *rules, Settings settings) {
    return analyze_graph(graph, rules, arena_copy(graph->arena, &settings, sizeof settings));
}

Rewriter *start_round(Graph *graph, const RuleIndex *rules, Settings settings) {
    settings.for_rewriting = true;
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

// Returns whether anything changed.
static bool run_rounds(Graph *graph, const RuleIndex *rules, Settings settings) {
    int rounds = 0;
    for (Rewriter *rw; rounds < MOST_ROUNDS && (rw = start_round(graph, rules, settings));
         rounds++) {
        walk_graph(rw, false);
        walk_graph(rw, true);
        if (!rw->changes)
            break;
    }
    return rounds > 0;
}

static void annotate_with(Graph *graph, const RuleIndex *rules, const Settings *settings) {
    annotate_graph(graph, &(Analyzed){analyze_with(graph, rules, *settings), rules, settings});
}

// No declared type can say `seq <= 512`, so the file gets the assumptions as a note.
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

void simplify_graph(Graph *graph, const Analyzed *analyzed) {
    if (graph->is_fully_typed && graph->has_lines) {
        simplify_mlir(graph, analyzed);
        return;
    }
    Settings given = *analyzed->settings, plain = {.custom_rules = given.custom_rules};
    given.passes = (Strs){0};
    state_assumptions(graph, &given);
    run_rounds(graph, analyzed->rules, given);
    annotate_with(graph, analyzed->rules, &given);
    // The options are in the interface now, and the inputs that they fixed have become constants.
    bool has_new_constants = given.values.count || given.freezes_initializers;
    if (has_new_constants && run_rounds(graph, analyzed->rules, plain))
        annotate_with(graph, analyzed->rules, &plain);
}
