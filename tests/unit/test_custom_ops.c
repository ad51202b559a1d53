// Ops declared by a signature, and the list of those that are built in.
#include "check.h"

#include <stdio.h>

#define PROJECT "'inputs': [['b', 's', 'h'], ['h', 'k']], 'outputs': [['b', 's', '2*k']]"

// The option that gives `acme.Op` a rule with these members.
static const char *rule(const char *members) {
    static char option[1024];
    snprintf(option, sizeof option, "rules={'version': 1, 'ops': [{'op': 'acme.Op', %s}]}",
             members);
    for (char *c = option; *c; c++)
        if (*c == '\'')
            *c = '"';
    return option;
}

static const char *refused(const char *members) {
    return refusal(SHAPED_FORMAT_JSON, "{'inputs': []}", rule(members), SHAPED_USAGE);
}

TEST(names_take_the_operands_sizes) {
    const cJSON *answer =
        analyze_ops("x: f32[n, 7, 8]; w: f32[m, b]; y = acme.Op(x, w)", rule(PROJECT));
    assert_type(answer, "y", "?[n, 7, 2*b]");
    assert_requires(answer, "m == 8");
    assert_diagnostics(answer, "warning[pinned-axis] y");
}

TEST(operands_that_break_the_rule_are_errors) {
    const char *error = "error[shape-mismatch] y", *invalid = "error[invalid-op] y";
    assert_diagnostics(
        analyze_ops("x: f32[1, 2, 3]; w: f32[4, 5]; y = acme.Op(x, w)", rule(PROJECT)), error);
    assert_diagnostics(analyze_ops("x: f32[1, 2, 3]; y = acme.Op(x)", rule(PROJECT)), invalid);
    assert_diagnostics(
        analyze_ops("x: f32[1, 2, 3]; w: f32[3, 5]; y, z = acme.Op(x, w)", rule(PROJECT)), invalid);
    assert_diagnostics(analyze_ops("x: f32[3]; y = acme.Op(x)",
                                   rule("'inputs': [{'dtype': 'i64'}], 'outputs': [[]]")),
                       invalid);
}

TEST(only_a_pure_op_is_safe) {
    const char *graph = "x: f32[n, 7, 8]; w: f32[m, 4]; y = acme.Op(x, w)";
    assert_verdict(analyze_ops(graph, rule(PROJECT)), "y", "never");
    assert_verdict(analyze_ops(graph, rule(PROJECT ", 'pure': true")), "y", "when m == 8");
}

TEST(an_expression_in_an_input_is_required) {
    const char *doubled = rule("'inputs': [['2*n'], ['n']], 'outputs': [['n - 1']]");
    assert_type(analyze_ops("x: f32[6]; w: f32[3]; y = acme.Op(x, w)", doubled), "y", "?[2]");
    assert_diagnostics(analyze_ops("x: f32[5]; w: f32[3]; y = acme.Op(x, w)", doubled),
                       "error[shape-mismatch] y");
}

TEST(attributes_values_and_batches_give_sizes) {
    const char *heads = rule(
        "'attrs': {'heads': 2}, 'requires': ['h % heads == 0'],"
        "'inputs': [{'dtype': 'T', 'shape': ['...', 'h']}, {'value': ['k'], 'optional': true}],"
        "'outputs': [{'dtype': 'T', 'shape': ['heads', '...', 'h//heads']},"
        "{'dtype': 'i64', 'shape': ['k', null]}]");
    const cJSON *answer =
        analyze_ops("x: f16[a, b, c]; k: i64[] = [5]; y, z = acme.Op(x, k) {'heads': 4}", heads);
    assert_type(answer, "y", "f16[4, a, b, c//4]");
    assert_type(answer, "z", "i64[5, op0]");
    assert_requires(answer, "c % 4 == 0");
    assert_type(analyze_ops("x: f16[6]; y = acme.Op(x)", heads), "y", "f16[2, 3]");
}

TEST(a_graph_may_hold_its_rules_and_an_option_replaces_them) {
    const char *graph =
        "{'rules': {'ops': [{'op': 'acme.Op', 'inputs': [['n']], 'outputs': [['n + 1']]}]},"
        "'inputs': [{'name': 'x', 'dtype': 'f32', 'shape': [3]}],"
        "'ops': [{'op': 'acme.Op', 'inputs': ['x'], 'outputs': ['y']}]}";
    assert_type(analyze_json(graph, NULL), "y", "?[4]");
    assert_type(analyze_json(graph, rule("'inputs': [['n']], 'outputs': [['2*n']]")), "y", "?[6]");
}

TEST(a_mistaken_rule_is_refused_with_its_place) {
    assert_contains(refused("'inputs': [['n']], 'outputs': [['m']]"), "ops[0].outputs[0]");
    assert_contains(refused("'inputs': [['2*n']], 'outputs': []"), "has no size");
    assert_contains(refused("'inputs': [['n']], 'outputs': [['...']]"), "no input has `...`");
    assert_contains(refused("'inputs': [], 'outputs': [{'dtype': 'T'}]"), "element type `T`");
    assert_contains(refused("'inputs': [{'dtype': 'float'}], 'outputs': []"), "such as f32");
    assert_contains(refused(PROJECT ", 'require': []"), "ops[0].require");
    assert_contains(refused("'inputs': ["), "in the rules: ");
    assert_contains(
        refusal(SHAPED_FORMAT_JSON, "{'inputs': []}", "rules={\"version\": 2}", SHAPED_USAGE),
        "version 1");
}

TEST(every_dialect_lists_its_ops) {
    Shaped *shaped = shaped_new(NULL);
    ShapedBytes text;
    assert_int_equal(shaped_write_ops(shaped, false, &text), SHAPED_OK);
    cJSON *list = cJSON_ParseWithLength(text.data, text.size);
    assert_string_equal(member_of(find_entry(list, "ops", "op", "onnx.Scan"), "since"), "8");
    assert_string_equal(member_of(find_entry(list, "ops", "op", "ai.onnx.ml.ZipMap"), "latest"),
                        "5");
    assert_non_null(find_entry(list, "ops", "op", "stablehlo.add"));
    cJSON_Delete(list);
    shaped_free(shaped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_take_the_operands_sizes),
        cmocka_unit_test(operands_that_break_the_rule_are_errors),
        cmocka_unit_test(only_a_pure_op_is_safe),
        cmocka_unit_test(an_expression_in_an_input_is_required),
        cmocka_unit_test(attributes_values_and_batches_give_sizes),
        cmocka_unit_test(a_graph_may_hold_its_rules_and_an_option_replaces_them),
        cmocka_unit_test(a_mistaken_rule_is_refused_with_its_place),
        cmocka_unit_test(every_dialect_lists_its_ops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
