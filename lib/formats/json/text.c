#include "formats/json/text.h"

#include "formats/json/syntax.h"

#include <stdarg.h>
#include <stdio.h>

static _Noreturn void refuse_text(Budget *budget, Str text, JsonMistake mistake) {
    budget->error_place = (ShapedBytes){text.data + mistake.offset, 0};
    if (mistake.is_too_deep)
        give_up(budget, SHAPED_LIMIT, "the JSON is nested deeper than the limit of %d",
                CJSON_NESTING_LIMIT);
    TextPosition position = str_position(text, mistake.offset);
    give_up(budget, SHAPED_UNREADABLE, "invalid JSON at line %zu, column %zu: %s", position.line,
            position.column, mistake.why);
}

JsonDocument json_parse(Arena *arena, Str text) {
    if (text.size > UINT32_MAX)
        give_up(arena->budget, SHAPED_LIMIT, "the JSON text is past the size limit of 4 GiB");
    ShapedBytes value;
    JsonMistake mistake;
    const cJSON *root =
        json_read_tree(arena, (ShapedBytes){text.data, text.size}, &value, &mistake);
    if (!root)
        refuse_text(arena->budget, text, mistake);
    return (JsonDocument){arena, root, value};
}

ShapedBytes json_node_text(const JsonDocument *document, const cJSON *node) {
    size_t offset = (uint32_t)node->valueint - (uint32_t)document->root->valueint;
    return json_first_value(
        (ShapedBytes){document->text.data + offset, document->text.size - offset});
}

static bool put_path(Buffer *out, const cJSON *from, const cJSON *node) {
    size_t start = out->size;
    int64_t index = 0;
    for (const cJSON *child = from->child; child; child = child->next, out->size = start) {
        if (child->string) {
            put_text(out, start ? "." : "");
            put_text(out, child->string);
        } else {
            put_char(out, '[');
            put_int(out, index++);
            put_char(out, ']');
        }
        if (child == node || put_path(out, child, node))
            return true;
    }
    return false;
}

Str json_path(const JsonDocument *document, const cJSON *node) {
    Buffer path = {document->arena};
    return put_path(&path, document->root, node) ? buffer_str(&path) : str_of("the top level");
}

void json_refuse(const JsonDocument *document, const cJSON *node, const char *format, ...) {
    Budget *budget = document->arena->budget;
    char why[sizeof budget->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    Str path = json_path(document, node);
    budget->error_place = json_node_text(document, node);
    if (node == document->root)
        budget->error_place.size = 0; // marking the whole text would point at nothing
    give_up(budget, SHAPED_UNREADABLE, "%.*s: %s", STR_ARGS(path), why);
}

void put_json(Buffer *out, const cJSON *node) {
    if (json_is_small_integer(node)) {
        put_int(out, (int64_t)node->valuedouble);
    } else if (cJSON_IsNumber(node)) {
        put_str(out, json_number_text(node));
    } else if (cJSON_IsString(node)) {
        put_json_string(out, str_of(node->valuestring));
    } else if (cJSON_IsArray(node) || cJSON_IsObject(node)) {
        put_char(out, cJSON_IsArray(node) ? '[' : '{');
        for (const cJSON *child = node->child; child; child = child->next) {
            if (child->string) {
                put_json_string(out, str_of(child->string));
                put_text(out, ": ");
            }
            put_json(out, child);
            put_text(out, child->next ? ", " : "");
        }
        put_char(out, cJSON_IsArray(node) ? ']' : '}');
    } else {
        put_text(out, cJSON_IsNull(node) ? "null" : cJSON_IsTrue(node) ? "true" : "false");
    }
}
