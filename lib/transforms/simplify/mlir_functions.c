// Functions and their calls: a clone for each list of sizes, and nothing that is not used.
#include "transforms/simplify/mlir.h"

#include "ir/escapes.h"
#include "rules/contents.h"
#include "transforms/growth.h"
#include "transforms/interface.h"

typedef struct Site {
    const Op *call;
    const Function *caller;
} Site;

typedef Array(Site) Sites;

typedef struct Calls {
    Graph *graph;
    Editor *editor;
    const bool *escapes;
    Sites *sites; // by the callee's id
    const Function *caller;
} Calls;

static void add_site(void *argument, const Op *op) {
    Calls *calls = argument;
    const Function *callee = callee_of(calls->graph, op);
    if (callee)
        array_push(calls->graph->arena, &calls->sites[callee->id], (Site){op, calls->caller});
}

static Calls find_calls(Graph *graph) {
    Calls calls = {graph, editor_of(graph), escaping_functions(graph),
                   arena_array(graph->arena, Sites, graph->functions.count)};
    array_each (function, &graph->functions) {
        calls.caller = *function;
        function_each_op(*function, add_site, &calls);
    }
    return calls;
}

// If nested modules each have an `@f`, the reader names the later ones `f#2` and so on. No call can
// spell that, so they are left alone.
static bool may_edit(const Graph *graph, const Function *function) {
    return function != graph->entry && function->name.size && is_one_block(function) &&
           !memchr(function->name.data, '#', function->name.size);
}

// Cloning

typedef struct Variation {
    const Analysis *analysis;
    bool is_found;
} Variation;

static bool has_several_types(const Analysis *analysis, Values values) {
    for (int i = 0; i < values.count; i++) {
        const ValueResult *result = result_of(analysis, values.items[i]);
        if (result && result->next &&
            !(values.items[i]->written && values.items[i]->written->is_static))
            return true;
    }
    return false;
}

// Notes whether the op differs between callers: in its result's type, or in a small operand that
// may be a list of sizes. Padding by (1, 2) and by (2, 1) gives one type, but needs two clones.
static void note_variation(void *argument, const Op *op) {
    Variation *variation = argument;
    const Value *result = op->outputs.count ? op->outputs.items[0] : NULL;
    variation->is_found |= has_several_types(variation->analysis, op->outputs);
    for (int i = 0;
         result && result->written && !result->written->is_static && i < op->inputs.count; i++) {
        const ValueResult *operand = result_of(variation->analysis, op->inputs.items[i]);
        variation->is_found |=
            operand && !operand->contents && is_small(operand->type) &&
            op->inputs.items[i]->written && op->inputs.items[i]->written->is_static &&
            dtype_is(variation->analysis->graph->types, operand->type->dtype, CLASS_INTEGER);
    }
}

// What a call passes: types, and the elements of small lists of integers. Empty if that varies,
// because the calling function is itself called at several sizes.
static Str sizes_passed(const Analysis *analysis, const Op *call) {
    Infer *cx = analysis->cx;
    Buffer key = {cx->arena};
    put_char(&key, '(');
    for (int i = 0; i < call->inputs.count; i++) {
        const ValueResult *operand = result_of(analysis, call->inputs.items[i]);
        if (!operand || operand->next)
            return (Str){0};
        put_str(&key, KEY_OF(operand->type->id));
        if (!dtype_is(cx->types, operand->type->dtype, CLASS_INTEGER) ||
            operand->type->shape.rank > 1)
            continue;
        DimList elements =
            info_elements(cx, &(ValueInfo){operand->type, operand->contents, COND_TRUE});
        for (int j = 0; j < elements.count; j++) {
            Dim number = dim_is_int(elements.at[j]) ? elements.at[j] : DIM_UNKNOWN;
            put_str(&key, KEY_OF(number));
        }
    }
    return buffer_str(&key);
}

static void redirect(Calls *calls, const Op *call, const Function *callee) {
    Attr attr = *direct_callee(call);
    attr.string = callee->name;
    const char *kind = arena_str(calls->graph->arena, call->kind->name).data;
    // A pretty `func.call` names its callee outside its dictionary.
    if (str_is(attr.name, "callee"))
        call = edit_recast_op(calls->editor, call, kind, call->inputs);
    edit_set_attr(calls->editor, call, attr, NULL);
}

// The first list of sizes keeps the original function, unless it escapes and so must stay general.
static bool clone_function(Calls *calls, const Analysis *analysis, const Function *function,
                           size_t *spare_bytes) {
    size_t size = printed_size(function);
    Map by_sizes = {0};
    bool is_taken = calls->escapes[function->id], has_cloned = false;
    array_each (site, &calls->sites[function->id]) {
        Str sizes = sizes_passed(analysis, site->call);
        if (sizes.size == 0 || site->caller == function)
            continue;
        void **callee = map_slot(calls->graph->arena, &by_sizes, sizes);
        if (!*callee && is_taken && size <= *spare_bytes) {
            *spare_bytes -= size;
            *callee = (void *)edit_clone_function(calls->editor, function);
            has_cloned = true;
        }
        *callee = *callee ? *callee : (void *)function;
        is_taken = true;
        if (*callee != function)
            redirect(calls, site->call, *callee);
    }
    return has_cloned;
}

bool clone_for_sizes(Graph *graph, const Analysis *analysis, size_t *spare_bytes) {
    size_t count = graph->functions.count;
    if (count < 2 || !has_static_inputs(graph, analysis))
        return false;
    Calls calls = find_calls(graph);
    bool has_cloned = false;
    for (size_t i = 0; i < count; i++) {
        const Function *function = graph->functions.items[i];
        if (!may_edit(graph, function) || calls.sites[i].count + calls.escapes[i] < 2)
            continue;
        Variation variation = {analysis, has_several_types(analysis, function->body.inputs)};
        function_each_op(function, note_variation, &variation);
        if (variation.is_found)
            has_cloned |= clone_function(&calls, analysis, function, spare_bytes);
    }
    return has_cloned;
}

// Dropping

static bool is_live(const Graph *graph, const Site *site) {
    return !op_changes(graph, site->call)->is_erased;
}

static bool is_called(const Calls *calls, const Function *function) {
    array_each (site, &calls->sites[function->id]) {
        if (is_live(calls->graph, site))
            return true;
    }
    return false;
}

// Whether operands can be dropped from every call: not from a composite, whose name fixes its
// signature, nor from a call with attributes, which may have an entry for each operand.
static bool has_plain_calls(const Calls *calls, const Function *function) {
    array_each (site, &calls->sites[function->id]) {
        const Op *call = site->call;
        if (is_live(calls->graph, site) &&
            (!str_is(call->kind->name, "func.call") || call->attrs.count != 1 ||
             call->inputs.count != function->body.inputs.count))
            return false;
    }
    return true;
}

static bool drop_unused_arguments(Calls *calls, const Function *function) {
    Arena *arena = calls->graph->arena;
    const Values *arguments = &function->body.inputs;
    int count = arguments->count, unused = 0;
    bool *is_unused = arena_raw_array(arena, bool, count);
    for (int i = 0; i < count; i++)
        unused += is_unused[i] = !first_use(calls->editor, arguments->items[i]);
    if (unused == 0 || !has_plain_calls(calls, function))
        return false;
    array_each (site, &calls->sites[function->id]) {
        if (is_live(calls->graph, site))
            site->call = edit_recast_op(calls->editor, site->call, "func.call",
                                        values_without(arena, site->call->inputs, is_unused));
    }
    edit_drop_inputs(calls->editor, &function->body, is_unused);
    return true;
}

// Callees tend to follow their callers. So a function is erased before those that only it calls,
// and loses its arguments after those that it only passes them to.
bool drop_unused_functions(Graph *graph) {
    size_t count = graph->functions.count;
    if (count < 2)
        return false;
    Calls calls = find_calls(graph);
    bool has_changed = false;
    for (bool goes_on = true; goes_on; has_changed |= goes_on) {
        goes_on = false;
        budget_spend(graph->arena->budget, count);
        for (size_t i = 0; i < count; i++) {
            const Function *function = graph->functions.items[i];
            if (may_edit(graph, function) && !calls.escapes[i] && !is_called(&calls, function)) {
                edit_erase_function(calls.editor, function);
                goes_on = true;
            }
        }
        for (size_t i = count; i-- > 0;)
            if (may_edit(graph, graph->functions.items[i]) && !calls.escapes[i])
                goes_on |= drop_unused_arguments(&calls, graph->functions.items[i]);
    }
    return has_changed;
}
