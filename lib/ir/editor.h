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

// The first four point into arrays that move when the next op or value is made.
OpChanges *change_op(Editor *editor, const Op *op);
ValueChanges *change_value(Editor *editor, const Value *value);
OpIndex *op_index(Editor *editor, const Op *op);
ValueIndex *value_index(Editor *editor, const Value *value);
BlockIndex *block_index(Editor *editor, const Region *block);

// edit.c

// `items` is never NULL, even for an empty list: in changes.h, NULL means `unchanged`.
Values copy_values(Arena *arena, Values values);
// Saves a copy of the list in `*read`, unless that has one already.
void keep_as_read(Editor *editor, Values *read, Values values);
// A value without a name or a type. `op` is NULL for a constant.
Value *new_value(Editor *editor, const Op *op);
// A copy of the op and of its record of changes, in no block. It still points to the original's
// results and regions.
Op *duplicate_op(Editor *editor, const Op *op, Values inputs);
// Renames the value if another of its name could shadow it in the block that uses it.
void make_visible(Editor *editor, const Value *value, const Region *user);
// Marks the values as erased.
void forget_values(Editor *editor, Values values);
// Erases the values that are marked, and takes them out of the list.
void remove_values(Editor *editor, Values *values, const bool *is_dropped);
// Stops counting the block's outputs as uses.
void unlink_outputs(Editor *editor, const Region *block);
// Puts an op that is in no block at `point`, and indexes it.
void attach_op(Editor *editor, Op *op, Point point);
// After a move: renames the values that the op or its regions define or use, where names clash.
void resolve_name_clashes(Editor *editor, const Op *op);
// Marks all that the region defines as erased, and unlinks its uses.
void forget_region(Editor *editor, const Region *region);

// edit_uses.c
void set_use(Editor *editor, UseLink *use, const Value *value);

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
// MLIR: renames a region's argument if an enclosing region has an argument of that name.
void unshadow_argument(Editor *editor, const Value *argument);
// Renames a copy, or an op whose name is shared: ONNX Runtime refuses two nodes of one name.
void make_op_name_unique(Editor *editor, Op *op, bool is_copy);
