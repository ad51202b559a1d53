// The pretty forms of Triton's dialects. An op that writes `-> types` in full reads well enough
// without a row, so the GPU dialects have rows only for the commonest ops and for the odd ones.
#include "formats/mlir/syntax.h"

#include "dialects/triton/triton.h"
#include "ir/parameters.h"

// `cacheModifier = ca` and `evictionPolicy = evict_last`, in either order.
#define CACHING                                                                                    \
    "(? cacheModifier = $cache ?) (? evictionPolicy = $evict ?) (? cacheModifier = $cache ?) "     \
    "ATTRS"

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

// A token's type is not written, and its name changed with the dialect's. A use will say it.
static void parse_token(MlirParser *parser) {
    mlir_add_result(parser, NULL);
}

// A dependence in brackets gives the op a token, after its first result.
static void parse_tmem_load(MlirParser *parser) {
    bool has_token = mlir_accept(parser, "[");
    mlir_format(parser, has_token ? "%* ] ATTRS : TYPE -> RESULT IS:!ttg.async.token"
                                  : "ATTRS : TYPE -> RESULT");
    mlir_format(parser, "(? , RESULT ?)");
}

static void parse_tmem_store(MlirParser *parser) {
    mlir_format(parser, mlir_accept(parser, "[")
                            ? "%* ] , % ATTRS : OPERAND -> TYPE IS:!ttg.async.token"
                            : ", % ATTRS : OPERAND -> TYPE");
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
    {"convert_layout",           "% ATTRS : OPERAND -> RESULT"},
    {"local_alloc",              "%* ATTRS : SIGNATURE"},
    {"local_load",               "% (? token % ?) ATTRS : TYPE -> RESULT"},
    {"local_store",              "% , % ATTRS : OPERAND -> TYPE:!ttg.memdesc"},
    {"async_copy_global_to_local", "% , % (? mask % ?) (? other % ?) " CACHING 
                                 " : TYPE -> TYPE:!ttg.memdesc",
                                 parse_token},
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
    {"warp_group_dot_wait", "%* ATTRS : PAIRS"},
    {"tmem_load",           "%", parse_tmem_load},
    {"tmem_store",          "% , %", parse_tmem_store},
    {0},
};

static const OpSyntax gpu_ops[] = {
    {"block_dim block_id grid_dim thread_id", "$dimension ATTRS IS:index"},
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
