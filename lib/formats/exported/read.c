// What `jax.export.Exported.serialize()` writes: a FlatBuffer that holds a portable artifact, and
// the shapes of the function's arguments and results. Its constraints on sizes are in the
// artifact, as assertions.
#include "formats/bytecode/bytecode.h"
#include "formats/exported/flatbuffer.h"
#include "formats/exported/sizes.h"

// Fields of the tables `Exported` and `AbstractValue`.
enum {
    INPUTS = 3,
    OUTPUTS = 5,
    MODULE = 13,
    KEPT_INPUTS = 15,
    DISTINCT_VALUES = 19,
    INPUT_INDICES = 22,
    OUTPUT_INDICES = 23,
    VALUE_SHAPE = 1,
};

// Older files list the values themselves, and newer ones their indices in one shared list.
typedef struct ValueList {
    const Flat *flat;
    FlatVector values, indices;
    size_t count;
} ValueList;

static ValueList value_list(const Flat *flat, int values, int indices) {
    size_t root = flat_root(flat);
    ValueList list = {flat, .indices = flat_vector(flat, root, indices, 4)};
    list.values = flat_vector(flat, root, list.indices.count ? DISTINCT_VALUES : values, 4);
    list.count = list.indices.count ? list.indices.count : list.values.count;
    return list;
}

// The module's type may have more axes: a random key is stored as a few integers.
static Shape listed_shape(Graph *graph, ValueList list, size_t index, const Type *type,
                          bool is_input) {
    const Flat *flat = list.flat;
    index = list.indices.count ? flat_number_at(flat, list.indices, index) : index;
    FlatVector sizes = flat_vector(flat, flat_table_at(flat, list.values, index), VALUE_SHAPE, 4);
    Shape shape = type->shape;
    if (type->kind != TYPE_TENSOR || shape.rank < 0)
        return shape_unknown();
    if (sizes.count > (size_t)shape.rank)
        flat_refuse(flat, "a shape has more axes than its module gives it");
    shape.dims = arena_copy(graph->arena, shape.dims, shape.rank * sizeof(Dim));
    for (size_t axis = 0; axis < sizes.count; axis++) {
        Dim size =
            parse_jax_size(graph->arena, graph->dims, flat_string_at(flat, sizes, axis), is_input);
        if (is_input && dim_is_int(size) &&
            (size < 0 || (dim_is_known(shape.dims[axis]) && size != shape.dims[axis])))
            flat_refuse(flat, "an input's size differs from its module's");
        if (!is_input || !dim_is_known(shape.dims[axis]))
            shape.dims[axis] = size;
    }
    return shape;
}

// `main` takes a platform's index and tokens first, and leaves out arguments that are not used.
static void name_inputs(Graph *graph, const Flat *flat) {
    ValueList list = value_list(flat, INPUTS, INPUT_INDICES);
    FlatVector kept = flat_vector(flat, flat_root(flat), KEPT_INPUTS, 2);
    Values inputs = graph->entry->body.inputs;
    if (kept.count > (size_t)inputs.count)
        flat_refuse(flat, "it lists more inputs than its module takes");
    for (size_t i = 0; i < kept.count; i++) {
        Value *input = inputs.items[(size_t)inputs.count - kept.count + i];
        Shape shape =
            listed_shape(graph, list, flat_number_at(flat, kept, i), input->written, true);
        if (shape.rank > 0)
            name_stored_sizes(graph, input, shape);
    }
}

// It returns tokens first.
static void note_outputs(Graph *graph, const Flat *flat) {
    ValueList list = value_list(flat, OUTPUTS, OUTPUT_INDICES);
    const Function *entry = graph->entry;
    if (list.count > (size_t)entry->result_count)
        flat_refuse(flat, "it lists more outputs than its module returns");
    const Type **claims = arena_array(graph->arena, const Type *, entry->result_count);
    for (size_t i = 0, result = (size_t)entry->result_count - list.count; i < list.count;
         i++, result++) {
        Shape shape = listed_shape(graph, list, i, entry->result_types[result], false);
        if (shape.rank > 0)
            claims[result] = type_with_shape(graph->types, entry->result_types[result], shape);
    }
    graph->claimed_outputs = claims;
}

void read_exported(Graph *graph, const MlirSyntax *const *syntaxes) {
    Flat flat = {graph->arena->budget, graph->source, "JAX export"};
    FlatVector module = flat_vector(&flat, flat_root(&flat), MODULE, 1);
    Str bytes = str_slice(flat.bytes, module.at, module.at + module.count);
    if (!is_bytecode(bytes))
        flat_refuse(&flat, "it holds no MLIR bytecode");
    read_bytecode(graph, bytes, syntaxes);
    if (!graph->entry || !str_is(graph->entry->name, "main"))
        flat_refuse(&flat, "its module has no `main`");
    name_inputs(graph, &flat);
    note_outputs(graph, &flat);
}
