// What torch-mlir's text says of shapes: the sizes in a `!torch.vtensor`, and the formulas that
// `torch.export` gives them with `torch.bind_symbolic_shape`. The `torch.aten` ops have no rules.
#pragma once

#include "dialects/mlir/mlir.h"
#include "formats/mlir/syntax.h"

extern const Dialect torch_dialect;
extern const MlirSyntax torch_syntax;

// Writes the bound formulas into the types of the entry function's values.
void name_bound_sizes(MlirParser *parser, Function *entry);
