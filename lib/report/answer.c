// The answer as JSON. What many entries share, such as a type or an op's kind, is written once
// and then copied from its first place in the output.
#include "report/answer.h"

#include "analyses/edges.h"
#include "report/passes.h"

typedef struct Fragment {
    size_t begin, size;
} Fragment;

// What was last written for an op of one kind.
typedef struct KindText {
    Verdict verdict;
    const char *by_types;
    Fragment opening, whole; // from `"op"` up to the verdict, and to the end of `"speculation"`
} KindText;

typedef struct Writer {
    Buffer *out;
    const Analysis *analysis;
    const Graph *graph;
    Fragment *types; // by id
    KindText *kinds; // by id
    const Scope *last_scope;
    Fragment scope;
    JsonRecord passes;
} Writer;

const char *severity_name(Severity severity) {
    static const char *const names[] = {
        [SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_NOTE] = "note"};
    return names[severity];
}

// Copies the fragment if it has been written; otherwise starts it.
ALWAYS_INLINE bool repeat(Buffer *out, Fragment *fragment) {
    if (fragment->size == 0) {
        fragment->begin = out->size;
        return false;
    }
    char *to = buffer_reserve(out, fragment->size);
    memcpy(to, out->data + fragment->begin, fragment->size);
    out->size += fragment->size;
    return true;
}

static void end_fragment(const Buffer *out, Fragment *fragment) {
    fragment->size = out->size - fragment->begin;
}

void end_list(Buffer *out) {
    out->size -= out->data[out->size - 1] == ',';
    put_char(out, ']');
}

void put_condition(Buffer *out, DimTable *dims, Cond condition) {
    put_char(out, '"');
    put_cond(out, dims, condition);
    put_char(out, '"');
}

void put_answer_type(Buffer *out, const TypeTable *types, const Type *type) {
    if (type->kind == TYPE_TENSOR) {
        put_text(out, ",\"dtype\":");
        if (type->dtype)
            put_json_string(out, dtype_info(types, type->dtype)->name);
        else
            put_text(out, "null");
        put_text(out, type->shape.rank < 0 ? ",\"shape\":null" : ",\"shape\":[");
        for (int axis = 0; axis < type->shape.rank; axis++) {
            put_dim_json(out, types->dims, type->shape.dims[axis]);
            put_char(out, ',');
        }
        if (type->shape.rank >= 0)
            end_list(out);
    } else {
        Buffer text = {out->arena};
        put_type(&text, types, type);
        put_text(out, ",\"type\":");
        put_json_string(out, buffer_str(&text));
    }
}

ALWAYS_INLINE void write_type(Writer *writer, const Type *type) {
    if (repeat(writer->out, &writer->types[type->id]))
        return;
    put_answer_type(writer->out, writer->graph->types, type);
    end_fragment(writer->out, &writer->types[type->id]);
}

static void write_scope(Writer *writer, const Scope *scope) {
    if (scope != writer->last_scope)
        writer->scope = (Fragment){0};
    writer->last_scope = scope;
    if (repeat(writer->out, &writer->scope))
        return;
    Buffer text = {writer->out->arena};
    if (scope)
        put_scope(&text, scope);
    else
        put_text(&text, "entry");
    put_text(writer->out, ",\"scope\":");
    put_json_string(writer->out, buffer_str(&text));
    end_fragment(writer->out, &writer->scope);
}

// In MLIR the line tells values apart, so a scope is needed only between callers.
ALWAYS_INLINE void write_place(Writer *writer, uint32_t line, const Scope *scope,
                               bool is_repeated) {
    if (line) {
        put_text(writer->out, ",\"line\":");
        put_int(writer->out, line);
    }
    if (line ? is_repeated : scope != NULL)
        write_scope(writer, scope);
}

static void write_values(Writer *writer, const bool *selected) {
    Buffer *out = writer->out;
    put_text(out, ",\"values\":[");
    for (size_t id = 0; id < writer->graph->value_count; id++) {
        const ValueResult *first = &writer->analysis->values[id];
        if (!first->value || !first->value->name.size || (selected && !selected[id]))
            continue;
        for (const ValueResult *result = first; result; result = result->next) {
            put_text(out, "{\"name\":");
            put_json_string(out, first->value->name);
            write_type(writer, result->type);
            write_place(writer, first->value->span.line, result->scope, first->next != NULL);
            if (writer->analysis->shown_passes.count)
                write_value_members(&writer->passes, first->value);
            put_text(out, "},");
        }
    }
    end_list(out);
}

// A broken graph may name an output that nothing makes.
static void write_interface(Writer *writer, const char *opening, Values values, bool are_inputs) {
    Buffer *out = writer->out;
    put_text(out, opening);
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        const Type *type = value ? writer->analysis->values[value->id].type : NULL;
        put_text(out, "{\"index\":");
        put_int(out, i);
        put_text(out, ",\"name\":");
        put_json_string(out, value ? value->name : str_of(""));
        write_type(writer, type ? type : writer->graph->types->unknown);
        if (value && value->span.line) {
            put_text(out, ",\"line\":");
            put_int(out, value->span.line);
        }
        if (!are_inputs)
            write_output_members(&writer->passes, i);
        put_text(out, are_inputs && value && value->literal ? ",\"has_default\":true}," : "},");
    }
    end_list(out);
}

void write_verdict(Buffer *out, DimTable *dims, Verdict verdict) {
    if (verdict.when == COND_TRUE) {
        put_text(out, "always\"");
    } else if (verdict.when == COND_FALSE) {
        static const char *const hazards[] = {
            [HAZARD_TRAP] = "trap", [HAZARD_UNKNOWN] = "unknown", [HAZARD_EFFECT] = "effect"};
        put_text(out, "never\",\"hazard\":\"");
        put_text(out, hazards[verdict.hazard]);
        put_text(out, "\",\"reason\":");
        put_json_string(out, str_of(verdict.reason));
    } else {
        put_text(out, "when\",\"when\":");
        put_condition(out, dims, verdict.when);
    }
}

static const char *by_types_of(const Analysis *analysis, const Op *op) {
    const KindRule *kind = &analysis->rules[op->kind->id];
    return kind->dialect && kind->dialect->verdict_by_types
               ? kind->dialect->verdict_by_types(analysis->graph, op, kind->rule)
               : NULL;
}

static void put_by_types(Buffer *out, const char *verdict) {
    if (verdict) {
        put_text(out, ",\"by_types\":\"");
        put_text(out, verdict);
        put_char(out, '"');
    }
}

void write_by_types(Buffer *out, const Analysis *analysis, const Op *op) {
    put_by_types(out, by_types_of(analysis, op));
}

// Most ops repeat the verdicts of the last op of their kind.
static void write_kind_and_verdicts(Writer *writer, const OpResult *result) {
    Buffer *out = writer->out;
    KindText *last = &writer->kinds[result->op->kind->id];
    const char *by_types = by_types_of(writer->analysis, result->op);
    Verdict verdict = result->verdict;
    if (by_types != last->by_types || verdict.when != last->verdict.when ||
        verdict.reason != last->verdict.reason || verdict.hazard != last->verdict.hazard)
        *last = (KindText){verdict, by_types, last->opening};
    if (repeat(out, &last->whole))
        return;
    if (!repeat(out, &last->opening)) {
        put_text(out, ",\"op\":");
        put_json_string(out, result->op->kind->name);
        put_text(out, ",\"speculation\":{\"verdict\":\"");
        end_fragment(out, &last->opening);
    }
    write_verdict(out, writer->graph->dims, verdict);
    put_by_types(out, by_types);
    put_char(out, '}');
    end_fragment(out, &last->whole);
}

static void write_op(Writer *writer, const OpResult *result) {
    Buffer *out = writer->out;
    const Op *op = result->op;
    put_text(out, "{\"name\":");
    put_json_string(out, op->name.size ? op->name : op_label(op));
    write_kind_and_verdicts(writer, result);
    write_place(writer, op->span.line, result->scope, false);
    if (writer->analysis->shown_passes.count)
        write_op_members(&writer->passes, op);
    put_text(out, "},");
}

static void write_ops(Writer *writer, const bool *selected) {
    put_text(writer->out, ",\"ops\":[");
    for (size_t id = 0; id < writer->graph->op_count; id++) {
        const OpResult *result = &writer->analysis->ops[id];
        if (result->op && !op_is_implied(writer->graph, result->op) &&
            (!selected || is_op_selected(selected, result->op)))
            write_op(writer, result);
    }
    end_list(writer->out);
}

void put_symbol_range(Buffer *out, DimTable *dims, const Symbol *symbol) {
    put_text(out, symbol->origin == ORIGIN_DATA ? ",\"origin\":\"data\"" : ",\"origin\":\"input\"");
    if (symbol->declared.size) {
        put_text(out, ",\"declared\":");
        put_json_string(out, symbol->declared);
    }
    put_text(out, ",\"min\":");
    put_json_int(out, symbol->range.min);
    if (dim_is_known(symbol->max) || symbol->range.max != INT64_MAX) {
        put_text(out, ",\"max\":");
        put_dim_json(out, dims, dim_is_known(symbol->max) ? symbol->max : symbol->range.max);
    }
}

static void write_symbols(Writer *writer) {
    Buffer *out = writer->out;
    DimTable *dims = writer->graph->dims;
    put_text(out, ",\"symbols\":[");
    for (int i = 0; i < dims_symbol_count(dims); i++) {
        const Symbol *symbol = dims_symbol(dims, i);
        if (symbol->origin == ORIGIN_HIDDEN)
            continue;
        put_text(out, "{\"name\":");
        put_json_string(out, symbol->name);
        put_symbol_range(out, dims, symbol);
        write_symbol_members(&writer->passes, i);
        put_text(out, "},");
    }
    end_list(out);
}

// Without lines, only its number tells an op from others of its name.
static void write_op_number(const Writer *writer, const Op *op) {
    array_each (shown, &writer->analysis->shown_passes) {
        if (shown->pass != &edges_pass)
            continue;
        put_text(writer->out, ",\"op_number\":");
        put_int(writer->out, (int64_t)op->id + 1);
    }
}

static void write_conditions(Writer *writer, const char *opening, const Requirements *list) {
    Buffer *out = writer->out;
    put_text(out, opening);
    array_each (requirement, list) {
        put_text(out, "{\"condition\":");
        put_condition(out, writer->graph->dims, requirement->condition);
        if (requirement->op) {
            put_text(out, ",\"op\":");
            put_json_string(out, op_label(requirement->op));
            write_op_number(writer, requirement->op);
            write_place(writer, requirement->op->span.line, NULL, false);
        }
        put_text(out, "},");
    }
    end_list(out);
}

void write_diagnostics_member(Buffer *out, const Analysis *analysis) {
    Writer *writer = &(Writer){out, analysis, analysis->graph};
    put_text(out, ",\"diagnostics\":[");
    array_each (diagnostic, &writer->analysis->diagnostics) {
        put_text(out, "{\"severity\":\"");
        put_text(out, severity_name(diagnostic->severity));
        put_text(out, "\",\"code\":\"");
        put_text(out, diagnostic->code);
        put_char(out, '"');
        if (diagnostic->op) {
            put_text(out, ",\"op\":");
            put_json_string(out, op_label(diagnostic->op));
            write_op_number(writer, diagnostic->op);
        }
        write_place(writer, diagnostic->span.line, NULL, false);
        put_text(out, ",\"message\":");
        put_json_string(out, diagnostic->message);
        if (diagnostic->detail.size) {
            put_text(out, ",\"detail\":");
            put_json_string(out, diagnostic->detail);
        }
        put_text(out, "},");
    }
    end_list(out);
}

// Each is written in `requires` and in its op's verdict, and its sizes in a shape.
static size_t room_for_requirements(const Analysis *analysis) {
    enum { AROUND_CONDITION = 64 };
    size_t room = 0;
    array_each (requirement, &analysis->requirements) {
        room += AROUND_CONDITION + 3 * dim_text(analysis->graph->dims, requirement->condition).size;
    }
    return room;
}

void write_answer(Buffer *out, const Analysis *analysis, const bool *selected) {
    enum { USUAL_VALUE = 112, USUAL_OP = 128 };
    const Graph *graph = analysis->graph;
    Writer writer = {out, analysis, graph, arena_array(out->arena, Fragment, graph->types->count),
                     arena_array(out->arena, KindText, graph->kinds.count)};
    json_record_start(&writer.passes, out, analysis);
    buffer_reserve(out, 1024 + room_for_requirements(analysis) +
                            (selected ? 0
                                      : USUAL_VALUE * (size_t)graph->value_count +
                                            USUAL_OP * (size_t)graph->op_count));
    put_text(out, analysis_count(analysis, SEVERITY_ERROR) ? "{\"ok\":false" : "{\"ok\":true");
    Region entry = graph->entry ? graph->entry->body : (Region){0};
    write_interface(&writer, ",\"inputs\":[", entry.inputs, true);
    write_interface(&writer, ",\"outputs\":[", region_results(&entry), false);
    write_symbols(&writer);
    write_conditions(&writer, ",\"requires\":[", &analysis->requirements);
    write_conditions(&writer, ",\"assumes\":[", &analysis->assumptions);
    write_values(&writer, selected);
    write_ops(&writer, selected);
    write_answer_members(&writer.passes);
    write_diagnostics_member(out, analysis);
    put_text(out, "}\n");
}
