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

// The shape with `removed` axes from `axis` on replaced by those of `added`. A negative axis counts
// from the end. The result is unknown if a rank is, or if the axes are not there.
Shape shape_splice(Infer *cx, Shape shape, int64_t axis, int removed, Shape added);
// Splices of one axis: replace it, insert before it (-1 appends), or remove it.
Shape shape_with(Infer *cx, Shape shape, int64_t axis, Dim size);
Shape shape_inserting(Infer *cx, Shape shape, int64_t axis, Dim size);
Shape shape_without(Infer *cx, Shape shape, int64_t axis);
// The axes from `begin` to before `end`, not copied.
Shape shape_part(Shape shape, int begin, int end);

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

// What a window that is larger than the padded input gives.
typedef enum WindowFit {
    WINDOW_MUST_FIT,    // an error
    WINDOW_MAY_BE_NONE, // a count of 0
    // As in ONNX Runtime's pools, which round the count towards zero: 1 if the window is too large
    // by less than a stride, and otherwise 0.
    WINDOW_MAY_OVERHANG,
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
// A convolution in `groups` groups: its input has `channels`, each of its kernel's `filters` takes
// `taken` of them, and each group has as many filters.
void require_convolution_channels(Infer *cx, Place channels, Place taken, Place filters,
                                  Dim groups);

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

// Products count their own multiply-accumulates. A convolution does one for each element of its
// result and each of one filter; operand `kernel` lists its filters along `filter_axis`. For a
// transposed one, pass the input and the kernel's axis of input channels.
void count_convolution(Infer *cx, Shape result, int kernel, int filter_axis);
// Each score is a product of a query and a key, and then weighs a value. Masked scores count too.
void count_attention(Infer *cx, Shape scores, Dim key_size, Dim value_size);

// The general gather: result axes in the set `slice_axes` take the sizes of `slice` in order, and
// the others take those of `batch`.
Shape gather_shape(Infer *cx, Shape batch, Shape slice, uint64_t slice_axes);
