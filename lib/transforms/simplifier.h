// What the files behind simplify.h share. A round analyses the graph and walks it twice. The first
// walk folds and shares values; the second also builds sizes anew where that takes fewer ops.
#pragma once

#include "infer/driver.h"
#include "infer/rewrite.h"

// The state of one walk. Its tables hold only what stands before the current op.
typedef struct Simplifier {
    Rewriter *rw;
    bool rebuilds;
    Map ops;                        // by kind, operands and attributes
    Map lists;                      // small integer tensors, by type and elements
    Map holders;                    // by formula: scalars and lists that have it as an element
    Map carriers;                   // by formula: tensors that have it as a size
    Map shapes;                     // tensors, by their sizes
    Buffer key;                     // scratch space
    Array(const Op *) ops_to_check; // likewise
    bool *is_data; // by value id, for the analysed ones: it depends on an input's elements
} Simplifier;

static inline bool is_data(const Simplifier *s, const Value *value) {
    return value && value->id < s->rw->analysis->graph->value_count && s->is_data[value->id];
}

// A round deals with whole chains, so real graphs need two or three.
enum { MOST_ROUNDS = 16 };

// simplify.c

// Analyses the graph for a round. NULL if that finds an error, as it may once a decided branch
// stands in the open.
Rewriter *start_round(Graph *graph, const RuleIndex *rules, Settings settings);
void walk_graph(Rewriter *rw, bool rebuilds);

// simplify_walk.c
void simplify_function(Simplifier *s, const Function *function);

// simplify_values.c

// The elements of a small tensor of integers or booleans if each has a formula; else `at` is NULL.
DimList formulas_of(Rewriter *rw, const Value *value);
// Enters a value in the tables, as a source of the sizes that it holds or has.
void offer_value(Simplifier *s, const Value *value);
// An available value of this type and these elements, or NULL.
const Value *find_list(Simplifier *s, const Type *type, const Dim *elements);

typedef struct Sources {
    const Value *items[8]; // earliest first
    int count;
} Sources;

// The available values in `holders` or `carriers` for a formula.
Sources sources_of(Simplifier *s, const Map *table, Dim formula);
// An available tensor with exactly these sizes, or NULL.
const Value *find_shape(Simplifier *s, DimList sizes);
// Replaces a result of the current op by a constant, or by an earlier value with its formulas.
bool fold_result(Simplifier *s, const Value *result);
// An earlier op that gives the same results as the current one. Without one, NULL, and the current
// op is remembered.
const Op *find_equal_op(Simplifier *s);

// simplify_build.c

// Computes the current op's result from other values, if that frees more ops than it takes.
bool rebuild_result(Simplifier *s);

// simplify_dead.c

bool is_unused(Rewriter *rw, const Op *op);
// Whether the op may be erased once nothing uses its results.
bool may_drop(Simplifier *s, const Op *op);
// Erases the op if it is dead, and then those that only it used.
void drop_chain(Simplifier *s, const Op *op);
// Erases the dead ops and constants of a function's body.
void drop_dead_code(Simplifier *s, const Region *block);
