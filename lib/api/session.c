// A Shaped's life: reading, analysing and writing, each as one guarded call.
#include "api/session.h"

#include "api/formats.h"
#include "api/registry.h"
#include "api/size_help.h"
#include "dialects/custom/custom.h"
#include "formats/foreign.h"
#include "report/op_list.h"

#include <stdlib.h>

const char *shaped_version(void) {
    return SHAPED_VERSION;
}

ShapedLimits shaped_default_limits(void) {
    return (ShapedLimits){.memory = (size_t)2 << 30,
                          .ops = 2000000,
                          .work = 200000000,
                          .nesting = 100,
                          .rank = MAX_RANK};
}

ShapedStatus session_run(Shaped *shaped, SessionNeeds needs, void (*work)(Shaped *, void *),
                         void *argument) {
    Budget *budget = &shaped->budget;
    budget->message[0] = '\0';
    budget->error_place = budget->missing_option = (ShapedBytes){0};
    budget->work = budget->next_check = 0;
    if (setjmp(budget->escape))
        return budget->status;
    if ((needs == NEEDS_GRAPH && !shaped->graph) || (needs == NEEDS_ANALYSIS && !shaped->analysis))
        give_up(budget, SHAPED_USAGE, "no graph has been %s",
                needs == NEEDS_GRAPH ? "read" : "analysed");
    work(shaped, argument);
    return SHAPED_OK;
}

static void index_rules(Shaped *shaped, void *unused) {
    (void)unused;
    shaped->rules = rule_index_new(&shaped->lasting, &builtin_registry);
}

Shaped *shaped_new(const ShapedLimits *limits) {
    Shaped *shaped = calloc(1, sizeof *shaped);
    if (!shaped)
        return NULL;
    shaped->arena.budget = shaped->lasting.budget = shaped->scratch.budget = &shaped->budget;
    shaped->budget.limits = shaped_default_limits();
    if (session_run(shaped, NEEDS_NOTHING, index_rules, NULL) != SHAPED_OK) {
        shaped_free(shaped);
        return NULL;
    }
    if (limits)
        shaped->budget.limits = *limits;
    if (shaped->budget.limits.rank > MAX_RANK)
        shaped->budget.limits.rank = MAX_RANK;
    return shaped;
}

void shaped_free(Shaped *shaped) {
    if (!shaped)
        return;
    arena_free(&shaped->arena);
    arena_free(&shaped->lasting);
    arena_free(&shaped->scratch);
    free(shaped);
}

void shaped_set_cancel(Shaped *shaped, bool (*is_cancelled)(void *), void *argument) {
    shaped->budget.is_cancelled = is_cancelled;
    shaped->budget.cancel_argument = argument;
}

size_t shaped_memory_used(const Shaped *shaped) {
    return shaped->arena.reserved + shaped->scratch.reserved;
}

size_t shaped_memory_idle(const Shaped *shaped) {
    return shaped->arena.room;
}

typedef struct Request {
    const ShapedSource *source;
    const ShapedOptions *options;
} Request;

static void drop_graph(Shaped *shaped) {
    shaped->graph = NULL;
    shaped->analysis = NULL;
    shaped->derived = (Derived){0};
    arena_reset(&shaped->arena);
}

static void read_source(Shaped *shaped, void *argument) {
    const ShapedSource *source = ((const Request *)argument)->source;
    drop_graph(shaped);
    shaped->options = decode_options(&shaped->arena, ((const Request *)argument)->options);
    Str bytes = {source->bytes.size ? source->bytes.data : "", source->bytes.size};
    shaped->budget.drop_pages = source->drop_pages;
    shaped->source = bytes;
    refuse_foreign_file(&shaped->budget, bytes);
    Graph *graph = graph_new(&shaped->arena, source->format, bytes);
    format_row(&shaped->budget, source->format)->read(graph, source);
    shaped->graph = graph;
}

ShapedStatus shaped_read(Shaped *shaped, const ShapedSource *source) {
    return session_run(shaped, NEEDS_NOTHING, read_source, &(Request){source, NULL});
}

static void read_rules(Graph *graph, Options *options) {
    Map *rules = &options->settings.custom_rules;
    if (graph->rules.size)
        read_custom_rules(graph, graph->rules, SHAPED_UNREADABLE, rules);
    array_each (text, &options->rules) {
        read_custom_rules(graph, *text, SHAPED_USAGE, rules);
    }
}

void session_analyze(Shaped *shaped, const ShapedSource *source, const ShapedOptions *options,
                     OpenedSizes *opened) {
    read_source(shaped, &(Request){source, options});
    shaped->options.settings.opened = opened;
    read_rules(shaped->graph, &shaped->options);
    Analysis *analysis = analyze_graph(shaped->graph, shaped->rules, &shaped->options.settings);
    shaped->derived.lookup = lookup_new(analysis);
    shaped->selected = select_values(analysis, shaped->derived.lookup, &shaped->options.selection);
    shaped->analysis = analysis;
}

static void analyze_source(Shaped *shaped, void *argument) {
    const Request *request = argument;
    session_analyze(shaped, request->source, request->options, NULL);
    add_size_help(shaped, request->source, request->options);
}

ShapedStatus shaped_analyze(Shaped *shaped, const ShapedSource *source,
                            const ShapedOptions *options) {
    return session_run(shaped, NEEDS_NOTHING, analyze_source, &(Request){source, options});
}

ShapedSummary shaped_summary(const Shaped *shaped) {
    const Analysis *analysis = shaped->analysis;
    if (!analysis)
        return (ShapedSummary){0};
    return (ShapedSummary){analysis->graph->op_count, analysis->graph->value_count,
                           analysis_count(analysis, SEVERITY_ERROR),
                           analysis_count(analysis, SEVERITY_WARNING)};
}

typedef struct OpsRequest {
    bool for_people;
    ShapedBytes *result;
} OpsRequest;

static void list_ops(Shaped *shaped, void *argument) {
    const OpsRequest *request = argument;
    drop_graph(shaped);
    Buffer out = {&shaped->arena};
    (request->for_people ? write_op_list_text : write_op_list_json)(&out, &builtin_registry);
    *request->result = bytes_of(buffer_str(&out));
}

ShapedStatus shaped_write_ops(Shaped *shaped, bool for_people, ShapedBytes *out) {
    return session_run(shaped, NEEDS_NOTHING, list_ops, &(OpsRequest){for_people, out});
}
