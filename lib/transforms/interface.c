#include "transforms/interface.h"

#include "ir/escapes.h"
#include "rules/contents.h"

// NULL unless every element is a number.
static const Tensor *fixed_tensor(Editor *editor, const Analyzed *analyzed,
                                  const ValueResult *input) {
    Infer *cx = analyzed->analysis->cx;
    const Type *type = input->type;
    const Tensor *fallback = input->value->literal;
    if (fallback && input->contents->literal == fallback)
        return fallback; // --freeze-initializers
    DimList elements = info_elements(cx, &(ValueInfo){type, input->contents, COND_TRUE});
    if (!elements.at || elements.count != type->size)
        return NULL;
    for (int i = 0; i < elements.count; i++)
        if (!dim_is_int(elements.at[i]))
            return NULL;
    type = imported_type(editor, analyzed->analysis, type);
    if (!dtype_is(cx->types, input->type->dtype, CLASS_FLOAT))
        return edit_int_tensor(editor, type, elements.at);
    double *reals = arena_raw_array(cx->arena, double, elements.count);
    for (int i = 0; i < elements.count; i++)
        reals[i] = (double)elements.at[i];
    return arena_copy(cx->arena, &(Tensor){type, TENSOR_FLOATS, false, reals}, sizeof(Tensor));
}

typedef struct CallSearch {
    const Graph *graph;
    bool is_found;
} CallSearch;

static void note_call_of_entry(void *argument, const Op *op) {
    CallSearch *search = argument;
    const Attr *callee = direct_callee(op);
    search->is_found |= callee && callee->kind == ATTR_STRING &&
                        graph_find_function(search->graph, callee->string) == search->graph->entry;
}

bool entry_has_callers(const Graph *graph) {
    CallSearch search = {graph, escaping_functions(graph)[graph->entry->id]};
    graph_each_op(graph, note_call_of_entry, &search);
    return search.is_found;
}

static const char *constant_op_for(const Graph *graph, const Type *type) {
    bool is_stablehlo = type->kind == TYPE_TENSOR && graph_has_domain(graph, "stablehlo");
    return is_stablehlo ? "stablehlo.constant" : "arith.constant";
}

static const Value *add_constant(Graph *graph, Str name, const Tensor *tensor) {
    Editor *editor = editor_of(graph);
    const Region *body = &graph->entry->body;
    if (!graph->is_fully_typed)
        return edit_add_constant(editor, body, name, tensor);
    Op *op = edit_insert_op(editor, (Point){body, body->first},
                            constant_op_for(graph, tensor->type), (Values){0}, 1);
    edit_set_attr(editor, op, (Attr){str_of("value"), ATTR_TENSOR, .tensor = tensor}, NULL);
    edit_set_type(editor, op->outputs.items[0], tensor->type);
    edit_rename(editor, op->outputs.items[0], name);
    return op->outputs.items[0];
}

bool fix_input_values(Graph *graph, const Analyzed *analyzed) {
    const Settings *settings = analyzed->settings;
    bool is_stated = settings->assumes.count == 0;
    if (!graph->entry || (settings->values.count == 0 && !settings->freezes_initializers))
        return is_stated;
    if (entry_has_callers(graph) || graph->is_versioned)
        return false;
    Editor *editor = editor_of(graph);
    const Values *inputs = &graph->entry->body.inputs;
    for (int i = inputs->count; i-- > 0;) {
        const Value *input = inputs->items[i];
        const ValueResult *result = result_of(analyzed->analysis, input);
        if (!result || !result->contents)
            continue;
        const Tensor *tensor = fixed_tensor(editor, analyzed, result);
        // In MLIR each use spells the input's type, so the constant must have exactly that type.
        if (!tensor || (graph->is_fully_typed && tensor->type != input->written)) {
            is_stated = false;
            continue;
        }
        edit_drop_input(editor, input);
        edit_replace_uses(editor, input, add_constant(graph, input->name, tensor));
    }
    return is_stated;
}

const Analysis *analyze_with(const Graph *graph, const RuleIndex *rules, Settings settings) {
    return analyze_graph(graph, rules, arena_copy(graph->arena, &settings, sizeof settings));
}

const Analysis *analyze_interface(const Graph *graph, const Analyzed *analyzed) {
    return analyze_with(graph, analyzed->rules, without_options(analyzed->settings));
}
