// Calls. A function's analysis is memoised by its arguments' types, contents and facts.
#include "infer/control.h"
#include "infer/state.h"
#include "ir/escapes.h"

typedef struct Call {
    ValueInfos results;
    Run *run; // NULL unless it is traced
    Verdict verdict;
    bool is_dead_end;
    // It was analysed inside a trial. A later rollback may drop its findings, so it is then redone.
    bool is_tentative;
    uint64_t rollbacks;
} Call;

ALWAYS_INLINE void put_word(Buffer *key, int64_t word) {
    put_str(key, KEY_OF(word));
}

static void put_contents(Buffer *key, Infer *cx, const ValueInfo *info) {
    const Contents *contents = info->contents;
    if (contents->cases) {
        put_word(key, (intptr_t)contents->cases);
        return;
    }
    if (contents->literal && info->type->size > MOST_KNOWN) {
        put_word(key, (intptr_t)contents->literal);
        return;
    }
    bool is_listed = contents->elements || contents->literal;
    DimList elements = is_listed ? info_elements(cx, info) : (DimList){-1, NULL};
    put_word(key, elements.count < 0 ? 1 + contents->extremes.are_attained : 3);
    for (int i = 0; i < elements.count; i++)
        put_word(key, elements.at[i]);
    if (elements.count < 0) {
        put_word(key, contents->fill);
        put_word(key, contents->extremes.min);
        put_word(key, contents->extremes.max);
        put_str(key, KEY_OF(contents->progression));
    }
}

// Whether the contents are one known element and nothing else, as those of a size are.
static bool is_one_element(const ValueInfo *info) {
    const Contents *contents = info->contents;
    return info->type->size == 1 && !contents->cases && dim_is_known(contents->fill);
}

// The first word says which others follow, since most arguments are weights or single sizes.
static void put_argument(Buffer *key, Infer *cx, const ValueInfo *info) {
    bool has_facts = info->facts != COND_TRUE, has_proviso = info_proviso(info) != NULL;
    bool has_contents = info->contents != NULL, is_element = has_contents && is_one_element(info);
    put_word(key, (int64_t)info->type->id << 4 | has_facts << 3 | has_proviso << 2 |
                      is_element << 1 | has_contents);
    if (has_facts)
        put_word(key, info->facts);
    if (has_proviso)
        put_word(key, (intptr_t)info_proviso(info));
    if (is_element)
        put_word(key, info->contents->fill);
    else if (has_contents)
        put_contents(key, cx, info);
}

static Str call_key(Infer *cx, const Function *function, ValueInfos arguments, const Attrs *attrs) {
    const Position *position = &cx->driver->position;
    Buffer key = {cx->arena};
    buffer_reserve(&key, sizeof(int64_t) * (8 + 3 * (size_t)arguments.count));
    put_word(&key, (int64_t)function->id << 2 | position->is_in_case << 1 | position->is_in_branch);
    put_word(&key, position->guard);
    put_word(&key, position->first_local);
    put_word(&key, attrs ? (intptr_t)attrs->items : 0);
    for (int i = 0; i < arguments.count; i++)
        put_argument(&key, cx, &arguments.items[i]);
    return buffer_str(&key);
}

// The attributes that the body's ATTR_REFs resolve to: the calling op's, then the function's
// defaults. NULL if there are none, or the call is not ONNX's.
static const Attrs *passed_attrs(Infer *cx, const Function *function) {
    Attrs own = cx->op->attrs;
    if (cx->rule || own.count + function->attrs.count == 0)
        return NULL;
    Attr *items = arena_raw_array(cx->arena, Attr, (size_t)own.count + function->attrs.count);
    int count = 0;
    for (int i = 0; i < own.count; i++) {
        const Attr *attr =
            own.items[i].kind == ATTR_REF ? resolve_attr_ref(cx, &own.items[i]) : &own.items[i];
        if (attr) {
            items[count] = *attr;
            items[count++].name = own.items[i].name;
        }
    }
    for (int i = 0; i < function->attrs.count; i++)
        items[count++] = function->attrs.items[i];
    return arena_copy(cx->arena, &(Attrs){items, count}, sizeof(Attrs));
}

static const Scope *function_scope(Infer *cx, const Scope *parent, const Op *op,
                                   const Function *function) {
    Buffer name = {cx->arena};
    put_char(&name, '@');
    put_str(&name, function->name);
    return arena_copy(cx->arena, &(Scope){parent, op, buffer_str(&name)}, sizeof(Scope));
}

static Call run_function(Infer *cx, const Function *function, ValueInfos arguments,
                         Position position, const Attrs *attrs) {
    Driver *driver = cx->driver;
    Position outer = driver->position;
    const Attrs *outer_attrs = cx->caller_attrs;
    const Function *caller = cx->function;
    int first_symbol = dims_symbol_count(cx->dims);
    Call call = {.verdict = {COND_TRUE, NULL}, .is_tentative = driver->trial_depth > 0};
    driver->position = position;
    driver->functions[function->id].is_active = true;
    cx->caller_attrs = attrs;
    cx->function = function;
    call.results = run_region(cx, &function->body, arguments, &call.verdict);
    call.verdict = verdict_from_outside(cx, call.verdict, first_symbol);
    call.is_dead_end = driver->position.is_dead_end;
    call.rollbacks = driver->rollbacks;
    call.run = cx->step ? cx->step->work.entries->run : NULL;
    cx->caller_attrs = outer_attrs;
    cx->function = caller;
    driver->functions[function->id].is_active = false;
    driver->position = outer;
    return call;
}

static bool has_symbol_from(Infer *cx, const Type *type, int first_symbol) {
    Loop boundary = {.first_symbol = first_symbol};
    return type_after_loop(cx, &boundary, type) != type;
}

// Whether the results may be memoised. Data symbols made inside a call are not valid for another.
static bool is_repeatable(Infer *cx, const Call *call, int first_symbol) {
    if (dims_symbol_count(cx->dims) == first_symbol)
        return true;
    for (const ValueInfo *info = call->results.items;
         info < call->results.items + call->results.count; info++)
        if (info->contents || has_symbol_from(cx, info->type, first_symbol))
            return false;
    return true;
}

static ValueInfos apply_call(Infer *cx, const Call *call) {
    Driver *driver = cx->driver;
    ValueInfos results = call->results;
    weaken_verdict(cx, &driver->verdict, call->verdict);
    driver->position.is_dead_end |= call->is_dead_end;
    for (int i = 0; i < results.count; i++)
        dims_set_facts(cx->dims,
                       facts_union(cx->dims, dims_facts(cx->dims), results.items[i].facts));
    results.items = arena_copy(cx->arena, results.items, results.count * sizeof(ValueInfo));
    return results;
}

ValueInfos infer_call(Infer *cx, const Function *function, ValueInfos arguments) {
    Driver *driver = cx->driver;
    FunctionState *state = &driver->functions[function->id];
    if (!function->has_body) {
        never_safe(cx, "it calls a function that has no body here");
        count_unknown_macs(cx);
        return (ValueInfos){0};
    }
    const Attrs *attrs = passed_attrs(cx, function);
    Str key = call_key(cx, function, arguments, attrs);
    CallSite *outer_site = driver->call_site, *site = cx->rule ? NULL : call_site_of(cx, function);
    const Call *earlier = site ? NULL : map_get(&driver->calls, key);
    if (earlier && (!earlier->is_tentative || earlier->rollbacks == driver->rollbacks)) {
        if (cx->step)
            trace_entry(cx, earlier->run);
        return apply_call(cx, earlier);
    }
    if (state->is_active || driver->ops_run > driver->most_ops_run ||
        driver->position.depth >= cx->arena->budget->limits.nesting) {
        state->was_cut_short = true;
        count_unknown_macs(cx);
        never_safe(cx, state->is_active ? "it is recursive, and may not end"
                                        : "it is past the budget for calls");
        return (ValueInfos){0};
    }

    Position inside = driver->position;
    inside.scope = function_scope(cx, inside.scope, cx->op, function);
    inside.depth++;
    inside.is_dead_end = false;
    int first_symbol = dims_symbol_count(cx->dims);
    state->was_called = true;
    driver->call_site = site;
    Call call = run_function(cx, function, arguments, inside, attrs);
    driver->call_site = outer_site;
    for (size_t i = 0; site && i < site->regions_used.count; i++)
        array_push(cx->arena, &driver->regions_run, site->regions_used.items[i]);
    if (!site && is_repeatable(cx, &call, first_symbol))
        *map_slot(cx->arena, &driver->calls, key) = arena_copy(cx->arena, &call, sizeof call);
    return apply_call(cx, &call);
}

static bool has_written_inputs(const Graph *graph, const Function *function) {
    Values inputs = function->body.inputs;
    return graph->is_fully_typed ||
           (inputs.count ? inputs.items[0]->written != NULL : function->attrs.count == 0);
}

// Analyses a function from its written types, since it may get arguments other than those of the
// calls seen. An ONNX function has no written types, so it is analysed only if a call was cut
// short, to make its values unknown.
static void run_as_written(Infer *cx, const Function *function, bool escapes) {
    FunctionState *state = &cx->driver->functions[function->id];
    bool is_typed = has_written_inputs(cx->graph, function);
    bool is_needed = state->was_cut_short || (is_typed && (escapes || !state->was_called));
    if (!function->has_body || state->is_done_as_written || !is_needed)
        return;
    state->is_done_as_written = true;
    Values inputs = function->body.inputs;
    ValueInfos arguments = {arena_raw_array(cx->arena, ValueInfo, inputs.count), inputs.count};
    dims_set_facts(cx->dims, COND_TRUE);
    for (int i = 0; i < inputs.count; i++) {
        const Type *written = usable_written_type(cx, inputs.items[i]);
        arguments.items[i] = (ValueInfo){
            type_with_symbols(cx, inputs.items[i], written, ORIGIN_INPUT), NULL, COND_TRUE};
    }
    Position position = {function_scope(cx, NULL, NULL, function),
                         is_typed ? DIM_UNKNOWN : COND_FALSE, 0};
    run_function(cx, function, arguments, position, NULL);
}

typedef struct Mentions {
    const Graph *graph;
    bool *is_mentioned;
} Mentions;

static void note_callee(void *argument, const Op *op) {
    Mentions *mentions = argument;
    const Attr *callee = direct_callee(op);
    const Function *function = callee && callee->kind == ATTR_STRING
                                   ? graph_find_function(mentions->graph, callee->string)
                                   : NULL;
    if (function)
        mentions->is_mentioned[function->id] = true;
}

// Functions that no op calls go first: they may call the others, which then count as called.
void analyze_uncalled_functions(Infer *cx) {
    const Graph *graph = cx->graph;
    const FunctionState *states = cx->driver->functions;
    Mentions mentions = {graph, arena_array(cx->arena, bool, graph->functions.count)};
    const bool *escapes = escaping_functions(graph);
    size_t uncalled = 0;
    for (size_t i = 0; i < graph->functions.count; i++)
        uncalled += !states[i].was_called;
    if (uncalled > 1)
        graph_each_op(graph, note_callee, &mentions);
    for (size_t i = 0; i < graph->functions.count; i++)
        if (!mentions.is_mentioned[i])
            run_as_written(cx, graph->functions.items[i], escapes[i]);
    for (size_t ops_run = SIZE_MAX; ops_run != cx->driver->ops_run;) {
        ops_run = cx->driver->ops_run;
        budget_spend(cx->arena->budget, graph->functions.count);
        for (size_t i = 0; i < graph->functions.count; i++)
            run_as_written(cx, graph->functions.items[i], escapes[i]);
    }
}
