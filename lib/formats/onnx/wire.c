#include "formats/onnx/wire.h"

#include "support/array.h"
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

void wire_numbers(const Wire *wire, Arena *arena, Field field, uint32_t tag, Numbers *out) {
    if (field.tag == tag) {
        array_push(arena, out, field.number);
        return;
    }
    for (Str rest = field.bytes; rest.size;) {
        rest = str_slice(rest, wire_decode(wire, rest, tag, &field), rest.size);
        array_push(arena, out, field.number);
    }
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
