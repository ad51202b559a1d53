// The one pass over the ops: checks what every rule takes for granted, calls the rule, and
// completes its results.
#include "infer/control.h"
#include "infer/state.h"

static const Verdict SAFE = {COND_TRUE, NULL};

void weaken_verdict(Infer *cx, Verdict *verdict, Verdict by) {
    if (by.when == COND_TRUE || verdict->when == COND_FALSE)
        return;
    if (verdict->when == COND_TRUE || by.when == COND_FALSE) {
        *verdict = by;
        return;
    }
    Cond facts = dims_facts(cx->dims);
    dims_set_facts(cx->dims, COND_TRUE);
    verdict->when = cond_and(cx->dims, verdict->when, by.when);
    dims_set_facts(cx->dims, facts);
    if (verdict->when == COND_FALSE || !dim_is_known(verdict->when))
        *verdict = (Verdict){COND_FALSE, "no short condition makes all of it safe"};
}

Verdict verdict_from_outside(Infer *cx, Verdict verdict, int first_local) {
    if (dim_has_symbol_from(cx->dims, verdict.when, first_local))
        return (Verdict){COND_FALSE, "it needs something of a size that data decides inside it"};
    return verdict;
}

// What the driver needs to know of an op's operands, gathered in one look at each.
typedef struct Operands {
    Cond facts;
    bool has_unranked, has_lost_size;
    int missing, non_tensor; // the first such operand, or -1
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
        const Info *info = &cx->infos[op->inputs.items[i]->id];
        if (info->facts != found.facts && info->facts != COND_TRUE && unions++ < MOST_UNIONS)
            found.facts = found.facts == COND_TRUE
                              ? info->facts
                              : facts_union(cx->dims, found.facts, info->facts);
        if (!type_has_elements(info->type)) {
            found.non_tensor = i;
        } else if (!info->type->is_complete) {
            found.has_lost_size = true;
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
    for (int i = 0; i < output_count(cx); i++)
        set_info(cx, i, cx->nothing);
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

static void apply_no_rule(Infer *cx, const Function *function) {
    if (function && !cx->op->is_broken) {
        set_infos(cx, 0, infer_call(cx, function, input_infos(cx, 0, input_count(cx))));
        return;
    }
    never_safe(cx, cx->op->is_broken ? "it could not be read" : "there is no rule for this op");
    if (cx->graph->format != SHAPED_FORMAT_MLIR && cx->driver->settings->inputs.count)
        return;
    for (int i = 0; i < output_count(cx); i++)
        if (has_output(cx, i))
            set_type(cx, i, usable_written_type(cx, cx->op->outputs.items[i]));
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
            infer_region(cx, region, (Infos){0}, DIM_UNKNOWN);
    driver->regions_run.count = first_run;
}

static Dim named_if_unknown(void *cx, Dim dim) {
    return dim_is_known(dim) ? dim : data_size(cx, 0, DIM_UNKNOWN);
}

// A size that the rule could not tell from known operands is one that data decides.
static void name_unknown_sizes(Infer *cx, Info *info) {
    if (info->type->kind != TYPE_TENSOR || info->type->shape.rank < 0)
        return;
    info->type = type_map_dims(cx->types, info->type, named_if_unknown, cx);
    if (cx->driver->has_overridable_inputs)
        note_overridable_inputs(cx);
}

static void complete_results(Infer *cx, const Operands *operands, bool was_inferred) {
    const Values *outputs = &cx->op->outputs;
    for (int i = 0; i < outputs->count && was_inferred; i++)
        if (outputs->items[i] && outputs->items[i]->written)
            meet_written_type(cx, i);
    Cond facts = cx->failed ? operands->facts : dims_facts(cx->dims);
    for (int i = 0; i < outputs->count; i++) {
        if (!outputs->items[i])
            continue;
        Info *info = &cx->infos[outputs->items[i]->id];
        if (!info->type->is_complete && was_inferred && !cx->failed && !operands->has_lost_size)
            name_unknown_sizes(cx, info);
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
    driver->verdict = SAFE;
    driver->ops_run++;
    budget_spend(cx->arena->budget, steps_for(op));

    Operands operands = survey_operands(cx, op);
    if (operands.facts != dims_facts(cx->dims))
        dims_set_facts(cx->dims, operands.facts);
    size_t first_run = driver->regions_run.count;
    clear_results(cx);
    bool has_rule = kind->rule && !op->is_broken;
    if (has_rule)
        apply_rule(cx, &operands);
    else
        apply_no_rule(cx, kind->function);
    if (op->regions)
        run_remaining_regions(cx, first_run);
    complete_results(cx, &operands, has_rule);
    return driver->verdict;
}

ALWAYS_INLINE void record_value(Infer *cx, const Value *value) {
    Driver *driver = cx->driver;
    const Info *info = &cx->infos[value->id];
    ValueResult *result = &driver->analysis->values[value->id];
    if (!result->value && !driver->trial_depth)
        *result = (ValueResult){value, info->type, info->known, driver->position.scope};
    else
        record_finding(cx, &(Finding){value, .scope = driver->position.scope, .info = *info});
}

static void record_op(Infer *cx, const Op *op, Verdict verdict) {
    Driver *driver = cx->driver;
    OpResult *result = &driver->analysis->ops[op->id];
    if (!result->op && !driver->trial_depth)
        *result = (OpResult){op, driver->position.scope, verdict};
    else
        record_finding(cx,
                       &(Finding){.op = op, .scope = driver->position.scope, .verdict = verdict});
    for (int i = 0; i < op->outputs.count; i++)
        if (op->outputs.items[i])
            record_value(cx, op->outputs.items[i]);
}

static void enter_block(Infer *cx, const Region *block, Infos arguments) {
    for (int i = 0; i < block->constants.count; i++) {
        const Value *value = block->constants.items[i];
        cx->infos[value->id] = value->literal
                                   ? info_of_literal(cx, value->literal)
                                   : (Info){usable_written_type(cx, value), NULL, COND_TRUE};
        record_value(cx, value);
    }
    for (int i = 0; i < block->inputs.count; i++) {
        const Value *value = block->inputs.items[i];
        Info info = i < arguments.count ? arguments.items[i] : cx->nothing;
        if (i >= arguments.count ||
            (info.type == cx->nothing.type && cx->graph->format == SHAPED_FORMAT_MLIR))
            info.type = usable_written_type(cx, value);
        cx->infos[value->id] = info;
        record_value(cx, value);
    }
}

// Stops after `last`, if that is not NULL.
static void run_block(Infer *cx, const Region *block, Infos arguments, const Op *last,
                      Verdict *all) {
    enter_block(cx, block, arguments);
    region_each_op (op, block) {
        Verdict verdict = infer_op(cx, op);
        record_op(cx, op, verdict);
        if (all && verdict.when != COND_TRUE)
            weaken_verdict(cx, all, verdict);
        if (op == last)
            break;
    }
}

Infos run_region(Infer *cx, const Region *region, Infos arguments, Verdict *verdict) {
    Driver *driver = cx->driver;
    Infer outer = *cx;
    Verdict outer_verdict = driver->verdict;
    Cond outer_facts = dims_facts(cx->dims), guard = driver->position.guard;
    run_block(cx, region, arguments, NULL, verdict);
    for (const Region *block = region->next_block; block; block = block->next_block) {
        driver->position.guard = guard == COND_FALSE ? COND_FALSE : DIM_UNKNOWN;
        run_block(cx, block, (Infos){0}, NULL, NULL);
        if (verdict)
            weaken_verdict(cx, verdict, (Verdict){COND_FALSE, "it jumps between blocks"});
    }
    driver->position.guard = guard;
    driver->verdict = outer_verdict;
    dims_set_facts(cx->dims, outer_facts);
    *cx = outer;

    // With several blocks, any of them may be the one that returns.
    int count = region->next_block ? 0 : region->outputs.count;
    Infos outputs = {arena_raw_array(cx->arena, Info, count), count};
    for (int i = 0; i < count; i++)
        outputs.items[i] =
            region->outputs.items[i] ? cx->infos[region->outputs.items[i]->id] : cx->nothing;
    return outputs;
}

// A proof may use the entry function's assertions wherever they stand, so they are run first.
static void gather_assertions(Infer *cx, const Region *body, Infos arguments) {
    Driver *driver = cx->driver;
    const Op *last = NULL;
    bool may_assert = false;
    for (size_t i = 0; i < cx->graph->kinds.count; i++)
        may_assert |= driver->analysis->rules[i].rule &&
                      (driver->analysis->rules[i].rule->flags & OP_MAY_ASSERT);
    for (const Op *op = may_assert ? body->first : NULL; op; op = op->next) {
        const OpRule *rule = driver->analysis->rules[op->kind->id].rule;
        if (rule && (rule->flags & OP_MAY_ASSERT) && op->outputs.count == 0)
            last = op;
    }
    if (!last)
        return;
    Trial trial = trial_begin(cx);
    driver->gathers_assertions = true;
    run_block(cx, body, arguments, last, NULL);
    driver->gathers_assertions = false;
    trial_discard(cx, &trial);
    refresh_arguments(cx, arguments);
}

static bool has_domain(const Graph *graph, const char *domain) {
    array_each (kind, &graph->kinds) {
        if (str_is((*kind)->domain, domain))
            return true;
    }
    size_t size = strlen(domain);
    for (size_t i = 0; i < graph->types->capacity; i++) {
        Str name = graph->types->slots[i] ? graph->types->slots[i]->spelling : (Str){0};
        if (name.size > size + 1 && name.data[size + 1] == '.' &&
            str_is(str_slice(name, 1, size + 1), domain))
            return true;
    }
    return false;
}

static bool is_asked_for(const Settings *settings, const char *pass) {
    array_each (name, &settings->passes) {
        if (str_is(*name, pass))
            return true;
    }
    return false;
}

static void check_pass_names(Infer *cx, const Registry *registry) {
    array_each (name, &cx->driver->settings->passes) {
        Buffer known = {cx->arena};
        bool is_found = str_is(*name, "shapes") || str_is(*name, "speculation");
        for (const Pass *const *pass = registry->passes; *pass; pass++) {
            is_found |= str_is(*name, (*pass)->name);
            put_text(&known, known.size ? ", " : "");
            put_text(&known, (*pass)->name);
        }
        if (!is_found)
            give_up(cx->arena->budget, SHAPED_USAGE,
                    "with: no analysis is named `%.*s`; there are %s", STR_ARGS(*name),
                    buffer_str(&known).data);
    }
}

static void run_passes(Infer *cx, const Registry *registry) {
    for (const Pass *const *pass = registry->passes; *pass; pass++) {
        cx->op = NULL;
        cx->failed = false;
        dims_set_facts(cx->dims, COND_TRUE);
        if (is_asked_for(cx->driver->settings, (*pass)->name) ||
            ((*pass)->default_domain && has_domain(cx->graph, (*pass)->default_domain)))
            (*pass)->run(cx);
    }
}

static Infer *start(const Graph *graph, const Settings *settings) {
    Arena *arena = graph->arena;
    Infer *cx = arena_new(arena, Infer);
    *cx = (Infer){arena, graph->dims, graph->types, graph, graph->entry};
    cx->nothing = (Info){graph->types->unknown, NULL, COND_TRUE};
    cx->infos = arena_raw_array(arena, Info, graph->value_count);
    for (size_t i = 0; i < graph->value_count; i++)
        cx->infos[i] = cx->nothing;

    Analysis *analysis = arena_new(arena, Analysis);
    *analysis = (Analysis){graph, arena_array(arena, ValueResult, graph->value_count),
                           arena_array(arena, OpResult, graph->op_count), .cx = cx};
    array_each (diagnostic, &graph->diagnostics) {
        array_push(arena, &analysis->diagnostics, *diagnostic);
    }
    cx->driver = arena_new(arena, Driver);
    *cx->driver = (Driver){analysis, settings, {NULL, COND_TRUE, INT32_MAX}, SAFE};
    cx->driver->first_branch_symbol = INT32_MAX;
    cx->driver->most_ops_run = 200000 + 20 * (size_t)graph->op_count;
    cx->driver->functions = arena_array(arena, FunctionState, graph->functions.count);
    return cx;
}

static void finish_conditions(Infer *cx) {
    Driver *driver = cx->driver;
    Analysis *analysis = driver->analysis;
    dims_set_facts(cx->dims, COND_TRUE);
    tidy_conditions(cx, &analysis->assumptions);
    tidy_conditions(cx, &analysis->requirements);
    array_each (requirement, &analysis->requirements) {
        array_push(cx->arena, &driver->assertions, *requirement);
    }
    analysis->requirements = driver->assertions;
    report_conflicting_requirements(cx);
}

Analysis *analyze_graph(const Graph *graph, const RuleIndex *index, const Settings *settings) {
    Infer *cx = start(graph, settings);
    Driver *driver = cx->driver;
    check_pass_names(cx, index->registry);
    driver->analysis->rules = choose_rules(cx, index);
    Infos arguments = entry_arguments(cx);
    if (graph->entry) {
        FunctionState *entry = &driver->functions[graph->entry->id];
        entry->is_active = entry->was_called = true;
        gather_assertions(cx, &graph->entry->body, arguments);
        run_region(cx, &graph->entry->body, arguments, NULL);
        entry->is_active = false;
    }
    analyze_uncalled_functions(cx);

    driver->is_in_pass = true;
    warn_of_unknown_ops(cx, index);
    run_passes(cx, index->registry);
    finish_conditions(cx);
    settle_shapes(cx);
    return driver->analysis;
}
