// Interval arithmetic, narrowed by whatever is known of each subexpression.
#include "dim/interval.h"
#include "dim/polynomial.h"

enum { LONG_ATOM = 64 };

static int64_t add_bounds(int64_t a, int64_t b, int64_t no_bound) {
    int64_t sum;
    return is_infinite(a) || is_infinite(b) || __builtin_add_overflow(a, b, &sum) ? no_bound : sum;
}

static Range add_ranges(Range a, Range b) {
    return (Range){add_bounds(a.min, b.min, INT64_MIN), add_bounds(a.max, b.max, INT64_MAX)};
}

static Range quotient_range(Range a, Range b, bool is_exact) {
    if (b.min < 0)
        return EVERYTHING;
    int64_t least = greater(b.min, 1), most = greater(b.max, 1);
    int64_t for_min = a.min < 0 ? least : most, for_max = a.max < 0 ? most : least;
    int64_t min = is_exact ? ceiling_of(a.min, for_min) : floor_of(a.min, for_min);
    return (Range){a.min == INT64_MIN ? INT64_MIN : min,
                   a.max == INT64_MAX ? INT64_MAX : floor_of(a.max, for_max)};
}

static Range range_by_structure(DimTable *dims, const Node *node) {
    const Dim *at = node->operands;
    Range range, other;
    switch (node->kind) {
    case DIM_SYMBOL:
        return dims->symbols.items[at[0]]->range;
    case DIM_SUM:
        range = (Range){at[0], at[0]};
        for (int i = 1; i < node->count; i += 2)
            range = add_ranges(range, scale_range(dim_range(dims, at[i + 1]), at[i]));
        return range;
    case DIM_PRODUCT:
        range = dim_range(dims, at[0]);
        for (int i = 1; i < node->count; i++)
            range = multiply_ranges(range, dim_range(dims, at[i]));
        return range;
    case DIM_FLOOR_DIV:
        return quotient_range(dim_range(dims, at[0]), dim_range(dims, at[1]), node->is_exact);
    case DIM_MIN:
        range = dim_range(dims, at[0]), other = dim_range(dims, at[1]);
        return (Range){lesser(range.min, other.min), lesser(range.max, other.max)};
    case DIM_MAX:
        range = dim_range(dims, at[0]), other = dim_range(dims, at[1]);
        return (Range){greater(range.min, other.min), greater(range.max, other.max)};
    case DIM_BCAST:
    case DIM_CHOICE:
        return hull(dim_range(dims, at[node->count - 2]), dim_range(dims, at[node->count - 1]));
    case DIM_FRACTION:
        return EVERYTHING;
    default:
        return (Range){0, 1};
    }
}

// The k for which `node` is k*subject plus a constant; 0 if there is none.
static int64_t multiple_of(const Node *node, const Node *subject) {
    if (node == subject)
        return 1;
    if (node->kind != DIM_SUM || subject->kind != DIM_SUM || node->count != subject->count)
        return 0;
    int64_t scale = node->operands[1] / subject->operands[1];
    for (int i = 1; i < node->count; i += 2)
        if (node->operands[i + 1] != subject->operands[i + 1] ||
            node->operands[i] != multiply_bounds(scale, subject->operands[i]))
            return 0;
    return scale;
}

static Range narrow_by(const DimTable *dims, const Node *node, Range range, const Node *fact) {
    int64_t scale = multiple_of(node, node_of(dims, fact->operands[0]));
    if (scale == 0)
        return range;
    int64_t bound = fact->operands[1], offset = node->kind == DIM_SUM ? node->operands[0] : 0;
    Range said = {fact->kind == COND_LE ? INT64_MIN : bound,
                  fact->kind == COND_GE ? INT64_MAX : bound};
    said = add_ranges(scale_range(said, scale), (Range){offset, offset});
    if (fact->kind != COND_NE)
        return (Range){greater(range.min, said.min), lesser(range.max, said.max)};
    if (said.min != said.max)
        return range;
    return (Range){range.min + (range.min == said.min), range.max - (range.max == said.max)};
}

static Range narrow_by_known(DimTable *dims, Dim dim, Range range) {
    const Node *node = node_of(dims, dim);
    uint64_t subject = subject_bit(node, dim);
    spend_steps(dims, 1 + node->count / 4);
    if (!(subject & (dims->of_facts.subjects | dims->of_assumed.subjects)))
        return range;
    Cond fact;
    for (size_t i = 0; (fact = known_at(dims, i)) != COND_TRUE; i++)
        if (node_of(dims, fact)->subjects == subject && node_of(dims, fact)->kind <= COND_GE)
            range = narrow_by(dims, node, range, node_of(dims, fact));
    return range;
}

// A symbol is within the range of each symbol that is known to be equal to it.
static Range narrow_by_equals(DimTable *dims, Dim symbol, Range range) {
    Dim representative = representative_of(dims, symbol);
    for (Dim other = representative; dim_is_known(other); other = next_equal_symbol(dims, other)) {
        if (other == symbol)
            continue;
        Range own = narrow_by_known(dims, other, range_by_structure(dims, node_of(dims, other)));
        range = (Range){greater(range.min, own.min), lesser(range.max, own.max)};
    }
    return range;
}

static Range narrow(DimTable *dims, Dim dim, Range range) {
    range = narrow_by_known(dims, dim, range);
    bool has_equals =
        (known_traits(dims) & HAS_EQUAL_SYMBOLS) && node_of(dims, dim)->kind == DIM_SYMBOL;
    return has_equals ? narrow_by_equals(dims, dim, range) : range;
}

bool is_range_exact(const DimTable *dims, Dim dim) {
    if (dim_has_kind(dims, dim, DIM_SYMBOL) && !node_of(dims, dim)->is_related)
        return true;
    uint64_t related = (dims->of_facts.traits & HAS_RELATION ? dims->of_facts.symbols : 0) |
                       (dims->of_assumed.traits & HAS_RELATION ? dims->of_assumed.symbols : 0);
    return !(traits_of(dims, dim) & HAS_LOOSE_RANGE) && !(symbols_of(dims, dim) & related);
}

Range base_range(DimTable *dims, Dim dim) {
    if (!dim_is_node(dim))
        return dim_is_int(dim) ? (Range){dim, dim} : EVERYTHING;
    Node *node = node_of(dims, dim);
    if (node->base.stamp != dims->epoch) {
        Cond facts = dims->facts;
        dims_set_facts(dims, COND_TRUE);
        Range range = narrow(dims, dim, range_by_structure(dims, node));
        node->base = (CachedRange){range, dims->epoch};
        dims_set_facts(dims, facts);
    }
    return node->base.range;
}

Range dim_range(DimTable *dims, Dim dim) {
    if (dim_is_int(dim))
        return (Range){dim, dim};
    if (!(symbols_of(dims, dim) & dims->of_facts.symbols))
        return base_range(dims, dim);
    Node *node = node_of(dims, dim);
    if (node->here.stamp == knowledge_stamp(dims))
        return node->here.range;
    // The cache is keyed by the facts, which change from op to op. Walking a long atom again each
    // time would be quadratic, so its range without facts is used.
    bool is_long_atom =
        (node->kind < DIM_PRODUCT && node->size > LONG_ATOM) || is_wide_broadcast(node);
    Range range = is_long_atom ? base_range(dims, dim) : range_by_structure(dims, node);
    node->here = (CachedRange){narrow(dims, dim, range), knowledge_stamp(dims)};
    return node->here.range;
}
