// The size algebra: integer expressions over symbols, and conditions on them.
//
// A Dim is one word. An integer is itself, so `dim_add(dims, n, 1)` and `n == 0` mean what they
// say; an expression is the index of a normal form interned in a DimTable. Never use C arithmetic
// or `<` on a Dim before dim_is_int says it is a number.
//
// DIM_UNKNOWN goes through every operation, and is also the result of one that overflows, divides
// by zero or grows past the size budget. Two unknown sizes are `==` without being equal.
//
// Constructors simplify by what is known, so they are the prover too: a Cond that is proved is
// COND_TRUE, one that is refuted is COND_FALSE, and any other is open.
#pragma once

#include "support/buffer.h"

typedef int64_t Dim;
typedef Dim Cond;
typedef struct DimTable DimTable;

// Expressions take the 2^32 words that start here. No real integer is among them.
#define DIM_UNKNOWN (INT64_MIN + (INT64_C(0x0A5D1A5E) << 32))
#define COND_FALSE INT64_C(0)
#define COND_TRUE INT64_C(1)

static inline bool dim_is_int(Dim dim) {
    return dim >> 32 != DIM_UNKNOWN >> 32;
}

static inline bool dim_is_known(Dim dim) {
    return dim != DIM_UNKNOWN;
}

// Every integer that comes from an input or from C arithmetic enters through this.
static inline Dim dim_of_int(int64_t number) {
    return dim_is_int(number) ? number : DIM_UNKNOWN;
}

// Inclusive. INT64_MIN and INT64_MAX mean unbounded.
typedef struct Range {
    int64_t min, max;
} Range;

DimTable *dims_new(Arena *arena);

// Symbols

typedef enum SymbolOrigin {
    ORIGIN_INPUT,  // the caller knows its value
    ORIGIN_DATA,   // a size that only a run decides
    ORIGIN_HIDDEN, // internal to an analysis; appears in no answer
} SymbolOrigin;

typedef struct Symbol {
    Str name; // a Python identifier, unique in the table
    SymbolOrigin origin;
    Dim bare;     // the symbol itself
    Dim value;    // its replacement: `bare`, or what an assumption made it equal to
    Range range;  // 0 and up unless assumed otherwise
    Dim max;      // a symbolic upper bound, or DIM_UNKNOWN
    Str declared; // an unproved formula that the file names this size by: `past + 1`; or empty
} Symbol;

// The input symbol that users write as `name`, made on first use. A name that is no identifier,
// such as `batch size`, becomes one; different names never become the same symbol.
Dim dim_symbol(DimTable *dims, Str name);
// A symbol unlike any other, named `name`, or `name` and a number if that is taken. Data symbols
// always get the number. `max` may be DIM_UNKNOWN.
Dim dim_fresh_symbol(DimTable *dims, Str name, SymbolOrigin origin, int64_t min, Dim max);
// The index of the symbol with this name, as written or as printed, or -1.
int dims_find_symbol(const DimTable *dims, Str name);
// Symbol.declared of a bare symbol, and empty for any other size. Setting it copies the text.
Str dims_declared(const DimTable *dims, Dim dim);
void dims_set_declared(DimTable *dims, Dim symbol, Str formula);
bool dims_have_declared(const DimTable *dims);
int dims_symbol_count(const DimTable *dims);
const Symbol *dims_symbol(const DimTable *dims, int index);
// Hides the symbols from index `first` on, when the work that made them is thrown away.
void dims_hide_symbols(DimTable *dims, int first);
// Hides every existing symbol that occurs in none of these expressions.
void dims_keep_symbols(DimTable *dims, const Dim *used, size_t count);
// Whether `dim` names a symbol of one of these origins; bit i of `origins` is origin i.
bool dim_has_origin(const DimTable *dims, Dim dim, unsigned origins);
// Whether `dim` names a symbol of index `first` or later.
bool dim_has_symbol_from(const DimTable *dims, Dim dim, int first);
// Whether it names one with an index from `first` to `last`. Slower: this walks the expression.
bool dim_has_symbol_between(const DimTable *dims, Dim dim, int first, int last);

// Arithmetic

Dim dim_add_slowly(DimTable *dims, Dim a, Dim b);
Dim dim_mul_slowly(DimTable *dims, Dim a, Dim b);

static inline Dim dim_add(DimTable *dims, Dim a, Dim b) {
    int64_t sum;
    if (dim_is_int(a) && dim_is_int(b))
        return __builtin_add_overflow(a, b, &sum) ? DIM_UNKNOWN : dim_of_int(sum);
    return dim_add_slowly(dims, a, b);
}

static inline Dim dim_mul(DimTable *dims, Dim a, Dim b) {
    int64_t product;
    if (dim_is_int(a) && dim_is_int(b))
        return __builtin_mul_overflow(a, b, &product) ? DIM_UNKNOWN : dim_of_int(product);
    return dim_mul_slowly(dims, a, b);
}

Dim dim_sub(DimTable *dims, Dim a, Dim b);
Dim dim_neg(DimTable *dims, Dim a);
Dim dim_abs(DimTable *dims, Dim a);
// The quotients and remainders mean nothing where `b` is 0: require that it is not.
Dim dim_floor_div(DimTable *dims, Dim a, Dim b); // Python's //
Dim dim_mod(DimTable *dims, Dim a, Dim b);       // Python's %
Dim dim_ceil_div(DimTable *dims, Dim a, Dim b);
Dim dim_trunc_div(DimTable *dims, Dim a, Dim b); // C's /
Dim dim_trunc_mod(DimTable *dims, Dim a, Dim b); // C's %
// The polynomial q with q*b == a for all sizes, or DIM_UNKNOWN if there is none.
Dim dim_exact_div(DimTable *dims, Dim a, Dim b);
Dim dim_min(DimTable *dims, Dim a, Dim b);
Dim dim_max(DimTable *dims, Dim a, Dim b);
Dim dim_bcast(DimTable *dims, Dim a, Dim b); // b if a == 1 else a
// What two sizes broadcast to, where cond_can_broadcast holds.
Dim dim_broadcast(DimTable *dims, Dim a, Dim b);
Dim dim_choice(DimTable *dims, Cond condition, Dim if_true, Dim if_false);

// Conditions. A Cond is no operand of arithmetic: use dim_choice(dims, condition, 1, 0).

Cond cond_eq(DimTable *dims, Dim a, Dim b);
Cond cond_ne(DimTable *dims, Dim a, Dim b);
Cond cond_le(DimTable *dims, Dim a, Dim b);
Cond cond_lt(DimTable *dims, Dim a, Dim b);
Cond cond_ge(DimTable *dims, Dim a, Dim b);
Cond cond_gt(DimTable *dims, Dim a, Dim b);
Cond cond_divides(DimTable *dims, Dim divisor, Dim a); // a % divisor == 0
Cond cond_can_broadcast(DimTable *dims, Dim a, Dim b); // a == b or a == 1 or b == 1
Cond cond_not(DimTable *dims, Cond a);
Cond cond_and(DimTable *dims, Cond a, Cond b);
Cond cond_or(DimTable *dims, Cond a, Cond b);

// What is known

// Bounds that hold for every binding that meets the assumptions and the current facts.
Range dim_range(DimTable *dims, Dim dim);

// Takes the condition as true from now on. Returns false if it contradicts what is known.
// Expressions built earlier stay right, and dim_simplify brings them up to date.
bool dims_assume(DimTable *dims, Cond condition);
// The conditions assumed so far, in order and as they were passed; COND_TRUE past the last.
Cond dims_assumption(const DimTable *dims, size_t index);

// Facts are conditions that hold only locally, such as wherever some value exists. A set of facts
// is a Cond, and COND_TRUE is the empty set. An expression that is built under facts is valid only
// where they hold.
Cond dims_facts(const DimTable *dims);
void dims_set_facts(DimTable *dims, Cond facts);
// Both sets together. Past a size budget some are dropped, which only proves less.
Cond facts_union(DimTable *dims, Cond a, Cond b);
// The set of those conditions that are connected to `dim` by shared symbols, in at most `hops`.
Cond facts_about(DimTable *dims, Dim dim, const Cond *conditions, size_t count, int hops);

// Simplifies a list of conditions in place. One that the others imply becomes COND_TRUE.
void conds_drop_implied(DimTable *dims, Cond *conditions, size_t count);

// Rebuilds an expression or a condition under the current assumptions and facts.
Dim dim_simplify(DimTable *dims, Dim dim);
// The same, with symbol i replaced by `values[i]` for each i < count where that is known.
Dim dim_substitute(DimTable *dims, Dim dim, const Dim *values, int count);
// An expression of the table `from` built in `dims`, with symbol i replaced by `values[i]`.
Dim dim_translate(DimTable *dims, const DimTable *from, Dim dim, const Dim *values, int count);
// dim_simplify, with `condition` as one more fact.
Dim simplify_supposing(DimTable *dims, Cond condition, Dim dim);
// Merges terms that are parts of one whole: n//2 + (n + 1)//2 becomes n.
Dim dim_merge_terms(DimTable *dims, Dim dim);
// Where k is known to divide n, k*(n//k) becomes n.
Dim dim_undo_division(DimTable *dims, Dim dim);
// Removes the arms of min, max, bcast and choice that the current facts rule out. Cheap if the
// expression has none.
Dim dim_prune_cases(DimTable *dims, Dim dim);
// Whether it has a min, max, bcast or choice, and is longer than a person would write. `min(seq,
// 512)` is not.
bool dim_has_long_cases(const DimTable *dims, Dim dim);
// Whichever of two equal sizes is shorter to write; a known one before an unknown one.
Dim dim_simpler(const DimTable *dims, Dim a, Dim b);

// Formulas that grow from op to op are cut off, so that each op costs a bounded amount.

// Whether any formula so far has been too long for a shape. Seldom true, and cheap to ask.
bool dims_have_outgrown(const DimTable *dims);
// Returns `size`, unless it is too long or unknown: then a stand-in, which is a data symbol with
// the formula's range. The same formula always gets the same stand-in.
Dim dim_or_stand_in(DimTable *dims, Dim size);

// Text

// Whether the text is one identifier that may name a symbol.
bool dim_is_name(Str text);
// Parse a subset of Python, making the symbols that the text names. On a syntax error they return
// DIM_UNKNOWN, make no symbol, and set `*error` to a fixed sentence.
Dim dim_parse(DimTable *dims, Str text, const char **error);
Cond cond_parse(DimTable *dims, Str text, const char **error);
// Valid Python, or `?` for DIM_UNKNOWN. Holds no character that JSON would escape.
void put_dim(Buffer *out, DimTable *dims, Dim dim);
void put_cond(Buffer *out, DimTable *dims, Cond condition);
// The text of an expression or a condition, which is kept from now on; empty for a number.
Str dim_text(DimTable *dims, Dim dim);
// A number, a quoted expression, or null.
void put_dim_json(Buffer *out, DimTable *dims, Dim dim);
