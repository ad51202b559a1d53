// The plain values of a JSON graph: objects' members, numbers, and attributes.
#include "formats/json/reader.h"
#include "formats/mlir/fragment.h"

#include <math.h>

// Each warning searches the document for its path, so their number is limited.
enum { MOST_UNKNOWN_KEYS = 16 };

void json_expect(const JsonReader *reader, const cJSON *node, int kinds) {
    static const struct {
        int kind;
        const char *name;
    } names[] = {{cJSON_Number, "a number"},  {cJSON_String, "a string"}, {cJSON_Array, "a list"},
                 {cJSON_Object, "an object"}, {JSON_BOOL, "a boolean"},   {cJSON_NULL, "null"}};
    if (node->type & kinds)
        return;
    Buffer expected = {reader->arena};
    const char *found = "";
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (kinds & names[i].kind) {
            put_text(&expected, expected.size ? " or " : "");
            put_text(&expected, names[i].name);
        }
        found = node->type & names[i].kind ? names[i].name : found;
    }
    json_refuse(&reader->document, node, "expected %s, but found %s", buffer_str(&expected).data,
                found);
}

static void warn_of_unknown_key(JsonReader *reader, const cJSON *node) {
    Str key = str_of(node->string);
    if (str_is(key, "doc") || str_is(key, "$schema"))
        return;
    if (reader->refuses_unknown_keys)
        json_refuse(&reader->document, node, "this key means nothing here");
    if (reader->unknown_keys.count >= MOST_UNKNOWN_KEYS || map_get(&reader->unknown_keys, key))
        return;
    *map_slot(reader->arena, &reader->unknown_keys, key) = reader;
    Str path = json_path(&reader->document, node);
    Str message = arena_printf(reader->arena, "`%.*s` is no part of a JSON graph, and is ignored",
                               STR_ARGS(path));
    ShapedBytes text = json_node_text(&reader->document, node);
    uint32_t begin = (uint32_t)(text.data - reader->graph->source.data);
    Span span = {begin, begin + (uint32_t)text.size};
    array_push(reader->arena, &reader->graph->diagnostics,
               (Diagnostic){SEVERITY_WARNING, "unknown-key", .span = span, .message = message});
}

void json_members(JsonReader *reader, const cJSON *object, const Member *members, size_t count) {
    json_expect(reader, object, cJSON_Object);
    for (size_t i = 0; i < count; i++)
        *members[i].node = NULL;
    uint64_t seen = 0;
    for (const cJSON *node = object->child; node; node = node->next) {
        size_t i = 0;
        while (i < count &&
               (members[i].key[0] != node->string[0] || strcmp(members[i].key, node->string) != 0))
            i++;
        if (i == count) {
            warn_of_unknown_key(reader, node);
            continue;
        }
        if (seen >> i & 1)
            json_refuse(&reader->document, node, "this key is given twice");
        seen |= UINT64_C(1) << i;
        if (node->type != cJSON_NULL) {
            json_expect(reader, node, members[i].kinds);
            *members[i].node = node;
        }
    }
}

// Numbers

#define EXACT_IN_DOUBLE (INT64_C(1) << 53)

static bool is_decimal(Str text) {
    size_t first = str_starts_with(text, "-");
    for (size_t i = first; i < text.size; i++)
        if (text.data[i] < '0' || text.data[i] > '9')
            return false;
    return text.size > first;
}

// False unless the text is decimal, and from INT64_MIN to `max`.
static bool parse_decimal(Str text, uint64_t max, int64_t *out) {
    if (!is_decimal(text))
        return false;
    bool is_negative = text.data[0] == '-';
    uint64_t magnitude = 0;
    for (size_t i = is_negative; i < text.size; i++)
        if (__builtin_mul_overflow(magnitude, 10, &magnitude) ||
            __builtin_add_overflow(magnitude, text.data[i] - '0', &magnitude))
            return false;
    *out = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    return magnitude <= (is_negative ? (uint64_t)INT64_MAX + 1 : max);
}

bool json_spells_big_integer(Str text) {
    int64_t number;
    return parse_decimal(text, INT64_MAX, &number) &&
           (number >= EXACT_IN_DOUBLE || number <= -EXACT_IN_DOUBLE);
}

static int64_t read_integer(const JsonReader *reader, const cJSON *node, uint64_t max) {
    if (json_is_small_integer(node))
        return (int64_t)node->valuedouble;
    json_expect(reader, node, JSON_INTEGER);
    Str text = node->type == cJSON_Number ? json_number_text(node) : json_string(node);
    int64_t number;
    if (parse_decimal(text, max, &number))
        return number;
    if (node->type == cJSON_Number && fabs(node->valuedouble) < (double)EXACT_IN_DOUBLE &&
        node->valuedouble == floor(node->valuedouble))
        return (int64_t)node->valuedouble;
    json_refuse(&reader->document, node, "expected a 64-bit integer, but found `%.*s`",
                STR_ARGS(text));
}

int64_t json_read_int(const JsonReader *reader, const cJSON *node) {
    return read_integer(reader, node, INT64_MAX);
}

int64_t json_read_unsigned(const JsonReader *reader, const cJSON *node) {
    return read_integer(reader, node, UINT64_MAX);
}

double json_read_float(const JsonReader *reader, const cJSON *node) {
    if (node->type == cJSON_Number && isfinite(node->valuedouble))
        return node->valuedouble;
    Str text = node->type == cJSON_String ? json_string(node) : (Str){0};
    if (str_is(text, "nan"))
        return NAN;
    if (str_is(text, "inf") || str_is(text, "-inf"))
        return str_is(text, "inf") ? INFINITY : -INFINITY;
    json_refuse(&reader->document, node, "expected a finite number, \"inf\", \"-inf\" or \"nan\"");
}

// Attributes

static Attr int_attr(int64_t number) {
    return (Attr){.kind = ATTR_INT, .integer = dim_of_int(number)};
}

static Attr read_number_attr(const JsonReader *reader, const cJSON *node) {
    if (json_is_small_integer(node) || is_decimal(json_number_text(node)))
        return int_attr(json_read_int(reader, node));
    return (Attr){.kind = ATTR_FLOAT, .real = json_read_float(reader, node)};
}

static Attr read_string_attr(const JsonReader *reader, const cJSON *node) {
    Str text = json_string(node);
    if (json_spells_big_integer(text))
        return int_attr(json_read_int(reader, node));
    const AffineMap *map = mlir_affine_map_spelled(reader->graph->types, text);
    return map ? (Attr){.kind = ATTR_AFFINE_MAP, .map = map}
               : (Attr){.kind = ATTR_STRING, .string = text};
}

// A list of numbers alone becomes an array of them.
static Attr read_list_attr(JsonReader *reader, const cJSON *list) {
    int count = cJSON_GetArraySize(list), ints = 0, floats = 0;
    Attr *items = arena_raw_array(reader->arena, Attr, count), *item = items;
    for (const cJSON *node = list->child; node; node = node->next, item++) {
        *item = json_read_attr(reader, node);
        ints += item->kind == ATTR_INT;
        floats += item->kind == ATTR_FLOAT;
    }
    if (ints + floats < count)
        return (Attr){.kind = ATTR_LIST, .count = count, .items = items};
    if (floats) {
        double *reals = arena_raw_array(reader->arena, double, count);
        for (int i = 0; i < count; i++)
            reals[i] = items[i].kind == ATTR_INT ? (double)items[i].integer : items[i].real;
        return (Attr){.kind = ATTR_FLOATS, .count = count, .floats = reals};
    }
    int64_t *integers = arena_raw_array(reader->arena, int64_t, count);
    for (int i = 0; i < count; i++)
        integers[i] = items[i].integer;
    return (Attr){.kind = ATTR_INTS, .count = count, .ints = integers};
}

static Attr read_dict_attr(JsonReader *reader, const cJSON *object) {
    Attrs attrs = json_read_attrs(reader, object);
    return (Attr){.kind = ATTR_DICT, .count = attrs.count, .items = attrs.items};
}

// MLIR also has elements of a vector, and of a type that could not be read.
static const Tensor *read_tensor_attr(JsonReader *reader, const cJSON *object) {
    Declaration declaration = json_read_declaration(reader, object);
    const Type *type = declaration.type;
    if (declaration.value || (type ? type->kind != TYPE_OPAQUE : object->child != NULL))
        return json_read_tensor(reader, object, declaration);
    Tensor *tensor = arena_new(reader->arena, Tensor);
    tensor->type = type ? type : reader->graph->types->unknown;
    return tensor;
}

// An attribute that JSON cannot spell is an object with one `$` key: {"$float": "inf"}.
static Attr read_tagged_attr(JsonReader *reader, const cJSON *node) {
    Str tag = str_of(node->string);
    if (str_is(tag, "$tensor"))
        return (Attr){.kind = ATTR_TENSOR, .tensor = read_tensor_attr(reader, node)};
    if (str_is(tag, "$type"))
        return (Attr){.kind = ATTR_TYPE, .type = json_read_type(reader, node)};
    if (str_is(tag, "$float"))
        return (Attr){.kind = ATTR_FLOAT, .real = json_read_float(reader, node)};
    if (str_is(tag, "$dict"))
        return read_dict_attr(reader, node);
    if (!str_is(tag, "$ref") && !str_is(tag, "$string"))
        json_refuse(&reader->document, node,
                    "expected $tensor, $type, $float, $ref, $string or $dict");
    json_expect(reader, node, cJSON_String);
    return (Attr){.kind = str_is(tag, "$ref") ? ATTR_REF : ATTR_STRING,
                  .string = json_string(node)};
}

Attr json_read_attr(JsonReader *reader, const cJSON *node) {
    json_expect(reader, node, JSON_BOOL | JSON_INTEGER | cJSON_Array | cJSON_Object);
    if (node->type & JSON_BOOL)
        return int_attr(node->type == cJSON_True);
    if (node->type == cJSON_Number)
        return read_number_attr(reader, node);
    if (node->type == cJSON_String)
        return read_string_attr(reader, node);
    budget_check_nesting(reader->arena->budget, ++reader->depth, "attributes");
    const cJSON *first = node->child;
    Attr attr = node->type == cJSON_Array                          ? read_list_attr(reader, node)
                : first && !first->next && first->string[0] == '$' ? read_tagged_attr(reader, first)
                                                                   : read_dict_attr(reader, node);
    reader->depth--;
    return attr;
}

Attrs json_read_attrs(JsonReader *reader, const cJSON *object) {
    if (!object)
        return (Attrs){0};
    json_expect(reader, object, cJSON_Object);
    Attr *items = arena_raw_array(reader->arena, Attr, cJSON_GetArraySize(object));
    int count = 0;
    Map keys = {0};
    for (const cJSON *node = object->child; node; node = node->next) {
        Str key = str_of(node->string);
        if (object->child->next) {
            void **seen = map_slot(reader->arena, &keys, key);
            if (*seen)
                json_refuse(&reader->document, node, "this key is given twice");
            *seen = reader;
        }
        if (node->type != cJSON_NULL) {
            items[count] = json_read_attr(reader, node);
            items[count++].name = key;
        }
    }
    return (Attrs){items, count};
}
