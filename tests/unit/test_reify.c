// `--with reify`: result dimensions in terms of an op's own operands.
#include "check.h"

#define REIFY "with=reify"
#define assert_reified(answer, op, shapes)                                                         \
    assert_string_equal(member_of(find_entry(answer, "ops", "name", op), "reify"), shapes)

TEST(broadcasting_names_both_operands) {
    const char *graph = "a: f32[n, 2]; b: f32[n, 2]; y = Add(a, b); z = Mul(y, y)";
    const cJSON *answer = analyze_ops(graph, REIFY);
    assert_reified(answer, "y", "[['bcast(in0_0, in1_0)',2]]");
    assert_reified(answer, "z", "[['in0_0',2]]");
    assert_reified(analyze_ops(graph, NULL), "y", "");
}

TEST(the_rest_of_the_answer_is_unchanged) {
    const cJSON *answer = analyze_ops("a: f32[n, k]; b: f32[k, 3]; y = MatMul(a, b)", REIFY);
    assert_reified(answer, "y", "[['in0_0',3]]");
    assert_type(answer, "y", "f32[n, 3]");
    assert_requires(answer, "");
    assert_verdict(answer, "y", "always");
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(answer, "symbols")), 2);
}

TEST(attributes_and_constants_are_folded_in) {
    const cJSON *answer =
        analyze_ops("x: f32[n, 6]; s: i64[2] = [-1, 3]; y = Reshape(x, s); "
                    "z = Concat(y, y) {'axis': 0}; p, q = Split(x) {'axis': 1, 'num_outputs': 2}",
                    REIFY);
    assert_reified(answer, "y", "[['2*in0_0',3]]");
    assert_reified(answer, "z", "[['2*in0_0',3]]");
    assert_reified(answer, "p", "[['in0_0',3],['in0_0',3]]");
}

TEST(a_shape_operand_gives_its_elements) {
    const cJSON *answer = analyze_ops("x: f32[n, 6]; t: i64[1]; s = Shape(x); "
                                      "y = ConstantOfShape(s); z = ConstantOfShape(t)",
                                      REIFY);
    assert_reified(answer, "y", "[['in0_at0',6]]");
    assert_reified(answer, "z", "[['in0_at0']]");
}

TEST(what_the_operands_do_not_decide_is_null) {
    const cJSON *answer =
        analyze_ops("x: f32[n]; y = NonZero(x); z = Transpose(y); u = my.Op(x)", REIFY);
    assert_reified(answer, "y", "[[1,null]]");
    assert_reified(answer, "z", "[['in0_1',1]]");
    assert_reified(answer, "u", "[null]");
}

TEST(a_function_is_reified_for_all_its_callers) {
    const cJSON *answer = analyze_mlir(
        "func.func @main(%a: tensor<?xf32>, %b: tensor<3xf32>) {\n"
        "  %c = stablehlo.convert %b : (tensor<3xf32>) -> tensor<?xf32>\n"
        "  %0 = call @join(%c, %c) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>\n"
        "  %1 = call @join(%c, %a) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>\n"
        "  return\n"
        "}\n"
        "func.func private @join(%p: tensor<?xf32>, %q: tensor<?xf32>) -> tensor<?xf32> {\n"
        "  %r = stablehlo.concatenate %p, %q, dim = 0\n"
        "      : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>\n"
        "  return %r : tensor<?xf32>\n"
        "}\n",
        REIFY);
    assert_reified(answer, "%0", "[[6]]");
    assert_reified(answer, "%1", "[['in1_0 + 3']]");
    assert_reified(answer, "%r", "[['in1_0 + 3']]");
}

TEST(an_op_that_needs_its_callers_attribute_is_not_guessed) {
    const cJSON *answer = analyze_json(
        "{'inputs': [{'name': 'x', 'dtype': 'f32', 'shape': ['a', 'b', 'c']}],"
        " 'ops': [{'op': 'my.F', 'inputs': ['x'], 'outputs': ['y'], 'attrs': {'at': 2}}],"
        " 'functions': [{'name': 'my.F', 'inputs': ['p'], 'outputs': ['q'], 'ops': [{'op':"
        "   'onnx.Flatten', 'inputs': ['p'], 'outputs': ['q'], 'attrs': {'axis': {'$ref': "
        "'at'}}}]}]}",
        REIFY);
    assert_reified(answer, "y", "[['in0_0*in0_1','in0_2']]");
    assert_reified(answer, "q", "[[null,'in0_2']]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broadcasting_names_both_operands),
        cmocka_unit_test(the_rest_of_the_answer_is_unchanged),
        cmocka_unit_test(attributes_and_constants_are_folded_in),
        cmocka_unit_test(a_shape_operand_gives_its_elements),
        cmocka_unit_test(what_the_operands_do_not_decide_is_null),
        cmocka_unit_test(a_function_is_reified_for_all_its_callers),
        cmocka_unit_test(an_op_that_needs_its_callers_attribute_is_not_guessed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
