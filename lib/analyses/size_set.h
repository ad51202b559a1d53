// A set of sizes: those in a range that leave certain remainders, and a few exceptions.
#pragma once

#include "support/array.h"
#include "support/buffer.h"

#include <stdint.h>

typedef Array(int64_t) SizeList;

// A size is in the set if it is in `also`, or lies from `min` to `max` and leaves one of
// `remainders` when divided by `period`. Both lists ascend. `min` and `max` are themselves in the
// set, unless it is empty: then it has no remainders.
typedef struct SizeSet {
    int64_t min, max; // `max` is INT64_MAX if there is no bound
    int64_t period;
    SizeList remainders, also;
} SizeSet;

enum { NO_SIZE = -1 };

bool size_set_has(const SizeSet *set, int64_t size);
// The nearest size of the set on that side, which may be `size` itself; or NO_SIZE.
int64_t size_set_at_most(const SizeSet *set, int64_t size);
int64_t size_set_at_least(const SizeSet *set, int64_t size);
// The least size from `from` on that `set` has and `other` lacks, or NO_SIZE.
int64_t size_set_first_outside(const SizeSet *set, const SizeSet *other, int64_t from);

// In words: "a multiple of 32, or up to 7 less; at least 25".
void put_size_set(Buffer *out, const SizeSet *set);
