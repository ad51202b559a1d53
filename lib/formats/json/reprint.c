// Prints a JSON graph over its own text: functions, blocks, and the lists in them.
#include "formats/print.h"

#include "formats/json/print_value.h"
#include "formats/json/reprinter.h"

// Walking

JsonWalk json_walk_of(Located container) {
    return (JsonWalk){container.node ? container.node->child : NULL,
                      {container.text.data, container.text.size}};
}

bool json_walk_next(JsonWalk *walk, Located *item) {
    if (!walk->next)
        return false;
    ShapedBytes key, text;
    json_next(&walk->rest, walk->next->string ? &key : NULL, &text);
    *item = (Located){walk->next, {text.data, text.size}};
    walk->next = walk->next->next;
    return true;
}

Located located_member(Located object, const char *key) {
    const cJSON *wanted = cJSON_GetObjectItemCaseSensitive(object.node, key);
    JsonWalk walk = json_walk_of(object);
    for (Located member; wanted && json_walk_next(&walk, &member);)
        if (member.node == wanted)
            return member;
    return (Located){0};
}

static bool is_one_of(const char *key, const char *const *keys) {
    while (*keys && strcmp(key, *keys) != 0)
        keys++;
    return *keys != NULL;
}

static void index_texts(Reprinter *printer, Located object) {
    static const char *const lists[] = {"functions", "blocks", "regions", "ops", "constants", NULL};
    JsonWalk members = json_walk_of(object);
    for (Located list; json_walk_next(&members, &list);) {
        JsonWalk items = json_walk_of(is_one_of(list.node->string, lists) ? list : (Located){0});
        for (Located item; json_walk_next(&items, &item);) {
            uintptr_t address = (uintptr_t)item.node;
            *map_slot_copying(printer->arena, &printer->texts, KEY_OF(address)) =
                arena_copy(printer->arena, &item, sizeof item);
            if (cJSON_IsObject(item.node))
                index_texts(printer, item);
        }
    }
}

static Located root_of(const Graph *graph) {
    const JsonDocument *document = graph->source_record;
    return (Located){document->root, {document->text.data, document->text.size}};
}

Located json_locate(Reprinter *printer, const cJSON *node) {
    if (printer->texts.count == 0)
        index_texts(printer, root_of(printer->graph));
    uintptr_t address = (uintptr_t)node;
    const Located *found = map_get(&printer->texts, KEY_OF(address));
    return found ? *found : (Located){0};
}

// Patching

void patch_json(Reprinter *printer, Str old, Str text) {
    add_patch(printer->arena, &printer->patches, old, text);
}

// The space between a list's or an object's opening bracket and its first item.
static Str leading_space(Str container) {
    Str inside = str_slice(container, 1, container.size);
    return (Str){inside.data, (size_t)(str_trim(inside).data - inside.data)};
}

void json_set_member(Reprinter *printer, Located object, const char *key, Str value) {
    Located old = located_member(object, key);
    if (old.node) {
        patch_json(printer, old.text, value);
        return;
    }
    Str space = leading_space(object.text),
        members = str_trim(str_slice(object.text, 0, object.text.size - 1));
    Buffer text = {printer->arena};
    put_text(&text, object.node->child ? "," : "");
    put_str(&text, space.size ? space : str_of(" "));
    put_json_string(&text, str_of(key));
    put_text(&text, ": ");
    put_str(&text, value);
    patch_json(printer, (Str){members.data + members.size, 0}, buffer_str(&text));
}

Patches json_begin_item(Reprinter *printer) {
    Patches outer = printer->patches;
    printer->patches = (Patches){0};
    return outer;
}

Str json_end_item(Reprinter *printer, Patches outer, Str text) {
    Buffer out = {printer->arena};
    put_patched(&out, text, &printer->patches);
    printer->patches = outer;
    return buffer_str(&out);
}

// Lists with added, erased or moved items

// A new list, laid out like the old one.
typedef struct NewList {
    Buffer text;
    Str space, closing_space;
} NewList;

static NewList begin_list(Reprinter *printer, Located old) {
    NewList list = {{printer->arena}};
    put_char(&list.text, '[');
    if (old.node && old.node->child) {
        Str items = str_trim(str_slice(old.text, 0, old.text.size - 1));
        list.space = leading_space(old.text);
        list.closing_space = str_slice(old.text, items.size, old.text.size - 1);
    }
    return list;
}

static void add_item(NewList *list, Str item) {
    if (list->text.size > 1)
        put_text(&list->text, list->space.size ? "," : ", ");
    put_str(&list->text, list->space);
    put_str(&list->text, item);
}

static void end_list(Reprinter *printer, NewList *list, Located object, const char *key) {
    put_str(&list->text, list->text.size > 1 ? list->closing_space : (Str){0});
    put_char(&list->text, ']');
    json_set_member(printer, object, key, buffer_str(&list->text));
}

static Str definition_text(Reprinter *printer, Located entry, const Value *value) {
    Patches outer = json_begin_item(printer);
    patch_definition(printer, entry, value);
    return json_end_item(printer, outer, entry.text);
}

static const Value *value_of_entry(const Region *block, const cJSON *entry) {
    const cJSON *name =
        cJSON_IsString(entry) ? entry : cJSON_GetObjectItemCaseSensitive(entry, "name");
    return map_get(&((const JsonBlock *)block->source.record)->values, str_of(name->valuestring));
}

// Rebuilds a list of definitions, and appends those of `arrivals` that are new or have moved.
static void rewrite_definitions(Reprinter *printer, const Region *block, Located object,
                                const char *key, Values arrivals) {
    Located old = located_member(object, key);
    NewList list = begin_list(printer, old);
    JsonWalk walk = json_walk_of(old);
    for (Located entry; json_walk_next(&walk, &entry);) {
        const Value *value = value_of_entry(block, entry.node);
        if (!value_changes(printer->graph, value)->is_displaced)
            add_item(&list, definition_text(printer, entry, value));
    }
    for (int i = 0; i < arrivals.count; i++)
        if (value_changes(printer->graph, arrivals.items[i])->is_displaced)
            add_item(&list, new_constant_text(printer, arrivals.items[i]));
    end_list(printer, &list, object, key);
}

static void rewrite_ops(Reprinter *printer, const Region *block, Located object) {
    NewList list = begin_list(printer, located_member(object, "ops"));
    region_each_op (op, block) {
        if (!op->source.record) {
            add_item(&list, new_op_text(printer, op));
            continue;
        }
        Located old = json_locate(printer, op->source.record);
        Patches outer = json_begin_item(printer);
        patch_json_op(printer, op, old);
        add_item(&list, json_end_item(printer, outer, old.text));
    }
    end_list(printer, &list, object, "ops");
}

// Blocks

void patch_definitions(Reprinter *printer, Located list, Values values) {
    JsonWalk walk = json_walk_of(list);
    Located entry;
    for (int i = 0; json_walk_next(&walk, &entry); i++)
        patch_definition(printer, entry, values.items[i]);
}

// The reader may have reordered the ops, so an op that is out of step with the text is looked up.
static void patch_ops(Reprinter *printer, const Region *block, Located list) {
    JsonWalk walk = json_walk_of(list);
    Located object;
    for (const Op *op = block->first; json_walk_next(&walk, &object); op = op->next)
        patch_json_op(printer, op,
                      object.node == op->source.record ? object
                                                       : json_locate(printer, op->source.record));
}

static void patch_results(Reprinter *printer, const Function *function, Located list) {
    const Type **read = block_changes(&function->body)->read_result_types;
    JsonWalk walk = json_walk_of(list);
    Located entry;
    for (int i = 0; read && json_walk_next(&walk, &entry); i++) {
        Buffer text = {printer->arena};
        put_type_object(&text, printer->graph->types, function->result_types[i]);
        if (function->result_types[i] != read[i])
            patch_json(printer, entry.text, buffer_str(&text));
    }
}

static void patch_block(Reprinter *printer, const Region *block, Located object) {
    const BlockChanges *changes = block_changes(block);
    JsonWalk walk = json_walk_of(object);
    for (Located member; json_walk_next(&walk, &member);) {
        Str key = str_of(member.node->string);
        if (str_is(key, "inputs") && !changes->read_inputs.items)
            patch_definitions(printer, member, block->inputs);
        else if (str_is(key, "constants") && !changes->has_new_constants)
            patch_definitions(printer, member, block->constants);
        else if (str_is(key, "ops") && !changes->has_new_ops)
            patch_ops(printer, block, member);
        else if (str_is(key, "outputs"))
            patch_json_uses(printer, member, block->outputs, changes->read_outputs);
    }
    if (changes->read_inputs.items)
        rewrite_definitions(printer, block, object, "inputs", (Values){0});
    if (changes->has_new_constants)
        rewrite_definitions(printer, block, object, "constants", block->constants);
    if (changes->has_new_ops)
        rewrite_ops(printer, block, object);
}

void patch_json_region(Reprinter *printer, const Region *region, Located object) {
    patch_block(printer, region, object);
    JsonWalk walk = json_walk_of(located_member(object, "blocks"));
    for (Located further; json_walk_next(&walk, &further);)
        patch_block(printer, region = region->next_block, further);
}

static void patch_note(Reprinter *printer, Located root) {
    const Attr *earlier = attrs_find(printer->graph->attrs, GRAPH_NOTE_KEY);
    Str note = graph_note(printer->graph,
                          earlier && earlier->kind == ATTR_STRING ? earlier->string : (Str){0});
    if (note.size == 0)
        return;
    Located attrs = located_member(root, "attrs");
    Buffer text = {printer->arena};
    put_text(&text, attrs.node ? "" : "{\"" GRAPH_NOTE_KEY "\": ");
    put_json_string(&text, note);
    put_text(&text, attrs.node ? "" : "}");
    json_set_member(printer, attrs.node ? attrs : root, attrs.node ? GRAPH_NOTE_KEY : "attrs",
                    buffer_str(&text));
}

void print_json(Pieces *out, const Graph *graph) {
    Reprinter printer = {graph, out->arena};
    Located root = root_of(graph);
    JsonWalk listed = json_walk_of(located_member(root, "functions"));
    array_each (function, &graph->functions) {
        const Region *body = &(*function)->body;
        Located object = root;
        if (((const JsonBlock *)body->source.record)->object != root.node)
            json_walk_next(&listed, &object);
        patch_json_region(&printer, body, object);
        patch_results(&printer, *function, located_member(object, "results"));
    }
    patch_note(&printer, root);
    apply_patches(out, graph->source, &printer.patches);
}
