// The matrix instructions, and which elements of their operands each lane holds.
#pragma once

#include "dialects/wave/index.h"

// What the instruction multiplies.
typedef enum MmaInput { MMA_HALF, MMA_I8, MMA_F8, MMA_SCALED } MmaInput;

typedef struct MmaType {
    const char *name;
    int side, k; // the tile is side x side, and sums over k elements
    MmaInput input;
    const char *k_offset; // of a lane's elements of lhs and rhs
} MmaType;

enum { MMA_SCALE_GROUP = 32 }; // the elements along k that share a scale

// In either case: the JSON form writes `F32_16x16x16_F16`, and the dialect `f32_16x16x16_f16`.
// NULL, after an error on cx->op, if there is none of that name.
const MmaType *require_mma_type(Infer *cx, Str name);

// The offsets are expressions of `lane`, and of `gpr`, which counts a thread's elements.

// Along m in lhs, and along n in rhs and acc.
Sequence mma_row_sequence(const MmaType *type);
// Along m in acc.
Sequence mma_sum_sequence(const MmaType *type);
// Along k in lhs and rhs.
Sequence mma_k_sequence(const MmaType *type);
// Along k in the scales.
Sequence mma_scale_sequence(const MmaType *type);
