// Ops that make a tensor, or give the elements of one another shape.
#include "dialects/stablehlo/stablehlo.h"

// The result's written shape. It may have `?` only under a bound, and on `most_bounded` axes.
static Shape require_written_shape(Infer *cx, int output, int most_bounded) {
    const Type *type = written_type(cx, output);
    if (type->is_complete && type->kind == TYPE_TENSOR)
        return type->shape;
    int bounded = 0;
    for (int i = 0; i < type->shape.rank; i++)
        if (!dim_is_known(type->shape.dims[i]))
            bounded += dim_is_known(type_bound(type, i)) ? 1 : MAX_RANK;
    if (type->shape.rank >= 0 && bounded <= most_bounded)
        return type->shape;
    invalid_op(cx, "needs a result type with a static shape, not {}", type);
    return shape_unknown();
}

void hlo_constant(Infer *cx) {
    const Attr *value = find_attr(cx, "value");
    if (value && value->kind != ATTR_TENSOR && written_type(cx, 0)->is_static)
        return;
    if (written_type(cx, 0)->shape.rank >= 0)
        require_written_shape(cx, 0, 0);
    DType dtype = written_type(cx, 0)->dtype;
    if (value && value->kind == ATTR_TENSOR && is_quantized(cx, dtype))
        set_tensor(cx, 0, dtype, value->tensor->type->shape); // the value is what is stored
    else
        infer_constant(cx);
}

static void set_iota(Infer *cx, Shape shape) {
    int axis;
    DType dtype = written_type(cx, 0)->dtype;
    if (shape.rank < 0 || !require_axis_attr(cx, "iota_dimension", shape.rank, &axis))
        return;
    set_tensor(cx, 0, dtype, shape);
    bool is_wide = dtype_is(cx->types, dtype, CLASS_INTEGER) && dtype_width(cx, dtype) >= 32;
    Dim *elements = is_wide && shape.rank == 1 ? new_elements(cx, 0) : NULL;
    for (int i = 0; elements && i < shape.dims[0]; i++)
        elements[i] = i;
}

void hlo_iota(Infer *cx) {
    set_iota(cx, require_written_shape(cx, 0, 0));
}

void hlo_dynamic_iota(Infer *cx) {
    set_iota(cx, shape_from_operand(cx, 0, written_type(cx, 0)));
}

void hlo_broadcast(Infer *cx) {
    DimList sizes = list_of(cx, find_attr(cx, "broadcast_sizes"));
    Shape shape = shape_new(cx, (int64_t)sizes.count + input_rank(cx, 0));
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = i < sizes.count ? require_size(cx, sizes.at[i], "a broadcast size")
                                        : input_dim(cx, 0, i - sizes.count);
    set_shape(cx, 0, shape);
    if (!cx->failed)
        broadcast_elements(cx, 0, 0);
}

static bool require_broadcast_axes(Infer *cx, int rank, DimList *axes) {
    uint64_t set = 0;
    return rank >= 0 && require_list(cx, "broadcast_dimensions", input_rank(cx, 0), axes) &&
           require_new_axes(cx, *axes, "broadcast_dimensions", rank, &set);
}

// Operand axis i is 1, or as long as the result's axis `axes.at[i]` (C5).
static void set_broadcast(Infer *cx, DimList axes, Shape shape) {
    for (int i = 0; i < axes.count; i++) {
        Dim size = shape.dims[axes.at[i]];
        Dim found =
            require_broadcast_to(cx, input_axis(cx, 0, i), named_size(size, "the result's size"));
        if (!dim_is_known(size))
            shape.dims[axes.at[i]] = found;
    }
    set_shape(cx, 0, shape);
    if (cx->failed || !input_info(cx, 0)->contents)
        return;
    Walk walks[MAX_RANK];
    for (int i = 0; i < shape.rank; i++)
        walks[i] = (Walk){-1, 0, 0};
    for (int i = 0; i < axes.count; i++)
        walks[axes.at[i]] = (Walk){i, 0, input_dim(cx, 0, i) != 1};
    walk_elements(cx, 0, 0, walks, true);
}

void hlo_broadcast_in_dim(Infer *cx) {
    Shape shape = require_written_shape(cx, 0, 1);
    DimList axes;
    if (!require_broadcast_axes(cx, shape.rank, &axes))
        return;
    if (!written_type(cx, 0)->is_complete) {
        shape = shape_copy(cx, shape);
        for (int i = 0; i < axes.count; i++)
            if (!dim_is_known(shape.dims[axes.at[i]]) &&
                !dim_is_int(shape_dim(declared_input(cx, 0)->shape, i)))
                shape.dims[axes.at[i]] = input_dim(cx, 0, i);
    }
    set_broadcast(cx, axes, shape);
}

// The hints are claims about sizes, which a compiler relies on.
static bool require_expansion_hints(Infer *cx, DimList axes, Shape shape) {
    static const char *const names[] = {"known_expanding_dimensions",
                                        "known_nonexpanding_dimensions"};
    uint64_t set = 0;
    for (int kind = 0; kind < 2 && cx->op->attrs.count > 1; kind++) {
        DimList hints = list_of(cx, find_attr(cx, names[kind]));
        if (!require_new_axes(cx, hints, names[kind], axes.count, &set))
            return false;
        for (int i = 0; i < hints.count; i++) {
            Dim claimed = kind ? shape.dims[axes.at[hints.at[i]]] : 1;
            safe_if(cx, cond_eq(cx->dims, input_dim(cx, 0, hints.at[i]), claimed),
                    "a hint about which axes expand may be false");
        }
    }
    return true;
}

void hlo_dynamic_broadcast_in_dim(Infer *cx) {
    Shape shape = shape_from_operand(cx, 1, written_type(cx, 0));
    DimList axes;
    if (require_broadcast_axes(cx, shape.rank, &axes) && require_expansion_hints(cx, axes, shape))
        set_broadcast(cx, axes, shape);
}

// A single unknown size is inferred from the element count.
static void set_reshaped(Infer *cx, Shape shape) {
    int free_axis = -1, unknown = 0;
    for (int i = 0; i < shape.rank; i++) {
        if (!dim_is_known(shape.dims[i])) {
            free_axis = i;
            unknown++;
        }
    }
    for (int i = 0; unknown == 1 && i < shape.rank; i++)
        if (i != free_axis && cond_ge(cx->dims, shape.dims[i], 1) != COND_TRUE)
            unknown++;
    if (shape.rank < 0)
        return;
    set_shape(cx, 0, reshape_shape(cx, 0, shape, unknown == 1 ? free_axis : -1));
    if (!cx->failed)
        keep_elements(cx, 0, 0);
}

void hlo_reshape(Infer *cx) {
    const Type *operand = input_type(cx, 0), *written = written_type(cx, 0);
    // A fast path: most reshapes turn one scalar size into a list of one.
    if (operand->size >= 0 && operand->size == written->size && operand->dtype == written->dtype &&
        written->kind == TYPE_TENSOR && !written->encoding) {
        set_type(cx, 0, written);
        keep_elements(cx, 0, 0);
        return;
    }
    set_reshaped(cx, require_written_shape(cx, 0, 1));
}

void hlo_dynamic_reshape(Infer *cx) {
    set_reshaped(cx, shape_from_operand(cx, 1, written_type(cx, 0)));
}

void hlo_transpose(Infer *cx) {
    DimList permutation;
    uint64_t set = 0;
    if (require_list(cx, "permutation", input_rank(cx, 0), &permutation) &&
        require_new_axes(cx, permutation, "permutation", input_rank(cx, 0), &set))
        transpose_result(cx, 0, 0, permutation);
}

void hlo_reverse(Infer *cx) {
    Shape shape = input_shape(cx, 0);
    uint64_t set = 0;
    if (!require_new_axes(cx, list_of(cx, find_attr(cx, "dimensions")), "dimensions", shape.rank,
                          &set))
        return;
    set_shape(cx, 0, shape);
    if (!input_type(cx, 0)->is_static) {
        keep_some_elements(cx, 0, 0);
        return;
    }
    Walk walks[MAX_RANK];
    for (int i = 0; i < shape.rank; i++)
        walks[i] = set >> i & 1 ? (Walk){i, shape.dims[i] - 1, -1} : (Walk){i, 0, 1};
    walk_elements(cx, 0, 0, walks, true);
}

// Most concatenations put known sizes together into a shape, which needs no arithmetic.
static bool join_sizes(Infer *cx) {
    const Type *one = input_type(cx, 0), *written = written_type(cx, 0);
    if (one->size != 1 || one->shape.rank != 1 || written->size != input_count(cx) ||
        written->shape.rank != 1 || written->dtype != one->dtype || written->encoding)
        return false;
    for (int i = 0; i < input_count(cx); i++)
        if (input_type(cx, i) != one || !input_info(cx, i)->contents)
            return false;
    set_type(cx, 0, written);
    Dim *elements = new_elements(cx, 0);
    for (int i = 0; elements && i < input_count(cx); i++)
        elements[i] = input_fill(cx, i);
    return true;
}

void hlo_concatenate(Infer *cx) {
    int axis, count = input_count(cx);
    if (!require_axis_attr(cx, "dimension", input_rank(cx, 0), &axis) || join_sizes(cx) ||
        !require_agreeing_dtypes(cx, 0, count))
        return;
    set_shape(cx, 0, concat_shape(cx, count, axis, &axis));
    if (!cx->failed)
        concat_elements(cx, 0, count, axis);
}

void hlo_get_dimension_size(Infer *cx) {
    int axis;
    if (!require_axis_attr(cx, "dimension", input_rank(cx, 0), &axis))
        return;
    set_shape(cx, 0, SCALAR_SHAPE);
    ValueInfo size =
        info_of_fill(cx, type_tensor(cx->types, DTYPE_I64, SCALAR_SHAPE), input_dim(cx, 0, axis));
    set_info(cx, 0, fold_infos(cx, FOLD_CAST, &size, 1, output_info(cx, 0)->type));
}

// The axis may grow back to its bound, which is its size where that is static.
void hlo_set_dimension_size(Infer *cx) {
    int axis;
    if (!require_axis_attr(cx, "dimension", input_rank(cx, 0), &axis) || !require_rank(cx, 1, 0) ||
        !require_i32(cx, 1))
        return;
    Dim bound = type_bound(declared_input(cx, 0), axis), size = input_int(cx, 1);
    Dim room = dim_is_known(bound) ? bound : input_dim(cx, 0, axis);
    safe_if(cx, cond_le(cx->dims, size, room), "the size may be past the axis's bound");
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    shape.dims[axis] = require_size(cx, size, "the new size");
    set_shape(cx, 0, shape);
}

void hlo_rng(Infer *cx) {
    static const char *const distributions[] = {"UNIFORM", "NORMAL"};
    has_effect(cx, "it may keep hidden state");
    bool is_normal = require_case(cx, "rng_distribution", distributions, 2) == 1;
    unsigned classes = is_normal ? CLASS_FLOAT : CLASS_FLOAT | CLASS_INTEGER | CLASS_BOOL;
    if (require_rank(cx, 0, 0) && require_rank(cx, 1, 0) && require_same_dtype(cx, 0, 1) &&
        require_dtype_class(cx, 0, classes))
        set_shape(cx, 0, shape_from_operand(cx, 2, written_type(cx, 0)));
}

void hlo_rng_bit_generator(Infer *cx) {
    if (dtype_is(cx->types, written_type(cx, 1)->dtype, ~(unsigned)(CLASS_INTEGER | CLASS_FLOAT)))
        report_error(cx, "type-mismatch", "gives integers or floats, not {}", written_type(cx, 1));
    set_type(cx, 0, input_type(cx, 0));
    set_tensor(cx, 1, written_type(cx, 1)->dtype, require_written_shape(cx, 1, 0));
    require_generator_state(cx);
}

// The specification counts the state in 64-bit words (C2), and leaves the default's open.
void require_generator_state(Infer *cx) {
    Str algorithm = attr_string(cx, "rng_algorithm", "DEFAULT");
    if (str_is(algorithm, "DEFAULT"))
        return;
    Dim size = shape_size(cx, input_shape(cx, 0));
    Cond fits = cond_eq(cx->dims, size, 2);
    if (str_is(algorithm, "PHILOX"))
        fits = cond_or(cx->dims, fits, cond_eq(cx->dims, size, 3));
    safe_if(cx, fits, "the state may not have the size that the algorithm takes");
}
