// `shaped diff OLD NEW`: the changes are printed as diagnostics of NEW, in the formats of `check`.
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/report.h"

#include <unistd.h>

// clang-format off
const ShapedOptionInfo diff_options[] = {
    {"allow-open", NULL,     "only warn of what is not proved"},
    {"format",     "FORMAT", "text, sarif or github (text)"},
    {"json",       NULL,     "print what the daemon would send"},
    {"output",     "OUT",    "write to this file, whole or not at all; also -o"},
    {0},
};
// clang-format on

typedef struct DiffCommand {
    const Arguments *arguments;
    Shaped *shaped;
    Bytes options; // of ShapedOption
    OutputFile output;
    Report report;
    Bytes old_lock, text;
    Problem problem;
} DiffCommand;

static bool analyze(DiffCommand *command, const InputFile *input) {
    ShapedOptions options = {(const ShapedOption *)command->options.data,
                             command->options.size / sizeof(ShapedOption)};
    return output_spares_external_data(&command->output, input, command->shaped,
                                       &command->problem) &&
           problem_check(&command->problem, command->shaped,
                         shaped_analyze(command->shaped, &input->source, &options));
}

static bool read_old(DiffCommand *command, const InputFile *input) {
    ShapedBytes lock = input->source.bytes;
    if (!shaped_is_lock(lock) &&
        !(analyze(command, input) && problem_check(&command->problem, command->shaped,
                                                   shaped_write_lock(command->shaped, &lock))))
        return false;
    bytes_add_view(&command->old_lock, lock);
    return !command->old_lock.failed || problem_no_memory(&command->problem);
}

static void add_report(DiffCommand *command, const InputFile *input, ShapedCompatibility verdict) {
    static const char *const verdicts[] = {
        [SHAPED_COMPATIBLE] = "compatible: every call that the old graph takes keeps its shapes\n",
        [SHAPED_UNPROVED] = "not proved compatible\n",
        [SHAPED_BREAKING] = "not compatible\n"};
    const ReportFormat *format = command->report.format;
    report_analysis(&command->report, command->shaped, &input->source);
    if (format->add_opening)
        format->add_opening(&command->text);
    bytes_add_view(&command->text, bytes_view(&command->report.text));
    bytes_add_text(&command->text, format->closing);
    if (strcmp(format->name, "text") == 0)
        bytes_add_text(&command->text, verdicts[verdict]);
}

static bool compare_new(DiffCommand *command, const InputFile *input) {
    bool allows_open = arguments_switch(command->arguments, "allow-open");
    ShapedDiff diff;
    if (!analyze(command, input))
        return false;
    ShapedStatus status = shaped_diff(command->shaped, bytes_view(&command->old_lock),
                                      allows_open ? SHAPED_WARNING : SHAPED_ERROR, &diff);
    if (status == SHAPED_UNREADABLE)
        command->report.file = input_label(command->arguments->operands[0]);
    if (!problem_check(&command->problem, command->shaped, status))
        return false;
    if (arguments_switch(command->arguments, "json"))
        bytes_add_view(&command->text, diff.json);
    else
        add_report(command, input, diff.verdict);
    return !(command->text.failed || command->report.text.failed) ||
           problem_no_memory(&command->problem);
}

// A lock file may have any name, so OLD is taken to be JSON unless its ending says otherwise.
static bool with_file(DiffCommand *command, int operand,
                      bool (*work)(DiffCommand *, const InputFile *)) {
    const char *path = command->arguments->operands[operand];
    const char *format = arguments_text(command->arguments, "from");
    if (operand == 0)
        format = path_has_format(path, &(ShapedFormat){0}) ? NULL : format ? format : "json";
    command->report.file = input_label(path);
    InputFile input;
    bool ok = input_open(&input, path, format, &command->problem) && work(command, &input);
    ok = input_is_unchanged(&input, &command->problem) && ok;
    input_close(&input);
    if (command->problem.fault)
        complain("%s: %s", command->report.file, command->problem.detail);
    return ok;
}

static bool prepare(DiffCommand *command) {
    const Arguments *arguments = command->arguments;
    const char *format = arguments_text(arguments, "format");
    ShapedLimits limits;
    if (arguments->operand_count != 2)
        return complain("`diff` needs two files: OLD, which may be a lock file, and NEW");
    if (!(command->report.format = report_format(format ? format : "text")))
        return complain("`--format` is text, sarif or github, not `%s`", format);
    if (!arguments_limits(arguments, &limits) ||
        !output_spares(&command->output, arguments->operands[0], "the input") ||
        !output_spares(&command->output, arguments->operands[1], "the input") ||
        !output_spares_all(&command->output, bytes_view(&arguments->option_files), "a rule file"))
        return false;
    bytes_add(&command->options, arguments->analysis.items,
              arguments->analysis.count * sizeof(ShapedOption));
    bytes_add(&command->options, &(ShapedOption){"with", "cost"}, sizeof(ShapedOption));
    command->shaped = shaped_new(&limits);
    return (command->shaped && !command->options.failed) || complain("out of memory");
}

int command_diff(const Arguments *arguments) {
    DiffCommand command = {arguments, .output.path = arguments_text(arguments, "output")};
    command.report.colour = !command.output.path && wants_colour(STDOUT_FILENO);
    bool ok = prepare(&command) && with_file(&command, 0, read_old) &&
              with_file(&command, 1, compare_new) &&
              output_write(&command.output, bytes_view(&command.text));
    ok = output_close(&command.output, ok) && ok;
    int status = !ok ? EXIT_USAGE : shaped_summary(command.shaped).errors ? EXIT_GRAPH_ERRORS : 0;
    shaped_free(command.shaped);
    bytes_free(&command.options);
    bytes_free(&command.old_lock);
    bytes_free(&command.text);
    bytes_free(&command.report.text);
    return status;
}
