// Lowers size expressions to straight-line code over 64-bit integers, with value numbering.
#pragma once

#include "dim/dim.h"
#include "support/array.h"
#include "support/map.h"

typedef enum Opcode {
    // Leaves
    STEP_CONSTANT,
    STEP_DIMENSION, // axis `number` of input `a`
    STEP_VALUE,     // the one element of input `a`
    // Integers from the steps `a` and `b`
    STEP_ADD,
    STEP_SUB,
    STEP_MUL,
    STEP_FLOOR_DIV, // never by 0
    STEP_MIN,
    STEP_MAX,
    // Booleans from `a` and `b`
    STEP_EQ,
    STEP_NE,
    STEP_LE,
    STEP_AND,
    STEP_OR,
    // `a` if `condition` else `b`
    STEP_SELECT,
    STEP_KIND_COUNT,
} Opcode;

// Operands are the indices of earlier steps.
typedef struct ProgramStep {
    Opcode kind;
    int a, b, condition;
    int64_t number;
} ProgramStep;

typedef Array(ProgramStep) ProgramSteps;

// In place of a step, for an expression that cannot be computed from the leaves.
enum { NO_STEP = -1 };

typedef struct Lowering {
    Arena *arena;
    DimTable *dims;
    // May be NULL. Whether the caller has an expression's value already, so that it need not be
    // computed. It then gets a STEP_VALUE whose `number` is the expression.
    bool (*is_at_hand)(void *argument, Dim dim);
    void *argument;
    ProgramSteps steps;
    Map indices; // by ProgramStep
    Map lowered; // an index by Dim
} Lowering;

// Each returns the index of a step. An operand that is NO_STEP gives NO_STEP.
int lower_step(Lowering *lowering, ProgramStep step);
int lower_dim(Lowering *lowering, Dim dim);

static inline int lower_constant(Lowering *lowering, int64_t number) {
    return lower_step(lowering, (ProgramStep){STEP_CONSTANT, .number = number});
}

static inline int lower_binary(Lowering *lowering, Opcode kind, int a, int b) {
    return lower_step(lowering, (ProgramStep){kind, a, b});
}

// Records `step` as the value of the expression, unless it has one already.
void lower_as(Lowering *lowering, Dim dim, int step);
