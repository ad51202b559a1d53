// The pretty forms of the bufferization dialect. Up to MLIR 19 a conversion writes only the
// memref's type, and later both.
#include "dialects/mlir/syntax.h"
#include "dialects/bufferization/bufferization.h"

#define ACCESS "(? restrict $restrict! ?) (? writable $writable! ?)"

static void parse_alloc_tensor(MlirParser *parser) {
    int64_t segments[3];
    segments[0] = parse_counting(parser, "( %* )");
    segments[1] = parse_counting(parser, "(? copy ( % ) ?)");
    segments[2] = parse_counting(parser, "(? size_hint = % ?)");
    set_segments(parser, segments, COUNT_OF(segments));
    mlir_format(parser, "ATTRS : RESULT");
}

static void parse_tensor_result(MlirParser *parser) {
    const Type *memref = mlir_operand_type(parser, 0);
    if (mlir_accept(parser, "to"))
        mlir_format(parser, "RESULT");
    else
        mlir_add_result(parser,
                        type_tensor(mlir_graph(parser)->types, memref->dtype, memref->shape));
}

static void parse_buffer_result(MlirParser *parser) {
    mlir_format(parser, mlir_type_is_before(parser, "to") ? "OPERAND to RESULT" : "RESULT");
}

// A result says whether each retained buffer is still owned.
static void parse_dealloc(MlirParser *parser) {
    int64_t freed = parse_counting(parser, "(? ( %* : OPERANDS ) if ( %* ) UNTYPED ?)") / 2;
    int64_t retained = parse_counting(parser, "(? retain ( %* : OPERANDS ) ?) ATTRS");
    set_segments(parser, (int64_t[]){freed, freed, retained}, 3);
    for (int64_t i = 0; i < retained; i++)
        mlir_format(parser, "IS:i1");
}

// clang-format off
static const OpSyntax ops[] = {
    {"alloc_tensor",               NULL, parse_alloc_tensor},
    {"clone",                      "% ATTRS : OPERAND to RESULT"},
    {"dealloc",                    NULL, parse_dealloc},
    {"dealloc_tensor",             "% ATTRS : OPERAND"},
    {"materialize_in_destination", "% in " ACCESS " % ATTRS : SIGNATURE"},
    {"to_buffer to_memref",        "% (? read_only $read_only! ?) ATTRS :", parse_buffer_result},
    {"to_tensor",                  "% " ACCESS " ATTRS : OPERAND", parse_tensor_result},
    {0},
};
// clang-format on

const MlirSyntax bufferization_syntax = {"bufferization", ops};
