// Reshapes and slices, of tensors and memrefs alike.
#include "dialects/tensor/tensor.h"

static void set_reshaped(Infer *cx, Shape shape) {
    set_shape(cx, 0, reshape_shape(cx, 0, shape, -1));
    keep_elements(cx, 0, 0);
}

// With a list of dynamic length the result is unranked.
void infer_reshape(Infer *cx) {
    if (written_type(cx, 0)->shape.rank < 0 && !declared_input(cx, 1)->is_static) {
        not_checked(cx);
        return;
    }
    set_reshaped(cx, shape_from_operand(cx, 1, written_type(cx, 0)));
}

// The product of each group of axes that `reassociation` lists.
static Shape collapse(Infer *cx, Shape shape) {
    const Attr *groups = find_attr(cx, "reassociation");
    int count = groups && groups->kind == ATTR_LIST ? groups->count : 0, axis = 0;
    Shape collapsed = shape_new(cx, count);
    bool is_in_order = true;
    for (int i = 0; i < count && is_in_order; i++) {
        DimList group = as_ints(cx, &groups->items[i]);
        int begin = axis;
        for (int j = 0; j < group.count; j++, axis++)
            is_in_order &= group.at[j] == axis && axis < shape.rank;
        if (is_in_order)
            collapsed.dims[i] = shape_product(cx, shape, begin, axis);
    }
    if (is_in_order && (count == 0 || axis == shape.rank))
        return collapsed;
    invalid_op(cx, "has a `reassociation` that does not list {} axes in order", shape.rank);
    return shape_unknown();
}

void infer_collapse_shape(Infer *cx) {
    set_reshaped(cx, collapse(cx, input_shape(cx, 0)));
}

// Older text lists no sizes: each group has at most one `?`, which is what the others leave over.
static Shape implied_expansion(Infer *cx) {
    Shape shape = shape_copy(cx, written_type(cx, 0)->shape);
    const Attr *groups = find_attr(cx, "reassociation");
    if (shape.rank < 0 || collapse(cx, shape).rank < 0) {
        not_checked(cx);
        return shape_unknown();
    }
    for (int i = 0; groups && groups->kind == ATTR_LIST && i < groups->count; i++) {
        DimList group = as_ints(cx, &groups->items[i]);
        Dim others = 1, *open = NULL;
        for (int j = 0; j < group.count; j++) {
            Dim *size = &shape.dims[group.at[j]];
            if (open || dim_is_known(*size))
                others = dim_mul(cx->dims, others, *size);
            else
                open = size;
        }
        if (open && others != 0)
            *open = require_divisible(cx, input_axis(cx, 0, i), others, "its group's other sizes");
    }
    return shape;
}

void infer_expand_shape(Infer *cx) {
    int next = 1;
    DimList listed = attr_ints(cx, "static_output_shape");
    Shape shape = listed.count < 0 ? implied_expansion(cx) : fill_placeholders(cx, listed, &next);
    if (shape.rank < 0 || !require_all_taken(cx, next))
        return;
    Shape collapsed = collapse(cx, shape);
    if (collapsed.rank < 0 || !require_rank(cx, 0, collapsed.rank))
        return;
    for (int i = 0; i < collapsed.rank; i++)
        require_equal(cx, input_axis(cx, 0, i), named_size(collapsed.dims[i], "its group's size"),
                      "an axis is split into sizes whose product it is");
    set_sizes(cx, input_dtype(cx, 0), shape);
    if (collapsed.rank == 0)
        set_reshaped(cx, shape);
    keep_elements(cx, 0, 0);
}

// Requires the slice to lie in `input`, which its operands follow. Returns its sizes.
static Shape require_slice(Infer *cx, int input) {
    int next = input + 1, rank = input_rank(cx, input);
    Shape offsets = fill_placeholders(cx, attr_ints(cx, "static_offsets"), &next);
    Shape sizes = fill_placeholders(cx, attr_ints(cx, "static_sizes"), &next);
    Shape strides = fill_placeholders(cx, attr_ints(cx, "static_strides"), &next);
    if (offsets.rank != rank || sizes.rank != rank || strides.rank != rank) {
        invalid_op(cx, "needs {} offsets, sizes and strides", rank);
        return shape_unknown();
    }
    if (!require_all_taken(cx, next))
        return shape_unknown();
    DimTable *dims = cx->dims;
    for (int i = 0; i < rank; i++) {
        Dim first = offsets.dims[i], size = require_size(cx, sizes.dims[i], "a size of the slice");
        Dim stride = strides.dims[i], whole = input_dim(cx, input, i);
        if (first == 0 && stride == 1 && size == whole && dim_is_known(size))
            continue;
        Dim last = dim_add(dims, first, dim_mul(dims, dim_sub(dims, size, 1), stride));
        bool rises = dim_is_int(stride) && stride >= 0; // in a slice that is not empty
        Cond fits = cond_and(dims, cond_ge(dims, rises ? first : dim_min(dims, first, last), 0),
                             cond_lt(dims, rises ? last : dim_max(dims, first, last), whole));
        if (fits == COND_TRUE)
            continue;
        require(cx, cond_or(dims, cond_eq(dims, size, 0), fits),
                "reaches from {} to {} on axis {} of `{}`, which is {}", first, last, i,
                input_name(cx, input), input_type(cx, input));
    }
    return sizes;
}

// A slice may drop axes whose size is written as 1. `reduced` is its written shape.
static Shape drop_unit_axes(Infer *cx, Shape sizes, Shape reduced) {
    if (reduced.rank < 0 || reduced.rank >= sizes.rank)
        return sizes;
    DimList written = attr_ints(cx, "static_sizes");
    int kept = 0;
    for (int i = 0; i < sizes.rank; i++)
        if (written.at[i] != 1 || shape_dim(reduced, kept) == 1)
            sizes.dims[kept++] = sizes.dims[i];
    return (Shape){kept, sizes.dims};
}

void infer_extract_slice(Infer *cx) {
    set_shape(cx, 0, drop_unit_axes(cx, require_slice(cx, 0), written_type(cx, 0)->shape));
}

void infer_insert_slice(Infer *cx) {
    Shape sizes = drop_unit_axes(cx, require_slice(cx, 1), declared_input(cx, 0)->shape);
    if (!require_operand_shape(cx, 0, sizes, "the source fills the slice") ||
        !require_same_dtype(cx, 0, 1))
        return;
    if (output_count(cx) == 0)
        has_effect(cx, "it writes a loop's shared result");
    set_type(cx, 0, input_type(cx, 1));
}
