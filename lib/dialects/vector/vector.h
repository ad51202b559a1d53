// The ops of the vector dialect through which a tensor's sizes pass in a vectorized program. A
// vector's own sizes are all in its type.
#pragma once

#include "dialects/mlir/mlir.h"
#include "formats/mlir/syntax.h"

extern const Dialect vector_dialect;
extern const MlirSyntax vector_syntax;
