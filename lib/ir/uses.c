#include "ir/uses.h"

static void add_values(UseDef *use_def, Values values, const Op *owner) {
    for (int i = 0; i < values.count; i++) {
        if (!values.items[i])
            continue;
        ValueSite *site = &use_def->value_sites[values.items[i]->id];
        site->value = values.items[i];
        site->owner = owner;
    }
}

static void add_uses(Arena *arena, UseDef *use_def, Values values, const Op *op, bool is_output) {
    for (int i = 0; i < values.count; i++) {
        if (!values.items[i])
            continue;
        ValueSite *site = &use_def->value_sites[values.items[i]->id];
        Use *use = arena_alloc(arena, sizeof *use);
        *use = (Use){op, i, is_output, NULL};
        *(site->last_use ? &site->last_use->next : &site->first_use) = use;
        site->last_use = use;
    }
}

static void add_region(Arena *arena, UseDef *use_def, const Region *region, const Op *parent) {
    for (const Region *block = region; block; block = block->next_block) {
        add_values(use_def, block->inputs, parent);
        add_values(use_def, block->constants, parent);
        region_each_op (op, block) {
            array_push(arena, &use_def->ops, op);
            use_def->op_sites[op->id] = (OpSite){parent, block};
            add_uses(arena, use_def, op->inputs, op, false);
            for (const Region *inner = op->regions; inner; inner = inner->next)
                add_region(arena, use_def, inner, op);
            add_values(use_def, op->outputs, op);
        }
        add_uses(arena, use_def, block->outputs, parent, true);
    }
}

UseDef *use_def_of(const Graph *graph) {
    UseDef *use_def = arena_new(graph->arena, UseDef);
    use_def->op_sites = arena_array(graph->arena, OpSite, graph->op_count);
    use_def->value_sites = arena_array(graph->arena, ValueSite, graph->value_count);
    array_reserve(graph->arena, &use_def->ops, graph->op_count);
    array_each (function, &graph->functions) {
        add_region(graph->arena, use_def, &(*function)->body, NULL);
    }
    return use_def;
}
