// The driver's half of rules/require.h: where a requirement goes, and what it does to the verdict.
#include "infer/state.h"

static void weaken(Infer *cx, Verdict by) {
    Driver *driver = cx->driver;
    bool is_late = driver->is_in_pass && !driver->trial_depth && cx->op;
    weaken_verdict(cx, is_late ? &driver->analysis->ops[cx->op->id].verdict : &driver->verdict, by);
}

void may_trap(Infer *cx, const char *reason) {
    weaken(cx, (Verdict){COND_FALSE, reason, HAZARD_TRAP});
}

void has_effect(Infer *cx, const char *reason) {
    weaken(cx, (Verdict){COND_FALSE, reason, HAZARD_EFFECT});
}

void never_safe(Infer *cx, const char *reason) {
    weaken(cx, (Verdict){COND_FALSE, reason, HAZARD_UNKNOWN});
}

void not_checked(Infer *cx) {
    never_safe(cx, "it depends on a size or a value that is not known");
}

void safe_if(Infer *cx, Cond condition, const char *reason) {
    if (condition == COND_FALSE || !dim_is_known(condition))
        may_trap(cx, reason);
    else if (condition != COND_TRUE)
        weaken(cx, (Verdict){condition, NULL});
}

static void take_as_fact(Infer *cx, Requirements *list, Cond condition) {
    weaken(cx, (Verdict){condition, NULL});
    record_condition(cx, list, condition);
    // A set holds only so many facts, so the thousands of a wide Concat would only evict each
    // other.
    enum { MOST_FACTS_OF_AN_OP = 32 };
    if (cx->driver->is_in_pass || cx->driver->facts_of_op++ < MOST_FACTS_OF_AN_OP)
        dims_set_facts(cx->dims, facts_union(cx->dims, dims_facts(cx->dims), condition));
}

bool require_open(Infer *cx, Cond condition) {
    if (dim_is_int(condition))
        return condition != COND_FALSE;
    if (dim_is_known(condition))
        take_as_fact(cx, &cx->driver->analysis->requirements, condition);
    else
        not_checked(cx);
    return true;
}

// Whether the condition follows from the most recent requirements of any earlier ops. Those of
// later ops must not be used, since they may have been derived by assuming it.
static bool is_required_already(Infer *cx, Cond condition) {
    enum { LOOKED_AT = 64, HOPS = 3 };
    const Requirements *list = &cx->driver->analysis->requirements;
    Cond latest[LOOKED_AT];
    size_t count = list->count < LOOKED_AT ? list->count : LOOKED_AT;
    for (size_t i = 0; i < count; i++)
        latest[i] = list->items[list->count - count + i].condition;
    Cond facts = facts_about(cx->dims, condition, latest, count, HOPS);
    return simplify_supposing(cx->dims, facts, condition) == COND_TRUE;
}

bool assume_nonzero(Infer *cx, Dim size) {
    Analysis *analysis = cx->driver->analysis;
    Cond is_nonzero = cond_ne(cx->dims, size, 0);
    if (dim_is_int(is_nonzero) || !dim_is_known(is_nonzero))
        return is_nonzero == COND_TRUE || !cx->driver->settings->for_rewriting;
    bool is_required = is_required_already(cx, is_nonzero);
    if (!is_required && cx->driver->settings->for_rewriting)
        return false;
    take_as_fact(cx, is_required ? &analysis->requirements : &analysis->assumptions, is_nonzero);
    return true;
}

void assume_traced_size(Infer *cx, Dim symbol) {
    record_condition(cx, &cx->driver->analysis->assumptions,
                     cond_ge(cx->dims, dim_simplify(cx->dims, symbol), 2));
}

bool assert_that(Infer *cx, Cond condition) {
    Driver *driver = cx->driver;
    if (!driver->gathers_assertions || driver->position.scope ||
        dim_has_origin(cx->dims, condition, ~(1U << ORIGIN_INPUT)))
        return require_holds(cx, condition);
    condition = dim_simplify(cx->dims, condition);
    if (dim_is_int(condition) || !dim_is_known(condition))
        return true;
    // Cache the condition's text first, since assuming it changes how it prints.
    dim_text(cx->dims, condition);
    if (dims_assume(cx->dims, condition))
        array_push(cx->arena, &driver->assertions, (Requirement){condition, cx->op});
    return true;
}
