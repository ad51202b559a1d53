// MLIR's own dialects, as far as exports and shape arithmetic use them, and what the dialects
// built on MLIR share with them.
#pragma once

#include "infer/control.h"
#include "rules/fold.h"
#include "rules/shapes.h"

extern const Dialect mlir_dialect;

extern const OpRule mlir_func_rules[];
extern const OpRule mlir_arith_rules[];
extern const OpRule mlir_math_rules[];
extern const OpRule mlir_scf_rules[];
extern const OpRule mlir_shape_rules[];
extern const OpRule mlir_tensor_rules[];

// A value's declared type; the unknown type if it has none.
static inline const Type *declared_type(const Infer *cx, const Value *value) {
    return value && value->written ? value->written : cx->nothing.type;
}

static inline const Type *declared_input(const Infer *cx, int input) {
    return declared_type(cx, has_input(cx, input) ? cx->op->inputs.items[input] : NULL);
}

// For an op that needs nothing, and whose results are as written: a terminator, a token.
void infer_as_written(Infer *cx);
// The same for an op that may have an effect: the row's `data` says which, or is NULL.
void infer_effect(Infer *cx);
// The attribute `value`, as result 0.
void infer_constant(Infer *cx);
// Two regions, of which operand 0 picks the first or the second.
void infer_if(Infer *cx);
// Calls the function that the attribute names with the op's operands, and sets the op's results.
void call_function(Infer *cx, const char *attribute);
// The function that `symbol` names. NULL after an error.
const Function *require_function(Infer *cx, const Attr *symbol);

bool require_result_count(Infer *cx, int count);
// The op's region. NULL after an error.
const Region *require_region(Infer *cx, int index);
// Whether one value could have both types. What is unknown in either agrees with anything.
bool types_may_agree(Infer *cx, const Type *a, const Type *b);
// The values are declared with types that the op's operands could have, one for each.
// `what` names the values' owner: "its body".
bool require_like_operands(Infer *cx, Values values, const char *what);
// The operand is a list of `count` integers, or of any static number if that is -1. Returns them,
// or a count of -1 if the rule should stop.
DimList require_int_list(Infer *cx, int input, int count);
// The shape that an operand lists for a result. A size that is not known is a hazard, and is taken
// from the result's written type.
Shape shape_from_operand(Infer *cx, int input, const Type *result);
// A scalar or a tensor of rank 0, whichever the result is written as, that holds `value`.
void set_scalar(Infer *cx, DType dtype, Dim value);
