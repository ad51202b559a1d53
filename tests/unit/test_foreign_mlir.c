// MLIR text of dialects that have no rules here, and the sizes that exporters name in it.
#include "check.h"

#include <string.h>

static void assert_is_read(const char *text) {
    const cJSON *answer = analyze_mlir(text, NULL);
    if (strstr(diagnostics_of(answer), "error"))
        fail_msg("%s\n%s", text, member_of(answer, "diagnostics"));
}

TEST(valid_text_has_no_error) {
    assert_is_read("d.pattern @p {\n  %t = type : i32\n  rewrite %t {\n    erase %t\n  }\n}");
    assert_is_read("d.graph {\n  %0 = \"d.a\"(%1) : (i32) -> i32\n  %1 = \"d.b\"() : () -> i32\n}");
    assert_is_read("gpu.module @a { func.func @f() { return } }\n"
                   "gpu.module @b { func.func @f() { return } }");
    assert_is_read("%a = d.make : i32\n\"d.use\" (%a) : (i32) -> ()\nd.write %a = %a : i32");
    assert_is_read("%a = d.copy : i8 to tensor<2xi8>\n\"d.use\"(%a) : (!d.token) -> ()");
    assert_is_read("%a = d.make : i32\nd.run (%a -> %b : i32) {\n^bb0(%b: i32):\n  d.end\n}");
    assert_is_read("%a = arith.constant 1 : i8\n%b = arith.trunci %a : i8 to i0");
    assert_is_read("%a = memref.alloc() : memref<2xi8, strided<[1]>>\n"
                   "memref.dealloc %a : memref<2xi8, strided<[1], offset: 0>>");
}

TEST(a_function_in_a_graph_region_defines_before_it_uses) {
    const cJSON *answer = analyze_mlir("module {\nfunc.func @f() {\n%0 = arith.addi %1, %1 : i8\n"
                                       "%1 = arith.constant 1 : i8\nreturn\n}\n}",
                                       NULL);
    assert_diagnostics(answer, "error[undefined-value] %0");
}

TEST(onnx_mlir_names_and_refines_sizes) {
    const cJSON *answer = analyze_mlir(
        "func.func @main(%x: tensor<?x?x?xf32> {onnx.dim_params = \"0:batch,2:past + 1\"}) {\n"
        "%0 = \"onnx.Relu\"(%x) : (tensor<?x?x?xf32>) -> tensor<?x4x?xf32>\nreturn\n}",
        NULL);
    assert_type(answer, "%0", "f32[batch, 4, x_2]");
    assert_requires(answer, "x_1 == 4");

    answer =
        analyze_mlir("\"func.func\"() <{sym_name = \"main\", function_type = (tensor<?xf32>) -> (),"
                     " arg_attrs = [{onnx.dim_params = \"0:seq\"}]}> ({\n"
                     "^bb0(%x: tensor<?xf32>):\n\"func.return\"() : () -> ()\n}) : () -> ()",
                     NULL);
    assert_type(answer, "%x", "f32[seq]");
}

#define VTENSOR "!torch.vtensor<[?,3],si64>"
#define BIND(value, symbol, size)                                                                  \
    "torch.bind_symbolic_shape " value ", [" symbol "], affine_map<()[s] -> (" size                \
    ", 3)> : " VTENSOR "\n"

TEST(torch_mlir_binds_sizes) {
    static const char text[] =
        "func.func @main(%x: " VTENSOR ", %any: !torch.vtensor<*,unk>) {\n"
        "%s = torch.symbolic_int \"s0\" {min_val = 2, max_val = 10} : !torch.int\n"
        "%u = torch.symbolic_int \"u0\" {min_val = 0, max_val = 99} : !torch.int\n"
        "%0 = torch.aten.repeat %x : " VTENSOR " -> " VTENSOR "\n"
        "%1 = torch.aten.nonzero %x : " VTENSOR " -> " VTENSOR "\n" BIND("%x", "%s", "s")
            BIND("%0", "%s", "s * 2") BIND("%1", "%u", "s") "return\n}";
    const cJSON *answer = analyze_mlir(text, NULL);
    assert_type(answer, "%0", "i64[2*s0, 3]");
    assert_type(answer, "%1", "i64[?, 3]");
    assert_type(answer, "%any", "?[*]");
    assert_string_equal(member_of(find_entry(answer, "symbols", "name", "s0"), "max"), "10");
    assert_type(analyze_mlir(text, "bind=s0=4"), "%0", "i64[8, 3]");
    assert_type(analyze_mlir(text, "input=x=s0 + 1,3"), "%0", "i64[?, 3]");
}

TEST(torch_formulas_hold_only_from_a_size_of_2) {
    static const char text[] =
        "func.func @main(%x: " VTENSOR ", %y: " VTENSOR ") {\n"
        "%a = torch.symbolic_int \"a\" {min_val = 0, max_val = 10} : !torch.int\n"
        "%b = torch.symbolic_int \"b\" {min_val = 3, max_val = 10} : !torch.int\n"
        "%0 = torch.aten.cat %x, %y : " VTENSOR ", " VTENSOR " -> " VTENSOR
        "\n" BIND("%x", "%a", "s") BIND("%y", "%b", "s") BIND("%0", "%b", "s + 2") "return\n}";
    const cJSON *answer = analyze_mlir(text, NULL);
    assert_type(answer, "%0", "i64[b + 2, 3]");
    assert_assumes(answer, "a >= 2");
    assert_assumes(analyze_mlir(text, "bind=a=2"), "");
    assert_assumes(analyze_mlir(text, "bind=b=4"), "a >= 2");
    assert_type(analyze_mlir(text, "bind=a=1"), "%0", "i64[?, 3]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_text_has_no_error),
        cmocka_unit_test(a_function_in_a_graph_region_defines_before_it_uses),
        cmocka_unit_test(onnx_mlir_names_and_refines_sizes),
        cmocka_unit_test(torch_mlir_binds_sizes),
        cmocka_unit_test(torch_formulas_hold_only_from_a_size_of_2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
