// What encoding.c and tiles.c share. tiles.c has a row for each encoding that describes a tile: the
// elements that one block's threads hold before they start to repeat the pattern. encoding.c reads
// parameters for it, and fits the tile to the tensor.
#pragma once

#include "dialects/triton/encoding.h"
#include "rules/message.h"

// Functions that take a Builder continue after a failure, with harmless numbers, so that an
// encoding's function needs no error checks between its steps.
typedef struct Builder {
    Infer *cx;
    const Attr *encoding;
    Layout *layout;
    int rank;
    PerAxis shape; // logarithms
    PerAxis order; // the axes along which the tile repeats, first to last
    // A dot operand is split along K where its parent is split over blocks along that axis.
    // Otherwise those blocks hold copies.
    bool splits_k;
    bool has_failed;
    Str problem; // empty if the encoding is sound, but its layout is not known here
} Builder;

// What a `dot_op` adds to its parent, which is then the builder's encoding.
typedef struct DotOperand {
    int index;       // 0 for A, 1 for B
    int k, other;    // axes: the summed one, and A's rows or B's columns
    int64_t k_width; // 0 if it is not given
} DotOperand;

typedef struct TileEncoding {
    const char *name;
    void (*build)(Builder *builder);
    void (*build_operand)(Builder *builder, const DotOperand *operand);
    bool is_matrix; // it has rows and columns
} TileEncoding;

// NULL if there is no row for it.
const TileEncoding *find_tile_encoding(const Attr *encoding);

void builder_refuse(Builder *builder, Message problem);
#define refuse(builder, ...) builder_refuse(builder, MESSAGE(__VA_ARGS__))
// Refuses the layout as too large unless `fits`.
void builder_check_room(Builder *builder, bool fits);

// These read a parameter, and return logarithms.

int builder_log(Builder *builder, const char *name, int64_t size);
int builder_size(Builder *builder, const char *name);
PerAxis builder_sizes(Builder *builder, const char *name, int count);
// A permutation of the axes.
PerAxis builder_order(Builder *builder, const char *name);
// From a dictionary with a list of bases for some of `register`, `lane`, `warp` and `block`.
void builder_bases(Builder *builder, const Attr *dictionary, Layout *layout);

static inline void builder_repeat(Builder *builder, Level level, int axis, int bits) {
    builder_check_room(builder, layout_repeat(builder->layout, level, axis, bits));
}

// Repeats the tile in registers until the axis has this many bits.
static inline void builder_reach(Builder *builder, int axis, int bits) {
    builder_repeat(builder, LEVEL_REGISTER, axis, bits - builder->layout->bits.at[axis]);
}
