// Wave's shapes, index sequences, broadcasts and warnings.
#include "check.h"

// clang-format off
#define KERNEL(wave, inputs, ops) \
    "{'attrs': {'wave': {" wave "}}, 'inputs': [" inputs "], 'ops': [" ops "], 'outputs': []}"
#define MEMORY(name, dims) "{'name': '" name "', 'dtype': 'f32', 'shape': [" dims "]}"
#define OP(kind, output, inputs, attrs) \
    "{'op': 'wave." kind "', 'inputs': [" inputs "], 'outputs': ['" output "'], 'attrs': {" attrs "}}"
#define READ(output, memory, count) OP("read", output, "'" memory "'", "'elements_per_thread': " #count)
#define ZEROS(output, dims) OP("register", output, "", "'dtype': 'f32', 'value': 0, 'shape': [" dims "]")
#define WRITE(value, memory, count) \
    "{'op': 'wave.write', 'inputs': ['" value "', '" memory "'], 'outputs': [], " \
    "'attrs': {'elements_per_thread': " #count "}}"

#define GRID "'workgroup': {'M': {'axis': 1, 'tile': 1}, 'N': {'axis': 0, 'tile': 256}}"
#define ROWS(ops) KERNEL("'vector_shapes': {'M': 1, 'N': 256}, " GRID, \
    MEMORY("x", "'M', 'N'") "," MEMORY("b", "'M'") "," MEMORY("z", "'K'"), ops)
#define GEMM(wave, attrs) KERNEL(wave, MEMORY("a", "'M', 'K'") "," MEMORY("b", "'N', 'K'"), \
    ZEROS("zero", "'M', 'N'") "," \
    "{'op': 'wave.iterate', 'inputs': ['zero'], 'outputs': ['total'], 'attrs': {'dim': 'K'}," \
    " 'regions': [{'inputs': [" MEMORY("acc", "'M', 'N'") "], 'outputs': ['sum'], 'ops': [" \
    READ("lhs", "a", 4) "," READ("rhs", "b", 4) "," OP("mma", "sum", "'lhs', 'rhs', 'acc'", attrs) \
    "]}]}," OP("neg", "negated", "'total'", ""))
// clang-format on

#define assert_threads(answer, value, text)                                                        \
    assert_string_equal(value_member(answer, value, "thread_shape"), text)
#define assert_reports(graph, text) assert_diagnostics(analyze_json(graph, NULL), text)

TEST(reduced_values_are_broadcast) {
    const cJSON *answer = analyze_file("examples/wave_softmax.json", NULL);
    assert_diagnostics(answer, "");
    assert_threads(answer, "row", "{'M':1,'N':4}");
    assert_threads(answer, "top", "{'M':1}");
    assert_threads(answer, "x", "");
    assert_string_equal(member_of(answer, "broadcasts"),
                        "[{'op':'centred','operand':1,'dim':'N','size':4},"
                        "{'op':'shares','operand':1,'dim':'N','size':4}]");
    assert_string_equal(value_member(answer, "row", "index"),
                        "{'M':{'offset':'wg1 + tid1','size':1,'stride':256},"
                        "'N':{'offset':'256*wg0 + 4*tid0','size':4,'stride':1}}");
}

TEST(dimensions_keep_their_names_when_bound) {
    const cJSON *answer = analyze_file("examples/wave_softmax.json", "bind=M=256; bind=N=256");
    assert_diagnostics(answer, "");
    assert_type(answer, "shares", "f32[256, 256]");
    assert_threads(answer, "shares", "{'M':1,'N':4}");
    answer = analyze_file("examples/wave_softmax.json", "input=x=8,512; input=y=8,512");
    assert_type(answer, "total", "f32[8]");
    assert_threads(answer, "total", "{'M':1}");
    assert_type(analyze_json(GEMM("", ""), "input=a=32,8; input=b=16,8"), "zero", "f32[32, 16]");
    assert_threads(analyze_json(GEMM("", ""), "bind=M=16; bind=N=16; bind=K=16"), "acc",
                   "{'M':4,'N':1}");
}

TEST(an_mma_decides_its_neighbours_through_a_loop) {
    const cJSON *answer =
        analyze_json(GEMM("'mma': 'F32_32x32x16_K4_F8', 'loop_tile': {'K': 32}", ""), NULL);
    assert_diagnostics(answer, "");
    assert_threads(answer, "zero", "{'M':16,'N':1}");
    assert_threads(answer, "negated", "{'M':16,'N':1}");
    assert_string_equal(value_member(answer, "rhs", "index"),
                        "{'N':{'offset':'lane % 32','size':1,'stride':1},'K':{'offset':"
                        "'32*trip_K + 8*(gpr//4) + 4*(lane//32) + gpr % 4','size':8,'stride':1}}");
    answer = analyze_json(GEMM("'mma': 'F32_32x32x8_F16'", "'mma': 'I32_16x16x32_I8'"), NULL);
    assert_threads(answer, "lhs", "{'M':1,'K':8}");
    assert_contains(value_member(answer, "total", "index"),
                    "'M':{'offset':'4*(lane//16)','size':4,'stride':16}");
}

TEST(a_conflict_names_both_thread_shapes) {
    const cJSON *answer = analyze_json(
        ROWS(READ("p", "x", 4) "," READ("q", "x", 2) "," OP("add", "r", "'p', 'q'", "")), NULL);
    assert_diagnostics(answer, "error[thread-shape-conflict] r");
    assert_contains(member_of(answer, "diagnostics"), "{M: 1, N: 4} and {M: 1, N: 2}");
}

TEST(doubtful_kernels_get_warnings) {
    assert_reports(ROWS(READ("p", "x", 1) "," READ("q", "x", 4) "," OP("add", "r", "'p', 'q'", "")),
                   "warning[broadcast-along-own-dim] r");
    assert_reports(ROWS(READ("p", "x", 4) "," READ("q", "b", 1) "," OP("add", "r", "'q', 'p'", "")),
                   "");
    assert_reports(ROWS(READ("p", "x", 1) "," READ("q", "x", 4) "," OP(
                       "add", "r", "'p', 'q'", "") "," OP("neg", "s", "'r'", "")),
                   "warning[broadcast-along-own-dim] r; warning[thread-shape-change] s");
    assert_reports(KERNEL("'vector_shapes': {'M': 4, 'N': 1}, " GRID, MEMORY("x", "'M', 'N'"),
                          READ("p", "x", 4)),
                   "warning[elements-on-two-dims] p");
}

TEST(dimensions_are_matched_by_name) {
    assert_reports(ROWS(READ("p", "x", 4) "," READ("q", "z", 4) "," OP("mul", "r", "'p', 'q'", "")),
                   "error[shape-mismatch] r");
    assert_reports(ROWS(READ("p", "x", 4) "," OP("permute", "r", "'p'", "'shape': ['N', 'K']")),
                   "error[shape-mismatch] r");
    assert_reports(ROWS(READ("p", "x", 4) "," OP("broadcast", "r", "'p'", "'shape': ['N', 'K']")),
                   "error[shape-mismatch] r");
    assert_reports(
        ROWS(READ("p", "x", 4) "," OP("sum", "r", "'p'", "'dim': 'K'") "," WRITE("r", "b", 1)),
        "error[shape-mismatch] r");
    assert_type(
        analyze_json(ROWS(OP("read", "p", "'x'", "'elements_per_thread': 1, 'shape': ['N', 'M']")),
                     NULL),
        "p", "f32[N, M]");
}

TEST(malformed_attributes_are_errors_on_the_op) {
    assert_reports(GEMM("", "'mma': 'F32_4x4x4_F16'"), "error[invalid-op] sum");
    assert_reports(GEMM("'mma': 7", ""), "error[invalid-op] sum");
    assert_reports(GEMM("'threads_per_wave': 48", ""), "error[invalid-op] lhs");
    assert_reports(GEMM("'workgroup': {'M': {'axis': 9, 'tile': 1}}", ""), "error[invalid-op] lhs");
    assert_reports(GEMM("'vector_shapes': [1]", ""), "error[invalid-op] lhs");
    assert_reports(ROWS(READ("p", "x", 0)), "error[invalid-op] p");
    assert_reports(ROWS(OP("read", "p", "'x'", "")), "error[invalid-op] p");
    assert_reports(ROWS(ZEROS("p", "'M', 'M'")), "error[invalid-op] p");
    assert_reports(ROWS(OP("iterate", "p", "'x'", "'dim': 'M'")), "error[invalid-op] p");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reduced_values_are_broadcast),
        cmocka_unit_test(dimensions_keep_their_names_when_bound),
        cmocka_unit_test(an_mma_decides_its_neighbours_through_a_loop),
        cmocka_unit_test(a_conflict_names_both_thread_shapes),
        cmocka_unit_test(doubtful_kernels_get_warnings),
        cmocka_unit_test(dimensions_are_matched_by_name),
        cmocka_unit_test(malformed_attributes_are_errors_on_the_op),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
