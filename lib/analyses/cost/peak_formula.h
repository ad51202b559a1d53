// The peak as a formula that a person can read: never below the exact figure, nor 5% above it.
#pragma once

#include "analyses/cost/peaks.h"

// The peak where one size of the first output is 0.
typedef struct EmptyCase {
    Cond is_empty;
    Peaks peaks;
} EmptyCase;

typedef struct PeakFormula {
    Peaks usual; // where none of the cases holds
    Array(EmptyCase) empty_cases;
} PeakFormula;

PeakFormula peak_formula(const Analysis *analysis, Dominance *dominance, Peaks exact);
// `96 if batch == 0 else max(...)`.
Str peak_formula_text(Amounts *amounts, const PeakFormula *formula);
