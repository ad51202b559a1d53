// Sizes computed in floats, sizes that share a data symbol, and arithmetic that may overflow.
#include "check.h"

#define ops(text) analyze_ops(text, NULL)
#define assert_y(text, type) assert_type(ops(text), "y", type)

// `y` has as many elements as the float `r` says.
#define AS_FLOAT(value, name) name " = Cast(" value ") {'to': 1};"
#define FILLED "k = Cast(r) {'to': 7}; y = ConstantOfShape(k)"
#define LENGTHS "a = Shape(p); b = Shape(q);" AS_FLOAT("a", "f") AS_FLOAT("b", "g")

TEST(a_whole_quotient_is_exact_unless_it_divides_by_0) {
    const cJSON *answer = ops("p: f32[n*h*w]; q: f32[h*w];" LENGTHS "r = Div(f, g);" FILLED);
    assert_type(answer, "y", "f32[n]");
    assert_assumes(answer, "h >= 1; w >= 1; n <= 16777216; h*n*w <= 16777216; h*w <= 16777216");
    assert_assumes(ops("p: f32[n]; q: f32[h];" LENGTHS "r = Div(f, g); y = Mul(p, r)"), "");
}

TEST(a_square_has_an_exact_root) {
#define ROOT(size) "p: f32[" size "]; a = Shape(p);" AS_FLOAT("a", "f") "r = Sqrt(f);" FILLED
    assert_y(ROOT("4*n*n"), "f32[2*n]");
    assert_y(ROOT("n*n + 2*n + 1"), "f32[n + 1]");
    assert_y(ROOT("n*n + 1"), "f32[constantofshape0]");
    assert_y(ROOT("n*m"), "f32[constantofshape0]");
    assert_y(
        "p: f32[n*n]; a = Shape(p); h: f32[] = [0.5];" AS_FLOAT("a", "f") "r = Pow(f, h);" FILLED,
        "f32[n]");
}

#define MASKS(first, second)                                                                       \
    "x: f32[n]; z: f32[n]; m = " first "; k = " second "; i = NonZero(m); y = NonZero(k)"

TEST(equal_masks_have_one_count) {
    assert_y(MASKS("Greater(x, z)", "Greater(x, z)"), "i64[1, nonzero0]");
    assert_y(MASKS("Greater(x, z)", "Flatten(m)"), "i64[2, nonzero0]");
    assert_y("x: f32[n]; m: i1[n]; i = NonZero(m); y = Compress(x, m)", "f32[nonzero0]");
    assert_y("x: f32[n]; i = Unique(x); y = Unique(x)", "f32[unique0]");
}

TEST(masks_that_may_differ_have_two_counts) {
    assert_y(MASKS("Greater(x, z)", "Greater(z, x)"), "i64[1, nonzero1]");
    assert_y(MASKS("Relu(x)", "Cast(m) {'to': 7}"), "i64[1, nonzero1]");
    assert_y(MASKS("Elu(x) {'alpha': 1}", "Elu(x) {'alpha': 0}"), "i64[1, nonzero1]");
    assert_y(MASKS("Bernoulli(x)", "Bernoulli(x)"), "i64[1, nonzero1]");
    assert_y(MASKS("Dropout(x)", "Dropout(x)"), "i64[1, nonzero1]");
}

TEST(one_scale_gives_one_size) {
    assert_y("x: f32[h, w]; z: f32[w, h]; s: f32[2] = [0.7, 0.7]; a = Resize(x, _, s); y = "
             "Resize(z, _, s)",
             "f32[resize1, resize0]");
}

TEST(one_list_cuts_and_pads_equal_axes_alike) {
#define BOTH(op, rest)                                                                             \
    "x: f32[n, 4]; z: i64[n, 2]; k: i64[1]; p: i64[4]; zero: i64[1] = [0]; a = " op "(x, " rest    \
    "; y = " op "(z, " rest
    assert_y(BOTH("Slice", "zero, k)"), "i64[slice0, 2]");
    assert_y(BOTH("TopK", "k) {'axis': 0}"), "i64[topk0, 2]");
    assert_y(BOTH("Pad", "p)"), "i64[pad0, pad2]");
}

TEST(a_mask_indexed_by_tuples_must_be_long_enough) {
    const cJSON *answer =
        ops("m: f32[1, total]; x: f32[n]; l = Size(x); zero: i64[] = [0]; one: i64[] = [1]; last: "
            "i64[1] = [1];"
            "r = Range(zero, l, one); columns = Unsqueeze(r, last); rows = Mul(columns, zero);"
            "i = Concat(rows, columns) {'axis': 1}; y = GatherND(m, i)");
    assert_contains(conditions_of(answer, "requires"), "total >= n");
}

TEST(a_trap_does_not_rest_on_sizes_fitting) {
#define DIVIDED(type, code)                                                                        \
    "x: f32[n]; d: " type "[3]; s = Shape(x); c = Cast(s) {'to': " code "}; one: " type            \
    "[] = [1];"                                                                                    \
    "k: " type "[] = [256]; a = Add(c, one); b = Mul(a, k); y = Div(d, b)"
    assert_verdict(ops(DIVIDED("i32", "6")), "y", "when n <= 8388606");
    assert_verdict(analyze_ops(DIVIDED("i32", "6"), "assume=n <= 4096"), "y", "always");
    assert_verdict(ops(DIVIDED("i64", "7")), "y", "always");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_quotient_is_exact_unless_it_divides_by_0),
        cmocka_unit_test(a_square_has_an_exact_root),
        cmocka_unit_test(equal_masks_have_one_count),
        cmocka_unit_test(masks_that_may_differ_have_two_counts),
        cmocka_unit_test(one_scale_gives_one_size),
        cmocka_unit_test(one_list_cuts_and_pads_equal_axes_alike),
        cmocka_unit_test(a_mask_indexed_by_tuples_must_be_long_enough),
        cmocka_unit_test(a_trap_does_not_rest_on_sizes_fitting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
