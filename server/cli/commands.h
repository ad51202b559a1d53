// The commands of the program. Each returns the exit status.
#pragma once

#include "cli/arguments.h"

// --from, for commands that read graphs.
extern const ShapedOptionInfo source_options[];

extern const ShapedOptionInfo check_options[], diff_options[], serve_options[], health_options[],
    lsp_options[];

int command_check(const Arguments *arguments);
int command_diff(const Arguments *arguments);
int command_serve(const Arguments *arguments);
int command_lsp(const Arguments *arguments);
int command_health(const Arguments *arguments);

// A row of the method table as a command.
Command command_of_method(const Method *method);
