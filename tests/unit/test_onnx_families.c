// Normalization, attention, sequences and others: what they require, what they only expect, and
// when they are safe. tests/python/test_onnx_operators.py compares their shapes with ONNX
// Runtime's.
#include "check.h"

TEST(statistics_keep_their_axes_as_ones) {
    const cJSON *answer = analyze_ops("x: f16[b, s, 8]; w: f16[s, 8];"
                                      "y, mean = LayerNormalization(x, w) {'axis': 1}",
                                      NULL);
    assert_type(answer, "y", "f16[b, s, 8]");
    assert_type(answer, "mean", "f32[b, 1, 1]");
    assert_requires(answer, "");
}

TEST(a_checked_operand_is_required) {
    const char *graph = "x: f32[b, c, h]; w: f32[4]; y = InstanceNormalization(x, w, w)";
    assert_requires(analyze_ops(graph, NULL), "c == 4");
    assert_verdict(analyze_ops(graph, NULL), "y", "when c == 4");
    assert_diagnostics(analyze_ops(graph, "bind=c=5"), "error[shape-mismatch] y");
}

TEST(an_unchecked_operand_is_no_requirement) {
    const char *graph = "x: f32[3, 2, k]; w: f32[1, 16, 5]; r: f32[1, 16, 4];"
                        "y = LSTM(x, w, r) {'hidden_size': 4}";
    assert_requires(analyze_ops(graph, NULL), "");
    assert_verdict(analyze_ops(graph, "bind=k=5"), "y", "always");
    assert_verdict(analyze_ops(graph, "bind=k=6"), "y", "never");
    assert_diagnostics(analyze_ops(graph, "bind=k=6"), "error[unchecked-mismatch] y");
}

TEST(a_recurrence_may_have_its_batch_first) {
    const cJSON *answer =
        analyze_ops("x: f32[b, s, 5]; w: f32[2, 12, 5]; r: f32[2, 12, 4];"
                    "y, h = GRU(x, w, r) {'layout': 1, 'direction': 'bidirectional'}",
                    NULL);
    assert_type(answer, "y", "f32[b, s, 2, 4]");
    assert_type(answer, "h", "f32[b, 2, 4]");
}

TEST(dropout_is_random_only_in_training) {
    const cJSON *answer =
        analyze_ops("x: f32[n]; r: f32[] = [0.5]; off: i1[] = [0]; on: i1[] = [1];"
                    "y = Dropout(x, r, off); z = Dropout(x, r, on)",
                    NULL);
    assert_verdict(answer, "y", "always");
    assert_verdict(answer, "z", "never");
}

TEST(a_grouped_cache_grows_only_if_it_is_too_short) {
    const char *graph =
        "q: f32[1, s, 64]; cache: f32[1, 2, p, 8]; lengths: i32[1]; total: i32[];"
        "y, k = com.microsoft.GroupQueryAttention(q, _, _, cache, cache, lengths, total)"
        "{'num_heads': 4, 'kv_num_heads': 2}";
    assert_type(analyze_ops(graph, NULL), "y", "f32[1, s, 32]");
    assert_type(analyze_ops(graph, "value=total=p + s"), "k", "f32[1, 2, p + s, 8]");
    assert_type(analyze_ops(graph, "value=total=7; bind=p=64"), "k", "f32[1, 2, 64, 8]");
    assert_type(analyze_ops(graph, NULL), "k", "f32[1, 2, groupqueryattention0, 8]");
}

TEST(a_scattered_update_must_fit_its_cache) {
    const cJSON *answer = analyze_ops("opset 24; cache: f32[b, 2, 64, 8]; new: f32[b, 2, s, 8];"
                                      "y = TensorScatter(cache, new)",
                                      NULL);
    assert_type(answer, "y", "f32[b, 2, 64, 8]");
    assert_requires(answer, "s <= 64");
}

TEST(linear_attention_has_a_state_of_fixed_size) {
    const cJSON *answer =
        analyze_ops("opset 27; q: f32[b, s, 32]; k: f32[b, s, 16]; v: f32[b, s, 6];"
                    "y, state = LinearAttention(q, k, v)"
                    "{'q_num_heads': 4, 'kv_num_heads': 2, 'update_rule': 'linear'}",
                    NULL);
    assert_type(answer, "y", "f32[b, s, 12]");
    assert_type(answer, "state", "f32[b, 2, 8, 3]");
    assert_verdict(answer, "y", "always");
}

TEST(channels_last_weights_are_read_in_their_order) {
    const char *graph = "x: f16[b, h, 9, 3]; w: f16[8, 1, 5, 3]; y = com.microsoft.NhwcConv(x, w)";
    assert_type(analyze_ops(graph, NULL), "y", "f16[b, h, 5, 8]");
    assert_type(analyze_ops(graph, NULL), "w", "f16[8, 1, 5, 3]");
}

TEST(a_channels_last_operator_is_the_standard_one_turned) {
    const cJSON *answer = analyze_ops("x: f32[b, h, 9, 3]; w: f32[8, 3, 1, 5];"
                                      "y = com.ms.internal.nhwc.Conv(x, w);"
                                      "z = com.ms.internal.nhwc.DepthToSpace(y) {'blocksize': 2}",
                                      NULL);
    assert_type(answer, "y", "f32[b, h, 5, 8]");
    assert_type(answer, "z", "f32[b, 2*h, 10, 2]");
}

TEST(a_block_size_is_the_processors_secret) {
    const char *graph = "x: f32[1, c, 4, 4]; y = com.microsoft.nchwc.ReorderInput(x)";
    assert_type(analyze_ops(graph, "bind=c=32"), "y", "f32[1, 32, 4, 4]");
    assert_type(analyze_ops(graph, "bind=c=8"), "y", "f32[1, reorderinput0, 4, 4]");
}

TEST(a_short_sequence_knows_each_item) {
    const cJSON *answer =
        analyze_ops("a: f32[n, 2]; b: f32[m, 2]; zero: i64[] = [0]; end: i64[] = [-1];"
                    "one = SequenceConstruct(a); two = SequenceInsert(one, b, zero);"
                    "first = SequenceAt(two, zero); last = SequenceAt(two, end);"
                    "rest = SequenceErase(two, zero); left = SequenceAt(rest, zero);"
                    "all = ConcatFromSequence(two) {'axis': 0}",
                    NULL);
    assert_type(answer, "first", "f32[m, 2]");
    assert_type(answer, "last", "f32[n, 2]");
    assert_type(answer, "left", "f32[n, 2]");
    assert_type(answer, "all", "f32[m + n, 2]");
    assert_verdict(answer, "all", "always");
}

TEST(a_position_must_be_in_its_sequence) {
    const char *graph =
        "x: f32[n, 2]; i: i64[] = [3]; rows = SplitToSequence(x) {'keepdims': 0};"
        "y = SequenceAt(rows, i); z = ConcatFromSequence(rows) {'axis': 1, 'new_axis': 1}";
    assert_type(analyze_ops(graph, NULL), "y", "f32[2]");
    assert_type(analyze_ops(graph, NULL), "z", "f32[2, n]");
    assert_verdict(analyze_ops(graph, NULL), "y", "when n >= 4");
    assert_diagnostics(analyze_ops(graph, "bind=n=3"), "error[shape-mismatch] y");
}

TEST(the_last_piece_of_a_split_may_be_shorter) {
    const char *graph = "x: f32[n]; four: i64[] = [4]; i: i64[] = [1];"
                        "pieces = SplitToSequence(x, four); y = SequenceAt(pieces, i);"
                        "z = ConcatFromSequence(pieces) {'axis': 0}";
    assert_type(analyze_ops(graph, NULL), "z", "f32[n]");
    assert_type(analyze_ops(graph, "bind=n=7"), "y", "f32[3]");
    assert_type(analyze_ops(graph, NULL), "y", "f32[min(n - 4, 4)]");
}

TEST(an_optional_may_be_empty) {
    const cJSON *answer = analyze_ops("x: f32[n]; full = Optional(x); y = OptionalGetElement(full);"
                                      "empty = Optional(); z = OptionalGetElement(empty)",
                                      NULL);
    assert_type(answer, "y", "f32[n]");
    assert_verdict(answer, "y", "always");
    assert_verdict(answer, "z", "never");
}

TEST(a_zip_map_has_a_map_for_each_row) {
    const cJSON *answer =
        analyze_ops("x: f32[n, c]; y = ai.onnx.ml.ZipMap(x) {'classlabels_int64s': [0, 1]};"
                    "count = SequenceLength(y); zero: i64[] = [0]; one: i64[] = [1];"
                    "rows = Range(zero, count, one)",
                    NULL);
    assert_type(answer, "rows", "i64[n]");
    assert_requires(answer, "c == 2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_keep_their_axes_as_ones),
        cmocka_unit_test(a_checked_operand_is_required),
        cmocka_unit_test(an_unchecked_operand_is_no_requirement),
        cmocka_unit_test(a_recurrence_may_have_its_batch_first),
        cmocka_unit_test(dropout_is_random_only_in_training),
        cmocka_unit_test(a_grouped_cache_grows_only_if_it_is_too_short),
        cmocka_unit_test(a_scattered_update_must_fit_its_cache),
        cmocka_unit_test(linear_attention_has_a_state_of_fixed_size),
        cmocka_unit_test(channels_last_weights_are_read_in_their_order),
        cmocka_unit_test(a_channels_last_operator_is_the_standard_one_turned),
        cmocka_unit_test(a_block_size_is_the_processors_secret),
        cmocka_unit_test(a_short_sequence_knows_each_item),
        cmocka_unit_test(a_position_must_be_in_its_sequence),
        cmocka_unit_test(the_last_piece_of_a_split_may_be_shorter),
        cmocka_unit_test(an_optional_may_be_empty),
        cmocka_unit_test(a_zip_map_has_a_map_for_each_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
