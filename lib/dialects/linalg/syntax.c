// The pretty forms of the linalg dialect. A named op gets no region for the body that it implies.
#include "dialects/mlir/syntax.h"

#include "dialects/linalg/linalg.h"

// `ins(...) outs(...)`. Returns where the destinations start.
static int parse_operands(MlirParser *parser) {
    mlir_format(parser, "(? < ATTRS > ?) ATTRS");
    int64_t inputs = parse_counting(parser, "(? ins ( %* (? : OPERANDS ?) ) ?)");
    int64_t outputs = parse_counting(parser, "(? outs ( %* (? : OPERANDS ?) ) ?)");
    set_segments(parser, (int64_t[]){inputs, outputs}, 2);
    return (int)inputs;
}

static void parse_named(MlirParser *parser) {
    mlir_format(parser, "(? kind = $kind ?) (? indexing_maps = $indexing_maps ?)");
    parse_operands(parser);
    mlir_format(parser, "(? -> RESULTS ?)");
}

// Its attributes may be an alias of a dictionary.
static void parse_generic(MlirParser *parser) {
    if (mlir_peek(parser) == '#') {
        Attr trait = mlir_attribute(parser);
        for (int i = 0; trait.kind == ATTR_DICT && i < trait.count; i++)
            mlir_set_attr(parser, arena_str(mlir_graph(parser)->arena, trait.items[i].name).data,
                          trait.items[i]);
    }
    mlir_format(parser, "ATTRS");
    parse_operands(parser);
    mlir_format(parser, "(? attrs = ATTRS ?) REGION (? -> RESULTS ?)");
}

// No result's type is written: each destination that is a tensor gives one.
static void parse_implied_results(MlirParser *parser) {
    for (int i = parse_operands(parser); i < mlir_operand_count(parser); i++) {
        const Type *type = mlir_operand_type(parser, i);
        if (type && !type_is_memref(type))
            mlir_add_result(parser, type);
    }
    mlir_format(parser, "(? dimensions = $dimensions ?) (? permutation = $permutation ?) ATTRS");
}

// `{ arith.addf }` before the operands, or `(%a: f32, %b: f32) { ... }` after them.
static void parse_with_body(MlirParser *parser) {
    bool is_short = mlir_accept(parser, "{");
    if (is_short) {
        mlir_set_attr(parser, "payload", attr_of_string(mlir_word(parser)));
        mlir_format(parser, "ATTRS }");
    }
    parse_implied_results(parser);
    if (!is_short)
        mlir_format(parser, "( ARGUMENTS ) REGION");
}

// The destination is written last, and is the second operand.
static void parse_tiles(MlirParser *parser, bool may_pad) {
    int64_t paddings = parse_counting(parser, "(? padding_value ( % : TYPE ) ?)");
    mlir_format(parser, "(? outer_dims_perm = $outer_dims_perm ?) inner_dims_pos = $inner_dims_pos "
                        "inner_tiles =");
    int64_t tiles = parse_mixed_list(parser, "static_inner_tiles");
    if (may_pad)
        set_segments(parser, (int64_t[]){1, 1, paddings, tiles}, 4);
    mlir_format(parser, "into %");
    for (int64_t i = 0; i < paddings + tiles; i++)
        mlir_move_operand_last(parser, 1);
    mlir_format(parser, "ATTRS : OPERAND:0 -> OPERAND:1");
    if (!type_is_memref(mlir_operand_type(parser, 1)))
        mlir_format(parser, "LIKE:1");
}

static void parse_pack(MlirParser *parser) {
    parse_tiles(parser, true);
}

static void parse_unpack(MlirParser *parser) {
    parse_tiles(parser, false);
}

#define ONE_TO_ONE " ins ( % : OPERAND ) outs ( % : OPERAND ) (? -> RESULT ?)"

// clang-format off
static const OpSyntax ops[] = {
    {"broadcast transpose", NULL, parse_implied_results},
    {"generic",             NULL, parse_generic},
    {"index",               "$dim ATTRS : RESULT"},
    {"map reduce",          NULL, parse_with_body},
    {"pack",                "%", parse_pack},
    {"softmax",             "ATTRS dimension ( $dimension )" ONE_TO_ONE},
    {"unpack",              "%", parse_unpack},
    {"winograd_filter_transform winograd_input_transform winograd_output_transform",
                            "ATTRS (? fmr ( $fmr ) ?) (? m ( $m ) r ( $r ) ?)" ONE_TO_ONE},
    {"yield",               RETURNED},
    {"*",                   NULL, parse_named},
    {0},
};

static const OpSyntax tensor_ops[] = {
    {"pack",   "%", parse_pack},
    {"unpack", "%", parse_unpack},
    {0},
};
// clang-format on

const MlirSyntax linalg_syntax = {"linalg", ops};
const MlirSyntax tensor_pack_syntax = {"tensor", tensor_ops};
