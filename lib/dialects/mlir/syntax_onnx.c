// What onnx-mlir's text needs beyond the generic form, so that ONNX's rules apply to it.
#include "dialects/mlir/syntax.h"

// `dense<...> : type`, or `{value_ints = [...]} : type`.
static void parse_constant(MlirParser *parser) {
    mlir_format(parser, mlir_peek(parser) == '{' ? "ATTRS : RESULT" : "CONSTANT:value");
}

static const Type *parse_content(MlirParser *parser) {
    mlir_expect(parser, "<");
    const Type *content = mlir_type(parser);
    mlir_expect(parser, ">");
    return content;
}

static const Type *parse_sequence(MlirParser *parser) {
    return type_sequence(mlir_graph(parser)->types, parse_content(parser), DIM_UNKNOWN);
}

static const Type *parse_optional(MlirParser *parser) {
    return type_optional(mlir_graph(parser)->types, parse_content(parser));
}

static const Type *parse_string(MlirParser *parser) {
    return type_intern(mlir_graph(parser)->types, &(Type){TYPE_SCALAR, DTYPE_STRING, SCALAR_SHAPE});
}

static const OpSyntax ops[] = {
    {"Constant", NULL, parse_constant},
    {"Return Yield", "ATTRS (? %* : OPERANDS ?)", .flags = SYNTAX_TERMINATOR},
    {0},
};

static const TypeSyntax types[] = {
    {"Opt", parse_optional},
    {"Seq", parse_sequence},
    {"String", parse_string},
    {0},
};

const MlirSyntax onnx_mlir_syntax = {"onnx", ops, .types = types, .absent_op = "onnx.NoValue"};
