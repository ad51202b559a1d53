// Puts symbols in place of the numbers that --bind and --input give. See OpenedSizes.
#pragma once

#include "infer/driver.h"

void open_bound_size(Infer *cx, int symbol, int64_t size);
// Puts symbols in `shape`, which --input gave. A number that the graph also declares is kept.
void open_given_shape(Infer *cx, const Value *input, Shape shape);
// Fixes the symbols at their replacements, if there are any.
void replace_opened_sizes(Infer *cx);
