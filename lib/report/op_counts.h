// How many ops of each kind a graph had before a change, and has after it.
#pragma once

#include "ir/graph.h"
#include "support/buffer.h"

typedef struct OpCounts {
    size_t *by_kind; // by kind id
    size_t kinds, total, in_loops;
} OpCounts;

OpCounts count_ops(const Graph *graph);
// A table for people, of the kinds whose counts changed most, and of the totals.
void write_op_counts(Buffer *out, const Graph *graph, OpCounts before, OpCounts after);
