// Regions, and the joining of what alternative ones give.
#include "infer/control.h"
#include "infer/control/cases.h"
#include "infer/state.h"
#include "rules/fold.h"
#include "rules/sequence_type.h"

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

void enter_condition(Infer *cx, Cond condition) {
    Position *position = &cx->driver->position;
    position->is_dead_end = false;
    if (condition == COND_TRUE)
        return;
    Cond facts = dims_facts(cx->dims);
    dims_set_facts(cx->dims, COND_TRUE);
    position->guard = cond_and(cx->dims, position->guard, condition);
    dims_set_facts(cx->dims, facts);
    if (position->first_local > dims_symbol_count(cx->dims))
        position->first_local = dims_symbol_count(cx->dims);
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
    enter_condition(cx, runs);
    Verdict verdict = {COND_TRUE, NULL};
    ValueInfos outputs = run_region(cx, region, arguments, &verdict);
    *is_dead_end = driver->was_dead_end = inner->is_dead_end;
    if (cx->step)
        cx->step->work.entries->condition = *is_dead_end ? COND_FALSE : runs;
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

Dim choose_size(DimTable *dims, Cond condition, Dim a, Dim b) {
    Cond are_equal = cond_eq(dims, a, b);
    if (are_equal == COND_TRUE)
        return dim_simpler(dims, a, b);
    if (simplify_supposing(dims, condition, are_equal) == COND_TRUE)
        return b;
    if (simplify_supposing(dims, cond_not(dims, condition), are_equal) == COND_TRUE)
        return a;
    return dim_choice(dims, condition, a, b);
}

static Dim join_sizes(Infer *cx, Cond condition, Dim a, Dim b) {
    Dim chosen = choose_size(cx->dims, condition, a, b);
    // A data symbol made inside one branch has no value when the other runs.
    return dim_has_symbol_from(cx->dims, chosen, cx->driver->first_branch_symbol) ? DIM_UNKNOWN
                                                                                  : chosen;
}

static Shape join_shapes(Infer *cx, Cond condition, Shape a, Shape b) {
    Shape shape = shape_new(cx, a.rank == b.rank ? a.rank : RANK_UNKNOWN);
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = join_sizes(cx, condition, a.dims[i], b.dims[i]);
    return shape;
}

// An empty sequence's item type is ignored.
static const Type *join_sequences(Infer *cx, Cond condition, const Type *a, const Type *b) {
    Dim length_a = a->shape.dims[0], length_b = b->shape.dims[0];
    const Type *item = length_a == 0   ? b->parts[0]
                       : length_b == 0 ? a->parts[0]
                                       : type_join(cx, condition, a->parts[0], b->parts[0]);
    Shape totals = shape_new(cx, item->shape.rank);
    for (int axis = 0; axis < totals.rank; axis++)
        totals.dims[axis] =
            join_sizes(cx, condition, sequence_total(cx, a, axis), sequence_total(cx, b, axis));
    return sequence_with_totals(cx, item, join_sizes(cx, condition, length_a, length_b), totals);
}

const Type *type_join(Infer *cx, Cond condition, const Type *a, const Type *b) {
    if (a == b || dim_is_int(condition))
        return condition == COND_FALSE ? b : a;
    if (a->kind != b->kind || a->kind == TYPE_OPAQUE ||
        (a->kind == TYPE_TUPLE && a->part_count != b->part_count))
        return cx->types->unknown;
    bool are_listed_alike = a->part_count == b->part_count && a->part_count > 1;
    if (a->kind == TYPE_SEQUENCE && !are_listed_alike)
        return join_sequences(cx, condition, a, b);
    Type model = {a->kind, a->dtype == b->dtype ? a->dtype : DTYPE_UNKNOWN,
                  join_shapes(cx, condition, a->shape, b->shape), a->part_count};
    const Type **parts = arena_raw_array(cx->arena, const Type *, model.part_count);
    for (int i = 0; i < model.part_count; i++)
        parts[i] = type_join(cx, condition, a->parts[i], b->parts[i]);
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

typedef struct Branch {
    Cond taken;
    ValueInfos outputs;
} Branch;

// Analyses every branch, and lists in `live` those that may run to their end. Returns how many.
static int run_branches(Infer *cx, const Cond *taken, Branch *live) {
    Position *position = &cx->driver->position;
    bool was_in_branch = position->is_in_branch;
    Branches found = {0};
    int count = 0, index = 0;
    for (const Region *region = cx->op->regions; region; region = region->next, index++) {
        bool is_dead_end;
        position->is_in_branch = was_in_branch || taken[index] != COND_TRUE;
        ValueInfos outputs = run_guarded(cx, region, (ValueInfos){0}, taken[index], &is_dead_end);
        position->is_in_branch = was_in_branch;
        if (!region->next_block && outputs.count != output_count(cx))
            invalid_op(cx, "has {} results, but one of its branches gives {}", output_count(cx),
                       outputs.count);
        if (taken[index] == COND_FALSE)
            continue;
        found.may_start |= branch_bit(index);
        if (!is_dead_end) {
            found.may_finish |= branch_bit(index);
            live[count++] = (Branch){taken[index], outputs};
        }
    }
    record_finding(cx, &(Finding){.op = cx->op,
                                  .scope = position->scope,
                                  .verdict = {COND_TRUE, NULL},
                                  .branches = found});
    return count;
}

// Where a written type is part of the op, as in MLIR, it gives the rank, and no cases are kept.
static ValueInfo join_branches(Infer *cx, const Branch *live, int count, int output) {
    if (!current_dialect(cx)->written_types_bind) {
        Case *cases = arena_raw_array(cx->arena, Case, count);
        for (int i = 0; i < count; i++)
            cases[i] = (Case){live[i].taken, live[i].outputs.items[output]};
        return info_of_cases(cx, cases, count);
    }
    ValueInfo joined = live[count - 1].outputs.items[output];
    for (int i = count - 2; i >= 0; i--)
        joined = info_join(cx, live[i].taken, live[i].outputs.items[output], joined);
    return joined;
}

void infer_branches(Infer *cx, const Cond *taken) {
    int first_symbol = dims_symbol_count(cx->dims);
    bool was_dead_end = cx->driver->position.is_dead_end;
    Branch *live = arena_raw_array(cx->arena, Branch, op_region_count(cx->op));
    int count = run_branches(cx, taken, live);
    trace_alternatives(cx);
    if (count == 0) {
        // If the only branch that is taken fails, its own diagnostic is enough.
        cx->failed |= cx->driver->position.is_dead_end && !was_dead_end;
        report_error(cx, "shape-mismatch", "has no branch that can run");
        return;
    }
    for (int i = 0; i < count; i++)
        if (live[i].outputs.count != output_count(cx))
            return;
    cx->driver->first_branch_symbol = first_symbol;
    for (int output = 0; output < output_count(cx); output++)
        set_info(cx, output, join_branches(cx, live, count, output));
    cx->driver->first_branch_symbol = INT32_MAX;
    if (count > 1)
        return;
    // The results exist only if the one live branch was taken, and met its requirements.
    Cond facts = facts_union(cx->dims, dims_facts(cx->dims), live->taken);
    for (int output = 0; output < output_count(cx); output++)
        facts = facts_union(cx->dims, facts, live->outputs.items[output].facts);
    dims_set_facts(cx->dims, facts);
}
