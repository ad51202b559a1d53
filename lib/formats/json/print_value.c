#include "formats/json/print_value.h"

#include "formats/json/reader.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void put_attr(Buffer *out, const TypeTable *types, const Attr *attr);

void put_bytes_string(Buffer *out, Str bytes) {
    Buffer text = {out->arena};
    size_t copied = 0;
    for (size_t at = 0, size; at < bytes.size; at += size ? size : 1) {
        unsigned code = 0, byte = (unsigned char)bytes.data[at];
        size = byte < 0x80 ? byte != 0 : str_decode_utf8(str_slice(bytes, at, bytes.size), &code);
        if (size)
            continue;
        const char *digits = "0123456789abcdef";
        put_str(&text, str_slice(bytes, copied, at));
        put_str(&text, (Str){(char[]){'\\', 'x', digits[byte >> 4], digits[byte & 15]}, 4});
        copied = at + 1;
    }
    if (copied)
        put_str(&text, str_slice(bytes, copied, bytes.size));
    put_json_string(out, copied ? buffer_str(&text) : bytes);
}

// Makes an object of the members that were written from `start` on.
static void enclose_members(Buffer *out, size_t start) {
    if (out->size == start) {
        put_text(out, "{}");
        return;
    }
    memmove(out->data + start + 1, out->data + start + 2, out->size - start - 2);
    out->data[start] = '{';
    out->data[out->size - 1] = '}';
}

// The fewest digits that read back as the same number, and never in the form of an integer.
static void put_float(Buffer *out, double real, bool is_single) {
    if (!isfinite(real)) {
        put_text(out, isnan(real) ? "\"nan\"" : real < 0 ? "\"-inf\"" : "\"inf\"");
        return;
    }
    char text[48];
    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        double back = strtod(text, NULL);
        if (is_single && fabs(back) <= FLT_MAX ? (float)back == real : back == real)
            break;
    }
    // The host program's locale decides how the point is printed, and in how many bytes.
    size_t whole = strspn(text, "-0123456789"), point = strcspn(text + whole, "0123456789e");
    put_str(out, (Str){text, whole});
    put_text(out, point ? "." : text[whole] ? "" : ".0");
    put_text(out, text + whole + point);
}

void put_type_members(Buffer *out, const TypeTable *types, const Type *type) {
    if (type->kind != TYPE_TENSOR) {
        put_text(out, ", \"type\": ");
        put_bytes_string(out, type->kind == TYPE_OPAQUE ? type->spelling
                                                        : str_of(json_type_names[type->kind]));
    }
    if (type->dtype != DTYPE_UNKNOWN) {
        put_text(out, ", \"dtype\": ");
        put_bytes_string(out, dtype_info(types, type->dtype)->name);
    }
    if (type->kind == TYPE_SEQUENCE && dim_is_known(type->shape.dims[0])) {
        put_text(out, ", \"length\": ");
        put_dim_json(out, types->dims, type->shape.dims[0]);
    } else if ((type->kind == TYPE_TENSOR || type->kind == TYPE_OPAQUE) && type->shape.rank >= 0) {
        put_text(out, ", \"shape\": [");
        for (int i = 0; i < type->shape.rank; i++) {
            put_text(out, i ? ", " : "");
            put_dim_json(out, types->dims, type->shape.dims[i]);
        }
        put_char(out, ']');
    }
    if (type->part_count && (type->kind == TYPE_TUPLE || type->kind == TYPE_OPAQUE)) {
        for (int i = 0; i < type->part_count; i++) {
            put_text(out, i ? ", " : ", \"of\": [");
            put_type_object(out, types, type->parts[i]);
        }
        put_char(out, ']');
    } else if (type->part_count) {
        put_text(out, ", \"of\": ");
        put_type_object(out, types, type->parts[0]);
    }
    if (type->encoding) {
        put_text(out, ", \"encoding\": ");
        put_attr(out, types, type->encoding);
    }
}

void put_type_object(Buffer *out, const TypeTable *types, const Type *type) {
    size_t start = out->size;
    put_type_members(out, types, type);
    enclose_members(out, start);
}

// False if the tensor does not store the element in a form that rules read.
static bool put_element(Buffer *out, const TypeTable *types, const Tensor *tensor, int64_t index) {
    DType dtype = tensor->type->dtype;
    int64_t integer;
    double real;
    if (tensor_float(tensor, index, &real)) {
        put_float(out, real, dtype == DTYPE_F32);
    } else if (!tensor_int(types, tensor, index, &integer)) {
        return false;
    } else if (dtype == DTYPE_I1) {
        put_text(out, integer ? "true" : "false");
    } else if (integer < 0 && dtype_is(types, dtype, CLASS_UNSIGNED)) {
        put_str(out, arena_printf(out->arena, "\"%llu\"", (unsigned long long)integer));
    } else {
        put_json_int(out, integer);
    }
    return true;
}

void put_tensor_members(Buffer *out, const TypeTable *types, const Tensor *tensor) {
    put_type_members(out, types, tensor->type);
    if (tensor->storage == TENSOR_ABSENT || !tensor->type->is_static)
        return;
    size_t start = out->size;
    bool is_list = !tensor->is_splat && tensor->type->shape.rank > 0;
    put_text(out, is_list ? ", \"value\": [" : ", \"value\": ");
    for (int64_t i = 0; i < (is_list ? tensor->type->size : 1); i++) {
        put_text(out, i ? ", " : "");
        if (!put_element(out, types, tensor, i)) {
            out->size = start;
            return;
        }
    }
    put_text(out, is_list ? "]" : "");
}

void put_tensor_object(Buffer *out, const TypeTable *types, const Tensor *tensor) {
    size_t start = out->size;
    put_tensor_members(out, types, tensor);
    enclose_members(out, start);
}

void put_attrs_object(Buffer *out, const TypeTable *types, Attrs attrs) {
    Map keys = {0};
    put_char(out, '{');
    for (int i = 0; i < attrs.count; i++) {
        void **seen = map_slot(out->arena, &keys, attrs.items[i].name);
        if (*seen)
            continue; // rules see only the first of a name
        *seen = out;
        put_text(out, i ? ", " : "");
        put_bytes_string(out, attrs.items[i].name);
        put_text(out, ": ");
        put_attr(out, types, &attrs.items[i]);
    }
    put_char(out, '}');
}

// The tag, such as `$float`, that the attribute needs in order to be read back; or NULL.
static const char *tag_of(const Attr *attr) {
    switch (attr->kind) {
    case ATTR_FLOAT:
        return isfinite(attr->real) ? NULL : "$float";
    case ATTR_STRING:
        return json_spells_big_integer(attr->string) || affine_is_spelled_by(attr->string)
                   ? "$string"
                   : NULL;
    case ATTR_DICT:
        return attr->count && str_starts_with(attr->items[0].name, "$") ? "$dict" : NULL;
    case ATTR_TENSOR:
        return "$tensor";
    case ATTR_TYPE:
        return "$type";
    case ATTR_REF:
        return "$ref";
    default:
        return NULL;
    }
}

static void put_list(Buffer *out, const TypeTable *types, const Attr *list) {
    put_char(out, '[');
    for (int i = 0; i < list->count; i++) {
        put_text(out, i ? ", " : "");
        if (list->kind == ATTR_INTS)
            put_json_int(out, list->ints[i]);
        else if (list->kind == ATTR_FLOATS)
            put_attr(out, types, &(Attr){.kind = ATTR_FLOAT, .real = list->floats[i]});
        else
            put_attr(out, types, &list->items[i]);
    }
    put_char(out, ']');
}

static void put_attr(Buffer *out, const TypeTable *types, const Attr *attr) {
    const char *tag = tag_of(attr);
    if (tag) {
        put_char(out, '{');
        put_bytes_string(out, str_of(tag));
        put_text(out, ": ");
    }
    if (attr->kind == ATTR_INT)
        put_json_int(out, attr->integer);
    else if (attr->kind == ATTR_FLOAT)
        put_float(out, attr->real, false);
    else if (attr->kind == ATTR_STRING || attr->kind == ATTR_REF)
        put_bytes_string(out, attr->string);
    else if (attr->kind == ATTR_AFFINE_MAP)
        put_bytes_string(out, attr->map->text);
    else if (attr->kind == ATTR_DICT)
        put_attrs_object(out, types, (Attrs){attr->items, attr->count});
    else if (attr->kind == ATTR_TENSOR)
        put_tensor_object(out, types, attr->tensor);
    else if (attr->kind == ATTR_TYPE)
        put_type_object(out, types, attr->type);
    else
        put_list(out, types, attr);
    put_text(out, tag ? "}" : "");
}
