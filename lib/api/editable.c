#include "api/editable.h"

#include "api/registry.h"
#include "formats/bytecode/bytecode.h"
#include "formats/vhlo/vhlo.h"

// `arg0=12,?`
static Str fixed_sizes(Arena *arena, const Value *input, Shape shape) {
    Buffer text = {arena};
    put_str(&text, input->name);
    for (int axis = 0; axis < shape.rank; axis++) {
        put_char(&text, axis ? ',' : '=');
        if (dim_is_int(shape.dims[axis]))
            put_int(&text, shape.dims[axis]);
        else
            put_char(&text, '?');
    }
    return buffer_str(&text);
}

// An export's names for its sizes are not in the text, so the options that use them cannot apply.
// Sizes that they fixed are passed on as numbers. The rest stay open, so that the program keeps the
// assertions which enforce the export's shapes.
static const Settings *settings_for_text(Shaped *shaped) {
    Arena *arena = &shaped->arena;
    Settings *settings = arena_copy(arena, &shaped->options.settings, sizeof *settings);
    if (!shaped->graph->claimed_outputs)
        return settings;
    settings->inputs = settings->binds = settings->assumes = (Strs){0};
    Values inputs = shaped->graph->entry->body.inputs;
    for (int i = 0; i < inputs.count; i++) {
        const Value *input = inputs.items[i];
        const Type *type = shaped->analysis->values[input->id].type;
        bool is_narrower = false;
        for (int axis = 0; type && axis < type->shape.rank; axis++)
            is_narrower |= dim_is_int(type->shape.dims[axis]) &&
                           type->shape.dims[axis] != shape_dim(input->written->shape, axis);
        if (is_narrower)
            array_push(arena, &settings->inputs, fixed_sizes(arena, input, type->shape));
    }
    return settings;
}

Str stored_program_text(Graph *graph) {
    if (!graph->bytecode)
        return vhlo_as_stablehlo(graph, builtin_syntaxes);
    Buffer text = {graph->arena};
    put_stablehlo_text(&text, graph);
    return buffer_str(&text);
}

Editable editable_graph(Shaped *shaped) {
    if (!shaped->graph->is_versioned)
        return own_graph(shaped);
    Graph *graph =
        graph_new(&shaped->arena, SHAPED_FORMAT_MLIR, stored_program_text(shaped->graph));
    read_mlir(graph, builtin_syntaxes);
    const Settings *settings = settings_for_text(shaped);
    return (Editable){graph,
                      {analyze_graph(graph, shaped->rules, settings), shaped->rules, settings}};
}
