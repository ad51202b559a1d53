// Arithmetic on known values, as the hardware does it for each element type.
#pragma once

#include "rules/contents.h"

typedef enum Fold {
    FOLD_NONE, // the contents are not tracked
    // One operand
    FOLD_CAST, // to the result's element type; floats truncate
    FOLD_NEG,
    FOLD_ABS,
    FOLD_SIGN,
    FOLD_NOT,
    FOLD_FLOOR,
    FOLD_CEIL,
    FOLD_ROUND, // halves to even
    FOLD_SQRT,
    FOLD_RECIPROCAL,
    FOLD_RELU,
    // Two, or more from left to right
    FOLD_ADD,
    FOLD_SUB,
    FOLD_MUL,
    FOLD_DIV, // integers truncate
    FOLD_FLOOR_DIV,
    FOLD_CEIL_DIV,
    FOLD_REM, // the sign of the dividend
    FOLD_MOD, // the sign of the divisor
    FOLD_POW,
    FOLD_MIN,
    FOLD_MAX,
    FOLD_AND,
    FOLD_OR,
    FOLD_XOR,
    FOLD_EQ,
    FOLD_NE,
    FOLD_LT,
    FOLD_LE,
    FOLD_GT,
    FOLD_GE,
    // Three
    FOLD_SELECT, // condition, if true, if false
} Fold;

// `dtype` is the operands'. `b` is ignored by a fold of one operand. Not for CAST or SELECT.
Dim fold_element(Infer *cx, Fold fold, DType dtype, Dim a, Dim b);
Dim cast_element(Infer *cx, Dim element, DType from, DType to);
Dim select_element(Infer *cx, DType dtype, Cond condition, Dim if_true, Dim if_false);

// The largest n such that the type holds every integer from 0 to n.
int64_t largest_exact_integer(const Infer *cx, DType dtype);
// Whether the type holds every integer from 0 to `value`, under a proviso if that is not proved.
bool holds_integers_to(Infer *cx, DType dtype, Dim value);
// The same for `length` elements of a progression.
bool holds_progression(Infer *cx, DType dtype, Progression progression, Dim length);
// The largest magnitude among a formula's coefficients, leaving out its constant term.
int64_t largest_coefficient(const DimTable *dims, Dim formula);

// Folds the op's operands, broadcast as in NumPy, into the contents of result 0, whose type must be
// set. Tracks fills and extremes where individual elements are not known.
void fold_elements(Infer *cx, Fold fold);
// The same for these operands in place of the op's; returns the contents for a result of `type`.
ValueInfo fold_infos(Infer *cx, Fold fold, const ValueInfo *operands, int count, const Type *type);
// Result 0 is the operand reduced over the set of axes, from `initial` if that is not NULL.
void reduce_elements(Infer *cx, Fold fold, int input, uint64_t axes, const ValueInfo *initial);
