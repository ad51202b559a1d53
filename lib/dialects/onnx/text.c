// Operators on strings and tokens, and the searches that generate tokens.
#include "dialects/onnx/operands.h"

static void infer_string_concat(Infer *cx) {
    set_shape(cx, 0, broadcast_inputs(cx, 0, 2));
}

// A new last axis holds the pieces of the longest string.
static void infer_string_split(Infer *cx) {
    Shape strings = input_shape(cx, 0);
    Dim pieces = shape_size(cx, strings) == 0 ? 0 : data_size(cx, 0, DIM_UNKNOWN);
    set_shape(cx, 0, shape_inserting(cx, strings, -1, pieces));
    set_tensor(cx, 1, DTYPE_I64, strings);
}

// An empty tensor gets no axis for its tokens.
static void infer_tokenizer(Infer *cx) {
    require_rank_between(cx, 0, 1, 2);
    may_trap(cx, "a string may not be UTF-8");
    if (cond_ge(cx->dims, shape_size(cx, input_shape(cx, 0)), 1) == COND_TRUE)
        set_shape(cx, 0,
                  shape_inserting(cx, input_shape(cx, 0), -1, data_size(cx, 0, DIM_UNKNOWN)));
}

// If every word is a stop word, one empty string is left.
static void infer_string_normalizer(Infer *cx) {
    Dim words = input_dim(cx, 0, -1);
    require_form(
        cx, 0, cond_or(cx->dims, has_shape(cx, 0, SHAPE(words)), has_shape(cx, 0, SHAPE(1, words))),
        "[words] or [1, words]");
    require(cx, cond_ge(cx->dims, words, 1), "needs at least one word");
    may_trap(cx, "a string may not be UTF-8");
    if (attr_length(cx, "stopwords") > 0 && words != 1)
        words = data_size(cx, 1, words);
    set_shape(cx, 0, shape_with(cx, input_shape(cx, 0), -1, words));
}

static void infer_tf_idf(Infer *cx) {
    DimList places = as_ints(cx, required_attr(cx, "ngram_indexes"));
    Dim width = 0;
    for (int i = 0; i < places.count; i++)
        width = dim_max(cx->dims, width, dim_add(cx->dims, places.at[i], 1));
    require_rank_between(cx, 0, 0, 2);
    if (input_rank(cx, 0) != 1)
        expect_nonzero(cx, input_dim(cx, 0, 0));
    set_shape(cx, 0, input_rank(cx, 0) == 2 ? SHAPE(input_dim(cx, 0, 0), width) : SHAPE(width));
}

static void infer_murmur_hash(Infer *cx) {
    set_tensor(cx, 0, attr_is_one(cx, "positive", true) ? DTYPE_UI32 : DTYPE_I32,
               input_shape(cx, 0));
}

static void infer_word_conv_embedding(Infer *cx) {
    not_checked(cx);
    set_shape(cx, 0, SHAPE(input_dim(cx, 0, 0), input_dim(cx, 1, 0)));
}

static void infer_ngram_repeat_block(Infer *cx) {
    may_trap(cx, "a token may be out of range");
    set_like_input(cx, 0, 1);
}

static void infer_bifurcation_detector(Infer *cx) {
    not_checked(cx);
    set_shape(cx, 0, SHAPE(data_size(cx, 0, DIM_UNKNOWN)));
    set_like_input(cx, 1, 2);
}

enum { PROMPT, MAX_LENGTH, BEAMS = 3, RETURNED };

static Dim search_size(Infer *cx, int input) {
    never_safe(cx, "it runs a whole model");
    return require_size(cx, input_int(cx, input), "a size of the search");
}

// Sequences are padded to the greatest length.
static void infer_greedy_search(Infer *cx) {
    set_shape(cx, 0, SHAPE(input_dim(cx, PROMPT, 0), search_size(cx, MAX_LENGTH)));
}

// The scores have the decoder's element type.
static void infer_beam_search(Infer *cx) {
    Dim batch = input_dim(cx, PROMPT, 0), returned = search_size(cx, RETURNED);
    set_shape(cx, 0, SHAPE(batch, returned, search_size(cx, MAX_LENGTH)));
    set_tensor(cx, 1, DTYPE_UNKNOWN, SHAPE(batch, returned));
    set_tensor(cx, 2, DTYPE_UNKNOWN,
               SHAPE(DIM_UNKNOWN, batch, search_size(cx, BEAMS), DIM_UNKNOWN));
}

// clang-format off
const OpRule onnx_text_rules[] = {
    // name           since inputs  rule                     result type   flags
    {"RegexFullMatch",   20, {1, 1}, infer_same_shape,        DTYPE_I1,     OP_TOTAL | OP_ELEMENTWISE},
    {"StringConcat",     20, {2, 2}, infer_string_concat,     DTYPE_STRING, OP_ELEMENTWISE},
    {"StringNormalizer", 10, {1, 1}, infer_string_normalizer, DTYPE_STRING},
    {"StringSplit",      20, {1, 1}, infer_string_split,      DTYPE_STRING, OP_TOTAL},
    {"TfIdfVectorizer",   9, {1, 1}, infer_tf_idf,            DTYPE_F32},
    {NULL},
};

const OpRule microsoft_text_rules[] = {
    {"BeamSearch",          1, {2, 12}, infer_beam_search,          DTYPE_I32,     OP_ANY_RANK | OP_MULTIPLIES},
    {"BifurcationDetector", 1, {3, 4},  infer_bifurcation_detector, AS_FIRST,      OP_ANY_RANK},
    {"GreedySearch",        1, {2, 7},  infer_greedy_search,        DTYPE_I32,     OP_ANY_RANK | OP_MULTIPLIES},
    {"MurmurHash3",         1, {1, 1},  infer_murmur_hash,          DTYPE_UNKNOWN, OP_TOTAL},
    {"NGramRepeatBlock",    1, {2, 2},  infer_ngram_repeat_block,   LIKE_INPUT(1), OP_ANY_RANK},
    {"Sampling",            1, {2, 9},  infer_greedy_search,        DTYPE_I32,     OP_ANY_RANK | OP_MULTIPLIES},
    {"Tokenizer",           1, {1, 1},  infer_tokenizer,            DTYPE_STRING},
    {"WhisperBeamSearch",   1, {2, 15}, infer_beam_search,          DTYPE_I32,     OP_ANY_RANK | OP_MULTIPLIES},
    {"WordConvEmbedding",   1, {4, 4},  infer_word_conv_embedding,  LIKE_INPUT(1), OP_ANY_RANK | OP_MULTIPLIES},
    {NULL},
};
// clang-format on
