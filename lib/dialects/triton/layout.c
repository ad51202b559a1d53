#include "dialects/triton/layout.h"

const char *const level_names[] = {"register", "lane", "warp", "block"};

void layout_clear(Layout *layout, int rank) {
    layout->rank = rank;
    layout->bits = (PerAxis){0};
    for (int level = 0; level < LEVEL_COUNT; level++)
        layout->levels[level].count = 0;
}

int layout_shift(const Layout *layout, int axis) {
    int shift = 0;
    for (int later = axis + 1; later < layout->rank; later++)
        shift += layout->bits.at[later];
    return shift;
}

uint64_t layout_coordinate(const Layout *layout, uint64_t element, int axis) {
    return element >> layout_shift(layout, axis) & low_bits(layout->bits.at[axis]);
}

static int count_bases(const Layout *layout) {
    int count = 0;
    for (int level = 0; level < LEVEL_COUNT; level++)
        count += layout->levels[level].count;
    return count;
}

static bool have_one_shape(const Layout *a, const Layout *b) {
    return a->rank == b->rank && memcmp(a->bits.at, b->bits.at, (size_t)a->rank) == 0;
}

bool layout_equal(const Layout *a, const Layout *b) {
    for (int level = 0; level < LEVEL_COUNT; level++)
        if (!linear_equal(&a->levels[level], &b->levels[level]))
            return false;
    return have_one_shape(a, b);
}

// One map for the levels up to `last`, taken as one index.
static void join_levels(const Layout *layout, Level last, LinearMap *joined) {
    joined->count = 0;
    for (Level level = 0; level <= last; level++)
        linear_append(joined, &layout->levels[level]);
}

bool layout_is_surjective(const Layout *layout) {
    LinearMap all, inverse;
    int bits = layout_shift(layout, -1);
    join_levels(layout, LEVEL_BLOCK, &all);
    return linear_invert(&all, bits, &inverse) == bits;
}

// Changing the shape

static void move_elements(Layout *layout, const LinearMap *move) {
    for (int level = 0; level < LEVEL_COUNT; level++)
        linear_compose(&layout->levels[level], move);
}

// The map that takes an element of `from` to the shape `bits`, with each coordinate shifted left by
// `scale` and cut to what the axis holds.
static void map_to_shape(const Layout *from, const PerAxis *bits, const PerAxis *scale,
                         LinearMap *move) {
    move->count = 0;
    for (int axis = from->rank - 1, shift = 0; axis >= 0; shift += bits->at[axis--])
        for (int bit = scale->at[axis]; bit < scale->at[axis] + from->bits.at[axis]; bit++)
            move->at[move->count++] = bit < bits->at[axis] ? UINT64_C(1) << (shift + bit) : 0;
}

void layout_resize(Layout *layout, const PerAxis *bits) {
    LinearMap move;
    if (memcmp(layout->bits.at, bits->at, (size_t)layout->rank) == 0)
        return;
    map_to_shape(layout, bits, &(PerAxis){0}, &move);
    move_elements(layout, &move);
    layout->bits = *bits;
}

void layout_transpose(Layout *layout, const int64_t *order) {
    LinearMap move = {layout_shift(layout, -1)};
    PerAxis bits = {0};
    for (int axis = layout->rank - 1, shift = 0; axis >= 0; axis--) {
        int old_shift = layout_shift(layout, (int)order[axis]);
        bits.at[axis] = layout->bits.at[order[axis]];
        for (int bit = 0; bit < bits.at[axis]; bit++)
            move.at[old_shift + bit] = UINT64_C(1) << shift++;
    }
    move_elements(layout, &move);
    layout->bits = bits;
}

void layout_halve(Layout *layout, int axis) {
    LinearMap move = {layout_shift(layout, -1)};
    int dropped = layout_shift(layout, axis);
    for (int bit = 0, kept = 0; bit < move.count; bit++)
        move.at[bit] = bit == dropped ? 0 : UINT64_C(1) << kept++;
    move_elements(layout, &move);
    layout->bits.at[axis]--;
}

void layout_delete_axis(Layout *layout, int axis) {
    layout->rank--;
    memmove(&layout->bits.at[axis], &layout->bits.at[axis + 1], (size_t)(layout->rank - axis));
}

void layout_drop_zero_registers(Layout *layout) {
    LinearMap *registers = &layout->levels[LEVEL_REGISTER];
    for (int i = registers->count - 1; i >= 0; i--)
        if (!registers->at[i])
            linear_remove(registers, i);
}

// Products

static bool has_room(const Layout *layout, int bases, int bits) {
    return count_bases(layout) + bases <= MAX_BITS && layout_shift(layout, -1) + bits <= MAX_BITS;
}

bool layout_multiply(Layout *tile, const Layout *outer) {
    if (!has_room(tile, count_bases(outer), layout_shift(outer, -1)))
        return false;
    PerAxis bits = {0};
    for (int axis = 0; axis < tile->rank; axis++)
        bits.at[axis] = (uint8_t)(tile->bits.at[axis] + outer->bits.at[axis]);
    LinearMap to_corner; // of the copy of the tile
    map_to_shape(outer, &bits, &tile->bits, &to_corner);
    layout_resize(tile, &bits);
    for (int level = 0; level < LEVEL_COUNT; level++) {
        LinearMap *bases = &tile->levels[level];
        for (int i = 0; i < outer->levels[level].count; i++)
            bases->at[bases->count++] = linear_apply(&to_corner, outer->levels[level].at[i]);
    }
    return true;
}

bool layout_repeat(Layout *tile, Level level, int axis, int bits) {
    if (bits <= 0)
        return true;
    if (bits > MAX_BITS || !has_room(tile, bits, bits))
        return false;
    // The new bits go just above the axis's own, so those of the axes before it move up.
    int at = layout_shift(tile, axis - 1);
    for (int each = 0; axis > 0 && each < LEVEL_COUNT; each++) {
        LinearMap *bases = &tile->levels[each];
        for (int i = 0; i < bases->count; i++)
            bases->at[i] = (bases->at[i] & low_bits(at)) | bases->at[i] >> at << (at + bits);
    }
    tile->bits.at[axis] = (uint8_t)(tile->bits.at[axis] + bits);
    LinearMap *bases = &tile->levels[level];
    for (int bit = 0; bit < bits; bit++)
        bases->at[bases->count++] = UINT64_C(1) << (at + bit);
    return true;
}

bool layout_replicate(Layout *tile, Level level, int bits) {
    if (!has_room(tile, bits, 0))
        return false;
    while (bits-- > 0)
        tile->levels[level].at[tile->levels[level].count++] = 0;
    return true;
}

// Conversions

// Whether each thread (for LEVEL_REGISTER) or warp (LEVEL_LANE) has all the elements that it needs.
// What it has is a coset of the image of the levels up to `last`, so that image must hold the new
// bases of those levels, and the change in each basis of the others.
static bool stays_within(const Layout *from, const Layout *to, Level last) {
    LinearMap held, holder;
    join_levels(from, last, &held);
    linear_invert(&held, layout_shift(from, -1), &holder);
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        for (int i = 0; i < to->levels[level].count; i++) {
            uint64_t step =
                to->levels[level].at[i] ^ (level > last ? from->levels[level].at[i] : 0);
            if (linear_apply(&held, linear_apply(&holder, step)) != step)
                return false;
        }
    }
    return true;
}

Conversion layout_conversion(const Layout *from, const Layout *to) {
    for (int level = LEVEL_LANE; level < LEVEL_COUNT; level++)
        if (from->levels[level].count != to->levels[level].count)
            return CONVERSION_UNKNOWN;
    if (!have_one_shape(from, to))
        return CONVERSION_UNKNOWN;
    if (layout_equal(from, to))
        return CONVERSION_NONE;
    if (stays_within(from, to, LEVEL_REGISTER))
        return CONVERSION_REGISTERS;
    return stays_within(from, to, LEVEL_LANE) ? CONVERSION_LANES : CONVERSION_SHARED;
}
