// The named ops, whose maps follow from their names. A row spells them with a word for each operand
// and a letter for each loop, as einsum does: "mk kn mn". `-` is a scalar. A window's position is a
// capital and the place within it the same letter in lower case, so in the first operand `H` stands
// for the index `H*stride + h*dilation`.
#include "dialects/linalg/linalg.h"

enum { MOST_OPERANDS = 5, MOST_LETTERS = 16, NODES_OF_A_WINDOW = 5 };

// Its first nodes are the loops, and it has room for `extra` more.
static AffineMap *new_map(Infer *cx, int loop_count, int result_count, int extra,
                          AffineNode **nodes, AffineResult **results) {
    *nodes = arena_raw_array(cx->arena, AffineNode, loop_count + extra);
    *results = arena_array(cx->arena, AffineResult, result_count);
    for (int i = 0; i < loop_count; i++)
        (*nodes)[i] = (AffineNode){AFFINE_ARGUMENT, .value = i};
    AffineMap *map = arena_new(cx->arena, AffineMap);
    *map = (AffineMap){loop_count, 0, result_count, loop_count, *nodes, *results};
    return map;
}

const AffineMap *projection_map(Infer *cx, int loop_count, const int *loops, int count) {
    AffineNode *nodes;
    AffineResult *results;
    const AffineMap *map = new_map(cx, loop_count, count, 0, &nodes, &results);
    for (int i = 0; i < count; i++)
        results[i].node = loops ? loops[i] : i;
    return map;
}

// Entry `index` of `strides` or `dilations`.
static int64_t window_step(Infer *cx, const char *name, int index) {
    Dim step = dim_list_at(attr_ints(cx, name), index, 1);
    if (step >= 0)
        return step;
    invalid_op(cx, "needs `{}` that are not negative", name);
    return 1;
}

static int loop_of(const char *letters, char letter) {
    return (int)(strchr(letters, letter) - letters);
}

static const AffineMap *map_of_word(Infer *cx, Str word, const char *letters, bool has_windows) {
    AffineNode *nodes;
    AffineResult *results;
    int count = str_is(word, "-") ? 0 : (int)word.size;
    AffineMap *map = new_map(cx, (int)strlen(letters), count,
                             has_windows ? NODES_OF_A_WINDOW * count : 0, &nodes, &results);
    for (int axis = 0, window = 0; axis < count; axis++) {
        char letter = word.data[axis];
        results[axis].node = loop_of(letters, letter);
        if (!has_windows || letter >= 'a')
            continue;
        int at = map->node_count;
        nodes[at] = (AffineNode){AFFINE_CONSTANT, .value = window_step(cx, "strides", window)};
        nodes[at + 1] = (AffineNode){AFFINE_MUL, results[axis].node, at};
        nodes[at + 2] =
            (AffineNode){AFFINE_CONSTANT, .value = window_step(cx, "dilations", window)};
        nodes[at + 3] = (AffineNode){AFFINE_MUL, loop_of(letters, (char)(letter | ' ')), at + 2};
        nodes[at + 4] = (AffineNode){AFFINE_ADD, at + 1, at + 3};
        results[axis].node = at + 4;
        map->node_count += NODES_OF_A_WINDOW;
        window++;
    }
    return map;
}

static int axis_of_loop(const AffineMap *map, int loop) {
    for (int axis = 0; axis < map->result_count; axis++)
        if (affine_plain_dim(map, axis) == loop)
            return axis;
    return -1;
}

// A product of the first two operands goes through the contraction rule that all dialects share.
static void require_contraction(Infer *cx, const AffineMap *const *maps) {
    const AffineMap *left = maps[0], *right = maps[1], *result = maps[input_count(cx) - 1];
    if (input_rank(cx, 0) != left->result_count || input_rank(cx, 1) != right->result_count ||
        left->result_count + right->result_count > MAX_RANK)
        return;
    Dim axes[4][MAX_RANK];
    Contraction product = {0, 1, {0, axes[0]}, {0, axes[1]}, {0, axes[2]}, {0, axes[3]}};
    for (int axis = 0; axis < left->result_count; axis++) {
        int loop = affine_plain_dim(left, axis), other = loop < 0 ? -1 : axis_of_loop(right, loop);
        if (other >= 0 && axis_of_loop(result, loop) >= 0) {
            axes[0][product.left_batch.count++] = axis;
            axes[1][product.right_batch.count++] = other;
        } else if (other >= 0) {
            axes[2][product.left_summed.count++] = axis;
            axes[3][product.right_summed.count++] = other;
        }
    }
    contraction_shape(cx, product);
}

enum { IS_PRODUCT = 1 };

void infer_from_listed_maps(Infer *cx, int destination_count) {
    const Attr *listed = find_attr(cx, "indexing_maps");
    if (!listed || listed->kind != ATTR_LIST || listed->count != input_count(cx)) {
        invalid_op(cx, "needs a map in `indexing_maps` for each of its {} operands",
                   input_count(cx));
        return;
    }
    const AffineMap **maps = arena_raw_array(cx->arena, const AffineMap *, listed->count);
    for (int i = 0; i < listed->count; i++)
        maps[i] = require_map(cx, &listed->items[i]);
    if (!cx->failed && cx->rule->variant == IS_PRODUCT)
        require_contraction(cx, maps);
    if (!cx->failed)
        infer_structured(cx, maps, destination_count);
}

// Since MLIR 20 some products may list other maps than their own.
static void infer_named(Infer *cx) {
    const char *words = cx->rule->data;
    if (!words || find_attr(cx, "indexing_maps")) {
        infer_from_listed_maps(cx, 1);
        return;
    }
    char letters[MOST_LETTERS] = {0};
    for (const char *at = words; *at; at++)
        if (*at > '-' && !strchr(letters, *at))
            letters[strlen(letters)] = *at;
    const AffineMap *maps[MOST_OPERANDS];
    for (int i = 0; i < input_count(cx); i++) {
        Str word = {words, strcspn(words, " ")};
        maps[i] = map_of_word(cx, word, letters, i == 0);
        words += word.size + (words[word.size] == ' ');
    }
    if (cx->rule->variant == IS_PRODUCT)
        require_contraction(cx, maps);
    infer_structured(cx, maps, 1);
}

void infer_same_position(Infer *cx) {
    int rank = input_rank(cx, input_count(cx) - 1);
    if (!require_rank_between(cx, input_count(cx) - 1, 0, MAX_RANK) || rank < 0)
        return;
    const AffineMap *whole = projection_map(cx, rank, NULL, rank);
    const AffineMap **maps = arena_raw_array(cx->arena, const AffineMap *, input_count(cx));
    for (int i = 0; i < input_count(cx); i++)
        maps[i] = input_rank(cx, i) > 0 ? whole : projection_map(cx, rank, NULL, 0);
    infer_structured(cx, maps, 1);
}

void check_named_body(Infer *cx, Str name) {
    bool is_bare = !name.size || !memchr(name.data, '.', name.size);
    if (!is_bare && !str_starts_with(name, "arith.") && !str_starts_with(name, "math."))
        never_safe(cx, "its body is an op without a rule here");
    static const char *const divisions[] = {"div", "arith.div", "arith.rem", "arith.ceildiv",
                                            "arith.floordiv"};
    for (size_t i = 0; i < COUNT_OF(divisions); i++)
        if (str_starts_with(name, divisions[i]) &&
            !dtype_is(cx->types, input_dtype(cx, input_count(cx) - 1), CLASS_FLOAT | CLASS_COMPLEX))
            may_trap(cx, "the divisor may be 0 or -1");
}

// `elementwise` has its function in `kind`, and the two ops that it replaced in `fun`.
static void infer_elementwise(Infer *cx) {
    const Attr *function = find_attr(cx, "kind") ? find_attr(cx, "kind") : find_attr(cx, "fun");
    check_named_body(cx, as_string(cx, function, cx->rule->name));
    if (find_attr(cx, "indexing_maps"))
        infer_from_listed_maps(cx, 1);
    else
        infer_same_position(cx);
}

static void infer_fill(Infer *cx) {
    infer_same_position(cx);
    if (has_output(cx, 0) && input_dtype(cx, 0) == input_dtype(cx, 1))
        set_fill(cx, 0, input_fill(cx, 0));
}

#define NAMED(name, count, words, kind, work)                                                      \
    {                                                                                              \
        name, .inputs = {count, count}, infer_named, .flags = OP_ANY | (work), .variant = (kind),  \
              .data = (words)                                                                      \
    }
#define PRODUCT(name, words) NAMED(name, 3, words, IS_PRODUCT, OP_MULTIPLIES)
#define WINDOWS(name, words) NAMED(name, 3, words, 0, OP_MULTIPLIES)
#define POOLING(name, words) NAMED(name, 3, words, 0, 0)
// With the two zero points of a quantized op.
#define WINDOWS_Q(name, operands, result) NAMED(name, 5, operands " - - " result, 0, OP_MULTIPLIES)
#define EACH(name, count)                                                                          \
    { name, .inputs = {(count) + 1, (count) + 1}, infer_elementwise, .flags = OP_ANY }

// clang-format off
const OpRule linalg_named_rules[] = {
    EACH("abs", 1),  EACH("ceil", 1),  EACH("copy", 1),  EACH("erf", 1),   EACH("exp", 1),
    EACH("log", 1),  EACH("floor", 1), EACH("negf", 1),  EACH("round", 1), EACH("rsqrt", 1),
    EACH("sqrt", 1), EACH("tanh", 1),  EACH("square", 1), EACH("reciprocal", 1),
    EACH("add", 2),  EACH("sub", 2),   EACH("mul", 2),   EACH("div", 2),   EACH("div_unsigned", 2),
    EACH("max", 2),  EACH("min", 2),   EACH("powf", 2),  EACH("select", 3),
    EACH("elemwise_unary", 1), EACH("elemwise_binary", 2),
    {"elementwise", .inputs = {2, 4}, infer_elementwise, .flags = OP_ANY},
    {"fill",        .inputs = {2, 2}, infer_fill,        .flags = OP_ANY},
    NAMED("fill_rng_2d", 4, "- - - mn", 0, 0),

    PRODUCT("contract",                 NULL),
    PRODUCT("dot",                      "k k -"),
    PRODUCT("matvec",                   "mk k m"),
    PRODUCT("vecmat",                   "k kn n"),
    PRODUCT("matmul",                   "mk kn mn"),
    PRODUCT("matmul_unsigned",          "mk kn mn"),
    PRODUCT("matmul_transpose_a",       "km kn mn"),
    PRODUCT("matmul_transpose_b",       "mk nk mn"),
    PRODUCT("mmt4d",                    "mkil nkjl mnij"),
    PRODUCT("batch_matvec",             "bmk bk bm"),
    PRODUCT("batch_vecmat",             "bk bkn bn"),
    PRODUCT("batch_matmul",             "bmk bkn bmn"),
    PRODUCT("batch_matmul_transpose_a", "bkm bkn bmn"),
    PRODUCT("batch_matmul_transpose_b", "bmk bnk bmn"),
    PRODUCT("batch_reduce_matmul",      "bmk bkn mn"),
    PRODUCT("batch_mmt4d",              "bmkil bnkjl bmnij"),
    NAMED("quantized_matmul",       5,  "mk kn - - mn",    IS_PRODUCT, OP_MULTIPLIES),
    NAMED("quantized_batch_matmul", 5,  "bmk bkn - - bmn", IS_PRODUCT, OP_MULTIPLIES),

    WINDOWS("conv_1d",                           "W w W"),
    WINDOWS("conv_2d",                           "HW hw HW"),
    WINDOWS("conv_3d",                           "DHW dhw DHW"),
    WINDOWS("conv_1d_ncw_fcw",                   "ncW fcw nfW"),
    WINDOWS("conv_1d_nwc_wcf",                   "nWc wcf nWf"),
    WINDOWS("conv_2d_nchw_fchw",                 "ncHW fchw nfHW"),
    WINDOWS("conv_2d_ngchw_fgchw",               "ngcHW fgchw ngfHW"),
    WINDOWS("conv_2d_ngchw_gfchw",               "ngcHW gfchw ngfHW"),
    WINDOWS("conv_2d_nhwc_fhwc",                 "nHWc fhwc nHWf"),
    WINDOWS("conv_2d_nhwc_hwcf",                 "nHWc hwcf nHWf"),
    WINDOWS("conv_2d_nhwgc_gfhwc",               "nHWgc gfhwc nHWgf"),
    WINDOWS("conv_3d_ncdhw_fcdhw",               "ncDHW fcdhw nfDHW"),
    WINDOWS("conv_3d_ndhwc_dhwcf",               "nDHWc dhwcf nDHWf"),
    WINDOWS("depthwise_conv_1d_ncw_cw",          "ncW cw ncW"),
    WINDOWS("depthwise_conv_1d_nwc_wc",          "nWc wc nWc"),
    WINDOWS("depthwise_conv_1d_nwc_wcm",         "nWc wcm nWcm"),
    WINDOWS("depthwise_conv_2d_nchw_chw",        "ncHW chw ncHW"),
    WINDOWS("depthwise_conv_2d_nhwc_hwc",        "nHWc hwc nHWc"),
    WINDOWS("depthwise_conv_2d_nhwc_hwcm",       "nHWc hwcm nHWcm"),
    WINDOWS("depthwise_conv_3d_ncdhw_cdhw",      "ncDHW cdhw ncDHW"),
    WINDOWS("depthwise_conv_3d_ndhwc_dhwc",      "nDHWc dhwc nDHWc"),
    WINDOWS("depthwise_conv_3d_ndhwc_dhwcm",     "nDHWc dhwcm nDHWcm"),
    WINDOWS_Q("conv_2d_nchw_fchw_q",             "ncHW fchw",   "nfHW"),
    WINDOWS_Q("conv_2d_ngchw_gfchw_q",           "ngcHW gfchw", "ngfHW"),
    WINDOWS_Q("conv_2d_nhwc_fhwc_q",             "nHWc fhwc",   "nHWf"),
    WINDOWS_Q("conv_2d_nhwc_hwcf_q",             "nHWc hwcf",   "nHWf"),
    WINDOWS_Q("conv_2d_nhwgc_gfhwc_q",           "nHWgc gfhwc", "nHWgf"),
    WINDOWS_Q("conv_3d_ndhwc_dhwcf_q",           "nDHWc dhwcf", "nDHWf"),
    WINDOWS_Q("depthwise_conv_2d_nhwc_hwc_q",    "nHWc hwc",    "nHWc"),
    WINDOWS_Q("depthwise_conv_2d_nhwc_hwcm_q",   "nHWc hwcm",   "nHWcm"),

    POOLING("pooling_ncw_max",                   "ncW w ncW"),
    POOLING("pooling_ncw_sum",                   "ncW w ncW"),
    POOLING("pooling_nwc_max",                   "nWc w nWc"),
    POOLING("pooling_nwc_max_unsigned",          "nWc w nWc"),
    POOLING("pooling_nwc_min",                   "nWc w nWc"),
    POOLING("pooling_nwc_min_unsigned",          "nWc w nWc"),
    POOLING("pooling_nwc_sum",                   "nWc w nWc"),
    POOLING("pooling_nchw_max",                  "ncHW hw ncHW"),
    POOLING("pooling_nchw_sum",                  "ncHW hw ncHW"),
    POOLING("pooling_nhwc_max",                  "nHWc hw nHWc"),
    POOLING("pooling_nhwc_max_unsigned",         "nHWc hw nHWc"),
    POOLING("pooling_nhwc_min",                  "nHWc hw nHWc"),
    POOLING("pooling_nhwc_min_unsigned",         "nHWc hw nHWc"),
    POOLING("pooling_nhwc_sum",                  "nHWc hw nHWc"),
    POOLING("pooling_ndhwc_max",                 "nDHWc dhw nDHWc"),
    POOLING("pooling_ndhwc_min",                 "nDHWc dhw nDHWc"),
    POOLING("pooling_ndhwc_sum",                 "nDHWc dhw nDHWc"),
    {0},
};
// clang-format on
