// The expression target. Simplifying must keep the meaning: wherever the assumptions hold, an
// expression and the form that is printed for it come to the same number.
#include "fuzz.h"

#include <stdlib.h>

#undef COUNT_OF
#include "dim/dim.h"

enum { POINTS = 8 };

typedef struct Expression {
    Str text;
    ShapedBytes assumptions;
    bool is_condition;
} Expression;

static Dim parse(DimTable *dims, Str text, bool is_condition) {
    const char *error;
    return (is_condition ? cond_parse : dim_parse)(dims, text, &error);
}

static Cond next_assumption(DimTable *dims, ShapedBytes *lines) {
    ShapedBytes line = view_cut(lines, '\n');
    return parse(dims, (Str){line.data, line.size}, true);
}

// A table in which each symbol of `dims` stands for a number, so that parsing only calculates.
static DimTable *bind_symbols(Arena *arena, const DimTable *dims, uint64_t point) {
    static const int64_t sizes[] = {0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 16, 31, 64, 100, 513, 65536};
    DimTable *bound = dims_new(arena);
    for (int i = 0; i < dims_symbol_count(dims); i++) {
        point = (point + 1) * 0x9E3779B97F4A7C15U;
        Dim symbol = dim_symbol(bound, dims_symbol(dims, i)->name);
        dims_assume(bound, cond_eq(bound, symbol, sizes[point >> 60]));
    }
    return bound;
}

static void compare_at(DimTable *bound, const Expression *expression, Str printed) {
    for (ShapedBytes rest = expression->assumptions; rest.size;)
        if (next_assumption(bound, &rest) != COND_TRUE)
            return;
    Dim written = parse(bound, expression->text, expression->is_condition);
    Dim simplified = parse(bound, printed, expression->is_condition);
    insist(!dim_is_int(written) || !dim_is_int(simplified) || written == simplified,
           "simplifying keeps the meaning", (ShapedBytes){printed.data, printed.size});
}

static void simplify(Arena *arena, const Expression *expression) {
    DimTable *dims = dims_new(arena);
    for (ShapedBytes rest = expression->assumptions; rest.size;) {
        Cond assumed = next_assumption(dims, &rest);
        if (!dim_is_known(assumed) || !dims_assume(dims, assumed))
            return;
    }
    Dim dim = parse(dims, expression->text, expression->is_condition);
    if (!dim_is_known(dim))
        return;
    Buffer printed = {arena};
    if (expression->is_condition)
        put_cond(&printed, dims, dim);
    else
        put_dim(&printed, dims, dim_merge_terms(dims, dim));
    for (uint64_t point = 0; point < POINTS; point++)
        compare_at(bind_symbols(arena, dims, point), expression, buffer_str(&printed));
}

void fuzz_expression(ShapedBytes input) {
    static Budget budget;
    static Arena arena = {.budget = &budget};
    ShapedBytes line = exact_copy(view_cut(&input, '\n'));
    budget = (Budget){fuzz_limits};
    if (!setjmp(budget.escape)) {
        simplify(&arena, &(Expression){{line.data, line.size}, input, false});
        simplify(&arena, &(Expression){{line.data, line.size}, input, true});
    }
    arena_free(&arena);
    free((void *)line.data);
}
