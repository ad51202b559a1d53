// Runs a method from the command line: a file in, and standard output or a file out.
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const ShapedOptionInfo source_options[] = {
    {"from", "FORMAT",
     "json, onnx, mlir, mlirbc or exported; by default the file's extension, or json for `-`"},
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

static void print_diagnostics(const Call *call, const InputFile *input) {
    Report report = {report_format("text"), input_label(input->path), wants_colour(STDERR_FILENO)};
    report_analysis(&report, call->shaped, &input->source);
    fputs(bytes_string(&report.text), stderr);
    bytes_free(&report.text);
}

// Where an output that is a link points, for the caller to free; else NULL. A link to the input
// does not count, since the model then stays where it was.
static char *resolve_output(const OutputFile *output, const char *input) {
    struct stat status;
    bool is_link = output_would_replace(output) && lstat(output->path, &status) == 0 &&
                   S_ISLNK(status.st_mode);
    char *target = is_link ? realpath(output->path, NULL) : NULL;
    if (target && paths_are_one_file(target, input)) {
        free(target);
        return NULL;
    }
    return target;
}

// If it fails without setting the call's problem, it has complained.
static bool run_on_file(Call *call, const Arguments *arguments, OutputFile *output) {
    const char *path = arguments->operands[0];
    char *resolved = resolve_output(output, path);
    call->output_paths[0] = output_is_stdout(output) ? NULL : output->path;
    call->output_paths[1] = resolved;
    InputFile input;
    bool ok = input_open(&input, path, arguments_text(arguments, "from"), &call->problem);
    call->source = input.source;
    if (ok && shaped_format_info(input.source.format)->is_written_as_mlir)
        ok = output_spares(output, path, "the input, which is written back as text");
    ok = ok && output_spares_external_data(output, &input, call->shaped, &call->problem) &&
         call_run(call);
    if ((ok || call->problem.fault == FAULT_GRAPH_ERRORS) &&
        call->method->flags & PRINTS_DIAGNOSTICS)
        print_diagnostics(call, &input);
    if (!input_is_unchanged(&input, &call->problem)) {
        output->error = 0; // a write from pages that are gone fails too, and is not the cause
        ok = false;
    }
    input_close(&input);
    free(resolved);
    return ok;
}

static int run_method(const Arguments *arguments) {
    Service service = {.options = arguments->analysis};
    if (!check_operands(arguments) || !arguments_limits(arguments, &service.limits))
        return EXIT_USAGE;
    OutputFile output = {.path = arguments_text(arguments, "output")};
    const Method *method = arguments->command->method;
    const char *path = method->flags & TAKES_GRAPH ? arguments->operands[0] : NULL;
    if (!output_spares_all(&output, bytes_view(&arguments->option_files), "a rule file") ||
        (path && !(method->flags & KEEPS_INPUT) && !output_spares(&output, path, "the input")))
        return EXIT_USAGE;
    Call call = {
        .method = method,
        .service = &service,
        .shaped = shaped_new(&service.limits),
        .for_people = !arguments_switch(arguments, "json"),
        .colour = !output.path && wants_colour(STDOUT_FILENO),
        .write = output_write,
        .sink = &output,
    };
    add_arguments(&call, arguments);

    bool ok = !call.shaped ? problem_no_memory(&call.problem)
              : path       ? run_on_file(&call, arguments, &output)
                           : call_run(&call);
    if (!output_close(&output, ok))
        ok = false;
    else if (call.problem.fault)
        complain("%s: %s", path ? input_label(path) : call.method->name, call.problem.detail);
    shaped_free(call.shaped);
    call_free(&call);
    if (call.problem.fault == FAULT_GRAPH_ERRORS)
        return EXIT_GRAPH_ERRORS;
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
