// Stencil bounds, halos and errors, from both MLIR forms and from JSON.
#include "check.h"

// clang-format off
#define PROGRAM(ops) \
    "!f = !stencil.field<[-4,68]xf64>\n!t = !stencil.temp<?xf64>\n" \
    "func.func @f(%in: !f, %out: !f, %x: f64, %i: index) {\n%u = stencil.load %in : !f -> !t\n" ops "func.return\n}"
#define APPLY(result, operand, access) \
    result " = stencil.apply(%a = " operand " : !t) -> (!t) {\n%v = " access " : !t\nstencil.return %v : f64\n}\n"
#define SHIFT(result, operand, offset) APPLY(result, operand, "stencil.access %a[" offset "]")
#define STORE(value, lo, hi) "stencil.store " value " to %out(<[" #lo "], [" #hi "]>) : !t to !f\n"
#define COMBINE "%c = stencil.combine 0 at 32 lower = (%l : !t) upper = (%h : !t) : !t\n"

#define GRAPH(field, ops) \
    "{'symbols': [{'name': 'n'}, {'name': 'm'}], 'inputs': [{'name': 'f', 'type': '!stencil.field<" field "xf32>'}]," \
    " 'ops': [{'op': 'stencil.load', 'inputs': ['f'], 'outputs': ['u']}," ops "], 'outputs': []}"
#define JSON_APPLY(result) \
    "{'op': 'stencil.apply', 'inputs': ['u'], 'outputs': ['" result "'], 'regions': [{'inputs': [{'name': 'a'}], 'ops': [" \
    "{'op': 'stencil.access', 'inputs': ['a'], 'outputs': ['w'], 'attrs': {'offset': [-1]}}," \
    "{'op': 'stencil.access', 'inputs': ['a'], 'outputs': ['e'], 'attrs': {'offset': [1]}}," \
    "{'op': 'arith.addf', 'inputs': ['w', 'e'], 'outputs': ['s']}], 'outputs': ['s']}]},"
#define JSON_STORE(value, bounds) \
    "{'op': 'stencil.store', 'name': 'put', 'inputs': ['" value "', 'f'], 'outputs': [], 'attrs': {'bounds': " bounds "}}"
#define JSON_COMBINE \
    JSON_APPLY("l") JSON_APPLY("h") \
    "{'op': 'stencil.combine', 'inputs': ['l', 'h'], 'outputs': ['c'], 'attrs': {'dim': 0, 'index': 8}}," \
    JSON_STORE("c", "[[0, 'n']]")
// clang-format on

#define assert_bounds(answer, value, text)                                                         \
    assert_string_equal(value_member(answer, value, "bounds"), text)
#define assert_halo(answer, value, text)                                                           \
    assert_string_equal(value_member(answer, value, "halo"), text)
#define assert_reports(text, reports) assert_diagnostics(analyze_mlir(text, NULL), reports)

TEST(each_access_widens_its_own_operand) {
    const cJSON *answer = analyze_file("examples/stencil_diffusion.mlir", NULL);
    assert_diagnostics(answer, "");
    assert_bounds(answer, "%u", "[[-1,65],[0,64]]");
    assert_bounds(answer, "%k", "[[-1,64],[0,64]]");
    assert_bounds(answer, "%c", "[[-1,64],[0,64]]");
    assert_type(answer, "%u", "f64[66, 64]");
    assert_halo(answer, "%heat", "[[1,1],[0,0]]");
    assert_halo(answer, "%conductivity", "[[1,0],[0,0]]");
    assert_halo(answer, "%out", "");
}

TEST(boxes_flow_back_from_stores) {
    assert_bounds(analyze_mlir(PROGRAM(SHIFT("%r", "%u", "1")), NULL), "%u", "null");
    assert_bounds(analyze_mlir(PROGRAM(STORE("%u", 0, 4) STORE("%u", 8, 16)), NULL), "%u",
                  "[[0,16]]");
    assert_bounds(
        analyze_mlir(PROGRAM(APPLY("%r", "%u", "stencil.dyn_access %a[%i] in <[-2]> : <[3]>")
                                 STORE("%r", 0, 8)),
                     NULL),
        "%u", "[[-2,11]]");
    assert_halo(
        analyze_mlir(PROGRAM(SHIFT("%p", "%u", "-1") SHIFT("%r", "%p", "1") STORE("%r", 0, 8)),
                     NULL),
        "%in", "[[0,0]]");
}

TEST(a_combine_splits_the_demand) {
    const cJSON *answer = analyze_mlir(
        PROGRAM(SHIFT("%l", "%u", "0") SHIFT("%h", "%u", "0") COMBINE STORE("%c", 40, 64)), NULL);
    assert_bounds(answer, "%l", "null");
    assert_bounds(answer, "%h", "[[32,64]]");
}

TEST(an_access_may_lack_axes) {
    const cJSON *answer = analyze_mlir(
        PROGRAM("%r = \"stencil.apply\"(%u) ({\n^bb0(%a: !t):\n"
                "%v = \"stencil.access\"(%a) {offset = #stencil.index<[2]>, offset_mapping = "
                "#stencil.index<[1]>} : (!t) -> f64\n"
                "%w = stencil.access %a[_, -1] : !t\n"
                "stencil.return %v : f64\n}) : (!t) -> !stencil.temp<[0,4]x[8,16]xf64>\n"),
        NULL);
    assert_diagnostics(answer, "");
    assert_bounds(answer, "%u", "[[7,18]]");
}

TEST(an_overrun_names_the_access_and_the_amount) {
    const cJSON *answer = analyze_mlir(PROGRAM(SHIFT("%r", "%u", "6") STORE("%r", 0, 64)), NULL);
    assert_diagnostics(answer, "error[out-of-bounds] %u");
    assert_contains(member_of(answer, "diagnostics"),
                    "`%v` (stencil.access, line 6) needs 2 more cells above on axis 0");
    assert_bounds(answer, "%u", "[[6,70]]");
    assert_reports(PROGRAM(SHIFT("%r", "%u", "4") STORE("%r", 0, 64)), "");
    assert_reports(PROGRAM(SHIFT("%r", "%u", "4") STORE("%r", -5, 8)),
                   "error[out-of-bounds] stencil.store");
}

TEST(bounds_may_be_symbolic) {
    const cJSON *answer =
        analyze_json(GRAPH("[-1,m]", JSON_APPLY("r") JSON_STORE("r", "[[0, 'n']]")), NULL);
    assert_diagnostics(answer, "");
    assert_bounds(answer, "u", "[[-1,'n + 1']]");
    assert_type(answer, "u", "f32[n + 2]");
    assert_requires(answer, "n >= 1; n < m");
    assert_diagnostics(
        analyze_json(GRAPH("[-1,n]", JSON_APPLY("r") JSON_STORE("r", "[[0, 'n']]")), NULL),
        "error[out-of-bounds] u");
}

TEST(a_side_of_a_combine_may_be_empty_at_some_sizes) {
    assert_type(analyze_json(GRAPH("[-1,m]", JSON_COMBINE), NULL), "h", "f32[max(n, 8) - 8]");
    assert_bounds(analyze_json(GRAPH("[-1,m]", JSON_COMBINE), "bind=n=4"), "h", "null");
    assert_bounds(analyze_json(GRAPH("[-1,m]", JSON_COMBINE), "assume=n >= 9"), "u",
                  "[[-1,'n + 1']]");
}

TEST(invalid_ops_get_one_error) {
    assert_reports(PROGRAM("%r = stencil.cast %in : !f -> !stencil.field<[0,8]xf64>\n"),
                   "error[invalid-op] %r");
    assert_reports(PROGRAM("%r = stencil.load %in : !f -> !stencil.temp<?xf32>\n"),
                   "error[invalid-op] %r");
    assert_reports(PROGRAM("%r = stencil.load %in : !f -> !stencil.temp<[4,4]xf64>\n"),
                   "error[invalid-op] %r");
    assert_reports(PROGRAM("%r = stencil.alloc : !stencil.field<?x[0,4]xf64>\n"),
                   "error[invalid-op] %r");
    assert_reports(PROGRAM("%r = stencil.buffer %u : !t -> !t\n"), "error[invalid-op] %r");
    assert_reports(
        PROGRAM(SHIFT("%r", "%u", "0") "%b = stencil.buffer %r : !t -> !t\n" STORE("%r", 0, 8)),
        "error[invalid-op] %b");
    assert_reports(PROGRAM("%v = stencil.access %u[0] : !t\n"), "error[invalid-op] %v");
    assert_reports(PROGRAM(SHIFT("%r", "%u", "0, 0")), "error[invalid-op] %v");
    assert_reports(PROGRAM(SHIFT("%r", "%u", "_, 0")), "error[invalid-op] %v");
    assert_reports(PROGRAM(STORE("%u", 8, 8)), "error[invalid-op] stencil.store");
    assert_reports(
        PROGRAM("%r = stencil.combine 1 at 4 lower = (%u : !t) upper = (%u : !t) : !t\n"),
        "error[invalid-op] %r");
    assert_diagnostics(analyze_json(GRAPH("[0,8]", JSON_STORE("u", "[0, 8]")), NULL),
                       "error[invalid-op] put");
}

TEST(a_return_gives_each_result_its_unrolled_elements) {
#define RETURNING(text) PROGRAM("%r = stencil.apply() -> (!t) {\nstencil.return " text "\n}\n")
    assert_reports(RETURNING("%x, %x unroll <[2]> : f64, f64"), "");
    assert_reports(RETURNING("%x, %x : f64, f64"), "error[invalid-op] stencil.return");
    assert_reports(RETURNING("%i : index"), "error[invalid-op] stencil.return");
}

TEST(an_apply_may_write_to_fields) {
    const cJSON *answer = analyze_mlir(
        PROGRAM("stencil.apply(%a = %in : !f) outs (%out : !f) {\n%v = stencil.access %a[1] : !f\n"
                "stencil.return %v : f64\n} to <[0], [64]>\n"),
        NULL);
    assert_diagnostics(answer, "");
    assert_bounds(answer, "%a", "[[-4,68]]");
    assert_verdict(answer, "stencil.apply", "never");
}

TEST(a_function_that_is_not_analysed_lists_no_values) {
    const cJSON *answer = analyze_json(
        "{'inputs': [], 'ops': [], 'outputs': [], 'functions': [{'name': 'g', 'inputs': [{'name': "
        "'untyped'}], "
        "'outputs': [], 'ops': [{'op': 'stencil.alloc', 'inputs': [], 'outputs': [{'name': 'f', "
        "'type': '!stencil.field<[0,4]xf32>'}]}]}]}",
        NULL);
    assert_string_equal(member_of(answer, "values"), "[]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_that_is_not_analysed_lists_no_values),
        cmocka_unit_test(each_access_widens_its_own_operand),
        cmocka_unit_test(boxes_flow_back_from_stores),
        cmocka_unit_test(a_combine_splits_the_demand),
        cmocka_unit_test(an_access_may_lack_axes),
        cmocka_unit_test(an_overrun_names_the_access_and_the_amount),
        cmocka_unit_test(bounds_may_be_symbolic),
        cmocka_unit_test(a_side_of_a_combine_may_be_empty_at_some_sizes),
        cmocka_unit_test(invalid_ops_get_one_error),
        cmocka_unit_test(a_return_gives_each_result_its_unrolled_elements),
        cmocka_unit_test(an_apply_may_write_to_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
