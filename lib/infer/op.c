// One op: checks what every rule takes for granted, calls the rule, and completes its results.
#include "infer/control.h"
#include "infer/control/cases.h"
#include "infer/state.h"

// What the driver needs to know of an op's operands, gathered in one look at each.
typedef struct Operands {
    Cond facts;
    bool has_unranked, has_lost_size;
    int missing, non_tensor; // the first such operand, or -1
    bool has_cases;
} Operands;

static Operands survey_operands(Infer *cx, const Op *op) {
    Operands found = {COND_TRUE, false, false, -1, -1};
    // A set holds only so many facts, so the hundreds of operands of a Concat would add none.
    enum { MOST_UNIONS = 16 };
    for (int i = op->inputs.count - 1, unions = 0; i >= 0; i--) {
        if (!op->inputs.items[i]) {
            found.missing = i;
            continue;
        }
        const ValueInfo *info = &cx->infos[op->inputs.items[i]->id];
        if (info->facts != found.facts && info->facts != COND_TRUE && unions++ < MOST_UNIONS)
            found.facts = found.facts == COND_TRUE
                              ? info->facts
                              : facts_union(cx->dims, found.facts, info->facts);
        if (!type_has_elements(info->type)) {
            found.non_tensor = i;
            found.has_cases |= info_cases(info) != NULL;
        } else if (!info->type->is_complete) {
            found.has_lost_size = true;
            found.has_cases |= info_cases(info) != NULL;
            found.has_unranked |= info->type->shape.rank < 0;
        }
    }
    return found;
}

static bool check_operands(Infer *cx, const Operands *operands) {
    const OpRule *rule = cx->rule;
    int count = input_count(cx);
    if (count < rule->inputs.min || count > rule->inputs.max) {
        bool is_short = count < rule->inputs.min;
        const char *bound = is_short ? "at least " : "at most ";
        return invalid_op(cx, "has {} operands, but takes {}{}", count,
                          rule->inputs.min == rule->inputs.max ? "" : bound,
                          is_short ? rule->inputs.min : rule->inputs.max);
    }
    if (operands->missing >= 0 && operands->missing < rule->inputs.min)
        return invalid_op(cx, "leaves out operand {}, which it needs", operands->missing);
    if (operands->non_tensor >= 0 && !(rule->flags & OP_ANY_KIND))
        return invalid_op(cx, "needs a tensor, but `{}` is {}",
                          input_name(cx, operands->non_tensor),
                          input_type(cx, operands->non_tensor));
    return true;
}

static void clear_results(Infer *cx) {
    Values outputs = cx->op->outputs;
    for (int i = 0; i < outputs.count; i++)
        if (outputs.items[i])
            cx->infos[outputs.items[i]->id] = cx->nothing;
}

static void apply_rule(Infer *cx, const Operands *operands) {
    const OpRule *rule = cx->rule;
    if (check_operands(cx, operands)) {
        if (operands->has_unranked && !(rule->flags & OP_TOTAL))
            never_safe(cx, "an operand's rank is not known");
        if (!operands->has_unranked || (rule->flags & (OP_ANY_RANK | OP_TOTAL)))
            rule->infer(cx);
    }
    if (cx->failed)
        clear_results(cx);
    if (rule->dtype && output_info(cx, 0)->type == cx->nothing.type)
        set_shape(cx, 0, shape_unknown());
}

static Dim any_size(void *cx, __attribute__((unused)) Dim declared) {
    return data_size(cx, 0, DIM_UNKNOWN);
}

static void apply_no_rule(Infer *cx, const Function *function) {
    if (function && !cx->op->is_broken) {
        set_infos(cx, 0, infer_call(cx, function, input_infos(cx, 0, input_count(cx))));
        return;
    }
    never_safe(cx, cx->op->is_broken ? "it could not be read" : "there is no rule for this op");
    const Settings *settings = cx->driver->settings;
    if (!cx->graph->is_fully_typed && (settings->inputs.count || settings->for_rewriting))
        return;
    bool is_doubted = doubts_declared_sizes(cx, cx->op);
    for (int i = 0; i < output_count(cx); i++) {
        if (!has_output(cx, i))
            continue;
        const Type *type = usable_written_type(cx, cx->op->outputs.items[i]);
        set_type(cx, i, is_doubted ? type_map_dims(cx->types, type, any_size, cx) : type);
    }
}

static void run_remaining_regions(Infer *cx, size_t first_run) {
    Driver *driver = cx->driver;
    Map was_run = {0};
    size_t count = driver->regions_run.count - first_run;
    bool is_simple = !cx->op->regions->next;
    for (size_t i = 0; i < count && !is_simple; i++)
        *map_slot_copying(cx->arena, &was_run, KEY_OF(driver->regions_run.items[first_run + i])) =
            cx;
    for (const Region *region = cx->op->regions; region; region = region->next)
        if (is_simple ? count == 0 : !map_get(&was_run, KEY_OF(region)))
            infer_region(cx, region, (ValueInfos){0}, DIM_UNKNOWN);
    driver->regions_run.count = first_run;
}

static Dim named_if_unknown(void *argument, Dim dim) {
    Infer *cx = argument;
    if (dim_is_known(dim))
        return dim;
    return dims_have_outgrown(cx->dims) ? dim_or_stand_in(cx->dims, dim)
                                        : data_size(cx, 0, DIM_UNKNOWN);
}

static Dim named_if_too_long(void *dims, Dim dim) {
    return dim_is_known(dim) ? dim_or_stand_in(dims, dim) : dim;
}

// A size that the rule could not tell from known operands is one that data decides.
static void name_unknown_sizes(Infer *cx, ValueInfo *info) {
    if (info->type->kind == TYPE_TENSOR && info->type->shape.rank >= 0 && !info_cases(info))
        info->type = type_map_dims(cx->types, info->type, named_if_unknown, cx);
}

static void complete_results(Infer *cx, const Operands *operands, bool was_inferred) {
    const Values *outputs = &cx->op->outputs;
    for (int i = 0; i < outputs->count && was_inferred; i++)
        if (outputs->items[i] && outputs->items[i]->written &&
            (!cx->driver->position.is_in_case || current_dialect(cx)->written_types_bind))
            meet_written_type(cx, i);
    Cond facts = cx->failed ? operands->facts : dims_facts(cx->dims);
    for (int i = 0; i < outputs->count; i++) {
        if (!outputs->items[i])
            continue;
        ValueInfo *info = &cx->infos[outputs->items[i]->id];
        if (!info->type->is_complete && was_inferred && !cx->failed && !operands->has_lost_size)
            name_unknown_sizes(cx, info);
        if (dims_have_outgrown(cx->dims) && !info->type->is_static)
            info->type = type_map_dims(cx->types, info->type, named_if_too_long, cx->dims);
        info->facts = facts;
    }
}

// Rules search and scan attributes, and through an alias or a call many ops may share a huge one.
static size_t steps_for(const Op *op) {
    size_t steps = (size_t)1 + op->inputs.count + op->outputs.count;
    for (int i = 0; i < op->attrs.count; i++)
        steps += 1 + (size_t)op->attrs.items[i].count;
    return steps;
}

Verdict infer_op(Infer *cx, const Op *op) {
    Driver *driver = cx->driver;
    const KindRule *kind = &driver->analysis->rules[op->kind->id];
    cx->op = op;
    cx->rule = kind->rule;
    cx->opset = kind->opset;
    cx->failed = false;
    driver->verdict = (Verdict){COND_TRUE, NULL};
    driver->facts_of_op = 0;
    driver->ops_run++;
    budget_spend(cx->arena->budget, steps_for(op));

    Operands operands = survey_operands(cx, op);
    if (operands.facts != dims_facts(cx->dims))
        dims_set_facts(cx->dims, operands.facts);
    if (operands.has_cases && kind->rule)
        return infer_op_by_cases(cx, op);
    size_t first_run = driver->regions_run.count;
    int first_symbol = driver->has_overridable_inputs ? dims_symbol_count(cx->dims) : 0;
    size_t required = driver->analysis->requirements.count;
    cx->proviso = NULL;
    clear_results(cx);
    bool has_rule = kind->rule && !op->is_broken;
    if (kind->constraints)
        check_operand_types(cx, kind->constraints);
    if (has_rule)
        apply_rule(cx, &operands);
    else
        apply_no_rule(cx, kind->function);
    if (kind->constraints && kind->constraints->result)
        check_result_type(cx, kind->constraints);
    if (op->regions)
        run_remaining_regions(cx, first_run);
    if (driver->provisos.count)
        settle_provisos(cx, driver->analysis->requirements.count > required);
    complete_results(cx, &operands, has_rule);
    if (driver->has_overridable_inputs && has_rule && !cx->failed && !operands.has_lost_size)
        note_overridable_inputs(cx, first_symbol);
    return driver->verdict;
}
