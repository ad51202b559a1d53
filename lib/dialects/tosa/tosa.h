// The tosa dialect, as MLIR 19 and MLIR 21 spell it. The later one has operands for what the
// earlier has as attributes: zero points, and lists of sizes, which are values of type
// `!tosa.shape`.
#pragma once

#include "dialects/mlir/mlir.h"
#include "formats/mlir/syntax.h"

extern const Dialect tosa_dialect;
extern const MlirSyntax tosa_syntax;

extern const OpRule tosa_layout_rules[], tosa_window_rules[], tosa_control_rules[];

// Result `output`, with its written element type, or else operand 0's.
void set_tosa_result(Infer *cx, int output, Shape shape);
// A list of `count` integers, or of any number if that is -1: the attribute if there is one, else
// the operand. Items that are not known are DIM_UNKNOWN. The count is -1 if the rule should stop.
DimList tosa_list(Infer *cx, const char *attribute, int input, int count);
