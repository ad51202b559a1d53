// A kernel's `wave.hyperparameters` and `wave.constraints`, and the expressions that name them.
#pragma once

#include "dialects/wave/index.h"
#include "dialects/wave/tiling.h"

typedef struct Constraints {
    Infer *cx;
    const Attr *hyperparameters, *list; // as written; either may be NULL
    Map parameters_by_name;
    Map missing_parameters; // that have been reported
    DimTable *formulas;     // for offsets, whose symbols are no sizes and stay out of the answer
    Map sequences;          // of the written index mappings read so far

    bool has_hardware; // without it there are no indices, and what follows means nothing
    Tiling tiling;
    bool has_vector_shapes;
    Dim x_dimension;        // the one spread along workgroup axis x; DIM_UNKNOWN for none
    Dim waves_per_block[3]; // DIM_UNKNOWN if nothing gives them
    Str mma_type;           // the default; may be empty
} Constraints;

// Reports what is wrong with them on `function`. `previous` is returned if it has the same
// attributes, and may be NULL.
Constraints *constraints_of(Infer *cx, const Function *function, Constraints *previous);

// Whether it is one of Wave's own, such as `T0` or `_Operand_0`.
bool is_index_symbol(Str name);
// NULL if it is no hyperparameter.
const Attr *hyperparameter(const Constraints *constraints, Str name);
// DIM_UNKNOWN if it is none, or does not come to a number.
Dim hyperparameter_value(Constraints *constraints, Str name);

// These take a `#wave.expr_list`, or any other attribute or NULL, which then has nothing.

int expression_count(const Attr *list);
// Its dims, and then its symbols.
Attrs expression_names(const Attr *list);
// DIM_UNKNOWN unless it is a number, given the hyperparameters.
Dim expression_number(Constraints *constraints, const Attr *list, int index);
// The position of the dim that the expression is; -1 for any other expression.
int expression_dim(const Attr *list, int index);
// For a `#wave.index_mapping`. The size is DIM_UNKNOWN unless it is a number.
Sequence written_sequence(Constraints *constraints, const Attr *mapping);
