// What verify.c, which checks what all ops have, shares with check_ops.c, which checks each kind.
#pragma once

#include "dialects/wave/mlir/kernel.h"

// The op being checked.
typedef struct Check {
    Kernel *kernel;
    const KernelOp *subject;
    const Op *op;
    const Node *input, *result; // the first of each; NULL if there is none
} Check;

// Each gives the condition, and reports the message unless it holds.
#define need(check, code, condition, ...)                                                          \
    ((condition) ? true : refuse((check)->kernel, (check)->op, code, __VA_ARGS__))
#define need_valid(check, ...) need(check, "invalid-op", __VA_ARGS__)
#define need_shape(check, ...) need(check, "shape-mismatch", __VA_ARGS__)
#define need_type(check, ...) need(check, "type-mismatch", __VA_ARGS__)

static inline const Node *operand(const Check *check, int index) {
    return input_node(check->kernel, check->op, index);
}

static inline const Attr *attribute(const Check *check, const char *name) {
    return attrs_find(check->op->attrs, name);
}

static inline Str name_of(const Node *node) {
    return node->value->name;
}

void check_by_kind(const Check *check);
