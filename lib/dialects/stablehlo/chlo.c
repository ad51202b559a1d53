// CHLO's ops that StableHLO has no rule for: those that broadcast, and the scan.
#include "dialects/stablehlo/stablehlo.h"

// As in NumPy, unless `broadcast_dimensions` places the axes of the operand of lower rank.
static Shape broadcast_pair(Infer *cx, bool *is_numpy) {
    const Attr *placed = find_attr(cx, "broadcast_dimensions");
    int small = input_rank(cx, 1) < input_rank(cx, 0), rank = input_rank(cx, 1 - small);
    *is_numpy = !placed || input_rank(cx, small) == rank;
    if (!require_agreeing_dtypes(cx, 0, 2))
        return shape_unknown();
    if (*is_numpy)
        return broadcast_inputs(cx, 0, 2);
    DimList axes;
    uint64_t set = 0;
    if (!require_list(cx, "broadcast_dimensions", input_rank(cx, small), &axes) ||
        !require_new_axes(cx, axes, "broadcast_dimensions", rank, &set))
        return shape_unknown();
    Shape shape = shape_copy(cx, input_shape(cx, 1 - small));
    for (int i = 0; i < axes.count; i++)
        shape.dims[axes.at[i]] = require_broadcast(cx, input_axis(cx, 1 - small, (int)axes.at[i]),
                                                   input_axis(cx, small, i));
    return shape;
}

void chlo_broadcasting(Infer *cx) {
    bool is_numpy;
    set_shape(cx, 0, broadcast_pair(cx, &is_numpy));
    Fold fold = cx->rule->dtype == DTYPE_I1 ? comparison_fold(cx) : (Fold)cx->rule->variant;
    if (is_numpy)
        fold_elements(cx, fold);
}

void chlo_broadcast_complex(Infer *cx) {
    bool is_numpy;
    set_tensor(cx, 0, require_complex_of_input(cx), broadcast_pair(cx, &is_numpy));
}

void chlo_broadcast_select(Infer *cx) {
    if (!require_agreeing_dtypes(cx, 1, 3))
        return;
    set_tensor(cx, 0, input_dtype(cx, 1), broadcast_inputs(cx, 0, 3));
    fold_elements(cx, FOLD_SELECT);
}

void chlo_constant_like(Infer *cx) {
    set_tensor(cx, 0, result_dtype(cx), input_shape(cx, 0));
}

// Its first `inputs` arguments are slices of the operands, and the others are carried.
static bool require_scan_arguments(Infer *cx, const Region *body, int64_t inputs, int axis) {
    if (body->inputs.count != input_count(cx))
        return invalid_op(cx, "has {} operands, but its body takes {}", input_count(cx),
                          body->inputs.count);
    for (int i = 0; i < input_count(cx); i++) {
        Shape shape = reduce_shape(cx, input_shape(cx, i), (uint64_t)(i < inputs) << axis, false);
        const Type *given = type_tensor(cx->types, input_dtype(cx, i), shape);
        const Type *taken = declared_type(cx, body->inputs.items[i]);
        if (!types_may_agree(cx, given, taken))
            return invalid_op(cx, "passes {} to its body, which takes {}", given, taken);
    }
    return true;
}

// The body takes a slice of each input and the carried values, and gives slices of the outputs and
// the next carried values. It is analysed from its written types.
void chlo_scan(Infer *cx) {
    not_checked(cx);
    const Region *body = require_region(cx, 0);
    DimList segments = list_of(cx, find_attr(cx, "operandSegmentSizes"));
    if (!body || segments.count != 2 || !require_result_count(cx, body->outputs.count))
        return;
    int axis = 0;
    Dim length = attr_int(cx, "scan_dim_size", DIM_UNKNOWN);
    for (int i = 0; i < segments.at[0] && i < input_count(cx); i++) {
        if (!require_axis_attr(cx, "dimension", input_rank(cx, i), &axis))
            return;
        length = require_equal(cx, input_axis(cx, i, axis), named_size(length, "the scan's length"),
                               "the inputs are scanned together");
    }
    if (!require_scan_arguments(cx, body, segments.at[0], axis))
        return;
    for (int i = 0; segments.at[1] >= 0 && i < output_count(cx) - segments.at[1]; i++) {
        const Type *slice = declared_type(cx, body->outputs.items[i]);
        set_tensor(cx, i, slice->dtype,
                   shape_inserting(cx, slice->shape, attr_int(cx, "dimension", 0), length));
    }
}
