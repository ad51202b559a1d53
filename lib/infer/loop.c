// Loops. The body is tried on the carried values, and whatever a trip changes is widened: a size
// to a symbol of its own, contents to unknown. The first try that changes nothing is kept.
#include "infer/control.h"
#include "infer/state.h"

// After this many tries everything is widened, which then needs one more.
enum { MOST_TRIES = 6 };
enum { MOST_UNROLLED = 16 };

typedef struct Widening {
    Infer *cx;
    const Loop *loop;
    bool is_total;
} Widening;

static Dim unknown_if_local(void *argument, Dim dim) {
    const Widening *widening = argument;
    return dim_has_symbol_from(widening->cx->dims, dim, widening->loop->first_symbol) ? DIM_UNKNOWN
                                                                                      : dim;
}

const Type *type_after_loop(Infer *cx, const Loop *loop, const Type *type) {
    return type->is_static
               ? type
               : type_map_dims(cx->types, type, unknown_if_local, &(Widening){cx, loop});
}

// Sizes that must be widened are left unknown here, and named once the try has been discarded.
static Dim widen_size(const Widening *widening, Dim carried, Dim next) {
    DimTable *dims = widening->cx->dims;
    if (dim_has_symbol_from(dims, carried, widening->loop->first_symbol))
        return carried;
    return !widening->is_total && cond_eq(dims, carried, next) == COND_TRUE ? carried : DIM_UNKNOWN;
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
    Type model = *carried;
    model.dtype = !next->dtype || next->dtype == carried->dtype ? carried->dtype : DTYPE_UNKNOWN;
    model.shape =
        shape_new(cx, carried->shape.rank == next->shape.rank ? carried->shape.rank : RANK_UNKNOWN);
    for (int i = 0; i < model.shape.rank; i++)
        model.shape.dims[i] = widen_size(widening, carried->shape.dims[i], next->shape.dims[i]);
    model.part_count = carried->kind == TYPE_SEQUENCE ? 1 : carried->part_count;
    const Type **parts = arena_raw_array(cx->arena, const Type *, model.part_count);
    for (int i = 0; i < model.part_count; i++)
        parts[i] = widen_type(widening, carried->parts[i], next->parts[i]);
    if (carried->kind == TYPE_SEQUENCE && carried->shape.dims[0] == 0 && !widening->is_total)
        parts[0] = type_after_loop(cx, widening->loop, next->parts[0]);
    model.parts = parts;
    return type_intern(cx->types, &model);
}

// The items of a sequence may differ from one another, so only its length gets a symbol.
static const Type *name_widened_sizes(Infer *cx, const Type *before, const Type *widened) {
    if (before == widened || widened->kind != before->kind)
        return widened;
    Type model = *widened;
    model.shape = shape_copy(cx, widened->shape);
    for (int i = 0; i < model.shape.rank; i++)
        if (!dim_is_known(model.shape.dims[i]) && dim_is_known(before->shape.dims[i]))
            model.shape.dims[i] = data_size(cx, 0, DIM_UNKNOWN);
    if (widened->kind == TYPE_TUPLE) {
        const Type **parts = arena_raw_array(cx->arena, const Type *, model.part_count);
        for (int i = 0; i < model.part_count; i++)
            parts[i] = name_widened_sizes(cx, before->parts[i], widened->parts[i]);
        model.parts = parts;
    }
    return type_intern(cx->types, &model);
}

// Returns whether anything changed.
static bool widen(const Widening *widening, ValueInfos carried, ValueInfos next,
                  ValueInfo *widened) {
    Infer *cx = widening->cx;
    Cond facts = dims_facts(cx->dims);
    bool has_changed = false;
    for (int i = 0; i < carried.count; i++) {
        const ValueInfo *before = &carried.items[i],
                        *after = i < next.count ? &next.items[i] : &cx->nothing;
        dims_set_facts(cx->dims, facts_union(cx->dims, facts, after->facts));
        widened[i] = (ValueInfo){widen_type(widening, before->type, after->type), NULL, facts};
        if (!widening->is_total && widened[i].type == before->type && after->type == before->type &&
            infos_agree(cx, before, after))
            widened[i].contents = before->contents;
        has_changed |= widened[i].type != before->type || widened[i].contents != before->contents;
    }
    dims_set_facts(cx->dims, facts);
    return has_changed;
}

// A size that each trip adds the same to, or sets to the same, has a formula.
static Dim size_after_trips(Infer *cx, const Loop *loop, Dim initial, Dim symbol, Dim next) {
    DimTable *dims = cx->dims;
    if (!dim_has_symbol_from(dims, symbol, loop->first_symbol))
        return symbol;
    Dim trips = dim_max(dims, loop->trip_count, 0), growth = dim_sub(dims, next, symbol);
    if (growth == 0)
        return initial;
    Dim size = dim_has_symbol_from(dims, growth, loop->first_symbol)
                   ? dim_choice(dims, cond_ge(dims, trips, 1), next, initial)
                   : dim_add(dims, initial, dim_mul(dims, trips, growth));
    return dim_has_symbol_from(dims, size, loop->first_symbol) ? DIM_UNKNOWN : size;
}

static ValueInfo info_after_loop(Infer *cx, const Loop *loop, ValueInfo initial, ValueInfo carried,
                                 ValueInfo next) {
    if (carried.type == initial.type)
        return carried;
    const Type *type = type_after_loop(cx, loop, carried.type);
    Shape shape = shape_copy(cx, type->shape);
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] =
            size_after_trips(cx, loop, shape_dim(initial.type->shape, i),
                             carried.type->shape.dims[i], shape_dim(next.type->shape, i));
    return (ValueInfo){type_with_shape(cx->types, type, shape), NULL, COND_TRUE};
}

static ValueInfos find_fixed_point(Infer *cx, Loop *loop, ValueInfos carried) {
    Driver *driver = cx->driver;
    ValueInfo *widened = arena_raw_array(cx->arena, ValueInfo, carried.count);
    Cond facts = dims_facts(cx->dims);
    Dim given_trip_count = loop->trip_count;
    for (int tries = 1;; tries++) {
        Trial trial = trial_begin(cx);
        loop->trip_count = given_trip_count;
        ValueInfos copy = {arena_copy(cx->arena, carried.items, carried.count * sizeof(ValueInfo)),
                           carried.count};
        ValueInfos next = loop->trip(cx, loop, copy);
        bool is_total = tries >= MOST_TRIES || driver->ops_run > driver->most_ops_run;
        if (!widen(&(Widening){cx, loop, false}, carried, next, widened)) {
            trial_accept(cx);
            return next;
        }
        if (is_total)
            widen(&(Widening){cx, loop, true}, carried, next, widened);
        trial_discard(cx, &trial);
        dims_set_facts(cx->dims, facts);
        for (int i = 0; i < carried.count; i++) {
            widened[i].type = tries > MOST_TRIES
                                  ? cx->types->unknown
                                  : name_widened_sizes(cx, carried.items[i].type, widened[i].type);
            carried.items[i] = widened[i];
        }
    }
}

ValueInfos infer_loop(Infer *cx, Loop *loop) {
    Driver *driver = cx->driver;
    ValueInfos initial = loop->initial;
    ValueInfos carried = {arena_copy(cx->arena, initial.items, initial.count * sizeof(ValueInfo)),
                          initial.count};
    int outer_local = driver->position.first_local;
    loop->first_symbol = dims_symbol_count(cx->dims);
    if (loop->first_symbol < outer_local)
        driver->position.first_local = loop->first_symbol;
    // Past the budget, tries inside tries would multiply.
    for (int i = 0; i < carried.count && driver->ops_run > 2 * driver->most_ops_run; i++)
        carried.items[i] = cx->nothing;
    ValueInfos next = find_fixed_point(cx, loop, carried);
    driver->position.first_local = outer_local;
    driver->verdict = verdict_from_outside(cx, driver->verdict, loop->first_symbol);
    for (int i = 0; i < carried.count; i++)
        carried.items[i] = info_after_loop(cx, loop, initial.items[i], carried.items[i],
                                           i < next.count ? next.items[i] : cx->nothing);
    return carried;
}

void refine_by_unrolling(Infer *cx, Loop *loop, ValueInfos results) {
    Driver *driver = cx->driver;
    Dim trips = loop->trip_count;
    bool has_lost_something = false;
    for (int i = 0; i < results.count; i++)
        has_lost_something |= !results.items[i].type->is_complete ||
                              results.items[i].contents != loop->initial.items[i].contents;
    if (!has_lost_something || trips < 0 || trips > MOST_UNROLLED)
        return;

    Trial trial = trial_begin(cx);
    Cond facts = dims_facts(cx->dims);
    ValueInfos carried = loop->initial;
    loop->is_unrolling = true;
    loop->first_symbol = dims_symbol_count(cx->dims);
    for (loop->trip_number = 0; loop->trip_number < trips && carried.count == results.count;
         loop->trip_number++)
        carried = driver->ops_run > driver->most_ops_run ? (ValueInfos){0}
                                                         : loop->trip(cx, loop, carried);
    bool made_symbols = dims_symbol_count(cx->dims) > loop->first_symbol;
    for (int i = 0; i < results.count && carried.count == results.count; i++) {
        const Type *type = type_after_loop(cx, loop, carried.items[i].type);
        if (type->is_complete)
            results.items[i] =
                (ValueInfo){type, made_symbols ? NULL : carried.items[i].contents, COND_TRUE};
    }
    trial_discard(cx, &trial);
    dims_set_facts(cx->dims, facts);
}
