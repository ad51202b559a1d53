// A shape program as one function of `tensor.dim` and `arith` on `index`. Its arguments are the
// inputs that it needs, and its results are every dimension of every chosen value, in order.
#include "shape_program/program.h"

static const char *const operations[STEP_KIND_COUNT] = {
    [STEP_ADD] = "arith.addi",     [STEP_SUB] = "arith.subi",
    [STEP_MUL] = "arith.muli",     [STEP_FLOOR_DIV] = "arith.floordivsi",
    [STEP_MIN] = "arith.minsi",    [STEP_MAX] = "arith.maxsi",
    [STEP_EQ] = "arith.cmpi eq,",  [STEP_NE] = "arith.cmpi ne,",
    [STEP_LE] = "arith.cmpi sle,", [STEP_AND] = "arith.andi",
    [STEP_OR] = "arith.ori",       [STEP_SELECT] = "arith.select",
};

typedef struct Emitter {
    Buffer *out;
    const ShapeProgram *program;
    Str *arguments; // by input
    uint64_t axes_defined;
} Emitter;

// Only the shape is read, so bytes stand in for an element type that is not built into MLIR.
static void put_tensor_type(Buffer *out, const Type *type) {
    put_text(out, "tensor<");
    for (int axis = 0; axis < type->shape.rank; axis++) {
        if (dim_is_int(type->shape.dims[axis]))
            put_int(out, type->shape.dims[axis]);
        else
            put_char(out, '?');
        put_char(out, 'x');
    }
    bool is_builtin = type->dtype != DTYPE_UNKNOWN && type->dtype < DTYPE_STRING;
    put_str(out, builtin_dtypes[is_builtin ? type->dtype : DTYPE_I8].name);
    put_char(out, '>');
}

static void put_operand(const Emitter *emitter, int index) {
    const ProgramStep *step = &emitter->program->steps.items[index];
    put_char(emitter->out, '%');
    if (step->kind == STEP_VALUE)
        put_str(emitter->out, emitter->arguments[step->a]);
    else
        put_int(emitter->out, index);
}

static void put_dimension(Emitter *emitter, int index, const ProgramStep *step) {
    Buffer *out = emitter->out;
    int axis = (int)step->number;
    if (!(emitter->axes_defined >> axis & 1))
        put_str(out,
                arena_printf(out->arena, "  %%axis.%d = arith.constant %d : index\n", axis, axis));
    emitter->axes_defined |= UINT64_C(1) << axis;
    put_str(out, arena_printf(out->arena, "  %%%d = tensor.dim %%%.*s, %%axis.%d : ", index,
                              STR_ARGS(emitter->arguments[step->a]), axis));
    put_tensor_type(out, emitter->program->inputs.items[step->a].type);
    put_char(out, '\n');
}

static void put_step(const Emitter *emitter, int index, const ProgramStep *step) {
    Buffer *out = emitter->out;
    put_text(out, "  ");
    put_operand(emitter, index);
    put_text(out, " = ");
    if (step->kind == STEP_CONSTANT) {
        put_text(out, "arith.constant ");
        put_int(out, step->number);
    } else {
        put_text(out, operations[step->kind]);
        put_char(out, ' ');
        if (step->kind == STEP_SELECT) {
            put_operand(emitter, step->condition);
            put_text(out, ", ");
        }
        put_operand(emitter, step->a);
        put_text(out, ", ");
        put_operand(emitter, step->b);
    }
    put_text(out, step->kind == STEP_AND || step->kind == STEP_OR ? " : i1\n" : " : index\n");
}

static void put_arguments(const Emitter *emitter) {
    Buffer *out = emitter->out;
    Map taken = {0};
    array_each (input, &emitter->program->inputs) {
        if (!input->gives_shape && !input->gives_value)
            continue;
        put_text(out, taken.count ? ", %" : "%");
        Str name = unique_identifier(out->arena, &taken, input->name);
        emitter->arguments[input - emitter->program->inputs.items] = name;
        put_str(out, name);
        put_text(out, input->gives_value ? ": index" : ": ");
        if (input->gives_shape)
            put_tensor_type(out, input->type);
    }
}

// The sizes that are returned, or their types. Returns how many there are.
static int put_results(const Emitter *emitter, bool as_types) {
    int count = 0;
    array_each (result, &emitter->program->results) {
        for (int axis = 0; axis < result->rank; axis++) {
            put_text(emitter->out, count++ ? ", " : "");
            if (as_types)
                put_text(emitter->out, "index");
            else
                put_operand(emitter, result->sizes[axis]);
        }
    }
    return count;
}

void emit_mlir(Buffer *out, const ShapeProgram *program) {
    Emitter emitter = {out, program, arena_array(out->arena, Str, program->inputs.count)};
    put_text(out,
             "// Made by `shaped reify`. Returns these values' dimensions in order, with -1 for "
             "one that has no formula.\n");
    put_program_summary(out, program, "// ");
    put_text(out, "func.func @");
    put_str(out, program->name);
    put_text(out, "_shapes(");
    put_arguments(&emitter);
    put_text(out, ") -> (");
    put_results(&emitter, true);
    put_text(out, ") {\n");
    array_each (step, &program->steps) {
        int index = (int)(step - program->steps.items);
        if (program->is_used[index] && step->kind == STEP_DIMENSION)
            put_dimension(&emitter, index, step);
        else if (program->is_used[index] && step->kind != STEP_VALUE)
            put_step(&emitter, index, step);
    }
    put_text(out, "  return ");
    if (put_results(&emitter, false)) {
        put_text(out, " : ");
        put_results(&emitter, true);
    }
    put_text(out, "\n}\n");
}
