// What the ONNX reader leaves for the printer. An op's and a tensor's `source.bytes` is its
// message, and a block's `source.record` is an OnnxBlock.
#pragma once

#include "formats/onnx/wire.h"
#include "support/array.h"
#include "support/map.h"

// From this IR version on, an initializer that is also an input is only that input's default. In
// earlier ones every initializer had to be listed among the inputs.
enum { IR_WITH_DEFAULTS = 4 };

typedef Array(Str) Messages;

// The field that holds an attribute's value, by AttributeProto.type.
extern const uint32_t onnx_attribute_fields[15];

typedef struct OnnxBlock {
    // A GraphProto or a FunctionProto. Protobuf merges a field that is written twice, so a graph
    // may come in several parts.
    Messages parts;
    Map values; // those that it defines, by the names that it gives them
} OnnxBlock;
