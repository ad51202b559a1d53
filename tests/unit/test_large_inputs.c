// Inputs that are small for the work that they could cause. Cost is counted in bytes of memory or
// steps of work, never in time.
#include "check.h"

#include <stdio.h>
#include <string.h>

static char text[4 << 20];
static size_t size;
static const ShapedOption NO_OPTION;

// Appends the line `count` times, with `$` for its number and `+$` for the next.
static void add(int count, const char *line) {
    for (int i = 0; i < count; i++) {
        for (const char *c = line; *c; c++) {
            bool is_next = c[0] == '+' && c[1] == '$';
            c += is_next;
            assert_true(size + 16 < sizeof text);
            if (*c == '$')
                size += (size_t)sprintf(text + size, "%d", i + is_next);
            else
                text[size++] = *c == '\'' ? '"' : *c;
        }
    }
}

// Analyses what has been added and writes its table, within small limits. Gives "" or the refusal.
static const char *outcome(ShapedFormat format, ShapedOption option) {
    static char message[512];
    ShapedLimits limits = shaped_default_limits();
    limits.memory = 100 << 20;
    limits.work = 2000000;
    Shaped *shaped = shaped_new(&limits);
    ShapedOptions options = {&option, option.name != NULL};
    if (shaped_analyze(shaped, &(ShapedSource){{text, size}, format}, &options) == SHAPED_OK) {
        assert_int_equal(shaped_summary(shaped).errors, 0);
        shaped_write_table(shaped, false, &(ShapedBytes){0});
    }
    snprintf(message, sizeof message, "%s", shaped_error(shaped));
    shaped_free(shaped);
    size = 0;
    return message;
}

static const char *nest_tuples(int count, const char *op) {
    add(1, "{'inputs': [{'name': 'y0', 'shape': [1]}], 'ops': [");
    add(count, op);
    add(1, "{'op': 'a.b'}]}");
    return outcome(SHAPED_FORMAT_JSON, NO_OPTION);
}

TEST(types_that_ops_build_have_limits) {
    const char *wrap = "{'op': 'stablehlo.tuple', 'inputs': ['y$'], 'outputs': ['y+$']},";
    const char *pair = "{'op': 'stablehlo.tuple', 'inputs': ['y$', 'y$'], 'outputs': ['y+$']},";
    assert_string_equal(nest_tuples(100, wrap), "");
    assert_string_equal(nest_tuples(101, wrap), "types are nested past the nesting limit of 100");
    assert_string_equal(nest_tuples(10, pair), "");
    assert_string_equal(nest_tuples(60, pair), "a type is past the limit of 1048576 parts");
}

TEST(opsets_are_looked_up_by_name) {
    add(1, "{'ops': [], 'opsets': {");
    add(20000, "'domain$': 1,");
    add(1, "'onnx': 1}}");
    assert_string_equal(outcome(SHAPED_FORMAT_JSON, NO_OPTION), "");
}

TEST(an_alias_costs_little_in_each_encoding) {
    add(1, "#a = #x.y<{a = [");
    add(10000, "'s$', ");
    add(1, "'s']}>\nfunc.func @main(");
    add(5000, "%x$: tensor<$xf32, #a>, %y$: tensor<4xf32, #x.z<{i = $, parent = #a}>>, ");
    add(1, "%z: f32) { return }");
    assert_string_equal(outcome(SHAPED_FORMAT_MLIR, NO_OPTION), "");
}

TEST(searching_a_shared_attribute_counts_as_work) {
    add(1, "#a = {");
    add(5000, "a$ = 1, ");
    add(1, "b}\nfunc.func @main(%x: tensor<2xf32>) {\n");
    add(5000, "%y$ = 'stablehlo.dot_general'(%x, %x) {dot_dimension_numbers = #a}"
              " : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>\n");
    add(1, "return }");
    assert_contains(outcome(SHAPED_FORMAT_MLIR, NO_OPTION), "work limit");
}

TEST(the_table_shows_what_is_said_of_an_op_once) {
    add(1, "{'inputs': [{'name': 'x', 'shape': ['n']}], 'ops': [{'op': 'onnx.Split',"
           " 'attrs': {'num_outputs': 10001}, 'inputs': ['x'], 'outputs': [");
    add(10000, "'y$', ");
    add(1, "'y']}]}");
    assert_string_equal(outcome(SHAPED_FORMAT_JSON, (ShapedOption){"with", "reify"}), "");
}

TEST(many_assumptions_are_not_all_proved_again) {
    add(1, "{'inputs': [{'name': 'x', 'shape': ['n']}], 'ops': []}");
    enum { COUNT = 5000 };
    static char conditions[COUNT][24];
    static ShapedOption options[COUNT];
    for (int i = 0; i < COUNT; i++) {
        snprintf(conditions[i], sizeof conditions[i], "n != %d", 2 * i + 5);
        options[i] = (ShapedOption){"assume", conditions[i]};
    }
    ShapedLimits limits = shaped_default_limits();
    limits.work = 100 * COUNT;
    Shaped *shaped = shaped_new(&limits);
    assert_int_equal(
        shaped_analyze(shaped, &(ShapedSource){{text, size}}, &(ShapedOptions){options, COUNT}),
        SHAPED_OK);
    shaped_free(shaped);
    size = 0;
}

TEST(trying_each_end_of_a_name_counts_as_work) {
    static char signs[100000];
    memset(signs, '=', sizeof signs - 1);
    add(1, "{'inputs': ['x'], 'ops': []}");
    assert_contains(outcome(SHAPED_FORMAT_JSON, (ShapedOption){"input", signs}), "work limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_that_ops_build_have_limits),
        cmocka_unit_test(opsets_are_looked_up_by_name),
        cmocka_unit_test(an_alias_costs_little_in_each_encoding),
        cmocka_unit_test(searching_a_shared_attribute_counts_as_work),
        cmocka_unit_test(the_table_shows_what_is_said_of_an_op_once),
        cmocka_unit_test(many_assumptions_are_not_all_proved_again),
        cmocka_unit_test(trying_each_end_of_a_name_counts_as_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
