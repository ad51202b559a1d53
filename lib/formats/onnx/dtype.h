// ONNX's numbers for element types.
#pragma once

#include "ir/dtype.h"

#include <stdint.h>

// DTYPE_UNKNOWN, and 0, for a type that the other side does not have.
DType dtype_of_onnx(int64_t number);
int dtype_to_onnx(DType dtype);
