// What a rule sees: its op's operands and attributes, and where its results go.
//
// A rule computes result types and states what it needs, once, with require.h. Errors, `requires`,
// the speculation verdict and reified shapes all follow from that. A result that it does not set
// is unknown. A dimension that it leaves DIM_UNKNOWN, although the operands' are known, becomes a
// data symbol. Accessors are safe for any index: what is not there is unknown.
#pragma once

#include "rules/rule.h"

typedef struct Contents Contents;
typedef struct Driver Driver;
typedef struct Proviso Proviso;

// The abstract value: all that inference knows of one SSA value.
typedef struct ValueInfo {
    const Type *type;
    Contents *contents; // its contents (contents.h), or NULL
    Cond facts;         // what holds wherever it exists: the requirements of the ops it comes from
} ValueInfo;

typedef struct ValueInfos {
    ValueInfo *items;
    int count;
} ValueInfos;

// A list of integers, from an attribute or a tensor. `count` is -1 if there is no such list.
typedef struct DimList {
    int count;
    const Dim *at;
} DimList;

struct Infer {
    Arena *arena;
    DimTable *dims;
    TypeTable *types;
    const Graph *graph;
    const Function *function; // the function that contains the op
    const Op *op;
    const OpRule *rule;
    int64_t opset; // of the op's domain
    bool failed;   // an error has been reported on the op; it gets only one

    ValueInfo *infos; // by value id
    ValueInfo nothing;
    const Attrs *caller_attrs;
    Driver *driver;
    struct Step *step;      // where the op's work is recorded; NULL unless its cost is asked for
    const Proviso *proviso; // of the contents that the rule has read or computed; see proviso.h
};

// Operands

static inline int input_count(const Infer *cx) {
    return cx->op->inputs.count;
}

static inline bool has_input(const Infer *cx, int input) {
    return input >= 0 && input < cx->op->inputs.count && cx->op->inputs.items[input];
}

ALWAYS_INLINE const ValueInfo *input_info(const Infer *cx, int input) {
    return has_input(cx, input) ? &cx->infos[cx->op->inputs.items[input]->id] : &cx->nothing;
}

ALWAYS_INLINE const Type *input_type(const Infer *cx, int input) {
    return input_info(cx, input)->type;
}

ALWAYS_INLINE DType input_dtype(const Infer *cx, int input) {
    return input_type(cx, input)->dtype;
}

ALWAYS_INLINE Shape input_shape(const Infer *cx, int input) {
    return input_type(cx, input)->shape;
}

ALWAYS_INLINE int input_rank(const Infer *cx, int input) {
    return input_type(cx, input)->shape.rank;
}

// A negative axis counts from the end.
ALWAYS_INLINE Dim shape_dim(Shape shape, int64_t axis) {
    if (axis < 0 && shape.rank > 0)
        axis += shape.rank;
    return axis >= 0 && axis < shape.rank ? shape.dims[axis] : DIM_UNKNOWN;
}

ALWAYS_INLINE Dim input_dim(const Infer *cx, int input, int64_t axis) {
    return shape_dim(input_shape(cx, input), axis);
}

static inline Str input_name(const Infer *cx, int input) {
    return has_input(cx, input) ? cx->op->inputs.items[input]->name : str_of("(absent)");
}

// A copy of `count` operands' infos, from `first`.
ValueInfos input_infos(Infer *cx, int first, int count);

// Attributes. One of the wrong kind is an error on the op, and counts as absent.

const Attr *resolve_attr_ref(const Infer *cx, const Attr *reference);

ALWAYS_INLINE const Attr *find_attr(const Infer *cx, const char *name) {
    const Attr *attr = attrs_find(cx->op->attrs, name);
    return attr && attr->kind == ATTR_REF ? resolve_attr_ref(cx, attr) : attr;
}

// These take NULL, and any spelling of the value: `2` is a float too, and a list of integers may
// be written as a tensor or, if it has one item, as that integer.
int64_t as_int(Infer *cx, const Attr *attr, int64_t absent);
double as_float(Infer *cx, const Attr *attr, double absent);
Str as_string(Infer *cx, const Attr *attr, const char *absent);
DimList as_ints(Infer *cx, const Attr *attr);

#define attr_int(cx, name, absent) as_int(cx, find_attr(cx, name), absent)
#define attr_float(cx, name, absent) as_float(cx, find_attr(cx, name), absent)
#define attr_string(cx, name, absent) as_string(cx, find_attr(cx, name), absent)
#define attr_ints(cx, name) as_ints(cx, find_attr(cx, name))

static inline Dim dim_list_at(DimList list, int index, Dim absent) {
    return index >= 0 && index < list.count ? list.at[index] : absent;
}

// Whether the list is there and every item is a number.
bool dim_list_is_numeric(DimList list);

// Shapes

// Every dimension starts unknown. A negative rank gives an unknown shape.
Shape shape_new(Infer *cx, int64_t rank);
Shape shape_copy(Infer *cx, Shape shape);
Shape shape_of_list(Infer *cx, DimList sizes);
// The product of the axes from `begin` to before `end`.
Dim shape_product(Infer *cx, Shape shape, int begin, int end);
Dim shape_size(Infer *cx, Shape shape);

// A size that only a run decides, between `min` and `max` (which may be DIM_UNKNOWN), named after
// the op: `nonzero0`. An equal op on equal operands gets the same symbols, in the same order.
Dim data_size(Infer *cx, int64_t min, Dim max);

// The key by which data symbols are value-numbered, where a size depends on only part of an op.
typedef struct SizeCause {
    const char *function; // a label for how the size is computed: "nonzero count"
    unsigned inputs;      // bit i is set if it reads the elements of operand i, in row-major order
    Dim sizes[2];
} SizeCause;

// Like data_size with a `min` of 0, but sizes with equal causes share a symbol, even across ops.
Dim data_size_from(Infer *cx, SizeCause cause, Dim max);

// The op does one multiply-accumulate for each pair of an element of shape `a` and one of `b`, such
// as a product's result and its summed axes. A later call replaces an earlier one. The arguments
// are evaluated only if the cost is asked for.
#define count_macs(cx, a, b) ((cx)->step ? record_macs(cx, a, b) : (void)0)
#define count_unknown_macs(cx) count_macs(cx, shape_unknown(), SCALAR_SHAPE)
void record_macs(Infer *cx, Shape a, Shape b);

// Results. Setting one that the op does not have does nothing.

static inline int output_count(const Infer *cx) {
    return cx->op->outputs.count;
}

static inline bool has_output(const Infer *cx, int output) {
    return output >= 0 && output < cx->op->outputs.count && cx->op->outputs.items[output];
}

// What has been set so far.
static inline const ValueInfo *output_info(const Infer *cx, int output) {
    return has_output(cx, output) ? &cx->infos[cx->op->outputs.items[output]->id] : &cx->nothing;
}

// The declared type of a result; the unknown type if there is none.
static inline const Type *written_type(const Infer *cx, int output) {
    const Type *type = has_output(cx, output) ? cx->op->outputs.items[output]->written : NULL;
    return type ? type : cx->nothing.type;
}

static inline void set_info(Infer *cx, int output, ValueInfo info) {
    if (has_output(cx, output))
        cx->infos[cx->op->outputs.items[output]->id] = info;
}

static inline void set_type(Infer *cx, int output, const Type *type) {
    set_info(cx, output, (ValueInfo){type, NULL, COND_TRUE});
}

static inline void set_tensor(Infer *cx, int output, DType dtype, Shape shape) {
    set_type(cx, output, type_tensor(cx->types, dtype, shape));
}

// A tensor of the row's element type.
void set_shape(Infer *cx, int output, Shape shape);
void set_infos(Infer *cx, int first_output, ValueInfos infos);
