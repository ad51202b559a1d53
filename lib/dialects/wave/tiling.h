// A graph's `attrs.wave`: how each dimension is spread over workgroups, waves and loop trips.
#pragma once

#include "rules/context.h"
#include "support/map.h"

// What is not given is DIM_UNKNOWN.
typedef struct DimTiling {
    Dim vector_shape;
    Dim axis; // of the workgroup grid
    Dim workgroup_tile, wave_tile, loop_tile;
    Str start; // where a thread's tile starts: "64*wg0 + 32*(tid0//64)"; empty for 0
} DimTiling;

typedef struct Tiling {
    int64_t threads_per_wave;
    Map by_name;
} Tiling;

// False after an error, which is reported on cx->op.
bool tiling_read(Infer *cx, Tiling *tiling);
const DimTiling *tiling_of(const Tiling *tiling, Dim name);
