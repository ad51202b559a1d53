// Every StableHLO and CHLO op: its operands, results, element types, rule, and the test by which
// StableHLO itself calls it speculatable.
#include "dialects/stablehlo/rewrites.h"
#include "dialects/stablehlo/stablehlo.h"

static void infer_op(Infer *cx) {
    const HloOp *op = cx->rule->data;
    if (op->results != MANY && !require_result_count(cx, op->results))
        return;
    if (!op->classes || require_dtype_class(cx, 0, op->classes))
        op->infer(cx);
    if (cx->types->other_dtypes.count && !cx->failed)
        check_quantization(cx);
}

enum {
    ANY = 0,
    INT = CLASS_INTEGER,
    BITS = CLASS_BOOL | INT,
    PLAIN = BITS | CLASS_FLOAT | CLASS_COMPLEX,
    FLOAT = CLASS_FLOAT | CLASS_QUANTIZED,
    INEXACT = FLOAT | CLASS_COMPLEX,
    SIGNED = INEXACT | CLASS_SIGNED,
    NUMBER = INEXACT | INT,
};

#define OP(name, min, max, results, classes, rule, by_types, ...)                                  \
    {                                                                                              \
        name, 0, {min, max}, infer_op, .data = &(const HloOp){rule, results, classes, by_types},   \
                                       __VA_ARGS__                                                 \
    }
#define EACH(name, count, classes, rule, by_types, ...)                                            \
    OP(name, count, count, 1, classes, rule, by_types, .flags = OP_ELEMENTWISE, __VA_ARGS__)
#define UNARY(name, classes, fold)                                                                 \
    EACH(name, 1, classes, hlo_elementwise, promises_nothing, .variant = (fold))
#define BINARY(name, classes, fold)                                                                \
    EACH(name, 2, classes, hlo_elementwise, is_static, .variant = (fold))
#define ANY_KIND .flags = OP_ANY
#define TOTAL .flags = (OP_ANY | OP_TOTAL)

// clang-format off
static const OpRule stablehlo_rules[] = {
    UNARY("cbrt",                  INEXACT, FOLD_NONE),
    UNARY("ceil",                  FLOAT,   FOLD_CEIL),
    UNARY("cosine",                INEXACT, FOLD_NONE),
    UNARY("count_leading_zeros",   INT,     FOLD_NONE),
    UNARY("exponential",           INEXACT, FOLD_NONE),
    UNARY("exponential_minus_one", INEXACT, FOLD_NONE),
    UNARY("floor",                 FLOAT,   FOLD_FLOOR),
    UNARY("log",                   INEXACT, FOLD_NONE),
    UNARY("log_plus_one",          INEXACT, FOLD_NONE),
    UNARY("logistic",              INEXACT, FOLD_NONE),
    UNARY("negate",                NUMBER,  FOLD_NEG),
    UNARY("not",                   BITS,    FOLD_NOT),
    UNARY("popcnt",                INT,     FOLD_NONE),
    UNARY("round_nearest_afz",     FLOAT,   FOLD_NONE),
    UNARY("round_nearest_even",    FLOAT,   FOLD_ROUND),
    UNARY("rsqrt",                 INEXACT, FOLD_NONE),
    UNARY("sign",                  SIGNED,  FOLD_SIGN),
    UNARY("sine",                  INEXACT, FOLD_NONE),
    UNARY("sqrt",                  INEXACT, FOLD_NONE),
    UNARY("tan",                   INEXACT, FOLD_NONE),
    UNARY("tanh",                  INEXACT, FOLD_NONE),

    BINARY("add",                    ANY,     FOLD_ADD),
    BINARY("and",                    BITS,    FOLD_AND),
    BINARY("atan2",                  INEXACT, FOLD_NONE),
    BINARY("divide",                 NUMBER,  FOLD_DIV),
    BINARY("maximum",                ANY,     FOLD_MAX),
    BINARY("minimum",                ANY,     FOLD_MIN),
    BINARY("multiply",               ANY,     FOLD_MUL),
    BINARY("or",                     BITS,    FOLD_OR),
    BINARY("power",                  NUMBER,  FOLD_POW),
    BINARY("remainder",              NUMBER,  FOLD_REM),
    BINARY("shift_left",             INT,     FOLD_NONE),
    BINARY("shift_right_arithmetic", INT,     FOLD_NONE),
    BINARY("shift_right_logical",    INT,     FOLD_NONE),
    BINARY("subtract",               NUMBER,  FOLD_SUB),
    BINARY("xor",                    BITS,    FOLD_XOR),

    //   name                  operands, their elements, rule          by_types
    EACH("abs",                1, SIGNED,          hlo_abs,              promises_nothing,),
    EACH("clamp",              3, ANY,             hlo_clamp,            is_static,),
    EACH("compare",            2, ANY,             hlo_compare,          is_static,        .dtype = DTYPE_I1),
    EACH("complex",            2, CLASS_FLOAT,     hlo_complex,          is_static,),
    EACH("convert",            1, PLAIN,           hlo_convert,          promises_nothing, .rewrite = rewrite_copy),
    EACH("imag",               1, INEXACT,         hlo_real_part,        promises_nothing,),
    EACH("is_finite",          1, FLOAT,           hlo_elementwise,      promises_nothing, .dtype = DTYPE_I1),
    EACH("real",               1, INEXACT,         hlo_real_part,        promises_nothing,),
    EACH("reduce_precision",   1, FLOAT,           hlo_reduce_precision, promises_nothing,),
    EACH("select",             3, CLASS_BOOL,      hlo_select,           is_static,),
    EACH("uniform_dequantize", 1, CLASS_QUANTIZED, hlo_dequantize,       promises_nothing,),
    EACH("uniform_quantize",   1, FLOAT,           hlo_quantize,         promises_nothing,),

    // name                        operands results elements rule                      by_types
    OP("bitcast_convert",          1, 1,    1,    ANY,     hlo_bitcast_convert,          promises_nothing,),
    OP("map",                      1, MANY, 1,    ANY,     hlo_map,                      is_static,),

    OP("constant",                 0, 0,    1,    ANY,     hlo_constant,                 passes_always, .flags = OP_CONSTANT),
    OP("iota",                     0, 0,    1,    ANY,     hlo_iota,                     passes_always,),
    OP("dynamic_iota",             1, 1,    1,    INT,     hlo_dynamic_iota,             iota_passes, .rewrite = rewrite_dynamic_iota),
    OP("broadcast",                1, 1,    1,    ANY,     hlo_broadcast,                passes_always,),
    OP("broadcast_in_dim",         1, 1,    1,    ANY,     hlo_broadcast_in_dim,         is_static, .rewrite = rewrite_broadcast),
    OP("dynamic_broadcast_in_dim", 2, 2,    1,    ANY,     hlo_dynamic_broadcast_in_dim, broadcast_passes, .rewrite = rewrite_dynamic_broadcast),
    OP("reshape",                  1, 1,    1,    ANY,     hlo_reshape,                  is_static, .flags = OP_SHARES_BUFFER, .rewrite = rewrite_static_reshape),
    OP("dynamic_reshape",          2, 2,    1,    ANY,     hlo_dynamic_reshape,          has_constant_shape, .flags = OP_SHARES_BUFFER, .rewrite = rewrite_dynamic_reshape),
    OP("transpose",                1, 1,    1,    ANY,     hlo_transpose,                transpose_passes, .rewrite = rewrite_transposition),
    OP("reverse",                  1, 1,    1,    ANY,     hlo_reverse,                  promises_nothing,),
    OP("concatenate",              1, MANY, 1,    ANY,     hlo_concatenate,              concatenate_passes,),
    OP("get_dimension_size",       1, 1,    1,    ANY,     hlo_get_dimension_size,       passes_always, .dtype = DTYPE_I32),
    OP("set_dimension_size",       2, 2,    1,    ANY,     hlo_set_dimension_size,       set_size_passes, .ties = TIES_FIXED),
    OP("rng",                      3, 3,    1,    PLAIN,   hlo_rng,                      passes_never,),
    OP("rng_bit_generator",        1, 1,    2,    NUMBER,  hlo_rng_bit_generator,        promises_nothing,),

    OP("slice",                    1, 1,    1,    ANY,     hlo_slice,                    promises_nothing, .rewrite = rewrite_copy),
    OP("real_dynamic_slice",       4, 4,    1,    ANY,     hlo_real_dynamic_slice,       has_constant_bounds, .rewrite = rewrite_real_dynamic_slice),
    OP("dynamic_slice",            1, MANY, 1,    ANY,     hlo_dynamic_slice,            passes_always,),
    OP("dynamic_update_slice",     2, MANY, 1,    ANY,     hlo_dynamic_update_slice,     passes_always,),
    OP("pad",                      2, 2,    1,    ANY,     hlo_pad,                      promises_nothing, .rewrite = rewrite_padding),
    OP("dynamic_pad",              5, 5,    1,    ANY,     hlo_dynamic_pad,              has_constant_bounds, .rewrite = rewrite_dynamic_pad),

    OP("gather",                   2, 2,    1,    ANY,     hlo_gather,                   is_static_and_claims_nothing,),
    OP("dynamic_gather",           3, 3,    1,    ANY,     hlo_dynamic_gather,           has_constant_shape, .rewrite = rewrite_dynamic_gather),
    OP("scatter",                  3, MANY, MANY, ANY,     hlo_scatter,                  is_static_and_claims_nothing,),
    OP("torch_index_select",       2, 2,    1,    ANY,     hlo_torch_index_select,       passes_always,),

    OP("reduce",                   2, MANY, MANY, ANY,     hlo_reduce,                   is_static,),
    OP("batch_norm_inference",     5, 5,    1,    FLOAT,   hlo_batch_norm,               is_static, .variant = 4),
    OP("batch_norm_training",      3, 3,    3,    FLOAT,   hlo_batch_norm,               is_static, .variant = 2),
    OP("batch_norm_grad",          5, 5,    3,    FLOAT,   hlo_batch_norm,               is_static, .variant = 3),
    OP("sort",                     1, MANY, MANY, ANY,     hlo_sort,                     is_static,),

    OP("convolution",              2, 2,    1,    ANY,     hlo_convolution,              convolution_passes, .flags = OP_MULTIPLIES),
    OP("dynamic_conv",             3, 3,    1,    ANY,     hlo_convolution,              has_constant_shape, .flags = OP_MULTIPLIES, .rewrite = rewrite_dynamic_conv),
    OP("reduce_window",            2, MANY, MANY, ANY,     hlo_reduce_window,            is_static,),
    OP("select_and_scatter",       3, 3,    1,    ANY,     hlo_select_and_scatter,       promises_nothing,),

    OP("dot",                      2, 2,    1,    ANY,     hlo_dot,                      passes_always, .flags = OP_MULTIPLIES),
    OP("dot_general",              2, 2,    1,    ANY,     hlo_dot_general,              dot_passes, .flags = OP_MULTIPLIES),
    OP("einsum",                   2, 2,    1,    ANY,     hlo_einsum,                   passes_always, .flags = OP_MULTIPLIES),
    OP("unary_einsum",             1, 1,    1,    ANY,     hlo_einsum,                   passes_always,),
    OP("cholesky",                 1, 1,    1,    INEXACT, hlo_cholesky,                 passes_never, .flags = OP_MULTIPLIES),
    OP("triangular_solve",         2, 2,    1,    INEXACT, hlo_triangular_solve,         is_static_and_claims_nothing, .flags = OP_MULTIPLIES),
    OP("fft",                      1, 1,    1,    INEXACT, hlo_fft,                      fft_passes, .flags = OP_MULTIPLIES),

    OP("if",                       1, 1,    MANY, CLASS_BOOL, hlo_if,                    passes_always, .ties = TIES_ALIGNED),
    OP("case",                     1, 1,    MANY, INT,     hlo_case,                     passes_always, .ties = TIES_ALIGNED),
    OP("while",                    0, MANY, MANY, ANY,     hlo_while,                    passes_always, TOTAL, .ties = TIES_ALIGNED),
    OP("return",                   0, MANY, 0,    ANY,     infer_as_written,             passes_always, TOTAL),
    OP("composite",                0, MANY, MANY, ANY,     hlo_composite,                passes_never,  TOTAL),
    OP("custom_call",              0, MANY, MANY, ANY,     hlo_custom_call,              passes_never,  .flags = OP_ANY | OP_MAY_ASSERT, .rewrite = rewrite_custom_call),
    OP("tuple",                    0, MANY, 1,    ANY,     hlo_tuple,                    passes_always, TOTAL, .ties = TIES_FIXED),
    OP("get_tuple_element",        1, 1,    1,    ANY,     hlo_get_tuple_element,        passes_always, TOTAL, .ties = TIES_FIXED),
    OP("optimization_barrier",     0, MANY, MANY, ANY,     hlo_optimization_barrier,     passes_always, TOTAL, .ties = TIES_ALIGNED),
    OP("create_token",             0, 0,    1,    ANY,     hlo_after_all,                passes_always,),
    OP("after_all",                0, MANY, 1,    ANY,     hlo_after_all,                passes_always, TOTAL),

    OP("replica_id",               0, 0,    1,    ANY,     hlo_process_id,               passes_always, .dtype = DTYPE_UI32),
    OP("partition_id",             0, 0,    1,    ANY,     hlo_process_id,               passes_always, .dtype = DTYPE_UI32),
    OP("all_gather",               1, MANY, MANY, ANY,     hlo_all_gather,               exchange_passes,),
    OP("all_reduce",               1, MANY, MANY, ANY,     hlo_all_reduce,               promises_nothing,),
    OP("cross-replica-sum",        1, 1,    1,    ANY,     hlo_collective_broadcast,     passes_always,),
    OP("reduce_scatter",           1, 1,    1,    ANY,     hlo_reduce_scatter,           exchange_passes,),
    OP("all_to_all",               1, MANY, MANY, ANY,     hlo_all_to_all,               exchange_passes,),
    OP("collective_broadcast",     1, MANY, MANY, ANY,     hlo_collective_broadcast,     promises_nothing,),
    OP("collective_reduce",        1, MANY, MANY, ANY,     hlo_all_reduce,               promises_nothing,),
    OP("collective_permute",       1, 1,    1,    ANY,     hlo_collective_permute,       promises_nothing,),
    OP("outfeed",                  1, MANY, 1,    ANY,     hlo_send,                     passes_never, ANY_KIND),
    OP("send",                     1, MANY, 1,    ANY,     hlo_send,                     passes_never, ANY_KIND, .variant = true),
    OP("infeed",                   1, 1,    MANY, ANY,     hlo_receive,                  passes_never, ANY_KIND),
    OP("recv",                     1, 1,    MANY, ANY,     hlo_receive,                  passes_never, ANY_KIND, .variant = true),
    OP("async_start",              0, MANY, 1,    ANY,     hlo_async_start,              is_static, .ties = TIES_FIXED),
    OP("async_done",               1, 1,    1,    ANY,     hlo_async_done,               passes_never, ANY_KIND, .ties = TIES_FIXED),
    {NULL},
};

// StableHLO gives no verdict for these.
#define FUNCTION(name, count, classes) EACH(name, count, classes, hlo_elementwise, NULL,)
#define TEST(name) EACH(name, 1, FLOAT, hlo_elementwise, NULL, .dtype = DTYPE_I1)
#define BROADCASTING(name, classes, fold)                                                          \
    EACH("broadcast_" name, 2, classes, chlo_broadcasting, NULL, .variant = (fold))

static const OpRule chlo_rules[] = {
    FUNCTION("_asin_acos_kernel", 1, INEXACT),
    FUNCTION("acos",       1, INEXACT),
    FUNCTION("acosh",      1, INEXACT),
    FUNCTION("asin",       1, INEXACT),
    FUNCTION("asinh",      1, INEXACT),
    FUNCTION("atan",       1, INEXACT),
    FUNCTION("atanh",      1, INEXACT),
    FUNCTION("bessel_i1e", 1, INEXACT),
    FUNCTION("conj",       1, INEXACT),
    FUNCTION("cosh",       1, INEXACT),
    FUNCTION("digamma",    1, FLOAT),
    FUNCTION("erf",        1, FLOAT),
    FUNCTION("erf_inv",    1, FLOAT),
    FUNCTION("erfc",       1, FLOAT),
    FUNCTION("lgamma",     1, FLOAT),
    FUNCTION("sinh",       1, INEXACT),
    FUNCTION("square",     1, NUMBER),
    FUNCTION("tan",        1, INEXACT),
    FUNCTION("mulhi",      2, INT),
    FUNCTION("next_after", 2, FLOAT),
    FUNCTION("polygamma",  2, FLOAT),
    FUNCTION("zeta",       2, FLOAT),
    TEST("is_inf"),
    TEST("is_neg_inf"),
    TEST("is_pos_inf"),

    BROADCASTING("add",                    ANY,   FOLD_ADD),
    BROADCASTING("and",                    BITS,  FOLD_AND),
    BROADCASTING("atan2",                  ANY,   FOLD_NONE),
    BROADCASTING("divide",                 ANY,   FOLD_DIV),
    BROADCASTING("maximum",                ANY,   FOLD_MAX),
    BROADCASTING("minimum",                ANY,   FOLD_MIN),
    BROADCASTING("multiply",               ANY,   FOLD_MUL),
    BROADCASTING("next_after",             ANY,   FOLD_NONE),
    BROADCASTING("or",                     BITS,  FOLD_OR),
    BROADCASTING("polygamma",              ANY,   FOLD_NONE),
    BROADCASTING("power",                  ANY,   FOLD_POW),
    BROADCASTING("remainder",              ANY,   FOLD_REM),
    BROADCASTING("shift_left",             ANY,   FOLD_NONE),
    BROADCASTING("shift_right_arithmetic", ANY,   FOLD_NONE),
    BROADCASTING("shift_right_logical",    ANY,   FOLD_NONE),
    BROADCASTING("subtract",               ANY,   FOLD_SUB),
    BROADCASTING("xor",                    BITS,  FOLD_XOR),
    BROADCASTING("zeta",                   FLOAT, FOLD_NONE),
    EACH("broadcast_compare", 2, ANY,         chlo_broadcasting,      NULL, .dtype = DTYPE_I1),
    EACH("broadcast_complex", 2, CLASS_FLOAT, chlo_broadcast_complex, NULL,),
    EACH("broadcast_select",  3, CLASS_BOOL,  chlo_broadcast_select,  NULL,),

    OP("constant",      0, 0,    1,    ANY, hlo_constant,       NULL, .flags = OP_CONSTANT),
    OP("constant_like", 1, 1,    1,    ANY, chlo_constant_like, NULL, .flags = OP_TOTAL),
    OP("ragged_dot",    3, 3,    1,    ANY, chlo_ragged_dot,    NULL, .flags = OP_MULTIPLIES),
    OP("scan",          0, MANY, MANY, ANY, chlo_scan,          NULL, .ties = TIES_FIXED),
    OP("top_k",         1, 1,    2,    ANY, chlo_top_k,         NULL,),
    {NULL},
};
// clang-format on

static const OpTable tables[] = {
    {"stablehlo", stablehlo_rules, TIES_NONE}, {"chlo", chlo_rules, TIES_NONE}, {NULL}};

const Dialect stablehlo_dialect = {
    .tables = tables,
    .written_types_bind = true,
    .accepts_dtype = dtypes_agree,
    .verdict_by_types = verdict_by_types,
    .refine_call = recognise_floor_division,
    .size_ops = &stablehlo_size_ops,
};
