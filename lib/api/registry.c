#include "api/registry.h"

#include "analyses/cost/cost.h"
#include "analyses/edges.h"
#include "analyses/elementwise.h"
#include "analyses/reify.h"
#include "analyses/sizes.h"
#include "dialects/affine/affine.h"
#include "dialects/bufferization/bufferization.h"
#include "dialects/linalg/linalg.h"
#include "dialects/memref/memref.h"
#include "dialects/mlir/mlir.h"
#include "dialects/mlir/syntax.h"
#include "dialects/onnx/onnx.h"
#include "dialects/scf/scf.h"
#include "dialects/sdy/sdy.h"
#include "dialects/stablehlo/stablehlo.h"
#include "dialects/stablehlo/syntax.h"
#include "dialects/stencil/stencil.h"
#include "dialects/tensor/tensor.h"
#include "dialects/torch/torch.h"
#include "dialects/tosa/tosa.h"
#include "dialects/triton/triton.h"
#include "dialects/vector/vector.h"
#include "dialects/vhlo/casts.h"
#include "dialects/wave/wave.h"
#include "formats/vhlo/vhlo.h"

static const Dialect *const dialects[] = {
    &onnx_dialect,
    &mlir_dialect,
    &tensor_dialect,
    &scf_dialect,
    &memref_dialect,
    &affine_dialect,
    &bufferization_dialect,
    &linalg_dialect,
    &tosa_dialect,
    &torch_dialect,
    &stablehlo_dialect,
    &sdy_dialect,
    &cast_dialect,
    &stencil_dialect,
    &triton_dialect,
    &wave_dialect,
    &wave_json_dialect,
    &vector_dialect,
    NULL,
};

static const Pass *const passes[] = {
    &stencil_bounds_pass,
    &thread_shapes_pass,
    &encodings_pass,
    &layouts_pass,
    &elementwise_pass,
    &reify_pass,
    &sizes_pass,
    &edges_pass,
    &shardings_pass,
    &device_shapes_pass,
    &cost_pass,
    &liveness_pass,
    NULL,
};

const Registry builtin_registry = {dialects, passes};

const MlirSyntax *const builtin_syntaxes[] = {
    &stablehlo_syntax,
    &chlo_syntax,
    &sdy_syntax,
    &vhlo_syntax,
    &mhlo_syntax,
    &builtin_syntax,
    &func_syntax,
    &arith_syntax,
    &math_syntax,
    &shape_syntax,
    &tensor_syntax,
    &scf_syntax,
    &cf_syntax,
    &index_syntax,
    &memref_syntax,
    &affine_syntax,
    &bufferization_syntax,
    &vector_syntax,
    &linalg_syntax,
    &tensor_pack_syntax,
    &tosa_syntax,
    &torch_syntax,
    &onnx_mlir_syntax,
    &stencil_syntax,
    &tt_syntax,
    &ttg_syntax,
    &triton_gpu_syntax,
    &ttig_syntax,
    &triton_intel_gpu_syntax,
    &ttng_syntax,
    &triton_nvidia_gpu_syntax,
    &gpu_syntax,
    &amdg_syntax,
    &wave_syntax,
    &normalform_syntax,
    NULL,
};
