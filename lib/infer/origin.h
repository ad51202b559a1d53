// Why a size is what it is: the ops that made it, back to the inputs.
//
// Inference records nothing for this. The walk reads it off the finished types: an op that has the
// size in an operand only passes it on, and any other made it from sizes of its operands.
#pragma once

#include "infer/analysis.h"

// An axis of a value, or an element of one whose contents are known.
typedef struct SizePlace {
    const Value *value;
    Dim size;
    int index;
    bool is_element;
} SizePlace;

typedef enum SizeSource {
    FROM_INPUT,
    FROM_CONSTANT,
    FROM_OP,
    FROM_DATA,       // the op's data decides it
    FROM_UNFOLLOWED, // it comes from further back than the walk goes
} SizeSource;

enum { MOST_SOURCES = 4 };

typedef struct OriginStep {
    SizeSource kind;
    SizePlace place; // where the size first appears
    int passed;      // ops that it then went through unchanged
    int depth;       // the steps for its sources follow it, one deeper
    int source_count;
    SizePlace sources[MOST_SOURCES];
} OriginStep;

typedef Array(OriginStep) OriginSteps;

typedef struct OriginWalk {
    Infer *cx;
    Arena *arena;     // for the steps
    bool is_underway; // inference has not finished, and the question is about its current place
    size_t most_steps, most_ops;
} OriginWalk;

// At least one step, and the first is about `place` itself.
OriginSteps trace_origin(const OriginWalk *walk, SizePlace place);
// "comes from `join` (onnx.Concat), which makes it from past and seq".
void put_origin(Buffer *out, const Infer *cx, const OriginStep *step);

// The elements of a value that are known one by one, or its fill. Allocates nothing twice.
DimList known_elements(Infer *cx, const ValueInfo *info);
