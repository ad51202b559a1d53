// The pretty forms of Wave's ops and attributes. The attributes become these:
//
//     #wave.symbol<"M">             the string "M"
//     #wave.index_symbol<T0>        "T0"
//     #wave.iter<"K">               "_Iter_K", as expressions name it
//     #wave.operand<0>              "_Operand_0", likewise
//     #wave.expr_list<[symbols](dims) -> (a, b)>
//                                   a dictionary: `names` has the dims and then the symbols, `dims`
//                                   counts the dims, and each of `results` is a number or an affine
//                                   map of the names
//     #wave.index_mapping<...>      the same; a result that is `<NULL>` is that string
//     #wave.symbol_mapping<@M = 4>  a dictionary, as are hyperparameters and constraints
#include "formats/mlir/affine.h"

#include "dialects/wave/wave.h"

typedef Array(Attr) Items;

static Arena *arena_of(const MlirParser *parser) {
    return mlir_graph(parser)->arena;
}

static Attr list_of(Items items) {
    return (Attr){.kind = ATTR_LIST, .count = (int)items.count, .items = items.items};
}

// Symbols

static Str read_name(MlirParser *parser) {
    Attr name = mlir_attribute(parser);
    if (name.kind != ATTR_STRING)
        mlir_reject(parser, "a symbol is expected here");
    return name.string;
}

static Attr parse_name(MlirParser *parser) {
    return attr_of_string(read_name(parser));
}

static Attr parse_iter(MlirParser *parser) {
    Str name = read_name(parser);
    return attr_of_string(arena_printf(arena_of(parser), "_Iter_%.*s", STR_ARGS(name)));
}

static Attr parse_operand(MlirParser *parser) {
    long long position = mlir_integer(parser);
    return attr_of_string(arena_printf(arena_of(parser), "_Operand_%lld", position));
}

// Expressions

static void read_names(MlirParser *parser, Items *names, const char *closer) {
    if (mlir_accept(parser, closer))
        return;
    do {
        array_push(arena_of(parser), names, parse_name(parser));
    } while (mlir_accept(parser, ","));
    mlir_expect(parser, closer);
}

static Attr read_result(MlirParser *parser, Items names) {
    if (mlir_accept(parser, "<NULL>"))
        return attr_of_string(str_of("<NULL>"));
    return mlir_affine_expression(parser, list_of(names));
}

static Attr parse_expressions(MlirParser *parser) {
    Items symbols = {0}, names = {0}, results = {0};
    mlir_expect(parser, "[");
    read_names(parser, &symbols, "]");
    if (mlir_accept(parser, "("))
        read_names(parser, &names, ")");
    int64_t dims = (int64_t)names.count;
    array_each (symbol, &symbols) {
        array_push(arena_of(parser), &names, *symbol);
    }
    mlir_expect(parser, "->");
    mlir_expect(parser, "(");
    for (bool more = mlir_peek(parser) != ')'; more; more = mlir_accept(parser, ","))
        array_push(arena_of(parser), &results, read_result(parser, names));
    mlir_expect(parser, ")");
    Attr items[] = {attr_named("names", list_of(names)), attr_named("dims", attr_of_int(dims)),
                    attr_named("results", list_of(results))};
    return mlir_dict(parser, "wave.expr_list", items, COUNT_OF(items));
}

// Dictionaries

static Attr read_entries(MlirParser *parser, const char *kind);

// A nested attribute may be written without its name, as `<"M">` or `<[] -> (4)>`.
static Attr read_value(MlirParser *parser, bool may_be_mapping) {
    if (!mlir_accept(parser, "<")) {
        Attr value = mlir_attribute(parser);
        if (mlir_accept(parser, ":"))
            mlir_type(parser);
        return value;
    }
    char next = mlir_peek(parser);
    Attr value = next == '['                                      ? parse_expressions(parser)
                 : (next == '@' || next == '>') && may_be_mapping ? read_entries(parser, NULL)
                                                                  : parse_name(parser);
    mlir_expect(parser, ">");
    return value;
}

// `name = value, ...`. Without a kind it is a mapping, whose names are symbols.
static Attr read_entries(MlirParser *parser, const char *kind) {
    Items items = {0};
    for (bool more = mlir_peek(parser) != '>'; more; more = mlir_accept(parser, ",")) {
        Str name = kind ? mlir_word(parser) : read_name(parser);
        mlir_expect(parser, "=");
        Attr value = read_value(parser, kind != NULL);
        value.name = name;
        array_push(arena_of(parser), &items, value);
    }
    if (kind)
        return mlir_dict(parser, kind, items.items, items.count);
    return (Attr){.kind = ATTR_DICT, .count = (int)items.count, .items = items.items};
}

static Attr parse_mapping(MlirParser *parser) {
    return read_entries(parser, NULL);
}

#define CONSTRAINT(name)                                                                           \
    static Attr parse_##name(MlirParser *parser) {                                                 \
        return read_entries(parser, "wave." #name "_constraint");                                  \
    }

CONSTRAINT(hardware)
CONSTRAINT(workgroup)
CONSTRAINT(wave)
CONSTRAINT(tiling)
CONSTRAINT(device)

// Ops

#define INDEXED "(? index $index ?) (? vector_shape $vector_shape ?) ATTRS "

static void parse_extract(MlirParser *parser) {
    mlir_set_attr(parser, "position", read_value(parser, false));
    mlir_format(parser, "] " INDEXED ": SIGNATURE");
}

static void parse_apply_expr(MlirParser *parser) {
    if (mlir_peek(parser) != '<' && mlir_peek(parser) != '#')
        mlir_format(parser, "$combinator");
    mlir_set_attr(parser, "expr", read_value(parser, false));
    mlir_format(parser, INDEXED ": SIGNATURE");
}

static void parse_iterate(MlirParser *parser) {
    int64_t carried = mlir_operand_count(parser);
    mlir_format(parser, "(? captures ( %* ) ?) (? attributes ATTRS ?) REGION : SIGNATURE");
    int64_t counts[] = {carried, mlir_operand_count(parser) - carried};
    mlir_set_attr(parser, "operandSegmentSizes", mlir_ints(parser, counts, COUNT_OF(counts)));
}

// The module's name, and `[#wave.normal_form<full_op_types>]`, which says how far the compiler has
// come.
static void parse_normal_forms(MlirParser *parser) {
    if (mlir_peek(parser) == '@')
        mlir_attribute(parser);
    if (mlir_peek(parser) == '[')
        mlir_attribute(parser);
}

// clang-format off
static const OpSyntax wave_ops[] = {
    {"add sub mul div max min exp2 reciprocal select broadcast extract_slice read mma scaled_mma",
                             "%* " INDEXED ": SIGNATURE"},
    {"cast bitcast permute", "% " INDEXED ": OPERAND to RESULT"},
    {"reshape",              "%* " INDEXED ": ALL to RESULT"},
    {"sum max_element",      "%* init ( % ) (? along $axis ?) ENUM:scope " INDEXED ": SIGNATURE"},
    {"shuffle",              "$mode % , $offset , $width " INDEXED ": SIGNATURE"},
    {"extract",              "% [", parse_extract},
    {"apply_expr",           "( %* )", parse_apply_expr},
    {"write",                "% , % " INDEXED ": OPERANDS"},
    {"allocate",             "(? in % : OPERAND ?) " INDEXED ": RESULT"},
    {"register",             "% " INDEXED ": RESULT"},
    {"self_index",           "$dim " INDEXED ": RESULT"},
    {"iterate",              "$iterator (? iter_args ( %* ) ?)", parse_iterate},
    {"yield",                "%* ATTRS (? : OPERANDS ?)"},
    {0},
};

static const AttrSyntax wave_attrs[] = {
    {"symbol",               parse_name},
    {"iter",                 parse_iter},
    {"operand",              parse_operand},
    {"expr_list",            parse_expressions},
    {"index_mapping",        parse_expressions},
    {"symbol_mapping",       parse_mapping},
    {"hyperparameters",      parse_mapping},
    {"hardware_constraint",  parse_hardware},
    {"workgroup_constraint", parse_workgroup},
    {"wave_constraint",      parse_wave},
    {"tiling_constraint",    parse_tiling},
    {"device_constraint",    parse_device},
    {0},
};
// clang-format on

const MlirSyntax wave_syntax = {"wave", wave_ops, wave_attrs};
const MlirSyntax normalform_syntax = {
    "normalform", (const OpSyntax[]){{"module", NULL, parse_normal_forms, SYNTAX_MODULE}, {0}}};
