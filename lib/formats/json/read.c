// Reads a JSON graph: its symbols, functions, regions and ops.
#include "formats/read.h"
#include "formats/json/reader.h"
#include "formats/json/source.h"
#include "formats/json/versions.h"

// The members that a graph, a function, a region and a block all have.
typedef struct Body {
    const cJSON *inputs, *constants, *ops, *outputs, *blocks;
    const cJSON *object; // that has them
} Body;

// clang-format off
#define BODY_MEMBERS(body)                                                                         \
    {"inputs", cJSON_Array, &(body).inputs}, {"constants", cJSON_Array, &(body).constants},        \
    {"ops", cJSON_Array, &(body).ops}, {"outputs", cJSON_Array, &(body).outputs}
// clang-format on

static const cJSON *first_of(const cJSON *list) {
    return list ? list->child : NULL;
}

static void refuse(void *argument, const void *place, Str why) {
    const JsonReader *reader = argument;
    if (!place)
        give_up(reader->arena->budget, SHAPED_UNREADABLE, "%.*s", STR_ARGS(why));
    json_refuse(&reader->document, place, "%.*s", STR_ARGS(why));
}

// An optional operand or result that is left out.
static bool is_omitted(const cJSON *node) {
    return node->type == cJSON_NULL || (node->type == cJSON_String && !node->valuestring[0]);
}

static Values read_uses(JsonReader *reader, Names *names, const cJSON *list, bool may_omit) {
    Values values = values_new(reader->arena, cJSON_GetArraySize(list));
    Value **use = values.items;
    for (const cJSON *node = first_of(list); node; node = node->next, use++) {
        *use = NULL;
        if (may_omit && is_omitted(node))
            continue;
        json_expect(reader, node, cJSON_String);
        names_use(names, use, json_string(node), node);
    }
    return values;
}

typedef enum Role { ROLE_INPUT, ROLE_CONSTANT, ROLE_RESULT } Role;

static Value *read_definition(JsonReader *reader, Names *names, const cJSON *node, Role role,
                              const Op *op) {
    if (role == ROLE_RESULT && is_omitted(node))
        return NULL;
    json_expect(reader, node, cJSON_String | cJSON_Object);
    Declaration declaration = {.name = node};
    if (node->type == cJSON_Object)
        declaration = json_read_declaration(reader, node);
    if (!declaration.name || is_omitted(declaration.name))
        json_refuse(&reader->document, node, "a value needs a `name`");
    if (declaration.value && role != ROLE_CONSTANT)
        json_refuse(&reader->document, declaration.value, "only `constants` have a `value`");
    if (declaration.fallback && role != ROLE_INPUT)
        json_refuse(&reader->document, declaration.fallback, "only `inputs` have a `default`");

    Value *value = names_define(names, json_string(declaration.name), op, node);
    value->written = declaration.type;
    if (str_starts_with(value->name, JSON_UNNAMED))
        value->name = (Str){0};
    if (role == ROLE_CONSTANT) {
        value->literal = json_read_tensor(reader, node, declaration);
    } else if (declaration.fallback) {
        const cJSON *tensor = declaration.fallback;
        value->literal = json_read_tensor(reader, tensor, json_read_declaration(reader, tensor));
        value->written = value->written ? value->written : value->literal->type;
    }
    return value;
}

static Values read_definitions(JsonReader *reader, Names *names, const cJSON *list, Role role,
                               const Op *op) {
    Values values = values_new(reader->arena, cJSON_GetArraySize(list));
    Value **value = values.items;
    for (const cJSON *node = first_of(list); node; node = node->next)
        *value++ = read_definition(reader, names, node, role, op);
    return values;
}

static void read_body(JsonReader *reader, Names *outer, Body body, Region *region);

static void read_regions(JsonReader *reader, Names *names, const cJSON *list, Op *op) {
    Region **end = &op->regions;
    for (const cJSON *node = first_of(list); node; node = node->next) {
        const cJSON *name;
        Body body = {.object = node};
        READ_MEMBERS(reader, node, {"name", cJSON_String, &name}, BODY_MEMBERS(body),
                     {"blocks", cJSON_Array, &body.blocks});
        Region *region = arena_new(reader->arena, Region);
        region->name = json_string(name);
        read_body(reader, names, body, region);
        end = op_add_region(op, end, region);
    }
}

static Op *read_op(JsonReader *reader, Names *names, const cJSON *object) {
    const cJSON *kind, *name, *inputs, *outputs, *attrs, *regions, *broken;
    READ_MEMBERS(reader, object, {"op", cJSON_String, &kind}, {"name", cJSON_String, &name},
                 {"inputs", cJSON_Array, &inputs}, {"outputs", cJSON_Array, &outputs},
                 {"attrs", cJSON_Object, &attrs}, {"regions", cJSON_Array, &regions},
                 {"broken", JSON_BOOL, &broken});
    if (!kind)
        json_refuse(&reader->document, object, "an op needs an `op`, such as \"onnx.Add\"");
    Op *op = graph_new_op(reader->graph, graph_kind(reader->graph, json_string(kind)));
    op->name = json_string(name);
    op->source.record = object;
    op->is_broken = cJSON_IsTrue(broken);
    op->inputs = read_uses(reader, names, inputs, true);
    op->attrs = json_read_attrs(reader, attrs);
    read_regions(reader, names, regions, op);
    op->outputs = read_definitions(reader, names, outputs, ROLE_RESULT, op);
    if (op->is_broken) {
        Str message = arena_printf(reader->arena, "`%.*s` was converted from text with an error",
                                   STR_ARGS(op_label(op)));
        array_push(reader->arena, &reader->graph->diagnostics,
                   (Diagnostic){SEVERITY_ERROR, "invalid-op", op, .message = message});
    }
    return op;
}

static void read_block(JsonReader *reader, Names *names, Body body, Region *block) {
    block->source.record = arena_copy(reader->arena, &(JsonBlock){body.object}, sizeof(JsonBlock));
    reader->declared.makes_symbols = names->depth == 1;
    block->inputs = read_definitions(reader, names, body.inputs, ROLE_INPUT, NULL);
    block->constants = read_definitions(reader, names, body.constants, ROLE_CONSTANT, NULL);
    reader->declared.makes_symbols = false;
    for (const cJSON *node = first_of(body.ops); node; node = node->next)
        region_append(block, read_op(reader, names, node));
    block->outputs = read_uses(reader, names, body.outputs, false);
}

static void read_body(JsonReader *reader, Names *outer, Body body, Region *region) {
    Names names = names_open(outer, cJSON_GetArraySize(body.ops) + cJSON_GetArraySize(body.inputs));
    read_block(reader, &names, body, region);
    Region *block = region;
    for (const cJSON *node = first_of(body.blocks); node; node = node->next) {
        Body further = {.object = node};
        READ_MEMBERS(reader, node, BODY_MEMBERS(further));
        block = block->next_block = arena_new(reader->arena, Region);
        read_block(reader, &names, further, block);
    }
    names_close(&names, region);
    for (block = region; block; block = block->next_block)
        ((JsonBlock *)block->source.record)->values = names.values;
}

static void read_function(JsonReader *reader, Names *top, const cJSON *object) {
    const cJSON *name, *is_public, *attrs, *results;
    Body body = {.object = object};
    READ_MEMBERS(reader, object, {"name", cJSON_String, &name}, {"public", JSON_BOOL, &is_public},
                 {"attrs", cJSON_Object, &attrs}, {"results", cJSON_Array, &results},
                 BODY_MEMBERS(body), {"blocks", cJSON_Array, &body.blocks});
    if (!name)
        json_refuse(&reader->document, object, "a function needs a `name`");
    Function *function = graph_add_function(reader->graph, json_string(name));
    function->is_public = cJSON_IsTrue(is_public);
    function->has_body = body.ops != NULL;
    function->attrs = json_read_attrs(reader, attrs);
    read_body(reader, top, body, &function->body);
    function->result_types =
        arena_raw_array(reader->arena, const Type *, cJSON_GetArraySize(results));
    for (const cJSON *node = first_of(results); node; node = node->next)
        function->result_types[function->result_count++] = json_read_type(reader, node);
}

static void read_opsets(JsonReader *reader, const cJSON *object) {
    Graph *graph = reader->graph;
    for (const cJSON *node = first_of(object); node; node = node->next) {
        Str domain = str_of(node->string);
        if (domain.size == 0 || str_is(domain, "ai.onnx"))
            domain = str_of("onnx");
        if (!graph_add_opset(graph, domain, json_read_int(reader, node)))
            json_refuse(&reader->document, node, "a domain has one version, from 1 up");
    }
}

static void read_symbol(JsonReader *reader, const cJSON *object) {
    const cJSON *name, *min, *max, *declared;
    READ_MEMBERS(reader, object, {"name", cJSON_String, &name}, {"min", JSON_INTEGER, &min},
                 {"max", JSON_INTEGER, &max}, {"declared", cJSON_String, &declared});
    if (!name || is_omitted(name))
        json_refuse(&reader->document, object, "a symbol needs a `name`");
    Range range = {min ? json_read_int(reader, min) : 0,
                   max ? json_read_int(reader, max) : INT64_MAX};
    if (range.min < 0 || range.min > range.max)
        json_refuse(&reader->document, object, "a symbol's range needs 0 <= min <= max");
    Dim symbol = dim_symbol(reader->graph->dims, json_string(name));
    if (declared)
        dims_set_declared(reader->graph->dims, symbol, json_string(declared));
    array_push(reader->arena, &reader->graph->symbol_ranges, (SymbolRange){symbol, range});
}

void read_json(Graph *graph) {
    Arena *arena = graph->arena;
    JsonReader reader = {json_parse(arena, graph->source), arena, graph, {arena, graph->dims}};
    const JsonDocument *document = &reader.document;
    const cJSON *version, *name, *opsets, *symbols, *attrs, *functions, *entry, *rules;
    graph->source_record = arena_copy(arena, document, sizeof *document);
    Body body = {.object = document->root};
    READ_MEMBERS(&reader, document->root, {"version", cJSON_Number, &version},
                 {"name", cJSON_String, &name}, {"opsets", cJSON_Object, &opsets},
                 {"symbols", cJSON_Array, &symbols}, {"attrs", cJSON_Object, &attrs},
                 {"functions", cJSON_Array, &functions}, {"entry", cJSON_String, &entry},
                 {"rules", cJSON_Object, &rules}, BODY_MEMBERS(body),
                 {"blocks", cJSON_Array, &body.blocks});
    int64_t number = version ? json_read_int(&reader, version) : LATEST_JSON_VERSION;
    if (number < 1 || number > LATEST_JSON_VERSION)
        json_refuse(document, version, "this release reads versions 1 to %d", LATEST_JSON_VERSION);
    bool has_body = body.inputs || body.constants || body.ops || body.outputs;
    if (!has_body && !functions)
        json_refuse(document, document->root, "a graph needs `inputs`, `ops` or `functions`");

    if (rules) {
        Buffer text = {arena};
        put_json(&text, rules);
        graph->rules = buffer_str(&text);
    }
    read_opsets(&reader, opsets);
    for (const cJSON *node = first_of(symbols); node; node = node->next)
        read_symbol(&reader, node);
    graph->attrs = json_read_attrs(&reader, attrs);
    Names top = {graph, refuse, &reader};
    if (has_body) {
        graph->entry = graph_add_function(graph, (Str){0});
        graph->entry->has_body = graph->entry->is_public = true;
        read_body(&reader, &top, body, &graph->entry->body);
    }
    for (const cJSON *node = first_of(functions); node; node = node->next)
        read_function(&reader, &top, node);
    if (entry && !(graph->entry = graph_find_function(graph, json_string(entry))))
        json_refuse(document, entry, "no function is named `%s`", entry->valuestring);
    if (number == 1)
        migrate_version_1(graph);
}
