// Types and attributes as MLIR text.
#include "formats/mlir/printer.h"

#include "formats/vhlo/vhlo.h"
#include "ir/escapes.h"

#include <math.h>

static void put_attr(const MlirPrinter *printer, Buffer *out, const Attr *attr, bool is_parameter);

// `?x4x`. MLIR has no way to write a formula.
static void put_sizes(Buffer *out, Shape shape) {
    put_text(out, shape.rank < 0 ? "*x" : "");
    for (int axis = 0; axis < shape.rank; axis++) {
        if (dim_is_int(shape.dims[axis]))
            put_int(out, shape.dims[axis]);
        else
            put_char(out, '?');
        put_char(out, 'x');
    }
}

void put_mlir_type(const MlirPrinter *printer, Buffer *out, const Type *type) {
    if (!type || (type_has_elements(type) && !type->dtype))
        refuse_edit(printer, 0, "a new value without a type");
    Str element = dtype_info(printer->graph->types, type->dtype)->name;
    if (type->kind == TYPE_SCALAR) {
        put_str(out, element);
    } else if (type->kind == TYPE_TENSOR) {
        bool is_memref = type_is_memref(type);
        put_text(out, is_memref ? "memref<" : "tensor<");
        put_sizes(out, type->shape);
        put_str(out, element);
        const Attr *rest[] = {is_memref ? attr_item(type->encoding, "layout") : type->encoding,
                              is_memref ? attr_item(type->encoding, "memory_space") : NULL};
        for (size_t i = 0; i < COUNT_OF(rest); i++) {
            put_text(out, rest[i] ? ", " : "");
            if (rest[i])
                put_attr(printer, out, rest[i], true);
        }
        put_char(out, '>');
    } else if (type->kind == TYPE_TUPLE) {
        put_text(out, "tuple<");
        for (int i = 0; i < type->part_count; i++) {
            put_text(out, i ? ", " : "");
            put_mlir_type(printer, out, type->parts[i]);
        }
        put_char(out, '>');
    } else if (type->kind == TYPE_OPAQUE) {
        put_str(out, type->spelling);
    } else {
        refuse_edit(printer, 0, "a new sequence, map or optional");
    }
}

// Only the sizes are replaced where they can be. That keeps aliases in the rest, and suits a text
// that is the type of another value of the same shape, such as a comparison's operand.
Str retyped_text(const MlirPrinter *printer, Str text, const Type *old, const Type *type) {
    size_t room = text.size + 64;
    Buffer out = {printer->arena, arena_alloc(printer->arena, room), 0, room};
    if (!old || !type || old->kind != TYPE_TENSOR || type->kind != TYPE_TENSOR ||
        old->dtype != type->dtype || old->encoding != type->encoding || !mlir_spells_sizes(text)) {
        put_mlir_type(printer, &out, type);
        return buffer_str(&out);
    }
    size_t at = strlen("tensor<");
    for (int left = old->shape.rank < 0 ? 1 : old->shape.rank; left > 0 && at < text.size; at++)
        left -= text.data[at] == 'x';
    put_text(&out, "tensor<");
    put_sizes(&out, type->shape);
    put_str(&out, str_slice(text, at, text.size));
    return buffer_str(&out);
}

void put_mlir_types(const MlirPrinter *printer, Buffer *out, Values values) {
    for (int i = 0; i < values.count; i++) {
        put_text(out, i ? ", " : "");
        put_mlir_type(printer, out, values.items[i] ? values.items[i]->written : NULL);
    }
}

void put_mlir_signature(const MlirPrinter *printer, Buffer *out, const Op *op) {
    put_char(out, '(');
    put_mlir_types(printer, out, op->inputs);
    const Value *only = op->outputs.count == 1 ? op->outputs.items[0] : NULL;
    bool is_bare = only && only->written && !str_starts_with(only->written->spelling, "(");
    put_text(out, is_bare ? ") -> " : ") -> (");
    put_mlir_types(printer, out, op->outputs);
    put_text(out, is_bare ? "" : ")");
}

// Attributes

static void put_quoted(Buffer *out, Str text) {
    put_char(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c < ' ' || c > '~' || c == '"' || c == '\\')
            put_str(out, arena_printf(out->arena, "\\%02X", c));
        else
            put_char(out, (char)c);
    }
    put_char(out, '"');
}

// Only its bits can spell a number that is not finite.
static void put_float(const MlirPrinter *printer, Buffer *out, double real, DType dtype) {
    static const char *const bits[][3] = {
        [DTYPE_BF16] = {"0x7FC0", "0x7F80", "0xFF80"},
        [DTYPE_F16] = {"0x7E00", "0x7C00", "0xFC00"},
        [DTYPE_F32] = {"0x7FC00000", "0x7F800000", "0xFF800000"},
        [DTYPE_F64] = {"0x7FF8000000000000", "0x7FF0000000000000", "0xFFF0000000000000"}};
    if (!isfinite(real)) {
        if (dtype >= COUNT_OF(bits) || !bits[dtype][0])
            refuse_edit(printer, 0, "such a float that is not finite");
        put_text(out, bits[dtype][isnan(real) ? 0 : real > 0 ? 1 : 2]);
        return;
    }
    put_decimal(out, real, dtype == DTYPE_F32);
}

static void put_element(const MlirPrinter *printer, Buffer *out, const Tensor *tensor,
                        int64_t index) {
    const TypeTable *types = printer->graph->types;
    DType dtype = tensor->type->dtype;
    int64_t integer;
    double real;
    if (tensor_float(tensor, index, &real))
        put_float(printer, out, real, dtype);
    else if (!tensor_int(types, tensor, index, &integer))
        refuse_edit(printer, 0, "a weight in a new op; move or copy the op that has it");
    else if (dtype == DTYPE_I1)
        put_text(out, integer ? "true" : "false");
    else if (integer < 0 && dtype_is(types, dtype, CLASS_UNSIGNED))
        put_str(out, arena_printf(out->arena, "%llu", (unsigned long long)integer));
    else
        put_int(out, integer);
}

// The elements from `*index` on, as lists nested from `axis` inward.
static void put_elements(const MlirPrinter *printer, Buffer *out, const Tensor *tensor, int axis,
                         int64_t *index) {
    Shape shape = tensor->type->shape;
    if (axis == shape.rank || tensor->is_splat) {
        put_element(printer, out, tensor, (*index)++);
        return;
    }
    for (int64_t i = 0; i < shape.dims[axis]; i++) {
        put_text(out, i ? ", " : "[");
        put_elements(printer, out, tensor, axis + 1, index);
    }
    put_char(out, ']');
}

static void put_tensor(const MlirPrinter *printer, Buffer *out, const Tensor *tensor) {
    bool is_scalar = tensor->type->kind == TYPE_SCALAR;
    put_text(out, is_scalar ? "" : "dense<");
    if (tensor->type->size != 0)
        put_elements(printer, out, tensor, 0, &(int64_t){0});
    if (is_scalar && tensor->type->dtype == DTYPE_I1)
        return;
    put_text(out, is_scalar ? " : " : "> : ");
    put_mlir_type(printer, out, tensor->type);
}

static void put_integer(Buffer *out, int64_t integer) {
    if (dim_is_known(integer))
        put_int(out, integer);
    else
        put_char(out, '?');
}

static void put_items(const MlirPrinter *printer, Buffer *out, const Attr *list,
                      bool is_parameter) {
    for (int i = 0; i < list->count; i++) {
        put_text(out, i ? ", " : "");
        if (list->kind == ATTR_INTS)
            put_integer(out, list->ints[i]);
        else if (list->kind == ATTR_FLOATS)
            put_float(printer, out, list->floats[i], DTYPE_F64);
        else
            put_attr(printer, out, &list->items[i], is_parameter);
    }
}

static void put_identifier(Buffer *out, Str name) {
    bool is_word = name.size && (name.data[0] < '0' || name.data[0] > '9');
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        is_word &= ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
                   (i && c == '.');
    }
    if (is_word)
        put_str(out, name);
    else
        put_quoted(out, name);
}

static void put_name(Buffer *out, Str name) {
    put_identifier(out, name);
    put_text(out, " = ");
}

void put_mlir_symbol(Buffer *out, Str name) {
    put_char(out, '@');
    put_identifier(out, name);
}

// `{a = 1}`, `#stablehlo.gather<a = [1]>` or `#stablehlo.bounds<4, ?>`.
static void put_dictionary(const MlirPrinter *printer, Buffer *out, const Attr *dict) {
    const Attr *kind = attr_item(dict, "#"), *values = kind ? attr_item(dict, "values") : NULL;
    put_text(out, kind ? "#" : "{");
    put_str(out, kind ? kind->string : (Str){0});
    put_text(out, kind ? "<" : "");
    if (values)
        put_items(printer, out, values, true);
    const char *separator = "";
    for (const Attr *item = dict->items; !values && item < dict->items + dict->count; item++) {
        if (item == kind)
            continue;
        put_text(out, separator);
        separator = ", ";
        put_name(out, item->name);
        put_attr(printer, out, item, kind != NULL);
    }
    put_char(out, kind ? '>' : '}');
}

// The parameter of a dialect's attribute is written without a type, and its enums without quotes.
static void put_attr(const MlirPrinter *printer, Buffer *out, const Attr *attr, bool is_parameter) {
    switch (attr->kind) {
    case ATTR_INT:
        put_integer(out, attr->integer);
        put_text(out, is_parameter ? "" : " : i64");
        break;
    case ATTR_FLOAT:
        put_float(printer, out, attr->real, DTYPE_F64);
        put_text(out, is_parameter ? "" : " : f64");
        break;
    case ATTR_STRING:
        if (is_parameter)
            put_str(out, attr->string);
        else
            put_quoted(out, attr->string);
        break;
    case ATTR_INTS:
    case ATTR_FLOATS:
    case ATTR_LIST: {
        bool is_array = attr->kind == ATTR_INTS && !is_parameter;
        put_text(out, !is_array ? "[" : attr->count ? "array<i64: " : "array<i64");
        put_items(printer, out, attr, is_parameter);
        put_char(out, is_array ? '>' : ']');
        break;
    }
    case ATTR_DICT:
        put_dictionary(printer, out, attr);
        break;
    case ATTR_TENSOR:
        put_tensor(printer, out, attr->tensor);
        break;
    case ATTR_TYPE:
        put_mlir_type(printer, out, attr->type);
        break;
    default:
        refuse_edit(printer, 0, "a new attribute of this kind without its spelling");
    }
}

void put_mlir_parameter(const MlirPrinter *printer, Buffer *out, const Attr *attr) {
    put_attr(printer, out, attr, true);
}

void put_mlir_entry(const MlirPrinter *printer, Buffer *out, const Op *op, const Attr *attr) {
    const AttrChange *change = op ? attr_change(op_changes(printer->graph, op), attr->name) : NULL;
    put_name(out, attr->name);
    if (change && change->spelling.size)
        put_str(out, change->spelling);
    else if (op && attr == direct_callee(op) && attr->kind == ATTR_STRING)
        put_mlir_symbol(out, attr->string);
    else
        put_attr(printer, out, attr, false);
}
