// xDSL's stencil dialect, and the bounds that each of its temps needs.
#pragma once

#include "formats/read.h"
#include "rules/rule.h"

extern const Dialect stencil_dialect;
extern const Pass stencil_bounds_pass;
extern const MlirSyntax stencil_syntax;
