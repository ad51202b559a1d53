// The error for two sizes that do not fit together. It traces the sizes back through the graph,
// so the driver implements it, in infer/diagnose/mismatch.c.
#pragma once

#include "rules/require.h"

// Names both places, shows their operands, and says where the sizes come from. `why` may be NULL.
// Returns DIM_UNKNOWN.
Dim report_mismatch(Infer *cx, const char *verb, Place a, Place b, const char *why);
// After the error for a reshape of this operand: says where the sizes come from that only its shape
// has, or only the target.
void note_reshaped_sizes(Infer *cx, int input, Shape target);
