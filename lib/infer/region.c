// One region: its ops in order, and the verdict on all of them together.
#include "infer/control/blocks.h"
#include "infer/state.h"

void weaken_verdict(Infer *cx, Verdict *verdict, Verdict by) {
    if (by.when == COND_TRUE || (verdict->when == COND_FALSE && by.hazard <= verdict->hazard))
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

ALWAYS_INLINE void record_value(Infer *cx, const Value *value) {
    Driver *driver = cx->driver;
    const ValueInfo *info = &cx->infos[value->id];
    ValueResult *result = &driver->analysis->values[value->id];
    if (!result->value && !driver->trial_depth)
        *result = (ValueResult){value, info->type, info->contents, driver->position.scope};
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

static void enter_block(Infer *cx, const Region *block, ValueInfos arguments) {
    for (int i = 0; i < block->constants.count; i++) {
        const Value *value = block->constants.items[i];
        cx->infos[value->id] = value->literal
                                   ? info_of_literal(cx, value->literal)
                                   : (ValueInfo){usable_written_type(cx, value), NULL, COND_TRUE};
        record_value(cx, value);
    }
    for (int i = 0; i < block->inputs.count; i++) {
        const Value *value = block->inputs.items[i];
        ValueInfo info = i < arguments.count ? arguments.items[i] : cx->nothing;
        if (i >= arguments.count || (info.type == cx->nothing.type && cx->graph->is_fully_typed))
            info.type = usable_written_type(cx, value);
        else if (cx->driver->position.scope && value->written)
            check_declared_input(cx, value, info.type);
        cx->infos[value->id] = info;
        record_value(cx, value);
    }
}

void run_block(Infer *cx, const Region *block, ValueInfos arguments, const Op *last, Verdict *all) {
    Step *outer = cx->step;
    enter_block(cx, block, arguments);
    region_each_op (op, block) {
        const Op *as_run = cx->driver->call_site ? op_as_called(cx, op) : op;
        Verdict verdict = outer ? trace_op(cx, outer, as_run) : infer_op(cx, as_run);
        record_op(cx, op, verdict);
        if (all && verdict.when != COND_TRUE)
            weaken_verdict(cx, all, verdict);
        if (op == last)
            break;
    }
}

ValueInfos run_region(Infer *cx, const Region *region, ValueInfos arguments, Verdict *verdict) {
    Driver *driver = cx->driver;
    Infer outer = *cx;
    Verdict outer_verdict = driver->verdict;
    Cond outer_facts = dims_facts(cx->dims);
    if (cx->step)
        trace_region(cx, region);
    run_block(cx, region, arguments, NULL, verdict);
    if (region->next_block) {
        run_later_blocks(cx, region);
        if (verdict)
            weaken_verdict(cx, verdict,
                           (Verdict){COND_FALSE, "it jumps between blocks", HAZARD_UNKNOWN});
    }
    driver->verdict = outer_verdict;
    dims_set_facts(cx->dims, outer_facts);
    *cx = outer;

    Values results = region_results(region);
    ValueInfos outputs = {arena_raw_array(cx->arena, ValueInfo, results.count), results.count};
    for (int i = 0; i < results.count; i++)
        outputs.items[i] = results.items[i] ? cx->infos[results.items[i]->id] : cx->nothing;
    return outputs;
}
