#include "dialects/registry.h"

#include "dialects/mlir/mlir.h"
#include "dialects/mlir/syntax.h"
#include "dialects/onnx/onnx.h"
#include "dialects/stablehlo/stablehlo.h"
#include "dialects/stablehlo/syntax.h"

static const Dialect *const dialects[] = {
    &onnx_dialect,
    &mlir_dialect,
    &stablehlo_dialect,
    NULL,
};

static const Pass *const passes[] = {
    NULL,
};

const Registry builtin_registry = {dialects, passes};

const MlirSyntax *const builtin_syntaxes[] = {
    &stablehlo_syntax, &chlo_syntax,      &mhlo_syntax,  &builtin_syntax, &func_syntax,
    &arith_syntax,     &math_syntax,      &shape_syntax, &tensor_syntax,  &scf_syntax,
    &cf_syntax,        &onnx_mlir_syntax, NULL,
};
