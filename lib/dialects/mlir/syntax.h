// How MLIR's own dialects are written as text, and the few pretty forms that onnx-mlir has.
#pragma once

#include "formats/mlir/syntax.h"

extern const MlirSyntax builtin_syntax, func_syntax, arith_syntax, math_syntax, shape_syntax,
    index_syntax, cf_syntax, onnx_mlir_syntax;

// What the pretty forms of MLIR's other dialects share with these.

// The format of a terminator that gives values.
#define RETURNED "ATTRS (? %* ATTRS : OPERANDS ?)"

// Sets `operandSegmentSizes`: how many operands each of the op's groups has.
void set_segments(MlirParser *parser, const int64_t *sizes, size_t count);
// Sets an attribute to a list of `count` times one number.
void set_repeated(MlirParser *parser, const char *name, int64_t number, int count);
// Reads by `format`, and returns how many operands that added.
int64_t parse_counting(MlirParser *parser, const char *format);
// `[%a, 4]` or `(%a, 4)`: the values become operands, and the attribute `name` has a placeholder
// for each. Returns how many values there were.
int64_t parse_mixed_list(MlirParser *parser, const char *name);
