// shaped_reify: chooses the values and the emitter for a shape program.
#include "api/session.h"
#include "shape_program/program.h"

typedef struct Request {
    const ShapedReify *what;
    ShapedProgram *out;
} Request;

static Values choose_values(Shaped *shaped) {
    const Strs *names = &shaped->options.selection.names;
    Arena *arena = &shaped->arena;
    const Region *body = &shaped->graph->entry->body;
    if (names->count == 0)
        return body->outputs;
    const Analysis *analysis = shaped->analysis;
    Array(Value *) chosen = {0};
    array_each (name, names) {
        size_t count = chosen.count;
        const ValueResult *found = lookup_value(shaped->derived.lookup, *name);
        if (found && !found->scope)
            array_push(arena, &chosen, (Value *)found->value);
        for (uint32_t id = 0; !found && id < shaped->graph->value_count; id++)
            if (!analysis->values[id].scope && value_matches(analysis, id, *name))
                array_push(arena, &chosen, (Value *)analysis->values[id].value);
        if (chosen.count == count)
            give_up(&shaped->budget, SHAPED_USAGE, "the graph's top level has no value `%.*s`",
                    STR_ARGS(*name));
    }
    return (Values){chosen.items, (int)chosen.count};
}

static void reify(Shaped *shaped, void *argument) {
    static void (*const emitters[])(Buffer *, const ShapeProgram *) = {
        [SHAPED_EMIT_MLIR] = emit_mlir, [SHAPED_EMIT_ONNX] = emit_onnx, [SHAPED_EMIT_C] = emit_c};
    const Request *request = argument;
    const ShapedReify *what = request->what;
    Arena *arena = &shaped->arena;
    if ((size_t)what->emit >= COUNT_OF(emitters))
        give_up(&shaped->budget, SHAPED_USAGE, "a shape program is MLIR, ONNX or C");
    if (!shaped->graph->entry)
        give_up(&shaped->budget, SHAPED_USAGE, "there is no entry function to reify");

    Str name = unique_identifier(arena, &(Map){0}, str_of(what->name ? what->name : "graph"));
    ShapeProgram program =
        shape_program(shaped->analysis, choose_values(shaped), name, what->emit == SHAPED_EMIT_C);
    Buffer text = {arena}, notes = {arena};
    emitters[what->emit](&text, &program);
    array_each (note, &program.notes) {
        put_printable(&notes, *note);
        put_char(&notes, '\n');
    }
    *request->out = (ShapedProgram){bytes_of(buffer_str(&text)), bytes_of(buffer_str(&notes))};
}

ShapedStatus shaped_reify(Shaped *shaped, const ShapedReify *what, ShapedProgram *out) {
    return session_run(shaped, NEEDS_ANALYSIS, reify, &(Request){what, out});
}
