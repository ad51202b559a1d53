// Accepted sizes, where a requirement names a second symbol only because of empty inputs.
#include "check.h"

static const char *accepted(const cJSON *answer, const char *symbol) {
    return member_of(cJSON_GetObjectItem(find_entry(answer, "symbols", "name", symbol), "accepts"),
                     "text");
}

#define POOLED_TWICE                                                                               \
    "x: f32[b, 3, h]; p = MaxPool(x) {'kernel_shape': [3], 'strides': [2]};"                       \
    "q = MaxPool(p) {'kernel_shape': [3], 'strides': [2]}; y = GlobalAveragePool(q)"

TEST(a_pool_needs_something_left_of_a_small_input) {
    const cJSON *answer = analyze_ops(POOLED_TWICE, "with=sizes");
    assert_contains(conditions_of(answer, "requires"), "b == 0 or h >= 5");
    assert_string_equal(accepted(answer, "h"), "'at least 5'");
    assert_diagnostics(analyze_ops(POOLED_TWICE, "input=x=1,3,4"), "error[shape-mismatch] y");
}

TEST(a_size_that_empties_only_some_inputs_may_be_0) {
    const cJSON *answer = analyze_ops("other: f32[h];" POOLED_TWICE, "with=sizes");
    assert_string_equal(accepted(answer, "h"), "'any'");
}

TEST(tiles_divide_each_side) {
    const cJSON *answer =
        analyze_ops("x: f32[h, w]; s = Shape(x); tile: i64[2] = [4, 7]; counts = Div(s, tile);"
                    "t = Concat(counts, tile) {'axis': 0}; y = Reshape(x, t) {'allowzero': 1}",
                    "with=sizes");
    assert_string_equal(accepted(answer, "h"), "'a multiple of 4'");
    assert_string_equal(accepted(answer, "w"), "'a multiple of 7'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_needs_something_left_of_a_small_input),
        cmocka_unit_test(a_size_that_empties_only_some_inputs_may_be_0),
        cmocka_unit_test(tiles_divide_each_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
