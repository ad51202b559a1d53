#include "dialects/triton/linear.h"

#include <string.h>

uint64_t linear_apply(const LinearMap *map, uint64_t vector) {
    uint64_t image = 0;
    for (vector &= low_bits(map->count); vector; vector &= vector - 1)
        image ^= map->at[__builtin_ctzll(vector)];
    return image;
}

void linear_compose(LinearMap *inner, const LinearMap *outer) {
    for (int i = 0; i < inner->count; i++)
        inner->at[i] = linear_apply(outer, inner->at[i]);
}

// Gauss-Jordan elimination. `rows[p]` is the vector of the image with the pivot bit p, which no
// other row has, and `inverse->at[p]` is an input that gives it.
int linear_invert(const LinearMap *map, int bits, LinearMap *inverse) {
    LinearMap rows = {bits};
    uint64_t pivots = 0;
    *inverse = (LinearMap){bits};
    for (int i = 0; i < map->count; i++) {
        uint64_t row = map->at[i] ^ linear_apply(&rows, map->at[i]);
        uint64_t input = UINT64_C(1) << i ^ linear_apply(inverse, map->at[i]);
        if (!row)
            continue;
        int pivot = __builtin_ctzll(row);
        for (uint64_t rest = pivots; rest; rest &= rest - 1) {
            int other = __builtin_ctzll(rest);
            if (rows.at[other] >> pivot & 1) {
                rows.at[other] ^= row;
                inverse->at[other] ^= input;
            }
        }
        rows.at[pivot] = row;
        inverse->at[pivot] = input;
        pivots |= UINT64_C(1) << pivot;
    }
    return __builtin_popcountll(pivots);
}

void linear_append(LinearMap *map, const LinearMap *more) {
    for (int i = 0; i < more->count; i++)
        map->at[map->count++] = more->at[i];
}

void linear_remove(LinearMap *map, int index) {
    map->count--;
    memmove(&map->at[index], &map->at[index + 1], (size_t)(map->count - index) * sizeof *map->at);
}

bool linear_equal(const LinearMap *a, const LinearMap *b) {
    return a->count == b->count && memcmp(a->at, b->at, (size_t)a->count * sizeof *a->at) == 0;
}
