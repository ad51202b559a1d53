// What verify.c, which walks the kernel, shares with the files that check one op.
#pragma once

#include "dialects/triton/pass.h"

typedef struct Verifier {
    Infer *cx;
    const Layout **layout_by_value;
    const Function *function;
    const Op *op;
    bool *is_refused; // by op id
    Map miscounts;    // the wrong numbers of threads that have been reported
} Verifier;

static inline const Value *operand(const Verifier *verifier, int index) {
    return values_at(verifier->op->inputs, index);
}

static inline const Value *result(const Verifier *verifier, int index) {
    return values_at(verifier->op->outputs, index);
}

static inline bool is_tensor(const Value *value) {
    return value && value->written && value->written->kind == TYPE_TENSOR &&
           value->written->shape.rank >= 0;
}

static inline const Attr *encoding_of(const Value *value) {
    return is_tensor(value) ? value->written->encoding : NULL;
}

static inline const Layout *layout_at(const Verifier *verifier, const Value *value) {
    return value ? verifier->layout_by_value[value->id] : NULL;
}

// lay_out.c

// By value id. Reports each malformed encoding and memdesc once.
const Layout **lay_out_values(Infer *cx);

// relations.c

// Reports the op's one error, with the layouts of two values, either of which may be NULL.
void report_layout_mismatch(Verifier *verifier, const Value *a, const Value *b, Message message);
// Checks how the encodings of `verifier->op` are related. The rules have accepted its shapes.
void check_relations(Verifier *verifier, TritonOp kind);
void require_same_encoding(Verifier *verifier, const Value *a, const Value *b);
// Copies the layout of `from`, to be changed into what `to` must have. False if either has none.
bool start_from(Verifier *verifier, const Value *from, const Value *to, Layout *expected);
// The value's layout may differ from `expected` by at most this conversion.
void require_layout(Verifier *verifier, const Value *value, const Layout *expected,
                    Conversion allowed);

// register_moves.c

void check_in_thread(Verifier *verifier);
void check_same_threads(Verifier *verifier);
void check_extract_slice(Verifier *verifier);

// shared_memory.c

// Why a memdesc is malformed, in words that follow "it". Empty if it is sound, or is no memdesc.
Str memdesc_problem(Infer *cx, const Type *type);
void check_subslice(Verifier *verifier);
void check_packed_load(Verifier *verifier);
