// Moving through MLIR text: spaces, comments, words, strings, brackets, lines, and failing.
#include "formats/mlir/parser.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    PUNCT = CHAR_WORD | CHAR_NAME,
    DIGIT = CHAR_DIGIT | PUNCT,
    ALPHA = CHAR_LETTER | PUNCT,
    DEEPEST_BRACKETS = 1024,
};

#define FIVE(class) class, class, class, class, class
#define ALPHABET ALPHA, FIVE(ALPHA), FIVE(ALPHA), FIVE(ALPHA), FIVE(ALPHA), FIVE(ALPHA)

// clang-format off
const unsigned char mlir_char_classes[256] = {
    ['$'] = PUNCT, ['-'] = CHAR_NAME, ['.'] = PUNCT, ['0'] = FIVE(DIGIT), FIVE(DIGIT),
    ['A'] = ALPHABET, ['_'] = ALPHA, ['a'] = ALPHABET,
};
// clang-format on

const char *scan_line_end(const MlirParser *parser, const char *at) {
    const char *end = at < parser->end ? memchr(at, '\n', (size_t)(parser->end - at)) : NULL;
    return end ? end : parser->end;
}

void scan_space(MlirParser *parser, const char *at) {
    const char *end = parser->end;
    while (at < end) {
        char c = *at;
        if (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\0') {
            at++;
            while (end - at >= 2 && memcmp(at, "  ", 2) == 0) // indentation
                at += 2;
        } else if (c == '/' && scan_char_at(parser, at + 1) == '/') {
            while (at < end && *at != '\n' && *at != '\r')
                at++;
        } else {
            break;
        }
    }
    parser->cursor.at = at;
    parser->cursor.next = scan_char_at(parser, at);
}

void scan_find_line(MlirParser *parser, const char *at) {
    while (at < parser->line_begin) {
        parser->line--;
        parser->line_end = --parser->line_begin;
        while (parser->line_begin > parser->begin && parser->line_begin[-1] != '\n')
            parser->line_begin--;
        budget_spend(parser->arena->budget, (size_t)(parser->line_end - parser->line_begin) / 16);
    }
    while (at > parser->line_end) {
        parser->line++;
        parser->line_begin = parser->line_end + 1;
        parser->line_end = scan_line_end(parser, parser->line_begin);
    }
}

void mlir_fail(MlirParser *parser, const char *expected) {
    parser->failure = (Failure){parser->cursor.at, expected};
    longjmp(*parser->escape, 1);
}

void scan_fail_without(MlirParser *parser, Str text) {
    mlir_fail(parser, arena_printf(parser->arena, "`%.*s`", STR_ARGS(text)).data);
}

void scan_reject(MlirParser *parser, const char *at, const char *format, ...) {
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    parser->failure = (Failure){at, NULL, arena_str(parser->arena, str_of(message))};
    longjmp(*parser->escape, 1);
}

void mlir_reject(MlirParser *parser, const char *message) {
    const char *at = parser->cursor.last_end - 1;
    while (at > parser->begin && char_is(*at, CHAR_WORD) && char_is(at[-1], CHAR_WORD))
        at--;
    scan_reject(parser, at, "%s", message);
}

void report_in_text(MlirParser *parser, const char *code, const Op *op, Span span, Str message) {
    array_push(parser->arena, &parser->graph->diagnostics,
               (Diagnostic){SEVERITY_ERROR, code, op, span, message});
}

static bool succeeds(MlirParser *parser, void (*read)(MlirParser *, void *), void *result) {
    if (setjmp(*parser->escape))
        return false;
    read(parser, result);
    return true;
}

bool scan_try(MlirParser *parser, void (*read)(MlirParser *, void *), void *result) {
    jmp_buf escape, *outer = parser->escape;
    Cursor start = parser->cursor;
    size_t depth = parser->depth, attr_count = parser->attrs.count;
    parser->escape = &escape;
    bool has_read = succeeds(parser, read, result);
    parser->escape = outer;
    if (!has_read) {
        if (parser->cursor.at > start.at)
            budget_spend(parser->arena->budget, (size_t)(parser->cursor.at - start.at) / 16);
        parser->cursor = start;
        parser->depth = depth;
        parser->attrs.count = attr_count;
    }
    return has_read;
}

void scan_enter(MlirParser *parser, const char *what) {
    if (++parser->depth > parser->deepest) {
        budget_check_nesting(parser->arena->budget, parser->depth, what);
        parser->deepest = parser->depth;
    }
}

Graph *mlir_graph(const MlirParser *parser) {
    return parser->graph;
}

char mlir_peek(MlirParser *parser) {
    return parser->cursor.next;
}

bool mlir_accept(MlirParser *parser, const char *text) {
    return parser->cursor.next == text[0] && scan_accept_str(parser, str_of(text));
}

void mlir_expect(MlirParser *parser, const char *text) {
    if (!mlir_accept(parser, text))
        scan_fail_without(parser, str_of(text));
}

Str mlir_word(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    if (!char_is(parser->cursor.next, CHAR_LETTER))
        mlir_fail(parser, "a name");
    scan_past(parser, scan_run(parser, begin + 1, CHAR_WORD));
    return scan_text_from(parser, begin);
}

const char *scan_string_end(const MlirParser *parser, const char *at) {
    for (const char *from = at + 1;;) {
        const char *quote = memchr(from, '"', (size_t)(parser->end - from));
        if (!quote || memchr(from, '\n', (size_t)(quote - from)))
            return NULL;
        const char *escapes = quote;
        while (escapes[-1] == '\\')
            escapes--;
        from = quote + 1;
        if ((quote - escapes) % 2 == 0)
            return from;
    }
}

static const char *expect_string_end(MlirParser *parser, const char *at) {
    const char *end = scan_string_end(parser, at);
    if (!end)
        scan_reject(parser, at, "the string has no closing quote");
    return end;
}

static Str unescaped(Arena *arena, Str text) {
    char *out = arena_alloc(arena, text.size);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == '\\') {
            c = text.data[++i]; // a string that was closed does not end in half an escape
            if (i + 1 < text.size && hex_digit(c) >= 0 && hex_digit(text.data[i + 1]) >= 0)
                c = (char)(16 * hex_digit(c) + hex_digit(text.data[++i]));
            else if (c == 'n' || c == 't')
                c = c == 'n' ? '\n' : '\t';
        }
        out[size++] = c;
    }
    return (Str){out, size};
}

Str scan_string(MlirParser *parser) {
    if (parser->cursor.next != '"')
        mlir_fail(parser, "a string");
    const char *begin = parser->cursor.at, *end = expect_string_end(parser, begin);
    Str text = {begin + 1, (size_t)(end - begin) - 2};
    scan_past(parser, end);
    return memchr(text.data, '\\', text.size) ? unescaped(parser->arena, text) : text;
}

static char closer_of(char opener) {
    return (char)(opener == '(' ? ')' : opener + 2);
}

// `->` and an affine set's `>=` and `<=` are no brackets.
static bool is_operator(const MlirParser *parser, const char *at, char closer) {
    return (*at == '>' && at[-1] == '-') || (closer == ')' && scan_char_at(parser, at + 1) == '=');
}

void scan_brackets(MlirParser *parser) {
    char closers[DEEPEST_BRACKETS];
    const char *begin = parser->cursor.at, *at = begin + 1;
    int top = 0;
    closers[0] = closer_of(*begin);
    while ((at = scan_run(parser, at, CHAR_WORD)) < parser->end) {
        char c = *at;
        if (c == '"') {
            at = expect_string_end(parser, at);
            continue;
        }
        if (c == '/' && scan_char_at(parser, at + 1) == '/') {
            at = scan_line_end(parser, at);
            continue;
        }
        if ((c == '<' || c == '>') && is_operator(parser, at, closers[top]))
            c = ' ';
        if (c == '(' || c == '[' || c == '{' || c == '<') {
            if (++top == DEEPEST_BRACKETS)
                give_up(parser->arena->budget, SHAPED_LIMIT,
                        "brackets are past the nesting limit of %d", DEEPEST_BRACKETS);
            closers[top] = closer_of(c);
        } else if (c == ')' || c == ']' || c == '}' || c == '>') {
            if (c != closers[top])
                break;
            if (top-- == 0) {
                scan_past(parser, at + 1);
                return;
            }
        }
        at++;
    }
    scan_space(parser, at);
    scan_fail_without(parser, (Str){&closers[top], 1});
}

void scan_location_slowly(MlirParser *parser) {
    Cursor start = parser->cursor;
    if (scan_sees(parser, str_of("loc(#"))) { // most are an alias alone
        const char *end = scan_run(parser, start.at + strlen("loc(#"), CHAR_WORD);
        if (scan_char_at(parser, end) == ')') {
            scan_past(parser, end + 1);
            return;
        }
    }
    if (!scan_accept_str(parser, str_of("loc")))
        return;
    if (parser->cursor.next == '(')
        scan_brackets(parser);
    else
        parser->cursor = start;
}
