// How MLIR's own dialects are written as text, and the few pretty forms that onnx-mlir has.
#pragma once

#include "formats/mlir/syntax.h"

extern const MlirSyntax builtin_syntax, func_syntax, arith_syntax, math_syntax, shape_syntax,
    tensor_syntax, scf_syntax, cf_syntax, onnx_mlir_syntax;
