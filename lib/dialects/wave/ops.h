// Dimension names, and what the JSON form's rules and its analysis both know of the ops.
//
// Wave matches dimensions by name, not by position or size: M stays unlike N when both are bound to
// 64. A name is the Dim of the bare symbol, and a list of names is held as a Shape.
#pragma once

#include "dialects/wave/mma.h"

// OpRule.variant.
typedef enum WaveOp {
    WAVE_OTHER,
    WAVE_READ,
    WAVE_WRITE,
    WAVE_MMA,
    WAVE_BINARY,
    WAVE_UNARY,
    WAVE_PERMUTE,
    WAVE_ITERATE,
} WaveOp;

Dim wave_name(Infer *cx, Str text);
// The names of a value of this type; of unknown rank unless all are known.
Shape wave_names(const Value *value, const Type *type);
// The names of what cx->op, a read or a write, moves. Unknown after an error.
Shape wave_access_names(Infer *cx);

// -1 if absent.
int name_index(Shape names, Dim name);
bool names_contain(Shape names, Shape others);
// The same names in the same order.
bool names_equal(Shape a, Shape b);

typedef struct Mma {
    const MmaType *type;
    Dim m, n, k;
} Mma;

// Decodes cx->op. False after an error, or if an operand's names are unknown.
bool wave_decode_mma(Infer *cx, Mma *mma);
