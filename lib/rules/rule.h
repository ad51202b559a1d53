// How a dialect describes itself: tables of ops, and passes over the finished analysis.
#pragma once

#include "ir/graph.h"

typedef struct Infer Infer;
typedef struct Rewriter Rewriter; // for these two, see infer/rewrite.h
typedef struct SizeOps SizeOps;

enum { MANY = INT32_MAX };

typedef enum OpFlag {
    // The rule copes with operands of unknown rank, and is called for them. Without this it is
    // called only when every tensor operand has a rank. Dimensions may be unknown either way.
    OP_ANY_RANK = 1,
    // Operands may be sequences, tuples or tokens. Without this one that is gives an error.
    OP_ANY_KIND = 2,
    // Its requirements are complete even where an operand's rank is unknown: Relu, Shape.
    // Without this such an op is never called safe. Implies OP_ANY_RANK.
    OP_TOTAL = 4,
    // Each result element depends only on the operand elements at its own position.
    OP_ELEMENTWISE = 8,
    // It stops the run unless its requirement holds. In the entry function's top level, what it
    // requires of the input symbols is assumed everywhere; see assert_that.
    OP_MAY_ASSERT = 16,
    // Its first operand chooses among its regions. A graph input that decides it gets a symbol.
    OP_BRANCHES = 256,
    // Two runs on the same operands may give different results.
    OP_RANDOM = 1 << 12,
    // A result with operand 0's element type and element count has its elements, in their order:
    // Reshape, and a Cast or an Expand that changes nothing.
    OP_MAY_COPY = 1 << 13,
    // QuantizeLinear or its inverse. Runtimes fuse such ops with the op between them, but only if
    // nothing else uses the tensors in between, so `simplify` adds no such use.
    OP_QUANTIZES = 1 << 14,
    // It multiplies and accumulates, or may. If its rule does not call count_macs, the cost of the
    // graph lists it as uncounted.
    OP_MULTIPLIES = 1 << 16,
    // Its first result is a view of its first operand, and takes no memory of its own.
    OP_SHARES_BUFFER = 1 << 17,
    // Its result is written in the graph, and counts as a weight.
    OP_CONSTANT = 1 << 18,
    // It ends a block. Its first `inputs.min` operands are its own, and the others are the
    // arguments of its successors, in order.
    OP_JUMPS = 1 << 24,
    // With OP_JUMPS: it takes its first successor if its first operand is true, else its second.
    OP_JUMPS_IF = 1 << 25,
    // It reads only its operand's shape, and none of its elements: Shape, Size.
    OP_MEASURES = 1 << 28,
    OP_ANY = OP_ANY_RANK | OP_ANY_KIND,
} OpFlag;

// Which of an op's written types MLIR's verifier wants to be the very same. This decides where a
// `?` may be replaced by a number.
typedef enum TypeTies {
    TIES_DEFAULT,   // in a row: as its table says. In a table: TIES_FIXED
    TIES_FIXED,     // none may change, or it is not known which
    TIES_NONE,      // a number and a `?` are compatible
    TIES_ALIGNED,   // operands, results and regions' values correspond, counted from the last
    TIES_ONE_SHAPE, // all operands and results
    TIES_BY_PASS,   // tensors stay, and the dialect's pass keeps its own types consistent
} TypeTies;

// For OpRule.dtype: the element type of that operand.
#define LIKE_INPUT(index) (-1 - (index))

typedef struct OpRule {
    const char *name; // without the domain
    int since;        // the first opset that this row is for; the latest such row is used
    struct {
        int min, max;
    } inputs; // the first `min` must be present
    void (*infer)(Infer *cx);
    // The first result's element type, a DType or LIKE_INPUT(i). It is what set_shape uses, and
    // what is left when the rule cannot be called. If it is left out, set_shape uses operand 0's,
    // and nothing is left.
    int dtype;
    unsigned flags;
    int variant;      // for the rule's own use, where rows share a function
    const void *data; // likewise, or for the dialect's
    TypeTies ties;
    // For `simplify`: replaces the op or an operand by something simpler, if it can. May be NULL.
    void (*rewrite)(Rewriter *rw);
} OpRule;

// `rules` ends with a row without a name.
typedef struct OpTable {
    const char *domain;
    const OpRule *rules;
    TypeTies ties; // for rows that do not say
} OpTable;

// A set of built-in element types.
typedef uint64_t DTypeSet;
#define DTYPE_BIT(dtype) (UINT64_C(1) << (dtype))

enum { MOST_TYPE_VARIABLES = 5 };

// The element types that an op's schema allows. Type variables are the letters from `a` on.
typedef struct TypeConstraints {
    const char *name;
    int since;
    // The variable of each operand: "abb" for Where. Operands of one variable have one type. The
    // last letter repeats if `+` follows it, and with `*` each of those may have a type of its own.
    const char *operands;
    DTypeSet allowed[MOST_TYPE_VARIABLES];
    char result; // the first result's variable, where no operand has it and it leaves a choice
} TypeConstraints;

typedef struct Pass Pass; // see infer/pass.h

typedef struct Dialect {
    const OpTable *tables; // ends with one without a domain
    // Where two dialects have ops of one name: whether the graph is in this one. May be NULL.
    bool (*applies_to)(const Graph *graph);
    // Rows are chosen by the graph's opsets; these are the latest known. Ends with an empty one.
    const Opset *latest;
    // A written result type is part of the op: it is required, and fills in what the rule leaves
    // unknown. Otherwise it is a claim that may be stale: a conflict is a warning.
    bool written_types_bind;
    // An op's results depend on its operands and attributes alone, unless it is OP_RANDOM.
    bool is_stateless;
    // Whether a result may be written with this element type, where the rule gave another.
    bool (*accepts_dtype)(Infer *cx, DType inferred, DType written);
    // The dialect's own verdict on an op from its written types, such as "speculatable", for the
    // answer's `by_types`. NULL for none.
    const char *(*verdict_by_types)(const Graph *graph, const Op *op, const OpRule *rule);
    // After a `func.call` whose last operand one of this dialect's ops made: improves the results
    // where the call finishes a pattern that those ops began. May be NULL.
    void (*refine_call)(Infer *cx);
    // May be NULL, and may give NULL.
    const TypeConstraints *(*type_constraints)(const Graph *graph, const OpKind *kind);
    const SizeOps *size_ops; // for `simplify`; may be NULL
} Dialect;

// Everything inference knows of dialects. Both lists end with NULL.
typedef struct Registry {
    const Dialect *const *dialects;
    const Pass *const *passes;
} Registry;
