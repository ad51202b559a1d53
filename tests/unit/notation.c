// Turns the short notation of analyze_ops into a JSON graph.
#include "check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum Part { PART_OPSETS, PART_INPUTS, PART_CONSTANTS, PART_OPS, PART_COUNT } Part;

// Cuts `*rest` at the first of `marks` outside brackets and quotes, and returns what was before.
static char *cut(char **rest, const char *marks) {
    char *begin = *rest + strspn(*rest, " \n"), *end = begin;
    bool is_quoted = false;
    for (int depth = 0; *end && (depth || is_quoted || !strchr(marks, *end)); end++) {
        is_quoted ^= *end == '\'';
        depth += is_quoted ? 0 : (strchr("([{", *end) != NULL) - (strchr(")]}", *end) != NULL);
    }
    *rest = *end ? end + 1 : end;
    while (end > begin && end[-1] == ' ')
        end--;
    *end = '\0';
    return begin;
}

static void put_items(FILE *out, char *items, bool are_sizes) {
    for (const char *comma = "["; *items || *comma == '['; comma = ",") {
        const char *item = cut(&items, ",");
        bool is_bare = !*item || (are_sizes && strspn(item, "0123456789") == strlen(item));
        if (strcmp(item, are_sizes ? "?" : "_") == 0)
            fprintf(out, "%s%s", comma, are_sizes ? "null" : "''");
        else
            fprintf(out, is_bare ? "%s%s" : "%s'%s'", comma, item);
    }
    fputs("]", out);
}

// An integer that a double cannot hold is written as a string.
static void put_content(FILE *out, const char *content) {
    while (*content) {
        size_t digits = strspn(content, "-0123456789");
        size_t size = digits ? digits : 1;
        fprintf(out, digits > 15 && content[-1] != '.' ? "'%.*s'" : "%.*s", (int)size, content);
        content += size;
    }
}

static void put_value(FILE *out, char *statement) {
    fprintf(out, "{'name':'%s'", cut(&statement, ":"));
    fprintf(out, ",'dtype':'%s','shape':", cut(&statement, "["));
    char *sizes = cut(&statement, "]");
    if (strcmp(sizes, "*") == 0)
        fputs("null", out);
    else
        put_items(out, sizes, true);
    cut(&statement, "=");
    if (*statement) {
        fputs(",'value':", out);
        put_content(out, statement);
    }
    fputs("}", out);
}

static void put_op(FILE *out, char *statement) {
    fputs("{'outputs':", out);
    put_items(out, cut(&statement, "="), false);
    const char *kind = cut(&statement, "(");
    fprintf(out, ",'op':'%s%s','inputs':", strchr(kind, '.') ? "" : "onnx.", kind);
    put_items(out, cut(&statement, ")"), false);
    if (strchr(statement, '{'))
        fprintf(out, ",'attrs':%s", statement);
    fputs("}", out);
}

static Part part_of(const char *statement) {
    if (strncmp(statement, "opset ", 6) == 0)
        return PART_OPSETS;
    if (statement[strcspn(statement, ":=")] == '=')
        return PART_OPS;
    return strstr(statement, "] =") ? PART_CONSTANTS : PART_INPUTS;
}

static void put_part(FILE *out, const char *ops, Part part) {
    char *copy = strdup(ops), *rest = copy;
    for (const char *comma = ""; *rest;) {
        char *statement = cut(&rest, ";");
        if (!*statement || part_of(statement) != part)
            continue;
        fputs(comma, out);
        comma = ",";
        if (part == PART_OPSETS)
            fprintf(out, "'onnx':%s", statement + 6);
        else
            (part == PART_OPS ? put_op : put_value)(out, statement);
    }
    free(copy);
}

const cJSON *analyze_ops(const char *ops, const char *options) {
    static const char *const openings[] = {"{'opsets':{", "},'inputs':[", "],'constants':[",
                                           "],'ops':["};
    char *json = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&json, &size);
    for (Part part = 0; part < PART_COUNT; part++) {
        fputs(openings[part], out);
        put_part(out, ops, part);
    }
    fputs("],'outputs':[]}", out);
    fclose(out);
    const cJSON *answer = analyze_json(json, options);
    free(json);
    return answer;
}
