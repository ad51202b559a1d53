// Regions with several blocks, as `--convert-scf-to-cf` leaves them.
#include "check.h"

#define T "tensor<?xf32>"
#define FUNCTION(blocks)                                                                           \
    "func.func @main(%a: " T ", %b: " T ", %c: i1) -> " T " {\n"                                   \
    "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index\n"                          \
    "%four = arith.constant 4 : index\n%n = tensor.dim %a, %zero : " T "\n"                        \
    "%is_one = arith.cmpi eq, %n, %one : index\n" blocks "\n}"
#define DIAMOND(condition)                                                                         \
    FUNCTION("cf.cond_br " condition ", ^yes, ^no\n^no:\ncf.br ^end(%a : " T ")\n"                 \
             "^yes:\ncf.br ^end(%b : " T ")\n^end(%r: " T "):\nreturn %r : " T)
#define LOOP(body)                                                                                 \
    FUNCTION("cf.br ^head(%one, %a : index, " T ")\n^head(%i: index, %x: " T "):\n"                \
             "%more = arith.cmpi slt, %i, %n : index\ncf.cond_br %more, ^body, ^end\n"             \
             "^body:\n%tile = tensor.empty(%i) : " T "\n" body "\n"                                \
             "^end:\n%sum = arith.addf %x, %b : " T "\nreturn %sum : " T)
#define BACK(index, tensor) "cf.br ^head(" index ", " tensor " : index, " T ")"
#define ADD "%j = arith.addi %i, %four : index\n"

TEST(a_join_chooses_by_the_branch_that_dominates_it) {
    assert_type(analyze_mlir(DIAMOND("%is_one"), NULL), "%r", "f32[b_0 if a_0 == 1 else a_0]");
    assert_type(analyze_mlir(DIAMOND("%is_one"), "bind=a_0=1"), "%r", "f32[b_0]");
    assert_type(analyze_mlir(DIAMOND("%c"), NULL), "%r", "f32[?]");
}

TEST(a_switch_is_not_read_as_a_branch_on_its_flag) {
    const char *text = FUNCTION("cf.switch %is_one : i1, [default: ^end(%a : " T
                                "), 1: ^end(%b : " T ")]\n^end(%r: " T "):\nreturn %r : " T);
    assert_type(analyze_mlir(text, NULL), "%r", "f32[?]");
}

TEST(a_loop_keeps_its_invariant_sizes_and_counts_its_trips) {
    const cJSON *answer = analyze_mlir(LOOP(ADD BACK("%j", "%x")), NULL);
    assert_type(answer, "%tile", "f32[4*trip0 + 1]");
    assert_type(answer, "%x", "f32[a_0]");
    assert_requires(answer, "a_0 == b_0");
    assert_string_equal(member_of(find_entry(answer, "outputs", "name", "%sum"), "shape"),
                        "['a_0']");
}

TEST(what_a_back_edge_changes_is_widened) {
    const cJSON *answer = analyze_mlir(LOOP(ADD BACK("%j", "%tile")), NULL);
    assert_type(answer, "%x", "f32[carried0]");
    assert_requires(answer, "");
    answer = analyze_mlir(LOOP("%j = arith.muli %i, %four : index\n" BACK("%j", "%x")), NULL);
    assert_type(answer, "%tile", "f32[empty0]");
    answer = analyze_mlir(LOOP(ADD "cf.cond_br %c, ^head(%j, %x : index, " T "), ^stay\n"
                                   "^stay:\n" BACK("%i", "%x")),
                          NULL);
    assert_type(answer, "%tile", "f32[empty0]");
}

TEST(a_loop_with_two_entries_keeps_its_written_types) {
    const char *text =
        FUNCTION("cf.cond_br %c, ^p(%a : " T "), ^q(%b : " T ")\n^p(%x: " T "):\n"
                 "cf.cond_br %c, ^q(%x : " T "), ^end\n^q(%y: " T "):\ncf.br ^p(%y : " T ")\n"
                 "^end:\nreturn %x : " T);
    assert_type(analyze_mlir(text, NULL), "%x", "f32[?]");
}

TEST(a_block_that_may_be_avoided_requires_only_under_its_condition) {
    const char *text = FUNCTION("cf.cond_br %is_one, ^yes, ^end\n^yes:\n%s = arith.addf %a, %b : " T
                                "\ncf.br ^end\n^end:\nreturn %a : " T);
    assert_requires(analyze_mlir(text, NULL), "a_0 != 1 or b_0 == 1");
    assert_diagnostics(analyze_mlir(text, "input=a=2; input=b=3"), "");
}

#define FOUR_TRIPS(n, next)                                                                        \
    "^head" #n "(%i" #n ": index, %x" #n ": " T "):\n%more" #n " = arith.cmpi slt, %i" #n          \
    ", %four : index\ncf.cond_br %more" #n ", ^body" #n ", ^head" #next "(%zero, %x" #n            \
    " : index, " T ")\n^body" #n ":\n%j" #n " = arith.addi %i" #n ", %one : index\ncf.br ^head" #n \
    "(%j" #n ", %x" #n " : index, " T ")\n"

// No loop is left on its first trip, which is all that the first try sees.
TEST(loops_in_a_row_need_no_try_each) {
    const char *text =
        FUNCTION("cf.br ^head1(%zero, %a : index, " T ")\n" FOUR_TRIPS(1, 2) FOUR_TRIPS(2, 3)
                     FOUR_TRIPS(3, 4) FOUR_TRIPS(4, 5) FOUR_TRIPS(5, 6) FOUR_TRIPS(6, 7)
                         FOUR_TRIPS(7, 8) "^head8(%i: index, %r: " T "):\nreturn %r : " T);
    assert_type(analyze_mlir(text, NULL), "%r", "f32[a_0]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_join_chooses_by_the_branch_that_dominates_it),
        cmocka_unit_test(a_switch_is_not_read_as_a_branch_on_its_flag),
        cmocka_unit_test(a_loop_keeps_its_invariant_sizes_and_counts_its_trips),
        cmocka_unit_test(what_a_back_edge_changes_is_widened),
        cmocka_unit_test(a_loop_with_two_entries_keeps_its_written_types),
        cmocka_unit_test(a_block_that_may_be_avoided_requires_only_under_its_condition),
        cmocka_unit_test(loops_in_a_row_need_no_try_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
