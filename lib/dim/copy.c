#include "dim/copy.h"

#include "dim/table.h"

// Points a map's entries at the copies of their symbols.
static Map symbol_map_copy(const DimTable *copy, const Map *symbols) {
    Map map = map_copy(copy->arena, symbols);
    for (size_t i = 0; i < map.capacity; i++) {
        const Symbol *symbol = map.entries[i].value;
        if (symbol)
            map.entries[i].value = copy->symbols.items[node_of(copy, symbol->bare)->newest_symbol];
    }
    return map;
}

// Making the same expressions in the same order gives them the same indices.
DimTable *dims_copy(const DimTable *dims) {
    Arena *arena = dims->arena;
    DimTable *copy = dims_new(arena);
    array_each (symbol, &dims->symbols) {
        array_push(arena, &copy->symbols, arena_copy(arena, *symbol, sizeof(Symbol)));
    }
    for (size_t i = 1; i < dims->nodes.count; i++) {
        const Node *node = dims->nodes.items[i];
        (node->kind == DIM_SYMBOL ? add_node : intern_any_size)(copy, node->kind, node->operands,
                                                                node->count);
    }
    copy->symbols_by_name = symbol_map_copy(copy, &dims->symbols_by_name);
    copy->symbols_by_spelling = symbol_map_copy(copy, &dims->symbols_by_spelling);
    copy->has_declared = dims->has_declared;
    return copy;
}

Dim dim_import(DimTable *dims, DimTable *from, Dim dim) {
    Buffer text = {dims->arena};
    put_dim(&text, from, dim);
    const char *error = NULL;
    bool outer_setting = dims->parses_printed_names;
    dims->parses_printed_names = true;
    Dim own = dim_parse(dims, buffer_str(&text), &error);
    dims->parses_printed_names = outer_setting;
    return own;
}
