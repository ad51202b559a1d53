// Writes protobuf fields, and ONNX's types. Tags are those of formats/onnx/wire.h.
#pragma once

#include "formats/onnx/wire.h"
#include "ir/type.h"

void put_number_field(Buffer *out, uint32_t tag, int64_t number);
void put_bytes_field(Buffer *out, uint32_t tag, Str bytes);
// What is written between the two is the field's message.
size_t begin_message(Buffer *out, uint32_t tag);
void end_message(Buffer *out, size_t start);

typedef struct OnnxTypeWriter {
    Buffer *out;
    const Wire *wire;
    DimTable *dims;
    Map spellings;    // a Str by Dim, for those that the model already has a name for
    bool keeps_names; // an unknown dimension keeps its `dim_param`
} OnnxTypeWriter;

// Whether ONNX can declare this type: it needs an element type, though not a shape.
bool onnx_can_declare(const Type *type);
// A ValueInfoProto as the field `tag`. What `old` holds besides the type is kept, as are the
// denotations inside it. `old` may be empty.
void put_value_info(OnnxTypeWriter *writer, uint32_t tag, Str name, const Type *type, Str old);
