// What the reports for people share: cells, headings, and the sections below a table.
#pragma once

#include "report/answer.h"

typedef struct Page {
    Buffer *out;
    const Analysis *analysis;
    bool colour;
} Page;

typedef enum Style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_ERROR,
    STYLE_WARNING,
    STYLE_TYPE
} Style;

// A longer name or type shifts only its own line, and does not widen the column.
enum { WIDEST_CELL = 48 };

// Makes a column wide enough for this text, up to `most`.
void widen(size_t *width, Str text, size_t most);
// Pads the text to `width`, and adds the gap before the next cell.
void put_cell(const Page *page, Style style, Str text, size_t width);
void end_line(Buffer *out);
// After an empty line, unless it is the first thing on the page.
void put_heading(const Page *page, const char *heading);

// These leave out a section that would be empty.
void put_section(const Page *page, const char *heading, Str lines);
void put_pass_section(const Page *page, PassResult pass);
// Only the first `most`.
void put_conditions(const Page *page, const char *heading, const Requirements *list, size_t most);
// `is_shown` is by symbol; NULL shows all.
void put_data_symbols(const Page *page, const bool *is_shown);
void put_diagnostics(const Page *page);
// Counts of values, ops, errors and warnings.
void put_totals(const Page *page);
