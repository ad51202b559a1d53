// The pretty forms of the affine dialect.
#include "dialects/mlir/syntax.h"

#include "dialects/affine/affine.h"
#include "formats/mlir/affine.h"

// The operands of a map: its dimensions, then its symbols.
#define APPLIED "( %* ) (? [ %* ] ?)"

// A number, a value, or a map with its operands. Returns how many operands it has.
static int64_t parse_bound(MlirParser *parser, const char *name) {
    int before = mlir_operand_count(parser);
    if (!mlir_accept(parser, "max"))
        mlir_accept(parser, "min");
    if (mlir_peek(parser) == '#' || mlir_peek(parser) == 'a') {
        mlir_set_attr(parser, name, mlir_attribute(parser));
        mlir_format(parser, APPLIED);
    } else {
        mlir_set_attr(parser, name, mlir_affine_bound(parser));
    }
    return mlir_operand_count(parser) - before;
}

static void parse_for(MlirParser *parser) {
    int64_t segments[3];
    mlir_index_arguments(parser);
    mlir_expect(parser, "=");
    segments[0] = parse_bound(parser, "lowerBoundMap");
    mlir_expect(parser, "to");
    segments[1] = parse_bound(parser, "upperBoundMap");
    mlir_set_attr(parser, "step",
                  attr_of_int(mlir_accept(parser, "step") ? mlir_integer(parser) : 1));
    segments[2] = parse_counting(parser, "(? iter_args ( BINDINGS ) -> RESULTS ?)");
    set_segments(parser, segments, COUNT_OF(segments));
    mlir_format(parser, "REGION ENDS:affine.yield ATTRS");
}

// `(0, max(%a, 2))`: a map of all the expressions, and how many of them each loop has.
static void parse_bounds(MlirParser *parser, const char *map_name, const char *groups_name) {
    Attr groups;
    mlir_set_attr(parser, map_name, mlir_affine_map_of_values(parser, &groups));
    mlir_set_attr(parser, groups_name, groups);
}

static void parse_parallel(MlirParser *parser) {
    int count = mlir_index_arguments(parser);
    mlir_format(parser, ") =");
    parse_bounds(parser, "lowerBoundsMap", "lowerBoundsGroups");
    mlir_expect(parser, "to");
    parse_bounds(parser, "upperBoundsMap", "upperBoundsGroups");
    if (mlir_accept(parser, "step"))
        parse_mixed_list(parser, "steps");
    else
        set_repeated(parser, "steps", 1, count);
    if (mlir_accept(parser, "reduce")) {
        mlir_expect(parser, "(");
        do {
            mlir_attribute(parser);
        } while (mlir_accept(parser, ","));
        mlir_expect(parser, ")");
    }
    mlir_format(parser, "(? -> RESULTS ?) REGION ENDS:affine.yield ATTRS");
}

static void parse_else(MlirParser *parser) {
    mlir_format(parser,
                mlir_accept(parser, "else") ? "REGION ENDS:affine.yield ATTRS" : "NO_REGION ATTRS");
}

// `[%i + 1, symbol(%n)] : type`, after the memref, which is the last operand so far.
static void parse_position(MlirParser *parser) {
    bool is_store = mlir_operand_count(parser) == 2;
    mlir_set_attr(parser, "map", mlir_affine_map_of_values(parser, NULL));
    mlir_format(parser, is_store ? "ATTRS : OPERAND:1" : "ATTRS : OPERAND");
}

static void parse_load(MlirParser *parser) {
    parse_position(parser);
    mlir_format(parser, "ELEMENT:0");
}

static void parse_vector_access(MlirParser *parser) {
    bool is_store = mlir_operand_count(parser) == 2;
    parse_position(parser);
    mlir_format(parser, is_store ? ", OPERAND:0" : ", RESULT");
}

static void parse_delinearize(MlirParser *parser) {
    parse_mixed_list(parser, "static_basis");
    mlir_format(parser, "ATTRS : RESULTS");
}

static void parse_linearize(MlirParser *parser) {
    int64_t indices = mlir_operand_count(parser);
    set_segments(parser, (int64_t[]){indices, parse_mixed_list(parser, "static_basis")}, 2);
    mlir_format(parser, "ATTRS : RESULT");
}

// clang-format off
static const OpSyntax ops[] = {
    {"apply max min",     "$map " APPLIED " ATTRS IS:index"},
    {"delinearize_index", "% into", parse_delinearize},
    {"for",               NULL, parse_for},
    {"if",                "$condition " APPLIED " (? -> RESULTS ?) REGION ENDS:affine.yield", parse_else},
    {"linearize_index",   "(? disjoint $disjoint! ?) [ %* ] by", parse_linearize},
    {"load",              "%", parse_load},
    {"parallel",          "(", parse_parallel},
    {"store",             "% , %", parse_position},
    {"vector_load",       "%", parse_vector_access},
    {"vector_store",      "% , %", parse_vector_access},
    {"yield",             RETURNED},
    {0},
};
// clang-format on

const MlirSyntax affine_syntax = {"affine", ops};
