// Putting the sizes and values that options fix into the entry function's signature.
#include "transforms/simplify/mlir.h"

#include "rules/contents.h"
#include "transforms/interface.h"

bool fixes_an_input(const Graph *graph, const Analysis *analysis) {
    Values inputs = graph->entry ? read_arguments_of(&graph->entry->body) : (Values){0};
    for (int i = 0; i < inputs.count; i++) {
        const ValueResult *result = result_of(analysis, inputs.items[i]);
        const Type *read = read_type_of(graph, inputs.items[i]);
        if (!result || !read || !type_has_elements(read))
            continue;
        Shape shape = result->type->shape;
        if (shape.rank != read->shape.rank || value_changes(graph, inputs.items[i])->is_erased)
            return true;
        for (int axis = 0; axis < shape.rank; axis++)
            if (dim_is_int(shape.dims[axis]) && !dim_is_int(read->shape.dims[axis]))
                return true;
        ValueInfo info = {result->type, result->contents, COND_TRUE};
        if (result->contents && dim_is_int(info_fill(analysis->cx, &info)))
            return true;
    }
    return false;
}

// They are the first ops of the entry function, and newer than the analysis.
void drop_unused_input_constants(Graph *graph, const Analysis *analysis) {
    Editor *editor = editor_of(graph);
    for (const Op *op = graph->entry ? graph->entry->body.first : NULL;
         op && op->id >= analysis->graph->op_count; op = op->next)
        if (!first_use(editor, op->outputs.items[0]))
            edit_erase_op(editor, op);
}

// The written type with the inferred numbers in place of its `?`s.
static const Type *with_numbers(Graph *graph, const Type *written, Shape inferred) {
    Dim dims[MAX_RANK];
    for (int axis = 0; axis < inferred.rank; axis++)
        dims[axis] =
            dim_is_int(inferred.dims[axis]) ? inferred.dims[axis] : written->shape.dims[axis];
    return type_with_shape(graph->types, written, (Shape){inferred.rank, dims});
}

void convert_pinned_inputs(Graph *graph, const Analysis *analysis) {
    if (!graph->entry || !graph_has_domain(graph, "stablehlo") || entry_has_callers(graph))
        return;
    Editor *editor = editor_of(graph);
    const Region *body = &graph->entry->body;
    for (int i = body->inputs.count; i-- > 0;) {
        Value *input = body->inputs.items[i];
        const ValueResult *result = result_of(analysis, input);
        const Type *written = input->written;
        if (!result || !written || written->kind != TYPE_TENSOR || written->encoding ||
            written->dtype >= DTYPE_BUILTIN_COUNT || written->shape.rank <= 0 ||
            written->shape.rank != result->type->shape.rank)
            continue;
        const Type *stated = with_numbers(graph, written, result->type->shape);
        if (stated == written)
            continue;
        const Op *convert = edit_insert_op(editor, (Point){body, body->first}, "stablehlo.convert",
                                           VALUES(input), 1);
        edit_set_type(editor, convert->outputs.items[0], written);
        edit_replace_uses(editor, input, convert->outputs.items[0]);
        edit_set_operand(editor, convert, 0, input);
        edit_set_type(editor, input, stated);
    }
}
