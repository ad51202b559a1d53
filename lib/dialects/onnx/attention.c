// The standard's attention operators, and those that keep their caches and positions.
#include "dialects/onnx/operands.h"
#include "infer/control.h"

enum { Q, K, V };

typedef struct Heads {
    Dim batch, q_heads, kv_heads, q_length, kv_length, size, v_size;
} Heads;

static void require_grouping(Infer *cx, const Heads *heads) {
    require_divisible(cx, named_size(heads->q_heads, "the number of query heads"), heads->kv_heads,
                      "the number of key heads");
}

// Q, K and V are [batch, heads, length, size].
static Heads split_heads(Infer *cx) {
    Heads h = {input_dim(cx, Q, 0), input_dim(cx, Q, 1), input_dim(cx, K, 1), input_dim(cx, Q, 2),
               input_dim(cx, K, 2), input_dim(cx, Q, 3), input_dim(cx, V, 3)};
    require_rank(cx, Q, 4);
    require_shape(cx, K, SHAPE(h.batch, h.kv_heads, h.kv_length, h.size),
                  "[batch, kv_heads, kv_length, head_size]");
    require_shape(cx, V, SHAPE(h.batch, h.kv_heads, h.kv_length, h.v_size),
                  "[batch, kv_heads, kv_length, v_head_size]");
    require_grouping(cx, &h);
    return h;
}

// Q, K and V are [batch, length, heads*size].
static Heads packed_heads(Infer *cx) {
    Heads h = {input_dim(cx, Q, 0), attr_positive(cx, "q_num_heads", 0),
               attr_positive(cx, "kv_num_heads", 0), input_dim(cx, Q, 1), input_dim(cx, K, 1)};
    for (int i = Q; i <= V; i++)
        if (require_rank(cx, i, 3) && i != Q)
            require_equal(cx, input_axis(cx, Q, 0), input_axis(cx, i, 0), "axis 0 is the batch");
    h.size = require_divisible(cx, input_axis(cx, Q, 2), h.q_heads, "the number of query heads");
    h.v_size = require_divisible(cx, input_axis(cx, V, 2), h.kv_heads, "the number of key heads");
    expect_shape(cx, K, SHAPE(h.batch, h.kv_length, dim_mul(cx->dims, h.kv_heads, h.size)),
                 "[batch, kv_length, kv_heads*head_size]");
    expect_form(cx, V, cond_eq(cx->dims, input_dim(cx, V, 1), h.kv_length), "as long as the keys");
    require_grouping(cx, &h);
    return h;
}

// The specification lets a mask broadcast and end early; ONNX Runtime is stricter about its last
// two axes, and does not check all the others.
static void expect_mask(Infer *cx, int mask, Shape scores) {
    Shape shape = input_shape(cx, mask);
    if (!has_input(cx, mask) || !require_rank_between(cx, mask, 0, 4))
        return;
    expect(cx, shape.rank >= 2);
    for (int axis = -1; axis >= -shape.rank; axis--) {
        Dim size = shape_dim(shape, axis);
        Cond fits = cond_eq(cx->dims, size, shape_dim(scores, axis));
        expect(cx, axis >= -2 ? fits : cond_or(cx->dims, fits, cond_eq(cx->dims, size, 1)));
    }
}

static void infer_attention(Infer *cx) {
    enum { MASK = 3, PAST_KEY, PAST_VALUE, VALID_LENGTHS };
    if (!require_rank_between(cx, Q, 3, 4) || !require_both_or_neither(cx, PAST_KEY, PAST_VALUE))
        return;
    bool is_packed = input_rank(cx, Q) == 3;
    Heads h = is_packed ? packed_heads(cx) : split_heads(cx);
    expect(cx, cond_eq(cx->dims, attr_int(cx, "q_num_heads", h.q_heads), h.q_heads));
    expect(cx, cond_eq(cx->dims, attr_int(cx, "kv_num_heads", h.kv_heads), h.kv_heads));
    Dim past = has_input(cx, PAST_KEY) ? input_dim(cx, PAST_KEY, 2) : 0;
    Dim total = dim_add(cx->dims, past, h.kv_length);
    require_shape(cx, PAST_KEY, SHAPE(h.batch, h.kv_heads, past, h.size),
                  "[batch, kv_heads, past, head_size]");
    require_shape(cx, PAST_VALUE, SHAPE(h.batch, h.kv_heads, past, h.v_size),
                  "[batch, kv_heads, past, v_head_size]");
    require_shape(cx, VALID_LENGTHS, SHAPE(h.batch), "[batch]");
    expect_indices(cx, VALID_LENGTHS, 0, total);
    if (has_input(cx, PAST_KEY) && !(has_output(cx, 1) && has_output(cx, 2)))
        may_trap(cx, "ONNX Runtime takes a past only if it also gives the present");
    if (input_dtype(cx, Q) == DTYPE_F16 && (has_input(cx, MASK) || attr_int(cx, "is_causal", 0)))
        may_trap(cx, "on most processors ONNX Runtime cannot add a mask in f16");
    if (has_output(cx, 3))
        expect(cx, attr_int(cx, "qk_matmul_output_mode", 0) >= 0);
    Shape scores = SHAPE(h.batch, h.q_heads, h.q_length, total);
    expect_mask(cx, MASK, scores);
    count_attention(cx, scores, h.size, h.v_size);
    for (int i = Q; i <= V; i++)
        expect_nonempty(cx, i);

    set_shape(cx, 0,
              is_packed ? SHAPE(h.batch, h.q_length, dim_mul(cx->dims, h.q_heads, h.v_size))
                        : SHAPE(h.batch, h.q_heads, h.q_length, h.v_size));
    set_shape(cx, 1, SHAPE(h.batch, h.kv_heads, total, h.size));
    set_tensor(cx, 2, input_dtype(cx, V), SHAPE(h.batch, h.kv_heads, total, h.v_size));
    set_shape(cx, 3, scores);
}

// Each region maps the scores to others of their shape.
static void infer_flex_attention(Infer *cx) {
    Heads h = split_heads(cx);
    DType precision = input_dtype(cx, Q);
    if (precision != DTYPE_UNKNOWN && precision != DTYPE_F64)
        precision = DTYPE_F32;
    Shape scores = SHAPE(h.batch, h.q_heads, h.q_length, h.kv_length);
    count_attention(cx, scores, h.size, h.v_size);
    ValueInfo argument = {
        type_tensor(cx->types, attr_dtype(cx, "softmax_precision", precision), scores), NULL,
        COND_TRUE};
    for (const Region *region = cx->op->regions; region; region = region->next) {
        ValueInfos results = infer_region(cx, region, (ValueInfos){&argument, 1}, COND_TRUE);
        expect(cx, results.count == 1 && results.items[0].type == argument.type);
    }
    set_shape(cx, 0, SHAPE(h.batch, h.q_heads, h.q_length, h.v_size));
}

static void infer_linear_attention(Infer *cx) {
    enum { STATE = 3, DECAY, BETA };
    DimTable *dims = cx->dims;
    Heads h = packed_heads(cx);
    require_equal(cx, input_axis(cx, Q, 1), input_axis(cx, K, 1), "each query has a key");
    Shape state = SHAPE(h.batch, h.kv_heads, h.size, h.v_size);
    require_shape(cx, STATE, state, "[batch, kv_heads, head_size, v_head_size]");
    Shape per_head = SHAPE(h.batch, h.q_length, h.kv_heads);
    require_form(
        cx, DECAY,
        cond_or(dims, has_shape(cx, DECAY, per_head), has_shape(cx, DECAY, input_shape(cx, K))),
        "[batch, length, kv_heads], or shaped as the keys");
    require_form(cx, BETA,
                 cond_or(dims, has_shape(cx, BETA, per_head),
                         has_shape(cx, BETA, SHAPE(h.batch, h.q_length, 1))),
                 "[batch, length, kv_heads or 1]");
    Str rule = attr_string(cx, "update_rule", "gated_delta");
    expect(cx, str_starts_with(rule, "gated") == has_input(cx, DECAY) &&
                   str_ends_with(rule, "delta") == has_input(cx, BETA));
    // At each position a key head writes to its state, after reading it under the delta rule, and
    // each query head reads it.
    count_macs(cx, SHAPE(h.batch, h.q_length, h.size, h.v_size),
               SHAPE(dim_add(dims, h.q_heads, dim_mul(dims, h.kv_heads, 1 + has_input(cx, BETA)))));

    set_shape(cx, 0, SHAPE(h.batch, h.q_length, dim_mul(dims, h.q_heads, h.v_size)));
    set_tensor(cx, 1, input_dtype(cx, has_input(cx, STATE) ? STATE : Q), state);
}

static void infer_causal_conv(Infer *cx) {
    enum { WEIGHTS = 1, BIAS, STATE };
    Dim batch = input_dim(cx, 0, 0), channels = input_dim(cx, 0, 1);
    Dim width = input_dim(cx, WEIGHTS, 2);
    require_rank(cx, 0, 3);
    require_shape(cx, WEIGHTS, SHAPE(channels, 1, width), "[channels, 1, width]");
    require_shape(cx, BIAS, SHAPE(channels), "[channels]");
    Dim kept = require_size(cx, dim_sub(cx->dims, width, 1), "the length of the state");
    require_shape(cx, STATE, SHAPE(batch, channels, kept), "[batch, channels, width - 1]");
    infer_same_shape(cx);
    count_convolution(cx, input_shape(cx, 0), WEIGHTS, 0);
    set_shape(cx, 1, SHAPE(batch, channels, kept));
}

static void infer_rotary_embedding(Infer *cx) {
    enum { COSINES = 1, SINES, POSITIONS };
    infer_same_shape(cx);
    if (!require_rank_between(cx, 0, 3, 4) || input_rank(cx, 0) < 0)
        return;
    DimTable *dims = cx->dims;
    Dim batch = input_dim(cx, 0, 0), length = input_dim(cx, 0, -2), size = input_dim(cx, 0, -1);
    if (input_rank(cx, 0) == 3) {
        Dim heads = attr_positive(cx, "num_heads", 0);
        expect(cx, cond_divides(dims, heads, size));
        size = dim_floor_div(dims, size, heads);
    }
    Dim rotated = attr_int(cx, "rotary_embedding_dim", 0);
    rotated = rotated > 0 ? rotated : size;
    expect(cx, cond_and(dims, cond_divides(dims, 2, rotated), cond_le(dims, rotated, size)));
    Dim half = dim_floor_div(dims, rotated, 2), rows = input_dim(cx, COSINES, 0);
    bool is_table = has_input(cx, POSITIONS);
    for (int i = COSINES; i <= SINES; i++)
        require_shape(cx, i, is_table ? SHAPE(rows, half) : SHAPE(batch, length, half),
                      is_table ? "[positions, rotated/2]" : "[batch, length, rotated/2]");
    require_shape(cx, POSITIONS, SHAPE(batch, length), "[batch, length]");
    expect_indices(cx, POSITIONS, 0, dim_sub(dims, rows, 1));
    if (is_table)
        safe_if(cx, cond_le(dims, length, rows), "the sequence may be longer than the table");
}

static void infer_tensor_scatter(Infer *cx) {
    enum { CACHE, UPDATE, STARTS };
    Shape cache = input_shape(cx, CACHE);
    infer_same_shape(cx);
    int axis;
    if (!require_axis(cx, attr_int(cx, "axis", -2), cache.rank, &axis))
        return;
    if (axis == 0) {
        invalid_op(cx, "cannot write along axis 0, which is the batch");
        return;
    }
    Dim length = input_dim(cx, UPDATE, axis), capacity = cache.dims[axis];
    require_shape(cx, UPDATE, shape_with(cx, cache, axis, length),
                  "shaped as the cache but for the axis written");
    require(cx, cond_le(cx->dims, length, capacity), "writes {} positions into a cache of {}",
            length, capacity);
    require_shape(cx, STARTS, SHAPE(cache.dims[0]), "[batch]");
    bool wraps = str_is(attr_string(cx, "mode", "linear"), "circular");
    if (wraps)
        expect_nonzero(cx, capacity);
    expect_indices(cx, STARTS, 0, wraps ? INT32_MAX : dim_sub(cx->dims, capacity, length));
}

// clang-format off
const OpRule onnx_attention_rules[] = {
    // name              since inputs  rule                    type      flags
    {"Attention",           23, {3, 6}, infer_attention,        AS_FIRST, .flags = OP_MULTIPLIES},
    {"Attention",           24, {3, 7}, infer_attention,        AS_FIRST, .flags = OP_MULTIPLIES},
    {"CausalConvWithState", 27, {2, 4}, infer_causal_conv,      AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES},
    {"LinearAttention",     27, {3, 6}, infer_linear_attention, AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES},
    {"RotaryEmbedding",     23, {3, 4}, infer_rotary_embedding, AS_FIRST, OP_ANY_RANK},
    {"TensorScatter",       24, {2, 3}, infer_tensor_scatter,   AS_FIRST, OP_ANY_RANK},
    {NULL},
};

const OpRule preview_attention_rules[] = {
    {"FlexAttention", 1, {3, 3}, infer_flex_attention, AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES},
    {NULL},
};
// clang-format on
