#include "report/answer.h"

const bool *select_values(const Analysis *analysis, const Selection *selection) {
    const Graph *graph = analysis->graph;
    if (!selection->outputs_only && selection->names.count == 0)
        return NULL;
    bool *selected = arena_array(graph->arena, bool, graph->value_count);
    Values outputs =
        selection->outputs_only && graph->entry ? graph->entry->body.outputs : (Values){0};
    for (int i = 0; i < outputs.count; i++)
        if (outputs.items[i])
            selected[outputs.items[i]->id] = true;

    Map is_found = {0};
    array_each (name, &selection->names) {
        *map_slot(graph->arena, &is_found, *name) = arena_new(graph->arena, bool);
    }
    for (size_t id = 0; id < graph->value_count && is_found.count; id++) {
        const Value *value = analysis->values[id].value;
        bool *found = value ? map_get(&is_found, value->name) : NULL;
        if (found)
            selected[id] = *found = true;
    }
    array_each (name, &selection->names) {
        if (!*(const bool *)map_get(&is_found, *name))
            give_up(graph->arena->budget, SHAPED_USAGE,
                    "select: the graph has no value named `%.*s`", STR_ARGS(*name));
    }
    return selected;
}

bool is_op_selected(const bool *selected, const Op *op) {
    for (int i = 0; selected && i < op->outputs.count; i++)
        if (op->outputs.items[i] && selected[op->outputs.items[i]->id])
            return true;
    return !selected;
}
