// Edits that make, copy, move and erase ops, and set their attributes.
#include "ir/editor.h"

Values copy_values(Arena *arena, Values values) {
    Value **items = arena_raw_array(arena, Value *, values.count + 1);
    for (int i = 0; i < values.count; i++)
        items[i] = values.items[i];
    return (Values){items, values.count};
}

Values values_without(Arena *arena, Values values, const bool *is_dropped) {
    Values kept = {arena_raw_array(arena, Value *, values.count + 1), 0};
    for (int i = 0; i < values.count; i++)
        if (!is_dropped[i])
            kept.items[kept.count++] = values.items[i];
    return kept;
}

void keep_as_read(Editor *editor, Values *read, Values values) {
    if (!read->items)
        *read = copy_values(editor->arena, values);
}

void make_visible(Editor *editor, const Value *value, const Region *user) {
    if (!value)
        return;
    bool may_be_shadowed = !has_ssa_names(editor) && block_of_value(editor, value) != user;
    if (may_be_shadowed || value->name.size == 0)
        make_name_unique(editor, value);
}

static void make_all_visible(Editor *editor, Values values, const Region *user) {
    for (int i = 0; i < values.count; i++)
        make_visible(editor, values.items[i], user);
}

static void detach(Editor *editor, const Op *op) {
    OpIndex index = *op_index(editor, op);
    *(index.previous ? &index.previous->next : &index.block->first) = op->next;
    *(op->next ? &op_index(editor, op->next)->previous : &index.block->last) = index.previous;
    BlockChanges *block = &block_index(editor, index.block)->changes;
    block->has_new_ops = true;
    if (!change_op(editor, op)->is_displaced)
        array_push(editor->arena, &block->departed, op);
    change_op(editor, op)->is_displaced = true;
}

void attach_op(Editor *editor, Op *op, Point point) {
    index_graph(editor);
    Region *block = (Region *)point.block;
    Op **back = point.before ? &op_index(editor, point.before)->previous : &block->last;
    Op *previous = *back;
    op->next = (Op *)point.before;
    *(previous ? &previous->next : &block->first) = *back = op;
    block_index(editor, block)->changes.has_new_ops = true;
    change_op(editor, op)->is_displaced = true;
    index_op(editor, op, block, previous);
}

static Op *new_op(Editor *editor, const OpKind *kind, Values inputs) {
    index_graph(editor);
    Op *op = graph_new_op(editor->graph, kind);
    op->inputs = copy_values(editor->arena, inputs);
    return op;
}

Value *new_value(Editor *editor, const Op *op) {
    Value *value = graph_new_value(editor->graph, (Str){0}, op);
    change_value(editor, value)->is_displaced = true;
    return value;
}

Op *edit_insert_op(Editor *editor, Point point, const char *kind, Values inputs, int result_count) {
    Op *op = new_op(editor, graph_kind(editor->graph, str_of(kind)), inputs);
    op->outputs = (Values){arena_raw_array(editor->arena, Value *, result_count), result_count};
    for (int i = 0; i < result_count; i++)
        op->outputs.items[i] = new_value(editor, op);
    attach_op(editor, op, point);
    make_all_visible(editor, inputs, point.block);
    const char *dot = strrchr(kind, '.');
    for (int i = 0; i < result_count; i++)
        edit_rename(editor, op->outputs.items[i], str_of(dot ? dot + 1 : kind));
    return op;
}

Op *edit_replace_op(Editor *editor, const Op *op, const char *kind, Values inputs) {
    Point point = before_op(editor, op);
    Op *heir = new_op(editor, graph_kind(editor->graph, str_of(kind)), inputs);
    heir->name = op->name;
    heir->outputs = op->outputs;
    for (int i = 0; i < op->outputs.count; i++)
        if (op->outputs.items[i])
            op->outputs.items[i]->op = heir;
    ((Op *)op)->outputs = (Values){0};
    if (point.block->last == op && point.block->outputs.items == op->inputs.items)
        ((Region *)point.block)->outputs = heir->inputs;
    attach_op(editor, heir, point);
    make_all_visible(editor, inputs, point.block);
    edit_erase_op(editor, op);
    return heir;
}

Op *edit_recast_op(Editor *editor, const Op *op, const char *kind, Values inputs) {
    index_graph(editor);
    Region *regions = op->regions;
    ((Op *)op)->regions = NULL;
    Op *heir = edit_replace_op(editor, op, kind, inputs);
    heir->attrs = op->attrs;
    heir->regions = regions;
    for (Region *region = regions; region; region = region->next)
        for (Region *block = region; block; block = block->next_block)
            block_index(editor, block)->owner = heir;
    OpChanges *changes = change_op(editor, heir), *old = change_op(editor, op);
    changes->model = op->places ? op : old->model;
    changes->attrs = old->attrs;
    return heir;
}

Op *duplicate_op(Editor *editor, const Op *op, Values inputs) {
    Op *copy = graph_new_op(editor->graph, op->kind);
    uint32_t id = copy->id;
    *copy = *op;
    copy->id = id;
    copy->next = NULL;
    copy->inputs = inputs;
    const OpChanges *old = op_changes(editor->graph, op);
    OpChanges changes = {copy_values(editor->arena, read_inputs_of(editor->graph, op)),
                         .model = old->model, .is_displaced = old->is_displaced};
    array_each (change, &old->attrs) {
        array_push(editor->arena, &changes.attrs, *change);
    }
    *change_op(editor, copy) = changes;
    return copy;
}

Op *edit_copy_op(Editor *editor, Point point, const Op *op, Values inputs) {
    index_graph(editor);
    Op *copy = duplicate_op(editor, op, copy_values(editor->arena, inputs));
    copy->outputs = copy_values(editor->arena, op->outputs);
    for (int i = 0; i < op->outputs.count; i++) {
        const Value *original = op->outputs.items[i];
        if (!original)
            continue;
        Value *result = copy->outputs.items[i] = new_value(editor, copy);
        result->written = read_type_of(editor->graph, original);
        edit_set_type(editor, result, original->written);
    }
    attach_op(editor, copy, point);
    make_op_name_unique(editor, copy, true);
    make_all_visible(editor, inputs, point.block);
    for (int i = 0; i < op->outputs.count; i++)
        if (op->outputs.items[i])
            edit_rename(editor, copy->outputs.items[i], op->outputs.items[i]->name);
    return copy;
}

static void make_all_unique(Editor *editor, Values values) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i] && values.items[i]->name.size)
            make_name_unique(editor, values.items[i]);
}

void resolve_name_clashes(Editor *editor, const Op *op) {
    make_all_visible(editor, op->inputs, op_index(editor, op)->block);
    make_all_unique(editor, op->outputs);
    for (const Region *region = op->regions; region; region = region->next) {
        for (const Region *block = region; block; block = block->next_block) {
            for (int i = 0; i < block->inputs.count; i++)
                unshadow_argument(editor, block->inputs.items[i]);
            make_all_unique(editor, block->inputs);
            make_all_unique(editor, block->constants);
            make_all_visible(editor, block->outputs, block);
            region_each_op (inner, block) {
                resolve_name_clashes(editor, inner);
            }
        }
    }
}

void edit_move_op(Editor *editor, const Op *op, Point point) {
    if (point.before == op)
        return;
    bool leaves_block = op_index(editor, op)->block != point.block;
    detach(editor, op);
    attach_op(editor, (Op *)op, point);
    resolve_name_clashes(editor, op);
    if (!leaves_block)
        return;
    make_op_name_unique(editor, (Op *)op, false);
    for (int i = 0; i < op->outputs.count; i++)
        if (op->outputs.items[i])
            change_value(editor, op->outputs.items[i])->is_displaced = true;
}

void forget_values(Editor *editor, Values values) {
    for (int i = 0; i < values.count; i++) {
        if (!values.items[i])
            continue;
        ValueChanges *changes = change_value(editor, values.items[i]);
        changes->is_erased = changes->is_displaced = true;
    }
}

static void forget_op(Editor *editor, const Op *op) {
    change_op(editor, op)->is_erased = true;
    UseLink *uses = op_index(editor, op)->uses;
    for (int i = 0; i < op->inputs.count; i++)
        unlink_use(&uses[i]);
    forget_values(editor, op->outputs);
    for (const Region *region = op->regions; region; region = region->next)
        forget_region(editor, region);
}

void unlink_outputs(Editor *editor, const Region *block) {
    UseLink *uses = block_index(editor, block)->output_uses;
    for (int i = 0; uses && i < block->outputs.count; i++) {
        unlink_use(&uses[i]);
        if (block->outputs.items[i])
            value_index(editor, block->outputs.items[i])->outputs--;
    }
}

void forget_region(Editor *editor, const Region *region) {
    for (const Region *block = region; block; block = block->next_block) {
        unlink_outputs(editor, block);
        forget_values(editor, block->inputs);
        forget_values(editor, block->constants);
        region_each_op (op, block) {
            forget_op(editor, op);
        }
    }
}

// The op keeps its `next`, so a loop over a block may erase its current op.
void edit_erase_op(Editor *editor, const Op *op) {
    detach(editor, op);
    forget_op(editor, op);
}

void edit_set_attr(Editor *editor, const Op *op, Attr attr, const char *spelling) {
    int at = 0, count = op->attrs.count;
    while (at < count && !str_equal(op->attrs.items[at].name, attr.name))
        at++;
    Attr *items = arena_raw_array(editor->arena, Attr, count + 1); // ops may share the old list
    for (int i = 0; i < count; i++)
        items[i] = op->attrs.items[i];
    items[at] = attr;
    save_bytes(editor, &op->attrs, sizeof op->attrs);
    ((Op *)op)->attrs = (Attrs){items, count + (at == count)};

    OpChanges *changes = change_op(editor, op);
    AttrChange change = {attr.name,
                         spelling ? arena_str(editor->arena, str_of(spelling)) : (Str){0}};
    AttrChange *earlier = (AttrChange *)attr_change(changes, attr.name);
    if (earlier)
        *earlier = change;
    else
        array_push(editor->arena, &changes->attrs, change);
}

void edit_drop_attr(Editor *editor, const Op *op, const char *name) {
    const Attr *dropped = attrs_find(op->attrs, name);
    if (!dropped)
        return;
    Attr *items = arena_raw_array(editor->arena, Attr, op->attrs.count);
    int count = 0;
    for (int i = 0; i < op->attrs.count; i++)
        if (&op->attrs.items[i] != dropped)
            items[count++] = op->attrs.items[i];
    ((Op *)op)->attrs = (Attrs){items, count};
}

void remove_values(Editor *editor, Values *values, const bool *is_dropped) {
    for (int i = 0; i < values->count; i++)
        if (is_dropped[i])
            forget_values(editor, (Values){&values->items[i], 1});
    *values = values_without(editor->arena, *values, is_dropped);
}

void edit_drop_results(Editor *editor, const Op *op, const bool *is_dropped) {
    remove_values(editor, &((Op *)op)->outputs, is_dropped);
    renumber_results(editor, op);
}
