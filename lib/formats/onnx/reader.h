// What the files of the ONNX reader share.
#pragma once

#include "formats/declared.h"
#include "formats/names.h"
#include "formats/onnx/source.h"

// A graph that an attribute holds.
typedef struct Subgraph {
    Str name;
    Messages parts; // see OnnxBlock
} Subgraph;

typedef struct OnnxReader {
    Wire wire;
    Arena *arena;
    Graph *graph;
    const char *folder;
    int64_t ir_version;
    DeclaredDims declared;
    const OpKind *recent_kinds[128]; // a cache, by a cheap hash of op_type
    Map shared_attrs;                // by their bytes
    Map unread_files;                // external data that has been reported, by location
    // Scratch space, reused from node to node:
    Messages inputs, attributes;
    Numbers dims, numbers;
    Buffer text;
    // Stacks, since a node's subgraphs are read before it is finished:
    Messages outputs;
    Array(Subgraph) subgraphs;
} OnnxReader;

// Makes a view of the source safe to keep. While the mapped file's pages are being dropped, it is
// copied, since reading it later would fault them in again.
static inline Str onnx_keep(OnnxReader *reader, Str view) {
    return reader->wire.budget->drop_pages ? arena_str(reader->arena, view) : view;
}

// Reads a TypeProto. NULL if it is empty.
const Type *onnx_read_type(OnnxReader *reader, Str message);
// A TensorProto and a SparseTensorProto.
const Tensor *onnx_read_tensor(OnnxReader *reader, Str message, Str *name);
const Tensor *onnx_read_sparse_tensor(OnnxReader *reader, Str message, Str *name);
// The first `size` bytes of an external tensor, or NULL if they cannot be had.
const void *onnx_read_external(OnnxReader *reader, Str message, const Type *type, size_t size);
// AttributeProtos. Those that hold graphs go to reader->subgraphs instead.
Attrs onnx_read_attrs(OnnxReader *reader, const Messages *messages);
