#include "formats/onnx/proto.h"

#include "formats/declared.h"
#include "formats/onnx/dtype.h"

#include <pb_encode.h>

enum { LONGEST_VARINT = 10 };

static void put_long_varint(Buffer *out, uint64_t number) {
    pb_ostream_t stream =
        pb_ostream_from_buffer((pb_byte_t *)buffer_reserve(out, LONGEST_VARINT), LONGEST_VARINT);
    pb_encode_varint(&stream, number);
    out->size += stream.bytes_written;
}

static inline void put_varint(Buffer *out, uint64_t number) {
    if (number < 0x80)
        put_char(out, (char)number);
    else
        put_long_varint(out, number);
}

void put_number_field(Buffer *out, uint32_t tag, int64_t number) {
    put_varint(out, tag);
    put_varint(out, (uint64_t)number);
}

void put_bytes_field(Buffer *out, uint32_t tag, Str bytes) {
    put_number_field(out, tag, (int64_t)bytes.size);
    put_str(out, bytes);
}

size_t begin_message(Buffer *out, uint32_t tag) {
    put_varint(out, tag);
    return out->size;
}

// The length is written after the message, then moved in front of it.
void end_message(Buffer *out, size_t start) {
    size_t size = out->size - start;
    put_varint(out, size);
    char length[LONGEST_VARINT];
    size_t length_size = out->size - start - size;
    memcpy(length, out->data + start + size, length_size);
    memmove(out->data + start + length_size, out->data + start, size);
    memcpy(out->data + start, length, length_size);
}

// Copies the fields of `old` whose numbers are not in the set `replaced`.
static void keep_fields(const OnnxTypeWriter *writer, Str old, uint32_t replaced) {
    Str from = old;
    for (Field field; wire_next(writer->wire, &old, &field); from = old)
        if (field.tag >> 3 >= 32 || !(replaced >> (field.tag >> 3) & 1))
            put_str(writer->out, str_slice(from, 0, from.size - old.size));
}

#define FIELD_BIT(tag) (UINT32_C(1) << ((tag) >> 3))

static void put_dimension(const OnnxTypeWriter *writer, Dim dim, Str old, bool prefers_old_name) {
    Buffer *out = writer->out;
    size_t start = begin_message(out, SHAPE_DIMENSION);
    const Str *spelling = dim_is_int(dim) ? NULL : map_get(&writer->spellings, KEY_OF(dim));
    Str old_name =
        prefers_old_name ? wire_find(writer->wire, old, DIMENSION_PARAM).bytes : (Str){0};
    if (dim_is_int(dim) && dim >= 0) {
        put_number_field(out, DIMENSION_VALUE, dim);
    } else if (old_name.size && (!dim_is_known(dim) || declared_is_name(old_name))) {
        put_bytes_field(out, DIMENSION_PARAM, old_name);
    } else if (spelling) {
        put_bytes_field(out, DIMENSION_PARAM, *spelling);
    } else if (dim_is_known(dim) && !dim_is_int(dim)) {
        size_t text = begin_message(out, DIMENSION_PARAM);
        put_dim(out, writer->dims, dim);
        end_message(out, text);
    }
    keep_fields(writer, old, FIELD_BIT(DIMENSION_VALUE) | FIELD_BIT(DIMENSION_PARAM));
    end_message(out, start);
}

static Str old_message(const OnnxTypeWriter *writer, Str holder, uint32_t tag) {
    return wire_merged(writer->wire, writer->out->arena, holder, tag);
}

static void put_tensor_type(const OnnxTypeWriter *writer, const Type *type, Str old) {
    put_number_field(writer->out, TENSOR_TYPE_ELEMENT, dtype_to_onnx(type->dtype));
    if (type->shape.rank >= 0) {
        Str old_shape = old_message(writer, old, TENSOR_TYPE_SHAPE), rest = old_shape;
        size_t start = begin_message(writer->out, TENSOR_TYPE_SHAPE);
        for (int axis = 0; axis < type->shape.rank; axis++) {
            Field field = {0};
            while (field.tag != SHAPE_DIMENSION && wire_next(writer->wire, &rest, &field))
                continue;
            put_dimension(writer, type->shape.dims[axis],
                          field.tag == SHAPE_DIMENSION ? field.bytes : str_of(""),
                          writer->named_axes >> axis & 1);
        }
        keep_fields(writer, old_shape, FIELD_BIT(SHAPE_DIMENSION));
        end_message(writer->out, start);
    }
    keep_fields(writer, old, FIELD_BIT(TENSOR_TYPE_ELEMENT) | FIELD_BIT(TENSOR_TYPE_SHAPE));
}

void put_type_field(const OnnxTypeWriter *writer, uint32_t tag, const Type *type, Str old_holder) {
    Buffer *out = writer->out;
    Str old = old_message(writer, old_holder, tag);
    bool is_sparse = wire_find(writer->wire, old, TYPE_OF_SPARSE_TENSOR).tag != 0;
    uint32_t kind = type->kind == TYPE_SEQUENCE   ? TYPE_OF_SEQUENCE
                    : type->kind == TYPE_OPTIONAL ? TYPE_OF_OPTIONAL
                    : type->kind == TYPE_MAP      ? TYPE_OF_MAP
                    : is_sparse                   ? TYPE_OF_SPARSE_TENSOR
                                                  : TYPE_OF_TENSOR;
    Str old_kind = old_message(writer, old, kind);
    size_t outer = begin_message(out, tag), inner = begin_message(out, kind);
    if (type_has_elements(type)) {
        put_tensor_type(writer, type, old_kind);
    } else {
        uint32_t item = kind == TYPE_OF_MAP ? MAP_VALUE : CONTAINER_ITEM;
        if (kind == TYPE_OF_MAP)
            put_number_field(out, MAP_KEY, dtype_to_onnx(type->dtype));
        put_type_field(writer, item, type->parts[0], old_kind);
        keep_fields(writer, old_kind, FIELD_BIT(MAP_KEY) | FIELD_BIT(item));
    }
    end_message(out, inner);
    keep_fields(writer, old,
                FIELD_BIT(TYPE_OF_TENSOR) | FIELD_BIT(TYPE_OF_SEQUENCE) | FIELD_BIT(TYPE_OF_MAP) |
                    FIELD_BIT(TYPE_OF_OPAQUE) | FIELD_BIT(TYPE_OF_SPARSE_TENSOR) |
                    FIELD_BIT(TYPE_OF_OPTIONAL));
    end_message(out, outer);
}

bool onnx_can_declare(const Type *type) {
    if (type->kind == TYPE_SEQUENCE || type->kind == TYPE_OPTIONAL)
        return onnx_can_declare(type->parts[0]);
    if (type->kind == TYPE_MAP)
        return dtype_to_onnx(type->dtype) && onnx_can_declare(type->parts[0]);
    return type_has_elements(type) && dtype_to_onnx(type->dtype);
}

void put_value_info(OnnxTypeWriter *writer, uint32_t tag, Str name, const Type *type, Str old) {
    size_t start = begin_message(writer->out, tag);
    put_bytes_field(writer->out, VALUE_NAME, name);
    if (type)
        put_type_field(writer, VALUE_TYPE, type, old);
    keep_fields(writer, old, FIELD_BIT(VALUE_NAME) | (type ? FIELD_BIT(VALUE_TYPE) : 0));
    end_message(writer->out, start);
}
