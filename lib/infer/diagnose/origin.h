// Provenance of a size: the ops that computed it, back to the inputs.
//
// Inference records nothing for this. The walk probes each op on the way (probe.h), to learn
// whether it forwards the size or computes it, and from what. Equal formulas are the same size, but
// equal numbers may be a coincidence, so the walk stops where a probe is inconclusive.
#pragma once

#include "infer/diagnose/probe.h"

// An axis of a value, or an element of one whose contents are known.
typedef struct SizePlace {
    const Value *value;
    const Scope *scope; // tells one call of a function from another
    Dim size;
    int index; // -1 for the rank
    bool is_element;
} SizePlace;

typedef enum SizeSource {
    FROM_INPUT,
    FROM_CONSTANT,
    FROM_OP,
    FROM_DATA,       // the op's data decides it
    FROM_UNFOLLOWED, // the walk could go no further
} SizeSource;

typedef Array(SizePlace) SizePlaces;

// A pass's own account of a size that it decided, which no rule can be probed for.
typedef struct SizeAccount {
    Str text; // follows the size: "is the cells [0,64) that ..."
    SizePlaces sources;
} SizeAccount;

typedef struct OriginStep {
    SizeSource kind;
    SizePlace place;    // where the size first appears
    SizePlaces sources; // the sizes that the op at `place` computes it from
    int passed;         // how many ops then forwarded it unchanged
    int depth;          // in the tree of steps, which is listed in preorder
    Str account;        // SizeAccount.text, or empty
} OriginStep;

typedef Array(OriginStep) OriginSteps;

typedef struct OriginWalk {
    Infer *cx;
    Arena *arena;     // for the steps
    bool is_underway; // inference is still running, and the size belongs to its current op
    size_t most_steps, most_ops;
} OriginWalk;

// At least one step, and the first is about `place` itself.
OriginSteps trace_origin(const OriginWalk *walk, SizePlace place);
// What is known of the op's operands, as it ran in this scope. They live in the walk's arena.
Probe probe_in_scope(const OriginWalk *walk, const Op *op, const Scope *scope);

// Whether the file states the size: in a constant, or in an op without operands.
static inline bool is_baked(const OriginStep *step) {
    return step->kind == FROM_CONSTANT ||
           (step->kind == FROM_OP && step->place.value->op->inputs.count == 0);
}

// origin_text.c

// "comes from `join` (onnx.Concat), which makes it from past and seq".
void put_origin(Buffer *out, const Infer *cx, const OriginStep *step);
// Notes under the last diagnostic: the first step, and the constants and inputs that it leads to.
void note_origin(Infer *cx, const OriginSteps *steps);
