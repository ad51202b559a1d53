// Finds the rule for each kind of op in a graph.
#include "infer/state.h"

typedef struct Row {
    const OpRule *rule;
    const Dialect *dialect;
    TypeTies ties;
    struct Row *next; // for another opset
} Row;

static void add_table(Arena *arena, RuleIndex *index, const Dialect *dialect,
                      const OpTable *table) {
    Buffer name = {arena};
    for (const OpRule *rule = table->rules; rule->name; rule++) {
        name.size = 0;
        put_text(&name, table->domain);
        put_char(&name, '.');
        put_text(&name, rule->name);
        void **slot = map_slot_copying(arena, &index->rows_by_name, buffer_str(&name));
        *slot =
            arena_copy(arena, &(Row){rule, dialect, rule->ties ? rule->ties : table->ties, *slot},
                       sizeof(Row));
    }
}

const RuleIndex *rule_index_new(Arena *arena, const Registry *registry) {
    RuleIndex *index = arena_new(arena, RuleIndex);
    index->registry = registry;
    map_reserve(arena, &index->rows_by_name, 1024);
    for (const Dialect *const *dialect = registry->dialects; *dialect; dialect++)
        for (const OpTable *table = (*dialect)->tables; table->domain; table++)
            add_table(arena, index, *dialect, table);
    return index;
}

static int64_t latest_opset(const Dialect *dialect, Str domain) {
    for (const Opset *latest = dialect->latest; latest && latest->domain.size; latest++)
        if (str_equal(latest->domain, domain))
            return latest->version;
    return INT32_MAX;
}

static KindRule choose_rule(const Infer *cx, const RuleIndex *index, const OpKind *kind) {
    static const Dialect users_dialect = {.written_types_bind = false};
    const OpRule *custom = map_get(&cx->driver->settings->custom_rules, kind->name);
    if (custom)
        return (KindRule){.rule = custom, .dialect = &users_dialect};
    const Graph *graph = cx->graph;
    const Row *row = kind->lacks_attributes ? NULL : map_get(&index->rows_by_name, kind->name);
    KindRule chosen = {.opset = graph_opset(graph, kind->domain)};
    if (row && chosen.opset <= 0)
        chosen.opset = latest_opset(row->dialect, kind->domain);
    if (row && row->dialect->type_constraints)
        chosen.constraints = row->dialect->type_constraints(graph, kind);
    for (; row; row = row->next) {
        if (row->dialect->applies_to && !row->dialect->applies_to(graph))
            continue;
        if (row->rule->since <= chosen.opset &&
            (!chosen.rule || row->rule->since > chosen.rule->since)) {
            chosen.rule = row->rule;
            chosen.dialect = row->dialect;
            chosen.ties = row->ties;
        }
    }
    // ONNX Runtime prefers its own kernel to a local function of the same name.
    if (!chosen.rule)
        chosen.function = graph_find_function(graph, kind->name);
    return chosen;
}

const KindRule *choose_rules(Infer *cx, const RuleIndex *index) {
    KindRule *rules = arena_raw_array(cx->arena, KindRule, cx->graph->kinds.count);
    array_each (kind, &cx->graph->kinds) {
        rules[(*kind)->id] = choose_rule(cx, index, *kind);
    }
    return rules;
}

// Only opsets that some op uses are checked.
static void warn_of_newer_opset(Infer *cx) {
    const Graph *graph = cx->graph;
    array_each (kind, &graph->kinds) {
        const KindRule *chosen = &cx->driver->analysis->rules[(*kind)->id];
        if (chosen->rule && chosen->opset > latest_opset(chosen->dialect, (*kind)->domain)) {
            cx->op = NULL;
            report_warning(cx, "newer-opset",
                           "opset {} of {} is newer than {}, whose rules are used", chosen->opset,
                           (*kind)->domain, latest_opset(chosen->dialect, (*kind)->domain));
            return;
        }
    }
}

static void warn_of_unknown_op(Infer *cx, const RuleIndex *index, const Op *op) {
    const Analysis *analysis = cx->driver->analysis;
    bool keeps_written = false;
    for (int i = 0; i < op->outputs.count; i++) {
        const Value *value = op->outputs.items[i];
        keeps_written |=
            value && value->written && analysis->values[value->id].type != cx->types->unknown;
    }
    pass_at_op(cx, op);
    bool is_doubted = doubts_declared_sizes(cx, op);
    const char *where = !map_get(&index->rows_by_name, op->kind->name) ? ""
                        : op->kind->lacks_attributes ? " in a JSON graph of version 1"
                                                     : " at this opset";
    report_warning(cx, "unknown-op", "has no rule{}, so {}", where,
                   !keeps_written ? "its results are unknown"
                   : is_doubted   ? "its results' sizes are unknown"
                                  : "its declared result types are used, unchecked");
    if (keeps_written && is_doubted)
        report_detail(cx,
                      MESSAGE("help: if the model declares them rightly, pass --trust-declared"));
    if (!cx->graph->is_fully_typed)
        report_detail(cx, MESSAGE("help: describe it in a file given to --rules"));
}

// One warning for each kind, on its first op.
void warn_of_unknown_ops(Infer *cx, const RuleIndex *index) {
    const Analysis *analysis = cx->driver->analysis;
    warn_of_newer_opset(cx);
    bool *is_pending = arena_raw_array(cx->arena, bool, cx->graph->kinds.count);
    size_t pending = 0;
    for (size_t i = 0; i < cx->graph->kinds.count; i++)
        pending += is_pending[i] = !analysis->rules[i].rule && !analysis->rules[i].function;
    for (size_t i = 0; pending && i < cx->graph->op_count; i++) {
        const Op *op = analysis->ops[i].op;
        if (op && !op->is_broken && is_pending[op->kind->id]) {
            is_pending[op->kind->id] = false;
            pending--;
            warn_of_unknown_op(cx, index, op);
        }
    }
}
