// The pretty forms of Triton's dialects. An op that writes `-> types` in full reads well enough
// without a row, so the GPU dialects have rows only for the commonest ops and for the odd ones.
#include "dialects/mlir/syntax.h"

#include "dialects/triton/triton.h"
#include "ir/parameters.h"

// `cacheModifier = ca` and `evictionPolicy = evict_last`, in either order.
#define CACHING                                                                                    \
    "(? cacheModifier = $cache ?) (? evictionPolicy = $evict ?) (? cacheModifier = $cache ?) "     \
    "ATTRS"

#define MEMDESC "TYPE:!ttg.memdesc"
#define TOKEN "IS:!ttg.async.token"

// The result is what the written type points to.
static void parse_load(MlirParser *parser) {
    TypeTable *types = mlir_graph(parser)->types;
    if (mlir_accept(parser, "!tt.ptr")) {
        mlir_format(parser, "< RESULT (? , $addressSpace ?) >");
        return;
    }
    mlir_format(parser, "OPERAND");
    const Type *pointers = mlir_operand_type(parser, 0);
    Type loaded = *pointers;
    const Type *pointer = dtype_info(types, pointers->dtype)->type;
    const Type *element = type_held(pointer, "element");
    loaded.dtype = element ? dtype_of_element(types, element) : DTYPE_UNKNOWN;
    mlir_add_result(parser, type_is_named(pointer, "tt.ptr") ? type_intern(types, &loaded) : NULL);
}

static void parse_split(MlirParser *parser) {
    mlir_add_result(parser, mlir_result_type(parser, 0));
}

static void parse_async_copy(MlirParser *parser) {
    int64_t counts[] = {1, 1, 0, 0};
    counts[2] = parse_counting(parser, "(? mask % ?)");
    counts[3] = parse_counting(parser, "(? other % ?)");
    set_segments(parser, counts, COUNT_OF(counts));
    mlir_format(parser, CACHING " : OPERAND -> " MEMDESC " " TOKEN);
}

// Each factor may be followed by its scale. The generic form has the scales last.
static void parse_dot_scaled(MlirParser *parser) {
    int64_t counts[] = {1, 1, 1, 0, 0};
    for (int factor = 0; factor < 2; factor++) {
        mlir_format(parser, "%");
        counts[3 + factor] = mlir_accept(parser, "scale");
        mlir_format(parser, counts[3 + factor] ? "% ," : ",");
    }
    mlir_format(parser, "%");
    for (int factor = 0; factor < 2; factor++)
        if (counts[3 + factor])
            mlir_move_operand_last(parser, 1 + factor);
    mlir_set_attr(parser, "operandSegmentSizes", mlir_ints(parser, counts, COUNT_OF(counts)));
    mlir_format(parser, "lhs = $a_elem_type rhs = $b_elem_type ATTRS "
                        ": OPERAND:0 (? , TYPE ?) * OPERAND:1 (? , TYPE ?) -> RESULT");
}

// After the default region: `partition0(%a: type) num_warps(4) {...} partition1(...`. They become
// the op's further regions, which the generic form wraps in an op of their own.
static void parse_partitions(MlirParser *parser) {
    Array(int64_t) warps = {0};
    while (mlir_peek(parser) == 'p') {
        mlir_word(parser);
        mlir_format(parser, "( ARGUMENTS ) num_warps (");
        array_push(mlir_graph(parser)->arena, &warps, mlir_integer(parser));
        mlir_format(parser, ") REGION");
    }
    mlir_set_attr(parser, "partitionNumWarps", mlir_ints(parser, warps.items, warps.count));
    mlir_format(parser, ": SIGNATURE");
}

// `[%dependence]` or `[]` after a memdesc of tensor memory gives the op a token as a result.
static bool accept_dependence(MlirParser *parser) {
    bool has_token = mlir_accept(parser, "[");
    mlir_format(parser, has_token ? "%* ]" : "");
    return has_token;
}

static void parse_tmem_load(MlirParser *parser) {
    bool has_token = accept_dependence(parser);
    mlir_format(parser, "ATTRS : " MEMDESC " -> RESULT");
    mlir_format(parser, has_token ? TOKEN " (? , RESULT ?)" : "(? , RESULT ?)");
}

static void parse_tmem_store(MlirParser *parser) {
    bool has_token = accept_dependence(parser);
    mlir_format(parser, ", % ATTRS : OPERAND -> " MEMDESC);
    mlir_format(parser, has_token ? TOKEN : "");
}

// The types of operands, where no rule needs them and no result follows from them.
static void skip_types(MlirParser *parser) {
    do {
        mlir_format(parser, MEMDESC);
    } while (mlir_accept(parser, ",") || mlir_accept(parser, "->"));
}

static void skip_types_to_token(MlirParser *parser) {
    skip_types(parser);
    mlir_format(parser, TOKEN);
}

// After the accumulator: further operands, and then barriers, each with a predicate in brackets.
static void parse_tc_gen5_mma(MlirParser *parser) {
    bool has_token = accept_dependence(parser);
    mlir_format(parser, ", %* (? lhs = $a_type rhs = $b_type ?) (? , % ?)");
    while (mlir_accept(parser, "["))
        mlir_format(parser, "% ] (? , % ?)");
    mlir_format(parser, "ATTRS :");
    (has_token ? skip_types_to_token : skip_types)(parser);
}

static void parse_barrier(MlirParser *parser) {
    do {
        mlir_word(parser);
    } while (mlir_accept(parser, "|"));
    mlir_format(parser, "ATTRS");
}

// clang-format off
static const OpSyntax tt_ops[] = {
    {"func", .flags = SYNTAX_FUNCTION},
    {"return reduce.return scan.return map_elementwise.return", "ATTRS %* ATTRS (? : OPERANDS ?)"},
    {"call",                   "$callee ( %* ) ATTRS : SIGNATURE"},
    {"bitcast broadcast expand_dims int_to_ptr ptr_to_int splat trans histogram",
                               "%* ATTRS : OPERAND -> RESULT"},
    {"cat join",               "% , % ATTRS : ALL -> RESULT"},
    {"split",                  "% ATTRS : OPERAND -> RESULT", parse_split},
    {"unsplat",                "% ATTRS : OPERAND ELEMENT:0"},
    {"fp_to_fp",               "% ATTRS (? , rounding = $rounding ?) ATTRS : OPERAND -> RESULT"},
    {"reshape",                "% (? allow_reorder $allow_reorder! ?) "
                               "(? efficient_layout $efficient_layout! ?) ATTRS : OPERAND -> RESULT"},
    {"clampf",                 "%* , propagateNan = $propagateNan ATTRS : SAME"},
    {"mulhiui precise_divf precise_sqrt", "%* ATTRS : SAME"},
    {"addptr",                 "% , % ATTRS : OPERAND LIKE:0 , OPERAND"},
    {"load",                   "%* (? , ?) " CACHING " :", parse_load},
    {"store",                  "%* " CACHING " : TYPE:!tt.ptr"},
    {"atomic_rmw",             "$atomic_rmw_op , $sem , $scope , %* ATTRS : SIGNATURE"},
    {"atomic_cas",             "$sem , $scope , %* ATTRS : SIGNATURE"},
    {"get_num_programs get_program_id", "(? $axis ?) ATTRS : RESULT"},
    {"dot",                    "%* (? , inputPrecision = $inputPrecision ?) ATTRS "
                               ": OPERAND * OPERAND -> RESULT"},
    {"dot_scaled",             NULL, parse_dot_scaled},
    {"extern_elementwise",     "%* ATTRS : SIGNATURE"},
    {"gather",                 "% [ % ] ATTRS : SIGNATURE"},
    {"make_range",             "ATTRS : RESULT"},
    {"make_tensor_ptr",        "% , [ %* ] , [ %* ] , [ %* ] ATTRS : RESULT:!tt.ptr"},
    {"advance",                "% , [ %* ] ATTRS : RESULT:!tt.ptr"},
    {"make_tensor_descriptor", "% , [ %* ] , [ %* ] ATTRS "
                               ": TYPE:!tt.ptr , RESULT:!tt.tensordesc"},
    {"descriptor_load experimental_descriptor_load", "% [ %* ] " CACHING " : TYPE -> RESULT"},
    {0},
};

static const OpSyntax ttg_ops[] = {
    {"convert_layout fp4_to_fp", "% ATTRS : OPERAND -> RESULT"},
    {"local_alloc",              "%* ATTRS : SIGNATURE"},
    {"local_dealloc",            "% ATTRS : " MEMDESC},
    {"local_load",               "% (? token % ?) ATTRS : " MEMDESC " -> RESULT"},
    {"local_store",              "% , % ATTRS : OPERAND -> " MEMDESC},
    {"memdesc_index",            "% [ % ] ATTRS : " MEMDESC " -> RESULT:!ttg.memdesc"},
    {"memdesc_subslice",         "% $offsets ATTRS : " MEMDESC " -> RESULT:!ttg.memdesc"},
    {"async_copy_global_to_local", "% , %", parse_async_copy},
    {"async_commit_group async_wait", "(? tokens ?) %* ATTRS " TOKEN},
    {"warp_specialize",          "( %* ) (? attributes ATTRS ?) default REGION", parse_partitions},
    {"warp_yield",               "%* ATTRS (? : OPERANDS ?)", .flags = SYNTAX_TERMINATOR},
    {"warp_return",              "ATTRS", .flags = SYNTAX_TERMINATOR},
    {"warp_id",                  "ATTRS IS:i32"},
    {"barrier",                  NULL, parse_barrier},
    {0},
};

static const OpSyntax ttig_ops[] = {
    {"broadcast",           "% ATTRS : OPERAND -> RESULT"},
    {"sub_group_transpose", "% , % ATTRS : OPERAND:1 LIKE:1"},
    {0},
};

static const OpSyntax ttng_ops[] = {
    {"warp_group_dot",      "%* ATTRS : " MEMDESC " * " MEMDESC " -> RESULT"},
    {"warp_group_dot_wait", "%* ATTRS : PAIRS"},
    {"tmem_load",           "%", parse_tmem_load},
    {"tmem_store",          "% , %", parse_tmem_store},
    {"tc_gen5_mma tc_gen5_mma_scaled", "% , % , %", parse_tc_gen5_mma},
    {0},
};

// A buffer's mask, default and stride stay in their written order, which no rule depends on.
#define BUFFER_OPTIONS "(? , %* ?) (? cacheModifier = $cache ?) (? stride = % ?) ATTRS"

static const OpSyntax amdg_ops[] = {
    {"buffer_load",          "% [ % ] " BUFFER_OPTIONS " : RESULT"},
    {"buffer_store",         "% , % [ % ] " BUFFER_OPTIONS " : OPERAND"},
    {"buffer_atomic_rmw",    "$atomic_rmw_op , $sem , $scope , %* [ % ] " BUFFER_OPTIONS " : RESULT"},
    {"buffer_atomic_cas",    "$sem , $scope , %* [ % ] " BUFFER_OPTIONS " : RESULT"},
    {"buffer_load_to_local", "% [ % ] (? mask = % ?) (? other = % ?) (? stride = % ?) "
                             "(? cacheModifier = $cache ?) into % ATTRS "
                             ": TYPE:!tt.ptr [ OPERAND:1 ] (? TYPE ?) ->", skip_types_to_token},
    {"async_copy_local_to_global", "% , % (? mask % ?) " CACHING " :", skip_types_to_token},
    {"async_tdm_copy_global_to_local async_tdm_fused_copy_global_to_local "
     "async_tdm_copy_local_to_global async_tdm_gather async_tdm_scatter",
                             "%* (? [ %* ] ?) (? into ?) (? from ?) (? to ?) %* "
                             "(? , barrier = % ?) ATTRS :", skip_types_to_token},
    {"async_wait async_tdm_wait async_tdm_intrinsic_wait", "%* ATTRS " TOKEN},
    {"extract_slice",        "% $static_offsets ATTRS : OPERAND to RESULT"},
    {"in_thread_transpose",  "% ATTRS : OPERAND -> RESULT"},
    {0},
};

static const OpSyntax gpu_ops[] = {
    {"block_dim block_id grid_dim thread_id", "$dimension (? upper_bound $upper_bound ?) ATTRS IS:index"},
    {0},
};
// clang-format on

const MlirSyntax tt_syntax = {"tt", tt_ops};
const MlirSyntax ttg_syntax = {"ttg", ttg_ops};
const MlirSyntax triton_gpu_syntax = {"triton_gpu", ttg_ops};
const MlirSyntax ttig_syntax = {"ttig", ttig_ops};
const MlirSyntax triton_intel_gpu_syntax = {"triton_intel_gpu", ttig_ops};
const MlirSyntax ttng_syntax = {"ttng", ttng_ops};
const MlirSyntax triton_nvidia_gpu_syntax = {"triton_nvidia_gpu", ttng_ops};
const MlirSyntax gpu_syntax = {"gpu", gpu_ops};
const MlirSyntax amdg_syntax = {"amdg", amdg_ops};
