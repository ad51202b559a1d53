// What edits have changed since a graph was read. Only edit.h writes this record; printers consult
// it, and copy everything else from the source.
#pragma once

#include "ir/graph.h"

typedef struct AttrChange {
    Str name;
    Str spelling; // the value as MLIR text; may be empty
} AttrChange;

typedef Array(AttrChange) AttrChanges;

typedef struct OpChanges {
    Values read_inputs; // the original operands; `items` is NULL if they are unchanged
    AttrChanges attrs;
    const Op *model; // after edit_recast_op: the source op that gives its attributes and location
    bool is_renamed;
    bool is_displaced; // it is new, erased or moved
    bool is_erased;
} OpChanges;

typedef struct ValueChanges {
    const Type *read_type; // valid if `is_retyped`
    uint64_t named_axes;   // see edit_keep_axis_names
    bool is_retyped, is_renamed, is_erased;
    bool is_displaced; // it is new, erased or moved to another block
} ValueChanges;

struct BlockChanges {
    bool has_new_ops, has_new_constants; // some were added, erased or moved
    Array(const Op *) departed;          // source ops that were erased or moved from this block
    Values read_inputs, read_outputs;    // the originals; `items` is NULL if they are unchanged
    // Of the function whose body this is:
    const Type **read_result_types; // the originals; NULL if they are unchanged
    bool is_clone, is_erased;       // a clone has the `span` of its original
};

typedef struct Note {
    const Value *value;
    Str text;
} Note;

typedef Array(Note) Notes;

struct Changes {
    Array(OpChanges) ops; // by id. An id past the end has no changes
    Array(ValueChanges) values;
    Notes notes;
    bool has_notes; // they replace those of the source, even if there are none
    struct Editor *editor;
};

// The metadata key under which ONNX and JSON files keep the note on the whole graph.
#define GRAPH_NOTE_KEY "shaped.assumes"

// The graph's new note, appended with `and` to the `earlier` one. Empty if there is nothing new.
static inline Str graph_note(const Graph *graph, Str earlier) {
    const Notes *notes = graph->changes ? &graph->changes->notes : NULL;
    if (!notes || notes->count != 1 || notes->items[0].value)
        return (Str){0};
    Str text = notes->items[0].text;
    if (earlier.size >= text.size &&
        str_equal(str_slice(earlier, earlier.size - text.size, earlier.size), text))
        return (Str){0};
    return arena_printf(graph->arena, "%.*s%s%.*s", STR_ARGS(earlier), earlier.size ? " and " : "",
                        STR_ARGS(text));
}

static inline const OpChanges *op_changes(const Graph *graph, const Op *op) {
    static const OpChanges none = {0};
    const Changes *changes = graph->changes;
    return changes && op->id < changes->ops.count ? &changes->ops.items[op->id] : &none;
}

// `value` may be NULL.
static inline const ValueChanges *value_changes(const Graph *graph, const Value *value) {
    static const ValueChanges none = {0};
    const Changes *changes = graph->changes;
    bool is_listed = changes && value && value->id < changes->values.count;
    return is_listed ? &changes->values.items[value->id] : &none;
}

static inline const BlockChanges *block_changes(const Region *block) {
    static const BlockChanges none = {0};
    return block->changes ? block->changes : &none;
}

// The type that the source declares for a value, or NULL.
static inline const Type *read_type_of(const Graph *graph, const Value *value) {
    const ValueChanges *changes = value_changes(graph, value);
    return changes->is_retyped ? changes->read_type : value->written;
}

static inline Values read_inputs_of(const Graph *graph, const Op *op) {
    Values read = op_changes(graph, op)->read_inputs;
    return read.items ? read : op->inputs;
}

// The block's inputs, with those that have been dropped.
static inline Values read_arguments_of(const Region *block) {
    Values read = block_changes(block)->read_inputs;
    return read.items ? read : block->inputs;
}

// Whether use `index` must be printed anew, because it refers to another value or its value was
// renamed. `read` is the original list, or has no `items` if the list is unchanged.
static inline bool use_has_new_name(const Graph *graph, Values uses, Values read, int index) {
    return (read.items && read.items[index] != uses.items[index]) ||
           value_changes(graph, uses.items[index])->is_renamed;
}

// The change to the attribute of this name, or NULL.
static inline const AttrChange *attr_change(const OpChanges *changes, Str name) {
    array_each (change, &changes->attrs) {
        if (str_equal(change->name, name))
            return change;
    }
    return NULL;
}
