// Jumps between blocks, and poison. infer/control/blocks.c passes values along the jumps.
#include "dialects/mlir/mlir.h"

#define AS_WRITTEN(name, own_operands, more_flags, effect)                                         \
    {                                                                                              \
        name, .inputs = {own_operands, MANY}, .infer = infer_effect,                               \
              .flags = OP_ANY | OP_TOTAL | (more_flags), .data = (effect)                          \
    }

const OpRule mlir_cf_rules[] = {
    AS_WRITTEN("assert", 0, 0, "it may stop the run"),
    AS_WRITTEN("br", 0, OP_JUMPS, "it jumps between blocks"),
    AS_WRITTEN("cond_br", 1, OP_JUMPS | OP_JUMPS_IF, "it jumps between blocks"),
    AS_WRITTEN("switch", 1, OP_JUMPS, "it jumps between blocks"),
    {0},
};

const OpRule mlir_ub_rules[] = {AS_WRITTEN("poison", 0, 0, NULL), {0}};
