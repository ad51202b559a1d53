// The formulas that MLIR's types cannot hold, as comments.
#include "transforms/annotate/mlir.h"

static bool says_something(const Type *type) {
    if (type->kind != TYPE_TENSOR)
        return false;
    for (int i = 0; i < type->shape.rank; i++)
        if (dim_is_known(type->shape.dims[i]))
            return true;
    return type->shape.rank == 0;
}

static bool needs_note(const Analysis *analysis, const ValueResult *result, bool has_respelled) {
    const Value *value = result->value;
    const Type *respelled = respelled_type(analysis, value);
    if (respelled)
        return respelled != value->written && !has_respelled;
    return !(value->written && value->written->is_static) && says_something(result->type);
}

// `f32[n, 3] or f32[m, 3]`
static Str note_text(const Analysis *analysis, const ValueResult *result) {
    const Type *respelled = respelled_type(analysis, result->value);
    Buffer text = {analysis->graph->arena};
    for (const ValueResult *each = result; each; each = each->next) {
        put_text(&text, each == result ? "" : " or ");
        put_type(&text, analysis->graph->types, respelled ? respelled : each->type);
    }
    return buffer_str(&text);
}

void add_formula_notes(Graph *graph, const Analysis *analysis, bool has_respelled) {
    Notes notes = {0};
    for (uint32_t id = 0; id < analysis->graph->value_count; id++) {
        const ValueResult *result = &analysis->values[id];
        if (result->value && result->value->name.size &&
            needs_note(analysis, result, has_respelled))
            array_push(graph->arena, &notes, (Note){result->value, note_text(analysis, result)});
    }
    edit_set_notes(editor_of(graph), notes);
}
