#include "documents/text.h"

static size_t first_line_start(ShapedBytes text) {
    return text.size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

// Moves to the start of the next line, or to the end of the text if there is none.
static bool next_line(ShapedBytes text, size_t *at) {
    while ((*at += strcspn(text.data + *at, "\r\n")) < text.size) {
        char end = text.data[(*at)++];
        *at += end == '\r' && text.data[*at] == '\n';
        if (end)
            return true;
    }
    return false;
}

// The UTF-16 units of the character that this byte starts.
static size_t units_of(char byte) {
    return ((byte & 0xC0) != 0x80) + ((byte & 0xF8) == 0xF0);
}

static size_t count_units(const char *begin, const char *end) {
    size_t units = 0;
    while (begin < end)
        units += units_of(*begin++);
    return units;
}

static size_t skip_columns(ShapedBytes text, size_t at, size_t columns) {
    for (; at < text.size && text.data[at] != '\n' && text.data[at] != '\r'; at++) {
        if (units_of(text.data[at]) > columns)
            break;
        columns -= units_of(text.data[at]);
    }
    return at;
}

size_t text_offset(ShapedBytes text, Position position) {
    size_t at = first_line_start(text);
    while (position.line-- > 0 && next_line(text, &at)) {
    }
    return skip_columns(text, at, position.column);
}

void text_replace(Bytes *text, size_t begin, size_t end, ShapedBytes replacement) {
    if (!bytes_reserve(text, replacement.size))
        return;
    memmove(text->data + begin + replacement.size, text->data + end, text->size - end);
    if (replacement.size)
        memcpy(text->data + begin, replacement.data, replacement.size);
    text->size += replacement.size - (end - begin);
    text->data[text->size] = '\0';
}

bool lines_make(Lines *lines, ShapedBytes text) {
    size_t at = first_line_start(text);
    bytes_clear(&lines->starts, SIZE_MAX);
    *lines = (Lines){text, lines->starts, at};
    do
        bytes_add(&lines->starts, &at, sizeof at);
    while (next_line(text, &at));
    return !lines->starts.failed;
}

size_t lines_offset(const Lines *lines, Position position) {
    const size_t *starts = (const size_t *)lines->starts.data;
    if (position.line >= lines->starts.size / sizeof *starts)
        return lines->text.size;
    return skip_columns(lines->text, starts[position.line], position.column);
}

Position lines_position(Lines *lines, size_t offset) {
    const size_t *starts = (const size_t *)lines->starts.data;
    const char *text = lines->text.data;
    size_t line = 0;
    offset = offset < starts[0] ? starts[0] : offset > lines->text.size ? lines->text.size : offset;
    for (size_t end = lines->starts.size / sizeof *starts; end - line > 1;) {
        size_t middle = line + (end - line) / 2;
        *(starts[middle] <= offset ? &line : &end) = middle;
    }
    if (line != lines->last.line) {
        lines->last = (Position){line, 0};
        lines->last_offset = starts[line];
    }
    lines->last.column += count_units(text + lines->last_offset, text + offset);
    lines->last.column -= count_units(text + offset, text + lines->last_offset);
    lines->last_offset = offset;
    return lines->last;
}
