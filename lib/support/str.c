#include "support/str.h"

#include <stdint.h>

int str_compare(Str a, Str b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

Str str_trim(Str text) {
    while (text.size && is_space(text.data[0]))
        text = str_slice(text, 1, text.size);
    while (text.size && is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

size_t str_decode_utf8(Str text, unsigned *code_point) {
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;
    if (text.size == 0)
        return 0;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t size = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || size > text.size)
        return 0;
    unsigned code = bytes[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    *code_point = code;
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < least[size] || code > 0x10FFFF || is_surrogate ? 0 : size;
}

size_t str_width(Str text) {
    // Leading ASCII, which is usually all of it, is counted eight bytes at a time.
    size_t width = 0;
    for (uint64_t word; width + sizeof word <= text.size; width += sizeof word) {
        memcpy(&word, text.data + width, sizeof word);
        if (word & 0x8080808080808080U)
            break;
    }
    for (size_t i = width; i < text.size; i++)
        width += (text.data[i] & 0xC0) != 0x80;
    return width;
}

TextPosition str_position(Str text, size_t offset) {
    TextPosition position = {1, 1};
    for (size_t i = str_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0; i < offset; i++) {
        char c = text.data[i];
        position.line += c == '\n';
        position.column = c == '\n' ? 1 : position.column + ((c & 0xC0) != 0x80);
    }
    return position;
}
