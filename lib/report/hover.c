// What an editor shows: Markdown about a value or an op, and formulas to set into the text.
#include "dim/node.h"
#include "infer/diagnose/origin.h"
#include "report/passes.h"
#include "report/subject.h"
#include "rules/message.h"

enum { MOST_ELEMENTS_SHOWN = 16, MOST_RESULTS_SHOWN = 8 };

// The analysis assumes what the graph asserts, so to it such a value is simply true.
static bool put_asserted(Buffer *out, const Bindings *bindings, const Value *value) {
    Cond all = COND_TRUE;
    bool has_any = false;
    array_each (requirement, &bindings->analysis->requirements) {
        if (!is_assertion(bindings->analysis, requirement->op) ||
            bindings->analysis->ops[requirement->op->id].scope ||
            values_at(requirement->op->inputs, 0) != value)
            continue;
        Cond part = bound_dim(bindings, requirement->condition);
        all = has_any ? cond_and(bindings->dims, all, part) : part;
        has_any = true;
    }
    if (has_any)
        put_cond(out, bindings->dims, all);
    return has_any;
}

bool put_known_value(Buffer *out, const Bindings *bindings, const ValueResult *result) {
    const Type *type = result->type;
    Infer *cx = bindings->analysis->cx;
    if (!dtype_is(cx->types, type->dtype, CLASS_INTEGER | CLASS_BOOL))
        return false;
    if (type->dtype == DTYPE_I1 && !result->next && put_asserted(out, bindings, result->value))
        return true;
    DimList elements = known_elements(cx, &(ValueInfo){type, result->contents});
    bool is_any_known = false, is_list = type->shape.rank != 0 && elements.count == type->size;
    for (int i = 0; i < elements.count; i++)
        is_any_known |= dim_is_known(elements.at[i]);
    if (!is_any_known)
        return false;
    put_text(out, is_list ? "[" : "");
    for (int i = 0; i < elements.count && i < MOST_ELEMENTS_SHOWN; i++) {
        put_text(out, i ? ", " : "");
        (type->dtype == DTYPE_I1 ? put_cond : put_dim)(out, bindings->dims,
                                                       bound_dim(bindings, elements.at[i]));
    }
    put_text(out, elements.count > MOST_ELEMENTS_SHOWN ? ", ...]" : is_list ? "]" : "");
    return true;
}

void put_verdict_text(Buffer *out, DimTable *dims, Verdict verdict) {
    if (verdict.when == COND_TRUE) {
        put_text(out, "always");
    } else if (verdict.when == COND_FALSE) {
        put_text(out, "never: ");
        put_text(out, verdict.reason);
    } else {
        put_text(out, "when ");
        put_cond(out, dims, verdict.when);
    }
}

static void put_remarks(Buffer *out, const Infer *cx, Str lines) {
    for (Str line; take_line(&lines, &line);)
        put_message(out, cx, MESSAGE("  {}\n", line));
}

static void put_value_lines(Buffer *out, const Analysis *analysis, const Value *value) {
    const Infer *cx = analysis->cx;
    const ValueResult *first = &analysis->values[value->id];
    Bindings unbound = bind_symbols(analysis, out->arena, NULL, 0);
    for (const ValueResult *result = first; result && result->value; result = result->next) {
        Buffer contents = {out->arena}, scope = {out->arena};
        put_message(out, cx, MESSAGE("value {}: {}", value->name, result->type));
        if (put_known_value(&contents, &unbound, result))
            put_message(out, cx, MESSAGE(" = {}", buffer_str(&contents)));
        if (first->next && result->scope) {
            put_scope(&scope, result->scope);
            put_message(out, cx, MESSAGE("  in {}", buffer_str(&scope)));
        }
        put_char(out, '\n');
    }
    put_remarks(out, cx, value_remarks(out->arena, analysis, value));
}

// Users' text stands only in code blocks, and starts no line, so none of it is read as Markdown.
void write_hover(Buffer *out, const Analysis *analysis, Subject subject) {
    const Infer *cx = analysis->cx;
    const OpResult *op = subject.op ? &analysis->ops[subject.op->id] : NULL;
    put_text(out, "```text\n");
    if (subject.value)
        put_value_lines(out, analysis, subject.value->value);
    Values results = subject.op && !subject.value ? subject.op->outputs : (Values){0};
    for (int i = 0; i < results.count && i < MOST_RESULTS_SHOWN; i++)
        if (results.items[i])
            put_value_lines(out, analysis, results.items[i]);
    if (op && op->op) {
        put_message(out, cx, MESSAGE("op {}\n  safe to speculate: ", op->op->kind->name));
        put_verdict_text(out, cx->dims, op->verdict);
        put_char(out, '\n');
        put_remarks(out, cx, op_remarks(out->arena, analysis, op->op));
    }
    put_text(out, "```");
}

// Hints

static bool tells_more(const Value *value, const Type *type) {
    const Type *written = value->written;
    if (!written || type->kind != TYPE_TENSOR || written->kind != TYPE_TENSOR)
        return false;
    for (int axis = 0; axis < type->shape.rank; axis++)
        if (dim_is_known(type->shape.dims[axis]) && !dim_is_known(shape_dim(written->shape, axis)))
            return true;
    return false;
}

static void put_hint(Buffer *out, const Analysis *analysis, const ValueResult *first) {
    array_each (shown, &analysis->shown_passes) {
        if (shown->pass->put_hint)
            shown->pass->put_hint(out, shown->result, first->value);
        if (out->size)
            return;
    }
    bool is_wanted = false;
    for (const ValueResult *result = first; result; result = result->next)
        is_wanted |= tells_more(first->value, result->type);
    int shown = 0;
    for (const ValueResult *result = first; is_wanted && result; result = result->next) {
        put_text(out, shown ? " | " : "");
        if (shown++ == 2) {
            put_text(out, "...");
            break;
        }
        put_message(out, analysis->cx, MESSAGE("{}", result->type->shape));
    }
}

Hints find_hints(Arena *arena, const Analysis *analysis, ShapedRange range) {
    Hints hints = {0};
    for (uint32_t id = 0; id < analysis->graph->value_count; id++) {
        const Value *value = analysis->values[id].value;
        if (!value || value->span.end == value->span.begin || value->span.end < range.begin ||
            value->span.end > range.end)
            continue;
        Buffer text = {arena};
        put_hint(&text, analysis, &analysis->values[id]);
        if (text.size)
            array_push(arena, &hints, (ShapedHint){value->span.end, {text.data, text.size}});
    }
    return hints;
}
