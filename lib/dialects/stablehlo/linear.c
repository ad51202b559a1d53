// Products, linear algebra and Fourier transforms.
#include "dialects/stablehlo/stablehlo.h"
#include "rules/fourier.h"

static bool require_algorithm(Infer *cx, const Attr *algorithm) {
    static const char *const counts[] = {"lhs_component_count", "rhs_component_count",
                                         "num_primitive_operations"};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (as_int(cx, attr_item(algorithm, counts[i]), 1) < 1)
            return invalid_op(cx, "needs a positive `{}` in its `algorithm`", counts[i]);
    return true;
}

bool require_product_options(Infer *cx) {
    const Attr *precisions = find_attr(cx, "precision_config"),
               *algorithm = find_attr(cx, "algorithm");
    int count = precisions && precisions->kind == ATTR_LIST ? precisions->count : 0;
    if (count > 2)
        return invalid_op(cx, "has {} entries in `precision_config`, for 2 operands", count);
    for (int i = 0; i < count; i++) {
        Str precision = as_string(cx, &precisions->items[i], "DEFAULT");
        if (str_is(precision, "DEFAULT"))
            continue;
        if (algorithm)
            return invalid_op(cx, "has an `algorithm`, so its precision must be DEFAULT");
        if (!str_is(precision, "HIGH") && !str_is(precision, "HIGHEST"))
            return invalid_op(cx, "has `{}` in `precision_config`, which is no precision",
                              precision);
    }
    return !algorithm || require_algorithm(cx, algorithm);
}

void hlo_dot(Infer *cx) {
    if (require_rank_between(cx, 0, 1, 2) && require_rank_between(cx, 1, 1, 2) &&
        require_product_options(cx))
        set_tensor(cx, 0, result_dtype(cx), matmul_shape(cx, 0, 1, false, false));
}

// `taken` gets each operand's batching and contracting axes.
static bool require_contraction(Infer *cx, const Attr *numbers, Contraction *contraction,
                                uint64_t taken[2]) {
    static const char *const names[] = {"lhs_batching_dimensions", "rhs_batching_dimensions",
                                        "lhs_contracting_dimensions", "rhs_contracting_dimensions"};
    DimList lists[4];
    taken[0] = taken[1] = 0;
    for (int i = 0; i < 4; i++) {
        lists[i] = list_of(cx, attr_item(numbers, names[i]));
        if (!require_new_axes(cx, lists[i], names[i], input_rank(cx, i % 2), &taken[i % 2]))
            return false;
        if (i % 2 && lists[i].count != lists[i - 1].count)
            return invalid_op(cx, "has `{}` {} and `{}` {}, which must pair up", names[i - 1],
                              lists[i - 1], names[i], lists[i]);
    }
    *contraction = (Contraction){0, 1, lists[0], lists[1], lists[2], lists[3]};
    return require_product_options(cx);
}

void hlo_dot_general(Infer *cx) {
    Contraction contraction;
    uint64_t taken[2];
    const Attr *numbers = require_numbers(cx, "dot_dimension_numbers");
    if (numbers && require_contraction(cx, numbers, &contraction, taken))
        set_tensor(cx, 0, result_dtype(cx), contraction_shape(cx, contraction));
}

// The sizes are one list for all, or one for each position on the axes that come before the ragged
// one: batching axes, and then those of its own kind.
static bool require_group_sizes(Infer *cx, Contraction contraction, uint64_t taken, Dim ragged) {
    if (input_rank(cx, 2) == 1)
        return true;
    int before[MAX_RANK], count = 0;
    DimList batch = contraction.left_batch, summed = contraction.left_summed;
    for (int i = 0; i < batch.count && batch.at[i] != ragged; i++)
        before[count++] = (int)batch.at[i];
    for (int i = 0; lists_axis(summed, ragged) && summed.at[i] != ragged; i++)
        before[count++] = (int)summed.at[i];
    for (int axis = 0; !(taken >> ragged & 1) && axis < ragged; axis++)
        if (!(taken >> axis & 1))
            before[count++] = axis;
    for (int i = 0; i < count && require_rank(cx, 2, count + 1); i++)
        require_equal(cx, input_axis(cx, 2, i), input_axis(cx, 0, before[i]),
                      "there are group sizes for each position before the ragged axis");
    return !cx->failed && require_rank(cx, 2, count + 1);
}

// The left operand's ragged axis is cut into groups. If that axis is free, the right operand has
// one matrix for each group; if it is contracted, the result has.
void chlo_ragged_dot(Infer *cx) {
    may_trap(cx, "the group sizes may not add up to the ragged axis");
    Contraction contraction;
    uint64_t taken[2], ragged_set = 0;
    const Attr *numbers = require_numbers(cx, "ragged_dot_dimension_numbers");
    DimList ragged = list_of(cx, attr_item(numbers, "lhs_ragged_dimensions"));
    DimList grouped = list_of(cx, attr_item(numbers, "rhs_group_dimensions"));
    if (!numbers || !require_contraction(cx, numbers, &contraction, taken) ||
        !require_new_axes(cx, ragged, "lhs_ragged_dimensions", input_rank(cx, 0), &ragged_set) ||
        !require_new_axes(cx, grouped, "rhs_group_dimensions", input_rank(cx, 1), &taken[1]) ||
        !require_rank_between(cx, 2, 1, MAX_RANK) || !require_dtype_class(cx, 2, CLASS_INTEGER))
        return;
    if (ragged.count != 1 || grouped.count != !(taken[0] & ragged_set)) {
        invalid_op(cx, "needs one ragged axis, and a group axis exactly if that one is free");
        return;
    }
    if (!require_group_sizes(cx, contraction, taken[0], ragged.at[0]))
        return;
    if (grouped.count)
        require_equal(cx, input_axis(cx, 1, (int)grouped.at[0]), input_axis(cx, 2, -1),
                      "there is one size for each group");
    Shape product = contraction_shape(cx, contraction);
    Shape right_free = reduce_shape(cx, input_shape(cx, 1), taken[1], false);
    if (product.rank < 0)
        return;
    count_macs(cx, input_shape(cx, 0), right_free); // each element meets one group's matrix
    int leading = lists_axis(contraction.left_summed, ragged.at[0]);
    int from_left = product.rank - grouped.count - right_free.rank;
    Shape shape = shape_new(cx, leading + from_left + right_free.rank);
    for (int i = -leading; i < from_left + right_free.rank; i++)
        shape.dims[leading + i] = i < 0           ? input_dim(cx, 2, -1)
                                  : i < from_left ? product.dims[i]
                                                  : right_free.dims[i - from_left];
    set_tensor(cx, 0, result_dtype(cx), shape);
}

void hlo_einsum(Infer *cx) {
    set_tensor(cx, 0, result_dtype(cx),
               einsum_shape(cx, attr_string(cx, "einsum_config", ""), false));
}

static Dim require_square(Infer *cx) {
    if (!require_rank_between(cx, 0, 2, MAX_RANK))
        return DIM_UNKNOWN;
    return require_equal(cx, input_axis(cx, 0, -2), input_axis(cx, 0, -1), "the matrix is square");
}

void hlo_cholesky(Infer *cx) {
    may_trap(cx, "the matrix may not be positive definite");
    Dim side = require_square(cx);
    if (cx->failed)
        return;
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    shape.dims[shape.rank - 2] = shape.dims[shape.rank - 1] = side;
    set_shape(cx, 0, shape);
}

void hlo_triangular_solve(Infer *cx) {
    static const char *const transposes[] = {"NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"};
    if (attr_int(cx, "unit_diagonal", 0))
        may_trap(cx, "the diagonal may not be all ones, as it claims");
    Dim side = require_square(cx);
    int rank = input_rank(cx, 0);
    if (cx->failed || !require_rank(cx, 1, rank) || !require_agreeing_dtypes(cx, 0, 2) ||
        require_case(cx, "transpose_a", transposes, COUNT_OF(transposes)) < 0)
        return;
    Shape shape = shape_copy(cx, input_shape(cx, 1));
    for (int i = 0; i < rank - 2; i++)
        shape.dims[i] =
            require_equal(cx, input_axis(cx, 0, i), input_axis(cx, 1, i), "batch axes pair up");
    int shared = attr_int(cx, "left_side", 0) ? rank - 2 : rank - 1;
    shape.dims[shared] = require_equal(cx, (Place){side, 0, rank - 1, NULL},
                                       input_axis(cx, 1, shared), "the matrices are multiplied");
    set_shape(cx, 0, shape);
}

// The transform of n real numbers has n//2 + 1 that are not mirror images (C5).
static Dim spectrum_size(Dim length) {
    return length == 0 ? 0 : length / 2 + 1;
}

void hlo_fft(Infer *cx) {
    enum { FFT, IFFT, RFFT, IRFFT };
    static const char *const names[] = {"FFT", "IFFT", "RFFT", "IRFFT"};
    int type = require_case(cx, "fft_type", names, COUNT_OF(names));
    DimList lengths = list_of(cx, find_attr(cx, "fft_length"));
    if (lengths.count < 1 || lengths.count > 3)
        invalid_op(cx, "has {} entries in `fft_length`, but needs 1 to 3", lengths.count);
    if (cx->failed || !require_rank_between(cx, 0, lengths.count, MAX_RANK) ||
        (type != RFFT && !require_dtype_class(cx, 0, CLASS_COMPLEX)))
        return;
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    for (int i = 0; type >= RFFT && i < lengths.count; i++) {
        Dim length = require_size(cx, lengths.at[i], "a length of the transform");
        if (!dim_is_int(length))
            return;
        int axis = shape.rank - lengths.count + i;
        Dim complex_size = axis == shape.rank - 1 ? spectrum_size(length) : length;
        require_equal(cx, input_axis(cx, 0, axis),
                      named_size(type == RFFT ? length : complex_size, "what `fft_length` implies"),
                      NULL);
        shape.dims[axis] = type == RFFT ? complex_size : length;
    }
    Dim per_point = 0;
    for (int i = 0; i < lengths.count; i++)
        per_point = dim_add(cx->dims, per_point, fourier_macs_per_point(lengths.at[i]));
    count_macs(cx, type == RFFT ? input_shape(cx, 0) : shape, SHAPE(per_point));
    DType dtype = input_dtype(cx, 0);
    if (type >= RFFT)
        dtype = type == RFFT ? require_complex_of_input(cx) : real_dtype(cx, dtype);
    set_tensor(cx, 0, dtype, shape);
}
