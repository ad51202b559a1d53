// Triton's dialects, the layouts of their tensors, and elementwise work that lanes repeat.
#pragma once

#include "formats/read.h"
#include "rules/rule.h"

extern const Dialect triton_dialect;
// Reports what Triton's verifier would refuse about encodings. Its result is each value's Layout.
extern const Pass encodings_pass;
extern const Pass layouts_pass;

// The GPU dialects each have an old name and a new one.
extern const MlirSyntax tt_syntax, ttg_syntax, triton_gpu_syntax, ttig_syntax,
    triton_intel_gpu_syntax, ttng_syntax, triton_nvidia_gpu_syntax, amdg_syntax, gpu_syntax;
