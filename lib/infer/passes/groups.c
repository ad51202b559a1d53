#include "infer/passes/groups.h"

typedef struct Borders {
    Arena *arena;
    const UseDef *use_def;
    Sets sets;
    const Group **taken_by; // by value id: the last group that it is an input of
} Borders;

static bool is_beside(const Borders *borders, const Op *op, const Op *other) {
    return other && sets_find(borders->sets, other->id) == sets_find(borders->sets, op->id);
}

static bool is_used_outside(const Borders *borders, const Value *result) {
    value_each_use (use, borders->use_def, result) {
        if (use->is_output || !is_beside(borders, result->op, use->op))
            return true;
    }
    return false;
}

static void add_borders(const Borders *borders, Group *group, const Op *op) {
    for (int i = 0; i < op->inputs.count; i++) {
        const Value *input = op->inputs.items[i];
        if (input && !is_beside(borders, op, input->op) && borders->taken_by[input->id] != group) {
            borders->taken_by[input->id] = group;
            array_push(borders->arena, &group->inputs, input);
        }
    }
    for (int i = 0; i < op->outputs.count; i++)
        if (op->outputs.items[i] && is_used_outside(borders, op->outputs.items[i]))
            array_push(borders->arena, &group->outputs, op->outputs.items[i]);
}

Groups add_groups(Infer *cx, const GroupKind *kind, const UseDef *use_def, Sets sets,
                  const bool *is_member) {
    Groups groups = {0};
    Group **by_set = arena_array(cx->arena, Group *, cx->graph->op_count);
    array_each (op, &use_def->ops) {
        if (!is_member[(*op)->id])
            continue;
        Group **group = &by_set[sets_find(sets, (*op)->id)];
        if (!*group) {
            *group = arena_copy(cx->arena, &(Group){kind}, sizeof(Group));
            array_push(cx->arena, &groups, *group);
        }
        array_push(cx->arena, &(*group)->ops, *op);
    }

    Analysis *analysis = pass_analysis(cx);
    Borders borders = {cx->arena, use_def, sets,
                       arena_array(cx->arena, const Group *, cx->graph->value_count)};
    analysis->has_groups = true;
    array_each (group, &groups) {
        array_each (op, &(*group)->ops) {
            add_borders(&borders, *group, *op);
        }
        array_push(cx->arena, &analysis->groups, *group);
    }
    return groups;
}
