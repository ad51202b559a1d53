// Runs a method from the command line: a file in, and standard output or a file out.
#include "cli/commands.h"
#include "cli/files.h"

#include <unistd.h>

const ShapedOptionInfo source_options[] = {
    {"from", "FORMAT", "json, onnx or mlir; by default the file's extension, or json for `-`"},
    {0},
};

static const ShapedOptionInfo output_options[] = {
    {"json", NULL, "print what the daemon would send"},
    {"output", "OUT", "write to this file, whole or not at all; also -o"},
    {0},
};

static bool check_operands(const Arguments *arguments) {
    const Method *method = arguments->command->method;
    int files = method->flags & TAKES_GRAPH ? 1 : 0;
    if (arguments->operand_count < files)
        return complain("`%s` needs a FILE, or `-` for standard input", method->name);
    if (arguments->operand_count > files + method->operands)
        return complain("`%s` is one argument too many; try `shaped %s --help`",
                        arguments->operands[files + method->operands], method->name);
    return true;
}

static void add_arguments(Call *call, const Arguments *arguments) {
    const Method *method = call->method;
    int files = method->flags & TAKES_GRAPH ? 1 : 0;
    for (int i = files; i < arguments->operand_count; i++)
        call_add_argument(call, method->parameters[i - files].name, arguments->operands[i]);
    for (size_t i = 0; i < arguments->own.count; i++) {
        const ShapedOption *option = &arguments->own.items[i];
        if (option_in(method->parameters, view_of(option->name)))
            call_add_argument(call, option->name, option->value);
    }
}

static bool run_on_file(Call *call, const char *path, const char *format) {
    InputFile input;
    bool ok = input_open(&input, path, format, &call->problem);
    call->source = input.source;
    ok = ok && call_run(call);
    input_close(&input);
    return ok;
}

static int run_method(const Arguments *arguments) {
    Service service = {.options = arguments->analysis};
    if (!check_operands(arguments) || !arguments_limits(arguments, &service.limits))
        return EXIT_USAGE;
    OutputFile output = {.path = arguments_text(arguments, "output")};
    const Method *method = arguments->command->method;
    const char *path = method->flags & TAKES_GRAPH ? arguments->operands[0] : NULL;
    if (path && !(method->flags & KEEPS_INPUT) && !output_spares(&output, path))
        return EXIT_USAGE;
    Call call = {
        .method = method,
        .service = &service,
        .shaped = shaped_new(&service.limits),
        .for_people = !arguments_switch(arguments, "json"),
        .colour = !output.path && wants_colour(STDOUT_FILENO),
        .output_paths = {output_is_stdout(&output) ? NULL : output.path},
        .write = output_write,
        .sink = &output,
    };
    add_arguments(&call, arguments);

    bool ok = !call.shaped ? problem_no_memory(&call.problem)
              : path       ? run_on_file(&call, path, arguments_text(arguments, "from"))
                           : call_run(&call);
    if (!output_close(&output, ok))
        ok = false;
    else if (!ok)
        complain("%s: %s", path ? input_label(path) : call.method->name, call.problem.detail);
    shaped_free(call.shaped);
    call_free(&call);
    return !ok ? EXIT_USAGE : call.has_errors ? EXIT_GRAPH_ERRORS : 0;
}

Command command_of_method(const Method *method) {
    bool takes_graph = method->flags & TAKES_GRAPH;
    return (Command){
        .name = method->name,
        .operands = takes_graph ? "FILE" : "",
        .run = run_method,
        .help = method->help,
        .analysis_options =
            method->flags & TAKES_OPTIONS ? ALL_ANALYSIS_OPTIONS : NO_ANALYSIS_OPTIONS,
        .options = {method->parameters, takes_graph ? source_options : NULL, output_options,
                    takes_graph ? limit_options : NULL},
        .method = method,
    };
}
