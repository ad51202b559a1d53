// Shape arithmetic that dialects share. A dialect decodes its attributes into these. Each states
// its own requirements, and returns unknowns where it cannot go on.
#pragma once

#include "rules/require.h"

// NumPy broadcasting of `count` operands from `first`; absent ones are passed over.
Shape broadcast_inputs(Infer *cx, int first, int count);
// The same for two shapes. An input index names the operand in messages, whose leading axes the
// shape must be; -1 for none.
Shape broadcast_shapes(Infer *cx, Shape a, int a_input, Shape b, int b_input);
// The operand must broadcast to `target` without changing it.
bool require_broadcasts_to(Infer *cx, int input, Shape target);
// `count` operands from `first` have one shape, which is returned.
Shape same_shape_inputs(Infer *cx, int first, int count);

// The first `count` operands: sizes add along the axis, and the others agree. Sets `*axis`.
Shape concat_shape(Infer *cx, int count, Dim written_axis, int *axis);
// Result axis i is the operand's axis `permutation.at[i]`. Sets result `output` and its contents.
void transpose_result(Infer *cx, int output, int input, DimList permutation);
// Without the set of axes, or with 1 in their places.
Shape reduce_shape(Infer *cx, Shape shape, uint64_t axes, bool keeps_axes);

// With one more axis, before `axis`. Unknown if that is out of range.
Shape shape_with_axis(Infer *cx, Shape shape, int64_t axis, Dim size);
// The operand's elements in `target`, which has no special values. If `free_axis` is not -1, that
// size is whatever is left over.
Shape reshape_shape(Infer *cx, int input, Shape target, int free_axis);

// How many of start, start + step, ... come before `limit`; 0 if none. `step` must not be 0.
Dim range_length(Infer *cx, Dim start, Dim limit, Dim step);

typedef struct Slice {
    Dim start, length;
} Slice;

// As in NumPy and ONNX: negative bounds count from the end, and all are clamped.
Slice clamped_slice(Infer *cx, Dim size, Dim start, Dim end, Dim step);
// Requires 0 <= start <= limit <= size and step >= 1. Returns the length.
Dim strict_slice(Infer *cx, Place size, Dim start, Dim limit, Dim step);

// `low` and `high` may be negative; `interior` goes between elements. Requires a result >= 0.
Dim padded_size(Infer *cx, Dim size, Dim low, Dim high, Dim interior);

typedef enum WindowFit {
    WINDOW_MUST_FIT,    // at least one window is required
    WINDOW_MAY_BE_NONE, // a window larger than the padded input gives 0
} WindowFit;

// One axis of a convolution or pooling. Start from window_of, which has no stride or padding.
typedef struct Window {
    Dim size, stride, dilation, base_dilation, low, high;
    WindowFit fit;
    // A last window that hangs over the end counts, unless it starts in the high padding.
    bool rounds_up;
} Window;

static inline Window window_of(Dim size) {
    return (Window){size, 1, 1, 1, 0, 0, WINDOW_MUST_FIT, false};
}

// (size - 1)*dilation + 1.
Dim window_extent(Infer *cx, Window window);
// The number of window positions. Requires positive sizes, strides and dilations.
Dim window_count(Infer *cx, Place input, Window window);

// Lists of axes, of equal length pairwise, that the caller has checked to be in range.
typedef struct Contraction {
    int left, right; // operands
    DimList left_batch, right_batch, left_summed, right_summed;
} Contraction;

// The batch axes, then the left operand's other axes, then the right one's.
Shape contraction_shape(Infer *cx, Contraction contraction);
// NumPy's matmul, with the last two axes of either operand swapped first if asked.
Shape matmul_shape(Infer *cx, int left, int right, bool swaps_left, bool swaps_right);
// The einsum of all the operands. In NumPy's a size of 1 stretches under a letter too, and not
// only under `...`.
Shape einsum_shape(Infer *cx, Str equation, bool letters_stretch);

// The general gather: result axes in the set `slice_axes` take the sizes of `slice` in order, and
// the others take those of `batch`.
Shape gather_shape(Infer *cx, Shape batch, Shape slice, uint64_t slice_axes);
