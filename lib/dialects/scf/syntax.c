// The pretty forms of the scf dialect.
#include "dialects/mlir/syntax.h"
#include "dialects/scf/scf.h"

static void parse_else(MlirParser *parser) {
    mlir_format(parser,
                mlir_accept(parser, "else") ? "REGION ENDS:scf.yield ATTRS" : "NO_REGION ATTRS");
}

// `%i, %j) in (%n, 4)`, or `%i) = (0) to (%n) step (2)`.
static void parse_forall(MlirParser *parser) {
    int count = mlir_index_arguments(parser);
    int64_t segments[4] = {0};
    mlir_expect(parser, ")");
    if (mlir_accept(parser, "in")) {
        set_repeated(parser, "staticLowerBound", 0, count);
        segments[1] = parse_mixed_list(parser, "staticUpperBound");
        set_repeated(parser, "staticStep", 1, count);
    } else {
        mlir_expect(parser, "=");
        segments[0] = parse_mixed_list(parser, "staticLowerBound");
        mlir_expect(parser, "to");
        segments[1] = parse_mixed_list(parser, "staticUpperBound");
        mlir_expect(parser, "step");
        segments[2] = parse_mixed_list(parser, "staticStep");
    }
    segments[3] = parse_counting(parser, "(? shared_outs ( BINDINGS ) ?) (? -> RESULTS ?)");
    set_segments(parser, segments, COUNT_OF(segments));
    mlir_format(parser, "REGION ENDS:scf.forall.in_parallel ATTRS");
}

static void parse_parallel(MlirParser *parser) {
    int64_t count = mlir_index_arguments(parser);
    mlir_format(parser, ") = ( %* ) to ( %* ) step ( %* )");
    int64_t reductions = parse_counting(parser, "(? init ( %* ) ?)");
    set_segments(parser, (int64_t[]){count, count, count, reductions}, 4);
    mlir_format(parser, "(? -> RESULTS ?) REGION ENDS:scf.reduce ATTRS");
}

// A region for each operand. Older text has one operand, and its type before the region.
static void parse_reduce(MlirParser *parser) {
    mlir_format(parser, "(? ( %* (? : OPERANDS ?) ) ?) (? : OPERANDS ?)");
    for (int i = 0; i < mlir_operand_count(parser); i++)
        mlir_format(parser, i ? ", REGION" : "REGION");
    mlir_format(parser, "ATTRS");
}

// The default is written last, and is the op's first region.
static void parse_cases(MlirParser *parser) {
    Array(int64_t) cases = {0};
    while (mlir_accept(parser, "case")) {
        array_push(mlir_graph(parser)->arena, &cases, mlir_integer(parser));
        mlir_format(parser, "REGION ENDS:scf.yield");
    }
    mlir_set_attr(parser, "cases", mlir_ints(parser, cases.items, cases.count));
    mlir_format(parser, "default REGION ENDS:scf.yield");
    mlir_move_last_region_first(parser);
}

// clang-format off
static const OpSyntax ops[] = {
    {"condition",          "( % ) UNTYPED " RETURNED, .flags = SYNTAX_TERMINATOR},
    {"execute_region",     "(? -> RESULTS ?) (? no_inline $no_inline! ?) REGION ATTRS"},
    {"for",                "(? unsigned $unsignedCmp! ?) BINDINGS to % step % "
                           "(? iter_args ( BINDINGS ) -> RESULTS ?) (? : TYPE ?) "
                           "REGION ENDS:scf.yield ATTRS"},
    {"forall",             "(", parse_forall},
    {"forall.in_parallel", "REGION ATTRS"},
    {"if",                 "% (? -> RESULTS ?) REGION ENDS:scf.yield", parse_else},
    {"index_switch",       "% ATTRS (? -> RESULTS ?)", parse_cases},
    {"parallel",           "(", parse_parallel},
    {"reduce",             NULL, parse_reduce},
    {"while",              "(? ( BINDINGS ) ?) : SIGNATURE REGION do REGION (? attributes ATTRS ?)"},
    {"yield reduce.return", RETURNED},
    {0},
};
// clang-format on

const MlirSyntax scf_syntax = {"scf", ops};
