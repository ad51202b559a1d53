// The rules of the bufferization dialect.
#include "dialects/bufferization/bufferization.h"

// The row's `data` is its effect.
static void infer_same_shape(Infer *cx) {
    has_effect(cx, cx->rule->data);
    set_shape(cx, 0, input_shape(cx, 0));
}

// The operands are sizes or a tensor to copy, and then perhaps a hint of how many are not zero.
static void infer_alloc_tensor(Infer *cx) {
    has_effect(cx, ALLOCATES);
    if (input_type(cx, 0)->kind == TYPE_TENSOR && segment_size(cx, 1, input_rank(cx, 0) >= 0))
        set_shape(cx, 0, input_shape(cx, 0));
    else
        set_sized_result(cx, 0, segment_size(cx, 2, 0));
}

static void infer_materialize(Infer *cx) {
    if (output_count(cx) == 0)
        has_effect(cx, WRITES);
    set_shape(cx, 0, same_shape_inputs(cx, 0, 2));
}

// clang-format off
static const OpRule rules[] = {
    {"alloc_tensor",   .inputs = {0, MANY}, infer_alloc_tensor},
    {"clone",          .inputs = {1, 1},    infer_same_shape, .flags = OP_ANY_RANK, .data = ALLOCATES},
    {"dealloc",        .inputs = {0, MANY}, infer_effect,     .flags = OP_ANY,      .data = FREES},
    {"dealloc_tensor", .inputs = {1, 1},    infer_effect,     .flags = OP_ANY,      .data = FREES},
    {"materialize_in_destination", .inputs = {2, 2}, infer_materialize, .flags = OP_ANY_RANK},
    {"to_buffer",      .inputs = {1, 1},    infer_same_shape, .flags = OP_ANY,      .data = ALLOCATES},
    {"to_memref",      .inputs = {1, 1},    infer_same_shape, .flags = OP_ANY,      .data = ALLOCATES},
    {"to_tensor",      .inputs = {1, 1},    infer_same_shape, .flags = OP_ANY,      .data = READS},
    {0},
};
// clang-format on

const Dialect bufferization_dialect = {.tables = (const OpTable[]){{"bufferization", rules}, {0}},
                                       .written_types_bind = true};
