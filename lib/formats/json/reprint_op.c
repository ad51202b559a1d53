// Patches one op or definition of a JSON graph's text, or writes a new one.
#include "formats/declared.h"
#include "formats/json/print_value.h"
#include "formats/json/reprinter.h"

static Str quoted(Reprinter *printer, Str name) {
    Buffer text = {printer->arena};
    put_bytes_string(&text, name);
    return buffer_str(&text);
}

void patch_json_uses(Reprinter *printer, Located list, Values uses, Values read) {
    JsonWalk walk = json_walk_of(list);
    int walked = 0;
    Located entry = {0};
    for (int i = 0; i < uses.count; i++) {
        if (!use_has_new_name(printer->graph, uses, read, i))
            continue;
        for (; walked <= i; walked++)
            json_walk_next(&walk, &entry);
        patch_json(printer, entry.text,
                   uses.items[i] ? quoted(printer, uses.items[i]->name) : str_of("null"));
    }
}

// The type's members, with the names that `old_shape` has on the axes in `named_axes`.
static void put_declared_type(Reprinter *printer, Buffer *out, const Type *type,
                              const cJSON *old_shape, uint64_t named_axes) {
    TypeTable *types = printer->graph->types;
    if (!named_axes || !cJSON_IsArray(old_shape) || type->kind != TYPE_TENSOR) {
        put_type_members(out, types, type);
        return;
    }
    Type unshaped = *type;
    unshaped.shape = shape_unknown();
    put_type_members(out, types, &unshaped);
    const cJSON *old = old_shape->child;
    for (int axis = 0; axis < type->shape.rank; axis++, old = old ? old->next : NULL) {
        put_text(out, axis ? ", " : ", \"shape\": [");
        Dim dim = type->shape.dims[axis];
        if (named_axes >> axis & 1 && !dim_is_int(dim) && old && cJSON_IsString(old) &&
            declared_is_name(str_of(old->valuestring)))
            put_json(out, old);
        else
            put_dim_json(out, types->dims, dim);
    }
    put_text(out, type->shape.rank > 0 ? "]" : "");
}

static bool declares_type(const cJSON *member) {
    static const char *const keys[] = {"type", "dtype", "shape", "of", "length", "encoding"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(member->string, keys[i]) == 0)
            return true;
    return false;
}

static Str redeclared(Reprinter *printer, Located entry, const Value *value) {
    const ValueChanges *changes = value_changes(printer->graph, value);
    size_t room = 2 * entry.text.size + 96;
    Buffer out = {printer->arena, arena_alloc(printer->arena, room), 0, room};
    bool is_object = cJSON_IsObject(entry.node);
    put_text(&out, "{\"name\": ");
    put_str(&out, changes->is_renamed ? quoted(printer, value->name)
                  : is_object         ? located_member(entry, "name").text
                                      : entry.text);
    if (value->written)
        put_declared_type(printer, &out, value->written,
                          cJSON_GetObjectItemCaseSensitive(entry.node, "shape"),
                          changes->named_axes);
    for (const cJSON *member = entry.node->child; member; member = member->next) {
        if (declares_type(member) || strcmp(member->string, "name") == 0)
            continue;
        put_text(&out, ", ");
        put_json_string(&out, str_of(member->string));
        put_text(&out, ": ");
        put_json(&out, member);
    }
    put_char(&out, '}');
    return buffer_str(&out);
}

void patch_definition(Reprinter *printer, Located entry, const Value *value) {
    if (!value)
        return;
    if (value->written != read_type_of(printer->graph, value))
        patch_json(printer, entry.text, redeclared(printer, entry, value));
    else if (value_changes(printer->graph, value)->is_renamed)
        patch_json(printer,
                   cJSON_IsObject(entry.node) ? located_member(entry, "name").text : entry.text,
                   quoted(printer, value->name));
}

// Unchanged attributes are copied as text, which has the elements of weights that an Attr lacks.
static void patch_attrs(Reprinter *printer, const Op *op, Located object) {
    const OpChanges *changes = op_changes(printer->graph, op);
    Buffer out = {printer->arena};
    put_char(&out, '{');
    JsonWalk walk = json_walk_of(located_member(object, "attrs"));
    for (Located old; json_walk_next(&walk, &old);) {
        if (attr_change(changes, str_of(old.node->string)))
            continue;
        put_json_string(&out, str_of(old.node->string));
        put_text(&out, ": ");
        put_str(&out, old.text);
        put_text(&out, ", ");
    }
    Array(Attr) changed = {0};
    for (int i = 0; i < op->attrs.count; i++)
        if (attr_change(changes, op->attrs.items[i].name))
            array_push(printer->arena, &changed, op->attrs.items[i]);
    Buffer added = {printer->arena};
    put_attrs_object(&added, printer->graph->types, (Attrs){changed.items, (int)changed.count});
    put_str(&out, str_slice(buffer_str(&added), 1, added.size));
    json_set_member(printer, object, "attrs", buffer_str(&out));
}

// The reader puts a `then_branch` first, and keeps the order of the others.
static void patch_regions(Reprinter *printer, const Op *op, Located list) {
    Map by_node = {0};
    for (const Region *region = op->regions; region; region = region->next) {
        uintptr_t address = (uintptr_t)((const JsonBlock *)region->source.record)->object;
        *map_slot_copying(printer->arena, &by_node, KEY_OF(address)) = (void *)region;
    }
    JsonWalk walk = json_walk_of(list);
    for (Located object; json_walk_next(&walk, &object);) {
        uintptr_t address = (uintptr_t)object.node;
        patch_json_region(printer, map_get(&by_node, KEY_OF(address)), object);
    }
}

void patch_json_op(Reprinter *printer, const Op *op, Located object) {
    const OpChanges *changes = op_changes(printer->graph, op);
    int wanted = 2 + (op->regions != NULL);
    JsonWalk members = json_walk_of(object);
    for (Located member; wanted && json_walk_next(&members, &member); wanted--) {
        Str key = str_of(member.node->string);
        if (str_is(key, "inputs")) {
            patch_json_uses(printer, member, op->inputs, changes->read_inputs);
        } else if (str_is(key, "outputs")) {
            patch_definitions(printer, member, op->outputs);
        } else if (op->regions && str_is(key, "regions")) {
            patch_regions(printer, op, member);
        } else {
            wanted++;
        }
    }
    if (changes->is_renamed)
        json_set_member(printer, object, "name", quoted(printer, op->name));
    if (changes->attrs.count)
        patch_attrs(printer, op, object);
}

static void put_values(Reprinter *printer, Buffer *out, Values values, bool are_definitions) {
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        bool has_type = are_definitions && value && value->written;
        put_text(out, i ? ", " : "");
        put_text(out, has_type ? "{\"name\": " : "");
        put_str(out, value ? quoted(printer, value->name) : str_of("null"));
        if (has_type)
            put_type_members(out, printer->graph->types, value->written);
        put_text(out, has_type ? "}" : "");
    }
}

Str new_op_text(Reprinter *printer, const Op *op) {
    Buffer out = {printer->arena};
    put_text(&out, "{\"op\": ");
    put_bytes_string(&out, op->kind->name);
    if (op->name.size) {
        put_text(&out, ", \"name\": ");
        put_bytes_string(&out, op->name);
    }
    put_text(&out, ", \"inputs\": [");
    put_values(printer, &out, op->inputs, false);
    put_text(&out, "], \"outputs\": [");
    put_values(printer, &out, op->outputs, true);
    put_char(&out, ']');
    if (op->attrs.count) {
        put_text(&out, ", \"attrs\": ");
        put_attrs_object(&out, printer->graph->types, op->attrs);
    }
    put_char(&out, '}');
    return buffer_str(&out);
}

// The elements are copied from the source node if there is one, since a Tensor omits weights.
Str new_constant_text(Reprinter *printer, const Value *constant) {
    const Tensor *tensor = constant->literal;
    const cJSON *elements = cJSON_GetObjectItemCaseSensitive(tensor->source.record, "value");
    Buffer out = {printer->arena};
    put_text(&out, "{\"name\": ");
    put_bytes_string(&out, constant->name);
    if (elements) {
        put_type_members(&out, printer->graph->types, tensor->type);
        put_text(&out, ", \"value\": ");
        put_json(&out, elements);
    } else {
        put_tensor_members(&out, printer->graph->types, tensor);
    }
    put_char(&out, '}');
    return buffer_str(&out);
}
