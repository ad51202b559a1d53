// How a pass lists its results: as named numbers, sizes, texts, lists and objects. The report turns
// that into JSON, so no pass knows the syntax.
//
//     record_open_object(out, "tile");
//     record_int(out, "rows", 16);
//     record_shape(out, "shape", shape);
//     record_close(out);
//
// An item of a list has no key: pass NULL.
#pragma once

#include "ir/type.h"

typedef enum FieldKind {
    FIELD_NULL,
    FIELD_BOOL,
    FIELD_INT,
    FIELD_DIM,
    FIELD_COND,
    FIELD_TEXT,
    FIELD_OPEN_LIST,
    FIELD_OPEN_OBJECT,
    FIELD_CLOSE,
} FieldKind;

typedef struct Field {
    FieldKind kind;
    const char *key;
    int64_t number; // also a boolean, a Dim or a Cond
    Str text;
    const void *identity; // see record_open_shared
} Field;

typedef struct Record {
    Arena *arena; // for text that is made only to be recorded
    bool (*add)(struct Record *out, const Field *field);
} Record;

static inline void record_null(Record *out, const char *key) {
    out->add(out, &(Field){FIELD_NULL, key});
}

static inline void record_bool(Record *out, const char *key, bool truth) {
    out->add(out, &(Field){FIELD_BOOL, key, truth});
}

static inline void record_int(Record *out, const char *key, int64_t number) {
    out->add(out, &(Field){FIELD_INT, key, number});
}

// A number, a formula, or null if it is unknown.
static inline void record_dim(Record *out, const char *key, Dim size) {
    out->add(out, &(Field){FIELD_DIM, key, size});
}

static inline void record_cond(Record *out, const char *key, Cond condition) {
    out->add(out, &(Field){FIELD_COND, key, condition});
}

static inline void record_text(Record *out, const char *key, Str text) {
    out->add(out, &(Field){FIELD_TEXT, key, .text = text});
}

static inline void record_open_list(Record *out, const char *key) {
    out->add(out, &(Field){FIELD_OPEN_LIST, key});
}

static inline void record_open_object(Record *out, const char *key) {
    out->add(out, &(Field){FIELD_OPEN_OBJECT, key});
}

// Opens an object that many values have in common, such as a layout. If one of this identity has
// been recorded before, it is repeated and false is returned: there is nothing to fill or close.
static inline bool record_open_shared(Record *out, const char *key, const void *identity) {
    return out->add(out, &(Field){FIELD_OPEN_OBJECT, key, .identity = identity});
}

// Closes the innermost list or object.
static inline void record_close(Record *out) {
    out->add(out, &(Field){FIELD_CLOSE});
}

// A list of sizes, or null if the rank is unknown.
static inline void record_shape(Record *out, const char *key, Shape shape) {
    if (shape.rank == RANK_UNKNOWN) {
        record_null(out, key);
        return;
    }
    record_open_list(out, key);
    for (int axis = 0; axis < shape.rank; axis++)
        record_dim(out, NULL, shape.dims[axis]);
    record_close(out);
}
