#include "ir/graph.h"

#include "dim/copy.h"

Graph *graph_new(Arena *arena, ShapedFormat format, Str source) {
    Graph *graph = arena_new(arena, Graph);
    graph->arena = arena;
    graph->dims = dims_new(arena);
    graph->types = types_new(arena, graph->dims);
    graph->format = format;
    graph->source = source;
    return graph;
}

static TypeTable *types_copy(const TypeTable *types, DimTable *dims) {
    Arena *arena = types->arena;
    TypeTable *copy = arena_copy(arena, types, sizeof *types);
    copy->dims = dims;
    copy->slots = arena_copy(arena, types->slots, types->capacity * sizeof(Type *));
    copy->other_dtypes.capacity = copy->other_dtypes.count; // so a push reallocates
    copy->dtypes_by_name = map_copy(arena, &types->dtypes_by_name);
    copy->by_spelling = map_copy(arena, &types->by_spelling);
    return copy;
}

const Graph *graph_with_own_tables(const Graph *graph) {
    Graph *view = arena_copy(graph->arena, graph, sizeof *graph);
    view->dims = dims_copy(graph->dims);
    view->types = types_copy(graph->types, view->dims);
    return view;
}

const OpKind *graph_kind(Graph *graph, Str name) {
    void **slot = map_slot_copying(graph->arena, &graph->kinds_by_name, name);
    if (*slot)
        return *slot;
    OpKind *kind = arena_new(graph->arena, OpKind);
    kind->name = arena_str(graph->arena, name);
    size_t dot = name.size;
    while (dot > 0 && name.data[dot - 1] != '.')
        dot--;
    kind->domain = str_slice(kind->name, 0, dot ? dot - 1 : 0);
    kind->id = (uint32_t)graph->kinds.count;
    array_push(graph->arena, &graph->kinds, kind);
    *slot = kind;
    return kind;
}

Function *graph_add_function(Graph *graph, Str name) {
    Function *function = arena_new(graph->arena, Function);
    function->name = name;
    function->id = (uint32_t)graph->functions.count;
    array_push(graph->arena, &graph->functions, function);
    if (name.size) {
        void **slot = map_slot(graph->arena, &graph->functions_by_name, name);
        *slot = *slot ? *slot : function;
    }
    return function;
}

Function *graph_find_function(const Graph *graph, Str name) {
    return map_get(&graph->functions_by_name, name);
}

bool graph_has_domain(const Graph *graph, const char *domain) {
    array_each (kind, &graph->kinds) {
        if (str_is((*kind)->domain, domain))
            return true;
    }
    return false;
}

int64_t graph_opset(const Graph *graph, Str domain) {
    const int64_t *version = map_get(&graph->versions_by_domain, domain);
    return version ? *version : 0;
}

bool graph_add_opset(Graph *graph, Str domain, int64_t version) {
    if (version < 1 || graph_opset(graph, domain))
        return false;
    *map_slot(graph->arena, &graph->versions_by_domain, domain) =
        arena_copy(graph->arena, &version, sizeof version);
    array_push(graph->arena, &graph->opsets, (Opset){domain, version});
    return true;
}

Op *graph_new_op(Graph *graph, const OpKind *kind) {
    Budget *budget = graph->arena->budget;
    if (graph->op_count >= budget->limits.ops)
        give_up(budget, SHAPED_LIMIT, "the graph is past the op limit of %zu", budget->limits.ops);
    budget_spend(budget, 1);
    Op *op = arena_alloc(graph->arena, sizeof *op);
    *op = (Op){.kind = kind, .id = graph->op_count++};
    return op;
}

Values region_results(const Region *region) {
    if (!region->next_block)
        return region->outputs;
    Values results = {0};
    int exits = 0;
    for (const Region *block = region; block; block = block->next_block) {
        if (!block->last || !attrs_find(block->last->attrs, "successors")) {
            results = block->outputs;
            exits++;
        }
    }
    return exits == 1 ? results : (Values){0};
}

int op_region_count(const Op *op) {
    int count = 0;
    for (const Region *region = op->regions; region; region = region->next)
        count++;
    return count;
}

const Region *op_region(const Op *op, int index) {
    const Region *region = op->regions;
    for (; region && index > 0; index--)
        region = region->next;
    return region;
}

Str op_label(const Op *op) {
    if (op->name.size)
        return op->name;
    for (int i = 0; i < op->outputs.count; i++)
        if (op->outputs.items[i] && op->outputs.items[i]->name.size)
            return op->outputs.items[i]->name;
    return op->kind->name;
}

static void each_op_in(const Region *region, void (*visit)(void *, const Op *), void *argument) {
    for (const Region *block = region; block; block = block->next_block) {
        region_each_op (op, block) {
            visit(argument, op);
            for (const Region *inner = op->regions; inner; inner = inner->next)
                each_op_in(inner, visit, argument);
        }
    }
}

void function_each_op(const Function *function, void (*visit)(void *, const Op *), void *argument) {
    each_op_in(&function->body, visit, argument);
}

void graph_each_op(const Graph *graph, void (*visit)(void *, const Op *), void *argument) {
    array_each (function, &graph->functions) {
        each_op_in(&(*function)->body, visit, argument);
    }
}

static void index_values(Arena *arena, Map *by_name, Values values) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i])
            *map_slot(arena, by_name, values.items[i]->name) = values.items[i];
}

Map region_values_by_name(Arena *arena, const Region *region) {
    Map by_name = {0};
    index_values(arena, &by_name, region->outputs);
    index_values(arena, &by_name, region->inputs);
    index_values(arena, &by_name, region->constants);
    region_each_op (op, region) {
        index_values(arena, &by_name, op->outputs);
    }
    return by_name;
}
