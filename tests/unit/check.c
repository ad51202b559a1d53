#include "check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 32 };

// The last analysis and the last description stay until the next, and are freed at exit.
static Shaped *shaped;
static cJSON *last_answer;
static char *last_text;
static size_t last_text_size;

__attribute__((destructor)) static void free_last(void) {
    shaped_free(shaped);
    cJSON_Delete(last_answer);
    free(last_text);
}

static FILE *begin_text(void) {
    free(last_text);
    last_text = NULL;
    return open_memstream(&last_text, &last_text_size);
}

static const char *end_text(FILE *out) {
    fclose(out);
    return last_text;
}

static char *replaced(const char *text, char from, char to) {
    char *copy = strdup(text);
    for (char *c = strchr(copy, from); c; c = strchr(c + 1, from))
        *c = to;
    return copy;
}

static ShapedStatus run(ShapedFormat format, const void *bytes, size_t size, const char *options) {
    ShapedOption items[MOST_OPTIONS];
    size_t count = 0;
    char *copy = strdup(options ? options : ""), *rest = NULL;
    for (char *name = strtok_r(copy, ";", &rest); name && count < MOST_OPTIONS;
         name = strtok_r(NULL, ";", &rest)) {
        char *equals = strchr(name, '=');
        if (equals)
            *equals = '\0';
        items[count++] = (ShapedOption){name + strspn(name, " "), equals ? equals + 1 : NULL};
    }
    shaped = shaped ? shaped : shaped_new(NULL);
    ShapedStatus status = shaped_analyze(shaped, &(ShapedSource){{bytes, size}, format},
                                         &(ShapedOptions){items, count});
    free(copy);
    return status;
}

const cJSON *analyze_bytes(ShapedFormat format, const void *bytes, size_t size,
                           const char *options) {
    ShapedBytes text = {0};
    if (run(format, bytes, size, options) != SHAPED_OK ||
        shaped_write_answer(shaped, &text) != SHAPED_OK)
        fail_msg("no answer: %s", shaped_error(shaped));
    cJSON_Delete(last_answer);
    last_answer = cJSON_ParseWithLength(text.data, text.size);
    assert_non_null(last_answer);
    return last_answer;
}

const cJSON *analyze_json(const char *graph, const char *options) {
    char *json = replaced(graph, '\'', '"');
    const cJSON *answer = analyze_bytes(SHAPED_FORMAT_JSON, json, strlen(json), options);
    free(json);
    return answer;
}

const cJSON *analyze_mlir(const char *text, const char *options) {
    return analyze_bytes(SHAPED_FORMAT_MLIR, text, strlen(text), options);
}

const cJSON *analyze_file(const char *path, const char *options) {
    char whole[4096];
    snprintf(whole, sizeof whole, "%s/%s", PROJECT_ROOT, path);
    FILE *file = fopen(whole, "rb"), *out = begin_text();
    assert_non_null(file);
    for (int c; (c = getc(file)) != EOF;)
        putc(c, out);
    fclose(file);
    const char *bytes = end_text(out);
    ShapedFormat format = strstr(path, ".json")   ? SHAPED_FORMAT_JSON
                          : strstr(path, ".onnx") ? SHAPED_FORMAT_ONNX
                                                  : SHAPED_FORMAT_MLIR;
    return analyze_bytes(format, bytes, last_text_size, options);
}

const char *refusal(ShapedFormat format, const char *text, const char *options,
                    ShapedStatus status) {
    char *source = format == SHAPED_FORMAT_JSON ? replaced(text, '\'', '"') : strdup(text);
    ShapedStatus got = run(format, source, strlen(source), options);
    free(source);
    assert_int_equal(got, status);
    return shaped_error(shaped);
}

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const char *string_member(const cJSON *object, const char *key, const char *absent) {
    const char *text = cJSON_GetStringValue(member(object, key));
    return text ? text : absent;
}

const cJSON *find_entry(const cJSON *answer, const char *list, const char *key, const char *value) {
    const cJSON *entry;
    cJSON_ArrayForEach (entry, member(answer, list)) {
        if (member(entry, key) && strcmp(string_member(entry, key, ""), value) == 0)
            return entry;
    }
    return NULL;
}

const char *type_of(const cJSON *answer, const char *value) {
    const cJSON *entry = find_entry(answer, "values", "name", value),
                *shape = member(entry, "shape"), *dim;
    if (!entry || member(entry, "type"))
        return string_member(entry, "type", "(no such value)");
    FILE *out = begin_text();
    fprintf(out, "%s[%s", string_member(entry, "dtype", "?"), cJSON_IsArray(shape) ? "" : "*");
    cJSON_ArrayForEach (dim, shape) {
        fputs(dim == shape->child ? "" : ", ", out);
        if (cJSON_IsNumber(dim))
            fprintf(out, "%.0f", dim->valuedouble);
        else
            fputs(cJSON_IsString(dim) ? dim->valuestring : "?", out);
    }
    fputs("]", out);
    return end_text(out);
}

const char *verdict_of(const cJSON *answer, const char *op) {
    const cJSON *speculation = member(find_entry(answer, "ops", "name", op), "speculation");
    FILE *out = begin_text();
    fputs(string_member(speculation, "verdict", "(no such op)"), out);
    if (member(speculation, "when"))
        fprintf(out, " %s", string_member(speculation, "when", ""));
    return end_text(out);
}

const char *conditions_of(const cJSON *answer, const char *list) {
    FILE *out = begin_text();
    const cJSON *entry;
    cJSON_ArrayForEach (entry, member(answer, list))
        fprintf(out, "%s%s", string_member(entry, "condition", ""), entry->next ? "; " : "");
    return end_text(out);
}

const char *diagnostics_of(const cJSON *answer) {
    FILE *out = begin_text();
    const cJSON *entry;
    cJSON_ArrayForEach (entry, member(answer, "diagnostics"))
        fprintf(out, "%s[%s]%s%s%s", string_member(entry, "severity", ""),
                string_member(entry, "code", ""), member(entry, "op") ? " " : "",
                string_member(entry, "op", ""), entry->next ? "; " : "");
    return end_text(out);
}

const char *member_of(const cJSON *entry, const char *key) {
    if (!member(entry, key))
        return "";
    char *json = cJSON_PrintUnformatted(member(entry, key));
    free(last_text);
    last_text = replaced(json, '"', '\'');
    cJSON_free(json);
    return last_text;
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

int64_t random_between(uint64_t *state, int64_t min, int64_t max) {
    uint64_t mixed = *state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return min + (int64_t)((mixed ^ mixed >> 31) % (uint64_t)(max - min + 1));
}
