// What verify.c, which walks the kernel, shares with relations.c, which checks one op.
#pragma once

#include "dialects/triton/pass.h"

typedef struct Verifier {
    Infer *cx;
    const Layouts *layouts;
    const Function *function;
    const Op *op;
    bool *is_refused; // by op id
    Map miscounts;    // the wrong numbers of threads that have been reported
} Verifier;

static inline bool is_tensor(const Value *value) {
    return value && value->written && value->written->kind == TYPE_TENSOR &&
           value->written->shape.rank >= 0;
}

static inline const Attr *encoding_of(const Value *value) {
    return is_tensor(value) ? value->written->encoding : NULL;
}

static inline const Layout *layout_at(const Verifier *verifier, const Value *value) {
    return value ? verifier->layouts->by_value[value->id] : NULL;
}

// Reports the op's one error, with the layouts of two values, either of which may be NULL.
void report_layout_mismatch(Verifier *verifier, const Value *a, const Value *b, Message message);
// Checks how the encodings of `verifier->op` are related. The rules have accepted its shapes.
void check_relations(Verifier *verifier, TritonOp kind);
