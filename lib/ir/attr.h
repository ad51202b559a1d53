// Attributes of ops, functions and graphs, in one form for all input formats.
#pragma once

#include "ir/affine.h"
#include "ir/tensor.h"

typedef enum AttrKind {
    ATTR_INT,        // also a boolean, and MLIR's unit attribute, as 1
    ATTR_FLOAT,      //
    ATTR_STRING,     // also an enum's case, a symbol's name without `@`, and text kept as written
    ATTR_INTS,       // any list of integers only, or an empty list
    ATTR_FLOATS,     //
    ATTR_LIST,       // `items`, without names
    ATTR_DICT,       // `items`, with names; MLIR's `#a.b<x = 1>` also has the item `#` = "a.b"
    ATTR_TENSOR,     //
    ATTR_TYPE,       //
    ATTR_REF,        // in a function: a reference to the caller's attribute named `string`
    ATTR_AFFINE_MAP, // also an integer set
} AttrKind;

struct Attr {
    Str name;
    AttrKind kind;
    int count; // of ints, floats or items
    union {
        int64_t integer; // passed through dim_of_int, as are `ints`, so rules may use them as Dims
        double real;
        Str string;
        const int64_t *ints;
        const double *floats;
        const Attr *items;
        const Tensor *tensor;
        const Type *type;
        const AffineMap *map;
    };
};

typedef struct Attrs {
    const Attr *items;
    int count;
} Attrs;

// NULL if absent.
ALWAYS_INLINE const Attr *attrs_find(Attrs attrs, const char *name) {
    for (int i = 0; i < attrs.count; i++)
        if (str_is(attrs.items[i].name, name))
            return &attrs.items[i];
    return NULL;
}

// An item of a dictionary. NULL if it is absent, or `dict` is NULL or no dictionary.
static inline const Attr *attr_item(const Attr *dict, const char *name) {
    return dict && dict->kind == ATTR_DICT ? attrs_find((Attrs){dict->items, dict->count}, name)
                                           : NULL;
}
