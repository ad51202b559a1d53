// What Triton's rules and its pass both know of the ops.
#pragma once

#include "dialects/triton/triton.h"

// OpRule.variant: how the op's encodings are related. relations.c has a check for each.
typedef enum TritonOp {
    TRITON_FOREIGN, // an op of another dialect
    TRITON_FREE,    // its tensors may have any encodings
    TRITON_SAME,    // all have one
    TRITON_CONVERT,
    TRITON_DOT,
    TRITON_WARP_GROUP_DOT,
    TRITON_REDUCE,
    TRITON_EXPAND_DIMS,
    TRITON_TRANS,
    TRITON_RESHAPE,
    TRITON_JOIN,
    TRITON_SPLIT,
    TRITON_GATHER,
    TRITON_FP4_TO_FP,
    TRITON_IN_THREAD,
    TRITON_SAME_THREADS,
    TRITON_EXTRACT_SLICE,
    TRITON_SUBSLICE,
    TRITON_PACKED_LOAD,
    TRITON_WARP_SPECIALIZE,
    TRITON_RETURN,
    TRITON_OP_COUNT,
} TritonOp;
