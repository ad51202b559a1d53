// How a rule states what its op needs.
//
//     the requirement is   reported as   speculation
//     proved               nothing       `always`, if all are
//     open                 `requires`    `when`, their conjunction
//     unknown              nothing       `never`
//     refuted              an error      `never`
//
// Require only what every run that completes has met: the rest of the rule, and the ops that use
// its results, take it as a fact. For a condition that is merely enough, there is safe_if.
// Functions that return bool return false when the rule should stop.
#pragma once

#include "rules/message.h"

bool require_open(Infer *cx, Cond condition);

static inline bool require_holds(Infer *cx, Cond condition) {
    return condition == COND_TRUE || require_open(cx, condition);
}

// The message is a `shape-mismatch` error, made only if the condition is refuted.
#define require(cx, condition, ...)                                                                \
    (require_holds(cx, condition) ? true : report_error(cx, "shape-mismatch", __VA_ARGS__))

// A size, with where it comes from so that a message can name it.
typedef struct Place {
    Dim size;
    int input; // -1 if it is no operand's axis
    int axis;
    const char *name; // otherwise: "the kernel's channels times the group count"
} Place;

ALWAYS_INLINE Place input_axis(const Infer *cx, int input, int axis) {
    int from_start = axis < 0 ? axis + input_rank(cx, input) : axis;
    return (Place){input_dim(cx, input, axis), input, from_start, NULL};
}

static inline Place named_size(Dim size, const char *name) {
    return (Place){size, -1, 0, name};
}

Dim require_equal_slowly(Infer *cx, Place a, Place b, const char *why);

// These return the size that results, or DIM_UNKNOWN after an error. `why` becomes a note.
ALWAYS_INLINE Dim require_equal(Infer *cx, Place a, Place b, const char *why) {
    return a.size == b.size && dim_is_known(a.size) ? a.size : require_equal_slowly(cx, a, b, why);
}

// Equal, or one of them is 1.
Dim require_broadcast(Infer *cx, Place a, Place b);
// Equal, or `from` is 1.
Dim require_broadcast_to(Infer *cx, Place from, Place to);
// At least 0. `what` names it: "the padded size".
Dim require_size(Infer *cx, Dim size, const char *what);
// Returns the quotient. `divisor` is required to be positive.
Dim require_divisible(Infer *cx, Place size, Dim divisor, const char *divisor_name);

// An operand that is absent or of unknown rank passes, though the op is then not called safe.
bool require_rank(Infer *cx, int input, int rank);
bool require_rank_between(Infer *cx, int input, int min, int max);
// All operands have one rank. False, without an error, if none has a known one.
bool require_same_rank(Infer *cx, int *rank);
// Requires `written` to be in [-rank, rank). False, without an error, if either is not known.
bool require_axis(Infer *cx, Dim written, int rank, int *axis);
// The same for each of a list, without repeats. Bit i of `*set` is axis i.
bool require_axes(Infer *cx, DimList written, int rank, uint64_t *set);

// An unknown element type passes. `classes` is a union of DTypeClass.
bool require_dtype_class(Infer *cx, int input, unsigned classes);
bool require_same_dtype(Infer *cx, int a, int b);

// The op is safe if the condition holds, but may run without it. `reason` is the verdict's if the
// condition is false or unknown: "an index may be out of range". Reasons are static strings.
void safe_if(Infer *cx, Cond condition, const char *reason);
// Makes the op safe only where the arithmetic that computed this operand did not overflow. For a
// rule whose proof of safety relies on the operand's known elements.
void safe_if_no_overflow(Infer *cx, int input);
// These three make the verdict `never`. The op only computes its results, but may fail or be
// undefined on some data:
void may_trap(Infer *cx, const char *reason);
// Running it is observable: it touches memory, draws random numbers, asserts, or may not end:
void has_effect(Infer *cx, const char *reason);
// What it does is not known, so it may do either:
void never_safe(Infer *cx, const char *reason);
// Call this when a rule returns early, with checks skipped, because something was not known.
void not_checked(Infer *cx);

// Every element of the operand must be in [min, max]. That is a requirement if the operand is known
// to attain its extremes, and otherwise only a condition for safety.
void require_indices(Infer *cx, int input, Dim min, Dim max);

// Goes to `assumes`. Only for a size whose 0 means something else: "copy" in ONNX's Reshape, or
// NaN as the divisor of a whole float quotient. False if the analysis may assume nothing; the rule
// must then allow for the 0.
bool assume_nonzero(Infer *cx, Dim size);
// Likewise for a symbol of a graph whose written formulas were derived for sizes of 2 and up.
void assume_traced_size(Infer *cx, Dim symbol);
// The run stops here unless the condition holds; for rows with OP_MAY_ASSERT. False if refuted.
bool assert_that(Infer *cx, Cond condition);
