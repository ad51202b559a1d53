// What inference found, for passes to add to and for writers to print.
#pragma once

#include "rules/context.h"

// The region or call that a value was analysed in. NULL is the entry function's top level.
typedef struct Scope {
    const struct Scope *parent;
    const Op *op; // NULL for a function analysed from its written types
    Str name;     // of the region or function
} Scope;

typedef struct ValueResult {
    const Value *value; // NULL if nothing reached it
    const Type *type;
    Contents *contents;
    const Scope *scope;
    struct ValueResult *next; // another type that it has, for other callers
} ValueResult;

// What keeps an op from being safe, mildest first. An unused op that can only trap may be removed.
typedef enum Hazard { HAZARD_TRAP, HAZARD_UNKNOWN, HAZARD_EFFECT } Hazard;

// COND_TRUE is `always`, COND_FALSE is `never`, and any other condition is `when`.
typedef struct Verdict {
    Cond when;
    const char *reason; // for `never`
    Hazard hazard;      // the gravest that the op has
} Verdict;

// Of an op that runs one of its regions, such as If, over all callers. Each is a set of
// branch_bit(region index). If `may_start` has one bit, that branch is always taken. A branch that
// may start but not finish fails whenever it is taken. Both are 0 if nothing is known.
typedef struct Branches {
    uint32_t may_start, may_finish;
} Branches;

// Regions from 31 on share the last bit.
static inline uint32_t branch_bit(int region) {
    return UINT32_C(1) << (region < 31 ? region : 31);
}

typedef struct OpResult {
    const Op *op; // NULL if nothing reached it
    const Scope *scope;
    Verdict verdict; // the weakest over all callers
    Branches branches;
} OpResult;

// The rule chosen for one OpKind.
typedef struct KindRule {
    const OpRule *rule; // NULL for an unknown op
    const Dialect *dialect;
    int64_t opset;
    const Function *function; // in place of a rule: the ONNX function that such an op calls
    TypeTies ties;
    const TypeConstraints *constraints; // or NULL
} KindRule;

typedef struct Requirement {
    Cond condition;
    const Op *op;
} Requirement;

typedef Array(Requirement) Requirements;

typedef struct PassResult {
    const Pass *pass;
    const void *result;
} PassResult;

typedef struct Group Group;
struct SizeAccount;

// For values that the answer shows as tensors, but a program writes with a type of their dialect's.
typedef struct Respeller {
    const Type *(*type_of)(const void *state, const Value *value); // NULL for any other value
    const void *state;
    // Optional, for `explain`: says why an axis of such a value has its size, or returns false.
    bool (*account_for)(const void *state, const Value *value, int axis, struct SizeAccount *out);
} Respeller;

// What the options did to one input of the entry function. The outcome is in its ValueResult.
typedef struct GivenInput {
    bool has_shape; // --input
    bool has_value; // --value
} GivenInput;

typedef struct Analysis {
    const Graph *graph;
    ValueResult *values;   // by value id
    OpResult *ops;         // by op id
    const KindRule *rules; // by kind id
    Requirements requirements, assumptions;
    size_t
        proviso_count; // so many of the assumptions, the last ones, only say that sizes fit types
    const GivenInput *given_inputs; // by position among the entry function's inputs
    const struct Step *trace;       // runs the entry function; NULL unless a pass `needs_trace`
    Array(Diagnostic) diagnostics;
    Array(PassResult) finished_passes;
    Array(PassResult) shown_passes; // those of them that the answer includes
    Array(const Group *) groups;
    bool has_groups;     // a pass looked for some
    Respeller respeller; // set by a pass that calls pass_set_type
    Infer *cx;           // for working on after inference
} Analysis;

// The assumptions that a size is not 0, without the provisos.
static inline Requirements nonzero_assumptions(const Analysis *analysis) {
    Requirements list = analysis->assumptions;
    list.count -= analysis->proviso_count;
    return list;
}

static inline const Type *respelled_type(const Analysis *analysis, const Value *value) {
    Respeller respeller = analysis->respeller;
    return value && respeller.type_of ? respeller.type_of(respeller.state, value) : NULL;
}

// For a pass. To report on an op, call pass_at_op first.
Analysis *pass_analysis(Infer *cx);
// Makes `op` the current op, without an error so far. Its operands' infos are those of its last
// analysis. What the pass then requires goes to `requires` and to the op's verdict. With NULL
// there is no current op.
void pass_at_op(Infer *cx, const Op *op);
// After pass_at_op: analyses the op on whatever cx->infos holds for its operands, and leaves no
// trace but its results there. Returns whether they rest on an assumption.
bool pass_try_op(Infer *cx, const Op *op);
// A value that nothing reached stays out of the answer.
void pass_set_type(Infer *cx, const Value *value, const Type *type);

// `loop/body`, `%5/@helper`.
void put_scope(Buffer *out, const Scope *scope);
size_t analysis_count(const Analysis *analysis, Severity severity);
