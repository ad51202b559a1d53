// Where ONNX Runtime departs from the specification, or refuses what the specification allows.
#include "check.h"

#define ops(text) analyze_ops(text, NULL)
#define assert_y(text, type) assert_type(ops(text), "y", type)
#define assert_safe(text, verdict) assert_verdict(ops(text), "y", verdict)

#define HALVE " {'kernel_shape': [2], 'strides': [2]}"
#define SHRINK " {'kernel_shape': [3], 'strides': [2]}"

TEST(a_window_may_hang_over_a_small_input) {
    const cJSON *answer = ops("x: f32[n, 2, 1]; y = MaxPool(x)" HALVE);
    assert_type(answer, "y", "f32[n, 2, 1]");
    assert_diagnostics(answer, "note[runtime-differs] y");
    assert_diagnostics(ops("x: f32[n, 2, 2]; y = MaxPool(x)" HALVE), "");
    assert_y("x: f32[n, 2, 1]; y = MaxPool(x)" SHRINK, "f32[n, 2, 0]");
}

TEST(a_chain_of_pools_has_a_short_formula) {
#define THRICE(attrs)                                                                              \
    "x: f32[n, 2, h]; a = MaxPool(x)" attrs "; b = MaxPool(a)" attrs "; y = MaxPool(b)" attrs
    assert_type(analyze_ops(THRICE(HALVE), "assume=h >= 1"), "y", "f32[n, 2, max(h//8, 1)]");
    assert_type(analyze_ops(THRICE(HALVE), "assume=h >= 8"), "y", "f32[n, 2, h//8]");
    assert_y(THRICE(HALVE), "f32[n, 2, max(h//8, 1) if h >= 1 else 0]");
}

TEST(same_padding_ignores_a_pools_dilation) {
    const cJSON *answer = ops("x: f32[n, 2, h]; y = MaxPool(x) {'kernel_shape': [3], 'dilations': "
                              "[2], 'auto_pad': 'SAME_UPPER'}");
    assert_type(answer, "y", "f32[n, 2, h - 2]");
    assert_diagnostics(answer, "note[runtime-differs] y");
}

TEST(prelu_broadcasts_its_input) {
    const cJSON *answer = ops("x: f32[n, 1, t]; s: f32[3, 1]; y = PRelu(x, s)");
    assert_type(answer, "y", "f32[n, 3, t]");
    assert_diagnostics(answer, "note[runtime-differs] y");
}

TEST(the_ends_of_i32_mean_the_ends_of_the_axis) {
    assert_y("x: f32[n]; a: i64[1] = [0]; b: i64[1] = [2147483647]; y = Slice(x, a, b)", "f32[n]");
    assert_y("x: f32[n]; a: i32[1] = [2147483647]; b: i32[1] = [-2147483648]; c: i32[1] = [-1]; y "
             "= Slice(x, a, b, _, c)",
             "f32[n]");
}

TEST(what_a_kernel_refuses_is_not_safe) {
    assert_safe("x: f32[n]; y = Mod(x, x)", "never");
    assert_safe("x: f32[n]; y = Mod(x, x) {'fmod': 1}", "always");
#define RESIZE(mode)                                                                               \
    "x: f32[n, 3, 4, 4]; s: i64[4] = [1, 3, 8, 8]; y = Resize(x, _, _, s) {'mode': '" mode "'}"
    assert_safe(RESIZE("nearest"), "when n >= 1");
    assert_safe(RESIZE("linear"), "when n == 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_may_hang_over_a_small_input),
        cmocka_unit_test(a_chain_of_pools_has_a_short_formula),
        cmocka_unit_test(same_padding_ignores_a_pools_dilation),
        cmocka_unit_test(prelu_broadcasts_its_input),
        cmocka_unit_test(the_ends_of_i32_mean_the_ends_of_the_axis),
        cmocka_unit_test(what_a_kernel_refuses_is_not_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
