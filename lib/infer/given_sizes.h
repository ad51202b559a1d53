// Puts symbols in place of the numbers that --bind and --input give. See OpenedSizes.
#pragma once

#include "infer/driver.h"

void open_bound_size(Infer *cx, int symbol, int64_t size);
// Changes `shape`, which was given for this input. A number that the graph declares too stays.
void open_given_shape(Infer *cx, const Value *input, Shape shape);
// Fixes the symbols at their replacements, if there are any.
void replace_opened_sizes(Infer *cx);
