// What the parts of `--with layouts` share.
#pragma once

#include "dialects/triton/encoding.h"
#include "dialects/triton/ops.h"
#include "infer/pass.h"

// Why an op whose lanes repeat work is in no group.
typedef struct LeftOut {
    Str reason;
    const Value *value; // that must keep its layout, if that is the reason
    const Op *user;     // that needs it so; NULL for a region's output
} LeftOut;

typedef struct Layouts {
    Infer *cx;
    const UseDef *use_def;
    const Layout *const *by_value; // NULL where there is none. Equal layouts are one pointer
    Conversion *conversions;       // by op id
    const LeftOut **left_out;      // by op id
} Layouts;

static inline TritonOp triton_op(Infer *cx, const Op *op) {
    const OpRule *rule = pass_rule(pass_analysis(cx), op, &triton_dialect);
    return rule ? (TritonOp)rule->variant : TRITON_FOREIGN;
}

// `register [1] [2], lane [0] [0]`.
void put_layout(Buffer *out, const Layout *layout);
void find_unbroadcast_groups(Layouts *layouts);
