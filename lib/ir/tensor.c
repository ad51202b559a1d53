#include "ir/tensor.h"

#include <math.h>

// The most elements kept of a constant. Wide integers may be tables of indices. Floats and bytes
// affect shapes only as short lists, such as Resize's scales.
enum { MOST_INDICES = 1024, MOST_OTHERS = 16 };

bool tensor_is_kept(const TypeTable *types, const Type *type) {
    const DTypeInfo *dtype = dtype_info(types, type->dtype);
    bool holds_indices = (dtype->class & CLASS_INTEGER) && dtype->bits >= 32;
    return (dtype->class & (CLASS_BOOL | CLASS_INTEGER | CLASS_FLOAT)) && type->size >= 0 &&
           type->size <= (holds_indices ? MOST_INDICES : MOST_OTHERS);
}

ALWAYS_INLINE uint64_t raw_bits(const Tensor *tensor, int64_t index, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)tensor->data + (size_t)index * size, size);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? bits : __builtin_bswap64(bits);
}

bool tensor_int(const TypeTable *types, const Tensor *tensor, int64_t index, int64_t *out) {
    const DTypeInfo *dtype = dtype_info(types, tensor->type->dtype);
    index = tensor->is_splat ? 0 : index;
    if (!(dtype->class & (CLASS_BOOL | CLASS_INTEGER)))
        return false;
    if (tensor->storage == TENSOR_INTS) {
        *out = ((const int64_t *)tensor->data)[index];
        return true;
    }
    if (tensor->storage != TENSOR_RAW)
        return false;
    if (dtype->class == CLASS_BOOL) {
        *out = raw_bits(tensor, index, 1) != 0;
        return true;
    }
    if (dtype->bits == 64) {
        *out = (int64_t)raw_bits(tensor, index, 8);
        return true;
    }
    if (dtype->bits != 8 && dtype->bits != 16 && dtype->bits != 32)
        return false;
    int64_t bits = (int64_t)(dtype->bits == 8    ? raw_bits(tensor, index, 1)
                             : dtype->bits == 16 ? raw_bits(tensor, index, 2)
                                                 : raw_bits(tensor, index, 4));
    int64_t sign = dtype->class == CLASS_SIGNED ? INT64_C(1) << (dtype->bits - 1) : 0;
    *out = (bits ^ sign) - sign;
    return true;
}

bool tensor_raw_i64s(const Tensor *tensor, int64_t *out) {
    if (tensor->type->dtype != DTYPE_I64 || tensor->storage != TENSOR_RAW || tensor->is_splat)
        return false;
    for (int64_t i = 0, count = tensor->type->size; i < count; i++)
        out[i] = (int64_t)raw_bits(tensor, i, sizeof *out);
    return true;
}

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31), mantissa = (int)(bits & 1023);
    double magnitude = exponent == 31  ? (mantissa ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(mantissa, -24)
                                       : ldexp(mantissa + 1024, exponent - 25);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static double single_value(uint64_t bits) {
    union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)bits};
    return single.value;
}

bool tensor_float(const Tensor *tensor, int64_t index, double *out) {
    index = tensor->is_splat ? 0 : index;
    if (tensor->storage == TENSOR_FLOATS) {
        *out = ((const double *)tensor->data)[index];
        return true;
    }
    if (tensor->storage != TENSOR_RAW)
        return false;
    switch (tensor->type->dtype) {
    case DTYPE_F16:
        *out = half_value(raw_bits(tensor, index, 2));
        return true;
    case DTYPE_BF16:
        *out = single_value(raw_bits(tensor, index, 2) << 16);
        return true;
    case DTYPE_F32:
        *out = single_value(raw_bits(tensor, index, 4));
        return true;
    case DTYPE_F64:
        memcpy(out, &(uint64_t){raw_bits(tensor, index, 8)}, sizeof *out);
        return true;
    default:
        return false;
    }
}
