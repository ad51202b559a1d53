// Counted loops. In the body an induction variable is `lower + step*trip`, where `trip` is a data
// symbol that counts from 0 and stays below the number of trips. So the tile `min(4, n - i)` is
// known to have 1 to 4 elements, and to lie inside an axis of `n`.
#include "dialects/scf/scf.h"

typedef struct CountedLoop {
    const Induction *inductions;
    int count;
    ValueInfos shared; // for a parallel loop
} CountedLoop;

Dim induction_trip_count(Infer *cx, Induction induction) {
    return cond_ge(cx->dims, induction.step, 1) == COND_TRUE
               ? range_length(cx, induction.lower, induction.upper, induction.step)
               : DIM_UNKNOWN;
}

ValueInfo induction_variable(Infer *cx, const Type *type, Induction induction) {
    DimTable *dims = cx->dims;
    if (!dim_is_known(induction.lower) || type->kind != TYPE_SCALAR ||
        !dtype_is(cx->types, type->dtype, CLASS_INTEGER))
        return (ValueInfo){type, NULL, COND_TRUE};
    // MLIR asks for a positive step, so one that is not a number is at least 1.
    Dim step = dim_is_int(induction.step) && induction.step >= 1 ? induction.step : 1;
    Dim span = dim_sub(dims, dim_sub(dims, induction.upper, induction.lower), 1);
    Dim last = dim_floor_div(dims, span, step);
    if (cond_le(dims, last, 0) == COND_TRUE)
        return info_of_fill(cx, type, induction.lower);
    Dim trip = dim_fresh_symbol(dims, str_of("trip"), ORIGIN_DATA, 0, last);
    Dim value = dim_add(dims, induction.lower, dim_mul(dims, step, trip));
    ValueInfo info = info_of_fill(cx, type, value);
    Cond is_inside = cond_lt(dims, value, induction.upper);
    info.facts = dim_is_known(is_inside) && !dim_is_int(is_inside) ? is_inside : COND_TRUE;
    return info;
}

static ValueInfos run_trip(Infer *cx, Loop *loop, ValueInfos carried) {
    const CountedLoop *counted = loop->state;
    const Region *body = cx->op->regions;
    ValueInfos others = counted->shared.count ? counted->shared : carried;
    ValueInfos arguments = {arena_raw_array(cx->arena, ValueInfo, counted->count + others.count),
                            counted->count + others.count};
    Cond runs = COND_TRUE;
    for (int i = 0; i < counted->count; i++) {
        Induction induction = counted->inductions[i];
        runs = cond_and(cx->dims, runs, cond_lt(cx->dims, induction.lower, induction.upper));
        arguments.items[i] =
            induction_variable(cx, declared_type(cx, body->inputs.items[i]), induction);
        // The bounds were computed under the op's facts, and are right only where those hold.
        arguments.items[i].facts =
            facts_union(cx->dims, arguments.items[i].facts, dims_facts(cx->dims));
    }
    for (int i = 0; i < others.count; i++)
        arguments.items[counted->count + i] = others.items[i];
    return infer_region(cx, body, arguments, runs);
}

static bool require_body_takes(Infer *cx, int inductions, int others) {
    const Region *body = require_region(cx, 0);
    return body && (body->inputs.count == inductions + others ||
                    invalid_op(cx, "carries {} values, so its body must take {}", others,
                               inductions + others));
}

static ValueInfos run_loop(Infer *cx, CountedLoop counted, ValueInfos initial) {
    Loop loop = {initial, run_trip, 1, &counted};
    for (int i = 0; i < counted.count; i++) {
        loop.trip_count =
            dim_mul(cx->dims, loop.trip_count, induction_trip_count(cx, counted.inductions[i]));
        safe_if(cx, cond_ge(cx->dims, counted.inductions[i].step, 1), "it may not end");
    }
    return infer_loop(cx, &loop);
}

void infer_sequential_loop(Infer *cx, const Induction *inductions, int count, int first_carried) {
    int carried = input_count(cx) - first_carried;
    if (!require_result_count(cx, carried) || !require_body_takes(cx, count, carried) ||
        !require_gives(cx, cx->op->regions, carried, "its body"))
        return;
    ValueInfos initial = input_infos(cx, first_carried, carried);
    set_infos(cx, 0, run_loop(cx, (CountedLoop){inductions, count}, initial));
}

void infer_parallel_loop(Infer *cx, const Induction *inductions, int count, int first_shared) {
    ValueInfos shared = input_infos(cx, first_shared, input_count(cx) - first_shared);
    for (int i = 0; i < shared.count; i++)
        shared.items[i].contents = NULL; // other trips write to them
    if (require_body_takes(cx, count, shared.count))
        run_loop(cx, (CountedLoop){inductions, count, shared}, (ValueInfos){0});
}
