// The table of formats. A new format is a folder under formats/ and a row here.
#pragma once

#include "ir/graph.h"

typedef struct Format {
    ShapedFormatInfo info;
    // Fills an empty graph from graph->source.
    void (*read)(Graph *graph, const ShapedSource *source);
} Format;

// Gives up with SHAPED_USAGE if the number is no format's.
const Format *format_row(Budget *budget, ShapedFormat format);
