// The memref dialect. A memref has a shape as a tensor does, but never known contents, since any op
// may write to it. An op that allocates, reads or writes memory is never safe to speculate.
#pragma once

#include "dialects/tensor/tensor.h"

extern const Dialect memref_dialect;
extern const MlirSyntax memref_syntax;

#define ALLOCATES "it allocates memory"
#define FREES "it frees memory"
#define READS "it reads memory"
#define WRITES "it writes memory"

// What a small memref of integers provably holds when the op runs: it is a constant global, or was
// allocated in this block and has only been stored to since. NULL if not, else `size` elements.
const Dim *stored_elements(Infer *cx, int input);
