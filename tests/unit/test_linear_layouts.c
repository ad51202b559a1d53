// Linear maps over GF(2), and layouts made of them, against listing their elements.
#include "check.h"

#include "dialects/triton/layout.h"

enum { ROUNDS = 2000, BITS = 5 };

static LinearMap random_map(uint64_t *seed, int count) {
    LinearMap map = {count};
    for (int i = 0; i < count; i++)
        map.at[i] = (uint64_t)random_between(seed, 0, (1 << BITS) - 1);
    return map;
}

// Bit e is set if some input gives `offset` XOR e.
static uint64_t image_of(const LinearMap *map, uint64_t offset) {
    uint64_t image = 0;
    for (uint64_t input = 0; input <= low_bits(map->count); input++)
        image |= UINT64_C(1) << (offset ^ linear_apply(map, input));
    return image;
}

TEST(an_inverse_undoes_a_map_on_its_image) {
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        LinearMap map = random_map(&seed, round % 7), inverse, round_trip = map;
        int dimension = linear_invert(&map, BITS, &inverse);
        assert_int_equal(1 << dimension, __builtin_popcountll(image_of(&map, 0)));
        linear_compose(&round_trip, &inverse);
        linear_compose(&round_trip, &map);
        assert_true(linear_equal(&round_trip, &map));
    }
}

// What the thread, or the warp if `is_warp`, with this number holds.
static uint64_t held_by(const Layout *layout, uint64_t thread, bool is_warp) {
    LinearMap own = layout->levels[LEVEL_REGISTER], threads = layout->levels[LEVEL_LANE];
    linear_append(&threads, &layout->levels[LEVEL_WARP]);
    if (is_warp)
        linear_append(&own, &layout->levels[LEVEL_LANE]);
    return image_of(&own, linear_apply(&threads, thread));
}

static bool each_has_its_elements(const Layout *from, const Layout *to, bool is_warp) {
    for (uint64_t thread = 0; thread < 8; thread++)
        if (held_by(to, thread, is_warp) & ~held_by(from, thread, is_warp))
            return false;
    return true;
}

TEST(a_conversion_is_the_widest_level_that_elements_cross) {
    uint64_t seed = 2;
    int seen[CONVERSION_SHARED + 1] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        Layout from = {
            1, {{BITS}}, {random_map(&seed, 3), random_map(&seed, 2), random_map(&seed, 1)}};
        Layout to = from;
        for (int changes = round % 3; changes--;)
            to.levels[random_between(&seed, 0, 2)].at[0] = random_map(&seed, 1).at[0];
        Conversion expected = layout_equal(&from, &to)                   ? CONVERSION_NONE
                              : each_has_its_elements(&from, &to, false) ? CONVERSION_REGISTERS
                              : each_has_its_elements(&from, &to, true)  ? CONVERSION_LANES
                                                                         : CONVERSION_SHARED;
        assert_int_equal(layout_conversion(&from, &to), expected);
        seen[expected]++;
    }
    assert_true(seen[CONVERSION_REGISTERS] && seen[CONVERSION_LANES] && seen[CONVERSION_SHARED]);
}

TEST(a_product_puts_the_outer_layout_in_the_high_bits_of_each_axis) {
    Layout tile = {2, {{1, 1}}, {{1, {1}}, {1, {2}}}}, outer = {2, {{1, 1}}, {{1, {2}}, {1, {3}}}};
    assert_true(layout_multiply(&tile, &outer));
    assert_true(layout_equal(&tile, &(Layout){2, {{2, 2}}, {{2, {1, 8}}, {2, {4, 10}}}}));
    assert_false(layout_repeat(&tile, LEVEL_WARP, 0, MAX_BITS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_inverse_undoes_a_map_on_its_image),
        cmocka_unit_test(a_conversion_is_the_widest_level_that_elements_cross),
        cmocka_unit_test(a_product_puts_the_outer_layout_in_the_high_bits_of_each_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
