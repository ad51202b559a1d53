// Writes the refined types, but only those that follow from the entry function's new signature.
#include "transforms/annotate/mlir.h"

static void set_types(Graph *graph, Values values, const Type *const *types) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i] && types[values.items[i]->id])
            edit_set_type(editor_of(graph), values.items[i], types[values.items[i]->id]);
}

// Whether the refined signature has every number that the options gave. An input keeps its `?` if,
// say, an unknown op uses it, and no number that follows from that size may then be written.
static bool states_input_sizes(const Graph *graph, const Analysis *analysis,
                               const Refinement *refinement) {
    Values inputs = graph->entry ? graph->entry->body.inputs : (Values){0};
    for (int i = 0; i < inputs.count; i++) {
        const Value *input = inputs.items[i];
        const ValueResult *result = result_of(analysis, input);
        const Type *type =
            refinement->values[input->id] ? refinement->values[input->id] : input->written;
        if (!result || !type || type->kind != TYPE_TENSOR)
            continue;
        if (type->shape.rank != result->type->shape.rank)
            return false;
        for (int axis = 0; axis < type->shape.rank; axis++)
            if (dim_is_int(result->type->shape.dims[axis]) && !dim_is_int(type->shape.dims[axis]))
                return false;
    }
    return true;
}

static const Analysis *analyze_refined_inputs(Graph *graph, const Analyzed *analyzed,
                                              const Refinement *refinement) {
    Values inputs = graph->entry ? graph->entry->body.inputs : (Values){0};
    set_types(graph, inputs, refinement->values);
    const Analysis *analysis = analyze_interface(graph, analyzed);
    for (int i = 0; i < inputs.count; i++)
        edit_set_type(editor_of(graph), inputs.items[i], read_type_of(graph, inputs.items[i]));
    return analysis;
}

static Refinement find_refinement(Graph *graph, const Analyzed *analyzed, bool is_stated) {
    const Analysis *analysis = analyzed->analysis;
    Refinement refinement = refine_mlir_types(graph, analysis, NULL);
    if (is_stated && states_input_sizes(graph, analysis, &refinement))
        return refinement;
    return refine_mlir_types(graph, analysis, analyze_refined_inputs(graph, analyzed, &refinement));
}

// Returns how many types changed.
static size_t apply(Graph *graph, const Analysis *analysis, const Refinement *refinement) {
    Editor *editor = editor_of(graph);
    size_t count = 0;
    for (uint32_t id = 0; id < analysis->graph->value_count; id++) {
        if (refinement->values[id] && analysis->values[id].value) {
            edit_set_type(editor, analysis->values[id].value, refinement->values[id]);
            count++;
        }
    }
    const Type *const *type = refinement->results;
    array_each (function, &graph->functions) {
        for (int i = 0; i < (*function)->result_count; i++, type++)
            if (*type)
                edit_set_result_type(editor, *function, i, *type);
    }
    return count;
}

size_t refine_written_types(Graph *graph, const Analyzed *analyzed, bool is_stated) {
    Refinement refinement = find_refinement(graph, analyzed, is_stated);
    return apply(graph, analyzed->analysis, &refinement);
}

void annotate_mlir(Graph *graph, const Analyzed *analyzed, bool is_stated) {
    Refinement refinement = find_refinement(graph, analyzed, is_stated);
    apply(graph, analyzed->analysis, &refinement);
    add_formula_notes(graph, analyzed->analysis, refinement.has_respelled);
}
