#include "formats/exported/flatbuffer.h"

void flat_refuse(const Flat *flat, const char *why) {
    give_up(flat->budget, SHAPED_UNREADABLE, "this is no %s, or it is damaged: %s", flat->what,
            why);
}

static void require_inside(const Flat *flat, uint64_t at, uint64_t size) {
    if (at > flat->bytes.size || size > flat->bytes.size - at)
        flat_refuse(flat, "an offset is past its end");
}

static uint32_t number_at(const Flat *flat, uint64_t at, size_t width) {
    require_inside(flat, at, width);
    uint32_t number = 0;
    for (size_t i = 0; i < width; i++)
        number |= (uint32_t)(unsigned char)flat->bytes.data[at + i] << 8 * i;
    return number;
}

static size_t follow(const Flat *flat, size_t at) {
    uint32_t offset = number_at(flat, at, 4);
    require_inside(flat, at, offset);
    return at + offset;
}

size_t flat_root(const Flat *flat) {
    return follow(flat, 0);
}

// A table starts with the distance back to its vtable: two sizes, then each field's offset.
static size_t field_at(const Flat *flat, size_t table, int field) {
    uint64_t vtable = table - (uint64_t)(int32_t)number_at(flat, table, 4);
    uint64_t slot = 4 + 2 * (uint64_t)field;
    size_t offset = slot < number_at(flat, vtable, 2) ? number_at(flat, vtable + slot, 2) : 0;
    return offset ? table + offset : 0;
}

uint32_t flat_number(const Flat *flat, size_t table, int field, size_t width) {
    size_t at = field_at(flat, table, field);
    return at ? number_at(flat, at, width) : 0;
}

static FlatVector vector_from(const Flat *flat, size_t reference, size_t width) {
    size_t at = follow(flat, reference);
    FlatVector vector = {at + 4, number_at(flat, at, 4), width};
    require_inside(flat, vector.at, (uint64_t)vector.count * width);
    return vector;
}

FlatVector flat_vector(const Flat *flat, size_t table, int field, size_t width) {
    size_t at = field_at(flat, table, field);
    return at ? vector_from(flat, at, width) : (FlatVector){0, 0, width};
}

static size_t item_at(const Flat *flat, FlatVector vector, size_t index) {
    if (index >= vector.count)
        flat_refuse(flat, "an index is past the end of its list");
    return vector.at + index * vector.width;
}

uint32_t flat_number_at(const Flat *flat, FlatVector vector, size_t index) {
    return number_at(flat, item_at(flat, vector, index), vector.width);
}

size_t flat_table_at(const Flat *flat, FlatVector vector, size_t index) {
    return follow(flat, item_at(flat, vector, index));
}

Str flat_string_at(const Flat *flat, FlatVector vector, size_t index) {
    FlatVector text = vector_from(flat, item_at(flat, vector, index), 1);
    return str_slice(flat->bytes, text.at, text.at + text.count);
}
