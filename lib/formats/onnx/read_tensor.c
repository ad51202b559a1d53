// ONNX's constants. However a small one is stored, it ends up as raw little-endian elements.
#include "formats/onnx/dtype.h"
#include "formats/onnx/reader.h"

enum { LOCATION_EXTERNAL = 1 };

// The type with the sizes in reader->dims.
ALWAYS_INLINE const Type *constant_type(OnnxReader *reader, DType dtype, Str name) {
    TypeTable *types = reader->graph->types;
    array_each (size, &reader->dims) {
        if (*size > INT64_MAX)
            give_up(reader->wire.budget, SHAPED_UNREADABLE,
                    "the tensor `%.*s` has a negative dimension", STR_ARGS(name));
    }
    if (reader->dims.count > 1)
        types_check_rank(types, (int64_t)reader->dims.count);
    return type_tensor(types, dtype, (Shape){(int)reader->dims.count, (Dim *)reader->dims.items});
}

// Bytes in one element. 0 if the tensor is not kept, or packs several elements in a byte.
static size_t kept_width(const TypeTable *types, const Type *type) {
    if (!tensor_is_kept(types, type))
        return 0;
    return type->dtype == DTYPE_I1 ? 1 : (size_t)dtype_info(types, type->dtype)->bits / 8;
}

// The field that holds such elements when they are not raw.
static uint32_t typed_field(DType dtype) {
    switch (dtype) {
    case DTYPE_F32:
        return TENSOR_FLOAT_DATA;
    case DTYPE_F64:
        return TENSOR_DOUBLE_DATA;
    case DTYPE_I64:
        return TENSOR_INT64_DATA;
    case DTYPE_UI32:
    case DTYPE_UI64:
        return TENSOR_UINT64_DATA;
    default:
        return TENSOR_INT32_DATA;
    }
}

static const void *read_typed_data(OnnxReader *reader, Str message, const Type *type,
                                   size_t width) {
    uint32_t tag = typed_field(type->dtype);
    Numbers *numbers = &reader->numbers;
    numbers->count = 0;
    for (Field field; wire_next(&reader->wire, &message, &field);)
        if (field.tag == tag || field.tag == PACKED(tag))
            wire_numbers(&reader->wire, reader->arena, field, tag, numbers);
    if (numbers->count != (size_t)type->size)
        return NULL;
    uint8_t *bytes = arena_alloc(reader->arena, numbers->count * width);
    for (size_t i = 0; i < numbers->count; i++)
        for (size_t byte = 0; byte < width; byte++)
            bytes[i * width + byte] = (uint8_t)(numbers->items[i] >> 8 * byte);
    return bytes;
}

static Tensor *new_tensor(OnnxReader *reader, Str message, const Type *type, const void *raw) {
    Tensor *tensor = arena_alloc(reader->arena, sizeof *tensor);
    *tensor = (Tensor){type, raw ? TENSOR_RAW : TENSOR_ABSENT, false, raw, {message}};
    return tensor;
}

const Tensor *onnx_read_tensor(OnnxReader *reader, Str message, Str *name) {
    DType dtype = DTYPE_UNKNOWN;
    Str raw = {0}, rest = message;
    bool is_external = false;
    *name = (Str){0};
    reader->dims.count = 0;
    for (Field field; wire_next(&reader->wire, &rest, &field);) {
        if (field.tag == TENSOR_DIMS || field.tag == PACKED(TENSOR_DIMS))
            wire_numbers(&reader->wire, reader->arena, field, TENSOR_DIMS, &reader->dims);
        else if (field.tag == TENSOR_ELEMENT)
            dtype = dtype_of_onnx((int64_t)field.number);
        else if (field.tag == TENSOR_RAW_DATA)
            raw = field.bytes;
        else if (field.tag == TENSOR_NAME)
            *name = onnx_keep(reader, field.bytes);
        else if (field.tag == TENSOR_LOCATION)
            is_external = field.number == LOCATION_EXTERNAL;
    }
    const Type *type = constant_type(reader, dtype, *name);
    size_t width = kept_width(reader->graph->types, type);
    if (width == 0)
        return new_tensor(reader, message, type, NULL);
    size_t size = width * (size_t)type->size;
    if (is_external && size)
        return new_tensor(reader, message, type, onnx_read_external(reader, message, type, size));
    if (raw.size)
        return new_tensor(reader, message, type,
                          raw.size == size ? onnx_keep(reader, raw).data : NULL);
    return new_tensor(reader, message, type, read_typed_data(reader, message, type, width));
}

// Where stored element `item` goes, or -1. Indices are either flat or one for each axis.
static int64_t sparse_position(const TypeTable *types, const Tensor *indices, const Type *type,
                               int64_t item) {
    Shape shape = indices->type->shape.rank == 1 ? SHAPE(type->size) : type->shape;
    int64_t position = 0, index;
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t at = item * shape.rank + axis;
        if (at >= indices->type->size || !tensor_int(types, indices, at, &index) || index < 0 ||
            index >= shape.dims[axis])
            return -1;
        position = position * shape.dims[axis] + index;
    }
    return position;
}

static const void *densify(OnnxReader *reader, const Type *type, const Tensor *values,
                           const Tensor *indices) {
    size_t width = kept_width(reader->graph->types, type);
    if (width == 0 || type->size == 0 || values->storage != TENSOR_RAW)
        return NULL;
    char *dense = arena_zeroed(reader->arena, width * (size_t)type->size);
    for (int64_t i = 0; i < values->type->size; i++) {
        int64_t position = sparse_position(reader->graph->types, indices, type, i);
        if (position < 0)
            return NULL;
        memcpy(dense + position * width, (const char *)values->data + i * width, width);
    }
    return dense;
}

const Tensor *onnx_read_sparse_tensor(OnnxReader *reader, Str message, Str *name) {
    const Wire *wire = &reader->wire;
    const Tensor *indices =
        onnx_read_tensor(reader, wire_merged(wire, reader->arena, message, SPARSE_INDICES), name);
    const Tensor *values =
        onnx_read_tensor(reader, wire_merged(wire, reader->arena, message, SPARSE_VALUES), name);
    reader->dims.count = 0;
    Str rest = message;
    for (Field field; wire_next(wire, &rest, &field);)
        if (field.tag == SPARSE_DIMS || field.tag == PACKED(SPARSE_DIMS))
            wire_numbers(wire, reader->arena, field, SPARSE_DIMS, &reader->dims);
    const Type *type = constant_type(reader, values->type->dtype, *name);
    Tensor *tensor = new_tensor(reader, message, type, densify(reader, type, values, indices));
    tensor->is_sparse = true;
    return tensor;
}
