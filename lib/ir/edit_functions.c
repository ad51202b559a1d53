// Edits that copy or erase a function's body. A copy refers to the same source text as its
// original and has the same record of changes, so it prints as the original would.
#include "ir/editor.h"

typedef struct Copier {
    Editor *editor;
    Map copies; // of values, by the original's id
} Copier;

static void set_copy(Copier *copier, const Value *original, const Value *copy) {
    *map_slot(copier->editor->arena, &copier->copies, KEY_OF(original->id)) = (Value *)copy;
}

// The copy of each value that has one, and otherwise the value itself.
static Values mapped(Copier *copier, Values values) {
    Values list = copy_values(copier->editor->arena, values);
    for (int i = 0; i < list.count; i++) {
        Value *copy = list.items[i] ? map_get(&copier->copies, KEY_OF(list.items[i]->id)) : NULL;
        list.items[i] = copy ? copy : list.items[i];
    }
    return list;
}

static Values copy_definitions(Copier *copier, Values values, const Op *op) {
    Editor *editor = copier->editor;
    for (int i = 0; i < values.count; i++) {
        const Value *original = values.items[i];
        if (!original)
            continue;
        Value *copy = graph_new_value(editor->graph, original->name, op);
        copy->written = original->written;
        copy->span = original->span;
        ValueChanges changes = *value_changes(editor->graph, original);
        changes.is_displaced = true;
        *change_value(editor, copy) = changes;
        set_copy(copier, original, copy);
    }
    return mapped(copier, values);
}

static void copy_region(Copier *copier, Region *copy, const Region *region);

static Op *copy_op(Copier *copier, const Op *op) {
    Editor *editor = copier->editor;
    Op *copy = duplicate_op(editor, op, mapped(copier, op->inputs));
    Region **link = &copy->regions;
    for (const Region *region = op->regions; region; region = region->next) {
        *link = arena_new(editor->arena, Region);
        copy_region(copier, *link, region);
        link = &(*link)->next;
    }
    copy->outputs = copy_definitions(copier, op->outputs, copy);
    return copy;
}

static void copy_block_changes(Copier *copier, const Region *copy, const Region *block) {
    const BlockChanges *old = block_changes(block);
    BlockChanges *changes = &block_index(copier->editor, copy)->changes;
    changes->has_new_ops = old->has_new_ops;
    changes->read_result_types = old->read_result_types;
    if (old->read_inputs.items)
        changes->read_inputs = mapped(copier, old->read_inputs);
    array_each (departed, &old->departed) {
        array_push(copier->editor->arena, &changes->departed, *departed);
    }
}

static void copy_region(Copier *copier, Region *copy, const Region *region) {
    for (const Region *block = region; block; block = block->next_block) {
        *copy = (Region){block->name, copy_definitions(copier, block->inputs, NULL),
                         .source = block->source};
        copy_block_changes(copier, copy, block);
        region_each_op (op, block) {
            region_append(copy, copy_op(copier, op));
        }
        bool has_terminator =
            block->last && copy->last && block->last->inputs.items == block->outputs.items;
        copy->outputs = has_terminator ? copy->last->inputs : mapped(copier, block->outputs);
        if (block->next_block)
            copy = copy->next_block = arena_new(copier->editor->arena, Region);
    }
}

static Function *add_function(Editor *editor, Str stem) {
    Graph *graph = editor->graph;
    save_bytes(editor, &graph->functions, sizeof graph->functions);
    if (!editor->has_own_function_names) {
        save_bytes(editor, &graph->functions_by_name, sizeof graph->functions_by_name);
        graph->functions_by_name = map_copy(editor->arena, &graph->functions_by_name);
        editor->has_own_function_names = true;
    }
    Str name = stem;
    while (graph_find_function(graph, name))
        name = arena_printf(editor->arena, "%.*s_%u", STR_ARGS(stem), ++editor->serial);
    array_push(editor->arena, &editor->names, (Map){0});
    return graph_add_function(graph, name);
}

const Function *edit_clone_function(Editor *editor, const Function *function) {
    index_graph(editor);
    Function *clone = add_function(editor, function->name), named = *clone;
    *clone = *function;
    clone->name = named.name;
    clone->id = named.id;
    clone->is_public = false;
    clone->result_types = arena_copy(editor->arena, function->result_types,
                                     (size_t)function->result_count * sizeof(Type *));
    copy_region(&(Copier){editor}, &clone->body, &function->body);
    block_index(editor, &clone->body)->changes.is_clone = true;
    index_region(editor, &clone->body, NULL, clone->id);
    return clone;
}

void edit_erase_function(Editor *editor, const Function *function) {
    index_graph(editor);
    forget_region(editor, &function->body);
    block_index(editor, &function->body)->changes.is_erased = true;
    save_bytes(editor, function, sizeof *function);
    Function *erased = (Function *)function;
    erased->body = (Region){.changes = function->body.changes};
    erased->has_body = false;
    erased->result_count = 0;
    erased->attrs = (Attrs){0};
}

void edit_inline_call(Editor *editor, const Op *call, const Function *function) {
    Point point = before_op(editor, call);
    const Region *body = &function->body;
    Copier copier = {editor};
    for (int i = 0; i < body->inputs.count; i++)
        set_copy(&copier, body->inputs.items[i], call->inputs.items[i]);
    for (const Op *op = body->first; op != body->last; op = op->next) {
        Op *copy = copy_op(&copier, op);
        attach_op(editor, copy, point);
        resolve_name_clashes(editor, copy);
    }
    edit_bypass_op(editor, call, mapped(&copier, body->outputs), NULL);
}

void edit_add_region(Editor *editor, const Op *op, const Function *function,
                     const char *terminator) {
    Region *region = arena_new(editor->arena, Region);
    copy_region(&(Copier){editor}, region, &function->body);
    ((Op *)op)->regions = region;
    index_region(editor, region, op, block_index(editor, op_index(editor, op)->block)->function);
    edit_recast_op(editor, region->last, terminator, region->outputs);
    resolve_name_clashes(editor, op);
}
