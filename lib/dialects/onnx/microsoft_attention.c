// ONNX Runtime's attention operators. A cache either grows by the new keys, or is a buffer of fixed
// length that the past and the present share.
#include "dialects/onnx/operands.h"

static Cond either(Infer *cx, int input, Shape a, Shape b) {
    return cond_or(cx->dims, has_shape(cx, input, a), has_shape(cx, input, b));
}

static void require_score_bias(Infer *cx, int input, Shape scores) {
    if (!has_input(cx, input) || !require_rank(cx, input, 4))
        return;
    for (int axis = 0; axis < 4; axis++) {
        Place needed = named_size(scores.dims[axis], "the scores' size");
        if (axis < 2)
            require_broadcast_to(cx, input_axis(cx, input, axis), needed);
        else
            require_equal(cx, input_axis(cx, input, axis), needed,
                          "the scores are [batch, heads, length, total_length]");
    }
}

// Only the common forms of a mask are safe. The others are lengths, which are data, and a square.
static void expect_key_mask(Infer *cx, int input, Shape scores) {
    Dim batch = scores.dims[0], length = scores.dims[2], total = scores.dims[3];
    expect(cx, either(cx, input, SHAPE(batch, total), SHAPE(batch, length, total)));
}

// Attention that projects its own queries, keys and values

// Where the operands are; -1 for none.
typedef struct Projected {
    int mask, past, score_bias;
    bool is_fully_checked;
} Projected;

static const Projected plain = {3, 4, 5, true}, quantized = {5, 8, -1, false};
static const Projected masked_decoder = {3, 4, -1, false};

// The width of the values; `*key_width` is that of the queries and keys.
static Dim projected_widths(Infer *cx, Dim *key_width) {
    DimList sizes = attr_ints(cx, "qkv_hidden_sizes");
    Place columns = input_axis(cx, 1, 1);
    if (sizes.count <= 0)
        return *key_width = require_divisible(cx, columns, 3, "the number of projections");
    if (sizes.count != 3 || sizes.at[0] != sizes.at[1] || sizes.at[0] < 0 || sizes.at[2] < 0) {
        invalid_op(cx, "needs three `qkv_hidden_sizes`, the first two equal, but has {}", sizes);
        return *key_width = DIM_UNKNOWN;
    }
    Dim sum = dim_add(cx->dims, dim_mul(cx->dims, 2, sizes.at[0]), sizes.at[2]);
    require_equal(cx, columns, named_size(sum, "the sum of `qkv_hidden_sizes`"), NULL);
    *key_width = sizes.at[0];
    return sizes.at[2];
}

static void infer_projected_attention(Infer *cx) {
    const Projected *at = cx->rule->data;
    DimTable *dims = cx->dims;
    Dim batch = input_dim(cx, 0, 0), length = input_dim(cx, 0, 1), columns = input_dim(cx, 1, 1);
    Dim heads = attr_positive(cx, "num_heads", 0), key_width;
    require_rank(cx, 0, 3);
    require_shape(cx, 1, SHAPE(input_dim(cx, 0, 2), columns), "[input_width, 3*hidden]");
    require_shape(cx, 2, SHAPE(columns), "[3*hidden]");
    Dim width = projected_widths(cx, &key_width), size = dim_floor_div(dims, key_width, heads);
    Dim past = has_input(cx, at->past) ? input_dim(cx, at->past, 3) : 0;
    require_shape(cx, at->past, SHAPE(2, batch, heads, past, size),
                  "[2, batch, heads, past, head_size]");

    bool is_shared = has_input(cx, at->past) && attr_int(cx, "past_present_share_buffer", 0);
    Dim total = is_shared ? DIM_UNKNOWN : dim_add(dims, past, length);
    require_score_bias(cx, at->score_bias, SHAPE(batch, heads, length, total));
    expect_key_mask(cx, at->mask, SHAPE(batch, heads, length, total));
    expect(cx,
           cond_and(dims, cond_divides(dims, heads, width), cond_divides(dims, heads, key_width)));
    expect_nonempty(cx, 0);
    if (!at->is_fully_checked || is_shared || !has_input(cx, 2) || attr_int(cx, "do_rotary", 0))
        not_checked(cx);
    if (has_input(cx, at->past))
        expect(cx, has_output(cx, 1) && !has_input(cx, at->score_bias) && width == key_width);
    // For each position: the projections, and then attention in all heads together.
    count_macs(cx, SHAPE(batch, length),
               SHAPE(dim_add(dims, dim_mul(dims, input_dim(cx, 1, 0), columns),
                             dim_mul(dims, total, dim_add(dims, key_width, width)))));

    set_shape(cx, 0, SHAPE(batch, length, width));
    set_shape(cx, 1, SHAPE(2, batch, heads, is_shared ? past : total, size));
}

static void infer_packed_attention(Infer *cx) {
    Dim key_width;
    not_checked(cx);
    set_shape(cx, 0, SHAPE(input_dim(cx, 0, 0), projected_widths(cx, &key_width)));
}

static void infer_ordered_attention(Infer *cx) {
    Dim width = dim_list_at(attr_ints(cx, "qkv_hidden_sizes"), 2, input_dim(cx, 7, 1));
    not_checked(cx);
    set_shape(cx, 0, shape_with(cx, input_shape(cx, 0), -1, require_size(cx, width, "the width")));
}

// Attention on given queries, keys and values

enum { Q, K, V };

typedef struct Keys {
    Dim length, size, v_size; // sizes of one head
    Dim v_width;              // of all heads
} Keys;

// Keys and values are [batch, length, width], or split into heads, or packed with one another or
// with the queries.
static Keys multi_head_keys(Infer *cx, Dim heads) {
    DimTable *dims = cx->dims;
    Dim batch = input_dim(cx, Q, 0), width = input_dim(cx, Q, 2);
    if (!has_input(cx, K)) {
        not_checked(cx);
        width = input_rank(cx, Q) == 5 ? dim_mul(dims, heads, input_dim(cx, Q, 4))
                                       : dim_floor_div(dims, width, 3);
        Dim size = dim_floor_div(dims, width, heads);
        return (Keys){input_dim(cx, Q, 1), size, size, width};
    }
    require_rank(cx, Q, 3);
    require_rank_between(cx, K, 3, 5);
    Dim size = dim_floor_div(dims, width, heads), length = input_dim(cx, K, 1);
    expect(cx, cond_divides(dims, heads, width));
    if (input_rank(cx, K) == 5 || !has_input(cx, V)) {
        not_checked(cx);
        return (Keys){length, size, size, width};
    }
    if (input_rank(cx, K) == 4) {
        Keys keys = {input_dim(cx, K, 2), size, input_dim(cx, V, 3)};
        require_shape(cx, K, SHAPE(batch, heads, keys.length, size),
                      "[batch, heads, kv_length, head_size]");
        require_shape(cx, V, SHAPE(batch, heads, keys.length, keys.v_size),
                      "[batch, heads, kv_length, v_head_size]");
        expect(cx, cond_eq(dims, size, keys.v_size));
        keys.v_width = dim_mul(dims, heads, keys.v_size);
        return keys;
    }
    Dim v_width = input_dim(cx, V, 2);
    require_shape(cx, K, SHAPE(batch, length, width), "[batch, kv_length, hidden]");
    require_shape(cx, V, SHAPE(batch, length, v_width), "[batch, kv_length, v_hidden]");
    expect(cx, cond_divides(dims, heads, v_width));
    return (Keys){length, size, dim_floor_div(dims, v_width, heads), v_width};
}

// Sets the output and the caches, and returns the length of the keys attended to.
static Dim attend_multi_head(Infer *cx, int past_key, bool is_shared) {
    Dim batch = input_dim(cx, Q, 0), heads = attr_positive(cx, "num_heads", 0);
    if (!require_rank_between(cx, Q, 3, 5) || !require_both_or_neither(cx, past_key, past_key + 1))
        return DIM_UNKNOWN;
    Keys keys = multi_head_keys(cx, heads);
    Dim past = has_input(cx, past_key) ? input_dim(cx, past_key, 2) : 0;
    require_shape(cx, past_key, SHAPE(batch, heads, past, keys.size),
                  "[batch, heads, past, head_size]");
    expect_shape(cx, past_key + 1, SHAPE(batch, heads, past, keys.v_size),
                 "[batch, heads, past, v_head_size]");
    expect_nonempty(cx, Q);
    expect_nonempty(cx, K);
    // Keys that are already split into heads are themselves the cache.
    bool is_ambiguous = has_input(cx, past_key) && input_rank(cx, K) == 4;
    Dim total = is_shared || is_ambiguous ? DIM_UNKNOWN : dim_add(cx->dims, past, keys.length);
    expect(cx, dim_is_known(total));
    count_attention(cx, SHAPE(batch, heads, input_dim(cx, Q, 1), total), keys.size, keys.v_size);

    set_shape(cx, 0, SHAPE(batch, input_dim(cx, Q, 1), keys.v_width));
    set_shape(cx, 1, SHAPE(batch, heads, is_shared ? past : total, keys.size));
    set_shape(cx, 2, SHAPE(batch, heads, is_shared ? past : total, keys.v_size));
    return total;
}

static void infer_multi_head_attention(Infer *cx) {
    expect(cx, has_output(cx, 1) == has_output(cx, 2));
    enum { BIAS = 3, MASK, SCORE_BIAS, PAST_KEY, PAST_LENGTH = 8 };
    Dim total =
        attend_multi_head(cx, PAST_KEY, has_input(cx, PAST_KEY) && has_input(cx, PAST_LENGTH));
    Shape scores =
        SHAPE(input_dim(cx, Q, 0), attr_positive(cx, "num_heads", 0), input_dim(cx, Q, 1), total);
    if (has_input(cx, BIAS) && input_rank(cx, V) == 3) {
        Dim queries_and_keys = dim_mul(cx->dims, 2, input_dim(cx, Q, 2));
        require_shape(cx, BIAS, SHAPE(dim_add(cx->dims, queries_and_keys, input_dim(cx, V, 2))),
                      "[2*hidden + v_hidden]");
    } else if (has_input(cx, BIAS) || input_count(cx) > PAST_LENGTH) {
        not_checked(cx);
    }
    expect_key_mask(cx, MASK, scores);
    require_score_bias(cx, SCORE_BIAS, scores);
    // The scores have a type of their own, which only the model's declaration gives.
    set_tensor(cx, 3, written_type(cx, 3)->dtype, scores);
}

static void infer_decoder_masked_attention(Infer *cx) {
    enum { PAST_KEY = 5 };
    Dim total = attend_multi_head(cx, PAST_KEY, has_input(cx, PAST_KEY));
    not_checked(cx);
    set_tensor(cx, 3, written_type(cx, 3)->dtype,
               SHAPE(input_dim(cx, Q, 0), attr_positive(cx, "num_heads", 0), 1, total));
}

static void infer_packed_multi_head_attention(Infer *cx) {
    Dim width = input_dim(cx, V, 1);
    if (input_rank(cx, Q) == 4)
        width = dim_mul(cx->dims, input_dim(cx, Q, 1), input_dim(cx, Q, 3));
    not_checked(cx);
    set_shape(cx, 0, SHAPE(input_dim(cx, Q, 0), width));
}

// Grouped queries

enum { PAST_KEY = 3, PAST_VALUE };

// Sets the output, whose last axis has the query heads alone, and returns the size of a head.
static Dim attend_grouped(Infer *cx, Dim heads, Dim kv_heads) {
    DimTable *dims = cx->dims;
    Shape query = input_shape(cx, Q);
    require_both_or_neither(cx, K, V);
    require_divisible(cx, named_size(heads, "`num_heads`"), kv_heads, "`kv_num_heads`");
    Dim in_query = has_input(cx, K) ? heads : dim_add(dims, heads, dim_mul(dims, 2, kv_heads));
    Dim size = dim_floor_div(dims, shape_dim(query, -1), in_query);
    set_shape(cx, 0,
              has_input(cx, K) ? query : shape_with(cx, query, -1, dim_mul(dims, heads, size)));
    return size;
}

static void require_rotary_tables(Infer *cx, int cosines, Dim total) {
    require_both_or_neither(cx, cosines, cosines + 1);
    for (int i = cosines; i <= cosines + 1 && has_input(cx, i); i++)
        require(cx, cond_le(cx->dims, total, input_dim(cx, i, 0)),
                "attends to {} positions, but `{}` has rows for {}", total, input_name(cx, i),
                input_dim(cx, i, 0));
}

static void infer_group_query_attention(Infer *cx) {
    enum { TOTAL_LENGTH = 6, COSINES };
    DimTable *dims = cx->dims;
    Dim batch = input_dim(cx, Q, 0), length = input_dim(cx, Q, 1);
    Dim heads = attr_positive(cx, "num_heads", 0), kv_heads = attr_positive(cx, "kv_num_heads", 0);
    require_rank(cx, Q, 3);
    require_both_or_neither(cx, PAST_KEY, PAST_VALUE);
    Dim size = attend_grouped(cx, heads, kv_heads);
    for (int i = K; i <= V; i++)
        require_shape(cx, i, SHAPE(batch, length, dim_mul(dims, kv_heads, size)),
                      "[batch, length, kv_heads*head_size]");
    Dim past = has_input(cx, PAST_KEY) ? input_dim(cx, PAST_KEY, 2) : 0;
    // A quantized cache may pack its last axis, and has its own element type.
    bool is_packed = attr_int(cx, "kv_cache_bit_width", 8) == 4;
    Dim cached_size = is_packed ? input_dim(cx, PAST_KEY, 3) : size;
    for (int i = PAST_KEY; i <= PAST_VALUE; i++)
        require_shape(cx, i, SHAPE(batch, kv_heads, past, cached_size),
                      "[batch, kv_heads, past, head_size]");
    require_singles(cx, TOTAL_LENGTH, TOTAL_LENGTH);
    Dim total = input_int(cx, TOTAL_LENGTH);
    require_rotary_tables(cx, COSINES, total);
    may_trap(cx, "a sequence length may be out of range");

    // A cache that is long enough is written in place; a shorter one grows.
    Dim present = dim_max(dims, total, past);
    if (!dim_is_known(total) && dim_is_known(past))
        present = data_size(cx, 0, DIM_UNKNOWN);
    DType cached = input_dtype(cx, has_input(cx, PAST_KEY) ? PAST_KEY : Q);
    for (int i = 1; i <= 2; i++)
        set_tensor(cx, i, cached, SHAPE(batch, kv_heads, present, cached_size));
    count_attention(cx, SHAPE(batch, heads, length, total), size, size);
    set_shape(cx, 3, SHAPE(batch, heads, length, total));
}

// Sparse and paged attention write their caches in place.
static void infer_in_place_attention(Infer *cx) {
    attend_grouped(cx, attr_positive(cx, "num_heads", 0), attr_positive(cx, "kv_num_heads", 0));
    has_effect(cx, "it writes to its cache");
    set_type(cx, 1, input_type(cx, PAST_KEY));
    set_type(cx, 2, input_type(cx, PAST_VALUE));
}

// Data decides how long each request is, but none is longer than its row of the block table.
static void infer_paged_attention(Infer *cx) {
    enum { BLOCK_TABLE = 7 };
    infer_in_place_attention(cx);
    Dim longest = dim_mul(cx->dims, input_dim(cx, BLOCK_TABLE, 1), input_dim(cx, PAST_KEY, 1));
    count_macs(cx, output_info(cx, 0)->type->shape, SHAPE(2, data_size(cx, 0, longest)));
}

// What surrounds attention

// Whether the caches grow is an operand's value.
static void infer_decoder_attention(Infer *cx) {
    Dim heads = attr_positive(cx, "num_heads", 0);
    Dim size = dim_floor_div(cx->dims, input_dim(cx, 0, 2), heads);
    infer_same_shape_unchecked(cx);
    for (int i = 1; i <= 2; i++)
        set_shape(cx, i, SHAPE(input_dim(cx, 0, 1), heads, DIM_UNKNOWN, size));
}

static void infer_gemma_rotary_embedding(Infer *cx) {
    not_checked(cx);
    set_type(cx, 0, input_type(cx, 1));
    set_type(cx, 1, input_type(cx, 3));
}

static void infer_rotary_embedding(Infer *cx) {
    require_rank_between(cx, 0, 3, 4);
    require_rank(cx, 2, 2);
    require_shape(cx, 3, input_shape(cx, 2), "shaped as the cosines");
    may_trap(cx, "a position may be out of range");
    infer_same_shape(cx);
}

static void infer_relative_position_bias(Infer *cx) {
    not_checked(cx);
    set_shape(cx, 0,
              SHAPE(1, input_dim(cx, 0, 1), require_size(cx, input_int(cx, 1), "the query length"),
                    require_size(cx, input_int(cx, 2), "the key length")));
}

static void infer_gated_position_bias(Infer *cx) {
    int padded = has_input(cx, 6) ? 6 : 0;
    Dim length = input_dim(cx, padded, 1);
    not_checked(cx);
    set_shape(cx, 0,
              SHAPE(input_dim(cx, padded, 0), attr_positive(cx, "num_heads", 0), length, length));
}

static void infer_remove_padding(Infer *cx) {
    Dim batch = input_dim(cx, 0, 0), length = input_dim(cx, 0, 1);
    require_rank(cx, 0, 3);
    not_checked(cx);
    set_shape(cx, 0,
              SHAPE(data_size(cx, 0, dim_mul(cx->dims, batch, length)), input_dim(cx, 0, 2)));
    set_tensor(cx, 1, DTYPE_I32, SHAPE(batch, length));
    set_tensor(cx, 2, DTYPE_I32, SHAPE(dim_add(cx->dims, batch, 1)));
    set_tensor(cx, 3, DTYPE_I32, SHAPE(1));
}

static void infer_restore_padding(Infer *cx) {
    require_rank(cx, 0, 2);
    require_rank(cx, 1, 2);
    not_checked(cx);
    set_shape(cx, 0, SHAPE(input_dim(cx, 1, 0), input_dim(cx, 1, 1), input_dim(cx, 0, 1)));
}

// clang-format off
const OpRule microsoft_attention_rules[] = {
    // name                         since inputs    rule                               result type
    {"Attention",                       1, {2, 7},   infer_projected_attention,         AS_FIRST,      .data = &plain, .flags = OP_MULTIPLIES},
    {"DecoderAttention",                1, {5, 12},  infer_decoder_attention,           AS_FIRST, .flags = OP_MULTIPLIES},
    {"DecoderMaskedMultiHeadAttention", 1, {1, 11},  infer_decoder_masked_attention,    AS_FIRST, .flags = OP_MULTIPLIES},
    {"DecoderMaskedSelfAttention",      1, {3, 9},   infer_projected_attention,         AS_FIRST,      .data = &masked_decoder, .flags = OP_MULTIPLIES},
    {"GatedRelativePositionBias",       1, {6, 7},   infer_gated_position_bias,         AS_FIRST, .flags = OP_MULTIPLIES},
    {"GemmaRotaryEmbedding",            1, {5, 5},   infer_gemma_rotary_embedding,      LIKE_INPUT(1)},
    {"GroupQueryAttention",             1, {1, 16},  infer_group_query_attention,       AS_FIRST,      OP_ANY_RANK | OP_MULTIPLIES},
    {"LongformerAttention",             1, {7, 7},   infer_same_shape_unchecked,        AS_FIRST, .flags = OP_MULTIPLIES},
    {"MultiHeadAttention",              1, {1, 10},  infer_multi_head_attention,        AS_FIRST, .flags = OP_MULTIPLIES},
    {"PackedAttention",                 1, {5, 6},   infer_packed_attention,            AS_FIRST, .flags = OP_MULTIPLIES},
    {"PackedMultiHeadAttention",        1, {1, 7},   infer_packed_multi_head_attention, AS_FIRST, .flags = OP_MULTIPLIES},
    {"PagedAttention",                  1, {1, 16},  infer_paged_attention,             AS_FIRST, .flags = OP_MULTIPLIES},
    {"QAttention",                      1, {5, 9},   infer_projected_attention,         LIKE_INPUT(2), .data = &quantized, .flags = OP_MULTIPLIES},
    {"QOrderedAttention",               1, {14, 20}, infer_ordered_attention,           AS_FIRST, .flags = OP_MULTIPLIES},
    {"QOrderedLongformerAttention",     1, {14, 14}, infer_same_shape_unchecked,        AS_FIRST, .flags = OP_MULTIPLIES},
    {"RelativePositionBias",            1, {3, 3},   infer_relative_position_bias,      AS_FIRST},
    {"RemovePadding",                   1, {2, 2},   infer_remove_padding,              AS_FIRST},
    {"RestorePadding",                  1, {2, 2},   infer_restore_padding,             AS_FIRST},
    {"RotaryEmbedding",                 1, {4, 4},   infer_rotary_embedding,            AS_FIRST,      OP_ANY_RANK},
    {"SparseAttention",                 1, {1, 11},  infer_in_place_attention,          AS_FIRST, .flags = OP_MULTIPLIES},
    {NULL},
};
// clang-format on
