// Edits that make a use refer to another value.
#include "ir/editor.h"

// ONNX declares an output's type in the list of outputs. A value that leaves that list would lose
// its declaration, so it is declared again.
static void keep_declared(Editor *editor, const Value *value) {
    if (value_changes(editor->graph, value)->is_retyped)
        return;
    edit_set_type(editor, value, value->written);
    edit_keep_axis_names(editor, value, UINT64_MAX);
}

void set_use(Editor *editor, UseLink *use, const Value *value) {
    const Op *op = use->op;
    Values uses = op ? op->inputs : use->block->outputs;
    if (op) {
        keep_as_read(editor, &change_op(editor, op)->read_inputs, uses);
    } else {
        keep_as_read(editor, &block_index(editor, use->block)->changes.read_outputs, uses);
        keep_declared(editor, uses.items[use->index]);
        value_index(editor, uses.items[use->index])->outputs--;
        value_index(editor, value)->outputs++;
    }
    uses.items[use->index] = (Value *)value;
    unlink_use(use);
    link_use(editor, use, value);
    make_visible(editor, value, op ? op_index(editor, op)->block : use->block);
}

void edit_set_operand(Editor *editor, const Op *op, int index, const Value *value) {
    set_use(editor, &op_index(editor, op)->uses[index], value);
}

static bool is_input(Editor *editor, const Value *value) {
    return !value->op && value_index(editor, value)->slot < 0 &&
           !value_changes(editor->graph, value)->is_erased;
}

// The block in which `value` may take the place of `old` as an output, or NULL.
static const Region *block_for_output(Editor *editor, const Value *old, const Value *value) {
    bool is_fixed = value_index(editor, old)->is_interface && is_input(editor, old);
    return is_fixed || is_input(editor, value) || value_index(editor, value)->outputs
               ? NULL
               : block_of_value(editor, value);
}

static void hand_over_name(Editor *editor, const Value *old, const Value *value) {
    Str name = old->name;
    value_index(editor, old)->is_interface = false;
    value_index(editor, value)->is_interface = true;
    set_name(editor, old,
             free_name(editor, block_index(editor, block_of_value(editor, value))->function, name));
    set_name(editor, value, name);
    make_name_unique(editor, value);
}

bool edit_replace_uses(Editor *editor, const Value *old, const Value *value) {
    if (old == value)
        return true;
    const Region *home = block_for_output(editor, old, value);
    bool is_entry_output = false;
    for (UseLink *use = (UseLink *)first_use(editor, old), *next; use; use = next) {
        next = use->next;
        if (!use->op && use->block != home)
            continue;
        is_entry_output |= !use->op && editor->graph->entry && home == &editor->graph->entry->body;
        if (!use->op && (old->written || !value->written)) // an output keeps its declaration
            edit_set_type(editor, value, old->written);
        set_use(editor, use, value);
    }
    if (is_entry_output && value_index(editor, old)->is_interface)
        hand_over_name(editor, old, value);
    return !first_use(editor, old);
}

void edit_bypass_op(Editor *editor, const Op *op, Values values, const char *identity) {
    for (int i = 0; i < op->outputs.count; i++) {
        const Value *result = op->outputs.items[i];
        if (!result || edit_replace_uses(editor, result, values.items[i]))
            continue;
        Op *copy =
            edit_insert_op(editor, before_op(editor, op), identity, VALUES(values.items[i]), 1);
        edit_replace_uses(editor, result, copy->outputs.items[0]);
    }
    edit_erase_op(editor, op);
}
