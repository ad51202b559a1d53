// The parameters of a `vector` or a dialect's type, which the MLIR reader parses once for each
// spelling. They are a dictionary, with the type's name as its item `#`:
//
//     vector<4x[8]xf32>                       shape = [4, [8]], element = f32
//     !stencil.temp<[0,n]x?xf64>              shape = [[0, "n"], ?], element = f64
//     !tt.ptr<f16, 1>                         shape = [], element = f16; unnamed: 1
//     !ttg.memdesc<8x8xf16, #shared, mutable> shape, element; unnamed: the attribute, "mutable"
//     !wave.tensor<[@M] of f16, <register>>   shape = ["M"], element = f16; unnamed: "register"
//     !d.t<[?, 3], f32, width = 4>            unnamed: [?, 3], f32; width = 4
//     !quant.uniform<i8:f32:1, {0.5:3, 0.25}> storage, expressed, axis, scales, zero_points
//
// Beside an `element` is its text, `element_spelling`. A type that follows none of these forms has
// its name alone. The functions take any type, and NULL.
#pragma once

#include "ir/attr.h"

// NULL if there is none of that name.
static inline const Attr *type_parameter(const Type *type, const char *name) {
    return type ? attr_item(type->parameters, name) : NULL;
}

// `name` has no `!`: "stencil.temp".
static inline bool type_is_named(const Type *type, const char *name) {
    const Attr *own = type_parameter(type, "#");
    return own && str_is(own->string, name);
}

// The unnamed parameter at `index`, from 0; NULL past the last.
static inline const Attr *type_unnamed_parameter(const Type *type, int index) {
    for (int i = 0; type && type->parameters && i < type->parameters->count; i++)
        if (type->parameters->items[i].name.size == 0 && index-- == 0)
            return &type->parameters->items[i];
    return NULL;
}

// A parameter that is a type, such as "element"; NULL if there is none.
static inline const Type *type_held(const Type *type, const char *name) {
    const Attr *held = type_parameter(type, name);
    return held && held->kind == ATTR_TYPE ? held->type : NULL;
}
