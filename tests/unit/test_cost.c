// Multiply-accumulates and live memory of single ops, branches, loops and calls.
#include "check.h"

#include <stdio.h>

static const char *cost_member(const cJSON *answer, const char *key) {
    return member_of(cJSON_GetObjectItem(answer, "cost"), key);
}

#define assert_cost(answer, key, text) assert_string_equal(cost_member(answer, key), text)
#define assert_macs(ops, text) assert_cost(analyze_ops(ops, "with=cost"), "macs", text)

TEST(products_and_convolutions) {
    assert_macs("a: f32[b, m, 4]; w: f32[4, 5]; y = MatMul(a, w)", "'20*b*m'");
    assert_macs("a: f32[4, m]; w: f32[5, 4]; y = Gemm(a, w) {'transA': 1, 'transB': 1}", "'20*m'");
    assert_macs("a: f32[b, 3]; w: f32[b, 5]; y = Einsum(a, w) {'equation': 'bi,bj->ij'}", "'15*b'");
    assert_macs("a: ui8[m, 4]; w: ui8[4, 5]; y = MatMulInteger(a, w)", "'20*m'");
    assert_macs("x: f32[1, 4, n]; w: f32[6, 2, 3]; y = Conv(x, w) {'group': 2}", "'36*(n - 2)'");
    assert_macs("x: f32[1, 4, n]; w: f32[4, 2, 3]; y = ConvTranspose(x, w) {'strides': [2]}",
                "'24*n'");
}

TEST(experts_pages_and_fourier_transforms) {
    assert_macs("x: f32[b, s, 8]; p: f32[t, 4]; up: f32[4, 32, 8]; down: f32[4, 8, 16];"
                "y = com.microsoft.MoE(x, p, up, _, down) {'k': 2}",
                "'768*b*s'");
    assert_macs("x: f16[t, 8]; p: f16[t, 4]; up: ui8[4, 32, 4]; s: f16[4, 32]; down: ui8[4, 8, 8]; "
                "r: f16[4, 8];"
                "y = com.microsoft.QMoE(x, p, up, s, _, down, r) {'k': 2, 'expert_weight_bits': 4}",
                "'768*t'");
    const cJSON *paged = analyze_ops("q: f16[t, 32]; k: f16[t, 8]; cache: f16[blocks, 256, 1, 8]; "
                                     "ends: i32[e]; past: i32[b]; table: i32[b, pages];"
                                     "y = com.microsoft.PagedAttention(q, k, k, cache, cache, "
                                     "ends, past, table) {'num_heads': 4, 'kv_num_heads': 1}",
                                     "with=cost");
    assert_cost(paged, "macs", "'16384*t*pages'");
    assert_cost(paged, "is_upper_bound", "true");
    assert_macs("x: f32[b, 512, 2]; y = DFT(x)", "'9216*b'");
    assert_macs("x: f32[1, n, 1]; hop: i64[] = 1; w: f32[8]; y = STFT(x, hop, w)", "'48*(n - 7)'");
    assert_cost(analyze_ops("x: f32[b, n, 2]; y = DFT(x)", "with=cost"), "uncounted", "['y']");
}

TEST(attention_and_recurrence) {
    assert_macs("opset 23; q: f32[1, 4, n, 8]; k: f32[1, 2, m, 8]; v: f32[1, 2, m, 2]; y = "
                "Attention(q, k, v)",
                "'40*n*m'");
    assert_macs(
        "x: f32[n, 1, 3]; w: f32[1, 8, 3]; r: f32[1, 8, 2]; y = LSTM(x, w, r) {'hidden_size': 2}",
        "'40*n'");
    assert_macs("x: f32[1, n, 4]; w: f32[4, 12]; b: f32[12]; y = com.microsoft.Attention(x, w, b) "
                "{'num_heads': 2}",
                "'n*(8*n + 48)'");
}

TEST(work_without_a_formula_is_named) {
    const cJSON *answer = analyze_ops(
        "x: f32[n, 4]; w: f32[4, 4]; a = MatMul(x, w); b = my.Op(a); c = Relu(b); d = MatMul(c, w)",
        "with=cost");
    assert_cost(answer, "macs", "'16*n'");
    assert_cost(answer, "uncounted", "['b','d']");
    assert_cost(answer, "by_op",
                "{'onnx.MatMul':{'count':2,'macs':null},'my.Op':{'count':1,'macs':null}}");
    assert_cost(answer, "peak_bytes", "null");
    assert_cost(answer, "unsized", "['b','c','d']");
}

TEST(views_share_and_data_counts_at_its_bound) {
    assert_cost(
        analyze_ops("x: f32[n, 4]; a = Flatten(x); b = Identity(a); c = IsNaN(b)", "with=cost"),
        "peak_bytes", "'20*n'");
    const cJSON *answer = analyze_ops("x: f32[n]; y = NonZero(x)", "with=cost");
    assert_cost(answer, "peak_bytes", "'12*n'");
    assert_cost(answer, "is_upper_bound", "true");
}

#define ROWS "tensor<?x4xf32>"
#define SQUARE "tensor<4x4xf32>"
#define DOT(result, operand)                                                                       \
    result " = stablehlo.dot " operand ", %w : (" ROWS ", " SQUARE ") -> " ROWS "\n"

// `body` makes %y from %x, which has n rows.
static const cJSON *analyze_body(const char *body) {
    static char text[4096];
    snprintf(text, sizeof text,
             "func.func @main(%%x: " ROWS ", %%w: " SQUARE ", %%flags: tensor<2xi1>) -> " ROWS
             " {\n"
             "%%c0 = arith.constant 0 : index\n %%c1 = arith.constant 1 : index\n"
             "%%n = tensor.dim %%x, %%c0 : " ROWS "\n %s return %%y : " ROWS "\n}\n"
             "func.func private @layer(%%x: " ROWS ", %%w: " SQUARE ") -> " ROWS " {\n"
             "%s return %%y : " ROWS "\n}\n",
             body, DOT("%y", "%x"));
    const cJSON *answer = analyze_mlir(text, "with=cost; input=x=n,4");
    assert_diagnostics(answer, "");
    return answer;
}

#define CALL(result, operand)                                                                      \
    result " = func.call @layer(" operand ", %w) : (" ROWS ", " SQUARE ") -> " ROWS "\n"
#define YIELD(value) "scf.yield " value " : " ROWS "\n"
#define BRANCHES                                                                                   \
    "%y = scf.if %c -> " ROWS " {\n" DOT("%a", "%x") DOT("%b", "%a")                               \
        YIELD("%b") "} else {\n" DOT("%d", "%x") YIELD("%d") "}\n"

TEST(a_function_counts_for_each_call) {
    const cJSON *answer = analyze_body(
        CALL("%a", "%x") CALL("%b", "%a") "%c = stablehlo.concatenate %b, %b, dim = 0 : (" ROWS
                                          ", " ROWS ") -> " ROWS "\n" CALL("%y", "%c"));
    assert_cost(answer, "by_op", "{'stablehlo.dot':{'count':1,'macs':'64*n'}}");
    assert_cost(answer, "peak_bytes", "'max(64*n + 64, 16*n + 72)'");
}

TEST(a_loop_counts_for_each_trip) {
    assert_cost(analyze_body("%y = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> " ROWS
                             " {\n" CALL("%t", "%s") YIELD("%t") "}\n"),
                "macs", "'16*n*n'");
    assert_cost(
        analyze_body("%y = scf.while (%s = %x) : (" ROWS ") -> " ROWS " {\n"
                     "%c = tensor.extract %flags[%c0] : tensor<2xi1>\n scf.condition(%c) %s : " ROWS
                     "\n"
                     "} do {\n^bb0(%u: " ROWS "):\n" DOT("%t", "%u") YIELD("%t") "}\n"),
        "uncounted", "['%t']");
}

TEST(a_branch_is_a_choice_or_the_dearer_side) {
    assert_cost(analyze_body("%c = arith.cmpi sgt, %n, %c1 : index\n" BRANCHES), "macs",
                "'(32*n if n >= 2 else 16*n)'");
    const cJSON *answer = analyze_body("%c = tensor.extract %flags[%c0] : tensor<2xi1>\n" BRANCHES);
    assert_cost(answer, "macs", "'32*n'");
    assert_cost(answer, "is_upper_bound", "true");
}

TEST(linalg_counts_its_loops) {
#define OPERANDS "ins(%x, %w : " ROWS ", " SQUARE ") outs(%x : " ROWS ")"
    assert_cost(analyze_body("%y = linalg.matmul " OPERANDS " -> " ROWS "\n"), "macs", "'16*n'");
    assert_cost(analyze_body(
                    "%y = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, "
                    "affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>], "
                    "iterator_types = [\"parallel\", \"parallel\", \"reduction\"]} " OPERANDS " {\n"
                    "^bb0(%a: f32, %b: f32, %s: f32):\n %p = arith.mulf %a, %b : f32\n"
                    "%t = arith.addf %s, %p : f32\n linalg.yield %t : f32\n} -> " ROWS "\n"),
                "macs", "'16*n'");
}

TEST(convolutions_of_tosa_and_linalg) {
#define IMAGE "tensor<1x8x8x3xf32>"
#define FILTERS "tensor<5x3x3x3xf32>"
#define FEATURES "tensor<1x6x6x5xf32>"
    assert_cost(
        analyze_mlir(
            "func.func @main(%x: " IMAGE ", %w: " FILTERS ", %b: tensor<5xf32>) {\n"
            "%y = tosa.conv2d %x, %w, %b {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, "
            "dilation = array<i64: 1, 1>} : (" IMAGE ", " FILTERS ", tensor<5xf32>) -> " FEATURES
            "\n"
            "%z = linalg.conv_2d_nhwc_fhwc ins(%x, %w : " IMAGE ", " FILTERS ") outs(%y : " FEATURES
            ") -> " FEATURES "\n return\n}",
            "with=cost"),
        "by_op",
        "{'tosa.conv2d':{'count':1,'macs':4860},'linalg.conv_2d_nhwc_fhwc':{'count':1,'macs':4860}"
        "}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_and_convolutions),
        cmocka_unit_test(experts_pages_and_fourier_transforms),
        cmocka_unit_test(attention_and_recurrence),
        cmocka_unit_test(work_without_a_formula_is_named),
        cmocka_unit_test(views_share_and_data_counts_at_its_bound),
        cmocka_unit_test(a_function_counts_for_each_call),
        cmocka_unit_test(a_loop_counts_for_each_trip),
        cmocka_unit_test(a_branch_is_a_choice_or_the_dearer_side),
        cmocka_unit_test(linalg_counts_its_loops),
        cmocka_unit_test(convolutions_of_tosa_and_linalg),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
