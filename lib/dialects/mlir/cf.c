// Jumps between blocks, and poison. infer/control/blocks.c passes values along the jumps.
#include "dialects/mlir/mlir.h"

// What a jump passes, and its condition, may decide the shapes in the blocks that it leads to.
static void infer_jump(Infer *cx) {
    has_effect(cx, "it jumps between blocks");
    for (int i = 0; i < input_count(cx); i++)
        relied_on(cx, input_info(cx, i));
}

#define ANY_VALUES (OP_ANY | OP_TOTAL)

// clang-format off
const OpRule mlir_cf_rules[] = {
    {"assert",  .inputs = {0, MANY}, infer_effect, .flags = ANY_VALUES, .data = "it may stop the run"},
    {"br",      .inputs = {0, MANY}, infer_jump,   .flags = ANY_VALUES | OP_JUMPS},
    {"cond_br", .inputs = {1, MANY}, infer_jump,   .flags = ANY_VALUES | OP_JUMPS | OP_JUMPS_IF},
    {"switch",  .inputs = {1, MANY}, infer_jump,   .flags = ANY_VALUES | OP_JUMPS},
    {0},
};
// clang-format on

const OpRule mlir_ub_rules[] = {
    {"poison", .inputs = {0, MANY}, infer_as_written, .flags = ANY_VALUES}, {0}};
