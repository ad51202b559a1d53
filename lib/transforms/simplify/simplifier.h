// What the files behind simplify.h share. A round analyses the graph and walks it twice. The first
// walk folds and shares values; the second also builds sizes anew where that takes fewer ops.
#pragma once

#include "infer/driver.h"
#include "infer/rewrite.h"

// The state of one walk. Its tables hold only values defined before the current op.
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

static inline bool is_at_identity(const Rewriter *rw) {
    return rw->size_ops && rw->size_ops->identity &&
           str_is(rw->cx->op->kind->name, rw->size_ops->identity);
}

// A round deals with whole chains, so real graphs need two or three.
enum { MOST_ROUNDS = 16 };

// simplify.c

// Analyses the graph for a round. NULL if that finds an error, which is possible once a branch
// that always fails has been inlined.
Rewriter *start_round(Graph *graph, const RuleIndex *rules, Settings settings);
void walk_graph(Rewriter *rw, bool rebuilds);

// assertions.c

// The analysis assumes the entry function's assertions, so folding would make their conditions
// `true`. This hides from the rewriter the known contents of every value that a condition is
// computed from, unless constants and written types alone decide it.
void forget_asserted_values(Rewriter *rw);

// walk.c

void simplify_function(Simplifier *s, const Function *function);
// Replaces each small constant by an earlier equal one, or else offers it to later ones.
void share_constants(Simplifier *s, Values constants);

// branches.c

// If the op always takes one branch, moves that branch's ops before it, and erases it.
bool inline_decided_branch(Simplifier *s, const Op *op);
// Replaces a branch that cannot finish by one that fails when it runs. A runtime may check every
// branch as it loads a model, and would refuse the original.
void make_branch_fail(Simplifier *s, const Op *op, const Region *branch);

// sources.c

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
// fold.c

// Replaces a result of the current op by a constant, or by an earlier value with its formulas.
bool fold_result(Simplifier *s, const Value *result);

// equal_ops.c

// An earlier op that gives the same results as the current one. If there is none, returns NULL and
// remembers the current op.
const Op *find_equal_op(Simplifier *s);

// build.c

// A route that takes more ops than MOST_NEW_OPS is given up.
enum { ROUTE_COUNT = 8, MOST_NEW_OPS = 24 };

// Inserts ops that give a scalar or a list of these formulas. `route`, below ROUTE_COUNT, chooses
// the method for the final op. NULL if it does not apply; unused ops may then be left behind.
const Value *build_by_route(Simplifier *s, int route, const Type *type, const Dim *elements);
// An available value with these formulas, or else one built by the first route that applies.
const Value *build_sizes(Simplifier *s, const Type *type, const Dim *elements);
// Records what a new value holds, so that later ones can share it. `value` may be NULL.
const Value *holding(Simplifier *s, const Value *value, const Dim *elements);

static inline DimList sizes_of(const Simplifier *s, const Value *tensor) {
    Shape shape = info_of(s->rw, tensor)->type->shape;
    return (DimList){shape.rank, shape.dims};
}

static inline Dim first_formula(DimList list) {
    int at = 0;
    while (at < list.count - 1 && dim_is_int(list.at[at]))
        at++;
    return list.at[at];
}

// lists.c: two routes.

const Value *adjust_a_shape(Simplifier *s, const Type *type, DimList wanted);
const Value *pad_to_multiples(Simplifier *s, const Type *type, DimList wanted);

// rebuild.c

// Computes the current op's result from other values, if that frees more ops than it takes.
bool rebuild_result(Simplifier *s);

// local_functions.c
void drop_uncalled_local_functions(Graph *graph);

// dead.c

bool is_unused(Rewriter *rw, const Op *op);
// Whether the op may be erased once nothing uses its results.
bool may_drop(Simplifier *s, const Op *op);
// Erases the op if it is dead, and then those that only it used.
void drop_chain(Simplifier *s, const Op *op);
// Erases the dead ops and constants of a function's body.
void drop_dead_code(Simplifier *s, const Region *block);
