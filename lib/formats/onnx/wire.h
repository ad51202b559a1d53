// Protobuf's wire format, and the numbers of ONNX's fields. A message is a view of the input, so
// stepping over a weight touches none of its bytes.
#pragma once

#include "support/array.h"

#include <pb.h>

// A tag is a field's number and wire type, so a field of the wrong type is just an unknown one.
#define VARINT(number) ((number) << 3 | PB_WT_VARINT)
#define FIXED64(number) ((number) << 3 | PB_WT_64BIT)
#define BYTES(number) ((number) << 3 | PB_WT_STRING)
#define FIXED32(number) ((number) << 3 | PB_WT_32BIT)
// A repeated number may be written either way.
#define PACKED(tag) ((tag) >> 3 << 3 | PB_WT_STRING)

// clang-format off
enum {
    MODEL_IR_VERSION = VARINT(1), MODEL_PRODUCER = BYTES(2), MODEL_DOC_STRING = BYTES(6),
    MODEL_GRAPH = BYTES(7), MODEL_OPSET = BYTES(8), MODEL_FUNCTION = BYTES(25),
    MODEL_METADATA = BYTES(14), MODEL_TRAINING = BYTES(20),

    OPSET_DOMAIN = BYTES(1), OPSET_VERSION = VARINT(2),

    GRAPH_NODE = BYTES(1), GRAPH_NAME = BYTES(2), GRAPH_INITIALIZER = BYTES(5),
    GRAPH_INPUT = BYTES(11), GRAPH_OUTPUT = BYTES(12), GRAPH_VALUE_INFO = BYTES(13),
    GRAPH_SPARSE_INITIALIZER = BYTES(15),

    FUNCTION_NAME = BYTES(1), FUNCTION_INPUT = BYTES(4), FUNCTION_OUTPUT = BYTES(5),
    FUNCTION_NODE = BYTES(7), FUNCTION_OPSET = BYTES(9), FUNCTION_DOMAIN = BYTES(10),
    FUNCTION_DEFAULT = BYTES(11), FUNCTION_VALUE_INFO = BYTES(12), FUNCTION_OVERLOAD = BYTES(13),

    NODE_INPUT = BYTES(1), NODE_OUTPUT = BYTES(2), NODE_NAME = BYTES(3), NODE_OP_TYPE = BYTES(4),
    NODE_ATTRIBUTE = BYTES(5), NODE_DOMAIN = BYTES(7), NODE_OVERLOAD = BYTES(8),

    ATTRIBUTE_NAME = BYTES(1), ATTRIBUTE_FLOAT = FIXED32(2), ATTRIBUTE_INT = VARINT(3),
    ATTRIBUTE_STRING = BYTES(4), ATTRIBUTE_TENSOR = BYTES(5), ATTRIBUTE_GRAPH = BYTES(6),
    ATTRIBUTE_FLOATS = FIXED32(7), ATTRIBUTE_INTS = VARINT(8), ATTRIBUTE_STRINGS = BYTES(9),
    ATTRIBUTE_TENSORS = BYTES(10), ATTRIBUTE_GRAPHS = BYTES(11), ATTRIBUTE_TYPE = BYTES(14),
    ATTRIBUTE_TYPES = BYTES(15), ATTRIBUTE_KIND = VARINT(20), ATTRIBUTE_REFERENCE = BYTES(21),
    ATTRIBUTE_SPARSE_TENSOR = BYTES(22), ATTRIBUTE_SPARSE_TENSORS = BYTES(23),

    VALUE_NAME = BYTES(1), VALUE_TYPE = BYTES(2),

    TYPE_OF_TENSOR = BYTES(1), TYPE_OF_SEQUENCE = BYTES(4), TYPE_OF_MAP = BYTES(5),
    TYPE_OF_OPAQUE = BYTES(7), TYPE_OF_SPARSE_TENSOR = BYTES(8), TYPE_OF_OPTIONAL = BYTES(9),
    TENSOR_TYPE_ELEMENT = VARINT(1), TENSOR_TYPE_SHAPE = BYTES(2),
    CONTAINER_ITEM = BYTES(1), MAP_KEY = VARINT(1), MAP_VALUE = BYTES(2),
    OPAQUE_DOMAIN = BYTES(1), OPAQUE_NAME = BYTES(2),
    SHAPE_DIMENSION = BYTES(1), DIMENSION_VALUE = VARINT(1), DIMENSION_PARAM = BYTES(2),

    TENSOR_DIMS = VARINT(1), TENSOR_ELEMENT = VARINT(2), TENSOR_FLOAT_DATA = FIXED32(4),
    TENSOR_INT32_DATA = VARINT(5), TENSOR_INT64_DATA = VARINT(7), TENSOR_NAME = BYTES(8),
    TENSOR_RAW_DATA = BYTES(9), TENSOR_DOUBLE_DATA = FIXED64(10), TENSOR_UINT64_DATA = VARINT(11),
    TENSOR_EXTERNAL_DATA = BYTES(13), TENSOR_LOCATION = VARINT(14),
    ENTRY_KEY = BYTES(1), ENTRY_VALUE = BYTES(2),

    SPARSE_VALUES = BYTES(1), SPARSE_INDICES = BYTES(2), SPARSE_DIMS = VARINT(3),
};
// clang-format on

// The file that messages lie in, for saying where one is malformed.
typedef struct Wire {
    Budget *budget;
    Str file;
} Wire;

typedef struct Field {
    uint32_t tag;
    uint64_t number; // a varint, or the bits of a fixed-width value
    Str bytes;
} Field;

// Any field, through nanopb. `tag` is 0 unless it is known already, as in a packed list.
// Returns the field's size.
size_t wire_decode(const Wire *wire, Str message, uint32_t tag, Field *field);

// A varint from here up takes more than two bytes.
enum { LONG_FIELD = 1 << 14 };

// Gives LONG_FIELD or more for one that is longer, or cut short.
static inline uint32_t wire_short_varint(const uint8_t **at, const uint8_t *end) {
    if (*at == end)
        return LONG_FIELD;
    uint32_t low = *(*at)++;
    if (__builtin_expect(low < 0x80, 1))
        return low;
    return *at == end ? LONG_FIELD : (low & 0x7F) | (uint32_t) * (*at)++ << 7;
}

// Takes the first field off `message`; false at its end. Nearly all fields have a short tag and
// a short length or number, and decoding those here makes the reader over twice as fast.
ALWAYS_INLINE bool wire_next(const Wire *wire, Str *message, Field *field) {
    if (message->size == 0)
        return false;
    const uint8_t *at = (const uint8_t *)message->data, *end = at + message->size;
    uint32_t tag, number;
    if (__builtin_expect(message->size >= 2 && (at[0] | at[1]) < 0x80, 1)) {
        tag = *at++;
        number = *at++;
    } else {
        tag = wire_short_varint(&at, end);
        number = wire_short_varint(&at, end);
        tag = (tag | number) < LONG_FIELD ? tag : 0;
    }
    *field = (Field){tag, number, {(const char *)at, 0}};
    if (tag >= 8 && (tag & 7) == PB_WT_STRING && number <= (size_t)(end - at)) {
        at += field->bytes.size = number;
    } else if (__builtin_expect(tag < 8 || (tag & 7) != PB_WT_VARINT, 0)) {
        Field decoded; // separate from `field`, which can then stay in registers
        at = (const uint8_t *)message->data + wire_decode(wire, *message, 0, &decoded);
        *field = decoded;
    }
    *message = (Str){(const char *)at, (size_t)(end - at)};
    return true;
}

// The last field with this tag, as protobuf has it. Its tag is 0 if there is none.
Field wire_find(const Wire *wire, Str message, uint32_t tag);

typedef struct Numbers {
    uint64_t *items;
    size_t count, capacity;
} Numbers;

void wire_packed_numbers(const Wire *wire, Arena *arena, Str packed, uint32_t tag, Numbers *out);

// Appends the numbers of the unpacked fields that `message` starts with, and returns the rest.
// `tag` must be one that takes a single byte.
Str wire_number_run(const Wire *wire, Arena *arena, Str message, uint32_t tag, Numbers *out);

// Appends the number that `field` holds, or all of them if it is packed. `tag` is the unpacked one.
ALWAYS_INLINE void wire_numbers(const Wire *wire, Arena *arena, Field field, uint32_t tag,
                                Numbers *out) {
    if (field.tag == tag)
        array_push(arena, out, field.number);
    else
        wire_packed_numbers(wire, arena, field.bytes, tag, out);
}

// The message in the field `tag`, or an empty one. Protobuf merges a message that is written in
// several parts, which is the same as joining their bytes.
Str wire_merged(const Wire *wire, Arena *arena, Str message, uint32_t tag);
