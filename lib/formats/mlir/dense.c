// Constants: `dense<...> : type` and its relatives. The elements come before the type that says
// whether they matter, so they are skipped first, and decoded afterwards if they do.
#include "formats/mlir/parser.h"

typedef struct Elements {
    const DTypeInfo *dtype;
    const Type *type;
    int64_t count;
    union {
        int64_t *ints;
        double *floats;
    };
} Elements;

static void skip_elements(MlirParser *parser) {
    const char *at = parser->cursor.at;
    if (parser->cursor.next != '<')
        scan_fail_without(parser, str_of("<"));
    const char *closer = memchr(at, '>', (size_t)(parser->end - at));
    size_t size = closer ? (size_t)(closer - at) : 0;
    if (closer && !memchr(at, '"', size) && !memchr(at, '/', size))
        scan_past(parser, closer + 1);
    else
        scan_brackets(parser);
}

static void read_element(MlirParser *parser, Elements *elements) {
    Cursor start = parser->cursor;
    int64_t index = elements->count++;
    bool fits = true;
    if (elements->dtype->class == CLASS_FLOAT)
        fits =
            number_as_float(scan_number(parser), elements->type->dtype, &elements->floats[index]);
    else if (mlir_accept(parser, "true") || mlir_accept(parser, "false"))
        elements->ints[index] = start.next == 't';
    else
        fits = number_as_int(scan_number(parser), elements->dtype, &elements->ints[index]);
    if (!fits) {
        parser->cursor = start;
        mlir_fail(parser,
                  arena_printf(parser->arena, "an %.*s", STR_ARGS(elements->dtype->name)).data);
    }
}

static void read_axis(MlirParser *parser, Elements *elements, int axis) {
    Shape shape = elements->type->shape;
    if (axis == shape.rank) {
        read_element(parser, elements);
        return;
    }
    const char *begin = parser->cursor.at;
    int64_t count = 0;
    scan_expect(parser, '[');
    do {
        read_axis(parser, elements, axis + 1);
    } while (++count < shape.dims[axis] && scan_accept(parser, ','));
    if (parser->cursor.next == ',' || (count < shape.dims[axis] && parser->cursor.next == ']'))
        scan_reject(parser, begin, "the constant's type asks for a list of %lld here",
                    (long long)shape.dims[axis]);
    scan_expect(parser, ']');
}

// Hex data whose length fits neither one element nor all of them marks an elided constant.
static void decode_hex(MlirParser *parser, Tensor *tensor, const DTypeInfo *dtype, Str text) {
    if (dtype->bits % 8 || !str_starts_with(text, "\"0x"))
        return;
    size_t width = (size_t)dtype->bits / 8, size = (text.size - 4) / 2;
    bool is_splat = size == width;
    if (!is_splat && !(tensor_is_kept(parser->graph->types, tensor->type) &&
                       size == width * (size_t)tensor->type->size))
        return;
    unsigned char *bytes = arena_alloc(parser->arena, size);
    for (size_t i = 0; i < size; i++) {
        int high = hex_digit(text.data[3 + 2 * i]), low = hex_digit(text.data[4 + 2 * i]);
        if (high < 0 || low < 0)
            scan_reject(parser, text.data, "the constant is not all hexadecimal digits");
        bytes[i] = (unsigned char)(16 * high + low);
    }
    *tensor = (Tensor){tensor->type, TENSOR_RAW, is_splat, bytes};
}

static bool has_readable_elements(const DTypeInfo *info, DType dtype) {
    if (info->class == CLASS_FLOAT)
        return dtype == DTYPE_F16 || dtype == DTYPE_BF16 || dtype == DTYPE_F32 ||
               dtype == DTYPE_F64;
    return (info->class & (CLASS_BOOL | CLASS_INTEGER)) && info->bits <= 64;
}

// The cursor is just inside the `<`.
static void decode(MlirParser *parser, Tensor *tensor) {
    const TypeTable *types = parser->graph->types;
    const Type *type = tensor->type;
    Elements elements = {dtype_info(types, type->dtype), type};
    const char *begin = parser->cursor.at;
    char first = parser->cursor.next;
    if (!has_readable_elements(elements.dtype, type->dtype) || first == '.')
        return;
    if (first == '"') {
        const char *end = scan_string_end(parser, begin);
        if (end)
            decode_hex(parser, tensor, elements.dtype, (Str){begin, (size_t)(end - begin)});
        return;
    }
    tensor->is_splat = first != '[' && type->size != 0;
    if (!tensor->is_splat && !tensor_is_kept(types, type))
        return;
    tensor->storage = elements.dtype->class == CLASS_FLOAT ? TENSOR_FLOATS : TENSOR_INTS;
    tensor->data = elements.ints =
        arena_raw_array(parser->arena, int64_t, tensor->is_splat ? 1 : (size_t)type->size);
    if (type->size == 0)
        return;
    read_axis(parser, &elements, tensor->is_splat ? type->shape.rank : 0);
    scan_expect(parser, '>');
}

// `opener` is the `<` of a `dense` constant, or NULL for any other.
static Attr elements_of_type(MlirParser *parser, const char *opener, const Type *type) {
    Tensor *tensor = arena_new(parser->arena, Tensor);
    tensor->type = type;
    if (opener && type->kind == TYPE_TENSOR && type->is_static) {
        Cursor after = parser->cursor;
        scan_past(parser, opener + 1);
        decode(parser, tensor);
        parser->cursor = after;
    }
    return (Attr){.kind = ATTR_TENSOR, .tensor = tensor};
}

Attr read_elements(MlirParser *parser, bool is_dense) {
    const char *opener = parser->cursor.at;
    skip_elements(parser);
    scan_expect(parser, ':');
    const char *type_begin = parser->cursor.at;
    const Type *type = mlir_type(parser);
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_TUPLE ||
        (!type->is_static && type != parser->graph->types->unknown))
        scan_reject(parser, type_begin, "a constant needs a tensor type without `?`");
    return elements_of_type(parser, is_dense ? opener : NULL, type);
}

Attr mlir_elements(MlirParser *parser, const Type *type) {
    if (parser->cursor.next == '#')
        return mlir_attribute(parser);
    bool is_dense = str_is(mlir_word(parser), "dense");
    const char *opener = parser->cursor.at;
    skip_elements(parser);
    return elements_of_type(parser, is_dense ? opener : NULL, type);
}
