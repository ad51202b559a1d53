// ONNX's numbers for element types.
#pragma once

#include "ir/dtype.h"

#include <stdint.h>

// A type with no counterpart gives DTYPE_UNKNOWN in one direction, and 0 in the other.
DType dtype_of_onnx(int64_t number);
int dtype_to_onnx(DType dtype);
