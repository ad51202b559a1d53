#include "report/lock.h"

#include "analyses/sizes.h"
#include "dim/node.h"
#include "report/answer.h"
#include "report/passes.h"

typedef struct Lock {
    Buffer *out;
    const Analysis *analysis;
    DimTable *dims;
    bool *is_listed; // by symbol
    Map written;     // the conditions so far
    bool has_data_condition;
} Lock;

static void open_list(Buffer *out, const char *key) {
    put_text(out, ",\n\"");
    put_text(out, key);
    put_text(out, "\":[");
}

static void start_item(Buffer *out) {
    put_text(out, out->data[out->size - 1] == '[' ? "\n  " : ",\n  ");
}

static void close_list(Buffer *out) {
    put_text(out, out->data[out->size - 1] == '[' ? "]" : "\n]");
}

static void list_symbols_of(Lock *lock, Dim dim) {
    if (!dim_has_origin(lock->dims, dim, 1U << ORIGIN_DATA))
        return;
    DimView view = dim_view(lock->dims, dim);
    if (view.kind == DIM_SYMBOL)
        lock->is_listed[view.operands[0]] = true;
    for (int i = 0; view.kind != DIM_SYMBOL && i < view.count; i++)
        list_symbols_of(lock, view.operands[i]);
}

static void write_ports(Lock *lock, const char *key, Values values, bool are_inputs) {
    Buffer *out = lock->out;
    const TypeTable *types = lock->analysis->graph->types;
    open_list(out, key);
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        const Type *type = value ? lock->analysis->values[value->id].type : NULL;
        type = type ? type : types->unknown;
        start_item(out);
        put_text(out, "{\"name\":");
        put_json_string(out, value ? value->name : str_of(""));
        put_answer_type(out, types, type);
        put_text(out, are_inputs && value && value->literal ? ",\"has_default\":true}" : "}");
        for (int axis = 0; axis < type->shape.rank; axis++)
            list_symbols_of(lock, type->shape.dims[axis]);
    }
    close_list(out);
}

// Those of the inputs, and the data symbols that the outputs name, with the symbols of their
// bounds.
static void write_symbols(Lock *lock) {
    Buffer *out = lock->out;
    for (int i = dims_symbol_count(lock->dims); i-- > 0;)
        if (lock->is_listed[i])
            list_symbols_of(lock, dims_symbol(lock->dims, i)->max);
    open_list(out, "symbols");
    for (int i = 0; i < dims_symbol_count(lock->dims); i++) {
        const Symbol *symbol = dims_symbol(lock->dims, i);
        if (symbol->origin != ORIGIN_INPUT && !lock->is_listed[i])
            continue;
        start_item(out);
        put_text(out, "{\"name\":");
        put_json_string(out, symbol->name);
        put_symbol_range(out, lock->dims, symbol);
        put_char(out, '}');
    }
    close_list(out);
}

static void write_condition(Lock *lock, Cond condition, const Op *op) {
    Buffer *out = lock->out;
    if (dim_has_kind(lock->dims, condition, COND_AND)) {
        DimView parts = dim_view(lock->dims, condition);
        for (int i = 0; i < parts.count; i++)
            write_condition(lock, parts.operands[i], op);
        return;
    }
    void **slot = map_slot_copying(out->arena, &lock->written, KEY_OF(condition));
    if (*slot || dim_is_int(condition))
        return;
    *slot = lock;
    if (dim_has_origin(lock->dims, condition, 1U << ORIGIN_DATA | 1U << ORIGIN_HIDDEN)) {
        lock->has_data_condition = true;
        return;
    }
    start_item(out);
    put_text(out, "{\"condition\":");
    put_condition(out, lock->dims, condition);
    if (op) {
        put_text(out, ",\"op\":");
        put_json_string(out, op_label(op));
    }
    put_char(out, '}');
}

static void write_conditions(Lock *lock) {
    const Analysis *analysis = lock->analysis;
    open_list(lock->out, "requires");
    array_each (requirement, &analysis->requirements) {
        write_condition(lock, requirement->condition, requirement->op);
    }
    for (size_t i = 0; dims_assumption(lock->dims, i) != COND_TRUE; i++)
        write_condition(lock, dims_assumption(lock->dims, i), NULL);
    close_list(lock->out);
    open_list(lock->out, "assumes");
    Requirements assumptions = nonzero_assumptions(analysis);
    array_each (assumption, &assumptions) {
        write_condition(lock, assumption->condition, assumption->op);
    }
    close_list(lock->out);
    open_list(lock->out, "safe_when");
    region_each_op (op, &analysis->graph->entry->body) {
        if (!dim_is_int(analysis->ops[op->id].verdict.when))
            write_condition(lock, analysis->ops[op->id].verdict.when, op);
    }
    close_list(lock->out);
}

static void write_unchecked(Lock *lock) {
    const Analysis *analysis = lock->analysis;
    const Graph *graph = analysis->graph;
    bool *is_written = arena_array(graph->arena, bool, graph->kinds.count);
    open_list(lock->out, "unchecked");
    for (const OpResult *result = analysis->ops; result < analysis->ops + graph->op_count;
         result++) {
        if (!result->op || result->verdict.when != COND_FALSE ||
            result->verdict.hazard != HAZARD_UNKNOWN || is_written[result->op->kind->id])
            continue;
        is_written[result->op->kind->id] = true;
        start_item(lock->out);
        put_json_string(lock->out, result->op->kind->name);
    }
    if (lock->has_data_condition) {
        start_item(lock->out);
        put_text(lock->out, "\"data\"");
    }
    close_list(lock->out);
}

void write_lock(Buffer *out, const Cost *cost) {
    const Analysis *analysis = cost->analysis;
    const Graph *graph = analysis->graph;
    Lock lock = {out, analysis, graph->dims,
                 arena_array(out->arena, bool, dims_symbol_count(graph->dims))};
    put_text(out, "{\n\"shaped_lock\":");
    put_int(out, LOCK_VERSION);
    put_text(out, analysis_count(analysis, SEVERITY_ERROR) ? ",\n\"ok\":false" : ",\n\"ok\":true");
    put_text(out, graph->is_fully_typed ? ",\n\"positional\":true" : "");
    write_ports(&lock, "inputs", graph->entry->body.inputs, true);
    write_ports(&lock, "outputs", region_results(&graph->entry->body), false);
    write_symbols(&lock);
    write_conditions(&lock);
    write_unchecked(&lock);
    put_text(out, ",\n\"digest\":");
    put_json_string(out, graph_digest(graph));
    JsonRecord json;
    json_record_start(&json, out, analysis);
    record_open_object(&json.record, "cost");
    record_cost_totals(&json.record, cost);
    record_close(&json.record);
    put_text(out, "\n}\n");
}

void write_diff(Buffer *out, const Analysis *analysis, const Diff *diff) {
    static const char *const verdicts[] = {[SHAPED_COMPATIBLE] = "compatible",
                                           [SHAPED_UNPROVED] = "unproved",
                                           [SHAPED_BREAKING] = "breaking"};
    put_text(out, "{\"verdict\":");
    put_json_string(out, str_of(verdicts[diff->verdict]));
    write_diagnostics_member(out, analysis);
    put_text(out, "}\n");
}
