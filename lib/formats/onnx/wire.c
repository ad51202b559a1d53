#include "formats/onnx/wire.h"

#include "support/buffer.h"

#include <pb_decode.h>

static bool decode_value(pb_istream_t *stream, Str message, Field *field) {
    uint32_t single = 0;
    switch (field->tag & 7) {
    case PB_WT_VARINT:
        return pb_decode_varint(stream, &field->number);
    case PB_WT_64BIT:
        return pb_decode_fixed64(stream, &field->number);
    case PB_WT_32BIT:
        if (!pb_decode_fixed32(stream, &single))
            return false;
        field->number = single;
        return true;
    case PB_WT_STRING: // by hand, because nanopb's substreams stop at 4 GiB
        if (!pb_decode_varint(stream, &field->number))
            return false;
        field->bytes = (Str){message.data + (message.size - stream->bytes_left), field->number};
        return field->number <= stream->bytes_left && pb_read(stream, NULL, field->number);
    default:
        return false;
    }
}

// Touching one byte of a mapped file makes up to 2 MiB around it resident, and that adds up over
// the thousands of weights that a model may have.
static void count_weight(const Wire *wire) {
    enum { WEIGHTS_BETWEEN_DROPS = 8 };
    Budget *budget = wire->budget;
    if (budget->drop_pages && ++budget->weights_skipped % WEIGHTS_BETWEEN_DROPS == 0)
        budget->drop_pages((ShapedBytes){wire->file.data, wire->file.size});
}

size_t wire_decode(const Wire *wire, Str message, uint32_t tag, Field *field) {
    pb_istream_t stream = pb_istream_from_buffer((const pb_byte_t *)message.data, message.size);
    *field = (Field){tag};
    if ((tag || pb_decode_varint32(&stream, &field->tag)) && field->tag >= 8 &&
        decode_value(&stream, message, field)) {
        if (field->bytes.size >= LONG_FIELD)
            count_weight(wire);
        return message.size - stream.bytes_left;
    }
    bool is_cut = field->bytes.size > stream.bytes_left;
    give_up(wire->budget, SHAPED_UNREADABLE, "not an ONNX model, or %s: the field at byte %zu %s",
            is_cut ? "a truncated one" : "a damaged one", (size_t)(message.data - wire->file.data),
            is_cut ? "runs past the end" : "is malformed");
}

Field wire_find(const Wire *wire, Str message, uint32_t tag) {
    Field found = {0};
    for (Field field; wire_next(wire, &message, &field);)
        if (field.tag == tag)
            found = field;
    return found;
}

// Takes the first number off a list, without nanopb if it is a float or a short varint. Quantized
// models have thousands of those as scales and zero points, and tree ensembles as attributes.
ALWAYS_INLINE uint64_t take_number(const Wire *wire, Str *list, uint32_t tag) {
    const uint8_t *first = (const uint8_t *)list->data, *at = first;
    uint64_t number;
    if ((tag & 7) == PB_WT_32BIT && list->size >= 4) {
        number = at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
        at += 4;
    } else if ((tag & 7) != PB_WT_VARINT ||
               (number = wire_short_varint(&at, first + list->size)) >= LONG_FIELD) {
        Field field;
        at = first + wire_decode(wire, *list, tag, &field);
        number = field.number;
    }
    *list = str_slice(*list, (size_t)(at - first), list->size);
    return number;
}

void wire_packed_numbers(const Wire *wire, Arena *arena, Str packed, uint32_t tag, Numbers *out) {
    while (packed.size)
        array_push(arena, out, take_number(wire, &packed, tag));
}

Str wire_number_run(const Wire *wire, Arena *arena, Str message, uint32_t tag, Numbers *out) {
    Numbers numbers = *out; // a copy, which can stay in registers
    while (message.size > 1 && (uint8_t)message.data[0] == tag) {
        if (numbers.count == numbers.capacity) {
            out->count = numbers.count;
            array_reserve(arena, out, out->count + 1);
            numbers = *out;
        }
        message = (Str){message.data + 1, message.size - 1};
        numbers.items[numbers.count++] = take_number(wire, &message, tag);
    }
    out->count = numbers.count;
    return message;
}

Str wire_merged(const Wire *wire, Arena *arena, Str message, uint32_t tag) {
    Str first = {0};
    Buffer joined = {arena};
    for (Field field; wire_next(wire, &message, &field);) {
        if (field.tag != tag)
            continue;
        if (first.size == 0) {
            first = field.bytes;
            continue;
        }
        put_str(&joined, joined.size ? (Str){0} : first);
        put_str(&joined, field.bytes);
    }
    return joined.size ? (Str){joined.data, joined.size} : first;
}
