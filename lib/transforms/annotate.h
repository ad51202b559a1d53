// Writes a graph's own source back with the inferred types in it.
#pragma once

#include "infer/analysis.h"

// The parts of a file, in order. Most are views of the source, so no weight is copied.
typedef struct Pieces {
    ShapedBytes *items;
    size_t count, capacity;
} Pieces;

Pieces annotate_onnx(const Analysis *analysis);
void write_annotated_json(Buffer *out, const Analysis *analysis);

// Gives up unless every external data file of the model in `folder` is also there for a model
// saved as `path`.
void check_external_data(const Graph *graph, const char *folder, const char *path);

// Whether an option gave an input other sizes than it declares. Every declared shape is then stale.
bool inputs_were_changed(const Analysis *analysis);
// Whether nothing speaks against a declared shape. It then stays on the axes that are unknown.
bool may_be_true(const Type *written, const Type *type, bool inputs_changed);
// The type to write for a value, which may be NULL. NULL leaves its declaration as it is: nothing
// reached it, it differs between callers, or the declaration says more and may still be true.
const Type *type_to_declare(const Analysis *analysis, const Value *value, bool inputs_changed);
