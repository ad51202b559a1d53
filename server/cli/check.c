// `shaped check`: threads take files in turn, and the reports are printed in the order given.
#include "cli/check.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

// clang-format off
const ShapedOptionInfo check_options[] = {
    {"expect",     "NAME=D0,D1,...", "fail unless this value has this shape; `?` is any size"},
    {"strict",     NULL,             "fail on ops without a rule, and on requirements left open"},
    {"allow-open", NULL,             "only warn of requirements left open"},
    {"max-peak",   "BYTES",          "fail unless peak live memory is proved to stay within this, such as 2G"},
    {"format",     "FORMAT",         "text, sarif or github (text)"},
    {"output",     "OUT",            "write to this file, whole or not at all; also -o"},
    {"threads",    "N",              "files at once (one for each core)"},
    {0},
};
// clang-format on

typedef struct Check {
    const Arguments *arguments;
    ShapedLimits limits;
    const ReportFormat *format;
    OutputFile output;
    bool shows_progress, lists_external_data;
    size_t count, threads;
    CheckedFile *files;
    atomic_size_t next, finished;
} Check;

static void show_progress(const Check *check, size_t finished) {
    if (check->shows_progress)
        fprintf(stderr, "\r\033[Kchecking: %zu of %zu", finished, check->count);
}

static void check_files(void *argument) {
    Check *check = argument;
    Shaped *shaped = shaped_new(&check->limits);
    for (size_t index; (index = check->next++) < check->count;) {
        check_file(check->arguments, shaped, &check->files[index], check->lists_external_data);
        show_progress(check, ++check->finished);
    }
    shaped_free(shaped);
}

// A thread that cannot be started leaves its share to the others.
static void check_in_parallel(Check *check) {
    size_t threads = check->threads < check->count ? check->threads : check->count, started = 0;
    uv_thread_t *helpers = calloc(threads + 1, sizeof *helpers);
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

// Checks across all files

static bool is_external_data(const Check *check, const char *path) {
    for (size_t i = 0; i < check->count; i++) {
        for (ShapedBytes paths = bytes_view(&check->files[i].external_paths); paths.size;) {
            const char *named = view_cut(&paths, '\0').data, *slash = strrchr(path, '/');
            // Comparing names first saves two system calls for each pair of files.
            if (strstr(named, slash ? slash + 1 : path) && paths_are_one_file(named, path))
                return true;
        }
    }
    return false;
}

static const MissingOption *find_missing(const CheckedFile *file, size_t option) {
    const MissingOption *missing = (const MissingOption *)file->missing.data;
    for (size_t i = 0; i < file->missing.size / sizeof *missing; i++) {
        if (missing[i].index == option)
            return &missing[i];
    }
    return NULL;
}

// An option that applies to no graph is most likely misspelled. It is reported on the first file.
static void report_if_unused(Check *check, size_t option) {
    CheckedFile *first = NULL;
    for (CheckedFile *file = check->files; file < check->files + check->count; file++) {
        if (!file->is_skipped && !find_missing(file, option))
            return;
        first = first || file->is_skipped ? first : file;
    }
    if (!first)
        return;
    Problem problem = find_missing(first, option)->problem;
    problem_add(&problem, check->count > 1 ? ", in this file or any other" : "");
    report_problem(&first->report, &problem);
    first->is_unreadable = true;
}

static bool settle(Check *check) {
    size_t graphs = 0;
    for (CheckedFile *file = check->files; file < check->files + check->count; file++) {
        if (!output_spares_all(&check->output, bytes_view(&file->external_paths),
                               "external data of a model"))
            return false;
        file->is_skipped |= file->is_unreadable && is_external_data(check, file->listed.path) &&
                            !file->external_paths.size;
        graphs += !file->is_skipped;
    }
    for (size_t i = 0; i < check->arguments->analysis.count; i++)
        report_if_unused(check, i);
    return graphs || complain("there is no graph in %s", check->arguments->operands[0]);
}

// The report

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static int print_reports(Check *check) {
    Bytes text = {0};
    size_t graphs = 0, errors = 0, warnings = 0;
    bool is_unreadable = false;
    if (check->format->add_opening)
        check->format->add_opening(&text);
    size_t opening_size = text.size;
    for (const CheckedFile *file = check->files; file < check->files + check->count; file++) {
        if (file->is_skipped)
            continue;
        if (file->report.text.size && text.size > opening_size)
            bytes_add_text(&text, check->format->separator);
        bytes_add_view(&text, bytes_view(&file->report.text));
        text.failed |= file->report.text.failed;
        graphs++;
        errors += file->report.errors;
        warnings += file->report.warnings;
        is_unreadable |= file->is_unreadable;
    }
    bytes_add_text(&text, check->format->closing);
    bool ok =
        text.failed ? complain("out of memory") : output_write(&check->output, bytes_view(&text));
    ok = output_close(&check->output, ok) && ok;
    bytes_free(&text);
    if (check->shows_progress)
        fprintf(stderr, "%zu file%s, %zu error%s, %zu warning%s\n", graphs, plural(graphs), errors,
                plural(errors), warnings, plural(warnings));
    return !ok || is_unreadable ? EXIT_USAGE : errors ? EXIT_GRAPH_ERRORS : 0;
}

// The command

static bool prepare_files(Check *check, Bytes *list) {
    const Arguments *arguments = check->arguments;
    if (!arguments->operand_count)
        return complain("`check` needs at least one FILE or folder");
    for (int i = 0; i < arguments->operand_count; i++) {
        if (!file_list_add(list, arguments->operands[i]))
            return false;
    }
    size_t count = list->size / sizeof(ListedFile);
    if (!(check->files = calloc(count + 1, sizeof *check->files)))
        return complain("out of memory");
    check->count = count;
    // Listing costs a second pass over each model, so it is done only where it can matter.
    check->lists_external_data = output_would_replace(&check->output);
    Report blank = {check->format, .colour = !check->output.path && wants_colour(STDOUT_FILENO),
                    .is_strict = arguments_switch(arguments, "strict")};
    for (size_t i = 0; i < count; i++) {
        ListedFile listed = ((const ListedFile *)list->data)[i];
        blank.file = input_label(listed.path);
        check->files[i] = (CheckedFile){listed, blank};
        check->lists_external_data |= !path_has_format(listed.path, &(ShapedFormat){0});
        if (!output_spares(&check->output, listed.path, "the input"))
            return false;
    }
    return output_spares_all(&check->output, bytes_view(&arguments->option_files), "a rule file");
}

int command_check(const Arguments *arguments) {
    const char *format = arguments_text(arguments, "format");
    Check check = {
        .arguments = arguments,
        .format = report_format(format ? format : "text"),
        .output.path = arguments_text(arguments, "output"),
        .shows_progress = isatty(STDERR_FILENO),
    };
    Bytes list = {0};
    int status = EXIT_USAGE;
    if (!check.format) {
        complain("`--format` is text, sarif or github, not `%s`", format);
    } else if (arguments_threads(arguments, &check.threads) &&
               arguments_limits(arguments, &check.limits) && prepare_files(&check, &list)) {
        check_in_parallel(&check);
        status = settle(&check) ? print_reports(&check) : EXIT_USAGE;
    }
    for (size_t i = 0; i < check.count; i++) {
        bytes_free(&check.files[i].report.text);
        bytes_free(&check.files[i].missing);
        bytes_free(&check.files[i].external_paths);
    }
    free(check.files);
    file_list_free(&list);
    return status;
}
