#include "ir/affine.h"

Dim *affine_apply(Arena *arena, DimTable *dims, const AffineMap *map, const Dim *arguments,
                  Cond *is_defined) {
    static Dim (*const operations[])(DimTable *, Dim, Dim) = {
        [AFFINE_ADD] = dim_add,           [AFFINE_SUB] = dim_sub,
        [AFFINE_MUL] = dim_mul,           [AFFINE_FLOOR_DIV] = dim_floor_div,
        [AFFINE_CEIL_DIV] = dim_ceil_div, [AFFINE_MOD] = dim_mod,
    };
    budget_spend(arena->budget, (size_t)map->node_count);
    Dim *results = arena_raw_array(arena, Dim, map->result_count + map->node_count);
    Dim *values = results + map->result_count;
    Cond divisors_are_positive = COND_TRUE;
    for (int i = 0; i < map->node_count; i++) {
        AffineNode node = map->nodes[i];
        if (node.kind == AFFINE_CONSTANT)
            values[i] = dim_of_int(node.value);
        else if (node.kind == AFFINE_ARGUMENT)
            values[i] = arguments[node.value];
        else
            values[i] = operations[node.kind](dims, values[node.left], values[node.right]);
        if (node.kind >= AFFINE_FLOOR_DIV)
            divisors_are_positive =
                cond_and(dims, divisors_are_positive, cond_ge(dims, values[node.right], 1));
    }
    for (int i = 0; i < map->result_count; i++)
        results[i] = values[map->results[i].node];
    if (is_defined)
        *is_defined = divisors_are_positive;
    return results;
}
