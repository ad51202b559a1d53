// The normal forms and proofs that real models need, as text in and text out.
#include "check.h"
#include "dim/node.h"

static Budget budget;
static Arena arena = {.budget = &budget};

// `known` is assumed everywhere, or with `is_local` taken as a fact; it may be NULL.
static const char *simplified(const char *known, bool is_local, const char *text) {
    const char *error = NULL;
    budget.limits = shaped_default_limits();
    arena_reset(&arena);
    DimTable *dims = dims_new(&arena);
    Cond condition = known ? cond_parse(dims, str_of(known), &error) : COND_TRUE;
    assert_null(error);
    if (is_local)
        dims_set_facts(dims, condition);
    else if (!dims_assume(dims, condition))
        return "contradiction";
    Buffer out = {&arena};
    const char *size_error = NULL;
    Dim dim = dim_parse(dims, str_of(text), &size_error);
    if (size_error)
        condition = cond_parse(dims, str_of(text), &error);
    if (error)
        return size_error;
    (size_error ? put_cond : put_dim)(&out, dims, size_error ? condition : dim);
    return buffer_str(&out).data;
}

#define becomes(text, result) assert_string_equal(simplified(NULL, false, text), result)
#define assuming(known, text, result) assert_string_equal(simplified(known, false, text), result)
#define given(known, text, result) assert_string_equal(simplified(known, true, text), result)

TEST(polynomials_have_one_form) {
    becomes("seq + past", "past + seq");
    becomes("(n + 1)*(n - 1) + 1", "n*n");
    becomes("seq*batch + batch*past", "batch*(past + seq)");
    becomes("x10 + x_1 + x2 + x + x1_0", "x + x1_0 + x2 + x10 + x_1");
    becomes("3 - n + 1", "4 - n");
    becomes("(h - 2)*(w - 2)*4", "4*(h - 2)*(w - 2)");
}

TEST(divisions_fold) {
    becomes("((h + 1)//2 + 1)//2", "(h + 3)//4");
    becomes("(h - 3)//2 + 1", "(h - 1)//2");
    becomes("(6*n + 4)//4", "3*n//2 + 1");
    becomes("batch*seq*768//(batch*64)", "12*seq");
    becomes("(b*h + b)*(w + 1)//(h + 1)", "b*(w + 1)");
    becomes("h + (7 - h % 7) % 7", "7*((h + 6)//7)");
    becomes("(h//4 + h//4 % 2)//2", "(h + 4)//8");
    becomes("h % 8 % 4", "h % 4");
    becomes("(m + 2*n)//n", "m//n + 2");
    becomes("-h//2", "-((h + 1)//2)");
}

TEST(piecewise_forms_fold) {
    becomes("min(past + seq, seq)", "seq");
    becomes("min(min(n, 512), 64)", "min(n, 64)");
    becomes("max(n//2, n)", "n");
    becomes("n if n < 8 else 8", "min(n, 8)");
    becomes("1 if n == -1 else n", "n");
    becomes("3 if n != 2 else m", "m if n == 2 else 3");
    becomes("bcast(n + 2, m)", "n + 2");
    becomes("bcast(n, m)", "bcast(n, m)");
}

TEST(lists_are_flat) {
    becomes("min(min(a, 9), min(b, c))", "min(a, b, c, 9)");
    becomes("max(a, b, c, d, a + 1, 3) - max(3, d, c, b, a + 1)", "0");
    becomes("bcast(a, bcast(b, bcast(a, c)))", "bcast(bcast(a, b), c)");
    becomes("bcast(a, b, c, d, e)", "bcast(bcast(bcast(bcast(a, b), c), d), e)");
    becomes("bcast(a, b, c, d, e, f, g, h, i, j, k)",
            "bcast(bcast(bcast(bcast(bcast(bcast(bcast(bcast(a, b), c), d), e), f), g), h), "
            "bcast(bcast(i, j), k))");
}

TEST(a_clamp_drops_those_inside_it) {
    becomes("max(max(t - 3, 0) - 3, 0)", "max(t - 6, 0)");
    becomes("max((max(t - 1, 0) - 1)//2, 0)", "max(t//2 - 1, 0)");
    becomes("min(min(a, 64) + b, 64)", "min(a + b, 64)");
    becomes("max(min(max(t - 3, 0), 9) - 1, 0)", "max(min(t - 3, 9) - 1, 0)");
    becomes("max(4 - min(t, 5), 0)", "max(4 - t, 0)");
    becomes("max(max(t - 3, 2) - 1, 0)", "max(t - 3, 2) - 1");
}

TEST(equal_symbols_share_what_is_known) {
    given("a == c and b == c", "a*d == b*d", "True");
    given("a == d and b == c and c == d and b >= 3", "a >= 2", "True");
    given("a == b and b <= c", "a <= c", "True");
    given("a == b and c == d", "a == d", "a == d");
}

TEST(a_size_that_grows_too_long_becomes_a_symbol_with_its_range) {
    DimTable *dims = dims_new(&arena);
    Dim size = 64;
    while (dim_or_stand_in(dims, size) == size)
        size =
            dim_min(dims, size, dim_fresh_symbol(dims, str_of("n"), ORIGIN_INPUT, 2, DIM_UNKNOWN));
    Dim symbol = dim_or_stand_in(dims, size);
    assert_true(dims_symbol_count(dims) > 200 && dims_have_outgrown(dims));
    assert_true(dim_has_kind(dims, symbol, DIM_SYMBOL));
    assert_int_equal(dim_or_stand_in(dims, size), symbol);
    assert_int_equal(dim_range(dims, symbol).min, 2);
    assert_int_equal(dim_range(dims, symbol).max, 64);
}

TEST(conditions_read_as_a_person_would_write_them) {
    becomes("(h - 3)//2 + 1 >= 1", "h >= 3");
    becomes("min(seq, 512) == seq", "seq <= 512");
    becomes("batch*seq != 0", "batch >= 1 and seq >= 1");
    becomes("vocab - k >= 0", "vocab >= k");
    given("b >= 1", "b*(h//4)*w == 4*b*((h + 15)//16)*n", "w*(h//4) == 4*n*((h + 15)//16)");
    becomes("2*(h//2) == h", "h % 2 == 0");
    becomes("n >= 3 and n < 4", "n == 3");
    becomes("n < 1", "n == 0");
    becomes("not (n == 1 or n == m)", "n != 1 and n != m");
}

TEST(the_prover_has_three_answers) {
    becomes("h % 7 < 7", "True");
    becomes("2*((h + 1)//2) >= h", "True");
    becomes("2*n == 2*m + 1", "False");
    becomes("n <= m", "n <= m");
    given("batch >= 1", "batch*seq >= seq", "True");
    given("k <= n and n <= m", "k <= m", "True");
    given("n == m", "(n + 1)//2 == (m + 1)//2", "True");
    given("h % 8 == 0", "h % 4 == 0", "True");
    given("n != m", "n == m", "False");
    given("b == 0 or h >= 5", "b == 0 or h >= 2", "True");
    given("b == 0 or h >= 2", "b == 0 or h >= 5", "b == 0 or h >= 5");
}

TEST(assumptions_rewrite_sizes) {
    assuming("h % 32 == 0", "32*(h//32)", "h");
    assuming("h % 32 == 0", "(h + 3)//4", "h//4");
    assuming("n == m", "max(n, m)", "n");
    assuming("total == past + seq", "total - seq", "past");
    assuming("4 <= n <= 7", "n//4", "1");
    assuming("n > 4 and n < 3", "n", "contradiction");
    assuming("a < b and b < c and c < a", "a", "contradiction");
    assuming("n % 4 == 0 and 1 <= n <= 3", "n", "contradiction");
}

TEST(a_division_keeps_its_guard) {
    becomes("a < c or a//b*b <= c + 9", "a < c or b*(a//b) <= c + 9");
}

TEST(mistakes_are_named) {
    becomes("n/2", "division is written `//`");
    becomes("(n + 1", "a `)` is missing");
    becomes("n +", "a number, a symbol or `(` is missing");
    becomes("lambda", "a Python keyword cannot name a symbol");
    becomes("4611686018427387904*n*4", "it overflows, divides by zero or is too long");
    becomes("n//0", "it overflows, divides by zero or is too long");
}

TEST(names_become_distinct_identifiers) {
    static const char *const names[][2] = {
        {"batch size", "batch_size"},
        {"batch_size", "batch_size_2"},
        {"2d", "_2d"},
        {"max", "max_"},
        {"höhe", "höhe"},
        {"a\"b", "a_b"},
    };
    DimTable *dims = dims_new(&arena);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Buffer out = {&arena};
        put_dim(&out, dims, dim_symbol(dims, str_of(names[i][0])));
        assert_string_equal(buffer_str(&out).data, names[i][1]);
    }
}

TEST(the_deepest_formula_can_be_read_back) {
    DimTable *dims = dims_new(&arena);
    int steps = 0;
    for (Dim size = dim_symbol(dims, str_of("h")); dim_is_known(size); steps++) {
        Buffer out = {&arena};
        put_dim(&out, dims, size);
        const char *error = NULL;
        assert_int_equal(dim_parse(dims, buffer_str(&out), &error), size);
        size = dim_add(dims, dim_mul(dims, 2, dim_floor_div(dims, size, 3)), 1);
    }
    assert_in_range(steps, 30, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(polynomials_have_one_form),
        cmocka_unit_test(divisions_fold),
        cmocka_unit_test(piecewise_forms_fold),
        cmocka_unit_test(lists_are_flat),
        cmocka_unit_test(a_clamp_drops_those_inside_it),
        cmocka_unit_test(equal_symbols_share_what_is_known),
        cmocka_unit_test(a_size_that_grows_too_long_becomes_a_symbol_with_its_range),
        cmocka_unit_test(conditions_read_as_a_person_would_write_them),
        cmocka_unit_test(the_prover_has_three_answers),
        cmocka_unit_test(assumptions_rewrite_sizes),
        cmocka_unit_test(a_division_keeps_its_guard),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(names_become_distinct_identifiers),
        cmocka_unit_test(the_deepest_formula_can_be_read_back),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
