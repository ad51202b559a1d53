// Edits that only MLIR has: recasting an op, and cloning, inlining and erasing functions.
#include "printing.h"

typedef void Edit(Graph *graph, Editor *editor);

// Undoing the edit must give back the text.
static void check_edit(const char *text, Edit *edit, const char *expected) {
    Shaped *shaped = shaped_new(NULL);
    Graph *graph = read_graph_from(shaped, SHAPED_FORMAT_MLIR, str_of(text));
    for (int round = 0; round < 2; round++) {
        edit(graph, editor_of(graph));
        assert_string_equal(printed(graph).data, expected);
        edit_undo_all(graph);
        assert_string_equal(printed(graph).data, text);
    }
    shaped_free(shaped);
}

static const Function *helper(const Graph *graph) {
    return graph_find_function(graph, str_of("f"));
}

// clang-format off
#define T "tensor<i32>"
#define MAIN(body) "func.func @main(%x: " T ") {\n" body "  return\n}\n"
#define CALL(name) "@" name "(%x) : (" T ") -> " T "\n"
#define HELPER(head) "func.func " head "(%a: " T ") -> " T " {\n  %0 = stablehlo.abs %a : " T "\n  return %0 : " T "\n}\n"

static void call_a_clone(Graph *graph, Editor *editor) {
    const Function *clone = edit_clone_function(editor, helper(graph));
    const Op *call = graph->entry->body.first;
    call = edit_recast_op(editor, call, "func.call", call->inputs);
    edit_set_attr(editor, call, (Attr){str_of("callee"), ATTR_STRING, .string = clone->name}, NULL);
}

TEST(a_clone_is_private_and_follows_its_original) {
    check_edit(MAIN("  %0 = call " CALL("f")) HELPER("@f"), call_a_clone,
               MAIN("  %0 = func.call " CALL("f_1")) HELPER("@f") HELPER("private @f_1"));
}

static void inline_helper(Graph *graph, Editor *editor) {
    edit_inline_call(editor, graph->entry->body.first, helper(graph));
    edit_erase_function(editor, helper(graph));
}

#define LOOP(result, name, start) \
    "  " result " = stablehlo.while(" name " = " start ") : " T "\n" \
    "  cond {\n    %t = stablehlo.convert " name " : (" T ") -> tensor<i1>\n    stablehlo.return %t : tensor<i1>\n" \
    "  } do {\n    stablehlo.return " name " : " T "\n  }\n"

TEST(an_inlined_loop_does_not_shadow_an_argument) {
    Shaped *shaped = shaped_new(NULL);
    Graph *graph = read_graph_from(shaped, SHAPED_FORMAT_MLIR, str_of(
        MAIN("  %0 = call " CALL("f"))
        "func.func private @f(%a: " T ") -> " T " {\n" LOOP("%r", "%x", "%a") "  return %r : " T "\n}\n"));
    inline_helper(graph, editor_of(graph));
    const char *text = printed(graph).data;
    assert_contains(text, "%r = stablehlo.while(%x_1 = %x)");
    assert_contains(text, "stablehlo.convert %x_1 :");
    assert_contains(text, "stablehlo.return %x_1 :");
    assert_null(strstr(text, "@f"));
    shaped_free(shaped);
}

static void drop_shape_operand(Graph *graph, Editor *editor) {
    const Op *op = value_called(graph, "%0")->op;
    op = edit_recast_op(editor, op, "stablehlo.custom_call", (Values){op->inputs.items, 1});
    edit_drop_attr(editor, op, "gone");
}

TEST(a_recast_op_keeps_the_text_of_its_attributes_and_location) {
    check_edit(MAIN("  %0 = stablehlo.custom_call @g(%x, %x) {gone, a = 7 : ui8} : (" T ", " T ") -> " T " loc(\" loc(\")\n"),
               drop_shape_operand,
               MAIN("  %0 = stablehlo.custom_call @g(%x) {a = 7 : ui8} : (" T ") -> " T " loc(\" loc(\")\n"));
}

static void give_a_region(Graph *graph, Editor *editor) {
    Op *op = edit_replace_op(editor, graph->entry->body.first, "stablehlo.map", graph->entry->body.inputs);
    edit_add_region(editor, op, helper(graph), "stablehlo.return");
}

TEST(a_function_becomes_a_region) {
    check_edit(MAIN("  %1 = call " CALL("f")) HELPER("@f"), give_a_region,
               MAIN("  %1 = \"stablehlo.map\"(%x) ({\n  ^bb0(%a: " T "):\n    %0 = stablehlo.abs %a : " T "\n"
                    "    stablehlo.return %0 : " T "\n  }) : (" T ") -> " T "\n") HELPER("@f"));
}
// clang-format on

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clone_is_private_and_follows_its_original),
        cmocka_unit_test(an_inlined_loop_does_not_shadow_an_argument),
        cmocka_unit_test(a_recast_op_keeps_the_text_of_its_attributes_and_location),
        cmocka_unit_test(a_function_becomes_a_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
