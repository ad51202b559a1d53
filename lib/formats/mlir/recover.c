// Error recovery. A half-typed op has unbalanced brackets, and the reader may have run on into the
// next op. So the broken op is scanned again from its start, and its end is found by indentation
// and by how lines begin.
#include "formats/mlir/parser.h"

enum { LONGEST_QUOTE = 32 };

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

const char *scan_blanks(const MlirParser *parser, const char *at) {
    while (at < parser->end && is_blank(*at))
        at++;
    return at;
}

static char char_after_blanks(const MlirParser *parser, const char *at) {
    return scan_char_at(parser, scan_blanks(parser, at));
}

// `%a, %b:2 =`, but not the `%a = %b` in a loop's arguments.
static bool starts_results(const MlirParser *parser, const char *at) {
    while (scan_char_at(parser, at) == '%') {
        budget_spend(parser->arena->budget, 1);
        at = scan_blanks(parser, scan_run(parser, at + 1, CHAR_NAME));
        if (scan_char_at(parser, at) == ':')
            at = scan_blanks(parser, scan_run(parser, scan_blanks(parser, at + 1), CHAR_DIGIT));
        if (scan_char_at(parser, at) == '\n' && char_after_blanks(parser, at + 1) == '=')
            at = scan_blanks(parser, at + 1);
        if (scan_char_at(parser, at) != ',')
            return scan_char_at(parser, at) == '=' && char_after_blanks(parser, at + 1) != '%';
        at = scan_blanks(parser, at + 1);
    }
    return false;
}

static bool starts_op_name(const MlirParser *parser, const char *at) {
    const char *end = scan_run(parser, at, CHAR_WORD);
    Str word = {at, (size_t)(end - at)};
    char after = char_after_blanks(parser, end);
    if (after == '=' || after == ',')
        return false;
    if (str_is(word, "return") || str_is(word, "call") || str_is(word, "module"))
        return true;
    return after != '}' && memchr(word.data, '.', word.size);
}

bool starts_statement(const MlirParser *parser, const char *at) {
    char first = scan_char_at(parser, at);
    if (first == '%')
        return starts_results(parser, at);
    if (first == '#' || first == '!')
        return char_after_blanks(parser, scan_run(parser, at + 1, CHAR_NAME)) == '=';
    if (first == '"') {
        const char *end = scan_run(parser, at + 1, CHAR_WORD);
        return scan_char_at(parser, end) == '"' && char_after_blanks(parser, end + 1) == '(';
    }
    return first == '^' || (char_is(first, CHAR_LETTER) && starts_op_name(parser, at));
}

ptrdiff_t indent_of(const MlirParser *parser, const char *at) {
    const char *begin = at;
    while (begin > parser->begin && is_blank(begin[-1]))
        begin--;
    return begin == parser->begin || begin[-1] == '\n' ? at - begin : -1;
}

typedef struct Skipped {
    ptrdiff_t indent; // of the broken op
    size_t braces;    // open ones
    bool has_region;  // one of them ended its line
} Skipped;

// Whether the token at the cursor is past the broken op.
static bool is_past_op(const MlirParser *parser, Skipped *skipped) {
    const char *at = parser->cursor.at;
    ptrdiff_t indent = indent_of(parser, at);
    if (*at == '}') {
        if (indent >= 0)
            return skipped->braces == 0 || indent < skipped->indent;
        char after = char_after_blanks(parser, at + 1);
        return skipped->braces == 0 && (skipped->indent < 0 || after == '\n' || after == '\0');
    }
    if (indent < 0)
        return false;
    skipped->has_region |= parser->cursor.last_end[-1] == '{';
    if (!starts_statement(parser, at))
        return false;
    if (skipped->braces == 0)
        return true;
    if (*at == '^')
        return false;
    return indent <= skipped->indent && (skipped->indent > 0 || !skipped->has_region);
}

static void skip_token(MlirParser *parser, Skipped *skipped) {
    const char *at = parser->cursor.at, *end = scan_run(parser, at, CHAR_WORD);
    if (*at == '"') {
        end = scan_string_end(parser, at);
        end = end ? end : scan_line_end(parser, at);
    }
    skipped->braces += *at == '{';
    skipped->braces -= *at == '}' && skipped->braces;
    scan_past(parser, end > at ? end : at + 1);
}

static void skip_broken_op(MlirParser *parser) {
    const Draft *draft = parser->draft;
    Skipped skipped = {indent_of(parser, draft->begin)};
    scan_past(parser, draft->recovery_start);
    if (draft->recovery_start == draft->begin)
        skip_token(parser, &skipped);
    while (!scan_is_done(parser) && !is_past_op(parser, &skipped))
        skip_token(parser, &skipped);
}

static bool opens_body(MlirParser *parser) {
    Cursor brace = parser->cursor;
    if (!scan_accept(parser, '{'))
        return false;
    bool has_op = !scan_is_done(parser) && starts_statement(parser, parser->cursor.at);
    parser->cursor = brace;
    return has_op;
}

static void read_parameter(MlirParser *parser, __attribute__((unused)) void *result) {
    read_argument(parser);
}

// A parameter whose type cannot be read keeps its name.
void fail_after_body(MlirParser *parser) {
    Failure failure = parser->failure;
    Skipped skipped = {0};
    parser->arguments.count = parser->draft->arguments;
    while (!scan_is_done(parser) && !opens_body(parser) &&
           !(scan_starts_line(parser) && starts_statement(parser, parser->cursor.at))) {
        if (parser->cursor.next != '%' || !scan_try(parser, read_parameter, NULL))
            skip_token(parser, &skipped);
    }
    if (parser->cursor.next == '{')
        read_region(parser);
    parser->failure = failure;
    longjmp(*parser->escape, 1);
}

// The word, name or character at `at`.
static Str token_at(const MlirParser *parser, const char *at) {
    unsigned code_point;
    size_t first = str_decode_utf8((Str){at, (size_t)(parser->end - at)}, &code_point);
    const char *end = at + (first ? first : 1);
    if (char_is(*at, CHAR_NAME) || (*at && strchr("%#!@^", *at)))
        end = scan_run(parser, end, CHAR_NAME);
    return (Str){at, end - at < LONGEST_QUOTE ? (size_t)(end - at) : LONGEST_QUOTE};
}

// `end` is where the broken op's text ends. A failure past that means the op is unfinished.
static void report_failure(MlirParser *parser, Failure failure, const Op *op, const char *end) {
    const OpForm *form = parser->draft->form;
    bool stops_short = failure.at >= end;
    Str token = stops_short ? (Str){end - 1, 1} : token_at(parser, failure.at);
    Buffer message = {parser->arena};
    if (form) {
        put_text(&message, "cannot read `");
        put_printable(&message, form->name);
        put_text(&message, "`: ");
    }
    if (stops_short && (!failure.expected || failure.at > parser->cursor.at)) {
        put_text(&message, "it is not finished");
    } else if (failure.expected) {
        put_text(&message, "expected ");
        put_text(&message, failure.expected);
        put_text(&message, stops_short ? ", but it ends here" : ", found `");
        if (!stops_short) {
            put_printable(&message, token);
            put_char(&message, '`');
        }
    } else {
        put_printable(&message, failure.message);
    }
    report_in_text(parser, "syntax", op, scan_span(parser, token.data, token.data + token.size),
                   buffer_str(&message));
}

void recover(MlirParser *parser) {
    const Draft *draft = parser->draft;
    Failure failure = parser->failure;
    Cursor reached = parser->cursor;
    if (reached.at > draft->recovery_start)
        budget_spend(parser->arena->budget, 1 + (size_t)(reached.at - draft->recovery_start) / 16);
    skip_broken_op(parser);
    Cursor next = parser->cursor;
    parser->cursor = reached;
    if (*draft->begin == '^' && parser->depth > 0)
        define_arguments(parser);
    const Op *op = add_broken_op(parser, next.last_end);
    parser->cursor = next;
    if (!parser->has_failed_at_end)
        report_failure(parser, failure, op, next.last_end);
    parser->has_failed_at_end |= scan_is_done(parser);
}
