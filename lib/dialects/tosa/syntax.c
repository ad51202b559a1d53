// The pretty forms of the tosa dialect.
#include "dialects/mlir/syntax.h"

#include "dialects/tosa/tosa.h"

// `%c -> (types) {`, or since MLIR 22 `%c (%a = %x) : type (types) -> types {`.
static void parse_cond_if(MlirParser *parser) {
    mlir_format(parser, "(? ( BINDINGS ) ?) (? : OPERAND (? SIGNATURE ?) ?) (? -> RESULTS ?)");
    mlir_format(parser, "REGION");
    mlir_format(parser, mlir_accept(parser, "else") ? "REGION ATTRS" : "NO_REGION ATTRS");
}

// `@name : type`, or `@name = dense<...> : type`.
static void parse_variable(MlirParser *parser) {
    mlir_format(parser, mlir_accept(parser, "=") ? "$initial_value" : ": TYPE");
}

// clang-format off
static const OpSyntax ops[] = {
    {"cond_if",                       "%", parse_cond_if},
    {"variable",                      "$name ATTRS", parse_variable},
    {"variable.read variable_read",   "$name ATTRS : RESULT"},
    {"variable.write variable_write", "$name ATTRS , % : OPERAND"},
    {"while_loop",                    "(? ( BINDINGS ) ?) : SIGNATURE REGION do REGION "
                                      "(? attributes ATTRS ?)"},
    {"yield",                         "%* ATTRS (? : OPERANDS ?)"},
    {"*",                             "%* ATTRS : SIGNATURE"},
    {0},
};
// clang-format on

const MlirSyntax tosa_syntax = {"tosa", ops};
