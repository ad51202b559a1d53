// Only inputs, outputs and value_info are written anew, with the lengths of the messages around
// them. Every other field is passed on as the bytes it was. Local functions are left alone, since
// their shapes belong to each call.
#include "formats/onnx/proto.h"
#include "transforms/annotate.h"

#include <stdlib.h>

typedef struct Annotator {
    Arena *arena;
    const Analysis *analysis;
    Wire wire;
    Buffer scratch;
    OnnxTypeWriter types;
    bool inputs_changed;
    int depth; // 1 in the main graph
    Pieces pieces;
    size_t size; // of all pieces
} Annotator;

// The subgraphs of one graph that are still ahead, in the order of the file.
typedef struct Ahead {
    const Region **next, **end;
} Ahead;

static void add_piece(Annotator *annotator, Str bytes) {
    Pieces *pieces = &annotator->pieces;
    annotator->size += bytes.size;
    size_t last = pieces->count - 1;
    if (pieces->count && pieces->items[last].size &&
        pieces->items[last].data + pieces->items[last].size == bytes.data)
        pieces->items[last].size += bytes.size;
    else
        array_push(annotator->arena, pieces, (ShapedBytes){bytes.data, bytes.size});
}

static Str take_scratch(Annotator *annotator) {
    Str bytes = arena_str(annotator->arena, buffer_str(&annotator->scratch));
    annotator->scratch.size = 0;
    return bytes;
}

static void rewrite_graph(Annotator *annotator, const Region *region);
static void rewrite_fields(Annotator *annotator, Str message, Ahead *ahead);

// A field that is a subgraph, or holds some, gets a new length. Any other is copied.
static void rewrite_field(Annotator *annotator, Field field, Str whole, Ahead *ahead) {
    if (ahead->next == ahead->end || (field.tag & 7) != PB_WT_STRING ||
        (*ahead->next)->source.data > whole.data + whole.size) {
        add_piece(annotator, whole);
        return;
    }
    size_t header = annotator->pieces.count, start = annotator->size;
    array_push(annotator->arena, &annotator->pieces, (ShapedBytes){0});
    if ((*ahead->next)->source.data == field.bytes.data)
        rewrite_graph(annotator, *ahead->next++);
    else
        rewrite_fields(annotator, field.bytes, ahead);
    put_number_field(&annotator->scratch, field.tag, (int64_t)(annotator->size - start));
    Str bytes = take_scratch(annotator);
    annotator->pieces.items[header] = (ShapedBytes){bytes.data, bytes.size};
    annotator->size += bytes.size;
}

static void rewrite_fields(Annotator *annotator, Str message, Ahead *ahead) {
    const char *at = message.data;
    for (Field field; wire_next(&annotator->wire, &message, &field); at = message.data)
        rewrite_field(annotator, field, (Str){at, (size_t)(message.data - at)}, ahead);
}

static int compare_places(const void *a, const void *b) {
    const char *first = (*(const Region *const *)a)->source.data;
    const char *second = (*(const Region *const *)b)->source.data;
    return (first > second) - (first < second);
}

static Ahead subgraphs_of(Arena *arena, const Region *region) {
    Array(const Region *) all = {0};
    region_each_op (op, region) {
        for (const Region *inner = op->regions; inner; inner = inner->next)
            array_push(arena, &all, inner);
    }
    if (all.count == 0)
        return (Ahead){0};
    qsort((void *)all.items, all.count, sizeof *all.items, compare_places);
    return (Ahead){all.items, all.items + all.count};
}

// The type to write in place of a declaration, or NULL to leave that as it is.
static const Type *new_type(const Annotator *annotator, const Value *value, uint32_t tag) {
    const Type *type = type_to_declare(annotator->analysis, value, annotator->inputs_changed);
    if (!type || !onnx_can_declare(type))
        return NULL;
    const Type *written = value->written;
    if (tag != GRAPH_INPUT || !written)
        return type;
    // ONNX Runtime gives a loop's counter and condition the rank that the body declares.
    bool may_be_counter = annotator->depth > 1 && written->size == 1 && type->size == 1;
    return type == written || may_be_counter ? NULL : type;
}

// Returns false if the declaration stays as it is.
static bool rewrite_declaration(Annotator *annotator, Field field, const Map *values,
                                Map *declared) {
    Str name = wire_find(&annotator->wire, field.bytes, VALUE_NAME).bytes;
    *map_slot(annotator->arena, declared, name) = annotator;
    const Value *value = map_get(values, name);
    const Type *type = new_type(annotator, value, field.tag);
    if (!type)
        return false;
    annotator->types.keeps_names = may_be_true(value->written, type, annotator->inputs_changed);
    put_value_info(&annotator->types, field.tag, name, type, field.bytes);
    add_piece(annotator, take_scratch(annotator));
    return true;
}

static void add_value_infos(Annotator *annotator, const Region *region, const Map *declared) {
    region_each_op (op, region) {
        for (int i = 0; i < op->outputs.count; i++) {
            const Value *value = op->outputs.items[i];
            const Type *type = new_type(annotator, value, GRAPH_VALUE_INFO);
            if (type && !map_get(declared, value->name))
                put_value_info(&annotator->types, GRAPH_VALUE_INFO, value->name, type, (Str){0});
        }
    }
    add_piece(annotator, take_scratch(annotator));
}

static void rewrite_graph(Annotator *annotator, const Region *region) {
    Arena *arena = annotator->arena;
    Map values = region_values_by_name(arena, region), declared = {0};
    annotator->depth++;
    Ahead ahead = subgraphs_of(arena, region);
    Str rest = region->source;
    const char *at = rest.data;
    for (Field field; wire_next(&annotator->wire, &rest, &field); at = rest.data) {
        bool is_declaration =
            field.tag == GRAPH_INPUT || field.tag == GRAPH_OUTPUT || field.tag == GRAPH_VALUE_INFO;
        if (!is_declaration || !rewrite_declaration(annotator, field, &values, &declared))
            rewrite_field(annotator, field, (Str){at, (size_t)(rest.data - at)}, &ahead);
    }
    add_value_infos(annotator, region, &declared);
    annotator->depth--;
}

// A dimension that an input calls `batch size` is called that everywhere.
static void learn_spellings(Annotator *annotator, const Value *input, Str message) {
    static const uint32_t path[] = {VALUE_TYPE, TYPE_OF_TENSOR, TENSOR_TYPE_SHAPE};
    for (size_t i = 0; i < COUNT_OF(path); i++)
        message = wire_find(&annotator->wire, message, path[i]).bytes;
    int axis = 0;
    for (Field field; wire_next(&annotator->wire, &message, &field);) {
        if (field.tag != SHAPE_DIMENSION)
            continue;
        Dim dim = shape_dim(input->written->shape, axis++);
        Str text = wire_find(&annotator->wire, field.bytes, DIMENSION_PARAM).bytes;
        if (dim_is_known(dim) && text.size)
            *map_slot_copying(annotator->arena, &annotator->types.spellings, KEY_OF(dim)) =
                arena_copy(annotator->arena, &text, sizeof text);
    }
}

static void study_inputs(Annotator *annotator, const Region *graph) {
    Map inputs = region_values_by_name(annotator->arena, graph);
    Str rest = graph->source;
    for (Field field; wire_next(&annotator->wire, &rest, &field);) {
        if (field.tag != GRAPH_INPUT)
            continue;
        const Value *input =
            map_get(&inputs, wire_find(&annotator->wire, field.bytes, VALUE_NAME).bytes);
        if (input && input->written)
            learn_spellings(annotator, input, field.bytes);
    }
}

Pieces annotate_onnx(const Analysis *analysis) {
    const Graph *graph = analysis->graph;
    Annotator annotator = {
        graph->arena, analysis, {graph->arena->budget, graph->source}, {graph->arena}};
    annotator.types = (OnnxTypeWriter){&annotator.scratch, &annotator.wire, graph->dims};
    const Region *top = &graph->entry->body;
    annotator.inputs_changed = inputs_were_changed(analysis);
    study_inputs(&annotator, top);
    Ahead ahead = {&top, &top + 1};
    rewrite_fields(&annotator, graph->source, &ahead);
    return annotator.pieces;
}
