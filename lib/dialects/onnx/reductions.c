// Operators that combine the elements along an axis.
#include "dialects/onnx/operands.h"

// Where data picks the axes, the rank is known only if it is kept or one axis is listed.
static Shape reduced_by_unknown_axes(Infer *cx, DimList axes, bool keeps_axes) {
    Shape input = input_shape(cx, 0);
    not_checked(cx);
    if (!keeps_axes)
        return shape_new(cx, axes.count == 1 ? input.rank - 1 : RANK_UNKNOWN);
    Shape shape = shape_new(cx, input.rank);
    for (int i = 0; i < shape.rank; i++)
        if (input.dims[i] == 1)
            shape.dims[i] = 1;
    return shape;
}

// ONNX Runtime's kernel passes a scalar through whatever the axis, so `Squeeze` then a reduction
// runs at a batch of 1. The model fails to load only if ONNX's own inference finds the rank.
static void note_axis_of_scalar(Infer *cx) {
    report(
        cx, SEVERITY_NOTE, "runtime-differs",
        MESSAGE("reduces the scalar `{}` in ONNX Runtime, but needs an axis by the specification",
                input_name(cx, 0)));
    never_safe(cx, "the specification needs an axis to reduce");
}

static void infer_reduce(Infer *cx) {
    Shape input = input_shape(cx, 0);
    bool keeps_axes = attr_is_one(cx, "keepdims", true);
    DimList axes = has_argument(cx, 1, "axes") ? list_argument(cx, 1, "axes") : (DimList){0, NULL};
    bool reduces_all = axes.count == 0 && !attr_is_one(cx, "noop_with_empty_axes", false);
    if (input.rank < 0) {
        set_shape(cx, 0, reduces_all && !keeps_axes ? SCALAR_SHAPE : input);
        return;
    }
    if (!dim_list_is_numeric(axes)) {
        set_shape(cx, 0, reduced_by_unknown_axes(cx, axes, keeps_axes));
        return;
    }

    uint64_t set = reduces_all && input.rank ? UINT64_MAX >> (MAX_RANK - input.rank) : 0;
    if (input.rank == 0 && axes.count > 0)
        note_axis_of_scalar(cx);
    // ONNX Runtime lets an axis repeat.
    for (int i = 0, axis; i < axes.count && input.rank > 0; i++) {
        if (!require_axis(cx, axes.at[i], input.rank, &axis))
            return;
        set |= UINT64_C(1) << axis;
    }
    if (input_dtype(cx, 0) == DTYPE_I1)
        expect_nonempty(cx, 0);
    set_shape(cx, 0, reduce_shape(cx, input, set, keeps_axes));
    if (cx->rule->variant != FOLD_NONE)
        reduce_elements(cx, (Fold)cx->rule->variant, 0, set, NULL);
}

static void set_positions(Infer *cx, int output, Shape shape, Dim size) {
    set_tensor(cx, output, DTYPE_I64, shape);
    set_extremes(cx, output, (Extremes){0, dim_sub(cx->dims, size, 1), false});
}

static void infer_arg_extreme(Infer *cx) {
    Shape input = input_shape(cx, 0);
    if (input.rank == 0) {
        note_axis_of_scalar(cx);
        set_positions(cx, 0, input, 1);
        return;
    }
    int axis;
    if (!require_axis(cx, attr_int(cx, "axis", 0), input.rank, &axis))
        return;
    expect_nonzero(cx, input.dims[axis]);
    Shape shape = reduce_shape(cx, input, UINT64_C(1) << axis, attr_is_one(cx, "keepdims", true));
    set_positions(cx, 0, shape, input.dims[axis]);
}

static void infer_top_k(Infer *cx) {
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    int axis;
    if (!require_axis(cx, attr_int(cx, "axis", -1), shape.rank, &axis) ||
        !require_one_element(cx, 1) || (!has_input(cx, 1) && !required_attr(cx, "k")))
        return;
    Dim size = shape.dims[axis], k = dim_list_at(list_argument(cx, 1, "k"), 0, DIM_UNKNOWN);
    if (!dim_is_known(k))
        k = listed_size(cx, 1, 0, size);
    else if (!require(cx, cond_and(cx->dims, cond_ge(cx->dims, k, 0), cond_le(cx->dims, k, size)),
                      "takes the top {}, but axis {} is {} in `{}`", k, axis, size,
                      input_name(cx, 0)))
        return;
    expect_nonempty(cx, 0);
    shape.dims[axis] = k;
    set_shape(cx, 0, shape);
    keep_some_elements(cx, 0, 0);
    set_positions(cx, 1, shape, size);
}

// Running totals of a list of sizes are the offsets to split at.
static void accumulate_elements(Infer *cx, Fold fold) {
    DimList from = input_ints(cx, 0);
    Dim *to = input_rank(cx, 0) == 1 && from.count > 0 ? new_elements(cx, 0) : NULL;
    bool is_exclusive = attr_int(cx, "exclusive", 0), is_reversed = attr_int(cx, "reverse", 0);
    Dim total = fold == FOLD_MUL ? 1 : 0;
    for (int i = 0; to && i < from.count; i++) {
        int at = is_reversed ? from.count - 1 - i : i;
        Dim next = fold_element(cx, fold, input_dtype(cx, 0), total, from.at[at]);
        to[at] = is_exclusive ? total : next;
        total = next;
    }
}

static void infer_cumulative(Infer *cx) {
    int axis;
    set_like_input(cx, 0, 0);
    expect_form(cx, 1, has_size(cx, 1, 1), "a single axis");
    if (require_rank_between(cx, 1, 0, 1) &&
        require_axis(cx, input_int(cx, 1), input_rank(cx, 0), &axis))
        accumulate_elements(cx, (Fold)cx->rule->variant);
    else
        not_checked(cx);
}

// `variant` is the default axis.
static void infer_softmax(Infer *cx) {
    int axis;
    if (require_dtype_class(cx, 0, CLASS_FLOAT))
        require_axis(cx, attr_int(cx, "axis", cx->rule->variant), input_rank(cx, 0), &axis);
    if (!cx->failed)
        set_like_input(cx, 0, 0);
}

// clang-format off
#define ROW(name, since, min, max, infer, variant)                                                 \
    {name, since, {min, max}, infer, LIKE_INPUT(0), OP_ANY_RANK, variant}
// The axes were an attribute until `opset`. onnx-mlir names that version by a suffix.
#define REDUCE(name, opset, suffix, fold)                                                          \
    ROW(name, 1, 1, 1, infer_reduce, fold),                                                        \
    ROW(name, opset, 1, 2, infer_reduce, fold),                                                    \
    ROW(name suffix, 1, 1, 1, infer_reduce, fold)

const OpRule onnx_reduction_rules[] = {
    REDUCE("ReduceL1",        18, "V13", FOLD_NONE),
    REDUCE("ReduceL2",        18, "V13", FOLD_NONE),
    REDUCE("ReduceLogSum",    18, "V13", FOLD_NONE),
    REDUCE("ReduceLogSumExp", 18, "V13", FOLD_NONE),
    REDUCE("ReduceMax",       18, "V13", FOLD_MAX),
    REDUCE("ReduceMean",      18, "V13", FOLD_NONE),
    REDUCE("ReduceMin",       18, "V13", FOLD_MIN),
    REDUCE("ReduceProd",      18, "V13", FOLD_MUL),
    REDUCE("ReduceSum",       13, "V11", FOLD_ADD),
    REDUCE("ReduceSumSquare", 18, "V13", FOLD_NONE),
    ROW("ReduceMaxV18", 1,  1, 2, infer_reduce,     FOLD_MAX),
    ROW("ReduceMinV18", 1,  1, 2, infer_reduce,     FOLD_MIN),
    ROW("CumProd",      26, 2, 2, infer_cumulative, FOLD_MUL),
    ROW("CumSum",       11, 2, 2, infer_cumulative, FOLD_ADD),
    ROW("Hardmax",      1,  1, 1, infer_softmax,    1),
    ROW("Hardmax",      13, 1, 1, infer_softmax,    -1),
    ROW("LogSoftmax",   1,  1, 1, infer_softmax,    1),
    ROW("LogSoftmax",   13, 1, 1, infer_softmax,    -1),
    ROW("Softmax",      1,  1, 1, infer_softmax,    1),
    ROW("Softmax",      13, 1, 1, infer_softmax,    -1),
    ROW("SoftmaxV11",   1,  1, 1, infer_softmax,    1),
    ROW("TopK",         1,  1, 1, infer_top_k,      0),
    ROW("TopK",         10, 2, 2, infer_top_k,      0),
    {"ArgMax", 1, {1, 1}, infer_arg_extreme, DTYPE_I64},
    {"ArgMin", 1, {1, 1}, infer_arg_extreme, DTYPE_I64},
    {NULL},
};
// clang-format on
