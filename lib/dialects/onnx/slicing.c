// Operators that join, cut or pad tensors along their axes.
#include "dialects/onnx/operands.h"
#include "dialects/onnx/rewrites.h"

#include <stdlib.h>

static void infer_concat(Infer *cx) {
    const Attr *written = required_attr(cx, "axis");
    if (!written)
        return;
    for (int i = 1; i < input_count(cx); i++)
        if (!require_same_dtype(cx, 0, i))
            return;
    int axis = 0;
    Shape shape = concat_shape(cx, input_count(cx), as_int(cx, written, 0), &axis);
    set_shape(cx, 0, shape);
    if (shape.rank > 0)
        concat_elements(cx, 0, input_count(cx), axis);
}

// Walks that visit all of operand 0 in order; NULL if nothing is known of its contents.
static Walk *plain_walks(Infer *cx) {
    if (!input_info(cx, 0)->contents)
        return NULL;
    Walk *walks = arena_raw_array(cx->arena, Walk, input_rank(cx, 0));
    for (int i = 0; i < input_rank(cx, 0); i++)
        walks[i] = (Walk){i, 0, 1};
    return walks;
}

// `walks` is NULL if the part's start is not a constant.
static void set_part(Infer *cx, int output, Shape shape, const Walk *walks) {
    set_shape(cx, output, shape);
    if (walks)
        walk_elements(cx, output, 0, walks, false);
    else
        keep_some_elements(cx, output, 0);
}

// Split

static bool split_as_listed(Infer *cx, int axis, DimList listed, Dim *parts) {
    int count = output_count(cx);
    if (listed.count >= 0 && listed.count != count)
        return invalid_op(cx, "has the sizes {}, but {} results", listed, count);
    Dim total = 0;
    for (int i = 0; i < count; i++) {
        Dim part = dim_list_at(listed, i, DIM_UNKNOWN);
        parts[i] = dim_is_known(part) ? require_size(cx, part, "the size of a part")
                                      : listed_size(cx, 1, i, input_dim(cx, 0, axis));
        total = dim_add(cx->dims, total, part);
    }
    require_equal(cx, input_axis(cx, 0, axis), named_size(total, "the sum of the parts"),
                  "the parts must cover the axis");
    return !cx->failed;
}

static bool split_evenly(Infer *cx, int axis, Dim *parts) {
    DimTable *dims = cx->dims;
    int count = output_count(cx);
    Dim size = input_dim(cx, 0, axis), asked = attr_int(cx, "num_outputs", -1);
    if (asked != -1 && asked != count)
        return invalid_op(cx, "has `num_outputs` {}, but {} results", asked, count);
    Dim part = asked == -1
                   ? require_divisible(cx, input_axis(cx, 0, axis), count, "the number of parts")
                   : dim_ceil_div(dims, size, count);
    for (int i = 0; i < count; i++)
        parts[i] = part;
    if (asked != -1) {
        Dim last = dim_sub(dims, size, dim_mul(dims, part, count - 1));
        // ONNX Runtime refuses an empty last part. The specification allows it for an empty axis.
        Cond has_last = cond_ge(dims, last, 1);
        safe_if(cx, has_last, "the last part may be empty");
        require(cx, cond_or(dims, has_last, cond_eq(dims, size, 0)),
                "cannot split {} into {} parts: parts of {} leave nothing for the last", size,
                count, part);
        parts[count - 1] = require_size(cx, last, "the size of the last part");
    }
    return !cx->failed;
}

static void infer_split(Infer *cx) {
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    int axis;
    if (output_count(cx) == 0 || !require_axis(cx, attr_int(cx, "axis", 0), shape.rank, &axis)) {
        for (int i = 0; i < output_count(cx); i++)
            set_shape(cx, i, shape_unknown());
        return;
    }
    Dim *parts = arena_raw_array(cx->arena, Dim, output_count(cx));
    DimList listed =
        has_argument(cx, 1, "split") ? list_argument(cx, 1, "split") : (DimList){0, NULL};
    if (!(listed.count ? split_as_listed(cx, axis, listed, parts) : split_evenly(cx, axis, parts)))
        return;

    Walk *walks = plain_walks(cx);
    Dim start = 0;
    for (int i = 0; i < output_count(cx); i++) {
        shape.dims[axis] = parts[i];
        if (walks)
            walks[axis].start = start;
        set_part(cx, i, shape, dim_is_int(start) ? walks : NULL);
        start = dim_add(cx->dims, start, parts[i]);
    }
}

// Slice

// The bounds are element `index` of their operands.
static Slice slice_axis(Infer *cx, int index, Dim size, Dim start, Dim end, Dim step) {
    enum { BOUNDS = 1 << 1 | 1 << 2 | 1 << 4 };
    Slice slice = clamped_slice(cx, size, start, end, step);
    if (!dim_is_known(slice.length) && dim_is_known(size))
        slice.length = data_size_from(cx, (SizeCause){"sliced", BOUNDS, {size, index}}, size);
    return slice;
}

// A slice of a progression is a progression. False if the operand is not known to be one.
static bool slice_progression(Infer *cx, Slice slice, Dim step) {
    DimTable *dims = cx->dims;
    Progression whole = info_progression(input_info(cx, 0));
    if (whole.step == 0 || !dim_is_known(slice.start))
        return false;
    Dim first = dim_add(dims, whole.first, dim_mul(dims, slice.start, whole.step));
    set_shape(cx, 0, SHAPE(slice.length));
    if (slice.length == 1)
        set_fill(cx, 0, first);
    else
        set_progression(cx, 0, (Progression){first, dim_mul(dims, whole.step, step)}, slice.length);
    return true;
}

// Bounds are clamped, so those that data decides are no hazard.
static DimList slice_bounds(Infer *cx, int input, const char *name) {
    if (!has_input(cx, input))
        return as_ints(cx, required_attr(cx, name));
    if (!require_rank(cx, input, 1) || !require_dtype_class(cx, input, CLASS_INTEGER))
        return (DimList){-1, NULL};
    DimList bounds = input_ints(cx, input);
    if (input_dtype(cx, input) != DTYPE_I32 || bounds.count <= 0)
        return bounds;
    // With i32 bounds, INT32_MAX and its negation mean "to the end", as the i64 limits do.
    Dim *widened = arena_copy(cx->arena, bounds.at, bounds.count * sizeof(Dim));
    for (int i = 0; i < bounds.count; i++)
        if (dim_is_int(widened[i]) && llabs(widened[i]) >= INT32_MAX)
            widened[i] = widened[i] > 0 ? INT64_MAX : INT64_MIN;
    return (DimList){bounds.count, widened};
}

static void infer_slice(Infer *cx) {
    Shape input = input_shape(cx, 0);
    if (!require_rank_between(cx, 0, 1, MAX_RANK))
        return;
    DimList starts = slice_bounds(cx, 1, "starts"), ends = slice_bounds(cx, 2, "ends");
    DimList steps = list_argument(cx, 4, NULL);
    if (starts.count >= 0 && ((ends.count >= 0 && ends.count != starts.count) ||
                              (steps.count >= 0 && steps.count != starts.count))) {
        invalid_op(cx, "needs as many ends and steps as its {} starts", starts.count);
        return;
    }
    const int *axes = starts.count >= 0 && ends.count >= 0 && input.rank >= 0
                          ? listed_axes(cx, 3, starts.count, input.rank)
                          : NULL;
    if (!axes) {
        not_checked(cx);
        set_shape(cx, 0, shape_new(cx, input.rank));
        return;
    }

    Shape shape = shape_copy(cx, input);
    Walk *walks = plain_walks(cx);
    for (int i = 0; i < starts.count; i++) {
        Dim step = dim_list_at(steps, i, has_input(cx, 4) ? DIM_UNKNOWN : 1);
        Slice slice = slice_axis(cx, i, input.dims[axes[i]], starts.at[i], ends.at[i], step);
        shape.dims[axes[i]] = slice.length;
        if (input.rank == 1 && slice_progression(cx, slice, step))
            return;
        if (walks && dim_is_int(slice.start) && dim_is_int(step))
            walks[axes[i]] = (Walk){axes[i], slice.start, step};
        else
            walks = NULL;
    }
    set_part(cx, 0, shape, walks);
}

// Pad

enum { PAD_CONSTANT, PAD_REFLECT, PAD_EDGE, PAD_WRAP };

// Every mode but `constant` copies from the part of the axis that negative pads do not crop.
static void check_padding_source(Infer *cx, int mode, Dim size, Dim low, Dim high) {
    DimTable *dims = cx->dims;
    if (mode == PAD_CONSTANT || (low == 0 && high == 0 && mode != PAD_WRAP))
        return;
    Dim left = dim_add(dims, size, dim_add(dims, dim_min(dims, low, 0), dim_min(dims, high, 0)));
    Dim needed = mode == PAD_REFLECT ? dim_max(dims, dim_max(dims, low, high), 1) : 0;
    safe_if(cx, cond_gt(dims, left, needed), "the axis may be too short to pad from");
}

// Exporters lengthen a list of sizes by padding it.
static void pad_elements(Infer *cx, Dim low) {
    DimList from = input_ints(cx, 0);
    Dim *to = from.count >= 0 && dim_is_int(low) && low >= 0 ? new_elements(cx, 0) : NULL;
    Dim padding = has_input(cx, 2) ? input_int(cx, 2) : find_attr(cx, "value") ? DIM_UNKNOWN : 0;
    for (int i = 0; to && i < output_info(cx, 0)->type->size; i++)
        to[i] = i < low ? padding : dim_list_at(from, (int)(i - low), padding);
}

static void infer_pad(Infer *cx) {
    static const char *const modes[] = {"constant", "reflect", "edge", "wrap", NULL};
    Shape input = input_shape(cx, 0);
    int mode = attr_choice(cx, "mode", modes);
    if (mode < 0 || !require_rank_between(cx, 0, 1, MAX_RANK) ||
        (!has_input(cx, 1) && !required_attr(cx, "pads")))
        return;
    if (has_input(cx, 2) && mode == PAD_CONSTANT && input_type(cx, 2)->size != 1)
        safe_if(cx, cond_eq(cx->dims, shape_size(cx, input_shape(cx, 2)), 1),
                "the padding value may not be one element");

    DimList pads = list_argument(cx, 1, "pads");
    int count = has_input(cx, 3) ? input_elements(cx, 3).count : input.rank;
    if (pads.count >= 0 && count >= 0 && pads.count != 2 * count) {
        invalid_op(cx, "has the pads {}, but needs two for each of {} axes", pads, count);
        return;
    }
    const int *axes = count >= 0 && input.rank >= 0 ? listed_axes(cx, 3, count, input.rank) : NULL;
    if (!axes) {
        not_checked(cx);
        set_shape(cx, 0, shape_new(cx, input.rank));
        return;
    }

    Shape shape = shape_copy(cx, input);
    for (int i = 0; i < count; i++) {
        Dim low = dim_list_at(pads, i, DIM_UNKNOWN),
            high = dim_list_at(pads, count + i, DIM_UNKNOWN);
        check_padding_source(cx, mode, input.dims[axes[i]], low, high);
        shape.dims[axes[i]] =
            or_changed_by_list(cx, padded_size(cx, input.dims[axes[i]], low, high, 0), "padded",
                               input.dims[axes[i]], i);
    }
    set_shape(cx, 0, shape);
    if (mode == PAD_CONSTANT && input.rank == 1 && input_info(cx, 0)->contents)
        pad_elements(cx, dim_list_at(pads, 0, 0));
}

// clang-format off
const OpRule onnx_slicing_rules[] = {
    {"Concat",   4,  {1, MANY}, infer_concat, LIKE_INPUT(0), OP_ANY_RANK, .rewrite = rewrite_concat},
    {"Pad",      2,  {1, 1},    infer_pad,    LIKE_INPUT(0), OP_ANY_RANK, .rewrite = rewrite_pad},
    {"Pad",      11, {2, 3},    infer_pad,    LIKE_INPUT(0), OP_ANY_RANK, .rewrite = rewrite_pad},
    {"Pad",      18, {2, 4},    infer_pad,    LIKE_INPUT(0), OP_ANY_RANK, .rewrite = rewrite_pad},
    {"Slice",    1,  {1, 1},    infer_slice,  LIKE_INPUT(0), OP_ANY_RANK, .rewrite = rewrite_slice},
    {"Slice",    10, {3, 5},    infer_slice,  LIKE_INPUT(0), OP_ANY_RANK, .rewrite = rewrite_slice},
    {"Split",    2,  {1, 1},    infer_split,  LIKE_INPUT(0), OP_ANY_RANK | OP_MAY_COPY},
    {"Split",    13, {1, 2},    infer_split,  LIKE_INPUT(0), OP_ANY_RANK | OP_MAY_COPY},
    // onnx-mlir's names for older versions.
    {"PadV2",    1,  {1, 1},    infer_pad,    LIKE_INPUT(0), OP_ANY_RANK},
    {"PadV11",   1,  {2, 3},    infer_pad,    LIKE_INPUT(0), OP_ANY_RANK},
    {"PadV13",   1,  {2, 3},    infer_pad,    LIKE_INPUT(0), OP_ANY_RANK},
    {"PadV18",   1,  {2, 4},    infer_pad,    LIKE_INPUT(0), OP_ANY_RANK},
    {"SplitV11", 1,  {1, 1},    infer_split,  LIKE_INPUT(0), OP_ANY_RANK},
    {"SplitV13", 1,  {1, 2},    infer_split,  LIKE_INPUT(0), OP_ANY_RANK},
    {NULL},
};
// clang-format on
