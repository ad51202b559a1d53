// Linear maps over GF(2). A vector is the bits of a word, and addition is XOR.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_BITS = 62 };

typedef struct LinearMap {
    int count;
    uint64_t at[MAX_BITS]; // the basis: at[i] is the image of bit i
} LinearMap;

static inline uint64_t low_bits(int count) {
    return (UINT64_C(1) << count) - 1;
}

// Bits of `vector` from `map->count` on go to zero.
uint64_t linear_apply(const LinearMap *map, uint64_t vector);
// Makes `inner` the composition: first `inner`, then `outer`.
void linear_compose(LinearMap *inner, const LinearMap *outer);
// A right inverse on the image: it takes each vector that `map` reaches to one that reaches it.
// The image has vectors of `bits` bits. Returns its dimension.
int linear_invert(const LinearMap *map, int bits, LinearMap *inverse);
// Adds the bases of `more`, for further bits of the input. The two have at most MAX_BITS together.
void linear_append(LinearMap *map, const LinearMap *more);
void linear_remove(LinearMap *map, int index);
bool linear_equal(const LinearMap *a, const LinearMap *b);
