// A model names its external data relative to its own folder, so saving it elsewhere can part it
// from its weights, or join it to another model's.
#include "formats/onnx/external.h"
#include "transforms/annotate.h"

#include <stdio.h>
#include <sys/stat.h>

typedef enum Message { MODEL, GRAPH, FUNCTION, NODE, ATTRIBUTE, SPARSE, TENSOR } Message;

// Every way from a model to a tensor.
static const struct {
    Message outer;
    uint32_t tag;
    Message inner;
} ways[] = {
    {MODEL, MODEL_GRAPH, GRAPH},
    {MODEL, MODEL_FUNCTION, FUNCTION},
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

typedef struct Move {
    Arena *arena;
    Wire wire;
    const char *old_folder, *new_folder, *new_path;
    Map checked; // by location
} Move;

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

static void check_location(Move *move, Str location) {
    void **checked = map_slot(move->arena, &move->checked, location);
    if (*checked)
        return;
    *checked = move;
    const char *before, *after;
    ExternalPlace place = external_data_resolve(move->arena, move->old_folder, location, &before);
    if (!before)
        return; // what is missing already cannot be lost
    if (is_same_file(before, move->new_path))
        give_up(move->wire.budget, SHAPED_USAGE,
                "the output would overwrite the model's external data `%.*s`", STR_ARGS(location));
    external_data_resolve(move->arena, move->new_folder, location, &after);
    if (after &&
        (is_same_file(before, after) || (place == EXTERNAL_INSIDE && is_copy(before, after))))
        return;
    give_up(move->wire.budget, SHAPED_USAGE,
            "the model's external data `%.*s` %s in `%s`; write the output beside the input, or "
            "copy that file there first",
            STR_ARGS(location), after ? "is a different file" : "is not", move->new_folder);
}

static void check_message(Move *move, Message kind, Str message, size_t graph_depth) {
    if (kind == TENSOR) {
        check_location(move, external_data_of(&move->wire, message).location);
        return;
    }
    budget_check_nesting(move->wire.budget, graph_depth, "regions");
    for (Field field; wire_next(&move->wire, &message, &field);)
        for (size_t i = 0; i < COUNT_OF(ways); i++)
            if (ways[i].outer == kind && ways[i].tag == field.tag)
                check_message(move, ways[i].inner, field.bytes,
                              graph_depth + (kind == ATTRIBUTE && ways[i].inner == GRAPH));
}

void check_external_data(const Graph *graph, const char *folder, const char *path) {
    Arena *arena = graph->arena;
    const char *slash = strrchr(path, '/');
    Str new_folder = slash ? (Str){path, (size_t)(slash - path) + (slash == path)} : str_of(".");
    Move move = {
        arena, {arena->budget, graph->source}, folder, arena_str(arena, new_folder).data, path};
    check_message(&move, MODEL, graph->source, 0);
}
