// Convolutions and pools: a window slides over the spatial axes of [batch, channels, spatial...].
#include "dialects/onnx/operands.h"
#include "dim/node.h"

typedef enum AutoPad { PADS_LISTED, PADS_NONE, PADS_SAME_UPPER, PADS_SAME_LOWER } AutoPad;

// The attributes that all of these ops share. An absent list has a `count` of -1.
typedef struct Windows {
    int count; // of spatial axes
    DimList kernel, strides, dilations, pads;
    AutoPad auto_pad;
} Windows;

static int channel_axis(int rank, ChannelOrder order) {
    return order == CHANNELS_FIRST ? 1 : rank - 1;
}

static int spatial_axis(int index, ChannelOrder order) {
    return index + (order == CHANNELS_FIRST ? 2 : 1);
}

// An empty list counts as an absent one. Inlined, so that the name is compared as a literal.
ALWAYS_INLINE DimList window_list(Infer *cx, const char *name, int count, int64_t least) {
    DimList list = attr_ints(cx, name);
    if (list.count <= 0)
        return (DimList){-1, NULL};
    if (list.count != count)
        invalid_op(cx, "has `{}` {}, but needs {} of them", name, list, count);
    for (int i = 0; i < list.count; i++)
        if (list.at[i] < least)
            invalid_op(cx, "has `{}` {}, but each must be at least {}", name, list, least);
    return list;
}

static bool decode_windows(Infer *cx, int rank, Windows *windows) {
    static const char *const auto_pads[] = {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", NULL};
    int count = windows->count = rank - 2;
    windows->kernel = window_list(cx, "kernel_shape", count, 1);
    windows->strides = window_list(cx, "strides", count, 1);
    windows->dilations = window_list(cx, "dilations", count, 1);
    windows->pads = window_list(cx, "pads", 2 * count, INT32_MIN);
    windows->auto_pad = (AutoPad)attr_choice(cx, "auto_pad", auto_pads);
    if (windows->auto_pad != PADS_LISTED)
        windows->pads.count = -1;
    return !cx->failed;
}

static bool pads_to_same(const Windows *windows) {
    return windows->auto_pad == PADS_SAME_UPPER || windows->auto_pad == PADS_SAME_LOWER;
}

ALWAYS_INLINE Window window_at(const Windows *windows, int index, Dim size) {
    Window window = window_of(size);
    window.stride = dim_list_at(windows->strides, index, 1);
    window.dilation = dim_list_at(windows->dilations, index, 1);
    window.low = dim_list_at(windows->pads, index, 0);
    window.high = dim_list_at(windows->pads, windows->count + index, 0);
    return window;
}

// Convolutions

// The rank that the input and the weights share, or RANK_UNKNOWN.
static int convolution_rank(Infer *cx, int input, int weights) {
    if (!require_rank_between(cx, input, 3, MAX_RANK) ||
        !require_rank_between(cx, weights, 3, MAX_RANK))
        return RANK_UNKNOWN;
    int rank = input_rank(cx, input) >= 0 ? input_rank(cx, input) : input_rank(cx, weights);
    return rank >= 0 && require_rank(cx, weights, rank) ? rank : RANK_UNKNOWN;
}

static Dim decode_group(Infer *cx) {
    Dim group = attr_int(cx, "group", 1);
    if (group < 1)
        invalid_op(cx, "needs a positive group count, not {}", group);
    return group;
}

ALWAYS_INLINE Window kernel_window(Infer *cx, const Windows *windows, int weights, int index) {
    Place size = input_axis(cx, weights, 2 + index);
    if (windows->kernel.count >= 0)
        size.size = require_equal(cx, size, named_size(windows->kernel.at[index], "`kernel_shape`"),
                                  "`kernel_shape` must be that of the weights");
    return window_at(windows, index, size.size);
}

static void expect_bias(Infer *cx, int bias, Dim channels) {
    expect_shape(cx, bias, SHAPE(channels), "[result channels]");
}

static Dim same_padded_count(Infer *cx, Dim size, Window window) {
    if (window.dilation != 1)
        may_trap(cx, "ONNX Runtime does not pad a dilated window to the same size");
    expect_nonzero(cx, size);
    return dim_ceil_div(cx->dims, size, window.stride);
}

Shape conv_shape(Infer *cx, int input, int weights, int bias, ChannelOrder order) {
    int rank = convolution_rank(cx, input, weights);
    Dim group = decode_group(cx);
    Windows windows;
    if (rank < 0 || !decode_windows(cx, rank, &windows))
        return shape_unknown();

    require_convolution_channels(cx, input_axis(cx, input, channel_axis(rank, order)),
                                 input_axis(cx, weights, 1), input_axis(cx, weights, 0), group);
    expect_nonzero(cx, input_dim(cx, weights, 1));
    expect_bias(cx, bias, input_dim(cx, weights, 0));

    Shape shape = shape_new(cx, rank);
    shape.dims[0] = input_dim(cx, input, 0);
    shape.dims[channel_axis(rank, order)] = input_dim(cx, weights, 0);
    for (int i = 0; i < windows.count; i++) {
        Place size = input_axis(cx, input, spatial_axis(i, order));
        Window window = kernel_window(cx, &windows, weights, i);
        shape.dims[spatial_axis(i, order)] = pads_to_same(&windows)
                                                 ? same_padded_count(cx, size.size, window)
                                                 : window_count(cx, size, window);
    }
    count_convolution(cx, shape, weights, 0);
    return shape;
}

// The size that `count` windows cover, less the padding.
static Dim covered_size(Infer *cx, Dim count, Window window) {
    DimTable *dims = cx->dims;
    Dim last_start = dim_mul(dims, dim_sub(dims, count, 1), window.stride);
    return dim_sub(dims, dim_add(dims, last_start, window_extent(cx, window)),
                   dim_add(dims, window.low, window.high));
}

static Dim transposed_size(Infer *cx, const Windows *windows, Dim count, Window window, Dim extra) {
    Dim size = dim_add(cx->dims, covered_size(cx, count, window), extra);
    // SAME padding only ever crops the result, in ONNX Runtime and in ONNX's own inference.
    if (pads_to_same(windows))
        size = dim_min(cx->dims, size, dim_mul(cx->dims, count, window.stride));
    return require(cx, cond_ge(cx->dims, size, 1), "would give an axis the size {}", size)
               ? size
               : DIM_UNKNOWN;
}

Shape conv_transpose_shape(Infer *cx, int input, int weights, int bias, DimList pads) {
    int rank = convolution_rank(cx, input, weights);
    Dim group = decode_group(cx);
    Windows windows;
    if (rank < 0 || !decode_windows(cx, rank, &windows))
        return shape_unknown();
    if (pads.count >= 0 && pads.count != 2 * windows.count)
        invalid_op(cx, "has the pads {}, but needs {} of them", pads, 2 * windows.count);
    if (pads.count >= 0 && !pads_to_same(&windows))
        windows.pads = pads;
    DimList extras = window_list(cx, "output_padding", windows.count, 0);
    // `output_shape` may include the batch and the channels.
    int skipped = attr_ints(cx, "output_shape").count == rank ? 2 : 0;
    DimList asked = window_list(cx, "output_shape", windows.count + skipped, skipped ? -1 : 1);
    if (cx->failed)
        return shape_unknown();

    require_equal(cx, input_axis(cx, input, 1), input_axis(cx, weights, 0),
                  "the kernel must take as many channels as the input has");
    require_divisible(cx, input_axis(cx, weights, 0), group, "the group count");
    Shape shape = shape_new(cx, rank);
    shape.dims[0] = input_dim(cx, input, 0);
    shape.dims[1] = dim_mul(cx->dims, input_dim(cx, weights, 1), group);
    expect_bias(cx, bias, shape.dims[1]);
    for (int i = 0; i < windows.count; i++) {
        Dim count = input_dim(cx, input, 2 + i), size = dim_list_at(asked, skipped + i, -1);
        Window window = kernel_window(cx, &windows, weights, i);
        expect_nonzero(cx, count);
        if (dim_list_at(extras, i, 0) >= window.stride &&
            dim_list_at(extras, i, 0) >= window.dilation)
            may_trap(cx, "`output_padding` is not less than the stride or the dilation");
        shape.dims[2 + i] =
            size >= 0 ? size
                      : transposed_size(cx, &windows, count, window, dim_list_at(extras, i, 0));
    }
    count_convolution(cx, input_shape(cx, input), weights, 0);
    return shape;
}

static void infer_conv(Infer *cx) {
    if (require_same_dtype(cx, 0, 1) && require_same_dtype(cx, 0, 2))
        set_shape(cx, 0, conv_shape(cx, 0, 1, 2, CHANNELS_FIRST));
}

static void infer_conv_transpose(Infer *cx) {
    if (require_same_dtype(cx, 0, 1) && require_same_dtype(cx, 0, 2))
        set_shape(cx, 0, conv_transpose_shape(cx, 0, 1, 2, (DimList){-1, NULL}));
}

// Pools

// An earlier pool may leave nothing of a small image, and a pool takes an empty axis only in an
// empty batch. That is stated unless it only says that an input is not empty.
static void require_something_to_pool(Infer *cx, int input, int axis) {
    DimTable *dims = cx->dims;
    Dim size = input_dim(cx, input, axis);
    Cond is_filled = cond_ge(dims, size, 1);
    expect_nonzero(cx, size);
    if (is_filled == COND_TRUE || !dim_is_known(is_filled) ||
        dim_has_origin(dims, size, 1U << ORIGIN_DATA) ||
        (dim_has_kind(dims, is_filled, COND_GE) && dim_view(dims, is_filled).operands[1] <= 1))
        return;
    require(cx, cond_or(dims, cond_eq(dims, input_dim(cx, input, 0), 0), is_filled),
            "cannot pool `{}`, whose axis {} is empty", input_name(cx, input), axis);
}

// The input's shape, for the caller to change.
static Shape pooled_input(Infer *cx, int input, int rank) {
    if (rank > 5)
        may_trap(cx, "ONNX Runtime pools at most three axes");
    Shape shape = shape_new(cx, rank);
    for (int i = 0; i < rank; i++) {
        shape.dims[i] = input_dim(cx, input, i);
        if (i > 0)
            require_something_to_pool(cx, input, i);
    }
    return shape;
}

static bool decode_pool(Infer *cx, int input, Windows *windows) {
    DimList kernel = as_ints(cx, required_attr(cx, "kernel_shape"));
    if (kernel.count < 1)
        return invalid_op(cx, "needs a size for each spatial axis in `kernel_shape`");
    types_check_rank(cx->types, (int64_t)kernel.count + 2);
    return require_rank(cx, input, kernel.count + 2) &&
           decode_windows(cx, kernel.count + 2, windows);
}

// ONNX Runtime fails if the window exceeds the padded input by two strides or more.
static Dim pooled_size(Infer *cx, Place size, Window window) {
    DimTable *dims = cx->dims;
    Dim padded = dim_add(dims, size.size, dim_add(dims, window.low, window.high));
    Dim extent = window_extent(cx, window);
    Dim shortfall = dim_sub(dims, extent, padded);
    if (!require(cx, cond_lt(dims, shortfall, dim_mul(dims, window.stride, 2)),
                 "has a window of {}, but axis {} of `{}` is {} with its padding", extent,
                 size.axis, input_name(cx, size.input), padded))
        return DIM_UNKNOWN;
    window.fit = WINDOW_MAY_OVERHANG;
    return window_count(cx, size, window);
}

static Dim listed_pooled_size(Infer *cx, Place size, Window window) {
    if (window.low >= window.size || window.high >= window.size)
        may_trap(cx, "ONNX Runtime takes no padding as large as the window");
    Dim count = pooled_size(cx, size, window);
    if (count == 1) {
        window.fit = WINDOW_MAY_BE_NONE;
        note_departure(cx, size.axis, count, window_count(cx, size, window));
    }
    return count;
}

// ONNX Runtime pads as if there were no dilation, so a dilated window has fewer positions.
static Dim same_pooled_size(Infer *cx, Place size, Window window) {
    DimTable *dims = cx->dims;
    Dim undilated = dim_ceil_div(dims, size.size, window.stride);
    if (window_extent(cx, window) == window.size)
        return undilated;
    Place strides = size;
    strides.size = dim_mul(dims, undilated, window.stride);
    window.high = dim_sub(dims, window.size, window.stride);
    Dim count = pooled_size(cx, strides, window);
    note_departure(cx, size.axis, simplify_supposing(dims, cond_ge(dims, count, 1), count),
                   undilated);
    return count;
}

Shape pool_shape(Infer *cx, int input, ChannelOrder order) {
    Windows windows = {0};
    if (!decode_pool(cx, input, &windows))
        return shape_unknown();
    Shape shape = pooled_input(cx, input, windows.count + 2);
    bool rounds_up = attr_is_one(cx, "ceil_mode", false);
    for (int i = 0; i < windows.count; i++) {
        Place size = input_axis(cx, input, spatial_axis(i, order));
        Window window = window_at(&windows, i, dim_list_at(windows.kernel, i, 1));
        window.rounds_up = rounds_up;
        shape.dims[spatial_axis(i, order)] = pads_to_same(&windows)
                                                 ? same_pooled_size(cx, size, window)
                                                 : listed_pooled_size(cx, size, window);
    }
    return shape;
}

Shape global_pool_shape(Infer *cx, int input, ChannelOrder order) {
    if (!require_rank_between(cx, input, 3, MAX_RANK))
        return shape_unknown();
    Shape shape = pooled_input(cx, input, input_rank(cx, input));
    for (int i = 0; i < shape.rank - 2; i++)
        shape.dims[spatial_axis(i, order)] = 1;
    return shape;
}

static void infer_pool(Infer *cx) {
    Shape shape = pool_shape(cx, 0, CHANNELS_FIRST);
    set_shape(cx, 0, shape);
    set_tensor(cx, 1, DTYPE_I64, shape); // MaxPool's indices
}

static void infer_global_pool(Infer *cx) {
    set_shape(cx, 0, global_pool_shape(cx, 0, CHANNELS_FIRST));
}

static void infer_max_unpool(Infer *cx) {
    Windows windows = {0};
    if (!decode_pool(cx, 0, &windows) || !require_dtype_class(cx, 1, CLASS_INTEGER))
        return;
    may_trap(cx, "an index may be out of range");
    same_shape_inputs(cx, 0, 2);
    Shape shape = has_input(cx, 2) ? sizes_operand(cx, 2) : shape_copy(cx, input_shape(cx, 0));
    if (shape.rank < 0)
        shape = shape_new(cx, windows.count + 2);
    for (int i = 0; !has_input(cx, 2) && i < windows.count; i++) {
        Window window = window_at(&windows, i, dim_list_at(windows.kernel, i, 1));
        shape.dims[2 + i] =
            require_size(cx, covered_size(cx, shape.dims[2 + i], window), "the unpooled size");
    }
    set_shape(cx, 0, shape);
}

// clang-format off
const OpRule onnx_window_rules[] = {
    {"AveragePool",       1, {1, 1}, infer_pool,           LIKE_INPUT(0), OP_ANY_RANK},
    {"Conv",              1, {2, 3}, infer_conv,           LIKE_INPUT(0), OP_ANY_RANK | OP_MULTIPLIES},
    {"ConvTranspose",     1, {2, 3}, infer_conv_transpose, LIKE_INPUT(0), OP_ANY_RANK | OP_MULTIPLIES},
    {"GlobalAveragePool", 1, {1, 1}, infer_global_pool,    LIKE_INPUT(0)},
    {"GlobalLpPool",      1, {1, 1}, infer_global_pool,    LIKE_INPUT(0)},
    {"GlobalMaxPool",     1, {1, 1}, infer_global_pool,    LIKE_INPUT(0)},
    {"LpPool",            2, {1, 1}, infer_pool,           LIKE_INPUT(0), OP_ANY_RANK},
    {"MaxPool",           1, {1, 1}, infer_pool,           LIKE_INPUT(0), OP_ANY_RANK},
    {"MaxUnpool",         9, {2, 3}, infer_max_unpool,     LIKE_INPUT(0), OP_ANY_RANK},
    // onnx-mlir's name for a MaxPool without indices.
    {"MaxPoolSingleOut",  1, {1, 1}, infer_pool,           LIKE_INPUT(0), OP_ANY_RANK},
    {NULL},
};
// clang-format on
