#include "analyses/cost/cost.h"

#include "analyses/cost/bytes.h"

// The formulas need hold only in runs that complete.
static Cond facts_of_a_run(const Analysis *analysis) {
    DimTable *dims = analysis->graph->dims;
    Cond facts = COND_TRUE;
    Requirements assumptions = nonzero_assumptions(analysis);
    array_each (assumption, &assumptions) {
        facts = facts_union(dims, facts, assumption->condition);
    }
    array_each (requirement, &analysis->requirements) {
        if (!dim_has_origin(dims, requirement->condition, 1U << ORIGIN_DATA))
            facts = facts_union(dims, facts, requirement->condition);
    }
    return facts;
}

Amount value_bytes(const Cost *cost, const Value *value) {
    const Type *type = value ? cost->analysis->values[value->id].type : NULL;
    return type ? *type_bytes(cost->amounts, type) : AMOUNT_UNKNOWN;
}

// A weight counts once, however often its region runs. A sparse one counts as the dense tensor that
// a runtime makes of it.
static void add_weights(Cost *cost) {
    const Analysis *analysis = cost->analysis;
    for (size_t id = 0; id < analysis->graph->value_count; id++) {
        const Value *value = analysis->values[id].value;
        const OpRule *rule = value && value->op ? analysis->rules[value->op->kind->id].rule : NULL;
        if (!value || !(rule ? rule->flags & OP_CONSTANT : value->literal != NULL))
            continue;
        Amount bytes =
            rule ? value_bytes(cost, value) : *type_bytes(cost->amounts, value->literal->type);
        if (amount_is_number(bytes))
            amount_add(cost->amounts, &cost->weight_bytes, bytes, 1);
        else
            array_push(cost->amounts->arena, &cost->memory.unsized, value);
    }
}

static const void *run_cost(Infer *cx) {
    const Analysis *analysis = pass_analysis(cx);
    if (!analysis->trace)
        return NULL;
    dims_set_facts(cx->dims, facts_of_a_run(analysis));
    Cost *cost = arena_new(cx->arena, Cost);
    *cost = (Cost){analysis, amounts_new(cx), .texts = arena_new(cx->arena, Map)};
    MacCounts macs = cost->macs = count_all_macs(analysis, cost->amounts);
    for (size_t id = 0; id < cx->graph->op_count; id++)
        if (macs.by_op[id] && macs.by_op[id]->is_unknown)
            array_push(cx->arena, &cost->uncounted, analysis->ops[id].op);
    Dominance dominance = {cost->amounts, dims_facts(cx->dims)};
    cost->memory = measure_memory(analysis, &dominance, false);
    add_weights(cost);
    cost->formula = peak_formula(analysis, &dominance, cost->memory.peaks);
    cost->is_upper_bound = cost->amounts->has_bounded;
    return cost;
}

const Cost *cost_of(const Analysis *analysis) {
    if (!analysis->trace && analysis->graph->entry)
        give_up(analysis->graph->arena->budget, SHAPED_USAGE,
                "analyse the graph with the option `with` set to `cost` first");
    return pass_result(analysis->cx, &cost_pass);
}

// The answer

Str amount_text(const Cost *cost, Amount amount) {
    Arena *arena = cost->amounts->arena;
    if (amount.is_unknown || amount.count == 0)
        return str_of(amount.is_unknown ? "?" : "0");
    Str key = {(const char *)amount.items, amount.count * sizeof(Addend)};
    void **slot = map_slot_copying(arena, cost->texts, key);
    if (!*slot) {
        Buffer *text = arena_copy(arena, &(Buffer){arena}, sizeof(Buffer));
        put_amount(text, cost->amounts, amount);
        *slot = text;
    }
    return buffer_str(*slot);
}

void record_amount(Record *out, const Cost *cost, const char *key, Amount amount) {
    if (amount.is_unknown)
        record_null(out, key);
    else if (amount_is_number(amount))
        record_int(out, key, amount_number(amount));
    else
        record_text(out, key, amount_text(cost, amount));
}

static void record_peaks(Record *out, const Cost *cost, const char *key, Peaks peaks) {
    if (peaks.count <= 1) {
        record_amount(out, cost, key, peaks.count ? peaks.items[0].bound : (Amount){0});
        return;
    }
    Buffer text = {out->arena};
    put_peaks(&text, cost->amounts, peaks, ", ");
    record_text(out, key, buffer_str(&text));
}

void record_cost_totals(Record *out, const Cost *cost) {
    record_amount(out, cost, "macs", cost->macs.total);
    record_amount(out, cost, "weight_bytes", cost->weight_bytes);
    if (cost->memory.is_partial)
        record_null(out, "peak_bytes");
    else if (cost->formula.empty_cases.count)
        record_text(out, "peak_bytes", peak_formula_text(cost->amounts, &cost->formula));
    else
        record_peaks(out, cost, "peak_bytes", cost->formula.usual);
}

static void record_kinds(Record *out, const Cost *cost) {
    const Graph *graph = cost->analysis->graph;
    int64_t *counts = arena_array(out->arena, int64_t, graph->kinds.count);
    for (size_t id = 0; id < graph->op_count; id++)
        if (cost->macs.by_op[id])
            counts[cost->analysis->ops[id].op->kind->id]++;
    record_open_object(out, "by_op");
    array_each (kind, &graph->kinds) {
        if (!cost->macs.by_kind[(*kind)->id])
            continue;
        record_open_object(out, arena_str(out->arena, (*kind)->name).data);
        record_int(out, "count", counts[(*kind)->id]);
        record_amount(out, cost, "macs", *cost->macs.by_kind[(*kind)->id]);
        record_close(out);
    }
    record_close(out);
}

static void record_value_bytes(Record *out, const Cost *cost, const Value *value, Amount bytes) {
    record_open_object(out, NULL);
    record_text(out, "name", value ? value->name : str_of(""));
    record_amount(out, cost, "bytes", bytes);
    record_close(out);
}

static void record_interface(Record *out, const Cost *cost, const char *key, Values values) {
    record_open_list(out, key);
    for (int i = 0; i < values.count; i++)
        record_value_bytes(out, cost, values.items[i], value_bytes(cost, values.items[i]));
    record_close(out);
}

static void record_peak(Record *out, const Cost *cost, const Peak *peak) {
    const Op *op = site_op(&peak->site);
    record_open_object(out, NULL);
    record_amount(out, cost, "bytes", peak->bound);
    if (op)
        record_text(out, "op", op_label(op));
    if (op && op->span.line)
        record_int(out, "line", op->span.line);
    if (op && peak->site.inner)
        record_int(out, "op_number", (int64_t)op->id + 1);
    if (peak->site.inner)
        record_text(out, "within", op_label(peak->site.frame->steps[peak->site.step]->op));
    record_open_list(out, "values");
    Allocations live = site_allocations(out->arena, &peak->site);
    array_each (allocation, &live) {
        record_value_bytes(out, cost, (*allocation)->value, *(*allocation)->bytes);
    }
    record_close(out);
    record_close(out);
}

static void record_cost(Record *out, const void *result) {
    const Cost *cost = result;
    if (!cost) {
        record_null(out, "cost");
        return;
    }
    record_open_object(out, "cost");
    record_cost_totals(out, cost);
    record_bool(out, "is_upper_bound", cost->is_upper_bound);
    record_kinds(out, cost);
    record_open_list(out, "uncounted");
    array_each (op, &cost->uncounted) {
        record_text(out, NULL, op_label(*op));
    }
    record_close(out);
    record_open_list(out, "unsized");
    array_each (value, &cost->memory.unsized) {
        record_text(out, NULL, (*value)->name);
    }
    record_close(out);
    record_interface(out, cost, "inputs", cost->analysis->graph->entry->body.inputs);
    record_interface(out, cost, "outputs", region_results(&cost->analysis->graph->entry->body));
    record_open_list(out, "peaks");
    array_each (peak, &cost->memory.peaks) {
        record_peak(out, cost, peak);
    }
    record_close(out);
    record_close(out);
}

static void record_macs_of_op(Record *out, const void *result, const Op *op) {
    const Cost *cost = result;
    if (cost && cost->macs.by_op[op->id])
        record_amount(out, cost, "macs", *cost->macs.by_op[op->id]);
}

static void remark_on_macs(Buffer *out, const void *result, const Op *op) {
    const Cost *cost = result;
    if (!cost || !cost->macs.by_op[op->id])
        return;
    put_text(out, "MACs: ");
    put_str(out, amount_text(cost, *cost->macs.by_op[op->id]));
    put_char(out, '\n');
}

static void put_totals(Buffer *out, const void *result) {
    const Cost *cost = result;
    if (!cost)
        return;
    put_text(out, cost->uncounted.count ? "MACs: at least " : "MACs: ");
    put_str(out, amount_text(cost, cost->macs.total));
    put_text(out, "\nbytes of weights: ");
    put_str(out, amount_text(cost, cost->weight_bytes));
    put_text(out, cost->memory.is_partial ? "\npeak live bytes: at least " : "\npeak live bytes: ");
    put_str(out, peak_formula_text(cost->amounts, &cost->formula));
    put_char(out, '\n');
}

const Pass cost_pass = {"cost",
                        .run = run_cost,
                        .runs_last = true,
                        .needs_trace = true,
                        .record_op = record_macs_of_op,
                        .record_answer = record_cost,
                        .remark_on_op = remark_on_macs,
                        .heading = "cost",
                        .put_section = put_totals};

// Liveness: a Cost whose memory lists each op

static const void *run_liveness(Infer *cx) {
    const Cost *cost = pass_result(cx, &cost_pass);
    if (!cost)
        return NULL;
    dims_set_facts(cx->dims, facts_of_a_run(cost->analysis));
    Cost *listed = arena_copy(cx->arena, cost, sizeof *cost);
    listed->memory =
        measure_memory(cost->analysis, &(Dominance){cost->amounts, dims_facts(cx->dims)}, true);
    return listed;
}

static void record_live_bytes(Record *out, const void *result, const Op *op) {
    const Cost *cost = result;
    Peaks peaks = cost ? cost->memory.by_op[op->id] : (Peaks){0};
    array_each (peak, &peaks) {
        if (peak->bound.is_unknown)
            return;
    }
    if (peaks.count)
        record_peaks(out, cost, "live_bytes", peaks);
}

const Pass liveness_pass = {"liveness", .run = run_liveness, .runs_last = true, .needs_trace = true,
                            .record_op = record_live_bytes};
