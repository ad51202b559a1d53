// Triton's matrix encodings, conversions between layouts, and what its verifier refuses.
#include "check.h"

#include <stdio.h>

#define WITH "with=layouts"

// clang-format off
#define MMA2 "#ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>"
#define MMA3 "#ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 32, 16]}>"
#define MFMA(more) "#ttg.amd_mfma<{version = 3, warpsPerCTA = [2, 1], instrShape = [16, 16, 16], " more "}>"
#define WMMA(version, warps) "#ttg.amd_wmma<{version = " #version ", isTranspose = false, " warps "}>"
#define DPAS "#ttig.dpas<{repeatCount = 8, systolicDepth = 8, executionSize = 16, opsPerChan = 2, threadsPerWarp = 16, warpsPerCTA = [1, 2], repCluster = [1, 1]}>"
#define BLOCKED(sizes, threads, warps) "#ttg.blocked<{sizePerThread = [" sizes "], threadsPerWarp = [" threads "], warpsPerCTA = [" warps "], order = [1, 0]}>"
#define OPERAND(index, parent, width) "#ttg.dot_op<{opIdx = " #index ", parent = " parent ", kWidth = " #width "}>"
#define LINEAR(registers, lanes) "#ttg.linear<{register = [" registers "], lane = [" lanes "], warp = [], block = []}>"
// clang-format on

static const cJSON *with_argument(const char *type) {
    char text[1024];
    snprintf(text, sizeof text, "tt.func @f(%%x: tensor<%s>) {\ntt.return\n}", type);
    return analyze_mlir(text, WITH);
}

#define assert_layout(shape, encoding, registers, lanes, warps)                                    \
    assert_string_equal(value_member(with_argument(shape "xf16, " encoding), "%x", "layout"),      \
                        "{'register':[" registers "],'lane':[" lanes "],'warp':[" warps            \
                        "],'block':[]}")

// clang-format off
TEST(nvidia_tiles) {
    assert_layout("32x32", MMA2, "[0,1],[8,0],[0,16]", "[0,2],[0,4],[1,0],[2,0],[4,0]", "[0,8],[16,0]");
    assert_layout("64x32", MMA3, "[0,1],[8,0],[0,8],[0,16]", "[0,2],[0,4],[1,0],[2,0],[4,0]", "[16,0],[32,0]");
    assert_layout("32x16", OPERAND(0, MMA2, 2), "[0,1],[8,0],[0,8]", "[0,2],[0,4],[1,0],[2,0],[4,0]", "[0,0],[16,0]");
    assert_layout("16x16", OPERAND(1, MMA2, 2), "[1,0],[8,0]", "[2,0],[4,0],[0,1],[0,2],[0,4]", "[0,8],[0,0]");
}

TEST(amd_tiles) {
    assert_layout("32x32", MFMA("isTransposed = false"), "[1,0],[2,0],[0,16]", "[0,1],[0,2],[0,4],[0,8],[4,0],[8,0]", "[16,0]");
    assert_layout("64x16", MFMA("isTransposed = true, tilesPerWarp = [2, 1]"), "[0,1],[0,2],[16,0]", "[1,0],[2,0],[4,0],[8,0],[0,4],[0,8]", "[32,0]");
    assert_layout("32x32", OPERAND(0, MFMA("isTransposed = false"), 4), "[0,1],[0,2],[0,16]", "[1,0],[2,0],[4,0],[8,0],[0,4],[0,8]", "[16,0]");
    assert_layout("32x16", WMMA(1, "warpsPerCTA = [2, 1]"), "[2,0],[4,0],[8,0]", "[0,1],[0,2],[0,4],[0,8],[1,0]", "[16,0]");
    assert_layout("32x16", WMMA(1, "ctaLayout = {warp = [[1, 0]]}"), "[2,0],[4,0],[8,0]", "[0,1],[0,2],[0,4],[0,8],[1,0]", "[16,0]");
    assert_layout("16x16", OPERAND(1, WMMA(2, "warpsPerCTA = [2, 1]"), 8), "[1,0],[2,0],[4,0]", "[0,1],[0,2],[0,4],[0,8],[8,0]", "[0,0]");
}

TEST(other_operands) {
    assert_layout("8x16", OPERAND(0, DPAS, 1), "[1,0],[2,0],[4,0]", "[0,1],[0,2],[0,4],[0,8]", "[0,0]");
    assert_layout("16x32", OPERAND(1, DPAS, 2), "[1,0],[2,0],[4,0],[8,0]", "[0,1],[0,2],[0,4],[0,8]", "[0,16]");
    assert_layout("4x4", OPERAND(0, BLOCKED("1, 1", "2, 2", "2, 1"), 0), "[0,1],[0,2]", "[0,0],[1,0]", "[2,0]");
}

TEST(written_bases_grow_and_shrink_with_the_tensor) {
    assert_layout("4x4", LINEAR("[1, 0]", "[0, 1]"), "[1,0],[2,0],[0,2]", "[0,1]", "");
    assert_layout("1x1", LINEAR("[1, 0], [0, 0]", "[0, 1]"), "[0,0]", "[0,0]", "");
}

static const char *const malformed[] = {
    "16x16xf16, " OPERAND(2, MMA2, 2),
    "16x16xf16, " OPERAND(0, MMA2, 0),
    "64x16xf16, " OPERAND(1, MMA3, 2),
    "16x16xf16, " OPERAND(0, WMMA(1, "warpsPerCTA = [1, 1]"), 4),
    "16x16xf16, " OPERAND(0, BLOCKED("1, 1", "2, 2", "2, 1"), 2),
    "16xf16, " MMA2,
    "4x4xf16, " LINEAR("[1, 1]", "[0, 1]"),
    "4x4xf16, " LINEAR("[2, 0]", "[0, 1]"),
};

#define KERNEL(arguments, op)                                                                      \
    "#a = " BLOCKED("1, 2", "4, 8", "4, 1") "\n#b = " BLOCKED("1, 1", "1, 32", "4, 1") "\n#mma = " MMA2 "\n" \
    "!a = tensor<16x16xf16, #a>\n!b = tensor<16x16xf16, #b>\n"                                     \
    "!shared = !ttg.memdesc<16x32xf16, #ttg.swizzled_shared<{order = [1, 0]}>, #ttg.shared_memory>\n" \
    "module attributes {\"ttg.num-warps\" = 4 : i32} {\n"                                          \
    "tt.func @f(%a: !a, %b: !b" arguments ") {\n%r = " op "\ntt.return\n}\n}"
#define FACTORS(a, b) KERNEL(", %x: tensor<16x16xf16, " a ">, %y: tensor<16x16xf16, " b ">, %z: tensor<16x16xf16, #mma>", \
    "tt.dot %x, %y, %z : tensor<16x16xf16, " a "> * tensor<16x16xf16, " b "> -> tensor<16x16xf16, #mma>")

#define MEMDESC(shape, more) "!ttg.memdesc<" shape ", #ttg.swizzled_shared<{vec = 4, perPhase = 1, maxPhase = 4, order = [1, 0]}>, #ttg.shared_memory, mutable" more ">"
#define SUBSLICE(offsets, shape) KERNEL(", %m: " MEMDESC("16x16xf16", ""), \
    "ttg.memdesc_subslice %m[" offsets "] : " MEMDESC("16x16xf16", "") " -> " MEMDESC(shape, ", 16x16"))
#define TMEM(shape) "!ttg.memdesc<" shape "xf32, #ttng.tensor_memory_encoding<blockM = 128>, #ttng.tensor_memory, mutable>"
#define TMEM_SUBSLICE(offset, shape) KERNEL(", %m: " TMEM("128x64"), \
    "ttng.tmem_subslice %m {offset = " offset " : i32} : " TMEM("128x64") " -> " TMEM(shape))
#define TILES "tensor<16x32xf16, " BLOCKED("2, 2", "2, 16", "4, 1") ">"
#define TRANSPOSED(registers) KERNEL(", %t: " TILES, "amdg.in_thread_transpose %t : " TILES " -> tensor<16x32xf16, " \
    "#ttg.linear<{register = [" registers "], lane = [[0, 2], [0, 4], [0, 8], [0, 16], [2, 0]], warp = [[4, 0], [8, 0]], block = []}>>")
#define EXTRACT(offset) KERNEL(", %t: tensor<16x64xf16, #a>", "amdg.extract_slice %t [0, " offset "] : tensor<16x64xf16, #a> to !a")
#define MAP(scalar) KERNEL("", "\"tt.map_elementwise\"(%a) <{pack = 1 : i32}> ({\n^bb0(%x: " scalar "):\n" \
    "tt.map_elementwise.return %x : " scalar "\n}) : (!a) -> !a")

// Each with the code of its error, if it has one.
static const char *const kernels[][2] = {
    {KERNEL("", "\"arith.addf\"(%a, %b) : (!a, !b) -> !a"), "layout-mismatch"},
    {KERNEL("", "tt.trans %a {order = array<i32: 1, 0>} : !a -> !a"), "layout-mismatch"},
    {KERNEL("", "tt.reshape %a : !a -> !b"), "layout-mismatch"},
    {KERNEL("", "tt.reshape %a allow_reorder : !a -> !b"), NULL},
    {KERNEL("", "tt.expand_dims %a {axis = 0 : i32} : !a -> tensor<1x16x16xf16>"), "layout-mismatch"},
    {KERNEL("", "tt.join %a, %a : !a -> tensor<16x16x4xf16>"), "shape-mismatch"},
    {KERNEL("", "ttg.convert_layout %a : !a -> tensor<16x16xf16, " BLOCKED("1, 1", "8, 8", "4, 1") ">"), "layout-mismatch"},
    {KERNEL("", "ttg.convert_layout %a : !a -> tensor<16x16xf16, " BLOCKED("1, 1", "8, 4", "4, 2") ">"), "layout-mismatch"},
    {KERNEL("", "ttg.local_alloc %a : (!a) -> !shared"), "shape-mismatch"},
    {KERNEL("", "ttg.local_alloc : () -> !shared"), "invalid-op"},
    {FACTORS(OPERAND(0, "#mma", 2), OPERAND(1, "#mma", 2)), NULL},
    {FACTORS(OPERAND(0, "#mma", 2), OPERAND(1, "#mma", 4)), "layout-mismatch"},
    {FACTORS(OPERAND(0, "#mma", 2), OPERAND(0, "#mma", 2)), "layout-mismatch"},
    {FACTORS(OPERAND(0, "#a", 0), OPERAND(1, "#a", 0)), "layout-mismatch"},
    {KERNEL("", "ttg.local_alloc : () -> " MEMDESC("3x16x16xf16", "")), NULL},
    {KERNEL("", "ttg.local_alloc : () -> " MEMDESC("16x12xf16", "")), "invalid-op"},
    {KERNEL("", "ttg.local_alloc : () -> " MEMDESC("16x16xf16", ", 16x8")), "invalid-op"},
    {KERNEL("", "ttg.local_alloc : () -> " MEMDESC("16xf16", "")), "invalid-op"},
    {SUBSLICE("4, 8", "4x8xf16"), NULL},
    {SUBSLICE("0, 4", "16x8xf16"), "layout-mismatch"},
    {SUBSLICE("0, 0", "2x16xf16"), "layout-mismatch"},
    {TMEM_SUBSLICE("32", "128x32"), NULL},
    {TMEM_SUBSLICE("48", "128x32"), "shape-mismatch"},
    {TMEM_SUBSLICE("0", "64x32"), "shape-mismatch"},
    {TRANSPOSED("[1, 0], [0, 1]"), NULL},
    {TRANSPOSED("[0, 1], [1, 0]"), "layout-mismatch"},
    {EXTRACT("32"), NULL},
    {EXTRACT("4"), "layout-mismatch"},
    {MAP("f16"), NULL},
    {MAP("f32"), "type-mismatch"},
};
// clang-format on

TEST(a_malformed_encoding_is_an_error) {
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++)
        assert_contains(diagnostics_of(with_argument(malformed[i])), "error[invalid-op]");
}

TEST(ops_relate_their_shapes_and_encodings) {
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        char expected[64] = "";
        if (kernels[i][1])
            snprintf(expected, sizeof expected, "error[%s] %%r", kernels[i][1]);
        assert_diagnostics(analyze_mlir(kernels[i][0], WITH), expected);
        assert_diagnostics(analyze_mlir(kernels[i][0], NULL), expected);
    }
}

TEST(a_conversion_is_in_its_ops_entry) {
    const cJSON *answer = analyze_file("examples/triton_matmul.ttgir", WITH);
    assert_string_equal(member_of(find_entry(answer, "ops", "name", "%a_lhs"), "conversion"),
                        "'shared'");
    assert_string_equal(member_of(find_entry(answer, "ops", "name", "%ab_lhs"), "conversion"),
                        "'none'");
}

TEST(unusual_forms_are_read_and_each_module_has_its_own_threads) {
    const cJSON *answer = analyze_file("tests/triton/ops.ttgir", WITH);
    assert_diagnostics(answer, "");
    assert_string_equal(value_member(answer, "%b", "memdesc"), "{'dtype':'f16','shape':[64,64]}");
    assert_type(answer, "%group", "!ttg.async.token");
    assert_type(answer, "%new", "f32[32, 32]");
    assert_verdict(answer, "%old", "never");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nvidia_tiles),
        cmocka_unit_test(amd_tiles),
        cmocka_unit_test(other_operands),
        cmocka_unit_test(written_bases_grow_and_shrink_with_the_tensor),
        cmocka_unit_test(a_malformed_encoding_is_an_error),
        cmocka_unit_test(ops_relate_their_shapes_and_encodings),
        cmocka_unit_test(a_conversion_is_in_its_ops_entry),
        cmocka_unit_test(unusual_forms_are_read_and_each_module_has_its_own_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
