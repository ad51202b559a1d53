// Triton's linear layouts, and the groups of elementwise ops that lanes repeat.
#include "check.h"

#define WITH "with=layouts"

// clang-format off
#define BLOCKED(sizes, threads, warps, order, more) \
    "#ttg.blocked<{sizePerThread = [" sizes "], threadsPerWarp = [" threads "], warpsPerCTA = [" warps "], order = [" order "]" more "}>"
#define DPAS(threads) \
    "#triton_intel_gpu.dpas<{repeatCount = 4, systolicDepth = 8, executionSize = 4, opsPerChan = 2, threadsPerWarp = " threads ", warpsPerCTA = [2, 1], repCluster = [1, 2]}>"
#define SLICE(dim, parent) "#ttg.slice<{dim = " #dim ", parent = " parent "}>"
#define CONSTANT(shape, encoding) \
    "tt.func @f() {\n%x = arith.constant dense<0.0> : tensor<" shape "xf32, " encoding ">\ntt.return\n}"
#define ROWS(rows, ops) \
    "!row = tensor<32xf32, " SLICE(1, BLOCKED(rows ", 1", "1, 16", "2, 1", "0, 1", "")) ">\n" \
    "!flat = tensor<32xf32, " BLOCKED("1", "16", "2", "0", "") ">\n" \
    "!wide = tensor<32xf32, " BLOCKED("2", "16", "2", "0", "") ">\n" \
    "tt.func @f(%a: !row, %b: !row, %c: !row) {\n" ops "tt.return\n}"
// clang-format on

static const char *layout_in(const char *text) {
    return value_member(analyze_mlir(text, WITH), "%x", "layout");
}

static const char *group_field(const cJSON *answer, int index, const char *key) {
    const cJSON *group = cJSON_GetArrayItem(cJSON_GetObjectItem(answer, "groups"), index);
    return group ? member_of(group, key) : "";
}

static const char *left_out(const cJSON *answer, const char *op) {
    return member_of(find_entry(answer, "ops", "name", op), "left_out");
}

#define assert_layout(shape, encoding, text)                                                       \
    assert_string_equal(layout_in(CONSTANT(shape, encoding)), text)
#define assert_malformed(shape, encoding)                                                          \
    assert_diagnostics(analyze_mlir(CONSTANT(shape, encoding), WITH), "error[invalid-op] %x")

TEST(a_tile_is_repeated_or_cut_to_the_shape) {
    assert_layout("32", BLOCKED("2", "4", "2", "0", ""),
                  "{'register':[[1],[16]],'lane':[[2],[4]],'warp':[[8]],'block':[]}");
    assert_layout("4", BLOCKED("2", "4", "2", "0", ""),
                  "{'register':[[1]],'lane':[[2],[0]],'warp':[[0]],'block':[]}");
    assert_layout("4x4", BLOCKED("1, 1", "2, 2", "1, 1", "1, 0", ""),
                  "{'register':[[0,2],[2,0]],'lane':[[0,1],[1,0]],'warp':[],'block':[]}");
    assert_layout(
        "8x8", DPAS("8"),
        "{'register':[[2,0],[0,4]],'lane':[[0,1],[0,2],[1,0]],'warp':[[4,0]],'block':[]}");
    assert_layout("8", SLICE(1, DPAS("8")),
                  "{'register':[[2]],'lane':[[0],[0],[1]],'warp':[[4]],'block':[]}");
}

TEST(blocks_have_two_spellings) {
    const char *split = "{'register':[[4]],'lane':[[1],[2]],'warp':[],'block':[[8],[0]]}";
    assert_layout(
        "16", BLOCKED("1", "4", "1", "0", ", CTAsPerCGA = [4], CTASplitNum = [2], CTAOrder = [0]"),
        split);
    assert_layout("16", BLOCKED("1", "4", "1", "0", ", CGALayout = [[1], [0]]"), split);
}

TEST(other_encodings_have_no_layout) {
    assert_layout("8", SLICE(0, "#acme.tiled<{width = 2}>"), "null");
    assert_diagnostics(analyze_mlir(CONSTANT("7", "#acme.tiled<{width = 2}>"), WITH), "");
}

TEST(a_malformed_encoding_is_an_error_on_the_op) {
    assert_malformed("8", BLOCKED("3", "4", "1", "0", ""));
    assert_malformed("6", BLOCKED("1", "4", "1", "0", ""));
    assert_malformed("8x8", BLOCKED("1", "4", "1", "0", ""));
    assert_malformed("8x8", BLOCKED("1, 1", "4, 1", "1, 1", "0, 0", ""));
    assert_malformed("8", BLOCKED("1", "4", "1", "0", ", CGALayout = [[1, 1]]"));
    assert_malformed("8", SLICE(2, DPAS("8")));
    assert_malformed("8", DPAS("8"));
    assert_malformed("8x8", DPAS("2"));
}

TEST(a_group_converts_at_its_border) {
    const cJSON *answer = analyze_file("examples/triton_softmax.ttgir", WITH);
    assert_diagnostics(answer, "");
    assert_string_equal(group_field(answer, 0, "lines"), "[13,14,15,16]");
    assert_string_equal(group_field(answer, 0, "inputs"), "['%old_max','%row_max','%old_sum']");
    assert_string_equal(group_field(answer, 0, "outputs"), "['%new_sum']");
    assert_string_equal(
        group_field(answer, 0, "blocked"),
        "{'sizePerThread':[1],'threadsPerWarp':[16],'warpsPerCTA':[4],'order':[0]}");
    assert_string_equal(group_field(answer, 0, "elements_per_thread"), "{'before':16,'after':1}");
    assert_contains(left_out(answer, "%log_sum"), "'value':'%new_sum','op':'tt.return','line':18");
}

TEST(an_operand_that_stays_alive_keeps_its_users_out) {
#define CONVERTING(type)                                                                           \
    ROWS("16", "%0 = arith.addf %a, %b : !row\n%1 = arith.mulf %b, %c : !row\n%2 = "               \
               "ttg.convert_layout %c : !row -> " type "\n")
    assert_string_equal(group_field(analyze_mlir(CONVERTING("!flat"), WITH), 0, "ops"),
                        "['%0','%1']");
    const cJSON *answer = analyze_mlir(CONVERTING("!wide"), WITH);
    assert_string_equal(member_of(answer, "groups"), "[]");
    assert_contains(left_out(answer, "%0"),
                    "`%2` (ttg.convert_layout, line 7) keeps `%c` in the old layout");
}

TEST(each_warp_must_hold_a_run_for_all_its_lanes) {
    const cJSON *answer = analyze_mlir(ROWS("8", "%0 = math.exp %a : !row\n"), WITH);
    assert_string_equal(member_of(answer, "groups"), "[]");
    assert_contains(left_out(answer, "%0"), "warps");
}

TEST(pretty_forms_imply_their_results) {
    const cJSON *answer = analyze_mlir(
        "#b = " BLOCKED(
            "1", "4", "1", "0",
            "") "\n"
                "tt.func @f(%p: !tt.ptr<f16>, %n: i64, %i: i32) {\n"
                "%ps = tt.splat %p : !tt.ptr<f16> -> tensor<4x!tt.ptr<f16>, #b>\n"
                "%x = tt.load %ps evictionPolicy = evict_last : tensor<4x!tt.ptr<f16>, #b>\n"
                "%q = tt.make_tensor_ptr %p, [%n], [%n], [%i] {order = array<i32: 0>} : "
                "<tensor<8xf16, #b>>\n"
                "%y = tt.load %q : !tt.ptr<tensor<8xf16, #b>>\n"
                "%z = tt.expand_dims %y {axis = 0 : i32} : tensor<8xf16, #b> -> tensor<8x1xf16>\n"
                "tt.return\n}",
        WITH);
    assert_type(answer, "%x", "f16[4]");
    assert_type(answer, "%y", "f16[8]");
    assert_contains(value_member(answer, "%x", "layout"), "'lane':[[1],[2]]");
    assert_verdict(answer, "%x", "never");
    assert_diagnostics(answer, "error[shape-mismatch] %z");
}

TEST(a_dot_adds_to_a_tensor_of_its_own_shape) {
    const char *text = "tt.func @f(%a: tensor<16x16xf16>, %c: tensor<16x8xf32>) {\n"
                       "%d = \"tt.dot\"(%a, %a, %c) : (tensor<16x16xf16>, tensor<16x16xf16>, "
                       "tensor<16x8xf32>) -> tensor<16x16xf32>\ntt.return\n}";
    assert_diagnostics(analyze_mlir(text, NULL), "error[shape-mismatch] %d");
}

TEST(a_pointer_to_no_type_loads_an_unknown_one) {
    assert_type(analyze_mlir("tt.func @f(%p: tensor<4x!tt.ptr<flaot>>) {\n"
                             "%x = tt.load %p : tensor<4x!tt.ptr<flaot>>\ntt.return\n}",
                             NULL),
                "%x", "?[4]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tile_is_repeated_or_cut_to_the_shape),
        cmocka_unit_test(blocks_have_two_spellings),
        cmocka_unit_test(other_encodings_have_no_layout),
        cmocka_unit_test(a_malformed_encoding_is_an_error_on_the_op),
        cmocka_unit_test(a_group_converts_at_its_border),
        cmocka_unit_test(an_operand_that_stays_alive_keeps_its_users_out),
        cmocka_unit_test(each_warp_must_hold_a_run_for_all_its_lanes),
        cmocka_unit_test(pretty_forms_imply_their_results),
        cmocka_unit_test(a_dot_adds_to_a_tensor_of_its_own_shape),
        cmocka_unit_test(a_pointer_to_no_type_loads_an_unknown_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
