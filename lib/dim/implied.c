// Removes redundant conditions from a list. One pass handles equalities of symbols, and bounds on
// the same expression. Each remaining condition is tested against its neighbours, as effort allows.
#include "dim/table.h"
#include "support/sets.h"

// After MOST_KEPT_IN_A_ROW conditions that are all needed, the rest are taken to be needed too.
enum { NEIGHBOURS = 48, MOST_KEPT_IN_A_ROW = 32 };

// Of h >= 3 and h >= 7, only the second is needed.
static void drop_weaker_bounds(DimTable *dims, Cond *conditions, size_t count) {
    Map tightest = {0};
    for (Cond *condition = conditions; condition < conditions + count; condition++) {
        if (!is_bound(dims, *condition))
            continue;
        const Node *node = node_of(dims, *condition);
        Dim key[] = {node->kind, node->operands[0]};
        void **slot = map_slot_copying(dims->arena, &tightest, KEY_OF(key));
        Cond *other = *slot;
        bool is_needless = other && subsumes(dims, *other, *condition);
        if (other)
            *(is_needless ? condition : other) = COND_TRUE;
        *slot = is_needless ? other : condition;
    }
}

// Keeps a spanning forest of the equalities between symbols.
static void drop_cycles(DimTable *dims, Cond *conditions, size_t count) {
    Sets classes = {0};
    for (size_t i = 0; i < count; i++) {
        if (!equates_symbols(dims, conditions[i]))
            continue;
        if (!classes.parents)
            classes = sets_new(dims->arena, (uint32_t)dims->symbols.count);
        uint32_t a = equated_symbol(dims, conditions[i], 0),
                 b = equated_symbol(dims, conditions[i], 1);
        if (sets_find(classes, a) == sets_find(classes, b))
            conditions[i] = COND_TRUE;
        sets_join(classes, a, b);
    }
}

static Cond beside_neighbours(DimTable *dims, Cond *conditions, size_t count, size_t index) {
    Cond condition = conditions[index];
    size_t first = index > NEIGHBOURS ? index - NEIGHBOURS : 0;
    size_t end = count - index > NEIGHBOURS ? index + NEIGHBOURS : count;
    conditions[index] = COND_TRUE;
    Cond facts = facts_about(dims, condition, conditions + first, end - first, 1);
    Cond simplified = simplify_supposing(dims, facts, condition);
    bool is_shorter =
        dim_is_node(simplified) && size_of(dims, simplified) < size_of(dims, condition);
    return simplified == COND_TRUE || is_shorter ? simplified : condition;
}

// What a list has that could imply one of its conditions.
typedef struct Premises {
    uint64_t in_comparisons; // the symbols of those that are no clause of == and != alone
    uint64_t in_others;      // of those that are no equality of symbols
    int shortest_clause;
} Premises;

static bool has_a_bound(const DimTable *dims, const Node *clause) {
    for (int i = 0; i < clause->count; i++)
        if (is_bound(dims, clause->operands[i]))
            return true;
    return false;
}

static Premises premises_of(const DimTable *dims, const Cond *conditions, size_t count) {
    Premises premises = {.shortest_clause = INT32_MAX};
    for (const Cond *condition = conditions; condition < conditions + count; condition++) {
        if (!dim_is_node(*condition))
            continue;
        const Node *node = node_of(dims, *condition);
        premises.in_others |= equates_symbols(dims, *condition) ? 0 : node->symbols;
        if (node->kind != COND_OR || !has_only_clauses(dims, *condition) || has_a_bound(dims, node))
            premises.in_comparisons |= node->symbols;
        else if (node->count < premises.shortest_clause)
            premises.shortest_clause = node->count;
    }
    return premises;
}

// After drop_cycles, only a condition of another form can imply an equality of symbols. A clause
// needs a comparison or a bound, or else a shorter clause.
static bool may_be_implied(const DimTable *dims, Cond condition, Premises premises) {
    uint64_t symbols = symbols_of(dims, condition);
    return (symbols & premises.in_others) &&
           ((symbols & premises.in_comparisons) ||
            node_of(dims, condition)->count > premises.shortest_clause);
}

void conds_drop_implied(DimTable *dims, Cond *conditions, size_t count) {
    if (count < 2)
        return;
    drop_weaker_bounds(dims, conditions, count);
    drop_cycles(dims, conditions, count);
    Premises premises = premises_of(dims, conditions, count);
    Cond outer = dims->facts;
    dims_set_facts(dims, COND_TRUE);
    for (size_t i = count, kept = 0; i-- > 0 && kept < MOST_KEPT_IN_A_ROW;) {
        if (!may_be_implied(dims, conditions[i], premises))
            continue;
        begin_question(dims, 0, 0);
        effort_draw_on_reserve(dims);
        Cond before = conditions[i];
        if (has_effort(dims))
            conditions[i] = beside_neighbours(dims, conditions, count, i);
        kept = conditions[i] == before ? kept + 1 : 0;
        end_question(dims);
    }
    dims_set_facts(dims, outer);
}
