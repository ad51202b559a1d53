// Places in text as editors count them: lines end at LF, CRLF or CR, and columns are UTF-16 units.
// A byte order mark takes no column. The text must be followed by a NUL.
#pragma once

#include "base/bytes.h"

// From 0.
typedef struct Position {
    size_t line, column;
} Position;

// Where each line starts, for a text that does not change. A zeroed one is not made yet.
typedef struct Lines {
    ShapedBytes text;
    Bytes starts; // of size_t
    // The last place asked for, so that many places on one long line take linear time.
    size_t last_offset;
    Position last;
} Lines;

// A place past the end of a line, or of the text, is that end.
size_t text_offset(ShapedBytes text, Position position);
// Puts `replacement` in place of the bytes from `begin` to before `end`.
void text_replace(Bytes *text, size_t begin, size_t end, ShapedBytes replacement);

// False if memory ran out.
bool lines_make(Lines *lines, ShapedBytes text);
size_t lines_offset(const Lines *lines, Position position);
Position lines_position(Lines *lines, size_t offset);
