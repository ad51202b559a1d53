// The MLIR reader's state, and how it moves through the text. There is no lexer: the cursor is
// always on the first character of the next token, and each function reads straight from the input.
#pragma once

#include "formats/mlir/source.h"
#include "formats/mlir/syntax.h"

typedef struct Cursor {
    const char *at;
    const char *last_end; // of the token before
    char next;            // `*at`, or 0 at the end
} Cursor;

// A type, and the text that decides its shape. The span is empty if there is none.
typedef struct Written {
    const Type *type;
    uint32_t begin, end;
} Written;

typedef struct Use {
    Value *value; // NULL if the name is not defined
    Span span;
    Written written;
} Use;

// The values that a name refers to at the cursor.
typedef struct Binding {
    Value **values; // NULL for nothing
    uint32_t count;
    uint32_t level; // of the scope that made it
} Binding;

// `%name`, or `%name:count`.
typedef struct ResultName {
    Span span;
    uint32_t count;
    Binding *binding;
} ResultName;

typedef struct Argument {
    Span span;
    Written written;
    ptrdiff_t use;          // the operand whose type it takes, in MlirParser.uses; or -1
    const char *attributes; // its `{`, or NULL
} Argument;

typedef struct Shadowed {
    Binding *binding;
    Binding before;
} Shadowed;

typedef Array(Binding *) NumberedBindings;
typedef struct FormatElement FormatElement;

// How ops of one name are read.
typedef struct OpForm {
    const OpKind *kind;     // NULL for a function or a module
    const OpSyntax *syntax; // NULL if no table has it
    const FormatElement *elements;
    const char *absent_op; // its dialect's
    Str name;
    unsigned flags;
    bool is_foreign; // no table has its dialect
} OpForm;

// The op being read. Its parts lie on the parser's stacks, from these indices on.
typedef struct Draft {
    size_t names, uses, results, attrs, arguments;
    size_t untyped; // the first use that may still get a type
    const char *begin;
    const char *recovery_start; // error recovery resumes no earlier than here
    uint32_t line;
    const OpForm *form;
    Op *op;
    Region *regions, *last_region;
    const char *signature; // where a generic function's `function_type` is
    bool is_guessed;       // no table has its pretty form, so its types may have been misread
} Draft;

typedef struct Failure {
    const char *at;
    const char *expected; // NULL if `message` says it all
    Str message;
} Failure;

typedef struct CachedType {
    Str text;
    const Type *type;
} CachedType;

// `(type, type) ->`, with the places that its types had where it was read.
typedef struct CachedOperands {
    Str text;
    const Written *types;
    size_t count;
} CachedOperands;

// A forward reference, which a later block may still define.
typedef struct EarlyUse {
    Op *op;
    Span span;
} EarlyUse;

// A branch's reference to a block, which may be defined later.
typedef struct Successor {
    Op *op;
    Str label;
} Successor;

typedef struct FunctionPlace {
    uint32_t module;
    bool is_broken;
} FunctionPlace;

enum { CACHED_TYPES = 512, CACHED_SCALARS = 32, CACHED_OPERANDS = 256, CACHED_FORMS = 256 };

// The kind of an op whose name could not be read, or that is a placeholder for a missing op.
#define UNREADABLE_OP "builtin.unreadable"

struct MlirParser {
    Cursor cursor;
    const char *begin, *end;
    const char *line_begin, *line_end;
    uint32_t line;
    Graph *graph;
    Arena *arena;
    const MlirSyntax *const *syntaxes;

    jmp_buf *escape;
    Failure failure;
    bool has_failed_at_end;
    size_t depth, deepest; // of nesting

    Draft *draft;
    Region *block;
    Array(ResultName) names;
    size_t counted_results; // of all names with a count so far
    Array(Use) uses;
    Array(Written) results;
    Array(Attr) attrs;
    Array(Argument) arguments;

    NumberedBindings numbered, numbered_arguments; // `%7` and `%arg7`
    Map named;
    Array(Shadowed) shadowed;
    uint32_t level, function_level; // of the innermost scope, and of the outermost visible one
    int later_blocks;               // how many of the enclosing regions allow forward references
    Str default_dialect; // of a bare op name here, if that is no op of `builtin` or `func`
    Map guessed_types;   // values whose types were guessed, until a use corrects them
    Array(EarlyUse) early_uses;
    Array(Successor) successors; // of the regions being read

    Array(FunctionPlace) function_places; // by function id
    uint32_t module, module_count;
    bool needs_linking; // a function is broken, or was given another name

    Map forms, formats, attr_syntaxes, aliases, opaque_types, scalar_types, affine_maps;
    Map attrs_by_key, attrs_by_place; // encodings, and their parts
    Map argument_attrs;               // of functions' arguments and results; see arguments.c
    bool has_sought_aliases;
    CachedType cached_types[CACHED_TYPES], cached_scalars[CACHED_SCALARS];
    CachedOperands cached_operands[CACHED_OPERANDS];
    const OpForm *cached_forms[CACHED_FORMS];
};

// scan.c

enum { CHAR_DIGIT = 1, CHAR_LETTER = 2, CHAR_WORD = 4, CHAR_NAME = 8 };

extern const unsigned char mlir_char_classes[256];

static inline bool char_is(char c, unsigned classes) {
    return (mlir_char_classes[(unsigned char)c] & classes) != 0;
}

// The end of the run of such characters that starts at `at`.
static inline const char *scan_run(const MlirParser *parser, const char *at, unsigned classes) {
    while (at < parser->end && char_is(*at, classes))
        at++;
    return at;
}

static inline char scan_char_at(const MlirParser *parser, const char *at) {
    return at < parser->end ? *at : '\0';
}

void scan_space(MlirParser *parser, const char *at);

// Ends a token at `end`, and moves to the next.
static inline void scan_past(MlirParser *parser, const char *end) {
    parser->cursor.last_end = end;
    if (parser->end - end > 1) {
        end += *end == ' ';
        char next = *end;
        if (next > ' ' && next != '/') {
            parser->cursor.at = end;
            parser->cursor.next = next;
            return;
        }
    }
    scan_space(parser, end);
}

static inline bool scan_accept(MlirParser *parser, char c) {
    if (parser->cursor.next != c)
        return false;
    scan_past(parser, parser->cursor.at + 1);
    return true;
}

static inline bool scan_accept_str(MlirParser *parser, Str text) {
    const char *at = parser->cursor.at;
    if (parser->cursor.next != text.data[0] || (size_t)(parser->end - at) < text.size)
        return false;
    for (size_t i = 1; i < text.size; i++)
        if (at[i] != text.data[i])
            return false;
    if (char_is(text.data[0], CHAR_WORD) &&
        char_is(scan_char_at(parser, at + text.size), CHAR_WORD))
        return false;
    scan_past(parser, at + text.size);
    return true;
}

_Noreturn void scan_fail_without(MlirParser *parser, Str text);
// A syntax error that "expected ..." would not describe.
_Noreturn void scan_reject(MlirParser *parser, const char *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline void scan_expect(MlirParser *parser, char c) {
    if (!scan_accept(parser, c))
        scan_fail_without(parser, (Str){&c, 1});
}

static inline bool scan_is_done(const MlirParser *parser) {
    return parser->cursor.at == parser->end;
}

static inline bool scan_starts_line(const MlirParser *parser) {
    for (const char *at = parser->cursor.last_end; at < parser->cursor.at; at++)
        if (*at == '\n' || *at == '\r')
            return true;
    return false;
}

static inline uint32_t scan_offset(const MlirParser *parser, const char *at) {
    return (uint32_t)(at - parser->begin);
}

// The text from `begin` to the end of the last token.
static inline Str scan_text_from(const MlirParser *parser, const char *begin) {
    return (Str){begin, (size_t)(parser->cursor.last_end - begin)};
}

static inline Str scan_text_of(const MlirParser *parser, Span span) {
    return (Str){parser->begin + span.begin, span.end - span.begin};
}

// A cheap hash for the caches of types and op names. It covers the text at the cursor up to `stop`,
// without the first seven bytes, which are mostly `tensor<` or `stableh`.
static inline size_t scan_guess(const MlirParser *parser, char stop) {
    const uint64_t ones = UINT64_MAX / 255;
    ptrdiff_t left = parser->end - parser->cursor.at, size = left < 96 ? left : 96;
    uint64_t hash = 0, word;
    for (ptrdiff_t i = 7; i + 8 <= size; i += 8) {
        memcpy(&word, parser->cursor.at + i, sizeof word);
        uint64_t others = word ^ ones * (unsigned char)stop;
        uint64_t stops = (others - ones) & ~others & ones << 7;
        hash = hash_word(hash, word & (stops ^ (stops - 1)));
        if (stops)
            break;
    }
    return (size_t)(hash >> 32);
}

// Whether the text at the cursor starts with this, which is not empty.
ALWAYS_INLINE bool scan_sees(const MlirParser *parser, Str text) {
    return (size_t)(parser->end - parser->cursor.at) >= text.size &&
           str_equal((Str){parser->cursor.at, text.size}, text);
}

void scan_find_line(MlirParser *parser, const char *at);

static inline uint32_t scan_line(MlirParser *parser, const char *at) {
    if (at > parser->line_end || at < parser->line_begin)
        scan_find_line(parser, at);
    return parser->line;
}

static inline Span scan_span(MlirParser *parser, const char *begin, const char *end) {
    return (Span){scan_offset(parser, begin), scan_offset(parser, end), scan_line(parser, begin)};
}

// The newline after `at`, or the end of the text.
const char *scan_line_end(const MlirParser *parser, const char *at);
// Just past the string whose quote is at `at`; NULL if its line ends first.
const char *scan_string_end(const MlirParser *parser, const char *at);
// Without its quotes and escapes.
Str scan_string(MlirParser *parser);
// Skips a bracket and all that it holds.
void scan_brackets(MlirParser *parser);
void scan_location_slowly(MlirParser *parser);

// Skips `loc(...)` if it is there.
static inline void scan_location(MlirParser *parser) {
    if (parser->cursor.next == 'l')
        scan_location_slowly(parser);
}

// Counts one more level of nesting, until `parser->depth--`.
void scan_enter(MlirParser *parser, const char *what);
// Runs `read`. If that fails, returns false with the cursor where it was.
bool scan_try(MlirParser *parser, void (*read)(MlirParser *, void *), void *result);
void report_in_text(MlirParser *parser, const char *code, const Op *op, Span span, Str message);

// numbers.c

typedef struct Number {
    Str text;
    uint64_t magnitude; // of an integer
    bool is_negative, is_float, is_hex, overflows;
} Number;

// Reads an integer of a few decimal digits with no sign. False, without moving, at
// anything else.
static inline bool scan_small_integer(MlirParser *parser, int64_t *out) {
    enum { MOST_DIGITS = 8 };
    const char *begin = parser->cursor.at, *at = begin;
    if (parser->end - at <= MOST_DIGITS)
        return false;
    int64_t number = 0;
    for (; at < begin + MOST_DIGITS && char_is(*at, CHAR_DIGIT); at++)
        number = 10 * number + (*at - '0');
    if (at == begin || char_is(*at, CHAR_WORD))
        return false;
    scan_past(parser, at);
    *out = number;
    return true;
}

Number scan_number(MlirParser *parser);
// Converts to an element of this type, or to int64_t if `dtype` is NULL. False if it does not fit.
bool number_as_int(Number number, const DTypeInfo *dtype, int64_t *out);
bool number_as_float(Number number, DType dtype, double *out);
// The float without a sign that `text` starts with; empty if there is none.
Str float_at(Str text);
double decimal_value(Str text);
int hex_digit(char c); // -1 if it is none
