// How StableHLO and CHLO are written as text. MHLO is written like StableHLO.
#pragma once

#include "formats/mlir/syntax.h"

extern const MlirSyntax stablehlo_syntax, chlo_syntax, mhlo_syntax;

// What follows `stablehlo.convolution`'s name.
void parse_convolution(MlirParser *parser);
// `[b, 0, f]x[0, i, o]->[b, 0, f]`, or `raw` and the fields.
Attr parse_convolution_axes(MlirParser *parser);
