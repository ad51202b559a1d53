// The analysed graph for Graphviz.
#pragma once

#include "infer/analysis.h"

// Draws the ops that make the selected values, and what those ops read.
void write_dot(Buffer *out, const Analysis *analysis, const bool *selected);
