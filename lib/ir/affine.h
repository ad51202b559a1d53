// Affine maps and integer sets, such as `affine_map<(d0, d1)[s0] -> (d0 * 2 + s0, d1)>`.
#pragma once

#include "dim/dim.h"

typedef enum AffineKind {
    AFFINE_CONSTANT,
    AFFINE_ARGUMENT, // a dimension or a symbol; the dimensions are numbered first
    AFFINE_ADD,
    AFFINE_SUB,
    AFFINE_MUL,
    AFFINE_FLOOR_DIV,
    AFFINE_CEIL_DIV,
    AFFINE_MOD,
} AffineKind;

typedef struct AffineNode {
    AffineKind kind;
    int left, right; // earlier nodes
    int64_t value;   // the constant, or the argument's position
} AffineNode;

typedef struct AffineResult {
    int node;
    bool is_equality; // in a set, the constraint is `== 0` and not `>= 0`
} AffineResult;

// A set is a map whose results are its constraints.
typedef struct AffineMap {
    int dim_count, symbol_count, result_count, node_count;
    const AffineNode *nodes;
    const AffineResult *results;
    bool is_set;
    Str text; // as MLIR writes it, with its keyword
} AffineMap;

// Whether the text starts with `affine_map<` or `affine_set<`.
static inline bool affine_is_spelled_by(Str text) {
    return str_starts_with(text, "affine_map<") || str_starts_with(text, "affine_set<");
}

static inline int affine_argument_count(const AffineMap *map) {
    return map->dim_count + map->symbol_count;
}

// The position of the dimension, if this result is a bare one such as `d1`; otherwise -1.
static inline int affine_plain_dim(const AffineMap *map, int result) {
    const AffineNode *node = &map->nodes[map->results[result].node];
    return node->kind == AFFINE_ARGUMENT && node->value < map->dim_count ? (int)node->value : -1;
}

// The map's results at these arguments. MLIR defines a division only for a positive divisor, so
// the condition that all are is returned in `*is_defined`, if that is not NULL.
Dim *affine_apply(Arena *arena, DimTable *dims, const AffineMap *map, const Dim *arguments,
                  Cond *is_defined);
