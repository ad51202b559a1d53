// What a dialect gives the simplifier, and what it may use to do so. A dialect has one SizeOps,
// which spells size arithmetic in its ops, and a row may have a `rewrite` function for its op.
//
// A rewrite must keep two promises. Where the whole graph runs, it gives the same results. Where
// the graph fails although no input is empty, it still fails. The second is kept by leaving in
// place every op that may be the first to fail: see can_fail_first.
#pragma once

#include "infer/analysis.h"
#include "ir/edit.h"
#include "rules/fold.h"

// Each function inserts ops at the rewriter's point, and returns a value of `type`, a scalar or a
// list of integers. It returns NULL, having inserted nothing, if the dialect has no direct way;
// the simplifier then tries another route. Any but `constant` may be left out.
struct SizeOps {
    // Whether these ops may be put in place of that one. May be NULL.
    bool (*applies_to)(const Graph *graph, const Op *op);
    DType size_dtype;        // that `read_sizes` gives
    bool reads_single_sizes; // no op gives a whole shape
    const char *identity; // an op kind that copies a value, where an output needs an op of its own
    const Value *(*constant)(Rewriter *rw, const Tensor *tensor);
    // The sizes of consecutive axes of a tensor, from `first`.
    const Value *(*read_sizes)(Rewriter *rw, const Value *tensor, int first, const Type *type);
    // Elements of a list, which has the same element type.
    const Value *(*pick)(Rewriter *rw, const Value *list, const int64_t *indices, const Type *type);
    // The same elements, in another element type or else as a scalar or a list of one.
    const Value *(*convert)(Rewriter *rw, const Value *value, const Type *type);
    // FOLD_ADD, FOLD_SUB, FOLD_MUL, FOLD_MIN, FOLD_MAX, or FOLD_DIV of a dividend from 0 up by a
    // divisor from 1 up. Both operands have `type`. A dialect that has `pick` is also given lists,
    // and FOLD_MOD by divisors from 1 up.
    const Value *(*arithmetic)(Rewriter *rw, Fold fold, const Value *a, const Value *b,
                               const Type *type);
    // Lists joined end to end.
    const Value *(*pack)(Rewriter *rw, Values lists, const Type *type);
    // Whether the op's regions may use the values around it.
    bool (*regions_capture)(const Op *op);
    // For a branch of the current op that cannot finish: inserts ops that any runtime loads, and
    // that fail when they run. Returns the branch's new outputs, or none to leave it as it is.
    Values (*failing_outputs)(Rewriter *rw, const Region *branch);
};

// Requirements in the order in which the graph meets them, each once.
typedef struct Premises {
    Array(Cond) required;
    uint32_t *met_before, *met_after; // by op id: how many of them earlier ops have enforced
    Array(Cond) nonempty;             // that each size of each input is at least 1
    Map proofs;
} Premises;

struct Rewriter {
    // As a rule sees it, at the current op, so context.h and contents.h read operands, attributes
    // and results. What they tell holds for every caller and every trip of a loop.
    Infer *cx;
    const Analysis *analysis;
    Graph *graph; // the one that is edited; `cx->graph` has the analysis's tables
    Editor *editor;
    const SizeOps *size_ops;      // of the current op's dialect; may be NULL
    const SizeOps *func_size_ops; // for MLIR's calls and returns, which have none of their own
    Point point;                  // where new ops go: before the current op
    Array(ValueInfo) infos;       // behind `cx->infos`
    Premises premises;
    Array(const Region *) scopes; // the blocks whose values can be used at the point
    size_t first_scope;           // those before this one are hidden by an isolated region
    Map constants;                // by their types and elements
    Array(const Op *) inserted;   // by rewrite_insert, oldest first
    size_t changes;
};

// `analysis` must have been made with Settings.for_rewriting, of the graph as it is now.
Rewriter *rewriter_new(Graph *graph, const Analysis *analysis);
// Makes `op` the current op.
void rewrite_at(Rewriter *rw, const Op *op);
// NULL for an op without a rule, and for one that is newer than the analysis.
const OpRule *rule_of(const Rewriter *rw, const Op *op);

static inline const ValueInfo *info_of(const Rewriter *rw, const Value *value) {
    return value && value->id < rw->infos.count ? &rw->infos.items[value->id] : &rw->cx->nothing;
}

// An op whose name starts so checks an assumption that the graph was simplified under. It must go
// on failing wherever it does, even for an empty input. See transforms/guard.
#define GUARD_PREFIX GRAPH_NOTE_KEY ": "

static inline bool is_guard(const Op *op) {
    return str_starts_with(op->name, GUARD_PREFIX);
}

// Proofs

// Whether some run with no empty input may get as far as this op, and fail there. If not, the op
// may be replaced by any other way to its results. Effects and unknown ops count as failing.
bool can_fail_first(Rewriter *rw, const Op *op);
// Whether the condition holds once the ops before the current one have run. What the op itself
// requires is used too, unless it can fail first.
bool proves(Rewriter *rw, Cond condition);
// Whether every run that completes meets the condition. Later ops may be what enforces it.
bool is_required(const Rewriter *rw, Cond condition);
bool proves_equal(Rewriter *rw, Dim a, Dim b);
// Whether two tensors have the same element type and sizes.
bool proves_same_type(Rewriter *rw, const Value *a, const Value *b);

// Edits. Types are the analysis's.

// Whether the value, which is defined before the point, still exists and is in scope there.
bool is_available(Rewriter *rw, const Value *value);
// An op with one result at the point. It must not be able to fail where the current op would not.
Op *rewrite_insert(Rewriter *rw, const char *kind, Values inputs, const Type *type);
// Records what a new value holds.
void set_value_info(Rewriter *rw, const Value *value, ValueInfo info);
// The available constant that equals this one, which is remembered if it is the first.
const Value *shared_constant(Rewriter *rw, const Value *constant);
// A constant of a small static type, with elements as in contents.h that are all numbers. NULL if
// the type cannot hold them.
const Value *constant_of(Rewriter *rw, const Type *type, const Dim *elements);
// The same for a list of i64.
const Value *constant_list(Rewriter *rw, const Dim *elements, int count);
// Makes the uses of `old` use an equal value. An op that nothing uses any more is dropped later.
// Returns whether that changed anything.
bool replace_value(Rewriter *rw, const Value *old, const Value *value);
// replace_value for the current op's first result, if the op cannot fail first and the value has
// that result's type.
bool replace_result(Rewriter *rw, const Value *value);
void replace_operand(Rewriter *rw, int index, const Value *value);
