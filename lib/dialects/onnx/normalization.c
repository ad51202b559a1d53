// Normalizations and Dropout. The first result has the input's shape; the rest are statistics.
#include "dialects/onnx/operands.h"
#include "dialects/onnx/rewrites.h"

static void require_per_channel(Infer *cx, int first, int last, Shape shape) {
    for (int i = first; i <= last; i++)
        require_shape(cx, i, shape, "[channels]");
}

static void infer_batch_norm(Infer *cx) {
    if (!require_rank_between(cx, 0, 1, MAX_RANK))
        return;
    Shape x = input_shape(cx, 0);
    Dim channels = x.rank == 1 ? 1 : shape_dim(x, 1);
    bool is_spatial = cx->opset >= 9 || attr_is_one(cx, "spatial", true);
    Shape statistics = is_spatial ? SHAPE(channels) : shape_part(x, 1, x.rank);
    require_per_channel(cx, 1, 4, statistics);
    if (output_count(cx) > 1 && !attr_is_one(cx, "training_mode", false))
        may_trap(cx, "ONNX Runtime gives the statistics only in training mode");
    infer_same_shape(cx);
    for (int i = 1; i < output_count(cx); i++)
        set_tensor(cx, i, input_dtype(cx, 3), statistics);
}

static void infer_instance_norm(Infer *cx) {
    require_rank_between(cx, 0, 3, MAX_RANK);
    require_per_channel(cx, 1, 2, SHAPE(input_dim(cx, 0, 1)));
    infer_same_shape(cx);
}

// Opset 18 has a scale for each group, and 21 one for each channel.
static void infer_group_norm(Infer *cx) {
    Dim groups = attr_positive(cx, "num_groups", 0);
    require_rank_between(cx, 0, 2, MAX_RANK);
    require_divisible(cx, input_axis(cx, 0, 1), groups, "the group count");
    Dim scales = cx->opset < 21 ? groups : input_dim(cx, 0, 1);
    for (int i = 1; i <= 2; i++)
        expect_shape(cx, i, SHAPE(scales), cx->opset < 21 ? "[groups]" : "[channels]");
    expect_nonempty(cx, 0);
    infer_same_shape(cx);
}

// The row's element type is the result's: RMSNormalization takes the scale's.
static void infer_layer_norm(Infer *cx) {
    Shape x = input_shape(cx, 0);
    infer_same_shape(cx);
    int axis;
    Shape statistics = shape_unknown();
    if (require_axis(cx, attr_int(cx, "axis", -1), x.rank, &axis)) {
        for (int i = 1; i < input_count(cx); i++)
            if (has_input(cx, i))
                require_broadcasts_to(cx, i, x);
        expect_nonzero(cx, shape_product(cx, x, axis, x.rank));
        if (output_count(cx) > 1)
            statistics = reduce_shape(cx, x, UINT64_MAX << axis, true);
    }
    for (int i = 1; i < output_count(cx); i++)
        set_tensor(cx, i, attr_dtype(cx, "stash_type", DTYPE_F32), statistics);
}

static void infer_lrn(Infer *cx) {
    Dim size = attr_positive(cx, "size", 0);
    require_rank_between(cx, 0, 2, MAX_RANK);
    // ONNX Runtime has a kernel only for images and odd sizes.
    expect(cx, input_rank(cx, 0) == 4 && size % 2 == 1);
    expect_nonzero(cx, input_dim(cx, 0, 1));
    infer_same_shape(cx);
}

static void infer_lp_norm(Infer *cx) {
    int axis;
    if (require_axis(cx, attr_int(cx, "axis", -1), input_rank(cx, 0), &axis))
        expect_nonzero(cx, input_dim(cx, 0, axis));
    infer_same_shape(cx);
}

static void infer_mean_variance_norm(Infer *cx) {
    DimList axes = attr_ints(cx, "axes");
    if (axes.count < 0)
        expect(cx, input_rank(cx, 0) >= 4);
    for (int i = 0; i < axes.count; i++)
        expect(cx, axes.at[i] >= -input_rank(cx, 0) && axes.at[i] < input_rank(cx, 0));
    infer_same_shape(cx);
}

// `ratio` is the operand before `training_mode`.
static void check_dropout(Infer *cx, int ratio) {
    require_one_element(cx, ratio);
    if (has_size(cx, ratio + 1, 1) == COND_FALSE)
        warn_of_form(cx, ratio + 1, "a scalar");
    expect_scalars(cx, ratio, ratio + 1);
    if (has_input(cx, ratio + 1))
        safe_if(cx, cond_not(cx->dims, input_cond(cx, ratio + 1)), "it draws random numbers");
    if (has_input(cx, ratio) && !is_fraction_of_one(cx, ratio, false))
        may_trap(cx, "the ratio may be out of range");
}

static void infer_dropout(Infer *cx) {
    check_dropout(cx, 1);
    if (cx->opset < 7 && !attr_int(cx, "is_test", 0))
        has_effect(cx, "it draws random numbers");
    infer_same_shape(cx);
    set_tensor(cx, 1, cx->opset < 10 ? input_dtype(cx, 0) : DTYPE_I1, input_shape(cx, 0));
}

static void infer_bias_dropout(Infer *cx) {
    check_dropout(cx, 3);
    infer_same_shape_unchecked(cx);
    set_tensor(cx, 1, DTYPE_I1, input_shape(cx, 0));
}

// The mask has a bit for each element.
static void infer_bitmask_dropout(Infer *cx) {
    infer_same_shape_unchecked(cx);
    Dim words = dim_ceil_div(cx->dims, shape_size(cx, input_shape(cx, 0)), 32);
    set_tensor(cx, 1, DTYPE_UI32, SHAPE(words));
}

// input, skip, gamma, then an optional beta and bias.
static void infer_skip_layer_norm(Infer *cx) {
    Shape x = input_shape(cx, 0);
    Dim hidden = shape_dim(x, -1);
    if (!require_rank_between(cx, 0, 2, 3) || !require_rank_between(cx, 1, 2, x.rank == 2 ? 2 : 3))
        return;
    for (int axis = -2; axis < 0; axis++)
        require_equal(cx, input_axis(cx, 0, axis), input_axis(cx, 1, axis),
                      "only the batch axis of the skip may be broadcast");
    if (input_rank(cx, 1) == 3) {
        Dim batch = input_dim(cx, 1, 0);
        expect_form(cx, 1,
                    cond_or(cx->dims, cond_eq(cx->dims, batch, shape_dim(x, 0)),
                            cond_eq(cx->dims, batch, 1)),
                    "[batch or 1, sequence, hidden]");
    }
    for (int i = 2; i < input_count(cx); i++)
        require_shape(cx, i, SHAPE(hidden), "[hidden]");
    expect_nonzero(cx, hidden);

    infer_same_shape(cx);
    for (int i = 1; i <= 2; i++)
        if (has_output(cx, i))
            set_tensor(cx, i, DTYPE_F32, shape_with(cx, x, -1, 1));
    set_shape(cx, 3, x);
}

enum { IDS, SEGMENT_IDS, WORDS, POSITIONS, SEGMENTS, GAMMA, BETA, MASK, POSITION_IDS };
enum { PLAIN, QUANTIZED };

static void require_positions(Infer *cx, Dim batch, Dim length) {
    Dim rows = input_dim(cx, POSITIONS, 0);
    if (cx->rule->variant == QUANTIZED || !has_input(cx, POSITION_IDS)) {
        require(cx, cond_or(cx->dims, cond_eq(cx->dims, batch, 0), cond_le(cx->dims, length, rows)),
                "has {} tokens, but `{}` has {} positions", length, input_name(cx, POSITIONS),
                rows);
        return;
    }
    expect(cx, cond_or(cx->dims, has_shape(cx, POSITION_IDS, SHAPE(batch, length)),
                       has_shape(cx, POSITION_IDS, SHAPE(1, length))));
    expect_indices(cx, POSITION_IDS, 0, dim_sub(cx->dims, rows, 1));
}

static void infer_embed_layer_norm(Infer *cx) {
    Dim batch = input_dim(cx, IDS, 0), length = input_dim(cx, IDS, 1);
    Dim hidden = input_dim(cx, WORDS, 1);
    require_rank(cx, IDS, 2);
    require_shape(cx, SEGMENT_IDS, SHAPE(batch, length), "[batch, sequence]");
    require_shape(cx, MASK, SHAPE(batch, length), "[batch, sequence]");
    for (int i = WORDS; i <= SEGMENTS; i++)
        require_shape(cx, i, SHAPE(input_dim(cx, i, 0), hidden), "[rows, hidden]");
    for (int i = GAMMA; i <= BETA; i++)
        require_shape(cx, i, SHAPE(hidden), "[hidden]");
    require_indices(cx, IDS, 0, dim_sub(cx->dims, input_dim(cx, WORDS, 0), 1));
    expect_indices(cx, SEGMENT_IDS, 0, dim_sub(cx->dims, input_dim(cx, SEGMENTS, 0), 1));
    require_positions(cx, batch, length);
    if (cx->rule->variant == QUANTIZED)
        not_checked(cx);

    set_shape(cx, 0, SHAPE(batch, length, hidden));
    set_tensor(cx, 1, DTYPE_I32, SHAPE(batch));
    set_shape(cx, 2, SHAPE(batch, length, hidden));
}

static void infer_skip_group_norm(Infer *cx) {
    infer_same_shape_unchecked(cx);
    set_shape(cx, 1, input_shape(cx, 0));
}

// clang-format off
const OpRule onnx_normalization_rules[] = {
    // name                       since inputs  rule                      result type    flags
    {"BatchNormalization",           1, {5, 5}, infer_batch_norm,         AS_FIRST,      OP_ANY_RANK},
    {"BatchNormalizationInferenceMode", // onnx-mlir's name for the form with one result
                                     1, {5, 5}, infer_batch_norm,         AS_FIRST,      OP_ANY_RANK},
    {"Dropout",                      1, {1, 1}, infer_dropout,            AS_FIRST,      OP_TOTAL | OP_RANDOM,
     .rewrite = rewrite_dropout},
    {"Dropout",                     12, {1, 3}, infer_dropout,            AS_FIRST,      OP_TOTAL | OP_RANDOM,
     .rewrite = rewrite_dropout},
    {"GroupNormalization",          18, {3, 3}, infer_group_norm,         AS_FIRST,      OP_ANY_RANK},
    {"InstanceNormalization",        1, {3, 3}, infer_instance_norm,      AS_FIRST,      OP_ANY_RANK},
    // ONNX Runtime had this before the standard did.
    {"LayerNormalization",           1, {2, 3}, infer_layer_norm,         AS_FIRST,      OP_ANY_RANK},
    {"LpNormalization",              1, {1, 1}, infer_lp_norm,            AS_FIRST,      OP_ANY_RANK},
    {"LRN",                          1, {1, 1}, infer_lrn,                AS_FIRST,      OP_ANY_RANK},
    {"MeanVarianceNormalization",    1, {1, 1}, infer_mean_variance_norm, AS_FIRST,      OP_ANY_RANK},
    {"RMSNormalization",            23, {2, 2}, infer_layer_norm,         LIKE_INPUT(1), OP_ANY_RANK},
    {"SimplifiedLayerNormalization", 1, {2, 2}, infer_layer_norm,         LIKE_INPUT(1), OP_ANY_RANK},
    {NULL},
};

const OpRule microsoft_normalization_rules[] = {
    {"BiasDropout",                      1, {2, 5},  infer_bias_dropout,         AS_FIRST,      OP_ANY_RANK | OP_RANDOM},
    {"BitmaskBiasDropout",               1, {2, 5},  infer_bitmask_dropout,      AS_FIRST,      OP_ANY_RANK | OP_RANDOM},
    {"BitmaskDropout",                   1, {1, 3},  infer_bitmask_dropout,      AS_FIRST,      OP_ANY_RANK | OP_RANDOM},
    {"EmbedLayerNormalization",          1, {1, 9},  infer_embed_layer_norm,     LIKE_INPUT(2), OP_ANY_RANK},
    {"GroupNorm",                        1, {3, 3},  infer_same_shape_unchecked, AS_FIRST,      OP_ANY_RANK},
    {"QEmbedLayerNormalization",         1, {1, 18}, infer_embed_layer_norm,     DTYPE_F32,     OP_ANY_RANK, QUANTIZED},
    {"SkipGroupNorm",                    1, {4, 5},  infer_skip_group_norm,      AS_FIRST,      OP_ANY_RANK},
    {"SkipLayerNormalization",           1, {3, 5},  infer_skip_layer_norm,      AS_FIRST,      OP_ANY_RANK},
    {"SkipSimplifiedLayerNormalization", 1, {3, 4},  infer_skip_layer_norm,      AS_FIRST,      OP_ANY_RANK},
    {NULL},
};
// clang-format on
