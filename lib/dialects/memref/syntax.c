// The pretty forms of the memref dialect.
#include "dialects/mlir/syntax.h"
#include "dialects/memref/memref.h"
#include "formats/mlir/affine.h"

static void parse_alloc(MlirParser *parser) {
    int64_t sizes = parse_counting(parser, "( %* )");
    set_segments(parser, (int64_t[]){sizes, parse_counting(parser, "(? [ %* ] ?)")}, 2);
    mlir_format(parser, "ATTRS : RESULT");
}

// It has had a result since MLIR 21.
static void parse_aligned_result(MlirParser *parser) {
    if (mlir_named_results(parser))
        mlir_format(parser, "LIKE:0");
}

static void parse_reinterpret_cast(MlirParser *parser) {
    int64_t offsets = parse_mixed_list(parser, "static_offsets");
    mlir_format(parser, ", sizes :");
    int64_t sizes = parse_mixed_list(parser, "static_sizes");
    mlir_format(parser, ", strides :");
    int64_t strides = parse_mixed_list(parser, "static_strides");
    set_segments(parser, (int64_t[]){1, offsets, sizes, strides}, 4);
    mlir_format(parser, "ATTRS : OPERAND to RESULT");
}

static void parse_transpose(MlirParser *parser) {
    mlir_set_attr(parser, "permutation", mlir_bare_affine_map(parser));
    mlir_format(parser, "ATTRS : OPERAND to RESULT");
}

// `"private" constant @name : type = dense<...>`, where the elements have the memref's shape.
static void parse_global(MlirParser *parser) {
    if (mlir_peek(parser) == '"')
        mlir_format(parser, "$sym_visibility");
    mlir_format(parser, "(? constant $constant! ?) $sym_name :");
    const Type *type = mlir_type(parser);
    mlir_set_attr(parser, "type", (Attr){.kind = ATTR_TYPE, .type = type});
    if (mlir_accept(parser, "=")) {
        const Type *tensor = type_tensor(mlir_graph(parser)->types, type->dtype, type->shape);
        mlir_set_attr(parser, "initial_value",
                      mlir_accept(parser, "uninitialized") ? attr_of_int(1)
                                                           : mlir_elements(parser, tensor));
    }
    mlir_format(parser, "ATTRS");
}

// clang-format off
static const OpSyntax ops[] = {
    {"alloc alloca",           NULL, parse_alloc},
    {"alloca_scope",           "(? -> RESULTS ?) REGION ENDS:memref.alloca_scope.return ATTRS"},
    {"alloca_scope.return atomic_yield", RETURNED, .flags = SYNTAX_TERMINATOR},
    {"assume_alignment",       "% , $alignment ATTRS : OPERAND", parse_aligned_result},
    {"atomic_rmw",             "$kind % , % [ %* ] ATTRS : ( OPERAND , OPERAND ) -> RESULT"},
    {"cast memory_space_cast", "% ATTRS : OPERAND to RESULT"},
    {"collapse_shape",         "% $reassociation ATTRS : OPERAND into RESULT"},
    {"copy",                   "% , % ATTRS : OPERAND to OPERAND"},
    {"dealloc",                "% ATTRS : OPERAND"},
    {"dim",                    "ATTRS % , % : OPERAND IS:index"},
    {"expand_shape",           "% $reassociation", parse_expand_shape},
    {"extract_aligned_pointer_as_index extract_strided_metadata",
                               "% : OPERAND -> RESULTS ATTRS"},
    {"generic_atomic_rmw",     "% [ %* ] : OPERAND ELEMENT:0 REGION ATTRS"},
    {"get_global",             "$name : RESULT ATTRS"},
    {"global",                 NULL, parse_global},
    {"load",                   "% [ %* ] ATTRS : OPERAND ELEMENT:0"},
    {"rank",                   "% ATTRS : OPERAND IS:index"},
    {"realloc",                "% (? ( % ) ?) ATTRS : OPERAND to RESULT"},
    {"reinterpret_cast",       "% to offset :", parse_reinterpret_cast},
    {"reshape",                "% ( % ) ATTRS : SIGNATURE"},
    {"store",                  "% , % [ %* ] ATTRS : OPERAND:1"},
    {"subview",                "%", parse_slice},
    {"transpose",              "%", parse_transpose},
    {"view",                   "% [ % ] [ %* ] ATTRS : OPERAND to RESULT"},
    {0},
};
// clang-format on

const MlirSyntax memref_syntax = {"memref", ops};
