// A VHLO op writes every attribute, flat and with no defaults. StableHLO's gathers some into
// dictionaries, and leaves others out.
#include "formats/vhlo/vhlo.h"

typedef struct Group {
    Attr items[1 + MOST_FIELDS];
    int count;
} Group;

const OpField *stored_field(const StoredForm *form, Str name) {
    for (int i = 0; i < form->count; i++)
        if (str_equal(form->fields[i].name, name))
            return &form->fields[i];
    return NULL;
}

static bool is_default(const Attr *attr) {
    const Attr *mode = attr_item(attr, "mode");
    switch (attr->kind) {
    case ATTR_INT:
        return attr->integer == 0 && str_is(attr->name, "version");
    case ATTR_STRING:
        return attr->string.size == 0 ||
               (str_is(attr->name, "compare_type") && str_is(attr->string, "NOTYPE"));
    case ATTR_TENSOR:
        return attr->tensor->type->size == 0;
    case ATTR_TYPE:
        return str_is(attr->type->spelling, "none");
    case ATTR_DICT:
        return attr->count == 0 || (str_is(attr->name, "result_accuracy") && mode &&
                                    mode->kind == ATTR_STRING && str_is(mode->string, "DEFAULT"));
    case ATTR_INTS:
    case ATTR_LIST:
        return attr->count == 0;
    default:
        return false;
    }
}

// What is no short vector of integers stays as it is, for the op's rule to report.
static Attr as_list(Graph *graph, Attr attr) {
    const Tensor *tensor = attr.kind == ATTR_TENSOR ? attr.tensor : NULL;
    if (!tensor || tensor->type->shape.rank != 1 || !tensor_is_kept(graph->types, tensor->type))
        return attr;
    int64_t *ints = arena_raw_array(graph->arena, int64_t, (size_t)tensor->type->size);
    for (int64_t i = 0; i < tensor->type->size; i++) {
        if (!tensor_int(graph->types, tensor, i, &ints[i]))
            return attr;
        ints[i] = dim_of_int(ints[i]);
    }
    return (Attr){attr.name, ATTR_INTS, (int)tensor->type->size, .ints = ints};
}

static void add_member(Group *group, Attr member) {
    if (group->count < MOST_FIELDS)
        group->items[++group->count] = member;
}

static Attr gathered(Graph *graph, const char *name, const char *kind, Group *group) {
    group->items[0] = attr_named("#", attr_of_string(str_of(kind)));
    size_t count = (size_t)group->count + 1;
    return (Attr){str_of(name), ATTR_DICT, (int)count,
                  .items = arena_copy(graph->arena, group->items, count * sizeof(Attr))};
}

static bool has_layouts(Attrs stored) {
    const Attr *operands = attrs_find(stored, "operand_layouts");
    const Attr *results = attrs_find(stored, "result_layouts");
    return (operands && !is_default(operands)) || (results && !is_default(results));
}

// A collective has an id alone, where 0 means that it has no channel.
static Attr *add_channel(Graph *graph, Attr *out, Attrs stored) {
    const Attr *id = attrs_find(stored, "channel_id"), *type = attrs_find(stored, "channel_type");
    if (!id || (!type && id->kind == ATTR_INT && id->integer == 0))
        return out;
    Group channel = {.count = 0};
    add_member(&channel, attr_named("handle", *id));
    add_member(&channel, attr_named("type", type ? *type : attr_of_int(0)));
    *out = gathered(graph, "channel_handle", "stablehlo.channel_handle", &channel);
    return out + 1;
}

// StableHLO parses these in this order only. Without an algorithm, each is the type `none`.
static Attr *add_algorithm(Graph *graph, Attr *out, Attrs stored) {
    static const char *const names[] = {"lhs_precision_type",          "rhs_precision_type",
                                        "accumulation_type",           "lhs_component_count",
                                        "rhs_component_count",         "num_primitive_operations",
                                        "allow_imprecise_accumulation"};
    Group algorithm;
    algorithm.count = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Attr *member = attrs_find(stored, names[i]);
        if (member)
            add_member(&algorithm, *member);
    }
    *out = gathered(graph, "algorithm", "stablehlo.dot_algorithm", &algorithm);
    return out + 1;
}

static bool is_left_out(FieldRole role, const Attr *attr, bool keeps_layouts) {
    if (role == ROLE_UNIT)
        return attr->kind == ATTR_INT && attr->integer == 0;
    if (role == ROLE_DEFAULTED || role == ROLE_HINT || role == ROLE_SYMBOL ||
        role == ROLE_ALGORITHM)
        return is_default(attr);
    return role == ROLE_CHANNEL || (role == ROLE_LAYOUTS && !keeps_layouts);
}

// No dictionary is made without taking an attribute away, so the list never grows.
Attrs stablehlo_attrs_of(Graph *graph, const StoredForm *form, Attrs stored) {
    if (form->count == 0 || stored.count == 0)
        return stored;
    Attr *first = arena_raw_array(graph->arena, Attr, stored.count), *out = first;
    Group numbers;
    numbers.count = 0;
    bool has_channel = false, has_algorithm = false, keeps_layouts = has_layouts(stored);
    for (const Attr *attr = stored.items; attr < stored.items + stored.count; attr++) {
        const OpField *field = stored_field(form, attr->name);
        FieldRole role = field ? field->role : ROLE_SAME;
        has_channel |= role == ROLE_CHANNEL;
        if (is_left_out(role, attr, keeps_layouts))
            continue;
        if (role == ROLE_NUMBERS)
            add_member(&numbers, as_list(graph, *attr));
        else if (role == ROLE_ALGORITHM)
            has_algorithm = true;
        else
            *out++ = role == ROLE_ARRAY || role == ROLE_HINT ? as_list(graph, *attr) : *attr;
    }
    if (numbers.count)
        *out++ = gathered(graph, form->numbers_name, form->numbers_kind, &numbers);
    if (has_algorithm)
        out = add_algorithm(graph, out, stored);
    if (has_channel)
        out = add_channel(graph, out, stored);
    return (Attrs){first, (int)(out - first)};
}
