// The versions of the JSON graph format, which share one syntax.
//
// The release that wrote version 1 had no syntax for some MLIR ops, so `convert` saved them without
// their attributes. A rule would misread those, and so in version 1 they have none.
#pragma once

#include "ir/graph.h"

enum { LATEST_JSON_VERSION = 2 };

// After reading a graph that says it is of version 1.
void migrate_version_1(Graph *graph);
// The lowest version in which the graph means the same.
int json_version_for(const Graph *graph);
