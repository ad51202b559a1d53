// The rules of scf.if and scf.for.
#include "check.h"

#define FUNCTION(ops)                                                                              \
    "func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: i1, %n: index) {\n"                 \
    "%one = arith.constant 1 : index\n" ops "\nreturn\n}"
#define BRANCHES(first, second)                                                                    \
    FUNCTION("%r = scf.if %c -> tensor<?xf32> { scf.yield " first " : tensor<?xf32> }"             \
             " else { scf.yield " second " : tensor<?xf32> }")
#define LOOP(step, next)                                                                           \
    FUNCTION("%r = scf.for %i = %one to %n step " step " iter_args(%x = %a) -> tensor<?xf32> {\n"  \
             "scf.yield " next " : tensor<?xf32>\n}")

TEST(branches_keep_the_sizes_that_they_agree_on) {
    assert_type(analyze_mlir(BRANCHES("%a", "%a"), NULL), "%r", "f32[a_0]");
    assert_type(analyze_mlir(BRANCHES("%a", "%b"), NULL), "%r", "f32[if_0]");
    assert_diagnostics(analyze_mlir(FUNCTION("scf.if %c {\n}"), NULL), "");
}

TEST(a_loop_keeps_the_sizes_that_its_body_keeps) {
    assert_type(analyze_mlir(LOOP("%one", "%x"), NULL), "%r", "f32[a_0]");
    assert_type(analyze_mlir(LOOP("%one", "%b"), NULL), "%x", "f32[for_0]");
}

TEST(a_loop_is_safe_only_if_it_moves) {
    assert_verdict(analyze_mlir(LOOP("%one", "%x"), NULL), "%r", "always");
    assert_verdict(analyze_mlir(LOOP("%n", "%x"), NULL), "%r", "never");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_keep_the_sizes_that_they_agree_on),
        cmocka_unit_test(a_loop_keeps_the_sizes_that_its_body_keeps),
        cmocka_unit_test(a_loop_is_safe_only_if_it_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
