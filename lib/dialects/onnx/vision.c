// Operators on images: regions of interest, sampling grids, crops and patches.
#include "dialects/onnx/operands.h"

enum { IMAGE, BOXES, BATCH_INDICES };

// One patch for each box, which has `coordinates` numbers.
static void pool_boxes(Infer *cx, Dim coordinates, Dim height, Dim width) {
    Dim count = input_dim(cx, BOXES, 0);
    expect_form(cx, IMAGE, input_rank(cx, IMAGE) < 0 ? DIM_UNKNOWN : input_rank(cx, IMAGE) == 4,
                "[batch, channels, height, width]");
    require_shape(cx, BOXES, SHAPE(count, coordinates), "a list of boxes");
    require_shape(cx, BATCH_INDICES, SHAPE(count), "[boxes]");
    may_trap(cx, "a box may be out of range");
    set_shape(cx, 0, SHAPE(count, input_dim(cx, IMAGE, 1), height, width));
}

static void infer_roi_align(Infer *cx) {
    pool_boxes(cx, 4, attr_positive(cx, "output_height", 1), attr_positive(cx, "output_width", 1));
}

static void pool_boxes_to(Infer *cx, Dim coordinates, DimList sizes) {
    pool_boxes(cx, coordinates, require_size(cx, dim_list_at(sizes, 0, DIM_UNKNOWN), "the height"),
               require_size(cx, dim_list_at(sizes, 1, DIM_UNKNOWN), "the width"));
}

static void infer_max_roi_pool(Infer *cx) {
    pool_boxes_to(cx, 5, as_ints(cx, required_attr(cx, "pooled_shape")));
}

static void infer_crop_and_resize(Infer *cx) {
    pool_boxes_to(cx, 4, input_ints(cx, 3));
}

static void infer_non_max_suppression(Infer *cx) {
    enum { CORNERS, SCORES, MOST_PER_CLASS, OVERLAP };
    DimTable *dims = cx->dims;
    Dim batch = input_dim(cx, CORNERS, 0), boxes = input_dim(cx, CORNERS, 1);
    Dim classes = input_dim(cx, SCORES, 1);
    require_shape(cx, CORNERS, SHAPE(batch, boxes, 4), "[batch, boxes, 4]");
    require_shape(cx, SCORES, SHAPE(batch, classes, boxes), "[batch, classes, boxes]");
    for (int i = MOST_PER_CLASS; i < input_count(cx); i++)
        expect(cx, has_size(cx, i, 1));
    if (has_input(cx, OVERLAP) && !is_fraction_of_one(cx, OVERLAP, true))
        may_trap(cx, "the overlap threshold may be out of range");

    Dim asked = has_input(cx, MOST_PER_CLASS) ? input_int(cx, MOST_PER_CLASS) : 0;
    Dim per_class = dim_is_known(asked) ? dim_min(dims, boxes, dim_max(dims, asked, 0)) : boxes;
    Dim most = dim_mul(dims, dim_mul(dims, batch, classes), per_class);
    set_shape(cx, 0, SHAPE(most == 0 ? 0 : data_size(cx, 0, most), 3));
}

// The grid is [batch, sizes..., a coordinate for each spatial axis].
static void infer_grid_sample(Infer *cx) {
    int rank;
    if (!require_rank_between(cx, 0, 3, MAX_RANK) || !require_rank_between(cx, 1, 3, MAX_RANK) ||
        !require_same_rank(cx, &rank))
        return;
    Dim batch =
        require_equal(cx, input_axis(cx, 0, 0), input_axis(cx, 1, 0), "axis 0 is the batch");
    require_equal(cx, input_axis(cx, 1, -1), named_size(rank - 2, "the number of spatial axes"),
                  "a grid has a coordinate for each spatial axis");
    expect(cx, rank == 4 || rank == 5);
    if (rank != 4 && str_ends_with(attr_string(cx, "mode", ""), "cubic"))
        may_trap(cx, "ONNX Runtime samples cubically only in two axes");
    for (int i = 2; i < rank; i++)
        expect_nonzero(cx, input_dim(cx, 0, i));
    Shape out = shape_new(cx, rank);
    out.dims[0] = batch;
    out.dims[1] = input_dim(cx, 0, 1);
    for (int i = 2; i < rank; i++)
        out.dims[i] = input_dim(cx, 1, i - 1);
    set_shape(cx, 0, out);
}

static void infer_affine_grid(Infer *cx) {
    Shape image = sizes_operand(cx, 1);
    if (image.rank < 0 ||
        !require(cx, image.rank == 4 || image.rank == 5, "needs 4 or 5 sizes, but has {}", image))
        return;
    expect_shape(cx, 0, SHAPE(image.dims[0], image.rank - 2, image.rank - 1),
                 "[batch, axes, axes + 1]");
    set_shape(cx, 0, shape_inserting(cx, shape_without(cx, image, 1), -1, image.rank - 2));
}

// The input is [batch, channels*block, positions of the block].
static void infer_col2im(Infer *cx) {
    Shape image = sizes_operand(cx, 1), block = sizes_operand(cx, 2);
    if (image.rank < 0 || block.rank != image.rank || input_rank(cx, 0) != 3) {
        expect_form(cx, 0, image.rank < 0 || block.rank < 0 ? DIM_UNKNOWN : COND_FALSE,
                    "of rank 3, with as many block sizes as image sizes");
        return;
    }
    DimList pads = attr_ints(cx, "pads"), strides = attr_ints(cx, "strides");
    DimList dilations = attr_ints(cx, "dilations");
    Dim positions = 1, block_size = shape_size(cx, block);
    for (int i = 0; i < image.rank; i++) {
        Window window = {block.dims[i],
                         dim_list_at(strides, i, 1),
                         dim_list_at(dilations, i, 1),
                         1,
                         dim_list_at(pads, i, 0),
                         dim_list_at(pads, image.rank + i, 0),
                         WINDOW_MAY_BE_NONE};
        Dim count = window_count(cx, named_size(image.dims[i], "the image's size"), window);
        positions = dim_mul(cx->dims, positions, count);
    }
    expect_nonzero(cx, positions);
    expect_form(cx, 0,
                cond_and(cx->dims, cond_divides(cx->dims, block_size, input_dim(cx, 0, 1)),
                         cond_eq(cx->dims, input_dim(cx, 0, 2), positions)),
                "[batch, channels*block, positions]");
    Dim channels = dim_floor_div(cx->dims, input_dim(cx, 0, 1), block_size);
    set_shape(cx, 0, shape_splice(cx, image, 0, 0, SHAPE(input_dim(cx, 0, 0), channels)));
}

static void infer_center_crop_pad(Infer *cx) {
    Shape sizes = sizes_operand(cx, 1), out = shape_copy(cx, input_shape(cx, 0));
    DimList written = attr_ints(cx, "axes");
    int count = written.count >= 0 ? written.count : out.rank;
    expect_shape(cx, 1, SHAPE(count), "one size for each axis");
    const int *axes = listed_axes(cx, -1, count, out.rank);
    for (int i = 0; axes && i < count; i++)
        out.dims[axes[i]] = sizes.rank == count ? sizes.dims[i] : DIM_UNKNOWN;
    if (axes)
        set_shape(cx, 0, out);
}

static void infer_deform_conv(Infer *cx) {
    enum { WEIGHTS = 1, OFFSETS, BIAS, MASK };
    Shape out = conv_shape(cx, IMAGE, WEIGHTS, BIAS, CHANNELS_FIRST);
    if (out.rank < 0)
        return;
    Dim groups = attr_positive(cx, "offset_group", 1);
    require_divisible(cx, input_axis(cx, IMAGE, 1), groups, "`offset_group`");
    Dim taps = dim_mul(cx->dims, groups, shape_product(cx, input_shape(cx, WEIGHTS), 2, out.rank));
    require_shape(cx, OFFSETS, shape_with(cx, out, 1, dim_mul(cx->dims, taps, out.rank - 2)),
                  "[batch, offset_group*kernel*axes, result sizes...]");
    require_shape(cx, MASK, shape_with(cx, out, 1, taps),
                  "[batch, offset_group*kernel, result sizes...]");
    set_shape(cx, 0, out);
}

static void infer_image_decoder(Infer *cx) {
    static const char *const formats[] = {"RGB", "BGR", "Grayscale", NULL};
    Dim channels = attr_choice(cx, "pixel_format", formats) == 2 ? 1 : 3;
    Dim height = data_size(cx, 0, DIM_UNKNOWN), width = data_size(cx, 0, DIM_UNKNOWN);
    require_rank(cx, 0, 1);
    may_trap(cx, "the bytes may be no image");
    set_shape(cx, 0, SHAPE(height, width, channels));
}

// `border` is left, top, right, bottom; `scale`, if there, is the result's height and width.
static void infer_crop(Infer *cx) {
    DimList border = attr_ints(cx, "border"), scale = attr_ints(cx, "scale");
    if (!require_rank(cx, 0, 4))
        return;
    Shape out = shape_copy(cx, input_shape(cx, 0));
    for (int i = 0; i < 2; i++) {
        Dim cut = dim_add(cx->dims, dim_list_at(border, 1 - i, DIM_UNKNOWN),
                          dim_list_at(border, 3 - i, DIM_UNKNOWN));
        Dim left = dim_sub(cx->dims, out.dims[2 + i], cut);
        out.dims[2 + i] = require_size(cx, dim_list_at(scale, i, left), "the cropped size");
    }
    not_checked(cx);
    set_shape(cx, 0, out);
}

// clang-format off
const OpRule onnx_vision_rules[] = {
    // name            since inputs  rule                        result type flags
    {"AffineGrid",        20, {2, 2}, infer_affine_grid,          AS_FIRST,  OP_ANY_RANK},
    {"CenterCropPad",     18, {2, 2}, infer_center_crop_pad,      AS_FIRST},
    {"Col2Im",            18, {3, 3}, infer_col2im,               AS_FIRST},
    {"DeformConv",        19, {3, 5}, infer_deform_conv,          AS_FIRST, .flags = OP_MULTIPLIES},
    {"GridSample",        16, {2, 2}, infer_grid_sample,          AS_FIRST,  OP_ANY_RANK},
    {"ImageDecoder",      20, {1, 1}, infer_image_decoder,        DTYPE_UI8, OP_ANY_RANK},
    {"MaxRoiPool",         1, {2, 2}, infer_max_roi_pool,         AS_FIRST,  OP_ANY_RANK},
    {"NonMaxSuppression", 10, {2, 5}, infer_non_max_suppression,  DTYPE_I64, OP_ANY_RANK},
    {"RoiAlign",          10, {3, 3}, infer_roi_align,            AS_FIRST,  OP_ANY_RANK},
    // Experimental until opset 10; ONNX Runtime still runs them.
    {"Crop",               1, {1, 1}, infer_crop,                 AS_FIRST},
    {"ImageScaler",        1, {1, 1}, infer_same_shape_unchecked, AS_FIRST,  OP_ANY_RANK},
    {NULL},
};

const OpRule microsoft_vision_rules[] = {
    {"CropAndResize", 1, {4, 4}, infer_crop_and_resize, AS_FIRST, OP_ANY_RANK},
    {"GridSample",    1, {2, 2}, infer_grid_sample,     AS_FIRST, OP_ANY_RANK},
    {NULL},
};
// clang-format on
