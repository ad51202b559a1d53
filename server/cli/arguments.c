// Parses `--name value`, `--name=value`, `-o value` and operands, in any order.
#include "cli/arguments.h"

#include "cli/input.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <uv.h>

const ShapedOptionInfo limit_options[] = {
    {"max-memory", "BYTES", "memory for one graph and its analysis, such as 512M"},
    {"max-ops", "N", "ops in one graph"},
    {"max-work", "N", "steps of inference and algebra for one graph"},
    {"max-nesting", "N", "regions, calls, types and attributes inside one another"},
    {"max-rank", "N", "axes of one tensor, at most 64"},
    {0},
};

static bool names_a_file(const ShapedOptionInfo *option) {
    return option->argument && strcmp(option->argument, "FILE") == 0;
}

bool command_takes_analysis_option(const Command *command, const ShapedOptionInfo *option) {
    return command->analysis_options == ALL_ANALYSIS_OPTIONS ||
           (command->analysis_options == FILE_ANALYSIS_OPTIONS && names_a_file(option));
}

static const ShapedOptionInfo *own_option(const Command *command, ShapedBytes name) {
    const ShapedOptionInfo *option = NULL;
    for (size_t i = 0; i < COUNT_OF(command->options) && !option; i++)
        option = option_in(command->options[i], name);
    return option;
}

static void append(ShapedOptions *list, const char *name, const char *value) {
    ((ShapedOption *)list->items)[list->count++] = (ShapedOption){name, value};
}

static bool add_analysis_option(Arguments *out, const ShapedOptionInfo *option, const char *value) {
    if (names_a_file(option)) {
        bytes_add(&out->option_files, value, strlen(value) + 1);
        if (out->option_files.failed)
            return complain("out of memory");
        if (!(value = read_text_file(value)))
            return false;
    }
    append(&out->analysis, option->name, value);
    return true;
}

static bool refuse_option(const Command *command, const char *word, ShapedBytes name) {
    ShapedSuggestion meant = {name};
    for (size_t i = 0; i < COUNT_OF(command->options); i++)
        suggest_options(&meant, command->options[i]);
    for (size_t i = 0; shaped_option_info(i); i++) {
        if (command_takes_analysis_option(command, shaped_option_info(i)))
            shaped_suggest(&meant, view_of(shaped_option_info(i)->name));
    }
    int size = (int)strcspn(word, "=");
    if (meant.best.size)
        return complain("`%s` has no option `%.*s`; did you mean `--%s`?", command->name, size,
                        word, meant.best.data);
    return complain("`%s` has no option `%.*s`; try `shaped %s --help`", command->name, size, word,
                    command->name);
}

// Takes the option at `words[*index]`, and moves past its value if that is the next word.
static bool parse_option(Arguments *out, char **words, int count, int *index) {
    const char *word = words[*index];
    const char *spelt = strcmp(word, "-o") == 0 ? "output" : word[1] == '-' ? word + 2 : word;
    ShapedBytes name = {spelt, strcspn(spelt, "=")};
    const char *value = spelt[name.size] ? spelt + name.size + 1 : NULL;

    const Command *command = out->command;
    const ShapedOptionInfo *own = own_option(command, name);
    const ShapedOptionInfo *option = own ? own : analysis_option(name);
    if (!option || !(own || command_takes_analysis_option(command, option)))
        return refuse_option(command, word, name);
    if (option->argument && !value && *index + 1 == count)
        return complain("`%s` needs a value: %s", word, option->argument);
    if (!value)
        value = option->argument ? words[++*index] : "true";
    if (!option->argument && strcmp(value, "true") != 0 && strcmp(value, "false") != 0)
        return complain("`--%s` is a switch, and takes no value but true or false", option->name);
    if (!own)
        return add_analysis_option(out, option, value);
    append(&out->own, option->name, value);
    return true;
}

bool arguments_parse(Arguments *out, const Command *command, char **words, int count) {
    *out = (Arguments){
        .command = command,
        .operands = calloc((size_t)count + 1, sizeof(char *)),
        .own.items = calloc((size_t)count + 1, sizeof(ShapedOption)),
        .analysis.items = calloc((size_t)count + 1, sizeof(ShapedOption)),
    };
    if (!out->operands || !out->own.items || !out->analysis.items)
        return complain("out of memory");

    bool only_operands = false;
    for (int i = 0; i < count; i++) {
        if (only_operands || words[i][0] != '-' || !words[i][1])
            out->operands[out->operand_count++] = words[i];
        else if (strcmp(words[i], "--") == 0)
            only_operands = true;
        else if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0)
            return out->wants_help = true;
        else if (!parse_option(out, words, count, &i))
            return false;
    }
    if (out->operand_count && !command->operands)
        return complain("`%s` takes no `%s`; try `shaped %s --help`", command->name,
                        out->operands[0], command->name);
    return true;
}

void arguments_free(Arguments *arguments) {
    for (size_t i = 0; i < arguments->analysis.count; i++) {
        const ShapedOption *option = &arguments->analysis.items[i];
        if (names_a_file(analysis_option(view_of(option->name))))
            free((char *)option->value);
    }
    free((void *)arguments->analysis.items);
    free((void *)arguments->own.items);
    free(arguments->operands);
    bytes_free(&arguments->option_files);
}

const char *arguments_text(const Arguments *arguments, const char *name) {
    for (size_t i = arguments->own.count; i-- > 0;) {
        if (strcmp(arguments->own.items[i].name, name) == 0)
            return arguments->own.items[i].value;
    }
    return NULL;
}

bool arguments_switch(const Arguments *arguments, const char *name) {
    const char *value = arguments_text(arguments, name);
    return value && strcmp(value, "true") == 0;
}

bool arguments_size(const Arguments *arguments, const char *name, size_t max, size_t *out) {
    const char *text = arguments_text(arguments, name);
    if (!text)
        return true;
    char *end;
    errno = 0;
    unsigned long long number = strtoull(text, &end, 10);
    static const char units[] = "KMG";
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (!isdigit((unsigned char)*text) || end[unit != NULL] || number == 0)
        return complain("`--%s` takes a positive number, not `%s`", name, text);
    if (errno || number > max >> shift)
        return complain("`--%s` is at most %zu, not `%s`", name, max, text);
    *out = (size_t)number << shift;
    return true;
}

bool arguments_threads(const Arguments *arguments, size_t *out) {
    const size_t max_threads = 1023; // libuv's pool holds one more
    *out = uv_available_parallelism() < max_threads ? uv_available_parallelism() : max_threads;
    return arguments_size(arguments, "threads", max_threads, out);
}

bool arguments_limits(const Arguments *arguments, ShapedLimits *out) {
    // Nesting is recursion, and must fit a worker's stack.
    const size_t max_nesting = 250, max_rank = 64;
    *out = shaped_default_limits();
    return arguments_size(arguments, "max-memory", SIZE_MAX / 4, &out->memory) &&
           arguments_size(arguments, "max-ops", INT32_MAX, &out->ops) &&
           arguments_size(arguments, "max-work", SIZE_MAX / 4, &out->work) &&
           arguments_size(arguments, "max-nesting", max_nesting, &out->nesting) &&
           arguments_size(arguments, "max-rank", max_rank, &out->rank);
}
