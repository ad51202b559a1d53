// The affine dialect: index arithmetic, loops, branches and memory accesses by affine maps.
#pragma once

#include "dialects/mlir/mlir.h"
#include "formats/mlir/syntax.h"

extern const Dialect affine_dialect;
extern const MlirSyntax affine_syntax;
