// How each dimension is spread over workgroups, waves and loop trips.
#pragma once

#include "rules/context.h"
#include "support/map.h"

// What is not given is DIM_UNKNOWN.
typedef struct DimTiling {
    Dim vector_shape;
    Dim axis; // of the workgroup grid
    Dim workgroup_tile, wave_tile, loop_tile;
    // The terms of the offset at which a thread's tile starts. Either is empty for 0.
    Str start; // "64*wg0 + 32*(tid0//64)"
    Str trip;  // "32*trip_K"
    Dim name;
} DimTiling;

typedef struct Tiling {
    int64_t threads_per_wave;
    Map by_name;
    Array(DimTiling *) dims;
} Tiling;

const DimTiling *tiling_of(const Tiling *tiling, Dim name);
// The stride of each dimension: the product of the vector shapes of those after it.
void tiling_strides(Infer *cx, const Tiling *tiling, Shape names, Dim *strides);

// The dimension's entry, to be filled in.
DimTiling *tiling_add(Infer *cx, Tiling *tiling, Dim name);
// Sets `start` and `trip`, once all entries are filled in.
void tiling_find_starts(Infer *cx, Tiling *tiling);
// From the JSON form's `attrs.wave`. False after an error, which is reported on cx->op.
bool tiling_read(Infer *cx, Tiling *tiling);
