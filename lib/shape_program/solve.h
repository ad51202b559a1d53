// Solves for a graph's symbols, given the sizes of its inputs. With inputs of `[past]` and
// `[past + seq]`, seq is the second size less the first.
#pragma once

#include "infer/analysis.h"
#include "shape_program/lower.h"

// A number that a shape program is given: an input's dimension, or a scalar input's value.
typedef struct Given {
    int input, axis; // the axis is -1 for a value
    Dim declared;    // in the graph's symbols
    Dim symbol;      // a hidden symbol for the number
} Given;

typedef struct Solution {
    DimTable *dims;
    Array(Given) givens;
    int first_given; // the index of the first given's symbol; the graph's own come before it
    Dim *values;     // of the graph's symbols in terms of the givens'; DIM_UNKNOWN if unsolved
} Solution;

Solution solve_inputs(const Analysis *analysis, Values inputs);
// Makes each given a leaf, which stands for its symbol and for its declared size.
void lower_givens(const Solution *solution, Lowering *lowering);

// An expression or a condition in terms of the givens, as far as its symbols are solved.
static inline Dim in_givens(const Solution *solution, Dim dim) {
    return dim_substitute(solution->dims, dim, solution->values, solution->first_given);
}
