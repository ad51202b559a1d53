// The encodings of Triton's distributed tensors, and the linear layout that each stands for.
#pragma once

#include "dialects/triton/layout.h"
#include "rules/context.h"

// What follows the dialect's name; empty for an attribute that is not of a GPU dialect of Triton's.
Str encoding_mnemonic(const Attr *encoding);
// Whether it is `#ttg.NAME<...>`, or the same of another GPU dialect of Triton's, old or new.
bool encoding_is(const Attr *encoding, const char *name);
// Whether Triton reads the two as one attribute: a parameter may be left at its default.
bool encodings_equal(const Attr *a, const Attr *b);
// Whether it is blocked, with one element a thread in each tile.
bool encoding_has_unit_tile(const Attr *encoding);
// The integer parameter, or `absent`.
int64_t encoding_number(const Attr *encoding, const char *name, int64_t absent);

// False if the tensor has no layout that is known here. If that is because its type is malformed,
// `*problem` says how, in words that follow "it".
bool layout_of(Infer *cx, const Type *tensor, Layout *layout, Str *problem);

// A blocked encoding of rank 1, within one block.
typedef struct Blocked {
    int64_t size_per_thread, threads_per_warp, warps_per_cta;
} Blocked;

bool encoding_is_blocked(const Attr *encoding, Blocked blocked);
