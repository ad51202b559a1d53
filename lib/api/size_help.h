// For an error at sizes that --bind or --input gave: the nearest sizes that work.
#pragma once

#include "api/session.h"

// Adds `help:` lines to the first error, if other sizes mend every error.
void add_size_help(Shaped *shaped, const ShapedSource *source, const ShapedOptions *options);
