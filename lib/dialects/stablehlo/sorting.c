// Sorting, and taking the largest elements.
#include "dialects/stablehlo/stablehlo.h"

void hlo_sort(Infer *cx) {
    int axis, count = input_count(cx);
    Shape shape = same_shape_inputs(cx, 0, count);
    if (!require_result_count(cx, count) ||
        !require_axis(cx, attr_int(cx, "dimension", -1), shape.rank, &axis) ||
        !require_comparator(cx, 0, count))
        return;
    for (int i = 0; i < count; i++)
        set_tensor(cx, i, input_dtype(cx, i), shape);
}

void set_top_k(Infer *cx, Dim k) {
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    if (shape.rank < 0 || !require_rank_between(cx, 0, 1, MAX_RANK) ||
        !require_slice_fits(cx, k, shape.rank - 1))
        return;
    shape.dims[shape.rank - 1] = dim_is_known(k) ? k : data_size(cx, 0, input_dim(cx, 0, -1));
    set_tensor(cx, 0, input_dtype(cx, 0), shape);
    set_tensor(cx, 1, DTYPE_I32, shape);
}

void chlo_top_k(Infer *cx) {
    set_top_k(cx, attr_int(cx, "k", -1));
}
