// Edits to a block's constants and inputs, and inlining a block.
#include "ir/editor.h"

static void attach_constant(Editor *editor, Value *constant, Region *block) {
    BlockIndex *index = block_index(editor, block);
    size_t count = (size_t)block->constants.count;
    if (count >= index->constant_room)
        block->constants.items = array_grown(editor->arena, block->constants.items, count,
                                             &index->constant_room, count + 1, sizeof(Value *));
    index_value(editor, constant, block);
    value_index(editor, constant)->slot = block->constants.count;
    block->constants.items[block->constants.count++] = constant;
    index->changes.has_new_constants = true;
}

static void detach_constant(Editor *editor, const Value *constant) {
    ValueIndex index = *value_index(editor, constant);
    Values *constants = &index.block->constants;
    Value *last = constants->items[index.slot] = constants->items[constants->count - 1];
    constants->count--;
    value_index(editor, last)->slot = index.slot;
    block_index(editor, index.block)->changes.has_new_constants = true;
    change_value(editor, constant)->is_displaced = true;
}

Value *edit_add_constant(Editor *editor, const Region *block, Str name, const Tensor *tensor) {
    index_graph(editor);
    Value *constant = new_value(editor, NULL);
    constant->literal = tensor;
    constant->written = tensor->type;
    attach_constant(editor, constant, (Region *)block);
    edit_rename(editor, constant, name);
    return constant;
}

void edit_drop_constant(Editor *editor, const Value *constant) {
    detach_constant(editor, constant);
    forget_values(editor, VALUES((Value *)constant));
}

void edit_drop_input(Editor *editor, const Value *input) {
    Region *block = value_index(editor, input)->block;
    keep_as_read(editor, &block_index(editor, block)->changes.read_inputs, block->inputs);
    int kept = 0;
    for (int i = 0; i < block->inputs.count; i++)
        if (block->inputs.items[i] != input)
            block->inputs.items[kept++] = block->inputs.items[i];
    block->inputs.count = kept;
    forget_values(editor, VALUES((Value *)input));
}

void edit_drop_inputs(Editor *editor, const Region *block, const bool *is_dropped) {
    index_graph(editor);
    keep_as_read(editor, &block_index(editor, block)->changes.read_inputs, block->inputs);
    remove_values(editor, &((Region *)block)->inputs, is_dropped);
}

Values edit_inline_region(Editor *editor, Point point, const Region *region, Values arguments) {
    index_graph(editor);
    for (int i = 0; i < region->inputs.count && i < arguments.count; i++)
        for (const UseLink *use; (use = first_use(editor, region->inputs.items[i]));)
            set_use(editor, (UseLink *)use, arguments.items[i]);
    while (region->constants.count) {
        Value *constant = region->constants.items[region->constants.count - 1];
        detach_constant(editor, constant);
        attach_constant(editor, constant, (Region *)point.block);
        make_name_unique(editor, constant);
    }
    while (region->first && !is_terminator(region, region->first))
        edit_move_op(editor, region->first, point);

    // Unlink the region's outputs, so that they can become outputs of the enclosing block.
    Values outputs = copy_values(editor->arena, region->outputs);
    unlink_outputs(editor, region);
    ((Region *)region)->outputs.count = 0;
    return outputs;
}
