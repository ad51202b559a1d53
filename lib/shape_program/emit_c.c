// A shape program as a header for C99 and C++, whose one function checks what the graph requires
// and fills in the sizes.
#include "shape_program/program.h"

// In the text below, `@` stands for the program's name. The helpers are shared by all such headers.
static const char preamble[] =
    "#ifndef @_SHAPES_H\n"
    "#define @_SHAPES_H\n\n"
    "#include <stddef.h>\n"
    "#include <stdint.h>\n\n"
    "#ifndef SHAPED_ARITHMETIC\n"
    "#define SHAPED_ARITHMETIC\n"
    "// Each clears *fits if its result does not fit in 64 bits.\n"
    "static inline int64_t shaped_add(int64_t a, int64_t b, int *fits) {\n"
    "    return (b < 0 ? a >= INT64_MIN - b : a <= INT64_MAX - b) ? a + b : (*fits = 0);\n"
    "}\n"
    "static inline int64_t shaped_sub(int64_t a, int64_t b, int *fits) {\n"
    "    return (b < 0 ? a <= INT64_MAX + b : a >= INT64_MIN + b) ? a - b : (*fits = 0);\n"
    "}\n"
    "static inline int64_t shaped_mul(int64_t a, int64_t b, int *fits) {\n"
    "    int ok = a > 0 ? (b > 0 ? a <= INT64_MAX / b : b >= INT64_MIN / a)\n"
    "                   : (b > 0 ? a >= INT64_MIN / b : a == 0 || b >= INT64_MAX / a);\n"
    "    return ok ? a * b : (*fits = 0);\n"
    "}\n"
    "// Rounds down, where C's division rounds towards zero.\n"
    "static inline int64_t shaped_floor_div(int64_t a, int64_t b, int *fits) {\n"
    "    return b == -1 ? shaped_sub(0, a, fits) : a / b - (a % b != 0 && (a < 0) != (b < 0));\n"
    "}\n"
    "#endif\n";

static const char opening[] =
    "\n// Returns NULL after filling in `out`, or else the condition that `in` does not meet.\n"
    "// A size that has no formula is -1.\n"
    "static inline const char *@_shapes(const @_inputs *in, @_outputs *out) {\n"
    "    int fits = 1;\n";

// `A`, `B` and `C` stand for the operands.
static const char *const expressions[STEP_KIND_COUNT] = {
    [STEP_ADD] = "shaped_add(A, B, &fits)",
    [STEP_SUB] = "shaped_sub(A, B, &fits)",
    [STEP_MUL] = "shaped_mul(A, B, &fits)",
    [STEP_FLOOR_DIV] = "shaped_floor_div(A, B, &fits)",
    [STEP_MIN] = "A < B ? A : B",
    [STEP_MAX] = "A < B ? B : A",
    [STEP_EQ] = "A == B",
    [STEP_NE] = "A != B",
    [STEP_LE] = "A <= B",
    [STEP_AND] = "A && B",
    [STEP_OR] = "A || B",
    [STEP_SELECT] = "C ? A : B",
};

typedef struct Emitter {
    Buffer *out;
    const ShapeProgram *program;
    Str *inputs, *results; // their members' names
} Emitter;

static void put_template(const Emitter *emitter, const char *text) {
    for (; *text; text++) {
        if (*text == '@')
            put_str(emitter->out, emitter->program->name);
        else
            put_char(emitter->out, *text);
    }
}

// The suffix keeps a member clear of keywords and macros.
static Str put_member(Buffer *out, Map *taken, Str name, int rank) {
    Str member = unique_identifier(out->arena, taken, name);
    member = arena_printf(out->arena, "%.*s_%s", STR_ARGS(member), rank ? "shape" : "value");
    put_text(out, "    int64_t ");
    put_str(out, member);
    if (rank)
        put_str(out, arena_printf(out->arena, "[%d]", rank));
    put_text(out, ";\n");
    return member;
}

static void put_structs(const Emitter *emitter) {
    const ShapeProgram *program = emitter->program;
    Buffer *out = emitter->out;
    Map inputs = {0}, results = {0};
    put_text(out, "\ntypedef struct {\n");
    for (size_t i = 0; i < program->inputs.count; i++) {
        const ProgramInput *input = &program->inputs.items[i];
        if (input->gives_shape || input->gives_value)
            emitter->inputs[i] = put_member(out, &inputs, input->name,
                                            input->gives_value ? 0 : input->type->shape.rank);
    }
    put_text(out, inputs.count ? "" : "    char unused;\n");
    put_template(emitter, "} @_inputs;\n\ntypedef struct {\n");
    for (size_t i = 0; i < program->results.count; i++) {
        const ProgramResult *result = &program->results.items[i];
        if (result->rank > 0)
            emitter->results[i] = put_member(out, &results, result->name, result->rank);
    }
    put_text(out, results.count ? "" : "    char unused;\n");
    put_template(emitter, "} @_outputs;\n");
}

static void put_operand(const Emitter *emitter, int index) {
    const ProgramStep *step = &emitter->program->steps.items[index];
    Buffer *out = emitter->out;
    if (step->kind == STEP_CONSTANT && step->number == INT64_MIN) {
        put_text(out, "INT64_MIN");
    } else if (step->kind == STEP_CONSTANT) {
        put_int(out, step->number);
    } else if (step->kind <= STEP_VALUE) {
        put_text(out, "in->");
        put_str(out, emitter->inputs[step->a]);
        if (step->kind == STEP_DIMENSION)
            put_str(out, arena_printf(out->arena, "[%d]", (int)step->number));
    } else {
        put_char(out, 't');
        put_int(out, index);
    }
}

static void put_step(const Emitter *emitter, int index, const ProgramStep *step) {
    Buffer *out = emitter->out;
    put_text(out, step_is_boolean(step) ? "    const int " : "    const int64_t ");
    put_operand(emitter, index);
    put_text(out, " = ");
    for (const char *c = expressions[step->kind]; *c; c++) {
        if (*c >= 'A' && *c <= 'C')
            put_operand(emitter, *c == 'A' ? step->a : *c == 'B' ? step->b : step->condition);
        else
            put_char(out, *c);
    }
    put_text(out, ";\n");
}

static void put_string_literal(Buffer *out, Str text) {
    enum { LONGEST_LITERAL = 4000 }; // C99 promises 4095
    put_char(out, '"');
    for (size_t i = 0; i < text.size && i < LONGEST_LITERAL; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?')
            put_str(out, arena_printf(out->arena, "\\%03o", c));
        else
            put_char(out, (char)c);
    }
    put_char(out, '"');
}

static void put_checks(const Emitter *emitter) {
    Buffer *out = emitter->out;
    put_text(out, "    if (!fits)\n        return \"every size fits in 64 bits\";\n");
    array_each (check, &emitter->program->checks) {
        if (check->step < 0)
            continue;
        put_text(out, "    if (!");
        put_operand(emitter, check->step);
        put_text(out, ")\n        return ");
        put_string_literal(out, check->text);
        put_text(out, ";\n");
    }
}

static void put_results(const Emitter *emitter) {
    Buffer *out = emitter->out;
    for (size_t i = 0; i < emitter->program->results.count; i++) {
        const ProgramResult *result = &emitter->program->results.items[i];
        for (int axis = 0; axis < result->rank; axis++) {
            put_str(out, arena_printf(out->arena,
                                      "    out->%.*s[%d] = ", STR_ARGS(emitter->results[i]), axis));
            put_operand(emitter, result->sizes[axis]);
            put_text(out, ";\n");
        }
    }
}

void emit_c(Buffer *out, const ShapeProgram *program) {
    Emitter emitter = {out, program, arena_array(out->arena, Str, program->inputs.count),
                       arena_array(out->arena, Str, program->results.count)};
    put_text(out, "// Made by `shaped reify`.\n");
    put_program_summary(out, program, "// ");
    put_template(&emitter, preamble);
    put_structs(&emitter);
    put_template(&emitter, opening);
    array_each (step, &program->steps) {
        int index = (int)(step - program->steps.items);
        if (program->is_used[index] && step->kind > STEP_VALUE)
            put_step(&emitter, index, step);
    }
    put_checks(&emitter);
    put_results(&emitter);
    put_text(out, "    (void)in;\n    (void)out;\n    return NULL;\n}\n\n#endif\n");
}
