// Values whose rank depends on the run, such as the result of PyTorch's `squeeze(dim)`, which has
// one axis fewer only where that size is 1.
//
// Such a value has an incomplete type, and lists its cases in its contents. Rules never see them:
// the driver analyses an op once for each case of its operands, and a case in which the op fails
// is ruled out by a requirement.
#pragma once

#include "rules/contents.h"

typedef struct Case {
    Cond condition; // DIM_UNKNOWN if data decides
    ValueInfo info;
} Case;

// Exactly one of the cases holds in each run.
struct Cases {
    const Case *items;
    int count;
    Cond guard; // the condition under which the value is computed at all
};

static inline const Cases *info_cases(const ValueInfo *info) {
    return info->contents ? info->contents->cases : NULL;
}

// Merges cases, of which exactly one holds, into one value. Cases of equal rank are joined.
ValueInfo info_of_cases(Infer *cx, const Case *cases, int count);
