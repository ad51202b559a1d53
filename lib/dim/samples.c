// Counterexamples for formulas in one symbol, such as an image's height. Most claims that a proof
// is tried on are false, and a search takes longest on those. So a formula is evaluated at a few
// sizes at once, and a claim that fails at a size which meets everything known is not searched for.
#include "dim/table.h"

enum { SAMPLE_COUNT = 32, MOST_EXACT = 1 << 22 };

// Small sizes, where windows overhang, and those around a large power of 2, where strides differ.
static const float sizes[SAMPLE_COUNT] = {
    0,    1,    2,    3,    4,    6,    8,    12,   16,   24,   32,   48,   96,   224,  225,  448,
    3840, 3841, 3842, 3844, 3848, 3856, 3872, 3904, 3839, 3838, 3836, 3832, 3824, 3808, 3776, 2731,
};

// Floats hold these integers exactly, and every processor multiplies and divides them in vectors.
struct Samples {
    float values[SAMPLE_COUNT]; // 0 or 1 for a condition
    uint32_t holds;             // of a condition: the sizes at which it is true
};

static const Samples no_samples;

#define each_sample(i) for (int i = 0; i < SAMPLE_COUNT; i++)

static const Samples *samples_of(DimTable *dims, Dim dim);

static bool load(DimTable *dims, Dim dim, float *restrict values) {
    const Samples *samples = dim_is_int(dim) ? NULL : samples_of(dims, dim);
    if (samples)
        memcpy(values, samples->values, sizeof samples->values);
    else
        each_sample (i)
            values[i] = (float)dim;
    return samples != &no_samples;
}

static float floor_of_float(float value) {
    float whole = (float)(int32_t)value;
    return whole - (whole > value ? 1.0F : 0.0F);
}

// Folds the next operand into the values so far.
static void combine(DimKind kind, float *restrict a, const float *restrict b, float scale) {
    // clang-format off
    switch (kind) {
    case DIM_SUM:       each_sample (i) a[i] += scale * b[i];                 break;
    case DIM_FLOOR_DIV: each_sample (i) a[i] = floor_of_float(a[i] / b[i]);   break;
    case DIM_BCAST:     each_sample (i) a[i] = a[i] == 1 ? b[i] : a[i];       break;
    case COND_EQ:       each_sample (i) a[i] = a[i] == b[i] ? 1.0F : 0.0F;    break;
    case COND_NE:       each_sample (i) a[i] = a[i] != b[i] ? 1.0F : 0.0F;    break;
    case COND_LE:       each_sample (i) a[i] = a[i] <= b[i] ? 1.0F : 0.0F;    break;
    case COND_GE:       each_sample (i) a[i] = a[i] >= b[i] ? 1.0F : 0.0F;    break;
    case DIM_MIN:
    case COND_AND:      each_sample (i) a[i] = a[i] < b[i] ? a[i] : b[i];     break;
    case DIM_MAX:
    case COND_OR:       each_sample (i) a[i] = a[i] > b[i] ? a[i] : b[i];     break;
    default:            each_sample (i) a[i] *= b[i];                         break;
    }
    // clang-format on
}

static bool are_exact(const float *values) {
    int inexact = 0;
    each_sample (i)
        inexact |= (values[i] > MOST_EXACT) | (values[i] < -MOST_EXACT);
    return !inexact;
}

static bool evaluate(DimTable *dims, const Node *node, float *restrict values) {
    const Dim *at = node->operands;
    float next[SAMPLE_COUNT], other[SAMPLE_COUNT];
    if (node->kind == DIM_SYMBOL)
        return memcpy(values, sizes, sizeof sizes);
    if (!load(dims, at[0], values))
        return false;
    if (node->kind == DIM_CHOICE) {
        if (!load(dims, at[1], next) || !load(dims, at[2], other))
            return false;
        each_sample (i)
            values[i] = values[i] != 0 ? next[i] : other[i];
        return are_exact(values);
    }
    for (int i = 1; i < node->count; i++) {
        float scale = node->kind == DIM_SUM ? (float)at[i++] : 1;
        if (!load(dims, at[i], next))
            return false;
        combine(node->kind, values, next, scale);
        if (node->kind < COND_EQ && !are_exact(values))
            return false;
    }
    return true;
}

static uint32_t samples_within(const float *values, float min, float max) {
    static const uint32_t bits[SAMPLE_COUNT] = {
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
        FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
        FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};
    uint32_t set = 0;
    each_sample (i)
        set |= bits[i] & -(uint32_t)((values[i] >= min) & (values[i] <= max));
    return set;
}

static const Samples *samples_of(DimTable *dims, Dim dim) {
    Node *node = node_of(dims, dim);
    if (node->samples)
        return node->samples;
    spend_steps(dims, node->count);
    Samples *samples = arena_raw_array(dims->arena, Samples, 1);
    bool is_sampled = evaluate(dims, node, samples->values);
    if (is_sampled && node->kind >= COND_EQ)
        samples->holds = samples_within(samples->values, 1, 1);
    return node->samples = is_sampled ? samples : &no_samples;
}

static bool is_in_one_symbol(const Node *node) {
    return node->oldest_symbol == node->newest_symbol && node->kind != DIM_FRACTION &&
           !(node->traits & (HAS_DIVISION | HAS_DATA));
}

// The sizes that meet everything known of the symbol; none if that involves another symbol.
static uint32_t possible_samples(DimTable *dims, const Node *node) {
    Possible *cached = &dims->possible;
    if (cached->stamp == knowledge_stamp(dims) && cached->symbol == node->newest_symbol)
        return cached->samples;
    const Symbol *symbol = dims->symbols.items[node->newest_symbol];
    uint32_t set = symbol->value != symbol->bare || dim_is_node(symbol->max)
                       ? 0
                       : samples_within(sizes, (float)symbol->range.min, (float)symbol->range.max);
    Cond fact;
    for (size_t i = 0; set && (fact = known_at(dims, i)) != COND_TRUE; i++)
        if (node_of(dims, fact)->symbols & node->symbols)
            set &= is_in_one_symbol(node_of(dims, fact)) ? samples_of(dims, fact)->holds : 0;
    *cached = (Possible){knowledge_stamp(dims), node->newest_symbol, set};
    return set;
}

Signs signs_seen(DimTable *dims, Dim dim) {
    const Node *node = node_of(dims, dim);
    uint32_t possible = is_in_one_symbol(node) ? possible_samples(dims, node) : 0;
    const Samples *samples = possible ? samples_of(dims, dim) : &no_samples;
    if (samples == &no_samples)
        return (Signs){0};
    uint32_t natural = samples_within(samples->values, 0, MOST_EXACT);
    uint32_t positive = samples_within(samples->values, 1, MOST_EXACT);
    return (Signs){possible & ~natural, possible & natural & ~positive, possible & positive};
}

bool is_seen_irredundant(DimTable *dims, Cond condition) {
    const Node *node = node_of(dims, condition);
    if (!is_in_one_symbol(node) || (node->traits & HAS_CASES) || dims->has_values)
        return false;
    // Below an upper bound a quotient may have one value left, and simplifying would fold it.
    if (dim_range(dims, dims->symbols.items[node->newest_symbol]->bare).max != INT64_MAX)
        return false;
    uint32_t possible = possible_samples(dims, node), flip = node->kind == COND_AND ? ~0U : 0;
    DimList parts = flattened(dims, &condition, flip ? COND_AND : COND_OR);
    // The sizes at which a part decides the whole, and those at which several do.
    uint32_t once = 0, twice = 0;
    for (int i = 0; i < parts.count; i++) {
        if (!possible || node_of(dims, parts.at[i])->kind > COND_GE ||
            samples_of(dims, parts.at[i]) == &no_samples)
            return false;
        uint32_t decides = samples_of(dims, parts.at[i])->holds ^ flip;
        twice |= once & decides;
        once |= decides;
    }
    for (int i = 0; i < parts.count; i++)
        if (!(possible & ~twice & (samples_of(dims, parts.at[i])->holds ^ flip)))
            return false;
    return possible & ~once;
}
