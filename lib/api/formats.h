// The table of formats. A new format is a folder under formats/ and a row here.
#pragma once

#include "formats/onnx/relocate.h"
#include "formats/print.h"

typedef struct Format {
    ShapedFormatInfo info;
    // Fills an empty graph from graph->source.
    void (*read)(Graph *graph, const ShapedSource *source);
    // Writes such a graph back, with its edits. May be NULL.
    void (*print)(Pieces *out, const Graph *graph);
    // For a format that can keep weights in other files, as in onnx/relocate.h; otherwise NULL.
    void (*list_external_files)(Arena *arena, Str model, Locations *out);
    void (*check_external_data)(const Graph *graph, const char *folder, const char *path);
} Format;

// Gives up with SHAPED_USAGE if the number is no format's.
const Format *format_row(Budget *budget, ShapedFormat format);
// The graph in the format that it was read from.
Pieces print_graph(const Graph *graph);
