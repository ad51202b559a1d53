#include "hlo_text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TEXT = 1 << 14 };

// The length of the element type that `text` starts with, if a shape follows; else 0.
static size_t dtype_length(const char *text) {
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789<>");
    bool is_dtype =
        strchr("fiuc", text[0]) && length > 1 && text[length] == '[' && text[length - 1] != '<';
    return is_dtype ? length : 0;
}

static void expand(const char *text, FILE *out) {
    for (const char *next = text; *next; next++) {
        bool starts_word = next == text || !(isalnum((unsigned char)next[-1]) || next[-1] == '%');
        size_t length = starts_word ? dtype_length(next) : 0;
        if (!length) {
            fputc(*next == ';' ? '\n' : *next, out);
            continue;
        }
        const char *dtype = next;
        fputs("tensor<", out);
        for (next += length + 1; *next != ']'; next++)
            if (*next != ' ')
                fputc(*next == ',' ? 'x' : *next, out);
        fprintf(out, "%s%.*s>", next[-1] == '[' ? "" : "x", (int)length, dtype);
    }
}

const cJSON *analyze_main(const char *arguments, const char *body, const char *more,
                          const char *options) {
    static char text[MOST_TEXT];
    const char *parts[] = {"func.func @main(", arguments, ") {;", body, ";return;};", more};
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_non_null(out);
    for (size_t i = 0; i < sizeof parts / sizeof *parts && parts[i]; i++)
        expand(parts[i], out);
    assert_int_equal(fclose(out), 0);
    return analyze_mlir(text, options);
}

const char *error_on_result(const cJSON *answer) {
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(answer, "diagnostics")), 1);
    const cJSON *error = find_entry(answer, "diagnostics", "op", "%r");
    assert_non_null(error);
    return cJSON_GetStringValue(cJSON_GetObjectItem(error, "message"));
}
