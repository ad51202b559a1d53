// What ops require of quantized element types:
//
//     !quant.uniform<i8:f32, 0.5:3>            one scale and zero point for the tensor
//     !quant.uniform<i8:f32:1, {0.5:3, 0.25}>  one for each position on axis 1
//
// Shape rules take any two types with the same storage and expressed types as one. The rest is
// checked here, afterwards, and only in graphs that have such types.
#include "dialects/stablehlo/stablehlo.h"

#include "ir/parameters.h"

typedef struct Quantized {
    bool is_quantized, is_per_axis;
    DType storage, expressed;
    int64_t axis;
    int count; // of scales, and of zero points
    const double *scales;
    const int64_t *zero_points;
} Quantized;

static Quantized quantized_of(const Infer *cx, DType dtype) {
    if (!is_quantized(cx, dtype))
        return (Quantized){0};
    const Type *type = dtype_info(cx->types, dtype)->type;
    const Type *storage = type_held(type, "storage"), *expressed = type_held(type, "expressed");
    if (!storage)
        return (Quantized){.is_quantized = true};
    const Attr *axis = type_parameter(type, "axis"), *scales = type_parameter(type, "scales");
    const Attr *zero_points = type_parameter(type, "zero_points");
    Quantized quantized = {true, false, storage->dtype,
                           expressed ? expressed->dtype : DTYPE_UNKNOWN};
    if (axis && axis->kind == ATTR_INT) {
        quantized.is_per_axis = true;
        quantized.axis = axis->integer;
    }
    if (scales && zero_points && scales->kind == ATTR_FLOATS && zero_points->kind == ATTR_INTS &&
        scales->count == zero_points->count) {
        quantized.count = scales->count;
        quantized.scales = scales->floats;
        quantized.zero_points = zero_points->ints;
    }
    return quantized;
}

// With `repeats`, `a` has one scale and zero point, and each of those of `b` must equal them.
static bool have_same_parameters(Quantized a, Quantized b, bool repeats) {
    bool are_same = a.count == (repeats ? 1 : b.count);
    for (int i = 0; are_same && i < b.count; i++)
        are_same = a.scales[repeats ? 0 : i] == b.scales[i] &&
                   a.zero_points[repeats ? 0 : i] == b.zero_points[i];
    return are_same;
}

bool dtypes_agree(Infer *cx, DType a, DType b) {
    if (a == b || a == DTYPE_UNKNOWN || b == DTYPE_UNKNOWN)
        return true;
    Quantized x = quantized_of(cx, a), y = quantized_of(cx, b);
    return x.is_quantized && y.is_quantized && x.storage == y.storage && x.expressed == y.expressed;
}

DType expressed_dtype(Infer *cx, DType dtype) {
    return is_quantized(cx, dtype) ? quantized_of(cx, dtype).expressed : dtype;
}

int dtype_width(Infer *cx, DType dtype) {
    DType stored = is_quantized(cx, dtype) ? quantized_of(cx, dtype).storage : dtype;
    return dtype_info(cx->types, stored)->bits;
}

#define quantization_error(cx, ...) report_error(cx, "type-mismatch", __VA_ARGS__)

// A type with a scale for each position has as many as its axis is long.
static bool require_scale_count(Infer *cx, const Type *type, Quantized quantized) {
    if (type->shape.rank < 0)
        return true;
    if (quantized.axis < 0 || quantized.axis >= type->shape.rank)
        return quantization_error(cx, "has the type {}, which lacks its quantized axis", type);
    budget_spend(cx->arena->budget, (size_t)quantized.count);
    return require(cx, cond_eq(cx->dims, type->shape.dims[quantized.axis], quantized.count),
                   "has the type {}, which has {} scales", type, quantized.count);
}

// The two operands and the result, as far as the op has them.
typedef struct Signature {
    Quantized left, right, result;
} Signature;

static bool check_sum(Infer *cx, const Signature *types) {
    const Quantized *operands[] = {&types->left, &types->right};
    bool fits = types->result.is_per_axis == (types->left.is_per_axis || types->right.is_per_axis);
    for (int i = 0; i < 2; i++)
        fits &= !operands[i]->is_per_axis || operands[i]->axis == types->result.axis;
    return fits || quantization_error(cx, "must be quantized along the same axis as its operands");
}

// An op that only moves elements keeps their scales, and its quantized axis must be `moved_axis`.
static bool require_moved(Infer *cx, const Signature *types, int64_t moved_axis, bool repeats) {
    Quantized from = types->left, to = types->result;
    if (from.is_per_axis == to.is_per_axis && (!to.is_per_axis || to.axis == moved_axis) &&
        have_same_parameters(from, to, repeats))
        return true;
    return quantization_error(cx, "only moves elements, so it cannot turn {} into {}",
                              input_type(cx, 0), written_type(cx, 0));
}

static bool check_broadcast(Infer *cx, const Signature *types) {
    int axis = (int)types->left.axis;
    return require_moved(cx, types, dim_list_at(attr_ints(cx, "broadcast_dimensions"), axis, -1),
                         types->left.is_per_axis && input_dim(cx, 0, axis) == 1);
}

static bool check_transpose(Infer *cx, const Signature *types) {
    int axis = (int)types->result.axis;
    bool follows = dim_list_at(attr_ints(cx, "permutation"), axis, -1) == types->left.axis;
    return require_moved(cx, types, follows ? axis : -1, false);
}

static bool check_reshape(Infer *cx, const Signature *types) {
    if (!require_moved(cx, types, types->result.axis, false) || !types->result.is_per_axis)
        return !cx->failed;
    Dim before = shape_product(cx, input_shape(cx, 0), 0, (int)types->left.axis);
    Dim after = shape_product(cx, output_info(cx, 0)->type->shape, 0, (int)types->result.axis);
    return require(cx, cond_eq(cx->dims, before, after),
                   "has {} elements before the quantized axis, but its result has {}", before,
                   after);
}

// Either all three are quantized, or the right operand alone.
static bool check_product(Infer *cx, const Signature *types) {
    DType left = input_dtype(cx, 0), right = input_dtype(cx, 1);
    DType expressed = expressed_dtype(cx, right);
    if (types->right.is_quantized && types->left.is_quantized == types->result.is_quantized &&
        expressed_dtype(cx, left) == expressed &&
        expressed_dtype(cx, result_dtype(cx)) == expressed && !types->left.is_per_axis &&
        (!types->left.is_quantized || dtypes_agree(cx, left, right)) &&
        (types->right.is_per_axis || !types->result.is_per_axis))
        return true;
    return quantization_error(cx, "cannot multiply {} by {} to give {}", input_type(cx, 0),
                              input_type(cx, 1), written_type(cx, 0));
}

static bool check_dot_general(Infer *cx, const Signature *types) {
    for (int i = 0; i < types->right.count; i++)
        if (types->right.zero_points[i] != 0)
            return quantization_error(cx, "needs `{}` to have zero points of 0", input_name(cx, 1));
    const Attr *numbers = find_attr(cx, "dot_dimension_numbers");
    DimList summed = list_of(cx, attr_item(numbers, "rhs_contracting_dimensions"));
    if (types->right.is_per_axis && lists_axis(summed, types->right.axis))
        return quantization_error(cx, "sums over the quantized axis of `{}`", input_name(cx, 1));
    return check_product(cx, types);
}

static bool check_convolution(Infer *cx, const Signature *types) {
    const Attr *numbers = find_attr(cx, "dimension_numbers");
    int64_t kernel = as_int(cx, attr_item(numbers, "kernel_output_feature_dimension"), 0);
    int64_t result = as_int(cx, attr_item(numbers, "output_feature_dimension"), 0);
    if ((types->right.is_per_axis && types->right.axis != kernel) ||
        (types->result.is_per_axis && types->result.axis != result))
        return quantization_error(cx, "may be quantized along its output features only");
    return check_product(cx, types);
}

// The ops that take types quantized along an axis.
// clang-format off
static const struct {
    const char *name;
    bool (*check)(Infer *cx, const Signature *types);
} per_axis_ops[] = {
    {"add",                      check_sum},
    {"broadcast_in_dim",         check_broadcast},
    {"dynamic_broadcast_in_dim", check_broadcast},
    {"transpose",                check_transpose},
    {"reshape",                  check_reshape},
    {"dynamic_reshape",          check_reshape},
    {"dot",                      check_product},
    {"dot_general",              check_dot_general},
    {"convolution",              check_convolution},
    {"dynamic_conv",             check_convolution},
    {"bitcast_convert"}, {"case"}, {"composite"}, {"constant"}, {"custom_call"},
    {"get_dimension_size"}, {"get_tuple_element"}, {"if"}, {"infeed"}, {"outfeed"}, {"recv"},
    {"return"}, {"send"}, {"tuple"}, {"uniform_dequantize"}, {"uniform_quantize"}, {"while"},
};
// clang-format on

void check_quantization(Infer *cx) {
    size_t row = 0;
    while (row < COUNT_OF(per_axis_ops) && strcmp(per_axis_ops[row].name, cx->rule->name) != 0)
        row++;
    bool is_listed = row < COUNT_OF(per_axis_ops), has_any = false;
    for (int i = 0; i < input_count(cx) + output_count(cx) && !cx->failed; i++) {
        int output = i - input_count(cx);
        const Type *type = output < 0 ? input_type(cx, i) : written_type(cx, output);
        Quantized quantized = quantized_of(cx, type->dtype);
        has_any |= quantized.is_quantized;
        if (!quantized.is_per_axis)
            continue;
        if (output >= 0 && output_info(cx, output)->type->shape.rank == type->shape.rank)
            type = type_with_shape(cx->types, type, output_info(cx, output)->type->shape);
        if (is_listed)
            require_scale_count(cx, type, quantized);
        else
            quantization_error(cx, "does not take {}, which is quantized along an axis", type);
    }
    Signature types = {quantized_of(cx, input_dtype(cx, 0)), quantized_of(cx, input_dtype(cx, 1)),
                       quantized_of(cx, result_dtype(cx))};
    if (has_any && is_listed && per_axis_ops[row].check && !cx->failed)
        per_axis_ops[row].check(cx, &types);
}
