// Sets of facts: conditions that hold in one place, kept as an interned conjunction so that a set
// is one word and a key of the memo.
#include "dim/table.h"

enum { MOST_FACTS = 24 };

Cond dims_facts(const DimTable *dims) {
    return dims->facts;
}

void dims_set_facts(DimTable *dims, Cond facts) {
    dims->facts = dim_is_node(facts) ? facts : COND_TRUE;
    dims->fact_symbols = symbols_of(dims, facts);
}

// Whether the two bound one thing from one side, and `a` at least as tightly.
static bool subsumes(const DimTable *dims, Cond a, Cond b) {
    const Node *x = node_of(dims, a), *y = node_of(dims, b);
    if (x->kind != y->kind || x->operands[0] != y->operands[0])
        return false;
    return a == b || (x->kind == COND_GE && x->operands[1] > y->operands[1]) ||
           (x->kind == COND_LE && x->operands[1] < y->operands[1]);
}

static int remove_at(Cond *facts, int count, int index) {
    memmove(facts + index, facts + index + 1, (count - index - 1) * sizeof *facts);
    return count - 1;
}

// Keeps the facts sorted. When there are too many, the longest goes, and of those the oldest.
static int add_fact(const DimTable *dims, Cond *facts, int count, Cond fact) {
    int longest = 0;
    for (int i = 0; i < count; i++) {
        if (subsumes(dims, facts[i], fact))
            return count;
        if (subsumes(dims, fact, facts[i])) {
            count = remove_at(facts, count, i);
            break;
        }
        longest = size_of(dims, facts[i]) > size_of(dims, facts[longest]) ? i : longest;
    }
    if (count == MOST_FACTS)
        count = remove_at(facts, count, longest);
    int at = count;
    for (; at > 0 && facts[at - 1] > fact; at--)
        facts[at] = facts[at - 1];
    facts[at] = fact;
    return count + 1;
}

static Cond unite(DimTable *dims, Cond a, Cond b) {
    DimList left = flattened(dims, &a, COND_AND), right = flattened(dims, &b, COND_AND);
    Cond facts[MOST_FACTS];
    int count = 0;
    for (; count < left.count && count < MOST_FACTS; count++)
        facts[count] = left.at[count];
    for (int i = 0; i < right.count; i++)
        count = add_fact(dims, facts, count, right.at[i]);
    return count == 1 ? facts[0] : intern_any_size(dims, COND_AND, facts, count);
}

Cond facts_union(DimTable *dims, Cond a, Cond b) {
    if (!dim_is_node(a) || !dim_is_node(b) || a == b)
        return dim_is_node(a) ? a : dim_is_node(b) ? b : COND_TRUE;
    return memoised(dims, MEMO_UNION, unite, a, b);
}

Cond suppose(DimTable *dims, Cond condition) {
    Cond outer = dims->facts;
    dims_set_facts(dims, facts_union(dims, outer, condition));
    return outer;
}

Dim simplify_supposing(DimTable *dims, Cond condition, Dim dim) {
    if (!(symbols_of(dims, condition) & symbols_of(dims, dim)))
        return dim;
    Cond outer = suppose(dims, condition);
    Dim simplified = dim_simplify(dims, dim);
    dims_set_facts(dims, outer);
    return dim_is_known(simplified) ? simplified : dim;
}

// Each condition is looked at beside a bounded number of its neighbours, to stay linear.
void conds_drop_implied(DimTable *dims, Cond *conditions, size_t count) {
    enum { NEIGHBOURS = 48 };
    Cond outer = dims->facts;
    for (size_t i = count; i-- > 0;) {
        Cond facts[MOST_FACTS];
        int fact_count = 0;
        for (size_t j = i > NEIGHBOURS ? i - NEIGHBOURS : 0; j < count && j < i + NEIGHBOURS; j++)
            if (j != i && (symbols_of(dims, conditions[j]) & symbols_of(dims, conditions[i])))
                fact_count = add_fact(dims, facts, fact_count, conditions[j]);
        if (fact_count == 0)
            continue;
        dims_set_facts(dims, fact_count == 1 ? facts[0]
                                             : intern_any_size(dims, COND_AND, facts, fact_count));
        Cond simplified = dim_simplify(dims, conditions[i]);
        if (simplified == COND_TRUE ||
            (dim_is_node(simplified) && size_of(dims, simplified) < size_of(dims, conditions[i])))
            conditions[i] = simplified;
    }
    dims_set_facts(dims, outer);
}
