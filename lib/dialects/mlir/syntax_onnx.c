// What onnx-mlir's text needs beyond the generic form, so that ONNX's rules apply to it.
#include "dialects/mlir/syntax.h"

#include "formats/declared.h"

// `dense<...> : type`, or `{value_ints = [...]} : type`.
static void parse_constant(MlirParser *parser) {
    mlir_format(parser, mlir_peek(parser) == '{' ? "ATTRS : RESULT" : "CONSTANT:value");
}

static const Type *parse_content(MlirParser *parser) {
    mlir_expect(parser, "<");
    const Type *content = mlir_type(parser);
    mlir_expect(parser, ">");
    return content;
}

static const Type *parse_sequence(MlirParser *parser) {
    return type_sequence(mlir_graph(parser)->types, parse_content(parser), DIM_UNKNOWN);
}

static const Type *parse_optional(MlirParser *parser) {
    return type_optional(mlir_graph(parser)->types, parse_content(parser));
}

static const Type *parse_string(MlirParser *parser) {
    return type_intern(mlir_graph(parser)->types, &(Type){TYPE_SCALAR, DTYPE_STRING, SCALAR_SHAPE});
}

// One entry of `onnx.dim_params`: "1:seq". As in a model's `dim_param`, a formula is not trusted,
// and leaves the axis a symbol of its own.
static void name_axis(Graph *graph, Shape shape, Str entry) {
    size_t at = 0;
    int axis = 0;
    for (; at < entry.size && axis < MAX_RANK && entry.data[at] >= '0' && entry.data[at] <= '9';
         at++)
        axis = 10 * axis + (entry.data[at] - '0');
    if (at == 0 || at == entry.size || entry.data[at] != ':' || axis >= shape.rank ||
        dim_is_known(shape.dims[axis]))
        return;
    Str name = str_trim(str_slice(entry, at + 1, entry.size));
    bool is_formula = false;
    for (size_t i = 0; i < name.size; i++)
        is_formula |= strchr("+-*/%()", name.data[i]) != NULL;
    if (!is_formula && declared_is_name(name))
        shape.dims[axis] = dim_symbol(graph->dims, name);
}

static void name_sizes(MlirParser *parser, Function *entry) {
    Graph *graph = mlir_graph(parser);
    for (int i = 0; entry && i < entry->body.inputs.count; i++) {
        Value *input = entry->body.inputs.items[i];
        if (!input->written || input->written->kind != TYPE_TENSOR || input->written->is_static)
            continue;
        const Attr *names = mlir_argument_attr(parser, input, "onnx.dim_params");
        Shape shape = input->written->shape;
        if (!names || names->kind != ATTR_STRING || shape.rank < 0)
            continue;
        shape.dims = arena_copy(graph->arena, shape.dims, shape.rank * sizeof(Dim));
        for (size_t begin = 0, end; begin < names->string.size; begin = end + 1) {
            for (end = begin; end < names->string.size && names->string.data[end] != ',';)
                end++;
            name_axis(graph, shape, str_trim(str_slice(names->string, begin, end)));
        }
        input->written = type_with_shape(graph->types, input->written, shape);
    }
}

static const OpSyntax ops[] = {
    {"Constant", NULL, parse_constant},
    {"Return Yield", "ATTRS (? %* : OPERANDS ?)", .flags = SYNTAX_TERMINATOR},
    {0},
};

static const TypeSyntax types[] = {
    {"Opt", parse_optional},
    {"Seq", parse_sequence},
    {"String", parse_string},
    {0},
};

const MlirSyntax onnx_mlir_syntax = {"onnx", ops, .types = types, .absent_op = "onnx.NoValue",
                                     .finish = name_sizes};
