// Shardy: one device's piece in a manual computation, and where a sharding is written.
#include "check.h"

#include <stdio.h>

static const cJSON *analyze_manual(const char *mesh, const char *piece, const char *options) {
    char text[1024];
    snprintf(text, sizeof text,
             "%s\n"
             "func.func @main(%%x: tensor<?x?xf32>) {\n"
             "  %%y = sdy.manual_computation(%%x) in_shardings=[<@m, [{\"a\", \"b\"}, {}]>]\n"
             "      out_shardings=[<@m, [{}, {\"a\"}]>] manual_axes={\"a\"} (%%p: %s) {\n"
             "    sdy.return %%p : %s\n"
             "  } : (tensor<?x?xf32>) -> tensor<?x?xf32>\n"
             "  return\n"
             "}\n",
             mesh, piece, piece);
    return analyze_mlir(text, options);
}

#define MESH "sdy.mesh @m = <[\"a\"=4, \"b\"=2]>"
#define OPEN "tensor<?x?xf32>"

TEST(only_manual_axes_cut_a_piece_and_must_divide) {
    const cJSON *answer = analyze_manual(MESH, OPEN, "input=x=n,m");
    assert_type(answer, "%p", "f32[n//4, m]");
    assert_type(answer, "%y", "f32[n//4, 4*m]");
    assert_requires(answer, "n % 4 == 0");
    assert_verdict(answer, "%y", "when n % 4 == 0");
    assert_string_equal(value_member(answer, "%p", "device_shape"), "['(n + 4)//8','m']");
    assert_diagnostics(analyze_manual(MESH, OPEN, "input=x=6,m"), "error[shape-mismatch] %y");
}

TEST(a_size_that_the_body_writes_is_required) {
    assert_requires(analyze_manual(MESH, "tensor<?x3xf32>", "input=x=4*n,m"), "m == 3");
}

TEST(a_mesh_that_is_missing_or_ambiguous_gives_no_size) {
    const char *const meshes[] = {"",
                                  MESH "\n// -----\nsdy.mesh @m = <[\"a\"=2, \"b\"=2]>\n// -----"};
    for (size_t i = 0; i < 2; i++) {
        const cJSON *answer = analyze_manual(meshes[i], OPEN, "input=x=n,m");
        assert_type(answer, "%p", "f32[?, m]");
        assert_requires(answer, "");
        assert_verdict(answer, "%y", "never");
    }
}

TEST(known_values_pass_through_a_constraint_which_requires_nothing) {
    const cJSON *answer = analyze_mlir(
        MESH "\nfunc.func @main(%n: tensor<1xi32>) {\n"
             "  %s = sdy.sharding_constraint %n <@m, [{}]> : tensor<1xi32>\n"
             "  %i = stablehlo.dynamic_iota %s, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>\n"
             "  %r = sdy.reshard %i <@m, [{\"a\"}]> : tensor<?xi32>\n"
             "  return\n}\n",
        "value=n=n");
    assert_type(answer, "%r", "i32[n]");
    assert_string_equal(value_member(answer, "%r", "device_shape"), "['(n + 3)//4']");
    assert_requires(answer, "");
}

TEST(each_written_sharding_gives_a_device_shape) {
    static const char *const shapes[][2] = {{"%a", "[4,10]"},         {"%uneven", "[8,3]"},
                                            {"%open", "[null,null]"}, {"%inline", "[2,10]"},
                                            {"%barrier", ""},         {"%sum", "[16,5]"},
                                            {"%named", "[2,10]"},     {"%piece", "[2,10]"},
                                            {"%moved", "[16,2]"},     {"%permuted", "[8,2]"}};
    const cJSON *answer = analyze_file("tests/stored/sharded_forms.mlir", NULL);
    assert_diagnostics(answer, "");
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        assert_string_equal(value_member(answer, shapes[i][0], "device_shape"), shapes[i][1]);
    assert_verdict(answer, "%gathered", "never");
}

#define RETURNING(attributes)                                                                      \
    MESH "\nfunc.func @main(%x: tensor<?xf32> {sdy.sharding = #sdy.sharding<@m, [{\"b\"}]>})\n"    \
         "  -> (tensor<?xf32> {" attributes "sdy.sharding = #sdy.sharding<@m, [{\"a\"}]>},\n"      \
         "      tensor<?xf32> {sdy.sharding = #sdy.sharding<@m, [{}]>}) {\n"                       \
         "  %y = stablehlo.abs %x : tensor<?xf32>\n"                                               \
         "  return %y, %x : tensor<?xf32>, tensor<?xf32>\n}"

TEST(a_result_has_a_device_shape) {
    const cJSON *answer = analyze_mlir(RETURNING(""), "input=x=4*n");
    assert_string_equal(value_member(answer, "%y", "device_shape"), "['n']");
    assert_string_equal(value_member(answer, "%x", "device_shape"), "['2*n']");
    assert_string_equal(member_of(find_entry(answer, "outputs", "name", "%x"), "device_shape"),
                        "['4*n']");
}

TEST(only_jax_needs_arguments_and_results_to_divide) {
    static const char from_jax[] = RETURNING("jax.result_info = \"result\", ");
    assert_requires(analyze_mlir(RETURNING(""), "input=x=n"), "");
    assert_requires(analyze_mlir(from_jax, "input=x=2*n"), "n % 2 == 0");
    assert_contains(diagnostics_of(analyze_mlir(from_jax, "input=x=6")), "error[shape-mismatch]");
}

TEST(an_invalid_sharding_is_an_error) {
    static const char *const cases[][2] = {
        {"sdy.reshard %x <@m, [{\"a\":(1)2}, {\"a\":(2)2}]>", ""},
        {"sdy.reshard %x <@m, [{\"a\"}, {\"a\":(2)2}]>", "error[invalid-op] %y"},
        {"sdy.reshard %x <@m, [{\"a\":(2)4}, {}]>", "error[invalid-op] %y"},
        {"sdy.reshard %x <@m, [{\"c\"}, {}]>", "error[invalid-op] %y"},
        {"sdy.reshard %x <@other, [{}, {}]>", "error[invalid-op] %y"},
        {"stablehlo.abs %x {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}]>]>}",
         "error[invalid-op] %y"},
        {"sdy.all_gather [{\"a\"}, {}] %x out_sharding=<@m, [{}, {}]>", ""},
        {"sdy.all_gather [{}, {\"a\"}] %x out_sharding=<@m, [{}, {}]>", "error[invalid-op] %y"},
        {"sdy.all_slice [{\"b\"}] %x out_sharding=<@m, [{\"a\"}, {}]>", "error[rank-mismatch] %y"},
        {"sdy.all_to_all [{\"a\"}: 0->1] %x out_sharding=<@m, [{}, {\"a\"}]>", ""},
        {"sdy.collective_permute %x out_sharding=<@m, [{\"b\"}, {}]>", "error[shape-mismatch] %y"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[512];
        snprintf(text, sizeof text,
                 MESH "\nfunc.func @main(%%x: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, "
                      "[{\"a\"}, {}]>}) {\n%%y = %s : tensor<8x8xf32>\nreturn\n}",
                 cases[i][0]);
        assert_diagnostics(analyze_mlir(text, NULL), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_manual_axes_cut_a_piece_and_must_divide),
        cmocka_unit_test(a_size_that_the_body_writes_is_required),
        cmocka_unit_test(a_mesh_that_is_missing_or_ambiguous_gives_no_size),
        cmocka_unit_test(known_values_pass_through_a_constraint_which_requires_nothing),
        cmocka_unit_test(each_written_sharding_gives_a_device_shape),
        cmocka_unit_test(a_result_has_a_device_shape),
        cmocka_unit_test(only_jax_needs_arguments_and_results_to_divide),
        cmocka_unit_test(an_invalid_sharding_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
