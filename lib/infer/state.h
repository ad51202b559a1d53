// What the files of the driver share, and rules do not see.
#pragma once

#include "dim/node.h"
#include "infer/driver.h"
#include "infer/passes/trace.h"
#include "rules/contents.h"
#include "rules/require.h"

// The driver's current place in the graph.
typedef struct Position {
    const Scope *scope;
    Cond guard;      // the condition under which this place is reached; may be DIM_UNKNOWN
    int first_local; // symbols from this index on are local to the enclosing branch or loop
    size_t depth;
    bool is_dead_end;  // an op here must fail, so no run that completes gets here
    bool is_in_branch; // inside a branch that a run may avoid, even if `guard` is unknown
    bool is_in_case;   // an operand is taken to have one of its several ranks; see control/cases.h
} Position;

// A value's type or an op's verdict, held back until its Trial is accepted.
typedef struct Finding {
    const Value *value;
    const Op *op;
    const Scope *scope;
    ValueInfo info;
    Verdict verdict;
    Branches branches;
} Finding;

// An ONNX call that leaves out inputs or passes graphs.
typedef struct CallSite {
    const Op *op;
    Map absent; // the function's inputs that it leaves out, by value id
    Array(const Region *) regions_used;
} CallSite;

typedef struct FunctionState {
    bool is_active, was_called, was_cut_short, is_done_as_written;
} FunctionState;

// A value whose declared type seemed, at its definition, to differ from the inferred one.
typedef struct StaleSuspect {
    const Value *value;
    const Type *inferred;
    Cond facts; // that hold there
} StaleSuspect;

typedef struct Prober Prober;

// numbering.c
typedef struct Numbering {
    Map sizes;       // data symbols, by what decides them
    size_t op_run;   // `ops_run` when the last one was asked for
    int sizes_of_op; // how many that op has asked for
} Numbering;

typedef struct AssumedProviso {
    const Proviso *proviso;
    const Op *op; // the first that depends on it
} AssumedProviso;

struct Driver {
    Analysis *analysis;
    const Settings *settings;
    Position position;
    Verdict verdict; // of the current op so far
    int facts_of_op; // how many it has added
    bool is_in_pass;
    bool was_dead_end;       // the region that was analysed last cannot run to its end
    int first_branch_symbol; // while branches are joined: the first that was made inside them

    int trial_depth;
    uint64_t rollbacks;
    Array(Finding) findings;

    size_t ops_run, most_ops_run; // past the most, calls and loops are no longer followed
    FunctionState *functions;
    Map calls;
    Array(Dim) bindings; // scratch space for control/induction.c, by symbol index
    Numbering numbering;
    CallSite *call_site;               // of the function being analysed; NULL for a plain call
    bool has_followed_jumps;           // some block's arguments were taken from jumps to it
    bool has_cases;                    // some value has been given cases
    int nested_splits;                 // operands that are being split into their cases
    Array(const Region *) regions_run; // by the ops under way

    Map provisos; // all that were made, by their contents
    Array(AssumedProviso) assumed_provisos;

    bool gathers_assertions;
    Requirements assertions;
    bool has_overridable_inputs;
    bool *is_traced; // by value id: searched already for an overridable input
    Array(StaleSuspect) suspects;
    bool *is_tainted;      // by value id: it depends on an op with an error
    const Op *last_failed; // at the top level; the array above is filled in up to this op
    bool was_reported;     // the last diagnostic was kept, so details may be added to it

    Prober *prober;  // made on first use; see diagnose/probe.h
    Map origins;     // diagnose/origin.c's steps so far, by place
    bool is_scratch; // this analysis only serves another's probes
};

struct RuleIndex {
    const Registry *registry;
    Map rows_by_name;
};

// driver.c
// An analysis of the same graph in which nothing has run, for trying single ops.
Infer *start_scratch_analysis(const Infer *cx);

// rule_index.c
const KindRule *choose_rules(Infer *cx, const RuleIndex *index);
void warn_of_unknown_ops(Infer *cx, const RuleIndex *index);

// op.c
// Analyses one op whose operands' infos are in place, sets its results' and returns its verdict.
Verdict infer_op(Infer *cx, const Op *op);

// provisos.c
// After an op's rule: assumes the provisos that its shapes or requirements rest on, and passes its
// operands' on to the contents of its results.
void settle_provisos(Infer *cx, bool has_required);
// Appends the assumed provisos to `assumes`.
void state_provisos(Infer *cx);

// element_types.c
void check_operand_types(Infer *cx, const TypeConstraints *constraints);
void check_result_type(Infer *cx, const TypeConstraints *constraints);

// region.c
// Stops after `last`, and weakens `*all` by each op's verdict. Either may be NULL.
void run_block(Infer *cx, const Region *block, ValueInfos arguments, const Op *last, Verdict *all);
// Analyses a region at driver->position, and leaves the current op as it was.
ValueInfos run_region(Infer *cx, const Region *region, ValueInfos arguments, Verdict *verdict);
void weaken_verdict(Infer *cx, Verdict *verdict, Verdict by);
// Adapts a verdict on nested ops for the enclosing op, which cannot see symbols from `first_local`.
Verdict verdict_from_outside(Infer *cx, Verdict verdict, int first_local);

static inline const Dialect *current_dialect(const Infer *cx) {
    return cx->driver->analysis->rules[cx->op->kind->id].dialect;
}

// results.c

// A checkpoint for work that may be rolled back, such as one try at a loop's body.
typedef struct Trial {
    size_t findings, requirements, assumptions, diagnostics, suspects;
    int symbols;
    Verdict verdict;
    bool failed, is_dead_end;
    const Work *work; // of the current op so far; NULL if it is not traced
} Trial;

Trial trial_begin(Infer *cx);
void trial_accept(Infer *cx);
void trial_discard(Infer *cx, const Trial *trial);
void record_finding(Infer *cx, const Finding *finding);
// Adds to `requires` or `assumes`, under the condition of reaching the current place.
void record_condition(Infer *cx, Requirements *list, Cond condition);
void tidy_conditions(Infer *cx, Requirements *list);
// The last step: simplifies long piecewise sizes under the graph's requirements.
void simplify_final_shapes(Infer *cx);

// diagnose/conflicts.c
// These facts, and all the conditions of the list.
Cond facts_of_requirements(DimTable *dims, Cond facts, const Requirements *list);
void report_conflicting_requirements(Infer *cx);
// For an op that has just failed: whether an op that it depends on failed before it.
bool follows_from_an_error(Infer *cx);

// diagnose/pinned.c
void warn_of_pinned_axes(Infer *cx);

// inputs.c
// Applies the settings, and returns the entry function's arguments.
ValueInfos entry_arguments(Infer *cx);
// Brings them up to date with what has been assumed.
void refresh_arguments(Infer *cx, ValueInfos arguments);
// A written type, with a new symbol named after the value for each dimension that it leaves open.
const Type *type_with_symbols(Infer *cx, const Value *value, const Type *type, SymbolOrigin origin);

// written.c
// A value's written type, without the sizes that are stale or name hidden symbols; never NULL.
const Type *usable_written_type(Infer *cx, const Value *value);
// Whether the sizes declared for the results of an op without a rule may be stale.
bool doubts_declared_sizes(const Infer *cx, const Op *op);
// Applies a result's written type where it is binding (MLIR), and otherwise only checks it.
void meet_written_type(Infer *cx, int output);
// Warns if an input of one of cx->op's regions is declared as what it cannot be.
void check_declared_input(Infer *cx, const Value *input, const Type *given);
// Once `requires` is complete: warns of the declared types that still differ under it.
void warn_of_stale_types(Infer *cx);
// If a result is unranked or has a symbol from `first_symbol` on, notes which overridable inputs
// (those with a default) it depends on.
void note_overridable_inputs(Infer *cx, int first_symbol);

// control/branch.c
// Moves the position to a place that is reached only under the condition.
void enter_condition(Infer *cx, Cond condition);

// control/cases.c
// infer_op for cx->op, some of whose operands have cases. The operands' facts are in force.
Verdict infer_op_by_cases(Infer *cx, const Op *op);
// Drops from each value the cases that the graph's requirements rule out.
void prune_value_cases(Infer *cx);

// control/flags.c
// Gives a symbol to each input of the entry function whose value chooses a branch.
void name_flags(Infer *cx, ValueInfos arguments);

// control/call_site.c
// For cx->op, which calls the function; NULL if it is a plain call.
CallSite *call_site_of(Infer *cx, const Function *function);
// A copy of an op of the function, with the same id, as driver->call_site makes it.
const Op *op_as_called(Infer *cx, const Op *written);

// control/call.c
void analyze_uncalled_functions(Infer *cx);
