// One strict pass over the syntax, then quick walks that trust it.
#include "rpc/json.h"

#include <cjson/cJSON.h>
#include <ctype.h>

enum { MAX_DEPTH = CJSON_NESTING_LIMIT };

typedef struct Cursor {
    const char *at, *end;
    bool too_deep;
} Cursor;

static int peek(const Cursor *in) {
    return in->at < in->end ? (unsigned char)*in->at : -1;
}

static bool take(Cursor *in, char c) {
    bool found = peek(in) == c;
    in->at += found;
    return found;
}

static bool take_word(Cursor *in, const char *word) {
    size_t size = strlen(word);
    bool found = (size_t)(in->end - in->at) >= size && memcmp(in->at, word, size) == 0;
    in->at += found ? size : 0;
    return found;
}

static void skip_space(Cursor *in) {
    for (int c; (c = peek(in)) == ' ' || c == '\n' || c == '\t' || c == '\r';)
        in->at++;
}

static bool take_mark(Cursor *in, char c) {
    skip_space(in);
    return take(in, c);
}

static bool skip_digits(Cursor *in) {
    const char *start = in->at;
    while (isdigit(peek(in)))
        in->at++;
    return in->at > start;
}

static bool skip_number(Cursor *in) {
    take(in, '-');
    if (!take(in, '0') && !skip_digits(in))
        return false;
    if (take(in, '.') && !skip_digits(in))
        return false;
    if (!take(in, 'e') && !take(in, 'E'))
        return true;
    if (!take(in, '+'))
        take(in, '-');
    return skip_digits(in);
}

static bool skip_escape(Cursor *in) {
    if (!take(in, 'u'))
        return peek(in) > 0 && strchr("\"\\/bfnrt", *in->at++);
    for (int i = 0; i < 4; i++, in->at++) {
        if (!isxdigit(peek(in)))
            return false;
    }
    return true;
}

static bool skip_string(Cursor *in) {
    if (!take_mark(in, '"'))
        return false;
    do {
        const char *at = in->at;
        while (at < in->end && (unsigned char)*at >= ' ' && *at != '"' && *at != '\\')
            at++;
        in->at = at;
        if (take(in, '"'))
            return true;
    } while (take(in, '\\') && skip_escape(in));
    return false;
}

static bool skip_value(Cursor *in, int depth) {
    skip_space(in);
    int first = peek(in);
    if (first == '"')
        return skip_string(in);
    if (first != '[' && first != '{')
        return take_word(in, "true") || take_word(in, "false") || take_word(in, "null") ||
               skip_number(in);
    if ((in->too_deep = depth == MAX_DEPTH))
        return false;

    char last = first == '[' ? ']' : '}';
    in->at++;
    if (take_mark(in, last))
        return true;
    do {
        if (first == '{' && !(skip_string(in) && take_mark(in, ':')))
            return false;
        if (!skip_value(in, depth + 1))
            return false;
    } while (take_mark(in, ','));
    return take(in, last);
}

bool json_check(ShapedBytes text, ShapedBytes *value, Problem *problem) {
    Cursor in = {text.data, text.data + text.size};
    take_word(&in, "\xEF\xBB\xBF");
    skip_space(&in);
    const char *start = in.at;
    if (skip_value(&in, 0)) {
        *value = (ShapedBytes){start, (size_t)(in.at - start)};
        skip_space(&in);
        if (in.at == in.end)
            return true;
    }
    if (in.too_deep)
        return problem_set(problem, FAULT_LIMIT, "the JSON is nested deeper than the limit of %d",
                           MAX_DEPTH);
    return problem_set(problem, FAULT_BAD_JSON, "the body is not JSON: %s at byte %td",
                       in.at == in.end ? "it ends early," : "unexpected text", in.at - text.data);
}

// From an opening quote to the closing one, which has an even number of backslashes before it.
static const char *closing_quote(const char *at, const char *end) {
    for (size_t slashes = 1; slashes % 2;) {
        at = memchr(at + 1, '"', (size_t)(end - at - 1));
        for (slashes = 0; *(at - slashes - 1) == '\\';)
            slashes++;
    }
    return at;
}

// In text that has been checked, counting brackets is enough.
static void skip_checked_container(Cursor *in) {
    const char *at = in->at;
    for (size_t depth = 0; depth || at == in->at; at++) {
        if (*at == '"')
            at = closing_quote(at, in->end);
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    in->at = at;
}

static ShapedBytes take_value(Cursor *in) {
    skip_space(in);
    const char *start = in->at;
    if (peek(in) == '"')
        in->at = closing_quote(start, in->end) + 1;
    else if (peek(in) == '[' || peek(in) == '{')
        skip_checked_container(in);
    else
        skip_value(in, 0);
    return (ShapedBytes){start, (size_t)(in->at - start)};
}

bool json_next(ShapedBytes *rest, ShapedBytes *key, ShapedBytes *value) {
    Cursor in = {rest->data, rest->data + rest->size};
    if (!take_mark(&in, ',') && !take(&in, '[') && !take(&in, '{'))
        return false;
    if (take_mark(&in, ']') || take(&in, '}'))
        return false;
    if (key) {
        ShapedBytes quoted = take_value(&in);
        *key = (ShapedBytes){quoted.data + 1, quoted.size - 2};
        take_mark(&in, ':');
    }
    *value = take_value(&in);
    *rest = (ShapedBytes){in.at, (size_t)(in.end - in.at)};
    return true;
}

// cJSON would silently end the string there.
static bool has_escaped_nul(ShapedBytes string) {
    for (Cursor in = {string.data, string.data + string.size}; in.at < in.end; in.at++) {
        if (take(&in, '\\') && take_word(&in, "u0000"))
            return true;
    }
    return false;
}

bool json_add_string(Bytes *out, ShapedBytes string) {
    if (!memchr(string.data, '\\', string.size)) {
        bytes_add(out, string.data + 1, string.size - 2);
        return true;
    }
    cJSON *parsed =
        has_escaped_nul(string) ? NULL : cJSON_ParseWithLength(string.data, string.size);
    if (!parsed)
        return false;
    bytes_add_text(out, parsed->valuestring);
    cJSON_Delete(parsed);
    return true;
}
