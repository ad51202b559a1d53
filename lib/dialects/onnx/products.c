// Matrix products and Einstein summation.
#include "dialects/onnx/operands.h"

// ONNX Runtime cannot broadcast a batch axis of 1 to 0, unless the right operand has no batch.
static void check_broadcast_batch(Infer *cx, Shape product) {
    Shape left = input_shape(cx, 0), right = input_shape(cx, 1);
    int batch_rank = right.rank > 2 ? (left.rank > right.rank ? left.rank : right.rank) - 2 : 0;
    for (int i = 0; i < batch_rank; i++)
        if (shape_dim(left, i - batch_rank - 2) != shape_dim(right, i - batch_rank - 2))
            expect_nonzero(cx, shape_dim(product, i));
}

static void infer_matmul(Infer *cx) {
    if (!require_same_dtype(cx, 0, 1))
        return;
    Shape product = matmul_shape(cx, 0, 1, false, false);
    check_broadcast_batch(cx, product);
    set_shape(cx, 0, product);
}

// ONNX Runtime's kernel takes a vector as a matrix of one row, so `Squeeze` then `Gemm` runs at a
// batch of 1. It refuses the model on loading only if ONNX's own inference finds that rank.
static Shape row_times_matrix(Infer *cx, int left, int right, bool swaps_left, bool swaps_right) {
    report(cx, SEVERITY_NOTE, "runtime-differs",
           MESSAGE("takes `{}` as one row in ONNX Runtime, but needs a matrix by the specification",
                   input_name(cx, left)));
    never_safe(cx, "the specification needs a matrix");
    require_equal(cx, swaps_left ? named_size(1, "the number of rows") : input_axis(cx, left, 0),
                  input_axis(cx, right, swaps_right ? 1 : 0), "these axes are summed over");
    return shape_copy(cx, SHAPE(swaps_left ? input_dim(cx, left, 0) : 1,
                                input_dim(cx, right, swaps_right ? 0 : 1)));
}

Shape gemm_shape(Infer *cx, int left, int right, int addend) {
    bool is_row = input_rank(cx, left) == 1;
    if ((!is_row && !require_rank(cx, left, 2)) || !require_rank(cx, right, 2))
        return shape_unknown();
    bool swaps_left = attr_int(cx, "transA", 0), swaps_right = attr_int(cx, "transB", 0);
    Shape shape = is_row ? row_times_matrix(cx, left, right, swaps_left, swaps_right)
                  : input_rank(cx, left) == 2 && input_rank(cx, right) == 2
                      ? matmul_shape(cx, left, right, swaps_left, swaps_right)
                      : shape_copy(cx, SHAPE(input_dim(cx, left, swaps_left ? 1 : 0),
                                             input_dim(cx, right, swaps_right ? 0 : 1)));
    if (has_input(cx, addend) && shape.rank == 2)
        require_broadcasts_to(cx, addend, shape);
    count_macs(cx, shape, SHAPE(input_dim(cx, right, swaps_right ? 1 : 0)));
    return shape;
}

static void infer_gemm(Infer *cx) {
    if (require_same_dtype(cx, 0, 1) && require_same_dtype(cx, 0, 2))
        set_shape(cx, 0, gemm_shape(cx, 0, 1, 2));
}

static void infer_einsum(Infer *cx) {
    set_shape(cx, 0, einsum_shape(cx, as_string(cx, required_attr(cx, "equation"), ""), true));
    for (int i = 0; i < input_count(cx); i++)
        expect_nonempty(cx, i);
}

// clang-format off
const OpRule onnx_product_rules[] = {
    {"Einsum", 12, {1, MANY}, infer_einsum, LIKE_INPUT(0), .flags = OP_MULTIPLIES},
    {"Gemm",   1,  {3, 3},    infer_gemm,   LIKE_INPUT(0), OP_ANY_RANK | OP_MULTIPLIES},
    {"Gemm",   11, {2, 3},    infer_gemm,   LIKE_INPUT(0), OP_ANY_RANK | OP_MULTIPLIES},
    {"MatMul", 1,  {2, 2},    infer_matmul, LIKE_INPUT(0), .flags = OP_MULTIPLIES},
    {NULL},
};
// clang-format on
