// Arithmetic on ranges of integers. A bound that overflows becomes INT64_MIN or INT64_MAX.
#pragma once

#include "dim/dim.h"

#define EVERYTHING ((Range){INT64_MIN, INT64_MAX})

static inline int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t greater(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline bool is_infinite(int64_t bound) {
    return bound == INT64_MIN || bound == INT64_MAX;
}

static inline int64_t multiply_bounds(int64_t a, int64_t b) {
    int64_t product;
    if (a == 0 || b == 0)
        return 0;
    if (is_infinite(a) || is_infinite(b) || __builtin_mul_overflow(a, b, &product))
        return (a < 0) == (b < 0) ? INT64_MAX : INT64_MIN;
    return product;
}

static inline Range scale_range(Range a, int64_t scale) {
    int64_t from_min = multiply_bounds(a.min, scale), from_max = multiply_bounds(a.max, scale);
    return scale < 0 ? (Range){from_max, from_min} : (Range){from_min, from_max};
}

static inline Range hull(Range a, Range b) {
    return (Range){lesser(a.min, b.min), greater(a.max, b.max)};
}

static inline Range multiply_ranges(Range a, Range b) {
    return hull(scale_range(a, b.min), scale_range(a, b.max));
}
