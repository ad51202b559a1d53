// Sets of facts: conditions that hold in one place, kept as an interned conjunction so that a set
// is one word and a key of the memo.
#include "dim/table.h"

enum { MOST_FACTS = 24, RECENT_FACTS = 4 };

Cond dims_facts(const DimTable *dims) {
    return dims->facts;
}

static void relate(const DimTable *dims, Dim dim) {
    if (!dim_is_node(dim) || node_of(dims, dim)->is_related)
        return;
    Node *node = node_of(dims, dim);
    node->is_mentioned = node->is_related = true;
    for (int i = 0; i < node->count; i++)
        relate(dims, node->operands[i]);
}

// Whether it compares a symbol with a number.
static bool is_on_a_symbol(const DimTable *dims, Dim dim) {
    const Node *node = node_of(dims, dim);
    return node->kind >= COND_EQ && node->kind <= COND_GE &&
           node_of(dims, node->operands[0])->kind == DIM_SYMBOL;
}

void note_known(const DimTable *dims, Dim dim) {
    DimList parts = flattened(dims, &dim, COND_AND);
    for (int i = 0; i < parts.count; i++) {
        const Node *part = node_of(dims, parts.at[i]);
        if (part->is_related || part->kind == COND_OR)
            continue;
        if (is_on_a_symbol(dims, parts.at[i]))
            node_of(dims, part->operands[0])->is_mentioned = true;
        else
            relate(dims, parts.at[i]);
    }
}

void dims_set_facts(DimTable *dims, Cond facts) {
    dims->facts = dim_is_node(facts) ? facts : COND_TRUE;
    Node *node = dim_is_node(facts) ? node_of(dims, facts) : NULL;
    if (node && !node->is_mentioned) {
        note_known(dims, facts);
        node->is_mentioned = true;
    }
    dims->fact_list = node ? flattened(dims, &dims->facts, COND_AND) : (DimList){0};
    dims->of_facts = node ? (ConditionSummary){node->symbols, node->subjects, node->traits}
                          : (ConditionSummary){0};
}

bool is_free_symbol(const DimTable *dims, Dim dim) {
    if (!dim_has_kind(dims, dim, DIM_SYMBOL))
        return false;
    const Node *node = node_of(dims, dim);
    const Symbol *symbol = dims->symbols.items[node->newest_symbol];
    bool may_be_known = node->is_mentioned && (may_name(dims, dims->facts, dim) ||
                                               (node->symbols & dims->of_assumed.symbols));
    return !may_be_known && symbol->range.min == 0 && symbol->range.max == INT64_MAX &&
           !dim_is_known(symbol->max);
}

bool is_new_to(const DimTable *dims, Dim dim, Dim other) {
    return is_free_symbol(dims, dim) && !may_name(dims, other, dim);
}

static bool is_independent_of(DimTable *dims, Dim symbol, Dim other) {
    if (!dim_has_kind(dims, symbol, DIM_SYMBOL) || node_of(dims, symbol)->is_related ||
        may_name(dims, other, symbol))
        return false;
    Range range = dim_range(dims, symbol);
    return range.min <= 1 && range.max == INT64_MAX && dim_range(dims, other).min >= 0;
}

bool are_independent(DimTable *dims, Dim a, Dim b) {
    return dim_is_node(a) && dim_is_node(b) &&
           (is_independent_of(dims, a, b) || is_independent_of(dims, b, a));
}

bool subsumes(const DimTable *dims, Cond a, Cond b) {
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

// Keeps the facts sorted, and so by age. A full set evicts its longest fact, the oldest first, but
// not a recent one, which the next op is the likeliest to need.
static int add_fact(DimTable *dims, Cond *facts, int count, Cond fact) {
    spend_steps(dims, count / 8);
    uint64_t subject = node_of(dims, fact)->subjects;
    int longest = 0, longest_size = 0;
    for (int i = 0; i < count; i++) {
        const Node *node = node_of(dims, facts[i]);
        bool is_alike = node->subjects & subject;
        if (facts[i] == fact || (is_alike && subsumes(dims, facts[i], fact)))
            return count;
        if (is_alike && subsumes(dims, fact, facts[i])) {
            count = remove_at(facts, count, i);
            break;
        }
        if (node->size > longest_size && i < MOST_FACTS - RECENT_FACTS) {
            longest = i;
            longest_size = node->size;
        }
    }
    if (count == MOST_FACTS)
        count = remove_at(facts, count, longest);
    int at = count;
    for (; at > 0 && facts[at - 1] > fact; at--)
        facts[at] = facts[at - 1];
    facts[at] = fact;
    return count + 1;
}

static Cond fact_set_of(DimTable *dims, const Cond *facts, int count) {
    return count == 1 ? facts[0] : intern_any_size(dims, COND_AND, facts, count);
}

static Cond unite(DimTable *dims, Cond a, Cond b) {
    DimList left = flattened(dims, &a, COND_AND), right = flattened(dims, &b, COND_AND);
    Cond facts[MOST_FACTS];
    int count = left.count < MOST_FACTS ? left.count : MOST_FACTS;
    memcpy(facts, left.at, count * sizeof *facts);
    // The operands of an op share most of their facts, and both lists are sorted: skip those.
    for (int i = 0, same = 0; i < right.count; i++) {
        while (same < left.count && left.at[same] < right.at[i])
            same++;
        if (same == left.count || left.at[same] != right.at[i])
            count = add_fact(dims, facts, count, right.at[i]);
    }
    return fact_set_of(dims, facts, count);
}

Cond facts_union(DimTable *dims, Cond a, Cond b) {
    if (!dim_is_node(a) || !dim_is_node(b) || a == b)
        return dim_is_node(a) ? a : dim_is_node(b) ? b : COND_TRUE;
    return memoised(dims, MEMO_UNION, unite, a, b);
}

Cond facts_about(DimTable *dims, Dim dim, const Cond *conditions, size_t count, int hops) {
    if (is_on_a_symbol(dims, dim) && !node_of(dims, node_of(dims, dim)->operands[0])->is_mentioned)
        return COND_TRUE;
    uint64_t symbols = symbols_of(dims, dim);
    for (int hop = 1; hop < hops; hop++) {
        uint64_t near = symbols;
        for (size_t i = 0; i < count; i++)
            symbols |= symbols_of(dims, conditions[i]) & near ? symbols_of(dims, conditions[i]) : 0;
    }
    Cond facts[MOST_FACTS];
    int fact_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(symbols_of(dims, conditions[i]) & symbols))
            continue;
        DimList parts = flattened(dims, &conditions[i], COND_AND);
        for (int j = 0; j < parts.count; j++)
            fact_count = add_fact(dims, facts, fact_count, parts.at[j]);
    }
    spend_steps(dims, hops * (int)(count / 16));
    return fact_count ? fact_set_of(dims, facts, fact_count) : COND_TRUE;
}

Cond suppose(DimTable *dims, Cond condition) {
    Cond outer = dims->facts;
    dims_set_facts(dims, facts_union(dims, outer, condition));
    return outer;
}

// `a == b` for a `b` that is new to `other` only gives `a` a second name. It says nothing about
// `other`, nor `other` about it, unless that gives `a` a value.
static bool only_renames(const DimTable *dims, Cond equality, Dim other) {
    return equates_symbols(dims, equality) && !(traits_of(dims, other) & HAS_EQUALITY) &&
           is_new_to(dims, dims->symbols.items[equated_symbol(dims, equality, 1)]->bare, other);
}

Dim simplify_supposing(DimTable *dims, Cond condition, Dim dim) {
    if (!may_share_symbols(dims, condition, dim) || only_renames(dims, condition, dim) ||
        only_renames(dims, dim, condition))
        return dim;
    if (!node_of(dims, condition)->subjects && has_only_clauses(dims, dim))
        return drop_subsumed_clauses(dims, condition, dim);
    Dim simplified = dim;
    begin_question(dims, condition, dim);
    if (has_effort(dims)) {
        Cond outer = suppose(dims, condition);
        simplified = dim_simplify(dims, dim);
        dims_set_facts(dims, outer);
    }
    end_question(dims);
    return dim_is_known(simplified) ? simplified : dim;
}
