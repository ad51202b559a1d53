// ONNX's types: element types, shapes, and the containers around them.
#include "formats/onnx/dtype.h"
#include "formats/onnx/reader.h"

static const DType onnx_dtypes[] = {
    [1] = DTYPE_F32,     [2] = DTYPE_UI8,          [3] = DTYPE_I8,
    [4] = DTYPE_UI16,    [5] = DTYPE_I16,          [6] = DTYPE_I32,
    [7] = DTYPE_I64,     [8] = DTYPE_STRING,       [9] = DTYPE_I1,
    [10] = DTYPE_F16,    [11] = DTYPE_F64,         [12] = DTYPE_UI32,
    [13] = DTYPE_UI64,   [14] = DTYPE_COMPLEX_F32, [15] = DTYPE_COMPLEX_F64,
    [16] = DTYPE_BF16,   [17] = DTYPE_F8E4M3FN,    [18] = DTYPE_F8E4M3FNUZ,
    [19] = DTYPE_F8E5M2, [20] = DTYPE_F8E5M2FNUZ,  [21] = DTYPE_UI4,
    [22] = DTYPE_I4,     [23] = DTYPE_F4E2M1FN,    [24] = DTYPE_F8E8M0FNU,
    [25] = DTYPE_UI2,    [26] = DTYPE_I2,
};

DType dtype_of_onnx(int64_t number) {
    return (uint64_t)number < COUNT_OF(onnx_dtypes) ? onnx_dtypes[number] : DTYPE_UNKNOWN;
}

int dtype_to_onnx(DType dtype) {
    for (size_t number = 0; number < COUNT_OF(onnx_dtypes); number++)
        if (onnx_dtypes[number] == dtype)
            return (int)number;
    return 0;
}

static Dim read_dimension(OnnxReader *reader, Str message) {
    Dim dim = DIM_UNKNOWN;
    const char *ignored;
    for (Field field; wire_next(&reader->wire, &message, &field);) {
        if (field.tag == DIMENSION_VALUE)
            dim = field.number <= INT64_MAX ? (Dim)field.number : DIM_UNKNOWN;
        else if (field.tag == DIMENSION_PARAM)
            dim = declared_dim(&reader->declared, field.bytes, &ignored);
    }
    return dim;
}

static const Type *read_tensor_type(OnnxReader *reader, Str message) {
    TypeTable *types = reader->graph->types;
    DType dtype = DTYPE_UNKNOWN;
    Dim dims[MAX_RANK];
    Shape shape = {RANK_UNKNOWN, dims};
    for (Field field; wire_next(&reader->wire, &message, &field);) {
        if (field.tag == TENSOR_TYPE_ELEMENT)
            dtype = dtype_of_onnx((int64_t)field.number);
        if (field.tag != TENSOR_TYPE_SHAPE)
            continue;
        shape.rank = shape.rank < 0 ? 0 : shape.rank;
        for (Field axis; wire_next(&reader->wire, &field.bytes, &axis);) {
            if (axis.tag != SHAPE_DIMENSION)
                continue;
            types_check_rank(types, shape.rank + 1);
            dims[shape.rank++] = read_dimension(reader, axis.bytes);
        }
    }
    return type_tensor(types, dtype, shape);
}

static const Type *read_opaque_type(OnnxReader *reader, Str message) {
    Str domain = wire_find(&reader->wire, message, OPAQUE_DOMAIN).bytes;
    Str name = wire_find(&reader->wire, message, OPAQUE_NAME).bytes;
    return type_opaque(reader->graph->types, arena_printf(reader->arena, "opaque<%.*s, %.*s>",
                                                          STR_ARGS(domain), STR_ARGS(name)));
}

static const Type *read_type(OnnxReader *reader, Str message, size_t depth);

static const Type *read_part(OnnxReader *reader, Str container, uint32_t tag, size_t depth) {
    budget_check_nesting(reader->wire.budget, depth + 1, "types");
    return read_type(reader, wire_merged(&reader->wire, reader->arena, container, tag), depth + 1);
}

static const Type *read_map_type(OnnxReader *reader, Str message, size_t depth) {
    DType key = dtype_of_onnx((int64_t)wire_find(&reader->wire, message, MAP_KEY).number);
    const Type *value = read_part(reader, message, MAP_VALUE, depth);
    return type_intern(reader->graph->types, &(Type){TYPE_MAP, key, shape_unknown(), 1, &value});
}

static bool is_kind_of_type(uint32_t tag) {
    return tag == TYPE_OF_TENSOR || tag == TYPE_OF_SPARSE_TENSOR || tag == TYPE_OF_SEQUENCE ||
           tag == TYPE_OF_OPTIONAL || tag == TYPE_OF_MAP || tag == TYPE_OF_OPAQUE;
}

// TypeProto's `oneof`: the last kind written wins, and its consecutive occurrences are merged.
static Field find_kind_of_type(OnnxReader *reader, Str message) {
    Field kind = {0};
    Str first = message, from = message;
    int part_count = 0;
    for (Field field; wire_next(&reader->wire, &message, &field); from = message) {
        if (!is_kind_of_type(field.tag))
            continue;
        part_count = field.tag == kind.tag ? part_count + 1 : 1;
        first = part_count == 1 ? from : first;
        kind = field;
    }
    if (part_count > 1)
        kind.bytes = wire_merged(&reader->wire, reader->arena, first, kind.tag);
    return kind;
}

static const Type *read_type(OnnxReader *reader, Str message, size_t depth) {
    TypeTable *types = reader->graph->types;
    Field kind = find_kind_of_type(reader, message);
    switch (kind.tag) {
    case TYPE_OF_TENSOR:
    case TYPE_OF_SPARSE_TENSOR:
        return read_tensor_type(reader, kind.bytes);
    case TYPE_OF_SEQUENCE:
        return type_sequence(types, read_part(reader, kind.bytes, CONTAINER_ITEM, depth),
                             DIM_UNKNOWN);
    case TYPE_OF_OPTIONAL:
        return type_optional(types, read_part(reader, kind.bytes, CONTAINER_ITEM, depth));
    case TYPE_OF_MAP:
        return read_map_type(reader, kind.bytes, depth);
    case TYPE_OF_OPAQUE:
        return read_opaque_type(reader, kind.bytes);
    default:
        return types->unknown;
    }
}

const Type *onnx_read_type(OnnxReader *reader, Str message) {
    const Type *type = read_type(reader, message, 0);
    return type == reader->graph->types->unknown ? NULL : type;
}
