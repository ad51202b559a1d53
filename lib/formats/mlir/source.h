// What the MLIR reader leaves for the printer: where the text writes each value's type. An op has
// its `places`, a block's `source.record` is a MlirBlock, and a function's is a MlirFunction. A
// block that a pretty form only implies has none.
#pragma once

#include "ir/graph.h"

typedef struct MlirBlock {
    uint32_t end; // just past its last token
    Span argument_types[];
} MlirBlock;

typedef struct MlirFunction {
    const Span *parameter_types; // in the generic form's `function_type`; else NULL
    const Span *result_types;
} MlirFunction;

// A place where the text writes a value's type, or at least its shape. One place may serve several
// values, as in `stablehlo.add %a, %b : type`.
typedef struct Mention {
    uint32_t begin, end;
    uint32_t value;          // its id
    uint32_t function, slot; // instead, if `is_result`: a function's id, and which of its results
    bool is_result;
} Mention;

typedef Array(Mention) Mentions;

// The mentions of all ops and arguments that have not been erased, sorted by `begin`.
Mentions mlir_mentions(const Graph *graph);
// Whether the text of a type spells out its sizes, so that they can be patched. An alias does not.
bool mlir_spells_sizes(Str type);
