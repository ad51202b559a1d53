// A shape program as an ONNX model. Every step is a tensor of one element, and each chosen value
// gives one output: its shape.
#include "formats/onnx/dtype.h"
#include "formats/onnx/proto.h"
#include "shape_program/program.h"

// A value of unknown rank has the shape [NO_RANK], which no real shape can be mistaken for.
enum { NO_RANK = -2 };
enum { ATTRIBUTE_KIND_INT = 2 };

// The oldest versions that have the element types of the inputs, by the last type's number.
static const struct {
    int last_dtype, ir_version, opset;
} versions[] = {{16, 8, 17}, {22, 10, 21}, {INT32_MAX, 13, 25}};

static const char *const op_types[STEP_KIND_COUNT] = {
    [STEP_ADD] = "Add",  [STEP_SUB] = "Sub", [STEP_MUL] = "Mul",
    [STEP_EQ] = "Equal", [STEP_AND] = "And", [STEP_LE] = "LessOrEqual",
    [STEP_OR] = "Or",    [STEP_MIN] = "Min", [STEP_MAX] = "Max",
};

typedef struct Emitter {
    Buffer *out;
    const ShapeProgram *program;
    OnnxTypeWriter types;
    Map taken;
    Str *steps; // the name of each
    int temporaries;
    int last_dtype;
} Emitter;

typedef struct IntAttribute {
    const char *name;
    int64_t value;
} IntAttribute;

// Inputs keep their names, so any other must differ from those.
static Str claim_name(Emitter *emitter, Str wanted) {
    Arena *arena = emitter->out->arena;
    Str name = wanted;
    while (map_get(&emitter->taken, name))
        name = arena_printf(arena, "%.*s_%d", STR_ARGS(wanted), ++emitter->temporaries);
    *map_slot(arena, &emitter->taken, name) = emitter;
    return name;
}

static Str temporary(Emitter *emitter) {
    return claim_name(emitter, arena_printf(emitter->out->arena, "t%d", ++emitter->temporaries));
}

// `attributes` may be NULL, and ends with one without a name.
static Str put_node(Emitter *emitter, Str output, const char *op_type, const Str *inputs,
                    size_t count, const IntAttribute *attributes) {
    Buffer *out = emitter->out;
    size_t node = begin_message(out, GRAPH_NODE);
    for (size_t i = 0; i < count; i++)
        put_bytes_field(out, NODE_INPUT, inputs[i]);
    put_bytes_field(out, NODE_OUTPUT, output);
    put_bytes_field(out, NODE_OP_TYPE, str_of(op_type));
    for (; attributes && attributes->name; attributes++) {
        size_t attribute = begin_message(out, NODE_ATTRIBUTE);
        put_bytes_field(out, ATTRIBUTE_NAME, str_of(attributes->name));
        put_number_field(out, ATTRIBUTE_INT, attributes->value);
        put_number_field(out, ATTRIBUTE_KIND, ATTRIBUTE_KIND_INT);
        end_message(out, attribute);
    }
    end_message(out, node);
    return output;
}

#define APPLY(emitter, op_type, ...)                                                               \
    apply(emitter, op_type, (Str[]){__VA_ARGS__}, sizeof((Str[]){__VA_ARGS__}) / sizeof(Str))

static Str apply(Emitter *emitter, const char *op_type, const Str *inputs, size_t count) {
    return put_node(emitter, temporary(emitter), op_type, inputs, count, NULL);
}

// A vector of `count` copies of the number.
static Str put_constant(Emitter *emitter, int64_t number, int count) {
    Buffer *out = emitter->out;
    Str name = temporary(emitter);
    size_t tensor = begin_message(out, GRAPH_INITIALIZER);
    put_number_field(out, TENSOR_DIMS, count);
    put_number_field(out, TENSOR_ELEMENT, dtype_to_onnx(DTYPE_I64));
    for (int i = 0; i < count; i++)
        put_number_field(out, TENSOR_INT64_DATA, number);
    put_bytes_field(out, TENSOR_NAME, name);
    end_message(out, tensor);
    return name;
}

static Str put_leaf(Emitter *emitter, const ProgramStep *step) {
    if (step->kind == STEP_CONSTANT)
        return put_constant(emitter, step->number, 1);
    const Str *input = &emitter->program->inputs.items[step->a].name;
    if (step->kind == STEP_DIMENSION)
        return put_node(emitter, temporary(emitter), "Shape", input, 1,
                        (IntAttribute[]){{"start", step->number}, {"end", step->number + 1}, {0}});
    Str wide = put_node(emitter, temporary(emitter), "Cast", input, 1,
                        (IntAttribute[]){{"to", dtype_to_onnx(DTYPE_I64)}, {0}});
    return APPLY(emitter, "Reshape", wide, put_constant(emitter, 1, 1));
}

static Str put_step(Emitter *emitter, const ProgramStep *step) {
    if (step->kind <= STEP_VALUE)
        return put_leaf(emitter, step);
    Str a = emitter->steps[step->a], b = emitter->steps[step->b];
    switch (step->kind) {
    case STEP_FLOOR_DIV: // Div truncates, but Mod takes the divisor's sign
        return APPLY(emitter, "Div", APPLY(emitter, "Sub", a, APPLY(emitter, "Mod", a, b)), b);
    case STEP_NE:
        return APPLY(emitter, "Not", APPLY(emitter, "Equal", a, b));
    case STEP_SELECT:
        return APPLY(emitter, "Where", emitter->steps[step->condition], a, b);
    default:
        return APPLY(emitter, op_types[step->kind], a, b);
    }
}

static void put_input(Emitter *emitter, const ProgramInput *input) {
    DType dtype = input->type->dtype;
    if (!dtype_to_onnx(dtype))
        dtype = dtype == DTYPE_INDEX || input->gives_value ? DTYPE_I64 : DTYPE_F32;
    if (dtype_to_onnx(dtype) > emitter->last_dtype)
        emitter->last_dtype = dtype_to_onnx(dtype);
    put_value_info(&emitter->types, GRAPH_INPUT, claim_name(emitter, input->name),
                   type_tensor(emitter->program->graph->types, dtype, input->type->shape),
                   (Str){0});
}

static void put_result(Emitter *emitter, const ProgramResult *result) {
    Str sizes[MAX_RANK];
    for (int axis = 0; axis < result->rank; axis++)
        sizes[axis] = emitter->steps[result->sizes[axis]];
    int length = result->rank < 0 ? 1 : result->rank;
    if (result->rank <= 0)
        sizes[0] = put_constant(emitter, NO_RANK, length);
    Str name = claim_name(emitter,
                          arena_printf(emitter->out->arena, "%.*s_shape", STR_ARGS(result->name)));
    put_node(emitter, name, "Concat", sizes, length ? (size_t)length : 1,
             (IntAttribute[]){{"axis", 0}, {0}});
    put_value_info(&emitter->types, GRAPH_OUTPUT, name,
                   type_tensor(emitter->program->graph->types, DTYPE_I64, SHAPE(length)), (Str){0});
}

static void put_graph(Emitter *emitter) {
    const ShapeProgram *program = emitter->program;
    put_bytes_field(emitter->out, GRAPH_NAME, program->name);
    array_each (input, &program->inputs) {
        if (input->gives_shape || input->gives_value)
            put_input(emitter, input);
    }
    for (size_t i = 0; i < program->steps.count; i++)
        if (program->is_used[i])
            emitter->steps[i] = put_step(emitter, &program->steps.items[i]);
    array_each (result, &program->results) {
        put_result(emitter, result);
    }
}

void emit_onnx(Buffer *out, const ShapeProgram *program) {
    Wire wire = {out->arena->budget};
    Emitter emitter = {out,
                       program,
                       {out, &wire, program->graph->dims},
                       .steps = arena_array(out->arena, Str, program->steps.count)};
    put_bytes_field(out, MODEL_PRODUCER, str_of("shaped"));
    size_t start = begin_message(out, MODEL_DOC_STRING);
    put_program_summary(out, program, "");
    end_message(out, start);
    start = begin_message(out, MODEL_GRAPH);
    put_graph(&emitter);
    end_message(out, start);

    size_t row = 0;
    while (versions[row].last_dtype < emitter.last_dtype)
        row++;
    put_number_field(out, MODEL_IR_VERSION, versions[row].ir_version);
    start = begin_message(out, MODEL_OPSET);
    put_bytes_field(out, OPSET_DOMAIN, (Str){0});
    put_number_field(out, OPSET_VERSION, versions[row].opset);
    end_message(out, start);
}
