// MLIR text written back with what the analysis found, and otherwise untouched.
#pragma once

#include "infer/analysis.h"

// A `?` becomes a number where it is one, and formulas go in trailing `// shaped:` comments, in
// place of those of an earlier run.
void write_annotated_mlir(Buffer *out, const Analysis *analysis);
