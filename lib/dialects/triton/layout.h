// Linear layouts: which element of a tensor each register of each lane, warp and block holds.
//
// Each bit of those four indices has a basis, a vector of coordinates. The element held is the XOR
// of the bases of the bits that are set.
#pragma once

#include "infer/record.h"
#include "rules/context.h"

typedef enum Level { LEVEL_REGISTER, LEVEL_LANE, LEVEL_WARP, LEVEL_BLOCK, LEVEL_COUNT } Level;

enum { MAX_BASES = 62, ZERO_AXIS = -1 };

// 2^`bit` on one axis and 0 on the others, or all zero.
typedef struct Basis {
    int16_t axis, bit;
} Basis;

typedef struct Bases {
    int count;
    Basis at[MAX_BASES]; // lowest bit first
} Bases;

typedef struct Layout {
    int rank;
    Bases levels[LEVEL_COUNT];
} Layout;

// False if the encoding is not blocked, dpas or a slice of those, or a size is dynamic; also if it
// is malformed, and then `*problem` says how, to follow "it".
bool layout_of(Infer *cx, const Type *tensor, Layout *layout, Str *problem);

// A blocked encoding of rank 1, within one block.
typedef struct Blocked {
    int64_t size_per_thread, threads_per_warp, warps_per_cta;
} Blocked;

bool encoding_is_blocked(const Attr *encoding, Blocked blocked);

// A member for each level.
void record_layout(Record *out, const Layout *layout);
// `register [1] [2], lane [0] [0]`.
void put_layout(Buffer *out, const Layout *layout);
