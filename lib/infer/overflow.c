// Checks that a known value was computed without overflow, for verdicts about traps.
//
// A shape may rest on a proviso that sizes fit the types in which a graph computes them. A proof of
// safety may not: (n + 1)*65536 is never 0, but in i32 it is at n = 65535. So each intermediate
// result must fit its type.
#include "infer/state.h"
#include "rules/fold.h"

#include <math.h>

enum { MOST_STEPS = 256 };

static const char reason[] = "a number that it depends on may overflow";

// A bound on the absolute value, given that no tensor has an axis of 2^53.
static double magnitude(const DimTable *dims, Dim dim) {
    if (dim_is_int(dim))
        return fabs((double)dim);
    DimView view = dim_view(dims, dim);
    double bound = view.kind == DIM_PRODUCT;
    switch (view.kind) {
    case DIM_SYMBOL:
        return 0x1p53;
    case DIM_FLOOR_DIV:
        return magnitude(dims, view.operands[0]);
    case DIM_PRODUCT:
        for (int i = 0; i < view.count; i++)
            bound *= magnitude(dims, view.operands[i]);
        return bound;
    case DIM_SUM:
        for (int i = 1; i < view.count; i += 2)
            bound += fabs((double)view.operands[i]) * magnitude(dims, view.operands[i + 1]);
        return bound + fabs((double)view.operands[0]);
    default:
        for (int i = view.kind == DIM_CHOICE; i < view.count; i++)
            bound = fmax(bound, magnitude(dims, view.operands[i]));
        return bound;
    }
}

// Numbers have been wrapped already, so only a formula needs a condition.
static void check_element(Infer *cx, Dim element, DType dtype, bool has_hidden_steps) {
    DimTable *dims = cx->dims;
    if (dim_has_kind(dims, element, DIM_FRACTION))
        element = dim_view(dims, element).operands[0];
    if (dim_is_int(element) || !dim_is_known(element) ||
        !dtype_is(cx->types, dtype, CLASS_INTEGER | CLASS_FLOAT))
        return;
    int64_t largest = largest_exact_integer(cx, dtype);
    if (has_hidden_steps && !dim_has_kind(dims, element, DIM_SYMBOL))
        never_safe(cx, reason);
    else if (magnitude(dims, element) > (double)largest)
        safe_if(cx,
                cond_and(dims, cond_ge(dims, element, -largest), cond_le(dims, element, largest)),
                reason);
}

// Whether the value may come through a call or a jump, so that its steps are out of reach.
static bool has_steps_elsewhere(const Infer *cx, const Value *value) {
    if (!value->op)
        return cx->function != cx->graph->entry || cx->driver->has_followed_jumps;
    if (value->op->regions && cx->driver->has_followed_jumps)
        return true;
    return cx->driver->analysis->rules[value->op->kind->id].function ||
           attrs_find(value->op->attrs, "callee");
}

static void check_steps(Infer *cx, const Value *value, Map *seen) {
    const ValueInfo *info = value ? &cx->infos[value->id] : NULL;
    if (!info || !info->contents || info->contents->literal)
        return;
    void **slot = map_slot(cx->arena, seen, KEY_OF(value->id));
    if (*slot)
        return;
    *slot = seen;
    budget_spend(cx->arena->budget, 1);
    if (seen->count > MOST_STEPS) {
        never_safe(cx, reason);
        return;
    }

    const Contents *contents = info->contents;
    Dim summary[] = {contents->fill, contents->extremes.min, contents->extremes.max};
    DimList elements = contents->elements ? (DimList){(int)info->type->size, contents->elements}
                                          : (DimList){COUNT_OF(summary), summary};
    bool has_hidden_steps = has_steps_elsewhere(cx, value);
    for (int i = 0; i < elements.count; i++)
        check_element(cx, elements.at[i], info->type->dtype, has_hidden_steps);

    for (int i = 0; value->op && i < value->op->inputs.count; i++)
        check_steps(cx, value->op->inputs.items[i], seen);
    for (const Region *region = value->op ? value->op->regions : NULL; region;
         region = region->next)
        for (int i = 0; i < region->outputs.count; i++)
            check_steps(cx, region->outputs.items[i], seen);
}

void safe_if_no_overflow(Infer *cx, int input) {
    if (has_input(cx, input))
        check_steps(cx, cx->op->inputs.items[input], &(Map){0});
}
