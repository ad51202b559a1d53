// Resize and Upsample. Sizes are scaled in f32, as ONNX Runtime does it.
#include "dialects/onnx/operands.h"
#include "rules/real.h"

#include <math.h>

typedef enum AspectPolicy { ASPECT_STRETCH, ASPECT_NOT_LARGER, ASPECT_NOT_SMALLER } AspectPolicy;

enum { ONLY_UP = 1 }; // a row's `variant`

// Older opsets write an empty tensor for an operand that is left out.
static bool is_supplied(const Infer *cx, int input) {
    return has_input(cx, input) && input_type(cx, input)->size != 0;
}

// The axes that `count` scales or sizes are for. NULL, with what is certain of the result set, if
// they are not known.
static const int *resized_axes(Infer *cx, int count) {
    int rank = input_rank(cx, 0);
    DimList written = attr_ints(cx, "axes");
    if (written.count < 0 && rank >= 0 && count >= 0 && count != rank) {
        invalid_op(cx, "resizes {} axes, but `{}` has rank {}", count, input_name(cx, 0), rank);
        return NULL;
    }
    if (rank < 0) {
        set_shape(cx, 0, shape_new(cx, written.count < 0 ? count : RANK_UNKNOWN));
        return NULL;
    }
    if (count < 0) {
        not_checked(cx);
        set_shape(cx, 0, shape_new(cx, rank));
        return NULL;
    }
    for (int i = 0; i < written.count; i++)
        if (written.at[i] < 0)
            may_trap(cx, "ONNX Runtime does not resize by negative axes");
    return listed_axes(cx, -1, count, rank);
}

// How an axis changes, as conditions.
typedef struct Change {
    Cond is_kept, is_not_shrunk;
} Change;

// Only `nearest` resizes any axes. ONNX Runtime interpolates all the axes of a small rank, and
// otherwise the spatial axes of an image with its channels first or last.
static void check_interpolation(Infer *cx, const int *axes, const Change *changes, int count) {
    DimTable *dims = cx->dims;
    Str mode = attr_string(cx, "mode", "nearest");
    bool is_cubic = str_is(mode, "cubic");
    int rank = input_rank(cx, 0);
    if (str_is(mode, "nearest"))
        return;
    if (is_cubic && input_dtype(cx, 0) != DTYPE_F32)
        may_trap(cx, "ONNX Runtime interpolates cubically only in f32");
    if (rank == 2 || (rank == 3 && !is_cubic))
        return;

    Cond channels_first = rank == 4 || (rank == 5 && !is_cubic), channels_last = rank == 4;
    bool must_grow = is_cubic && !attr_int(cx, "antialias", 0);
    for (int i = 0; i < count; i++) {
        if (axes[i] <= 1)
            channels_first = cond_and(dims, channels_first, changes[i].is_kept);
        if (axes[i] == 0 || axes[i] == 3)
            channels_last = cond_and(dims, channels_last, changes[i].is_kept);
        else if (must_grow)
            channels_last = cond_and(dims, channels_last, changes[i].is_not_shrunk);
    }
    safe_if(cx, cond_or(dims, channels_first, channels_last),
            "ONNX Runtime does not interpolate along these axes");
}

static Dim scaled_size(Infer *cx, Dim size, Dim scale) {
    if (!require(cx, real_fold(cx, FOLD_GT, DTYPE_F32, scale, 0), "needs positive scales"))
        return DIM_UNKNOWN;
    if (scale == 1)
        return size;
    if (cx->rule->variant == ONLY_UP)
        safe_if(cx, real_fold(cx, FOLD_GE, DTYPE_F32, scale, 1), "a scale may be less than 1");
    const Proviso *before = cx->proviso;
    Dim product = real_fold(cx, FOLD_MUL, DTYPE_F32, real_of_int(cx, size, DTYPE_F32), scale);
    if (!dim_is_known(product))
        cx->proviso = before; // nothing rests on the size being exact in f32
    return real_truncate(cx, product);
}

// A data symbol for a scaled size that has no formula, shared by all ops with the same size and
// scale. The scale is element `index` of the operand.
static Dim rounded_size(Infer *cx, Dim size, int input, int index, Dim scale) {
    double number;
    bool is_constant = real_to_double(cx, scale, &number);
    if (!dim_is_known(size) || cx->failed || (!is_constant && !has_input(cx, input)))
        return DIM_UNKNOWN;
    SizeCause cause = is_constant ? (SizeCause){"scaled by a number", 0, {size, scale}}
                                  : (SizeCause){"scaled by an element", 1U << input, {size, index}};
    return data_size_from(cx, cause, DIM_UNKNOWN);
}

static void resize_by_scales(Infer *cx, int input) {
    if (has_input(cx, input) && !require_dtype_class(cx, input, CLASS_FLOAT))
        return;
    DimList scales = has_input(cx, input) ? input_elements(cx, input) : attr_reals(cx, "scales");
    const int *axes = resized_axes(cx, scales.count);
    if (!axes)
        return;
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    Change changes[MAX_RANK];
    for (int i = 0; i < scales.count; i++) {
        Dim from = shape.dims[axes[i]], to = scaled_size(cx, from, scales.at[i]);
        shape.dims[axes[i]] =
            dim_is_known(to) ? to : rounded_size(cx, from, input, i, scales.at[i]);
        changes[i] =
            (Change){scales.at[i] == 1, real_fold(cx, FOLD_GE, DTYPE_F32, scales.at[i], 1)};
    }
    check_interpolation(cx, axes, changes, scales.count);
    set_shape(cx, 0, shape);
}

// One scale serves every listed axis. Its rounded products have no formula, so the result is known
// only where all the sizes are numbers.
static void keep_aspect_ratio(Shape shape, Shape sizes, const int *axes, AspectPolicy policy) {
    float scale = policy == ASPECT_NOT_LARGER ? INFINITY : 0;
    bool are_numbers = true;
    for (int i = 0; i < sizes.rank && are_numbers; i++) {
        Dim from = shape.dims[axes[i]], to = sizes.dims[i];
        are_numbers = dim_is_int(from) && dim_is_int(to) && from > 0;
        float ratio = are_numbers ? (float)to / (float)from : 0;
        scale = policy == ASPECT_NOT_LARGER ? fminf(scale, ratio) : fmaxf(scale, ratio);
    }
    for (int i = 0; i < sizes.rank; i++) {
        float size = are_numbers ? roundf(scale * (float)shape.dims[axes[i]]) : INFINITY;
        shape.dims[axes[i]] = size < 0x1p62F ? (Dim)size : DIM_UNKNOWN;
    }
}

static void resize_to_sizes(Infer *cx, int input) {
    static const char *const policies[] = {"stretch", "not_larger", "not_smaller", NULL};
    DimTable *dims = cx->dims;
    int policy = attr_choice(cx, "keep_aspect_ratio_policy", policies);
    Shape sizes = sizes_operand(cx, input);
    if (input_rank(cx, 0) < 0 && policy == ASPECT_STRETCH && !find_attr(cx, "axes")) {
        set_shape(cx, 0, sizes);
        return;
    }
    const int *axes = cx->failed ? NULL : resized_axes(cx, sizes.rank);
    if (!axes)
        return;

    Shape shape = shape_copy(cx, input_shape(cx, 0));
    Change changes[MAX_RANK];
    for (int i = 0; i < sizes.rank; i++) {
        Dim from = shape.dims[axes[i]], to = sizes.dims[i];
        changes[i] = policy == ASPECT_STRETCH
                         ? (Change){cond_eq(dims, from, to), cond_le(dims, from, to)}
                         : (Change){COND_FALSE, COND_FALSE};
        if (from != to || policy != ASPECT_STRETCH)
            safe_if(cx, cond_and(dims, cond_ge(dims, from, 1), cond_ge(dims, to, 1)),
                    "an axis may be resized from or to nothing");
        if (policy == ASPECT_STRETCH)
            shape.dims[axes[i]] = dim_is_known(to) ? to : listed_size(cx, input, i, DIM_UNKNOWN);
    }
    check_interpolation(cx, axes, changes, sizes.rank);
    if (policy != ASPECT_STRETCH)
        keep_aspect_ratio(shape, sizes, axes, (AspectPolicy)policy);
    set_shape(cx, 0, shape);
}

static void infer_upsample(Infer *cx) {
    if (has_input(cx, 1) || required_attr(cx, "scales"))
        resize_by_scales(cx, 1);
}

static void infer_resize(Infer *cx) {
    enum { REGION = 1, SCALES, SIZES };
    bool has_scales = is_supplied(cx, SCALES), has_sizes = is_supplied(cx, SIZES);
    if (str_is(attr_string(cx, "coordinate_transformation_mode", ""), "tf_crop_and_resize")) {
        int count = find_attr(cx, "axes") ? attr_ints(cx, "axes").count : input_rank(cx, 0);
        safe_if(cx, cond_eq(cx->dims, input_dim(cx, REGION, 0), 2 * (Dim)count),
                "the region may not have two bounds for each axis");
    }
    // One of `scales` and `sizes` must be empty, so the one with a static length is in use.
    if (has_scales && has_sizes) {
        not_checked(cx);
        has_scales = input_type(cx, SCALES)->is_static;
        has_sizes = input_type(cx, SIZES)->is_static;
        if (!has_scales && !has_sizes) {
            set_shape(cx, 0, shape_new(cx, input_rank(cx, 0)));
            return;
        }
    }
    if (has_scales == has_sizes)
        invalid_op(cx, "needs either scales or sizes");
    else if (has_scales)
        resize_by_scales(cx, SCALES);
    else
        resize_to_sizes(cx, SIZES);
}

// clang-format off
const OpRule onnx_resize_rules[] = {
    {"Resize",     10, {2, 2}, infer_upsample, LIKE_INPUT(0), OP_ANY_RANK},
    {"Resize",     11, {1, 4}, infer_resize,   LIKE_INPUT(0), OP_ANY_RANK},
    {"Upsample",   7,  {1, 1}, infer_upsample, LIKE_INPUT(0), OP_ANY_RANK, ONLY_UP},
    {"Upsample",   9,  {2, 2}, infer_upsample, LIKE_INPUT(0), OP_ANY_RANK, ONLY_UP},
    // onnx-mlir's names for older versions.
    {"ResizeV10",  1,  {2, 2}, infer_upsample, LIKE_INPUT(0), OP_ANY_RANK},
    {"ResizeV11",  1,  {1, 4}, infer_resize,   LIKE_INPUT(0), OP_ANY_RANK},
    {"ResizeV13",  1,  {1, 4}, infer_resize,   LIKE_INPUT(0), OP_ANY_RANK},
    {"ResizeV18",  1,  {1, 4}, infer_resize,   LIKE_INPUT(0), OP_ANY_RANK},
    {"UpsampleV7", 1,  {1, 1}, infer_upsample, LIKE_INPUT(0), OP_ANY_RANK, ONLY_UP},
    {NULL},
};
// clang-format on
