// A graph's stencil ops, checked against their written types and decoded for bounds inference.
#pragma once

#include "dialects/stencil/types.h"
#include "infer/pass.h"

// OpRule.variant.
typedef enum StencilOp {
    STENCIL_OTHER,
    STENCIL_ACCESS,
    STENCIL_APPLY,
    STENCIL_BUFFER,
    STENCIL_CAST,
    STENCIL_COMBINE,
    STENCIL_DYN_ACCESS,
    STENCIL_IN_APPLY, // any other that must stand in an apply
    STENCIL_LOAD,
    STENCIL_STORE,
    STENCIL_SWAP,
} StencilOp;

// A stencil op that has passed its checks, with its attributes decoded.
typedef struct StencilStep {
    const Op *op;
    const struct StencilStep *apply; // the innermost enclosing one
    StencilOp kind;
    int rank; // apply: of its domain
    union {
        const Interval *box; // store, and an apply with `outs`
        // Accesses: offsets for each axis of the operand, and its domain axis unless that is NULL.
        struct {
            const Dim *low, *high, *mapping;
        };
        struct {       // combine
            Dim index; // where it splits
            int axis;
            int pairs, lower_extras; // how many results have two operands, and a lower one only
        };
    };
} StencilStep;

typedef struct Program {
    Infer *cx;
    const UseDef *use_def;
    const Grid **grids;               // by value id; never NULL
    Array(const StencilStep *) steps; // in written order
} Program;

// Reports what is invalid, and leaves it out.
Program program_check(Infer *cx);

static inline const Grid *grid_of(const Program *program, const Value *value) {
    static const Grid none = {GRID_NONE};
    return value ? program->grids[value->id] : &none;
}
