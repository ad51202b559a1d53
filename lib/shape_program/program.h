// A shape program computes the shapes of chosen values from the shapes of a graph's inputs. It is
// straight-line code over 64-bit integers (lower.h), which is emitted as C, MLIR or ONNX.
#pragma once

#include "infer/analysis.h"
#include "shape_program/lower.h"

// What every emitter gives in place of a size that has no formula.
enum { NO_FORMULA = -1 };

typedef struct ProgramInput {
    Str name;
    const Type *type;
    bool gives_shape, gives_value; // to a step that is used
} ProgramInput;

typedef struct ProgramResult {
    Str name;
    const Type *type;
    int rank; // RANK_UNKNOWN also for a value that is no tensor
    int *sizes;
} ProgramResult;

// A precondition of the results.
typedef struct ProgramCheck {
    Str text;
    int step; // a boolean; -1 if input shapes do not decide it
} ProgramCheck;

typedef struct ShapeProgram {
    const Graph *graph;
    Str name;
    Array(ProgramInput) inputs;
    ProgramSteps steps;
    bool *is_used; // by step
    Array(ProgramResult) results;
    Array(ProgramCheck) checks;
    Array(Str) notes; // a sentence for each size that has no formula
} ShapeProgram;

// With `evaluates_checks`, their steps count as used.
ShapeProgram shape_program(const Analysis *analysis, Values results, Str name,
                           bool evaluates_checks);

static inline bool step_is_boolean(const ProgramStep *step) {
    return step->kind >= STEP_EQ && step->kind <= STEP_OR;
}

// Without MLIR's `%`.
static inline Str plain_name(const Value *value) {
    return str_slice(value->name, str_starts_with(value->name, "%"), value->name.size);
}

// Identifiers for users' names, in C and in MLIR. Different calls give different ones.
Str unique_identifier(Arena *arena, Map *taken, Str name);
// The results' formulas, the checks and the notes, a line each, after `prefix`.
void put_program_summary(Buffer *out, const ShapeProgram *program, const char *prefix);

void emit_mlir(Buffer *out, const ShapeProgram *program);
void emit_onnx(Buffer *out, const ShapeProgram *program);
void emit_c(Buffer *out, const ShapeProgram *program);
