// Reads a document of rules. Rules are trusted once read, so any mistake in one is refused.
#include "dialects/custom/custom.h"
#include "dialects/custom/signature.h"
#include "dim/node.h"
#include "formats/json/reader.h"

#include <ctype.h>

enum { RULES_VERSION = 1, MOST_NAMES = 4096 };

typedef struct RuleReader {
    JsonReader json;
    DimTable *dims;
    // Of the rule being read:
    Signature *signature;
    Map dtype_variables; // to the index of the first operand with each
    Dim *given;          // by symbol: itself if the rule gives it a size, else DIM_UNKNOWN
    bool has_batch;
} RuleReader;

#define refuse(reader, node, ...) json_refuse(&(reader)->json.document, node, __VA_ARGS__)

static Dim parse(RuleReader *reader, const cJSON *node, bool is_condition) {
    const char *error = NULL;
    Dim parsed = (is_condition ? cond_parse : dim_parse)(reader->dims, json_string(node), &error);
    if (!dim_is_known(parsed))
        refuse(reader, node, "%s", error ? error : "the expression has no value");
    if (dims_symbol_count(reader->dims) > MOST_NAMES)
        refuse(reader, node, "the rules have more than %d names", MOST_NAMES);
    return parsed;
}

static Dim read_size(RuleReader *reader, const cJSON *node) {
    json_expect(&reader->json, node, cJSON_Number | cJSON_String | cJSON_NULL);
    if (cJSON_IsNull(node) || (cJSON_IsString(node) && str_is(json_string(node), "?")))
        return DIM_UNKNOWN;
    Dim size = cJSON_IsNumber(node) ? dim_of_int(json_read_int(&reader->json, node))
                                    : parse(reader, node, false);
    if (dim_is_int(size) && size < 0)
        refuse(reader, node, "a size cannot be negative; null stands for any");
    return size;
}

// `ellipsis` is NULL where there may be none.
static DimList read_sizes(RuleReader *reader, const cJSON *list, int *ellipsis) {
    if (!list)
        return (DimList){-1, NULL};
    int count = 0;
    Dim *sizes = arena_raw_array(reader->json.arena, Dim, MAX_RANK);
    const cJSON *node;
    cJSON_ArrayForEach (node, list) {
        if (count == MAX_RANK)
            refuse(reader, list, "a list has at most %d sizes", MAX_RANK);
        if (!cJSON_IsString(node) || !str_is(json_string(node), "..."))
            sizes[count++] = read_size(reader, node);
        else if (ellipsis && *ellipsis == NO_ELLIPSIS)
            *ellipsis = count;
        else
            refuse(reader, node, "only a shape may have `...`, and only once");
    }
    return (DimList){count, sizes};
}

// A name with a capital is a variable. `input` is -1 for a result.
static void read_dtype(RuleReader *reader, const cJSON *node, int input, Pattern *pattern) {
    Arena *arena = reader->json.arena;
    Str name = json_string(node);
    if (!isupper((unsigned char)node->valuestring[0])) {
        pattern->dtype = dtype_named(reader->json.graph->types, name);
        if (dtype_is(reader->json.graph->types, pattern->dtype, CLASS_OTHER) || !pattern->dtype)
            refuse(reader, node, "expected an element type such as f32, or a variable such as T");
        return;
    }
    const int *first = map_get(&reader->dtype_variables, name);
    if (first)
        pattern->dtype_of = *first;
    else if (input < 0)
        refuse(reader, node, "no input has the element type `%s`", node->valuestring);
    else
        *map_slot(arena, &reader->dtype_variables, name) = arena_copy(arena, &input, sizeof input);
}

// A list is short for an object with only a shape.
static Pattern read_pattern(RuleReader *reader, const cJSON *node, int input, bool *is_optional) {
    const cJSON *name, *dtype = NULL, *shape = node, *value = NULL, *optional = NULL;
    json_expect(&reader->json, node, cJSON_Array | cJSON_Object);
    if (cJSON_IsObject(node))
        READ_MEMBERS(&reader->json, node, {"name", cJSON_String, &name},
                     {"dtype", cJSON_String, &dtype}, {"shape", cJSON_Array, &shape},
                     {"value", cJSON_Array, &value}, {"optional", JSON_BOOL, &optional});
    if (input < 0 && value)
        refuse(reader, value, "only an input has a `value`");
    Pattern pattern = {.dtype_of = -1, .ellipsis = NO_ELLIPSIS};
    if (dtype)
        read_dtype(reader, dtype, input, &pattern);
    pattern.sizes = read_sizes(reader, shape, &pattern.ellipsis);
    pattern.values = read_sizes(reader, value, NULL);
    *is_optional = cJSON_IsTrue(optional);
    return pattern;
}

static void give_sizes(RuleReader *reader, DimList sizes) {
    for (int i = 0; i < sizes.count; i++) {
        int symbol = bare_symbol(reader->dims, sizes.at[i]);
        if (symbol >= 0)
            reader->given[symbol] = sizes.at[i];
    }
}

static void check_names(RuleReader *reader, const cJSON *node, DimList sizes) {
    DimTable *dims = reader->dims;
    for (int i = 0; i < sizes.count; i++) {
        Dim size = sizes.at[i];
        if (dim_is_known(size) &&
            !dim_is_known(dim_translate(dims, dims, size, reader->given, MOST_NAMES)))
            refuse(reader, node,
                   "a name here has no size: each must stand alone in an input, or be in `attrs`");
    }
}

static void read_parameter(RuleReader *reader, const cJSON *node) {
    json_expect(&reader->json, node, cJSON_Number | cJSON_NULL);
    Parameter parameter = {node->string, dim_symbol(reader->dims, str_of(node->string)),
                           read_size(reader, node)};
    if (dims_symbol_count(reader->dims) > MOST_NAMES)
        refuse(reader, node, "the rules have more than %d names", MOST_NAMES);
    give_sizes(reader, (DimList){1, &parameter.symbol});
    array_push(reader->json.arena, &reader->signature->parameters, parameter);
}

// Returns how many of the inputs, from the first, an op must have.
static int read_inputs(RuleReader *reader, const cJSON *list) {
    Signature *signature = reader->signature;
    size_t needed = 0;
    const cJSON *node;
    cJSON_ArrayForEach (node, list) {
        bool is_optional;
        Pattern pattern = read_pattern(reader, node, (int)signature->inputs.count, &is_optional);
        if (!is_optional && needed++ != signature->inputs.count)
            refuse(reader, node, "an input after an optional one must be optional too");
        give_sizes(reader, pattern.sizes);
        give_sizes(reader, pattern.values);
        reader->has_batch |= pattern.ellipsis != NO_ELLIPSIS;
        array_push(reader->json.arena, &signature->inputs, pattern);
    }
    const Pattern *pattern = signature->inputs.items;
    cJSON_ArrayForEach (node, list) {
        check_names(reader, node, pattern->sizes);
        check_names(reader, node, pattern++->values);
    }
    return (int)needed;
}

static void read_output(RuleReader *reader, const cJSON *node) {
    bool is_optional;
    Pattern pattern = read_pattern(reader, node, -1, &is_optional);
    check_names(reader, node, pattern.sizes);
    if (pattern.ellipsis != NO_ELLIPSIS && !reader->has_batch)
        refuse(reader, node, "no input has `...`");
    array_push(reader->json.arena, &reader->signature->outputs, pattern);
}

static void read_clause(RuleReader *reader, const cJSON *node) {
    json_expect(&reader->json, node, cJSON_String);
    Clause clause = {parse(reader, node, true), json_string(node)};
    check_names(reader, node, (DimList){1, &clause.condition});
    array_push(reader->json.arena, &reader->signature->clauses, clause);
}

static void read_rule(RuleReader *reader, const cJSON *object, Map *rules) {
    Arena *arena = reader->json.arena;
    const cJSON *name, *inputs, *outputs, *attrs, *clauses, *pure, *node;
    READ_MEMBERS(&reader->json, object, {"op", cJSON_String, &name},
                 {"inputs", cJSON_Array, &inputs}, {"outputs", cJSON_Array, &outputs},
                 {"attrs", cJSON_Object, &attrs}, {"requires", cJSON_Array, &clauses},
                 {"pure", JSON_BOOL, &pure});
    if (!name || !inputs || !outputs)
        refuse(reader, object, "a rule needs `op`, `inputs` and `outputs`");
    if (!strchr(name->valuestring, '.'))
        refuse(reader, name,
               "an op's name starts with its domain, which is `onnx.` if it has none");
    Signature *signature = reader->signature = arena_new(arena, Signature);
    *signature = (Signature){reader->dims, .is_pure = cJSON_IsTrue(pure)};
    reader->dtype_variables = (Map){0};
    reader->has_batch = false;
    budget_spend(arena->budget, (size_t)dims_symbol_count(reader->dims));
    for (int i = 0; i < dims_symbol_count(reader->dims); i++)
        reader->given[i] = DIM_UNKNOWN;

    cJSON_ArrayForEach (node, attrs)
        read_parameter(reader, node);
    int needed = read_inputs(reader, inputs);
    cJSON_ArrayForEach (node, outputs)
        read_output(reader, node);
    cJSON_ArrayForEach (node, clauses)
        read_clause(reader, node);
    OpRule rule = {name->valuestring, .inputs = {needed, (int)signature->inputs.count},
                   .infer = infer_by_signature, .flags = OP_ANY_RANK, .data = signature};
    *map_slot(arena, rules, json_string(name)) = arena_copy(arena, &rule, sizeof rule);
}

static void read_document(Graph *graph, Str text, Map *rules) {
    Arena *arena = graph->arena;
    RuleReader reader = {{json_parse(arena, text), arena, graph, .refuses_unknown_keys = true},
                         dims_new(arena),
                         .given = arena_raw_array(arena, Dim, MOST_NAMES)};
    for (int i = 0; i < MOST_NAMES; i++)
        reader.given[i] = DIM_UNKNOWN;
    const cJSON *root = reader.json.document.root, *version, *ops, *node;
    READ_MEMBERS(&reader.json, root, {"version", cJSON_Number, &version},
                 {"ops", cJSON_Array, &ops});
    if (version && json_read_int(&reader.json, version) != RULES_VERSION)
        refuse(&reader, version, "this release reads version %d", RULES_VERSION);
    if (!ops)
        refuse(&reader, root, "expected a list of rules in `ops`");
    cJSON_ArrayForEach (node, ops)
        read_rule(&reader, node, rules);
}

// A JSON error has a position but does not say in which text. So it is caught here, and raised
// again with "in the rules" in front.
void read_custom_rules(Graph *graph, Str text, ShapedStatus status, Map *rules) {
    Budget *budget = graph->arena->budget;
    jmp_buf outer;
    memcpy(outer, budget->escape, sizeof outer);
    if (setjmp(budget->escape) == 0) {
        read_document(graph, text, rules);
        memcpy(budget->escape, outer, sizeof outer);
        return;
    }
    memcpy(budget->escape, outer, sizeof outer);
    char cause[sizeof budget->message];
    memcpy(cause, budget->message, sizeof cause);
    give_up(budget, budget->status == SHAPED_UNREADABLE ? status : budget->status,
            "in the rules: %s", cause);
}
