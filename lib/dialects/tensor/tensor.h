// The tensor dialect, and those of its rules and pretty forms that memrefs share.
#pragma once

#include "dialects/mlir/mlir.h"
#include "formats/mlir/syntax.h"

extern const Dialect tensor_dialect;
extern const MlirSyntax tensor_syntax;

void infer_dim(Infer *cx);
void infer_rank(Infer *cx);
void infer_shape_cast(Infer *cx);
void infer_reshape(Infer *cx);
void infer_collapse_shape(Infer *cx);
void infer_expand_shape(Infer *cx);
void infer_extract_slice(Infer *cx);
void infer_insert_slice(Infer *cx);

// Sets result 0, and requires that no size is negative.
void set_sizes(Infer *cx, DType dtype, Shape sizes);
// Result 0 has its written type, with the operands from `first` on for each `?`. `others` more
// operands follow those.
void set_sized_result(Infer *cx, int first, int others);
// Requires the operands after `input` to be a position in it. Returns that in row-major order.
Dim require_position(Infer *cx, int input);

// Offsets, sizes, strides and types, after the one or two operands that have a shape.
void parse_slice(MlirParser *parser);
// From `output_shape` on.
void parse_expand_shape(MlirParser *parser);
