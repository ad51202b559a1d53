// Diagnostics that trace a size: the notes of a mismatch, `pinned-axis` and `stale-shape`.
#include "check.h"

#include <string.h>

static const char *first_diagnostic(const cJSON *answer, const char *key) {
    return member_of(cJSON_GetArrayItem(cJSON_GetObjectItem(answer, "diagnostics"), 0), key);
}

#define notes(ops) first_diagnostic(analyze_ops(ops, NULL), "detail")
#define message(ops) first_diagnostic(analyze_ops(ops, NULL), "message")

TEST(a_number_is_not_put_down_to_an_equal_one) {
    assert_contains(notes("x: f32[1, 3, 7, 7]; k: f32[7, 3, 7, 7]; w: f32[6, 2];"
                          "c = Conv(x, k) {'pads': [3, 3, 3, 3]}; y = MatMul(c, w)"),
                    "the 7 is axis 3 of the input `x`");
    assert_contains(notes("x: f32[1, 3, 5, 5]; k: f32[3, 3, 3, 3]; w: f32[6, 2];"
                          "c = Conv(x, k); y = MatMul(c, w)"),
                    "the 3 comes from `c` (onnx.Conv), which makes it from 5");
    assert_contains(notes("x: f32[2, 5, 4]; t: i64[3] = [1, 5, -1]; w: f32[4, 2];"
                          "r = Reshape(x, t); y = MatMul(r, w)"),
                    "the 1 is element 0 of the constant `t`");
}

TEST(a_failed_reshape_traces_the_sizes_that_differ) {
    assert_string_equal(
        notes("x: f32[2, 7, 8]; r = Relu(x); t: i64[3] = [2, 5, 8]; y = Reshape(r, t)"),
        "'note: the 7 is axis 1 of the input `x`\\nnote: the 5 is element 1 of the constant "
        "`t`\\n'");
}

TEST(a_number_is_followed_through_each_call) {
    const char *graph = "{'inputs':[{'name':'x','dtype':'f32','shape':[7,7]},{'name':'u','dtype':'"
                        "f32','shape':[7,7]},"
                        "{'name':'w','dtype':'f32','shape':[6,2]}],'ops':["
                        "{'op':'local.F','inputs':['x','u'],'outputs':['a']},"
                        "{'op':'local.F','inputs':['u','x'],'outputs':['b']},"
                        "{'op':'onnx.MatMul','inputs':['b','w'],'outputs':['y']}],"
                        "'functions':[{'name':'local.F','inputs':['p','q'],'outputs':['r'],"
                        "'ops':[{'op':'onnx.MatMul','inputs':['p','q'],'outputs':['r']}]}]}";
    assert_contains(first_diagnostic(analyze_json(graph, NULL), "detail"),
                    "the 7 is axis 1 of the input `x`");
}

TEST(nothing_is_said_of_a_number_behind_an_unknown_op) {
    const char *graph =
        "{'inputs':[{'name':'x','dtype':'f32','shape':[7]},{'name':'w','dtype':'f32','shape':[6]}],"
        "'ops':[{'op':'onnx.Add','inputs':['a','w'],'outputs':['y']},"
        "{'op':'my.Op','inputs':['x'],'outputs':[{'name':'a','dtype':'f32','shape':[7]}]}]}";
    const char *detail = first_diagnostic(analyze_json(graph, NULL), "detail");
    assert_contains(detail, "must be equal");
    assert_null(strstr(detail, "the 7"));
}

TEST(a_pinned_axis_names_the_baked_constant) {
    assert_string_equal(message("x: f32[b, 2, 4]; t: i64[2] = [1, 8]; y = Reshape(x, t)"),
                        "'`y` (onnx.Reshape) runs only where b is 1, though axis 0 of `x` is "
                        "declared dynamic; that follows from the 1, which is element 0 of the "
                        "constant `t`'");
    assert_contains(message("x: f32[b, s, 4]; t: i64[4] = [0, 7, 2, 2]; y = Reshape(x, t)"),
                    "where s is 7,");
    assert_contains(message("x: f32[b, s]; t: i64[2] = [1, -1]; r = Reshape(x, t); y = Add(x, r)"),
                    "where b is 1 or another axis is 1,");
    assert_contains(message("x: f32[s]; w: f32[6]; y = Add(x, w)"), "where s is 6 or 1,");
    assert_contains(
        message("x: f32[1, 1, n]; w: f32[14, 2];"
                "p = MaxPool(x) {'kernel_shape': [2], 'strides': [2]}; y = MatMul(p, w)"),
        "where n is 28 to 29,");
    assert_contains(message("x: f32[1, 1, h, v]; k: f32[1, 1, 3, 3]; w: f32[100, 2];"
                            "c = Conv(x, k); f = Flatten(c); y = MatMul(f, w)"),
                    "where h*v - 2*h - 2*v is 96,");
}

TEST(an_axis_with_many_sizes_is_not_pinned) {
    assert_diagnostics(analyze_ops("x: f32[n]; u: f32[m]; y = Add(x, u); z = MatMul(x, u)", NULL),
                       "");
    assert_diagnostics(analyze_ops("x: f32[n]; t: i64[2] = [4, -1]; y = Reshape(x, t)", NULL), "");
    assert_diagnostics(analyze_ops("x: f32[n]; w: f32[6]; y = MatMul(x, w)", "bind=n=6"), "");
}

#define DECLARED_AS_OTHER                                                                          \
    "{'inputs':[{'name':'x','dtype':'f32','shape':['n']},{'name':'u','dtype':'f32','shape':['m']}" \
    "],"                                                                                           \
    "'ops':[{'op':'onnx.Relu','inputs':['x'],'outputs':[{'name':'y','dtype':'f32','shape':['m']}]" \
    "}"

TEST(a_later_requirement_makes_a_declaration_right) {
    assert_diagnostics(analyze_json(DECLARED_AS_OTHER "]}", NULL), "warning[stale-shape] y");
    assert_diagnostics(analyze_json(DECLARED_AS_OTHER
                                    ",{'op':'onnx.MatMul','inputs':['x','u'],'outputs':['z']}]}",
                                    NULL),
                       "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_is_not_put_down_to_an_equal_one),
        cmocka_unit_test(a_failed_reshape_traces_the_sizes_that_differ),
        cmocka_unit_test(a_number_is_followed_through_each_call),
        cmocka_unit_test(nothing_is_said_of_a_number_behind_an_unknown_op),
        cmocka_unit_test(a_pinned_axis_names_the_baked_constant),
        cmocka_unit_test(an_axis_with_many_sizes_is_not_pinned),
        cmocka_unit_test(a_later_requirement_makes_a_declaration_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
