// Gather and scatter. They mirror each other: a scatter's updates have the shape that the gather
// with the same dimension numbers would give.
#include "dialects/stablehlo/stablehlo.h"

enum { WINDOW, COLLAPSED, OPERAND_BATCH, INDEX_BATCH, INDEX_MAP, LIST_COUNT };

typedef struct IndexingNames {
    const char *numbers, *lists[LIST_COUNT];
} IndexingNames;

static const IndexingNames gather_names = {
    "dimension_numbers",
    {"offset_dims", "collapsed_slice_dims", "operand_batching_dims", "start_indices_batching_dims",
     "start_index_map"},
};

static const IndexingNames scatter_names = {
    "scatter_dimension_numbers",
    {"update_window_dims", "inserted_window_dims", "input_batching_dims",
     "scatter_indices_batching_dims", "scatter_dims_to_operand_dims"},
};

typedef struct Indexing {
    const IndexingNames *names;
    int indices; // the operand that holds them
    DimList lists[LIST_COUNT];
    uint64_t window_axes;  // of the result or the updates
    uint64_t dropped_axes; // of the operand: collapsed, or batching
    Shape batch;           // the indices' shape without the index vector
} Indexing;

static bool require_axes_of(Infer *cx, const Indexing *ix, int list, int rank, uint64_t *set) {
    DimList axes = ix->lists[list];
    bool must_be_sorted = list <= OPERAND_BATCH;
    for (int i = 1; must_be_sorted && i < axes.count; i++)
        if (axes.at[i] < axes.at[i - 1])
            return invalid_op(cx, "has `{}` {}, which must be sorted", ix->names->lists[list],
                              axes);
    return require_new_axes(cx, axes, ix->names->lists[list], rank, set);
}

// An `index_vector_dim` equal to the rank means an implicit last axis of size 1.
static bool require_index_vector(Infer *cx, Indexing *ix, int64_t axis) {
    Shape indices = input_shape(cx, ix->indices);
    if (axis < 0 || axis > indices.rank)
        return invalid_op(cx, "has `index_vector_dim` {}, but `{}` is {}", axis,
                          input_name(cx, ix->indices), input_type(cx, ix->indices));
    uint64_t vector = axis < indices.rank ? UINT64_C(1) << axis : 0;
    ix->batch = reduce_shape(cx, indices, vector, false);
    Place length = vector ? input_axis(cx, ix->indices, (int)axis)
                          : named_size(1, "the index vector's length");
    require_equal(cx, length, named_size(ix->lists[INDEX_MAP].count, ix->names->lists[INDEX_MAP]),
                  "an index vector has one entry for each axis that it is mapped to");
    return require_axes_of(cx, ix, INDEX_BATCH, indices.rank, &vector);
}

static bool require_batch_pairs(Infer *cx, const Indexing *ix) {
    DimList operand = ix->lists[OPERAND_BATCH], indices = ix->lists[INDEX_BATCH];
    if (operand.count != indices.count)
        return invalid_op(cx, "has `{}` {} and `{}` {}, which must pair up",
                          ix->names->lists[OPERAND_BATCH], operand, ix->names->lists[INDEX_BATCH],
                          indices);
    for (int i = 0; i < operand.count; i++)
        require_equal(cx, input_axis(cx, 0, (int)operand.at[i]),
                      input_axis(cx, ix->indices, (int)indices.at[i]), "batching axes pair up");
    return !cx->failed;
}

static bool require_indexing(Infer *cx, const IndexingNames *names, int indices, Indexing *ix) {
    const Attr *numbers = require_numbers(cx, names->numbers);
    if (!numbers || !require_dtype_class(cx, indices, CLASS_INTEGER))
        return false;
    *ix = (Indexing){names, indices};
    for (int i = 0; i < LIST_COUNT; i++)
        ix->lists[i] = list_of(cx, attr_item(numbers, names->lists[i]));
    int rank = input_rank(cx, 0);
    int64_t covered = (int64_t)ix->lists[WINDOW].count + ix->lists[COLLAPSED].count +
                      ix->lists[OPERAND_BATCH].count;
    if (covered != rank)
        return invalid_op(cx, "has {} axes in `{}`, `{}` and `{}` together, but `{}` is {}",
                          covered, names->lists[WINDOW], names->lists[COLLAPSED],
                          names->lists[OPERAND_BATCH], input_name(cx, 0), input_type(cx, 0));
    if (!require_index_vector(cx, ix, as_int(cx, attr_item(numbers, "index_vector_dim"), 0)) ||
        !require_axes_of(cx, ix, OPERAND_BATCH, rank, &ix->dropped_axes))
        return false;
    uint64_t indexed = ix->dropped_axes;
    int full_rank = ix->batch.rank + ix->lists[WINDOW].count;
    types_check_rank(cx->types, full_rank);
    return require_axes_of(cx, ix, INDEX_MAP, rank, &indexed) &&
           require_axes_of(cx, ix, COLLAPSED, rank, &ix->dropped_axes) &&
           require_axes_of(cx, ix, WINDOW, full_rank, &ix->window_axes) &&
           require_batch_pairs(cx, ix);
}

// A single index vector is trivially sorted and unique. For more, the claim depends on the data.
static void note_claims(Infer *cx, const Indexing *ix) {
    bool claims_sorted = attr_int(cx, "indices_are_sorted", 0);
    if ((claims_sorted || attr_int(cx, "unique_indices", 0)) && shape_size(cx, ix->batch) != 1)
        may_trap(cx, claims_sorted ? "the indices may not be sorted, as it claims"
                                   : "the indices may not be unique, as it claims");
}

static void set_gathered(Infer *cx, const Indexing *ix, DimList sizes) {
    Cond reads_operand = COND_TRUE;
    for (int i = 0; i < sizes.count; i++) {
        Dim size = sizes.at[i];
        if (!require_slice_fits(cx, size, i))
            return;
        if (!(ix->dropped_axes >> i & 1) || size == 1)
            continue;
        if (!require(cx, cond_le(cx->dims, size, 1),
                     "has a slice size of {} on axis {}, which it drops", size, i))
            return;
        reads_operand = cond_and(cx->dims, reads_operand, cond_eq(cx->dims, size, 1));
    }
    Shape slice = reduce_shape(cx, shape_of_list(cx, sizes), ix->dropped_axes, false);
    Shape shape = gather_shape(cx, ix->batch, slice, ix->window_axes);
    if (reads_operand != COND_TRUE)
        safe_if(cx, cond_or(cx->dims, reads_operand, cond_eq(cx->dims, shape_size(cx, shape), 0)),
                "it takes elements from an empty slice");
    note_claims(cx, ix);
    set_shape(cx, 0, shape);
}

void hlo_gather(Infer *cx) {
    Indexing ix;
    DimList sizes;
    if (require_indexing(cx, &gather_names, 1, &ix) &&
        require_list(cx, "slice_sizes", input_rank(cx, 0), &sizes))
        set_gathered(cx, &ix, sizes);
}

void hlo_dynamic_gather(Infer *cx) {
    Indexing ix;
    if (!require_indexing(cx, &gather_names, 1, &ix))
        return;
    DimList sizes = require_int_list(cx, 2, input_rank(cx, 0));
    if (sizes.count >= 0)
        set_gathered(cx, &ix, sizes);
}

// The updates' window axes must fit in the operand, and their other axes match the indices (C4).
static bool require_updates(Infer *cx, const Indexing *ix, int input, Shape updates) {
    if (!require_rank(cx, input, ix->batch.rank + ix->lists[WINDOW].count))
        return false;
    for (int i = 0, operand_axis = 0, batch_axis = 0; i < updates.rank; i++) {
        if (ix->window_axes >> i & 1) {
            while (ix->dropped_axes >> operand_axis & 1)
                operand_axis++;
            require_slice_fits(cx, updates.dims[i], operand_axis++);
        } else {
            require_equal(cx, (Place){updates.dims[i], input, i, NULL},
                          named_size(ix->batch.dims[batch_axis++], "the indices' size"),
                          "there is one update for each index vector");
        }
    }
    return !cx->failed;
}

void hlo_scatter(Infer *cx) {
    int count = input_count(cx) / 2;
    if (input_count(cx) % 2 == 0) {
        invalid_op(cx, "needs as many updates as inputs");
        return;
    }
    Indexing ix;
    Shape shape = same_shape_inputs(cx, 0, count);
    Shape updates = same_shape_inputs(cx, count + 1, count);
    if (cx->failed || !require_result_count(cx, count) ||
        !require_indexing(cx, &scatter_names, count, &ix) ||
        !require_updates(cx, &ix, count + 1, updates))
        return;
    for (int i = 0; i < count; i++)
        if (!agrees_but_for_precision(cx, input_dtype(cx, i), input_dtype(cx, count + 1 + i)))
            require_same_dtype(cx, i, count + 1 + i);
    note_claims(cx, &ix);
    ValueInfos combined = require_reducer(cx, 0, count, 0, -1, SCALAR_SHAPE);
    for (int i = 0; i < combined.count; i++)
        set_tensor(cx, i, combined.items[i].type->dtype, shape);
}

// The indices take the place of one axis, and share the first `batch_dims` with the operand.
void hlo_torch_index_select(Infer *cx) {
    Shape operand = input_shape(cx, 0), indices = input_shape(cx, 1);
    int axis;
    if (!require_axis(cx, attr_int(cx, "dim", 0), operand.rank, &axis))
        return;
    int64_t shared = attr_int(cx, "batch_dims", 0);
    shared += shared < 0 ? indices.rank : 0;
    if (shared < 0 || shared > axis || shared > indices.rank) {
        invalid_op(cx, "has `batch_dims` {}, which is past `dim` or the indices' rank", shared);
        return;
    }
    for (int i = 0; i < shared; i++)
        require_equal(cx, input_axis(cx, 0, i), input_axis(cx, 1, i), "batching axes pair up");
    require_indices(cx, 1, 0, dim_sub(cx->dims, operand.dims[axis], 1));
    int taken = indices.rank - (int)shared;
    Shape shape = shape_new(cx, operand.rank - 1 + taken);
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = i < axis           ? operand.dims[i]
                        : i < axis + taken ? indices.dims[shared + i - axis]
                                           : operand.dims[i - taken + 1];
    set_shape(cx, 0, shape);
}
