#include "analyses/cost/peak_formula.h"

#include "ir/uses.h"

static Amount without_empty_addends(Amounts *amounts, Amount amount, Cond is_empty) {
    Amount rest = {.is_unknown = amount.is_unknown};
    array_each (addend, &amount) {
        bool vanishes = false;
        for (int i = 0; i < addend->product->count && !vanishes; i++)
            vanishes =
                simplify_supposing(amounts->dims, is_empty, addend->product->factors[i]) == 0;
        if (!vanishes)
            amount_add(amounts, &rest, (Amount){addend, 1}, 1);
    }
    return rest;
}

static EmptyCase empty_case(Dominance *dominance, Peaks exact, Cond is_empty) {
    Peaks left = {0};
    array_each (peak, &exact) {
        add_peak(dominance, &left,
                 (Peak){without_empty_addends(dominance->amounts, peak->live, is_empty),
                        without_empty_addends(dominance->amounts, peak->bound, is_empty),
                        .site = peak->site});
    }
    sort_peaks(&left);
    return (EmptyCase){is_empty, merge_close_peaks(dominance, left)};
}

// At a batch of 0 only a few bytes of shape arithmetic are live, and they differ at every op, so
// few peaks are within 5% of one another at all sizes. If too many are left, the sizes at which the
// first output is empty become cases of their own.
PeakFormula peak_formula(const Analysis *analysis, Dominance *dominance, Peaks exact) {
    enum { FEW_TERMS = 3 };
    DimTable *dims = analysis->graph->dims;
    PeakFormula whole = {merge_close_peaks(dominance, exact)}, split = {0};
    const Value *output = values_at(region_results(&analysis->graph->entry->body), 0);
    const Type *type = output ? analysis->values[output->id].type : NULL;
    if (whole.usual.count <= FEW_TERMS || !type)
        return whole;
    Dominance unless_empty = {dominance->amounts, dominance->facts};
    for (int axis = 0; axis < type->shape.rank; axis++) {
        Cond is_empty = cond_le(dims, type->shape.dims[axis], 0);
        if (!dim_is_known(is_empty) || is_from_data(dims, is_empty) ||
            dim_is_int(simplify_supposing(dims, unless_empty.facts, is_empty)))
            continue;
        array_push(dominance->amounts->arena, &split.empty_cases, (EmptyCase){is_empty});
        unless_empty.facts = facts_union(dims, unless_empty.facts, cond_not(dims, is_empty));
    }
    if (!split.empty_cases.count)
        return whole;
    split.usual = merge_close_peaks(&unless_empty, whole.usual);
    if (split.usual.count == whole.usual.count)
        return whole;
    array_each (each, &split.empty_cases) {
        *each = empty_case(dominance, exact, each->is_empty);
    }
    return split;
}

Str peak_formula_text(Amounts *amounts, const PeakFormula *formula) {
    Buffer text = {amounts->arena};
    array_each (each, &formula->empty_cases) {
        put_peaks(&text, amounts, each->peaks, ", ");
        put_text(&text, " if ");
        put_cond(&text, amounts->dims, each->is_empty);
        put_text(&text, " else ");
    }
    put_peaks(&text, amounts, formula->usual, ", ");
    return buffer_str(&text);
}
