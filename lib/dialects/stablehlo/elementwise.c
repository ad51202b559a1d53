// Elementwise ops. StableHLO does not broadcast: operands have one shape, but for a few scalars.
#include "dialects/stablehlo/stablehlo.h"

static Shape common_shape(Infer *cx) {
    return require_agreeing_dtypes(cx, 0, input_count(cx))
               ? same_shape_inputs(cx, 0, input_count(cx))
               : shape_unknown();
}

void hlo_elementwise(Infer *cx) {
    if (cx->op->attrs.count && !require_accuracy(cx))
        return;
    set_shape(cx, 0, common_shape(cx));
    fold_elements(cx, cx->rule->variant);
}

void hlo_real_part(Infer *cx) {
    set_tensor(cx, 0, real_dtype(cx, input_dtype(cx, 0)), input_shape(cx, 0));
}

void hlo_abs(Infer *cx) {
    hlo_real_part(cx);
    fold_elements(cx, FOLD_ABS);
}

void hlo_complex(Infer *cx) {
    set_tensor(cx, 0, require_complex_of_input(cx), common_shape(cx));
}

void hlo_convert(Infer *cx) {
    DType dtype = written_type(cx, 0)->dtype;
    if (dtype == input_dtype(cx, 0)) {
        set_info(cx, 0, *input_info(cx, 0));
        return;
    }
    if (is_quantized(cx, dtype))
        report_error(cx, "type-mismatch", "cannot give the quantized {}", written_type(cx, 0));
    set_tensor(cx, 0, dtype, input_shape(cx, 0));
    fold_elements(cx, FOLD_CAST);
}

// FOLD_NONE where `compare_type` asks for another order than the element type's.
Fold comparison_fold(Infer *cx) {
    static const char *const names[] = {"EQ", "NE", "GE", "GT", "LE", "LT"};
    static const Fold folds[] = {FOLD_EQ, FOLD_NE, FOLD_GE, FOLD_GT, FOLD_LE, FOLD_LT};
    int direction = require_case(cx, "comparison_direction", names, COUNT_OF(names));
    if (direction < 0 || !(input_info(cx, 0)->contents || input_info(cx, 1)->contents))
        return FOLD_NONE;
    DTypeClass class = dtype_info(cx->types, input_dtype(cx, 0))->class;
    const char *usual = class == CLASS_SIGNED  ? "SIGNED"
                        : class == CLASS_FLOAT ? "FLOAT"
                                               : "UNSIGNED";
    Str order = attr_string(cx, "compare_type", "NOTYPE");
    return str_is(order, usual) || str_is(order, "NOTYPE") ? folds[direction] : FOLD_NONE;
}

void hlo_compare(Infer *cx) {
    set_shape(cx, 0, common_shape(cx));
    fold_elements(cx, comparison_fold(cx));
}

// The operand must be a scalar, or have `shape`, which messages attribute to operand `model`.
static Shape require_scalar_or_like(Infer *cx, int input, int model, Shape shape) {
    if (input_rank(cx, input) == 0 || shape.rank < 0)
        return shape;
    if (input_type(cx, input)->is_complete && input_shape(cx, input).dims == shape.dims)
        return shape;
    if (!require_rank(cx, input, shape.rank))
        return shape_unknown();
    shape = shape_copy(cx, shape);
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] =
            require_equal(cx, input_axis(cx, input, i), (Place){shape.dims[i], model, i, NULL},
                          "it must be a scalar, or have the result's shape");
    return shape;
}

void hlo_select(Infer *cx) {
    if (!require_agreeing_dtypes(cx, 1, 3))
        return;
    Shape shape = require_scalar_or_like(cx, 0, 1, same_shape_inputs(cx, 1, 2));
    set_tensor(cx, 0, input_dtype(cx, 1), shape);
    if (cx->failed)
        return;
    fold_elements(cx, FOLD_SELECT);
    recognise_floor_division(cx);
}

void hlo_clamp(Infer *cx) {
    if (!require_agreeing_dtypes(cx, 0, 3))
        return;
    Shape shape = require_scalar_or_like(cx, 0, 1, input_shape(cx, 1));
    set_tensor(cx, 0, input_dtype(cx, 1), require_scalar_or_like(cx, 2, 1, shape));
    if (cx->failed || !dtype_is(cx->types, input_dtype(cx, 1), CLASS_INTEGER))
        return;
    const Type *type = output_info(cx, 0)->type;
    ValueInfo raised = fold_infos(cx, FOLD_MAX, input_infos(cx, 0, 2).items, 2, type);
    set_info(cx, 0, fold_infos(cx, FOLD_MIN, (ValueInfo[]){raised, *input_info(cx, 2)}, 2, type));
}

void hlo_reduce_precision(Infer *cx) {
    int64_t exponent = attr_int(cx, "exponent_bits", 0),
            mantissa = attr_int(cx, "mantissa_bits", -1);
    if (exponent < 1 || mantissa < 0)
        invalid_op(cx, "needs `exponent_bits` of at least 1 and `mantissa_bits` of at least 0");
    set_shape(cx, 0, input_shape(cx, 0));
}

void hlo_quantize(Infer *cx) {
    DType dtype = written_type(cx, 0)->dtype;
    if (dtype != DTYPE_UNKNOWN &&
        (!is_quantized(cx, dtype) ||
         !dtypes_agree(cx, expressed_dtype(cx, dtype), expressed_dtype(cx, input_dtype(cx, 0)))))
        report_error(cx, "type-mismatch", "cannot quantize {} to {}", input_type(cx, 0),
                     written_type(cx, 0));
    set_tensor(cx, 0, dtype, input_shape(cx, 0));
}

void hlo_dequantize(Infer *cx) {
    set_tensor(cx, 0, expressed_dtype(cx, input_dtype(cx, 0)), input_shape(cx, 0));
}

// The side with the narrower elements has one more axis, which holds the pieces of a wide one (C1).
void hlo_bitcast_convert(Infer *cx) {
    DType from = input_dtype(cx, 0), to = written_type(cx, 0)->dtype;
    int from_bits = dtype_width(cx, from), to_bits = dtype_width(cx, to);
    if (!from_bits || !to_bits) {
        not_checked(cx);
        return;
    }
    if (dtype_is(cx->types, from, CLASS_COMPLEX) != dtype_is(cx->types, to, CLASS_COMPLEX) ||
        (from_bits % to_bits && to_bits % from_bits)) {
        report_error(cx, "type-mismatch", "cannot read the bits of {} as {}", input_type(cx, 0),
                     written_type(cx, 0));
        return;
    }
    Shape shape = input_shape(cx, 0);
    if (from_bits < to_bits) {
        if (!require_rank_between(cx, 0, 1, MAX_RANK))
            return;
        require_equal(cx, input_axis(cx, 0, -1),
                      named_size(to_bits / from_bits, "the ratio of the widths"),
                      "the last axis holds the pieces of one result element");
        shape.rank--;
    } else if (from_bits > to_bits) {
        shape = shape_inserting(cx, shape, shape.rank, from_bits / to_bits);
    }
    set_tensor(cx, 0, to, shape);
}

void hlo_map(Infer *cx) {
    Shape shape = same_shape_inputs(cx, 0, input_count(cx));
    DimList axes;
    if (shape.rank < 0 || !require_list(cx, "dimensions", shape.rank, &axes))
        return;
    for (int i = 0; i < axes.count; i++)
        if (axes.at[i] != i)
            invalid_op(cx, "has `dimensions` {}, which are not all axes in order", axes);
    set_tensor(cx, 0, require_scalar_region(cx, 0, input_count(cx), 1), shape);
}
