#include "infer/pass.h"

const OpRule *pass_rule(const Analysis *analysis, const Op *op, const Dialect *dialect) {
    const KindRule *kind = &analysis->rules[op->kind->id];
    const OpRule *rule = kind->rule;
    if (!rule || kind->dialect != dialect || op->is_broken || op->inputs.count < rule->inputs.min ||
        op->inputs.count > rule->inputs.max)
        return NULL;
    for (int i = 0; i < rule->inputs.min; i++)
        if (!op->inputs.items[i])
            return NULL;
    return rule;
}

const Type *pass_declared_type(Infer *cx, const Value *value) {
    const Type *type = value ? value->written : NULL;
    if (value && !type)
        type = pass_analysis(cx)->values[value->id].type;
    return type ? type : cx->types->unknown;
}

Str message_str(const Infer *cx, Message message) {
    Buffer out = {cx->arena};
    put_message(&out, cx, message);
    return buffer_str(&out);
}

Str op_mention(const Infer *cx, const Op *op) {
    Str label = op_label(op), kind = op->kind->name;
    size_t line = op->span.line;
    if (str_equal(label, kind))
        return line ? format_text(cx, "{} (line {})", kind, line) : kind;
    return line ? format_text(cx, "`{}` ({}, line {})", label, kind, line)
                : format_text(cx, "`{}` ({})", label, kind);
}

void report_invalid_type(Infer *cx, const ValueSite *site, Str problem) {
    Analysis *analysis = pass_analysis(cx);
    size_t count = analysis->diagnostics.count;
    pass_at_op(cx, site->owner);
    if (site->owner) {
        invalid_op(cx, "gives `{}` an invalid type: it {}", site->value->name, problem);
        return;
    }
    invalid_op(cx, "`{}` has an invalid type: it {}", site->value->name, problem);
    if (analysis->diagnostics.count > count)
        analysis->diagnostics.items[count].span = site->value->span;
}

// Groups

typedef struct Borders {
    Arena *arena;
    const UseDef *use_def;
    Sets sets;
    const Group **taken_by; // by value id: the last group that it is an input of
} Borders;

static bool is_beside(const Borders *borders, const Op *op, const Op *other) {
    return other && sets_find(borders->sets, other->id) == sets_find(borders->sets, op->id);
}

static bool is_used_outside(const Borders *borders, const Value *result) {
    value_each_use (use, borders->use_def, result) {
        if (use->is_output || !is_beside(borders, result->op, use->op))
            return true;
    }
    return false;
}

static void add_borders(const Borders *borders, Group *group, const Op *op) {
    for (int i = 0; i < op->inputs.count; i++) {
        const Value *input = op->inputs.items[i];
        if (input && !is_beside(borders, op, input->op) && borders->taken_by[input->id] != group) {
            borders->taken_by[input->id] = group;
            array_push(borders->arena, &group->inputs, input);
        }
    }
    for (int i = 0; i < op->outputs.count; i++)
        if (op->outputs.items[i] && is_used_outside(borders, op->outputs.items[i]))
            array_push(borders->arena, &group->outputs, op->outputs.items[i]);
}

Groups collect_groups(Infer *cx, const UseDef *use_def, Sets sets, const bool *is_member) {
    answer_list(cx, "groups");
    Groups groups = {0};
    size_t *numbers = arena_array(cx->arena, size_t, cx->graph->op_count); // from 1, by set
    array_each (op, &use_def->ops) {
        if (!is_member[(*op)->id])
            continue;
        size_t *number = &numbers[sets_find(sets, (*op)->id)];
        if (!*number) {
            array_push(cx->arena, &groups, (Group){0});
            *number = groups.count;
        }
        array_push(cx->arena, &groups.items[*number - 1].ops, *op);
    }

    Borders borders = {cx->arena, use_def, sets,
                       arena_array(cx->arena, const Group *, cx->graph->value_count)};
    array_each (group, &groups) {
        array_each (op, &group->ops) {
            add_borders(&borders, group, *op);
        }
    }
    return groups;
}

static void put_name(Buffer *json, Buffer *text, Str name, bool is_first) {
    put_text(json, is_first ? "" : ",");
    put_json_string(json, name);
    put_text(text, is_first ? "" : ", ");
    put_printable(text, name);
}

static void put_values(Buffer *json, Buffer *text, const ValueList *values) {
    array_each (value, values) {
        put_name(json, text, (*value)->name, value == values->items);
    }
    put_text(text, values->count ? "" : "nothing");
}

static void put_lines(Buffer *json, const Group *group) {
    put_text(json, ",\"lines\":[");
    array_each (op, &group->ops) {
        put_text(json, op == group->ops.items ? "" : ",");
        put_int(json, (*op)->span.line);
    }
    put_char(json, ']');
}

void attach_group(Infer *cx, const char *kind, const Group *group, Str members, Str remark) {
    Buffer json = {cx->arena}, text = {cx->arena};
    put_text(&json, "{\"kind\":");
    put_json_string(&json, str_of(kind));
    if (cx->graph->format == SHAPED_FORMAT_MLIR)
        put_lines(&json, group);

    put_text(&json, ",\"ops\":[");
    put_text(&text, kind);
    put_text(&text, ": ");
    array_each (op, &group->ops) {
        put_name(&json, &text, op_label(*op), op == group->ops.items);
    }
    put_text(&json, "],\"inputs\":[");
    put_text(&text, "; takes ");
    put_values(&json, &text, &group->inputs);
    put_text(&json, "],\"outputs\":[");
    put_text(&text, "; gives ");
    put_values(&json, &text, &group->outputs);

    put_text(&json, "],");
    put_str(&json, members);
    put_char(&json, '}');
    put_text(&text, "; ");
    put_str(&text, remark);
    attach_to_list(cx, "groups", buffer_str(&json), buffer_str(&text));
}
