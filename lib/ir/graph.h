// The one graph that every reader makes. It says what was written, and nothing that was inferred.
// All of it lives in the arena, and names point into the input where they can. Once it has been
// read, only edit.h changes it.
#pragma once

#include "ir/attr.h"

// Byte offsets into MLIR text, and the line of `begin`, from 1. All 0 for other formats.
typedef struct Span {
    uint32_t begin, end, line;
} Span;

typedef struct Op Op;
typedef struct Region Region;
typedef struct Changes Changes;
typedef struct BlockChanges BlockChanges;

typedef struct Value {
    Str name;
    const Type *written;   // NULL if none is declared; `?` is DIM_UNKNOWN
    const Tensor *literal; // a constant's content, or the default of an input
    const Op *op;          // NULL for an input or a constant
    uint32_t id;           // from 0, in the order they were made
    Span span;             // of the name; `line` is where the op or the argument starts
} Value;

typedef struct Values {
    Value **items;
    int count;
} Values;

// One for each distinct op name.
typedef struct OpKind {
    Str name;   // "onnx.Add", "com.microsoft.FusedConv", "stablehlo.add"
    Str domain; // up to the last dot
    uint32_t id;
    bool lacks_attributes; // so no built-in rule applies; see formats/json/versions.h
} OpKind;

// The positions of an op's parts in MLIR text.
typedef struct OpPlaces {
    const Span *uses;         // one for each input
    const Span *output_types; // one for each output; empty where its type is not written apart
    const Span *input_types;  // likewise, one for each input
} OpPlaces;

struct Op {
    const OpKind *kind;
    Str name;       // may be empty; see op_label
    Values inputs;  // NULL for an optional one that is left out
    Values outputs; // likewise
    Attrs attrs;
    Region *regions; // linked by `next`. ONNX's If has then_branch first
    Op *next;        // in its region. Operands are defined by earlier ops or in enclosing regions
    const OpPlaces *places;
    Source source;
    uint32_t id; // from 0, in the order they were made
    Span span;
    bool is_broken; // the reader reported an error in it: results keep their written types
};

// In MLIR the terminator stays among the ops, and its operands are the `outputs`.
struct Region {
    Str name; // ONNX's attribute name, such as "body"; may be empty
    Values inputs, constants, outputs;
    Op *first, *last;
    Region *next;       // the op's next region
    Region *next_block; // MLIR's further blocks, whose inputs keep their written types
    Source source;
    BlockChanges *changes; // NULL until an edit needs them
};

typedef struct Function {
    Str name; // without `@`. An ONNX function has the name of the op kind that calls it
    Region body;
    bool has_body, is_public;
    Attrs attrs;        // ONNX: defaults for ATTR_REF
    Attrs module_attrs; // MLIR: those of the innermost enclosing module that has any
    // MLIR: a list with a dictionary for each argument or result, if a dialect needs it; else NULL.
    const Attr *argument_attrs, *result_attrs;
    int result_count;
    const Type **result_types; // as MLIR's signature writes them
    Span span;
    Source source;
    uint32_t id; // its index in Graph.functions
} Function;

typedef struct Opset {
    Str domain; // "onnx" for ai.onnx
    int64_t version;
} Opset;

// A JSON graph's entry in `symbols`.
typedef struct SymbolRange {
    Dim symbol;
    Range range;
} SymbolRange;

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef struct Diagnostic {
    Severity severity;
    const char *code; // stable, and listed in docs/diagnostics.md
    const Op *op;     // may be NULL
    Span span;
    Str message;    // stands alone
    Str detail;     // the lines under it, each ended by a newline: operands, `note:`, `help:`
    uint64_t cause; // if not 0, the same for diagnostics that one mistake explains
} Diagnostic;

typedef struct Graph {
    Arena *arena;
    DimTable *dims;
    TypeTable *types;
    ShapedFormat format;
    // Every value has a written type that is part of the program, as in MLIR. Otherwise a written
    // type is a claim, which may be missing or stale.
    bool is_fully_typed;
    // Types are declared by name, apart from the values, as in ONNX's `value_info`. So even a
    // constant or a region's input may have one that is stale.
    bool declares_types_apart;
    // A function defines a kind of op, as in ONNX. Only such ops call it, and it declares no types.
    bool functions_are_op_kinds;
    // An input's axis that is called `past + 1` need not have that size; see formats/declared.h.
    bool distrusts_formulas;
    // Parts of the file that were not read refer to its values by name: ONNX's `training_info`.
    bool has_unread_uses;
    bool has_lines;    // ops and values have a `span` in the source
    bool is_versioned; // it was read from VHLO, so its ops are not spelled as their kinds are
    void *bytecode;    // if it was read from MLIR bytecode: that reader's tables
    // Types that the file claims for the entry function's results, apart from their written types.
    // They are checked, not trusted. The list may be NULL, and so may each entry.
    const Type *const *claimed_outputs;
    bool is_json_version_1;
    Str source;
    const void *source_record; // anything else that the format's reader keeps for its printer
    Function *entry; // ONNX's and JSON's top level is a function without a name. May be NULL
    Array(Function *) functions;
    Array(OpKind *) kinds;
    Array(Opset) opsets;
    Array(SymbolRange) symbol_ranges;
    Array(Diagnostic) diagnostics; // from the reader, where it could go on
    Attrs attrs;
    Str rules;                      // a JSON graph's rules for custom ops, as JSON; may be empty
    uint32_t op_count, value_count; // of ids, so erased ops and values count too
    Changes *changes;               // NULL until the first edit
    Map kinds_by_name, functions_by_name, versions_by_domain;
} Graph;

Graph *graph_new(Arena *arena, ShapedFormat format, Str source);
// For an analysis: the same functions, ops and values, with tables of sizes and types that it may
// add its own symbols and assumptions to. The graph's sizes and types are valid in those too.
const Graph *graph_with_own_tables(const Graph *graph);
// The name is copied if it is new.
const OpKind *graph_kind(Graph *graph, Str name);
// Adds a function. Of two with one name, graph_find_function gives the first.
Function *graph_add_function(Graph *graph, Str name);
Function *graph_find_function(const Graph *graph, Str name);
// Whether some kind of op, used or not, is of this domain.
bool graph_has_domain(const Graph *graph, const char *domain);
// The version declared for a domain, or 0.
int64_t graph_opset(const Graph *graph, Str domain);
// False, and nothing is added, if the version is below 1 or the domain has one.
bool graph_add_opset(Graph *graph, Str domain, int64_t version);

// An op that is in no region yet. Gives up past the op limit.
Op *graph_new_op(Graph *graph, const OpKind *kind);

static inline Value *graph_new_value(Graph *graph, Str name, const Op *op) {
    Value *value = arena_alloc(graph->arena, sizeof *value);
    *value = (Value){.name = name, .op = op, .id = graph->value_count++};
    return value;
}

static inline void region_append(Region *region, Op *op) {
    *(region->last ? &region->last->next : &region->first) = op;
    region->last = op;
}

#define region_each_op(op, region) for (const Op *op = (region)->first; op; op = op->next)

// The region's outputs. With several blocks: those of the only one that jumps nowhere, if there is
// exactly one, and otherwise none.
Values region_results(const Region *region);

int op_region_count(const Op *op);
// NULL past the last.
const Region *op_region(const Op *op, int index);
// The op's label in answers: its name, else its first output's, else its kind's.
Str op_label(const Op *op);

// Whether the op is only implied by a pretty form, as the `add` is in `reduce ... applies add`.
static inline bool op_is_implied(const Graph *graph, const Op *op) {
    return graph->has_lines && op->span.line == 0;
}

// Calls `visit` on every op of every function, each before the ops in its regions.
void graph_each_op(const Graph *graph, void (*visit)(void *, const Op *), void *argument);
void function_each_op(const Function *function, void (*visit)(void *, const Op *), void *argument);
// The values that the first block defines or returns, without those of regions inside it.
Map region_values_by_name(Arena *arena, const Region *region);
