// Growable typed arrays in an arena. A zeroed one is empty. Growing moves the items.
#pragma once

#include "support/arena.h"

#define Array(T)                                                                                   \
    struct {                                                                                       \
        T *items;                                                                                  \
        size_t count, capacity;                                                                    \
    }

void *array_grown(Arena *arena, const void *items, size_t count, size_t *capacity, size_t wanted,
                  size_t item_size);

#define array_reserve(arena, array, wanted)                                                        \
    ((size_t)(wanted) > (array)->capacity                                                          \
         ? (void)((array)->items =                                                                 \
                      array_grown(arena, (array)->items, (array)->count, &(array)->capacity,       \
                                  wanted, sizeof(__typeof__(*(array)->items))))                    \
         : (void)0)

// The item is evaluated first, so making it may push to the same array.
#define array_push(arena, array, ...)                                                              \
    do {                                                                                           \
        __typeof__(*(array)->items) pushed_ = (__VA_ARGS__);                                       \
        array_reserve(arena, array, (array)->count + 1);                                           \
        (array)->items[(array)->count++] = pushed_;                                                \
    } while (0)

// `item` points at each item in turn. The array must not grow meanwhile.
#define array_each(item, array)                                                                    \
    for (__typeof__(*(array)->items) *item = (array)->items;                                       \
         item && item < (array)->items + (array)->count; item++)
