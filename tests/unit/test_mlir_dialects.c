// The rules of func, arith, shape and tensor.
#include "hlo_text.h"

// clang-format off
#define INDEX(name, value) name " = arith.constant " value " : index;"
#define SIZE INDEX("%0", "0") "%n = tensor.dim %x, %0 : f32[?];"
#define EMPTY(size) "; %r = tensor.empty(" size ") : f32[?]"
#define VECTOR "%x: f32[?]"
#define VECTORS "%x: f32[?], %y: f32[?]"
#define SHAPES "%a = shape.shape_of %x : f32[?] -> index[1]; %b = shape.shape_of %y : f32[?] -> index[1];"

TEST(index_arithmetic_is_followed) {
    assert_result(VECTOR, SIZE INDEX("%4", "4") "%m = arith.ceildivsi %n, %4 : index" EMPTY("%m"), "input=x=n", "f32[(n + 3)//4]", "always");
    assert_result(VECTOR, SIZE INDEX("%4", "4") "%c = arith.cmpi slt, %n, %4 : index; %m = arith.select %c, %n, %4 : index" EMPTY("%m"), "input=x=n", "f32[min(n, 4)]", "always");
    assert_result(VECTOR, SIZE "%i = arith.index_cast %n : index to i32; %j = arith.addi %i, %i : i32; %m = arith.index_cast %j : i32 to index" EMPTY("%m"), "input=x=n", "f32[2*n]", "always");
}

TEST(a_negative_number_is_large_when_unsigned) {
    const cJSON *answer = analyze_main("", INDEX("%a", "-1") INDEX("%b", "4") "%m = arith.minui %a, %b : index" EMPTY("%m"), NULL, NULL);
    assert_diagnostics(answer, "");
    assert_verdict(answer, "%r", "never");
}

TEST(division_by_zero_is_undefined) {
    assert_verdict(analyze_main(VECTOR, SIZE "%r = arith.divui %n, %n : index", NULL, "input=x=n"), "%r", "when n >= 1");
    assert_verdict(analyze_main("%a: i32", "%r = arith.remsi %a, %a : i32", NULL, NULL), "%r", "never");
}

TEST(elementwise_ops_need_one_shape) {
    assert_result(VECTORS, "%r = arith.addf %x, %y : f32[?]", "input=x=n; input=y=2", "f32[2]", "when n == 2");
    assert_result(VECTOR, "%r = math.exp %x : f32[?]", "input=x=n", "f32[n]", "always");
}

TEST(extents_are_followed) {
    assert_result(VECTORS, SHAPES "%s = shape.broadcast %a, %b : index[1], index[1] -> index[1]; %m = shape.num_elements %s : index[1] -> index" EMPTY("%m"), "input=x=1; input=y=m", "f32[m]", "always");
    assert_requires(analyze_main(VECTORS, SHAPES "%w = shape.cstr_eq %a, %b : index[1], index[1]", NULL, "input=x=n; input=y=3"), "n == 3");
    assert_result(VECTOR, SIZE "%s = tensor.from_elements %0, %n : index[2];" INDEX("%1", "1") "%m = tensor.extract %s[%1] : index[2]" EMPTY("%m"), "input=x=n", "f32[n]", "always");
}

TEST(tensors_change_shape) {
    assert_result("%x: f32[?,4]", "%r = tensor.collapse_shape %x [[0, 1]] : f32[?,4] into f32[?]", "input=x=n,4", "f32[4*n]", "always");
    assert_result(VECTOR, "%r = tensor.cast %x : f32[?] to f32[3]", "input=x=n", "f32[3]", "when n == 3");
    assert_result(VECTOR, "%r = tensor.extract_slice %x[1] [3] [2] : f32[?] to f32[3]", "input=x=n", "f32[3]", "when n >= 6");
    assert_result(VECTORS, "%r = tensor.concat dim(0) %x, %y : (f32[?], f32[?]) -> f32[?]", "input=x=n; input=y=n", "f32[2*n]", "always");
}

TEST(calls_are_checked) {
#define CALL "%r = call @f(%x) : (f32[?]) -> f32[?]"
    assert_type(analyze_main(VECTOR, CALL, "func.func private @f(%a: f32[?]) -> f32[?] {; return %a : f32[?];}", "input=x=n"), "%r", "f32[n]");
    assert_verdict(analyze_main(VECTOR, CALL, "func.func private @f(f32[?]) -> f32[?]", NULL), "%r", "never");
    assert_contains(error_on_result(analyze_main(VECTOR, CALL, "func.func private @f(%a: i8[?]) -> f32[?] {; %b = arith.sitofp %a : i8[?] to f32[?]; return %b : f32[?];}", NULL)), "i8[?]");
    assert_diagnostics(analyze_main(VECTOR, CALL, "func.func private @f(%a: f32[?]) -> f32[?] {; return;}", NULL), "error[invalid-op] func.return");
    assert_rejected(VECTOR, CALL, "not defined");
}

#define BROADCAST "%a = shape.shape_of %x : f32[?] -> !shape.shape; %b = shape.shape_of %y : f32[?] -> !shape.shape;" \
    "%s = shape.broadcast %a, %b : !shape.shape, !shape.shape -> !shape.shape;"
#define EXTENTS "%e = shape.to_extent_tensor %s : !shape.shape -> index[1];" \
    "%r = stablehlo.dynamic_iota %e, dim = 0 : (index[1]) -> f32[?]"

TEST(opaque_shapes_and_sizes_are_followed) {
    assert_result(VECTORS, BROADCAST EXTENTS, "input=x=n; input=y=m", "f32[bcast(n, m)]", "always");
    assert_result(VECTOR, SIZE "%p = shape.index_to_size %n; %q = shape.const_size 3; %t = shape.mul %p, %q : !shape.size, !shape.size -> !shape.size;"
                  "%s = shape.from_extents %t : !shape.size;" EXTENTS, "input=x=n", "f32[3*n]", "always");
    assert_verdict(analyze_main("%s: !shape.shape", EXTENTS, NULL, NULL), "%e", "never");
}

TEST(an_invalid_opaque_shape_matters_only_once_it_is_read) {
    assert_diagnostics(analyze_main(VECTORS, BROADCAST, NULL, "input=x=2; input=y=3"), "");
    assert_requires(analyze_main(VECTORS, BROADCAST, NULL, "input=x=n; input=y=3"), "");
    assert_diagnostics(analyze_main(VECTORS, BROADCAST EXTENTS, NULL, "input=x=2; input=y=3"), "error[shape-mismatch] %e");
    assert_verdict(analyze_main(VECTORS, BROADCAST EXTENTS, NULL, "input=x=n; input=y=3"), "%e", "when n == 1 or n == 3");
}

TEST(lists_of_sizes_are_counted) {
    assert_rejected("", "%r = tensor.empty() : f32[?]", "call for 1");
    assert_rejected("%x: f32[?,?]", "%r = tensor.collapse_shape %x [[0]] : f32[?,?] into f32[?]", "2 axes");
    assert_diagnostics(analyze_main(VECTOR ", %s: index[?]", "%r = tensor.reshape %x(%s) : (f32[?], index[?]) -> tensor<*xf32>", NULL, NULL), "");
}

TEST(integer_and_float_ops_keep_to_their_own) {
    assert_rejected("%a: i32", "%r = arith.divf %a, %a : i32", "i32");
    assert_rejected(VECTOR, "%r = arith.addi %x, %x : f32[?]", "f32");
    assert_result("%a: i8[2]", "%r = math.ctpop %a : i8[2]", NULL, "i8[2]", "always");
}

TEST(an_older_expand_shape_divides) {
    assert_result(VECTOR, "%r = tensor.expand_shape %x [[0, 1]] : f32[?] into f32[?,4]", "input=x=n", "f32[n//4, 4]", "when n % 4 == 0");
}
// clang-format on

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(index_arithmetic_is_followed),
        cmocka_unit_test(a_negative_number_is_large_when_unsigned),
        cmocka_unit_test(division_by_zero_is_undefined),
        cmocka_unit_test(elementwise_ops_need_one_shape),
        cmocka_unit_test(extents_are_followed),
        cmocka_unit_test(tensors_change_shape),
        cmocka_unit_test(calls_are_checked),
        cmocka_unit_test(opaque_shapes_and_sizes_are_followed),
        cmocka_unit_test(an_invalid_opaque_shape_matters_only_once_it_is_read),
        cmocka_unit_test(lists_of_sizes_are_counted),
        cmocka_unit_test(integer_and_float_ops_keep_to_their_own),
        cmocka_unit_test(an_older_expand_shape_divides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
