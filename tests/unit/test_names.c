// Names as people type them: globs, lists and mistakes.
#include "check.h"

#include <stdio.h>
#include <string.h>

static const char GRAPH[] =
    "{'opsets': {'onnx': 21},"
    " 'inputs': [{'name': 'tokens', 'dtype': 'f32', 'shape': ['batch_size', 'seq']}],"
    " 'ops': [{'op': 'onnx.Relu', 'inputs': ['tokens'], 'outputs': ['k.0']},"
    "         {'op': 'onnx.Relu', 'inputs': ['k.0'], 'outputs': ['k.1']},"
    "         {'op': 'onnx.Relu', 'inputs': ['k.1'], 'outputs': ['k.12']},"
    "         {'op': 'onnx.Relu', 'inputs': ['k.1'], 'outputs': ['k.[0]']},"
    "         {'op': 'onnx.Add', 'inputs': ['k.1', 'tokens'], 'outputs': ['é*']}],"
    " 'outputs': ['k.12']}";

static const char *listed(const cJSON *answer) {
    static char names[256];
    names[0] = '\0';
    const cJSON *value;
    cJSON_ArrayForEach (value, cJSON_GetObjectItem(answer, "values")) {
        size_t size = strlen(names);
        snprintf(names + size, sizeof names - size, "%s%s", size ? " " : "",
                 cJSON_GetObjectItem(value, "name")->valuestring);
    }
    return names;
}

#define assert_selects(options, names)                                                             \
    assert_string_equal(listed(analyze_json(GRAPH, options)), names)
#define usage_error(options) refusal(SHAPED_FORMAT_JSON, GRAPH, options, SHAPED_USAGE)

TEST(select_takes_globs) {
    assert_selects("select=k.*", "k.0 k.1 k.12 k.[0]");
    assert_selects("select=k.?", "k.0 k.1");
    assert_selects("select=*1*", "k.1 k.12");
    assert_selects("select=k.[1-9]*", "k.1 k.12");
    assert_selects("select=k.[!1]", "k.0");
    assert_selects("select=??", "é*");
    assert_selects("select=k.[*", "k.[0]");
    assert_contains(usage_error("select=v*"), "no value that matches `v*`");
    const char *mlir = "func.func @main(%a1: i32, %a2: i32, %b: i32) { return }";
    assert_string_equal(listed(analyze_mlir(mlir, "select=a*")), "%a1 %a2");
}

TEST(a_name_that_looks_like_a_glob_selects_itself) {
    assert_selects("select=k.[0]", "k.[0]");
}

TEST(bind_takes_a_list) {
    assert_type(analyze_json(GRAPH, "bind=batch_size=min(2, 3), seq=7"), "k.12", "f32[2, 7]");
    assert_contains(usage_error("bind=seq=1,2"), "SYMBOL=N");
}

TEST(a_mistyped_name_gets_a_suggestion) {
    assert_contains(usage_error("select=tokesn"), "did you mean `tokens`?");
    assert_contains(usage_error("input=token=1,2"), "did you mean `tokens`?");
    assert_contains(usage_error("bind=seq=1,batch=2"), "did you mean `batch_size`?");
    assert_contains(usage_error("assume=SEQ > 1"), "did you mean `seq`?");
    assert_contains(usage_error("with=size"), "did you mean `sizes`?");
    assert_contains(usage_error("asume=seq > 1"), "did you mean `assume`?");
    assert_null(strstr(usage_error("bind=width=1"), "did you mean"));
}

TEST(edges_give_operands_results_and_the_enclosing_op) {
    const cJSON *answer = analyze_mlir("func.func @main(%c: i1, %a: i32) -> i32 {\n"
                                       "  %twice = arith.addi %a, %a : i32\n"
                                       "  %r = scf.if %c -> i32 {\n"
                                       "    %sum = arith.addi %twice, %a : i32\n"
                                       "    scf.yield %sum : i32\n"
                                       "  } else {\n    scf.yield %a : i32\n  }\n"
                                       "  return %r : i32\n}",
                                       "with=edges");
    const cJSON *sum = find_entry(answer, "ops", "name", "%sum");
    assert_string_equal(member_of(sum, "operands"), "['%twice','%a']");
    assert_string_equal(member_of(sum, "producers"), "[1,null]");
    assert_string_equal(member_of(sum, "results"), "['%sum']");
    assert_string_equal(member_of(sum, "parent"), "2");
    assert_string_equal(member_of(find_entry(answer, "ops", "name", "%r"), "number"), "2");
    assert_string_equal(member_of(find_entry(answer, "ops", "name", "%r"), "parent"), "null");
    assert_string_equal(member_of(answer, "outputs"),
                        "[{'index':0,'name':'%r','type':'i32','line':3}]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(select_takes_globs),
        cmocka_unit_test(a_name_that_looks_like_a_glob_selects_itself),
        cmocka_unit_test(bind_takes_a_list),
        cmocka_unit_test(a_mistyped_name_gets_a_suggestion),
        cmocka_unit_test(edges_give_operands_results_and_the_enclosing_op),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
