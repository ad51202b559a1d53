// The ONNX dialect: every table of operators, and the opsets that they cover.
#include "dialects/onnx/onnx.h"

// clang-format off
static const OpTable tables[] = {
    {"onnx", onnx_generator_rules},
    {"onnx", onnx_elementwise_rules},
    {"onnx", onnx_reduction_rules},
    {"onnx", onnx_reshaping_rules},
    {"onnx", onnx_slicing_rules},
    {"onnx", onnx_indexing_rules},
    {"onnx", onnx_product_rules},
    {"onnx", onnx_window_rules},
    {"onnx", onnx_resize_rules},
    {"onnx", onnx_control_rules},
    {NULL, NULL},
};
// clang-format on

#define OPSET(domain, version)                                                                     \
    { {domain, sizeof(domain) - 1}, version }

static const Opset latest[] = {
    OPSET("onnx", 27),
    {{NULL, 0}, 0},
};

// Declared shapes are often stale, so they are checked and not trusted.
const Dialect onnx_dialect = {.tables = tables, .latest = latest, .written_types_bind = false};
