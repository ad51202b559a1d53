// StableHLO's side of `simplify`.
#pragma once

#include "infer/rewrite.h"

extern const SizeOps stablehlo_size_ops;

// rewrites.c: ops that change nothing. Each function is a row's `rewrite`.

void rewrite_copy(Rewriter *rw); // an op that copies its first operand if the types agree
void rewrite_broadcast(Rewriter *rw);
void rewrite_transposition(Rewriter *rw);
void rewrite_padding(Rewriter *rw);
void rewrite_static_reshape(Rewriter *rw);

// static_forms.c: dynamic ops whose shape operands are known. Likewise.

void rewrite_dynamic_broadcast(Rewriter *rw);
void rewrite_dynamic_reshape(Rewriter *rw);
void rewrite_dynamic_iota(Rewriter *rw);
void rewrite_real_dynamic_slice(Rewriter *rw);
void rewrite_dynamic_pad(Rewriter *rw);
void rewrite_dynamic_gather(Rewriter *rw);
void rewrite_dynamic_conv(Rewriter *rw);

// static_calls.c
void rewrite_custom_call(Rewriter *rw);

// What those files share

// The elements of an operand if all are numbers; otherwise `count` is -1.
DimList known_numbers(Rewriter *rw, int input);
// Whether the types that are written for the current op's results have no `?`.
bool has_static_results(const Rewriter *rw);
// Puts an op of another kind in the place of the current one, with its first `operands` operands.
Op *recast(Rewriter *rw, const char *kind, int operands);
void set_int_attr(Rewriter *rw, const Op *op, const char *name, int64_t number);
void set_list_attr(Rewriter *rw, const Op *op, const char *name, DimList list);
// `padding`, from the low and the high amount of each axis in turn.
void set_padding_attr(Rewriter *rw, const Op *op, DimList amounts);
