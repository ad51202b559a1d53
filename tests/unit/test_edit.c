// What single edits print, and analysing a graph more than once.
#include "printing.h"

#include "report/answer.h"

typedef void Edit(Graph *graph, Editor *editor);

static void check_edit(ShapedFormat format, const char *text, Edit *edit, const char *expected) {
    Shaped *shaped = shaped_new(NULL);
    Graph *graph = read_graph_from(shaped, format, str_of(text));
    edit(graph, editor_of(graph));
    assert_string_equal(printed(graph).data, expected);
    shaped_free(shaped);
}

// clang-format off
#define ANY "tensor<?xi64>"
#define TWO "tensor<2xi64>"
#define MAIN(body) "func.func @main(%x: " ANY ") {\n" body "  return\n}\n"

static void fold(Graph *graph, Editor *editor) {
    const Type *type = type_tensor(graph->types, DTYPE_I64, SHAPE(2));
    Op *op = edit_replace_op(editor, value_called(graph, "%0")->op, "stablehlo.constant", (Values){0});
    edit_set_attr(editor, op, (Attr){str_of("value"), ATTR_TENSOR, .tensor = edit_int_tensor(editor, type, (int64_t[]){3, -4})}, NULL);
    edit_set_type(editor, op->outputs.items[0], type);
}

TEST(a_short_form_takes_a_signature_when_its_types_come_to_differ) {
    check_edit(SHAPED_FORMAT_MLIR,
               MAIN("  %0 = stablehlo.abs %x : " ANY "\n  %1 = stablehlo.add %0, %x : " ANY " loc(\"a\") // b\n"), fold,
               MAIN("  %0 = stablehlo.constant dense<[3, -4]> : " TWO "\n"
                    "  %1 = stablehlo.add %0, %x : (" TWO ", " ANY ") -> " ANY " loc(\"a\") // b\n"));
}

static void set_attrs(Graph *graph, Editor *editor) {
    const Op *op = value_called(graph, "%0")->op;
    edit_set_attr(editor, op, (Attr){str_of("a"), ATTR_INT, .integer = 2}, "2 : i32");
    edit_set_attr(editor, op, (Attr){str_of("b"), ATTR_INT, .integer = 3}, NULL);
}

TEST(attributes_are_set_where_the_text_has_room) {
    check_edit(SHAPED_FORMAT_MLIR, MAIN("  %0 = \"t.op\"() <{z = [1, 2], a = 1 : i32}> : () -> i1\n"), set_attrs,
               MAIN("  %0 = \"t.op\"() <{z = [1, 2], a = 2 : i32}> {b = 3 : i64} : () -> i1\n"));
    check_edit(SHAPED_FORMAT_MLIR, MAIN("  %0 = stablehlo.abs %x {b, a = \",\"} : " ANY "\n"), set_attrs,
               MAIN("  %0 = stablehlo.abs %x {b = 3 : i64, a = 2 : i32} : " ANY "\n"));
    check_edit(SHAPED_FORMAT_MLIR, MAIN("  %0 = stablehlo.abs %x : " ANY "\n"), set_attrs,
               "line 2: the MLIR text has no place for an attribute outside this pretty form's `{...}`");
}

static void drop_a_and_c(Graph *graph, Editor *editor) {
    edit_drop_input(editor, value_called(graph, "%a"));
    edit_drop_input(editor, value_called(graph, "%c"));
}

#define GENERIC(attrs, types, arguments) \
    "\"func.func\"() <{arg_attrs = [" attrs "], function_type = (" types ") -> (), sym_name = \"main\"}> ({\n" \
    "^bb0(" arguments "):\n  \"func.return\"() : () -> ()\n}) : () -> ()\n"

TEST(a_dropped_input_leaves_the_signature) {
    check_edit(SHAPED_FORMAT_MLIR, "func.func @main(%a: i1 {t.x = [1, 2]}, %b: i8 loc(\"b\"), %c: i16) { return }",
               drop_a_and_c, "func.func @main(%b: i8 loc(\"b\")) { return }");
    check_edit(SHAPED_FORMAT_MLIR, GENERIC("{}, {t.x}, {}", "i1, i8, i16", "%a: i1, %b: i8, %c: i16"),
               drop_a_and_c, GENERIC("{t.x}", "i8", "%b: i8"));
}

static void take_first_branch(Graph *graph, Editor *editor) {
    const Op *op = value_called(graph, "y")->op;
    edit_bypass_op(editor, op, edit_inline_region(editor, before_op(editor, op), op->regions, (Values){0}), "onnx.Identity");
}

#define NEG(output) "{\"op\": \"onnx.Neg\", \"inputs\": [\"x\"], \"outputs\": [\"" output "\"], \"doc\": 1}"
#define GRAPH(op) "{\"inputs\": [\"x\"], \"ops\": [\n  " op "\n], \"outputs\": [\"y\"]}"
#define IF(ops, output) \
    "{\"op\": \"onnx.If\", \"inputs\": [\"x\"], \"outputs\": [\"y\"], \"regions\": [{\"ops\": [" ops "], \"outputs\": [\"" output "\"]}]}"

TEST(an_output_keeps_its_name) {
    check_edit(SHAPED_FORMAT_JSON, GRAPH(IF(NEG("t"), "t")), take_first_branch, GRAPH(NEG("y")));
    check_edit(SHAPED_FORMAT_JSON, GRAPH(IF("", "x")), take_first_branch,
               GRAPH("{\"op\": \"onnx.Identity\", \"inputs\": [\"x\"], \"outputs\": [\"y\"]}"));
}

static const char slices[] =
    "{\"inputs\": [{\"name\": \"x\", \"dtype\": \"f32\", \"shape\": [\"n\", null]}],"
    " \"constants\": [{\"name\": \"a\", \"dtype\": \"i64\", \"shape\": [1], \"value\": [0]},"
    "                 {\"name\": \"b\", \"dtype\": \"i64\", \"shape\": [1], \"value\": [8]}],"
    " \"ops\": [{\"op\": \"onnx.Slice\", \"inputs\": [\"x\", \"a\", \"b\"], \"outputs\": [\"s\"]},"
    "           {\"op\": \"onnx.NonZero\", \"inputs\": [\"s\"], \"outputs\": [\"y\"]}], \"outputs\": [\"y\"]}";
// clang-format on

static const Analysis *analyze_with(Shaped *shaped, ShapedOption option) {
    Options options = decode_options(&shaped->arena, &(ShapedOptions){&option, 1});
    return analyze_graph(shaped->graph, shaped->rules,
                         arena_copy(&shaped->arena, &options.settings, sizeof(Settings)));
}

static const char *answer_of(const Analysis *analysis) {
    Buffer out = {analysis->graph->arena};
    write_answer(&out, analysis, NULL);
    return buffer_str(&out).data;
}

TEST(analyses_of_one_graph_share_no_symbol_or_assumption) {
    static const ShapedOption options[] = {{"assume", "n <= 8"},
                                           {"bind", "n=20"},
                                           {"input", "x=m,n"},
                                           {"assume", "n % 4 == 0"},
                                           {"with", "shapes"}};
    Shaped *shared = shaped_new(NULL), *fresh = shaped_new(NULL);
    read_graph_from(shared, SHAPED_FORMAT_JSON, str_of(slices));
    const Analysis *analyses[COUNT_OF(options)];
    for (size_t i = 0; i < COUNT_OF(options); i++)
        analyses[i] = analyze_with(shared, options[i]);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        read_graph_from(fresh, SHAPED_FORMAT_JSON, str_of(slices));
        assert_string_equal(answer_of(analyses[i]), answer_of(analyze_with(fresh, options[i])));
    }
    shaped_free(shared);
    shaped_free(fresh);
}

TEST(an_edited_graph_is_analysed_as_it_stands) {
    Shaped *shaped = shaped_new(NULL);
    Graph *graph = read_graph_from(shaped, SHAPED_FORMAT_JSON, str_of(slices));
    Editor *editor = editor_of(graph);
    analyze_with(shaped, (ShapedOption){"bind", "n=3"});
    Value *sliced = value_called(graph, "s");
    edit_replace_op(editor, sliced->op, "onnx.Transpose", VALUES(value_called(graph, "x")));
    const Analysis *analysis = analyze_with(shaped, (ShapedOption){"with", "shapes"});
    Buffer type = {graph->arena};
    put_type(&type, analysis->graph->types, analysis->values[sliced->id].type);
    assert_string_equal(buffer_str(&type).data, "f32[x_1, n]");
    shaped_free(shaped);
}

TEST(annotating_leaves_the_graph_as_it_was_read) {
    Shaped *shaped = shaped_new(NULL);
    ShapedPieces pieces;
    ShapedSource source = {{slices, strlen(slices)}, SHAPED_FORMAT_JSON};
    assert_int_equal(shaped_analyze(shaped, &source, NULL), SHAPED_OK);
    assert_int_equal(shaped_annotate(shaped, &pieces), SHAPED_OK);
    assert_string_equal(printed(shaped->graph).data, slices);
    shaped_free(shaped);
}

TEST(an_output_keeps_its_declaration) {
    Shaped *shaped = shaped_new(NULL);
    Graph *graph = read_graph_from(
        shaped, SHAPED_FORMAT_JSON,
        str_of("{\"inputs\": [\"x\"], \"outputs\": [\"y\"], \"ops\": ["
               "{\"op\": \"t.a\", \"outputs\": [{\"name\": \"a\", \"shape\": [null]}]},"
               "{\"op\": \"t.b\", \"outputs\": [{\"name\": \"y\", \"shape\": [3]}]}]}"));
    Value *a = value_called(graph, "a");
    assert_true(edit_replace_uses(editor_of(graph), value_called(graph, "y"), a));
    assert_int_equal(a->written->shape.dims[0], 3);
    shaped_free(shaped);
}

TEST(an_async_token_has_a_type_without_a_use_that_spells_it) {
    Shaped *shaped = shaped_new(NULL);
    Graph *graph = read_graph_from(shaped, SHAPED_FORMAT_MLIR,
                                   str_of(MAIN("  %0 = ttg.async_commit_group\n")));
    assert_true(str_is(value_called(graph, "%0")->written->spelling, "!ttg.async.token"));
    shaped_free(shaped);
}

TEST(a_number_that_is_no_format_is_refused) {
    assert_contains(refusal((ShapedFormat)99, "{}", NULL, SHAPED_USAGE), "no format 99");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_form_takes_a_signature_when_its_types_come_to_differ),
        cmocka_unit_test(attributes_are_set_where_the_text_has_room),
        cmocka_unit_test(a_dropped_input_leaves_the_signature),
        cmocka_unit_test(an_output_keeps_its_name),
        cmocka_unit_test(analyses_of_one_graph_share_no_symbol_or_assumption),
        cmocka_unit_test(an_edited_graph_is_analysed_as_it_stands),
        cmocka_unit_test(annotating_leaves_the_graph_as_it_was_read),
        cmocka_unit_test(an_output_keeps_its_declaration),
        cmocka_unit_test(an_async_token_has_a_type_without_a_use_that_spells_it),
        cmocka_unit_test(a_number_that_is_no_format_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
