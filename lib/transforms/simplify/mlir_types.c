// Writes the types of a program in which every size is a number. MLIR's verifier wants many pairs
// of types to be identical. Static types that describe the same tensor always are, so this needs
// none of the bookkeeping in annotate/mlir_types.c.
#include "transforms/simplify/mlir.h"

#include "ir/escapes.h"
#include "support/sets.h"
#include "transforms/interface.h"

typedef struct Retyping {
    const Value *value;
    const Type *type;
} Retyping;

typedef struct Retyper {
    Graph *graph;
    const Analysis *analysis;
    Sets groups; // of functions that call one another
    const Function *function;
    Array(Retyping) retypings;
    const Type **by_inferred; // by the id of an inferred type: the last static type made from it
} Retyper;

static bool lacks_sizes(const Type *type) {
    return !type || (type->kind != TYPE_OPAQUE && !type->is_static);
}

// The written type with the inferred sizes; NULL unless all are numbers. StableHLO's bounds apply
// only to a `?`, so they are dropped. Any other encoding may depend on the sizes, and gives NULL.
static const Type *static_type(Retyper *retyper, const Type *written, const Type *inferred) {
    if (!lacks_sizes(written))
        return written;
    if (!written || written->kind != inferred->kind ||
        written->part_count != inferred->part_count ||
        (written->encoding && !type_has_encoding(written, "stablehlo.bounds")))
        return NULL;
    if (written->kind == TYPE_TENSOR) {
        const Type **last = &retyper->by_inferred[inferred->id];
        if (inferred->is_static && (!*last || (*last)->dtype != written->dtype))
            *last = type_tensor(retyper->graph->types, written->dtype, inferred->shape);
        return *last;
    }
    const Type **parts = arena_raw_array(retyper->graph->arena, const Type *, written->part_count);
    for (int i = 0; i < written->part_count; i++) {
        parts[i] = static_type(retyper, written->parts[i], inferred->parts[i]);
        if (!parts[i])
            return NULL;
    }
    return written->kind == TYPE_TUPLE
               ? type_tuple(retyper->graph->types, parts, written->part_count)
               : NULL;
}

static bool plan_values(Retyper *retyper, Values values) {
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        if (!value || !lacks_sizes(value->written))
            continue;
        const ValueResult *result = result_of(retyper->analysis, value);
        const Type *type =
            result && !result->next ? static_type(retyper, value->written, result->type) : NULL;
        if (!type)
            return false;
        if (type != value->written)
            array_push(retyper->graph->arena, &retyper->retypings, (Retyping){value, type});
    }
    return true;
}

static bool has_open_types(Values values) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i] && lacks_sizes(values.items[i]->written))
            return true;
    return false;
}

// Whether the op stays valid with numbers for its `?`s. `tensor.empty` would not, since it has an
// operand for each.
static bool takes_static_types(const Retyper *retyper, const Op *op) {
    const Analysis *analysis = retyper->analysis;
    if (op->is_broken || op->kind->id >= analysis->graph->kinds.count)
        return !op->is_broken && !has_open_types(op->inputs) && !has_open_types(op->outputs);
    const KindRule *kind = &analysis->rules[op->kind->id];
    return (kind->rule && str_is(op->kind->domain, "sdy")) || kind->ties == TIES_NONE ||
           kind->ties == TIES_ALIGNED || kind->ties == TIES_ONE_SHAPE ||
           str_is(op->kind->name, "stablehlo.tuple") ||
           str_is(op->kind->name, "stablehlo.get_tuple_element") ||
           (!has_open_types(op->inputs) && !has_open_types(op->outputs));
}

static bool plan_region(Retyper *retyper, const Region *first) {
    for (const Region *block = first; block; block = block->next_block) {
        if (!plan_values(retyper, block->inputs))
            return false;
        region_each_op (op, block) {
            if (!takes_static_types(retyper, op) || !plan_values(retyper, op->outputs))
                return false;
            for (const Region *region = op->regions; region; region = region->next)
                if (!plan_region(retyper, region))
                    return false;
        }
    }
    return true;
}

static void join_callee(void *argument, const Op *op) {
    Retyper *retyper = argument;
    const Function *callee = callee_of(retyper->graph, op);
    if (callee)
        sets_join(retyper->groups, retyper->function->id, callee->id);
}

static bool has_open_signature(const Function *function) {
    for (int i = 0; i < function->result_count; i++)
        if (lacks_sizes(function->result_types[i]))
            return true;
    return has_open_types(function->body.inputs);
}

static void write_result_types(Editor *editor, const Function *function, size_t *changes) {
    for (int i = 0; i < function->result_count && is_one_block(function); i++) {
        const Type *type = function->body.outputs.items[i]->written;
        if (type != function->result_types[i]) {
            edit_set_result_type(editor, function, i, type);
            ++*changes;
        }
    }
}

bool has_static_inputs(const Graph *graph, const Analysis *analysis) {
    Values inputs = graph->entry ? graph->entry->body.inputs : (Values){0};
    for (int i = 0; i < inputs.count; i++) {
        const ValueResult *result = result_of(analysis, inputs.items[i]);
        if (!result || lacks_sizes(result->type))
            return false;
    }
    return graph->entry != NULL;
}

bool write_static_types(Graph *graph, const Analysis *analysis, size_t *changes) {
    if (!has_static_inputs(graph, analysis))
        return false;
    Retyper retyper = {graph, analysis, sets_new(graph->arena, (uint32_t)graph->functions.count),
                       .by_inferred =
                           arena_array(graph->arena, const Type *, analysis->graph->types->count)};
    array_each (function, &graph->functions) {
        retyper.function = *function;
        function_each_op(*function, join_callee, &retyper);
    }
    uint32_t group = sets_find(retyper.groups, graph->entry->id);
    array_each (function, &graph->functions) {
        if (sets_find(retyper.groups, (*function)->id) != group)
            continue;
        bool is_plain =
            is_one_block(*function) && (*function)->result_count == (*function)->body.outputs.count;
        if (is_plain ? !plan_region(&retyper, &(*function)->body)
                     : has_open_signature(*function) || (*function)->has_body)
            return false;
    }
    Editor *editor = editor_of(graph);
    array_each (retyping, &retyper.retypings) {
        edit_set_type(editor, retyping->value, retyping->type);
    }
    *changes += retyper.retypings.count;
    array_each (function, &graph->functions) {
        if (sets_find(retyper.groups, (*function)->id) == group)
            write_result_types(editor, *function, changes);
    }
    return true;
}
