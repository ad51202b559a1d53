// Records types, verdicts and requirements in the analysis. What a trial finds is held back until
// the trial is accepted.
#include "infer/state.h"

// Past this many shapes for one value, one more entry says that the others are unknown.
enum { MOST_SHAPES_LISTED = 64 };

static void keep_value(Infer *cx, const Finding *finding) {
    ValueResult *result = &cx->driver->analysis->values[finding->value->id];
    const Type *type = finding->info.type;
    for (int listed = 1; result->value; listed++, result = result->next) {
        if (result->type == type) {
            if (!infos_agree(cx, &(ValueInfo){type, result->contents}, &finding->info))
                result->contents = NULL;
            return;
        }
        if (listed == MOST_SHAPES_LISTED)
            type = cx->types->unknown;
        if (!result->next)
            result->next = arena_new(cx->arena, ValueResult);
    }
    Contents *contents = type == finding->info.type ? finding->info.contents : NULL;
    *result = (ValueResult){finding->value, type, contents, finding->scope};
}

static void keep_finding(Infer *cx, const Finding *finding) {
    if (finding->value) {
        keep_value(cx, finding);
        return;
    }
    OpResult *result = &cx->driver->analysis->ops[finding->op->id];
    if (result->op) {
        result->op = finding->op; // the op as written comes last, after any copy made for a call
        weaken_verdict(cx, &result->verdict, finding->verdict);
    } else {
        *result = (OpResult){finding->op, finding->scope, finding->verdict};
    }
    result->branches.may_start |= finding->branches.may_start;
    result->branches.may_finish |= finding->branches.may_finish;
}

void record_finding(Infer *cx, const Finding *finding) {
    if (cx->driver->trial_depth)
        array_push(cx->arena, &cx->driver->findings, *finding);
    else
        keep_finding(cx, finding);
}

Trial trial_begin(Infer *cx) {
    Driver *driver = cx->driver;
    const Analysis *analysis = driver->analysis;
    driver->trial_depth++;
    return (Trial){driver->findings.count,
                   analysis->requirements.count,
                   analysis->assumptions.count,
                   analysis->diagnostics.count,
                   driver->suspects.count,
                   dims_symbol_count(cx->dims),
                   driver->verdict,
                   cx->failed,
                   driver->position.is_dead_end,
                   cx->step ? arena_copy(cx->arena, &cx->step->work, sizeof(Work)) : NULL};
}

void trial_accept(Infer *cx) {
    Driver *driver = cx->driver;
    if (--driver->trial_depth)
        return;
    array_each (finding, &driver->findings) {
        keep_finding(cx, finding);
    }
    driver->findings.count = 0;
}

void trial_discard(Infer *cx, const Trial *trial) {
    Driver *driver = cx->driver;
    Analysis *analysis = driver->analysis;
    driver->trial_depth--;
    driver->rollbacks++;
    driver->findings.count = trial->findings;
    driver->suspects.count = trial->suspects;
    driver->verdict = trial->verdict;
    driver->position.is_dead_end = trial->is_dead_end;
    analysis->requirements.count = trial->requirements;
    analysis->assumptions.count = trial->assumptions;
    analysis->diagnostics.count = trial->diagnostics;
    cx->failed = trial->failed;
    if (trial->work)
        cx->step->work = *trial->work;
    dims_hide_symbols(cx->dims, trial->symbols);
}

void record_condition(Infer *cx, Requirements *list, Cond condition) {
    const Position *position = &cx->driver->position;
    if (position->guard != COND_TRUE) {
        // The current facts hold only where the guard does, so they must not simplify it.
        Cond facts = dims_facts(cx->dims);
        dims_set_facts(cx->dims, COND_TRUE);
        condition = cond_or(cx->dims, cond_not(cx->dims, position->guard), condition);
        dims_set_facts(cx->dims, facts);
    }
    if (dim_is_int(condition) || !dim_is_known(condition) ||
        dim_has_symbol_from(cx->dims, condition, position->first_local))
        return;
    if (!list->count || list->items[list->count - 1].condition != condition)
        array_push(cx->arena, list, (Requirement){condition, cx->op});
}

// Conjunctions are taken apart, and each part is kept with the first op that needs it.
static Requirements distinct_parts(Infer *cx, const Requirements *list) {
    Requirements distinct = {0};
    bool *is_seen = arena_array(cx->arena, bool, dims_node_count(cx->dims));
    array_each (requirement, list) {
        DimView parts = {COND_AND, 1, &requirement->condition};
        if (dim_has_kind(cx->dims, requirement->condition, COND_AND))
            parts = dim_view(cx->dims, requirement->condition);
        for (int i = 0; i < parts.count && requirement->condition != COND_TRUE; i++) {
            if (!is_seen[dim_index(parts.operands[i])])
                array_push(cx->arena, &distinct, (Requirement){parts.operands[i], requirement->op});
            is_seen[dim_index(parts.operands[i])] = true;
        }
    }
    return distinct;
}

void tidy_conditions(Infer *cx, Requirements *list) {
    if (list->count == 0)
        return;
    *list = distinct_parts(cx, list);
    Cond *conditions = arena_raw_array(cx->arena, Cond, list->count);
    for (size_t i = 0; i < list->count; i++)
        conditions[i] = list->items[i].condition;
    conds_drop_implied(cx->dims, conditions, list->count);
    for (size_t i = 0; i < list->count; i++)
        list->items[i].condition = conditions[i];
    *list = distinct_parts(cx, list);
}

static Dim pruned_size(void *dims, Dim size) {
    return dim_has_long_cases(dims, size) ? dim_prune_cases(dims, size) : size;
}

static bool has_any_long_cases(const DimTable *dims) {
    for (size_t index = 1; index < dims_node_count(dims); index++)
        if (dim_has_long_cases(dims, DIM_UNKNOWN + (Dim)index))
            return true;
    return false;
}

// This runs after all verdicts are fixed, so it may use the requirements of every op.
void simplify_final_shapes(Infer *cx) {
    if (cx->driver->has_cases)
        prune_value_cases(cx);
    if (!has_any_long_cases(cx->dims))
        return;
    const Analysis *analysis = cx->driver->analysis;
    Cond bounds = COND_TRUE;
    array_each (requirement, &analysis->requirements) {
        Cond condition = requirement->condition;
        if (dim_has_kind(cx->dims, condition, COND_GE) ||
            dim_has_kind(cx->dims, condition, COND_LE))
            bounds = facts_union(cx->dims, bounds, condition);
    }
    if (bounds == COND_TRUE)
        return;
    dims_set_facts(cx->dims, bounds);
    const Type **settled = arena_array(cx->arena, const Type *, cx->types->count);
    for (size_t i = 0; i < cx->graph->value_count; i++) {
        ValueResult *result = &analysis->values[i];
        if (!result->value || result->next || result->type->is_static)
            continue;
        const Type **type = &settled[result->type->id];
        *type = *type ? *type : type_map_dims(cx->types, result->type, pruned_size, cx->dims);
        result->type = *type;
    }
    dims_set_facts(cx->dims, COND_TRUE);
}
