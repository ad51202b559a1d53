// TOSA's convolutions, pools and resizing. Tensors have the batch first and the channels last.
//
// TOSA asks that strides divide exactly. MLIR's lowerings round down where they do not, and run,
// so that is a condition of an op's safety, and no requirement.
#include "dialects/tosa/tosa.h"

#define UNEVEN "the stride does not divide the size"

// The result, with the batch and with `count` axes of window positions. `kernel` has the window's
// sizes. The channels are left to the caller.
static Shape slide_windows(Infer *cx, const Dim *kernel, int count) {
    DimTable *dims = cx->dims;
    DimList pads = tosa_list(cx, "pad", -1, 2 * count),
            strides = tosa_list(cx, "stride", -1, count);
    DimList dilations = attr_ints(cx, "dilation");
    Shape shape = shape_new(cx, count + 2);
    shape.dims[0] = input_dim(cx, 0, 0);
    for (int i = 0; i < count && !cx->failed; i++) {
        Place size = input_axis(cx, 0, 1 + i);
        Window window = window_of(kernel[i]);
        window.stride = strides.at[i];
        window.dilation = dim_list_at(dilations, i, 1);
        window.low = dim_list_at(pads, 2 * i, 0);
        window.high = dim_list_at(pads, 2 * i + 1, 0);
        shape.dims[1 + i] = window_count(cx, size, window);
        Dim padded = dim_add(dims, size.size, dim_add(dims, window.low, window.high));
        safe_if(cx,
                cond_divides(dims, window.stride, dim_sub(dims, padded, window_extent(cx, window))),
                UNEVEN);
    }
    return shape;
}

// The third operand is the bias, with one element or one for each channel.
static void set_with_channels(Infer *cx, Shape shape, Dim channels) {
    shape.dims[shape.rank - 1] = channels;
    if (require_rank(cx, 2, 1))
        require_broadcast_to(cx, input_axis(cx, 2, 0),
                             named_size(channels, "the result's channels"));
    set_tosa_result(cx, 0, shape);
}

// The weights are [filters, window..., channels].
static bool require_filters(Infer *cx, int rank) {
    if (!require_rank(cx, 0, rank) || !require_rank(cx, 1, rank))
        return false;
    require_convolution_channels(cx, input_axis(cx, 0, rank - 1), input_axis(cx, 1, rank - 1),
                                 input_axis(cx, 1, 0), 1);
    return !cx->failed;
}

// `variant` is the number of axes that the window slides along.
static void infer_convolution(Infer *cx) {
    int count = cx->rule->variant;
    Dim kernel[] = {input_dim(cx, 1, 1), input_dim(cx, 1, 2), input_dim(cx, 1, 3)};
    if (require_filters(cx, count + 2))
        set_with_channels(cx, slide_windows(cx, kernel, count), input_dim(cx, 1, 0));
    count_convolution(cx, output_info(cx, 0)->type->shape, 1, 0);
}

// The weights are [height, width, channels, multiplier].
static void infer_depthwise(Infer *cx) {
    if (!require_rank(cx, 0, 4) || !require_rank(cx, 1, 4))
        return;
    Dim channels = require_equal(cx, input_axis(cx, 0, 3), input_axis(cx, 1, 2),
                                 "each channel has its own filters");
    Dim kernel[] = {input_dim(cx, 1, 0), input_dim(cx, 1, 1)};
    set_with_channels(cx, slide_windows(cx, kernel, 2),
                      dim_mul(cx->dims, channels, input_dim(cx, 1, 3)));
    count_macs(cx, output_info(cx, 0)->type->shape, SHAPE(kernel[0], kernel[1]));
}

// MLIR 19 has `out_shape` too, whose numbers take the place of the formula.
static void infer_transposed(Infer *cx) {
    DimTable *dims = cx->dims;
    DimList pads = tosa_list(cx, "out_pad", -1, 4), strides = tosa_list(cx, "stride", -1, 2);
    if (cx->failed || !require_filters(cx, 4))
        return;
    Shape shape = shape_new(cx, 4);
    shape.dims[0] = input_dim(cx, 0, 0);
    for (int axis = 1; axis <= 2; axis++) {
        Dim steps = dim_mul(dims, dim_sub(dims, input_dim(cx, 0, axis), 1), strides.at[axis - 1]);
        Dim padding = dim_add(dims, pads.at[2 * axis - 2], pads.at[2 * axis - 1]);
        Dim size = dim_add(dims, dim_add(dims, steps, input_dim(cx, 1, axis)), padding);
        Dim stated = dim_list_at(attr_ints(cx, "out_shape"), axis, -1);
        if (stated >= 0)
            safe_if(cx, cond_eq(dims, size, stated), "`out_shape` is not the size that it makes");
        shape.dims[axis] = stated >= 0 ? stated : require_size(cx, size, "a size of the result");
    }
    set_with_channels(cx, shape, input_dim(cx, 1, 0));
    count_convolution(cx, input_shape(cx, 0), 1, 3);
}

static void infer_pool(Infer *cx) {
    DimList kernel = tosa_list(cx, "kernel", -1, 2);
    if (cx->failed || !require_rank(cx, 0, 4))
        return;
    set_tosa_result(cx, 0, shape_with(cx, slide_windows(cx, kernel.at, 2), 3, input_dim(cx, 0, 3)));
}

// `scale` is a numerator and a denominator for each of the two axes.
static void infer_resize(Infer *cx) {
    DimTable *dims = cx->dims;
    DimList scales = tosa_list(cx, "scale", 1, 4), offsets = tosa_list(cx, "offset", 2, 2);
    DimList borders = tosa_list(cx, "border", 3, 2);
    if (scales.count < 0 || offsets.count < 0 || borders.count < 0 || !require_rank(cx, 0, 4) ||
        input_rank(cx, 0) < 0)
        return;
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    for (int axis = 1; axis <= 2; axis++) {
        Dim denominator = scales.at[2 * axis - 1];
        if (!require(cx, cond_ge(dims, denominator, 1), "has the scale {}", scales))
            return;
        Dim span = dim_mul(dims, dim_sub(dims, shape.dims[axis], 1), scales.at[2 * axis - 2]);
        span = dim_add(dims, span, dim_sub(dims, borders.at[axis - 1], offsets.at[axis - 1]));
        require(cx, cond_ge(dims, span, 0), "leaves nothing of axis {} of `{}`, which is {}", axis,
                input_name(cx, 0), input_type(cx, 0));
        safe_if(cx, cond_divides(dims, denominator, span), "the scale does not divide the size");
        shape.dims[axis] = dim_add(dims, dim_floor_div(dims, span, denominator), 1);
    }
    set_tosa_result(cx, 0, shape);
}

// clang-format off
const OpRule tosa_window_rules[] = {
    {"avg_pool2d",       .inputs = {1, 3}, infer_pool,        .flags = OP_ANY_RANK},
    {"conv2d",           .inputs = {3, 5}, infer_convolution, .flags = OP_ANY_RANK | OP_MULTIPLIES, .variant = 2},
    {"conv3d",           .inputs = {3, 5}, infer_convolution, .flags = OP_ANY_RANK | OP_MULTIPLIES, .variant = 3},
    {"depthwise_conv2d", .inputs = {3, 5}, infer_depthwise,   .flags = OP_ANY_RANK | OP_MULTIPLIES},
    {"max_pool2d",       .inputs = {1, 1}, infer_pool,        .flags = OP_ANY_RANK},
    {"resize",           .inputs = {1, 4}, infer_resize,      .flags = OP_ANY_KIND},
    {"transpose_conv2d", .inputs = {3, 5}, infer_transposed,  .flags = OP_ANY_RANK | OP_MULTIPLIES},
    {0},
};
// clang-format on
