// The ONNX dialect: every table of operators, and the opsets that they cover.
#include "dialects/onnx/onnx.h"

static const OpTable tables[] = {
    {NULL, NULL},
};

#define OPSET(domain, version) {{domain, sizeof(domain) - 1}, version}

static const Opset latest[] = {
    OPSET("onnx", 27),
    {{NULL, 0}, 0},
};

// Declared shapes are often stale, so they are checked and not trusted.
const Dialect onnx_dialect = {.tables = tables, .latest = latest, .written_types_bind = false};
