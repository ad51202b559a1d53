// The control-flow graph of a region with several blocks, and its dominator tree.
#pragma once

#include "rules/context.h"

typedef struct Edge {
    int source, target; // positions of blocks in the region
    int successor;      // its position among the successors of the source's terminator
    Values arguments;   // one for each of the target's inputs
} Edge;

typedef struct FlowBlock {
    const Region *block;
    Array(Edge) entries;      // from earlier blocks
    Array(Edge) back_edges;   // from blocks that it dominates, so it is a loop's header
    int dominator;            // the immediate one; 0 for the first block
    int depth, far_dominator; // in the dominator tree; see set_dominator
    bool is_unavoidable;      // every run that leaves the region goes through it
} FlowBlock;

typedef struct FlowGraph {
    FlowBlock *blocks;
    int count;
} FlowGraph;

// False unless every jump is by an OP_JUMPS op, every block is reachable, and every jump to an
// earlier block is a loop's back edge. MLIR's lowerings of structured control flow are all so.
bool flow_graph_build(Infer *cx, const Region *region, FlowGraph *flow);
// The edge by which a path that ends with `edge` left `dominator`, which must dominate the edge's
// source. NULL if that is not always the same one.
const Edge *flow_edge_leaving(Infer *cx, const FlowGraph *flow, int dominator, const Edge *edge);
