// Changes a JSON graph so that it stays one. Changing bytes seldom gets past the reader with an odd
// operand; this adds ops from the registry's rows, and gives rules the ranks, sizes, values and
// attributes that they least expect. $FUZZ_WORDS names a dictionary of the library's strings.
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

#undef COUNT_OF
#include "api/registry.h"

enum { MOST_ROWS = 4096, MOST_WORDS = 16384, MOST_NODES = 2048, NEARBY = 40 };

typedef struct Row {
    const char *domain;
    const OpRule *rule;
} Row;

static Row rows[MOST_ROWS];
static char words[MOST_WORDS][64];
static size_t row_count, word_count;

static void load_rows_and_words(void) {
    for (const Dialect *const *dialect = builtin_registry.dialects; *dialect; dialect++)
        for (const OpTable *table = (*dialect)->tables; table->domain; table++)
            for (const OpRule *rule = table->rules; rule->name && row_count < MOST_ROWS; rule++)
                rows[row_count++] = (Row){table->domain, rule};
    const char *path = getenv("FUZZ_WORDS");
    FILE *file = path ? fopen(path, "r") : NULL;
    insist(file, "FUZZ_WORDS names a dictionary", view_of(""));
    while (word_count < MOST_WORDS && fscanf(file, " \"%63[^\"]\"", words[word_count]) == 1)
        word_count++;
    fclose(file);
}

static bool one_in(size_t count) {
    return random_below(count) == 0;
}

// Words are in the order of the sources, where an op's attributes stand shortly before its row.
static const char *word_near(const char *word) {
    size_t at = random_below(word_count);
    for (size_t tried = 0; word && tried < word_count && strcmp(words[at], word) != 0; tried++)
        at = (at + 1) % word_count;
    return words[(at + word_count + NEARBY / 4 - random_below(NEARBY)) % word_count];
}

static cJSON *new_integer(void) {
    static const char *const edges[] = {
        "63",
        "64",
        "65",
        "1024",
        "1025",
        "65536",
        "2147483647",
        "2147483648",
        "-2147483648",
        "4294967296",
        "4294967297",
        "3037000500",
        "\"4611686018427387904\"",
        "\"9223372036854775806\"",
        "\"9223372036854775807\"",
        "\"-9223372036854775807\"",
        "\"-9223372036854775808\"",
        "\"-8476589605354733568\"", // the last is DIM_UNKNOWN's word
    };
    if (one_in(3))
        return cJSON_CreateRaw(random_of(edges));
    return cJSON_CreateNumber(one_in(4) ? -(double)random_below(5) : (double)random_below(5));
}

static cJSON *new_size(void) {
    static const char *const sizes[] = {
        "0",
        "1",
        "1",
        "2",
        "3",
        "4",
        "8",
        "null",
        "\"n\"",
        "\"n\"",
        "\"m\"",
        "\"2*n\"",
        "\"n - 1\"",
        "\"n*m\"",
        "\"n//2\"",
        "\"min(n, 4)\"",
        "2147483648",
        "\"4611686018427387904\"",
        "\"9223372036854775807\"",
        "\"4611686018427387904*n\"",
    };
    return cJSON_CreateRaw(random_of(sizes));
}

static cJSON *new_float(void) {
    static const char *const floats[] = {"0.0", "0.5", "-1.5", "2.0", "1e-30", "1e19", "3e38"};
    return cJSON_CreateRaw(random_of(floats));
}

static cJSON *new_list(size_t count, cJSON *(*new_item)(void)) {
    cJSON *list = cJSON_CreateArray();
    while (count--)
        cJSON_AddItemToArray(list, new_item());
    return list;
}

static size_t random_count(void) {
    return one_in(40) ? 62 + random_below(5) : random_below(6);
}

static const char *random_dtype(void) {
    static const char *const dtypes[] = {"f32", "f32",  "f32",   "f32",    "i64",
                                         "i64", "i32",  "i1",    "ui8",    "i8",
                                         "f16", "ui64", "index", "string", "complex<f32>"};
    return random_of(dtypes);
}

static cJSON *new_type(void) {
    static const char *const kinds[] = {"sequence", "optional", "tuple", "!stablehlo.token"};
    cJSON *type = cJSON_CreateObject();
    if (one_in(16)) {
        size_t kind = random_below(COUNT_OF(kinds));
        cJSON_AddStringToObject(type, "type", kinds[kind]);
        if (kind < 3)
            cJSON_AddItemToObject(type, "of", kind < 2 ? new_type() : new_list(2, new_type));
        return type;
    }
    cJSON_AddStringToObject(type, "dtype", random_dtype());
    if (!one_in(12))
        cJSON_AddItemToObject(type, "shape", new_list(random_count(), new_size));
    return type;
}

static cJSON *new_tensor(void) {
    cJSON *tensor = cJSON_CreateObject();
    bool is_float = one_in(4);
    int rank = one_in(2) ? 1 : (int)random_below(3), sizes[] = {(int)random_count(), 2};
    cJSON_AddStringToObject(tensor, "dtype", is_float ? "f32" : "i64");
    cJSON_AddItemToObject(tensor, "shape", cJSON_CreateIntArray(sizes, rank));
    cJSON_AddItemToObject(
        tensor, "value",
        new_list(rank ? (size_t)(rank * sizes[0]) : 1, is_float ? new_float : new_integer));
    return tensor;
}

static cJSON *object_of(const char *key, cJSON *value) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, key, value);
    return object;
}

static cJSON *new_attr(const char *name) {
    switch (random_below(12)) {
    case 0:
        return new_float();
    case 1:
        return new_list(random_count(), new_float);
    case 2:
    case 3:
        return cJSON_CreateString(word_near(name));
    case 4:
        return one_in(3) ? object_of("$type", new_type()) : object_of("$tensor", new_tensor());
    case 5:
        return object_of(word_near(name), new_attr(name));
    default:
        return one_in(2) ? new_integer() : new_list(random_count(), new_integer);
    }
}

static cJSON *member(cJSON *object, const char *key, cJSON *(*new_empty)(void)) {
    if (!cJSON_GetObjectItemCaseSensitive(object, key))
        cJSON_AddItemToObject(object, key, new_empty());
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static cJSON *random_item(const cJSON *list) {
    return cJSON_GetArrayItem(list, (int)random_below((size_t)cJSON_GetArraySize(list)));
}

static void append(cJSON *object, const char *key, cJSON *item) {
    cJSON_AddItemToArray(member(object, key, cJSON_CreateArray), item);
}

static cJSON *new_name(void) {
    char name[16];
    snprintf(name, sizeof name, "v%zu", random_below(100000));
    return cJSON_CreateString(name);
}

// The name of a value of the region, which is often a new input or constant.
static cJSON *new_operand(cJSON *region) {
    cJSON *op = random_item(cJSON_GetObjectItem(region, "ops"));
    cJSON *old = random_item(cJSON_GetObjectItem(one_in(2) ? op : NULL, "outputs"));
    old = old ? old : random_item(cJSON_GetObjectItem(region, "inputs"));
    if (old && one_in(2))
        return cJSON_Duplicate(cJSON_IsObject(old) ? member(old, "name", new_name) : old, true);
    if (one_in(10))
        return cJSON_CreateNull();
    bool is_constant = one_in(3);
    cJSON *value = is_constant ? new_tensor() : new_type();
    append(region, is_constant ? "constants" : "inputs", value);
    return cJSON_Duplicate(member(value, "name", new_name), true);
}

static void add_attr(cJSON *op) {
    const char *kind = cJSON_GetStringValue(cJSON_GetObjectItem(op, "op"));
    const char *dot = kind ? strrchr(kind, '.') : NULL;
    cJSON *attrs = member(op, "attrs", cJSON_CreateObject), *sibling = random_item(attrs);
    const char *name = word_near(sibling && one_in(2) ? sibling->string : dot ? dot + 1 : NULL);
    cJSON_DeleteItemFromObjectCaseSensitive(attrs, name);
    cJSON_AddItemToObject(attrs, name, new_attr(name));
}

static void set_kind(cJSON *op, Row row) {
    char kind[128];
    snprintf(kind, sizeof kind, "%s.%s", row.domain, row.rule->name);
    cJSON_DeleteItemFromObject(op, "op");
    cJSON_AddStringToObject(op, "op", kind);
}

static void add_op(cJSON *region);

static cJSON *new_region(void) {
    cJSON *region = cJSON_CreateObject();
    add_op(region);
    for (size_t i = random_below(3); i; i--)
        append(region, "outputs", new_operand(region));
    return region;
}

static void add_op(cJSON *region) {
    Row row = rows[random_below(row_count)];
    cJSON *op = cJSON_CreateObject();
    set_kind(op, row);
    int optional = row.rule->inputs.max - row.rule->inputs.min;
    for (size_t i = row.rule->inputs.min + random_below(optional < 16 ? optional + 1 : 4); i; i--)
        append(op, "inputs", new_operand(region));
    for (size_t i = one_in(4) ? random_below(6) : 1; i; i--) {
        cJSON *name = new_name(), *typed = one_in(4) ? new_type() : NULL;
        append(region, "outputs", cJSON_Duplicate(name, true));
        cJSON_AddItemToObject(typed, "name", name);
        append(op, "outputs", typed ? typed : name);
    }
    for (size_t i = random_below(8); i; i--)
        add_attr(op);
    for (size_t i = one_in(12) ? 1 + random_below(2) : 0; i; i--)
        append(op, "regions", new_region());
    append(region, "ops", op);
}

// A part of the graph, and what it is in.
typedef struct Place {
    cJSON *node, *parent, *region;
    const char *key; // the nearest one, from here upwards
    bool is_data;    // in attributes, or a tensor's value
} Place;

static size_t list_places(Place place, Place *places, size_t count) {
    if (cJSON_IsArray(cJSON_GetObjectItem(place.node, "ops")))
        place.region = place.node;
    for (cJSON *child = place.node->child; child && count < MOST_NODES; child = child->next) {
        const char *key = child->string ? child->string : place.key;
        bool is_data = place.is_data || strcmp(key, "attrs") == 0 || strcmp(key, "value") == 0;
        places[count] = (Place){child, place.node, place.region, key, is_data};
        count = list_places(places[count], places, count + 1);
    }
    return count;
}

static void replace(const Place *place, cJSON *by) {
    cJSON_free(by->string); // a copy has its original's key
    by->string = place->node->string;
    place->node->string = NULL;
    cJSON_ReplaceItemViaPointer(place->parent, place->node, by);
}

static void change_op(const Place *place) {
    cJSON *op = place->node;
    size_t choice = random_below(8);
    if (choice == 0)
        set_kind(op, rows[random_below(row_count)]);
    else if (choice == 1)
        append(op, "inputs", new_operand(place->region));
    else if (choice == 2)
        append(op, "outputs", new_name());
    else if (choice == 3)
        add_op(place->region);
    else
        add_attr(op);
}

// Returns false for a place where a change would only make the graph unreadable.
static bool change_part(const Place *place) {
    cJSON *node = place->node;
    bool is_item = !node->string, is_size = is_item && strcmp(place->key, "shape") == 0;
    if (strcmp(place->key, "name") == 0 || strcmp(place->key, "op") == 0 ||
        (!is_item && !place->is_data && !cJSON_IsNumber(node)))
        return false;
    if (one_in(6))
        cJSON_Delete(cJSON_DetachItemViaPointer(place->parent, node));
    else if (is_item && one_in(6))
        cJSON_AddItemToArray(place->parent, cJSON_Duplicate(node, true));
    else if (is_size)
        replace(place, new_size());
    else if (cJSON_IsNumber(node) && !one_in(8))
        replace(place, place->is_data ? new_integer() : cJSON_CreateNumber(random_below(26)));
    else if (place->is_data)
        replace(place, new_attr(place->key));
    else if (strcmp(place->key, "inputs") == 0 && !cJSON_IsObject(node))
        replace(place, new_operand(place->region));
    else
        return false;
    return true;
}

static bool change(const Place *place) {
    cJSON *node = place->node;
    bool is_item = !node->string;
    if (is_item && strcmp(place->key, "ops") == 0 && cJSON_IsObject(node))
        change_op(place);
    else if (!is_item && strcmp(place->key, "shape") == 0)
        replace(place, one_in(6) ? cJSON_CreateNull() : new_list(random_count(), new_size));
    else if (!is_item && strcmp(place->key, "dtype") == 0)
        replace(place, cJSON_CreateString(random_dtype()));
    else
        return change_part(place);
    return true;
}

static void change_somewhere(cJSON *graph) {
    static Place places[MOST_NODES];
    size_t count = list_places((Place){graph, NULL, graph, ""}, places, 0);
    for (int tries = 0; count && tries < 20; tries++)
        if (change(&places[random_below(count)]))
            return;
    add_op(graph);
}

void mutate_ops(ShapedBytes input, Bytes *out) {
    if (!row_count)
        load_rows_and_words();
    cJSON *graph = one_in(16) ? NULL : cJSON_ParseWithLength(input.data, input.size);
    if (!graph || !cJSON_IsObject(graph)) {
        cJSON_Delete(graph);
        graph = new_region();
    }
    for (size_t i = 1 + random_below(2); i; i--)
        change_somewhere(graph);
    char *text = cJSON_PrintUnformatted(graph);
    bytes_add_text(out, text);
    cJSON_free(text);
    cJSON_Delete(graph);
}
