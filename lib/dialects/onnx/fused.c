// What ONNX Runtime's optimizer makes of standard operators: activations with their biases,
// products with their transposes, and convolutions and pools in other memory layouts.
#include "dialects/onnx/operands.h"

static void infer_bias_activation(Infer *cx) {
    if (has_input(cx, 1) && require_rank_between(cx, 0, 1, MAX_RANK)) {
        require_shape(cx, 1, SHAPE(input_dim(cx, 0, -1)), "as long as the input's last axis");
        expect_nonzero(cx, input_dim(cx, 0, -1));
    }
    infer_same_shape(cx);
}

// One half of the last axis gates the other.
static void infer_bias_split_gelu(Infer *cx) {
    require_shape(cx, 1, SHAPE(input_dim(cx, 0, -1)), "as long as the input's last axis");
    not_checked(cx);
    Dim half = dim_floor_div(cx->dims, input_dim(cx, 0, -1), 2);
    set_shape(cx, 0, shape_with(cx, input_shape(cx, 0), -1, half));
}

typedef struct Matrices {
    Shape batch;
    Place rows, columns;
} Matrices;

// With `is_batch_inside`, the axes are [rows, batch..., columns].
static Matrices matrices_of(Infer *cx, int input, bool is_batch_inside, bool is_transposed) {
    Shape shape = input_shape(cx, input);
    int first = is_batch_inside ? 1 : 0;
    Place rows = input_axis(cx, input, is_batch_inside ? 0 : -2), last = input_axis(cx, input, -1);
    return (Matrices){shape_part(shape, first, first + shape.rank - 2), is_transposed ? last : rows,
                      is_transposed ? rows : last};
}

static void infer_fused_matmul(Infer *cx) {
    // A vector is not transposed.
    bool swaps_a = attr_int(cx, "transA", 0) && input_rank(cx, 0) > 1;
    bool swaps_b = attr_int(cx, "transB", 0) && input_rank(cx, 1) > 1;
    bool is_inside_a = attr_int(cx, "transBatchA", 0), is_inside_b = attr_int(cx, "transBatchB", 0);
    expect_nonempty(cx, 0);
    expect_nonempty(cx, 1);
    if (!is_inside_a && !is_inside_b) {
        set_shape(cx, 0, matmul_shape(cx, 0, 1, swaps_a, swaps_b));
        return;
    }
    if (!require_rank_between(cx, 0, 3, MAX_RANK) || !require_rank(cx, 1, input_rank(cx, 0)))
        return;
    Matrices a = matrices_of(cx, 0, is_inside_a, swaps_a);
    Matrices b = matrices_of(cx, 1, is_inside_b, swaps_b);
    require_equal(cx, a.columns, b.rows, "the axes that are summed over must agree");
    Shape batch = broadcast_shapes(cx, a.batch, -1, b.batch, -1);
    set_shape(cx, 0, shape_splice(cx, batch, -1, 0, SHAPE(a.rows.size, b.columns.size)));
    count_macs(cx, batch, SHAPE(a.rows.size, b.columns.size, b.rows.size));
}

static void infer_fused_gemm(Infer *cx) {
    set_shape(cx, 0, gemm_shape(cx, 0, 1, 2));
}

static void infer_gemm_gelu(Infer *cx) {
    not_checked(cx);
    set_shape(cx, 0, matmul_shape(cx, 0, 1, false, false));
}

// The last operand is added to the result.
static void infer_fused_conv(Infer *cx) {
    Shape out = conv_shape(cx, 0, 1, -1, channel_order(cx));
    expect_shape(cx, 2, SHAPE(input_dim(cx, 1, 0)), "[filters]");
    require_shape(cx, 3, out, "shaped as the result");
    set_shape(cx, 0, out);
}

static void infer_conv_transpose_with_pads(Infer *cx) {
    DimList pads = list_argument(cx, 2, NULL);
    expect(cx, has_input(cx, 2));
    if (has_input(cx, 2) && pads.count != 2 * (input_rank(cx, 0) - 2)) {
        not_checked(cx);
        set_shape(cx, 0, shape_new(cx, input_rank(cx, 0)));
        return;
    }
    set_shape(cx, 0, conv_transpose_shape(cx, 0, 1, 3, pads));
}

static void infer_nhwc_pool(Infer *cx) {
    set_shape(cx, 0, pool_shape(cx, 0, CHANNELS_LAST));
}

// Blocked layouts. Channels are padded to a whole number of blocks, whose size is the processor's:
// 4, 8 or 16. The operators are made for the machine that optimized the model, so none is safe.

static void infer_reorder_input(Infer *cx) {
    Shape shape = input_shape(cx, 0);
    int axis = channel_order(cx) == CHANNELS_LAST ? -1 : 1;
    Dim channels = shape_dim(shape, axis);
    if (cond_divides(cx->dims, 16, channels) != COND_TRUE)
        channels = data_size(cx, 0, dim_add(cx->dims, channels, 15));
    not_checked(cx);
    set_shape(cx, 0, shape_inserting(cx, shape_without(cx, shape, axis), 1, channels));
}

static void infer_reorder_output(Infer *cx) {
    Shape others = shape_without(cx, input_shape(cx, 0), 1);
    int axis = channel_order(cx) == CHANNELS_LAST ? -1 : 1;
    not_checked(cx);
    set_shape(cx, 0, shape_inserting(cx, others, axis, attr_positive(cx, "channels", 0)));
}

static void infer_blocked_conv(Infer *cx) {
    not_checked(cx);
    infer_fused_conv(cx);
}

static void infer_unchecked_pool(Infer *cx) {
    not_checked(cx);
    set_shape(cx, 0, pool_shape(cx, 0, CHANNELS_FIRST));
}

static void infer_blocked_global_pool(Infer *cx) {
    not_checked(cx);
    set_shape(cx, 0, global_pool_shape(cx, 0, CHANNELS_FIRST));
}

static void infer_blocked_upsample(Infer *cx) {
    DimList scales = attr_ints(cx, "scales");
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    for (int i = 0; i < shape.rank; i++) {
        Dim scale = require_size(cx, dim_list_at(scales, i, DIM_UNKNOWN), "a scale");
        shape.dims[i] = dim_mul(cx->dims, shape.dims[i], scale);
    }
    not_checked(cx);
    set_shape(cx, 0, shape);
}

// Each token goes through `k` experts, and meets each of their weights once. The row's variant is
// the distance between the operands that are matrices; quantized ones pack several weights a byte.
enum { PLAIN_EXPERTS = 2, QUANTIZED_EXPERTS = 3 };

static Dim weights_of_an_expert(Infer *cx) {
    enum { FIRST_MATRIX = 2, MATRICES = 3 };
    Dim weights = 0;
    for (int i = 0, input = FIRST_MATRIX; i < MATRICES; i++, input += cx->rule->variant)
        if (has_input(cx, input))
            weights = dim_add(cx->dims, weights, shape_product(cx, input_shape(cx, input), 1, 3));
    Dim bits = cx->rule->variant == QUANTIZED_EXPERTS ? attr_int(cx, "expert_weight_bits", 4) : 8;
    return dim_mul(cx->dims, weights, bits >= 1 && bits <= 8 ? 8 / bits : DIM_UNKNOWN);
}

static void infer_experts(Infer *cx) {
    infer_same_shape_unchecked(cx);
    count_macs(cx, shape_without(cx, input_shape(cx, 0), -1),
               SHAPE(dim_max(cx->dims, attr_int(cx, "k", 1), 0), weights_of_an_expert(cx)));
}

// clang-format off
const OpRule microsoft_fused_rules[] = {
    // name                      since inputs   rule                            type      flags        channel order
    {"BiasAdd",                      1, {3, 3},  infer_same_shape_unchecked,     AS_FIRST, OP_ANY_RANK},
    {"BiasGelu",                     1, {2, 2},  infer_bias_activation,          AS_FIRST, OP_ANY_RANK | OP_ELEMENTWISE},
    {"BiasSoftmax",                  1, {2, 2},  infer_same_shape_unchecked,     AS_FIRST, OP_ANY_RANK},
    {"BiasSplitGelu",                1, {2, 2},  infer_bias_split_gelu,          AS_FIRST},
    {"ConvTransposeWithDynamicPads", 1, {2, 4},  infer_conv_transpose_with_pads, AS_FIRST, .flags = OP_MULTIPLIES},
    {"FastGelu",                     1, {1, 2},  infer_bias_activation,          AS_FIRST, OP_ANY_RANK | OP_ELEMENTWISE},
    {"FusedConv",                    1, {2, 4},  infer_fused_conv,               AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES},
    {"FusedGemm",                    1, {2, 3},  infer_fused_gemm,               AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES},
    {"FusedMatMul",                  1, {2, 2},  infer_fused_matmul,             AS_FIRST, .flags = OP_MULTIPLIES},
    {"FusedMatMulActivation",        1, {2, 2},  infer_fused_matmul,             AS_FIRST, .flags = OP_MULTIPLIES},
    {"Gelu",                         1, {1, 1},  infer_same_shape,               AS_FIRST, OP_TOTAL | OP_ELEMENTWISE},
    {"GemmFastGelu",                 1, {2, 3},  infer_gemm_gelu,                AS_FIRST, .flags = OP_MULTIPLIES},
    {"MaxpoolWithMask",              1, {2, 2},  infer_unchecked_pool,           AS_FIRST},
    {"MoE",                          1, {3, 8},  infer_experts,                  AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES, PLAIN_EXPERTS},
    {"NhwcFusedConv",                1, {2, 4},  infer_fused_conv,               AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES, CHANNELS_LAST},
    {"NhwcMaxPool",                  1, {1, 1},  infer_nhwc_pool,                AS_FIRST, OP_ANY_RANK},
    {"QMoE",                         1, {3, 24}, infer_experts,                  AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES, QUANTIZED_EXPERTS},
    {"QuickGelu",                    1, {1, 1},  infer_same_shape,               AS_FIRST, OP_TOTAL | OP_ELEMENTWISE},
    {"TransposeMatMul",              1, {2, 2},  infer_fused_matmul,             AS_FIRST, .flags = OP_MULTIPLIES},
    {NULL},
};

const OpRule nchwc_rules[] = {
    {"AveragePool",       1, {1, 1}, infer_unchecked_pool,      AS_FIRST},
    {"Conv",              1, {2, 4}, infer_blocked_conv,        AS_FIRST, .flags = OP_MULTIPLIES},
    {"GlobalAveragePool", 1, {1, 1}, infer_blocked_global_pool, AS_FIRST},
    {"GlobalMaxPool",     1, {1, 1}, infer_blocked_global_pool, AS_FIRST},
    {"MaxPool",           1, {1, 1}, infer_unchecked_pool,      AS_FIRST},
    {"ReorderInput",      1, {1, 1}, infer_reorder_input,       AS_FIRST},
    {"ReorderOutput",     1, {1, 1}, infer_reorder_output,      AS_FIRST},
    {"Upsample",          1, {1, 1}, infer_blocked_upsample,    AS_FIRST},
    {NULL},
};
// clang-format on
