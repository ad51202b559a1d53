// Wave's MLIR dialect: shapes, indices and elements per thread.
#include "check.h"

// clang-format off
#define TYPES                                                                                      \
    "!any = !wave.tensor<any of f32>\n!m = !wave.tensor<[@M] of f32>\n"                            \
    "!mn = !wave.tensor<[@M, @N] of f32>\n!nm = !wave.tensor<[@N, @M] of f32>\n"                   \
    "!mk = !wave.tensor<[@M, @K] of f16>\n!nk = !wave.tensor<[@N, @K] of f16>\n"
#define TILE(kind, dim, size, more) ", #wave." kind "_constraint<dim = <\"" dim "\">, tile_size = <[] -> (" size ")>" more ">"
#define KERNEL(tiles, ops)                                                                         \
    TYPES "func.func @f(%any: !any, %m: !m, %mn: !mn, %nm: !nm, %mk: !mk, %nk: !nk, %out: !mn, %c: i1) attributes {" \
    "wave.constraints = [#wave.hardware_constraint<threads_per_wave = 64, waves_per_block = [1, 1, 1], " \
    "vector_shapes = <@M = 4, @N = 1>>" tiles "]} {\n" ops "\nreturn\n}"
#define ALONG_X TILE("workgroup", "M", "128", ", workgroup_dim = <x>")
#define MMA(kind, a, b) "wave.mma " a ", " b ", %mn {kind = #wave.mma_kind<" kind ">} : (!mk, !nk, !mn) -> !mn\n"
#define READ(name, count) name " = wave.read %m {elements_per_thread = " #count "} : (!m) -> !m\n"

#define analyze(tiles, ops) analyze_mlir(KERNEL(tiles, ops), NULL)
#define assert_member(answer, value, key, text) assert_string_equal(value_member(answer, value, key), text)

TEST(shapes_flow_both_ways) {
    const cJSON *answer = analyze("", "%e = wave.exp2 %any : (!any) -> !any\n"
                                      "%s = wave.sum %e init(%m) along @N <warp> : (!any, !m) -> !any\n"
                                      "%t = wave.read %mn {mapping = #wave.expr_list<[](i, j) -> (j, i)>} : (!mn) -> !any");
    assert_diagnostics(answer, "");
    assert_type(answer, "%any", "f32[M, N]");
    assert_type(answer, "%s", "f32[M]");
    assert_type(answer, "%t", "f32[N, M]");
}

TEST(shapes_flow_through_branches) {
    const cJSON *answer = analyze("", "cf.cond_br %c, ^late(%any : !any), ^early(%m : !m)\n"
                                      "^early(%a: !m):\nreturn\n"
                                      "^late(%b: !any):\n%r = wave.exp2 %b : (!any) -> !nm");
    assert_diagnostics(answer, "");
    assert_type(answer, "%any", "f32[N, M]");
}

TEST(the_first_mma_decides_an_index) {
    const cJSON *answer = analyze(ALONG_X, "%a = " MMA("f32_32x32x8_f16", "%mk", "%nk")
                                           "%b = wave.exp2 %a : (!mn) -> !mn\n"
                                           "wave.write %b, %out : !mn, !mn");
    assert_member(answer, "%b", "index", "{'M':{'offset':'128*wg0 + 8*(gpr//4) + 4*(lane//32) + gpr % 4','size':16,'stride':32},"
                                         "'N':{'offset':'lane % 32','size':1,'stride':1}}");
    assert_member(answer, "%nk", "thread_shape", "{'N':1,'K':4}");
    assert_member(answer, "%b", "elements_per_thread", "16");
    assert_member(answer, "%out", "index", "");
}

TEST(a_write_shares_its_tile_between_the_threads) {
    const cJSON *answer = analyze(ALONG_X, "%a = wave.read %mn : (!mn) -> !mn\nwave.write %a, %out : !mn, !mn");
    assert_member(answer, "%a", "index", "{'M':{'offset':'128*wg0 + 2*lane','size':2,'stride':1},'N':{'offset':0,'size':1,'stride':1}}");
}

TEST(a_trip_counts_only_inside_its_loop) {
    const cJSON *answer = analyze(TILE("tiling", "M", "8", ""),
                                  "%r = wave.iterate @M iter_args(%m) {\n^bb0(%old: !m):\n"
                                  "%new = wave.exp2 %old : (!m) -> !m\nwave.yield %new : !m\n} : (!m) -> !m");
    assert_member(answer, "%new", "index", "{'M':{'offset':'8*trip_M','size':1,'stride':1}}");
    assert_member(answer, "%r", "index", "{'M':{'offset':0,'size':1,'stride':1}}");
}

TEST(a_written_index_stands) {
    const cJSON *answer = analyze(ALONG_X, "%a = wave.read %m index [#wave.symbol_mapping<@M = #wave.index_mapping<"
                                           "[#wave.index_symbol<T0>] -> ((T0 floordiv 16) * 4 + 32, 4, 1)>>] : (!m) -> !m\n"
                                           "%b = wave.exp2 %a : (!m) -> !m");
    assert_member(answer, "%a", "index", "{'M':{'offset':'4*(tid0//16) + 32','size':4,'stride':1}}");
    assert_member(answer, "%b", "index", "");
    assert_member(answer, "%b", "elements_per_thread", "4");
}

TEST(elements_are_scaled_or_stopped) {
    const cJSON *answer = analyze(ALONG_X, READ("%a", 8)
                                  "%half = wave.reshape %a {target_vector_shape = {M = 4}, num_slices = 2} : !m to !m\n"
                                  "%wide = wave.broadcast %a : (!m) -> !mn");
    assert_member(answer, "%half", "elements_per_thread", "4");
    assert_member(answer, "%wide", "elements_per_thread", "");
}

// Each with its diagnostics.
static const char *const faults[][2] = {
    {KERNEL("", "%r = wave.add %mn, %nm : (!mn, !nm) -> !any"), "error[shape-mismatch] %r"},
    {KERNEL("", "%r = wave.cast %mn : !mn to !nm"), "error[shape-mismatch] %r"},
    {KERNEL("", "%r = wave.broadcast %nm : (!nm) -> !mn"), "error[shape-mismatch] %r"},
    {KERNEL("", "%r = wave.permute %m : !m to !mn"), "error[shape-mismatch] %r"},
    {KERNEL("", "%r = wave.sum %nm init(%m) <warp> : (!nm, !m) -> !m"), "error[shape-mismatch] %r"},
    {KERNEL("", "%r = wave.mma %nk, %mk, %mn : (!nk, !mk, !mn) -> !mn"), "error[shape-mismatch] %r"},
    {KERNEL("", "%r = " MMA("i32_16x16x16_i8", "%mk", "%nk")), "error[type-mismatch] %r"},
    {KERNEL("", "%r = " MMA("f32_8x8x8_f16", "%mk", "%nk")), "error[invalid-op] %r"},
    {KERNEL("", READ("%a", 4) "%b = wave.exp2 %a : (!m) -> !m\n"
                "wave.write %b, %any {elements_per_thread = 8} : !m, !any"), "error[thread-shape-conflict] wave.write"},
    {KERNEL(ALONG_X TILE("workgroup", "N", "128", ", workgroup_dim = <y>"),
            "%r = wave.read %m : (!m) -> !m\n%b = wave.broadcast %r : (!m) -> !nm\n"
            "wave.write %r, %any {elements_per_thread = 4} : !m, !any\n"
            "wave.write %b, %nm {elements_per_thread = 8} : !nm, !nm"), "error[thread-shape-conflict] %b"},
};
// clang-format on

TEST(a_contradiction_is_an_error_on_its_op) {
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        assert_diagnostics(analyze_mlir(faults[i][0], NULL), faults[i][1]);
    assert_contains(diagnostics_of(analyze(ALONG_X TILE("wave", "M", "48", ""), "")),
                    "error[invalid-op]");
}

TEST(attention_is_inferred_whole) {
    const cJSON *answer = analyze_file("examples/wave_attention.mlir", NULL);
    assert_diagnostics(answer, "");
    assert_type(answer, "%weights_f16", "f16[M, K2]");
    assert_member(answer, "%result", "thread_shape", "{'N':4,'M':1}");
}

TEST(unusual_forms_are_read_under_their_modules_constraints) {
    const cJSON *answer = analyze_file("tests/wave/ops.mlir", NULL);
    assert_diagnostics(answer, "");
    assert_member(answer, "%bytes", "thread_shape", "{'M':1,'HALF':16}");
    assert_member(answer, "%bytes", "elements_per_thread", "16");
    assert_member(answer, "%a_scale", "elements_per_thread", "1");
    assert_member(answer, "%at", "index",
                  "{'K':{'offset':'4*tid0 + 256*trip_K','size':4,'stride':null}}");
}

TEST(the_json_form_has_the_same_mma_types) {
    const cJSON *answer =
        analyze_ops("a: f16[M, K]; b: f16[N, K]; c: f32[M, N]; x = wave.read(a); y = wave.read(b); "
                    "z = wave.read(c); r = wave.mma(x, y, z) {'mma': 'F32_32x32x64_F8F6F4'}",
                    NULL);
    assert_member(answer, "x", "thread_shape", "{'M':1,'K':32}");
    assert_member(answer, "r", "thread_shape", "{'M':16,'N':1}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_flow_both_ways),
        cmocka_unit_test(shapes_flow_through_branches),
        cmocka_unit_test(the_first_mma_decides_an_index),
        cmocka_unit_test(a_write_shares_its_tile_between_the_threads),
        cmocka_unit_test(a_trip_counts_only_inside_its_loop),
        cmocka_unit_test(a_written_index_stands),
        cmocka_unit_test(elements_are_scaled_or_stopped),
        cmocka_unit_test(a_contradiction_is_an_error_on_its_op),
        cmocka_unit_test(attention_is_inferred_whole),
        cmocka_unit_test(unusual_forms_are_read_under_their_modules_constraints),
        cmocka_unit_test(the_json_form_has_the_same_mma_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
