// The pretty forms of the stencil dialect. An index becomes a list of integers, and bounds a list
// of `[lo, hi]`, as a JSON graph writes them.
#include "formats/mlir/syntax.h"

#include "dialects/stencil/stencil.h"
#include "dialects/stencil/types.h"

typedef struct Index {
    int64_t at[MAX_RANK];
    int count;
} Index;

static void index_push(MlirParser *parser, Index *index, int64_t item) {
    if (index->count == MAX_RANK)
        mlir_fail(parser, "at most 64 axes");
    index->at[index->count++] = dim_of_int(item);
}

static Attr index_attr(MlirParser *parser, const Index *index) {
    return mlir_ints(parser, index->at, (size_t)index->count);
}

// `[1, 2]`, or `1, 2` in older text.
static Attr parse_index(MlirParser *parser) {
    Index index = {0};
    bool has_brackets = mlir_accept(parser, "[");
    for (bool more = mlir_peek(parser) != ']'; more; more = mlir_accept(parser, ","))
        index_push(parser, &index, mlir_integer(parser));
    if (has_brackets)
        mlir_expect(parser, "]");
    return index_attr(parser, &index);
}

// `[0, 0], [64, 64]`: the lower bounds, then the upper ones.
static Attr parse_bounds(MlirParser *parser) {
    Attr lo = parse_index(parser);
    if (!mlir_accept(parser, ":"))
        mlir_expect(parser, ",");
    Attr hi = parse_index(parser);
    // An end that has no partner is unknown, which is then the op's error.
    int rank = lo.count > hi.count ? lo.count : hi.count;
    Attr *pairs = arena_raw_array(mlir_graph(parser)->arena, Attr, rank);
    for (int axis = 0; axis < rank; axis++) {
        int64_t pair[] = {axis < lo.count ? lo.ints[axis] : DIM_UNKNOWN,
                          axis < hi.count ? hi.ints[axis] : DIM_UNKNOWN};
        pairs[axis] = mlir_ints(parser, pair, 2);
    }
    return (Attr){.kind = ATTR_LIST, .count = rank, .items = pairs};
}

// The attribute in full, or only its `<...>`.
static void parse_stripped(MlirParser *parser, const char *name, Attr (*parse)(MlirParser *)) {
    if (mlir_peek(parser) == '#') {
        mlir_set_attr(parser, name, mlir_attribute(parser));
        return;
    }
    bool has_angles = mlir_accept(parser, "<");
    mlir_set_attr(parser, name, parse(parser));
    if (has_angles)
        mlir_expect(parser, ">");
}

#define MORE_ATTRS "(? attributes ?) ATTRS"

// The result is an element of the type that is written.
static void parse_element_result(MlirParser *parser) {
    mlir_format(parser, MORE_ATTRS " : OPERAND");
    mlir_add_result(parser, grid_element(mlir_operand_type(parser, 0)));
}

static void parse_access(MlirParser *parser) {
    Index offset = {0}, mapping = {0};
    int axis = 0;
    for (bool more = mlir_peek(parser) != ']'; more; more = mlir_accept(parser, ","), axis++) {
        if (mlir_accept(parser, "_"))
            continue;
        index_push(parser, &offset, mlir_integer(parser));
        index_push(parser, &mapping, axis);
    }
    mlir_expect(parser, "]");
    mlir_set_attr(parser, "offset", index_attr(parser, &offset));
    mlir_set_attr(parser, "offset_mapping", index_attr(parser, &mapping));
    parse_element_result(parser);
}

static void parse_dyn_access(MlirParser *parser) {
    parse_stripped(parser, "lb", parse_index);
    mlir_expect(parser, ":");
    parse_stripped(parser, "ub", parse_index);
    parse_element_result(parser);
}

static void parse_apply(MlirParser *parser) {
    mlir_format(parser, "( BINDINGS )");
    int64_t sizes[] = {mlir_operand_count(parser), 0};
    if (mlir_accept(parser, "outs")) {
        mlir_expect(parser, "(");
        do {
            mlir_format(parser, "% : OPERAND");
            sizes[1]++;
        } while (mlir_accept(parser, ","));
        mlir_expect(parser, ")");
    }
    mlir_set_attr(parser, "operandSegmentSizes", mlir_ints(parser, sizes, 2));
    mlir_format(parser, "(? -> RESULTS ?) (? attributes ATTRS ?) REGION");
    if (mlir_accept(parser, "to"))
        parse_stripped(parser, "bounds", parse_bounds);
}

static void parse_combine(MlirParser *parser) {
    static const char *const lists[] = {
        "lower = ( %* : OPERANDS )",
        "upper = ( %* : OPERANDS )",
        "(? lowerext = %* : OPERANDS ?)",
        "(? upperext = %* : OPERANDS ?)",
    };
    int64_t sizes[COUNT_OF(lists)];
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        int before = mlir_operand_count(parser);
        mlir_format(parser, lists[i]);
        sizes[i] = mlir_operand_count(parser) - before;
    }
    mlir_set_attr(parser, "operandSegmentSizes", mlir_ints(parser, sizes, COUNT_OF(sizes)));
    mlir_format(parser, MORE_ATTRS " : RESULTS");
}

static void parse_position(MlirParser *parser) {
    mlir_set_attr(parser, "dim", attr_of_int(mlir_integer(parser)));
    parse_stripped(parser, "offset", parse_index);
    mlir_format(parser, "(? attributes ATTRS ?) IS:index");
}

static void parse_store(MlirParser *parser) {
    parse_stripped(parser, "bounds", parse_bounds);
    mlir_format(parser, ") " MORE_ATTRS " : OPERAND to OPERAND");
}

static void parse_return(MlirParser *parser) {
    if (mlir_accept(parser, "unroll"))
        parse_stripped(parser, "unroll", parse_index);
    mlir_format(parser, MORE_ATTRS " (? : OPERANDS ?)");
}

// clang-format off
static const OpSyntax ops[] = {
    {"access",                         "% [", parse_access},
    {"alloc",                          "ATTRS : RESULT"},
    {"apply",                          NULL, parse_apply},
    {"buffer cast external_load load", "% " MORE_ATTRS " : OPERAND -> RESULT"},
    {"combine",                        "$dim at $index", parse_combine},
    {"dyn_access",                     "% [ %* ] in", parse_dyn_access},
    {"external_store",                 "% to % " MORE_ATTRS " : OPERAND to OPERAND"},
    {"index",                          NULL, parse_position},
    {"reduce",                         "% init % REGION ATTRS : ALL"},
    {"return",                         "%*", parse_return},
    {"store",                          "% to % (", parse_store},
    {"store_result",                   "%* " MORE_ATTRS " : RESULT"},
    {"yield",                          "% ATTRS : OPERAND"},
    {0},
};
// clang-format on

static const AttrSyntax attrs[] = {{"index", parse_index}, {"bounds", parse_bounds}, {0}};

const MlirSyntax stencil_syntax = {"stencil", ops, attrs};
