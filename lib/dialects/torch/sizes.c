// `torch.bind_symbolic_shape %x, [%s0], affine_map<()[s0] -> (s0 * 2, 3)>` says that %x has the
// shape [2*s0, 3]. It stands after the value's definition, so it goes into the written type, as the
// formulas of a JSON graph do. A symbol that no input has is then of no use, and reads as unknown.
#include "dialects/torch/torch.h"

#include "dim/node.h"

// The symbol that a `torch.symbolic_int` makes. A name such as `2*s0` is no symbol of its own.
static Dim symbol_of(Graph *graph, const Value *value) {
    const Op *op = value ? value->op : NULL;
    const Attr *name = op && str_is(op->kind->name, "torch.symbolic_int")
                           ? attrs_find(op->attrs, "symbol_name")
                           : NULL;
    const char *error = NULL;
    return name && name->kind == ATTR_STRING ? dim_parse(graph->dims, name->string, &error)
                                             : DIM_UNKNOWN;
}

static void declare_range(Graph *graph, const Value *value, Dim symbol) {
    const Attr *min = attrs_find(value->op->attrs, "min_val");
    const Attr *max = attrs_find(value->op->attrs, "max_val");
    if (!dim_has_kind(graph->dims, symbol, DIM_SYMBOL))
        return;
    bool is_written = min && max && min->kind == ATTR_INT && max->kind == ATTR_INT &&
                      min->integer >= 0 && min->integer <= max->integer;
    Range range = is_written ? (Range){min->integer, max->integer} : (Range){0, INT64_MAX};
    array_each (declared, &graph->symbol_ranges) {
        budget_spend(graph->arena->budget, 1);
        if (declared->symbol == symbol)
            return;
    }
    array_push(graph->arena, &graph->symbol_ranges, (SymbolRange){symbol, range});
}

static void bind(Graph *graph, const Op *op) {
    const Attr *attr = attrs_find(op->attrs, "shape_expressions");
    Value *value = op->inputs.count ? op->inputs.items[0] : NULL;
    if (!attr || attr->kind != ATTR_AFFINE_MAP || !value || !value->written ||
        value->written->kind != TYPE_TENSOR ||
        value->written->shape.rank != attr->map->result_count ||
        affine_argument_count(attr->map) != op->inputs.count - 1)
        return;
    Dim *symbols = arena_raw_array(graph->arena, Dim, op->inputs.count);
    for (int i = 1; i < op->inputs.count; i++) {
        symbols[i] = symbol_of(graph, op->inputs.items[i]);
        if (!value->op && dim_is_known(symbols[i]))
            declare_range(graph, op->inputs.items[i], symbols[i]);
    }
    Shape shape = {attr->map->result_count,
                   affine_apply(graph->arena, graph->dims, attr->map, symbols + 1, NULL)};
    for (int axis = 0; axis < shape.rank; axis++)
        if (dim_is_known(value->written->shape.dims[axis]) ||
            (dim_is_int(shape.dims[axis]) && shape.dims[axis] < 0))
            shape.dims[axis] = value->written->shape.dims[axis];
    value->written = type_with_shape(graph->types, value->written, shape);
}

typedef struct CallSearch {
    Str callee;
    bool is_found;
} CallSearch;

static void look_for_call(void *argument, const Op *op) {
    CallSearch *search = argument;
    const Attr *callee = attrs_find(op->attrs, "callee");
    search->is_found |=
        callee && callee->kind == ATTR_STRING && str_equal(callee->string, search->callee);
}

// The symbols name the sizes that an outside caller passes, so nothing is bound if an op also calls
// the function.
void name_bound_sizes(MlirParser *parser, Function *entry) {
    Graph *graph = mlir_graph(parser);
    const OpKind *kind = map_get(&graph->kinds_by_name, str_of("torch.bind_symbolic_shape"));
    if (!kind || !entry)
        return;
    CallSearch search = {entry->name};
    graph_each_op(graph, look_for_call, &search);
    if (search.is_found)
        return;
    region_each_op (op, &entry->body)
        if (op->kind == kind && !op->is_broken)
            bind(graph, op);
}
