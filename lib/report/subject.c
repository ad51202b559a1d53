// One value or op as JSON, with its neighbours. Members are named as in the whole answer.
#include "report/subject.h"

#include "report/answer.h"
#include "report/passes.h"

enum { MOST_USERS = 100 };

typedef struct Writer {
    Buffer *out;
    const Bindings *bindings;
    const Analysis *analysis;
    const UseDef *uses;
    JsonRecord *passes;
} Writer;

static void put_line(Buffer *out, Span span) {
    if (span.line) {
        put_text(out, ",\"line\":");
        put_int(out, span.line);
    }
}

static void put_scope_member(Buffer *out, const Scope *scope) {
    Buffer text = {out->arena};
    if (scope)
        put_scope(&text, scope);
    put_text(out, ",\"scope\":");
    put_json_string(out, scope ? buffer_str(&text) : str_of("entry"));
}

void put_value_identity(Buffer *out, const Analysis *analysis, const ValueResult *result) {
    const Value *value = result->value;
    put_text(out, "\"name\":");
    put_json_string(out, value->name);
    put_line(out, value->span);
    if (value->span.line ? analysis->values[value->id].next != NULL : result->scope != NULL)
        put_scope_member(out, result->scope);
}

void put_op_identity(Buffer *out, const Analysis *analysis, const Op *op) {
    put_text(out, "\"name\":");
    put_json_string(out, op_label(op));
    put_text(out, ",\"op\":");
    put_json_string(out, op->kind->name);
    put_line(out, op->span);
    if (!op->span.line && analysis->ops[op->id].scope)
        put_scope_member(out, analysis->ops[op->id].scope);
}

// NULL if the value is left out, or nothing reached it.
static const ValueResult *result_in(const Writer *writer, const Value *value, const Scope *scope) {
    const ValueResult *first = value ? &writer->analysis->values[value->id] : NULL;
    for (const ValueResult *result = first; result && result->value; result = result->next)
        if (result->scope == scope)
            return result;
    return first && first->value ? first : NULL;
}

static void put_result(const Writer *writer, const ValueResult *result) {
    Buffer *out = writer->out, known = {out->arena};
    put_value_identity(out, writer->analysis, result);
    put_answer_type(out, writer->bindings->types, bound_type(writer->bindings, result->type));
    if (put_known_value(&known, writer->bindings, result)) {
        put_text(out, ",\"known\":");
        put_json_string(out, buffer_str(&known));
    }
}

static void put_users(const Writer *writer, const Value *value) {
    Buffer *out = writer->out;
    const Op *last = NULL;
    int count = 0;
    put_text(out, ",\"users\":[");
    value_each_use (use, writer->uses, value) {
        if (use->is_output || use->op == last)
            continue;
        last = use->op;
        if (count++ >= MOST_USERS)
            continue;
        put_char(out, '{');
        put_op_identity(out, writer->analysis, last);
        const ValueResult *result = result_in(writer, values_at(last->outputs, 0), NULL);
        if (result) {
            put_text(out, ",\"result\":{");
            put_value_identity(out, writer->analysis, result);
            put_char(out, '}');
        }
        put_text(out, "},");
    }
    end_list(out);
    put_text(out, ",\"user_count\":");
    put_int(out, count);
}

static void put_value(const Writer *writer, const ValueResult *result, bool with_users) {
    Buffer *out = writer->out;
    const Value *value = result->value;
    const ValueResult *first = &writer->analysis->values[value->id];
    put_char(out, '{');
    put_result(writer, result);
    write_value_members(writer->passes, value);
    if (first->next) {
        put_text(out, ",\"others\":[");
        for (const ValueResult *other = first; other; other = other->next) {
            if (other == result)
                continue;
            put_char(out, '{');
            put_result(writer, other);
            put_text(out, "},");
        }
        end_list(out);
    }
    if (value->op) {
        put_text(out, ",\"producer\":{");
        put_op_identity(out, writer->analysis, value->op);
        put_char(out, '}');
    } else {
        put_text(out, value->literal ? ",\"role\":\"constant\"" : ",\"role\":\"input\"");
    }
    if (with_users)
        put_users(writer, value);
    put_char(out, '}');
}

static void put_values(const Writer *writer, Values values, const Scope *scope, bool with_users) {
    for (int i = 0; i < values.count; i++) {
        const ValueResult *result = result_in(writer, values.items[i], scope);
        if (result)
            put_value(writer, result, with_users);
        else
            put_text(writer->out, "null");
        put_char(writer->out, ',');
    }
    end_list(writer->out);
}

static void put_op(const Writer *writer, const Op *op, const Scope *scope) {
    Buffer *out = writer->out;
    const OpResult *result = &writer->analysis->ops[op->id];
    put_char(out, '{');
    put_op_identity(out, writer->analysis, op);
    put_text(out, ",\"speculation\":{\"verdict\":\"");
    write_verdict(out, writer->bindings->dims, bound_verdict(writer->bindings, result->verdict));
    write_by_types(out, writer->analysis, op);
    put_char(out, '}');
    write_op_members(writer->passes, op);
    put_text(out, ",\"inputs\":[");
    put_values(writer, op->inputs, scope, false);
    put_text(out, ",\"outputs\":[");
    put_values(writer, op->outputs, scope, true);
    put_char(out, '}');
}

void put_violated(Buffer *out, const Bindings *bindings) {
    put_text(out, "\"violated\":[");
    array_each (requirement, &bindings->analysis->requirements) {
        if (bound_dim(bindings, requirement->condition) != COND_FALSE)
            continue;
        put_text(out, "{\"condition\":");
        put_condition(out, bindings->analysis->graph->dims, requirement->condition);
        if (requirement->op) {
            put_text(out, ",\"op\":");
            put_json_string(out, op_label(requirement->op));
            put_line(out, requirement->op->span);
        }
        put_text(out, "},");
    }
    end_list(out);
}

void write_subject(Buffer *out, const Bindings *bindings, const UseDef *uses, Subject subject) {
    JsonRecord passes;
    json_record_start(&passes, out, bindings->analysis);
    Writer writer = {out, bindings, bindings->analysis, uses, &passes};
    const OpResult *op = subject.op ? &bindings->analysis->ops[subject.op->id] : NULL;
    put_text(out, "{\"value\":");
    if (subject.value)
        put_value(&writer, subject.value, true);
    else
        put_text(out, "null");
    put_text(out, ",\"op\":");
    if (op && op->op)
        put_op(&writer, op->op, subject.value ? subject.value->scope : op->scope);
    else
        put_text(out, "null");
    if (bindings->values) {
        put_char(out, ',');
        put_violated(out, bindings);
    }
    put_text(out, "}\n");
}
