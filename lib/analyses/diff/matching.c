#include "analyses/diff/matching.h"

#include "dim/node.h"

Dim callers_formula(const Matching *matching, Dim formula) {
    return dim_translate(matching->dims, matching->callers->dims, formula, matching->of_callers,
                         matching->callers->symbol_count);
}

Dim callee_formula(const Matching *matching, Dim formula) {
    return dim_translate(matching->dims, matching->callee->dims, formula, matching->of_callee,
                         matching->callee->symbol_count);
}

const Port **pair_ports(Arena *arena, Ports ports, Ports others, bool by_position) {
    Map by_name = {0};
    for (size_t i = others.count; i-- > 0;)
        *map_slot(arena, &by_name, others.items[i].name) = &others.items[i];
    const Port **pairs = arena_array(arena, const Port *, ports.count);
    for (size_t i = 0; i < ports.count; i++) {
        Str name = ports.items[i].name;
        if (i < others.count && (by_position || str_equal(others.items[i].name, name)))
            pairs[i] = &others.items[i];
        else if (!by_position)
            pairs[i] = map_get(&by_name, name);
    }
    return pairs;
}

// Symbols

// Solves `size == given` for a symbol, if `size` is `factor*symbol + rest` with the rest known.
// That the division is exact is proved later, along with every other axis.
static bool solve_axis(Matching *matching, Dim size, Dim given) {
    const DimTable *from = matching->callee->dims;
    if (dim_is_int(size) || !dim_is_known(size) || !dim_is_known(given))
        return false;
    DimView sum = dim_view(from, size);
    Dim single[] = {0, 1, size};
    if (sum.kind != DIM_SUM)
        sum = (DimView){DIM_SUM, 3, single};
    Dim rest = sum.operands[0], *unsolved = NULL, factor = 0;
    for (int i = 1; i < sum.count; i += 2) {
        Dim term = sum.operands[i + 1], known = callee_formula(matching, term);
        if (!dim_is_known(known) && !unsolved && dim_has_kind(from, term, DIM_SYMBOL)) {
            unsolved = &matching->of_callee[dim_view(from, term).operands[0]];
            factor = sum.operands[i];
        } else {
            rest = dim_add(matching->dims, rest, dim_mul(matching->dims, sum.operands[i], known));
        }
    }
    if (unsolved)
        *unsolved = dim_floor_div(matching->dims, dim_sub(matching->dims, given, rest), factor);
    return unsolved && dim_is_known(*unsolved);
}

// Axes that are bare symbols go first. Then each round may allow the next.
static void solve_inputs(Matching *matching) {
    const Ports *inputs = &matching->callers->inputs;
    for (int round = 0, solved = 0; round < 2 || solved; round++) {
        solved = 0;
        for (size_t i = 0; i < inputs->count; i++) {
            const Port *own = matching->input_for[i];
            Shape given = inputs->items[i].shape;
            budget_spend(matching->arena->budget, 1);
            for (int axis = 0; own && own->shape.rank == given.rank && axis < given.rank; axis++) {
                Dim size = own->shape.dims[axis];
                if (round > 0 || dim_has_kind(matching->callee->dims, size, DIM_SYMBOL))
                    solved +=
                        solve_axis(matching, size, callers_formula(matching, given.dims[axis]));
            }
        }
    }
}

static bool is_in_a_shape(const Interface *interface, int symbol) {
    array_each (input, &interface->inputs) {
        for (int axis = 0; axis < input->shape.rank; axis++)
            if (dim_has_symbol_between(interface->dims, input->shape.dims[axis], symbol, symbol))
                return true;
    }
    return false;
}

// A symbol in no input's shape is an input's value, and is matched by name. Any other unsolved
// symbol may be anything in its range.
static void match_remaining_symbols(Matching *matching) {
    const Interface *callee = matching->callee;
    for (int i = 0; i < callee->symbol_count; i++) {
        if (dim_is_known(matching->of_callee[i]))
            continue;
        const LockedSymbol *symbol = &callee->symbols[i];
        Str name = dims_symbol(callee->dims, i)->name;
        budget_spend(matching->arena->budget, symbol->is_data ? 1 : callee->inputs.count);
        bool is_size = !symbol->is_data && is_in_a_shape(callee, i);
        int namesake =
            symbol->is_data || is_size ? -1 : dims_find_symbol(matching->callers->dims, name);
        matching->has_guess |= is_size;
        matching->of_callee[i] =
            namesake >= 0 ? matching->of_callers[namesake]
                          : dim_fresh_symbol(matching->dims, name,
                                             symbol->is_data ? ORIGIN_DATA : ORIGIN_INPUT,
                                             symbol->min, callee_formula(matching, symbol->max));
    }
}

Matching match_interfaces(Arena *arena, const Interface *callers, const Interface *callee) {
    bool by_position = callers->is_positional || callee->is_positional;
    Matching matching = {arena,
                         callers,
                         callee,
                         pair_ports(arena, callers->inputs, callee->inputs, by_position),
                         dims_new(arena),
                         arena_raw_array(arena, Dim, callers->symbol_count),
                         arena_raw_array(arena, Dim, callee->symbol_count)};
    for (int i = 0; i < callee->symbol_count; i++)
        matching.of_callee[i] = DIM_UNKNOWN;
    for (int i = 0; i < callers->symbol_count; i++) {
        const LockedSymbol *symbol = &callers->symbols[i];
        matching.of_callers[i] =
            symbol->is_data ? DIM_UNKNOWN
                            : dim_fresh_symbol(matching.dims, dims_symbol(callers->dims, i)->name,
                                               ORIGIN_INPUT, symbol->min,
                                               dim_is_int(symbol->max) ? symbol->max : DIM_UNKNOWN);
    }
    solve_inputs(&matching);
    match_remaining_symbols(&matching);
    return matching;
}

// Proofs

Conds callers_conditions(const Matching *matching, StatedList list) {
    Conds conditions = {0};
    array_each (stated, &list) {
        Cond condition = callers_formula(matching, stated->condition);
        if (dim_is_known(condition) &&
            !dim_has_origin(matching->dims, condition, 1U << ORIGIN_DATA))
            array_push(matching->arena, &conditions, condition);
    }
    return conditions;
}

void add_premises(Matching *matching, Conds conditions) {
    array_each (condition, &conditions) {
        array_push(matching->arena, &matching->premises, *condition);
        *map_slot_copying(matching->arena, &matching->is_premise, KEY_OF(*condition)) = matching;
    }
}

// A condition on one symbol is often periodic, which intervals cannot decide for all sizes.
static bool holds_by_periods(Matching *matching, Cond condition) {
    DimTable *dims = matching->dims;
    int symbol = sole_symbol(dims, condition, NULL);
    if (symbol < 0 || dims_symbol(dims, symbol)->range.min < 0)
        return false;
    Conds breaking = {0};
    array_push(matching->arena, &breaking, cond_not(dims, condition));
    array_each (premise, &matching->premises) {
        if (sole_symbol(dims, *premise, NULL) == symbol)
            array_push(matching->arena, &breaking, *premise);
    }
    const SizeSet *set = solve_sizes(&(SizeSolver){matching->arena, dims, NULL, SOLVER_EFFORT},
                                     &breaking, symbol, dims_symbol(dims, symbol)->range);
    return set && size_set_at_least(set, 0) == NO_SIZE;
}

static Range breaks(Box *box, const void *condition) {
    Range truth = box_range(box, *(const Cond *)condition);
    return (Range){!truth.max, !truth.min};
}

BoxOutcome find_breaking_sizes(Matching *matching, Cond condition, Str *sizes) {
    DimTable *dims = matching->dims;
    if (condition == COND_TRUE || map_get(&matching->is_premise, KEY_OF(condition)))
        return BOX_NONE;
    if (!dim_is_known(condition))
        return BOX_UNDECIDED;
    while (matching->assumed_count < matching->premises.count)
        dims_assume(dims, matching->premises.items[matching->assumed_count++]);
    if (dim_simplify(dims, condition) == COND_TRUE)
        return BOX_NONE;
    if (dim_has_origin(dims, condition, 1U << ORIGIN_DATA))
        return BOX_UNDECIDED;
    if (holds_by_periods(matching, condition))
        return BOX_NONE;
    BoxSearch search = box_search_new(matching->arena, dims, matching->premises);
    search.goal = breaks;
    search.state = &condition;
    BoxOutcome outcome = box_search_from(&search, 1);
    if (outcome == BOX_FOUND)
        *sizes = box_corner(&search);
    return outcome == BOX_FOUND && matching->has_guess ? BOX_UNDECIDED : outcome;
}
