// The fields and temps of the stencil dialect: `!stencil.temp<[-1,65]x[0,n]xf64>`.
#pragma once

#include "ir/parameters.h"

// Half-open.
typedef struct Interval {
    Dim lo, hi;
} Interval;

typedef enum GridKind { GRID_NONE, GRID_FIELD, GRID_TEMP } GridKind;

// A field, which is memory, or a temp, which is a value.
typedef struct Grid {
    GridKind kind; // GRID_NONE for any other type, and for a malformed one
    int rank;
    const Type *type;       // that it was read from
    const Interval *bounds; // NULL for `?` on every axis
    const Type *element;
    Str element_spelling;
    DType dtype;
    const char *problem; // why it is malformed, to follow "which"; else NULL
} Grid;

// `type` may be NULL.
Grid grid_parse(TypeTable *types, const Type *type);
// The type of a temp of this rank, bounds and element.
const Type *temp_type(TypeTable *types, const Grid *grid);
// The type of a field's or a temp's elements; NULL for any other type, or NULL.
const Type *grid_element(const Type *type);
// Whether a value of this type, or the `!stencil.result` of one, may be the grid's element. The
// sizes of a tensor element are not compared. What is unknown passes.
bool is_element_of(const Type *type, const Grid *grid);
// Likewise for two grids' elements.
bool have_one_element(const Grid *a, const Grid *b);
// The same rank and bounds.
bool have_one_box(const Grid *a, const Grid *b);

// `[-1, 65] x [0, n]`.
void put_intervals(Buffer *out, DimTable *dims, const Interval *intervals, int rank);
