// The command table, and the help that is printed from it.
#include "base/formats.h"
#include "cli/commands.h"

#include <stdio.h>

static int print_version(const Arguments *arguments);

// Methods with IS_COMMAND come before these.
// clang-format off
static const Command commands[] = {
    {"check", "FILE...", command_check, "print only the diagnostics of files and folders, for CI",
     ALL_ANALYSIS_OPTIONS, {check_options, source_options, limit_options}},
    {"diff", "OLD NEW", command_diff, "say whether NEW suits every caller of OLD, for CI",
     ALL_ANALYSIS_OPTIONS, {diff_options, source_options, limit_options}},
    {"serve", NULL, command_serve, "answer requests over HTTP and JSON-RPC",
     FILE_ANALYSIS_OPTIONS, {serve_options, limit_options}},
    {"lsp", NULL, command_lsp, "serve an editor on standard input and output",
     FILE_ANALYSIS_OPTIONS, {lsp_options, limit_options}},
    {"health", NULL, command_health, "exit with 0 if a daemon answers", .options = {health_options}},
    {"version", NULL, print_version, "print the version; also --version"},
};
// clang-format on

static int print_version(const Arguments *arguments) {
    (void)arguments;
    printf("shaped %s\n", shaped_version());
    return 0;
}

static bool command_at(size_t index, Command *out) {
    const Method *method;
    for (size_t i = 0; (method = method_at(i)); i++) {
        if (method->flags & IS_COMMAND && index-- == 0) {
            *out = command_of_method(method);
            return true;
        }
    }
    if (index >= COUNT_OF(commands))
        return false;
    *out = commands[index];
    return true;
}

static void print_commands(FILE *out) {
    fputs("Exact symbolic shapes for ML and kernel graphs.\n\n"
          "Usage: shaped COMMAND [OPTION]... [FILE]\n\nCommands:\n",
          out);
    Command command;
    for (size_t i = 0; command_at(i, &command); i++)
        fprintf(out, "  %-10s%s\n", command.name, command.help);
    fprintf(out, "\nFILE is %s, or `-` for standard input.\n", format_list(FORMAT_ENDING).text);
    fputs("`shaped COMMAND --help` lists a command's options.\n"
          "Exit status: 0 no error, 1 the graph has errors, 2 unreadable input or wrong usage.\n",
          out);
}

static void print_option(const ShapedOptionInfo *option) {
    const int column = 28;
    int width = printf("  --%s %s", option->name, option->argument ? option->argument : "");
    printf("%*s%s\n", width < column ? column - width : 1, "", option->help);
}

static void print_command_help(const Command *command) {
    printf("Usage: shaped %s [OPTION]... %s", command->name,
           command->operands ? command->operands : "");
    for (int i = 0; command->method && i < command->method->operands; i++)
        printf(" [%s]", command->method->parameters[i].argument);
    printf("\n  %s\n\nOptions:\n", command->help);

    const ShapedOptionInfo *option;
    for (size_t i = 0; (option = shaped_option_info(i)); i++) {
        if (command_takes_analysis_option(command, option))
            print_option(option);
    }
    for (size_t i = 0; i < COUNT_OF(command->options); i++) {
        for (option = command->options[i]; option && option->name; option++)
            print_option(option);
    }
    print_option(&(ShapedOptionInfo){"help", NULL, "print this help"});
}

static bool find_command(const char *name, Command *out) {
    ShapedSuggestion meant = {view_of(name)};
    for (size_t i = 0; command_at(i, out); i++) {
        if (strcmp(out->name, name) == 0)
            return true;
        shaped_suggest(&meant, view_of(out->name));
    }
    if (meant.best.size)
        return complain("there is no command `%s`; did you mean `%s`?", name, meant.best.data);
    return complain("there is no command `%s`; try `shaped --help`", name);
}

static int run_command(const char *name, char **words, int count) {
    Command command;
    if (!find_command(name, &command))
        return EXIT_USAGE;

    Arguments arguments;
    int status = arguments_parse(&arguments, &command, words, count) ? 0 : EXIT_USAGE;
    if (arguments.wants_help)
        print_command_help(&command);
    else if (status == 0)
        status = command.run(&arguments);
    arguments_free(&arguments);
    return status;
}

int main(int count, char **words) {
    if (count < 2) {
        print_commands(stderr);
        return EXIT_USAGE;
    }
    const char *name = strcmp(words[1], "--version") == 0 ? "version" : words[1];
    if (strcmp(name, "--help") != 0 && strcmp(name, "-h") != 0 && strcmp(name, "help") != 0)
        return run_command(name, words + 2, count - 2);
    if (count > 2)
        return run_command(words[2], (char *[]){"--help"}, 1);
    print_commands(stdout);
    return 0;
}
