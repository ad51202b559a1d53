#include "ir/dtype.h"

#define NAME(text)                                                                                 \
    { text, sizeof(text) - 1 }

const DTypeInfo builtin_dtypes[DTYPE_BUILTIN_COUNT] = {
    [DTYPE_UNKNOWN] = {NAME("?"), 0, 0},
    [DTYPE_I1] = {NAME("i1"), CLASS_BOOL, 1},
    [DTYPE_I2] = {NAME("i2"), CLASS_SIGNED, 2},
    [DTYPE_I4] = {NAME("i4"), CLASS_SIGNED, 4},
    [DTYPE_I8] = {NAME("i8"), CLASS_SIGNED, 8},
    [DTYPE_I16] = {NAME("i16"), CLASS_SIGNED, 16},
    [DTYPE_I32] = {NAME("i32"), CLASS_SIGNED, 32},
    [DTYPE_I64] = {NAME("i64"), CLASS_SIGNED, 64},
    [DTYPE_INDEX] = {NAME("index"), CLASS_SIGNED, 64},
    [DTYPE_UI2] = {NAME("ui2"), CLASS_UNSIGNED, 2},
    [DTYPE_UI4] = {NAME("ui4"), CLASS_UNSIGNED, 4},
    [DTYPE_UI8] = {NAME("ui8"), CLASS_UNSIGNED, 8},
    [DTYPE_UI16] = {NAME("ui16"), CLASS_UNSIGNED, 16},
    [DTYPE_UI32] = {NAME("ui32"), CLASS_UNSIGNED, 32},
    [DTYPE_UI64] = {NAME("ui64"), CLASS_UNSIGNED, 64},
    [DTYPE_F4E2M1FN] = {NAME("f4E2M1FN"), CLASS_FLOAT, 4},
    [DTYPE_F6E2M3FN] = {NAME("f6E2M3FN"), CLASS_FLOAT, 6},
    [DTYPE_F6E3M2FN] = {NAME("f6E3M2FN"), CLASS_FLOAT, 6},
    [DTYPE_F8E3M4] = {NAME("f8E3M4"), CLASS_FLOAT, 8},
    [DTYPE_F8E4M3] = {NAME("f8E4M3"), CLASS_FLOAT, 8},
    [DTYPE_F8E4M3FN] = {NAME("f8E4M3FN"), CLASS_FLOAT, 8},
    [DTYPE_F8E4M3FNUZ] = {NAME("f8E4M3FNUZ"), CLASS_FLOAT, 8},
    [DTYPE_F8E4M3B11FNUZ] = {NAME("f8E4M3B11FNUZ"), CLASS_FLOAT, 8},
    [DTYPE_F8E5M2] = {NAME("f8E5M2"), CLASS_FLOAT, 8},
    [DTYPE_F8E5M2FNUZ] = {NAME("f8E5M2FNUZ"), CLASS_FLOAT, 8},
    [DTYPE_F8E8M0FNU] = {NAME("f8E8M0FNU"), CLASS_FLOAT, 8},
    [DTYPE_BF16] = {NAME("bf16"), CLASS_FLOAT, 16},
    [DTYPE_F16] = {NAME("f16"), CLASS_FLOAT, 16},
    [DTYPE_TF32] = {NAME("tf32"), CLASS_FLOAT, 19},
    [DTYPE_F32] = {NAME("f32"), CLASS_FLOAT, 32},
    [DTYPE_F64] = {NAME("f64"), CLASS_FLOAT, 64},
    [DTYPE_COMPLEX_F32] = {NAME("complex<f32>"), CLASS_COMPLEX, 64},
    [DTYPE_COMPLEX_F64] = {NAME("complex<f64>"), CLASS_COMPLEX, 128},
    [DTYPE_STRING] = {NAME("string"), CLASS_STRING, 0},
};

// The number that ends a name such as `ui12`, or 0.
static int width_after(Str name, const char *prefix) {
    if (!str_starts_with(name, prefix) || name.size > strlen(prefix) + 6)
        return 0;
    int bits = 0;
    for (size_t i = strlen(prefix); i < name.size; i++) {
        if (name.data[i] < '0' || name.data[i] > '9')
            return 0;
        bits = 10 * bits + (name.data[i] - '0');
    }
    return bits;
}

DTypeInfo dtype_describe(Str name) {
    static const struct {
        const char *prefix;
        DTypeClass class;
    } sized[] = {
        {"i", CLASS_SIGNED}, {"si", CLASS_SIGNED}, {"ui", CLASS_UNSIGNED}, {"f", CLASS_FLOAT}};
    for (size_t i = 0; i < COUNT_OF(sized); i++) {
        int bits = width_after(name, sized[i].prefix);
        if (bits)
            return (DTypeInfo){name, sized[i].class, bits};
    }
    if (str_starts_with(name, "complex<"))
        return (DTypeInfo){name, CLASS_COMPLEX, 0};
    return (DTypeInfo){name, str_starts_with(name, "!quant.") ? CLASS_QUANTIZED : CLASS_OTHER, 0};
}
