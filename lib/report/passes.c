#include "report/passes.h"

#include "report/answer.h"

#include <assert.h>

// JSON

typedef struct SharedText {
    size_t begin, size;
} SharedText;

static void put_key(const JsonRecord *json, const char *key) {
    Buffer *out = json->out;
    bool is_first = json->depth && strchr("[{", out->data[out->size - 1]);
    if (!is_first)
        put_char(out, ',');
    if (key) {
        put_json_string(out, str_of(key));
        put_char(out, ':');
    }
}

static bool open_nested(JsonRecord *json, const char *brackets, const void *identity) {
    Buffer *out = json->out;
    void **slot = identity ? map_slot_copying(out->arena, &json->shared, KEY_OF(identity)) : NULL;
    const SharedText *earlier = slot ? *slot : NULL;
    if (earlier) {
        char *to = buffer_reserve(out, earlier->size);
        memcpy(to, out->data + earlier->begin, earlier->size);
        out->size += earlier->size;
        return false;
    }
    if (slot)
        *slot = arena_copy(out->arena, &(SharedText){out->size}, sizeof(SharedText));
    assert(json->depth < DEEPEST_RECORD);
    json->open[json->depth].closer = brackets[1];
    json->open[json->depth++].shared = slot ? *slot : NULL;
    put_char(out, brackets[0]);
    return true;
}

static void close_nested(JsonRecord *json) {
    SharedText *shared = json->open[--json->depth].shared;
    put_char(json->out, json->open[json->depth].closer);
    if (shared)
        shared->size = json->out->size - shared->begin;
}

static bool add_field(Record *record, const Field *field) {
    JsonRecord *json = (JsonRecord *)record;
    Buffer *out = json->out;
    if (field->kind != FIELD_CLOSE)
        put_key(json, field->key);
    switch (field->kind) {
    case FIELD_NULL:
        put_text(out, "null");
        break;
    case FIELD_BOOL:
        put_text(out, field->number ? "true" : "false");
        break;
    case FIELD_INT:
        put_json_int(out, field->number);
        break;
    case FIELD_DIM:
        put_dim_json(out, json->analysis->cx->dims, field->number);
        break;
    case FIELD_COND:
        put_condition(out, json->analysis->cx->dims, field->number);
        break;
    case FIELD_TEXT:
        put_json_string(out, field->text);
        break;
    case FIELD_OPEN_LIST:
        return open_nested(json, "[]", NULL);
    case FIELD_OPEN_OBJECT:
        return open_nested(json, "{}", field->identity);
    case FIELD_CLOSE:
        close_nested(json);
        break;
    }
    return true;
}

void json_record_start(JsonRecord *json, Buffer *out, const Analysis *analysis) {
    *json = (JsonRecord){{out->arena, add_field}, out, analysis};
}

void write_value_members(JsonRecord *json, const Value *value) {
    array_each (shown, &json->analysis->shown_passes) {
        if (shown->pass->record_value)
            shown->pass->record_value(&json->record, shown->result, value);
    }
}

void write_op_members(JsonRecord *json, const Op *op) {
    array_each (shown, &json->analysis->shown_passes) {
        if (shown->pass->record_op)
            shown->pass->record_op(&json->record, shown->result, op);
    }
}

void write_output_members(JsonRecord *json, int output) {
    array_each (shown, &json->analysis->shown_passes) {
        if (shown->pass->record_output)
            shown->pass->record_output(&json->record, shown->result, output);
    }
}

void write_symbol_members(JsonRecord *json, int symbol) {
    array_each (shown, &json->analysis->shown_passes) {
        if (shown->pass->record_symbol)
            shown->pass->record_symbol(&json->record, shown->result, symbol);
    }
}

static void record_names(Record *out, const char *key, const ValueList *values) {
    record_open_list(out, key);
    array_each (value, values) {
        record_text(out, NULL, (*value)->name);
    }
    record_close(out);
}

static void record_group(Record *out, const Group *group) {
    record_open_object(out, NULL);
    record_text(out, "kind", str_of(group->kind->name));
    if (group->ops.items[0]->span.line) {
        record_open_list(out, "lines");
        array_each (op, &group->ops) {
            record_int(out, NULL, (*op)->span.line);
        }
        record_close(out);
    }
    record_open_list(out, "ops");
    array_each (op, &group->ops) {
        record_text(out, NULL, op_label(*op));
    }
    record_close(out);
    record_names(out, "inputs", &group->inputs);
    record_names(out, "outputs", &group->outputs);
    group->kind->record(out, group);
    record_close(out);
}

void write_answer_members(JsonRecord *json) {
    const Analysis *analysis = json->analysis;
    array_each (shown, &analysis->shown_passes) {
        if (shown->pass->record_answer)
            shown->pass->record_answer(&json->record, shown->result);
    }
    if (!analysis->has_groups)
        return;
    record_open_list(&json->record, "groups");
    array_each (group, &analysis->groups) {
        record_group(&json->record, *group);
    }
    record_close(&json->record);
}

// For people

Str value_remarks(Arena *arena, const Analysis *analysis, const Value *value) {
    Buffer lines = {arena};
    array_each (shown, &analysis->shown_passes) {
        if (shown->pass->remark_on_value)
            shown->pass->remark_on_value(&lines, shown->result, value);
    }
    return (Str){lines.data, lines.size};
}

Str op_remarks(Arena *arena, const Analysis *analysis, const Op *op) {
    Buffer lines = {arena};
    array_each (shown, &analysis->shown_passes) {
        if (shown->pass->remark_on_op)
            shown->pass->remark_on_op(&lines, shown->result, op);
    }
    return (Str){lines.data, lines.size};
}

static void put_names(Buffer *out, const ValueList *values) {
    array_each (value, values) {
        put_text(out, value == values->items ? "" : ", ");
        put_printable(out, (*value)->name);
    }
    put_text(out, values->count ? "" : "nothing");
}

static void put_group_line(Buffer *out, const Infer *cx, const Group *group) {
    put_text(out, group->kind->name);
    array_each (op, &group->ops) {
        put_text(out, op == group->ops.items ? ": " : ", ");
        put_printable(out, op_label(*op));
    }
    put_text(out, "; takes ");
    put_names(out, &group->inputs);
    put_text(out, "; gives ");
    put_names(out, &group->outputs);
    put_text(out, "; ");
    group->kind->remark(out, cx, group);
    put_char(out, '\n');
}

Str group_lines(Arena *arena, const Analysis *analysis) {
    Buffer lines = {arena};
    array_each (group, &analysis->groups) {
        put_group_line(&lines, analysis->cx, *group);
    }
    return (Str){lines.data, lines.size};
}

bool take_line(Str *lines, Str *line) {
    if (!lines->size)
        return false;
    const char *newline = memchr(lines->data, '\n', lines->size);
    size_t size = newline ? (size_t)(newline - lines->data) : lines->size;
    *line = str_slice(*lines, 0, size);
    *lines = str_slice(*lines, size + (newline != NULL), lines->size);
    return true;
}
