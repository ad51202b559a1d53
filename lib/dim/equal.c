// What follows from known equalities. Those between two symbols, which joining many inputs gives by
// the hundred, go into a union-find. Any other is solved for one of its terms.
#include "dim/polynomial.h"

// A symbol that no equality names is a class of its own.
static SymbolLink link_of(const DimTable *dims, int symbol) {
    bool is_linked =
        (size_t)symbol < dims->links.count && dims->links.items[symbol].stamp == dims->link_stamp;
    return is_linked ? dims->links.items[symbol] : (SymbolLink){symbol, symbol, dims->link_stamp};
}

static int find_root(const DimTable *dims, int symbol) {
    while (link_of(dims, symbol).parent != symbol)
        symbol = link_of(dims, symbol).parent;
    return symbol;
}

// Swapping the successors of two members makes one ring of two.
static void join_roots(DimTable *dims, int a, int b) {
    int root = a < b ? a : b, after_a = link_of(dims, a).next, after_b = link_of(dims, b).next;
    dims->links.items[a] = (SymbolLink){root, after_b, dims->link_stamp};
    dims->links.items[b] = (SymbolLink){root, after_a, dims->link_stamp};
}

// Links are made when first asked for under the current facts. A new stamp drops the old ones.
static void link_equal_symbols(DimTable *dims) {
    dims->linked_under = knowledge_stamp(dims);
    dims->link_stamp++;
    while (dims->links.count < dims->symbols.count)
        array_push(dims->arena, &dims->links, (SymbolLink){0});
    Cond fact;
    for (size_t i = 0; (fact = known_at(dims, i)) != COND_TRUE; i++) {
        if (!equates_symbols(dims, fact))
            continue;
        spend_steps(dims, i % 2);
        int a = find_root(dims, equated_symbol(dims, fact, 0));
        int b = find_root(dims, equated_symbol(dims, fact, 1));
        if (a != b)
            join_roots(dims, a, b);
    }
}

Dim representative_of(DimTable *dims, Dim symbol) {
    if (dims->linked_under != knowledge_stamp(dims))
        link_equal_symbols(dims);
    return dims->symbols.items[find_root(dims, node_of(dims, symbol)->newest_symbol)]->bare;
}

Dim next_equal_symbol(const DimTable *dims, Dim symbol) {
    int next = link_of(dims, node_of(dims, symbol)->newest_symbol).next;
    return link_of(dims, next).parent == next ? DIM_UNKNOWN : dims->symbols.items[next]->bare;
}

// Solves `zero == 0` for a term with coefficient 1 or -1, and rewrites `dim` by it.
static Dim rewrite_by_equality(DimTable *dims, Dim dim, Dim zero) {
    Terms terms;
    terms_of(dims, zero, &terms);
    for (int i = terms.count - 1; i >= 0; i--) {
        int64_t sign = coefficient_at(&terms, i);
        Dim atom = monomial_at(&terms, i);
        if ((sign == 1 || sign == -1) && !dim_has_kind(dims, atom, DIM_PRODUCT))
            return replace_atom(dims, dim, atom, dim_sub(dims, atom, dim_mul(dims, sign, zero)));
    }
    return dim_is_known(dim_exact_div(dims, dim, zero)) ? 0 : dim;
}

bool equalities_give_zero(DimTable *dims, Dim dim) {
    if (is_linear(dims, dim) || has_effort(dims))
        dim = with_representatives(dims, dim);
    if (!(known_traits(dims) & HAS_EQUALITY))
        return dim == 0;
    Cond fact;
    for (size_t i = 0;
         dim_is_node(dim) && has_effort(dims) && (fact = known_at(dims, i)) != COND_TRUE; i++) {
        const Node *node = node_of(dims, fact);
        if (!(node->traits & HAS_EQUALITY) || node->kind != COND_EQ)
            continue;
        Dim zero = with_representatives(dims, dim_sub(dims, node->operands[0], node->operands[1]));
        if ((symbols_of(dims, zero) & symbols_of(dims, dim)) && spend_effort(dims))
            dim = rewrite_by_equality(dims, dim, zero);
    }
    return dim == 0;
}
