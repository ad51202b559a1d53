#include "printing.h"

#include <stdio.h>

Graph *read_graph_from(Shaped *shaped, ShapedFormat format, Str bytes) {
    if (shaped_read(shaped, &(ShapedSource){{bytes.data, bytes.size}, format}) != SHAPED_OK)
        fail_msg("%s in\n%.*s", shaped_error(shaped), STR_ARGS(bytes));
    return shaped->graph;
}

static void print_into(Shaped *shaped, void *text) {
    Pieces pieces = print_graph(shaped->graph);
    *(Str *)text = pieces_join(&pieces);
}

Str printed(const Graph *graph) {
    Shaped *shaped = (Shaped *)((char *)graph->arena - offsetof(Shaped, arena));
    Str text = {0};
    return session_run(shaped, NEEDS_GRAPH, print_into, &text) == SHAPED_OK
               ? text
               : str_of(shaped_error(shaped));
}

Str file_bytes(Arena *arena, const char *path) {
    FILE *file =
        fopen(path[0] == '/' ? path : arena_printf(arena, PROJECT_ROOT "/%s", path).data, "rb");
    Buffer bytes = {arena};
    assert_non_null(file);
    for (size_t size = 1; file && size; bytes.size += size)
        size = fread(buffer_reserve(&bytes, 1 << 16), 1, 1 << 16, file);
    if (file)
        fclose(file);
    return buffer_str(&bytes);
}

static void find_in(Values values, const char *name, Value **found) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i] && str_is(values.items[i]->name, name))
            *found = values.items[i];
}

static void find_in_region(const Region *region, const char *name, Value **found) {
    find_in(region->inputs, name, found);
    find_in(region->constants, name, found);
    region_each_op (op, region) {
        for (const Region *inner = op->regions; inner; inner = inner->next)
            find_in_region(inner, name, found);
        find_in(op->outputs, name, found);
    }
}

Value *value_called(const Graph *graph, const char *name) {
    Value *found = NULL;
    find_in_region(&graph->entry->body, name, &found);
    assert_non_null(found);
    return found;
}
