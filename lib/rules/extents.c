// Rules for the length of one axis: ranges, slices, padding and sliding windows.
#include "rules/shapes.h"

#include "dim/node.h"

// No tensor is this long, so a bound beyond it means "to the end".
#define BEYOND_ANY_SIZE (INT64_C(1) << 53)

static Dim steps_in(DimTable *dims, Dim distance, Dim step) {
    return dim_max(dims, dim_ceil_div(dims, dim_merge_terms(dims, distance), step), 0);
}

Dim range_length(Infer *cx, Dim start, Dim limit, Dim step) {
    DimTable *dims = cx->dims;
    if (dim_is_int(step) && step < 0)
        return steps_in(dims, dim_sub(dims, start, limit), dim_neg(dims, step));
    return steps_in(dims, dim_sub(dims, limit, start), step);
}

static bool is_before_start(Dim bound) {
    return dim_is_int(bound) && bound <= -BEYOND_ANY_SIZE;
}

// A bound as a position, at most `last`. It may be negative, since the length is clamped later.
static Dim position_of(DimTable *dims, Dim bound, Dim size, Dim last) {
    if (bound >= BEYOND_ANY_SIZE || is_before_start(bound))
        return bound > 0 ? last : -1;
    if (dim_is_int(bound))
        return bound < 0 ? dim_add(dims, bound, size) : dim_min(dims, bound, last);
    Cond is_natural = cond_ge(dims, bound, 0);
    Dim from_start = is_natural == COND_FALSE ? 0 : dim_min(dims, bound, last);
    return dim_choice(dims, is_natural, from_start,
                      is_natural == COND_TRUE ? 0 : dim_add(dims, bound, size));
}

// Clamps that cannot change the length are left out, which keeps formulas short.
static Slice forward_slice(DimTable *dims, Dim size, Dim start, Dim end, Dim step) {
    Dim stop = position_of(dims, end, size, size);
    if (start >= BEYOND_ANY_SIZE)
        return (Slice){size, 0};
    if (start == 0 || is_before_start(start))
        return (Slice){0, steps_in(dims, stop, step)};
    Cond is_natural = cond_ge(dims, start, 0);
    Dim from_end = is_natural == COND_TRUE ? 0 : dim_add(dims, start, size);
    Dim distance = dim_choice(
        dims, is_natural, dim_sub(dims, stop, start),
        is_natural == COND_TRUE ? 0 : dim_min(dims, stop, dim_sub(dims, stop, from_end)));
    Dim first = dim_choice(dims, is_natural, start, dim_max(dims, from_end, 0));
    return (Slice){is_natural == COND_FALSE ? first : dim_min(dims, first, size),
                   steps_in(dims, distance, step)};
}

static Slice backward_slice(DimTable *dims, Dim size, Dim start, Dim end, Dim step) {
    Dim last = dim_sub(dims, size, 1);
    Dim first = position_of(dims, start, size, last);
    if (cond_ge(dims, start, 0) != COND_TRUE)
        first = dim_min(dims, dim_max(dims, first, 0), last);
    Dim stop = position_of(dims, end, size, last);
    Dim distance = dim_min(dims, dim_sub(dims, first, stop), dim_add(dims, first, 1));
    Dim stride = is_before_start(step) ? BEYOND_ANY_SIZE : dim_neg(dims, step);
    return (Slice){first, steps_in(dims, distance, stride)};
}

Slice clamped_slice(Infer *cx, Dim size, Dim start, Dim end, Dim step) {
    DimTable *dims = cx->dims;
    if (!require(cx, cond_ne(dims, step, 0), "has a step of 0"))
        return (Slice){DIM_UNKNOWN, DIM_UNKNOWN};
    Cond is_forward = cond_ge(dims, step, 0);
    if (!dim_is_int(is_forward))
        return (Slice){DIM_UNKNOWN, DIM_UNKNOWN};
    // ONNX Runtime reads the largest i32 and i64 as "to the end", in either direction.
    if (end == INT64_MAX || end == INT32_MAX)
        end = is_forward ? INT64_MAX : INT64_MIN;
    return is_forward ? forward_slice(dims, size, start, end,
                                      step > BEYOND_ANY_SIZE ? BEYOND_ANY_SIZE : step)
                      : backward_slice(dims, size, start, end, step);
}

Dim strict_slice(Infer *cx, Place size, Dim start, Dim limit, Dim step) {
    DimTable *dims = cx->dims;
    bool fits =
        require(cx, cond_ge(dims, step, 1), "has the stride {} on axis {}, which must be positive",
                step, size.axis) &&
        require(cx, cond_ge(dims, start, 0), "starts at {} on axis {}, which is negative", start,
                size.axis) &&
        require(cx, cond_le(dims, start, limit), "starts at {} on axis {}, past its limit {}",
                start, size.axis, limit) &&
        require(cx, cond_le(dims, limit, size.size), "ends at {} on axis {}, but `{}` has {} there",
                limit, size.axis, input_name(cx, size.input), size.size);
    return fits ? dim_ceil_div(dims, dim_sub(dims, limit, start), step) : DIM_UNKNOWN;
}

static Dim with_gaps(DimTable *dims, Dim size, Dim gap) {
    return gap == 0
               ? size
               : dim_add(dims, size, dim_mul(dims, dim_max(dims, dim_sub(dims, size, 1), 0), gap));
}

Dim padded_size(Infer *cx, Dim size, Dim low, Dim high, Dim interior) {
    DimTable *dims = cx->dims;
    Dim inside = with_gaps(dims, size, require_size(cx, interior, "the interior padding"));
    Dim padded = dim_merge_terms(dims, dim_add(dims, inside, dim_add(dims, low, high)));
    return require_size(cx, padded, "the padded size");
}

Dim window_extent(Infer *cx, Window window) {
    DimTable *dims = cx->dims;
    if (window.dilation == 1)
        return window.size;
    return dim_add(dims, dim_mul(dims, dim_sub(dims, window.size, 1), window.dilation), 1);
}

static bool require_positive(Infer *cx, Dim value, const char *what) {
    return value >= 1 || require(cx, cond_ge(cx->dims, value, 1),
                                 "has the {} {}, which must be positive", what, value);
}

// Whether the count is provably ceil(size/stride). That is so where a graph computes "same" padding
// itself, and is much shorter than the count in terms of that padding.
static bool fills_each_stride(DimTable *dims, Dim size, Dim offset, Dim stride) {
    Dim covered = dim_mul(dims, dim_ceil_div(dims, size, stride), stride);
    Dim spare = dim_sub(dims, dim_add(dims, size, offset), covered);
    return cond_ge(dims, spare, 0) == COND_TRUE && cond_lt(dims, spare, stride) == COND_TRUE;
}

// (size + offset)//stride. A `max` with a number is hoisted out of the division, where it merges
// with the next pool's, so that a chain of pools gives `max(h//32, 1)`.
static Dim strides_in(DimTable *dims, Dim size, Dim offset, Dim stride) {
    if (stride != 1 && dim_is_int(stride) && dim_has_kind(dims, size, DIM_MAX)) {
        const Dim *parts = dim_view(dims, size).operands;
        if (dim_is_int(parts[1]) && dim_is_int(offset))
            return dim_max(dims, strides_in(dims, parts[0], offset, stride),
                           strides_in(dims, parts[1], offset, stride));
    }
    return dim_floor_div(dims, dim_add(dims, size, offset), stride);
}

// The count for WINDOW_MAY_OVERHANG: strides_in, but at least 1 if `size + offset` is positive.
static Dim overhanging_count(DimTable *dims, Dim size, Dim offset, Dim stride) {
    // If an earlier pool gave `x if c else 0`, merge `c` into this condition instead of nesting.
    Cond has_elements = COND_TRUE;
    if (dim_has_kind(dims, size, DIM_CHOICE) && dim_is_int(offset) && offset <= 0 &&
        dim_view(dims, size).operands[2] == 0) {
        has_elements = dim_view(dims, size).operands[0];
        size = dim_view(dims, size).operands[1];
    }
    Cond has_window = cond_and(dims, has_elements, cond_ge(dims, dim_add(dims, size, offset), 1));
    return dim_choice(dims, has_window, dim_max(dims, strides_in(dims, size, offset, stride), 1),
                      0);
}

// Most convolutions are padded so as to have one window for each element.
static bool keeps_size(Window window) {
    return window.stride == 1 && window.dilation == 1 && window.base_dilation == 1 &&
           window.size >= 1 && window.high >= 0 && window.low >= 0 &&
           window.low == window.size - 1 - window.high && !window.rounds_up;
}

Dim window_count(Infer *cx, Place input, Window window) {
    DimTable *dims = cx->dims;
    if (window.fit == WINDOW_MUST_FIT && keeps_size(window) &&
        cond_ge(dims, input.size, 1) == COND_TRUE)
        return dim_prune_cases(dims, input.size);
    if (!require_positive(cx, window.size, "window size") ||
        !require_positive(cx, window.stride, "stride") ||
        !require_positive(cx, window.dilation, "dilation") ||
        !require_positive(cx, window.base_dilation, "base dilation"))
        return DIM_UNKNOWN;
    Dim size = with_gaps(dims, input.size, dim_sub(dims, window.base_dilation, 1));
    Dim extent = window_extent(cx, window);
    // The count is (size + offset)//stride, where offset = low + high - extent + stride.
    Dim past_end = dim_add(dims, dim_sub(dims, window.high, extent), window.stride);
    if (window.rounds_up)
        past_end = dim_add(dims, dim_min(dims, past_end, 0), dim_sub(dims, window.stride, 1));
    Dim offset = dim_merge_terms(dims, dim_add(dims, window.low, past_end));
    // With a larger offset, a whole window fits every input that is not empty.
    if (window.fit == WINDOW_MAY_OVERHANG && !window.rounds_up && window.stride != 1 &&
        cond_ge(dims, dim_add(dims, offset, 1), window.stride) != COND_TRUE)
        return overhanging_count(dims, dim_prune_cases(dims, size), offset, window.stride);

    Dim count = !dim_is_int(offset) && fills_each_stride(dims, size, offset, window.stride)
                    ? dim_ceil_div(dims, size, window.stride)
                    : strides_in(dims, size, offset, window.stride);
    if (window.fit != WINDOW_MUST_FIT)
        return dim_max(dims, count, 0);
    bool fits = require(cx, cond_ge(dims, count, 1),
                        "has a window of {} on axis {} of `{}`, which is only {} with its padding",
                        extent, input.axis, input_name(cx, input.input),
                        dim_add(dims, size, dim_add(dims, window.low, window.high)));
    return fits ? dim_prune_cases(dims, count) : DIM_UNKNOWN;
}

void require_convolution_channels(Infer *cx, Place channels, Place taken, Place filters,
                                  Dim groups) {
    if (groups != 1)
        taken = named_size(dim_mul(cx->dims, taken.size, groups),
                           "the kernel's channels times the group count");
    require_equal(cx, channels, taken, "the kernel must take as many channels as the input has");
    if (groups != 1)
        require_divisible(cx, filters, groups, "the group count");
}
