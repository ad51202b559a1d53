// Operators that read or write elements at positions that a tensor gives, or find such positions.
#include "dialects/onnx/operands.h"

// Operand 1 holds positions along an axis of operand 0, from its end if negative.
static bool require_positions(Infer *cx, int *axis) {
    if (!require_dtype_class(cx, 1, CLASS_INTEGER) ||
        !require_axis(cx, attr_int(cx, "axis", 0), input_rank(cx, 0), axis))
        return false;
    Dim size = input_dim(cx, 0, *axis);
    require_indices(cx, 1, dim_neg(cx->dims, size), dim_sub(cx->dims, size, 1));
    return !cx->failed;
}

static void infer_gather(Infer *cx) {
    int axis;
    if (!require_positions(cx, &axis))
        return;
    set_shape(cx, 0, shape_splice(cx, input_shape(cx, 0), axis, 1, input_shape(cx, 1)));
    take_elements(cx, 0, 0, 1, axis);
}

// One index for each element

static bool require_element_indices(Infer *cx) {
    Shape data = input_shape(cx, 0), indices = input_shape(cx, 1);
    int rank, axis;
    if (data.rank < 0 || indices.rank < 0)
        return true;
    if (!require_same_rank(cx, &rank) || !require_positions(cx, &axis))
        return false;
    for (int i = 0; i < rank; i++)
        if (i != axis &&
            !require(cx, cond_le(cx->dims, indices.dims[i], data.dims[i]),
                     "reaches past `{}`: axis {} is {} there, but {} in `{}`", input_name(cx, 0), i,
                     data.dims[i], indices.dims[i], input_name(cx, 1)))
            return false;
    return true;
}

static void infer_gather_elements(Infer *cx) {
    if (!require_element_indices(cx))
        return;
    set_shape(cx, 0, input_shape(cx, 1));
    if (input_rank(cx, 0) == 1 && input_rank(cx, 1) == 1)
        take_elements(cx, 0, 0, 1, 0);
    else
        keep_some_elements(cx, 0, 0);
}

// Exporters change one size in a list by scattering into it.
static void scatter_elements(Infer *cx) {
    if (input_rank(cx, 0) != 1 || !input_info(cx, 0)->contents ||
        !str_is(attr_string(cx, "reduction", "none"), "none"))
        return;
    DimList data = input_elements(cx, 0), indices = input_ints(cx, 1),
            updates = input_elements(cx, 2);
    if (data.count <= 0 || !dim_list_is_numeric(indices) || updates.count != indices.count)
        return;
    Dim *to = new_elements(cx, 0);
    if (!to)
        return;
    bool is_written[MOST_KNOWN] = {false};
    memcpy(to, data.at, (size_t)data.count * sizeof *to);
    for (int i = 0; i < indices.count; i++) {
        int64_t at = indices.at[i] < 0 ? indices.at[i] + data.count : indices.at[i];
        if (at < 0 || at >= data.count)
            continue;
        to[at] = is_written[at] ? DIM_UNKNOWN : updates.at[i];
        is_written[at] = true;
    }
}

// ONNX Runtime has each reduction for integers, f32 and f64, and only some for other types.
static void check_reduction(Infer *cx) {
    DType dtype = input_dtype(cx, 0);
    bool is_covered =
        dtype == DTYPE_F32 || dtype == DTYPE_F64 || dtype_is(cx->types, dtype, CLASS_INTEGER);
    if (!is_covered && !str_is(attr_string(cx, "reduction", "none"), "none"))
        may_trap(cx, "ONNX Runtime may not have this reduction for the element type");
}

static void infer_scatter_elements(Infer *cx) {
    if (!require_same_dtype(cx, 0, 2) || !require_element_indices(cx))
        return;
    if (input_rank(cx, 1) >= 0 && input_rank(cx, 2) >= 0)
        same_shape_inputs(cx, 1, 2);
    check_reduction(cx);
    set_like_input(cx, 0, 0);
    scatter_elements(cx);
}

// Tuples of indices, along the last axis of operand 1

// Bounds on entry `place` of all tuples. Exporters build tuples by a Concat of one tensor for each
// entry, which gives tighter bounds than the whole operand's.
static Extremes extremes_at_place(Infer *cx, int place, int length) {
    const Op *join = cx->op->inputs.items[1]->op;
    const ValueInfo *indices = input_info(cx, 1);
    if (length == 1 || !join || !str_is(join->kind->name, "onnx.Concat") ||
        join->inputs.count != length)
        return info_extremes(cx, indices);
    for (int i = 0; i < length; i++)
        if (!join->inputs.items[i] ||
            shape_dim(cx->infos[join->inputs.items[i]->id].type->shape, -1) != 1)
            return info_extremes(cx, indices);
    return info_extremes(cx, &cx->infos[join->inputs.items[place]->id]);
}

// ONNX Runtime ignores the indices if either operand is empty, so only otherwise must they fit.
static void check_index_tuples(Infer *cx, int first_axis, int length) {
    DimTable *dims = cx->dims;
    DimList listed = input_ints(cx, 1);
    Cond is_empty = COND_FALSE;
    for (int input = 0; input < 2; input++)
        for (int axis = 0; axis < input_rank(cx, input); axis++)
            is_empty = cond_or(dims, is_empty, cond_le(dims, input_dim(cx, input, axis), 0));
    safe_if_no_overflow(cx, 1);
    for (int i = 0; i < (listed.count >= 0 ? listed.count : length); i++) {
        Dim size = input_dim(cx, 0, first_axis + i % length);
        Extremes index = listed.count >= 0 ? (Extremes){listed.at[i], listed.at[i], true}
                                           : extremes_at_place(cx, i, length);
        Cond is_inside = cond_and(dims, cond_ge(dims, index.min, dim_neg(dims, size)),
                                  cond_lt(dims, index.max, size));
        safe_if(cx, is_inside, "an index may be out of range");
        Cond runs = cond_or(dims, is_inside, is_empty);
        if (index.are_attained && dim_is_known(runs) && !require_holds(cx, runs))
            report_error(cx, "index-out-of-range",
                         "has indices from {} to {} for axis {} of `{}`, which is {}", index.min,
                         index.max, first_axis + i % length, input_name(cx, 0), size);
    }
}

// The shape of all the slices that the tuples pick.
static Shape picked_slices(Infer *cx, Dim batch_axes) {
    Shape data = input_shape(cx, 0), indices = input_shape(cx, 1);
    if (!require_dtype_class(cx, 1, CLASS_INTEGER) || !require_rank_between(cx, 0, 1, MAX_RANK) ||
        !require_rank_between(cx, 1, 1, MAX_RANK) || data.rank < 0 || indices.rank < 0)
        return shape_unknown();
    if (batch_axes < 0 || batch_axes >= indices.rank || batch_axes >= data.rank) {
        invalid_op(cx, "has {} batch axes, but its operands have ranks {} and {}", batch_axes,
                   data.rank, indices.rank);
        return shape_unknown();
    }
    Dim length = shape_dim(indices, -1);
    if (!require(cx, cond_le(cx->dims, length, data.rank - batch_axes),
                 "has tuples of {} indices, but `{}` has {} axes to index", length,
                 input_name(cx, 0), data.rank - batch_axes) ||
        !dim_is_int(length) || length < 0) {
        not_checked(cx);
        return shape_unknown();
    }
    for (int i = 0; i < batch_axes; i++)
        safe_if(cx, cond_eq(cx->dims, data.dims[i], indices.dims[i]), "the batch axes may differ");
    if (length > 0)
        check_index_tuples(cx, (int)batch_axes, (int)length);
    return shape_splice(cx, indices, -1, 1,
                        shape_part(data, (int)(batch_axes + length), data.rank));
}

static void infer_gather_nd(Infer *cx) {
    expect_nonempty(cx, 0);
    set_shape(cx, 0, picked_slices(cx, attr_int(cx, "batch_dims", 0)));
    keep_some_elements(cx, 0, 0);
}

static void infer_scatter_nd(Infer *cx) {
    Shape slices = picked_slices(cx, 0);
    if (!require_same_dtype(cx, 0, 2) || (slices.rank >= 0 && !require_rank(cx, 2, slices.rank)))
        return;
    for (int i = 0; i < slices.rank; i++)
        require_equal(cx, input_axis(cx, 2, i), named_size(slices.dims[i], "what the indices pick"),
                      "there is one update for each element picked");
    check_reduction(cx);
    set_like_input(cx, 0, 0);
    if (input_dim(cx, 1, -1) == 1)
        scatter_elements(cx);
}

// Counts that the contents decide

// How many of the operand's first `limit` elements are not zero.
static Dim count_nonzero(Infer *cx, int input, Dim limit) {
    DimTable *dims = cx->dims;
    DType dtype = input_dtype(cx, input);
    Dim size = dim_min(dims, shape_size(cx, input_shape(cx, input)), limit);
    Cond all = cast_element(cx, input_fill(cx, input), dtype, DTYPE_I1);
    if (dim_is_known(all))
        return dim_choice(dims, all, size, 0);

    DimList elements = input_elements(cx, input);
    Dim count = elements.count >= 0 ? 0 : DIM_UNKNOWN;
    for (int i = 0; i < elements.count && dim_is_known(count); i++) {
        Cond is_set = cast_element(cx, elements.at[i], dtype, DTYPE_I1);
        count = dim_add(dims, count,
                        dim_choice(dims, cond_and(dims, is_set, cond_lt(dims, i, limit)), 1, 0));
    }
    return dim_is_known(count)
               ? count
               : data_size_from(cx, (SizeCause){"nonzero count", 1U << input, {size}}, size);
}

static void infer_nonzero(Infer *cx) {
    Shape input = input_shape(cx, 0);
    Dim count = count_nonzero(cx, 0, shape_size(cx, input));
    set_shape(cx, 0, SHAPE(input.rank < 0 ? DIM_UNKNOWN : input.rank ? input.rank : 1, count));
    if (input.rank == 0)
        note_departure(cx, 0, 1, 0);
    // Before opset 11, PyTorch exports `arange` as NonZero of a list of ones.
    if (input.rank == 1 && count == input.dims[0])
        set_progression(cx, 0, (Progression){0, 1}, count);
    else if (input.rank == 1)
        set_extremes(cx, 0, (Extremes){0, dim_sub(cx->dims, input.dims[0], 1), false});
}

// With the attribute `axis` the op works on slices along it; without, on the flattened operand.
static Shape shape_to_select_from(Infer *cx, int *axis) {
    const Attr *written = find_attr(cx, "axis");
    Shape input = input_shape(cx, 0);
    *axis = 0;
    if (!written)
        return shape_copy(cx, SHAPE(shape_size(cx, input)));
    return require_axis(cx, as_int(cx, written, 0), input.rank, axis) ? shape_copy(cx, input)
                                                                      : shape_unknown();
}

static void infer_compress(Infer *cx) {
    int axis;
    Shape shape = shape_to_select_from(cx, &axis);
    if (shape.rank < 0 || !require_dtype_class(cx, 1, CLASS_BOOL))
        return;
    shape.dims[axis] = count_nonzero(cx, 1, shape.dims[axis]);
    set_shape(cx, 0, shape);
    keep_some_elements(cx, 0, 0);
}

static void infer_unique(Infer *cx) {
    int axis;
    Shape shape = shape_to_select_from(cx, &axis);
    Dim size = shape_dim(shape, axis);
    Dim count = size == 0 || size == 1
                    ? size
                    : data_size(cx, cond_ge(cx->dims, size, 1) == COND_TRUE ? 1 : 0, size);
    if (shape.rank > 0)
        shape.dims[axis] = count;
    set_shape(cx, 0, shape);
    keep_some_elements(cx, 0, 0);
    set_tensor(cx, 1, DTYPE_I64, SHAPE(count));
    set_tensor(cx, 2, DTYPE_I64, SHAPE(size));
    set_tensor(cx, 3, DTYPE_I64, SHAPE(count));
}

// PyTorch's repeat_interleave builds its list of repeats with OneHot: all 1 but for one axis.
static void one_hot_elements(Infer *cx, Dim depth) {
    Dim index = input_int(cx, 0);
    DimList values = input_elements(cx, 2);
    bool is_one_row = input_type(cx, 0)->size == 1 && dim_is_int(index) && values.count == 2;
    Dim *elements = is_one_row && index >= 0 ? new_elements(cx, 0) : NULL;
    for (int i = 0; elements && i < depth; i++)
        elements[i] = values.at[i == index];
}

static void infer_one_hot(Infer *cx) {
    Shape indices = input_shape(cx, 0);
    Dim depth = cast_element(cx, input_fill(cx, 1), input_dtype(cx, 1), DTYPE_I64);
    int axis;
    if (require_rank_between(cx, 1, 0, 1) && require_one_element(cx, 1) && require_rank(cx, 2, 1) &&
        require(cx, cond_eq(cx->dims, input_dim(cx, 2, 0), 2), "needs two values, but `{}` is {}",
                input_name(cx, 2), input_type(cx, 2)) &&
        require(cx, cond_ge(cx->dims, depth, 1), "needs a positive depth, not {}", depth) &&
        require_axis(cx, attr_int(cx, "axis", -1), indices.rank + 1, &axis)) {
        expect_nonempty(cx, 0);
        set_shape(cx, 0, shape_inserting(cx, indices, axis, depth));
        one_hot_elements(cx, depth);
    }
}

// clang-format off
const OpRule onnx_indexing_rules[] = {
    {"Compress",        9,  {2, 2}, infer_compress,         LIKE_INPUT(0), OP_ANY_RANK},
    {"Gather",          1,  {2, 2}, infer_gather,           LIKE_INPUT(0)},
    {"GatherElements",  11, {2, 2}, infer_gather_elements,  LIKE_INPUT(0), OP_ANY_RANK},
    {"GatherND",        11, {2, 2}, infer_gather_nd,        LIKE_INPUT(0)},
    {"NonZero",         9,  {1, 1}, infer_nonzero,          DTYPE_I64,     OP_TOTAL},
    {"OneHot",          9,  {3, 3}, infer_one_hot,          LIKE_INPUT(2)},
    {"Scatter",         9,  {3, 3}, infer_scatter_elements, LIKE_INPUT(0), OP_ANY_RANK},
    {"ScatterElements", 11, {3, 3}, infer_scatter_elements, LIKE_INPUT(0), OP_ANY_RANK},
    {"ScatterND",       11, {3, 3}, infer_scatter_nd,       LIKE_INPUT(0), OP_ANY_RANK},
    {"Unique",          11, {1, 1}, infer_unique,           LIKE_INPUT(0), OP_ANY_RANK},
    {NULL},
};
// clang-format on
