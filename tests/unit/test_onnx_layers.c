// ONNX's products, convolutions, pools and resizing.
#include "check.h"

#define ops(text) analyze_ops(text, NULL)
#define assert_y(text, type) assert_type(ops(text), "y", type)
#define assert_fails(text, code) assert_diagnostics(ops(text), "error[" code "] y")

TEST(matrices_multiply) {
    assert_y("a: f32[b, 1, n, 4]; c: f32[3, 4, m]; y = MatMul(a, c)", "f32[b, 3, n, m]");
    assert_y("a: f32[4]; c: f32[b, 4, m]; y = MatMul(a, c)", "f32[b, m]");
    assert_y("a: f32[4, n]; b: f32[5, 4]; c: f32[5]; y = Gemm(a, b, c) {'transA': 1, 'transB': 1}",
             "f32[n, 5]");
    assert_fails("a: f32[n, 4]; b: f32[4, 5]; c: f32[6]; y = Gemm(a, b, c)", "shape-mismatch");
}

TEST(einsum_follows_its_equation) {
#define EINSUM(a, b, equation)                                                                     \
    "a: f32" a "; b: f32" b "; y = Einsum(a, b) {'equation': '" equation "'}"
    assert_y(EINSUM("[n, 4]", "[4, m]", "ij, jk -> ki"), "f32[m, n]");
    assert_y(EINSUM("[n, 4]", "[4, m]", "zj,jB"), "f32[m, n]");
    assert_y(EINSUM("[b, 1, n]", "[1, h, n]", "...i,...i->..."), "f32[b, h]");
    assert_requires(ops(EINSUM("[n, 3]", "[]", "ii,->i")), "n == 3");
    assert_fails(EINSUM("[n, 4]", "[5, m]", "ij,jk"), "shape-mismatch");
    assert_fails(EINSUM("[n, 4]", "[4]", "ij,jk"), "invalid-op");
    assert_fails(EINSUM("[n]", "[n]", "i,i->j"), "invalid-op");
    assert_fails(EINSUM("[n]", "[n]", "i,i,i"), "invalid-op");
}

TEST(convolutions_count_windows) {
#define CONV(attrs) "x: f32[n, 4, h]; w: f32[6, 2, 3]; y = Conv(x, w) {'group': 2, " attrs "}"
    assert_y(CONV("'strides': [2], 'pads': [1, 1]"), "f32[n, 6, (h + 1)//2]");
    assert_y(CONV("'strides': [3], 'auto_pad': 'SAME_LOWER'"), "f32[n, 6, (h + 2)//3]");
    assert_requires(ops(CONV("'dilations': [2]")), "h >= 5");
    assert_fails(CONV("'strides': [0]"), "invalid-op");
    assert_fails(CONV("'kernel_shape': [5]"), "shape-mismatch");
    assert_diagnostics(ops("x: f32[n, 4, h]; w: f32[6, 4, 3]; b: f32[5]; y = Conv(x, w, b)"),
                       "error[unchecked-mismatch] y");
    assert_fails("x: f32[n, 4, h]; w: f32[6, 3, 3]; y = Conv(x, w)", "shape-mismatch");
}

TEST(transposed_convolutions_cover_their_windows) {
#define SPREAD(attrs)                                                                              \
    "x: f32[n, 4, h]; w: f32[4, 3, 3]; y = ConvTranspose(x, w) {'strides': [2], " attrs "}"
    assert_y(SPREAD("'pads': [1, 1], 'output_padding': [1]"), "f32[n, 3, 2*h]");
    assert_y(SPREAD("'auto_pad': 'SAME_UPPER', 'group': 2"), "f32[n, 6, 2*h]");
    assert_y(SPREAD("'output_shape': [9]"), "f32[n, 3, 9]");
}

TEST(pools_round_either_way) {
#define POOL(size, attrs) "x: f32[n, 4, " size "]; y = MaxPool(x) {'strides': [2], " attrs "}"
    assert_y(POOL("h", "'kernel_shape': [2]"), "f32[n, 4, max(h//2, 1) if h >= 1 else 0]");
    assert_y(POOL("h", "'kernel_shape': [2], 'ceil_mode': 1"), "f32[n, 4, (h + 1)//2]");
    assert_y(POOL("2", "'kernel_shape': [1], 'ceil_mode': 1"), "f32[n, 4, 1]");
    assert_y(POOL("4", "'kernel_shape': [5], 'ceil_mode': 1"), "f32[n, 4, 1]");
    assert_y(POOL("3", "'kernel_shape': [5]"), "f32[n, 4, 0]");
    assert_fails(POOL("1", "'kernel_shape': [5]"), "shape-mismatch");
    assert_y("x: f32[n, 4, h, w]; y = GlobalAveragePool(x)", "f32[n, 4, 1, 1]");
    assert_y("x: f32[n, 4, h]; i: i64[n, 4, h];"
             "y = MaxUnpool(x, i) {'kernel_shape': [2], 'strides': [2]}",
             "f32[n, 4, 2*h]");
}

TEST(resizing_rounds_as_the_hardware_does) {
    assert_y("x: f32[n, h, w]; s: f32[3] = [1, 0.5, 2]; y = Resize(x, _, s)", "f32[n, h//2, 2*w]");
    assert_y("x: f32[10, h]; s: f32[2] = [0.7, 0.7]; y = Resize(x, _, s)", "f32[7, resize0]");
    assert_y("x: f32[n, h]; s: i64[1] = [5]; y = Resize(x, _, _, s) {'axes': [-1]}", "f32[n, 5]");
    assert_y("x: f32[2, 3]; s: i64[2] = [5, 5];"
             "y = Resize(x, _, _, s) {'keep_aspect_ratio_policy': 'not_smaller'}",
             "f32[5, 8]");
    assert_y("opset 7; x: f32[n, h]; y = Upsample(x) {'scales': [1, 2]}", "f32[n, 2*h]");
    assert_fails("x: f32[n]; y = Resize(x)", "invalid-op");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrices_multiply),
        cmocka_unit_test(einsum_follows_its_equation),
        cmocka_unit_test(convolutions_count_windows),
        cmocka_unit_test(transposed_convolutions_cover_their_windows),
        cmocka_unit_test(pools_round_either_way),
        cmocka_unit_test(resizing_rounds_as_the_hardware_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
