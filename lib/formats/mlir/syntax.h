// How a dialect teaches the MLIR reader its ops' pretty forms: a table of format strings, with a
// hook for the odd ones. The generic form needs no row. A pretty form must give the same operands,
// attributes and regions as the generic one.
//
// A format is what follows the op's name, as items separated by spaces:
//
//     dims = ( ->  any other word or punctuation stands for itself
//     %            an operand
//     %*           any number of operands, with commas between them
//     $name        an attribute; a number takes no `: type` here, and a bare word is a string
//     $name!       no text: sets a unit attribute
//     ENUM:name    an attribute written `<case>` or `<flag, flag>`
//     CONSTANT:name  an attribute with its type, which is also one more result's
//     ATTRS        an optional `{a = 1, ...}`
//     (? ... ?)    optional: taken if its leading literals are there, or else if its first item
//                  starts here. `(? , % ?)` and `(? , $name ?)` look at both
//     SIGNATURE    `(operand types) -> result types`
//     SAME         one type for all operands and the one result, or a SIGNATURE
//     PAIRS        a list of types, each for an operand and its result
//     OPERANDS     a list of types for the operands that have none yet; nothing if there are none
//     OPERAND      a type for the first operand that has none yet; `OPERAND:1` for operand 1
//     ALL          one type for all operands that have none yet
//     UNTYPED      no text: the operands so far have no written type
//     RESULTS      a list of result types, in parentheses or not
//     RESULT       one more result's type
//     TYPE         a type that is ignored
//     RESULT:!d.t  the same as RESULT, where `<...>` alone stands for `!d.t<...>`; so is TYPE:!d.t
//     LIKE:2       no text: one more result, of the type of operand 2
//     MASK:0       no text: one more result, of the type of operand 0 with `i1` elements
//     ELEMENT:0    no text: one more result, of the element type of operand 0
//     IS:index     no text: one more result, of this type
//     ARGUMENTS    `%a: type, ...`, the next region's arguments
//     BINDINGS     `%a = %operand, ...`, each with an optional `: type`: operands, and the next
//                  region's arguments, which take the operands' types
//     UNZIP        no text: reorders the arguments, or else the operands, from a b a b to a a b b
//     REGION       `{ ... }`; after `REGION:keep`, the next region has the same arguments
//     NO_REGION    no text: an empty region
//     ENDS:scf.yield  no text: the last region gets this terminator if it left it out
//     BLOCK        `^name`. The attribute `successors` lists the positions of these blocks
//
//     {"load", "% ATTRS : OPERAND -> RESULT"},
//     {"apply", "( BINDINGS ) (? outs ( %* : OPERANDS ) ?) (? -> RESULTS ?) REGION"},
//
// Attributes become these, with aliases resolved, and properties and attributes merged:
//
//     3 : i32, true, a bare name        ATTR_INT
//     0.5 : f32, 0x7F800000 : f32       ATTR_FLOAT
//     "text", @symbol                   ATTR_STRING, without the quotes or `@`
//     #stablehlo<transpose ADJOINT>     ATTR_STRING "ADJOINT"; so is `#arith.fastmath<none>` "none"
//     [1, 2], array<i64: 1, 2>, []      ATTR_INTS, also of booleans; of floats, ATTR_FLOATS
//     [@f, [1]]                         ATTR_LIST
//     {a = 1}                           ATTR_DICT
//     #d.x<a = 1>, #d.x<{a = 1}>        ATTR_DICT, with the item `#` = "d.x"
//     #d.x<1, ?>, #d.x<[1, 2]>          ATTR_DICT of `#` and `values`; `?` is DIM_UNKNOWN
//     dense<...> : type                 ATTR_TENSOR; dense_resource and sparse have no elements
//     affine_map<...>, affine_set<...>  ATTR_AFFINE_MAP
//     a type                            ATTR_TYPE; a function type is ATTR_STRING
//     anything else                     ATTR_STRING of its text, such as "#d.x<[0, 4]x[0, 8]>"
//
// Another dialect's type, or a `vector`, is TYPE_OPAQUE with its text as the spelling, and with the
// parameters that ir/parameters.h describes. A `memref` is a tensor with an encoding of its own.
#pragma once

#include "formats/read.h"

typedef struct MlirParser MlirParser;

typedef enum OpSyntaxFlag {
    // Read as `func.func` is, in either form, into a Function. It needs no format. `parse` is
    // called after the body, or in the generic form to read `function_type`.
    SYNTAX_FUNCTION = 1,
    // Read as `module` is: its functions and ops are the file's. It needs no format, and
    // `parse` is called first.
    SYNTAX_MODULE = 2,
    // It ends its block, and its operands are the block's outputs. An op that is named `return` or
    // `yield` does so without this.
    SYNTAX_TERMINATOR = 4,
} OpSyntaxFlag;

typedef struct OpSyntax {
    // Without the dialect. Several may be given, separated by spaces; `*` in the last row stands
    // for all the others.
    const char *name;
    const char *format;                // read first; may be NULL
    void (*parse)(MlirParser *parser); // then called; may be NULL
    unsigned flags;
} OpSyntax;

// For a `#dialect.name<...>` that the forms above do not cover. `parse` reads what is between the
// angle brackets.
typedef struct AttrSyntax {
    const char *name; // without the dialect; empty for `#dialect<...>`
    Attr (*parse)(MlirParser *parser);
} AttrSyntax;

// For a `!dialect.name` that is not to be opaque. `parse` reads whatever follows the name.
typedef struct TypeSyntax {
    const char *name; // without the dialect; `*` in the last row stands for all the others
    const Type *(*parse)(MlirParser *parser);
} TypeSyntax;

struct MlirSyntax {
    const char *dialect;
    const OpSyntax *ops;     // ends with a row without a name
    const AttrSyntax *attrs; // likewise; may be NULL
    const TypeSyntax *types; // likewise
    // If set, an operand or a result of type `none` is one left out, and this op makes such values.
    const char *absent_op;
    // Called after the whole text is read, such as to put symbols in the written types. May be
    // NULL.
    // `entry` is NULL if there is no entry function.
    void (*finish)(MlirParser *parser, Function *entry);
};

// For hooks. Each skips spaces and comments first. One that does not find what it needs reports a
// syntax error and does not return; reading goes on at the next op.

_Noreturn void mlir_fail(MlirParser *parser, const char *expected); // "expected ..., found ..."
// For what has been read and turns out to be wrong.
_Noreturn void mlir_reject(MlirParser *parser, const char *message);
Graph *mlir_graph(const MlirParser *parser);
// The next character, or 0 at the end.
char mlir_peek(MlirParser *parser);
// Punctuation, or a whole word.
bool mlir_accept(MlirParser *parser, const char *text);
void mlir_expect(MlirParser *parser, const char *text);
Str mlir_word(MlirParser *parser);
int64_t mlir_integer(MlirParser *parser);
// As `$name` reads it. The result has no name.
Attr mlir_attribute(MlirParser *parser);
// A constant and its type: `1 : i32`, `true`, `dense<1> : tensor<2xi8>`.
Attr mlir_typed_attribute(MlirParser *parser, const Type **type);
// `<case>` or `<flag, flag>`, as a string.
Attr mlir_enum(MlirParser *parser);
// `a = 1, b = [2]`, up to a `>`, as a dictionary whose item `#` is `kind`.
Attr mlir_fields(MlirParser *parser, const char *kind);
const Type *mlir_type(MlirParser *parser);
// `<...>`, as it follows `tensor`, `memref`, `tuple` or `complex`. NULL for any other name.
const Type *mlir_builtin_type(MlirParser *parser, Str name);
// Whether this word or punctuation follows the type at the cursor, which stays where it is.
bool mlir_type_is_before(MlirParser *parser, const char *text);
// `dense<...>` or the like, with no type written after it.
Attr mlir_elements(MlirParser *parser, const Type *type);
// Skips the bracket at the cursor, and all that it holds.
void mlir_skip_brackets(MlirParser *parser);

// For `finish`: an attribute of a function's argument or result, or NULL.
const Attr *mlir_argument_attr(MlirParser *parser, const Value *argument, const char *name);
const Attr *mlir_result_attr(MlirParser *parser, const Function *function, int result,
                             const char *name);

// These add to the op being read.

// Reads by a format, which must be a string constant.
void mlir_format(MlirParser *parser, const char *format);
void mlir_set_attr(MlirParser *parser, const char *name, Attr value);
// NULL if it has none of that name so far.
const Attr *mlir_find_attr(const MlirParser *parser, const char *name);
int mlir_operand_count(const MlirParser *parser);
// As written in this op if it has been so far, else the value's. NULL if neither is known.
const Type *mlir_operand_type(const MlirParser *parser, int index);
// For a form that writes an operand earlier than the generic one does. No type may be read yet.
void mlir_move_operand_last(MlirParser *parser, int index);
// For an operand whose type follows from the first result's.
void mlir_imply_operand_type(MlirParser *parser, int index, const Type *type);
// NULL past the last so far.
const Type *mlir_result_type(const MlirParser *parser, int index);
// A result whose type is implied. `type` may be NULL.
void mlir_add_result(MlirParser *parser, const Type *type);
// How many results the names before the op's `=` stand for.
size_t mlir_named_results(const MlirParser *parser);
// `%i, %j`: the next region's next arguments, of type `index`. Returns how many there are.
int mlir_index_arguments(MlirParser *parser);
// For a form that writes the first region last.
void mlir_move_last_region_first(MlirParser *parser);
// A region that gives `op_name` of its two arguments. All three have this type, and no name.
void mlir_add_applied_region(MlirParser *parser, Str op_name, const char *terminator,
                             const Type *type);

// Attributes to set. What they are given is copied.

Attr mlir_ints(MlirParser *parser, const int64_t *ints, size_t count);
// `kind` is the item `#`, such as "stablehlo.dot". The items have names.
Attr mlir_dict(MlirParser *parser, const char *kind, const Attr *items, size_t count);

static inline Attr attr_of_int(int64_t integer) {
    return (Attr){.kind = ATTR_INT, .integer = dim_of_int(integer)};
}

static inline Attr attr_of_string(Str string) {
    return (Attr){.kind = ATTR_STRING, .string = string};
}

static inline Attr attr_named(const char *name, Attr value) {
    value.name = str_of(name);
    return value;
}
