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
    Values read_inputs; // its operands as they were read; `items` is NULL while they still are
    AttrChanges attrs;
    const Op *model; // of a recast op: the op in the source whose attributes and location it keeps
    bool is_renamed;
    bool is_displaced; // it is new, erased, or away from its place in the source
    bool is_erased;
} OpChanges;

typedef struct ValueChanges {
    const Type *read_type; // valid if `is_retyped`
    uint64_t named_axes;   // see edit_keep_axis_names
    bool is_retyped, is_renamed, is_erased;
    bool is_displaced; // it is new, erased, or in another block than the source has it in
} ValueChanges;

struct BlockChanges {
    bool has_new_ops, has_new_constants; // some came, went or moved
    Array(const Op *) departed;          // ops of the source that left their place here
    Values read_inputs, read_outputs;    // `items` is NULL while they are as they were read
    // Of the function whose body this is:
    const Type **read_result_types; // NULL while they are as they were read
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

// What ONNX and JSON files call the note that is on no value.
#define GRAPH_NOTE_KEY "shaped.assumes"

// That note, joined to the one that the source has. Empty if there is no new one.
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

// Whether the source's name for an item of a list of uses is out of date. `read` is the list as it
// was read, or has no `items`.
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
