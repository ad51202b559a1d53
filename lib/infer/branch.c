// Regions, and the joining of what alternative ones give.
#include "infer/control.h"
#include "infer/state.h"
#include "rules/fold.h"

static Str region_name(Infer *cx, const Region *region) {
    if (region->name.size || !cx->op->regions->next)
        return region->name;
    enum { MOST_NUMBERED = 1000 };
    int index = 0;
    for (const Region *other = cx->op->regions; other && other != region && index < MOST_NUMBERED;
         other = other->next)
        index++;
    Buffer name = {cx->arena};
    put_int(&name, index);
    return buffer_str(&name);
}

static ValueInfos run_guarded(Infer *cx, const Region *region, ValueInfos arguments, Cond runs,
                              bool *is_dead_end) {
    Driver *driver = cx->driver;
    Position outer = driver->position, *inner = &driver->position;
    int first_symbol = dims_symbol_count(cx->dims);
    array_push(cx->arena, &driver->regions_run, region);
    inner->scope = arena_copy(cx->arena, &(Scope){outer.scope, cx->op, region_name(cx, region)},
                              sizeof(Scope));
    inner->depth++;
    inner->is_dead_end = false;
    if (runs != COND_TRUE) {
        Cond facts = dims_facts(cx->dims);
        dims_set_facts(cx->dims, COND_TRUE);
        inner->guard = cond_and(cx->dims, outer.guard, runs);
        dims_set_facts(cx->dims, facts);
        inner->first_local = outer.first_local < first_symbol ? outer.first_local : first_symbol;
    }
    Verdict verdict = {COND_TRUE, NULL};
    ValueInfos outputs = run_region(cx, region, arguments, &verdict);
    *is_dead_end = inner->is_dead_end;
    *inner = outer;
    inner->is_dead_end |= *is_dead_end && runs == COND_TRUE;
    if (runs != COND_FALSE)
        weaken_verdict(cx, &driver->verdict, verdict_from_outside(cx, verdict, first_symbol));
    return outputs;
}

ValueInfos infer_region(Infer *cx, const Region *region, ValueInfos arguments, Cond runs) {
    bool is_dead_end;
    return region ? run_guarded(cx, region, arguments, runs, &is_dead_end) : (ValueInfos){0};
}

static Dim join_sizes(Infer *cx, Cond condition, Dim a, Dim b) {
    if (cond_eq(cx->dims, a, b) == COND_TRUE)
        return dim_simpler(cx->dims, a, b);
    // A data symbol made inside one branch has no value when the other runs.
    Dim chosen = dim_choice(cx->dims, condition, a, b);
    return dim_has_symbol_from(cx->dims, chosen, cx->driver->first_branch_symbol) ? DIM_UNKNOWN
                                                                                  : chosen;
}

static Shape join_shapes(Infer *cx, Cond condition, Shape a, Shape b) {
    Shape shape = shape_new(cx, a.rank == b.rank ? a.rank : RANK_UNKNOWN);
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = join_sizes(cx, condition, a.dims[i], b.dims[i]);
    return shape;
}

const Type *type_join(Infer *cx, Cond condition, const Type *a, const Type *b) {
    if (a == b || dim_is_int(condition))
        return condition == COND_FALSE ? b : a;
    if (a->kind != b->kind || a->kind == TYPE_OPAQUE ||
        (a->kind == TYPE_TUPLE && a->part_count != b->part_count))
        return cx->types->unknown;
    Type model = {a->kind, a->dtype == b->dtype ? a->dtype : DTYPE_UNKNOWN,
                  join_shapes(cx, condition, a->shape, b->shape),
                  a->part_count == b->part_count ? a->part_count : 1};
    const Type **parts = arena_raw_array(cx->arena, const Type *, model.part_count);
    for (int i = 0; i < model.part_count; i++)
        parts[i] = type_join(cx, condition, a->parts[i], b->parts[i]);
    // An empty sequence has no item to disagree.
    if (a->kind == TYPE_SEQUENCE && (a->shape.dims[0] == 0 || b->shape.dims[0] == 0))
        parts[0] = (a->shape.dims[0] == 0 ? b : a)->parts[0];
    model.parts = parts;
    return type_intern(cx->types, &model);
}

ValueInfo info_join(Infer *cx, Cond condition, ValueInfo a, ValueInfo b) {
    if (dim_is_int(condition))
        return condition == COND_FALSE ? b : a;
    const Type *type = type_join(cx, condition, a.type, b.type);
    if (a.type != b.type || !a.contents || !b.contents)
        return (ValueInfo){type, NULL, COND_TRUE};
    ValueInfo choice = info_of_fill(cx, type_tensor(cx->types, DTYPE_I1, SCALAR_SHAPE), condition);
    return fold_infos(cx, FOLD_SELECT, (ValueInfo[]){choice, a, b}, 3, type);
}

void infer_branches(Infer *cx, const Cond *taken) {
    int count = op_region_count(cx->op), live = 0, first_symbol = dims_symbol_count(cx->dims);
    ValueInfos *outputs = arena_raw_array(cx->arena, ValueInfos, count);
    Cond *conditions = arena_raw_array(cx->arena, Cond, count);
    for (const Region *region = cx->op->regions; region; region = region->next, taken++) {
        bool is_dead_end;
        outputs[live] = run_guarded(cx, region, (ValueInfos){0}, *taken, &is_dead_end);
        conditions[live] = *taken;
        if (!region->next_block && outputs[live].count != output_count(cx))
            invalid_op(cx, "has {} results, but one of its branches gives {}", output_count(cx),
                       outputs[live].count);
        live += *taken != COND_FALSE && !is_dead_end;
    }
    if (live == 0) {
        report_error(cx, "shape-mismatch", "has no branch that can run");
        return;
    }
    for (int i = 0; i < live; i++)
        if (outputs[i].count != output_count(cx))
            return;
    cx->driver->first_branch_symbol = first_symbol;
    for (int output = 0; output < output_count(cx); output++) {
        ValueInfo joined = outputs[live - 1].items[output];
        for (int i = live - 2; i >= 0; i--)
            joined = info_join(cx, conditions[i], outputs[i].items[output], joined);
        set_info(cx, output, joined);
        if (live == 1)
            dims_set_facts(cx->dims, facts_union(cx->dims, dims_facts(cx->dims), joined.facts));
    }
    cx->driver->first_branch_symbol = INT32_MAX;
}
