// The checks that a build asks for, and the search for sizes that break a condition.
#include "check.h"

#include "analyses/counterexample.h"

#include <stdio.h>

// "holds", "undecided", or the sizes. `assumption` may be NULL.
static const char *search(const char *assumption, const char *condition) {
    static char result[200];
    Budget budget = {.limits = shaped_default_limits()};
    Arena arena = {.budget = &budget};
    if (setjmp(budget.escape))
        fail_msg("%s", budget.message);
    DimTable *dims = dims_new(&arena);
    const char *error = NULL;
    Givens givens = {0};
    if (assumption) {
        array_push(&arena, &givens, cond_parse(dims, str_of(assumption), &error));
        assert_true(dims_assume(dims, givens.items[0]));
    }
    Cond parsed = cond_parse(dims, str_of(condition), &error);
    assert_null(error);
    Counterexample found =
        find_counterexample(counterexample_search_new(&arena, dims, &givens), parsed);
    snprintf(result, sizeof result, "%s",
             found.outcome == SEARCH_BROKEN  ? found.sizes.data
             : found.outcome == SEARCH_HOLDS ? "holds"
                                             : "undecided");
    arena_free(&arena);
    return result;
}

#define assert_search(assumption, condition, result)                                               \
    assert_string_equal(search(assumption, condition), result)

TEST(the_sizes_found_are_the_nearest) {
    assert_search(NULL, "seq <= 512", "seq = 513");
    assert_search(NULL, "n >= 1", "n = 0");
    assert_search(NULL, "n != 1000003", "n = 1000003");
    assert_search(NULL, "n <= 10000000000", "n = 10000000001");
    assert_search("n <= 4096 and m <= 1", "n + m <= 512", "n = 512, m = 1");
    assert_search("other >= 5", "n % 4 == 0", "n = 1");
}

TEST(the_sizes_found_meet_the_assumptions) {
    assert_search("n >= 600", "n == 600", "n = 601");
    assert_search("h % 32 == 0", "h <= 100", "h = 128");
    assert_search("total == past + 7", "total <= 512", "total = 513, past = 506");
    assert_search("n != 513", "n <= 512", "n = 514");
    assert_search("n == 3 or n == 700", "n <= 512", "n = 700");
}

TEST(few_enough_sizes_are_all_tried) {
    assert_search("n <= 4096", "n*n % 4 != 3", "holds");
    assert_search("n <= 100000", "n*n % 99991 != 12345*12345 % 99991 or n < 20000", "n = 87646");
    assert_search(NULL, "n*n % 4 != 3", "undecided");
    assert_search("n <= 9", "(n*n % 4)//n <= 1", "undecided"); // no value at 0
}

// The diagnostics of a check, as "line:column message". NULL options are left out.
static const char *check_mlir(const char *text, const char *assume, const char *expect) {
    static char result[1000];
    Shaped *shaped = shaped_new(NULL);
    ShapedSource source = {{text, strlen(text)}, SHAPED_FORMAT_MLIR};
    ShapedOptions options = {&(ShapedOption){"assume", assume}, assume != NULL};
    assert_int_equal(shaped_analyze(shaped, &source, &options), SHAPED_OK);
    assert_int_equal(expect ? shaped_expect(shaped, expect)
                            : shaped_check_requirements(shaped, SHAPED_ERROR),
                     SHAPED_OK);
    ShapedDiagnostic found;
    result[0] = '\0';
    for (size_t i = 0, size = 0; shaped_diagnostic(shaped, i, &found); i++)
        size += snprintf(result + size, sizeof result - size, "%zu:%zu %.*s", found.line,
                         found.column, STR_ARGS(found.message));
    shaped_free(shaped);
    return result;
}

static const char asserts_a_bound[] =
    "func.func @main(%x: tensor<?xf32>) {\n"
    "  %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>\n"
    "  %most = stablehlo.constant dense<8> : tensor<i32>\n"
    "  %fits = stablehlo.compare LE, %n, %most : (tensor<i32>, tensor<i32>) -> tensor<i1>\n"
    "  stablehlo.custom_call @shape_assertion(%fits) : (tensor<i1>) -> ()\n"
    "  return\n"
    "}\n";

TEST(a_graphs_assertion_does_not_prove_itself) {
    assert_contains(check_mlir(asserts_a_bound, "x_0 <= 100", NULL), "fails at x_0 = 9");
    assert_contains(check_mlir(asserts_a_bound, "x_0 >= 2", NULL), "5:3 ");
    assert_string_equal(check_mlir(asserts_a_bound, "x_0 <= 8", NULL), "");
}

TEST(an_expected_shape_must_be_proved) {
    const char *text = "\xEF\xBB\xBF"
                       "func.func @\"\xC3\xA9\"(%x: tensor<?x3xf32>) { return }";
    assert_string_equal(check_mlir(text, NULL, "x=max(x_0, 0),3"), "");
    assert_string_equal(check_mlir(text, NULL, "%x=[?, 3]"), "");
    assert_string_equal(check_mlir(text, "x_0 == 4", "x=4,3"), "");
    assert_string_equal(check_mlir(text, "x_0 == 4", "x=x_0,3"), "");
    assert_string_equal(check_mlir(text, NULL, "x=4,3"),
                        "1:16 `%x` is f32[x_0, 3], but [4, 3] is expected");
    assert_contains(check_mlir(text, NULL, "x=?"), "is expected");
    assert_contains(check_mlir(text, NULL, "x=n,3"), "is expected");
    assert_string_equal(check_mlir(text, NULL, "y=3"), "0:0 the graph has no value `y`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sizes_found_are_the_nearest),
        cmocka_unit_test(the_sizes_found_meet_the_assumptions),
        cmocka_unit_test(few_enough_sizes_are_all_tried),
        cmocka_unit_test(a_graphs_assertion_does_not_prove_itself),
        cmocka_unit_test(an_expected_shape_must_be_proved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
