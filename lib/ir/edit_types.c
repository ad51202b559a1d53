// Edits to declared types. They do not need the editor's index, so a transform that only declares
// types never builds it.
#include "dim/copy.h"
#include "ir/editor.h"

static Dim import_dim(void *argument, Dim dim) {
    Editor *editor = argument;
    if (dim_is_int(dim) || !dim_is_known(dim))
        return dim;
    void **slot = map_slot_copying(editor->arena, &editor->imports.dims, KEY_OF(dim));
    if (!*slot) {
        Dim own = dim_import(editor->graph->dims, editor->imports.from->dims, dim);
        *slot = arena_copy(editor->arena, &own, sizeof own);
    }
    return *(const Dim *)*slot;
}

static const Type *import_type(Editor *editor, const Type *type) {
    TypeTable *types = editor->graph->types;
    Type model = *type;
    Dim dims[MAX_RANK];
    for (int axis = 0; axis < type->shape.rank; axis++)
        dims[axis] = import_dim(editor, type->shape.dims[axis]);
    model.shape.dims = dims;
    if (type->dtype >= DTYPE_BUILTIN_COUNT)
        model.dtype = dtype_named(types, dtype_info(editor->imports.from, type->dtype)->name);
    const Type **parts = arena_raw_array(editor->arena, const Type *, type->part_count);
    for (int i = 0; i < type->part_count; i++)
        parts[i] = edit_import_type(editor, editor->imports.from, type->parts[i]);
    model.parts = parts;
    return type_intern(types, &model);
}

const Type *edit_import_type(Editor *editor, const TypeTable *from, const Type *type) {
    Imports *imports = &editor->imports;
    if (from == editor->graph->types)
        return type;
    if (imports->from != from)
        *imports = (Imports){from};
    while (imports->types.count <= type->id)
        array_push(editor->arena, &imports->types, NULL);
    if (!imports->types.items[type->id]) {
        const Type *own = import_type(editor, type);
        imports->types.items[type->id] = own;
    }
    return imports->types.items[type->id];
}

const Tensor *edit_int_tensor(Editor *editor, const Type *type, const int64_t *elements) {
    Tensor tensor = {type, TENSOR_INTS, false,
                     arena_copy(editor->arena, elements, (size_t)type->size * sizeof *elements)};
    return arena_copy(editor->arena, &tensor, sizeof tensor);
}

void edit_set_type(Editor *editor, const Value *value, const Type *type) {
    const Type *read = read_type_of(editor->graph, value);
    ValueChanges *changes = change_value(editor, value);
    changes->read_type = read;
    changes->is_retyped = true;
    changes->named_axes = 0;
    if (!editor->is_indexed && value->written != type)
        save_bytes(editor, &value->written, sizeof(void *));
    ((Value *)value)->written = type;
}

void edit_keep_axis_names(Editor *editor, const Value *value, uint64_t axes) {
    change_value(editor, value)->named_axes = axes;
}

void edit_set_result_type(Editor *editor, const Function *function, int index, const Type *type) {
    BlockChanges *changes = &block_index(editor, &function->body)->changes;
    if (!changes->read_result_types)
        changes->read_result_types = arena_copy(editor->arena, function->result_types,
                                                (size_t)function->result_count * sizeof(Type *));
    save_bytes(editor, &function->result_types[index], sizeof(void *));
    function->result_types[index] = type;
}

void edit_set_notes(Editor *editor, Notes notes) {
    editor->graph->changes->notes = notes;
    editor->graph->changes->has_notes = true;
}
