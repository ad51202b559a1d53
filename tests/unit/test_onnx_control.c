// ONNX's If and Loop.
#include "check.h"

#include <stdio.h>

// `x` is f32[n, m], `n` its first size, `flag` and `count` are inputs, and `yes` and `two`
// constants.
static const cJSON *graph_with(const char *op) {
    char text[2048];
    snprintf(text, sizeof text,
             "{'inputs': [{'name': 'x', 'dtype': 'f32', 'shape': ['n', 'm']},"
             "            {'name': 'flag', 'dtype': 'i1', 'shape': []},"
             "            {'name': 'count', 'dtype': 'i64', 'shape': []}], 'ops': ["
             "{'op': 'onnx.Shape', 'inputs': ['x'], 'outputs': ['n'], 'attrs': {'end': 1}},"
             "{'op': 'onnx.Constant', 'outputs': ['two'], 'attrs': {'value_int': 2}},"
             "{'op': 'onnx.Equal', 'inputs': ['two', 'two'], 'outputs': ['yes']},"
             "{'op': 'onnx.Less', 'inputs': ['n', 'two'], 'outputs': ['few']}, %s],"
             "'outputs': ['y']}",
             op);
    return analyze_json(text, NULL);
}

#define OP(kind, inputs, output)                                                                   \
    "{'op': 'onnx." kind "', 'inputs': [" inputs "], 'outputs': ['" output "'],"                   \
    " 'attrs': {'axis': 0}}"
#define IF(condition, a, b)                                                                        \
    graph_with("{'op': 'onnx.If', 'inputs': ['" condition "'], 'outputs': ['y'], 'regions': ["     \
               "{'ops': [" a "], 'outputs': ['a']}, {'ops': [" b "], 'outputs': ['b']}]}")
// The body's ops make `go`, `next` and `item` from `i`, `c` and `state`.
#define LOOP(limit, condition, go, next, item)                                                     \
    graph_with("{'op': 'onnx.Loop', 'inputs': ['" limit "', '" condition "', 'x'],"                \
               " 'outputs': ['y', 'items'], 'regions': [{"                                         \
               "'inputs': [{'name': 'i'}, {'name': 'c'}, {'name': 'state'}],"                      \
               "'ops': [" go "," next "," item "], 'outputs': ['go', 'next', 'item']}]}")
#define GO_ON OP("Identity", "'c'", "go")
#define SAME OP("Neg", "'state'", "next")
#define TRIP OP("Identity", "'i'", "item")

TEST(branches_agree_or_become_a_choice) {
#define KEEP OP("Neg", "'x'", "a")
#define DOUBLE OP("Concat", "'x', 'x'", "b")
    assert_type(IF("flag", KEEP, OP("Abs", "'x'", "b")), "y", "f32[n, m]");
    assert_type(IF("yes", KEEP, DOUBLE), "y", "f32[n, m]");
    assert_type(IF("few", KEEP, DOUBLE), "y", "f32[2*n if n >= 2 else n, m]");
    assert_type(IF("flag", KEEP, DOUBLE), "y", "f32[n if flag >= 1 else 2*n, m]");
    assert_type(IF("few", KEEP, OP("Gather", "'x', 'count'", "b")), "y", "f32[*]");
}

TEST(loops_count_their_trips) {
    assert_type(LOOP("n", "yes", GO_ON, SAME, TRIP), "items", "i64[n]");
    assert_type(LOOP("n", "few", GO_ON, SAME, TRIP), "items", "i64[0 if n >= 2 else n]");
    assert_type(LOOP("n", "yes", OP("Less", "'i', 'two'", "go"), SAME, TRIP), "items",
                "i64[min(n, 3)]");
    assert_type(LOOP("n", "yes", OP("Not", "'c'", "go"), SAME, TRIP), "items", "i64[min(n, 1)]");
}

TEST(carried_shapes_reach_a_fixed_point) {
    assert_type(LOOP("count", "flag", GO_ON, SAME, TRIP), "y", "f32[n, m]");
    assert_contains(
        type_of(LOOP("count", "yes", GO_ON, OP("Concat", "'state', 'x'", "next"), TRIP), "y"),
        "f32[loop");
}

TEST(a_few_trips_are_followed_one_by_one) {
    assert_type(LOOP("two", "yes", GO_ON, OP("Concat", "'state', 'state'", "next"), TRIP), "y",
                "f32[4*n, m]");
    assert_type(LOOP("two", "yes", GO_ON, OP("Unsqueeze", "'state', 'i'", "next"), TRIP), "y",
                "f32[1, 1, n, m]");
}

TEST(a_loop_is_safe_if_it_ends_and_its_body_is) {
    assert_verdict(LOOP("n", "yes", GO_ON, SAME, OP("Gather", "'x', 'i'", "item")), "y", "always");
    assert_verdict(LOOP("", "flag", GO_ON, SAME, TRIP), "y", "never");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_agree_or_become_a_choice),
        cmocka_unit_test(loops_count_their_trips),
        cmocka_unit_test(carried_shapes_reach_a_fixed_point),
        cmocka_unit_test(a_few_trips_are_followed_one_by_one),
        cmocka_unit_test(a_loop_is_safe_if_it_ends_and_its_body_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
