// Undoing edits: the memory that they write to is saved first, and put back in reverse order.
#include "ir/editor.h"

void save_bytes(Editor *editor, const void *address, size_t size) {
    Saved saved = {(void *)address, size};
    if (size == 0)
        return;
    if (size <= sizeof saved.word)
        memcpy(&saved.word, address, size);
    else
        saved.copy = arena_copy(editor->arena, address, size);
    array_push(editor->arena, &editor->saved, saved);
}

static void save_list(Editor *editor, Values values) {
    save_bytes(editor, values.items, (size_t)values.count * sizeof(Value *));
}

static void save_values(Editor *editor, Values values) {
    for (int i = 0; i < values.count; i++)
        save_bytes(editor, values.items[i], values.items[i] ? sizeof(Value) : 0);
}

static void save_region(Editor *editor, const Region *region) {
    for (const Region *block = region; block; block = block->next_block) {
        save_bytes(editor, block, sizeof *block);
        save_list(editor, block->inputs);
        save_list(editor, block->constants);
        save_list(editor, block->outputs);
        save_values(editor, block->inputs);
        save_values(editor, block->constants);
        region_each_op (op, block) {
            save_bytes(editor, op, sizeof *op);
            save_list(editor, op->inputs);
            save_values(editor, op->outputs);
            for (const Region *inner = op->regions; inner; inner = inner->next)
                save_region(editor, inner);
        }
    }
}

void save_graph(Editor *editor) {
    Graph *graph = editor->graph;
    save_bytes(editor, &graph->op_count, sizeof graph->op_count);
    save_bytes(editor, &graph->value_count, sizeof graph->value_count);
    array_each (function, &graph->functions) {
        save_region(editor, &(*function)->body);
    }
}

void edit_undo_all(Graph *graph) {
    const Editor *editor = graph->changes ? graph->changes->editor : NULL;
    for (size_t i = editor ? editor->saved.count : 0; i-- > 0;) {
        const Saved *saved = &editor->saved.items[i];
        memcpy(saved->address, saved->size <= sizeof saved->word ? &saved->word : saved->copy,
               saved->size);
    }
    graph->changes = NULL;
}
