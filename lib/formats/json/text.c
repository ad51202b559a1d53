#include "formats/json/text.h"

#include "support/array.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// The hooks take no context, so this is the one piece of state outside a Shaped.
static _Thread_local Arena *parsing_into; // NOLINT

__attribute__((noinline)) static void *allocate_slowly(size_t size) {
    Arena *arena = parsing_into;
    if (!arena)
        return malloc(size);
    parsing_into = NULL; // the arena may give up, and then does not come back here
    void *memory = arena_alloc(arena, size);
    parsing_into = arena;
    return memory;
}

static void *allocate(size_t size) {
    Arena *arena = parsing_into;
    return arena && arena_has_room(arena, size) ? arena_alloc(arena, size) : allocate_slowly(size);
}

static void release(void *memory) {
    if (!parsing_into)
        free(memory);
}

__attribute__((constructor)) static void install_hooks(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
}

// A number of which cJSON's double loses something: digits, or that it was no integer.
typedef struct Literal {
    size_t ordinal; // among all numbers
    Str text;
} Literal;

// One pass over the text finds what cJSON would let through, and where the literals are.
typedef struct Scanner {
    Arena *arena;
    Str text;
    Array(Literal) literals;
    size_t numbers, visited, attached;
} Scanner;

static _Noreturn void refuse_at(const Scanner *scanner, size_t offset, const char *why) {
    size_t line = 1, column = 1;
    for (size_t i = 0; i < offset; i++) {
        char c = scanner->text.data[i];
        line += c == '\n';
        column = c == '\n' ? 1 : column + ((c & 0xC0) != 0x80);
    }
    give_up(scanner->arena->budget, SHAPED_UNREADABLE, "invalid JSON at line %zu, column %zu: %s",
            line, column, why);
}

static bool is_in(Str text, size_t at, const char *set) {
    return at < text.size && text.data[at] && strchr(set, text.data[at]);
}

static size_t scan_escape(const Scanner *scanner, size_t at) {
    Str text = scanner->text;
    if (is_in(text, at + 1, "\"\\/bfnrt"))
        return at + 2;
    for (size_t i = 1; i < 6; i++)
        if (!is_in(text, at + i, i == 1 ? "u" : "0123456789abcdefABCDEF"))
            refuse_at(scanner, at, "this is not an escape that JSON has");
    if (memcmp(text.data + at + 2, "0000", 4) == 0)
        refuse_at(scanner, at, "a string cannot hold \\u0000");
    return at + 6;
}

// Steps over printable ASCII up to a quote or a backslash, but not into the last block.
static inline size_t skip_plain(Str text, size_t at) {
    typedef signed char Block __attribute__((vector_size(16)));
    for (Block block; at + sizeof block < text.size; at += sizeof block) {
        memcpy(&block, text.data + at, sizeof block);
        block = (block < ' ') | (block == '"') | (block == '\\');
        uint64_t stops[2];
        memcpy(stops, &block, sizeof block);
        if (stops[0] | stops[1])
            return at + (size_t)(stops[0] ? __builtin_ctzll(stops[0]) / 8
                                          : __builtin_ctzll(stops[1]) / 8 + 8);
    }
    return at;
}

static size_t scan_string(const Scanner *scanner, size_t quote) {
    Str text = scanner->text;
    for (size_t at = quote + 1; (at = skip_plain(text, at)) < text.size;) {
        unsigned code = (unsigned char)text.data[at];
        if (code == '"')
            return at + 1;
        if (code < 0x20)
            refuse_at(scanner, at, "a string holds a line break or a control character");
        if (code == '\\') {
            at = scan_escape(scanner, at);
            continue;
        }
        size_t size = code < 0x80 ? 1 : str_decode_utf8(str_slice(text, at, text.size), &code);
        if (size == 0)
            refuse_at(scanner, at, "the text is not UTF-8");
        at += size;
    }
    refuse_at(scanner, quote, "this string is never closed");
}

static size_t scan_digits(const Scanner *scanner, size_t first) {
    size_t at = first;
    while (at < scanner->text.size && (unsigned)(scanner->text.data[at] - '0') < 10)
        at++;
    if (at == first)
        refuse_at(scanner, at, "a number lacks a digit here");
    return at;
}

static size_t scan_number(Scanner *scanner, size_t first) {
    Str text = scanner->text;
    size_t digits = first + (text.data[first] == '-'), at = scan_digits(scanner, digits);
    if (text.data[digits] == '0' && at > digits + 1)
        refuse_at(scanner, digits, "a number cannot start with 0");
    size_t whole_end = at;
    if (is_in(text, at, "."))
        at = scan_digits(scanner, at + 1);
    if (is_in(text, at, "eE"))
        at = scan_digits(scanner, at + 1 + is_in(text, at + 1, "+-"));
    if (at > whole_end || at - digits > DBL_DIG || (digits > first && text.data[digits] == '0'))
        array_push(scanner->arena, &scanner->literals,
                   (Literal){scanner->numbers, str_slice(text, first, at)});
    scanner->numbers++;
    return at;
}

// What people write that JSON does not have. cJSON finds all other mistakes.
static void check_character(const Scanner *scanner, size_t at) {
    char c = scanner->text.data[at];
    if (c == '/' || c == '#')
        refuse_at(scanner, at, "JSON has no comments");
    if ((c == 'N' || c == 'I') && is_in(scanner->text, at + 1, "an"))
        refuse_at(scanner, at, "JSON has no NaN or Infinity; write {\"$float\": \"inf\"}");
    if (c == '\'')
        refuse_at(scanner, at, "strings take double quotes");
    if ((signed char)c < 0x20)
        refuse_at(scanner, at, "this is not JSON text in UTF-8");
}

static void scan(Scanner *scanner) {
    static const bool separates[256] = {
        [' '] = 1, [','] = 1, [':'] = 1, ['\n'] = 1, ['\r'] = 1, ['\t'] = 1};
    Str text = scanner->text;
    size_t depth = 0;
    for (size_t at = 0; at < text.size;) {
        unsigned char c = (unsigned char)text.data[at];
        if (separates[c]) {
            at++;
        } else if (c == '"') {
            at = scan_string(scanner, at);
        } else if (c == '[' || c == '{') {
            if (++depth >= CJSON_NESTING_LIMIT)
                give_up(scanner->arena->budget, SHAPED_LIMIT, "the JSON is nested %d levels deep",
                        CJSON_NESTING_LIMIT);
            at++;
        } else if (c == ']' || c == '}') {
            depth -= depth > 0;
            at++;
        } else if (c == '-' || (c >= '0' && c <= '9')) {
            at = scan_number(scanner, at);
        } else {
            check_character(scanner, at++);
        }
    }
    if (depth)
        refuse_at(scanner, text.size, "the text ends before its brackets are closed");
}

// A number's node has no other use for these two members.
static void attach_literals(Scanner *scanner, cJSON *node) {
    for (; node && scanner->attached < scanner->literals.count; node = node->next) {
        __builtin_prefetch((const char *)node + 2048); // nodes lie in the order of the text
        const Literal *next = &scanner->literals.items[scanner->attached];
        if (node->child) {
            attach_literals(scanner, node->child);
        } else if (node->type == cJSON_Number && scanner->visited++ == next->ordinal) {
            node->valuestring = (char *)next->text.data;
            node->valueint = (int)next->text.size;
            scanner->attached++;
        }
    }
}

// cJSON stops at a syntax error, or one character after it.
static _Noreturn void refuse_syntax(const Scanner *scanner, size_t stop) {
    Str text = scanner->text;
    for (size_t end = stop + 1; end + 1 > stop && end > 0; end--) {
        Str before = str_trim(str_slice(text, 0, end - 1));
        if (is_in(text, end - 1, "]}") && str_ends_with(before, ","))
            refuse_at(scanner, (size_t)(before.data - text.data) + before.size - 1,
                      "nothing follows this comma");
    }
    refuse_at(scanner, stop, "a value, a quoted key, a colon or a comma is missing or misspelled");
}

JsonDocument json_parse(Arena *arena, Str text) {
    if (str_starts_with(text, "\xEF\xBB\xBF"))
        text = str_slice(text, 3, text.size);
    Scanner scanner = {arena, text};
    if (str_trim(text).size == 0)
        refuse_at(&scanner, 0, "the text is empty");
    scan(&scanner);
    const char *end = text.data;
    parsing_into = arena;
    cJSON *root = cJSON_ParseWithLengthOpts(text.data, text.size, &end, false);
    parsing_into = NULL;
    size_t stop = (size_t)(end - text.data);
    if (!root)
        refuse_syntax(&scanner, stop);
    Str rest = str_trim(str_slice(text, stop, text.size));
    if (rest.size)
        refuse_at(&scanner, (size_t)(rest.data - text.data), "more text follows the document");
    attach_literals(&scanner, root);
    return (JsonDocument){arena, root};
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
