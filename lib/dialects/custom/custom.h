// Ops that users declare by a signature. docs/custom-ops.md describes the format.
#pragma once

#include "rules/rule.h"

// Reads one document of rules into `rules`, which maps an op's full name to its OpRule; a later
// rule replaces an earlier one. Gives up with `status` if the text is malformed.
void read_custom_rules(Graph *graph, Str text, ShapedStatus status, Map *rules);
