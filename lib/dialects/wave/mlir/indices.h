// What seeds.c, which says where indices come from, shares with indices.c, which spreads them.
#pragma once

#include "dialects/wave/mlir/kernel.h"

// Along each dimension, the sequence of the highest priority wins, and equal ones must agree.
// Each `mma` has a priority of its own, the first the highest, from PRIORITY_MMA up.
enum { PRIORITY_ABSENT = -1, PRIORITY_TILE, PRIORITY_WRITE, PRIORITY_MMA };

// One dimension of an index.
typedef struct Strand {
    int priority;
    Sequence within;       // the position within the tile
    const DimTiling *tile; // whose workgroup and wave terms the offset has
    bool has_trip;         // and whether it has its loop term
    const Op *conflict;    // where another sequence of this priority met it
} Strand;

struct IndexState {
    // The seed of the highest priority so far, and the dimensions that it covers. The index spreads
    // only to values that have no others.
    int priority;
    Shape covered;
    Strand strands[]; // by axis
};

// With every strand absent.
IndexState *index_state_new(Kernel *kernel, int rank);
// Joins what `state` has for the dimensions `names` into the node. Returns whether that changed it.
bool join_index(Kernel *kernel, const Op *op, Node *node, Shape names, const IndexState *state);

typedef Array(Node *) Nodes;

// Gives the nodes their first indices. Returns those that an mma or a write decided, in the order
// of their priorities.
Nodes seed_indices(Kernel *kernel);
