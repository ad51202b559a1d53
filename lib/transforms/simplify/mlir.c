// The rounds of simplifying MLIR. The options go into the entry function's signature first. Each
// round then writes the types that are known, hoists out of loops, and walks the graph as for any
// other format.
#include "transforms/simplify/mlir.h"

#include "transforms/annotate/mlir.h"
#include "transforms/growth.h"
#include "transforms/hoist/hoist.h"
#include "transforms/simplify/simplifier.h"

// Each level of nested calls or loops may take a round or two of its own.
enum { MOST_MLIR_ROUNDS = 4 * MOST_ROUNDS };

typedef struct Job {
    Graph *graph;
    const RuleIndex *rules;
    Settings settings;
    bool has_options;   // the settings still say something that the signature does not
    size_t spare_bytes; // that cloning and inlining may still add
} Job;

// StableHLO's SizeOps if the graph has its ops, else NULL. No other MLIR dialect has SizeOps.
static const SizeOps *size_ops_in(const Analysis *analysis) {
    for (size_t i = 0; i < analysis->graph->kinds.count; i++) {
        const Dialect *dialect = analysis->rules[i].dialect;
        if (dialect && str_is(analysis->graph->kinds.items[i]->domain, "stablehlo"))
            return dialect->size_ops;
    }
    return NULL;
}

// Returns whether anything changed. A dialect without SizeOps has no op merged or dropped: the
// reader skips parts of its forms, such as flags, and a later pass may need what looks unused.
static bool rewrite(Job *job, Rewriter *rw, bool is_static) {
    Graph *graph = job->graph;
    bool hoists = has_loops(graph);
    rw->changes += hoists && hoist_invariants(graph, rw->analysis);
    rw->func_size_ops = size_ops_in(rw->analysis);
    if (rw->func_size_ops) {
        forget_asserted_values(rw);
        walk_graph(rw, false);
        if (!is_static)
            walk_graph(rw, true);
    }
    bool has_exposed = hoists && expose_invariants(graph, rw->analysis, &job->spare_bytes);
    if (has_exposed || rw->func_size_ops)
        rw->changes += drop_unused_functions(graph);
    return rw->changes || has_exposed;
}

static void drop_options(Job *job) {
    job->settings = without_options(&job->settings);
    job->has_options = false;
}

static bool run_round(Job *job) {
    Graph *graph = job->graph;
    Rewriter *rw = start_round(graph, job->rules, job->settings);
    if (!rw)
        return false;
    if (job->has_options) {
        if (!rewrite(job, rw, false))
            drop_options(job);
        return true;
    }
    if (clone_for_sizes(graph, rw->analysis, &job->spare_bytes))
        return true;
    bool is_static = write_static_types(graph, rw->analysis, &rw->changes);
    if (!is_static)
        rw->changes += refine_written_types(
            graph, &(Analyzed){rw->analysis, job->rules, &job->settings}, true);
    return rewrite(job, rw, is_static);
}

// A rewriter writes to its analysis, and the caller's must stay as it is.
static const Analysis *copy_of(const Analysis *analysis) {
    const Graph *graph = analysis->graph;
    Analysis *copy = arena_copy(graph->arena, analysis, sizeof *analysis);
    copy->ops = arena_copy(graph->arena, analysis->ops, graph->op_count * sizeof(OpResult));
    copy->cx = arena_copy(graph->arena, analysis->cx, sizeof(Infer));
    copy->cx->infos = arena_raw_array(graph->arena, ValueInfo, graph->value_count);
    return copy;
}

// Puts the options into the signature. Returns whether rounds must follow.
static bool specialise(Job *job, const Analysis *analysis) {
    Graph *graph = job->graph;
    Settings given = job->settings;
    for (int i = 0; i < MOST_MLIR_ROUNDS && clone_for_sizes(graph, analysis, &job->spare_bytes);
         i++)
        analysis = analyze_with(graph, job->rules, given);
    Settings unassuming = given;
    unassuming.assumes.count = 0;
    bool are_values_fixed = fix_input_values(graph, &(Analyzed){analysis, job->rules, &unassuming});
    drop_unused_input_constants(graph, analysis);
    size_t changes = 0;
    bool is_static = are_values_fixed && write_static_types(graph, analysis, &changes);
    if (!is_static) {
        refine_written_types(graph, &(Analyzed){analysis, job->rules, &given},
                             are_values_fixed && given.assumes.count == 0);
        convert_pinned_inputs(graph, analysis);
    }
    job->has_options =
        given.inputs.count + given.values.count + given.binds.count + given.assumes.count &&
        !is_static && !fixes_an_input(graph, analysis);
    if (!job->has_options)
        drop_options(job);
    // Where nothing is required or assumed, the caller's analysis will do for the first round.
    if (!is_static || given.values.count || analysis->requirements.count ||
        nonzero_assumptions(analysis).count)
        return true;
    return rewrite(job, rewriter_new(graph, copy_of(analysis)), true);
}

// Removes the comments that `annotate` wrote, since the values that they describe may be gone.
static void drop_notes(Graph *graph) {
    Str rest = graph->source;
    for (const char *slash; rest.size && (slash = memchr(rest.data, '/', rest.size));) {
        rest = str_slice(rest, (size_t)(slash - rest.data) + 1, rest.size);
        if (str_starts_with(rest, "/ shaped: ")) {
            edit_set_notes(editor_of(graph), (Notes){0});
            return;
        }
    }
}

void simplify_mlir(Graph *graph, const Analyzed *analyzed) {
    Job job = {graph, analyzed->rules, *analyzed->settings, .spare_bytes = allowed_growth(graph)};
    bool goes_on = specialise(&job, analyzed->analysis);
    for (int round = 0; goes_on && round < MOST_MLIR_ROUNDS; round++)
        goes_on = run_round(&job);
    drop_notes(graph);
}
