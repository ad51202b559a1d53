// The types and constant tensors of a JSON graph.
#include "formats/json/reader.h"
#include "formats/mlir/fragment.h"

#include <math.h>

static DType read_dtype(JsonReader *reader, const cJSON *node) {
    if (!node)
        return DTYPE_UNKNOWN;
    TypeTable *types = reader->graph->types;
    DType dtype = dtype_named(types, json_string(node));
    if (!dtype_is_valid(types, dtype))
        json_refuse(&reader->document, node,
                    "`%s` is not an element type; they are spelled f32, bf16, i64, ui8, i1, string",
                    node->valuestring);
    if (dtype_is(types, dtype, CLASS_QUANTIZED | CLASS_OTHER))
        dtype_of_element(types, mlir_type_spelled(reader->graph->types, json_string(node)));
    return dtype;
}

static Dim read_dim(JsonReader *reader, const cJSON *node) {
    json_expect(reader, node, JSON_INTEGER | cJSON_NULL);
    if (node->type == cJSON_NULL)
        return DIM_UNKNOWN;
    if (node->type == cJSON_Number) {
        int64_t size = json_read_int(reader, node);
        if (size < -1)
            json_refuse(&reader->document, node, "a dimension cannot be negative");
        return size < 0 ? DIM_UNKNOWN : size;
    }
    const char *error;
    Dim dim = declared_dim(&reader->declared, json_string(node), &error);
    if (error && strpbrk(node->valuestring, "+*/%()"))
        json_refuse(&reader->document, node, "`%s` is not an expression: %s", node->valuestring,
                    error);
    return dim;
}

static Shape read_shape(JsonReader *reader, const cJSON *list) {
    if (!list)
        return shape_unknown();
    int rank = cJSON_GetArraySize(list);
    types_check_rank(reader->graph->types, rank);
    Dim *dims = arena_raw_array(reader->arena, Dim, rank), *dim = dims;
    for (const cJSON *node = list->child; node; node = node->next)
        *dim++ = read_dim(reader, node);
    return (Shape){rank, dims};
}

// `of` is one type, or a list of them.
static void read_parts(JsonReader *reader, const cJSON *of, Type *type) {
    bool is_list = cJSON_IsArray(of);
    type->part_count = is_list ? cJSON_GetArraySize(of) : of != NULL;
    const Type **parts = arena_raw_array(reader->arena, const Type *, type->part_count);
    const cJSON *node = is_list ? of->child : of;
    for (int i = 0; i < type->part_count; i++, node = node->next)
        parts[i] = json_read_type(reader, node);
    type->parts = parts;
}

static const Attr *read_encoding(JsonReader *reader, const cJSON *node) {
    Buffer text = {reader->arena};
    put_json(&text, node);
    const Attr *encoding = map_get(&reader->encodings, buffer_str(&text));
    if (encoding)
        return encoding;
    Attr attr = json_read_attr(reader, node);
    void *copy = arena_copy(reader->arena, &attr, sizeof attr);
    *map_slot(reader->arena, &reader->encodings, buffer_str(&text)) = copy;
    return copy;
}

const char *const json_type_names[TYPE_OPAQUE] = {
    [TYPE_TENSOR] = "tensor",     [TYPE_SCALAR] = "scalar", [TYPE_SEQUENCE] = "sequence",
    [TYPE_OPTIONAL] = "optional", [TYPE_MAP] = "map",       [TYPE_TUPLE] = "tuple"};

static TypeKind kind_named(Str name) {
    TypeKind kind = TYPE_TENSOR;
    while (name.size && kind < TYPE_OPAQUE && !str_is(name, json_type_names[kind]))
        kind++;
    return kind;
}

// Refuses members that the kind has no use for, since rules rely on each kind's form.
static void check_form(const JsonReader *reader, const cJSON *object, const Type *type,
                       bool has_shape) {
    const JsonDocument *document = &reader->document;
    if (type->kind == TYPE_OPAQUE)
        return;
    if (has_shape && type->kind != TYPE_TENSOR)
        json_refuse(document, object, "only a tensor has a `shape`");
    if (type_has_elements(type) && type->part_count)
        json_refuse(document, object, "`of` needs a `type`: sequence, optional, map or tuple");
    if (!type_has_elements(type) && type->kind != TYPE_TUPLE && type->part_count != 1)
        json_refuse(document, object, "`of` must give the one type that it holds");
}

Declaration json_read_declaration(JsonReader *reader, const cJSON *object) {
    Declaration declaration = {0};
    const cJSON *kind, *dtype, *shape, *of, *length, *encoding;
    READ_MEMBERS(reader, object, {"name", cJSON_String, &declaration.name},
                 {"dtype", cJSON_String, &dtype}, {"shape", cJSON_Array, &shape},
                 {"value", JSON_INTEGER | JSON_BOOL | cJSON_Array, &declaration.value},
                 {"default", cJSON_Object, &declaration.fallback}, {"type", cJSON_String, &kind},
                 {"of", cJSON_Object | cJSON_Array, &of}, {"length", JSON_INTEGER, &length},
                 {"encoding", ~0, &encoding});
    if (!kind && !dtype && !shape && !of)
        return declaration;
    Type type = {kind_named(json_string(kind)), read_dtype(reader, dtype),
                 read_shape(reader, shape)};
    read_parts(reader, of, &type);
    check_form(reader, object, &type, shape != NULL);
    Dim items = length ? read_dim(reader, length) : DIM_UNKNOWN;
    if (type.kind == TYPE_SEQUENCE)
        type.shape = (Shape){1, &items};
    else if (type.kind == TYPE_SCALAR)
        type.shape = SCALAR_SHAPE;
    type.encoding = encoding ? read_encoding(reader, encoding) : NULL;
    if (type.kind == TYPE_OPAQUE) {
        const Type *spelled = mlir_type_spelled(reader->graph->types, json_string(kind));
        type.spelling = json_string(kind);
        type.parameters = spelled->parameters;
        if (type_is_memref(spelled))
            type = *spelled;
    }
    declaration.type = type_intern(reader->graph->types, &type);
    return declaration;
}

const Type *json_read_type(JsonReader *reader, const cJSON *object) {
    budget_check_nesting(reader->arena->budget, ++reader->depth, "types");
    const Type *type = json_read_declaration(reader, object).type;
    reader->depth--;
    return type ? type : reader->graph->types->unknown;
}

// Tensors

typedef Array(const cJSON *) Elements;

// The elements may be in one list or in nested ones.
static void flatten(Arena *arena, const cJSON *node, Elements *elements) {
    if (node->type != cJSON_Array)
        array_push(arena, elements, node);
    else
        for (const cJSON *item = node->child; item; item = item->next)
            flatten(arena, item, elements);
}

// The nearest float with `bits` of precision, and with `frexp` exponents in this range.
static double round_to(double real, int bits, int min_exponent, int max_exponent) {
    int exponent;
    if (!isfinite(real) || frexp(real, &exponent) == 0)
        return real;
    int unit = (exponent < min_exponent ? min_exponent : exponent) - bits;
    double rounded = ldexp(nearbyint(ldexp(real, -unit)), unit);
    return fabs(rounded) < ldexp(1, max_exponent) ? rounded : copysign(INFINITY, real);
}

// What the hardware would hold: 0.1 is a different number in each type.
static double read_float_element(const JsonReader *reader, const cJSON *node, DType dtype) {
    double real = json_read_float(reader, node);
    return dtype == DTYPE_F32    ? round_to(real, 24, -125, 128)
           : dtype == DTYPE_BF16 ? round_to(real, 8, -125, 128)
           : dtype == DTYPE_F16  ? round_to(real, 11, -13, 16)
                                 : real;
}

static int64_t read_int_element(const JsonReader *reader, const cJSON *node, DType dtype) {
    const DTypeInfo *info = dtype_info(reader->graph->types, dtype);
    if (node->type & JSON_BOOL)
        return node->type == cJSON_True;
    if (info->class == CLASS_UNSIGNED && info->bits >= 64)
        return json_read_unsigned(reader, node);
    int64_t number = json_read_int(reader, node);
    if (info->bits >= 64)
        return number;
    int64_t bound = (int64_t)((UINT64_C(1) << (info->bits - (info->class == CLASS_SIGNED))) - 1);
    if (number > bound || number < (info->class == CLASS_SIGNED ? -bound - 1 : 0))
        json_refuse(&reader->document, node, "%lld does not fit in %.*s", (long long)number,
                    STR_ARGS(info->name));
    return number;
}

static void store_elements(JsonReader *reader, Tensor *tensor, const Elements *elements) {
    DType dtype = tensor->type->dtype;
    if (dtype_is(reader->graph->types, dtype, CLASS_FLOAT)) {
        double *floats = arena_raw_array(reader->arena, double, elements->count);
        for (size_t i = 0; i < elements->count; i++)
            floats[i] = read_float_element(reader, elements->items[i], dtype);
        tensor->storage = TENSOR_FLOATS;
        tensor->data = floats;
    } else if (dtype_is(reader->graph->types, dtype, CLASS_INTEGER | CLASS_BOOL)) {
        int64_t *ints = arena_raw_array(reader->arena, int64_t, elements->count);
        for (size_t i = 0; i < elements->count; i++)
            ints[i] = read_int_element(reader, elements->items[i], dtype);
        tensor->storage = TENSOR_INTS;
        tensor->data = ints;
    }
}

const Tensor *json_read_tensor(JsonReader *reader, const cJSON *object, Declaration declaration) {
    const Type *type = declaration.type;
    if (!type || !type_has_elements(type) || type->shape.rank < 0)
        json_refuse(&reader->document, object, "a constant needs a `dtype` and a `shape`");
    Tensor *tensor = arena_new(reader->arena, Tensor);
    tensor->type = type;
    tensor->source.record = object;
    if (!declaration.value)
        return tensor;
    if (!type->is_static)
        json_refuse(&reader->document, object, "a constant with a `value` has numbers as sizes");
    Elements elements = {0};
    flatten(reader->arena, declaration.value, &elements);
    bool is_list = declaration.value->type == cJSON_Array;
    if (is_list && (int64_t)elements.count != type->size)
        json_refuse(&reader->document, declaration.value,
                    "there are %zu elements, but the shape has %lld", elements.count,
                    (long long)type->size);
    tensor->is_splat = !is_list && type->size != 1;
    if (!is_list || tensor_is_kept(reader->graph->types, type))
        store_elements(reader, tensor, &elements);
    return tensor;
}
