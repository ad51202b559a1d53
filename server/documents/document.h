// A document: a graph's text, the options it is analysed with, and the analysis. The daemon and the
// language server both keep these. One thread at a time may use one.
#pragma once

#include "base/fault.h"
#include "documents/text.h"

typedef struct Document {
    Bytes text;
    ShapedFormat format; // JSON or MLIR
    Bytes options, option_texts;
    Shaped *shaped;
    Problem problem; // why the text could not be analysed, which is usual while someone types

    // Made when they are first needed.
    bool has_lines, has_ops;
    Lines lines;
    Bytes ops; // of a JSON graph: see json_graph_ops
} Document;

// Those that return a bool return false if memory ran out.

bool document_set_options(Document *document, ShapedOptions options);
ShapedOptions document_options(const Document *document);
// Call this after any change to the text or the options. A failure is left in `problem`.
void document_analyze(Document *document, const ShapedLimits *limits, bool (*is_cancelled)(void *),
                      void *cancel_argument);
size_t document_memory(const Document *document);
void document_free(Document *document);

// NULL if memory ran out.
Lines *document_lines(Document *document);
// Sets the query's `offset`, or for a JSON graph its `op_number`.
bool document_aim(Document *document, Position position, ShapedQuery *query);
// As shaped_diagnostic, with `begin` and `end` set in a JSON graph too. A `problem` is the only
// one.
bool document_diagnostic(Document *document, size_t index, ShapedDiagnostic *out);
