// The shape dialect. Sizes are followed where they are `index` values and shapes where they are
// tensors of `index`. What passes through `!shape.size` or `!shape.shape` is unknown.
#include "dialects/mlir/mlir.h"

static Shape extents_of(Infer *cx, int input) {
    Dims extents = input_ints(cx, input);
    if (extents.count >= 0 && input_rank(cx, input) == 1)
        return shape_of_dims(cx, extents);
    not_checked(cx);
    return shape_unknown();
}

static void set_extents(Infer *cx, Shape shape) {
    if (shape.rank < 0 || written_type(cx, 0)->kind != TYPE_TENSOR)
        return;
    set_tensor(cx, 0, DTYPE_INDEX, SHAPE(shape.rank));
    Dim *elements = new_elements(cx, 0);
    for (int i = 0; elements && i < shape.rank; i++)
        elements[i] = shape.dims[i];
}

static void infer_shape_of(Infer *cx) {
    set_extents(cx, input_shape(cx, 0));
}

static void infer_const_shape(Infer *cx) {
    set_extents(cx, shape_of_dims(cx, attr_ints(cx, "shape")));
}

static void infer_same_extents(Infer *cx) {
    set_extents(cx, extents_of(cx, 0));
}

static Shape broadcast_extents(Infer *cx) {
    Shape shape = extents_of(cx, 0);
    for (int i = 1; i < input_count(cx); i++)
        shape = broadcast_shapes(cx, shape, -1, extents_of(cx, i), -1);
    return shape;
}

// Undefined for extents that do not broadcast.
static void infer_broadcast(Infer *cx) {
    set_extents(cx, broadcast_extents(cx));
}

static void infer_concat(Infer *cx) {
    Shape a = extents_of(cx, 0), b = extents_of(cx, 1);
    if (a.rank < 0 || b.rank < 0)
        return;
    Shape joined = shape_new(cx, a.rank + b.rank);
    for (int i = 0; i < joined.rank; i++)
        joined.dims[i] = i < a.rank ? a.dims[i] : b.dims[i - a.rank];
    set_extents(cx, joined);
}

static void set_size_at(Infer *cx, Shape shape) {
    Dim axis = input_int(cx, 1);
    bool is_inside = dim_is_int(axis) && axis >= 0 && axis < shape.rank;
    safe_if(cx, is_inside, "the axis may be out of range");
    set_scalar(cx, DTYPE_INDEX, is_inside ? shape.dims[axis] : DIM_UNKNOWN);
}

static void infer_get_extent(Infer *cx) {
    set_size_at(cx, extents_of(cx, 0));
}

void infer_dim(Infer *cx) {
    set_size_at(cx, input_shape(cx, 0));
}

static void infer_num_elements(Infer *cx) {
    set_scalar(cx, DTYPE_INDEX, shape_size(cx, extents_of(cx, 0)));
}

static void infer_rank(Infer *cx) {
    set_scalar(cx, DTYPE_INDEX, input_dim(cx, 0, 0));
}

static void infer_arithmetic(Infer *cx) {
    Dim a = input_int(cx, 0), b = input_int(cx, 1);
    if (cx->rule->variant == FOLD_FLOOR_DIV)
        safe_if(cx, cond_ne(cx->dims, b, 0), "the divisor may be 0");
    if (written_type(cx, 0)->kind == TYPE_SCALAR)
        set_scalar(cx, DTYPE_INDEX, fold_element(cx, cx->rule->variant, DTYPE_INDEX, a, b));
}

static Cond extents_are_equal(Infer *cx) {
    Cond are_equal = COND_TRUE;
    Shape first = extents_of(cx, 0);
    for (int i = 1; i < input_count(cx); i++) {
        Shape next = extents_of(cx, i);
        if (first.rank < 0 || next.rank < 0)
            return DIM_UNKNOWN;
        if (first.rank != next.rank)
            return COND_FALSE;
        for (int axis = 0; axis < first.rank; axis++)
            are_equal =
                cond_and(cx->dims, are_equal, cond_eq(cx->dims, first.dims[axis], next.dims[axis]));
    }
    return are_equal;
}

static void infer_shape_eq(Infer *cx) {
    set_scalar(cx, DTYPE_I1, extents_are_equal(cx));
}

static void infer_cstr_eq(Infer *cx) {
    require(cx, extents_are_equal(cx), "is given shapes that differ");
}

static void infer_cstr_broadcastable(Infer *cx) {
    broadcast_extents(cx);
}

static void infer_cstr_require(Infer *cx) {
    require(cx, input_cond(cx, 0), "is given a condition that is false");
}

static void infer_assuming(Infer *cx) {
    const Region *body = require_region(cx, 0);
    if (body)
        set_infos(cx, 0, infer_region(cx, body, (Infos){NULL, 0}, COND_TRUE));
}

// clang-format off
const OpRule mlir_shape_rules[] = {
    {"shape_of",           .inputs = {1, 1},    infer_shape_of,     .flags = OP_ANY | OP_TOTAL},
    {"const_shape",        .inputs = {0, 0},    infer_const_shape},
    {"const_size",         .inputs = {0, 0},    infer_as_written},
    {"const_witness",      .inputs = {0, 0},    infer_as_written},
    {"from_extents",       .inputs = {0, MANY}, infer_as_written,   .flags = OP_ANY},
    {"index_to_size",      .inputs = {1, 1},    infer_as_written},
    {"size_to_index",      .inputs = {1, 1},    infer_as_written,   .flags = OP_ANY},
    {"from_extent_tensor", .inputs = {1, 1},    infer_as_written},
    {"to_extent_tensor",   .inputs = {1, 1},    infer_same_extents, .flags = OP_ANY},
    {"broadcast",          .inputs = {1, MANY}, infer_broadcast,    .flags = OP_ANY},
    {"concat",             .inputs = {2, 2},    infer_concat,       .flags = OP_ANY},
    {"get_extent",         .inputs = {2, 2},    infer_get_extent,   .flags = OP_ANY},
    {"dim",                .inputs = {2, 2},    infer_dim,          .flags = OP_ANY},
    {"num_elements",       .inputs = {1, 1},    infer_num_elements, .flags = OP_ANY},
    {"rank",               .inputs = {1, 1},    infer_rank,         .flags = OP_ANY},
    {"add",                .inputs = {2, 2},    infer_arithmetic,   .flags = OP_ANY, FOLD_ADD},
    {"mul",                .inputs = {2, 2},    infer_arithmetic,   .flags = OP_ANY, FOLD_MUL},
    {"div",                .inputs = {2, 2},    infer_arithmetic,   .flags = OP_ANY, FOLD_FLOOR_DIV},
    {"shape_eq",           .inputs = {1, MANY}, infer_shape_eq,     .flags = OP_ANY},
    {"is_broadcastable",   .inputs = {1, MANY}, infer_as_written,   .flags = OP_ANY},
    {"cstr_eq",            .inputs = {1, MANY}, infer_cstr_eq,      .flags = OP_ANY},
    {"cstr_broadcastable", .inputs = {2, MANY}, infer_cstr_broadcastable, .flags = OP_ANY},
    {"cstr_require",       .inputs = {1, 1},    infer_cstr_require},
    {"assuming",           .inputs = {1, 1},    infer_assuming,     .flags = OP_ANY},
    {"assuming_all",       .inputs = {1, MANY}, infer_as_written,   .flags = OP_ANY},
    {"assuming_yield",     .inputs = {0, MANY}, infer_as_written,   .flags = OP_ANY | OP_TOTAL},
    {NULL},
};
// clang-format on
