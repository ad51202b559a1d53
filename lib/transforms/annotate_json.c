// Replaces each entry of an op's `outputs` by one that declares its type, and copies the rest of
// the text as it is. cJSON's tree has no positions, so the text is walked in step with it.
#include "formats/json/print_value.h"
#include "formats/json/text.h"
#include "transforms/annotate.h"

typedef struct Annotator {
    Buffer *out;
    const Analysis *analysis;
    const Op **ops; // by id, which is the order that the reader met them in
    uint32_t next_op;
    bool inputs_changed;
    Map types; // to write, by node
    Str text;
    size_t at, copied; // offsets into it
} Annotator;

static const cJSON *first_in(const cJSON *object, const char *key) {
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(object, key);
    return list ? list->child : NULL;
}

static void index_op(void *ops, const Op *op) {
    ((const Op **)ops)[op->id] = op;
}

static void mark_values(Annotator *annotator, const cJSON *node, Values values) {
    for (int i = 0; i < values.count; i++, node = node->next) {
        const Value *value = values.items[i];
        const Type *type = type_to_declare(annotator->analysis, value, annotator->inputs_changed);
        uintptr_t address = (uintptr_t)node;
        if (type && type != value->written)
            *map_slot_copying(annotator->out->arena, &annotator->types, KEY_OF(address)) =
                (void *)type;
    }
}

// A region's input that is declared like its operand must stay so.
static void mark_respelled(Annotator *annotator, const cJSON *node, Values inputs) {
    for (int i = 0; i < inputs.count && node; i++, node = node->next)
        if (inputs.items[i]->written && respelled_type(annotator->analysis, inputs.items[i]))
            mark_values(annotator, node, (Values){&inputs.items[i], 1});
}

static void mark_region(Annotator *annotator, const cJSON *region);

static void mark_block(Annotator *annotator, const cJSON *body) {
    for (const cJSON *op = first_in(body, "ops"); op; op = op->next) {
        const Op *read = annotator->ops[annotator->next_op++];
        mark_values(annotator, first_in(op, "outputs"), read->outputs);
        const Region *block = read->regions;
        for (const cJSON *region = first_in(op, "regions"); region;
             region = region->next, block = block->next) {
            mark_respelled(annotator, first_in(region, "inputs"), block->inputs);
            mark_region(annotator, region);
        }
    }
}

static void mark_region(Annotator *annotator, const cJSON *region) {
    mark_block(annotator, region);
    for (const cJSON *block = first_in(region, "blocks"); block; block = block->next)
        mark_block(annotator, block);
}

static void put_declaration(Annotator *annotator, const cJSON *node, const Type *type) {
    static const char *const replaced[] = {"name", "type",   "dtype",   "shape",
                                           "of",   "length", "encoding"};
    Buffer *out = annotator->out;
    put_text(out, "{\"name\": ");
    put_json(out, cJSON_IsString(node) ? node : cJSON_GetObjectItemCaseSensitive(node, "name"));
    put_type_members(out, annotator->analysis->graph->types, type);
    for (const cJSON *member = node->child; member; member = member->next) {
        bool is_kept = true;
        for (size_t i = 0; i < COUNT_OF(replaced); i++)
            is_kept &= strcmp(member->string, replaced[i]) != 0;
        if (!is_kept)
            continue;
        put_text(out, ", ");
        put_json_string(out, str_of(member->string));
        put_text(out, ": ");
        put_json(out, member);
    }
    put_char(out, '}');
}

// The text has been parsed, so what comes next is always there.
static void skip_separators(Annotator *annotator) {
    while (strchr(" \t\r\n,:", annotator->text.data[annotator->at]))
        annotator->at++;
}

static void skip_scalar(Annotator *annotator) {
    const char *text = annotator->text.data;
    if (text[annotator->at++] == '"') {
        while (text[annotator->at] != '"')
            annotator->at += text[annotator->at] == '\\' ? 2 : 1;
        annotator->at++;
        return;
    }
    while (!strchr(" \t\r\n,]}", text[annotator->at]))
        annotator->at++;
}

static void walk(Annotator *annotator, const cJSON *node) {
    skip_separators(annotator);
    if (node->string) {
        skip_scalar(annotator);
        skip_separators(annotator);
    }
    size_t start = annotator->at;
    if (cJSON_IsArray(node) || cJSON_IsObject(node)) {
        annotator->at++;
        for (const cJSON *child = node->child; child; child = child->next)
            walk(annotator, child);
        skip_separators(annotator);
        annotator->at++;
    } else {
        skip_scalar(annotator);
    }
    uintptr_t address = (uintptr_t)node;
    const Type *type = map_get(&annotator->types, KEY_OF(address));
    if (type) {
        put_str(annotator->out, str_slice(annotator->text, annotator->copied, start));
        put_declaration(annotator, node, type);
        annotator->copied = annotator->at;
    }
}

void write_annotated_json(Buffer *out, const Analysis *analysis) {
    const Graph *graph = analysis->graph;
    const cJSON *root = json_parse(out->arena, graph->source).root;
    Annotator annotator = {out, analysis, arena_array(out->arena, const Op *, graph->op_count),
                           .inputs_changed = inputs_were_changed(analysis), .text = graph->source};
    graph_each_op(graph, index_op, (void *)annotator.ops);

    // The top level, if it has a body, is the first function.
    const cJSON *listed = first_in(root, "functions");
    size_t unlisted = graph->functions.count -
                      cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(root, "functions"));
    array_each (function, &graph->functions) {
        bool is_top = (*function)->id < unlisted;
        const cJSON *body = is_top ? root : listed;
        listed = is_top ? listed : listed->next;
        if (*function == graph->entry)
            mark_values(&annotator, first_in(body, "inputs"), graph->entry->body.inputs);
        mark_region(&annotator, body);
    }
    while (graph->source.data[annotator.at] != '{')
        annotator.at++;
    walk(&annotator, root);
    put_str(out, str_slice(graph->source, annotator.copied, graph->source.size));
}
