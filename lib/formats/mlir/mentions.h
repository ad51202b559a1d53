// Where MLIR text writes the type of each value, for changing types in place.
#pragma once

#include "formats/read.h"

// One piece of text may be mentioned for several values, as in `stablehlo.add %a, %b : type`.
typedef struct Mention {
    uint32_t begin, end;
    uint32_t value;          // its id
    uint32_t function, slot; // instead, if `is_result`: a function's id, and which of its results
    bool is_result;
} Mention;

typedef Array(Mention) Mentions;

// Reads the graph's text again, since analysis alone has no use for these. Sorted by `begin`.
Mentions mlir_mentions(const Graph *graph, const MlirSyntax *const *syntaxes);
