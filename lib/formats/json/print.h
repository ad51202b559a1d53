// Writes any graph as a JSON graph, without its weights. Reading that gives the same graph.
#pragma once

#include "ir/graph.h"

void write_graph_json(Buffer *out, const Graph *graph);
