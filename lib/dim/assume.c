// Assumptions, which hold everywhere. A bound on a symbol narrows its range, and an equality that
// can be solved for a symbol gives it a value: `height % 32 == 0` makes it 32*(height//32). The
// prover keeps any other in a list.
#include "dim/polynomial.h"

enum { MOST_ASSUMED = 64, MOST_SUBSTITUTIONS = 512, MOST_RECHECKED = 4096 };

static bool take(DimTable *dims, Cond condition);

static Symbol *symbol_of(const DimTable *dims, Dim dim) {
    return dim_has_kind(dims, dim, DIM_SYMBOL)
               ? dims->symbols.items[node_of(dims, dim)->operands[0]]
               : NULL;
}

// Narrows a symbol's range by a comparison of symbol/scale with a number.
static bool narrow(DimTable *dims, Symbol *symbol, const Node *comparison, int64_t scale) {
    Dim bound = dim_mul(dims, comparison->operands[1], scale);
    if (!dim_is_known(bound))
        return true;
    if (comparison->kind != COND_LE && bound > symbol->range.min)
        symbol->range.min = bound;
    if (comparison->kind != COND_GE && bound < symbol->range.max)
        symbol->range.max = bound;
    if (symbol->range.min == symbol->range.max) {
        symbol->value = symbol->range.min;
        dims->has_values = true;
    }
    dims->epoch++;
    return symbol->range.min <= symbol->range.max;
}

static bool substitute(DimTable *dims, Symbol *symbol, Dim value) {
    Range range = symbol->range;
    symbol->value = value;
    dims->has_values = true;
    dims->substitution_count++;
    dims->epoch++;
    return take(dims, cond_ge(dims, value, range.min)) &&
           take(dims, cond_le(dims, value, range.max));
}

// The quotient s//k, if the equality says s % k == 0 of a symbol s.
static Node *exact_quotient(const DimTable *dims, const Terms *terms, Dim value) {
    if (value != 0 || terms->count != 2 || coefficient_at(terms, 0) != 1 ||
        !symbol_of(dims, monomial_at(terms, 0)))
        return NULL;
    Node *quotient = node_of(dims, monomial_at(terms, 1));
    bool is_match = quotient->kind == DIM_FLOOR_DIV &&
                    quotient->operands[0] == monomial_at(terms, 0) &&
                    quotient->operands[1] == -coefficient_at(terms, 1);
    return is_match ? quotient : NULL;
}

// The term to solve for: a symbol that occurs once. One that is alone on its side of the equation
// is preferred, and then the newest.
static int solvable_term(const DimTable *dims, const Terms *terms) {
    int best = -1, positive = 0;
    bool best_is_alone = false;
    for (int i = 0; i < terms->count; i++)
        positive += coefficient_at(terms, i) > 0;
    for (int i = 0; i < terms->count; i++) {
        int64_t sign = coefficient_at(terms, i);
        bool is_solvable = (sign == 1 || sign == -1) && symbol_of(dims, monomial_at(terms, i));
        for (int j = 0; j < terms->count && is_solvable; j++)
            is_solvable = j == i || symbol_of(dims, monomial_at(terms, j)) ||
                          !(symbols_of(dims, monomial_at(terms, j)) &
                            symbols_of(dims, monomial_at(terms, i)));
        bool is_alone = (sign > 0 ? positive : terms->count - positive) == 1;
        if (is_solvable && (is_alone || !best_is_alone)) {
            best = i;
            best_is_alone = is_alone;
        }
    }
    return best;
}

static bool keep(DimTable *dims, Cond condition) {
    if (dims->assumed.count < MOST_ASSUMED)
        array_push(dims->arena, &dims->assumed, condition);
    note_known(dims, condition);
    const Node *node = node_of(dims, condition);
    dims->of_assumed.symbols |= node->symbols;
    dims->of_assumed.subjects |= node->subjects;
    dims->of_assumed.traits |= node->traits;
    dims->epoch++;
    return true;
}

static bool take_equality(DimTable *dims, Cond condition) {
    Dim subject = node_of(dims, condition)->operands[0],
        value = node_of(dims, condition)->operands[1];
    Terms terms;
    terms_of(dims, subject, &terms);
    Node *quotient = exact_quotient(dims, &terms, value);
    if (quotient) {
        quotient->is_exact = true;
        return substitute(dims, symbol_of(dims, monomial_at(&terms, 0)),
                          dim_mul(dims, quotient->operands[1], monomial_at(&terms, 1)));
    }
    int term = solvable_term(dims, &terms);
    if (term < 0 || dims->substitution_count >= MOST_SUBSTITUTIONS)
        return keep(dims, condition);
    Dim slack = dim_mul(dims, coefficient_at(&terms, term), dim_sub(dims, subject, value));
    Dim solved = dim_sub(dims, monomial_at(&terms, term), slack);
    return dim_is_known(solved)
               ? substitute(dims, symbol_of(dims, monomial_at(&terms, term)), solved)
               : keep(dims, condition);
}

static bool take(DimTable *dims, Cond condition) {
    condition = dim_simplify(dims, condition);
    if (!dim_is_node(condition))
        return condition != COND_FALSE;
    const Node *node = node_of(dims, condition);
    if (node->kind == COND_AND) {
        for (int i = 0; i < node->count; i++)
            if (!take(dims, node->operands[i]))
                return false;
        return true;
    }
    if (node->kind == COND_OR || node->kind == COND_NE)
        return keep(dims, condition);
    const Node *subject = node_of(dims, node->operands[0]);
    if (subject->kind == DIM_SYMBOL)
        return narrow(dims, symbol_of(dims, node->operands[0]), node, 1);
    if (subject->is_exact)
        return narrow(dims, symbol_of(dims, subject->operands[0]), node, subject->operands[1]);
    return node->kind == COND_EQ ? take_equality(dims, condition) : keep(dims, condition);
}

// A new assumption may solve or refute one in `dims->assumed`, so each of those is simplified again
// under the others. This is optional and costs a proof each, so it stops after MOST_RECHECKED.
static bool recheck_assumed(DimTable *dims) {
    if (dims->rechecked_count > MOST_RECHECKED)
        return true;
    dims->rechecked_count += (int)dims->assumed.count;
    for (size_t left = dims->assumed.count; left > 0; left--) {
        Cond first = dims->assumed.items[0];
        memmove(dims->assumed.items, dims->assumed.items + 1, --dims->assumed.count * sizeof(Cond));
        dims->epoch++;
        if (!take(dims, first))
            return false;
    }
    return true;
}

Cond dims_assumption(const DimTable *dims, size_t index) {
    return index < dims->given.count ? dims->given.items[index] : COND_TRUE;
}

bool dims_assume(DimTable *dims, Cond condition) {
    if (condition == COND_TRUE)
        return true;
    if (dim_is_node(condition))
        array_push(dims->arena, &dims->given, condition);
    Cond facts = dims->facts;
    dims_set_facts(dims, COND_TRUE);
    uint32_t epoch = dims->epoch;
    bool is_consistent = take(dims, condition) && (dims->epoch == epoch || recheck_assumed(dims));
    dims_set_facts(dims, facts);
    return is_consistent;
}
