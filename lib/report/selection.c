// Chooses the values that an answer lists, by name, by glob, or as the graph's outputs.
#include "report/answer.h"

#include "support/names.h"

bool value_matches(const Analysis *analysis, uint32_t id, Str glob) {
    Budget *budget = analysis->graph->arena->budget;
    Str name = analysis->values[id].value ? analysis->values[id].value->name : (Str){0};
    return name.size &&
           (glob_matches(budget, glob, name) ||
            (name.data[0] == '%' && glob_matches(budget, glob, str_slice(name, 1, name.size))));
}

static bool select_matches(const Analysis *analysis, Str glob, bool *selected) {
    bool has_match = false;
    for (uint32_t id = 0; id < analysis->graph->value_count; id++)
        if (value_matches(analysis, id, glob))
            has_match = selected[id] = true;
    return has_match;
}

// A value's own name is never read as a glob, whatever it holds.
static void select_name(const Analysis *analysis, Lookup *lookup, Str name, bool *selected) {
    const Named *named = lookup_values(lookup, name);
    Arena *arena = analysis->graph->arena;
    if (!named && !(is_glob(name) && select_matches(analysis, name, selected)))
        give_up(arena->budget, SHAPED_USAGE, "select: the graph has no value %s `%.*s`%s",
                is_glob(name) ? "that matches" : "named", STR_ARGS(name),
                suggest_value(lookup, name, arena));
    for (; named; named = named->next)
        selected[named->id] = true;
}

const bool *select_values(const Analysis *analysis, Lookup *lookup, const Selection *selection) {
    const Graph *graph = analysis->graph;
    if (!selection->outputs_only && selection->names.count == 0)
        return NULL;
    bool *selected = arena_array(graph->arena, bool, graph->value_count);
    Values outputs =
        selection->outputs_only && graph->entry ? region_results(&graph->entry->body) : (Values){0};
    for (int i = 0; i < outputs.count; i++)
        if (outputs.items[i])
            selected[outputs.items[i]->id] = true;

    array_each (name, &selection->names) {
        select_name(analysis, lookup, *name, selected);
    }
    return selected;
}

bool is_op_selected(const bool *selected, const Op *op) {
    for (int i = 0; selected && i < op->outputs.count; i++)
        if (op->outputs.items[i] && selected[op->outputs.items[i]->id])
            return true;
    return !selected;
}
