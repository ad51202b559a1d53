// VHLO, the versioned form in which StableHLO is stored. It is a spelling and has no rules: the
// readers of its text and of its bytecode turn each op into the StableHLO op that it stands for.
#pragma once

#include "formats/mlir/syntax.h"

extern const MlirSyntax vhlo_syntax;

// What becomes of an attribute. In the table, each is the character before the attribute's name.
typedef enum FieldRole {
    ROLE_SAME = 0,
    ROLE_OPTIONAL = '~',  // as it is, but bytecode may leave it out
    ROLE_DEFAULTED = '?', // left out if it is empty, or has its default
    ROLE_LAYOUTS = '=',   // left out if all of this role are empty
    ROLE_UNIT = '!',      // a boolean, which becomes a unit attribute or nothing
    ROLE_ARRAY = '[',     // a tensor, which becomes a dense array
    ROLE_HINT = '(',      // the same, but left out if it is empty
    ROLE_SYMBOL = '@',    // a string or a list of them, which name functions
    ROLE_NUMBERS = '.',   // a member of the op's dimension numbers
    ROLE_ALGORITHM = ':', // a member of `algorithm`
    ROLE_CHANNEL = '#',   // a member of `channel_handle`
} FieldRole;

typedef struct OpField {
    Str name;
    FieldRole role;
} OpField;

enum { MOST_FIELDS = 20 };

// How ops of one name are stored.
typedef struct StoredForm {
    Str name;                                // in the graph: "stablehlo.add"
    const char *numbers_name, *numbers_kind; // of the attribute that gathers ROLE_NUMBERS
    int count;
    OpField fields[]; // its inherent attributes, sorted by name as bytecode stores them
} StoredForm;

// table.c

// For an op of `vhlo`, `sdy` or `builtin`. NULL if the op, or this version of it, is not known.
const StoredForm *stored_form(Arena *arena, Str dialect, Str name);

// convert.c

// NULL if the attribute is not inherent.
const OpField *stored_field(const StoredForm *form, Str name);
// The attributes as the StableHLO op has them.
Attrs stablehlo_attrs_of(Graph *graph, const StoredForm *form, Attrs stored);

// respell.c

// A graph that was read from VHLO text, as StableHLO text. Gives up with SHAPED_USAGE on an op or
// an attribute of a later version.
Str vhlo_as_stablehlo(Graph *graph, const MlirSyntax *const *syntaxes);

// quantized.c

typedef struct Quantization {
    int64_t is_signed, min, max;
    Str storage, expressed; // types' names
    int64_t axis;           // -1 if there is one scale for the whole tensor
    Array(double) scales;
    Array(int64_t) zero_points;
} Quantization;

// `!quant.uniform<...>`
void put_quantized_type(Buffer *out, const Quantization *quantization);
// A finite number, with enough digits to give it back. `is_single` is for one that fits an f32.
void put_decimal(Buffer *out, double real, bool is_single);
