// Shardy, in which JAX writes how tensors are spread over a mesh of devices. Types stay global but
// for the body of a `manual_computation`, which sees one device's piece.
//
// The reader gives its attributes these forms:
//
//     mesh       {axes = {data = 4, model = 2}}
//     axis       "data", or {name = "data", pre_size = 1, size = 2} for a part of one
//     sharding   {mesh = a name or a mesh, dims = [{axes = [...], is_open}], replicated, unreduced}
//     per value  a list of shardings
#pragma once

#include "dialects/mlir/mlir.h"

typedef struct MlirSyntax MlirSyntax;

extern const Dialect sdy_dialect;
extern const MlirSyntax sdy_syntax;
extern const Pass shardings_pass; // its result is the Shardings
extern const Pass device_shapes_pass;

// sharding.c

// The items of a list. Anything else, and NULL, has none.
Attrs listed_items(const Attr *list);
// NULL past the last.
const Attr *listed_item(const Attr *list, int index);
// The axes and sizes of a sharding's mesh. NULL if the file has no such mesh, or several.
const Attr *mesh_axes_of(Infer *cx, const Attr *sharding);
bool has_mesh(Infer *cx, Str name);
// The axis of this name, whose `integer` is its size; or NULL. `mesh_axes` may be NULL.
const Attr *mesh_axis(const Attr *mesh_axes, Str name);

typedef enum AxisChoice { ALL_AXES, MANUAL_AXES, FREE_AXES } AxisChoice;

// Into how many pieces the chosen axes of a list cut a dimension. DIM_UNKNOWN if the mesh,
// which may be NULL, lacks one of them. `manual` lists the manual axes.
Dim piece_count(Infer *cx, const Attr *mesh_axes, const Attr *list, AxisChoice choice,
                const Attr *manual);

// sites.c

typedef struct ShardingSite {
    const Value *value;
    const Attr *sharding;
    const Op *op; // that writes it, or returns the value; NULL for a function's argument
    const Function *function; // if it is written in a function's signature
    int output;               // the position of the function's result that it is for, or -1
    const Attr *manual_axes;  // along which the value has been cut already; may be NULL
    const Attr *mesh_axes;    // as mesh_axes_of gives them
} ShardingSite;

typedef struct Shardings {
    Array(ShardingSite) sites;
    const ShardingSite **by_value; // the value's own sharding, or NULL
} Shardings;

const Shardings *find_shardings(Infer *cx);

// collectives.c

// For cx->op. `operand` is NULL if the operand's sharding is not written.
void check_collective(Infer *cx, const ShardingSite *operand, const ShardingSite *result);
