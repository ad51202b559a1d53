// What --value gives an input, and input axes that a file names by a formula.
#include "check.h"

#define FILL "s: i64[2]; y = ConstantOfShape(s)"
#define CHOOSE                                                                                     \
    "c: i1[]; a: i64[1] = [2]; b: i64[1] = [3]; s = Where(c, a, b); y = ConstantOfShape(s)"

TEST(a_boolean_input_takes_true_and_false) {
    assert_type(analyze_ops(CHOOSE, "value=c=true"), "y", "f32[2]");
    assert_type(analyze_ops(CHOOSE, "value=c=False"), "y", "f32[3]");
    assert_type(analyze_ops(CHOOSE, "value=c=0"), "y", "f32[3]");
    assert_string_equal(member_of(analyze_ops(CHOOSE, "value=c=false"), "symbols"), "[]");
}

TEST(a_vector_input_takes_a_list) {
    assert_type(analyze_ops(FILL, "value=s=h, min(w, 4)"), "y", "f32[h, min(w, 4)]");
    assert_type(analyze_ops(FILL, "value=s=[h, w]; bind=w=3"), "y", "f32[h, 3]");
    assert_type(analyze_ops("s: i64[r]; y = ConstantOfShape(s)", "value=s=2,n,4"), "y",
                "f32[2, n, 4]");
    const char *graph = "{'inputs':[{'name':'s','dtype':'i64','shape':[2]}]}";
    assert_contains(refusal(SHAPED_FORMAT_JSON, graph, "value=s=3", SHAPED_USAGE),
                    "it has 2 elements, and the option gives 1");
}

static const char *const masked =
    "{'opsets':{'onnx':21},'symbols':[{'name':'m','declared':'past + 1'}],'inputs':["
    "{'name':'old','dtype':'f32','shape':['past']},{'name':'new','dtype':'f32','shape':['seq']},"
    "{'name':'mask','dtype':'f32','shape':[1,'m']}],'ops':["
    "{'op':'onnx.Concat','inputs':['old','new'],'outputs':['keys'],'attrs':{'axis':0}},"
    "{'op':'onnx.Add','inputs':['mask','keys'],'outputs':['apart']},"
    "{'op':'onnx.MatMul','inputs':['mask','keys'],'outputs':['dot']},"
    "{'op':'onnx.Mul','inputs':['dot','keys'],'outputs':['scaled']},"
    "{'op':'onnx.Add','inputs':['mask','scaled'],'outputs':['after']}]}";

TEST(a_declared_formula_gives_way_to_what_an_op_required) {
    const cJSON *answer = analyze_json(masked, NULL);
    assert_string_equal(member_of(find_entry(answer, "symbols", "name", "m"), "declared"),
                        "'past + 1'");
    assert_type(answer, "after", "f32[1, past + seq]");
    assert_verdict(answer, "after", "always");
    assert_contains(verdict_of(answer, "apart"), "when");
}

TEST(indices_from_rows_and_columns_require_a_long_enough_mask) {
    const cJSON *answer = analyze_ops(
        "rows: i64[]; columns: i64[]; flat: f32[total]; zero: i64[] = 0; one: i64[] = 1;"
        "last: i64[1] = [1]; r = Range(zero, rows, one); c = Range(zero, columns, one);"
        "tall = Unsqueeze(r, last); at = Add(tall, c); y = Gather(flat, at)",
        "value=rows=2; value=columns=n; assume=n >= 1");
    assert_requires(answer, "total > n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_boolean_input_takes_true_and_false),
        cmocka_unit_test(a_vector_input_takes_a_list),
        cmocka_unit_test(a_declared_formula_gives_way_to_what_an_op_required),
        cmocka_unit_test(indices_from_rows_and_columns_require_a_long_enough_mask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
