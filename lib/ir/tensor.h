// A constant written in the graph. Only one small enough to decide a shape has its elements;
// a weight has its type alone.
#pragma once

#include "ir/type.h"

typedef enum TensorStorage {
    TENSOR_ABSENT, // a weight, or elements of a type that no rule reads
    TENSOR_RAW,    // little-endian elements, left in the input; may be unaligned
    TENSOR_INTS,   // int64_t; booleans are 0 and 1, and a ui64 keeps its bits
    TENSOR_FLOATS, // double
} TensorStorage;

// Where something was read from. Each format decides what it keeps here, for its own printer. It is
// all zeros for what an edit made.
typedef union Source {
    Str bytes;
    const void *record;
} Source;

typedef struct Tensor {
    const Type *type;
    TensorStorage storage;
    bool is_splat;    // all elements are equal, and only one is stored
    const void *data; // the reader has checked that type->size elements are there
    Source source;
    bool is_sparse; // in the source; `data` is dense
} Tensor;

// Whether readers keep the elements of a constant of this type. A splat's one is always kept.
bool tensor_is_kept(const TypeTable *types, const Type *type);

// Element `index`, in row-major order. False if it is not stored, or is not of that kind.
bool tensor_int(const TypeTable *types, const Tensor *tensor, int64_t index, int64_t *out);
bool tensor_float(const Tensor *tensor, int64_t index, double *out);
// All elements of an i64 tensor at once. False for any other type, or if they are not raw.
bool tensor_raw_i64s(const Tensor *tensor, int64_t *out);
