// Types, tensors and attributes as a JSON graph spells them.
#pragma once

#include "ir/attr.h"

// ONNX's and MLIR's strings are bytes. In this one, each NUL or byte that is not UTF-8 is spelled
// `\xff`, so that the reader takes it and different names stay different.
void put_bytes_string(Buffer *out, Str bytes);

// The members that declare a type, each after a comma: `, "dtype": "f32", "shape": ["n", 3]`.
void put_type_members(Buffer *out, const TypeTable *types, const Type *type);
// The same, and `value` if the elements are stored.
void put_tensor_members(Buffer *out, const TypeTable *types, const Tensor *tensor);

void put_type_object(Buffer *out, const TypeTable *types, const Type *type);
void put_tensor_object(Buffer *out, const TypeTable *types, const Tensor *tensor);
void put_attrs_object(Buffer *out, const TypeTable *types, Attrs attrs);
