// Adds, removes and replaces ops in the text of a JSON graph, and keeps the rest of it as written.
//
// Opening indexes the ops by name, an edit only marks one of them, and writing makes the new text.
// So any number of edits cost a fixed number of passes over the text.
#pragma once

#include "base/fault.h"

typedef struct OpEditor {
    bool is_open;
    ShapedBytes text;
    Bytes ops; // of IndexedOp: those of `text` in its order, then those that edits brought
    size_t written_count; // how many are of `text`
    Bytes buckets;        // of size_t: a hash table by name, chained through `ops`
    Bytes added;          // of size_t: the ops to append at the top level
    bool has_top_level;
} OpEditor;

// Start with a zeroed editor. False if the text is not JSON. Nothing is copied: the text and the
// JSON values passed below must last until the editor is closed.
bool op_editor_open(OpEditor *editor, ShapedBytes text);
void op_editor_close(OpEditor *editor);

// `op` is a JSON object, and `name` a JSON string.
bool op_editor_add(OpEditor *editor, ShapedBytes op, Problem *problem);
bool op_editor_remove(OpEditor *editor, ShapedBytes name, Problem *problem);
bool op_editor_replace(OpEditor *editor, ShapedBytes name, ShapedBytes op, Problem *problem);
void op_editor_write(const OpEditor *editor, Bytes *out);
