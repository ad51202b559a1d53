// What the files of the algebra share, and nothing outside dim/ sees.
#pragma once

#include "dim/node.h"
#include "support/array.h"
#include "support/map.h"

// The size budget, in nodes of the expression written out as a tree.
enum { MOST_SIZE = 600, MOST_TERMS = 256, MOST_FACTORS = 64 };
// The limits on a size in a shape are lower, to leave room for conditions on that size. A formula
// that names a stand-in has lost exactness already, so it is kept very short.
enum { MOST_SHAPE_SIZE = 280, MOST_SHAPE_DEPTH = 80, MOST_STAND_IN_SIZE = 8 };
// How deep an expression may nest, and how deep a text that is read. Whatever is printed can be
// read again, here and by Python, which takes 200 parentheses.
enum { MOST_DEPTH = 90, MOST_TEXT_DEPTH = 100 };

typedef struct CachedRange {
    Range range;
    uint64_t stamp;
} CachedRange;

// Properties of an expression or of any of its subexpressions.
typedef enum Trait {
    HAS_DIVISION = 1 << 0,    // by a divisor that is not a constant
    HAS_CASES = 1 << 1,       // a min, max, bcast or choice
    HAS_NONLINEAR = 1 << 2,   // anything but symbols and sums
    HAS_LOOSE_RANGE = 1 << 3, // interval arithmetic may overestimate, as in n*n - n
    HAS_DATA = 1 << 4,        // a data symbol
    HAS_STAND_IN = 1 << 5,    // a data symbol that replaces a formula which grew too long
    HAS_DEEP_BOUND = 1 << 6,  // a data symbol bounded by a long chain of other data symbols
    HAS_QUOTIENT = 1 << 7,
    HAS_PRODUCT = 1 << 8,
    // Properties of a condition, or of any part of a conjunction.
    HAS_EQUAL_SYMBOLS = 1 << 9,   // a == b
    HAS_EQUALITY = 1 << 10,       // any other ==
    HAS_RELATION = 1 << 11,       // ==, <= or >= on a sum
    HAS_OTHER_RELATION = 1 << 12, // a relation other than a == b
    HAS_DISJUNCTION = 1 << 13,
} Trait;

typedef struct Samples Samples;

typedef struct Node {
    uint8_t kind;
    uint8_t precedence; // of `text`
    uint8_t depth;      // an upper bound on the nesting of its text
    bool is_exact : 1;  // it is `symbol//k`, and k is assumed to divide the symbol
    // What it has occurred in so far, anywhere in the graph; see note_known.
    bool is_mentioned : 1; // a fact, an assumption or a symbol's bound
    bool is_related : 1;   // one of those that does more than compare a symbol with a number
    uint16_t traits;
    uint16_t width;    // of a min, max or bcast: its operands as a flat list; see also note_bound
    uint16_t count;    // of operands
    uint16_t size;     // in nodes, written out as a tree
    int newest_symbol; // the highest index named, or -1
    uint64_t symbols;  // bit i % 64 for each symbol i named
    uint64_t subjects; // subject_bit of a comparison, or of each comparison in an `and`
    CachedRange base, here; // without facts, and under the facts of the latest query
    const Samples *samples; // see samples.c; made on first use
    const char *text;
    uint32_t text_size;
    int oldest_symbol; // the lowest index named
    Dim operands[];
} Node;

typedef struct DimList {
    const Dim *at;
    int count;
} DimList;

typedef struct InternSlot {
    uint32_t index, hash;
} InternSlot;

typedef struct MemoEntry {
    Dim a, b, result;
    uint64_t key;
} MemoEntry;

typedef enum Operation {
    // Operations whose results do not depend on facts or assumptions.
    MEMO_ADD = 1,
    MEMO_SUB,
    MEMO_MUL,
    MEMO_EXACT_DIV,
    MEMO_NOT,
    MEMO_UNION,
    // Operations whose results do.
    MEMO_FLOOR_DIV,
    MEMO_MIN,
    MEMO_MAX,
    MEMO_BCAST,
    MEMO_CAN_BROADCAST,
    MEMO_EQ,
    MEMO_LE,
    MEMO_AND,
    MEMO_OR,
    MEMO_SIMPLIFY,
    MEMO_REPRESENT,
    MEMO_MERGE_TERMS,
} Operation;

// See effort.c. All are in steps of the work budget.
typedef struct Effort {
    int64_t left;  // for the current question; below 0 once it is overspent
    int64_t drawn; // what that question took from the reserve
    int64_t reserve;
    size_t counted_work; // the part of the budget's work that must not add to the reserve again
    int nesting;         // of questions; only the outermost is given effort
} Effort;

// A symbol's place in the union-find of equal symbols. Stale unless `stamp` is the table's.
typedef struct SymbolLink {
    int parent;
    int next; // in the circular list of its equivalence class
    uint32_t stamp;
} SymbolLink;

// A Bloom-like filter over a set of conditions, which lets most questions skip the set.
typedef struct ConditionSummary {
    uint64_t symbols, subjects;
    unsigned traits;
} ConditionSummary;

// Which of the sample sizes a symbol can have, under one knowledge_stamp.
typedef struct Possible {
    uint64_t stamp;
    int symbol;
    uint32_t samples;
} Possible;

struct DimTable {
    Arena *arena;
    Array(Node *) nodes;
    InternSlot *slots;
    size_t slot_count, interned_count;
    MemoEntry *memo; // a cache: a new entry overwrites
    size_t memo_count;

    Array(Symbol *) symbols;
    Map symbols_by_name, symbols_by_spelling, name_counters;
    int substitution_count, rechecked_count;
    bool
        parses_printed_names; // all input symbols exist, so parsed text may use their printed names
    bool has_declared;        // some symbol has a Symbol.declared
    bool has_values;          // some symbol has been assumed equal to a number or an expression

    bool has_outgrown; // some expression has been too long for a shape
    Map stand_ins;     // by the formula that each replaces

    Array(Cond) given;   // every assumption, as it was passed
    Array(Cond) assumed; // assumptions that are neither a symbol's range nor its value
    uint32_t epoch;      // counts assumptions, so that caches can tell they are stale
    Cond facts;
    DimList fact_list; // its parts
    ConditionSummary of_facts, of_assumed;

    Array(SymbolLink) links;
    uint64_t linked_under; // the knowledge_stamp under which `links` was built
    uint32_t link_stamp;
    bool is_representing; // inside with_representatives

    Possible possible;
    Effort effort;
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

// False only if no symbol occurs in both.
static inline bool may_share_symbols(const DimTable *dims, Dim a, Dim b) {
    if (!(symbols_of(dims, a) & symbols_of(dims, b)))
        return false;
    const Node *left = node_of(dims, a), *right = node_of(dims, b);
    return left->newest_symbol >= right->oldest_symbol &&
           right->newest_symbol >= left->oldest_symbol;
}

static inline uint32_t size_of(const DimTable *dims, Dim dim) {
    return dim_is_node(dim) ? node_of(dims, dim)->size : 1;
}

static inline unsigned traits_of(const DimTable *dims, Dim dim) {
    return dim_is_node(dim) ? node_of(dims, dim)->traits : 0;
}

// Such an expression has no value where its divisor is 0, so it must keep whatever guards it.
static inline bool has_division(const DimTable *dims, Dim dim) {
    return traits_of(dims, dim) & HAS_DIVISION;
}

// A quotient by a number that may leave a remainder.
static inline bool is_inexact_quotient(const Node *node) {
    return node->kind == DIM_FLOOR_DIV && !node->is_exact && dim_is_int(node->operands[1]);
}

// A symbol, or a sum of multiples of symbols.
static inline bool is_linear(const DimTable *dims, Dim dim) {
    return !(traits_of(dims, dim) & HAS_NONLINEAR);
}

// Hashes the left side of a comparison to one of 64 bits. Every `k*subject + c` gets the same bit.
static inline uint64_t subject_bit(const Node *node, Dim dim) {
    Dim key = node->kind == DIM_SUM ? node->operands[node->count - 1] + 7 * node->count : dim;
    return UINT64_C(1) << (key & 63);
}

// The operands of `*dim` if it is of this kind, and otherwise `*dim` alone.
static inline DimList flattened(const DimTable *dims, const Dim *dim, DimKind kind) {
    const Node *node = node_of(dims, *dim);
    return node->kind == kind ? (DimList){node->operands, node->count} : (DimList){dim, 1};
}

// min, max and bcast have two operands each, and a longer list is a chain down the first.
static inline int width_of(const DimTable *dims, Dim dim, DimKind kind) {
    return dim_is_node(dim) && node_of(dims, dim)->kind == kind ? node_of(dims, dim)->width : 1;
}

// Returns the last operand of a min, max or bcast, and leaves the rest in `*list` (DIM_UNKNOWN if
// there is no rest).
static inline Dim take_last_operand(const DimTable *dims, Dim *list, DimKind kind) {
    Dim whole = *list;
    bool is_single = width_of(dims, whole, kind) == 1;
    *list = is_single ? DIM_UNKNOWN : node_of(dims, whole)->operands[0];
    return is_single ? whole : node_of(dims, whole)->operands[1];
}

// Stores the flattened operands in order, and returns their count.
static inline int list_operands(const DimTable *dims, Dim list, DimKind kind, Dim *operands) {
    int width = width_of(dims, list, kind);
    for (int i = width - 1; i >= 0; i--)
        operands[i] = take_last_operand(dims, &list, kind);
    return width;
}

// effort.c
void effort_start(DimTable *dims);
void effort_allow(DimTable *dims, Dim a, Dim b);
// Charges the current question to the reserve, even if its formulas are short.
void effort_draw_on_reserve(DimTable *dims);

// Optional reasoning happens between these two. `a` and `b` are what the question is about.
static inline void begin_question(DimTable *dims, Dim a, Dim b) {
    if (dims->effort.nesting++ == 0)
        effort_allow(dims, a, b);
}

static inline void end_question(DimTable *dims) {
    Effort *effort = &dims->effort;
    if (--effort->nesting == 0 && effort->drawn > 0)
        effort->reserve -= effort->drawn - effort->left;
}

// Counts mandatory work. A step is about as long as interning one small expression.
static inline void spend_steps(DimTable *dims, int steps) {
    dims->effort.left -= steps;
    dims->effort.counted_work += (size_t)steps;
    budget_spend(dims->arena->budget, (size_t)steps);
}

static inline bool has_effort(const DimTable *dims) {
    enum { MOST_NESTING = 200 }; // bounds the recursion
    return dims->effort.left > 0 && dims->effort.nesting < MOST_NESTING;
}

// Whether a search may take one more step. The step's cost also bounds the depth of recursion.
static inline bool spend_effort(DimTable *dims) {
    enum { SEARCH_STEP = 16 };
    if (!has_effort(dims))
        return false;
    dims->effort.left -= SEARCH_STEP;
    spend_steps(dims, 1);
    return true;
}

// table.c
// A node that is never looked up by its operands, as a symbol's is not.
Dim add_node(DimTable *dims, DimKind kind, const Dim *operands, int count);
Dim intern_any_size(DimTable *dims, DimKind kind, const Dim *operands, int count);
// DIM_UNKNOWN if an operand is, or past the size budget.
Dim intern(DimTable *dims, DimKind kind, const Dim *operands, int count);
Dim intern_pair(DimTable *dims, DimKind kind, Dim a, Dim b);

static inline bool is_too_long_for_a_shape(const Node *node) {
    return node->size > (node->traits & HAS_STAND_IN ? MOST_STAND_IN_SIZE : MOST_SHAPE_SIZE) ||
           node->depth > MOST_SHAPE_DEPTH;
}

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
// False only if `dim` does not name the symbol.
bool may_name(const DimTable *dims, Dim dim, Dim symbol);
// The length of the identifier that `text` starts with; 0 if none.
size_t identifier_length(Str text);
bool is_reserved_word(Str word);

// extremum.c
Dim dim_extremum(DimTable *dims, DimKind kind, Dim a, Dim b);

// broadcast.c
// Broadcasts of up to this many sizes are compared pairwise.
enum { MOST_PAIRED = 6 };
// A longer one is printed as a chain of groups of this many, so that its text stays shallow.
enum { BCAST_GROUP = 8 };

static inline bool is_wide_broadcast(const Node *node) {
    return node->kind == DIM_BCAST && (node->width >= MOST_PAIRED || (node->traits & HAS_STAND_IN));
}

// piecewise.c

enum { PIECEWISE = 1 << DIM_MIN | 1 << DIM_MAX | 1 << DIM_BCAST | 1 << DIM_CHOICE };

typedef struct CaseSplit {
    Cond condition;
    Dim if_true, if_false;
} CaseSplit;

// Splits a polynomial on one of its piecewise atoms: a condition, and the value in either case.
CaseSplit cases_of(DimTable *dims, Dim dim, Dim atom);

// Builds a choice on an open condition, without trying to simplify it away.
Dim plain_choice(DimTable *dims, Cond condition, Dim if_true, Dim if_false);
bool are_equal_supposing(DimTable *dims, Cond condition, Dim a, Dim b);

// logic.c
// `a or b or ...`, of open comparisons none of which implies another. It is only looked up among
// the facts, and not simplified.
Cond plain_clause(DimTable *dims, const Cond *comparisons, int count);
// A clause is an `or` of comparisons. Whether `dim` is one, or an `and` of them.
bool has_only_clauses(const DimTable *dims, Dim dim);
// Drops each clause that an `or` among `facts` implies part by part. Facts without a comparison of
// their own can do no more for it.
Cond drop_subsumed_clauses(DimTable *dims, Cond facts, Cond clauses);

// range.c
Range base_range(DimTable *dims, Dim dim);
// Where each symbol occurs once and no fact relates it to another, no proof can improve on a range.
bool is_range_exact(const DimTable *dims, Dim dim);

// samples.c
typedef struct Signs {
    bool negative, zero, positive;
} Signs;

// The signs that an expression is found to have at sizes which meet everything known. It may have
// others too.
Signs signs_seen(DimTable *dims, Dim dim);
// Whether such sizes show that the condition is open, and that none of its parts could be left out.
bool is_seen_irredundant(DimTable *dims, Cond condition);

// prove.c
bool proves_nonnegative(DimTable *dims, Dim dim);

// equal.c
static inline bool equates_symbols(const DimTable *dims, Cond condition) {
    return (traits_of(dims, condition) & HAS_EQUAL_SYMBOLS) &&
           node_of(dims, condition)->kind == COND_EQ;
}

// The index of the symbol on side 0 or 1 of such an equality.
static inline int equated_symbol(const DimTable *dims, Cond equality, int side) {
    const Node *difference = node_of(dims, node_of(dims, equality)->operands[0]);
    return node_of(dims, difference->operands[2 + 2 * side])->newest_symbol;
}

// The oldest symbol that is known to be equal to this one.
Dim representative_of(DimTable *dims, Dim symbol);
// Iterates over a class of equal symbols, from its representative. DIM_UNKNOWN after the last.
Dim next_equal_symbol(const DimTable *dims, Dim symbol);
bool equalities_give_zero(DimTable *dims, Dim dim);

// facts.c
// The current facts and then the assumptions, by index; COND_TRUE past the last.
static inline Cond known_at(const DimTable *dims, size_t index) {
    DimList facts = dims->fact_list;
    if (index < (size_t)facts.count)
        return facts.at[index];
    index -= facts.count;
    return index < dims->assumed.count ? dims->assumed.items[index] : COND_TRUE;
}

static inline unsigned known_traits(const DimTable *dims) {
    return dims->of_facts.traits | dims->of_assumed.traits;
}

// Changes whenever the facts or the assumptions do.
static inline uint64_t knowledge_stamp(const DimTable *dims) {
    return (dim_is_int(dims->facts) ? 0 : (uint64_t)dim_index(dims->facts) << 32) | dims->epoch;
}

// Marks the symbols of a condition that proofs may now rely on, or of a symbol's bound. Most
// symbols of a wide graph are unmarked when an op first meets them, which spares it every proof. An
// `or` marks nothing, since it can only prove another `or`.
void note_known(const DimTable *dims, Dim dim);
// Whether `dim` is an input symbol that no known comparison names.
bool is_free_symbol(const DimTable *dims, Dim dim);
// Whether it is such a symbol, and `other` does not name it.
bool is_new_to(const DimTable *dims, Dim dim, Dim other);
// Whether one of two sizes is a symbol that can be anything from 1 up, whatever the other is. No
// proof can then order them better than their ranges do.
bool are_independent(DimTable *dims, Dim a, Dim b);

static inline bool is_bound(const DimTable *dims, Cond condition) {
    return dim_has_kind(dims, condition, COND_GE) || dim_has_kind(dims, condition, COND_LE);
}

// Whether `a` is `b`, or they bound the same expression from the same side, and `a` at least as
// tightly.
bool subsumes(const DimTable *dims, Cond a, Cond b);
// Adds to the current facts, and returns the old ones for dims_set_facts.
Cond suppose(DimTable *dims, Cond condition);

// rewrite.c
Dim replace_atom(DimTable *dims, Dim dim, Dim atom, Dim replacement);
// With each symbol replaced by its representative.
Dim with_representatives(DimTable *dims, Dim dim);
