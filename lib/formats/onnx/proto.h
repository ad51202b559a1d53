// Writes protobuf fields, and ONNX's types. Tags are those of formats/onnx/wire.h.
#pragma once

#include "formats/onnx/wire.h"
#include "ir/type.h"

void put_number_field(Buffer *out, uint32_t tag, int64_t number);
void put_bytes_field(Buffer *out, uint32_t tag, Str bytes);
// Everything written between begin_message and end_message is the field's content.
size_t begin_message(Buffer *out, uint32_t tag);
void end_message(Buffer *out, size_t start);

typedef struct OnnxTypeWriter {
    Buffer *out;
    const Wire *wire;
    DimTable *dims;
    Map spellings;       // a Str by Dim, for those that the model already has a name for
    uint64_t named_axes; // bit i: axis i keeps the `dim_param` that it has, unless it is a number
} OnnxTypeWriter;

// Whether ONNX can declare this type: it needs an element type, though not a shape.
bool onnx_can_declare(const Type *type);
// A TypeProto, as the field `tag` in place of that field of `old_holder`, which may be empty.
void put_type_field(const OnnxTypeWriter *writer, uint32_t tag, const Type *type, Str old_holder);
// A ValueInfoProto as the field `tag`. What `old` holds besides the type is kept, as are the
// denotations inside it. `old` may be empty. If `type` is NULL, the old one stays.
void put_value_info(OnnxTypeWriter *writer, uint32_t tag, Str name, const Type *type, Str old);
