// What the files behind edit.h share. The editor owns the graph's objects, so it casts away the
// `const` under which everyone else sees them.
#pragma once

#include "ir/changes.h"
#include "ir/edit.h"

typedef struct OpIndex {
    Op *previous;
    Region *block;
    UseLink *uses; // one for each operand
} OpIndex;

typedef struct ValueIndex {
    Region *block;
    UseLink *uses;     // the list's sentinel head; may be NULL
    int slot;          // a constant's place in its block's list; -1 for any other value
    int outputs;       // how many times blocks list it as an output
    bool is_interface; // an input or output of the entry function, in a format where names matter
} ValueIndex;

// Region.changes points at one of these.
typedef struct BlockIndex {
    BlockChanges changes;
    const Op *owner;
    uint32_t function;
    UseLink *output_uses; // NULL if a terminator's operands are the outputs
    size_t constant_room;
} BlockIndex;

typedef struct Imports {
    const TypeTable *from;
    Array(const Type *) types; // by id in `from`
    Map dims;
} Imports;

// An entry of the undo log: some of the graph's memory, and what it held before an edit.
typedef struct Saved {
    void *address;
    size_t size;
    union {
        uint64_t word; // if it fits
        const void *copy;
    };
} Saved;

struct Editor {
    Graph *graph;
    Arena *arena;
    bool is_indexed;
    Array(OpIndex) ops; // by id
    Array(ValueIndex) values;
    Array(Map) names; // by function id: the values that have each name
    Map op_names;     // how many ops have each name; made by the first move between blocks
    uint32_t serial;  // the last number that went into a name
    bool has_own_function_names; // the graph's table of them is a copy, which undoing drops
    Imports imports;
    Array(Saved) saved; // oldest first
};

// The results of these four are valid until the next op or value is made.
OpChanges *change_op(Editor *editor, const Op *op);
ValueChanges *change_value(Editor *editor, const Value *value);
OpIndex *op_index(Editor *editor, const Op *op);
ValueIndex *value_index(Editor *editor, const Value *value);
BlockIndex *block_index(Editor *editor, const Region *block);

// edit.c

// `items` is never NULL, so that the copy tells a changed list from an unchanged one.
Values copy_values(Arena *arena, Values values);
// Puts an op that is in no block at `point`, and indexes it.
void attach_op(Editor *editor, Op *op, Point point);
// After a move: renames the values that the op or its regions define or use, where names clash.
void resolve_name_clashes(Editor *editor, const Op *op);
// Marks all that the region defines as erased, and unlinks its uses.
void forget_region(Editor *editor, const Region *region);

// edit_index.c

void index_graph(Editor *editor);
// Indexes the position and the names of the op and of all ops inside it, whether new or moved.
void index_op(Editor *editor, Op *op, Region *block, Op *previous);
void index_region(Editor *editor, Region *region, const Op *owner, uint32_t function);
void index_value(Editor *editor, Value *value, Region *block);
void link_use(Editor *editor, UseLink *use, const Value *value);
void unlink_use(UseLink *use);

// edit_undo.c

// Indexing saves the whole graph, so only an edit that works without the index calls this.
void save_bytes(Editor *editor, const void *address, size_t size);
void save_graph(Editor *editor);

// edit_names.c

// Names start with `%`, mean nothing to callers, and may not shadow one another. A fully typed
// graph is an MLIR program, in text or in bytecode.
static inline bool has_ssa_names(const Editor *editor) {
    return editor->graph->is_fully_typed;
}

void register_name(Editor *editor, Value *value);
// `name` if no value of the function has it, else one made from it.
Str free_name(Editor *editor, uint32_t function, Str name);
void set_name(Editor *editor, const Value *value, Str name);
// After a result of `%5:3` has been dropped: names the others `%5#0` and `%5#1`.
void renumber_results(Editor *editor, const Op *op);
// Renames the value, or the others of its name, so that it can be named anywhere in its function.
void make_name_unique(Editor *editor, const Value *value);
// MLIR: renames a region's argument if one of a region around it has its name.
void unshadow_argument(Editor *editor, const Value *argument);
// ONNX Runtime refuses two nodes of one name in a graph.
void make_op_name_unique(Editor *editor, Op *op, bool is_copy);
