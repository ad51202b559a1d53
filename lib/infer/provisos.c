// The driver's half of rules/proviso.h. Provisos form a hash-consed DAG, so passing them on costs
// a look-up, and only those that a shape depends on ever become conditions.
#include "infer/state.h"

// Either a bound on `value`, or the union of two others.
typedef struct ProvisoKey {
    Dim value;
    Range range;
    const Proviso *parts[2];
} ProvisoKey;

struct Proviso {
    ProvisoKey key;
    bool is_assumed;
};

static const Proviso *intern_proviso(Infer *cx, ProvisoKey key) {
    void **slot = map_slot_copying(cx->arena, &cx->driver->provisos, KEY_OF(key));
    if (!*slot)
        *slot = arena_copy(cx->arena, &(Proviso){key}, sizeof(Proviso));
    return *slot;
}

// One that has been assumed holds everywhere, and need not be passed on.
static bool is_open(const Proviso *proviso) {
    return proviso && !proviso->is_assumed;
}

static bool has_part(const Proviso *whole, const Proviso *part) {
    return !is_open(part) || whole == part ||
           (whole && (whole->key.parts[0] == part || whole->key.parts[1] == part));
}

const Proviso *provisos_union(Infer *cx, const Proviso *a, const Proviso *b) {
    if (has_part(a, b))
        return a;
    return has_part(b, a) ? b : intern_proviso(cx, (ProvisoKey){.parts = {a, b}});
}

static Range ends_exceeded(Range allowed, Range actual) {
    return (Range){actual.min < allowed.min ? allowed.min : INT64_MIN,
                   actual.max > allowed.max ? allowed.max : INT64_MAX};
}

bool keeps_rounding(const Infer *cx) {
    return cx->driver->settings->keeps_rounding;
}

bool provided_within(Infer *cx, Dim value, Range range, DType dtype) {
    Range actual = dim_range(cx->dims, value);
    if (!dim_is_known(value) || actual.max < range.min || actual.min > range.max)
        return false;
    Range open = ends_exceeded(range, actual);
    if (open.min == INT64_MIN && open.max == INT64_MAX)
        return true;
    if (keeps_rounding(cx) && dtype_is(cx->types, dtype, CLASS_FLOAT))
        return false;
    cx->proviso = provisos_union(cx, cx->proviso, intern_proviso(cx, (ProvisoKey){value, open}));
    return true;
}

bool provided_nonzero(Infer *cx, Dim divisor) {
    return !cx->driver->settings->for_rewriting &&
           provided_within(cx, divisor, (Range){1, INT64_MAX}, DTYPE_I64);
}

ValueInfo info_provided(Infer *cx, ValueInfo info, const Proviso *proviso) {
    if (!info.contents || has_part(info.contents->proviso, proviso))
        return info;
    info.contents = arena_copy(cx->arena, info.contents, sizeof(Contents));
    info.contents->proviso = provisos_union(cx, info.contents->proviso, proviso);
    return info;
}

// A rolled-back trial keeps what it assumed, since unrolling a loop keeps that trial's results.
static void assume_proviso(Infer *cx, const Proviso *whole) {
    Array(Proviso *) stack = {0};
    if (!whole->is_assumed)
        array_push(cx->arena, &stack, (Proviso *)whole);
    while (stack.count) {
        Proviso *proviso = stack.items[--stack.count];
        if (proviso->is_assumed)
            continue;
        proviso->is_assumed = true;
        if (!proviso->key.parts[0]) {
            array_push(cx->arena, &cx->driver->assumed_provisos, (AssumedProviso){proviso, cx->op});
            continue;
        }
        array_push(cx->arena, &stack, (Proviso *)proviso->key.parts[1]);
        array_push(cx->arena, &stack, (Proviso *)proviso->key.parts[0]);
    }
}

void settle_provisos(Infer *cx, bool has_required) {
    const Proviso *passed_on = cx->proviso;
    bool only_computes = cx->rule && (cx->rule->flags & OP_ELEMENTWISE) && !has_required;
    if (is_open(passed_on) && !only_computes && !cx->driver->is_in_pass)
        assume_proviso(cx, passed_on);
    cx->proviso = NULL;

    // A call has no rule, and what its function gives has the right provisos already.
    Values inputs = cx->op->inputs, outputs = cx->op->outputs;
    bool has_contents = false;
    for (int i = 0; i < outputs.count; i++)
        has_contents |= outputs.items[i] && cx->infos[outputs.items[i]->id].contents;
    if (!has_contents || !cx->rule || (cx->rule->flags & OP_MEASURES))
        return;
    for (int i = 0; i < inputs.count; i++) {
        const Proviso *own = inputs.items[i] ? info_proviso(&cx->infos[inputs.items[i]->id]) : NULL;
        if (is_open(own))
            passed_on = provisos_union(cx, passed_on, own);
    }
    for (int i = 0; is_open(passed_on) && i < outputs.count; i++)
        set_info(cx, i, info_provided(cx, *output_info(cx, i), passed_on));
}

static void add_bound(Infer *cx, Requirements *bounds, Cond bound, const Op *op) {
    if (!dim_is_int(bound) && dim_is_known(bound) &&
        !dim_has_origin(cx->dims, bound, 1U << ORIGIN_HIDDEN))
        array_push(cx->arena, bounds, (Requirement){bound, op});
}

// The ends of a proviso's range that the bounds in `stated` do not ensure. Solving a formula for
// its symbol costs far more than this, and deeper layers of a network seldom tighten a bound.
static Range still_open(DimTable *dims, Cond stated, ProvisoKey key) {
    dims_set_facts(dims, stated);
    Range actual = dim_range(dims, key.value);
    dims_set_facts(dims, COND_TRUE);
    return ends_exceeded(key.range, actual);
}

void state_provisos(Infer *cx) {
    Analysis *analysis = cx->driver->analysis;
    Requirements bounds = {0};
    Cond stated = COND_TRUE;
    size_t tidy_count = analysis->assumptions.count;
    array_each (assumed, &cx->driver->assumed_provisos) {
        ProvisoKey key = assumed->proviso->key;
        key.range = still_open(cx->dims, stated, key);
        if (key.range.max != INT64_MAX) {
            Cond bound = cond_le(cx->dims, key.value, key.range.max);
            add_bound(cx, &bounds, bound, assumed->op);
            if (dim_has_kind(cx->dims, bound, COND_LE) &&
                !dim_has_origin(cx->dims, bound, 1U << ORIGIN_HIDDEN))
                stated = facts_union(cx->dims, stated, bound);
        }
        if (key.range.min != INT64_MIN)
            add_bound(cx, key.range.min == 1 ? &analysis->assumptions : &bounds,
                      cond_ge(cx->dims, key.value, key.range.min), assumed->op);
    }
    if (analysis->assumptions.count > tidy_count)
        tidy_conditions(cx, &analysis->assumptions);
    tidy_conditions(cx, &bounds);
    analysis->proviso_count = bounds.count;
    array_each (bound, &bounds) {
        array_push(cx->arena, &analysis->assumptions, *bound);
    }
}
