// Types, tensors and attributes as a JSON graph spells them.
#pragma once

#include "ir/attr.h"

// Writes bytes, such as an ONNX or MLIR name, as a JSON string. A NUL or a byte that is not UTF-8
// is spelled like `\xff`, so that the result can be read and distinct names stay distinct.
void put_bytes_string(Buffer *out, Str bytes);

// The members that declare a type, each after a comma: `, "dtype": "f32", "shape": ["n", 3]`.
void put_type_members(Buffer *out, const TypeTable *types, const Type *type);
// The same, and `value` if the elements are stored.
void put_tensor_members(Buffer *out, const TypeTable *types, const Tensor *tensor);

void put_type_object(Buffer *out, const TypeTable *types, const Type *type);
void put_tensor_object(Buffer *out, const TypeTable *types, const Tensor *tensor);
void put_attrs_object(Buffer *out, const TypeTable *types, Attrs attrs);
