// What the `thread_shapes` pass finds, for Wave's MLIR dialect and for the JSON form alike.
#pragma once

#include "rules/context.h"

// The elements of one dimension that a thread holds.
typedef struct Sequence {
    Str offset; // an expression; empty for 0, and "?" if it is not known
    int64_t size;
    Dim stride;
} Sequence;

#define ONE_ELEMENT ((Sequence){.size = 1, .stride = 1})

// A sequence for each of a value's dimensions.
typedef struct Index {
    Shape names;
    const Sequence *sequences;
} Index;

// An operand of a binary op in the JSON form that is repeated along one dimension.
typedef struct Broadcast {
    const Op *op;
    int operand;
    Dim along;
    int64_t size;
} Broadcast;

typedef struct Holding {
    const Index *index; // NULL if it is not known
    int64_t elements;   // the dialect's elements per thread; 0 if that is not known
    bool is_refused;    // an error left it without an index
} Holding;

typedef struct ThreadShapes {
    Infer *cx;
    Holding *holdings; // by value id
    Array(Broadcast) broadcasts;
    Map indices, offsets; // those made so far, since most values share theirs
} ThreadShapes;

// `a + b`, for two offsets.
Str offset_sum(ThreadShapes *shapes, Str a, Str b);
// Copies the sequences.
void set_index(ThreadShapes *shapes, const Value *value, Shape names, const Sequence *sequences);
// `{M: 1, N: 4}`.
void put_thread_shape(Buffer *out, DimTable *dims, Index index);

// These fill in the holdings.
void analyze_json_kernel(ThreadShapes *shapes);
void analyze_dialect_kernels(ThreadShapes *shapes);
