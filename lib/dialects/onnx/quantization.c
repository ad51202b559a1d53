// Quantizing and dequantizing, and the quantized forms of elementwise operators and pools, in which
// each tensor is followed by its scale and its zero point.
#include "dialects/onnx/operands.h"

enum { DATA, SCALE, ZERO_POINT };

static void require_blocked_scales(Infer *cx, Dim block_size) {
    Shape x = input_shape(cx, DATA);
    int axis;
    if (!require_axis(cx, attr_int(cx, "axis", 1), x.rank, &axis))
        return;
    Shape blocks = shape_with(cx, x, axis, dim_ceil_div(cx->dims, x.dims[axis], block_size));
    for (int i = SCALE; i <= ZERO_POINT; i++)
        require_shape(cx, i, blocks, "the input's shape, in blocks along the axis");
    expect_nonzero(cx, x.dims[axis]);
}

// One scale for the tensor, one for each position along an axis, or one for each block.
static void require_scales(Infer *cx) {
    Cond is_per_tensor = is_single(cx, SCALE);
    if (is_per_tensor == COND_TRUE) {
        require_singles(cx, ZERO_POINT, ZERO_POINT);
        expect(cx, attr_int(cx, "block_size", 0) == 0);
        return;
    }
    if (input_rank(cx, SCALE) < 0)
        return;
    if (attr_int(cx, "block_size", 0) != 0) {
        require_blocked_scales(cx, attr_positive(cx, "block_size", 0));
        return;
    }
    // The axis is not looked at where the scale turns out to be single.
    Dim axis = attr_int(cx, "axis", 1);
    int checked;
    if (is_per_tensor == COND_FALSE && !require_axis(cx, axis, input_rank(cx, DATA), &checked))
        return;
    Shape along_axis = SHAPE(input_dim(cx, DATA, axis));
    for (int i = SCALE; i <= ZERO_POINT; i++) {
        Cond both_single = cond_and(cx->dims, is_per_tensor, is_single(cx, i));
        require_form(cx, i, cond_or(cx->dims, has_shape(cx, i, along_axis), both_single),
                     "a single number, or one for each position along the axis");
    }
}

static void infer_quantize(Infer *cx) {
    require_scales(cx);
    DType dtype = input_dtype(cx, ZERO_POINT);
    if (!has_input(cx, ZERO_POINT))
        dtype =
            attr_int(cx, "output_dtype", 0) ? attr_dtype(cx, "output_dtype", DTYPE_UI8) : DTYPE_UI8;
    set_tensor(cx, 0, dtype, input_shape(cx, DATA));
}

static void infer_dequantize(Infer *cx) {
    require_scales(cx);
    DType dtype = input_dtype(cx, SCALE);
    if (attr_int(cx, "output_dtype", 0))
        dtype = attr_dtype(cx, "output_dtype", dtype);
    if (dtype != input_dtype(cx, SCALE))
        may_trap(cx, "ONNX Runtime gives only the element type of the scale");
    if (has_input(cx, ZERO_POINT) && input_dtype(cx, DATA) == DTYPE_I32)
        safe_if(cx, cond_eq(cx->dims, input_int(cx, ZERO_POINT), 0),
                "the zero point of an i32 tensor may not be 0");
    set_tensor(cx, 0, dtype, input_shape(cx, DATA));
}

static void infer_dynamic_quantize(Infer *cx) {
    infer_same_shape(cx);
    set_tensor(cx, 1, DTYPE_F32, SCALAR_SHAPE);
    set_tensor(cx, 2, DTYPE_UI8, SCALAR_SHAPE);
}

static void infer_dequantize_with_order(Infer *cx) {
    not_checked(cx);
    set_tensor(cx, 0, attr_dtype(cx, "to", DTYPE_UNKNOWN), input_shape(cx, DATA));
}

static void infer_qlinear_unary(Infer *cx) {
    require_singles(cx, 1, 4);
    infer_same_shape(cx);
}

static void infer_qlinear_binary(Infer *cx) {
    require_singles(cx, 1, 2);
    require_singles(cx, 4, 7);
    expect_scalars(cx, 1, 2);
    expect_scalars(cx, 4, 7);
    set_shape(cx, 0, broadcast_shapes(cx, input_shape(cx, 0), 0, input_shape(cx, 3), 3));
}

static void expect_singles(Infer *cx, int first, int last) {
    for (int i = first; i <= last; i++)
        expect_form(cx, i, is_single(cx, i), "a single number");
}

static void infer_qlinear_softmax(Infer *cx) {
    int axis;
    require_axis(cx, attr_int(cx, "axis", attr_int(cx, "opset", 13) < 13 ? 1 : -1),
                 input_rank(cx, 0), &axis);
    expect_singles(cx, 1, 4);
    expect_nonempty(cx, 0);
    infer_same_shape(cx);
}

static void infer_qlinear_where(Infer *cx) {
    expect_singles(cx, 2, 3);
    expect_singles(cx, 5, 8);
    Shape first_two = broadcast_inputs(cx, 0, 2);
    set_shape(cx, 0, broadcast_shapes(cx, first_two, -1, input_shape(cx, 4), 4));
}

// The result's scale and zero point, then three operands for each tensor.
static void infer_qlinear_concat(Infer *cx) {
    if (input_count(cx) % 3 != 2) {
        invalid_op(cx, "needs a scale and a zero point after each tensor");
        return;
    }
    // The plain rule sees the op with its tensors alone.
    Op *tensors = arena_copy(cx->arena, cx->op, sizeof(Op));
    tensors->inputs = (Values){arena_array(cx->arena, Value *, input_count(cx) / 3), 0};
    for (int i = 2; i < input_count(cx); i += 3) {
        expect_singles(cx, i + 1, i + 2);
        tensors->inputs.items[tensors->inputs.count++] = cx->op->inputs.items[i];
    }
    expect_singles(cx, 0, 1);
    const Op *whole = cx->op;
    int axis;
    cx->op = tensors;
    Shape joined =
        concat_shape(cx, input_count(cx), as_int(cx, required_attr(cx, "axis"), 0), &axis);
    cx->op = whole;
    set_shape(cx, 0, joined);
}

static void infer_qlinear_pool(Infer *cx) {
    require_singles(cx, 1, 4);
    expect_scalars(cx, 1, 4);
    Shape pooled = pool_shape(cx, 0, channel_order(cx));
    for (int axis = 0; axis < pooled.rank; axis++)
        expect_nonzero(cx, pooled.dims[axis]);
    set_shape(cx, 0, pooled);
}

static void infer_qlinear_global_pool(Infer *cx) {
    require_singles(cx, 1, 4);
    set_shape(cx, 0, global_pool_shape(cx, 0, channel_order(cx)));
}

static void infer_reduce_by_attribute(Infer *cx) {
    uint64_t axes;
    DimList written = attr_ints(cx, "axes");
    not_checked(cx);
    if (written.count > 0 && require_axes(cx, written, input_rank(cx, 0), &axes))
        set_shape(cx, 0, reduce_shape(cx, input_shape(cx, 0), axes, attr_int(cx, "keepdims", 1)));
}

static void infer_reduce_sum_integer(Infer *cx) {
    infer_reduce_by_attribute(cx);
    DType dtype = input_dtype(cx, 0);
    if (dtype != DTYPE_UNKNOWN)
        dtype = dtype == DTYPE_UI8 ? DTYPE_UI32 : DTYPE_I32;
    set_tensor(cx, 0, dtype, output_info(cx, 0)->type->shape);
}

static void infer_mul_integer(Infer *cx) {
    not_checked(cx);
    set_shape(cx, 0, broadcast_shapes(cx, input_shape(cx, 0), 0, input_shape(cx, 2), 2));
}

// Bytes hold several narrow elements along the last axis; other types hold one each.
static void infer_gather_block_quantized(Infer *cx) {
    enum { TABLE, INDICES, SCALES, ZERO_POINTS };
    Shape table = input_shape(cx, TABLE);
    Dim bits = attr_positive(cx, "bits", 4), block_size = attr_positive(cx, "block_size", 128);
    int gathered, quantized;
    if (cx->failed || input_dtype(cx, TABLE) == DTYPE_UNKNOWN ||
        !require_axis(cx, attr_int(cx, "gather_axis", 0), table.rank, &gathered) ||
        !require_axis(cx, attr_int(cx, "quantize_axis", 1), table.rank, &quantized)) {
        not_checked(cx);
        return;
    }
    Dim packed = input_dtype(cx, TABLE) == DTYPE_UI8 && bits < 8 ? 8 / bits : 1;
    table = shape_with(cx, table, -1, dim_mul(cx->dims, shape_dim(table, -1), packed));
    Dim blocks = dim_ceil_div(cx->dims, table.dims[quantized], block_size);
    require_shape(cx, SCALES, shape_with(cx, table, quantized, blocks), "one for each block");
    require_shape(cx, ZERO_POINTS,
                  shape_with(cx, table, quantized, dim_ceil_div(cx->dims, blocks, packed)),
                  "one for each block, packed as the table is");
    Dim rows = table.dims[gathered];
    require_indices(cx, INDICES, dim_neg(cx->dims, rows), dim_sub(cx->dims, rows, 1));
    set_shape(cx, 0, shape_splice(cx, table, gathered, 1, input_shape(cx, INDICES)));
}

// clang-format off
const OpRule onnx_quantization_rules[] = {
    // name                since inputs  rule                    type           flags
    {"DequantizeLinear",      10, {2, 3}, infer_dequantize,       DTYPE_UNKNOWN, OP_ANY_RANK | OP_QUANTIZES},
    {"DynamicQuantizeLinear", 11, {1, 1}, infer_dynamic_quantize, DTYPE_UI8,     OP_TOTAL},
    {"QuantizeLinear",        10, {2, 3}, infer_quantize,         DTYPE_UNKNOWN, OP_ANY_RANK | OP_QUANTIZES},
    {NULL},
};

const OpRule microsoft_quantization_rules[] = {
    {"DequantizeLinear",           1, {2, 3},    infer_dequantize,             DTYPE_UNKNOWN, OP_ANY_RANK | OP_QUANTIZES},
    {"DequantizeWithOrder",        1, {2, 2},    infer_dequantize_with_order,  DTYPE_UNKNOWN, OP_ANY_RANK},
    {"GatherBlockQuantized",       1, {3, 4},    infer_gather_block_quantized, LIKE_INPUT(2)},
    {"MulInteger",                 1, {1, 4},    infer_mul_integer,            DTYPE_I32},
    {"QLinearAdd",                 1, {2, 8},    infer_qlinear_binary,         AS_FIRST},
    {"QLinearAveragePool",         1, {2, 5},    infer_qlinear_pool,           AS_FIRST},
    {"QLinearConcat",              1, {5, MANY}, infer_qlinear_concat,         LIKE_INPUT(1)},
    {"QLinearGlobalAveragePool",   1, {5, 5},    infer_qlinear_global_pool,    AS_FIRST},
    {"QLinearLeakyRelu",           1, {2, 5},    infer_qlinear_unary,          AS_FIRST,      OP_ANY_RANK},
    {"QLinearMul",                 1, {2, 8},    infer_qlinear_binary,         AS_FIRST},
    {"QLinearReduceMean",          1, {2, 5},    infer_reduce_by_attribute,    AS_FIRST},
    {"QLinearSigmoid",             1, {2, 5},    infer_qlinear_unary,          AS_FIRST,      OP_ANY_RANK},
    {"QLinearSoftmax",             1, {2, 5},    infer_qlinear_softmax,        AS_FIRST,      OP_ANY_RANK},
    {"QLinearWhere",               1, {9, 9},    infer_qlinear_where,          LIKE_INPUT(1)},
    {"QOrderedGelu",               1, {3, 3},    infer_same_shape_unchecked,   AS_FIRST,      OP_ANY_RANK},
    {"QOrderedLayerNormalization", 1, {3, 5},    infer_same_shape_unchecked,   AS_FIRST,      OP_ANY_RANK},
    {"QuantizeLinear",             1, {2, 3},    infer_quantize,               DTYPE_UNKNOWN, OP_ANY_RANK | OP_QUANTIZES},
    {"QuantizeWithOrder",          1, {2, 2},    infer_same_shape_unchecked,   DTYPE_I8,      OP_ANY_RANK},
    {"ReduceSumInteger",           1, {1, 1},    infer_reduce_sum_integer},
    {NULL},
};
// clang-format on
