// Matrix products and Einstein summation.
#include "dialects/onnx/onnx.h"

static void infer_matmul(Infer *cx) {
    if (require_same_dtype(cx, 0, 1))
        set_shape(cx, 0, matmul_shape(cx, 0, 1, false, false));
}

Shape gemm_shape(Infer *cx, int left, int right, int addend) {
    if (!require_rank(cx, left, 2) || !require_rank(cx, right, 2))
        return shape_unknown();
    bool swaps_left = attr_int(cx, "transA", 0), swaps_right = attr_int(cx, "transB", 0);
    Shape shape = input_rank(cx, left) == 2 && input_rank(cx, right) == 2
                      ? matmul_shape(cx, left, right, swaps_left, swaps_right)
                      : shape_copy(cx, SHAPE(input_dim(cx, left, swaps_left ? 1 : 0),
                                             input_dim(cx, right, swaps_right ? 0 : 1)));
    if (has_input(cx, addend) && shape.rank == 2)
        require_broadcasts_to(cx, addend, shape);
    return shape;
}

static void infer_gemm(Infer *cx) {
    if (require_same_dtype(cx, 0, 1) && require_same_dtype(cx, 0, 2))
        set_shape(cx, 0, gemm_shape(cx, 0, 1, 2));
}

static void infer_einsum(Infer *cx) {
    set_shape(cx, 0, einsum_shape(cx, as_string(cx, required_attr(cx, "equation"), "")));
    for (int i = 0; i < input_count(cx); i++)
        safe_if(cx, cond_ge(cx->dims, shape_size(cx, input_shape(cx, i)), 1),
                "ONNX Runtime may trap on an empty operand");
}

// clang-format off
const OpRule onnx_product_rules[] = {
    {"Einsum", 12, {1, MANY}, infer_einsum, LIKE_INPUT(0)},
    {"Gemm",   1,  {3, 3},    infer_gemm,   LIKE_INPUT(0), OP_ANY_RANK},
    {"Gemm",   11, {2, 3},    infer_gemm,   LIKE_INPUT(0), OP_ANY_RANK},
    {"MatMul", 1,  {2, 2},    infer_matmul, LIKE_INPUT(0)},
    {NULL},
};
// clang-format on
