// Branches between blocks, and poison. A block's arguments keep their written types.
#include "dialects/mlir/mlir.h"

#define AS_WRITTEN(name, effect)                                                                   \
    {                                                                                              \
        name, .inputs = {0, MANY}, .infer = infer_effect, .flags = OP_ANY | OP_TOTAL,              \
              .data = (effect)                                                                     \
    }

const OpRule mlir_cf_rules[] = {
    AS_WRITTEN("assert", "it may stop the run"),
    AS_WRITTEN("br", "it jumps between blocks"),
    AS_WRITTEN("cond_br", "it jumps between blocks"),
    AS_WRITTEN("switch", "it jumps between blocks"),
    {0},
};

const OpRule mlir_ub_rules[] = {AS_WRITTEN("poison", NULL), {0}};
