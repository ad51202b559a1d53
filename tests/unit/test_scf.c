// The rules of scf.if, scf.for and scf.while.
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

TEST(a_loop_without_trips_gives_what_it_was_given) {
    const char *text =
        FUNCTION("%r = scf.for %i = %one to %one step %one iter_args(%x = %a) -> tensor<?xf32> {\n"
                 "%y = \"other.op\"() : () -> tensor<?xf32>\nscf.yield %y : tensor<?xf32>\n}");
    assert_type(analyze_mlir(text, NULL), "%r", "f32[a_0]");
}

TEST(a_loop_is_safe_only_if_it_moves) {
    assert_verdict(analyze_mlir(LOOP("%one", "%x"), NULL), "%r", "always");
    assert_verdict(analyze_mlir(LOOP("%n", "%x"), NULL), "%r", "never");
}

#define WHILE(next)                                                                                \
    FUNCTION("%r = scf.while (%x = %a) : (tensor<?xf32>) -> tensor<?xf32> {\n"                     \
             "%twice = tensor.concat dim(0) %x, %x : (tensor<?xf32>, tensor<?xf32>) -> "           \
             "tensor<?xf32>\nscf.condition(%c) %twice : tensor<?xf32>\n"                           \
             "} do {\n^bb0(%y: tensor<?xf32>):\nscf.yield " next " : tensor<?xf32>\n}")

TEST(a_while_gives_what_its_condition_passes_on) {
    assert_diagnostics(analyze_mlir(WHILE("%a"), NULL), "");
    assert_type(analyze_mlir(WHILE("%a"), NULL), "%r", "f32[2*a_0]");
    assert_type(analyze_mlir(WHILE("%y"), NULL), "%r", "f32[while_1]");
    assert_verdict(analyze_mlir(WHILE("%a"), NULL), "%r", "never");
}

#define COUNTING(predicate, limit, step)                                                           \
    FUNCTION("%zero = arith.constant 0 : index\n%size = tensor.dim %a, %zero : tensor<?xf32>\n"    \
             "scf.while (%i = %zero) : (index) -> index {\n"                                       \
             "%more = arith.cmpi " predicate ", %i, " limit " : index\n"                           \
             "scf.condition(%more) %i : index\n} do {\n^bb0(%j: index):\n"                         \
             "%four = arith.constant 4 : index\n%made = tensor.empty(%j) : tensor<?xf32>\n"        \
             "%item = tensor.extract %a[%j] : tensor<?xf32>\n"                                     \
             "%next = arith.addi %j, " step " : index\nscf.yield %next : index\n}")

TEST(a_while_that_counts_has_an_induction_variable) {
    const cJSON *answer = analyze_mlir(COUNTING("slt", "%size", "%four"), NULL);
    assert_type(answer, "%made", "f32[4*trip1]");
    assert_verdict(answer, "%item", "always");
    assert_verdict(analyze_mlir(COUNTING("slt", "%n", "%one"), NULL), "%item", "when a_0 > trip1");
    assert_type(analyze_mlir(COUNTING("sgt", "%size", "%four"), NULL), "%made", "f32[empty0]");
    assert_type(analyze_mlir(COUNTING("slt", "%size", "%n"), NULL), "%made", "f32[empty0]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_keep_the_sizes_that_they_agree_on),
        cmocka_unit_test(a_loop_keeps_the_sizes_that_its_body_keeps),
        cmocka_unit_test(a_loop_without_trips_gives_what_it_was_given),
        cmocka_unit_test(a_loop_is_safe_only_if_it_moves),
        cmocka_unit_test(a_while_gives_what_its_condition_passes_on),
        cmocka_unit_test(a_while_that_counts_has_an_induction_variable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
