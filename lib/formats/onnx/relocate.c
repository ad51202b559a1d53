// A model names its external data relative to its own folder. Saved elsewhere, it may lose its
// weights, or pick up another model's.
#include "formats/onnx/relocate.h"

#include "formats/onnx/external.h"

#include <stdio.h>
#include <sys/stat.h>

enum { TRAINING_START = BYTES(1), TRAINING_STEP = BYTES(2) };

typedef enum Message { MODEL, TRAINING, GRAPH, FUNCTION, NODE, ATTRIBUTE, SPARSE, TENSOR } Message;

// Every chain of fields that leads from a ModelProto to a TensorProto.
static const struct {
    Message outer;
    uint32_t tag;
    Message inner;
} ways[] = {
    {MODEL, MODEL_GRAPH, GRAPH},
    {MODEL, MODEL_FUNCTION, FUNCTION},
    {MODEL, MODEL_TRAINING, TRAINING},
    {TRAINING, TRAINING_START, GRAPH},
    {TRAINING, TRAINING_STEP, GRAPH},
    {GRAPH, GRAPH_NODE, NODE},
    {GRAPH, GRAPH_INITIALIZER, TENSOR},
    {GRAPH, GRAPH_SPARSE_INITIALIZER, SPARSE},
    {FUNCTION, FUNCTION_NODE, NODE},
    {FUNCTION, FUNCTION_DEFAULT, ATTRIBUTE},
    {NODE, NODE_ATTRIBUTE, ATTRIBUTE},
    {ATTRIBUTE, ATTRIBUTE_TENSOR, TENSOR},
    {ATTRIBUTE, ATTRIBUTE_TENSORS, TENSOR},
    {ATTRIBUTE, ATTRIBUTE_GRAPH, GRAPH},
    {ATTRIBUTE, ATTRIBUTE_GRAPHS, GRAPH},
    {ATTRIBUTE, ATTRIBUTE_SPARSE_TENSOR, SPARSE},
    {ATTRIBUTE, ATTRIBUTE_SPARSE_TENSORS, SPARSE},
    {SPARSE, SPARSE_VALUES, TENSOR},
    {SPARSE, SPARSE_INDICES, TENSOR},
};

typedef struct Listing {
    Arena *arena;
    Wire wire;
    Map seen;
    Locations *locations;
} Listing;

static void add_location(Listing *listing, Str location) {
    void **seen = location.size ? map_slot(listing->arena, &listing->seen, location) : NULL;
    if (!seen || *seen)
        return;
    *seen = listing;
    array_push(listing->arena, listing->locations, (ShapedBytes){location.data, location.size});
}

static void list_message(Listing *listing, Message kind, Str message, size_t graph_depth) {
    if (kind == TENSOR) {
        add_location(listing, external_data_of(&listing->wire, message).location);
        return;
    }
    budget_check_nesting(listing->wire.budget, graph_depth, "regions");
    for (Field field; wire_next(&listing->wire, &message, &field);)
        for (size_t i = 0; i < COUNT_OF(ways); i++)
            if (ways[i].outer == kind && ways[i].tag == field.tag)
                list_message(listing, ways[i].inner, field.bytes,
                             graph_depth + (kind == ATTRIBUTE && ways[i].inner == GRAPH));
}

void list_external_files(Arena *arena, Str model, Locations *out) {
    list_message(&(Listing){arena, {arena->budget, model}, .locations = out}, MODEL, model, 0);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static FILE *open_regular(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
}

static bool is_copy(const char *a, const char *b) {
    FILE *first = open_regular(a), *second = open_regular(b);
    bool is_equal = first && second;
    char blocks[2][16 << 10];
    for (size_t size = 1; is_equal && size;) {
        size = fread(blocks[0], 1, sizeof blocks[0], first);
        is_equal = fread(blocks[1], 1, sizeof blocks[1], second) == size &&
                   memcmp(blocks[0], blocks[1], size) == 0;
    }
    if (first)
        fclose(first);
    if (second)
        fclose(second);
    return is_equal;
}

typedef struct Move {
    Arena *arena;
    const char *old_folder, *new_folder, *new_path;
} Move;

static void check_location(const Move *move, Str location) {
    Budget *budget = move->arena->budget;
    const char *before, *after;
    external_data_resolve(move->arena, move->old_folder, location, &before);
    if (!before)
        return; // what is missing already cannot be lost
    if (is_same_file(before, move->new_path))
        give_up(budget, SHAPED_USAGE, "the output would overwrite the model's external data `%.*s`",
                STR_ARGS(location));
    external_data_resolve(move->arena, move->new_folder, location, &after);
    if (after && (is_same_file(before, after) || is_copy(before, after)))
        return;
    give_up(budget, SHAPED_USAGE,
            "the model's external data `%.*s` %s in `%s`; write the output beside the input, or "
            "copy that file there first",
            STR_ARGS(location), after ? "is a different file" : "is not", move->new_folder);
}

void check_external_data(const Graph *graph, const char *folder, const char *path) {
    Arena *arena = graph->arena;
    const char *slash = strrchr(path, '/');
    Str new_folder = slash ? (Str){path, (size_t)(slash - path) + (slash == path)} : str_of(".");
    Move move = {arena, folder, arena_str(arena, new_folder).data, path};
    Locations locations = {0};
    list_external_files(arena, graph->source, &locations);
    array_each (location, &locations) {
        check_location(&move, (Str){location->data, location->size});
    }
}
