// The ONNX dialect: every table of operators, and the opsets that they cover.
#include "dialects/onnx/rewrites.h"

// clang-format off
static const OpTable tables[] = {
    {"onnx", onnx_generator_rules, TIES_NONE},
    {"onnx", onnx_elementwise_rules, TIES_NONE},
    {"onnx", onnx_reduction_rules, TIES_NONE},
    {"onnx", onnx_reshaping_rules, TIES_NONE},
    {"onnx", onnx_slicing_rules, TIES_NONE},
    {"onnx", onnx_indexing_rules, TIES_NONE},
    {"onnx", onnx_product_rules, TIES_NONE},
    {"onnx", onnx_window_rules, TIES_NONE},
    {"onnx", onnx_resize_rules, TIES_NONE},
    {"onnx", onnx_control_rules, TIES_NONE},
    {"onnx", onnx_borrowed_rules, TIES_NONE},
    {"onnx", onnx_attention_rules, TIES_NONE},
    {"onnx", onnx_normalization_rules, TIES_NONE},
    {"onnx", onnx_other_rules, TIES_NONE},
    {"onnx", onnx_quantization_rules, TIES_NONE},
    {"onnx", onnx_quantized_product_rules, TIES_NONE},
    {"onnx", onnx_recurrent_rules, TIES_NONE},
    {"onnx", onnx_scan_rules, TIES_NONE},
    {"onnx", onnx_sequence_rules, TIES_NONE},
    {"onnx", onnx_signal_rules, TIES_NONE},
    {"onnx", onnx_text_rules, TIES_NONE},
    {"onnx", onnx_loss_rules, TIES_NONE},
    {"onnx", onnx_vision_rules, TIES_NONE},
    {"ai.onnx.ml", ml_rules},
    {"ai.onnx.preview", preview_attention_rules},
    {"ai.onnx.preview.training", preview_training_rules},
    {"com.microsoft", microsoft_fused_rules},
    {"com.microsoft", microsoft_attention_rules},
    {"com.microsoft", microsoft_normalization_rules},
    {"com.microsoft", microsoft_other_rules},
    {"com.microsoft", microsoft_quantization_rules},
    {"com.microsoft", microsoft_quantized_product_rules},
    {"com.microsoft", microsoft_recurrent_rules},
    {"com.microsoft", microsoft_signal_rules},
    {"com.microsoft", microsoft_text_rules},
    {"com.microsoft", microsoft_training_rules},
    {"com.microsoft", microsoft_vision_rules},
    {"com.microsoft", microsoft_borrowed_rules},
    {"com.microsoft.nchwc", nchwc_rules},
    {"com.ms.internal.nhwc", nhwc_rules},
    {NULL, NULL},
};
// clang-format on

#define OPSET(domain, version)                                                                     \
    { {domain, sizeof(domain) - 1}, version }

static const Opset latest[] = {
    OPSET("onnx", 27),
    OPSET("ai.onnx.ml", 5),
    OPSET("ai.onnx.preview", 1),
    OPSET("ai.onnx.preview.training", 1),
    OPSET("com.microsoft", 1),
    OPSET("com.microsoft.nchwc", 1),
    OPSET("com.ms.internal.nhwc", 27),
    {{NULL, 0}, 0},
};

// Declared shapes are often stale, so they are checked and not trusted.
const Dialect onnx_dialect = {.tables = tables,
                              .latest = latest,
                              .written_types_bind = false,
                              .is_stateless = true,
                              .type_constraints = onnx_type_constraints,
                              .size_ops = &onnx_size_ops};
