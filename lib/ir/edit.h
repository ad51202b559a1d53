// Every change to a graph that has been read. The editor keeps uses, names and the record for the
// printers (changes.h) up to date, so nothing else may write to an op, a value or a region.
//
//     Editor *editor = editor_of(graph);
//     Op *neg = edit_insert_op(editor, before_op(editor, op), "onnx.Neg", VALUES(x), 1);
//     if (edit_replace_uses(editor, op->outputs.items[0], neg->outputs.items[0]))
//         edit_erase_op(editor, op);
//
// The first edit of the structure indexes the graph. After that an edit takes time in proportion to
// what it touches. The caller keeps each definition before its uses; the editor keeps names
// unambiguous, by renaming values where needed, but never the entry function's inputs or outputs.
//
// An analysis describes the graph as it was: it has results only for ids below the counts of its
// own `graph`. It has its own tables too, so a type of its goes through edit_import_type first.
#pragma once

#include "ir/changes.h"

typedef struct Editor Editor;

// A graph has one editor, made on first use.
Editor *editor_of(Graph *graph);
// Undoes every edit, so that earlier analyses describe the graph again. It cannot give up, and what
// has been printed stays valid.
void edit_undo_all(Graph *graph);

// A list on the stack; the editor copies those that it is given.
#define VALUES(...)                                                                                \
    ((Values){(Value *[]){__VA_ARGS__}, sizeof((Value *[]){__VA_ARGS__}) / sizeof(Value *)})

// A copy of the list without the values that are marked.
Values values_without(Arena *arena, Values values, const bool *is_dropped);

// Finding things

// A position in a block: before an op, or at the end if that is NULL.
typedef struct Point {
    const Region *block;
    const Op *before;
} Point;

Point before_op(Editor *editor, const Op *op);
// Before the block's terminator, if it has one.
Point end_of_block(const Region *block);
const Region *block_of_value(Editor *editor, const Value *value);
// The op that holds the block; NULL for a function's.
const Op *owner_of_block(Editor *editor, const Region *block);
// NULL for the first of its block.
const Op *previous_op(Editor *editor, const Op *op);
// Whether the op ends the block and passes on its outputs, as `func.return` does.
bool is_terminator(const Region *block, const Op *op);

// Operand `index` of `op` or, if that is NULL, output `index` of `block`. A terminator's operands
// count once, as operands.
typedef struct UseLink {
    const Op *op;
    const Region *block;
    int index;
    struct UseLink *next, **link; // the list of one value's uses, in no order
} UseLink;

// NULL if nothing uses the value.
const UseLink *first_use(Editor *editor, const Value *value);
// Whether a block lists the value as an output, other than through a terminator.
bool is_listed_output(Editor *editor, const Value *value);

// Ops

// Its results have fresh names, and no types. In MLIR each needs one.
Op *edit_insert_op(Editor *editor, Point point, const char *kind, Values inputs, int result_count);
// Replaces an op that has no regions. The new op takes over its name and its result values, so no
// use changes, but none of its attributes.
Op *edit_replace_op(Editor *editor, const Op *op, const char *kind, Values inputs);
// The same for MLIR, but the new op also takes over the attributes, the location and the regions.
// It may be of the same kind, to change the number of operands.
Op *edit_recast_op(Editor *editor, const Op *op, const char *kind, Values inputs);
// Drops the marked results of an op that an edit made. No op that stays may use them.
void edit_drop_results(Editor *editor, const Op *op, const bool *is_dropped);
// A copy of an op without regions, with fresh results and as many operands. It is printed as the
// original is written, so the copy loses nothing that the reader skipped.
Op *edit_copy_op(Editor *editor, Point point, const Op *op, Values inputs);
// Names an op that an edit made. A number is appended if another op has the name.
void edit_name_op(Editor *editor, const Op *op, Str name);
// Moves the op and its regions, to any block.
void edit_move_op(Editor *editor, const Op *op, Point point);
// Erases the op and its regions. No op that stays may use its results.
void edit_erase_op(Editor *editor, const Op *op);
// Moves the constants and ops of a region of one block to `point`, with `arguments` for its inputs.
// Returns the values that it gave. The op that held it must then be erased.
Values edit_inline_region(Editor *editor, Point point, const Region *region, Values arguments);

// Adds the attribute, or replaces that of its name. What it points to must live in the arena.
// MLIR text spells an integer as an i64, a list of them as `array<i64: ...>` and a string in
// quotes; for any other form, such as an enum or a symbol, give `spelling`, and otherwise NULL.
// If a recast op took over a dictionary attribute, its entries can be added to but not changed.
// On an op that was read in a pretty form, only an entry of its `{...}` can be set.
void edit_set_attr(Editor *editor, const Op *op, Attr attr, const char *spelling);
// Drops an attribute, if it is there, of an op that an edit made.
void edit_drop_attr(Editor *editor, const Op *op, const char *name);

// Functions of MLIR text. An ONNX function can only be erased.

// A private copy, with a name made from the original's.
const Function *edit_clone_function(Editor *editor, const Function *function);
// No op that stays may refer to it. It keeps its place in `functions`, without a body.
void edit_erase_function(Editor *editor, const Function *function);
// Replaces a call by a copy of the function's body, which must be one block.
void edit_inline_call(Editor *editor, const Op *call, const Function *function);
// Gives a new op its region: a copy of such a body, which ends with an op of the kind `terminator`.
void edit_add_region(Editor *editor, const Op *op, const Function *function,
                     const char *terminator);

// Uses

void edit_set_operand(Editor *editor, const Op *op, int index, const Value *value);
// Makes the uses of `old` use `value`, and returns whether none is left. In ONNX and JSON a block's
// output is replaced only if `value` belongs to that block and is not yet an input or an output.
// It then takes over the output's declared type and, in the entry function, its name.
bool edit_replace_uses(Editor *editor, const Value *old, const Value *value);
// Erases the op, with `values` in place of its results. Where a result must stay, a new op of the
// kind `identity` gives it. MLIR never needs one.
void edit_bypass_op(Editor *editor, const Op *op, Values values, const char *identity);

// Values

// Adds an initializer, called `name` or, if that is taken, `name_1` or the like. Not for MLIR,
// where a constant is an op. A tensor that was read keeps its bytes, wherever it is put.
Value *edit_add_constant(Editor *editor, const Region *block, Str name, const Tensor *tensor);
// For these three, no op that stays may use the value. An input is a function's, or that of a
// region of a recast op.
void edit_drop_constant(Editor *editor, const Value *constant);
void edit_drop_input(Editor *editor, const Value *input);
void edit_drop_inputs(Editor *editor, const Region *block, const bool *is_dropped);
// Renames the value. A number is appended if another in its function has the name.
void edit_rename(Editor *editor, const Value *value, Str name);

// Types

// A type of an analysis, in the graph's own tables. Symbols correspond by name.
const Type *edit_import_type(Editor *editor, const TypeTable *from, const Type *type);
// A constant of a static type of booleans or integers. The elements are copied.
const Tensor *edit_int_tensor(Editor *editor, const Type *type, const int64_t *elements);
// Declares the type. Where the format allows it, NULL removes the declaration.
void edit_set_type(Editor *editor, const Value *value, const Type *type);
// After edit_set_type: where the source gives one of these axes (bit i is axis i) a name that the
// reader could not use, such as `unk__12`, that name is printed in place of the new size.
void edit_keep_axis_names(Editor *editor, const Value *value, uint64_t axes);
void edit_set_result_type(Editor *editor, const Function *function, int index, const Type *type);
// Comments on values, in place of any that were printed before. Only MLIR text has room for them.
// ONNX and JSON take one note on no value: a condition on the inputs, which goes in their metadata.
void edit_set_notes(Editor *editor, Notes notes);
