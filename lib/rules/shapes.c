// Rules that rearrange and combine whole shapes.
#include "rules/shapes.h"

#include "rules/contents.h"
#include "rules/mismatch.h"

static Place place_in(Shape shape, int input, int axis) {
    return (Place){shape.dims[axis], input, axis, "the size so far"};
}

// Returns the wider shape itself if it is unchanged, so that set_shape can reuse its type.
Shape broadcast_shapes(Infer *cx, Shape a, int a_input, Shape b, int b_input) {
    if (a.rank < 0 || b.rank < 0) {
        not_checked(cx);
        return shape_unknown();
    }
    Shape wider = a.rank >= b.rank ? a : b, out = wider;
    for (int i = a.rank - 1, j = b.rank - 1, axis = out.rank - 1; i >= 0 && j >= 0;
         i--, j--, axis--) {
        if (a.dims[i] == b.dims[j] && dim_is_known(a.dims[i]))
            continue;
        Dim size = require_broadcast(cx, place_in(a, a_input, i), place_in(b, b_input, j));
        if (size == out.dims[axis])
            continue;
        if (out.dims == wider.dims)
            out = shape_copy(cx, wider);
        out.dims[axis] = size;
    }
    return out;
}

Shape broadcast_inputs(Infer *cx, int first, int count) {
    Shape out = SCALAR_SHAPE;
    int source = -1;
    bool is_first = true;
    for (int i = first; i < first + count; i++) {
        if (!has_input(cx, i))
            continue;
        Shape shape = input_shape(cx, i), before = out;
        out = is_first ? shape : broadcast_shapes(cx, out, source, shape, i);
        source = out.dims == shape.dims ? i : out.dims == before.dims ? source : -1;
        is_first = false;
    }
    return out;
}

bool require_broadcasts_to(Infer *cx, int input, Shape target) {
    int rank = input_rank(cx, input);
    if (!has_input(cx, input))
        return true;
    if (rank < 0 || target.rank < 0) {
        not_checked(cx);
        return true;
    }
    if (!require_rank_between(cx, input, 0, target.rank))
        return false;
    for (int axis = 0; axis < rank; axis++)
        require_broadcast_to(
            cx, input_axis(cx, input, axis),
            named_size(target.dims[target.rank - rank + axis], "the size it is broadcast to"));
    return !cx->failed;
}

// Requires the operand to have the sizes of `*out`, which came from `source`, on all axes but one.
static void require_agreement(Infer *cx, Shape *out, int source, int input, int except,
                              const char *why) {
    for (int axis = 0; axis < out->rank; axis++) {
        Dim size = input_dim(cx, input, axis);
        if (axis == except || (size == out->dims[axis] && dim_is_known(size)))
            continue;
        Place so_far = out->dims[axis] == input_dim(cx, source, axis) ? input_axis(cx, source, axis)
                                                                      : place_in(*out, -1, axis);
        if (out->dims == input_shape(cx, source).dims)
            *out = shape_copy(cx, *out);
        out->dims[axis] = require_equal(cx, so_far, input_axis(cx, input, axis), why);
    }
}

static int first_ranked(const Infer *cx, int first, int count) {
    int source = first;
    while (source < first + count - 1 && input_rank(cx, source) < 0)
        source++;
    return source;
}

Shape same_shape_inputs(Infer *cx, int first, int count) {
    int source = first_ranked(cx, first, count);
    Shape out = input_shape(cx, source);
    for (int i = first; i < first + count; i++) {
        const Type *type = input_type(cx, i);
        if (i == source || !has_input(cx, i) ||
            (type == input_type(cx, source) && type->is_complete))
            continue;
        if (!require_rank(cx, i, out.rank))
            return shape_unknown();
        require_agreement(cx, &out, source, i, -1, "the shapes must be equal");
    }
    return out;
}

Shape concat_shape(Infer *cx, int count, Dim written_axis, int *axis) {
    int source = first_ranked(cx, 0, count);
    Shape out = shape_copy(cx, input_shape(cx, source));
    if (!require_axis(cx, written_axis, out.rank, axis))
        return shape_unknown();
    out.dims[*axis] = 0;
    for (int i = 0; i < count; i++) {
        if (input_rank(cx, i) != out.rank && !require_rank(cx, i, out.rank))
            return shape_unknown();
        out.dims[*axis] = dim_add(cx->dims, out.dims[*axis], input_dim(cx, i, *axis));
        if (i != source && out.rank > 1)
            require_agreement(cx, &out, source, i, *axis, "only the joined axis may differ");
    }
    out.dims[*axis] = dim_merge_terms(cx->dims, out.dims[*axis]);
    return out;
}

void transpose_result(Infer *cx, int output, int input, DimList permutation) {
    int rank = input_rank(cx, input) < 0 ? permutation.count : input_rank(cx, input);
    uint64_t axes;
    if (permutation.count != rank) {
        invalid_op(cx, "has the permutation {}, but `{}` is {}", permutation, input_name(cx, input),
                   input_type(cx, input));
        return;
    }
    if (!require_axes(cx, permutation, rank, &axes))
        return;
    Dim dims[MAX_RANK];
    Walk walks[MAX_RANK];
    for (int i = 0; i < rank; i++) {
        int axis = (int)(permutation.at[i] < 0 ? permutation.at[i] + rank : permutation.at[i]);
        dims[i] = input_dim(cx, input, axis);
        walks[i] = (Walk){axis, 0, 1};
    }
    set_tensor(cx, output, input_dtype(cx, input), (Shape){rank, dims});
    if (input_info(cx, input)->contents)
        walk_elements(cx, output, input, walks, true);
}

Shape reduce_shape(Infer *cx, Shape shape, uint64_t axes, bool keeps_axes) {
    Shape out = shape_copy(cx, shape);
    out.rank = shape.rank < 0 ? RANK_UNKNOWN : 0;
    for (int axis = 0; axis < shape.rank; axis++)
        if (keeps_axes || !(axes >> axis & 1))
            out.dims[out.rank++] = axes >> axis & 1 ? 1 : shape.dims[axis];
    return out;
}

static Dim leftover_size(Infer *cx, int input, Dim have, Shape others) {
    DimTable *dims = cx->dims;
    Dim given = shape_size(cx, others), size = dim_exact_div(dims, have, given);
    if (!dim_is_known(size)) {
        have = dim_undo_division(dims, have);
        size = dim_exact_div(dims, have, given);
    }
    // Each size is required to be positive, which reads better than a condition on the product.
    bool are_positive = true;
    for (int axis = 0; axis < others.rank && are_positive; axis++)
        are_positive = require_holds(cx, cond_ge(dims, others.dims[axis], 1));
    if (are_positive && dim_is_known(size))
        return size;
    size = are_positive ? dim_floor_div(dims, have, given) : DIM_UNKNOWN;
    if (are_positive && require_holds(cx, cond_divides(dims, given, have)))
        return size;
    report_error(cx, "shape-mismatch",
                 "cannot split `{}`, which is {} with {} elements, into parts of {}",
                 input_name(cx, input), input_type(cx, input), have, given);
    return DIM_UNKNOWN;
}

Shape reshape_shape(Infer *cx, int input, Shape target, int free_axis) {
    Shape out = shape_copy(cx, target);
    for (int axis = 0; axis < out.rank; axis++)
        out.dims[axis] =
            axis == free_axis ? 1 : require_size(cx, out.dims[axis], "a size of the new shape");
    Dim have = dim_prune_cases(cx->dims, shape_size(cx, input_shape(cx, input)));
    bool had_failed = cx->failed;
    if (free_axis >= 0 && free_axis < out.rank) {
        out.dims[free_axis] = leftover_size(cx, input, have, out);
    } else {
        Dim want = shape_size(cx, out);
        require(cx, cond_eq(cx->dims, have, want),
                "cannot reshape `{}`, which is {} with {} elements, to {} with {}",
                input_name(cx, input), input_type(cx, input), have, target, want);
    }
    if (cx->failed && !had_failed)
        note_reshaped_sizes(cx, input, target);
    return out;
}

static uint64_t axis_set(DimList a, DimList b) {
    uint64_t set = 0;
    for (int i = 0; i < a.count; i++)
        set |= UINT64_C(1) << (a.at[i] & 63);
    for (int i = 0; i < b.count; i++)
        set |= UINT64_C(1) << (b.at[i] & 63);
    return set;
}

static void require_summable(Infer *cx, int left, int left_axis, int right, int right_axis) {
    require_equal(cx, input_axis(cx, left, left_axis), input_axis(cx, right, right_axis),
                  "these axes are summed over together");
}

static Shape summed_sizes(Infer *cx, Contraction c) {
    Shape sizes = shape_new(cx, c.left_summed.count < 0 ? 0 : c.left_summed.count);
    for (int i = 0; i < sizes.rank; i++)
        sizes.dims[i] = dim_simpler(cx->dims, input_dim(cx, c.left, c.left_summed.at[i]),
                                    input_dim(cx, c.right, c.right_summed.at[i]));
    return sizes;
}

Shape contraction_shape(Infer *cx, Contraction c) {
    if (input_rank(cx, c.left) < 0 || input_rank(cx, c.right) < 0) {
        not_checked(cx);
        return shape_unknown();
    }
    Shape left =
        reduce_shape(cx, input_shape(cx, c.left), axis_set(c.left_batch, c.left_summed), false);
    Shape right =
        reduce_shape(cx, input_shape(cx, c.right), axis_set(c.right_batch, c.right_summed), false);
    int batch = c.left_batch.count < 0 ? 0 : c.left_batch.count;
    Shape out = shape_new(cx, (int64_t)batch + left.rank + right.rank);
    for (int i = 0; i < batch; i++)
        out.dims[i] = require_equal(cx, input_axis(cx, c.left, (int)c.left_batch.at[i]),
                                    input_axis(cx, c.right, (int)c.right_batch.at[i]),
                                    "these are one batch axis");
    for (int i = 0; i < c.left_summed.count; i++)
        require_summable(cx, c.left, (int)c.left_summed.at[i], c.right, (int)c.right_summed.at[i]);
    for (int i = 0; i < left.rank + right.rank; i++)
        out.dims[batch + i] = i < left.rank ? left.dims[i] : right.dims[i - left.rank];
    count_macs(cx, out, summed_sizes(cx, c));
    return out;
}

static Shape batch_axes(Shape shape) {
    return (Shape){shape.rank > 2 ? shape.rank - 2 : 0, shape.dims};
}

Shape matmul_shape(Infer *cx, int left, int right, bool swaps_left, bool swaps_right) {
    Shape a = input_shape(cx, left), b = input_shape(cx, right);
    if (!require_rank_between(cx, left, 1, MAX_RANK) ||
        !require_rank_between(cx, right, 1, MAX_RANK) || a.rank < 0 || b.rank < 0)
        return shape_unknown();
    require_summable(cx, left, swaps_left && a.rank > 1 ? -2 : -1, right,
                     swaps_right || b.rank == 1 ? -1 : -2);
    Shape batch = broadcast_shapes(cx, batch_axes(a), left, batch_axes(b), right);
    Shape out = shape_new(cx, batch.rank + (a.rank > 1) + (b.rank > 1));
    for (int axis = 0; axis < batch.rank; axis++)
        out.dims[axis] = batch.dims[axis];
    if (a.rank > 1)
        out.dims[batch.rank] = shape_dim(a, swaps_left ? -1 : -2);
    if (b.rank > 1)
        out.dims[out.rank - 1] = shape_dim(b, swaps_right ? -2 : -1);
    count_macs(cx, out,
               SHAPE(dim_simpler(cx->dims, shape_dim(a, swaps_left && a.rank > 1 ? -2 : -1),
                                 shape_dim(b, swaps_right || b.rank == 1 ? -1 : -2))));
    return out;
}

void count_convolution(Infer *cx, Shape result, int kernel, int filter_axis) {
    count_macs(cx, result, shape_without(cx, input_shape(cx, kernel), filter_axis));
}

void count_attention(Infer *cx, Shape scores, Dim key_size, Dim value_size) {
    count_macs(cx, scores, SHAPE(dim_add(cx->dims, key_size, value_size)));
}

Shape gather_shape(Infer *cx, Shape batch, Shape slice, uint64_t slice_axes) {
    Shape out =
        shape_new(cx, batch.rank < 0 || slice.rank < 0 ? RANK_UNKNOWN : batch.rank + slice.rank);
    for (int axis = 0, in_batch = 0, in_slice = 0; axis < out.rank; axis++)
        out.dims[axis] =
            slice_axes >> axis & 1 ? shape_dim(slice, in_slice++) : shape_dim(batch, in_batch++);
    return out;
}

Shape shape_splice(Infer *cx, Shape shape, int64_t axis, int removed, Shape added) {
    if (axis < 0)
        axis += shape.rank + 1 - removed;
    if (shape.rank < 0 || added.rank < 0 || axis < 0 || axis > shape.rank - removed)
        return shape_unknown();
    Shape out = shape_new(cx, shape.rank - removed + added.rank);
    for (int i = 0; i < out.rank; i++) {
        if (i < axis)
            out.dims[i] = shape.dims[i];
        else if (i < axis + added.rank)
            out.dims[i] = added.dims[i - axis];
        else
            out.dims[i] = shape.dims[i - added.rank + removed];
    }
    return out;
}

Shape shape_with(Infer *cx, Shape shape, int64_t axis, Dim size) {
    return shape_splice(cx, shape, axis, 1, SHAPE(size));
}

Shape shape_inserting(Infer *cx, Shape shape, int64_t axis, Dim size) {
    return shape_splice(cx, shape, axis, 0, SHAPE(size));
}

Shape shape_without(Infer *cx, Shape shape, int64_t axis) {
    return shape_splice(cx, shape, axis, 1, SCALAR_SHAPE);
}

Shape shape_part(Shape shape, int begin, int end) {
    if (begin < 0 || begin > end || end > shape.rank)
        return shape_unknown();
    return begin == end ? SCALAR_SHAPE : (Shape){end - begin, shape.dims + begin};
}
