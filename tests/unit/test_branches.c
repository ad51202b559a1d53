// Branches that cannot run, and values whose rank depends on the run.
#include "check.h"

#include "api/session.h"

#include <stdio.h>
#include <string.h>

#define OP(kind, inputs, output, attrs)                                                            \
    "{'op': 'onnx." kind "', 'inputs': [" inputs "], 'outputs': ['" output "'],"                   \
    " 'attrs': {" attrs "}}"
#define IF(condition, output, a, b)                                                                \
    "{'op': 'onnx.If', 'inputs': ['" condition "'], 'outputs': ['" output "'], 'regions': ["       \
    "{'ops': [" a "], 'outputs': ['a']}, {'ops': [" b "], 'outputs': ['b']}]}"

// `single` is `m == 1`, and data decides `noise`.
static const char *graph_with(const char *ops) {
    static char text[1 << 20];
    snprintf(
        text, sizeof text,
        "{'inputs': [{'name': 'x', 'dtype': 'f32', 'shape': ['n', 'm', 4]},"
        "            {'name': 'rate', 'dtype': 'i64', 'shape': []},"
        "            {'name': 'level', 'dtype': 'f32', 'shape': []}], 'ops': [" OP(
            "Constant", "", "one",
            "'value_ints': [1]") "," OP("Shape", "'x'", "m",
                                        "'start': 1, 'end': 2") "," OP("Equal", "'m', 'one'",
                                                                       "single",
                                                                       "") "," OP("Equal",
                                                                                  "'rate', 'one'",
                                                                                  "slow",
                                                                                  "") "," OP("IsNa"
                                                                                             "N",
                                                                                             "'leve"
                                                                                             "l'",
                                                                                             "nois"
                                                                                             "e",
                                                                                             "") ","
                                                                                                 " "
                                                                                                 "%"
                                                                                                 "s"
                                                                                                 "]"
                                                                                                 "}",
        ops);
    return text;
}

#define ANALYZE(ops) analyze_json(graph_with(ops), NULL)
#define KEEP(output) OP("Neg", "'x'", output, "")
#define FAIL(output) OP("Transpose", "'x'", output, "'perm': [1, 0]")
#define SQUEEZE IF("single", "s", OP("Squeeze", "'x', 'one'", "a", ""), KEEP("b")) ","
#define MATRIX_OP(input) OP("Transpose", "'" input "'", "y", "'perm': [1, 0]")

TEST(an_op_that_takes_one_rank_requires_its_condition) {
    const cJSON *answer = ANALYZE(SQUEEZE OP("Relu", "'s'", "r", "") "," MATRIX_OP("r"));
    assert_type(answer, "s", "f32[n, 4]");
    assert_type(answer, "r", "f32[n, 4]");
    assert_type(answer, "y", "f32[4, n]");
    assert_requires(answer, "m == 1");
    assert_verdict(answer, "r", "always");
    assert_verdict(answer, "y", "when m == 1");
}

TEST(an_op_that_takes_either_rank_requires_nothing) {
    const cJSON *answer = ANALYZE(SQUEEZE OP("Flatten", "'s'", "y", ""));
    assert_type(answer, "s", "f32[*]");
    assert_type(answer, "y", "f32[n, 4*m]");
    assert_requires(answer, "");
}

TEST(an_op_that_takes_neither_rank_is_an_error) {
    assert_diagnostics(ANALYZE(SQUEEZE OP("Transpose", "'s'", "y", "'perm': [0]")),
                       "error[invalid-op] y");
}

TEST(a_rank_that_data_decides_is_never_safe_to_rely_on) {
    const cJSON *answer =
        ANALYZE(IF("noise", "s", OP("Flatten", "'x'", "a", ""), KEEP("b")) "," MATRIX_OP("s"));
    assert_type(answer, "y", "f32[4*m, n]");
    assert_verdict(answer, "y", "never");
}

TEST(squeeze_without_axes_has_a_case_for_each_rank) {
    const cJSON *answer =
        analyze_ops("x: f32[n, 1, m]; s = Squeeze(x); y = Transpose(s) {'perm': [1, 0]}", NULL);
    assert_type(answer, "y", "f32[m, n]");
}

TEST(a_branch_that_cannot_run_leaves_the_other) {
    const cJSON *answer = ANALYZE(IF("noise", "y", FAIL("a"), KEEP("b")));
    assert_type(answer, "y", "f32[n, m, 4]");
    assert_diagnostics(answer, "warning[invalid-op] a");
    assert_requires(ANALYZE(IF("slow", "y", FAIL("a"), KEEP("b"))), "rate != 1");
    assert_diagnostics(ANALYZE(IF("noise", "y", FAIL("a"), FAIL("b"))),
                       "warning[invalid-op] a; warning[invalid-op] b; error[shape-mismatch] y");
}

TEST(a_wrong_element_type_is_an_error_in_any_branch) {
    assert_diagnostics(ANALYZE(IF("slow", "y", OP("Add", "'x', 'one'", "a", ""), KEEP("b"))),
                       "error[forbidden-type] a");
}

// Analyses within a bound on work, which must be enough. The caller frees the session.
static Shaped *analyzed(const char *ops, size_t most_work) {
    static char text[1 << 20];
    size_t size = (size_t)snprintf(text, sizeof text, "%s", graph_with(ops));
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    ShapedLimits limits = shaped_default_limits();
    limits.work = most_work;
    Shaped *shaped = shaped_new(&limits);
    ShapedSource source = {{text, size}, SHAPED_FORMAT_JSON};
    assert_int_equal(shaped_analyze(shaped, &source, NULL), SHAPED_OK);
    return shaped;
}

static void assert_branches(const char *ops, uint32_t may_start, uint32_t may_finish) {
    Shaped *shaped = analyzed(ops, 100000);
    const Analysis *analysis = shaped->analysis;
    Branches branches = analysis->ops[analysis->graph->entry->body.last->id].branches;
    assert_int_equal(branches.may_start, may_start);
    assert_int_equal(branches.may_finish, may_finish);
    shaped_free(shaped);
}

TEST(the_result_says_which_branches_can_run) {
    assert_branches(IF("noise", "y", KEEP("a"), KEEP("b")), 3, 3);
    assert_branches(IF("noise", "y", FAIL("a"), KEEP("b")), 3, 2);
    assert_branches(OP("Equal", "'one', 'one'", "yes", "") "," IF("yes", "y", KEEP("a"), KEEP("b")),
                    1, 1);
}

TEST(a_long_chain_of_open_ranks_takes_linear_work) {
    enum { LENGTH = 2000 };
    static char ops[LENGTH * 200];
    size_t size = (size_t)sprintf(ops, OP("Squeeze", "'x'", "y0", ""));
    for (int i = 0; i < LENGTH; i++)
        size += (size_t)sprintf(ops + size, "," OP("Add", "'y%d', 'y0'", "y%d", ""), i, i + 1);
    shaped_free(analyzed(ops, 1000 * LENGTH));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_op_that_takes_one_rank_requires_its_condition),
        cmocka_unit_test(an_op_that_takes_either_rank_requires_nothing),
        cmocka_unit_test(an_op_that_takes_neither_rank_is_an_error),
        cmocka_unit_test(a_rank_that_data_decides_is_never_safe_to_rely_on),
        cmocka_unit_test(squeeze_without_axes_has_a_case_for_each_rank),
        cmocka_unit_test(a_branch_that_cannot_run_leaves_the_other),
        cmocka_unit_test(a_wrong_element_type_is_an_error_in_any_branch),
        cmocka_unit_test(the_result_says_which_branches_can_run),
        cmocka_unit_test(a_long_chain_of_open_ranks_takes_linear_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
