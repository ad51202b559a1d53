// Slices and padding. Each has a static form, with lists as attributes, and a dynamic one, with
// lists as operands; both decode into the same arithmetic.
#include "dialects/stablehlo/stablehlo.h"

// Three lists with an entry for each axis of operand 0.
static bool require_list_attrs(Infer *cx, const char *const names[3], DimList lists[3]) {
    for (int i = 0; i < 3; i++)
        if (!require_list(cx, names[i], input_rank(cx, 0), &lists[i]))
            return false;
    return true;
}

static bool require_list_operands(Infer *cx, int first, DimList lists[3]) {
    for (int i = 0; i < 3; i++) {
        lists[i] = require_int_list(cx, first + i, input_rank(cx, 0));
        if (lists[i].count < 0 || !require_same_dtype(cx, first, first + i))
            return false;
    }
    return true;
}

// `strides` may be absent.
static void slice_elements(Infer *cx, DimList starts, DimList strides) {
    if (cx->failed || !input_info(cx, 0)->contents)
        return;
    if (!dim_list_is_numeric(starts) || (strides.count > 0 && !dim_list_is_numeric(strides))) {
        keep_some_elements(cx, 0, 0);
        return;
    }
    Walk walks[MAX_RANK];
    for (int i = 0; i < starts.count; i++)
        walks[i] = (Walk){i, starts.at[i], dim_list_at(strides, i, 1)};
    walk_elements(cx, 0, 0, walks, false);
}

enum { STARTS, LIMITS, STRIDES };

static Dim slice_axis(Infer *cx, const DimList lists[3], int axis) {
    return strict_slice(cx, input_axis(cx, 0, axis), lists[STARTS].at[axis], lists[LIMITS].at[axis],
                        lists[STRIDES].at[axis]);
}

void hlo_slice(Infer *cx) {
    static const char *const names[] = {"start_indices", "limit_indices", "strides"};
    DimList lists[3];
    if (!require_list_attrs(cx, names, lists))
        return;
    Shape shape = shape_new(cx, input_rank(cx, 0));
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = slice_axis(cx, lists, i);
    set_shape(cx, 0, shape);
    slice_elements(cx, lists[STARTS], lists[STRIDES]);
}

static Dim element_of(Infer *cx, const Value *value, int index) {
    const ValueInfo *info = relied_on(cx, &cx->infos[value->id]);
    return info->type->shape.rank == 0 ? info_fill(cx, info)
                                       : dim_list_at(info_elements(cx, info), index, DIM_UNKNOWN);
}

// Where data decides the start, JAX writes the limit as `start + size`, with the start clamped so
// that the slice fits. The size is then known although neither end is.
static Dim moving_slice_axis(Infer *cx, int axis, Dim stride) {
    const Value *start = cx->op->inputs.items[1];
    const Value *size = find_addend(cx, cx->op->inputs.items[2], start, axis);
    if (!size) {
        may_trap(cx, "the ends of the slice are not known");
        return DIM_UNKNOWN;
    }
    Dim extent = element_of(cx, size, axis);
    Dim length = strict_slice(cx, input_axis(cx, 0, axis), 0, extent, stride);
    const Op *clamp = made_by(start, "clamp", 3);
    Dim low = clamp ? element_of(cx, clamp->inputs.items[0], axis) : DIM_UNKNOWN;
    Dim high = clamp ? element_of(cx, clamp->inputs.items[2], axis) : DIM_UNKNOWN;
    DimTable *dims = cx->dims;
    Cond fits = cond_and(dims, cond_ge(dims, dim_min(dims, low, high), 0),
                         cond_le(dims, dim_add(dims, high, extent), input_dim(cx, 0, axis)));
    safe_if(cx, fits, "the slice may start out of range");
    return length;
}

void hlo_real_dynamic_slice(Infer *cx) {
    DimList lists[3];
    if (!require_list_operands(cx, 1, lists))
        return;
    Shape shape = shape_new(cx, input_rank(cx, 0));
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = dim_is_known(lists[STARTS].at[i])
                            ? slice_axis(cx, lists, i)
                            : moving_slice_axis(cx, i, lists[STRIDES].at[i]);
    set_shape(cx, 0, shape);
    slice_elements(cx, lists[STARTS], lists[STRIDES]);
}

// The operands from `first` are one integer scalar for each axis. They are clamped, so any will do.
static bool require_start_indices(Infer *cx, int first) {
    if (input_count(cx) - first != input_rank(cx, 0))
        return invalid_op(cx, "has {} start indices, but `{}` is {}", input_count(cx) - first,
                          input_name(cx, 0), input_type(cx, 0));
    for (int i = first; i < input_count(cx); i++)
        if (!require_rank(cx, i, 0) || !require_dtype_class(cx, i, CLASS_INTEGER) ||
            !require_same_dtype(cx, first, i))
            return false;
    return true;
}

bool require_slice_fits(Infer *cx, Dim size, int axis) {
    require_size(cx, size, "a slice size");
    return require(cx, cond_le(cx->dims, size, input_dim(cx, 0, axis)),
                   "takes {} elements on axis {} of `{}`, which is {}", size, axis,
                   input_name(cx, 0), input_type(cx, 0)) &&
           !cx->failed;
}

void hlo_dynamic_slice(Infer *cx) {
    DimList sizes;
    if (!require_start_indices(cx, 1) ||
        !require_list(cx, "slice_sizes", input_rank(cx, 0), &sizes))
        return;
    for (int i = 0; i < sizes.count; i++)
        if (!require_slice_fits(cx, sizes.at[i], i))
            return;
    set_shape(cx, 0, shape_of_list(cx, sizes));
    if (!input_info(cx, 0)->contents)
        return;
    Dim starts[MAX_RANK];
    for (int i = 0; i < sizes.count; i++)
        starts[i] = dim_min(cx->dims, dim_max(cx->dims, input_int(cx, 1 + i), 0),
                            dim_sub(cx->dims, input_dim(cx, 0, i), sizes.at[i]));
    slice_elements(cx, (DimList){sizes.count, starts}, (DimList){0, NULL});
}

void hlo_dynamic_update_slice(Infer *cx) {
    if (!require_rank(cx, 1, input_rank(cx, 0)) || !require_agreeing_dtypes(cx, 0, 2) ||
        !require_start_indices(cx, 2))
        return;
    for (int i = 0; i < input_rank(cx, 0); i++)
        if (!require_slice_fits(cx, input_dim(cx, 1, i), i))
            return;
    set_type(cx, 0, input_type(cx, 0));
}

static void set_padded(Infer *cx, const DimList lists[3]) {
    if (!require_rank(cx, 1, 0) || !require_agreeing_dtypes(cx, 0, 2))
        return;
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] =
            padded_size(cx, shape.dims[i], lists[0].at[i], lists[1].at[i], lists[2].at[i]);
    set_shape(cx, 0, shape);
}

void hlo_pad(Infer *cx) {
    static const char *const names[] = {"edge_padding_low", "edge_padding_high",
                                        "interior_padding"};
    DimList lists[3];
    if (require_list_attrs(cx, names, lists))
        set_padded(cx, lists);
}

void hlo_dynamic_pad(Infer *cx) {
    DimList lists[3];
    if (require_list_operands(cx, 2, lists))
        set_padded(cx, lists);
}
