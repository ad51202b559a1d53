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

// The value's one type. NULL if nothing reached it, or it differs between callers.
static inline const Type *sole_type(const Analysis *analysis, const Value *value) {
    const ValueResult *result = &analysis->values[value->id];
    return result->value && !result->next ? result->type : NULL;
}
