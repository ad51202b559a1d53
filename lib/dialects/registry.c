#include "dialects/registry.h"

#include "dialects/mlir/mlir.h"
#include "dialects/onnx/onnx.h"

static const Dialect *const dialects[] = {
    &onnx_dialect,
    &mlir_dialect,
    NULL,
};

static const Pass *const passes[] = {
    NULL,
};

const Registry builtin_registry = {dialects, passes};

const MlirSyntax *const builtin_syntaxes[] = {
    NULL,
};
