// `shaped check`: threads take files in turn, and the reports are printed in the order given.
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/report.h"
#include "documents/document.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

// clang-format off
const ShapedOptionInfo check_options[] = {
    {"expect",     "NAME=D0,D1,...", "fail unless this value has this shape; `?` is any size"},
    {"strict",     NULL,             "fail on requirements left open, as --assume does"},
    {"allow-open", NULL,             "only warn of requirements left open"},
    {"format",     "FORMAT",         "text, sarif or github (text)"},
    {"output",     "OUT",            "write to this file, whole or not at all; also -o"},
    {"threads",    "N",              "files at once (one for each core)"},
    {0},
};
// clang-format on

typedef struct FileReport {
    Bytes text;
    size_t errors, warnings;
    bool is_unreadable;
} FileReport;

typedef struct Check {
    const Arguments *arguments;
    ShapedLimits limits;
    const ReportFormat *format;
    bool colour, shows_progress;
    size_t count, threads;
    FileReport *reports;
    atomic_size_t next, finished;
} Check;

static bool has_assumption(const Arguments *arguments) {
    for (size_t i = 0; i < arguments->analysis.count; i++) {
        if (strcmp(arguments->analysis.items[i].name, "assume") == 0)
            return true;
    }
    return false;
}

static ShapedStatus analyze(const Arguments *arguments, Shaped *shaped,
                            const ShapedSource *source) {
    ShapedStatus status = shaped_analyze(shaped, source, &arguments->analysis);
    for (size_t i = 0; status == SHAPED_OK && i < arguments->own.count; i++) {
        if (strcmp(arguments->own.items[i].name, "expect") == 0)
            status = shaped_expect(shaped, arguments->own.items[i].value);
    }
    bool allows_open = arguments_switch(arguments, "allow-open");
    if (status == SHAPED_OK &&
        (allows_open || arguments_switch(arguments, "strict") || has_assumption(arguments)))
        status = shaped_check_requirements(shaped, allows_open ? SHAPED_WARNING : SHAPED_ERROR);
    return status;
}

static void add_diagnostic(const Check *check, size_t index, const ShapedDiagnostic *diagnostic) {
    FileReport *report = &check->reports[index];
    if (report->text.size)
        bytes_add_text(&report->text, check->format->separator);
    check->format->add(&report->text, input_label(check->arguments->operands[index]), diagnostic,
                       check->colour);
    report->errors += diagnostic->severity == SHAPED_ERROR;
    report->warnings += diagnostic->severity == SHAPED_WARNING;
}

// The library keeps no places in a JSON graph, but a document finds them in its text.
static void add_diagnostics(const Check *check, size_t index, Document *document,
                            ShapedBytes text) {
    ShapedDiagnostic diagnostic;
    Fault fault = document->problem.fault;
    bool needs_places = document->format == SHAPED_FORMAT_JSON && text.size && !fault &&
                        shaped_diagnostic(document->shaped, 0, &diagnostic);
    if (needs_places)
        bytes_add_view(&document->text, text);
    bytes_string(&document->text);
    Lines *lines = needs_places && !document->text.failed ? document_lines(document) : NULL;
    for (size_t i = 0; document_diagnostic(document, i, &diagnostic); i++) {
        if (lines && (fault || diagnostic.end > diagnostic.begin)) {
            Position place = lines_position(lines, diagnostic.begin);
            diagnostic.line = place.line + 1;
            diagnostic.column = place.column + 1;
        }
        add_diagnostic(check, index, &diagnostic);
    }
}

static void check_file(const Check *check, Shaped *shaped, size_t index) {
    const Arguments *arguments = check->arguments;
    InputFile input;
    Problem problem = {0};
    if (input_open(&input, arguments->operands[index], arguments_text(arguments, "from"),
                   &problem)) {
        if (shaped)
            problem_check(&problem, shaped, analyze(arguments, shaped, &input.source));
        else
            problem_no_memory(&problem);
    }
    check->reports[index].is_unreadable = problem.fault;
    Document document = {.format = input.source.format, .shaped = shaped, .problem = problem};
    add_diagnostics(check, index, &document, input.source.bytes);
    document.shaped = NULL;
    document_free(&document);
    input_close(&input);
}

static void show_progress(const Check *check, size_t finished) {
    if (check->shows_progress)
        fprintf(stderr, "\r\033[Kchecking: %zu of %zu", finished, check->count);
}

static void check_files(void *argument) {
    Check *check = argument;
    Shaped *shaped = shaped_new(&check->limits);
    for (size_t index; (index = check->next++) < check->count;) {
        check_file(check, shaped, index);
        show_progress(check, ++check->finished);
    }
    shaped_free(shaped);
}

// A thread that cannot be started leaves its share to the others.
static void check_in_parallel(Check *check) {
    size_t threads = check->threads < check->count ? check->threads : check->count, started = 0;
    uv_thread_t *helpers = calloc(check->count, sizeof *helpers);
    show_progress(check, 0);
    while (helpers && started + 1 < threads &&
           uv_thread_create(&helpers[started], check_files, check) == 0)
        started++;
    check_files(check);
    while (started)
        uv_thread_join(&helpers[--started]);
    free(helpers);
    if (check->shows_progress)
        fputs("\r\033[K", stderr);
}

// Gathers all reports into one, and frees them.
static FileReport merge_reports(Check *check) {
    FileReport total = {0};
    if (check->format->add_opening)
        check->format->add_opening(&total.text);
    size_t opening_size = total.text.size;
    for (size_t i = 0; i < check->count; i++) {
        FileReport *report = &check->reports[i];
        if (report->text.size && total.text.size > opening_size)
            bytes_add_text(&total.text, check->format->separator);
        bytes_add_view(&total.text, bytes_view(&report->text));
        total.text.failed |= report->text.failed;
        total.errors += report->errors;
        total.warnings += report->warnings;
        total.is_unreadable |= report->is_unreadable;
        bytes_free(&report->text);
    }
    bytes_add_text(&total.text, check->format->closing);
    return total;
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static int print_reports(Check *check, OutputFile *output) {
    FileReport total = merge_reports(check);
    bool ok = total.text.failed ? complain("out of memory")
                                : output_write(output, bytes_view(&total.text));
    ok = output_close(output, ok) && ok;
    bytes_free(&total.text);
    if (check->shows_progress)
        fprintf(stderr, "%zu file%s, %zu error%s, %zu warning%s\n", check->count,
                plural(check->count), total.errors, plural(total.errors), total.warnings,
                plural(total.warnings));
    return !ok || total.is_unreadable ? EXIT_USAGE : total.errors ? EXIT_GRAPH_ERRORS : 0;
}

int command_check(const Arguments *arguments) {
    OutputFile output = {.path = arguments_text(arguments, "output")};
    const char *format = arguments_text(arguments, "format");
    Check check = {
        .arguments = arguments,
        .format = report_format(format ? format : "text"),
        .colour = !output.path && wants_colour(STDOUT_FILENO),
        .shows_progress = isatty(STDERR_FILENO),
        .count = (size_t)arguments->operand_count,
    };
    if (!arguments_threads(arguments, &check.threads) ||
        !arguments_limits(arguments, &check.limits))
        return EXIT_USAGE;
    for (size_t i = 0; i < check.count; i++) {
        if (!output_spares(&output, arguments->operands[i]))
            return EXIT_USAGE;
    }

    int status = EXIT_USAGE;
    if (!check.count) {
        complain("`check` needs at least one FILE");
    } else if (!check.format) {
        complain("`--format` is text, sarif or github, not `%s`", format);
    } else if (!(check.reports = calloc(check.count, sizeof(FileReport)))) {
        complain("out of memory");
    } else {
        check_in_parallel(&check);
        status = print_reports(&check, &output);
    }
    free(check.reports);
    return status;
}
