// The bufferization dialect, whose ops go between tensors and memrefs of one shape.
#pragma once

#include "dialects/memref/memref.h"

extern const Dialect bufferization_dialect;
extern const MlirSyntax bufferization_syntax;
