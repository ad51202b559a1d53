// What the files of the ONNX printer share. It walks the source's messages, passes on the fields
// that are unchanged, and writes anew only the others and the lengths of the messages around them.
#pragma once

#include "formats/onnx/proto.h"
#include "formats/onnx/source.h"
#include "ir/changes.h"
#include "support/pieces.h"

typedef struct OnnxPrinter {
    const Graph *graph;
    Arena *arena;
    Pieces *out;
    Wire wire;
    Buffer scratch; // new bytes, until they are flushed to `out`
    OnnxTypeWriter types;
    Str *type_fields;     // by type id: the type as a field of a new ValueInfoProto
    bool lists_constants; // among the inputs, as IR versions before 4 require
    Map blocks;           // the BlockPrinter of each part of a graph, by its address
} OnnxPrinter;

// A field of the source, and all its bytes.
typedef struct SourceField {
    Field field;
    Str whole;
} SourceField;

static inline bool next_source_field(const OnnxPrinter *printer, Str *message, SourceField *next) {
    const char *begin = message->data;
    if (!wire_next(&printer->wire, message, &next->field))
        return false;
    next->whole = (Str){begin, (size_t)(message->data - begin)};
    return true;
}

static inline void flush_scratch(OnnxPrinter *printer) {
    pieces_copy(printer->out, (Str){printer->scratch.data, printer->scratch.size});
    printer->scratch.size = 0;
}

// A message whose length is written once its content has been.
typedef struct OpenField {
    size_t header; // its index among the pieces
    size_t start;
} OpenField;

// print.c

OpenField open_field(OnnxPrinter *printer);
// `old` is the field that this one replaces, or empty. It is kept if the content is the same.
void close_field(OnnxPrinter *printer, OpenField open, uint32_t tag, Str old);
// A message of the source as the field `tag`.
void copy_message(OnnxPrinter *printer, uint32_t tag, Str message);

// print_graph.c

// Prepares for print_graph_field on the parts of this block.
void expect_block(OnnxPrinter *printer, const Region *block, bool is_function);
// A field that holds part of an expected block is printed, and any other is copied.
void print_graph_field(OnnxPrinter *printer, SourceField field);

// print_node.c

// `old` is the op's field in the source if it has not moved, and otherwise empty.
void print_node(OnnxPrinter *printer, uint32_t tag, const Op *op, Str old);
void print_constant_node(OnnxPrinter *printer, uint32_t tag, const Value *constant);

// print_value.c

// As the field `dense_tag` or `sparse_tag`. An empty `name` keeps that of the source.
void print_tensor(OnnxPrinter *printer, uint32_t dense_tag, uint32_t sparse_tag,
                  const Tensor *tensor, Str name);
void print_attribute(OnnxPrinter *printer, const Attr *attr);
