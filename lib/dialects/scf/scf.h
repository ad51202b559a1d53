// Structured control flow, and the counted loops that the affine dialect shares with it.
#pragma once

#include "dialects/mlir/mlir.h"
#include "formats/mlir/syntax.h"

extern const Dialect scf_dialect;
extern const MlirSyntax scf_syntax;

// An induction variable goes from `lower` by `step` to before `upper`.
typedef struct Induction {
    Dim lower, upper, step;
} Induction;

// DIM_UNKNOWN unless the step is known to be positive.
Dim induction_trip_count(Infer *cx, Induction induction);
// The variable on any trip of the loop, with the fact that it is below `upper`.
ValueInfo induction_variable(Infer *cx, const Type *type, Induction induction);

// The op's region is a loop's body, which takes `count` induction variables and then the operands
// from `first_carried` on. Each trip yields the next carried values, and the last yields the
// results.
void infer_sequential_loop(Infer *cx, const Induction *inductions, int count, int first_carried);
// The same for trips that do not depend on one another: each gets the operands from `first_shared`
// on as they are. Sets no result.
void infer_parallel_loop(Infer *cx, const Induction *inductions, int count, int first_shared);

void infer_while(Infer *cx);
