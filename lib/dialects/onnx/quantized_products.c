// Matrix products and convolutions of quantized tensors: the plain rule, and its parameters.
#include "dialects/onnx/operands.h"

static Cond is_single_or(Infer *cx, int input, Shape shape) {
    return cond_or(cx->dims, is_single(cx, input), has_shape(cx, input, shape));
}

// The specification also has parameters for each row, which ONNX Runtime refuses.
static void expect_single(Infer *cx, int input) {
    expect(cx, is_single(cx, input));
}

// A scale or zero point of the right-hand matrix: single, or one for each column.
static void require_per_column(Infer *cx, int input, int matrix) {
    if (is_single(cx, input) == COND_TRUE)
        return;
    Shape shape = input_shape(cx, matrix);
    Cond fits = is_single_or(cx, input, SHAPE(shape_dim(shape, -1)));
    if (input_rank(cx, input) > 1)
        fits = has_shape(cx, input, shape_with(cx, shape, -2, 1));
    require_form(cx, input, fits, "a single number, or one for each column");
    expect(cx, input_rank(cx, input) > 1 || shape.rank == 2);
}

static void infer_plain_product(Infer *cx) {
    set_shape(cx, 0, matmul_shape(cx, 0, 1, false, false));
}

static void infer_matmul_integer(Infer *cx) {
    expect_single(cx, 2);
    require_per_column(cx, 3, 1);
    infer_plain_product(cx);
}

static void infer_qlinear_matmul(Infer *cx) {
    for (int i = 1; i <= 2; i++) {
        expect_single(cx, i);
        require_per_column(cx, i + 3, 3);
        expect_single(cx, i + 5);
    }
    set_shape(cx, 0, matmul_shape(cx, 0, 3, false, false));
}

static void infer_matmul_integer_to_float(Infer *cx) {
    infer_plain_product(cx);
    expect_single(cx, 2);
    require_per_column(cx, 3, 1);
    expect_single(cx, 4);
    require_per_column(cx, 5, 1);
    expect_shape(cx, 6, SHAPE(input_dim(cx, 1, -1)), "[columns]");
}

static void infer_dynamic_quantize_matmul(Infer *cx) {
    infer_plain_product(cx);
    require_per_column(cx, 2, 1);
    require_per_column(cx, 3, 1);
    expect_shape(cx, 4, SHAPE(input_dim(cx, 1, -1)), "[columns]");
}

// The result is unsigned only if both operands are.
static void infer_matmul_integer16(Infer *cx) {
    DType a = input_dtype(cx, 0), b = input_dtype(cx, 1), dtype = DTYPE_UNKNOWN;
    if (a != DTYPE_UNKNOWN && b != DTYPE_UNKNOWN)
        dtype = a == DTYPE_UI16 && b == DTYPE_UI16 ? DTYPE_UI32 : DTYPE_I32;
    set_tensor(cx, 0, dtype, matmul_shape(cx, 0, 1, false, false));
}

static void infer_qgemm(Infer *cx) {
    enum { A, B = 3, B_SCALE, B_ZERO_POINT, ADDEND, Y_SCALE, Y_ZERO_POINT };
    Shape product = gemm_shape(cx, A, B, ADDEND);
    require_singles(cx, 1, 2);
    require_singles(cx, Y_SCALE, Y_ZERO_POINT);
    require_form(cx, B_SCALE, is_single_or(cx, B_SCALE, SHAPE(shape_dim(product, 1))),
                 "a single number, or one for each column");
    require_shape(cx, B_ZERO_POINT, input_shape(cx, B_SCALE), "shaped as its scale");
    DType dtype = has_input(cx, Y_ZERO_POINT) ? input_dtype(cx, Y_ZERO_POINT) : DTYPE_F32;
    set_tensor(cx, 0, dtype, product);
}

static void infer_ordered_matmul(Infer *cx) {
    not_checked(cx);
    set_shape(cx, 0, matmul_shape(cx, 0, 2, false, false));
}

static void infer_gemm_float8(Infer *cx) {
    not_checked(cx);
    set_tensor(cx, 0, attr_dtype(cx, "dtype", DTYPE_F32), gemm_shape(cx, 0, 1, -1));
}

// The first operand times a packed matrix, whose sizes are not in its shape.
static void multiply_by_packed(Infer *cx, Dim rows, Dim columns) {
    if (require_rank_between(cx, 0, 1, MAX_RANK))
        require_equal(cx, input_axis(cx, 0, -1), named_size(rows, "the packed matrix's row count"),
                      "the axes that are summed over must agree");
    set_shape(cx, 0, shape_with(cx, input_shape(cx, 0), -1, columns));
    count_macs(cx, shape_with(cx, input_shape(cx, 0), -1, columns), SHAPE(rows));
}

// A parameter with `count` numbers for each column, as a matrix or flat.
static void require_per_block(Infer *cx, int input, Dim columns, Dim count) {
    Shape shape = input_rank(cx, input) == 1 ? SHAPE(dim_mul(cx->dims, columns, count))
                                             : SHAPE(columns, count);
    require_shape(cx, input, shape, "one for each block of each column");
}

static void infer_matmul_nbits(Infer *cx) {
    enum { PACKED = 1, SCALES, ZERO_POINTS, GROUPS, BIAS };
    DimTable *dims = cx->dims;
    Dim rows = attr_positive(cx, "K", 0), columns = attr_positive(cx, "N", 0);
    Dim bits = attr_positive(cx, "bits", 4), block_size = attr_positive(cx, "block_size", 0);
    Dim blocks = dim_ceil_div(dims, rows, block_size);
    Dim block_bytes = dim_ceil_div(dims, dim_mul(dims, block_size, bits), 8);
    multiply_by_packed(cx, rows, columns);
    // Constant weights are repacked on loading, without a look at their shape.
    expect_shape(cx, PACKED, SHAPE(columns, blocks, block_bytes), "[N, blocks, bytes in a block]");
    require_per_block(cx, SCALES, columns, blocks);
    if (input_dtype(cx, ZERO_POINTS) == DTYPE_UI8)
        require_per_block(cx, ZERO_POINTS, columns,
                          dim_ceil_div(dims, dim_mul(dims, blocks, bits), 8));
    else if (input_dtype(cx, ZERO_POINTS) != DTYPE_UNKNOWN)
        require_per_block(cx, ZERO_POINTS, columns, blocks);
    else if (has_input(cx, ZERO_POINTS))
        not_checked(cx);
    expect(cx, has_shape(cx, GROUPS, SHAPE(rows)));
    expect_indices(cx, GROUPS, 0, dim_sub(dims, blocks, 1));
    require_shape(cx, BIAS, SHAPE(columns), "[N]");
}

static void infer_matmul_bnb4(Infer *cx) {
    Dim k = attr_positive(cx, "K", 0), n = attr_positive(cx, "N", 0);
    Dim elements = dim_mul(cx->dims, k, n), block_size = attr_positive(cx, "block_size", 0);
    bool is_transposed = attr_int(cx, "transB", 1);
    multiply_by_packed(cx, is_transposed ? k : n, is_transposed ? n : k);
    expect_form(cx, 1, has_size(cx, 1, dim_ceil_div(cx->dims, elements, 2)), "half of K*N bytes");
    expect_form(cx, 2, has_size(cx, 2, dim_ceil_div(cx->dims, elements, block_size)),
                "one for each block");
}

static void infer_matmul_fpq4(Infer *cx) {
    DimList sizes = input_ints(cx, 2);
    not_checked(cx);
    multiply_by_packed(
        cx, dim_list_at(sizes, 0, DIM_UNKNOWN),
        require_size(cx, dim_list_at(sizes, 1, DIM_UNKNOWN), "the number of columns"));
}

static void infer_conv_integer(Infer *cx) {
    expect_single(cx, 2);
    expect_single(cx, 3);
    set_shape(cx, 0, conv_shape(cx, 0, 1, -1, CHANNELS_FIRST));
}

static void infer_qlinear_conv(Infer *cx) {
    enum { WEIGHTS = 3, BIAS = 8 };
    set_shape(cx, 0, conv_shape(cx, 0, WEIGHTS, -1, channel_order(cx)));
    Shape filters = SHAPE(input_dim(cx, WEIGHTS, 0));
    require_singles(cx, 1, 2);
    for (int i = 4; i <= 5; i++)
        require_form(cx, i, is_single_or(cx, i, filters),
                     "a single number, or one for each filter");
    if (is_single(cx, 5) != COND_TRUE && !dim_is_known(input_int(cx, 5)))
        may_trap(cx, "the filters' zero points may differ");
    require_singles(cx, 6, 7);
    expect_shape(cx, BIAS, filters, "[filters]");
}

// clang-format off
const OpRule onnx_quantized_product_rules[] = {
    // name        since inputs  rule                  result type
    {"ConvInteger",   10, {2, 4}, infer_conv_integer,   DTYPE_I32, .flags = OP_MULTIPLIES},
    {"MatMulInteger", 10, {2, 4}, infer_matmul_integer, DTYPE_I32, .flags = OP_MULTIPLIES},
    {"QLinearConv",   10, {8, 9}, infer_qlinear_conv,   LIKE_INPUT(7), .flags = OP_MULTIPLIES},
    {"QLinearMatMul", 10, {8, 8}, infer_qlinear_matmul, LIKE_INPUT(7), .flags = OP_MULTIPLIES},
    {NULL},
};

const OpRule microsoft_quantized_product_rules[] = {
    {"DynamicQuantizeMatMul", 1, {3, 5}, infer_dynamic_quantize_matmul, AS_FIRST, .flags = OP_MULTIPLIES},
    {"GemmFloat8",            1, {2, 6}, infer_gemm_float8, .flags = OP_MULTIPLIES},
    {"MatMulBnb4",            1, {3, 3}, infer_matmul_bnb4,             AS_FIRST, .flags = OP_MULTIPLIES},
    {"MatMulFpQ4",            1, {3, 3}, infer_matmul_fpq4,             AS_FIRST, .flags = OP_MULTIPLIES},
    {"MatMulInteger16",       1, {2, 2}, infer_matmul_integer16, .flags = OP_MULTIPLIES},
    {"MatMulIntegerToFloat",  1, {4, 7}, infer_matmul_integer_to_float, LIKE_INPUT(2), .flags = OP_MULTIPLIES},
    {"MatMulNBits",           1, {3, 6}, infer_matmul_nbits,            AS_FIRST, .flags = OP_MULTIPLIES},
    {"QGemm",                 1, {6, 9}, infer_qgemm, .flags = OP_MULTIPLIES},
    {"QLinearConv",           1, {8, 9}, infer_qlinear_conv,            LIKE_INPUT(7), .flags = OP_MULTIPLIES},
    {"QOrderedMatMul",        1, {5, 8}, infer_ordered_matmul,          AS_FIRST, .flags = OP_MULTIPLIES},
    {NULL},
};
// clang-format on
