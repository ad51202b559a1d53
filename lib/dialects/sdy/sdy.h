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
extern const Pass device_shapes_pass;

// sharding.c

// The items of a list. Anything else, and NULL, has none.
Attrs listed_items(const Attr *list);
// NULL past the last.
const Attr *listed_item(const Attr *list, int index);
// The axes and sizes of a sharding's mesh. NULL if the file has no such mesh, or several.
const Attr *mesh_axes_of(Infer *cx, const Attr *sharding);

typedef enum AxisChoice { ALL_AXES, MANUAL_AXES, FREE_AXES } AxisChoice;

// Into how many pieces the chosen axes cut one dimension of a sharding. DIM_UNKNOWN if the mesh,
// which may be NULL, lacks one of them. `manual` lists the manual axes.
Dim piece_count(Infer *cx, const Attr *mesh_axes, const Attr *dimension, AxisChoice choice,
                const Attr *manual);
