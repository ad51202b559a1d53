// Numbers and constants. A constant's bytes stay in the file, and are only touched if it is small
// enough to decide a shape, or is printed.
#include "formats/bytecode/reader.h"

#include <math.h>

enum { MOST_LISTED = 64 };

static bool is_integer(const DTypeInfo *dtype) {
    return (dtype->class & (CLASS_BOOL | CLASS_INTEGER)) && dtype->bits > 0 && dtype->bits <= 64;
}

// Each part of an element takes whole bytes. 0 if it has no known width.
static size_t element_size(const DTypeInfo *dtype) {
    return dtype->bits > 0 ? ((size_t)dtype->bits + 7) / 8 : 0;
}

static uint64_t bits_at(Str bytes, size_t index, size_t size) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= (uint64_t)(unsigned char)bytes.data[index * size + i] << 8 * i;
    return bits;
}

static uint64_t masked(const DTypeInfo *dtype, uint64_t bits) {
    return bits & UINT64_MAX >> (64 - dtype->bits);
}

static int64_t integer_of(const DTypeInfo *dtype, uint64_t bits) {
    uint64_t sign = dtype->class == CLASS_SIGNED ? UINT64_C(1) << (dtype->bits - 1) : 0;
    return (int64_t)((masked(dtype, bits) ^ sign) - sign);
}

// False for a type that no double is made of here.
static bool real_of(DType dtype, uint64_t bits, double *real) {
    unsigned char bytes[sizeof bits];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(bits >> 8 * i);
    return tensor_float(&(Tensor){&(Type){.dtype = dtype}, TENSOR_RAW, true, bytes}, 0, real);
}

double take_double(Stream *stream) {
    double real = 0;
    if (!real_of(DTYPE_F64, (uint64_t)take_signed(stream), &real) || !isfinite(real))
        refuse_damage(stream, "a scale or a tolerance is not finite");
    return real;
}

// A float that has no decimal form here is written as its bits.
static void put_number(Buffer *out, const TypeTable *types, DType dtype, uint64_t bits) {
    const DTypeInfo *info = dtype_info(types, dtype);
    double real;
    if (info->class == CLASS_BOOL) {
        put_text(out, bits ? "true" : "false");
    } else if (info->class == CLASS_UNSIGNED && masked(info, bits) > INT64_MAX) {
        put_str(out, arena_printf(out->arena, "%llu", (unsigned long long)bits));
    } else if (is_integer(info)) {
        put_int(out, integer_of(info, bits));
    } else if (real_of(dtype, bits, &real) && isfinite(real)) {
        put_decimal(out, real, dtype != DTYPE_F64);
    } else {
        put_text(out, "0x");
        for (int shift = (info->bits - 1) / 4 * 4; shift >= 0; shift -= 4)
            put_char(out, HEX_DIGITS[masked(info, bits) >> shift & 15]);
    }
}

static bool is_number(const DTypeInfo *dtype) {
    return is_integer(dtype) ||
           (dtype->class == CLASS_FLOAT && dtype->bits > 0 && dtype->bits <= 64);
}

static DType take_number_type(Stream *stream, Entry *entry) {
    entry->type = take_type(stream);
    const Type *type = entry_type(stream->reader, entry->type);
    if (type->kind != TYPE_SCALAR ||
        !is_number(dtype_info(stream->reader->graph->types, type->dtype)))
        refuse_unknown(stream->reader, "a number of a type");
    return type->dtype;
}

void decode_number(Stream *stream, Entry *entry) {
    const TypeTable *types = stream->reader->graph->types;
    Buffer *out = &stream->reader->spelling;
    DType dtype = take_number_type(stream, entry);
    const DTypeInfo *info = dtype_info(types, dtype);
    uint64_t bits = info->bits <= 8 ? take_byte(stream) : (uint64_t)take_signed(stream);
    put_number(out, types, dtype, bits);
    if (dtype != DTYPE_I1) {
        put_text(out, " : ");
        put_str(out, entry->type->text);
        entry->suffix = strlen(" : ") + entry->type->text.size;
    }
    entry->has_value = info->class == CLASS_SIGNED && is_integer(info);
    entry->value = attr_of_int(integer_of(info, bits));
}

void decode_dense_array(Stream *stream, Entry *entry) {
    const TypeTable *types = stream->reader->graph->types;
    Buffer *out = &stream->reader->spelling;
    DType dtype = take_number_type(stream, entry);
    size_t count = (size_t)take_count(stream), size = element_size(dtype_info(types, dtype));
    Str bytes = take_bytes(stream, take_varint(stream));
    if (bytes.size != count * size)
        refuse_damage(stream, "an array's bytes do not suit its length");
    put_text(out, "array<");
    put_str(out, entry->type->text);
    for (size_t i = 0; i < count; i++) {
        put_text(out, i ? ", " : ": ");
        put_number(out, types, dtype, bits_at(bytes, i, size));
    }
    put_char(out, '>');
}

// Booleans are stored eight to a byte, but some versions of MLIR wrote one to a byte.
static bool is_packed(const Type *type, Str bytes) {
    return type->dtype == DTYPE_I1 && bytes.size != (uint64_t)type->size &&
           bytes.size == ((uint64_t)type->size + 7) / 8;
}

static uint64_t element_bits(const TypeTable *types, const Entry *entry, size_t index) {
    const Tensor *tensor = entry->value.tensor;
    index = tensor->is_splat ? 0 : index;
    if (is_packed(tensor->type, entry->text))
        return bits_at(entry->text, index / 8, 1) >> index % 8 & 1;
    uint64_t bits =
        bits_at(entry->text, index, element_size(dtype_info(types, tensor->type->dtype)));
    return tensor->type->dtype == DTYPE_I1 ? bits != 0 : bits;
}

static void keep_elements(Reader *reader, const Entry *entry, Tensor *tensor) {
    const TypeTable *types = reader->graph->types;
    const DTypeInfo *dtype = dtype_info(types, tensor->type->dtype);
    if (real_of(tensor->type->dtype, 0, &(double){0})) {
        tensor->storage = TENSOR_RAW;
        tensor->data = entry->text.data;
    } else if (is_integer(dtype)) {
        size_t count = tensor->is_splat ? 1 : (size_t)tensor->type->size;
        int64_t *ints = arena_raw_array(reader->arena, int64_t, count);
        for (size_t i = 0; i < count; i++)
            ints[i] = integer_of(dtype, element_bits(types, entry, i));
        tensor->storage = TENSOR_INTS;
        tensor->data = ints;
    }
}

void decode_elements(Stream *stream, Entry *entry) {
    Reader *reader = stream->reader;
    entry->form = FORM_ELEMENTS;
    entry->type = take_type(stream);
    Str bytes = entry->text = take_bytes(stream, take_varint(stream));
    Tensor *tensor = arena_new(reader->arena, Tensor);
    const Type *type = tensor->type = entry_type(reader, entry->type);
    if (type->kind != TYPE_TENSOR || type->size < 0)
        refuse_damage(stream, "a constant's type has no fixed size");
    entry->value = (Attr){.kind = ATTR_TENSOR, .tensor = tensor};
    entry->has_value = true;
    const DTypeInfo *dtype = dtype_info(reader->graph->types, type->dtype);
    if (!is_number(dtype))
        return;
    size_t size = element_size(dtype);
    bool packed = is_packed(type, bytes);
    tensor->is_splat = type->size > 0 && bytes.size == size &&
                       (!packed || bytes.data[0] == 0 || bytes.data[0] == (char)0xFF);
    // A tf32 takes four bytes, although it has 19 bits.
    if (!tensor->is_splat && !packed && type->size > 0 && type->dtype != DTYPE_TF32 &&
        bytes.size != arena_bytes((size_t)type->size, size))
        refuse_damage(stream, "a constant's bytes do not suit its type");
    if (tensor->is_splat || tensor_is_kept(reader->graph->types, type))
        keep_elements(reader, entry, tensor);
}

static void put_listed(Buffer *out, const TypeTable *types, const Entry *entry, int axis,
                       size_t *index) {
    const Tensor *tensor = entry->value.tensor;
    Shape shape = tensor->type->shape;
    if (axis == shape.rank || tensor->is_splat) {
        put_number(out, types, tensor->type->dtype, element_bits(types, entry, (*index)++));
        return;
    }
    put_char(out, '[');
    for (Dim i = 0; i < shape.dims[axis]; i++) {
        put_text(out, i ? ", " : "");
        put_listed(out, types, entry, axis + 1, index);
    }
    put_char(out, ']');
}

static void put_hexadecimal(Buffer *out, Str bytes) {
    put_text(out, "\"0x");
    char *digits = buffer_reserve(out, 2 * bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        *digits++ = HEX_DIGITS[(unsigned char)bytes.data[i] >> 4];
        *digits++ = HEX_DIGITS[bytes.data[i] & 15];
    }
    out->size += 2 * bytes.size;
    put_char(out, '"');
}

// Booleans are always listed, since versions of MLIR disagree about their bytes.
void put_stored_elements(Buffer *out, const TypeTable *types, const Entry *entry) {
    const Tensor *tensor = entry->value.tensor;
    const Type *type = tensor->type;
    const DTypeInfo *dtype = dtype_info(types, type->dtype);
    bool is_listed = is_number(dtype) && type->dtype != DTYPE_TF32 &&
                     (tensor->is_splat || type->size <= MOST_LISTED || type->dtype == DTYPE_I1);
    put_text(out, "dense<");
    if (type->size > 0 && is_listed)
        put_listed(out, types, entry, 0, &(size_t){0});
    else if (type->size > 0)
        put_hexadecimal(out, entry->text);
    put_text(out, "> : ");
    put_str(out, entry->type->text);
}
