// Types of values, written or inferred. They are interned and never change, so equal types are
// equal pointers. Two values of one type have the same sizes only if the type `is_complete`.
#pragma once

#include "dim/dim.h"
#include "ir/dtype.h"
#include "support/array.h"
#include "support/map.h"

// A set of axes fits a uint64_t.
enum { MAX_RANK = 64, RANK_UNKNOWN = -1 };

typedef struct Shape {
    int rank;
    Dim *dims; // shared when the shape is a type's: change only a shape_copy
} Shape;

typedef enum TypeKind {
    TYPE_TENSOR, // also a memref; see type_is_memref
    TYPE_SCALAR, // MLIR's `index` or `f32` outside a tensor: a dtype, and rank 0
    // shape: [length]. parts: the items' common type, then each item if all are known
    TYPE_SEQUENCE,
    TYPE_OPTIONAL, // parts: the content
    TYPE_MAP,      // dtype: the keys'. parts: the values'
    TYPE_TUPLE,    // parts: the members
    TYPE_OPAQUE,   // any other, by its `spelling`: `!stablehlo.token`, `!stencil.temp<?xf64>`
} TypeKind;

typedef struct Attr Attr;
typedef struct Type Type;

struct Type {
    TypeKind kind;
    DType dtype;
    Shape shape;
    int part_count;
    const Type *const *parts;
    Str spelling;
    const Attr *encoding;   // MLIR's bounds or layout; compared by address
    const Attr *parameters; // an opaque type's, as its spelling gives them; see parameters.h
    // Set by interning:
    uint32_t id;      // from 0, below TypeTable.count
    bool is_complete; // the rank and every dimension are known, in every part
    bool is_static;   // and they are numbers
    int64_t size;     // elements of a static tensor or scalar; -1 for any other, or on overflow
    uint32_t depth, all_parts; // the nesting depth of its parts, and their count as a tree
    uint64_t hash;
};

typedef struct TypeTable {
    Arena *arena;
    DimTable *dims;
    const Type *unknown; // a tensor of unknown dtype and rank: says nothing, not even the kind
    const Type **slots;
    size_t count, capacity;
    bool has_spellings; // some type has one
    Array(DTypeInfo) other_dtypes;
    Map dtypes_by_name;
    Map by_spelling; // a cache of the types that were parsed from strings, as in a JSON graph
} TypeTable;

TypeTable *types_new(Arena *arena, DimTable *dims);

// These copy what they are given, and give up past the limits on rank, nesting and parts.
const Type *type_intern(TypeTable *types, const Type *model);
const Type *type_tensor(TypeTable *types, DType dtype, Shape shape);
const Type *type_with_shape(TypeTable *types, const Type *type, Shape shape);
const Type *type_sequence(TypeTable *types, const Type *item, Dim length);
const Type *type_optional(TypeTable *types, const Type *content);
const Type *type_tuple(TypeTable *types, const Type *const *members, int count);
const Type *type_opaque(TypeTable *types, Str spelling);

// The type with `change` applied to each dimension, in its parts too.
const Type *type_map_dims(TypeTable *types, const Type *type, Dim (*change)(void *, Dim),
                          void *argument);

// Whether no value has both types: their kinds, element types, ranks or two numbers differ, in
// their first parts too. Symbols are not compared.
bool types_conflict(const TypeTable *types, const Type *a, const Type *b);

// Whether the encoding is a dictionary of this kind, such as "stablehlo.bounds".
bool type_has_encoding(const Type *type, const char *name);
// A memref is written as a tensor whose encoding is a dictionary: `#` is "memref", and `layout` and
// `memory_space` are there if they are written. Inferred types need not keep their encodings.
bool type_is_memref(const Type *type);

// The most that StableHLO's bounds allow on this axis of a written type, or DIM_UNKNOWN.
Dim type_bound(const Type *type, int axis);
// Why a written type's bounds do not suit its shape, or NULL.
const char *type_bounds_problem(const Type *type);

// Gives up if a tensor may not have this many axes.
void types_check_rank(const TypeTable *types, int64_t rank);

// Any spelling is a type; `si32` is `i32`. The name is copied.
DType dtype_named(TypeTable *types, Str name);

// The element type of a tensor of this scalar or opaque type; DTYPE_UNKNOWN for any other.
DType dtype_of_element(TypeTable *types, const Type *element);
// The type of one element outside a tensor; the unknown type for DTYPE_UNKNOWN.
const Type *type_of_element(TypeTable *types, DType dtype);
// The type of a complex number's parts. Any other type is its own.
DType dtype_real_part(TypeTable *types, DType dtype);
// False for a bare word that names no type, such as `real`.
bool dtype_is_valid(const TypeTable *types, DType dtype);

static inline const DTypeInfo *dtype_info(const TypeTable *types, DType dtype) {
    return dtype < DTYPE_BUILTIN_COUNT ? &builtin_dtypes[dtype]
                                       : &types->other_dtypes.items[dtype - DTYPE_BUILTIN_COUNT];
}

static inline bool dtype_is(const TypeTable *types, DType dtype, unsigned classes) {
    return (dtype_info(types, dtype)->class & classes) != 0;
}

static inline bool type_has_elements(const Type *type) {
    return type->kind == TYPE_TENSOR || type->kind == TYPE_SCALAR;
}

static inline Shape shape_unknown(void) {
    return (Shape){RANK_UNKNOWN, NULL};
}

// A shape on the stack: SHAPE(batch, 3).
#define SHAPE(...) ((Shape){sizeof((Dim[]){__VA_ARGS__}) / sizeof(Dim), (Dim[]){__VA_ARGS__}})
#define SCALAR_SHAPE ((Shape){0, NULL})

// For people: `f32[batch, 3]`, `f32[*]`, `sequence<f32[n]>`, `tuple<i1[], !stablehlo.token>`.
void put_type(Buffer *out, const TypeTable *types, const Type *type);
