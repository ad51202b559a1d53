// Known values: the contents of tensors that take part in shape arithmetic.
//
// An element is a Dim for an integer type, a Cond for i1, and a real (real.h) for a float type.
// Any may be DIM_UNKNOWN. Ops that only move elements treat all three alike.
#pragma once

#include "rules/proviso.h"

// For a result with more elements than this, only its extremes are tracked.
enum { MOST_KNOWN = 128 };

// Bounds on the elements of an integer tensor of any size. Either may be DIM_UNKNOWN.
typedef struct Extremes {
    Dim min, max;
    bool are_attained; // both occur in the tensor, unless it is empty
} Extremes;

// The elements are first, first + step, ... in row-major order. A step of 0 means none is known.
typedef struct Progression {
    Dim first, step;
} Progression;

typedef struct Cases Cases;

struct Contents {
    const Dim *elements;   // type->size of them, row-major; or NULL
    const Tensor *literal; // decoded into `elements` when they are first asked for
    Dim fill;              // the value of every element, or DIM_UNKNOWN
    Extremes extremes;
    Progression progression; // of whole numbers, for a tensor of any size
    const Cases *cases;      // in place of all the above, for the driver; see infer/control/cases.h
    const Proviso *proviso;  // what they hold under, or NULL
};

static inline const Proviso *info_proviso(const ValueInfo *info) {
    return info->contents ? info->contents->proviso : NULL;
}

// For a value whose contents may decide a shape or a requirement. The `input_` accessors below do
// this themselves; the `info_` ones, which are for passing contents on, do not.
static inline const ValueInfo *relied_on(Infer *cx, const ValueInfo *info) {
    if (info_proviso(info))
        cx->proviso = provisos_union(cx, cx->proviso, info_proviso(info));
    return info;
}

static inline bool is_small(const Type *type) {
    return type->size >= 0 && type->size <= MOST_KNOWN;
}

static inline Dim progression_at(DimTable *dims, Progression progression, Dim index) {
    return dim_add(dims, progression.first, dim_mul(dims, index, progression.step));
}

// NULL if they are not known one by one. A literal is decoded on first use.
const Dim *listed_elements(Infer *cx, const ValueInfo *info);
// All elements. `count` is -1 unless the value is small and static; then unknown elements are
// there as DIM_UNKNOWN, so that the length of a shape operand still gives a rank.
DimList info_elements(Infer *cx, const ValueInfo *info);
// The value that all elements have, which is the value of a scalar; or DIM_UNKNOWN.
Dim info_fill(Infer *cx, const ValueInfo *info);
Extremes info_extremes(Infer *cx, const ValueInfo *info);

static inline Progression info_progression(const ValueInfo *info) {
    return info->contents ? info->contents->progression : (Progression){0, 0};
}

// Adds a progression to the value's contents, which must not be shared with another value.
ValueInfo info_with_progression(Infer *cx, ValueInfo info, Progression progression);

static inline DimList input_elements(Infer *cx, int input) {
    return info_elements(cx, relied_on(cx, input_info(cx, input)));
}

static inline Dim input_fill(Infer *cx, int input) {
    return info_fill(cx, relied_on(cx, input_info(cx, input)));
}

// input_elements and input_fill for a rule that does integer arithmetic on them: an operand of
// another element type gives unknowns.
DimList input_ints(Infer *cx, int input);
Dim input_int(Infer *cx, int input);
// The one element of an i1 operand, or DIM_UNKNOWN.
Cond input_cond(Infer *cx, int input);

// Whether two values of one type have the same known contents.
bool infos_agree(Infer *cx, const ValueInfo *a, const ValueInfo *b);

ValueInfo info_of_literal(Infer *cx, const Tensor *literal);
ValueInfo info_of_fill(Infer *cx, const Type *type, Dim fill);
ValueInfo info_of_extremes(Infer *cx, const Type *type, Extremes extremes);
// Room for the elements, for the caller to fill; NULL if the type is not small and static.
Dim *info_new_elements(Infer *cx, ValueInfo *info);
// The element that NumPy broadcasting puts at `index` of a static result.
Dim broadcast_element(Infer *cx, const ValueInfo *info, const Type *result, int64_t index);

// The functions below set the contents of a result whose type is set already. Where the contents
// cannot be known, they do nothing.

// Room for the result's elements, for the caller to fill; NULL if it is not small and static.
Dim *new_elements(Infer *cx, int output);
void set_fill(Infer *cx, int output, Dim fill);
void set_extremes(Infer *cx, int output, Extremes extremes);

// The result is `length` elements of this progression. Sets the extremes too.
void set_progression(Infer *cx, int output, Progression progression, Dim length);

// The operand's elements in the same order: reshape, squeeze, identity.
void keep_elements(Infer *cx, int output, int input);
// Some of the operand's elements, at unknown places: only a fill and the extremes carry over.
void keep_some_elements(Infer *cx, int output, int input);

// How one result axis indexes the operand: its index i reads `start + i*step` along `axis`. An
// `axis` of -1 repeats the element.
typedef struct Walk {
    int axis;
    int64_t start, step;
} Walk;

// Slice, reverse, transpose and broadcast, with one Walk for each result axis. `is_complete` says
// that every element of the operand reaches the result, if that is not empty.
void walk_elements(Infer *cx, int output, int input, const Walk *walks, bool is_complete);
// NumPy broadcasting of the operand to the result's shape.
void broadcast_elements(Infer *cx, int output, int input);
// The first `count` operands joined along `axis`.
void concat_elements(Infer *cx, int output, int count, int axis);
// ONNX's Gather: `indices` picks along `axis`, counting from the end if negative.
void take_elements(Infer *cx, int output, int input, int indices, int axis);
