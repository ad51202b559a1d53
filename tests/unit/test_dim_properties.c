// Random expressions are built twice: as plain trees, and through the algebra. At every binding
// that meets the facts the two must agree, and so must the printed text when read back.
#include "check.h"
#include "dim/node.h"

#include <stdlib.h>

enum { SYMBOLS = 3, MOST_NODES = 400, LARGEST = 9, ROUNDS = 4000 };

typedef enum Kind {
    NUMBER,
    SYMBOL,
    ADD,
    SUB,
    MUL,
    FLOOR_DIV,
    CEIL_DIV,
    TRUNC_DIV,
    MOD,
    TRUNC_MOD,
    MIN,
    MAX,
    BCAST,
    CHOICE,
    EQ,
    NE,
    LE,
    LT,
    AND,
    OR,
    NOT,
} Kind;

typedef struct Tree {
    Kind kind;
    int64_t number;
    const struct Tree *a, *b, *c;
} Tree;

typedef struct World {
    Budget budget;
    Arena arena;
    DimTable *dims;
    uint64_t random;
    Tree nodes[MOST_NODES];
    int count;
} World;

static int64_t pick(World *world, int64_t min, int64_t max) {
    return random_between(&world->random, min, max);
}

static const Tree *node(World *world, Tree tree) {
    assert_true(world->count < MOST_NODES);
    world->nodes[world->count] = tree;
    return &world->nodes[world->count++];
}

static const Tree *random_condition(World *world, int depth);

// Parts are often used again, since that is what the algebra can simplify.
static const Tree *random_size(World *world, int depth) {
    const Tree *earlier = world->count ? &world->nodes[pick(world, 0, world->count - 1)] : NULL;
    if (earlier && earlier->kind < EQ && pick(world, 0, 5) == 0)
        return earlier;
    if (depth <= 0 || pick(world, 0, 6) == 0)
        return node(world, pick(world, 0, 2) ? (Tree){SYMBOL, pick(world, 0, SYMBOLS - 1)}
                                             : (Tree){NUMBER, pick(world, -4, 8)});
    Tree tree = {(Kind)pick(world, ADD, CHOICE)};
    tree.a = random_size(world, depth - 1);
    bool is_by_number = tree.kind >= MUL && tree.kind <= TRUNC_MOD && pick(world, 0, 3);
    tree.b = is_by_number ? node(world, (Tree){NUMBER, pick(world, -2, 6)})
                          : random_size(world, depth - 1);
    tree.c = tree.kind == CHOICE ? random_condition(world, depth - 2) : NULL;
    return node(world, tree);
}

static const Tree *random_condition(World *world, int depth) {
    Tree tree = {(Kind)pick(world, EQ, depth > 0 ? NOT : LT)};
    tree.a = tree.kind >= AND ? random_condition(world, depth - 1) : random_size(world, depth);
    tree.b = tree.kind >= AND ? random_condition(world, depth - 1) : random_size(world, depth - 1);
    return node(world, tree);
}

// False where it divides by zero, or grows large, anywhere.
static bool evaluate(const Tree *tree, const Dim *values, int64_t *out) {
    int64_t a = 0, b = 1, c = 0;
    if ((tree->a && !evaluate(tree->a, values, &a)) ||
        (tree->b && !evaluate(tree->b, values, &b)) ||
        (tree->c && !evaluate(tree->c, values, &c)) ||
        (tree->kind >= FLOOR_DIV && tree->kind <= TRUNC_MOD && b == 0))
        return false;
    int64_t by = b ? b : 1, down = a / by - (a % by != 0 && (a < 0) != (by < 0));
    const int64_t results[] = {
        [NUMBER] = tree->number,
        [SYMBOL] = tree->kind == SYMBOL ? values[tree->number] : 0,
        [ADD] = a + b,
        [SUB] = a - b,
        [MUL] = a * b,
        [FLOOR_DIV] = down,
        [CEIL_DIV] = down + (a % by != 0),
        [TRUNC_DIV] = a / by,
        [MOD] = a - b * down,
        [TRUNC_MOD] = a % by,
        [MIN] = a < b ? a : b,
        [MAX] = a > b ? a : b,
        [BCAST] = a == 1 ? b : a,
        [CHOICE] = c ? a : b,
        [EQ] = a == b,
        [NE] = a != b,
        [LE] = a <= b,
        [LT] = a < b,
        [AND] = a && b,
        [OR] = a || b,
        [NOT] = !a,
    };
    *out = results[tree->kind];
    return llabs(*out) < 1000000;
}

static Dim build(DimTable *dims, const Tree *tree) {
    static Dim (*const builders[])(DimTable *, Dim, Dim) = {
        [ADD] = dim_add,
        [SUB] = dim_sub,
        [MUL] = dim_mul,
        [FLOOR_DIV] = dim_floor_div,
        [CEIL_DIV] = dim_ceil_div,
        [TRUNC_DIV] = dim_trunc_div,
        [MOD] = dim_mod,
        [TRUNC_MOD] = dim_trunc_mod,
        [MIN] = dim_min,
        [MAX] = dim_max,
        [BCAST] = dim_bcast,
        [EQ] = cond_eq,
        [NE] = cond_ne,
        [LE] = cond_le,
        [LT] = cond_lt,
        [AND] = cond_and,
        [OR] = cond_or,
    };
    if (tree->kind <= SYMBOL)
        return tree->kind == NUMBER ? tree->number
                                    : dim_symbol(dims, dims_symbol(dims, (int)tree->number)->name);
    Dim a = build(dims, tree->a), b = build(dims, tree->b);
    if (tree->kind == CHOICE)
        return dim_choice(dims, build(dims, tree->c), a, b);
    return tree->kind == NOT ? cond_not(dims, a) : builders[tree->kind](dims, a, b);
}

static DimTable *new_table(World *world) {
    DimTable *dims = dims_new(&world->arena);
    for (int i = 0; i < SYMBOLS; i++)
        dim_symbol(dims, (Str){&"abc"[i], 1});
    return dims;
}

static bool next_binding(Dim *values) {
    for (int i = 0; i < SYMBOLS; values[i++] = 0)
        if (++values[i] <= LARGEST)
            return true;
    return false;
}

static bool holds(const Tree *const *facts, int count, const Dim *values) {
    for (int64_t i = 0, truth = 0; i < count; i++)
        if (!evaluate(facts[i], values, &truth) || !truth)
            return false;
    return true;
}

// Returns at how many bindings they were compared.
static int compare_everywhere(World *world, const Tree *tree, Dim dim, const Tree *const *facts,
                              int count) {
    Buffer text = {&world->arena};
    (tree->kind >= EQ ? put_cond : put_dim)(&text, world->dims, dim);
    DimTable *fresh = new_table(world);
    const char *error = NULL;
    Dim reread = (tree->kind >= EQ ? cond_parse : dim_parse)(fresh, buffer_str(&text), &error);
    if (error && !strstr(error, "too long"))
        fail_msg("%s: %s", text.data, error);
    Range range = dim_range(world->dims, dim);
    Dim values[SYMBOLS] = {0};
    int compared = 0;
    do {
        int64_t truth;
        if (!holds(facts, count, values) || !evaluate(tree, values, &truth))
            continue;
        Dim got = dim_evaluate(world->dims, dim, values, SYMBOLS);
        Dim again = error ? got : dim_evaluate(fresh, reread, values, SYMBOLS);
        if (got != truth || again != truth || truth < range.min || truth > range.max)
            fail_msg(
                "%s at %d, %d, %d is %lld, reread %lld, range [%lld, %lld], but should be %lld",
                text.data, (int)values[0], (int)values[1], (int)values[2], (long long)got,
                (long long)again, (long long)range.min, (long long)range.max, (long long)truth);
        compared++;
    } while (next_binding(values));
    return compared;
}

typedef enum Knowledge { NOTHING, FACTS, ASSUMPTIONS } Knowledge;

static const Tree *random_fact(World *world) {
    if (pick(world, 0, 4))
        return random_condition(world, (int)pick(world, 0, 2));
    const Tree *symbol = random_size(world, 0),
               *divisor = node(world, (Tree){NUMBER, pick(world, 2, 4)});
    const Tree *rest = node(world, (Tree){MOD, 0, symbol, divisor});
    return node(world, (Tree){EQ, 0, rest, node(world, (Tree){NUMBER, 0})});
}

static int check_round(World *world, Knowledge knowledge) {
    const Tree *facts[3];
    int count = knowledge == NOTHING ? 0 : (int)pick(world, 1, 3);
    for (int i = 0; i < count; i++) {
        facts[i] = random_fact(world);
        Cond fact = build(world->dims, facts[i]);
        if (knowledge == FACTS)
            dims_set_facts(world->dims, facts_union(world->dims, dims_facts(world->dims), fact));
        else if (!dims_assume(world->dims, fact))
            return compare_everywhere(world, facts[i], COND_FALSE, facts, i);
    }
    const Tree *tree = pick(world, 0, 1) ? random_size(world, 3) : random_condition(world, 3);
    Dim dim = build(world->dims, tree);
    if (pick(world, 0, 1))
        dim = dim_simplify(world->dims, dim);
    if (tree->kind < EQ && pick(world, 0, 1))
        dim = dim_settle_cases(world->dims, dim_merge_terms(world->dims, dim));
    return dim_is_known(dim) ? compare_everywhere(world, tree, dim, facts, count) : 0;
}

// SHAPED_ROUNDS asks for a longer run.
static void check_rounds(Knowledge knowledge) {
    static World world;
    const char *asked = getenv("SHAPED_ROUNDS");
    world = (World){.budget.limits = shaped_default_limits(), .arena.budget = &world.budget};
    if (setjmp(world.budget.escape)) {
        fail_msg("%s", world.budget.message);
        return;
    }
    long rounds = asked ? strtol(asked, NULL, 10) : ROUNDS, compared = 0;
    for (long round = 0; round < rounds; round++) {
        arena_reset(&world.arena);
        world.budget.work = world.budget.next_check = 0;
        world.random = 3 * (uint64_t)round + knowledge;
        world.count = 0;
        world.dims = new_table(&world);
        compared += check_round(&world, knowledge) > 0;
    }
    arena_free(&world.arena);
    assert_true(compared > rounds / 2);
}

TEST(simplifying_keeps_the_value) {
    check_rounds(NOTHING);
}

TEST(facts_prove_only_what_follows_from_them) {
    check_rounds(FACTS);
}

TEST(assumptions_prove_only_what_follows_from_them) {
    check_rounds(ASSUMPTIONS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simplifying_keeps_the_value),
        cmocka_unit_test(facts_prove_only_what_follows_from_them),
        cmocka_unit_test(assumptions_prove_only_what_follows_from_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
