// The pretty forms of MLIR's own dialects. An attribute that a pretty form leaves at its default,
// such as `fastmath`, is absent.
#include "dialects/mlir/syntax.h"

#define FASTMATH " (? fastmath ENUM:fastmath ?)"
#define OVERFLOW " (? overflow ENUM:overflowFlags ?)"
#define SUCCESSOR "BLOCK (? ( %* : OPERANDS ) ?)"

void set_segments(MlirParser *parser, const int64_t *sizes, size_t count) {
    mlir_set_attr(parser, "operandSegmentSizes", mlir_ints(parser, sizes, count));
}

int64_t parse_counting(MlirParser *parser, const char *format) {
    int before = mlir_operand_count(parser);
    mlir_format(parser, format);
    return mlir_operand_count(parser) - before;
}

int64_t parse_mixed_list(MlirParser *parser, const char *name) {
    Array(int64_t) numbers = {0};
    int64_t values = 0;
    const char *closer = mlir_peek(parser) == '(' ? ")" : "]";
    mlir_expect(parser, *closer == ')' ? "(" : "[");
    for (bool more = mlir_peek(parser) != *closer; more; more = mlir_accept(parser, ",")) {
        bool is_value = parse_counting(parser, "(? % ?)");
        values += is_value;
        array_push(mlir_graph(parser)->arena, &numbers,
                   is_value ? INT64_MIN : mlir_integer(parser));
    }
    mlir_expect(parser, closer);
    mlir_set_attr(parser, name, mlir_ints(parser, numbers.items, numbers.count));
    return values;
}

void set_repeated(MlirParser *parser, const char *name, int64_t number, int count) {
    int64_t *numbers = arena_raw_array(mlir_graph(parser)->arena, int64_t, count);
    for (int i = 0; i < count; i++)
        numbers[i] = number;
    mlir_set_attr(parser, name, mlir_ints(parser, numbers, (size_t)count));
}

// arith

// The generic form has a predicate's position in `names`.
static void parse_comparison(MlirParser *parser, const char *const *names, size_t count) {
    bool is_quoted = mlir_peek(parser) == '"';
    Str name = is_quoted ? mlir_attribute(parser).string : mlir_word(parser);
    size_t position = 0;
    while (position < count && !str_is(name, names[position]))
        position++;
    if (position == count)
        mlir_reject(parser, "there is no such predicate");
    mlir_set_attr(parser, "predicate", attr_of_int((int64_t)position));
    mlir_format(parser, ", % , %" FASTMATH " ATTRS : ALL MASK:0");
}

static void parse_cmpi(MlirParser *parser) {
    static const char *const names[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                        "sge", "ult", "ule", "ugt", "uge"};
    parse_comparison(parser, names, COUNT_OF(names));
}

static void parse_cmpf(MlirParser *parser) {
    static const char *const names[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                        "ueq",   "ugt", "uge", "ult", "ule", "une", "uno", "true"};
    parse_comparison(parser, names, COUNT_OF(names));
}

// `: type`, or `: condition's type, type`.
static void parse_select_types(MlirParser *parser) {
    mlir_format(parser, mlir_type_is_before(parser, ",") ? "OPERAND , SAME" : "RESULT");
    for (int i = 1; i <= 2; i++)
        mlir_imply_operand_type(parser, i, mlir_result_type(parser, 0));
}

static void parse_truncf(MlirParser *parser) {
    static const char *const modes[] = {"to_nearest_even", "downward", "upward", "toward_zero",
                                        "to_nearest_away"};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (mlir_accept(parser, modes[i]))
            mlir_set_attr(parser, "roundingmode", attr_of_int((int64_t)i));
    mlir_format(parser, FASTMATH " ATTRS : OPERAND to RESULT");
}

// clang-format off
static const OpSyntax arith_ops[] = {
    {"addi muli shli subi",      "% , %" OVERFLOW " ATTRS : SAME"},
    {"andi ceildivsi ceildivui divsi divui floordivsi maxsi maxui minsi minui ori remsi remui "
     "shrsi shrui xori",         "% , % (? exact $isExact! ?) ATTRS : SAME"},
    {"addf divf maxf maximumf maxnumf minf minimumf minnumf mulf negf remf subf",
                                 "%*" FASTMATH " ATTRS : SAME"},
    {"bitcast extf extsi extui fptosi fptoui index_cast index_castui sitofp trunci uitofp",
                                 "% (? exact $isExact! ?) (? nneg $nonNeg! ?)" FASTMATH OVERFLOW
                                 " ATTRS : OPERAND to RESULT"},
    {"mulsi_extended mului_extended",
                                 "% , % ATTRS : SAME LIKE:0"},
    {"addui_extended",           "% , % ATTRS : SAME , RESULT"},
    {"cmpf",                     NULL, parse_cmpf},
    {"cmpi",                     NULL, parse_cmpi},
    {"constant",                 "ATTRS CONSTANT:value"},
    {"select",                   "% , % , % ATTRS :", parse_select_types},
    {"truncf",                   "%", parse_truncf},
    {0},
};

static const OpSyntax math_ops[] = {
    {"absf absi acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh ctlz ctpop cttz "
     "erf erfc exp exp2 expm1 floor fma ipowi log log10 log1p log2 powf round roundeven rsqrt sin "
     "sinh sqrt tan tanh trunc",       "%*" FASTMATH " ATTRS : SAME"},
    {"isfinite isinf isnan isnormal",  "%" FASTMATH " ATTRS : ALL MASK:0"},
    {"clampf",                         "% to [ % , % ]" FASTMATH " ATTRS : SAME"},
    {"fpowi",                          "% , %" FASTMATH " ATTRS : OPERANDS LIKE:0"},
    {"sincos",                         "%" FASTMATH " ATTRS : SAME LIKE:0"},
    {0},
};
// clang-format on

// index

static void parse_index_cmp(MlirParser *parser) {
    mlir_set_attr(parser, "pred", attr_of_string(mlir_word(parser)));
    mlir_format(parser, "( % , % ) ATTRS IS:i1");
}

// clang-format off
static const OpSyntax index_ops[] = {
    {"add and ceildivs ceildivu divs divu floordivs maxs maxu mins minu mul or rems remu shl shrs "
     "shru sub xor",  "% , % ATTRS IS:index"},
    {"bool.constant", "ATTRS $value IS:i1"},
    {"casts castu",   "% ATTRS : OPERAND to RESULT"},
    {"cmp",           NULL, parse_index_cmp},
    {"constant",      "ATTRS $value IS:index"},
    {"sizeof",        "ATTRS IS:index"},
    {0},
};
// clang-format on

// shape

// `[1, 2]`, which the generic form has as a tensor.
static void parse_const_shape(MlirParser *parser) {
    Graph *graph = mlir_graph(parser);
    Attr sizes = mlir_attribute(parser);
    if (sizes.kind != ATTR_INTS)
        mlir_reject(parser, "the shape must be a list of sizes");
    Tensor *shape = arena_new(graph->arena, Tensor);
    *shape = (Tensor){type_tensor(graph->types, DTYPE_INDEX, SHAPE(sizes.count)), TENSOR_INTS,
                      sizes.count == 1, sizes.ints};
    mlir_set_attr(parser, "shape", (Attr){.kind = ATTR_TENSOR, .tensor = shape});
    mlir_format(parser, ": RESULT");
}

// clang-format off
static const OpSyntax shape_ops[] = {
    {"add any broadcast concat div dim get_extent max min mul num_elements rank shape_of "
     "to_extent_tensor value_as_shape",
                                   "%* ATTRS : OPERANDS -> RESULT"},
    {"is_broadcastable shape_eq",  "%* ATTRS : OPERANDS IS:i1"},
    {"cstr_broadcastable cstr_eq", "%* ATTRS : OPERANDS IS:!shape.witness"},
    {"assuming",                   "% (? -> RESULTS ?) REGION ENDS:shape.assuming_yield ATTRS"},
    {"assuming_all",               "%* ATTRS IS:!shape.witness"},
    {"assuming_yield yield",       RETURNED, .flags = SYNTAX_TERMINATOR},
    {"const_shape",                "ATTRS", parse_const_shape},
    {"const_size",                 "$value ATTRS IS:!shape.size"},
    {"const_witness",              "$passing ATTRS IS:!shape.witness"},
    {"cstr_require",               "% , $msg ATTRS IS:!shape.witness"},
    {"from_extent_tensor",         "% ATTRS : OPERAND IS:!shape.shape"},
    {"from_extents",               "%* ATTRS : OPERANDS IS:!shape.shape"},
    {"index_to_size",              "% ATTRS IS:!shape.size"},
    {"meet",                       "% , % (? , error = $error ?) ATTRS : OPERANDS -> RESULT"},
    {"reduce",                     "( %* ) : OPERAND (? -> RESULTS ?) REGION ATTRS"},
    {"size_to_index",              "% ATTRS : OPERAND IS:index"},
    {"value_of",                   "% ATTRS : RESULT"},
    {"with_shape",                 "% , % ATTRS : OPERANDS IS:!shape.value_shape"},
    {0},
};
// clang-format on

// Control flow, and the rest

static void parse_cond_br(MlirParser *parser) {
    int64_t if_true = parse_counting(parser, SUCCESSOR);
    set_segments(parser, (int64_t[]){1, if_true, parse_counting(parser, ", " SUCCESSOR " ATTRS")},
                 3);
}

// `[default: ^a, 1: ^b(%x : type)]`. Only the operands are kept.
static void parse_switch(MlirParser *parser) {
    do {
        if (!mlir_accept(parser, "default"))
            mlir_integer(parser);
        mlir_format(parser, ": " SUCCESSOR);
    } while (mlir_accept(parser, ","));
    mlir_format(parser, "] ATTRS");
}

// clang-format off
static const OpSyntax cf_ops[] = {
    {"assert",  "% , $msg ATTRS"},
    {"br",      SUCCESSOR " ATTRS"},
    {"cond_br", "% UNTYPED (? weights ( $branch_weights ) ?) ,", parse_cond_br},
    {"switch",  "% : OPERAND , [", parse_switch},
    {0},
};

static const OpSyntax func_ops[] = {
    {"call",          "$callee ( %* ) ATTRS : SIGNATURE"},
    {"call_indirect", "% UNTYPED ( %* ) ATTRS : SIGNATURE"},
    {"constant",      "ATTRS $value : RESULT"},
    {"func",          .flags = SYNTAX_FUNCTION},
    {"return",        RETURNED},
    {0},
};

static const OpSyntax builtin_ops[] = {
    {"module",                     .flags = SYNTAX_MODULE},
    {"unrealized_conversion_cast", "(? %* : OPERANDS ?) to RESULTS ATTRS"},
    {0},
};
// clang-format on

const MlirSyntax builtin_syntax = {"builtin", builtin_ops};
const MlirSyntax func_syntax = {"func", func_ops};
const MlirSyntax arith_syntax = {"arith", arith_ops};
const MlirSyntax math_syntax = {"math", math_ops};
const MlirSyntax shape_syntax = {"shape", shape_ops};
const MlirSyntax index_syntax = {"index", index_ops};
const MlirSyntax cf_syntax = {"cf", cf_ops};
