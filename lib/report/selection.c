#include "report/answer.h"

const bool *select_values(const Analysis *analysis, Lookup *lookup, const Selection *selection) {
    const Graph *graph = analysis->graph;
    if (!selection->outputs_only && selection->names.count == 0)
        return NULL;
    bool *selected = arena_array(graph->arena, bool, graph->value_count);
    Values outputs =
        selection->outputs_only && graph->entry ? graph->entry->body.outputs : (Values){0};
    for (int i = 0; i < outputs.count; i++)
        if (outputs.items[i])
            selected[outputs.items[i]->id] = true;

    array_each (name, &selection->names) {
        const Named *named = lookup_values(lookup, *name);
        if (!named)
            give_up(graph->arena->budget, SHAPED_USAGE,
                    "select: the graph has no value named `%.*s`", STR_ARGS(*name));
        for (; named; named = named->next)
            selected[named->id] = true;
    }
    return selected;
}

bool is_op_selected(const bool *selected, const Op *op) {
    for (int i = 0; selected && i < op->outputs.count; i++)
        if (op->outputs.items[i] && selected[op->outputs.items[i]->id])
            return true;
    return !selected;
}
