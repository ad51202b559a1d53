// JAX hides a loop's invariants in two ways: it passes them as carried values, and it may put the
// body in a function. carried.c undoes the first, and this file inlines such calls.
#include "ir/escapes.h"
#include "rules/contents.h"
#include "transforms/growth.h"
#include "transforms/hoist/loops.h"

// What inlining a call would let leave the loop.
typedef enum Gain { GAIN_NONE, GAIN_LAYOUT, GAIN_WORK } Gain;

typedef struct Exposer {
    Hoister hoister;
    size_t *spare_bytes;
    size_t *call_counts;      // by function id; one more for a function that escapes
    Array(bool) is_invariant; // by value id, for values in the loop or callee being looked at
    const Op *loop;
    Map gains; // by function and invariant arguments
} Exposer;

static void mark(Exposer *exposer, Values values, bool is_invariant) {
    const Graph *graph = exposer->hoister.graph;
    while (exposer->is_invariant.count < graph->value_count)
        array_push(graph->arena, &exposer->is_invariant, false);
    for (int i = 0; i < values.count; i++)
        if (values.items[i])
            exposer->is_invariant.items[values.items[i]->id] = is_invariant;
}

static bool is_marked(void *argument, const Value *value) {
    const Exposer *exposer = argument;
    return value->id < exposer->is_invariant.count && exposer->is_invariant.items[value->id];
}

static bool is_invariant_in_loop(void *argument, const Value *value) {
    const Exposer *exposer = argument;
    return is_marked(argument, value) ||
           !is_defined_in(exposer->hoister.editor, value, exposer->loop);
}

// Size arithmetic, and ops that only arrange elements, are not worth a second copy of a function.
static Gain gain_of_op(const Op *op) {
    static const char *const arrangements[] = {"broadcast_in_dim", "reshape", "convert", "iota"};
    const Type *type = op->outputs.items[0]->written;
    if (op->inputs.count == 0)
        return GAIN_NONE;
    for (size_t i = 0; i < COUNT_OF(arrangements); i++)
        if (str_ends_with(op->kind->name, arrangements[i]))
            return GAIN_LAYOUT;
    bool is_size = is_small(type) && type->shape.rank <= 1 && type->dtype < DTYPE_BUILTIN_COUNT &&
                   (builtin_dtypes[type->dtype].class & (CLASS_INTEGER | CLASS_BOOL));
    return is_size && !op->regions ? GAIN_LAYOUT : GAIN_WORK;
}

// A call or a function with attributes may have been set apart on purpose, as for another device.
static const Function *inlinable_callee(Hoister *hoister, const Op *call) {
    const Function *function = called_body(hoister->graph, call);
    return function && call->attrs.count == 1 && function->attrs.count == 0 &&
                   read_callee(hoister, function)->is_finite
               ? function
               : NULL;
}

// The best gain among the callee's ops that could be hoisted if the call were inlined.
static Gain gain_of_call(Exposer *exposer, const Op *call, const Function *function,
                         bool (*is_invariant)(void *, const Value *), int depth) {
    static const Gain gains[] = {GAIN_NONE, GAIN_LAYOUT, GAIN_WORK};
    Hoister *hoister = &exposer->hoister;
    Buffer key = {hoister->graph->arena};
    put_str(&key, KEY_OF(function->id));
    for (int i = 0; i < call->inputs.count; i++) {
        bool is_so = is_invariant(exposer, call->inputs.items[i]);
        mark(exposer, (Values){&function->body.inputs.items[i], 1}, is_so);
        put_char(&key, (char)is_so);
    }
    const Gain *known = map_get(&exposer->gains, buffer_str(&key));
    if (known)
        return *known;
    Gain most = GAIN_NONE;
    region_each_op (op, &function->body) {
        bool leaves =
            all_operands(hoister->editor, op, is_marked, exposer) && is_speculatable(hoister, op);
        const Function *inner = leaves || depth == 0 ? NULL : inlinable_callee(hoister, op);
        Gain gain = leaves  ? gain_of_op(op)
                    : inner ? gain_of_call(exposer, op, inner, is_marked, depth - 1)
                            : GAIN_NONE;
        mark(exposer, op->outputs, leaves);
        most = gain > most ? gain : most;
    }
    *map_slot(hoister->graph->arena, &exposer->gains, buffer_str(&key)) = (void *)&gains[most];
    return most;
}

static void inline_if_worthwhile(Exposer *exposer, const Op *call, const Function *function) {
    Hoister *hoister = &exposer->hoister;
    Gain gain = gain_of_call(exposer, call, function, is_invariant_in_loop, MOST_DEPTH);
    size_t growth =
        exposer->call_counts[function->id] > 1 ? read_callee(hoister, function)->printed_size : 0;
    if (gain < (growth ? GAIN_WORK : GAIN_LAYOUT) || growth > MOST_INLINED_BYTES ||
        growth > *exposer->spare_bytes)
        return;
    *exposer->spare_bytes -= growth;
    edit_inline_call(hoister->editor, call, function);
    exposer->call_counts[function->id]--;
    hoister->has_changed = true;
}

static void inline_calls(Exposer *exposer, const Op *loop, const Region *region) {
    Hoister *hoister = &exposer->hoister;
    exposer->loop = loop;
    mark(exposer, region->inputs, false);
    region_each_op (op, region) {
        bool leaves = all_operands(hoister->editor, op, is_invariant_in_loop, exposer) &&
                      is_speculatable(hoister, op);
        mark(exposer, op->outputs, leaves);
        const Function *function = leaves ? NULL : inlinable_callee(hoister, op);
        if (function)
            inline_if_worthwhile(exposer, op, function);
    }
}

static void expose_in(Exposer *exposer, const Region *first) {
    for (const Region *block = first; block; block = block->next_block) {
        region_each_op (op, block) {
            const LoopForm *form = loop_form(op);
            const Op *current = form ? stop_carrying(&exposer->hoister, op, form) : op;
            for (const Region *region = current->regions; region; region = region->next) {
                expose_in(exposer, region);
                if (form)
                    inline_calls(exposer, current, region);
            }
        }
    }
}

static void count_call(void *argument, const Op *op) {
    Exposer *exposer = argument;
    const Function *function = callee_of(exposer->hoister.graph, op);
    if (function)
        exposer->call_counts[function->id]++;
}

bool expose_invariants(Graph *graph, const Analysis *analysis, size_t *spare_bytes) {
    Exposer exposer = {hoister_new(graph, analysis), spare_bytes,
                       arena_array(graph->arena, size_t, graph->functions.count)};
    const bool *escapes = escaping_functions(graph);
    for (size_t i = 0; i < graph->functions.count; i++)
        exposer.call_counts[i] = escapes[i] || graph->functions.items[i] == graph->entry;
    graph_each_op(graph, count_call, &exposer);
    array_each (function, &graph->functions) {
        expose_in(&exposer, &(*function)->body);
    }
    return exposer.hoister.has_changed;
}
