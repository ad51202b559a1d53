#include "formats/json/text.h"

#include "formats/json/syntax.h"
#include "support/array.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// A tree's memory. It is taken from the arena before cJSON runs, because a longjmp out of cJSON
// would leak what that had allocated.
typedef struct Block {
    char *next, *end;
    char *last; // the latest allocation
} Block;

// Some versions of cJSON hold a copy of one number while they parse it.
enum { ROOM_FOR_A_NUMBER = 72 };

static inline void *block_take(Block *block, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size > (size_t)(block->end - block->next))
        return NULL;
    block->last = block->next;
    block->next += size;
    return block->last;
}

// cJSON's hooks take no context, so this is the one piece of state outside a Shaped.
static _Thread_local Block *parsing_into; // NOLINT

void *shaped_json_malloc(size_t size) {
    return parsing_into ? block_take(parsing_into, size) : malloc(size);
}

void shaped_json_free(void *memory) {
    if (!parsing_into)
        free(memory);
    else if (memory == parsing_into->last)
        parsing_into->next = memory;
}

static char *move_string(Block *block, char *string) {
    if (!string)
        return NULL;
    size_t size = strlen(string) + 1;
    char *copy = block->next;
    block_take(block, size);
    memcpy(copy, string, size);
    cJSON_free(string);
    return copy;
}

// Moves a node and its later siblings from the host's heap into the block.
static cJSON *move_nodes(Block *block, cJSON *node) {
    cJSON *first = NULL, **link = &first;
    for (cJSON *next; node; node = next) {
        cJSON *copy = *link = (cJSON *)block->next;
        block_take(block, sizeof *copy);
        *copy = (cJSON){.type = node->type, .valuedouble = node->valuedouble};
        copy->string = move_string(block, node->string);
        copy->valuestring = move_string(block, node->valuestring);
        copy->child = node->child ? move_nodes(block, node->child) : NULL;
        link = &copy->next;
        next = node->next;
        cJSON_free(node);
    }
    return first;
}

static cJSON *build_tree(Arena *arena, ShapedBytes text, const JsonCensus *census) {
    size_t size = census->values * sizeof(cJSON) + census->string_bytes + ROOM_FOR_A_NUMBER;
    char *memory = arena_alloc(arena, size);
    Block block = {memory, memory + size};
    // cJSON reads numbers by the host's locale, and fails where its decimal point has two bytes.
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        give_up(arena->budget, SHAPED_NO_MEMORY, "out of memory");
    locale_t hosts = uselocale(plain);
    parsing_into = &block;
    cJSON *root = cJSON_ParseWithLength(text.data, text.size);
    parsing_into = NULL;
    uselocale(hosts);
    freelocale(plain);
    if (!root)
        give_up(arena->budget, SHAPED_NO_MEMORY, "out of memory");
    // It is in the block already if the host gave cJSON the two functions above.
    return (char *)root == memory ? root : move_nodes(&block, root);
}

// A number of which cJSON's double loses something: digits, or that it was no integer.
typedef struct Literal {
    size_t ordinal; // among all numbers
    ShapedBytes text;
} Literal;

typedef struct Literals {
    Arena *arena;
    Array(Literal) all;
    size_t visited, attached;
} Literals;

static void note_literal(void *argument, size_t ordinal, ShapedBytes text) {
    Literals *literals = argument;
    array_push(literals->arena, &literals->all, (Literal){ordinal, text});
}

// Stores each literal's text in `valuestring` and `valueint`, which a number's node does not need.
static void attach_literals(Literals *literals, cJSON *node) {
    for (; node && literals->attached < literals->all.count; node = node->next) {
        __builtin_prefetch((const char *)node + 2048); // nodes lie in the order of the text
        const Literal *next = &literals->all.items[literals->attached];
        if (node->child) {
            attach_literals(literals, node->child);
        } else if (node->type == cJSON_Number && literals->visited++ == next->ordinal) {
            node->valuestring = (char *)next->text.data;
            node->valueint = (int)next->text.size;
            literals->attached++;
        }
    }
}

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
    Literals literals = {arena};
    JsonCensus census = {note_literal, &literals};
    ShapedBytes value;
    JsonMistake mistake;
    if (!json_take_census((ShapedBytes){text.data, text.size}, &census, &value, &mistake))
        refuse_text(arena->budget, text, mistake);
    cJSON *root = build_tree(arena, value, &census);
    attach_literals(&literals, root);
    return (JsonDocument){arena, root, value};
}

// Nodes lie in memory in the order of the text, so the last child that is not after `node` holds
// it.
ShapedBytes json_node_text(const JsonDocument *document, const cJSON *node) {
    ShapedBytes text = document->text, key;
    for (const cJSON *parent = document->root; parent != node && parent->child;) {
        ShapedBytes rest = text, *wants_key = cJSON_IsObject(parent) ? &key : NULL;
        for (const cJSON *child = parent->child; child && child <= node; child = child->next) {
            json_next(&rest, wants_key, &text);
            parent = child;
        }
    }
    return text;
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
