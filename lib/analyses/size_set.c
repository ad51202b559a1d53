#include "analyses/size_set.h"

// How many items of an ascending list are below `size`.
static size_t count_below(const SizeList *list, int64_t size) {
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle] < size)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int64_t listed_at_least(const SizeList *list, int64_t size) {
    size_t index = count_below(list, size);
    return index < list->count ? list->items[index] : NO_SIZE;
}

static int64_t listed_at_most(const SizeList *list, int64_t size) {
    size_t index = count_below(list, size);
    if (index < list->count && list->items[index] == size)
        return size;
    return index ? list->items[index - 1] : NO_SIZE;
}

// The `regular_` functions ignore the exceptions in `also`.
static int64_t regular_at_least(const SizeSet *set, int64_t size) {
    size = size < set->min ? set->min : size;
    if (!set->remainders.count)
        return NO_SIZE;
    int64_t remainder = size % set->period, next = listed_at_least(&set->remainders, remainder);
    int64_t gap = (next == NO_SIZE ? set->remainders.items[0] + set->period : next) - remainder;
    return size <= set->max - gap ? size + gap : NO_SIZE;
}

static int64_t regular_at_most(const SizeSet *set, int64_t size) {
    size = size > set->max ? set->max : size;
    if (!set->remainders.count || size < set->min)
        return NO_SIZE;
    int64_t remainder = size % set->period, last = listed_at_most(&set->remainders, remainder);
    if (last == NO_SIZE)
        last = set->remainders.items[set->remainders.count - 1] - set->period;
    return size - (remainder - last);
}

int64_t size_set_at_least(const SizeSet *set, int64_t size) {
    int64_t regular = regular_at_least(set, size), listed = listed_at_least(&set->also, size);
    return listed == NO_SIZE || (regular != NO_SIZE && regular < listed) ? regular : listed;
}

int64_t size_set_at_most(const SizeSet *set, int64_t size) {
    int64_t regular = regular_at_most(set, size), listed = listed_at_most(&set->also, size);
    return regular > listed ? regular : listed;
}

bool size_set_has(const SizeSet *set, int64_t size) {
    return size >= 0 && size_set_at_most(set, size) == size;
}

// Both patterns repeat after a common period. So once `other` has contained `set` for that long, it
// does so up to `other->max`.
static int64_t first_regular_outside(const SizeSet *set, const SizeSet *other, int64_t from) {
    int64_t common_period = set->period;
    while (common_period % other->period)
        common_period += set->period;
    int64_t size = regular_at_least(set, from), covered_since = size;
    while (size != NO_SIZE && size_set_has(other, size)) {
        if (regular_at_most(other, size) != size)
            covered_since = size + 1;
        else if (size - covered_since >= common_period)
            size = other->max;
        size = size == INT64_MAX ? NO_SIZE : regular_at_least(set, size + 1);
    }
    return size;
}

int64_t size_set_first_outside(const SizeSet *set, const SizeSet *other, int64_t from) {
    int64_t regular = first_regular_outside(set, other, from);
    array_each (size, &set->also) {
        if (*size >= from && (regular == NO_SIZE || *size < regular) && !size_set_has(other, *size))
            return *size;
    }
    return regular;
}

// Words

// How many items from `first` on are consecutive numbers.
static size_t run_length(const SizeList *list, size_t first) {
    size_t end = first + 1;
    while (end < list->count && list->items[end] == list->items[end - 1] + 1)
        end++;
    return end - first;
}

// "1, 3 or 6 to 9".
static void put_alternatives(Buffer *out, const SizeList *list) {
    enum { MOST_SHOWN = 16 };
    for (size_t i = 0, shown = 0; i < list->count; shown++) {
        if (shown == MOST_SHOWN) {
            put_str(out, arena_printf(out->arena, " or %zu others", list->count - i));
            return;
        }
        size_t length = run_length(list, i) > 2 ? run_length(list, i) : 1;
        put_text(out, i == 0 ? "" : i + length == list->count ? " or " : ", ");
        put_int(out, list->items[i]);
        if (length > 1) {
            put_text(out, " to ");
            put_int(out, list->items[i + length - 1]);
        }
        i += length;
    }
}

static void put_distance(Buffer *out, const char *before, size_t distance, const char *side) {
    put_str(out, arena_printf(out->arena, "%s%s%zu %s", before, distance > 1 ? "up to " : "",
                              distance, side));
}

static void put_pattern(Buffer *out, const SizeSet *set) {
    const SizeList *remainders = &set->remainders;
    size_t more = run_length(remainders, 0) - 1, less = remainders->count - more - 1;
    bool surrounds_multiple =
        remainders->items[0] == 0 &&
        (less == 0 || remainders->items[more + 1] == set->period - (int64_t)less);
    if (!surrounds_multiple) {
        put_alternatives(out, remainders);
        put_text(out, " more than ");
    }
    put_text(out, "a multiple of ");
    put_int(out, set->period);
    if (surrounds_multiple && less)
        put_distance(out, ", or ", less, "less");
    if (surrounds_multiple && more)
        put_distance(out, ", or ", more, "more");
}

static void put_bounds(Buffer *out, const SizeSet *set, bool has_min, bool has_max) {
    put_text(out, has_min && has_max ? "" : has_min ? "at least " : "at most ");
    put_int(out, has_min ? set->min : set->max);
    if (has_min && has_max) {
        put_text(out, " to ");
        put_int(out, set->max);
    }
}

static void put_few_sizes(Buffer *out, const SizeSet *set) {
    SizeList sizes = {0};
    for (int64_t size = -1; (size = size_set_at_least(set, size + 1)) != NO_SIZE;)
        array_push(out->arena, &sizes, size);
    put_text(out, sizes.count == 0 ? "none" : sizes.count == 1 ? "only " : "");
    put_alternatives(out, &sizes);
}

void put_size_set(Buffer *out, const SizeSet *set) {
    if (set->max - set->min <= set->period) {
        put_few_sizes(out, set);
        return;
    }
    bool has_min = set->min > set->remainders.items[0], has_max = set->max != INT64_MAX;
    if (set->period > 1)
        put_pattern(out, set);
    if (set->period > 1 && (has_min || has_max))
        put_text(out, "; ");
    if (has_min || has_max)
        put_bounds(out, set, has_min, has_max);
    else if (set->period == 1)
        put_text(out, "any");
    if (set->also.count)
        put_text(out, "; also ");
    put_alternatives(out, &set->also);
}
