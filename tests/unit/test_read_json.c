// The JSON graph: what it can say, what it refuses, and that `convert` writes it back.
#include "check.h"

#include <stdlib.h>
#include <string.h>

#define assert_unreadable(graph, part)                                                             \
    assert_contains(refusal(SHAPED_FORMAT_JSON, graph, NULL, SHAPED_UNREADABLE), part)
#define WITH_ATTRS(attrs) "{'ops': [{'op': 'my.Op', 'attrs': " attrs "}]}"
#define WITH_CONSTANT(members) "{'constants': [{'name': 'c', " members "}]}"

static char *replace_all(char *text, char from, char to) {
    for (char *c = text; (c = strchr(c, from)); c++)
        *c = to;
    return text;
}

static char *convert(const char *graph) {
    Shaped *shaped = shaped_new(NULL);
    ShapedBytes out;
    ShapedSource source = {{graph, strlen(graph)}, SHAPED_FORMAT_JSON};
    if (shaped_read(shaped, &source) != SHAPED_OK)
        fail_msg("%s", shaped_error(shaped));
    assert_int_equal(shaped_write_graph(shaped, &out), SHAPED_OK);
    char *text = strndup(out.data, out.size);
    shaped_free(shaped);
    return text;
}

// The converted graph holds `part`, and converting it again changes nothing.
static void assert_converts(const char *graph, const char *part) {
    char *source = replace_all(strdup(graph), '\'', '"'), *once = convert(source);
    char *twice = convert(once);
    assert_string_equal(once, twice);
    assert_contains(replace_all(once, '"', '\''), part);
    free(source);
    free(once);
    free(twice);
}

#define assert_keeps_attrs(attrs) assert_converts(WITH_ATTRS(attrs), attrs)
#define assert_keeps_constant(members) assert_converts(WITH_CONSTANT(members), members)
#define assert_keeps_input(members)                                                                \
    assert_converts("{'inputs': [{'name': 'x', " members "}]}", members)

TEST(syntax_errors_have_a_line_and_a_column) {
    assert_unreadable("", "the text is empty");
    assert_unreadable("{'ops': [],\n 'inputs': [01]}", "line 2, column 13: a number cannot start");
    assert_unreadable("{'ops': [1.]}", "column 12: a number lacks a digit");
    assert_unreadable("{'ops': []} x", "column 13: more text follows");
    assert_unreadable("{'ops': [],}", "column 11: nothing follows this comma");
    assert_unreadable("{'ops': [1, ]}", "column 11: nothing follows this comma");
    assert_unreadable("{'ops': [", "ends before its brackets are closed");
    assert_unreadable("{'ops' []}", "column 8: a colon is missing");
    assert_unreadable("{'ops': [NaN]}", "column 10: JSON has no NaN");
    assert_unreadable("{// why\n}", "JSON has no comments");
    assert_unreadable("{\xFF", "not JSON text in UTF-8");
}

TEST(strings_that_cjson_would_corrupt_are_refused) {
    assert_unreadable("{'inputs': ['a\\u0000b']}", "cannot hold \\u0000");
    assert_unreadable("{'inputs': ['a\\uZZZZ']}", "not an escape");
    assert_unreadable("{'inputs': ['a\nb']}", "line break");
    assert_unreadable("{'inputs': ['a\xC3']}", "not UTF-8");
    assert_unreadable("{'inputs': ['a]}", "never closed");
}

TEST(other_errors_have_a_path) {
    assert_unreadable("[]", "the top level: expected an object, but found a list");
    assert_unreadable("{}", "a graph needs");
    assert_unreadable("{'version': 3, 'ops': []}", "version: this release reads versions 1 to 2");
    assert_unreadable("{'ops': [], 'ops': []}", "ops: this key is given twice");
    assert_unreadable(WITH_ATTRS("{'a': 1, 'a': 2}"), "ops[0].attrs.a: this key is given twice");
    assert_unreadable("{'ops': [{'inputs': []}]}", "ops[0]: an op needs an `op`");
    assert_unreadable("{'inputs': ['x'], 'ops': [{'op': 'a.B', 'inputs': ['x', 'z']}]}",
                      "ops[0].inputs[1]: no input, constant or op defines `z`");
    assert_unreadable("{'inputs': ['x', 'x']}", "inputs[1]: `x` is defined twice");
    assert_unreadable("{'inputs': [{'name': 'x', 'dtype': 'float32'}]}", "dtype: `float32` is not");
    assert_unreadable("{'inputs': [{'name': 'x', 'shape': [1.5]}]}", "shape[0]: expected a 64-bit");
    assert_unreadable("{'inputs': [{'name': 'x', 'shape': ['n +']}]}", "is not an expression");
    assert_unreadable("{'symbols': [{'name': 'n', 'min': 3, 'max': 2}], 'ops': []}", "symbols[0]");
    assert_unreadable(WITH_ATTRS("{'a': 9223372036854775808}"), "expected a 64-bit integer");
    assert_unreadable(WITH_ATTRS("{'a': 1e999}"), "expected a finite number");
    assert_unreadable(WITH_CONSTANT("'dtype': 'i64', 'shape': [2], 'value': [1]"), "1 elements");
    assert_unreadable(WITH_CONSTANT("'dtype': 'i8', 'shape': [], 'value': 128"), "fit in i8");
}

TEST(a_misspelled_key_is_a_warning) {
    const cJSON *answer = analyze_json("{'doc': 'ok', 'ops': [], 'Inputs': []}", NULL);
    assert_contains(diagnostics_of(answer), "warning[unknown-key]");
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(answer, "diagnostics")), 1);
}

TEST(a_byte_order_mark_and_crlf_change_nothing) {
    const char *graph =
        "\xEF\xBB\xBF{'inputs':\r\n[{'name': 'x', 'dtype': 'i8', 'shape': [2]}]}\r\n";
    assert_type(analyze_json(graph, NULL), "x", "i8[2]");
}

TEST(dimensions_are_numbers_names_or_expressions) {
    const cJSON *answer = analyze_json("{'inputs': [{'name': 'x', 'dtype': 'f32', 'shape': "
                                       "['seq+past', 'batch size', 'in-len', null, -1, '?', 3]}]}",
                                       NULL);
    assert_type(answer, "x", "f32[past + seq, batch_size, in_len, x_3, x_4, x_5, 3]");
}

TEST(only_inputs_introduce_symbols) {
    const cJSON *answer = analyze_json(
        "{'inputs': [{'name': 'x', 'dtype': 'f32', 'shape': [null, 'n']}], 'ops': [{'op': "
        "'onnx.Relu', 'inputs': ['x'], 'outputs': [{'name': 'y', 'shape': ['x_0', 'n + k']}]}]}",
        NULL);
    assert_type(answer, "y", "f32[x_0, n]");
    assert_null(find_entry(answer, "symbols", "name", "k"));
    assert_diagnostics(answer, "");
}

TEST(ops_may_come_in_any_order) {
    const cJSON *answer = analyze_json(
        "{'inputs': [{'name': 'c', 'dtype': 'i1', 'shape': []}], 'ops': ["
        "{'op': 'onnx.If', 'inputs': ['c'], 'outputs': ['z'], 'regions': ["
        "  {'outputs': ['y']}, {'ops': [{'op': 'onnx.Not', 'inputs': ['y'], 'outputs': ['n']}],"
        "                       'outputs': ['n']}]},"
        "{'op': 'onnx.Flatten', 'inputs': ['c'], 'outputs': ['y'], 'attrs': {'axis': 0}}]}",
        NULL);
    assert_type(answer, "z", "i1[1, 1]");
    assert_unreadable("{'ops': [{'op': 'a.B', 'inputs': ['y'], 'outputs': ['x']},"
                      "         {'op': 'a.B', 'inputs': ['x'], 'outputs': ['y']}]}",
                      "has a cycle");
    assert_unreadable("{'ops': [{'op': 'a.B', 'outputs': ['x'], 'regions': [{'outputs': ['x']}]}]}",
                      "has a cycle");
    assert_unreadable("{'ops': [{'op': 'a.B', 'regions': [{'inputs': ['x']}]}], 'outputs': ['x']}",
                      "outputs[0]: no input");
}

TEST(a_whole_number_may_have_a_point) {
    const cJSON *answer = analyze_ops("x: f32[n, 3]; y = Concat(x, x) {'axis': 1.0}; "
                                      "z = Transpose(y) {'perm': [1.0, 0.0]}; "
                                      "w = Concat(x, x) {'axis': 0.5}",
                                      NULL);
    assert_type(answer, "z", "f32[6, n]");
    assert_diagnostics(answer, "error[invalid-op] w");
}

TEST(escapes_and_numbers_are_decoded) {
    assert_converts(WITH_ATTRS("{'\\u0061':'\\u00e9\\/\\ud83d\\ude00','b':''}"),
                    "{'a': '\xC3\xA9/\xF0\x9F\x98\x80', 'b': ''}");
    assert_converts(WITH_ATTRS("{'a':[0,-7,999999999999999,-1000000000000000],'b':[25e-2,-1.5]}"),
                    "{'a': [0, -7, 999999999999999, -1000000000000000], 'b': [0.25, -1.5]}");
}

TEST(attributes_survive_conversion) {
    assert_keeps_attrs("{'a': 1, 'b': 1.0, 'c': [1, 2], 'd': [1.0, 0.1], 'e': '7', 'f': []}");
    assert_keeps_attrs("{'a': '9223372036854775807', 'b': ['-9223372036854775808', 1]}");
    assert_keeps_attrs("{'a': 5000000000000001, 'b': {'$string': '9223372036854775807'}}");
    assert_keeps_attrs("{'a': {'$float': '-inf'}, 'b': [0.5, {'$float': 'nan'}]}");
    assert_keeps_attrs("{'a': {'b': [['x'], {'c': 1}]}, 'd': {'$dict': {'$ref': 'text'}}}");
    assert_keeps_attrs(
        "{'a': {'$ref': 'axis'}, 'b': {'$type': {'type': 'scalar', 'dtype': 'i1'}}}");
    assert_keeps_attrs("{'a': {'$tensor': {'dtype': 'i64', 'shape': [2], 'value': [-1, 3]}}}");
    assert_converts(WITH_ATTRS("{'a': 9223372036854775807}"), "'9223372036854775807'");
    assert_converts(WITH_ATTRS("{'a': true, 'b': null}"), "{'a': 1}");
}

TEST(constants_survive_conversion) {
    assert_keeps_constant("'dtype': 'f32', 'shape': [3], 'value': [0.1, 'inf', -0.0]");
    assert_keeps_constant("'dtype': 'ui64', 'shape': [], 'value': '18446744073709551615'");
    assert_keeps_constant("'dtype': 'i1', 'shape': [2], 'value': [true, false]");
    assert_keeps_constant("'dtype': 'i32', 'shape': [1000, 1000], 'value': 7");
    assert_keeps_constant("'dtype': 'f32', 'shape': [768, 768]");
    assert_converts(WITH_CONSTANT("'dtype': 'i8', 'shape': [2, 1], 'value': [[1], [2]]"), "[1, 2]");
    assert_converts(WITH_CONSTANT("'dtype': 'f16', 'shape': [2], 'value': [0.1, 65520]"),
                    "[0.0999755859375, 'inf']");
}

TEST(types_survive_conversion) {
    assert_keeps_input("'type': 'sequence', 'length': 'n', 'of': {'dtype': 'f32'}");
    assert_keeps_input("'type': 'map', 'dtype': 'i64', 'of': {'type': 'optional', 'of': {}}");
    assert_keeps_input("'type': 'tuple', 'of': [{'type': '!stablehlo.token'}, {'shape': []}]");
    assert_keeps_input("'dtype': 'f32', 'shape': [null], 'encoding': {'bounds': [4]}");
    assert_keeps_input("'dtype': 'i64', 'default': {'dtype': 'i64', 'shape': [1], 'value': [4]}");
}

TEST(unnamed_values_stay_out_of_the_answer) {
    const char *graph = "{'inputs': ['x', '%~0'], 'outputs': ['%~0']}";
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(analyze_json(graph, NULL), "values")),
                     1);
    assert_converts(graph, "'outputs': ['%~0']");
}

TEST(the_rest_of_a_program_uses_cjson_as_usual) {
    cJSON *before = cJSON_Parse("[1, 2]");
    assert_unreadable("{'ops': [1 2]}", "line 1");
    cJSON_AddItemToArray(before, cJSON_Parse("{\"a\": 3}"));
    char *text = cJSON_PrintUnformatted(before);
    assert_string_equal(text, "[1,2,{\"a\":3}]");
    free(text);
    cJSON_Delete(before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(syntax_errors_have_a_line_and_a_column),
        cmocka_unit_test(strings_that_cjson_would_corrupt_are_refused),
        cmocka_unit_test(other_errors_have_a_path),
        cmocka_unit_test(a_misspelled_key_is_a_warning),
        cmocka_unit_test(a_byte_order_mark_and_crlf_change_nothing),
        cmocka_unit_test(dimensions_are_numbers_names_or_expressions),
        cmocka_unit_test(only_inputs_introduce_symbols),
        cmocka_unit_test(ops_may_come_in_any_order),
        cmocka_unit_test(a_whole_number_may_have_a_point),
        cmocka_unit_test(escapes_and_numbers_are_decoded),
        cmocka_unit_test(attributes_survive_conversion),
        cmocka_unit_test(constants_survive_conversion),
        cmocka_unit_test(types_survive_conversion),
        cmocka_unit_test(unnamed_values_stay_out_of_the_answer),
        cmocka_unit_test(the_rest_of_a_program_uses_cjson_as_usual),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
