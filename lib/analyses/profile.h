// An optimization profile, as TensorRT calls it: minimum, usual and maximum sizes for all input
// symbols. Each of the three meets every requirement and assumption.
#pragma once

#include "infer/driver.h"

typedef enum ProfilePoint { PROFILE_MIN, PROFILE_USUAL, PROFILE_MAX, PROFILE_POINTS } ProfilePoint;

typedef struct Profile {
    Dim *sizes[PROFILE_POINTS]; // by symbol; unknown for those that are no input's
    int symbol_count;
    Strs notes; // where it departs from the ranges asked for, and what it did without one
} Profile;

// Each range is a list of `SYMBOL=MIN..MAX`, `SYMBOL=MIN..USUAL..MAX` or `SYMBOL=N`. Gives up with
// SHAPED_USAGE if one is malformed, or no sizes in them are found to be accepted.
Profile find_profile(const Analysis *analysis, Arena *arena, const char *const *ranges,
                     size_t range_count);
