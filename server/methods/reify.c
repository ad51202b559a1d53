// The method that writes a shape program.
#include "methods/methods.h"

const ShapedOptionInfo reify_parameters[] = {
    {"emit", "LANGUAGE", "mlir, onnx or c"},
    {"name", "NAME", "what the function and its types are named after; `graph` by default"},
    {0},
};

static const struct {
    const char *name, *media_type;
} languages[] = {
    [SHAPED_EMIT_MLIR] = {"mlir", MEDIA_MLIR},
    [SHAPED_EMIT_ONNX] = {"onnx", MEDIA_ONNX},
    [SHAPED_EMIT_C] = {"c", "text/x-c"},
};

static bool choose_language(Call *call, ShapedEmit *out) {
    const char *name = call_parameter(call, "emit");
    for (size_t i = 0; name && i < COUNT_OF(languages); i++) {
        if (view_is_any_case(view_of(name), languages[i].name)) {
            *out = (ShapedEmit)i;
            return true;
        }
    }
    return call_fail(call, FAULT_USAGE, "`reify` needs `emit` to be mlir, onnx or c");
}

bool method_reify(Call *call) {
    ShapedReify what = {.name = call_parameter(call, "name")};
    ShapedProgram program;
    if (!choose_language(call, &what.emit) || !call_analyze(call) ||
        !call_check(call, call->shaped, shaped_reify(call->shaped, &what, &program)))
        return false;
    call_print_notes(call, program.notes); // the program has them as comments too
    return call_reply(call, languages[what.emit].media_type, program.bytes);
}
