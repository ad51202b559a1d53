// ONNX's operators that reshape, slice, index and reduce, and the size arithmetic between them.
#include "check.h"

#define ops(text) analyze_ops(text, NULL)
#define assert_y(text, type) assert_type(ops(text), "y", type)
#define assert_fails(text, code) assert_diagnostics(ops(text), "error[" code "] y")

// `n` and `m` are i64[1] values that hold the two sizes of `x`.
#define SIZES                                                                                      \
    "x: f32[n, m]; one: i64[1] = [1]; two: i64[1] = [2]; zero: i64[1] = [0]; "                     \
    "free: i64[1] = [-1]; n = Shape(x) {'end': 1}; m = Shape(x) {'start': 1}; "
#define FILLED "; y = ConstantOfShape(s)"

TEST(constants_have_every_spelling) {
    assert_y("s = Constant() {'value_ints': [2, 3]}" FILLED, "f32[2, 3]");
    assert_y("y = Constant() {'value_int': 2}", "i64[]");
    assert_y("y = Constant() {'value_floats': [1.5, 2]}", "f32[2]");
    assert_y("y = Constant() {'value_strings': ['a', 'b']}", "string[2]");
    assert_fails("y = Constant()", "invalid-op");
}

TEST(sizes_flow_through_arithmetic) {
    assert_y(SIZES "s = Add(n, m)" FILLED, "f32[m + n]");
    assert_y(SIZES "s = Div(n, two)" FILLED, "f32[n//2]");
    assert_y(SIZES "d = Shape(x); s = ReduceProd(d)" FILLED, "f32[m*n]");
    assert_y(SIZES "d = Shape(x); s = CumSum(d, zero)" FILLED, "f32[n, m + n]");
    assert_y(SIZES "s = Clip(n, one)" FILLED, "f32[max(n, 1)]");
    assert_y(SIZES "d = Shape(x); s = ScatterElements(d, zero, two)" FILLED, "f32[2, m]");
    assert_y(SIZES "a = SequenceEmpty() {'dtype': 7}; b = SequenceInsert(a, two);"
                   "c = SequenceInsert(b, two); s = ConcatFromSequence(c) {'axis': 0}" FILLED,
             "f32[2, 2]");
    assert_y(SIZES "d = Shape(x); i: i64[] = [1]; k: i64[] = [3]; s = OneHot(i, k, d)" FILLED,
             "f32[n, m, n]");
    assert_y(SIZES "e = Equal(n, free); s = Where(e, one, n)" FILLED, "f32[n]");
    assert_y(SIZES "k: f32[1] = [2]; f = Cast(n) {'to': 1}; h = Div(f, k); c = Ceil(h);"
                   "s = Cast(c) {'to': 7}" FILLED,
             "f32[(n + 1)//2]");
}

TEST(a_rounded_quotient_may_be_shifted) {
#define THIRD SIZES "k: f32[1] = [3]; u: f32[1] = [1]; f = Cast(n) {'to': 1}; q = Div(f, k); "
    assert_y(THIRD "p = Add(q, u); c = Ceil(p); s = Cast(c) {'to': 7}" FILLED, "f32[(n + 5)//3]");
    assert_y(THIRD "p = Max(q, u); s = Cast(p) {'to': 7}" FILLED, "f32[max(n, 3)//3]");
    assert_y(THIRD "p = Mul(q, k); s = Cast(p) {'to': 7}" FILLED, "f32[constantofshape0]");
}

TEST(ranges_count_their_steps) {
#define RANGE "x: f32[n]; n = Size(x); zero: i64[] = [0]; "
    assert_y(RANGE "k: i64[] = [3]; y = Range(zero, n, k)", "i64[(n + 2)//3]");
    assert_y(RANGE "k: i64[] = [-1]; y = Range(n, zero, k)", "i64[n]");
    assert_y(RANGE "k: i64[] = [1]; y = Range(n, zero, k)", "i64[0]");
    assert_y("a: f32[] = [0]; b: f32[] = [7]; k: f32[] = [0.7]; y = Range(a, b, k)", "f32[11]");
    assert_fails(RANGE "y = Range(zero, n, zero)", "shape-mismatch");
    assert_requires(ops(RANGE "k: i64[] = [1]; t: f32[512, 8]; i = Range(zero, n, k);"
                              "y = Gather(t, i)"),
                    "n <= 512");
}

TEST(positions_are_known_one_by_one) {
#define POSITIONS RANGE "k: i64[] = [1]; last: i64[1] = [-1]; i = Range(zero, n, k); "
    assert_y(POSITIONS "j = Add(i, n); s = Gather(j, last)" FILLED, "f32[2*n - 1]");
    assert_y(POSITIONS "f = Cast(i) {'to': 1}; g = Gather(f, last); s = Cast(g) {'to': 7}" FILLED,
             "f32[n - 1]");
    assert_y(RANGE "k: i64[] = [1]; e = Add(n, k); i = Range(zero, e, k); s = ReduceMax(i)" FILLED,
             "f32[n]");
    assert_requires(ops(POSITIONS "a: i64[1] = [0]; t: f32[512]; j = Slice(i, a, last);"
                                  "y = Gather(t, j)"),
                    "n <= 513");
}

TEST(sizes_are_written_as_a_person_would) {
    assert_y(SIZES "h = Div(n, two); s = Sub(n, h)" FILLED, "f32[(n + 1)//2]");
    assert_y("x: f32[n]; a, b = Split(x) {'num_outputs': 2}; y = Concat(b, a) {'axis': 0}",
             "f32[n]");
    assert_y(SIZES "end: i64[1] = [9223372036854775807]; a = Slice(x, zero, two);"
                   "b = Slice(x, two, end); y = Concat(b, a) {'axis': 0}",
             "f32[n, m]");
    assert_requires(ops(SIZES "a = Add(m, one); h = Div(a, two); s = Mul(h, two);"
                              "z = ConstantOfShape(s); y = MatMul(x, z)"),
                    "m % 2 == 0");
    // The division truncates, but another op requires that `n - 2` is not negative.
    assert_y(SIZES
             "d = Sub(n, two); z = ConstantOfShape(d); h = Div(d, two); s = Add(h, one)" FILLED,
             "f32[n//2]");
}

TEST(elementwise_ops_broadcast) {
    assert_y("a: f32[n, 1]; b: f32[3]; y = Less(a, b)", "i1[n, 3]");
    assert_y("a: f32[n]; b: f32[m]; y = Add(a, b)", "f32[bcast(n, m)]");
    assert_y("c: i1[n, 1]; a: i8[]; b: i8[4]; y = Where(c, a, b)", "i8[n, 4]");
    assert_y("opset 6; a: f32[n, 3, 5]; b: f32[3]; y = Add(a, b) {'broadcast': 1, 'axis': 1}",
             "f32[n, 3, 5]");
    assert_fails("a: f32[2]; b: f32[3]; y = Mul(a, b)", "shape-mismatch");
}

TEST(hazards_and_effects_decide_verdicts) {
    assert_verdict(ops("a: f32[n]; y = Div(a, a)"), "y", "always");
    assert_verdict(ops("a: i32[n]; y = Div(a, a)"), "y", "never");
    assert_verdict(ops("a: i32[n]; b: i32[] = [2]; y = Mod(a, b)"), "y", "always");
    assert_verdict(ops("a: i32[n]; b: i32[] = [-1]; y = Div(a, b)"), "y", "never");
    assert_verdict(ops(SIZES "y = Div(n, m)"), "y", "when m >= 1");
    assert_verdict(ops("x: f32[9, 4]; i: i64[n]; y = Gather(x, i)"), "y", "never");
    assert_verdict(ops("x: f32[4]; s: i64[2]; y = Reshape(x, s)"), "y", "never");
    assert_verdict(ops("x: f32[n]; y = RandomNormalLike(x)"), "y", "never");
    assert_verdict(ops("x: string[n]; y = Cast(x) {'to': 1}"), "y", "never");
}

TEST(reshape_reads_its_special_values) {
    assert_y("x: f32[n, 6]; s: i64[3] = [0, -1, 2]; y = Reshape(x, s)", "f32[n, 3, 2]");
    assert_y(
        "x: f32[n]; s: i64[2] = [-1, 3]; t: i64[2] = [2, -1]; a = Reshape(x, s); y = Reshape(a, t)",
        "f32[2, n//2]");
    assert_y("x: f32[0, 6]; s: i64[2] = [5, 0]; y = Reshape(x, s) {'allowzero': 1}", "f32[5, 0]");
    assert_fails("x: f32[6]; s: i64[2] = [-1, -1]; y = Reshape(x, s)", "invalid-op");
    assert_fails("x: f32[6]; s: i64[2] = [6, 0]; y = Reshape(x, s)", "invalid-op");
    assert_fails("x: f32[6]; s: i64[2] = [4, -1]; y = Reshape(x, s)", "shape-mismatch");
}

TEST(reshape_assumes_only_what_changes_the_answer) {
#define RESHAPE(sizes) SIZES "s = Concat(" sizes ") {'axis': 0}; y = Reshape(x, s)"
    assert_assumes(ops(RESHAPE("n, m, one")), "");
    assert_assumes(ops(RESHAPE("m, n") " {'allowzero': 1}"), "");
    assert_assumes(ops(RESHAPE("m, free")), "m >= 1");
    assert_assumes(ops(RESHAPE("m, free") "; z = Gather(x, one) {'axis': 1}"), "m >= 1");
    assert_assumes(ops(SIZES "z = Gather(x, one) {'axis': 1}; s = Concat(m, free) {'axis': 0};"
                             "y = Reshape(x, s)"),
                   "");
    assert_assumes(ops(RESHAPE("n, one, m")), "");
    assert_requires(ops(RESHAPE("n, one, m")), "m >= 1");
}

TEST(axes_of_size_one_come_and_go) {
    assert_y("opset 11; x: f32[n, 3]; y = Unsqueeze(x) {'axes': [-1, 0]}", "f32[1, n, 3, 1]");
    assert_y("x: f32[1, 3, 1]; y = Squeeze(x)", "f32[3]");
    assert_y("x: f32[1, n]; y = Squeeze(x)", "f32[*]");
    assert_requires(ops(SIZES "y = Squeeze(x, one)"), "m == 1");
    assert_y("x: f32[n, 2, 3]; y = Flatten(x) {'axis': 3}", "f32[6*n, 1]");
}

TEST(tensors_repeat_and_move) {
    assert_y("x: f32[n, 2, 3]; y = Transpose(x)", "f32[3, 2, n]");
    assert_y("x: f32[n, 1]; s: i64[3] = [2, 1, 4]; y = Expand(x, s)", "f32[2, n, 4]");
    assert_y("x: f32[n, 2]; r: i64[2] = [2, 0]; y = Tile(x, r)", "f32[2*n, 0]");
    assert_y("x: f32[n, 8, h, 3]; y = DepthToSpace(x) {'blocksize': 2}", "f32[n, 2, 2*h, 6]");
    assert_requires(ops("x: f32[n, 8, h, 4]; y = SpaceToDepth(x) {'blocksize': 2}"), "h % 2 == 0");
}

TEST(slices_clamp_their_bounds) {
#define SLICE(start, end, step)                                                                    \
    "x: f32[n]; a: i64[1] = [" start "]; b: i64[1] = [" end "]; k: i64[1] = [" step "];"           \
    "y = Slice(x, a, b, _, k)"
    assert_y(SLICE("0", "9223372036854775807", "2"), "f32[(n + 1)//2]");
    assert_y(SLICE("-1", "-9223372036854775807", "-1"), "f32[n]");
    assert_y(SLICE("-1", "9223372036854775807", "-1"), "f32[n]");
    assert_y(SLICE("0", "5", "1"), "f32[min(n, 5)]");
    assert_fails(SLICE("0", "5", "0"), "shape-mismatch");
    assert_y("opset 9; x: f32[n, 9]; y = Slice(x) {'starts': [2], 'ends': [-1], 'axes': [1]}",
             "f32[n, 6]");
    assert_verdict(ops("x: f32[n]; a: i64[1]; y = Slice(x, a, a)"), "y", "always");
}

TEST(tensors_are_joined_split_and_padded) {
    assert_y("a: f32[n, 2]; b: f32[n, m]; y = Concat(a, b) {'axis': -1}", "f32[n, m + 2]");
    assert_y("x: f32[7]; a, b, y = Split(x) {'num_outputs': 3}", "f32[1]");
    assert_requires(ops("opset 13; x: f32[n]; a, y = Split(x)"), "n % 2 == 0");
    assert_requires(ops("x: f32[n]; s: i64[2] = [2, 3]; a, y = Split(x, s)"), "n == 5");
    assert_y("x: f32[n, 4]; p: i64[4] = [1, -1, 2, 0]; y = Pad(x, p)", "f32[n + 3, 3]");
    assert_y(SIZES "p: i64[2] = [1, 1]; y = Pad(x, p, _, free)", "f32[n, m + 2]");
    assert_verdict(ops("x: f32[n]; p: i64[2] = [2, 0]; y = Pad(x, p) {'mode': 'reflect'}"), "y",
                   "when n >= 3");
}

TEST(indices_pick_slices) {
    assert_y("x: f32[a, b, c]; i: i64[n, 2]; y = Gather(x, i) {'axis': 1}", "f32[a, n, 2, c]");
    assert_y("x: f32[a, b, c]; i: i64[a, n, 1]; y = GatherND(x, i) {'batch_dims': 1}",
             "f32[a, n, c]");
    assert_requires(ops("x: f32[4, 5]; i: i64[2, n]; y = GatherElements(x, i)"), "n <= 5");
    assert_requires(ops("x: f32[4, 5]; i: i64[2, 1]; u: f32[2, n]; y = ScatterND(x, i, u)"),
                    "n == 5");
    assert_y("i: i64[n]; d: f32[] = [3.7]; v: f16[2]; y = OneHot(i, d, v) {'axis': 0}",
             "f16[3, n]");
    assert_fails("x: f32[3]; i: i64[] = [3]; y = Gather(x, i)", "index-out-of-range");
}

TEST(contents_decide_some_counts) {
    assert_y("x: f32[n, 2]; y = NonZero(x)", "i64[2, nonzero0]");
    assert_y("x: f32[n]; a, b, c, y = Unique(x)", "i64[unique0]");
    assert_y("x: f32[3, n]; c: i1[4] = [1, 0, 1, 1]; y = Compress(x, c) {'axis': 0}", "f32[2, n]");
    assert_y("x: f32[n]; k: i64[1]; a, y = TopK(x, k)", "i64[topk0]");
}

TEST(reductions_drop_or_keep_axes) {
    assert_y("opset 13; x: f32[n, 3]; y = ReduceMean(x) {'axes': [-1]}", "f32[n, 1]");
    assert_y(SIZES "y = ReduceSum(x, zero) {'keepdims': 0}", "f32[m]");
    assert_y("x: f32[n, 3]; y = ReduceMax(x) {'keepdims': 0}", "f32[]");
    assert_y("x: f32[n, 3]; y = ReduceMax(x) {'noop_with_empty_axes': 1}", "f32[n, 3]");
    assert_verdict(ops("x: f32[n, 3]; y = ArgMax(x)"), "y", "when n >= 1");
    assert_requires(ops(SIZES "y, i = TopK(x, two)"), "m >= 2");
    assert_fails("opset 11; x: f32[n]; y = Softmax(x)", "axis-out-of-range");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_have_every_spelling),
        cmocka_unit_test(sizes_flow_through_arithmetic),
        cmocka_unit_test(a_rounded_quotient_may_be_shifted),
        cmocka_unit_test(ranges_count_their_steps),
        cmocka_unit_test(positions_are_known_one_by_one),
        cmocka_unit_test(sizes_are_written_as_a_person_would),
        cmocka_unit_test(elementwise_ops_broadcast),
        cmocka_unit_test(hazards_and_effects_decide_verdicts),
        cmocka_unit_test(reshape_reads_its_special_values),
        cmocka_unit_test(reshape_assumes_only_what_changes_the_answer),
        cmocka_unit_test(axes_of_size_one_come_and_go),
        cmocka_unit_test(tensors_repeat_and_move),
        cmocka_unit_test(slices_clamp_their_bounds),
        cmocka_unit_test(tensors_are_joined_split_and_padded),
        cmocka_unit_test(indices_pick_slices),
        cmocka_unit_test(contents_decide_some_counts),
        cmocka_unit_test(reductions_drop_or_keep_axes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
