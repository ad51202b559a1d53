// Sizes that pass through a type that cannot hold them all.
#include "check.h"

#include <stdio.h>

// `n`, the length of `x`, goes through these ops to `size`, which is the length of `y`.
static const cJSON *sized_by(const char *ops, const char *options) {
    char graph[1024];
    (void)snprintf(graph, sizeof graph, "x: f32[n]; s = Shape(x); %s; y = ConstantOfShape(size)",
                   ops);
    return analyze_ops(graph, options);
}

#define TO_F32 "f = Cast(s) {'to': 1}; "
#define FROM(value) "; size = Cast(" value ") {'to': 7}"
#define ROUND_TRIP "f = Cast(s) {'to': 1}" FROM("f")

TEST(a_size_that_passes_through_f32_states_its_bound) {
    const cJSON *answer = sized_by(ROUND_TRIP, NULL);
    assert_type(answer, "y", "f32[n]");
    assert_assumes(answer, "n <= 16777216");
    assert_verdict(answer, "y", "always");
    assert_assumes(sized_by(ROUND_TRIP, "assume=n <= 100000"), "");
}

TEST(past_the_bound_a_size_is_the_hardwares_or_has_no_formula) {
    assert_type(sized_by(ROUND_TRIP, "bind=n=19200001"), "y", "f32[19200000]");
    assert_type(sized_by(ROUND_TRIP, "input=x=19200003"), "y", "f32[19200004]");
    assert_type(sized_by(ROUND_TRIP, "assume=n >= 19200000"), "y", "f32[constantofshape0]");
}

TEST(each_step_of_float_arithmetic_tightens_the_bound) {
    assert_assumes(sized_by(TO_F32 "k: f32[] = 4; p = Mul(f, k)" FROM("p"), NULL), "n <= 16777216");
    assert_assumes(sized_by(TO_F32 "k: f32[] = 1.25; p = Mul(f, k)" FROM("p"), NULL),
                   "n <= 3355443");
    assert_assumes(sized_by(TO_F32 "k: f32[] = 3; q = Div(f, k); p = Add(q, k)" FROM("p"), NULL),
                   "n <= 8388599");
    assert_assumes(sized_by(TO_F32 "p = Mul(f, f)" FROM("p"), NULL),
                   "n*n <= 16777216; n <= 16777216");
    assert_type(sized_by(TO_F32 "k: f32[] = 1000001; p = Mul(f, k)" FROM("p"), NULL), "y",
                "f32[constantofshape0]");
}

TEST(a_ratio_of_sizes_assumes_that_its_divisor_is_not_0) {
    const cJSON *answer = sized_by("z: f32[w]; t = Shape(z); g = Cast(t) {'to': 1}; " TO_F32
                                   "k: f32[] = 800; p = Mul(f, k); q = Div(p, g)" FROM("q"),
                                   NULL);
    assert_type(answer, "y", "f32[800*n//w]");
    assert_assumes(answer, "w >= 1; n <= 20971; w <= 16777216");
}

TEST(a_rounded_quotient_may_be_divided_again_or_rounded_by_adding_a_half) {
    assert_type(sized_by(TO_F32 "k: f32[] = 7; p = Div(f, k); q = Div(p, k)" FROM("q"), NULL), "y",
                "f32[n//49]");
    assert_type(sized_by(TO_F32
                         "k: f32[] = 3; h: f32[] = 0.5; p = Div(f, k); q = Add(p, h)" FROM("q"),
                         NULL),
                "y", "f32[(n + 1)//3]");
}

TEST(integers_state_where_they_wrap) {
    const char *scaled =
        "i = Cast(s) {'to': 6}; k: i32[] = 1000; p = Mul(i, k); q = Div(p, k)" FROM("q");
    assert_assumes(sized_by(scaled, NULL), "n <= 2147483");
    assert_type(sized_by(scaled, "bind=n=4294968"), "y", "f32[0]");
    assert_assumes(sized_by("k: i64[] = 1000; size = Mul(s, k)", NULL), "");
    assert_assumes(sized_by("k: i64[] = 1099511627776; p = Mul(s, k); size = Div(p, k)", NULL),
                   "n <= 8388607");
}

TEST(a_float_input_takes_whole_values) {
    const char *graph = "x: f32[n, m]; scales: f32[2]; y = Resize(x, _, scales)";
    assert_type(analyze_ops(graph, "value=scales=1,3"), "y", "f32[n, 3*m]");
    assert_type(
        analyze_ops("f: f32[2]; s = Cast(f) {'to': 7}; y = ConstantOfShape(s)", "value=f=h,640"),
        "y", "f32[h, 640]");
}

TEST(narrow_types_need_a_proof) {
    assert_type(sized_by("h = Cast(s) {'to': 10}" FROM("h"), NULL), "y", "f32[constantofshape0]");
    assert_type(sized_by("h = Cast(s) {'to': 5}" FROM("h"), NULL), "y", "f32[constantofshape0]");
    assert_type(sized_by("h = Cast(s) {'to': 5}" FROM("h"), "assume=n <= 32767"), "y", "f32[n]");
}

TEST(a_bound_that_no_shape_depends_on_is_not_stated) {
    assert_assumes(
        analyze_ops("x: f32[n]; s = Shape(x); " TO_F32 "r = Sqrt(f); y = Div(x, f)", NULL), "");
    assert_assumes(sized_by(TO_F32 "size = Shape(f)", NULL), "");
}

TEST(rules_that_compute_in_floats_state_their_bounds) {
    assert_assumes(analyze_ops("x: f32[n]; k: f32[1] = [2]; y = Resize(x, _, k)", NULL),
                   "n <= 16777216");
    assert_assumes(analyze_ops("x: f32[n]; k: f32[1] = [0.7]; y = Resize(x, _, k)", NULL), "");
    const char *last_of_range =
        "zero: i64[] = 0; one: i64[] = 1; n = Squeeze(s); r = Range(zero, n, one);"
        "f = Cast(r) {'to': 1}; end: i64[1] = [-1]; g = Gather(f, end)" FROM("g");
    assert_assumes(sized_by(last_of_range, NULL), "n <= 16777217");
    assert_type(sized_by(last_of_range, "bind=n=19200002"), "y", "f32[constantofshape0]");
}

TEST(a_bound_follows_its_value_through_calls) {
    const cJSON *answer = analyze_mlir("func.func @main(%x: tensor<?xf32>) {\n"
                                       "  %c0 = arith.constant 0 : index\n"
                                       "  %n = tensor.dim %x, %c0 : tensor<?xf32>\n"
                                       "  %i = arith.index_cast %n : index to i32\n"
                                       "  %m = arith.index_cast %i : i32 to index\n"
                                       "  func.call @fill(%n) : (index) -> ()\n"
                                       "  func.call @fill(%m) : (index) -> ()\n"
                                       "  return\n"
                                       "}\n"
                                       "func.func private @fill(%n: index) {\n"
                                       "  %y = tensor.empty(%n) : tensor<?xf32>\n"
                                       "  return\n"
                                       "}\n",
                                       NULL);
    assert_assumes(answer, "x_0 <= 2147483647");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_size_that_passes_through_f32_states_its_bound),
        cmocka_unit_test(past_the_bound_a_size_is_the_hardwares_or_has_no_formula),
        cmocka_unit_test(each_step_of_float_arithmetic_tightens_the_bound),
        cmocka_unit_test(a_ratio_of_sizes_assumes_that_its_divisor_is_not_0),
        cmocka_unit_test(a_rounded_quotient_may_be_divided_again_or_rounded_by_adding_a_half),
        cmocka_unit_test(integers_state_where_they_wrap),
        cmocka_unit_test(a_float_input_takes_whole_values),
        cmocka_unit_test(narrow_types_need_a_proof),
        cmocka_unit_test(a_bound_that_no_shape_depends_on_is_not_stated),
        cmocka_unit_test(rules_that_compute_in_floats_state_their_bounds),
        cmocka_unit_test(a_bound_follows_its_value_through_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
