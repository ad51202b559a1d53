// A command line, checked against the options of its command.
#pragma once

#include "base/complain.h"
#include "methods/methods.h"

typedef struct Arguments Arguments;

typedef enum AnalysisOptions {
    NO_ANALYSIS_OPTIONS,
    FILE_ANALYSIS_OPTIONS, // those that name a file, such as --rules
    ALL_ANALYSIS_OPTIONS,
} AnalysisOptions;

typedef struct Command {
    const char *name;
    const char *operands; // for the usage line; NULL if it takes none
    int (*run)(const Arguments *arguments);
    const char *help;
    AnalysisOptions analysis_options;
    const ShapedOptionInfo *options[4]; // lists, each ended by an empty row; may be NULL
    const Method *method;               // if it comes from the method table
} Command;

struct Arguments {
    const Command *command;
    char **operands;
    int operand_count;
    ShapedOptions own; // a switch has the value "true" or "false"
    ShapedOptions analysis;
    Bytes option_files; // the paths of those that --rules names, each ended by a NUL
    bool wants_help;
};

// --max-memory and the other ShapedLimits.
extern const ShapedOptionInfo limit_options[];

// `words` follow the command's name. Free the result even if this fails. Every function here
// complains when it fails.
bool arguments_parse(Arguments *out, const Command *command, char **words, int count);
void arguments_free(Arguments *arguments);
bool command_takes_analysis_option(const Command *command, const ShapedOptionInfo *option);

// The last value given, or NULL.
const char *arguments_text(const Arguments *arguments, const char *name);
bool arguments_switch(const Arguments *arguments, const char *name);
// A positive number up to `max`, which may end in K, M or G. Leaves `*out` if it was not given.
bool arguments_size(const Arguments *arguments, const char *name, size_t max, size_t *out);
// --threads, which is by default the number of cores.
bool arguments_threads(const Arguments *arguments, size_t *out);
bool arguments_limits(const Arguments *arguments, ShapedLimits *out);
