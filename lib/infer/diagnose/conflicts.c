// Mistakes that show only across ops: requirements that rule one another out, and errors that
// merely follow from an earlier one.
#include "infer/state.h"

Cond facts_of_requirements(DimTable *dims, Cond facts, const Requirements *list) {
    array_each (requirement, list) {
        facts = facts_union(dims, facts, requirement->condition);
    }
    return facts;
}

static bool is_lower_bound(const DimTable *dims, Cond condition) {
    return dim_has_kind(dims, condition, COND_GE) &&
           dim_has_kind(dims, dim_view(dims, condition).operands[0], DIM_SYMBOL);
}

// `batch == 0`, or `batch == 0 or seq == 0`.
static bool needs_an_empty_input(const DimTable *dims, Cond condition) {
    DimView view = dim_view(dims, condition);
    if (view.kind == COND_LE)
        return view.operands[1] == 0 && dim_has_kind(dims, view.operands[0], DIM_SYMBOL) &&
               !dim_has_origin(dims, condition, ~(1U << ORIGIN_INPUT));
    for (int i = 0; i < view.count && view.kind == COND_OR; i++)
        if (!needs_an_empty_input(dims, view.operands[i]))
            return false;
    return view.kind == COND_OR;
}

static Str cond_text(Infer *cx, Cond condition) {
    Buffer text = {cx->arena};
    put_cond(&text, cx->dims, condition);
    return buffer_str(&text);
}

// The first requirement that the others refute, with those in `*others`; NULL if there is none.
// A lower bound on a symbol is seldom the mistake, so those are accepted first and never blamed.
static const Requirement *find_refuted(Infer *cx, const Requirements *list, Cond *others) {
    for (int takes_bounds = 1; takes_bounds >= 0; takes_bounds--) {
        array_each (requirement, list) {
            if (is_lower_bound(cx->dims, requirement->condition) != takes_bounds)
                continue;
            if (!takes_bounds &&
                simplify_supposing(cx->dims, *others, requirement->condition) == COND_FALSE)
                return requirement;
            // An `or` seldom refutes anything, and would evict the facts that do.
            if (!dim_has_kind(cx->dims, requirement->condition, COND_OR))
                *others = facts_union(cx->dims, *others, requirement->condition);
        }
    }
    return NULL;
}

void report_conflicting_requirements(Infer *cx) {
    Analysis *analysis = cx->driver->analysis;
    if (analysis_count(analysis, SEVERITY_ERROR))
        return;
    Cond others = COND_TRUE;
    const Requirement *refuted = find_refuted(cx, &analysis->requirements, &others);
    if (refuted) {
        // Keep the op's verdict: the fault is the whole graph's, not this op's.
        Verdict verdict = analysis->ops[refuted->op->id].verdict;
        pass_at_op(cx, refuted->op);
        // Under assumptions this is only a warning, since a run that violates them may still
        // complete.
        report(cx, analysis->assumptions.count ? SEVERITY_WARNING : SEVERITY_ERROR,
               "conflicting-requirements",
               MESSAGE("requires {}, but other ops require {}", cond_text(cx, refuted->condition),
                       cond_text(cx, others)));
        analysis->ops[refuted->op->id].verdict = verdict;
        return;
    }
    array_each (requirement, &analysis->requirements) {
        if (!needs_an_empty_input(cx->dims, requirement->condition))
            continue;
        pass_at_op(cx, requirement->op);
        report_warning(cx, "only-empty-inputs", "runs only on an empty input: it requires {}",
                       cond_text(cx, requirement->condition));
        return;
    }
}

// Propagates a taint from failed ops to the values that depend on them. This runs only at an error,
// over the ops since the previous one, so a graph without errors pays nothing.
bool follows_from_an_error(Infer *cx) {
    Driver *driver = cx->driver;
    if (driver->position.scope || driver->trial_depth || driver->is_in_pass ||
        !current_dialect(cx) || current_dialect(cx)->written_types_bind)
        return false;
    if (!driver->is_tainted)
        driver->is_tainted = arena_array(cx->arena, bool, cx->graph->value_count);
    bool has_tainted_operand = false;
    for (const Op *op = driver->last_failed ? driver->last_failed : cx->op; op; op = op->next) {
        has_tainted_operand = false;
        for (int i = 0; i < op->inputs.count; i++)
            has_tainted_operand |=
                op->inputs.items[i] && driver->is_tainted[op->inputs.items[i]->id];
        for (int i = 0; i < op->outputs.count && (has_tainted_operand || op == cx->op); i++)
            if (op->outputs.items[i])
                driver->is_tainted[op->outputs.items[i]->id] = true;
        if (op == cx->op)
            break;
    }
    driver->last_failed = cx->op;
    return has_tainted_operand;
}
