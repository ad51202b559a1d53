// The public interface for walking an analysis without its JSON.
#include "check.h"

#include <stdio.h>
#include <string.h>

static const char GRAPH[] =
    "{\"symbols\": [{\"name\": \"n\", \"max\": 64}],"
    " \"inputs\": [{\"name\": \"x\", \"dtype\": \"f32\", \"shape\": [\"n\", 3]},"
    "              {\"name\": \"y\", \"dtype\": \"f32\", \"shape\": [\"m\", \"k\"]}],"
    " \"ops\": [{\"op\": \"onnx.Concat\", \"name\": \"join\", \"inputs\": [\"x\", \"y\"],"
    "            \"outputs\": [\"z\"], \"attrs\": {\"axis\": 0}},"
    "           {\"op\": \"onnx.NonZero\", \"inputs\": [\"x\"], \"outputs\": [\"found\"]},"
    "           {\"op\": \"my.Op\", \"inputs\": [\"x\"], \"outputs\": [\"lost\"]}],"
    " \"outputs\": [\"z\", \"lost\"]}";

static const char MODULE[] = "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {\n"
                             "  %padded = stablehlo.add %x, %x : tensor<?xf32>\n"
                             "  return %padded : tensor<?xf32>\n"
                             "}\n";

static Shaped *analysed(ShapedFormat format, const char *text, const ShapedOptions *options) {
    Shaped *shaped = shaped_new(NULL);
    ShapedSource source = {{text, strlen(text)}, format};
    assert_int_equal(shaped_analyze(shaped, &source, options), SHAPED_OK);
    return shaped;
}

static const char *string_of(ShapedBytes bytes) {
    static char text[256];
    snprintf(text, sizeof text, "%.*s", (int)bytes.size, bytes.data);
    return text;
}

static const char *formula_text(Shaped *shaped, ShapedFormula formula) {
    ShapedBytes text;
    assert_int_equal(shaped_formula_text(shaped, formula, &text), SHAPED_OK);
    return string_of(text);
}

TEST(lists_hold_what_the_answer_does) {
    Shaped *shaped = analysed(SHAPED_FORMAT_JSON, GRAPH, NULL);
    assert_int_equal(shaped_count(shaped, SHAPED_INPUTS), 2);
    assert_int_equal(shaped_count(shaped, SHAPED_VALUES), 5);

    ShapedValue value;
    assert_int_equal(shaped_value(shaped, SHAPED_OUTPUTS, 0, &value), SHAPED_OK);
    assert_string_equal(string_of(value.name), "z");
    assert_string_equal(string_of(value.dtype), "f32");
    assert_int_equal(value.rank, 2);
    assert_int_equal(value.op_number, 1);
    assert_string_equal(formula_text(shaped, value.shape[0]), "m + n");
    assert_int_equal(shaped_value(shaped, SHAPED_OUTPUTS, 1, &value), SHAPED_OK);
    assert_int_equal(value.rank, -1);
    assert_int_equal(shaped_value(shaped, SHAPED_OUTPUTS, 2, &value), SHAPED_NOT_FOUND);
    assert_int_equal(shaped_value(shaped, SHAPED_OPS, 0, &value), SHAPED_USAGE);

    ShapedOp op;
    assert_int_equal(shaped_op(shaped, 0, &op), SHAPED_OK);
    assert_string_equal(string_of(op.kind), "onnx.Concat");
    assert_int_equal(op.verdict, SHAPED_WHEN);
    assert_string_equal(formula_text(shaped, op.when), "k == 3");
    assert_int_equal(shaped_op(shaped, 2, &op), SHAPED_OK);
    assert_int_equal(op.verdict, SHAPED_NEVER);
    assert_contains(op.reason, "no rule");

    ShapedCondition condition;
    assert_int_equal(shaped_condition(shaped, SHAPED_REQUIRES, 0, &condition), SHAPED_OK);
    assert_string_equal(string_of(condition.op), "join");

    ShapedSymbol symbol;
    assert_int_equal(shaped_symbol(shaped, 3, &symbol), SHAPED_OK);
    assert_true(symbol.is_data);
    assert_string_equal(formula_text(shaped, symbol.max), "3*n");
    shaped_free(shaped);
}

TEST(formulas_are_evaluated_at_given_sizes) {
    Shaped *shaped = analysed(SHAPED_FORMAT_JSON, GRAPH, NULL);
    ShapedValue z;
    ShapedCondition needed;
    int64_t number;
    assert_int_equal(shaped_find_value(shaped, &(ShapedQuery){"z"}, &z), SHAPED_OK);
    assert_int_equal(shaped_condition(shaped, SHAPED_REQUIRES, 0, &needed), SHAPED_OK);
    assert_false(shaped_formula_value(shaped, z.shape[0], &number));
    assert_true(shaped_formula_value(shaped, z.shape[1], &number) && number == 3);

    ShapedSize sizes[] = {{"n", 4}, {"m", 5}, {"k", 2}};
    assert_int_equal(shaped_set_sizes(shaped, sizes, 3), SHAPED_OK);
    assert_true(shaped_formula_value(shaped, z.shape[0], &number) && number == 9);
    assert_true(shaped_formula_value(shaped, needed.condition, &number) && number == 0);
    assert_int_equal(shaped_set_sizes(shaped, sizes, 1), SHAPED_OK);
    assert_false(shaped_formula_value(shaped, z.shape[0], &number));
    assert_int_equal(shaped_set_sizes(shaped, &(ShapedSize){"n", 65}, 1), SHAPED_USAGE);
    shaped_free(shaped);
}

TEST(asking_again_takes_no_more_memory) {
    Shaped *shaped = analysed(SHAPED_FORMAT_JSON, GRAPH, NULL);
    size_t used = 0;
    for (int round = 0; round < 10000; round++) {
        ShapedBytes text;
        ShapedValue value;
        assert_false(shaped_write_answer(shaped, &text) ||
                     shaped_write_table(shaped, false, &text) || shaped_write_dot(shaped, &text) ||
                     shaped_write_graph(shaped, &text) ||
                     shaped_value(shaped, SHAPED_OUTPUTS, 0, &value) ||
                     shaped_formula_text(shaped, value.shape[0], &text) ||
                     shaped_set_sizes(shaped, &(ShapedSize){"m", round}, 1));
        used = round == 1 ? shaped_memory_used(shaped) : used;
    }
    assert_int_equal(shaped_memory_used(shaped), used);
    shaped_free(shaped);
}

TEST(an_answer_written_again_has_the_diagnostics_added_since) {
    Shaped *shaped = analysed(SHAPED_FORMAT_JSON, GRAPH, NULL);
    ShapedBytes before = {0}, after = {0};
    assert_false(shaped_write_answer(shaped, &before) || shaped_expect(shaped, "z=1,3") ||
                 shaped_write_answer(shaped, &after));
    assert_contains(string_of(before), "\"ok\":true");
    assert_contains(string_of(after), "\"ok\":false");
    shaped_free(shaped);
}

TEST(every_look_up_takes_a_name_without_its_sigil) {
    Shaped *shaped = analysed(SHAPED_FORMAT_MLIR, MODULE,
                              &(ShapedOptions){&(ShapedOption){"select", "padded"}, 1});
    ShapedValue value;
    ShapedProgram program;
    assert_int_equal(shaped_find_value(shaped, &(ShapedQuery){"padded"}, &value), SHAPED_OK);
    assert_int_equal(value.line, 2);
    assert_int_equal(shaped_reify(shaped, &(ShapedReify){SHAPED_EMIT_C}, &program), SHAPED_OK);
    assert_int_equal(shaped_expect(shaped, "padded=?"), SHAPED_OK);
    assert_int_equal(shaped_summary(shaped).errors, 0);
    shaped_free(shaped);
}

TEST(an_unknown_format_is_refused) {
    assert_contains(refusal((ShapedFormat)99, "{}", NULL, SHAPED_USAGE), "no format");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_hold_what_the_answer_does),
        cmocka_unit_test(formulas_are_evaluated_at_given_sizes),
        cmocka_unit_test(asking_again_takes_no_more_memory),
        cmocka_unit_test(an_answer_written_again_has_the_diagnostics_added_since),
        cmocka_unit_test(every_look_up_takes_a_name_without_its_sigil),
        cmocka_unit_test(an_unknown_format_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
