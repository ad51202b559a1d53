// Bytes on the heap, built by appending.
#include "base/bytes.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>

bool view_is_any_case(ShapedBytes view, const char *text) {
    return view.size == strlen(text) &&
           (!view.size || strncasecmp(view.data, text, view.size) == 0);
}

ShapedBytes view_cut(ShapedBytes *rest, char separator) {
    ShapedBytes first = *rest;
    if (!rest->size)
        return first;
    const char *found = memchr(rest->data, separator, rest->size);
    first.size = found ? (size_t)(found - rest->data) : rest->size;
    *rest = view_from(*rest, first.size + (found != NULL));
    return first;
}

ShapedBytes view_trim(ShapedBytes view) {
    while (view.size && isspace((unsigned char)view.data[view.size - 1]))
        view.size--;
    while (view.size && isspace((unsigned char)view.data[0]))
        view = view_from(view, 1);
    return view;
}

bool read_count(ShapedBytes text, size_t *out) {
    *out = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!isdigit((unsigned char)text.data[i]) || i >= 15)
            return false;
        *out = 10 * *out + (size_t)(text.data[i] - '0');
    }
    return text.size > 0;
}

// FNV-1a.
uint32_t view_hash(ShapedBytes view) {
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < view.size; i++)
        hash = (hash ^ (unsigned char)view.data[i]) * 16777619u;
    return hash;
}

// Faulting in a model's weights page by page takes longer than receiving them.
static void ask_for_huge_pages(char *data, size_t size) {
#ifdef MADV_HUGEPAGE
    enum { PAGE = 4 << 10, LARGE = 16 << 20 };
    size_t offset = (uintptr_t)data % PAGE;
    if (size >= LARGE)
        madvise(data - offset, size + offset, MADV_HUGEPAGE);
#endif
}

char *bytes_reserve(Bytes *out, size_t more) {
    if (out->failed)
        return NULL;
    if (more < out->capacity - out->size)
        return out->data + out->size;

    size_t capacity = out->size + more + 1;
    if (capacity < 2 * out->capacity + 256)
        capacity = 2 * out->capacity + 256;
    char *data = more < SIZE_MAX / 4 ? realloc(out->data, capacity) : NULL;
    if (!data) {
        out->failed = true;
        return NULL;
    }
    ask_for_huge_pages(data, capacity);
    out->data = data;
    out->capacity = capacity;
    return data + out->size;
}

void bytes_clear(Bytes *out, size_t keep) {
    if (out->capacity > keep)
        bytes_free(out);
    out->size = 0;
    out->failed = false;
}

void bytes_free(Bytes *out) {
    free(out->data);
    *out = (Bytes){0};
}

const char *bytes_string(Bytes *out) {
    char *end = bytes_reserve(out, 0);
    if (!end)
        return "";
    *end = '\0';
    return out->data;
}

void bytes_add(Bytes *out, const void *data, size_t size) {
    char *end = size ? bytes_reserve(out, size) : NULL;
    if (!end)
        return;
    memcpy(end, data, size);
    out->size += size;
}

void bytes_add_number(Bytes *out, uint64_t number) {
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    bytes_add(out, digits + first, sizeof digits - first);
}

void bytes_add_format(Bytes *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *end = size > 0 ? bytes_reserve(out, (size_t)size) : NULL;
    if (!end)
        return;
    va_start(arguments, format);
    out->size += (size_t)vsnprintf(end, (size_t)size + 1, format, arguments);
    va_end(arguments);
}

// The length of the character at `at` if JSON can hold it as it is, else 0.
static size_t plain_length(const unsigned char *at, size_t left) {
    if (*at < 0x80)
        return *at >= ' ' && *at != '"' && *at != '\\';
    size_t length = *at < 0xC2 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : *at < 0xF5 ? 4 : 0;
    if (length > left)
        return 0;
    unsigned low = *at == 0xE0 ? 0xA0 : *at == 0xF0 ? 0x90 : 0x80;
    unsigned high = *at == 0xED ? 0x9F : *at == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xBF) {
        if (at[i] < low || at[i] > high)
            return 0;
    }
    return length;
}

static void add_escape(Bytes *out, unsigned char c) {
    if (c == '"' || c == '\\' || c == '\n')
        bytes_add(out, (char[]){'\\', c == '\n' ? 'n' : (char)c}, 2);
    else
        bytes_add_format(out, "\\u%04x", c < 0x80 ? c : 0xFFFDu);
}

void bytes_add_json_string(Bytes *out, ShapedBytes text) {
    const unsigned char *data = (const unsigned char *)(text.size ? text.data : "");
    size_t copied = 0;
    bytes_add_text(out, "\"");
    for (size_t i = 0; i < text.size;) {
        size_t length = plain_length(data + i, text.size - i);
        i += length;
        if (length)
            continue;
        bytes_add(out, data + copied, i - copied);
        add_escape(out, data[i++]);
        copied = i;
    }
    bytes_add(out, data + copied, text.size - copied);
    bytes_add_text(out, "\"");
}

void bytes_add_echo(Bytes *out, ShapedBytes json) {
    const unsigned char *data = (const unsigned char *)json.data;
    for (size_t i = 0, length; i < json.size; i += length ? length : 1) {
        length = data[i] < 0x80 ? 1 : plain_length(data + i, json.size - i);
        if (length)
            bytes_add(out, data + i, length);
        else
            add_escape(out, data[i]);
    }
}

void bytes_add_printable(Bytes *out, ShapedBytes text, const char *prefix, const char *special) {
    const unsigned char *data = (const unsigned char *)text.data;
    for (size_t i = 0, length; i < text.size; i += length ? length : 1) {
        if (data[i] < 0x80)
            length = data[i] >= ' ' && data[i] != 0x7F && !strchr(special, data[i]);
        else
            length = plain_length(data + i, text.size - i);
        if (length == 2 && data[i] == 0xC2 && data[i + 1] < 0xA0) // U+0080 to U+009F
            length = 0;
        if (length)
            bytes_add(out, data + i, length);
        else
            bytes_add_format(out, "%s%02X", prefix, data[i]);
    }
}
