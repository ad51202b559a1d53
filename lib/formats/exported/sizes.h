// Sizes as JAX prints them: `4*b`, `- n + 2*m^2`, `floordiv(h + 1, 2)`.
#pragma once

#include "dim/dim.h"

// DIM_UNKNOWN if the text is not understood. Unless `makes_symbols`, so is a name that is new.
Dim parse_jax_size(Arena *arena, DimTable *dims, Str text, bool makes_symbols);
