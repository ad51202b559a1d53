// ONNX's attributes.
#include "formats/onnx/reader.h"

const uint32_t onnx_attribute_fields[] = {
    [1] = ATTRIBUTE_FLOAT,          [2] = ATTRIBUTE_INT,
    [3] = ATTRIBUTE_STRING,         [4] = ATTRIBUTE_TENSOR,
    [5] = ATTRIBUTE_GRAPH,          [6] = ATTRIBUTE_FLOATS,
    [7] = ATTRIBUTE_INTS,           [8] = ATTRIBUTE_STRINGS,
    [9] = ATTRIBUTE_TENSORS,        [10] = ATTRIBUTE_GRAPHS,
    [11] = ATTRIBUTE_SPARSE_TENSOR, [12] = ATTRIBUTE_SPARSE_TENSORS,
    [13] = ATTRIBUTE_TYPE,          [14] = ATTRIBUTE_TYPES,
};

static double float_of_bits(uint64_t bits) {
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

// A value that is not a list, or one item of a list. A field that was left out is all zeros.
ALWAYS_INLINE Attr read_single(OnnxReader *reader, uint32_t tag, Field field) {
    Str name;
    const Type *type;
    switch (tag) {
    case ATTRIBUTE_INT:
        return (Attr){.kind = ATTR_INT, .integer = dim_of_int((int64_t)field.number)};
    case ATTRIBUTE_FLOAT:
        return (Attr){.kind = ATTR_FLOAT, .real = float_of_bits(field.number)};
    case ATTRIBUTE_TENSOR:
    case ATTRIBUTE_TENSORS:
        return (Attr){.kind = ATTR_TENSOR, .tensor = onnx_read_tensor(reader, field.bytes, &name)};
    case ATTRIBUTE_SPARSE_TENSOR:
    case ATTRIBUTE_SPARSE_TENSORS:
        return (Attr){.kind = ATTR_TENSOR,
                      .tensor = onnx_read_sparse_tensor(reader, field.bytes, &name)};
    case ATTRIBUTE_TYPE:
    case ATTRIBUTE_TYPES:
        type = onnx_read_type(reader, field.bytes);
        return (Attr){.kind = ATTR_TYPE, .type = type ? type : reader->graph->types->unknown};
    default:
        return (Attr){.kind = ATTR_STRING, .string = field.bytes};
    }
}

static int checked_count(const OnnxReader *reader, size_t count) {
    if (count > INT32_MAX)
        give_up(reader->wire.budget, SHAPED_LIMIT, "an attribute has over 2^31 items");
    return (int)count;
}

// The numbers in reader->numbers.
static Attr number_list(OnnxReader *reader, uint32_t tag) {
    const uint64_t *numbers = reader->numbers.items;
    int count = checked_count(reader, reader->numbers.count);
    if (tag == ATTRIBUTE_FLOATS && count) {
        double *floats = arena_raw_array(reader->arena, double, count);
        for (int i = 0; i < count; i++)
            floats[i] = float_of_bits(numbers[i]);
        return (Attr){.kind = ATTR_FLOATS, .count = count, .floats = floats};
    }
    int64_t *ints = arena_raw_array(reader->arena, int64_t, count);
    for (int i = 0; i < count; i++)
        ints[i] = dim_of_int((int64_t)numbers[i]);
    return (Attr){.kind = ATTR_INTS, .count = count, .ints = ints};
}

static Attr read_list(OnnxReader *reader, Str message, uint32_t tag, size_t expected_count) {
    Array(Attr) items = {0};
    array_reserve(reader->arena, &items, expected_count);
    for (Field field; wire_next(&reader->wire, &message, &field);)
        if (field.tag == tag)
            array_push(reader->arena, &items, read_single(reader, tag, field));
    return (Attr){.kind = items.count ? ATTR_LIST : ATTR_INTS,
                  .count = checked_count(reader, items.count),
                  .items = items.items};
}

static void queue_subgraphs(OnnxReader *reader, Str message, Str name) {
    Subgraph single = {name};
    for (Field field; wire_next(&reader->wire, &message, &field);) {
        Subgraph item = {name};
        if (field.tag == ATTRIBUTE_GRAPH || field.tag == ATTRIBUTE_GRAPHS)
            array_push(reader->arena, field.tag == ATTRIBUTE_GRAPH ? &single.parts : &item.parts,
                       field.bytes);
        if (item.parts.count)
            array_push(reader->arena, &reader->subgraphs, item);
    }
    if (single.parts.count)
        array_push(reader->arena, &reader->subgraphs, single);
}

// False if the attribute holds graphs, or nothing.
static bool read_attr(OnnxReader *reader, Str message, Attr *attr) {
    Str name = {0}, reference = {0}, rest = message;
    Field value = {0};
    uint32_t tag = 0;
    size_t string_count = 0;
    bool is_in_parts = false;
    reader->numbers.count = 0;
    for (Field field; wire_next(&reader->wire, &rest, &field);) {
        switch (field.tag) {
        case ATTRIBUTE_NAME:
            name = field.bytes;
            break;
        case ATTRIBUTE_KIND:
            tag = field.number < COUNT_OF(onnx_attribute_fields)
                      ? onnx_attribute_fields[field.number]
                      : 0;
            break;
        case ATTRIBUTE_REFERENCE:
            reference = field.bytes;
            break;
        case ATTRIBUTE_INTS:
        case PACKED(ATTRIBUTE_INTS):
        case ATTRIBUTE_FLOATS:
        case PACKED(ATTRIBUTE_FLOATS):
            value.tag = field.tag >> 3 == ATTRIBUTE_INTS >> 3 ? ATTRIBUTE_INTS : ATTRIBUTE_FLOATS;
            wire_numbers(&reader->wire, reader->arena, field, value.tag, &reader->numbers);
            rest = wire_number_run(&reader->wire, reader->arena, rest, value.tag, &reader->numbers);
            break;
        case ATTRIBUTE_INT:
        case ATTRIBUTE_FLOAT:
        case ATTRIBUTE_STRING:
        case ATTRIBUTE_GRAPH:
            value = field;
            break;
        case ATTRIBUTE_STRINGS:
            string_count++;
            value = field;
            break;
        case ATTRIBUTE_TENSOR:
            is_in_parts |= value.tag == ATTRIBUTE_TENSOR;
            value = field;
            break;
        default:
            break;
        }
    }
    tag = tag ? tag : value.tag; // the first IR version has no `type`
    if (reference.size) {
        *attr = (Attr){.kind = ATTR_REF, .string = reference};
    } else if (tag == 0 || tag == ATTRIBUTE_GRAPH || tag == ATTRIBUTE_GRAPHS) {
        queue_subgraphs(reader, message, name);
        return false;
    } else if (tag == ATTRIBUTE_INTS || tag == ATTRIBUTE_FLOATS) {
        *attr = number_list(reader, tag);
    } else if (tag == ATTRIBUTE_STRINGS || tag == ATTRIBUTE_TENSORS || tag == ATTRIBUTE_TYPES ||
               tag == ATTRIBUTE_SPARSE_TENSORS) {
        *attr = read_list(reader, message, tag, string_count);
    } else {
        if (is_in_parts || tag == ATTRIBUTE_TYPE || tag == ATTRIBUTE_SPARSE_TENSOR)
            value = (Field){tag, 0, wire_merged(&reader->wire, reader->arena, message, tag)};
        *attr = read_single(reader, tag,
                            value.tag == tag ? value : wire_find(&reader->wire, message, tag));
    }
    attr->name = onnx_keep(reader, name);
    return true;
}

static Attrs read_attrs(OnnxReader *reader, const Messages *messages) {
    Attr *items = arena_raw_array(reader->arena, Attr, messages->count);
    size_t count = 0;
    array_each (message, messages) {
        count += read_attr(reader, *message, &items[count]);
    }
    return (Attrs){items, checked_count(reader, count)};
}

typedef struct SharedAttrs {
    Attrs attrs;
    size_t first_size; // with the bytes, this fixes where each attribute starts
} SharedAttrs;

// Models repeat a few small constants and window settings thousands of times. Nodes whose
// attributes are the same bytes share one list.
Attrs onnx_read_attrs(OnnxReader *reader, const Messages *messages) {
    enum { LONGEST_SHARED = 512 };
    if (messages->count == 0)
        return (Attrs){0};
    Str first = messages->items[0], last = messages->items[messages->count - 1];
    Str bytes = {first.data, (size_t)(last.data - first.data) + last.size};
    if (bytes.size > LONGEST_SHARED)
        return read_attrs(reader, messages);
    void **slot = reader->wire.budget->drop_pages
                      ? map_slot_copying(reader->arena, &reader->shared_attrs, bytes)
                      : map_slot(reader->arena, &reader->shared_attrs, bytes);
    const SharedAttrs *shared = *slot;
    if (shared && shared->first_size == first.size)
        return shared->attrs;
    Attrs attrs = read_attrs(reader, messages);
    // false if one is a subgraph, which cannot be shared
    if ((size_t)attrs.count == messages->count)
        *slot = arena_copy(reader->arena, &(SharedAttrs){attrs, first.size}, sizeof(SharedAttrs));
    return attrs;
}
