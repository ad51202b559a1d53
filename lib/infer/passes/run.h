// Runs the passes that `--with` names, and those that the graph's dialects call for.
#pragma once

#include "rules/context.h"

// Gives up with SHAPED_USAGE on a name that is no pass's.
bool is_trace_wanted(const Infer *cx, const Registry *registry);
void check_pass_names(Infer *cx, const Registry *registry);
void run_passes(Infer *cx, const Registry *registry, bool those_that_run_last);
