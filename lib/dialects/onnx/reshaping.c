// Operators that give the same elements another shape, or repeat them.
#include "dialects/onnx/operands.h"
#include "dialects/onnx/rewrites.h"
#include "infer/control/cases.h"

static void set_reshaped(Infer *cx, Shape shape) {
    set_shape(cx, 0, shape);
    keep_elements(cx, 0, 0);
}

// Reshape. In its target -1 means "what is left", and 0 means "as in the input" unless `allowzero`
// is set. A size that the graph computes may turn out to be either.

static Dim product_without(Infer *cx, Shape shape, int axis) {
    return dim_mul(cx->dims, shape_product(cx, shape, 0, axis),
                   shape_product(cx, shape, axis + 1, shape.rank));
}

// Handles a computed size that may be 0, which would mean "copy the input's". The size is assumed
// not to be 0 only if that copy would give another shape, and could succeed.
static void rule_out_copy(Infer *cx, Shape target, int axis, bool has_free_axis) {
    DimTable *dims = cx->dims;
    Shape input = input_shape(cx, 0);
    Dim size = target.dims[axis], copied = shape_dim(input, axis);
    if (size == copied)
        return;
    Cond is_zero = cond_eq(dims, size, 0);
    if (is_zero == COND_FALSE || simplify_supposing(dims, is_zero, copied) == 0)
        return;

    Cond copy_is_harmless = cond_or(dims, cond_ne(dims, size, 0), cond_eq(dims, copied, 0));
    if (input.rank >= 0 && axis >= input.rank)
        (void)require(cx, cond_ne(dims, size, 0), "has no axis {} to copy", axis);
    else if (!has_free_axis && cond_ge(dims, product_without(cx, target, axis), 1) == COND_TRUE &&
             simplify_supposing(dims, is_zero, shape_size(cx, input)) == 0)
        (void)require(cx, copy_is_harmless, "cannot copy axis {} of an empty tensor", axis);
    else if (!assume_nonzero(cx, size))
        target.dims[axis] = dim_choice(dims, is_zero, copied, size);
}

// Replaces each written 0, and finds the written -1.
static bool decode_target(Infer *cx, Shape target, bool copies_zero, int *free_axis) {
    int rank = input_rank(cx, 0);
    for (int i = 0; i < target.rank; i++) {
        Dim size = target.dims[i];
        if (dim_is_int(size) && size < -1)
            return invalid_op(cx, "asks for the size {}, on axis {}", size, i);
        if (size == -1 && *free_axis >= 0)
            return invalid_op(cx, "has -1 on both axis {} and axis {}", *free_axis, i);
        if (size == -1)
            *free_axis = i;
        if (size == 0 && copies_zero) {
            if (rank >= 0 && i >= rank)
                return invalid_op(cx, "copies axis {}, but `{}` has rank {}", i, input_name(cx, 0),
                                  rank);
            target.dims[i] = input_dim(cx, 0, i);
        }
    }
    return true;
}

// For a target without a written -1: resolves each computed size that may be -1 at run time.
static Shape resolve_negative_sizes(Infer *cx, Shape target) {
    DimTable *dims = cx->dims;
    Shape resolved = target;
    for (int i = 0; i < target.rank; i++) {
        Dim size = target.dims[i];
        if (dim_is_int(size) || !dim_is_known(size) || cond_ge(dims, size, 0) == COND_TRUE)
            continue;
        // If the product of the sizes is already the element count, none of them is -1.
        Dim total = shape_size(cx, input_shape(cx, 0));
        if (dim_is_known(total) && total == shape_size(cx, target))
            return target;
        // A -1 beside a 0 fails. So this size cannot be negative if that would make another 0.
        if (simplify_supposing(dims, cond_lt(dims, size, 0), product_without(cx, target, i)) == 0)
            continue;
        if (!require(cx, cond_ge(dims, size, -1), "asks for the size {}, on axis {}", size, i))
            return shape_unknown();
        safe_if(cx, cond_ge(dims, size, 0), "a size may be -1");
        Dim others = dim_max(dims, product_without(cx, target, i), 1);
        if (resolved.dims == target.dims)
            resolved = shape_copy(cx, target);
        resolved.dims[i] =
            dim_choice(dims, cond_ge(dims, size, 0), size, dim_floor_div(dims, total, others));
    }
    return resolved;
}

static void infer_reshape(Infer *cx) {
    if (!require_rank(cx, 1, 1) || (!has_input(cx, 1) && !required_attr(cx, "shape")))
        return;
    DimList written = list_argument(cx, 1, "shape");
    Shape target = shape_copy(cx, shape_of_list(cx, written));
    bool copies_zero = !attr_is_one(cx, "allowzero", false);
    int free_axis = -1;
    if (target.rank < 0 || !decode_target(cx, target, copies_zero, &free_axis))
        return;

    for (int i = 0; copies_zero && i < target.rank; i++)
        if (!dim_is_int(written.at[i]) && dim_is_known(written.at[i]))
            rule_out_copy(cx, target, i, free_axis >= 0);
    if (free_axis < 0)
        target = resolve_negative_sizes(cx, target);
    if (!cx->failed)
        set_reshaped(cx, reshape_shape(cx, 0, target, free_axis));
}

static void infer_flatten(Infer *cx) {
    Shape input = input_shape(cx, 0);
    Dim written = attr_int(cx, "axis", 1);
    int axis = input.rank;
    if (input.rank < 0)
        set_shape(cx, 0, SHAPE(written == 0 ? 1 : DIM_UNKNOWN, DIM_UNKNOWN));
    else if (written == input.rank || require_axis(cx, written, input.rank, &axis))
        set_reshaped(cx, SHAPE(shape_product(cx, input, 0, axis),
                               shape_product(cx, input, axis, input.rank)));
}

// Axes of size 1

// Removes every axis of size 1. Each size that may or may not be 1 doubles the result's cases.
static void squeeze_every_unit_axis(Infer *cx, Shape input) {
    enum { MOST_COMBINATIONS = 16 };
    DimTable *dims = cx->dims;
    Case cases[MOST_COMBINATIONS] = {{COND_TRUE}};
    uint64_t removed[MOST_COMBINATIONS] = {0};
    int count = 1;
    for (int axis = 0; axis < input.rank; axis++) {
        Cond is_unit = cond_eq(dims, input.dims[axis], 1);
        bool is_open = !dim_is_int(is_unit);
        if (is_open && 2 * count > MOST_COMBINATIONS) {
            set_shape(cx, 0, shape_unknown());
            return;
        }
        for (int i = 0; i < count && is_unit != COND_FALSE; i++) {
            if (is_open) {
                cases[count + i].condition =
                    cond_and(dims, cases[i].condition, cond_not(dims, is_unit));
                removed[count + i] = removed[i];
            }
            cases[i].condition = cond_and(dims, cases[i].condition, is_unit);
            removed[i] |= UINT64_C(1) << axis;
        }
        count *= is_open ? 2 : 1;
    }
    for (int i = 0; i < count; i++) {
        set_reshaped(cx, reduce_shape(cx, input, removed[i], false));
        cases[i].info = *output_info(cx, 0);
    }
    set_info(cx, 0, info_of_cases(cx, cases, count));
}

static void infer_squeeze(Infer *cx) {
    Shape input = input_shape(cx, 0);
    if (input_count(cx) == 2 && !has_input(cx, 1))
        may_trap(cx, "ONNX Runtime does not take an empty name for the axes");
    DimList axes = has_argument(cx, 1, "axes") ? list_argument(cx, 1, "axes") : (DimList){0, NULL};
    if (!dim_list_is_numeric(axes)) {
        not_checked(cx);
        set_shape(cx, 0, shape_new(cx, axes.count == 1 ? input.rank - 1 : RANK_UNKNOWN));
        return;
    }
    if (axes.count == 0) {
        squeeze_every_unit_axis(cx, input);
        return;
    }
    uint64_t set = 0;
    for (int i = 0, axis; i < axes.count; i++) {
        if (!require_axis(cx, axes.at[i], input.rank, &axis) ||
            !require(cx, cond_eq(cx->dims, input.dims[axis], 1),
                     "cannot remove axis {} of `{}`: it is {}, not 1", axis, input_name(cx, 0),
                     input.dims[axis]))
            return;
        set |= UINT64_C(1) << axis;
    }
    set_reshaped(cx, reduce_shape(cx, input, set, false));
}

static void infer_unsqueeze(Infer *cx) {
    if (!has_input(cx, 1) && !required_attr(cx, "axes"))
        return;
    Shape input = input_shape(cx, 0);
    DimList axes = list_argument(cx, 1, "axes");
    if (axes.count < 0)
        return;
    Shape shape = shape_new(cx, (int64_t)input.rank + axes.count);
    uint64_t set;
    if (!dim_list_is_numeric(axes)) {
        not_checked(cx);
        set_shape(cx, 0, shape);
    } else if (require_axes(cx, axes, shape.rank, &set)) {
        for (int i = 0, next = 0; i < shape.rank; i++)
            shape.dims[i] = set >> i & 1 ? 1 : input.dims[next++];
        set_reshaped(cx, shape);
    }
}

// Moving and repeating

static void infer_transpose(Infer *cx) {
    int rank = input_rank(cx, 0);
    DimList permutation = attr_ints(cx, "perm");
    if (rank < 0) {
        set_shape(cx, 0, shape_new(cx, permutation.count));
        return;
    }
    if (permutation.count < 0) {
        Dim *reversed = arena_raw_array(cx->arena, Dim, rank);
        for (int i = 0; i < rank; i++)
            reversed[i] = rank - 1 - i;
        permutation = (DimList){rank, reversed};
    }
    transpose_result(cx, 0, 0, permutation);
}

static void infer_expand(Infer *cx) {
    Shape target = sizes_operand(cx, 1);
    if (target.rank < 0 || cx->failed)
        return;
    set_shape(cx, 0, broadcast_shapes(cx, input_shape(cx, 0), 0, target, -1));
    broadcast_elements(cx, 0, 0);
}

static void tile_elements(Infer *cx) {
    DimList from = input_rank(cx, 0) == 1 ? input_elements(cx, 0) : (DimList){-1, NULL};
    Dim *to = from.count > 0 ? new_elements(cx, 0) : NULL;
    for (int i = 0; to && i < output_info(cx, 0)->type->size; i++)
        to[i] = from.at[i % from.count];
    if (!to)
        keep_some_elements(cx, 0, 0);
}

static void infer_tile(Infer *cx) {
    Shape input = input_shape(cx, 0);
    if (!require_rank(cx, 1, 1))
        return;
    DimList repeats = list_argument(cx, 1, NULL);
    if (input.rank >= 0 && !require(cx, cond_eq(cx->dims, input_dim(cx, 1, 0), input.rank),
                                    "has {} repeats, but `{}` has rank {}", input_dim(cx, 1, 0),
                                    input_name(cx, 0), input.rank))
        return;
    Shape shape = shape_new(cx, input.rank >= 0 ? input.rank : repeats.count);
    for (int i = 0; i < shape.rank; i++) {
        Dim size = dim_mul(cx->dims, shape_dim(input, i), dim_list_at(repeats, i, DIM_UNKNOWN));
        shape.dims[i] = or_changed_by_list(cx, require_size(cx, size, "the tiled size"), "tiled",
                                           shape_dim(input, i), i);
    }
    set_shape(cx, 0, shape);
    tile_elements(cx);
}

// Blocks of pixels as channels

static bool decode_block_size(Infer *cx, Dim *block) {
    *block = as_int(cx, required_attr(cx, "blocksize"), 1);
    if (!dim_is_int(*block) || *block < 1)
        return invalid_op(cx, "needs a positive block size, not {}", *block);
    return require_rank(cx, 0, 4) && !cx->failed;
}

static void infer_depth_to_space(Infer *cx) {
    Dim block;
    if (!decode_block_size(cx, &block))
        return;
    Dim channels = require_divisible(cx, input_axis(cx, 0, 1), dim_mul(cx->dims, block, block),
                                     "the square of the block size");
    set_shape(cx, 0,
              SHAPE(input_dim(cx, 0, 0), channels, dim_mul(cx->dims, input_dim(cx, 0, 2), block),
                    dim_mul(cx->dims, input_dim(cx, 0, 3), block)));
}

static void infer_space_to_depth(Infer *cx) {
    Dim block;
    if (!decode_block_size(cx, &block))
        return;
    Dim channels = dim_mul(cx->dims, input_dim(cx, 0, 1), dim_mul(cx->dims, block, block));
    Dim height = require_divisible(cx, input_axis(cx, 0, 2), block, "the block size");
    Dim width = require_divisible(cx, input_axis(cx, 0, 3), block, "the block size");
    set_shape(cx, 0, SHAPE(input_dim(cx, 0, 0), channels, height, width));
}

static void infer_trilu(Infer *cx) {
    if (require_rank_between(cx, 0, 2, MAX_RANK) && require_rank_between(cx, 1, 0, 1) &&
        require_one_element(cx, 1))
        set_like_input(cx, 0, 0);
}

#define REGROUPS (OP_MAY_COPY | OP_SHARES_BUFFER)

// clang-format off
const OpRule onnx_reshaping_rules[] = {
    {"DepthToSpace", 1,  {1, 1}, infer_depth_to_space, LIKE_INPUT(0), OP_ANY_RANK},
    {"Expand",       8,  {2, 2}, infer_expand,         LIKE_INPUT(0), OP_MAY_COPY, .rewrite = rewrite_expand},
    {"Flatten",      1,  {1, 1}, infer_flatten,        LIKE_INPUT(0), OP_ANY_RANK | REGROUPS, .rewrite = rewrite_regrouping},
    {"Reshape",      1,  {1, 1}, infer_reshape,        LIKE_INPUT(0), OP_ANY_RANK | REGROUPS, .rewrite = rewrite_reshape},
    {"Reshape",      5,  {2, 2}, infer_reshape,        LIKE_INPUT(0), OP_ANY_RANK | REGROUPS, .rewrite = rewrite_reshape},
    {"SpaceToDepth", 1,  {1, 1}, infer_space_to_depth, LIKE_INPUT(0), OP_ANY_RANK},
    {"Squeeze",      1,  {1, 1}, infer_squeeze,        LIKE_INPUT(0), REGROUPS, .rewrite = rewrite_regrouping},
    {"Squeeze",      13, {1, 2}, infer_squeeze,        LIKE_INPUT(0), REGROUPS, .rewrite = rewrite_regrouping},
    {"Tile",         6,  {2, 2}, infer_tile,           LIKE_INPUT(0), OP_ANY_RANK | OP_MAY_COPY},
    {"Transpose",    1,  {1, 1}, infer_transpose,      LIKE_INPUT(0), OP_ANY_RANK, .rewrite = rewrite_transpose},
    {"Trilu",        14, {1, 2}, infer_trilu,          LIKE_INPUT(0), OP_ANY_RANK},
    {"Unsqueeze",    1,  {1, 1}, infer_unsqueeze,      LIKE_INPUT(0), REGROUPS, .rewrite = rewrite_regrouping},
    {"Unsqueeze",    13, {2, 2}, infer_unsqueeze,      LIKE_INPUT(0), REGROUPS, .rewrite = rewrite_regrouping},
    // onnx-mlir's names for older versions.
    {"SqueezeV11",   1,  {1, 1}, infer_squeeze,        LIKE_INPUT(0), REGROUPS},
    {"UnsqueezeV11", 1,  {1, 1}, infer_unsqueeze,      LIKE_INPUT(0), REGROUPS},
    {NULL},
};
// clang-format on
