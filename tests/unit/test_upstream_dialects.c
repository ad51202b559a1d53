// linalg, memref, affine, scf's loops and TOSA. tests/python/test_mlir_dialects.py compares whole
// programs with MLIR; these are the ops, requirements and verdicts that it does not reach.
#include "check.h"

#define T2 "tensor<?x?xf32>"
#define T3 "tensor<?x?x?xf32>"
#define M2 "memref<?x?xf32>"

// %x is [n, k], as are %m and the values %n and %k.
#define ANALYZE_WITH(arguments, body, options)                                                     \
    analyze_mlir("func.func @main(%x: " T2 ", %m: " M2 arguments ") {\n"                           \
                 "%c0 = arith.constant 0 : index\n %c1 = index.constant 1\n"                       \
                 "%c4 = index.constant 4\n %n = tensor.dim %x, %c0 : " T2 "\n"                     \
                 "%k = memref.dim %m, %c1 : " M2 "\n" body "\nreturn\n}",                          \
                 "input=x=n,k; input=m=n,k" options)
#define ANALYZE(body) ANALYZE_WITH("", body, "")

TEST(a_tile_is_bounded_by_its_loop) {
    const cJSON *answer = analyze_file("examples/linalg_tiled.mlir", "input=x=m,k; input=w=j,64");
    assert_type(answer, "%tile", "f32[min(m - 4*trip0, 4), k]");
    assert_type(answer, "%y", "f32[m, 64]");
    assert_verdict(answer, "%tile", "always");
    assert_requires(answer, "k == j or m == 0");

    answer = analyze_file("examples/linalg_tiled.mlir", "input=x=16,8; input=w=8,64");
    assert_type(answer, "%tile", "f32[4, 8]");

    answer = ANALYZE("scf.forall (%i) = (0) to (%n) step (4) {\n"
                     "%over = tensor.extract_slice %x[%i, 0] [4, %k] [1, 1] : " T2
                     " to tensor<4x?xf32>\n}");
    assert_verdict(answer, "%over", "when n >= 4*trip0 + 4");
    assert_requires(answer, "");
}

TEST(affine_ops_give_formulas) {
    const cJSON *answer =
        ANALYZE("%a = affine.if affine_set<()[s] : (s >= 8)>()[%n] -> index {\n"
                "affine.yield %n : index\n} else {\naffine.yield %k : index\n}\n"
                "%b = scf.index_switch %n -> index\ncase 2 {\nscf.yield %c4 : index\n}\n"
                "default {\nscf.yield %k : index\n}\n"
                "%d:2 = affine.delinearize_index %n into (%k, %c4) : index, index\n"
                "%l = affine.linearize_index [%n, %k] by (3) : index\n"
                "%e = tensor.empty(%a, %b, %d#0, %d#1, %l) : tensor<?x?x?x?x?xf32>\n"
                "%g = affine.for %i = 0 to %k step 2 iter_args(%all = %x) -> " T2 " {\n"
                "%c = tensor.concat dim(1) %all, %x : (" T2 ", " T2 ") -> " T2 "\n"
                "affine.yield %c : " T2 "\n}");
    assert_type(answer, "%e", "f32[n if n >= 8 else k, 4 if n == 2 else k, n//4, n % 4, k + 3*n]");
    assert_type(answer, "%g", "f32[n, k*((k + 3)//2)]");
}

#define LOAD_UP_TO(end, index)                                                                     \
    ANALYZE("affine.for %i = 0 to " end " {\n%v = affine.load %m[" index "] : " M2 "\n}")

TEST(an_access_past_the_end_is_an_error_if_it_runs) {
    assert_diagnostics(LOAD_UP_TO("%n", "%i, symbol(%k) - 1"), "");
    assert_diagnostics(LOAD_UP_TO("2", "%i, symbol(%k)"), "error[index-out-of-range] %v");
    assert_diagnostics(LOAD_UP_TO("0", "%i, symbol(%k)"), "");
    assert_requires(LOAD_UP_TO("%n", "%i, symbol(%k)"), "n == 0");
    assert_diagnostics(ANALYZE("%less = index.constant -1\nscf.for %i = %c0 to %c0 step %c1 {\n"
                               "%e = tensor.empty(%less) : tensor<?xf32>\n}"),
                       "");
}

#define STORES                                                                                     \
    "%s = memref.alloca() : memref<2xindex>\n memref.store %k, %s[%c0] : memref<2xindex>\n"        \
    "memref.store %n, %s[%c1] : memref<2xindex>\n"
#define RESHAPE "%r = memref.reshape %m(%s) : (" M2 ", memref<2xindex>) -> " M2

TEST(stored_sizes_are_followed_until_the_buffer_escapes) {
    assert_type(ANALYZE(STORES RESHAPE), "%r", "f32[k, n]");
    assert_type(ANALYZE(STORES "\"d.write\"(%s) : (memref<2xindex>) -> ()\n" RESHAPE), "%r",
                "f32[reshape0, reshape1]");
    assert_type(ANALYZE(STORES "scf.for %i = %c0 to %n step %c1 {\n"
                               "memref.store %i, %s[%c0] : memref<2xindex>\n}\n" RESHAPE),
                "%r", "f32[reshape0, reshape1]");
}

TEST(memory_effects_are_never_safe) {
    const cJSON *answer = ANALYZE(
        "%a = memref.alloc(%n, %k) : " M2 "\n"
        "%t = bufferization.to_tensor %a restrict : " M2 "\n"
        "%b = bufferization.to_memref %x : " M2 "\n"
        "%v = memref.transpose %m (i, j) -> (j, i) : " M2 " to memref<?x?xf32, strided<[1, ?]>>\n"
        "linalg.exp ins(%m : " M2 ") outs(%a : " M2 ")\n"
        "%pure = linalg.exp ins(%x : " T2 ") outs(%x : " T2 ") -> " T2 "\n"
        "memref.copy %m, %a : " M2 " to " M2);
    static const char *const effects[] = {"%a", "%t", "%b", "linalg.exp", "memref.copy"};
    for (size_t i = 0; i < sizeof effects / sizeof *effects; i++)
        assert_verdict(answer, effects[i], "never");
    assert_type(answer, "%t", "f32[n, k]");
    assert_type(answer, "%v", "f32[k, n]");
    assert_verdict(answer, "%v", "always");
    assert_verdict(answer, "%pure", "always");
}

#define GENERIC(index, sizes)                                                                      \
    ANALYZE_WITH(", %a: tensor<?xf32>, %o: tensor<?xf32>",                                         \
                 "%r = linalg.generic {indexing_maps = [affine_map<(i) -> (" index ")>,\n"         \
                 "affine_map<(i) -> (i)>], iterator_types = [\"parallel\"]}\n"                     \
                 "ins(%a : tensor<?xf32>) outs(%o : tensor<?xf32>) {\n"                            \
                 "^bb0(%in: f32, %out: f32):\nlinalg.yield %in : f32\n} -> tensor<?xf32>",         \
                 sizes)

TEST(an_operand_holds_all_that_the_loops_reach) {
    assert_verdict(GENERIC("2 * i + 1", "; input=a=2*n; input=o=n"), "%r", "always");
    assert_verdict(GENERIC("7 - i", "; input=a=8; input=o=8"), "%r", "always");
    assert_diagnostics(GENERIC("7 - i", "; input=a=8; input=o=9"), "error[shape-mismatch] %r");
    // Its first and last positions are inside, and one between them is not.
    assert_verdict(GENERIC("i mod 4", "; input=a=2; input=o=5"), "%r", "never");
}

TEST(an_integer_division_may_trap) {
#define I2 "tensor<2xi32>"
    const cJSON *answer = ANALYZE_WITH(
        ", %i: " I2,
        "%a = linalg.div ins(%i, %i : " I2 ", " I2 ") outs(%i : " I2 ") -> " I2 "\n"
        "%b = linalg.map { arith.remsi } ins(%i, %i : " I2 ", " I2 ") outs(%i : " I2 ")\n"
        "%c = tosa.intdiv %i, %i : (" I2 ", " I2 ") -> " I2,
        "");
    assert_verdict(answer, "%a", "never");
    assert_verdict(answer, "%b", "never");
    assert_verdict(answer, "%c", "never");
}

TEST(gathers_transforms_and_branches) {
    const cJSON *answer = ANALYZE_WITH(
        ", %v: " T3 ", %i: tensor<?x?xi32>, %p: tensor<i1>",
        "%a = tensor.gather %x[%i] gather_dims([0]) : (" T2 ", tensor<?x?xi32>) -> " T2 "\n"
        "%b = tosa.gather %v, %i : (" T3 ", tensor<?x?xi32>) -> " T3 "\n"
        "%re, %im = tosa.rfft2d %v : (" T3 ") -> (" T3 ", " T3 ")\n"
        "%c = tosa.cond_if %p -> (" T2 ") {\ntosa.yield %x : " T2 "\n} else {\ntosa.yield %x : " T2
        "\n}\n"
        "%d = tosa.while_loop (%y = %x) : (" T2 ") -> " T2
        " {\ntosa.yield %p : tensor<i1>\n} do {\n"
        "^bb0(%y: " T2 "):\ntosa.yield %y : " T2 "\n}",
        "; input=v=b,h,w; input=i=b,1");
    assert_type(answer, "%a", "f32[b, k]");
    assert_type(answer, "%b", "f32[b, 1, w]");
    assert_type(answer, "%im", "f32[b, h, w//2 + 1]");
    assert_type(answer, "%c", "f32[n, k]");
    assert_type(answer, "%d", "f32[n, k]");
}

TEST(an_uneven_stride_rounds_down) {
    const cJSON *answer = ANALYZE_WITH(
        ", %v: tensor<1x?x2x1xf32>",
        "%p = tosa.max_pool2d %v {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>,\n"
        "pad = array<i64: 0, 0, 0, 0>} : (tensor<1x?x2x1xf32>) -> tensor<1x?x1x1xf32>",
        "; input=v=1,h,2,1");
    assert_type(answer, "%p", "f32[1, h//2, 1, 1]");
    assert_requires(answer, "h >= 2");
    assert_contains(verdict_of(answer, "%p"), "h % 2 == 0");
}

TEST(a_masked_transfer_keeps_the_sizes_of_its_tensor) {
    const cJSON *answer = analyze_mlir(
        "func.func @main(%t: " T2 ", %i: index, %pad: f32) {\n"
        "%m = vector.create_mask %i : vector<4xi1>\n"
        "%v = vector.transfer_read %t[%i, %i], %pad, %m : " T2 ", vector<4xf32>\n"
        "%w = vector.mask %m { vector.transfer_write %v, %t[%i, %i] : vector<4xf32>, " T2 " }"
        " : vector<4xi1> -> " T2 "\nreturn\n}",
        NULL);
    assert_diagnostics(answer, "");
    assert_type(answer, "%w", "f32[t_0, t_1]");
    assert_verdict(answer, "%w", "never");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tile_is_bounded_by_its_loop),
        cmocka_unit_test(affine_ops_give_formulas),
        cmocka_unit_test(an_access_past_the_end_is_an_error_if_it_runs),
        cmocka_unit_test(stored_sizes_are_followed_until_the_buffer_escapes),
        cmocka_unit_test(memory_effects_are_never_safe),
        cmocka_unit_test(an_operand_holds_all_that_the_loops_reach),
        cmocka_unit_test(an_integer_division_may_trap),
        cmocka_unit_test(gathers_transforms_and_branches),
        cmocka_unit_test(an_uneven_stride_rounds_down),
        cmocka_unit_test(a_masked_transfer_keeps_the_sizes_of_its_tensor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
