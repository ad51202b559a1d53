// What the files of the JSON graph reader share. docs/json-graph.md describes the format.
#pragma once

#include "formats/declared.h"
#include "formats/json/text.h"
#include "formats/names.h"

// The prefix of the names that a JSON graph gives to MLIR's unnamed values.
#define JSON_UNNAMED "%~"

typedef struct JsonReader {
    JsonDocument document;
    Arena *arena;
    Graph *graph;
    DeclaredDims declared;
    Map encodings;    // by their text, since types tell encodings apart by address
    Map unknown_keys; // those that have had their warning
    size_t depth;     // of types and attributes
    bool refuses_unknown_keys;
} JsonReader;

// A key that an object may have. `kinds` is a union of cJSON_String and the like.
typedef struct Member {
    const char *key;
    int kinds;
    const cJSON **node;
} Member;

enum { JSON_BOOL = cJSON_True | cJSON_False, JSON_INTEGER = cJSON_Number | cJSON_String };

void json_expect(const JsonReader *reader, const cJSON *node, int kinds);
// Sets each member's node. One that is absent or null is NULL, and an unknown key is a warning.
void json_members(JsonReader *reader, const cJSON *object, const Member *members, size_t count);

#define READ_MEMBERS(reader, object, ...)                                                          \
    json_members(reader, object, (Member[]){__VA_ARGS__},                                          \
                 sizeof((Member[]){__VA_ARGS__}) / sizeof(Member))

// The text of a string; empty for NULL.
static inline Str json_string(const cJSON *node) {
    return node ? str_of(node->valuestring) : (Str){0};
}

// A whole number, or a string of decimal digits.
int64_t json_read_int(const JsonReader *reader, const cJSON *node);
// Whether a string attribute with this text encodes an integer too large for a double.
bool json_spells_big_integer(Str text);

// What `type` may be. Any other text is the spelling of an opaque type.
extern const char *const json_type_names[TYPE_OPAQUE];

// An input, a constant, an op's output, a tensor, or a type alone.
typedef struct Declaration {
    const cJSON *name, *value, *fallback; // the last is `default`
    const Type *type;                     // NULL if the object declares none
} Declaration;

Declaration json_read_declaration(JsonReader *reader, const cJSON *object);
const Type *json_read_type(JsonReader *reader, const cJSON *object);
const Tensor *json_read_tensor(JsonReader *reader, const cJSON *object, Declaration declaration);
// `object` may be NULL.
Attrs json_read_attrs(JsonReader *reader, const cJSON *object);
Attr json_read_attr(JsonReader *reader, const cJSON *node);
double json_read_float(const JsonReader *reader, const cJSON *node);
// The same as json_read_int, but up to 2^64 - 1, which keeps its bits.
int64_t json_read_unsigned(const JsonReader *reader, const cJSON *node);
