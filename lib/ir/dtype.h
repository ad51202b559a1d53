// Element types, spelled as in MLIR for every dialect.
#pragma once

#include "support/str.h"

// Types from DTYPE_BUILTIN_COUNT on belong to one TypeTable: `i7`, `!quant.uniform<...>`.
typedef enum DType {
    DTYPE_UNKNOWN,
    DTYPE_I1,
    DTYPE_I2,
    DTYPE_I4,
    DTYPE_I8,
    DTYPE_I16,
    DTYPE_I32,
    DTYPE_I64,
    DTYPE_INDEX,
    DTYPE_UI2,
    DTYPE_UI4,
    DTYPE_UI8,
    DTYPE_UI16,
    DTYPE_UI32,
    DTYPE_UI64,
    DTYPE_F4E2M1FN,
    DTYPE_F6E2M3FN,
    DTYPE_F6E3M2FN,
    DTYPE_F8E3M4,
    DTYPE_F8E4M3,
    DTYPE_F8E4M3FN,
    DTYPE_F8E4M3FNUZ,
    DTYPE_F8E4M3B11FNUZ,
    DTYPE_F8E5M2,
    DTYPE_F8E5M2FNUZ,
    DTYPE_F8E8M0FNU,
    DTYPE_BF16,
    DTYPE_F16,
    DTYPE_TF32,
    DTYPE_F32,
    DTYPE_F64,
    DTYPE_COMPLEX_F32,
    DTYPE_COMPLEX_F64,
    DTYPE_STRING,
    DTYPE_BUILTIN_COUNT,
} DType;

// Bits, so that a set of classes is their union.
typedef enum DTypeClass {
    CLASS_BOOL = 1,
    CLASS_SIGNED = 2,
    CLASS_UNSIGNED = 4,
    CLASS_FLOAT = 8,
    CLASS_COMPLEX = 16,
    CLASS_STRING = 32,
    CLASS_QUANTIZED = 64,
    CLASS_OTHER = 128,
    CLASS_INTEGER = CLASS_SIGNED | CLASS_UNSIGNED,
} DTypeClass;

typedef struct DTypeInfo {
    Str name;
    DTypeClass class; // 0 for DTYPE_UNKNOWN
    int bits;         // 0 where there is no fixed width
    // For a dialect's element type, such as a quantized one: its full Type. Otherwise NULL.
    const struct Type *type;
} DTypeInfo;

extern const DTypeInfo builtin_dtypes[DTYPE_BUILTIN_COUNT];

// Derives the class and width of a type that is not built in from its spelling, such as `ui12`.
DTypeInfo dtype_describe(Str name);
