// The digest of a graph. Lock files store it, so what is hashed must not change.
#include "analyses/diff/interface.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct Digest {
    const Graph *graph;
    uint64_t hash;
    uint64_t *of_types, *of_kinds; // by id; 0 until it is needed
} Digest;

static void add_number(Digest *digest, uint64_t number) {
    digest->hash = (digest->hash ^ number) * UINT64_C(0x9E3779B97F4A7C15);
    digest->hash ^= digest->hash >> 32;
}

static void add_text(Digest *digest, Str text) {
    add_number(digest, XXH3_64bits(text.data, text.size));
}

static void add_type(Digest *digest, const Type *type) {
    if (type && !digest->of_types[type->id]) {
        Buffer text = {digest->graph->arena};
        put_type(&text, digest->graph->types, type);
        digest->of_types[type->id] = XXH3_64bits(text.data, text.size);
    }
    add_number(digest, type ? digest->of_types[type->id] : 0);
}

// A few floats, such as a Resize's scales, can decide a shape. More are taken to be weights.
static void add_tensor(Digest *digest, const Tensor *tensor) {
    enum { FEW_FLOATS = 8 };
    int64_t size = tensor->is_splat ? 1 : tensor->type->size, integer;
    double real;
    add_type(digest, tensor->type);
    for (int64_t i = 0; i < size && tensor_int(digest->graph->types, tensor, i, &integer); i++)
        add_number(digest, (uint64_t)integer);
    for (int64_t i = 0; i < size && size <= FEW_FLOATS && tensor_float(tensor, i, &real); i++)
        add_text(digest, KEY_OF(real));
}

static void add_attrs(Digest *digest, Attrs attrs) {
    add_number(digest, (uint64_t)attrs.count);
    for (const Attr *attr = attrs.items; attrs.count--; attr++) {
        add_text(digest, attr->name);
        if (attr->kind == ATTR_INT || attr->kind == ATTR_FLOAT)
            add_number(digest, (uint64_t)attr->integer);
        else if (attr->kind == ATTR_INTS || attr->kind == ATTR_FLOATS)
            add_text(digest, (Str){(const char *)attr->ints, attr->count * sizeof *attr->ints});
        else if (attr->kind == ATTR_STRING || attr->kind == ATTR_REF)
            add_text(digest, attr->string);
        else if (attr->kind == ATTR_LIST || attr->kind == ATTR_DICT)
            add_attrs(digest, (Attrs){attr->items, attr->count});
        else if (attr->kind == ATTR_TENSOR)
            add_tensor(digest, attr->tensor);
        else if (attr->kind == ATTR_TYPE)
            add_type(digest, attr->type);
    }
}

static void add_values(Digest *digest, Values values) {
    add_number(digest, (uint64_t)values.count);
    for (int i = 0; i < values.count; i++)
        add_number(digest, values.items[i] ? values.items[i]->id : UINT64_MAX);
}

static void add_sources(Digest *digest, Values values) {
    add_values(digest, values);
    for (int i = 0; i < values.count; i++) {
        add_type(digest, values.items[i]->written);
        if (values.items[i]->literal)
            add_tensor(digest, values.items[i]->literal);
    }
}

static void add_region(Digest *digest, const Region *region) {
    add_text(digest, region->name);
    add_sources(digest, region->inputs);
    add_sources(digest, region->constants);
    region_each_op (op, region) {
        uint64_t *of_kind = &digest->of_kinds[op->kind->id];
        *of_kind = *of_kind ? *of_kind : XXH3_64bits(op->kind->name.data, op->kind->name.size);
        add_number(digest, *of_kind);
        add_values(digest, op->inputs);
        add_values(digest, op->outputs);
        add_attrs(digest, op->attrs);
        for (const Region *inner = op->regions; inner; inner = inner->next)
            add_region(digest, inner);
    }
    add_values(digest, region->outputs);
}

static void add_structure(Digest *digest) {
    const Graph *graph = digest->graph;
    array_each (opset, &graph->opsets) {
        add_text(digest, opset->domain);
        add_number(digest, (uint64_t)opset->version);
    }
    array_each (function, &graph->functions) {
        add_text(digest, (*function)->name);
        add_attrs(digest, (*function)->attrs);
        add_region(digest, &(*function)->body);
    }
    // Callers find inputs and outputs by name.
    const Region *body = &graph->entry->body;
    for (int i = 0; i < body->inputs.count; i++)
        add_text(digest, body->inputs.items[i]->name);
    for (int i = 0; i < body->outputs.count; i++)
        add_text(digest, body->outputs.items[i] ? body->outputs.items[i]->name : str_of(""));
}

Str graph_digest(const Graph *graph) {
    Digest digest = {graph, 0, arena_array(graph->arena, uint64_t, graph->types->count),
                     arena_array(graph->arena, uint64_t, graph->kinds.count)};
    if (graph->format == SHAPED_FORMAT_ONNX) {
        add_structure(&digest);
    } else {
        // Line by line, so that a checkout with other line ends has the same digest.
        Str text = graph->source;
        for (size_t begin = str_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0; begin < text.size;) {
            const char *newline = memchr(text.data + begin, '\n', text.size - begin);
            size_t end = newline ? (size_t)(newline - text.data) : text.size;
            add_text(&digest, str_trim(str_slice(text, begin, end)));
            begin = end + 1;
        }
    }
    return arena_printf(graph->arena, "%016llx", (unsigned long long)digest.hash);
}
