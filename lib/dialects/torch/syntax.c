// `!torch.vtensor`, and the pretty forms of the ops that name its sizes.
#include "dialects/torch/torch.h"

// It sets the type apart from a plain tensor of the same shape.
static const Attr vtensor_encoding = {
    .kind = ATTR_DICT,
    .count = 1,
    .items = &(const Attr){{"#", 1}, ATTR_STRING, .string = {"torch.vtensor", 13}}};

// `*` or `[?, 3]`. Some older text has -1 for `?`.
static Shape parse_sizes(MlirParser *parser) {
    if (mlir_accept(parser, "*"))
        return shape_unknown();
    Attr sizes = mlir_attribute(parser);
    if (sizes.kind != ATTR_INTS)
        mlir_reject(parser, "the shape must be `*` or a list of sizes");
    Shape shape = {sizes.count, arena_raw_array(mlir_graph(parser)->arena, Dim, sizes.count)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = sizes.ints[axis] < 0 ? DIM_UNKNOWN : sizes.ints[axis];
    return shape;
}

// `<[?,3],f32>`, where `unk` is an element type that is not known; or nothing at all.
static const Type *parse_vtensor(MlirParser *parser) {
    TypeTable *types = mlir_graph(parser)->types;
    Type model = {TYPE_TENSOR, DTYPE_UNKNOWN, shape_unknown(), .encoding = &vtensor_encoding};
    if (mlir_accept(parser, "<")) {
        model.shape = parse_sizes(parser);
        mlir_expect(parser, ",");
        if (!mlir_accept(parser, "unk"))
            model.dtype = dtype_of_element(types, mlir_type(parser));
        if (mlir_accept(parser, ","))
            mlir_attribute(parser); // how it is sparse
        mlir_expect(parser, ">");
    }
    return type_intern(types, &model);
}

static const OpSyntax ops[] = {
    {"bind_symbolic_shape", "% , [ %* ] , $shape_expressions ATTRS : OPERAND:0"},
    {"symbolic_int", "$symbol_name ATTRS : RESULT"},
    {0},
};

static const TypeSyntax types[] = {{"vtensor", parse_vtensor}, {0}};

const MlirSyntax torch_syntax = {"torch", ops, .types = types, .finish = name_bound_sizes};
