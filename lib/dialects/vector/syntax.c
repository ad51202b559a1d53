// The pretty forms of the vector ops that have rules.
#include "dialects/mlir/syntax.h"
#include "dialects/vector/vector.h"

// Writing to a tensor gives a new one, and writing to a memref gives nothing.
static void parse_written_tensor(MlirParser *parser) {
    if (!type_is_memref(mlir_operand_type(parser, 1)))
        mlir_format(parser, "LIKE:1");
}

// clang-format off
static const OpSyntax ops[] = {
    {"constant_mask",  "$mask_dim_sizes ATTRS : RESULT"},
    {"create_mask",    "%* ATTRS : RESULT"},
    {"mask",           "% (? , % ?) REGION ATTRS : OPERAND (? -> RESULTS ?)"},
    {"transfer_read",  "% [ %* ] , % (? , % ?) ATTRS : OPERAND:0 , RESULT"},
    {"transfer_write", "% , % [ %* ] (? , % ?) ATTRS : OPERAND:0 , OPERAND:1", parse_written_tensor},
    {"yield",          RETURNED},
    {0},
};
// clang-format on

const MlirSyntax vector_syntax = {"vector", ops};
