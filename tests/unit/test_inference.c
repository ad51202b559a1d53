// The driver: options, requirements, verdicts, facts, declared shapes and messages.
#include "check.h"

#define ADD "x: f32[n]; y: f32[m]; z = Add(x, y)"
#define ONE_INPUT                                                                                  \
    "{'inputs':[{'name':'x','dtype':'f32','shape':['n',null]}],'ops':[],'outputs':['x']}"
#define usage(options) refusal(SHAPED_FORMAT_JSON, ONE_INPUT, options, SHAPED_USAGE)

TEST(options_change_the_inputs) {
    assert_type(analyze_ops(ADD, NULL), "z", "f32[bcast(n, m)]");
    assert_type(analyze_ops(ADD, "input=y=n"), "z", "f32[n]");
    assert_type(analyze_ops(ADD, "input=x=min(a, b), 1; input=y=2*c"), "z", "f32[min(a, b), 2*c]");
    assert_type(analyze_ops(ADD, "bind=n=4"), "z", "f32[4]");
    assert_type(analyze_ops(ADD, "assume=n == m"), "y", "f32[n]");
    assert_type(analyze_json(ONE_INPUT, NULL), "x", "f32[n, x_1]");
    assert_type(analyze_json(ONE_INPUT, "bind=x_1=3"), "x", "f32[n, 3]");
    assert_type(analyze_json(ONE_INPUT, "assume=x_1 == 2*n"), "x", "f32[n, 2*n]");
    assert_type(analyze_ops("k: i64[1]; y = ConstantOfShape(k)", "value=k=n + 1"), "y",
                "f32[n + 1]");
}

TEST(a_declared_size_is_never_negative) {
    const char *graph =
        "{'inputs':[{'name':'x','shape':['n']}],'ops':[{'op':'my.Op','inputs':['x'],"
        "'outputs':[{'name':'y','dtype':'f32','shape':['n - 1']}]}]}";
    assert_type(analyze_json(graph, "bind=n=1"), "y", "f32[0]");
    assert_type(analyze_json(graph, "bind=n=0"), "y", "f32[?]");
}

TEST(bad_options_are_refused) {
    assert_contains(usage("assume=n > 4; bind=n=2"), "contradicts");
    assert_contains(usage("assume=n > 4; assume=n < 3"), "contradicts");
    assert_contains(usage("bind=n=-1"), "contradicts");
    assert_contains(usage("assume=seq > 4"), "no symbol `seq`");
    assert_contains(usage("input=y=3"), "no input");
    assert_contains(usage("input=x=3; input=x=4"), "already");
    assert_contains(usage("input=x=-3"), "negative");
    assert_contains(usage("value=x=3"), "no small tensor");
    assert_contains(usage("with=magic"), "no analysis");
    assert_contains(usage("select=y"), "no value");
}

TEST(options_choose_the_values) {
    const cJSON *answer = analyze_file("examples/attention.json", "outputs-only");
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(answer, "values")), 2);
    assert_type(answer, "keys", "f32[batch, 2, past + seq, 12]");
    assert_requires(answer, "seq <= 512");
    answer = analyze_file("examples/attention.json", "select=hidden");
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(answer, "ops")), 1);
    assert_type(answer, "hidden", "f32[batch, seq, 24]");
}

TEST(a_proof_uses_only_the_ops_it_depends_on) {
    const cJSON *answer = analyze_ops(
        "a: f32[2, n]; b: f32[m, 3]; c: f32[m, 2]; p = MatMul(a, b);"
        "apart = MatMul(a, c); q = Transpose(p); r = MatMul(q, a); after = MatMul(r, b)",
        NULL);
    assert_verdict(answer, "p", "when n == m");
    assert_verdict(answer, "apart", "when n == m");
    assert_verdict(answer, "after", "always");
    assert_requires(answer, "n == m");
}

TEST(requirements_are_said_once_and_at_their_strongest) {
    assert_requires(analyze_ops("x: f32[1, 1, n]; w: f32[1, 1, 3]; v: f32[1, 1, 7];"
                                "a = Conv(x, w); b = Conv(x, v); c = Conv(x, v)",
                                NULL),
                    "n >= 7");
}

TEST(one_mistake_gives_one_diagnostic) {
    const cJSON *answer =
        analyze_ops("past: f32[b, 12, p]; k: f32[b, 16, s]; r = Relu(k);"
                    "all = Concat(past, r) {'axis': 2}; y = Add(all, k); z = Neg(k)",
                    NULL);
    assert_diagnostics(answer, "error[shape-mismatch] all");
    const cJSON *error = find_entry(answer, "diagnostics", "op", "all");
    assert_contains(member_of(error, "message"), "axis 1 is 12 in `past` but 16 in `r`");
    assert_contains(member_of(error, "detail"), "r     f32[b, 16, s]\\n             ^^\\n");
    assert_verdict(answer, "all", "never");
    assert_verdict(answer, "y", "never");
    assert_type(answer, "z", "f32[b, 16, s]");
}

TEST(a_mismatch_downstream_of_an_error_is_not_reported) {
#define SPOILT "x: f32[n, 33]; w: f32[32]; s: i64[2] = [2, 32]; a = Mul(x, w); b = Reshape(a, s); "
    assert_diagnostics(analyze_ops(SPOILT "y = Add(x, b)", NULL), "error[shape-mismatch] a");
    assert_diagnostics(analyze_ops(SPOILT "y = Add(x, w)", NULL),
                       "error[shape-mismatch] a; error[shape-mismatch] y");
}

TEST(requirements_may_rule_one_another_out) {
#define NARROWED "x: f32[n, 33]; s: i64[2] = [0, 32]; y = Reshape(x, s)"
    assert_diagnostics(analyze_ops(NARROWED, NULL), "warning[only-empty-inputs] y");
    assert_diagnostics(analyze_ops(NARROWED "; i: i64[] = [0]; z = Gather(x, i)", NULL),
                       "error[conflicting-requirements] y");
}

TEST(a_wrong_size_is_reported_once_for_all_its_users) {
    const char *graph = "x: f32[n, 5]; w: f32[4, 2]; v: f32[4, 3]; u: f32[6, 3]; h = Relu(x);"
                        "a = MatMul(h, w); b = MatMul(h, v); c = MatMul(h, u)";
    assert_diagnostics(analyze_ops(graph, NULL),
                       "error[shape-mismatch] a; error[shape-mismatch] c");
    assert_verdict(analyze_ops(graph, NULL), "b", "never");
}

TEST(an_unknown_op_costs_only_what_depends_on_it) {
    const cJSON *answer = analyze_ops(
        "x: f32[n]; s: i64[1] = [4]; a = my.Op(x); b = my.Op(x); c = Reshape(a, s); d = Relu(x)",
        NULL);
    assert_diagnostics(answer, "warning[unknown-op] a");
    assert_type(answer, "a", "?[*]");
    assert_type(answer, "c", "?[4]");
    assert_verdict(answer, "c", "never");
    assert_verdict(answer, "d", "always");
}

#define WITH_DEFAULT(op, outputs)                                                                  \
    "{'inputs':[{'name':'x','dtype':'f32','shape':['n',4,'m']},{'name':'k','dtype':'i64',"         \
    "'shape':[1],'default':{'dtype':'i64','shape':[1],'value':[1]}}],'outputs':[],'ops':[{'op':'"  \
    "onnx." op "','inputs':['x','k'],"                                                             \
    "'outputs':" outputs "}]}"

TEST(a_default_that_costs_a_size_is_named) {
    assert_diagnostics(analyze_json(WITH_DEFAULT("TopK", "['y','i']"), NULL),
                       "note[overridable-initializer] y");
    assert_diagnostics(analyze_json(WITH_DEFAULT("ReduceSum", "['y']"), NULL),
                       "note[overridable-initializer] y");
    assert_diagnostics(analyze_json(WITH_DEFAULT("Gather", "['y']"), NULL), "");
    assert_type(analyze_json(WITH_DEFAULT("TopK", "['y','i']"), "freeze-initializers"), "y",
                "f32[n, 4, 1]");
}

#define DECLARING(shape)                                                                           \
    "{'inputs':[{'name':'x','dtype':'f32','shape':['n',4]}],'outputs':['y'],'ops':[{'op':'onnx."   \
    "Relu',"                                                                                       \
    "'inputs':['x'],'outputs':[{'name':'y','dtype':'f32','shape':" shape "}]}]}"

TEST(declared_shapes_are_checked_and_not_trusted) {
    assert_diagnostics(analyze_json(DECLARING("['n',4]"), NULL), "");
    assert_diagnostics(analyze_json(DECLARING("['unk__1',null]"), NULL), "");
    assert_diagnostics(analyze_json(DECLARING("['n',5]"), NULL), "warning[stale-shape] y");
    assert_diagnostics(analyze_json(DECLARING("[1,4]"), NULL), "warning[stale-shape] y");
    assert_type(analyze_json(DECLARING("[1,4]"), NULL), "y", "f32[n, 4]");
}

#define SCALED(scale)                                                                              \
    "x: f32[n]; k: f32[1] = [" scale "]; s = Shape(x); f = Cast(s) {'to': 1}; g = Mul(f, k);"      \
    "t = Cast(g) {'to': 7}; y = ConstantOfShape(t)"

TEST(floats_are_followed_only_where_they_are_exact) {
    assert_type(analyze_ops(SCALED("1.5"), NULL), "y", "f32[3*n//2]");
    assert_type(analyze_ops(SCALED("0.7"), NULL), "y", "f32[constantofshape0]");
    assert_type(analyze_ops(SCALED("0.7"), "bind=n=10"), "y", "f32[7]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_change_the_inputs),
        cmocka_unit_test(a_declared_size_is_never_negative),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(options_choose_the_values),
        cmocka_unit_test(a_proof_uses_only_the_ops_it_depends_on),
        cmocka_unit_test(requirements_are_said_once_and_at_their_strongest),
        cmocka_unit_test(one_mistake_gives_one_diagnostic),
        cmocka_unit_test(a_mismatch_downstream_of_an_error_is_not_reported),
        cmocka_unit_test(requirements_may_rule_one_another_out),
        cmocka_unit_test(a_wrong_size_is_reported_once_for_all_its_users),
        cmocka_unit_test(an_unknown_op_costs_only_what_depends_on_it),
        cmocka_unit_test(a_default_that_costs_a_size_is_named),
        cmocka_unit_test(declared_shapes_are_checked_and_not_trusted),
        cmocka_unit_test(floats_are_followed_only_where_they_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
