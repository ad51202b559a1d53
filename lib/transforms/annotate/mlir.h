// Annotating MLIR, where a written type is part of the program. A `?` becomes a number where the
// program stays valid with it, and formulas go in comments.
#pragma once

#include "transforms/interface.h"

// New types that fit together as a whole.
typedef struct Refinement {
    const Type **values;  // by value id; NULL for one that stays
    const Type **results; // likewise, for the results of each function in turn
    bool has_respelled;   // they include the types of the analysis's Respeller
} Refinement;

// If `unassuming` is not NULL, a number is taken only where that analysis has it too.
Refinement refine_mlir_types(Graph *graph, const Analysis *analysis, const Analysis *unassuming);

// The types alone, without comments. Returns how many changed.
size_t refine_written_types(Graph *graph, const Analyzed *analyzed, bool is_stated);

// A comment for each value whose type does not say all that is known.
void add_formula_notes(Graph *graph, const Analysis *analysis, bool has_respelled);

// In this file `is_stated` is fix_input_values's result: the signature can say all that the options
// do.
void annotate_mlir(Graph *graph, const Analyzed *analyzed, bool is_stated);
