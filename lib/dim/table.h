// What the files of the algebra share, and nothing outside dim/ sees.
#pragma once

#include "dim/node.h"
#include "support/array.h"
#include "support/map.h"

// The size budget, in nodes of the expression written out as a tree.
enum { MOST_SIZE = 600, MOST_TERMS = 256, MOST_FACTORS = 64 };
// How deep an expression may nest, and how deep a text that is read. Whatever is printed can be
// read again, here and by Python, which takes 200 parentheses.
enum { MOST_DEPTH = 90, MOST_TEXT_DEPTH = 100 };

typedef struct CachedRange {
    Range range;
    uint64_t stamp;
} CachedRange;

typedef struct Node {
    uint8_t kind;
    uint8_t precedence;     // of `text`
    bool is_exact;          // a symbol over a number that is assumed to divide it
    bool has_division;      // by something that is no number
    bool has_cases;         // a min, max, bcast or choice
    bool is_linear;         // a symbol, or a sum of multiples of symbols
    uint8_t depth;          // its text nests no deeper
    int count;              // of operands
    int newest_symbol;      // the highest index named, or -1
    uint32_t size;          //
    uint64_t symbols;       // bit i % 64 for each symbol i named
    CachedRange base, here; // without facts, and under the last facts that it was asked under
    Str text;
    Dim operands[];
} Node;

typedef struct Slot {
    uint32_t index, hash;
} Slot;

typedef struct MemoEntry {
    Dim a, b, result;
    uint64_t key;
} MemoEntry;

typedef enum Operation {
    // These do not depend on what is known.
    MEMO_ADD = 1,
    MEMO_SUB,
    MEMO_MUL,
    MEMO_EXACT_DIV,
    MEMO_NOT,
    MEMO_UNION,
    // These do.
    MEMO_FLOOR_DIV,
    MEMO_MIN,
    MEMO_MAX,
    MEMO_EQ,
    MEMO_LE,
    MEMO_AND,
    MEMO_OR,
    MEMO_SIMPLIFY,
    MEMO_MERGE_TERMS,
} Operation;

struct DimTable {
    Arena *arena;
    Array(Node *) nodes;
    Slot *slots;
    size_t slot_count;
    MemoEntry *memo; // a cache: a new entry overwrites
    size_t memo_count;

    Array(Symbol *) symbols;
    Map symbols_by_name, symbols_by_spelling, name_counters;
    int substitution_count, retaken_count;
    bool
        is_settled; // the inputs have their symbols, and text now means them by their printed names

    Array(Cond) given;   // every assumption, as it was passed
    Array(Cond) assumed; // assumptions that are neither a symbol's range nor its value
    uint32_t epoch;      // counts assumptions, so that caches can tell they are stale
    Cond facts;
    uint64_t fact_symbols;

    // Optional reasoning draws on `effort`, which each outermost operation renews.
    int effort, nesting;
};

static inline Node *node_of(const DimTable *dims, Dim dim) {
    return dims->nodes.items[dim_index(dim)];
}

static inline bool dim_is_node(Dim dim) {
    return !dim_is_int(dim) && dim_is_known(dim);
}

static inline uint64_t symbols_of(const DimTable *dims, Dim dim) {
    return dim_is_node(dim) ? node_of(dims, dim)->symbols : 0;
}

static inline uint32_t size_of(const DimTable *dims, Dim dim) {
    return dim_is_node(dim) ? node_of(dims, dim)->size : 1;
}

// Such an expression has no value where its divisor is 0, so it must keep whatever guards it.
static inline bool has_division(const DimTable *dims, Dim dim) {
    return dim_is_node(dim) && node_of(dims, dim)->has_division;
}

static inline bool spend_effort(DimTable *dims) {
    return dims->effort > 0 && dims->effort--;
}

// table.c
Dim intern_any_size(DimTable *dims, DimKind kind, const Dim *operands, int count);
// DIM_UNKNOWN if an operand is, or past the size budget.
Dim intern(DimTable *dims, DimKind kind, const Dim *operands, int count);
Dim intern_pair(DimTable *dims, DimKind kind, Dim a, Dim b);

typedef Dim (*Compute)(DimTable *dims, Dim a, Dim b);

Dim compute_and_remember(DimTable *dims, uint64_t key, Compute compute, Dim a, Dim b);

static inline MemoEntry *memo_entry(const DimTable *dims, uint64_t key, Dim a, Dim b) {
    uint64_t hash = hash_word(hash_word(key * 0x2545F4914F6CDD1DU, (uint64_t)a), (uint64_t)b);
    return &dims->memo[hash & (dims->memo_count - 1)];
}

static inline Dim memoised(DimTable *dims, Operation operation, Compute compute, Dim a, Dim b) {
    uint64_t key = operation;
    if (operation >= MEMO_FLOOR_DIV)
        key |= (uint64_t)dims->epoch << 8 | (dim_is_int(dims->facts) ? 0 : dim_index(dims->facts))
                                                << 32;
    const MemoEntry *entry = memo_entry(dims, key, a, b);
    if (entry->key == key && entry->a == a && entry->b == b)
        return entry->result;
    return compute_and_remember(dims, key, compute, a, b);
}

// symbol.c
// The length of the identifier that `text` starts with; 0 if none.
size_t identifier_length(Str text);
bool is_reserved_word(Str word);

// polynomial.c

// Any known expression seen as a polynomial. It may point into itself: do not copy one.
typedef struct Terms {
    int64_t constant;
    int count;
    const Dim *pairs;
    Dim only[2];
} Terms;

static inline void terms_of(const DimTable *dims, Dim dim, Terms *terms) {
    if (dim_is_int(dim)) {
        *terms = (Terms){dim, 0, terms->only};
    } else if (node_of(dims, dim)->kind == DIM_SUM) {
        const Node *node = node_of(dims, dim);
        *terms = (Terms){node->operands[0], node->count / 2, node->operands + 1};
    } else {
        *terms = (Terms){0, 1, terms->only, {1, dim}};
    }
}

static inline int term_count(const DimTable *dims, Dim dim) {
    Terms terms;
    terms_of(dims, dim, &terms);
    return terms.count;
}

static inline int64_t coefficient_at(const Terms *terms, int index) {
    return terms->pairs[2 * index];
}

static inline Dim monomial_at(const Terms *terms, int index) {
    return terms->pairs[2 * index + 1];
}

typedef struct DimList {
    const Dim *at;
    int count;
} DimList;

// The operands of `*dim` if it is of this kind, and otherwise `*dim` alone.
static inline DimList flattened(const DimTable *dims, const Dim *dim, DimKind kind) {
    const Node *node = node_of(dims, *dim);
    return node->kind == kind ? (DimList){node->operands, node->count} : (DimList){dim, 1};
}

static inline DimList factors_at(const DimTable *dims, const Terms *terms, int index) {
    return flattened(dims, &terms->pairs[2 * index + 1], DIM_PRODUCT);
}

// factor*atom + rest, where `rest` has no term with the atom. `factor` has it if it is squared.
typedef struct Split {
    Dim factor, rest;
} Split;

Split split_by_atom(DimTable *dims, Dim dim, Dim atom);
// The newest atom of the polynomial whose kind is in the set; DIM_UNKNOWN if there is none.
Dim newest_atom(const DimTable *dims, Dim dim, unsigned kinds);
// An atom that every term has, or DIM_UNKNOWN.
Dim common_atom(const DimTable *dims, Dim dim);
// The greatest common divisor of the coefficients, the constant aside.
int64_t content_of(const Terms *terms);
// (dim - its constant)/divisor for the terms whose coefficient `divisor` divides; 0 for the others.
Dim divisible_terms(DimTable *dims, Dim dim, int64_t divisor);
int64_t gcd(int64_t a, int64_t b);

// `b` is positive.
static inline int64_t floor_of(int64_t a, int64_t b) {
    return a / b - (a % b < 0);
}

static inline int64_t ceiling_of(int64_t a, int64_t b) {
    return a / b + (a % b > 0);
}

// piecewise.c

enum { PIECEWISE = 1 << DIM_MIN | 1 << DIM_MAX | 1 << DIM_BCAST | 1 << DIM_CHOICE };

typedef struct Cases {
    Cond condition;
    Dim if_true, if_false;
} Cases;

// A polynomial as a choice, by the cases of one of its piecewise atoms.
Cases cases_of(DimTable *dims, Dim dim, Dim atom);

// range.c
Range base_range(DimTable *dims, Dim dim);

// prove.c
bool proves_nonnegative(DimTable *dims, Dim dim);
bool equalities_give_zero(DimTable *dims, Dim dim);

// facts.c
// The current facts and then the assumptions, by index; COND_TRUE past the last.
static inline Cond known_at(const DimTable *dims, size_t index) {
    DimList facts = {NULL, 0};
    if (dims->facts != COND_TRUE)
        facts = flattened(dims, &dims->facts, COND_AND);
    if (index < (size_t)facts.count)
        return facts.at[index];
    index -= facts.count;
    return index < dims->assumed.count ? dims->assumed.items[index] : COND_TRUE;
}

// Adds to the current facts, and returns the old ones for dims_set_facts.
Cond suppose(DimTable *dims, Cond condition);

// rewrite.c
Dim replace_atom(DimTable *dims, Dim dim, Dim atom, Dim replacement);
