// Convolution and the other ops that slide a window. A window too large for its input gives an
// empty result, not an error.
#include "dialects/stablehlo/stablehlo.h"

static Dim count_windows(Infer *cx, Place input, const WindowLists *lists, int axis) {
    Window window = {
        .size = lists->sizes.at[axis],
        .stride = dim_list_at(lists->strides, axis, 1),
        .dilation = dim_list_at(lists->dilations, axis, 1),
        .base_dilation = dim_list_at(lists->base_dilations, axis, 1),
        .low = dim_list_at(lists->padding, 2 * axis, 0),
        .high = dim_list_at(lists->padding, 2 * axis + 1, 0),
        .fit = WINDOW_MAY_BE_NONE,
    };
    return window_count(cx, input, window);
}

DimList require_padding_operand(Infer *cx, int input, int rank) {
    const DimList none = {-1, NULL};
    if (!require_rank(cx, input, 2) || !require_dtype_class(cx, input, CLASS_INTEGER))
        return none;
    require_equal(cx, input_axis(cx, input, 0), named_size(rank, "the number of padded axes"),
                  NULL);
    require_equal(cx, input_axis(cx, input, 1), named_size(2, "a pair's size"), NULL);
    DimList padding = input_ints(cx, input);
    if (cx->failed || padding.count >= 0)
        return cx->failed ? none : padding;
    Dim *unknown = arena_raw_array(cx->arena, Dim, 2 * (size_t)rank);
    for (int i = 0; i < 2 * rank; i++)
        unknown[i] = DIM_UNKNOWN;
    return (DimList){2 * rank, unknown};
}

Shape windows_shape(Infer *cx, int count, WindowLists lists) {
    Shape shape = shape_copy(cx, same_shape_inputs(cx, 0, count));
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = count_windows(cx, (Place){shape.dims[i], 0, i, NULL}, &lists, i);
    return shape;
}

static bool require_window_attrs(Infer *cx, WindowLists *lists) {
    int rank = input_rank(cx, 0);
    return require_list(cx, "window_dimensions", rank, &lists->sizes) &&
           require_optional_list(cx, "window_strides", rank, &lists->strides) &&
           require_optional_list(cx, "base_dilations", rank, &lists->base_dilations) &&
           require_optional_list(cx, "window_dilations", rank, &lists->dilations) &&
           require_pairs(cx, "padding", rank, &lists->padding);
}

void hlo_reduce_window(Infer *cx) {
    int count = input_count(cx) / 2;
    WindowLists lists;
    if (!require_paired_operands(cx, input_count(cx)) || !require_window_attrs(cx, &lists))
        return;
    Shape shape = windows_shape(cx, count, lists);
    ValueInfos results = require_reducer(cx, 0, count, 0, count, shape_of_list(cx, lists.sizes));
    for (int i = 0; i < results.count; i++)
        set_tensor(cx, i, results.items[i].type->dtype, shape);
}

void hlo_select_and_scatter(Infer *cx) {
    WindowLists lists;
    if (!require_window_attrs(cx, &lists) ||
        !(agrees_but_for_precision(cx, input_dtype(cx, 0), input_dtype(cx, 1)) ||
          require_same_dtype(cx, 0, 1)) ||
        !require_rank(cx, 1, input_rank(cx, 0)) || !require_comparator(cx, 0, 1))
        return;
    Shape windows = windows_shape(cx, 1, lists);
    for (int i = 0; i < windows.rank; i++)
        require_equal(cx, input_axis(cx, 1, i),
                      named_size(windows.dims[i], "the number of windows"),
                      "the source has one element for each window");
    ValueInfos results = require_reducer(cx, 1, 1, 1, 2, SCALAR_SHAPE);
    if (results.count == 1)
        set_tensor(cx, 0, results.items[0].type->dtype, input_shape(cx, 0));
}

// The axes of one of a convolution's three tensors. A kernel's `batch` is its output features.
typedef struct ConvAxes {
    int batch, feature;
    DimList spatial;
} ConvAxes;

enum { INPUT, KERNEL, OUTPUT };

static bool require_conv_axes(Infer *cx, int rank, ConvAxes axes[3]) {
    static const char *const names[3][3] = {
        {"input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions"},
        {"kernel_output_feature_dimension", "kernel_input_feature_dimension",
         "kernel_spatial_dimensions"},
        {"output_batch_dimension", "output_feature_dimension", "output_spatial_dimensions"},
    };
    const Attr *numbers = require_numbers(cx, "dimension_numbers");
    for (int i = 0; numbers && i < 3; i++) {
        Dim batch = as_int(cx, attr_item(numbers, names[i][0]), 0);
        Dim feature = as_int(cx, attr_item(numbers, names[i][1]), 0);
        DimList spatial = list_of(cx, attr_item(numbers, names[i][2]));
        if (spatial.count != rank - 2)
            return invalid_op(cx, "has {} axes in `{}`, but `{}` is {}", spatial.count, names[i][2],
                              input_name(cx, 0), input_type(cx, 0));
        uint64_t set = 0;
        if (!require_new_axes(cx, (DimList){1, &batch}, names[i][0], rank, &set) ||
            !require_new_axes(cx, (DimList){1, &feature}, names[i][1], rank, &set) ||
            !require_new_axes(cx, spatial, names[i][2], rank, &set))
            return false;
        axes[i] = (ConvAxes){(int)batch, (int)feature, spatial};
    }
    return numbers != NULL;
}

// Sets the result's batch and feature sizes.
static bool require_groups(Infer *cx, const ConvAxes axes[3], Shape shape) {
    int64_t batches = attr_int(cx, "batch_group_count", 1);
    int64_t features = attr_int(cx, "feature_group_count", 1);
    if (batches < 1 || features < 1 || (batches > 1 && features > 1))
        return invalid_op(cx,
                          "has `batch_group_count` {} and `feature_group_count` {}, but both must "
                          "be positive and one must be 1",
                          batches, features);
    Place outputs = input_axis(cx, 1, axes[KERNEL].batch);
    require_convolution_channels(cx, input_axis(cx, 0, axes[INPUT].feature),
                                 input_axis(cx, 1, axes[KERNEL].feature), outputs, features);
    require_divisible(cx, outputs, batches, "the group count");
    shape.dims[axes[OUTPUT].feature] = outputs.size;
    shape.dims[axes[OUTPUT].batch] =
        require_divisible(cx, input_axis(cx, 0, axes[INPUT].batch), batches, "`batch_group_count`");
    return !cx->failed;
}

// `dynamic_conv` has its padding as a third operand.
static bool require_conv_window(Infer *cx, int count, WindowLists *lists) {
    DimList reversal;
    if (has_input(cx, 2))
        lists->padding = require_padding_operand(cx, 2, count);
    else
        require_pairs(cx, "padding", count, &lists->padding);
    return !cx->failed && require_optional_list(cx, "window_strides", count, &lists->strides) &&
           require_optional_list(cx, "lhs_dilation", count, &lists->base_dilations) &&
           require_optional_list(cx, "rhs_dilation", count, &lists->dilations) &&
           require_optional_list(cx, "window_reversal", count, &reversal);
}

void hlo_convolution(Infer *cx) {
    int rank = input_rank(cx, 0);
    ConvAxes axes[3];
    Dim sizes[MAX_RANK];
    WindowLists lists = {.sizes = {rank - 2, sizes}};
    Shape shape = shape_new(cx, rank);
    if (!require_rank_between(cx, 0, 2, MAX_RANK) || !require_rank(cx, 1, rank) ||
        !require_product_options(cx) ||
        !(is_quantized(cx, input_dtype(cx, 1)) || require_same_dtype(cx, 0, 1)) ||
        !require_conv_axes(cx, rank, axes) || !require_groups(cx, axes, shape) ||
        !require_conv_window(cx, rank - 2, &lists))
        return;
    for (int i = 0; i < rank - 2; i++) {
        sizes[i] = input_dim(cx, 1, axes[KERNEL].spatial.at[i]);
        shape.dims[axes[OUTPUT].spatial.at[i]] =
            count_windows(cx, input_axis(cx, 0, (int)axes[INPUT].spatial.at[i]), &lists, i);
    }
    count_convolution(cx, shape, 1, axes[KERNEL].batch);
    set_tensor(cx, 0, result_dtype(cx), shape);
}
