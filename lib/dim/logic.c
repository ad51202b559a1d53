// and, or and not. Negations are pushed down to the comparisons. Each side of an `and` is
// simplified assuming the other side, and each side of an `or` assuming its negation.
#include "dim/table.h"

enum { MOST_PARTS = 64 };
// Simplifying each part of a conjunction by all the others is quadratic, so only a short one is.
enum { FEW_PARTS = 8 };

// A part with a symbolic divisor goes last, after the parts that may guard against its being 0.
static bool goes_before(const DimTable *dims, Cond a, Cond b) {
    bool a_divides = has_division(dims, a), b_divides = has_division(dims, b);
    return a_divides != b_divides ? b_divides : a < b;
}

static int insert_part(const DimTable *dims, Cond *parts, int count, Cond part) {
    for (int i = 0; i < count; i++)
        if (parts[i] == part)
            return count;
    int at = count;
    for (; at > 0 && goes_before(dims, part, parts[at - 1]); at--)
        parts[at] = parts[at - 1];
    parts[at] = part;
    return count + 1;
}

static Cond negate(DimTable *dims, Cond condition, Dim unused) {
    (void)unused;
    const Node *node = node_of(dims, condition);
    const Dim *at = node->operands;
    switch (node->kind) {
    case COND_EQ:
        return intern_pair(dims, COND_NE, at[0], at[1]);
    case COND_NE:
        return intern_pair(dims, COND_EQ, at[0], at[1]);
    case COND_LE:
        return intern_pair(dims, COND_GE, at[0], dim_add(dims, at[1], 1));
    case COND_GE:
        return intern_pair(dims, COND_LE, at[0], dim_sub(dims, at[1], 1));
    case COND_AND:
    case COND_OR:
        break;
    default:
        return DIM_UNKNOWN;
    }
    Cond parts[MOST_PARTS];
    int count = 0;
    for (int i = 0; i < node->count; i++) {
        Cond part = cond_not(dims, at[i]);
        if (!dim_is_known(part) || count == MOST_PARTS)
            return DIM_UNKNOWN;
        count = insert_part(dims, parts, count, part);
    }
    return intern(dims, node->kind == COND_AND ? COND_OR : COND_AND, parts, count);
}

Cond cond_not(DimTable *dims, Cond a) {
    if (!dim_is_node(a))
        return dim_is_int(a) ? a == COND_FALSE : DIM_UNKNOWN;
    return memoised(dims, MEMO_NOT, negate, a, 0);
}

// `a or n >= 5` implies `a or b or n >= 2`.
static bool implies_by_parts(const DimTable *dims, Cond fact, Cond disjunction) {
    const Node *some = node_of(dims, fact), *whole = node_of(dims, disjunction);
    if (some->kind != COND_OR || (some->symbols & ~whole->symbols))
        return false;
    for (int i = 0; i < some->count; i++) {
        int j = 0;
        while (j < whole->count && !subsumes(dims, some->operands[i], whole->operands[j]))
            j++;
        if (j == whole->count)
            return false;
    }
    return true;
}

static bool is_known_disjunction(const DimTable *dims, Cond condition) {
    if (!(known_traits(dims) & HAS_DISJUNCTION) || !dim_has_kind(dims, condition, COND_OR))
        return false;
    // A fact that implies it implies two of its parts, each a bound or older than the set of facts.
    const Node *node = node_of(dims, condition);
    int candidates = 0;
    for (int i = 0; i < node->count; i++)
        candidates += node->operands[i] < dims->facts || is_bound(dims, node->operands[i]);
    if (candidates < 2 && !dims->assumed.count)
        return false;
    Cond fact;
    for (size_t i = 0; (fact = known_at(dims, i)) != COND_TRUE; i++)
        if (implies_by_parts(dims, fact, condition))
            return true;
    return false;
}

static bool is_implied_by_parts(const DimTable *dims, Cond facts, Cond condition) {
    DimList known = flattened(dims, &facts, COND_AND);
    for (int i = 0; i < known.count; i++)
        if (implies_by_parts(dims, known.at[i], condition))
            return true;
    return false;
}

bool has_only_clauses(const DimTable *dims, Dim dim) {
    DimList parts = flattened(dims, &dim, COND_AND);
    for (int i = 0; i < parts.count; i++) {
        const Node *part = node_of(dims, parts.at[i]);
        if (part->kind != COND_OR)
            return false;
        for (int j = 0; j < part->count; j++)
            if (node_of(dims, part->operands[j])->kind == COND_AND)
                return false;
    }
    return true;
}

Cond drop_subsumed_clauses(DimTable *dims, Cond facts, Cond clauses) {
    DimList parts = flattened(dims, &clauses, COND_AND);
    Cond kept[MOST_PARTS];
    int count = 0;
    spend_steps(dims, parts.count);
    for (int i = 0; i < parts.count; i++)
        if (!is_implied_by_parts(dims, facts, parts.at[i]))
            kept[count++] = parts.at[i];
    if (count == parts.count)
        return clauses;
    return count == 0 ? COND_TRUE : count == 1 ? kept[0] : intern(dims, COND_AND, kept, count);
}

Cond plain_clause(DimTable *dims, const Cond *comparisons, int count) {
    Cond parts[MOST_PARTS];
    int kept = 0;
    for (int i = 0; i < count; i++)
        kept = insert_part(dims, parts, kept, comparisons[i]);
    Cond clause = intern(dims, COND_OR, parts, kept);
    return is_known_disjunction(dims, clause) ? COND_TRUE : clause;
}

// n >= 3 and n <= 3 is n == 3; n <= 2 or n >= 4 is n != 3.
static Cond as_one_comparison(DimTable *dims, DimKind kind, Cond a, Cond b) {
    const Node *low = node_of(dims, a), *high = node_of(dims, b);
    if (low->kind == COND_LE && high->kind == COND_GE)
        return as_one_comparison(dims, kind, b, a);
    if (low->kind != COND_GE || high->kind != COND_LE || low->operands[0] != high->operands[0])
        return DIM_UNKNOWN;
    if (dim_sub(dims, low->operands[1], high->operands[1]) != (kind == COND_AND ? 0 : 2))
        return DIM_UNKNOWN;
    return kind == COND_AND
               ? intern_pair(dims, COND_EQ, low->operands[0], low->operands[1])
               : intern_pair(dims, COND_NE, low->operands[0], dim_of_int(low->operands[1] - 1));
}

// `a and b` or `a or b`, of two open conditions, with no attempt to simplify it.
static Cond plain_junction(DimTable *dims, DimKind kind, Cond a, Cond b) {
    DimList left = flattened(dims, &a, kind), right = flattened(dims, &b, kind);
    if (left.count + right.count > MOST_PARTS)
        return DIM_UNKNOWN;
    Cond parts[MOST_PARTS];
    int count = 0;
    for (int i = 0; i < left.count + right.count; i++)
        count =
            insert_part(dims, parts, count, i < left.count ? left.at[i] : right.at[i - left.count]);
    return count == 1 ? parts[0] : intern(dims, kind, parts, count);
}

// In `other and side`, `side` matters only where `other` holds; in an `or`, only where it does not.
static Cond simplify_beside(DimTable *dims, DimKind kind, Cond other, Cond side) {
    if (!may_share_symbols(dims, other, side) || has_division(dims, other) || !spend_effort(dims))
        return side;
    return simplify_supposing(dims, kind == COND_AND ? other : cond_not(dims, other), side);
}

// Whether `a` is too long to simplify beside `b`, and has no bound that `b` replaces.
static bool stays_as_it_is(const DimTable *dims, DimKind kind, Cond a, Cond b) {
    const Node *node = node_of(dims, a);
    return kind == COND_AND && node->kind == kind && node->count > FEW_PARTS &&
           !(node->subjects & node_of(dims, b)->subjects);
}

static Cond join(DimTable *dims, DimKind kind, Cond a, Cond b) {
    Cond neutral = kind == COND_AND;
    Cond plain = plain_junction(dims, kind, a, b);
    if (is_known_disjunction(dims, plain))
        return COND_TRUE;
    if (kind == COND_AND && (known_traits(dims) & HAS_DISJUNCTION) &&
        is_known_disjunction(dims, cond_not(dims, plain)))
        return COND_FALSE;
    if (dim_is_node(plain) && may_share_symbols(dims, a, b) && is_seen_irredundant(dims, plain) &&
        !dim_is_known(as_one_comparison(dims, kind, a, b)))
        return plain;
    Cond right = simplify_beside(dims, kind, a, b);
    if (dim_is_int(right))
        return right == neutral ? a : right;
    Cond left = stays_as_it_is(dims, kind, a, right) ? a : simplify_beside(dims, kind, right, a);
    if (dim_is_int(left))
        return left == neutral ? right : left;
    Cond single = as_one_comparison(dims, kind, left, right);
    return dim_is_known(single) ? single : plain_junction(dims, kind, left, right);
}

static Cond conjoin(DimTable *dims, Cond a, Cond b) {
    return join(dims, COND_AND, a, b);
}

static Cond disjoin(DimTable *dims, Cond a, Cond b) {
    return join(dims, COND_OR, a, b);
}

Cond cond_and(DimTable *dims, Cond a, Cond b) {
    if (dim_is_int(a) || dim_is_int(b) || a == b)
        return a == COND_FALSE || b == COND_FALSE ? COND_FALSE : dim_is_int(a) ? b : a;
    return dim_is_known(a) && dim_is_known(b) ? memoised(dims, MEMO_AND, conjoin, a, b)
                                              : DIM_UNKNOWN;
}

Cond cond_or(DimTable *dims, Cond a, Cond b) {
    if (dim_is_int(a) || dim_is_int(b) || a == b)
        return a == COND_FALSE ? b : b == COND_FALSE || a == b ? a : COND_TRUE;
    return dim_is_known(a) && dim_is_known(b) ? memoised(dims, MEMO_OR, disjoin, a, b)
                                              : DIM_UNKNOWN;
}
