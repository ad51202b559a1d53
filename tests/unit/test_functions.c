// Functions that have callers other than the direct calls in the graph.
#include "check.h"

#include <stdio.h>

#define VECTOR "tensor<?xf32>"

// `main` calls `@add` at size 4, and then has `op`.
static const cJSON *module_with(const char *visibility, const char *op) {
    char text[1024];
    snprintf(text, sizeof text,
             "func.func @main(%%x: tensor<4xf32>) {\n"
             "  %%d = tensor.cast %%x : tensor<4xf32> to " VECTOR "\n"
             "  %%0 = call @add(%%d, %%d) : (" VECTOR ", " VECTOR ") -> " VECTOR "\n"
             "  %s\n"
             "  return\n"
             "}\n"
             "func.func %s @add(%%a: " VECTOR ", %%b: " VECTOR ") -> " VECTOR " {\n"
             "  %%sum = stablehlo.add %%a, %%b : " VECTOR "\n"
             "  return %%sum : " VECTOR "\n"
             "}\n",
             op, visibility);
    return analyze_mlir(text, NULL);
}

TEST(a_private_function_gets_only_what_its_calls_pass) {
    assert_verdict(module_with("private", ""), "%sum", "always");
}

TEST(a_public_function_gets_any_size) {
    const cJSON *answer = module_with("", "");
    assert_verdict(answer, "%sum", "when a_0 == b_0");
    assert_type(answer, "%0", "f32[4]");
    assert_requires(answer, "");
}

TEST(so_does_one_that_anything_but_a_call_names) {
    static const char *const uses[] = {
        "%f = func.constant @add : (" VECTOR ", " VECTOR ") -> " VECTOR,
        "stablehlo.custom_call @host() {called_computations = [@add]} : () -> ()",
        "\"my.op\"() {callee = @add} : () -> ()",
        "\"my.op\"() {options = {handlers = [@outer::@add]}} : () -> ()",
        "my.launch @add",
        "my.launch handlers(@other, @add)",
    };
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++)
        assert_verdict(module_with("private", uses[i]), "%sum", "when a_0 == b_0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_private_function_gets_only_what_its_calls_pass),
        cmocka_unit_test(a_public_function_gets_any_size),
        cmocka_unit_test(so_does_one_that_anything_but_a_call_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
