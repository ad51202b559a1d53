// Regions, branches, loops and calls. Each weakens the op's verdict by those of the ops inside.
#pragma once

#include "rules/context.h"

// Analyses a region of cx->op, and returns its outputs. `runs` is the condition under which it
// runs: COND_TRUE, a condition on sizes, or DIM_UNKNOWN if data decides. Requirements inside reach
// `requires` only under it. Inputs past `arguments.count` take their written types. A region that
// the rule passes over is analysed afterwards from its written types.
ValueInfos infer_region(Infer *cx, const Region *region, ValueInfos arguments, Cond runs);

// `a` where the condition holds and `b` elsewhere. What they disagree on becomes a choice or, if
// the condition is DIM_UNKNOWN, unknown.
ValueInfo info_join(Infer *cx, Cond condition, ValueInfo a, ValueInfo b);
const Type *type_join(Infer *cx, Cond condition, const Type *a, const Type *b);
// dim_choice, or one of the two sizes if it is right in both cases: `1 if n == 1 else n` is `n`.
Dim choose_size(DimTable *dims, Cond condition, Dim a, Dim b);

// The op's regions are alternatives without inputs. Region i runs if `taken[i]`, and exactly one
// does. Sets the op's results.
void infer_branches(Infer *cx, const Cond *taken);

// A size or a counter that the loop carries. The body sees it as `symbol`, and gives `next`.
typedef struct Recurrence {
    Dim symbol, initial, next;
    Dim at_trip; // its closed form at the start of trip loop->trip_symbol; set by solving
    Dim last;    // its value after the loop, if that was found by iterating
} Recurrence;

typedef Array(Recurrence) Recurrences;

// Tells the trace that exactly one of the op's regions runs. infer_branches calls this itself.
void trace_alternatives(Infer *cx);

typedef struct Loop Loop;

struct Loop {
    ValueInfos initial; // the carried values before the first trip
    // Analyses one trip with infer_region, and returns the carried values for the next. It is
    // called until they reach a fixed point, and only the last call's findings are kept.
    ValueInfos (*trip)(Infer *cx, Loop *loop, ValueInfos carried);
    Dim trip_count;   // DIM_UNKNOWN if data decides; `trip` may set it
    void *state;      // for the callbacks
    int first_symbol; // set by infer_loop: symbols from this index on may differ between trips
    Recurrences recurrences; // set by infer_loop

    // Optional, for a loop whose body decides when to stop. With it, carried integers are tracked
    // as induction variables. The rule must then set `starts` and `most_trips`, and `trip` must set
    // `trip_symbol` and `goes_on`. It computes `trip_count` from `goes_on`, in which
    // carried values have been replaced by their closed forms.
    Dim (*count_trips)(Infer *cx, const Loop *loop, Cond goes_on);
    Dim trip_symbol; // the trip's number, from 0
    Cond starts;     // the condition under which there is a first trip
    Dim most_trips;  // the loop's own limit: INT64_MAX for none, DIM_UNKNOWN if data decides
    Cond goes_on;    // the condition, at the end of a trip, under which another follows

    bool is_unrolling; // `trip` is to analyse only the trip `trip_number`
    int trip_number;
};

// Returns the carried values after the loop.
ValueInfos infer_loop(Infer *cx, Loop *loop);
// After infer_loop, for a loop with `count_trips`: if there are only a few trips, follows them one
// by one, and improves `results` and `trip_count`. It leaves nothing else in the answer.
void refine_by_unrolling(Infer *cx, Loop *loop, ValueInfos results);
// After infer_loop: tells the trace how often the body runs, if that is not `trip_count`.
void trace_trip_count(Infer *cx, Dim trips);
// Generalises a type from inside the loop: sizes that differ between trips become unknown.
const Type *type_after_loop(Infer *cx, const Loop *loop, const Type *type);

// Analyses the function for these arguments, and returns its results; its ATTR_REFs are cx->op's
// attributes. Recursion, or a call past the budget, gives unknown results.
ValueInfos infer_call(Infer *cx, const Function *function, ValueInfos arguments);
// Whether one of the op's regions refers to a caller's attribute that is not available, such as a
// default. The op is then marked as not checked, and its rule should stop.
bool lacks_passed_region(Infer *cx);
