// Names, ranks and element types are compared directly. Whatever depends on sizes becomes a claim:
// a condition in the old graph's symbols, to be proved from what its callers must have met.
#include "analyses/diff/diff.h"

#include "analyses/cost/budget.h"
#include "analyses/diff/matching.h"
#include "dim/node.h"

typedef struct Claim {
    Cond condition;
    Str change; // the message, without the counterexample
} Claim;

typedef Array(Claim) Claims;

typedef struct Comparison {
    const Infer *cx;
    Matching matching;
    Claims claims;
    bool is_same_graph; // apart from weights, so whatever is unknown is at least unchanged
    Diff diff;
} Comparison;

static void add_change(Comparison *comparison, ShapedCompatibility verdict, Str message) {
    static const char *const codes[] = {[SHAPED_COMPATIBLE] = "compatible-change",
                                        [SHAPED_UNPROVED] = "unproved-change",
                                        [SHAPED_BREAKING] = "breaking-change"};
    if (verdict == SHAPED_UNPROVED && comparison->is_same_graph)
        return;
    Diff *diff = &comparison->diff;
    diff->verdict = verdict > diff->verdict ? verdict : diff->verdict;
    array_push(comparison->cx->arena, &diff->changes,
               (Diagnostic){verdict == SHAPED_COMPATIBLE ? SEVERITY_NOTE : SEVERITY_ERROR,
                            codes[verdict], .message = message});
}

#define change(comparison, verdict, ...)                                                           \
    add_change(comparison, verdict, format_text((comparison)->cx, __VA_ARGS__))

// The message is made only if there is something to prove.
#define claim(comparison, claimed, ...)                                                            \
    do {                                                                                           \
        Cond open_ = (claimed);                                                                    \
        if (open_ != COND_TRUE)                                                                    \
            array_push((comparison)->cx->arena, &(comparison)->claims,                             \
                       (Claim){open_, format_text((comparison)->cx, __VA_ARGS__)});                \
    } while (0)

static Str formula_text(const Comparison *comparison, const Interface *of, Dim formula) {
    Buffer out = {comparison->cx->arena};
    put_dim(&out, of->dims, formula);
    return buffer_str(&out);
}

// Inputs and outputs

static bool has_renamed_symbol(const Matching *matching) {
    for (int i = 0; i < matching->callee->symbol_count; i++) {
        Str name = dims_symbol(matching->callee->dims, i)->name;
        int namesake = dims_find_symbol(matching->callers->dims, name);
        if (namesake < 0 || matching->of_callers[namesake] != matching->of_callee[i])
            return true;
    }
    return false;
}

// Returns whether both are tensors of one rank.
static bool compare_kinds(Comparison *comparison, const char *role, const Port *old,
                          const Port *new) {
    Str was = old->type.size ? old->type : old->dtype, is = new->type.size ? new->type : new->dtype;
    bool are_tensors = !old->type.size && !new->type.size;
    if (!was.size || !is.size || memchr(was.data, '?', was.size) ||
        (are_tensors && (old->shape.rank < 0 || new->shape.rank < 0)))
        change(comparison, SHAPED_UNPROVED, "the type of {} `{}` is not fully known", role,
               old->name);
    else if (!str_equal(was, is))
        change(comparison,
               old->type.size && new->type.size &&memchr(was.data, '[', was.size) ? SHAPED_UNPROVED
                                                                                  : SHAPED_BREAKING,
               "{} `{}` changes from {} to {}", role, old->name, was, is);
    else if (are_tensors && old->shape.rank != new->shape.rank)
        change(comparison, SHAPED_BREAKING, "{} `{}` changes from rank {} to rank {}", role,
               old->name, old->shape.rank, new->shape.rank);
    else if (!are_tensors && memchr(was.data, '[', was.size) &&
             has_renamed_symbol(&comparison->matching))
        change(comparison, SHAPED_UNPROVED,
               "{} `{}` is {}, whose symbols may stand for other sizes", role, old->name, was);
    return are_tensors && old->shape.rank == new->shape.rank;
}

// Of a data-dependent size, callers knew only its bounds and which other axes share it.
static void bind_data_symbol(Comparison *comparison, const Port *output, int symbol, Dim size) {
    Matching *matching = &comparison->matching;
    const LockedSymbol *old = &matching->callers->symbols[symbol];
    Cond within = cond_ge(matching->dims, size, old->min);
    if (dim_is_known(old->max))
        within = cond_and(matching->dims, within,
                          cond_le(matching->dims, size, callers_formula(matching, old->max)));
    matching->of_callers[symbol] = size;
    claim(comparison, within, "output `{}` may leave the bounds that `{}` had", output->name,
          dims_symbol(matching->callers->dims, symbol)->name);
}

static void bind_data_symbols(Comparison *comparison, const Port *output, Dim old, Dim size) {
    const Matching *matching = &comparison->matching;
    const DimTable *dims = matching->callers->dims;
    if (dim_is_int(old) || !dim_is_known(old) || dim_is_known(callers_formula(matching, old)))
        return;
    DimView view = dim_view(dims, old);
    for (int i = 0; view.kind != DIM_SYMBOL && i < view.count; i++)
        bind_data_symbols(comparison, output, view.operands[i], DIM_UNKNOWN);
    if (view.kind != DIM_SYMBOL)
        return;
    int symbol = (int)view.operands[0];
    int namesake = dims_find_symbol(matching->callee->dims, dims_symbol(dims, symbol)->name);
    if (dim_is_known(size) || namesake >= 0)
        bind_data_symbol(comparison, output, symbol,
                         dim_is_known(size) ? size : matching->of_callee[namesake]);
}

static void compare_ports(Comparison *comparison, const char *role, const Port *old,
                          const Port *new) {
    const Matching *matching = &comparison->matching;
    if (!new) {
        change(comparison, SHAPED_BREAKING, "{} `{}` is gone", role, old->name);
        return;
    }
    if (old->has_default && !new->has_default)
        change(comparison, SHAPED_BREAKING, "{} `{}` has lost its default", role, old->name);
    int rank = compare_kinds(comparison, role, old, new) ? old->shape.rank : 0;
    for (int axis = 0; axis < rank; axis++) {
        Dim was = old->shape.dims[axis], is = new->shape.dims[axis];
        Dim size = callee_formula(matching, is);
        bind_data_symbols(comparison, old, was, size);
        claim(comparison, cond_eq(matching->dims, callers_formula(matching, was), size),
              "axis {} of {} `{}` changes from {} to {}", axis, role, old->name,
              formula_text(comparison, matching->callers, was),
              formula_text(comparison, matching->callee, is));
    }
}

static bool is_positional(const Matching *matching) {
    return matching->callers->is_positional || matching->callee->is_positional;
}

static void report_added(Comparison *comparison, const char *role, Ports old, Ports new) {
    bool by_position = is_positional(&comparison->matching);
    const Port **earlier = pair_ports(comparison->cx->arena, new, old, by_position);
    for (size_t i = 0; i < new.count; i++) {
        bool is_harmless =
            !by_position && (strcmp(role, "output") == 0 || new.items[i].has_default);
        if (!earlier[i])
            change(comparison, is_harmless ? SHAPED_COMPATIBLE : SHAPED_BREAKING, "{} `{}` is new",
                   role, new.items[i].name);
    }
}

static void compare_inputs(Comparison *comparison) {
    const Matching *matching = &comparison->matching;
    Ports old = matching->callers->inputs;
    for (size_t i = 0; i < old.count; i++)
        compare_ports(comparison, "input", &old.items[i], matching->input_for[i]);
    report_added(comparison, "input", old, matching->callee->inputs);
}

// Callers often take outputs by position, even where they have names.
static void compare_outputs(Comparison *comparison) {
    const Matching *matching = &comparison->matching;
    Ports old = matching->callers->outputs, new = matching->callee->outputs;
    const Port **later = pair_ports(matching->arena, old, new, is_positional(matching));
    for (size_t i = 0; i < old.count; i++) {
        compare_ports(comparison, "output", &old.items[i], later[i]);
        if (later[i] && (size_t)(later[i] - new.items) != i)
            change(comparison, SHAPED_BREAKING, "output `{}` moves from position {} to {}",
                   old.items[i].name, i, (size_t)(later[i] - new.items));
    }
    report_added(comparison, "output", old, new);
}

// Accepted sizes

static void claim_conditions(Comparison *comparison, StatedList list, const char *verb) {
    array_each (stated, &list) {
        claim(comparison, callee_formula(&comparison->matching, stated->condition), "{} {} {}",
              stated->op.size ? format_text(comparison->cx, "`{}`", stated->op)
                              : str_of("the graph"),
              verb, stated->text);
    }
}

static void claim_accepted_sizes(Comparison *comparison) {
    const Matching *matching = &comparison->matching;
    const Interface *callee = matching->callee;
    for (int i = 0; i < callee->symbol_count; i++) {
        const LockedSymbol *symbol = &callee->symbols[i];
        Str name = dims_symbol(callee->dims, i)->name;
        Dim size = matching->of_callee[i];
        if (!symbol->is_data && symbol->min != INT64_MIN)
            claim(comparison, cond_ge(matching->dims, size, symbol->min),
                  "`{}` must be at least {}", name, symbol->min);
        if (!symbol->is_data && dim_is_int(symbol->max))
            claim(comparison, cond_le(matching->dims, size, symbol->max), "`{}` must be at most {}",
                  name, symbol->max);
    }
    claim_conditions(comparison, callee->requirements, "requires");
}

static Claims take_claims(Comparison *comparison) {
    Claims claims = comparison->claims;
    comparison->claims = (Claims){0};
    return claims;
}

// Proves or refutes each claim. `if_broken` is the verdict if a counterexample is found. A claim
// that repeats, as for a pinned symbol on many axes, is reported once.
static void decide_claims(Comparison *comparison, Claims claims, ShapedCompatibility if_broken) {
    Map decided = {0};
    array_each (claim, &claims) {
        void **slot = map_slot(comparison->cx->arena, &decided, KEY_OF(claim->condition));
        if (*slot && !dim_is_int(claim->condition) && dim_is_known(claim->condition))
            continue;
        *slot = claim;
        Str sizes;
        BoxOutcome outcome = find_breaking_sizes(&comparison->matching, claim->condition, &sizes);
        if (outcome == BOX_FOUND && sizes.size)
            change(comparison, if_broken, "{}; the old graph takes {}", claim->change, sizes);
        else if (outcome == BOX_FOUND)
            add_change(comparison, if_broken, claim->change);
        else if (outcome == BOX_UNDECIDED)
            change(comparison, if_broken == SHAPED_BREAKING ? SHAPED_UNPROVED : if_broken,
                   "{}; that is not proved to suit every caller of the old graph", claim->change);
    }
}

// What breaks no caller

static void note_renamed_symbols(Comparison *comparison) {
    const Matching *matching = &comparison->matching;
    for (int i = 0; i < matching->callee->symbol_count; i++) {
        Dim size = matching->of_callee[i];
        if (!dim_has_kind(matching->dims, size, DIM_SYMBOL) || matching->callee->symbols[i].is_data)
            continue;
        Str was =
            dims_symbol(matching->dims, (int)dim_view(matching->dims, size).operands[0])->name;
        Str is = dims_symbol(matching->callee->dims, i)->name;
        if (!str_equal(was, is) && dims_find_symbol(matching->callers->dims, was) >= 0)
            change(comparison, SHAPED_COMPATIBLE, "the size `{}` is named `{}` in the new graph",
                   was, is);
    }
}

// Compares the inputs in the opposite direction: whatever would break that way has been widened.
static void note_wider_sizes(Comparison *comparison) {
    const Matching *forwards = &comparison->matching;
    Comparison back = {comparison->cx,
                       match_interfaces(forwards->arena, forwards->callee, forwards->callers)};
    compare_inputs(&back);
    claim_accepted_sizes(&back);
    add_premises(&back.matching,
                 callers_conditions(&back.matching, forwards->callee->requirements));
    array_each (claim, &back.claims) {
        Str sizes;
        if (find_breaking_sizes(&back.matching, claim->condition, &sizes) == BOX_FOUND &&
            sizes.size) {
            change(comparison, SHAPED_COMPATIBLE, "the new graph also takes {}", sizes);
            return;
        }
    }
}

static Range anywhere(__attribute__((unused)) Box *box, __attribute__((unused)) const void *state) {
    return (Range){1, 1};
}

static void note_cost(Comparison *comparison, int which) {
    static const char *const names[COST_COUNT] = {"the work", "the size of the weights",
                                                  "peak live memory"};
    Matching *matching = &comparison->matching;
    Str was = matching->callers->costs[which], is = matching->callee->costs[which];
    if (!was.size || !is.size || str_equal(was, is))
        return;
    const char *error;
    Dim old = callers_formula(matching, dim_parse(matching->callers->dims, was, &error));
    Dim new = callee_formula(matching, dim_parse(matching->callee->dims, is, &error));
    BoxSearch search = box_search_new(matching->arena, matching->dims, matching->premises);
    search.goal = anywhere;
    Str message = format_text(comparison->cx, "{} has another formula", names[which]);
    if (dim_is_known(old) && dim_is_known(new) &&
        box_search_from(&search, TYPICAL_SIZE) == BOX_FOUND) {
        Str sizes = box_corner(&search);
        int64_t before = box_range(&search.box, old).min, after = box_range(&search.box, new).min;
        int base = which == COST_MACS ? 1000 : 1024;
        if (str_equal(scaled_text(matching->arena, before, base),
                      scaled_text(matching->arena, after, base)))
            return;
        bool is_fixed = dim_is_int(old) && dim_is_int(new);
        message = format_text(comparison->cx, "{} goes from {} to {}{}{}", names[which],
                              scaled_text(matching->arena, before, base),
                              scaled_text(matching->arena, after, base), is_fixed ? "" : " at ",
                              is_fixed ? str_of("") : sizes);
    }
    array_push(matching->arena, &comparison->diff.changes,
               (Diagnostic){SEVERITY_NOTE, "cost-change", .message = message});
}

Diff compare_interfaces(const Infer *cx, const Interface *old, const Interface *new) {
    if (!new->is_ok)
        return (Diff){SHAPED_BREAKING};
    Comparison comparison = {cx, match_interfaces(cx->arena, old, new),
                             .is_same_graph =
                                 old->digest.size && str_equal(old->digest, new->digest)};
    Matching *matching = &comparison.matching;
    compare_inputs(&comparison);
    claim_accepted_sizes(&comparison);
    Claims on_inputs = take_claims(&comparison);
    claim_conditions(&comparison, new->assumptions, "has its shapes only where");
    Claims assumed = take_claims(&comparison);
    compare_outputs(&comparison);
    Claims on_outputs = take_claims(&comparison);
    claim_conditions(&comparison, new->safe_when, "may fail unless");
    Conds old_assumptions = callers_conditions(matching, old->assumptions);
    Conds was_safe_when = callers_conditions(matching, old->safe_when);

    // The old graph's formulas, and so the calls that are compared, hold under its assumptions.
    add_premises(matching, callers_conditions(matching, old->requirements));
    add_premises(matching, old_assumptions);
    decide_claims(&comparison, on_inputs, SHAPED_BREAKING);
    // Outputs can differ only in a call that the new graph takes.
    Conds is_taken = {0};
    array_each (claim, &on_inputs) {
        if (dim_is_known(claim->condition) && !dim_is_int(claim->condition) &&
            comparison.diff.verdict == SHAPED_BREAKING)
            array_push(cx->arena, &is_taken, claim->condition);
    }
    add_premises(matching, is_taken);
    decide_claims(&comparison, assumed, SHAPED_UNPROVED);
    decide_claims(&comparison, on_outputs, SHAPED_BREAKING);
    add_premises(matching, was_safe_when);
    decide_claims(&comparison, comparison.claims, SHAPED_UNPROVED);
    array_each (op, &new->unchecked) {
        change(&comparison, SHAPED_UNPROVED,
               "the graph has changed, and what its {} needs is not fully known", *op);
    }

    note_renamed_symbols(&comparison);
    note_wider_sizes(&comparison);
    for (int which = 0; which < COST_COUNT; which++)
        note_cost(&comparison, which);
    return comparison.diff;
}
