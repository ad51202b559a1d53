// Bytes on the heap, built by appending. Start with `Bytes out = {0};`.
//
// Running out of memory sets `failed` and drops what follows, so one check at the end is enough.
#pragma once

#include "shaped.h"

#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct Bytes {
    char *data;
    size_t size, capacity;
    bool failed;
} Bytes;

static inline ShapedBytes view_of(const char *text) {
    return (ShapedBytes){text, strlen(text)};
}

static inline ShapedBytes bytes_view(const Bytes *bytes) {
    return (ShapedBytes){bytes->data ? bytes->data : "", bytes->size};
}

static inline bool view_is(ShapedBytes view, const char *text) {
    return view.size == strlen(text) && (!view.size || memcmp(view.data, text, view.size) == 0);
}

static inline ShapedBytes view_from(ShapedBytes view, size_t start) {
    return (ShapedBytes){view.data + start, view.size - start};
}

bool view_is_any_case(ShapedBytes view, const char *text);
// Takes what comes before the first `separator` off `*rest`, and the separator too.
ShapedBytes view_cut(ShapedBytes *rest, char separator);
ShapedBytes view_trim(ShapedBytes view);
// A whole number from 0 up, in decimal digits.
bool read_count(ShapedBytes text, size_t *out);
uint32_t view_hash(ShapedBytes view);

// Makes room for `more` bytes and a NUL, and returns where they go, or NULL.
char *bytes_reserve(Bytes *out, size_t more);
// Empties it. The memory is kept for the next use unless there is more than `keep` of it.
void bytes_clear(Bytes *out, size_t keep);
void bytes_free(Bytes *out);
// The contents with a NUL after them; empty if memory ran out.
const char *bytes_string(Bytes *out);

void bytes_add(Bytes *out, const void *data, size_t size);

static inline void bytes_add_view(Bytes *out, ShapedBytes view) {
    bytes_add(out, view.data, view.size);
}

static inline void bytes_add_text(Bytes *out, const char *text) {
    bytes_add(out, text, strlen(text));
}

void bytes_add_number(Bytes *out, uint64_t number);
void bytes_add_format(Bytes *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
// With quotes. Malformed UTF-8 becomes U+FFFD.
void bytes_add_json_string(Bytes *out, ShapedBytes text);
// Copies JSON that a peer sent, such as a request's id. Malformed UTF-8 becomes U+FFFD.
void bytes_add_echo(Bytes *out, ShapedBytes json);
// Control characters, malformed UTF-8 and what is in `special` become `prefix` and two digits.
void bytes_add_printable(Bytes *out, ShapedBytes text, const char *prefix, const char *special);
