// Use-def information: the uses of each value, and the parent of each op.
#pragma once

#include "ir/graph.h"

typedef struct Use {
    const Op *op; // for a block's output, the op that holds the block; NULL in a function's body
    int index;    // among the op's inputs, or the block's outputs
    bool is_output;
    struct Use *next;
} Use;

typedef struct OpSite {
    const Op *parent; // NULL in a function's body
    const Region *block;
} OpSite;

typedef struct ValueSite {
    const Value *value; // NULL if no function has a value of this id
    const Op *owner;    // its op, or the op that holds its block; NULL for a function's input
    Use *first_use, *last_use; // in written order
} ValueSite;

typedef struct UseDef {
    Array(const Op *) ops;  // in written order, each before the ops in its regions
    OpSite *op_sites;       // by op id
    ValueSite *value_sites; // by value id
} UseDef;

UseDef *use_def_of(const Graph *graph);

#define value_each_use(use, use_def, value)                                                        \
    for (const Use *use = (use_def)->value_sites[(value)->id].first_use; use; use = use->next)

// NULL past the last, or for an omitted optional value.
static inline const Value *values_at(Values values, int index) {
    return index >= 0 && index < values.count ? values.items[index] : NULL;
}
