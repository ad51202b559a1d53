// Loops, by a fixed point. The body is tried on the carried values, and whatever a trip changes is
// widened: a size or a counter to a symbol of its own, other contents to unknown. The first try
// that changes nothing is kept, and induction.c then finds formulas for those symbols.
#include "infer/control/induction.h"
#include "infer/state.h"
#include "rules/sequence_type.h"

// After this many tries everything is widened, so the next try reaches the fixed point.
enum { MOST_TRIES = 6 };
enum { MOST_UNROLLED = 16 };

typedef struct Widening {
    Infer *cx;
    const Loop *loop;
    bool is_total; // widen even what this try left unchanged
} Widening;

static bool is_local(const Infer *cx, const Loop *loop, Dim dim) {
    return dim_has_symbol_from(cx->dims, dim, loop->first_symbol);
}

static Dim unknown_if_local(void *argument, Dim dim) {
    const Widening *widening = argument;
    return is_local(widening->cx, widening->loop, dim) ? DIM_UNKNOWN : dim;
}

const Type *type_after_loop(Infer *cx, const Loop *loop, const Type *type) {
    return type->is_static
               ? type
               : type_map_dims(cx->types, type, unknown_if_local, &(Widening){cx, loop});
}

// The size in `other` that corresponds to entry `index` of the shape of `carried`. The two are
// types of one value. For a sequence, the entries after the first are totals.
static Dim matching_size(Infer *cx, const Type *carried, const Type *other, int index) {
    if (carried->kind == TYPE_SEQUENCE && other->kind == TYPE_SEQUENCE && index > 0)
        return sequence_stores_total(carried, index - 1) ? sequence_total(cx, other, index - 1)
                                                         : carried->shape.dims[index];
    return shape_dim(other->shape, index);
}

// Widening

// A widened size is left unknown here. It gets its symbol after the try has been rolled back.
static Dim widen_size(const Widening *widening, Dim carried, Dim next) {
    if (is_local(widening->cx, widening->loop, carried))
        return carried;
    bool is_kept = !widening->is_total && cond_eq(widening->cx->dims, carried, next) == COND_TRUE;
    return is_kept ? carried : DIM_UNKNOWN;
}

static const Type *widen_type(const Widening *widening, const Type *carried, const Type *next);

static const Type *widen_sequence(const Widening *widening, const Type *carried, const Type *next) {
    Infer *cx = widening->cx;
    Dim length = carried->shape.dims[0];
    // An empty sequence's item type is ignored.
    const Type *item = length == 0 && !widening->is_total
                           ? type_after_loop(cx, widening->loop, next->parts[0])
                           : widen_type(widening, carried->parts[0], next->parts[0]);
    Shape totals = shape_new(cx, item->shape.rank);
    for (int axis = 0; axis < totals.rank; axis++)
        if (sequence_stores_total(carried, axis))
            totals.dims[axis] = widen_size(widening, sequence_total(cx, carried, axis),
                                           sequence_total(cx, next, axis));
    return sequence_with_totals(cx, item, widen_size(widening, length, next->shape.dims[0]),
                                totals);
}

static const Type *widen_type(const Widening *widening, const Type *carried, const Type *next) {
    Infer *cx = widening->cx;
    if (carried == cx->types->unknown || (carried == next && !widening->is_total))
        return carried;
    if (carried->kind == TYPE_OPTIONAL && next->kind != TYPE_OPTIONAL)
        next = type_optional(cx->types, next);
    if (carried->kind != next->kind ||
        (carried->kind == TYPE_TUPLE && carried->part_count != next->part_count))
        return cx->types->unknown;
    if (carried->kind == TYPE_OPAQUE)
        return carried;
    if (carried->kind == TYPE_SEQUENCE)
        return widen_sequence(widening, carried, next);
    Type model = *carried;
    model.dtype = !next->dtype || next->dtype == carried->dtype ? carried->dtype : DTYPE_UNKNOWN;
    model.shape =
        shape_new(cx, carried->shape.rank == next->shape.rank ? carried->shape.rank : RANK_UNKNOWN);
    for (int i = 0; i < model.shape.rank; i++)
        model.shape.dims[i] = widen_size(widening, carried->shape.dims[i], next->shape.dims[i]);
    const Type **parts = arena_raw_array(cx->arena, const Type *, model.part_count);
    for (int i = 0; i < model.part_count; i++)
        parts[i] = widen_type(widening, carried->parts[i], next->parts[i]);
    model.parts = parts;
    return type_intern(cx->types, &model);
}

static Dim named_if_widened(Infer *cx, Dim before, Dim widened) {
    return dim_is_known(before) && !dim_is_known(widened) ? data_size(cx, 0, DIM_UNKNOWN) : widened;
}

// The items of a sequence may differ from one another, so only its length and totals get symbols.
static const Type *name_widened_sequence(Infer *cx, const Type *before, const Type *widened) {
    const Type *item = widened->parts[0];
    Dim length = named_if_widened(cx, before->shape.dims[0], widened->shape.dims[0]);
    Shape totals = shape_new(cx, item->shape.rank);
    for (int axis = 0; axis < totals.rank; axis++)
        if (!dim_is_known(item->shape.dims[axis]))
            totals.dims[axis] = named_if_widened(cx, sequence_total(cx, before, axis),
                                                 shape_dim(widened->shape, 1 + axis));
    return sequence_with_totals(cx, item, length, totals);
}

static const Type *name_widened_sizes(Infer *cx, const Type *before, const Type *widened) {
    if (before == widened || widened->kind != before->kind)
        return widened;
    if (widened->kind == TYPE_SEQUENCE)
        return name_widened_sequence(cx, before, widened);
    Type model = *widened;
    model.shape = shape_copy(cx, widened->shape);
    for (int i = 0; i < model.shape.rank; i++)
        model.shape.dims[i] = named_if_widened(cx, before->shape.dims[i], model.shape.dims[i]);
    if (widened->kind == TYPE_TUPLE) {
        const Type **parts = arena_raw_array(cx->arena, const Type *, model.part_count);
        for (int i = 0; i < model.part_count; i++)
            parts[i] = name_widened_sizes(cx, before->parts[i], widened->parts[i]);
        model.parts = parts;
    }
    return type_intern(cx->types, &model);
}

// The value of a carried scalar integer, if the loop tracks counters; otherwise DIM_UNKNOWN.
static Dim counter_value(Infer *cx, const Loop *loop, const ValueInfo *info) {
    bool is_counter = loop->count_trips && info->type->size == 1 &&
                      dtype_is(cx->types, info->type->dtype, CLASS_SIGNED);
    return is_counter ? info_fill(cx, info) : DIM_UNKNOWN;
}

typedef struct Widened {
    ValueInfo info;
    Dim counter_min; // the lower bound of its symbol, if its value is to get one; or DIM_UNKNOWN
} Widened;

static Widened widen_value(const Widening *widening, const ValueInfo *before,
                           const ValueInfo *after) {
    Infer *cx = widening->cx;
    Widened widened = {{widen_type(widening, before->type, after->type)}, DIM_UNKNOWN};
    if (widening->is_total || widened.info.type != before->type || after->type != before->type)
        return widened;
    Dim value = counter_value(cx, widening->loop, before);
    Dim next = counter_value(cx, widening->loop, after);
    bool was_natural = cond_ge(cx->dims, value, 0) == COND_TRUE;
    bool is_covered = is_local(cx, widening->loop, value) && dim_is_known(next) &&
                      (!was_natural || cond_ge(cx->dims, next, 0) == COND_TRUE);
    if (is_covered || infos_agree(cx, before, after))
        widened.info.contents = before->contents;
    else if (dim_is_known(value) && dim_is_known(next))
        widened.counter_min =
            was_natural && cond_ge(cx->dims, next, value) == COND_TRUE ? 0 : INT64_MIN;
    return widened;
}

// Returns whether anything changed.
static bool widen(const Widening *widening, ValueInfos carried, ValueInfos next, Widened *widened) {
    Infer *cx = widening->cx;
    Cond facts = dims_facts(cx->dims);
    bool has_changed = false;
    for (int i = 0; i < carried.count; i++) {
        const ValueInfo *before = &carried.items[i],
                        *after = i < next.count ? &next.items[i] : &cx->nothing;
        dims_set_facts(cx->dims, facts_union(cx->dims, facts, after->facts));
        widened[i] = widen_value(widening, before, after);
        has_changed |=
            widened[i].info.type != before->type || widened[i].info.contents != before->contents;
    }
    dims_set_facts(cx->dims, facts);
    return has_changed;
}

static ValueInfo name_widened(Infer *cx, const ValueInfo *before, Widened widened) {
    ValueInfo info = widened.info;
    if (dim_is_known(widened.counter_min))
        info = info_of_fill(cx, info.type, data_size(cx, widened.counter_min, DIM_UNKNOWN));
    info.type = name_widened_sizes(cx, before->type, info.type);
    info.facts = dims_facts(cx->dims);
    return info;
}

static ValueInfos copy_infos(Infer *cx, ValueInfos infos) {
    return (ValueInfos){arena_copy(cx->arena, infos.items, infos.count * sizeof(ValueInfo)),
                        infos.count};
}

// Whether the body cannot run on the initial values, so that there is never a second trip. Widening
// would hide that: the failed op's results are unknown, and any op accepts those.
static bool first_trip_fails(Infer *cx, const Loop *loop, const Trial *trial) {
    const Analysis *analysis = cx->driver->analysis;
    if (!loop->count_trips)
        return false;
    for (size_t i = trial->diagnostics; i < analysis->diagnostics.count; i++)
        cx->failed |=
            loop->starts == COND_TRUE && analysis->diagnostics.items[i].severity == SEVERITY_ERROR;
    return cx->failed || (cx->driver->was_dead_end && loop->starts != COND_FALSE);
}

// Widens `carried` until a trip changes nothing, and returns that trip's results.
static ValueInfos find_fixed_point(Infer *cx, Loop *loop, ValueInfos carried) {
    Driver *driver = cx->driver;
    Widened *widened = arena_raw_array(cx->arena, Widened, carried.count);
    Cond facts = dims_facts(cx->dims);
    Dim given_trip_count = loop->trip_count;
    for (int tries = 1;; tries++) {
        Trial trial = trial_begin(cx);
        loop->trip_count = given_trip_count;
        ValueInfos next = loop->trip(cx, loop, copy_infos(cx, carried));
        // A counted loop with no trips carries nothing round, whatever its body would give.
        bool never_runs =
            !loop->count_trips && dim_is_int(loop->trip_count) && loop->trip_count <= 0;
        if (tries == 1 && (never_runs || first_trip_fails(cx, loop, &trial))) {
            trial_accept(cx);
            return carried;
        }
        bool is_total = tries >= MOST_TRIES || driver->ops_run > driver->most_ops_run;
        if (!widen(&(Widening){cx, loop, false}, carried, next, widened)) {
            trial_accept(cx);
            return next;
        }
        if (is_total)
            widen(&(Widening){cx, loop, true}, carried, next, widened);
        trial_discard(cx, &trial);
        dims_set_facts(cx->dims, facts);
        for (int i = 0; i < carried.count; i++)
            carried.items[i] =
                tries > MOST_TRIES ? cx->nothing : name_widened(cx, &carried.items[i], widened[i]);
    }
}

// After the loop

// Adds a recurrence for each symbol that widening made: first the shape's, then the counter's.
static void add_recurrences(Infer *cx, Loop *loop, ValueInfo initial, ValueInfo carried,
                            ValueInfo next) {
    const Type *type = carried.type;
    for (int i = 0; i < type->shape.rank; i++)
        if (is_local(cx, loop, type->shape.dims[i]))
            array_push(cx->arena, &loop->recurrences,
                       (Recurrence){type->shape.dims[i], matching_size(cx, type, initial.type, i),
                                    matching_size(cx, type, next.type, i), DIM_UNKNOWN,
                                    DIM_UNKNOWN});
    Dim counter = counter_value(cx, loop, &carried);
    if (is_local(cx, loop, counter))
        array_push(cx->arena, &loop->recurrences,
                   (Recurrence){counter, counter_value(cx, loop, &initial),
                                counter_value(cx, loop, &next), DIM_UNKNOWN, DIM_UNKNOWN});
}

// Consumes this value's entries of `*finals`, in the order of add_recurrences.
static ValueInfo info_after_loop(Infer *cx, const Loop *loop, ValueInfo initial, ValueInfo carried,
                                 const Dim **finals) {
    if (is_local(cx, loop, counter_value(cx, loop, &carried)))
        return info_of_fill(cx, carried.type, *(*finals)++);
    if (carried.type == initial.type)
        return carried;
    const Type *type = type_after_loop(cx, loop, carried.type);
    Shape shape = shape_copy(cx, type->shape);
    for (int i = 0; i < shape.rank; i++)
        if (is_local(cx, loop, carried.type->shape.dims[i]))
            shape.dims[i] = *(*finals)++;
    return (ValueInfo){type_with_shape(cx->types, type, shape), NULL, COND_TRUE};
}

ValueInfos infer_loop(Infer *cx, Loop *loop) {
    Driver *driver = cx->driver;
    ValueInfos initial = loop->initial, carried = copy_infos(cx, initial);
    int outer_local = driver->position.first_local;
    loop->first_symbol = dims_symbol_count(cx->dims);
    if (loop->first_symbol < outer_local)
        driver->position.first_local = loop->first_symbol;
    // Past the budget, start from unknowns: the tries of nested loops would multiply.
    for (int i = 0; i < carried.count && driver->ops_run > 2 * driver->most_ops_run; i++)
        carried.items[i] = cx->nothing;
    // Where data decides whether there is any trip, a fault in the body only rules the trips out.
    bool was_in_branch = driver->position.is_in_branch;
    driver->position.is_in_branch |= loop->count_trips && !dim_is_known(loop->starts);
    ValueInfos next = find_fixed_point(cx, loop, carried);
    driver->position.is_in_branch = was_in_branch;
    driver->position.first_local = outer_local;
    driver->verdict = verdict_from_outside(cx, driver->verdict, loop->first_symbol);

    // Contents that outlast a trip rest on the provisos of what goes in, and of what comes round.
    for (int i = 0; i < carried.count && i < next.count; i++) {
        if (carried.items[i].contents && carried.items[i].contents != next.items[i].contents) {
            relied_on(cx, &initial.items[i]);
            relied_on(cx, &next.items[i]);
        }
    }
    for (int i = 0; i < carried.count; i++)
        add_recurrences(cx, loop, initial.items[i], carried.items[i],
                        i < next.count ? next.items[i] : cx->nothing);
    solve_recurrences(cx, loop);
    trace_loop(cx, loop);
    const Dim *finals = final_values(cx, loop);
    for (int i = 0; i < carried.count; i++)
        carried.items[i] = info_after_loop(cx, loop, initial.items[i], carried.items[i], &finals);
    return carried;
}

// Unrolling

// A sequence that lists its items is known, even where they share no one shape.
static bool is_fully_known(const Type *type) {
    bool is_listed = type->kind == TYPE_SEQUENCE && type->part_count > 1;
    for (int i = 1; is_listed && i < type->part_count; i++)
        is_listed = type->parts[i]->is_complete;
    return is_listed || type->is_complete;
}

// Follows trips until the loop stops, and returns whether it did within the limits.
static bool unroll(Infer *cx, Loop *loop, ValueInfos *carried) {
    Driver *driver = cx->driver;
    bool is_counted = dim_is_int(loop->trip_count);
    Dim end = is_counted                  ? loop->trip_count
              : loop->starts == COND_TRUE ? loop->most_trips
                                          : DIM_UNKNOWN;
    if (!dim_is_int(end) || (is_counted && end > MOST_UNROLLED))
        return false;
    for (loop->trip_number = 0; loop->trip_number < end;) {
        if (loop->trip_number == MOST_UNROLLED || driver->ops_run > driver->most_ops_run)
            return false;
        *carried = loop->trip(cx, loop, *carried);
        loop->trip_number++;
        if (!is_counted && loop->goes_on != COND_TRUE)
            return loop->goes_on == COND_FALSE;
    }
    return true;
}

void refine_by_unrolling(Infer *cx, Loop *loop, ValueInfos results) {
    bool has_lost_something = !dim_is_known(loop->trip_count);
    for (int i = 0; i < results.count; i++)
        has_lost_something |= !results.items[i].type->is_complete ||
                              results.items[i].contents != loop->initial.items[i].contents;
    if (!has_lost_something)
        return;

    Trial trial = trial_begin(cx);
    Cond facts = dims_facts(cx->dims);
    Loop unrolled = *loop;
    unrolled.is_unrolling = true;
    unrolled.first_symbol = dims_symbol_count(cx->dims);
    ValueInfos carried = loop->initial;
    if (unroll(cx, &unrolled, &carried)) {
        loop->trip_count = unrolled.trip_number;
        bool made_symbols = dims_symbol_count(cx->dims) > unrolled.first_symbol;
        for (int i = 0; i < results.count; i++) {
            const Type *type = type_after_loop(cx, &unrolled, carried.items[i].type);
            if (is_fully_known(type))
                results.items[i] =
                    (ValueInfo){type, made_symbols ? NULL : carried.items[i].contents, COND_TRUE};
        }
    }
    trial_discard(cx, &trial);
    trace_trip_count(cx, loop->trip_count);
    dims_set_facts(cx->dims, facts);
}
