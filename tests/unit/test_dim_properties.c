// Random expressions are built twice: as plain trees, and through the algebra. At every binding
// that meets the facts the two must agree, and so must the printed text when read back.
#include "check.h"
#include "dim/table.h"

#include <stdlib.h>

enum { MOST_SYMBOLS = 9, MOST_NODES = 600, MOST_KNOWN = 6, ROUNDS = 1500 };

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
    BROADCAST, // has no value unless its operands can broadcast
    CAN_BROADCAST,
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
    int symbols, largest; // bindings give each symbol the values from 0 to `largest`
} World;

static bool is_condition(const Tree *tree) {
    return tree->kind >= CAN_BROADCAST;
}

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
    if (earlier && !is_condition(earlier) && pick(world, 0, 5) == 0)
        return earlier;
    if (depth <= 0 || pick(world, 0, 6) == 0)
        return node(world, pick(world, 0, 2) ? (Tree){SYMBOL, pick(world, 0, world->symbols - 1)}
                                             : (Tree){NUMBER, pick(world, -4, 8)});
    Tree tree = {(Kind)pick(world, ADD, BROADCAST)};
    tree.a = random_size(world, depth - 1);
    bool is_by_number = tree.kind >= MUL && tree.kind <= TRUNC_MOD && pick(world, 0, 3);
    tree.b = is_by_number ? node(world, (Tree){NUMBER, pick(world, -2, 6)})
                          : random_size(world, depth - 1);
    tree.c = tree.kind == CHOICE ? random_condition(world, depth - 2) : NULL;
    return node(world, tree);
}

static const Tree *random_condition(World *world, int depth) {
    Tree tree = {(Kind)pick(world, CAN_BROADCAST, depth > 0 ? NOT : LT)};
    tree.a = tree.kind >= AND ? random_condition(world, depth - 1) : random_size(world, depth);
    tree.b = tree.kind >= AND ? random_condition(world, depth - 1) : random_size(world, depth - 1);
    return node(world, tree);
}

static const Tree *pair(World *world, Kind kind, const Tree *a, const Tree *b) {
    return node(world, (Tree){kind, 0, a, b});
}

static const Tree *number(World *world, int64_t min, int64_t max) {
    return node(world, (Tree){NUMBER, pick(world, min, max)});
}

static const Tree *symbol(World *world) {
    return node(world, (Tree){SYMBOL, pick(world, 0, world->symbols - 1)});
}

static const Tree *any_tree(World *world) {
    return pick(world, 0, 1) ? random_size(world, 3) : random_condition(world, 3);
}

// As a row of slices, pads and strides makes: each step is by a number or a symbol.
static const Tree *chain_of_clamps(World *world) {
    static const Kind steps[] = {MIN, MAX, MIN, MAX, MAX, ADD, SUB, SUB, MUL, FLOOR_DIV, TRUNC_DIV};
    const Tree *size = random_size(world, 1);
    for (int64_t left = pick(world, 2, 9); left > 0; left--) {
        Kind kind = steps[pick(world, 0, COUNT_OF(steps) - 1)];
        bool is_by_number = kind == FLOOR_DIV || kind == TRUNC_DIV || pick(world, 0, 4);
        size = pair(world, kind, size, is_by_number ? number(world, -3, 6) : symbol(world));
    }
    return size;
}

static const Tree *list_of(World *world, Kind kind, int64_t length) {
    if (length == 1)
        return pick(world, 0, 7) ? symbol(world) : random_size(world, 1);
    int64_t last = pick(world, 0, 2) ? 1 : pick(world, 1, length - 1);
    const Tree *before = list_of(world, kind, length - last);
    return pair(world, kind, before, list_of(world, kind, last));
}

// A long min, max or broadcast, alone or compared with one that may be a part of it.
static const Tree *long_list(World *world) {
    static const Kind kinds[] = {MIN, MAX, BCAST, BCAST, BROADCAST};
    Kind kind = kinds[pick(world, 0, COUNT_OF(kinds) - 1)];
    const Tree *list = list_of(world, kind, pick(world, 2, 14));
    const Tree *other = pick(world, 0, 1) ? list_of(world, kind, pick(world, 1, 4)) : list->a;
    return pick(world, 0, 1) ? list : pair(world, (Kind)pick(world, BROADCAST, LE), list, other);
}

// Few of all bindings meet many random facts, so these are of the kinds that graphs require.
static const Tree *plain_condition(World *world) {
    const Tree *a = symbol(world);
    switch (pick(world, 0, 5)) {
    case 0:
        return pair(world, LE, number(world, 1, 2), a);
    case 1:
        return pair(world, (Kind)pick(world, CAN_BROADCAST, LE), a, random_size(world, 1));
    default:
        return pair(world, EQ, a, symbol(world));
    }
}

static const Tree *small_question(World *world) {
    return pick(world, 0, 1) ? plain_condition(world) : random_condition(world, 1);
}

// False where it divides by zero, cannot broadcast, or grows large, anywhere.
static bool evaluate(const Tree *tree, const Dim *values, int64_t *out) {
    int64_t a = 0, b = 1, c = 0;
    if ((tree->a && !evaluate(tree->a, values, &a)) ||
        (tree->b && !evaluate(tree->b, values, &b)) ||
        (tree->c && !evaluate(tree->c, values, &c)) ||
        (tree->kind >= FLOOR_DIV && tree->kind <= TRUNC_MOD && b == 0))
        return false;
    bool fits = a == b || a == 1 || b == 1;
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
        [BROADCAST] = a == 1 ? b : a,
        [CAN_BROADCAST] = fits,
        [EQ] = a == b,
        [NE] = a != b,
        [LE] = a <= b,
        [LT] = a < b,
        [AND] = a && b,
        [OR] = a || b,
        [NOT] = !a,
    };
    *out = results[tree->kind];
    return llabs(*out) < 1000000 && (fits || tree->kind != BROADCAST);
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
        [BROADCAST] = dim_broadcast,
        [CAN_BROADCAST] = cond_can_broadcast,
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
    for (int i = 0; i < world->symbols; i++)
        dim_symbol(dims, (Str){&"abcdefghi"[i], 1});
    return dims;
}

static bool next_binding(const World *world, Dim *values) {
    for (int i = 0; i < world->symbols; values[i++] = 0)
        if (++values[i] <= world->largest)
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
    (is_condition(tree) ? put_cond : put_dim)(&text, world->dims, dim);
    DimTable *fresh = new_table(world);
    const char *error = NULL;
    Dim reread = (is_condition(tree) ? cond_parse : dim_parse)(fresh, buffer_str(&text), &error);
    if (error && !strstr(error, "too long"))
        fail_msg("%s: %s", text.data, error);
    Range range = dim_range(world->dims, dim);
    Dim values[MOST_SYMBOLS] = {0};
    int compared = 0;
    do {
        int64_t truth;
        if (!holds(facts, count, values) || !evaluate(tree, values, &truth))
            continue;
        Dim got = dim_evaluate(world->dims, dim, values, world->symbols);
        Dim again = error ? got : dim_evaluate(fresh, reread, values, world->symbols);
        if (got != truth || again != truth || truth < range.min || truth > range.max)
            fail_msg("%s at %d, %d, %d, ... is %lld, reread %lld, range [%lld, %lld], but should "
                     "be %lld",
                     text.data, (int)values[0], (int)values[1], (int)values[2], (long long)got,
                     (long long)again, (long long)range.min, (long long)range.max,
                     (long long)truth);
        compared++;
    } while (next_binding(world, values));
    return compared;
}

typedef enum Knowledge { NOTHING, FACTS, ASSUMPTIONS } Knowledge;

typedef struct Family {
    const Tree *(*make)(World *world);
    const Tree *(*make_fact)(World *world);
    int most_facts, symbols, largest;
    int rarity; // a family with many bindings runs one round in so many
} Family;

static const Tree *random_fact(World *world) {
    if (pick(world, 0, 4))
        return random_condition(world, (int)pick(world, 0, 2));
    const Tree *size = random_size(world, 0), *rest = pair(world, MOD, size, number(world, 2, 4));
    return pair(world, EQ, rest, number(world, 0, 0));
}

static int check_round(World *world, const Family *family) {
    DimTable *dims = world->dims;
    const Tree *facts[MOST_KNOWN];
    Knowledge knowledge = (Knowledge)pick(world, NOTHING, ASSUMPTIONS);
    int count = knowledge == NOTHING ? 0 : (int)pick(world, 1, family->most_facts);
    for (int i = 0; i < count; i++) {
        facts[i] = family->make_fact(world);
        Cond fact = build(dims, facts[i]);
        if (knowledge == FACTS)
            dims_set_facts(dims, facts_union(dims, dims_facts(dims), fact));
        else if (!dims_assume(dims, fact))
            return compare_everywhere(world, facts[i], COND_FALSE, facts, i);
    }
    const Tree *tree = family->make(world);
    // Running out of effort at any point may make a result longer, but not wrong.
    bool is_starved = pick(world, 0, 3) == 0;
    if (is_starved) {
        begin_question(dims, 0, 0);
        dims->effort.left = pick(world, 0, 600);
    }
    Dim dim = build(dims, tree);
    if (pick(world, 0, 1))
        dim = dim_simplify(dims, dim);
    if (!is_condition(tree) && pick(world, 0, 1))
        dim = dim_prune_cases(dims, dim_merge_terms(dims, dim));
    if (is_starved)
        end_question(dims);
    return dim_is_known(dim) ? compare_everywhere(world, tree, dim, facts, count) : 0;
}

// All of a list of conditions hold just where all that are left of it do.
static int check_dropping(World *world, const Family *family) {
    const Tree *trees[MOST_KNOWN];
    Cond conditions[MOST_KNOWN];
    for (int i = 0; i < MOST_KNOWN; i++) {
        trees[i] = family->make(world);
        conditions[i] = build(world->dims, trees[i]);
    }
    conds_drop_implied(world->dims, conditions, MOST_KNOWN);
    Dim values[MOST_SYMBOLS] = {0};
    int compared = 0;
    do {
        bool has_value = true, all_hold = true;
        for (int64_t i = 0, truth; i < MOST_KNOWN; i++) {
            has_value &= evaluate(trees[i], values, &truth) && dim_is_known(conditions[i]);
            all_hold &= dim_evaluate(world->dims, conditions[i], values, world->symbols) == 1;
        }
        assert_true(!has_value || all_hold == holds(trees, MOST_KNOWN, values));
        compared += has_value;
    } while (next_binding(world, values));
    return compared;
}

// SHAPED_ROUNDS asks for a longer run.
static void check_rounds(int (*check)(World *, const Family *), Family family) {
    static World world;
    const char *asked = getenv("SHAPED_ROUNDS");
    world = (World){.budget.limits = shaped_default_limits(),
                    .arena.budget = &world.budget,
                    .symbols = family.symbols,
                    .largest = family.largest};
    if (setjmp(world.budget.escape)) {
        fail_msg("%s", world.budget.message);
        return;
    }
    long rounds = (asked ? strtol(asked, NULL, 10) : ROUNDS) * 6 / family.rarity, compared = 0;
    for (long round = 0; round < rounds; round++) {
        arena_reset(&world.arena);
        world.budget.work = world.budget.next_check = 0;
        world.random = (uint64_t)round;
        world.count = 0;
        world.dims = new_table(&world);
        compared += check(&world, &family) > 0;
    }
    arena_free(&world.arena);
    assert_true(compared > rounds / 2);
}

TEST(simplifying_keeps_the_value) {
    check_rounds(check_round,
                 (Family){any_tree, random_fact, 3, .symbols = 3, .largest = 9, .rarity = 1});
}

TEST(dropping_clamps_keeps_the_value) {
    check_rounds(check_round, (Family){chain_of_clamps, random_fact, 2, .symbols = 2, .largest = 14,
                                       .rarity = 2});
}

TEST(flattening_lists_keeps_the_value) {
    check_rounds(check_round,
                 (Family){long_list, plain_condition, 3, .symbols = 4, .largest = 3, .rarity = 4});
    check_rounds(check_round, (Family){long_list, plain_condition, 6, .symbols = 9, .largest = 2,
                                       .rarity = 200});
}

TEST(equal_symbols_prove_only_what_follows_from_them) {
    check_rounds(check_round, (Family){small_question, plain_condition, 6, .symbols = 5,
                                       .largest = 3, .rarity = 4});
}

TEST(dropping_implied_conditions_keeps_what_they_say) {
    check_rounds(check_dropping,
                 (Family){plain_condition, .symbols = 4, .largest = 3, .rarity = 12});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simplifying_keeps_the_value),
        cmocka_unit_test(dropping_clamps_keeps_the_value),
        cmocka_unit_test(flattening_lists_keeps_the_value),
        cmocka_unit_test(equal_symbols_prove_only_what_follows_from_them),
        cmocka_unit_test(dropping_implied_conditions_keeps_what_they_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
