// MLIR's own dialects, as far as exports and shape arithmetic use them, and what the dialects
// built on MLIR share with them.
#pragma once

#include "infer/control.h"
#include "rules/fold.h"
#include "rules/shapes.h"

extern const Dialect mlir_dialect;

extern const OpRule mlir_func_rules[];
extern const OpRule mlir_arith_rules[];
extern const OpRule mlir_index_rules[];
extern const OpRule mlir_cf_rules[];
extern const OpRule mlir_ub_rules[];
extern const OpRule mlir_math_rules[];
extern const OpRule mlir_shape_rules[];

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
// Two regions, of which the first runs if the condition holds, and otherwise the second.
void infer_choice(Infer *cx, Cond condition);
// The same with operand 0 as the condition.
void infer_if(Infer *cx);
// One region that always runs, and gives the results.
void infer_inlined(Infer *cx);
// Calls the function that the attribute names with the op's operands, and sets the op's results.
void call_function(Infer *cx, const char *attribute);
// The function that `symbol` names. NULL after an error.
const Function *require_function(Infer *cx, const Attr *symbol);

bool require_result_count(Infer *cx, int count);
// The op's region. NULL after an error.
const Region *require_region(Infer *cx, int index);
// The region must yield `count` values. A region of several blocks is not checked.
bool require_gives(Infer *cx, const Region *region, int count, const char *what);
// The attribute, which may be NULL, as an affine map or set. NULL after an error.
const AffineMap *require_map(Infer *cx, const Attr *attr);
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
// The operand has this shape. False if the rule should stop. `why` becomes a note.
bool require_operand_shape(Infer *cx, int input, Shape shape, const char *why);
// Many ops mix static numbers, in an attribute or a type, with operands: a placeholder or a `?`
// means the next operand. Returns the list with those filled in, and advances `*next` past them.
Shape fill_placeholders(Infer *cx, DimList list, int *next);
// The op must have exactly `next` operands.
bool require_all_taken(Infer *cx, int next);
// How many operands one of the op's groups has, by `operandSegmentSizes`; `absent` without that.
int segment_size(Infer *cx, int group, int absent);
// A scalar or a tensor of rank 0, whichever the result is written as, that holds `value`.
void set_scalar(Infer *cx, DType dtype, Dim value);
