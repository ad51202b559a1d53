// MLIR text through inference and back: broken ops, onnx-mlir's spellings, and annotation.
#include "check.h"

#include "api/session.h"
#include "support/pieces.h"

#define MAIN(results, body) "func.func @main(%x: tensor<?x4xf32>) -> (" results ") {\n" body "}\n"
#define X "tensor<?x4xf32>"

// clang-format off
TEST(a_broken_op_is_one_error) {
    const cJSON *answer = analyze_mlir(MAIN(X,
        "  %0 = stablehlo.add %x,\n"
        "  %1 = stablehlo.abs %0 : " X "\n"
        "  %2 = stablehlo.abs %x : " X "\n"
        "  return %1 : " X "\n"), "input=x=n,4");
    assert_diagnostics(answer, "error[syntax] %0");
    assert_type(answer, "%2", "f32[n, 4]");
    assert_verdict(answer, "%0", "never");
}

TEST(an_undefined_value_is_one_error) {
    assert_diagnostics(analyze_mlir(MAIN(X,
        "  %0 = stablehlo.abs %y : " X "\n  %1 = stablehlo.add %y, %0 : " X "\n  return %1 : " X "\n"), NULL),
        "error[undefined-value] %0");
}

TEST(elements_that_are_no_tensor_read_back_after_convert) {
    const char *text = "!broken = tensor<\nfunc.func @main() {\n"
        "  %v = arith.constant dense<1.0> : vector<4xf32>\n"
        "  %u = arith.constant dense<1.0> : !broken\n  return\n}\n";
    Shaped *shaped = shaped_new(NULL);
    ShapedBytes graph;
    assert_int_equal(shaped_read(shaped, &(ShapedSource){{text, strlen(text)}, SHAPED_FORMAT_MLIR}), SHAPED_OK);
    assert_int_equal(shaped_write_graph(shaped, &graph), SHAPED_OK);
    const cJSON *answer = analyze_bytes(SHAPED_FORMAT_JSON, graph.data, graph.size, NULL);
    assert_type(answer, "%v", "vector<4xf32>");
    assert_type(answer, "%u", "?[*]");
    shaped_free(shaped);
}

TEST(arguments_also_go_by_their_positions) {
    const char *text = "func.func @main(%arg1: tensor<?xi8>, %arg7: tensor<?xi8>, %z: tensor<?xi8>) { return }";
    assert_type(analyze_mlir(text, "input=arg2=n"), "%z", "i8[n]");
    assert_type(analyze_mlir(text, "input=arg1=n"), "%arg1", "i8[n]");
}

#define CALLER MAIN(X, "  %0 = call @f(%x) : (" X ") -> " X "\n  return %0 : " X "\n")

TEST(a_broken_function_costs_its_callers_no_error) {
    assert_diagnostics(analyze_mlir(CALLER "func.func @f(%a: " X ") -> " X " {\n  return %a :\n}\n", NULL),
                       "error[syntax] func.return");
    assert_diagnostics(analyze_mlir(CALLER "func.func @f(%a: " X ") -> " X " {\n  retu\n}\n", NULL), "error[syntax]");
    assert_diagnostics(analyze_mlir(CALLER "func.func @f(%a: tens) -> " X " {\n  return %a : " X "\n}\n", NULL),
                       "error[syntax]");
}

TEST(a_function_of_several_blocks_gives_its_written_results) {
    const cJSON *answer = analyze_mlir(CALLER "func.func private @f(%a: " X ") -> " X " {\n"
        "  cf.br ^next(%a : " X ")\n^next(%b: " X "):\n  return %b : " X "\n}\n", NULL);
    assert_true(cJSON_IsTrue(cJSON_GetObjectItem(answer, "ok")));
    assert_contains(type_of(answer, "%0"), ", 4]");
}

TEST(onnx_mlir_text) {
    const cJSON *answer = analyze_mlir(MAIN("tensor<*xf32>",
        "  %none = \"onnx.NoValue\"() {value} : () -> none\n"
        "  %w = onnx.Constant dense<1.0> : tensor<4x6xf32>\n"
        "  %0 = \"onnx.Gemm\"(%x, %w, %none) {transA = 0 : si64} : (" X ", tensor<4x6xf32>, none) -> tensor<*xf32>\n"
        "  %1, %mask = \"onnx.Dropout\"(%0, %none, %none) : (tensor<*xf32>, none, none) -> (tensor<*xf32>, none)\n"
        "  %2 = \"onnx.Cast\"(%1) {to = !onnx.String} : (tensor<*xf32>) -> tensor<*x!onnx.String>\n"
        "  %3 = \"onnx.SequenceConstruct\"(%1) : (tensor<*xf32>) -> !onnx.Seq<tensor<*xf32>>\n"
        "  %c = onnx.Constant dense<1.0> : tensor<4xf32>\n"
        "  %4 = \"onnx.BatchNormalizationInferenceMode\"(%x, %c, %c, %c, %c)"
        "    : (" X ", tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<*xf32>\n"
        "  onnx.Return %1 : tensor<*xf32>\n") "\"onnx.EntryPoint\"() {func = @main} : () -> ()", "input=x=n,4");
    assert_diagnostics(answer, "");
    assert_type(answer, "%1", "f32[n, 6]");
    assert_type(answer, "%2", "string[n, 6]");
    assert_type(answer, "%4", "f32[n, 4]");
    assert_type(answer, "%3", "sequence<f32[n, 6]>");
}

static const char *annotated_once(Shaped *shaped, const char *text, const char *input) {
    ShapedSource source = {{text, strlen(text)}, SHAPED_FORMAT_MLIR};
    ShapedOptions options = {&(ShapedOption){"input", input}, 1};
    assert_int_equal(shaped_analyze(shaped, &source, &options), SHAPED_OK);
    ShapedPieces out;
    assert_int_equal(shaped_annotate(shaped, &out), SHAPED_OK);
    return pieces_join(&(Pieces){&shaped->arena, (ShapedBytes *)out.items, out.count}).data;
}

static void check_annotated(const char *text, const char *input, const char *expected) {
    Shaped *shaped = shaped_new(NULL);
    assert_string_equal(annotated_once(shaped, text, input), expected);
    assert_string_equal(annotated_once(shaped, expected, input), expected);
    shaped_free(shaped);
}

#define ABS(type, first, second) \
    "func.func @main(%x: " type ") -> " type " {" first "\r\n" \
    "  %0 = stablehlo.abs %x {a = \"// shaped: %\"} : " type " // mine" second "\r\n  return %0 : " type "\r\n}"

TEST(annotation) {
    check_annotated(ABS("tensor<?x?xf32>", "", ""), "x=n,3",
                    ABS("tensor<?x3xf32>", " // shaped: %x: f32[n, 3]", " // shaped: %0: f32[n, 3]"));
    check_annotated(ABS("tensor<?x3xf32>", " // shaped: %x: f32[n, 3]", " // shaped: %0: f32[n, 3]"), "x=2,3",
                    ABS("tensor<2x3xf32>", "", ""));
    check_annotated(ABS("tensor<*xf32>", "", ""), "x=2,3", ABS("tensor<2x3xf32>", "", ""));
}

#define TWO_CALLS(two, four, note_x, note_0, note_1, note_2, note_a) \
    "func.func @main(%x: " two ") {" note_x "\n" \
    "  %0 = stablehlo.concatenate %x, %x, dim = 0 : (" two ", " two ") -> " four note_0 "\n" \
    "  %1 = call @f(%x) : (" two ") -> " two note_1 "\n" \
    "  %2 = call @f(%0) : (" four ") -> " four note_2 "\n  return\n}\n" \
    "func.func private @f(%a: " two ") -> " two " {" note_a "\n  return %a : " two "\n}\n"

TEST(a_function_takes_only_the_numbers_that_its_callers_agree_on) {
    check_annotated(TWO_CALLS("tensor<?x?xi8>", "tensor<?x?xi8>", "", "", "", "", ""), "x=2,3",
                    TWO_CALLS("tensor<?x3xi8>", "tensor<?x3xi8>", " // shaped: %x: i8[2, 3]", " // shaped: %0: i8[4, 3]",
                              " // shaped: %1: i8[2, 3]", " // shaped: %2: i8[4, 3]", " // shaped: %a: i8[2, 3] or i8[4, 3]"));
}

#define UNKNOWN_USER(note) \
    "func.func @main(%x: tensor<?xi8>) {" note "\n  \"t.use\"(%x) : (tensor<?xi8>) -> ()\n  return\n}\n"

TEST(types_that_an_unknown_op_sees_stay) {
    check_annotated(UNKNOWN_USER(""), "x=2", UNKNOWN_USER(" // shaped: %x: i8[2]"));
}

#define BODY " {\n  %0 = stablehlo.abs %x : " X "\n  %1 = stablehlo.abs %y : " X "\n  return %0 : " X "\n}\n"

static void check_body_is_kept(const char *text) {
    const cJSON *answer = analyze_mlir(text, "input=x=n,4");
    assert_diagnostics(answer, "error[syntax]");
    assert_type(answer, "%0", "f32[n, 4]");
}

TEST(a_function_with_a_broken_signature_keeps_its_body) {
    check_body_is_kept("func.func @main(%y: tensor<?x, %x: " X ") -> " X BODY);
    check_body_is_kept("func.func @main(%y,\n    %x: " X " {a.b = 1}) -> " X BODY);
    check_body_is_kept("func.func @main(%y: " X ", %x: " X " -> " X BODY);
    check_body_is_kept("func.func @main(%y: " X ", %x: " X ") ->" BODY);
}

#define FIELD "!stencil.field<[-1,9]xf32>"
#define SHIFT(loaded, made, user, note_u, note_r) \
    "func.func @main(%x: tensor<1xi8>, %f: " FIELD ") {\n" \
    "  %u = stencil.load %f : " FIELD " -> !stencil.temp<" loaded "xf32>" note_u "\n" \
    "  %r = stencil.apply(%a = %u : !stencil.temp<" loaded "xf32>) -> (!stencil.temp<" made "xf32>) {" note_r "\n" \
    "    %v = stencil.access %a[1] : !stencil.temp<" loaded "xf32>\n    stencil.return %v : f32\n  }\n" \
    "  stencil.store %r to %f(<[0], [8]>) : !stencil.temp<" made "xf32> to " FIELD "\n" user "  return\n}\n"
#define OTHER_USER "  \"t.use\"(%u) : (!stencil.temp<?xf32>) -> ()\n"

TEST(stencil_bounds_go_into_types_or_else_comments) {
    check_annotated(SHIFT("?", "?", "", "", ""), "x=1", SHIFT("[1,9]", "[0,8]", "", "", ""));
    check_annotated(SHIFT("?", "?", OTHER_USER, "", ""), "x=1",
                    SHIFT("?", "?", OTHER_USER, " // shaped: %u: !stencil.temp<[1,9]xf32>",
                          " // shaped: %r: !stencil.temp<[0,8]xf32>; %a: !stencil.temp<[1,9]xf32>"));
}
// clang-format on

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_broken_op_is_one_error),
        cmocka_unit_test(an_undefined_value_is_one_error),
        cmocka_unit_test(a_broken_function_costs_its_callers_no_error),
        cmocka_unit_test(a_function_of_several_blocks_gives_its_written_results),
        cmocka_unit_test(elements_that_are_no_tensor_read_back_after_convert),
        cmocka_unit_test(arguments_also_go_by_their_positions),
        cmocka_unit_test(onnx_mlir_text),
        cmocka_unit_test(annotation),
        cmocka_unit_test(a_function_takes_only_the_numbers_that_its_callers_agree_on),
        cmocka_unit_test(types_that_an_unknown_op_sees_stay),
        cmocka_unit_test(a_function_with_a_broken_signature_keeps_its_body),
        cmocka_unit_test(stencil_bounds_go_into_types_or_else_comments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
