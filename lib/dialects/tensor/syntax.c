// The pretty forms of the tensor dialect.
#include "dialects/mlir/syntax.h"
#include "dialects/tensor/tensor.h"

void parse_slice(MlirParser *parser) {
    static const char *const lists[] = {"static_offsets", "static_sizes", "static_strides"};
    int64_t segments[5] = {1, 1};
    size_t tensors = (size_t)mlir_operand_count(parser);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        segments[tensors + i] = parse_mixed_list(parser, lists[i]);
    set_segments(parser, segments, tensors + COUNT_OF(lists));
    mlir_format(parser,
                tensors == 1 ? "ATTRS : OPERAND to RESULT" : "ATTRS : OPERAND into OPERAND");
}

static void parse_insert_slice(MlirParser *parser) {
    parse_slice(parser);
    mlir_format(parser, "LIKE:1");
}

void parse_expand_shape(MlirParser *parser) {
    if (mlir_accept(parser, "output_shape"))
        parse_mixed_list(parser, "static_output_shape");
    mlir_format(parser, "ATTRS : OPERAND into RESULT");
}

static void parse_pad(MlirParser *parser) {
    int64_t low = parse_mixed_list(parser, "static_low");
    mlir_expect(parser, "high");
    set_segments(parser, (int64_t[]){1, low, parse_mixed_list(parser, "static_high")}, 3);
    mlir_format(parser, "REGION ATTRS : OPERAND to RESULT");
}

// clang-format off
static const OpSyntax tensor_ops[] = {
    {"bitcast cast",   "% ATTRS : OPERAND to RESULT"},
    {"collapse_shape", "% $reassociation ATTRS : OPERAND into RESULT"},
    {"concat",         "dim ( $dim ) %* ATTRS : SIGNATURE"},
    {"dim",            "ATTRS % , % : OPERAND IS:index"},
    {"empty",          "( %* ) ATTRS : RESULT"},
    {"expand_shape",   "% $reassociation", parse_expand_shape},
    {"extract",        "% [ %* ] ATTRS : OPERAND ELEMENT:0"},
    {"extract_slice",  "%", parse_slice},
    {"from_elements",  "%* ATTRS : RESULT"},
    {"gather",         "% [ % ] gather_dims ( $gather_dims ) (? unique $unique! ?) ATTRS : SIGNATURE"},
    {"generate",       "%* REGION ENDS:tensor.yield ATTRS : RESULT"},
    {"insert",         "% into % [ %* ] ATTRS : OPERAND:1 LIKE:1"},
    {"insert_slice",   "% into %", parse_insert_slice},
    {"parallel_insert_slice", "% into %", parse_slice},
    {"pad",            "% (? nofold $nofold! ?) low", parse_pad},
    {"rank",           "% ATTRS : OPERAND IS:index"},
    {"reshape",        "% ( % ) ATTRS : SIGNATURE"},
    {"scatter",        "% into % [ % ] scatter_dims ( $scatter_dims ) (? unique $unique! ?) "
                       "ATTRS : SIGNATURE"},
    {"splat",          "% (? [ %* ] ?) ATTRS : RESULT"},
    {"yield",          RETURNED},
    {0},
};
// clang-format on

const MlirSyntax tensor_syntax = {"tensor", tensor_ops};
