// JSON's grammar: one validating pass by recursive descent, and quick walks that trust its result.
#include "formats/json/syntax.h"

#include "formats/json/decode.h"

#include <float.h>

enum { MAX_NUMBER_SIZE = 63 }; // cJSON reads no more

// Each scan_* function takes the start of a part and returns its end, or NULL after a mistake.
// One that takes a `node` fills it in, unless it is NULL because no tree is being made.
typedef struct Scanner {
    const char *begin, *end;
    JsonMistake *mistake;
    Arena *arena; // for the tree, if any; only then are cJSON's limits checked
    char *copy;   // of the whole text, in which the tree's strings are ended by NULs
} Scanner;

__attribute__((cold)) static const char *refuse(const Scanner *in, const char *at,
                                                const char *why) {
    *in->mistake = (JsonMistake){(size_t)(at - in->begin), why};
    return NULL;
}

// A part of the text as a C string.
static inline char *keep_text(const Scanner *in, const char *first, const char *end) {
    in->copy[end - in->begin] = '\0';
    return in->copy + (first - in->begin);
}

static inline int peek(const char *at, const char *end) {
    return at < end ? (unsigned char)*at : -1;
}

static bool starts_with(const char *at, const char *end, const char *word) {
    return str_starts_with((Str){at, (size_t)(end - at)}, word);
}

static inline const char *skip_space(const char *at, const char *end) {
    while (at < end && *at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
        at++;
    return at;
}

// Names what people write that JSON does not have. `otherwise` says what is missing.
__attribute__((cold)) static const char *refuse_character(const Scanner *in, const char *at,
                                                          const char *otherwise) {
    int c = peek(at, in->end);
    if (c < 0)
        return refuse(in, at, "the text ends before its brackets are closed");
    if (c == '/' || c == '#')
        return refuse(in, at, "JSON has no comments");
    if (starts_with(at, in->end, "NaN") || starts_with(at, in->end, "Inf"))
        return refuse(in, at, "JSON has no NaN or Infinity; write {\"$float\": \"inf\"}");
    if (c == '\'')
        return refuse(in, at, "strings take double quotes");
    return refuse(in, at, c < ' ' || c >= 0x80 ? "this is not JSON text in UTF-8" : otherwise);
}

// Strings

// The UTF-16 unit of a `\uXXXX` at `at`, or -1.
static int escaped_unit(const char *at, const char *end) {
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int unit = 0;
    for (int i = 2; i < 6; i++) {
        unsigned digit = (unsigned)(at[i] - '0'), letter = (unsigned)((at[i] | 0x20) - 'a');
        if (digit >= 10 && letter >= 6)
            return -1;
        unit = 16 * unit + (int)(digit < 10 ? digit : letter + 10);
    }
    return unit;
}

static bool is_surrogate_pair(const char *at, const char *end) {
    return escaped_unit(at, end) >> 10 == 0xD800 >> 10 &&
           escaped_unit(at + 6, end) >> 10 == 0xDC00 >> 10;
}

static bool is_odd_unit(int unit) {
    return unit == 0 || (unit >= 0xD800 && unit <= 0xDFFF);
}

const char *json_find_odd_escape(ShapedBytes text) {
    const char *at = text.data, *end = at + text.size;
    while (end - at > 2 && (at = memchr(at, '\\', (size_t)(end - at) - 2))) {
        bool is_pair = is_surrogate_pair(at, end);
        if (!is_pair && is_odd_unit(escaped_unit(at, end)))
            return at;
        at += is_pair ? 12 : 2;
    }
    return NULL;
}

static const char *scan_escape(const Scanner *in, const char *at) {
    if (peek(at + 1, in->end) > 0 && strchr("\"\\/bfnrt", at[1]))
        return at + 2;
    if (is_surrogate_pair(at, in->end))
        return at + 12;
    int unit = escaped_unit(at, in->end);
    if (unit < 0)
        return refuse(in, at, "this is not an escape that JSON has");
    if (in->arena && is_odd_unit(unit))
        return refuse(in, at,
                      unit ? "this is half a surrogate pair" : "a string cannot hold \\u0000");
    return at + 6;
}

// Steps over printable ASCII up to a quote or a backslash, 16 bytes at a time while as many remain.
static inline const char *skip_plain(const char *at, const char *end) {
    typedef signed char Block __attribute__((vector_size(16)));
    for (Block block; (size_t)(end - at) > sizeof block; at += sizeof block) {
        memcpy(&block, at, sizeof block);
        block = (block < ' ') | (block == '"') | (block == '\\');
        uint64_t stops[2];
        memcpy(stops, &block, sizeof block);
        if (stops[0] | stops[1])
            return at +
                   (stops[0] ? __builtin_ctzll(stops[0]) / 8 : __builtin_ctzll(stops[1]) / 8 + 8);
    }
    return at;
}

// One character of a string, or one escape.
static const char *scan_character(const Scanner *in, const char *at) {
    unsigned code = (unsigned char)*at;
    if (code < ' ')
        return refuse(in, at, "a string holds a line break or a control character");
    if (code == '\\')
        return scan_escape(in, at);
    if (code < 0x80 || !in->arena)
        return at + 1;
    size_t size = str_decode_utf8((Str){at, (size_t)(in->end - at)}, &code);
    return size ? at + size : refuse(in, at, "the text is not UTF-8");
}

static const char *scan_any_string(const Scanner *in, const char *quote, char **string) {
    bool has_escape = false;
    const char *at = quote + 1;
    while ((at = skip_plain(at, in->end)) < in->end && *at != '"') {
        has_escape |= *at == '\\';
        if (!(at = scan_character(in, at)))
            return NULL;
    }
    if (at == in->end)
        return refuse(in, quote, "this string is never closed");
    if (string)
        *string = keep_text(in, quote + 1, at);
    if (string && has_escape)
        json_decode_string(in->arena->budget, (Str){quote, (size_t)(at + 1 - quote)}, *string);
    return at + 1;
}

// Nearly every string is printable ASCII without escapes.
ALWAYS_INLINE const char *scan_string(const Scanner *in, const char *quote, char **string) {
    const char *at = skip_plain(quote + 1, in->end);
    if (peek(at, in->end) != '"')
        return scan_any_string(in, quote, string);
    if (string)
        *string = keep_text(in, quote + 1, at);
    return at + 1;
}

// Numbers

static const char *scan_digits(const Scanner *in, const char *first) {
    const char *at = first;
    while (at < in->end && (unsigned)(*at - '0') < 10)
        at++;
    return at > first ? at : refuse_character(in, at, "a number lacks a digit here");
}

static int64_t value_of_digits(const char *at, const char *end) {
    int64_t value = 0;
    for (; at < end; at++)
        value = 10 * value + (*at - '0');
    return value;
}

static const char *scan_number(const Scanner *in, const char *first, cJSON *node) {
    const char *digits = first + (*first == '-'), *whole_end = scan_digits(in, digits);
    const char *at = whole_end, *end = in->end;
    if (at && *digits == '0' && at > digits + 1)
        return refuse(in, digits, "a number cannot start with 0");
    if (at && peek(at, end) == '.')
        at = scan_digits(in, at + 1);
    if (at && (peek(at, end) == 'e' || peek(at, end) == 'E'))
        at = scan_digits(in, at + 1 + (peek(at + 1, end) == '+' || peek(at + 1, end) == '-'));
    if (!at || !node)
        return at;
    if (at - first > MAX_NUMBER_SIZE)
        return refuse(in, first, "a number has at most 63 characters");
    bool is_negative_zero = digits > first && *digits == '0';
    node->type = cJSON_Number;
    if (at > whole_end || at - digits > DBL_DIG || is_negative_zero) {
        node->valuestring = keep_text(in, first, at);
        node->valuedouble = json_decode_number(in->arena->budget, str_of(node->valuestring));
    } else {
        node->valuedouble = (double)((digits > first ? -1 : 1) * value_of_digits(digits, at));
    }
    return at;
}

// Values

static const char *scan_word(const Scanner *in, const char *at, cJSON *node) {
    static const struct {
        const char *text;
        int type;
    } words[] = {{"null", cJSON_NULL}, {"true", cJSON_True}, {"false", cJSON_False}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!starts_with(at, in->end, words[i].text))
            continue;
        if (node)
            node->type = words[i].type;
        return at + strlen(words[i].text);
    }
    return refuse_character(in, at, "a value is missing or misspelled");
}

// A key, its colon, and the space after that.
static inline const char *scan_key(const Scanner *in, const char *at, cJSON *node) {
    if (peek(at, in->end) != '"')
        return refuse_character(in, at, "a quoted key is missing");
    if (!(at = scan_string(in, at, node ? &node->string : NULL)))
        return NULL;
    at = skip_space(at, in->end);
    return peek(at, in->end) == ':' ? skip_space(at + 1, in->end)
                                    : refuse_character(in, at, "a colon is missing");
}

static const char *scan_container(const Scanner *in, const char *at, int depth, cJSON *node);

ALWAYS_INLINE const char *scan_value(const Scanner *in, const char *at, int depth, cJSON *node) {
    int first = peek(at, in->end);
    if (node) {
        node->type = first == '[' ? cJSON_Array : first == '{' ? cJSON_Object : cJSON_String;
        node->valueint = (int)(uint32_t)(at - in->begin);
    }
    if (first == '"')
        return scan_string(in, at, node ? &node->valuestring : NULL);
    if (first == '[' || first == '{')
        return scan_container(in, at, depth + 1, node);
    bool is_number = first == '-' || (unsigned)(first - '0') < 10;
    return is_number ? scan_number(in, at, node) : scan_word(in, at, node);
}

static const char *scan_container(const Scanner *in, const char *at, int depth, cJSON *node) {
    if (depth > CJSON_NESTING_LIMIT) {
        *in->mistake = (JsonMistake){(size_t)(at - in->begin), "it is nested too deeply", true};
        return NULL;
    }
    const char *end = in->end;
    char closing = *at == '[' ? ']' : '}';
    at = skip_space(at + 1, end);
    if (peek(at, end) == closing)
        return at + 1;
    for (cJSON *item = NULL;;) {
        if (node) {
            cJSON **link = item ? &item->next : &node->child;
            item = *link = arena_new(in->arena, cJSON);
        }
        if ((closing == '}' && !(at = scan_key(in, at, item))) ||
            !(at = scan_value(in, at, depth, item)))
            return NULL;
        const char *mark = skip_space(at, end);
        if (peek(mark, end) == closing)
            return mark + 1;
        if (peek(mark, end) != ',')
            return refuse_character(in, mark, "a comma or a closing bracket is missing");
        at = skip_space(mark + 1, end);
        if (peek(at, end) == closing)
            return refuse(in, mark, "nothing follows this comma");
    }
}

static const char *scan_text(const Scanner *in, ShapedBytes *value, cJSON *root) {
    const char *start = in->begin + (starts_with(in->begin, in->end, "\xEF\xBB\xBF") ? 3 : 0);
    const char *first = skip_space(start, in->end);
    if (first == in->end)
        return refuse(in, start, "the text is empty");
    const char *end = scan_value(in, first, 0, root);
    if (!end)
        return NULL;
    *value = (ShapedBytes){first, (size_t)(end - first)};
    end = skip_space(end, in->end);
    return end == in->end ? end : refuse_character(in, end, "more text follows the document");
}

bool json_validate(ShapedBytes text, ShapedBytes *value, JsonMistake *mistake) {
    return scan_text(&(Scanner){text.data, text.data + text.size, mistake}, value, NULL);
}

const cJSON *json_read_tree(Arena *arena, ShapedBytes text, ShapedBytes *value,
                            JsonMistake *mistake) {
    char *copy = (char *)arena_str(arena, (Str){text.data, text.size}).data;
    Scanner scanner = {text.data, text.data + text.size, mistake, arena, copy};
    cJSON *root = arena_new(arena, cJSON);
    return scan_text(&scanner, value, root) ? root : NULL;
}

// Walking validated text

static inline const char *string_end(const char *at, const char *end) {
    for (at++; *(at = skip_plain(at, end)) != '"';)
        at += *at == '\\' ? 2 : 1;
    return at + 1;
}

static const char *value_end(const char *at, const char *end) {
    if (*at == '"')
        return string_end(at, end);
    if (*at != '[' && *at != '{') {
        while (at<end && * at> ' ' && *at != ',' && *at != ']' && *at != '}')
            at++;
        return at;
    }
    size_t depth = 0;
    do {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        at = *at == '"' ? string_end(at, end) : at + 1;
    } while (depth);
    return at;
}

ShapedBytes json_first_value(ShapedBytes text) {
    return (ShapedBytes){text.data,
                         (size_t)(value_end(text.data, text.data + text.size) - text.data)};
}

bool json_next(ShapedBytes *rest, ShapedBytes *key, ShapedBytes *value) {
    const char *end = rest->data + rest->size, *at = skip_space(rest->data, end);
    if (at == end || (*at != ',' && *at != '[' && *at != '{'))
        return false;
    at = skip_space(at + 1, end);
    if (*at == ']' || *at == '}')
        return false;
    if (key) {
        const char *key_end = string_end(at, end);
        *key = (ShapedBytes){at + 1, (size_t)(key_end - at) - 2};
        at = skip_space(skip_space(key_end, end) + 1, end);
    }
    *value = json_first_value((ShapedBytes){at, (size_t)(end - at)});
    *rest = (ShapedBytes){at + value->size, (size_t)(end - at) - value->size};
    return true;
}

ShapedBytes json_member(ShapedBytes object, const char *key) {
    bool is_object = json_is(object, '{');
    for (ShapedBytes name, value; is_object && json_next(&object, &name, &value);)
        if (str_is((Str){name.data, name.size}, key))
            return value;
    return (ShapedBytes){0};
}
