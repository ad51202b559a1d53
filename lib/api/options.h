// The options of an analysis, decoded from their names by one table.
#pragma once

#include "report/answer.h"

typedef struct Options {
    Settings settings;
    Selection selection;
    Strs rules;  // documents that declare custom ops
    Strs values; // of all options, in the order given
} Options;

// Copies the values. Gives up with SHAPED_USAGE on a name that is no option's.
Options decode_options(Arena *arena, const ShapedOptions *given);
