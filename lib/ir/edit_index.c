// The editor's index: where each op and value stands, and who uses each value.
#include "ir/editor.h"

// The item at `id`. If it is not there yet, the array is filled with zeros up to `wanted` items.
#define item_by_id(arena, array, id, wanted)                                                       \
    ((id) < (array)->count ? &(array)->items[id]                                                   \
                           : (array_reserve(arena, array, wanted),                                 \
                              memset((array)->items + (array)->count, 0,                           \
                                     ((wanted) - (array)->count) * sizeof *(array)->items),        \
                              (array)->count = (wanted), &(array)->items[id]))

Editor *editor_of(Graph *graph) {
    if (!graph->changes) {
        Editor *editor = arena_new(graph->arena, Editor);
        *editor = (Editor){graph, graph->arena};
        graph->changes = arena_copy(graph->arena, &(Changes){.editor = editor}, sizeof(Changes));
    }
    return graph->changes->editor;
}

OpChanges *change_op(Editor *editor, const Op *op) {
    return item_by_id(editor->arena, &editor->graph->changes->ops, op->id, editor->graph->op_count);
}

ValueChanges *change_value(Editor *editor, const Value *value) {
    Graph *graph = editor->graph;
    return item_by_id(editor->arena, &graph->changes->values, value->id, graph->value_count);
}

OpIndex *op_index(Editor *editor, const Op *op) {
    index_graph(editor);
    return item_by_id(editor->arena, &editor->ops, op->id, editor->graph->op_count);
}

ValueIndex *value_index(Editor *editor, const Value *value) {
    index_graph(editor);
    return item_by_id(editor->arena, &editor->values, value->id, editor->graph->value_count);
}

BlockIndex *block_index(Editor *editor, const Region *block) {
    if (!block->changes) {
        save_bytes(editor, &block->changes, sizeof(void *));
        ((Region *)block)->changes = &arena_new(editor->arena, BlockIndex)->changes;
    }
    return (BlockIndex *)block->changes;
}

// Each list starts with a sentinel in the arena. Links cannot point into the index, which moves
// when it grows.
void link_use(Editor *editor, UseLink *use, const Value *value) {
    if (!value)
        return;
    ValueIndex *index = value_index(editor, value);
    if (!index->uses)
        index->uses = arena_new(editor->arena, UseLink);
    UseLink *head = index->uses;
    use->next = head->next;
    use->link = &head->next;
    if (use->next)
        use->next->link = &use->next;
    head->next = use;
}

void unlink_use(UseLink *use) {
    if (!use->link)
        return;
    *use->link = use->next;
    if (use->next)
        use->next->link = use->link;
    use->link = NULL;
}

static UseLink *link_uses(Editor *editor, Values values, const Op *op, const Region *block) {
    UseLink *uses = arena_raw_array(editor->arena, UseLink, values.count);
    for (int i = 0; i < values.count; i++) {
        uses[i] = (UseLink){op, block, i};
        link_use(editor, &uses[i], values.items[i]);
    }
    return uses;
}

void index_value(Editor *editor, Value *value, Region *block) {
    ValueIndex *index = value_index(editor, value);
    index->block = block;
    index->slot = -1;
    register_name(editor, value);
}

static void index_values(Editor *editor, Values values, Region *block) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i])
            index_value(editor, values.items[i], block);
}

void index_region(Editor *editor, Region *region, const Op *owner, uint32_t function) {
    for (Region *block = region; block; block = block->next_block) {
        BlockIndex *index = block_index(editor, block);
        index->owner = owner;
        index->function = function;
        index_values(editor, block->inputs, block);
        index_values(editor, block->constants, block);
        for (int i = 0; i < block->constants.count; i++)
            value_index(editor, block->constants.items[i])->slot = i;
        for (Op *op = block->first, *previous = NULL; op; previous = op, op = op->next)
            index_op(editor, op, block, previous);
        if (index->output_uses ||
            (block->last && block->last->inputs.items == block->outputs.items))
            continue;
        index->output_uses = link_uses(editor, block->outputs, NULL, block);
        for (int i = 0; i < block->outputs.count; i++)
            if (block->outputs.items[i])
                value_index(editor, block->outputs.items[i])->outputs++;
    }
}

void index_op(Editor *editor, Op *op, Region *block, Op *previous) {
    budget_spend(editor->arena->budget, 1);
    UseLink *uses = op_index(editor, op)->uses;
    uses = uses ? uses : link_uses(editor, op->inputs, op, NULL);
    *op_index(editor, op) = (OpIndex){previous, block, uses};
    index_values(editor, op->outputs, block);
    for (Region *region = op->regions; region; region = region->next)
        index_region(editor, region, op, block_index(editor, block)->function);
}

static void mark_interface(Editor *editor, Values values) {
    for (int i = 0; i < values.count; i++)
        value_index(editor, values.items[i])->is_interface = true;
}

void index_graph(Editor *editor) {
    if (editor->is_indexed)
        return;
    const Graph *graph = editor->graph;
    editor->is_indexed = true;
    save_graph(editor);
    array_each (function, &graph->functions) {
        array_push(editor->arena, &editor->names, (Map){0});
        index_region(editor, &(*function)->body, NULL, (*function)->id);
    }
    if (graph->entry && !has_ssa_names(editor)) {
        mark_interface(editor, graph->entry->body.inputs);
        mark_interface(editor, graph->entry->body.outputs);
    }
}

// Finding things

Point before_op(Editor *editor, const Op *op) {
    return (Point){op_index(editor, op)->block, op};
}

// A JSON graph that was converted from MLIR has its terminators, but lists the outputs apart.
bool is_terminator(const Region *block, const Op *op) {
    return op == block->last && op->outputs.count == 0 &&
           (op->inputs.items == block->outputs.items || str_ends_with(op->kind->name, ".return") ||
            str_ends_with(op->kind->name, ".yield"));
}

Point end_of_block(const Region *block) {
    return (Point){block, block->last && is_terminator(block, block->last) ? block->last : NULL};
}

const Region *block_of_value(Editor *editor, const Value *value) {
    return value_index(editor, value)->block;
}

const Op *owner_of_block(Editor *editor, const Region *block) {
    index_graph(editor);
    return block_index(editor, block)->owner;
}

const Op *previous_op(Editor *editor, const Op *op) {
    return op_index(editor, op)->previous;
}

const UseLink *first_use(Editor *editor, const Value *value) {
    const UseLink *head = value_index(editor, value)->uses;
    return head ? head->next : NULL;
}

bool is_listed_output(Editor *editor, const Value *value) {
    return value_index(editor, value)->outputs > 0;
}
