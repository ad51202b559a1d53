// Walks that build an expression again from changed parts, or work out its value.
#include "dim/table.h"

typedef struct Rewriter {
    Dim (*part)(DimTable *dims, const struct Rewriter *rewriter, Dim dim);
    Dim atom, replacement;
    const Dim *values;
    int count;
    const DimTable *from;
    bool only_evaluates; // and so must leave the table as it is
} Rewriter;

static Dim rebuild_pair(DimTable *dims, DimKind kind, Dim a, Dim b) {
    static const Compute builders[] = {
        [DIM_FLOOR_DIV] = dim_floor_div,
        [DIM_MIN] = dim_min,
        [DIM_MAX] = dim_max,
        [DIM_BCAST] = dim_bcast,
        [DIM_PRODUCT] = dim_mul,
        [COND_EQ] = cond_eq,
        [COND_NE] = cond_ne,
        [COND_LE] = cond_le,
        [COND_GE] = cond_ge,
        [COND_AND] = cond_and,
        [COND_OR] = cond_or,
    };
    return builders[kind](dims, a, b);
}

// The constructors make no node where all operands are numbers, so this evaluates too.
static Dim rebuild(DimTable *dims, const Rewriter *rewriter, const Node *node) {
    const Dim *at = node->operands;
    if (!rewriter->only_evaluates)
        spend_steps(dims, node->count);
    Dim result = rewriter->part(dims, rewriter, at[0]);
    switch (node->kind) {
    case DIM_SUM:
        for (int i = 1; i < node->count; i += 2)
            result = dim_add(dims, result,
                             dim_mul(dims, at[i], rewriter->part(dims, rewriter, at[i + 1])));
        return result;
    case DIM_CHOICE:
        if (dim_is_int(result))
            return rewriter->part(dims, rewriter, at[result ? 1 : 2]);
        return dim_choice(dims, result, rewriter->part(dims, rewriter, at[1]),
                          rewriter->part(dims, rewriter, at[2]));
    case DIM_FRACTION:
        return dim_fraction(dims, result, rewriter->part(dims, rewriter, at[1]), at[2]);
    default:
        for (int i = 1; i < node->count; i++)
            result = rebuild_pair(dims, node->kind, result, rewriter->part(dims, rewriter, at[i]));
        return result;
    }
}

// For a rewriter whose parts are memoised. Most parts stay as they are.
static Dim rebuild_if_changed(DimTable *dims, const Rewriter *rewriter, Dim dim) {
    const Node *node = node_of(dims, dim);
    for (int i = 0; i < node->count; i++)
        if (rewriter->part(dims, rewriter, node->operands[i]) != node->operands[i])
            return rebuild(dims, rewriter, node);
    return dim;
}

static Dim simplified_part(DimTable *dims, const Rewriter *rewriter, Dim dim) {
    (void)rewriter;
    return dim_simplify(dims, dim);
}

static Dim simplify(DimTable *dims, Dim dim, Dim unused) {
    (void)unused;
    const Node *node = node_of(dims, dim);
    if (node->kind < DIM_PRODUCT) {
        Range range = dim_range(dims, dim);
        if (range.min == range.max && range.min != INT64_MIN && range.max != INT64_MAX)
            return dim_of_int(range.min);
    }
    // Once 32 divides h, h is replaced by 32*(h//32). Recursing into that quotient would never end.
    if (node->is_exact)
        return dim;
    if (!dims->has_values && (!has_effort(dims) || is_wide_broadcast(node)))
        return dim;
    if (node->kind >= COND_EQ && node->kind <= COND_OR && is_seen_irredundant(dims, dim))
        return dim;
    // Rebuilding an `and` may drop redundant parts, but is quadratic in their number.
    enum { FEW_PARTS = 24 };
    if (node->kind == DIM_SUM || node->kind == DIM_PRODUCT ||
        (node->kind == COND_AND && node->count > FEW_PARTS))
        return rebuild_if_changed(dims, &(Rewriter){simplified_part}, dim);
    if (node->kind != DIM_SYMBOL)
        return rebuild(dims, &(Rewriter){simplified_part}, node);
    Dim value = dims->symbols.items[node->operands[0]]->value;
    return value == dim ? dim : dim_simplify(dims, value);
}

Dim dim_simplify(DimTable *dims, Dim dim) {
    return dim_is_node(dim) ? memoised(dims, MEMO_SIMPLIFY, simplify, dim, 0) : dim;
}

static Dim replaced_part(DimTable *dims, const Rewriter *rewriter, Dim dim) {
    if (dim == rewriter->atom)
        return rewriter->replacement;
    if (!(symbols_of(dims, dim) & symbols_of(dims, rewriter->atom)) || dim < rewriter->atom ||
        node_of(dims, dim)->kind == DIM_SYMBOL)
        return dim;
    return rebuild(dims, rewriter, node_of(dims, dim));
}

Dim replace_atom(DimTable *dims, Dim dim, Dim atom, Dim replacement) {
    Rewriter rewriter = {replaced_part, atom, replacement};
    return replaced_part(dims, &rewriter, dim);
}

static Dim represent(DimTable *dims, Dim dim, Dim unused);

static Dim represented_part(DimTable *dims, const Rewriter *rewriter, Dim dim) {
    (void)rewriter;
    if (!dim_is_node(dim) || node_of(dims, dim)->is_exact)
        return dim;
    return node_of(dims, dim)->kind == DIM_SYMBOL
               ? representative_of(dims, dim)
               : memoised(dims, MEMO_REPRESENT, represent, dim, 0);
}

static Dim represent(DimTable *dims, Dim dim, Dim unused) {
    (void)unused;
    return rebuild_if_changed(dims, &(Rewriter){represented_part}, dim);
}

// Rebuilding a min or a bcast starts proofs, which call this again. `is_representing` stops that
// recursion.
Dim with_representatives(DimTable *dims, Dim dim) {
    if (!(known_traits(dims) & HAS_EQUAL_SYMBOLS) ||
        (dims->is_representing && !is_linear(dims, dim)))
        return dim;
    bool was_representing = dims->is_representing;
    dims->is_representing = true;
    dim = represented_part(dims, NULL, dim);
    dims->is_representing = was_representing;
    return dim;
}

static Dim given_value(const Rewriter *rewriter, const Node *symbol) {
    return symbol->operands[0] < rewriter->count ? rewriter->values[symbol->operands[0]]
                                                 : DIM_UNKNOWN;
}

static Dim substituted_part(DimTable *dims, const Rewriter *rewriter, Dim dim) {
    if (!dim_is_node(dim))
        return dim;
    const Node *node = node_of(dims, dim);
    if (node->kind != DIM_SYMBOL)
        return rebuild(dims, rewriter, node);
    return dim_is_known(given_value(rewriter, node)) ? given_value(rewriter, node) : dim;
}

Dim dim_substitute(DimTable *dims, Dim dim, const Dim *values, int count) {
    Rewriter rewriter = {substituted_part, .values = values, .count = count};
    return substituted_part(dims, &rewriter, dim);
}

static Dim translated_part(DimTable *dims, const Rewriter *rewriter, Dim dim) {
    if (!dim_is_node(dim))
        return dim;
    const Node *node = node_of(rewriter->from, dim);
    return node->kind == DIM_SYMBOL ? given_value(rewriter, node) : rebuild(dims, rewriter, node);
}

Dim dim_translate(DimTable *dims, const DimTable *from, Dim dim, const Dim *values, int count) {
    Rewriter rewriter = {translated_part, .values = values, .count = count, .from = from};
    return translated_part(dims, &rewriter, dim);
}

static Dim evaluated_part(DimTable *dims, const Rewriter *rewriter, Dim dim) {
    if (!dim_is_node(dim))
        return dim;
    const Node *node = node_of(dims, dim);
    if (node->kind == DIM_FRACTION)
        return DIM_UNKNOWN;
    Dim value =
        node->kind == DIM_SYMBOL ? given_value(rewriter, node) : rebuild(dims, rewriter, node);
    return dim_is_int(value) ? value : DIM_UNKNOWN;
}

Dim dim_evaluate(const DimTable *dims, Dim dim, const Dim *values, int count) {
    Rewriter rewriter = {evaluated_part, .values = values, .count = count, .only_evaluates = true};
    return evaluated_part((DimTable *)dims, &rewriter, dim);
}
