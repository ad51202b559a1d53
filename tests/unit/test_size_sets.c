// Sets of accepted sizes against brute force, on random conditions, and their words.
#include "analyses/size_solver.h"
#include "check.h"
#include "dim/node.h"

#include <stdlib.h>

enum { ROUNDS = 1500, TRIED = 700 };

typedef struct World {
    Budget budget;
    Arena arena;
    DimTable *dims;
    Dim n;
    uint64_t seed;
} World;

static void start_round(World *world) {
    world->budget = (Budget){shaped_default_limits()};
    world->arena.budget = &world->budget;
    arena_reset(&world->arena);
    world->dims = dims_new(&world->arena);
    world->n = dim_symbol(world->dims, str_of("n"));
}

static Cond random_condition(World *world, int depth);

static Dim random_size(World *world, int depth) {
    DimTable *dims = world->dims;
    int64_t kind = random_between(&world->seed, 0, depth ? 11 : 2);
    if (kind <= 2)
        return kind ? world->n : random_between(&world->seed, 0, 60);
    Dim a = random_size(world, depth - 1), small = random_between(&world->seed, 2, 8);
    if (kind <= 6)
        return (kind <= 4 ? dim_floor_div : kind == 5 ? dim_mod : dim_mul)(dims, a, small);
    Dim b = random_size(world, depth - 1);
    if (kind == 7)
        return dim_choice(dims, random_condition(world, 0), a, b);
    static Dim (*const pairs[])(DimTable *, Dim, Dim) = {
        dim_add, dim_add, dim_sub, dim_sub, dim_min, dim_max, dim_bcast, dim_mul, dim_floor_div};
    return pairs[random_between(&world->seed, 0, COUNT_OF(pairs) - 1)](dims, a, b);
}

static Cond random_condition(World *world, int depth) {
    static Cond (*const tests[])(DimTable *, Dim, Dim) = {cond_eq, cond_ne, cond_le, cond_ge};
    int64_t kind = random_between(&world->seed, 0, depth ? 5 : 3);
    Dim a = kind < 4 ? random_size(world, depth + 1) : random_condition(world, depth - 1);
    Dim b = kind < 4 ? random_size(world, depth + 1) : random_condition(world, depth - 1);
    return (kind < 4 ? tests[kind] : kind == 4 ? cond_and : cond_or)(world->dims, a, b);
}

static const SizeSet *solve(World *world, Cond condition, Range within) {
    SizeSolver solver = {&world->arena, world->dims, .effort = 100000};
    return solve_sizes(&solver, &(Conds){&condition, 1}, 0, within);
}

// As the answer's schema defines it.
static bool is_described(const SizeSet *set, int64_t size) {
    bool is_in = false;
    array_each (listed, &set->also) {
        is_in |= *listed == size;
    }
    array_each (remainder, &set->remainders) {
        is_in |= size >= set->min && size <= set->max && size % set->period == *remainder;
    }
    return is_in;
}

static void check_set(World *world, Cond condition, Range within, const SizeSet *set) {
    int64_t previous = NO_SIZE;
    for (int64_t i = 0; i < TRIED + 50; i++) {
        Dim size = i < TRIED ? i : random_between(&world->seed, TRIED, 1 << 30);
        Cond truth = dim_evaluate(world->dims, condition, &size, 1);
        bool is_in = size >= within.min && size <= within.max && truth == COND_TRUE;
        if (dim_is_known(truth) && is_in != is_described(set, size)) {
            Buffer text = {&world->arena};
            put_cond(&text, world->dims, condition);
            fail_msg("%s at %lld", buffer_str(&text).data, (long long)size);
        }
        assert_int_equal(size_set_has(set, size), is_described(set, size));
        if (i >= TRIED)
            continue;
        if (is_described(set, size)) {
            assert_int_equal(size_set_at_least(set, previous + 1), size);
            previous = size;
        }
        assert_int_equal(size_set_at_most(set, size), previous);
    }
}

static void check_difference(const SizeSet *set, const SizeSet *other) {
    int64_t found = size_set_first_outside(set, other, 1);
    if (found != NO_SIZE)
        assert_true(found >= 1 && is_described(set, found) && !is_described(other, found));
    for (int64_t size = 1; size < TRIED && size != found; size++)
        assert_false(is_described(set, size) && !is_described(other, size));
}

TEST(a_set_holds_exactly_the_sizes_that_meet_its_condition) {
    World world = {.seed = 14};
    const char *asked = getenv("SHAPED_ROUNDS");
    int rounds = asked ? (int)strtol(asked, NULL, 10) : ROUNDS;
    int periodic = 0;
    for (int round = 0; round < rounds; round++) {
        start_round(&world);
        const SizeSet *sets[2];
        for (int i = 0; i < 2; i++) {
            Cond condition = random_condition(&world, 2);
            Range within = {random_between(&world.seed, 0, 3), INT64_MAX};
            if (random_between(&world.seed, 0, 3) == 0)
                within.max = random_between(&world.seed, 3, TRIED);
            if ((sets[i] = solve(&world, condition, within)))
                check_set(&world, condition, within, sets[i]);
            periodic += sets[i] && sets[i]->period > 1;
        }
        if (sets[0] && sets[1])
            check_difference(sets[0], sets[1]);
    }
    assert_true(periodic > rounds / 20);
    arena_free(&world.arena);
}

TEST(sets_in_words) {
    static const char *const cases[][2] = {
        {"n >= 0", "any"},
        {"n >= 400", "at least 400"},
        {"n <= 1000000000000", "at most 1000000000000"},
        {"1 <= n and n <= 512", "1 to 512"},
        {"n == 5", "only 5"},
        {"n == 1 or n == 4", "1 or 4"},
        {"n % 32 == 0", "a multiple of 32"},
        {"n % 8 == 0 and n >= 1 and n <= 100", "a multiple of 8; 8 to 96"},
        {"(n + 7)//8 % 4 == 0 and n >= 1", "a multiple of 32, or up to 7 less; at least 25"},
        {"(n + 1)//8 % 4 == 0 and n > 6",
         "a multiple of 32, or 1 less, or up to 6 more; at least 31"},
        {"n % 8 == 1", "1 more than a multiple of 8"},
        {"n % 6 == 1 or n % 6 == 5", "1 or 5 more than a multiple of 6"},
        {"n == 1 or (n % 16 == 0 and n > 0)", "a multiple of 16; at least 16; also 1"},
        {"n != 7", "at least 8; also 0 to 6"},
        {"n >= 1 and 12 % n == 0", "1 to 4; also 6 or 12"},
        {"n % 4 == 1 and n % 6 == 2", "none"},
        {"n*n >= 50", "not proved"},
        {"n % 1000003 == 0", "not proved"},
    };
    World world = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start_round(&world);
        const char *error = NULL;
        Cond condition = cond_parse(world.dims, str_of(cases[i][0]), &error);
        const SizeSet *set = solve(&world, condition, (Range){0, INT64_MAX});
        Buffer words = {&world.arena};
        if (set)
            put_size_set(&words, set);
        assert_string_equal(set ? buffer_str(&words).data : "not proved", cases[i][1]);
    }
    arena_free(&world.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_holds_exactly_the_sizes_that_meet_its_condition),
        cmocka_unit_test(sets_in_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
