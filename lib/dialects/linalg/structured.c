// The rule of a structured op. An operand's axis that a loop indexes directly gives that loop its
// size, and all such axes must agree. An axis with any other index must hold every position that
// the loops reach.
#include "dialects/linalg/linalg.h"
#include "dialects/memref/memref.h"

// Monotonicity: the loops in which an index expression increases, and those in which it decreases.
// A loop in both sets is one in which it is not monotonic.
typedef struct Slopes {
    uint64_t rising, falling;
} Slopes;

static Slopes slopes_scaled(Slopes slopes, const AffineNode *factor) {
    uint64_t all = slopes.rising | slopes.falling;
    if (factor->kind != AFFINE_CONSTANT)
        return (Slopes){all, all};
    return factor->value < 0 ? (Slopes){slopes.falling, slopes.rising} : slopes;
}

// One for each of the map's nodes.
static const Slopes *slopes_of(Infer *cx, const AffineMap *map) {
    Slopes *slopes = arena_array(cx->arena, Slopes, map->node_count);
    for (int i = 0; i < map->node_count; i++) {
        const AffineNode *node = &map->nodes[i];
        Slopes left = slopes[node->left], right = slopes[node->right];
        if (node->kind == AFFINE_ARGUMENT)
            slopes[i].rising = UINT64_C(1) << node->value;
        if (node->kind == AFFINE_ARGUMENT || node->kind == AFFINE_CONSTANT)
            continue;
        if (node->kind == AFFINE_SUB) {
            right = (Slopes){right.falling, right.rising};
        } else if (node->kind == AFFINE_MOD) {
            left.rising = left.falling = left.rising | left.falling;
        } else if (node->kind != AFFINE_ADD) {
            left = slopes_scaled(left, &map->nodes[node->right]);
            right = slopes_scaled(right, &map->nodes[node->left]);
        }
        slopes[i] = (Slopes){left.rising | right.rising, left.falling | right.falling};
    }
    return slopes;
}

// An index where the loops in `at_end` are at their last trip, and the others at their first.
static Dim index_at_corner(Infer *cx, const AffineMap *map, int axis, const Place *loops,
                           uint64_t at_end) {
    Dim corner[MAX_RANK];
    for (int i = 0; i < map->dim_count; i++)
        corner[i] = at_end >> i & 1 ? dim_sub(cx->dims, loops[i].size, 1) : 0;
    return affine_apply(cx->arena, cx->dims, map, corner, NULL)[axis];
}

// Requires the index to be in range at two corners of the iteration space. Both are visited, so
// this is sound even where they are not the index's extremes.
static void require_reach(Infer *cx, int input, const AffineMap *map, int axis, Slopes slopes,
                          const Place *loops) {
    DimTable *dims = cx->dims;
    uint64_t turning = slopes.rising & slopes.falling;
    Dim lowest = index_at_corner(cx, map, axis, loops, slopes.falling & ~turning);
    Dim highest = index_at_corner(cx, map, axis, loops, slopes.rising);
    Cond fits = cond_and(dims, cond_ge(dims, lowest, 0),
                         cond_lt(dims, highest, input_dim(cx, input, axis)));
    // Where the axis is empty, any loop may be what keeps it from being read.
    Cond is_empty = cond_eq(dims, input_dim(cx, input, axis), 0);
    for (int i = 0; i < map->dim_count && fits != COND_TRUE; i++) {
        Cond has_no_trip = cond_eq(dims, loops[i].size, 0);
        bool is_named = (slopes.rising | slopes.falling) >> i & 1;
        fits = cond_or(dims, fits, is_named ? has_no_trip : cond_and(dims, has_no_trip, is_empty));
    }
    require(cx, fits, "reaches from {} to {} on axis {} of `{}`, which is {}", lowest, highest,
            axis, input_name(cx, input), input_type(cx, input));
    if (turning)
        may_trap(cx, "an index may be out of range");
}

// A vector is one element, and so has no axes, unless its map gives it some.
static bool has_axes(const Infer *cx, int input) {
    return input_type(cx, input)->kind == TYPE_TENSOR;
}

static bool require_map_fits(Infer *cx, int input, const AffineMap *map, int loop_count) {
    if (map->dim_count != loop_count || map->symbol_count || map->is_set || loop_count > MAX_RANK)
        return invalid_op(cx, "needs maps from the same loops, at most {}, and with no symbols",
                          (int)MAX_RANK);
    return !has_axes(cx, input) || require_rank(cx, input, map->result_count);
}

static void find_loop_sizes(Infer *cx, const AffineMap *const *maps, Place *loops) {
    for (int input = 0; input < input_count(cx); input++) {
        for (int axis = 0; axis < input_rank(cx, input) && has_axes(cx, input); axis++) {
            int loop = affine_plain_dim(maps[input], axis);
            Place place = input_axis(cx, input, axis);
            if (loop < 0 || cx->failed)
                continue;
            if (loops[loop].input >= 0)
                require_equal(cx, loops[loop], place, "one loop goes over both axes");
            if (!dim_is_known(loops[loop].size))
                loops[loop] = place;
        }
    }
}

static bool is_a_formula(const Infer *cx, Dim size) {
    return dim_is_known(size) && !dim_has_origin(cx->dims, size, 1U << ORIGIN_DATA);
}

// Where a destination's size has no formula, the result takes that of the loop that indexes it.
static void refine_result(Infer *cx, int output, const AffineMap *map, const Place *loops) {
    const Type *type = output_info(cx, output)->type;
    if (type->is_static || type->shape.rank != map->result_count)
        return;
    Shape shape = shape_copy(cx, type->shape);
    for (int axis = 0; axis < shape.rank; axis++) {
        int loop = affine_plain_dim(map, axis);
        if (loop >= 0 && !is_a_formula(cx, shape.dims[axis]) && is_a_formula(cx, loops[loop].size))
            shape.dims[axis] = loops[loop].size;
    }
    set_type(cx, output, type_with_shape(cx->types, type, shape));
}

void set_destination_results(Infer *cx, int count) {
    int first = input_count(cx) - count;
    if (output_count(cx) == 0) {
        has_effect(cx, WRITES);
        return;
    }
    for (int i = 0; i < input_count(cx); i++)
        if (type_is_memref(declared_input(cx, i)) || type_is_memref(input_type(cx, i)))
            has_effect(cx, i < first ? READS : WRITES);
    // Older text may mix tensors and memrefs as destinations, and only the tensors give results.
    for (int i = first, output = 0; i < input_count(cx); i++)
        if (!type_is_memref(declared_input(cx, i)))
            set_type(cx, output++, input_type(cx, i));
}

static bool is_made_by(const Value *value, const char *prefix) {
    return value && value->op && str_starts_with(value->op->kind->name, prefix);
}

// Whether the body adds a product to its last argument, as a contraction's does.
static bool accumulates_products(const Region *body) {
    const Value *sum = body && body->outputs.count == 1 ? body->outputs.items[0] : NULL;
    if (!sum || !is_made_by(sum, "arith.add") || sum->op->inputs.count != 2 ||
        body->inputs.count == 0)
        return false;
    Value *const *terms = sum->op->inputs.items;
    const Value *accumulator = body->inputs.items[body->inputs.count - 1];
    return (terms[0] == accumulator && is_made_by(terms[1], "arith.mul")) ||
           (terms[1] == accumulator && is_made_by(terms[0], "arith.mul"));
}

static Shape loop_sizes(Infer *cx, const Place *loops, int count) {
    Shape sizes = shape_new(cx, count);
    for (int i = 0; i < count; i++)
        sizes.dims[i] = loops[i].size;
    return sizes;
}

void infer_structured(Infer *cx, const AffineMap *const *maps, int destination_count) {
    int loop_count = maps[0]->dim_count, first = input_count(cx) - destination_count;
    for (int input = 0; input < input_count(cx); input++)
        if (!require_map_fits(cx, input, maps[input], loop_count))
            return;
    set_destination_results(cx, destination_count);
    Place loops[MAX_RANK];
    for (int i = 0; i < loop_count; i++)
        loops[i] = named_size(DIM_UNKNOWN, "a loop's size");
    find_loop_sizes(cx, maps, loops);
    if ((cx->rule->flags & OP_MULTIPLIES) || accumulates_products(cx->op->regions))
        count_macs(cx, loop_sizes(cx, loops, loop_count), SCALAR_SHAPE);
    for (int input = 0; input < input_count(cx); input++) {
        const AffineMap *map = maps[input];
        const Slopes *slopes = NULL;
        if (map->result_count && input_rank(cx, input) != map->result_count)
            not_checked(cx);
        for (int axis = 0; axis < input_rank(cx, input) && has_axes(cx, input); axis++) {
            if (affine_plain_dim(map, axis) >= 0 || cx->failed)
                continue;
            slopes = slopes ? slopes : slopes_of(cx, map);
            require_reach(cx, input, map, axis, slopes[map->results[axis].node], loops);
        }
    }
    for (int i = 0; i < destination_count && output_count(cx) == destination_count; i++)
        refine_result(cx, i, maps[first + i], loops);
}
