// Each reader fills an empty graph from graph->source. Input that cannot be read gives up with
// SHAPED_UNREADABLE, saying where and why.
#pragma once

#include "ir/graph.h"

typedef struct MlirSyntax MlirSyntax;

void read_json(Graph *graph);
// External data is read only from inside `folder`, and not at all if that is NULL.
void read_onnx(Graph *graph, const char *folder);
// A syntax error becomes a diagnostic, and reading goes on at the next op. `syntaxes` holds the
// dialects' pretty forms, and ends with NULL.
void read_mlir(Graph *graph, const MlirSyntax *const *syntaxes);
// A JAX export. Like bytecode (bytecode/bytecode.h), it gives a graph of SHAPED_FORMAT_MLIR.
void read_exported(Graph *graph, const MlirSyntax *const *syntaxes);
