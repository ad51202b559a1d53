// What the files behind hoist.h share: which ops are loops, and which ops may be moved.
#pragma once

#include "ir/edit.h"
#include "transforms/hoist/hoist.h"

// How many calls deep an invariant op or an unchanged value is looked for.
enum { MOST_DEPTH = 8 };

typedef struct LoopForm {
    const char *kind;
    int first_operand, first_argument; // of the carried values
    int body;                          // which region gives the next trip's values
} LoopForm;

typedef struct Callee {
    bool is_known;
    bool is_pure;   // it works on values alone, and touches no memory
    bool is_finite; // no call in it leads to a recursive function
    size_t printed_size;
} Callee;

typedef struct Hoister {
    Graph *graph;
    Editor *editor;
    const Analysis *analysis;
    Callee *callees; // by function id
    int call_depth;
    bool has_changed;
} Hoister;

// carried.c

// Uses the initial value in place of one that is carried unchanged, and stops carrying what is not
// needed. Returns the loop, which may be a new op.
const Op *stop_carrying(Hoister *hoister, const Op *loop, const LoopForm *form);

// loops.c

Hoister hoister_new(Graph *graph, const Analysis *analysis);
// NULL unless the op is a loop whose regions are single blocks with all the carried values.
const LoopForm *loop_form(const Op *op);
// The function of a `func.call`, if it is one block that ends with a return; else NULL.
const Function *called_body(const Graph *graph, const Op *op);
// Whether the value is defined in one of the op's regions, at any depth.
bool is_defined_in(Editor *editor, const Value *value, const Op *op);
// Whether `holds` is true of each operand of the op, and of each value that its regions capture.
bool all_operands(Editor *editor, const Op *op, bool (*holds)(void *, const Value *),
                  void *argument);

// purity.c

// Summarises the function on first use.
const Callee *read_callee(Hoister *hoister, const Function *function);
// Whether the op may run earlier, and more or less often, wherever its operands exist.
bool is_speculatable(Hoister *hoister, const Op *op);
