// The names of values in ONNX and JSON graphs. A region sees the names around it, and a name may
// be used before its op is written: the region's ops are then sorted.
#pragma once

#include "ir/graph.h"

typedef struct LateUse LateUse;

// The names that one region defines.
typedef struct Names {
    Graph *graph;
    // Gives up on the input. `place` is what the reader passed along with the name, or NULL.
    void (*refuse)(void *reader, const void *place, Str why);
    void *reader;
    struct Names *outer;
    size_t depth;
    uint32_t first_op;
    Map values;
    Value *newest; // checked first, since the next op usually uses it
    Array(LateUse) late;
} Names;

// For a region inside `outer`. A function's `outer` has only its first three members set.
Names names_open(Names *outer, size_t expected_count);
// Resolves forward references, and sorts the ops topologically if there were any.
void names_close(Names *names, Region *region);

_Noreturn void names_refuse_duplicate(const Names *names, Str name, const void *place);
void names_use_slowly(Names *names, Value **use, Str name, const void *place);

static inline Value *names_define(Names *names, Str name, const Op *op, const void *place) {
    void **slot = map_slot(names->graph->arena, &names->values, name);
    if (*slot)
        names_refuse_duplicate(names, name, place);
    *slot = names->newest = graph_new_value(names->graph, name, op);
    return *slot;
}

// Sets `*use`, now or when a region around it is closed.
static inline void names_use(Names *names, Value **use, Str name, const void *place) {
    bool is_newest = names->newest && str_equal(names->newest->name, name);
    *use = is_newest ? names->newest : map_get(&names->values, name);
    if (!*use)
        names_use_slowly(names, use, name, place);
}

static inline Values values_new(Arena *arena, size_t count) {
    return (Values){arena_raw_array(arena, Value *, count), (int)count};
}

// Links a region at `end`, and returns the new end. ONNX's then_branch goes first instead.
static inline Region **op_add_region(Op *op, Region **end, Region *region) {
    Region **link = str_is(region->name, "then_branch") ? &op->regions : end;
    region->next = *link;
    *link = region;
    return link == end ? &region->next : end;
}
