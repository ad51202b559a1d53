// Reading a FlatBuffer in place. Every offset is checked, and one that leads out of the buffer
// gives up with SHAPED_UNREADABLE.
#pragma once

#include "support/arena.h"

typedef struct Flat {
    Budget *budget;
    Str bytes;
    const char *what; // for messages: "JAX export"
} Flat;

// Tables are known by their offsets, and their fields by their positions in the schema.
typedef struct FlatVector {
    size_t at, count, width;
} FlatVector;

_Noreturn void flat_refuse(const Flat *flat, const char *why);
size_t flat_root(const Flat *flat);
// A field that is left out is 0, or empty.
uint32_t flat_number(const Flat *flat, size_t table, int field, size_t width);
// `width` is 4 for tables and strings.
FlatVector flat_vector(const Flat *flat, size_t table, int field, size_t width);
uint32_t flat_number_at(const Flat *flat, FlatVector vector, size_t index);
size_t flat_table_at(const Flat *flat, FlatVector vector, size_t index);
Str flat_string_at(const Flat *flat, FlatVector vector, size_t index);
