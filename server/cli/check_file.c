// `shaped check` on one file.
#include "base/byte_size.h"
#include "cli/check.h"
#include "cli/input.h"
#include "cli/output.h"
#include "documents/json_places.h"

// Removes an option from `list`, a copy of `all`, and returns its index in `all`.
static size_t drop_option(ShapedOptions *list, size_t index, ShapedOptions all) {
    ShapedOption *items = (ShapedOption *)list->items;
    size_t original = index;
    while (all.items[original].value != items[index].value)
        original++;
    memmove(&items[index], &items[index + 1], (--list->count - index) * sizeof *items);
    return original;
}

// Analyses without the options that name what the graph lacks. `*has_assumption` is set if an
// assumption speaks of any of its symbols.
static bool analyze(const Arguments *arguments, Shaped *shaped, const ShapedSource *source,
                    CheckedFile *file, bool *has_assumption, Problem *problem) {
    ShapedOptions all = arguments->analysis;
    Bytes copy = {0};
    bytes_add(&copy, all.items, all.count * sizeof *all.items);
    if (arguments_text(arguments, "max-peak"))
        bytes_add(&copy, &(ShapedOption){"with", "cost"}, sizeof(ShapedOption));
    if (copy.failed)
        return problem_no_memory(problem);
    ShapedOptions options = {(const ShapedOption *)copy.data, copy.size / sizeof(ShapedOption)};
    ShapedStatus status;
    ShapedMissing missing;
    while ((status = shaped_analyze(shaped, source, &options)) == SHAPED_USAGE &&
           shaped_error_missing(shaped, &missing)) {
        *has_assumption |=
            missing.is_partial && strcmp(options.items[missing.option].name, "assume") == 0;
        MissingOption dropped = {drop_option(&options, missing.option, all)};
        problem_check(&dropped.problem, shaped, status);
        bytes_add(&file->missing, &dropped, sizeof dropped);
    }
    for (size_t i = 0; i < options.count; i++)
        *has_assumption |= strcmp(options.items[i].name, "assume") == 0;
    bytes_free(&copy);
    return file->missing.failed ? problem_no_memory(problem)
                                : problem_check(problem, shaped, status);
}

static bool add_checks(const Arguments *arguments, Shaped *shaped, bool has_assumption,
                       Problem *problem) {
    ShapedStatus status = SHAPED_OK;
    for (size_t i = 0; status == SHAPED_OK && i < arguments->own.count; i++) {
        if (strcmp(arguments->own.items[i].name, "expect") == 0)
            status = shaped_expect(shaped, arguments->own.items[i].value);
    }
    const char *max_peak = arguments_text(arguments, "max-peak");
    int64_t limit = 0;
    if (max_peak && !read_byte_size("--max-peak", max_peak, &limit, problem))
        return false;
    if (max_peak && status == SHAPED_OK)
        status = shaped_check_peak(shaped, limit);
    bool allows_open = arguments_switch(arguments, "allow-open");
    if (status == SHAPED_OK &&
        (allows_open || has_assumption || arguments_switch(arguments, "strict")))
        status = shaped_check_requirements(shaped, allows_open ? SHAPED_WARNING : SHAPED_ERROR);
    return problem_check(problem, shaped, status);
}

// Configurations may open with a comment. A NUL means UTF-16.
static bool starts_like_json(ShapedBytes text) {
    bool has_mark = text.size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0;
    text = view_trim(view_from(text, has_mark ? 3 : 0));
    return text.size >= 2 && text.data[0] && strchr("{[/", text.data[0]) && text.data[1];
}

// A folder of models also holds configurations, vocabularies and rule files, which are skipped. A
// file that is not JSON at all, such as a Git LFS pointer, may be meant as a graph, and is
// reported.
static bool is_other_json(const Arguments *arguments, const InputFile *input) {
    ShapedBytes text = input->source.bytes;
    if (input->source.format != SHAPED_FORMAT_JSON)
        return false;
    for (ShapedBytes paths = bytes_view(&arguments->option_files); paths.size;) {
        if (paths_are_one_file(view_cut(&paths, '\0').data, input->path))
            return true;
    }
    return starts_like_json(text) && !json_looks_like_graph(text);
}

static void check_input(const Arguments *arguments, Shaped *shaped, const InputFile *input,
                        CheckedFile *file, Problem *problem) {
    bool has_assumption = false;
    file->is_skipped = file->listed.is_from_folder && is_other_json(arguments, input);
    if (!file->is_skipped &&
        analyze(arguments, shaped, &input->source, file, &has_assumption, problem) &&
        add_checks(arguments, shaped, has_assumption, problem))
        report_analysis(&file->report, shaped, &input->source);
}

void check_file(const Arguments *arguments, Shaped *shaped, CheckedFile *file,
                bool lists_external_data) {
    const char *format = file->listed.is_from_folder ? NULL : arguments_text(arguments, "from");
    InputFile input;
    Problem problem = {0};
    if (input_open(&input, file->listed.path, format, &problem) &&
        (shaped || problem_no_memory(&problem)) &&
        (!lists_external_data ||
         input_add_external_paths(&input, shaped, &file->external_paths, &problem)))
        check_input(arguments, shaped, &input, file, &problem);
    input_is_unchanged(&input, &problem);
    input_close(&input);
    if (problem.fault) {
        file->is_unreadable = true;
        file->is_skipped = false;
        file->report.text.size = file->report.errors = file->report.warnings = 0;
        report_problem(&file->report, &problem);
    }
}
