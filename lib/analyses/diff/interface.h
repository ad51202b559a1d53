// What a graph's callers rely on, as read from a lock file (schemas/lock.schema.json).
#pragma once

#include "infer/analysis.h"

enum { LOCK_VERSION = 1 };

typedef struct Port {
    Str name, dtype; // `dtype` is empty if it is unknown
    Str type;        // of a value that is no tensor
    Shape shape;
    bool has_default;
} Port;

typedef Array(Port) Ports;

typedef struct Stated {
    Cond condition; // may be DIM_UNKNOWN
    Str text, op;
} Stated;

typedef Array(Stated) StatedList;

typedef struct LockedSymbol {
    bool is_data;
    int64_t min;
    Dim max; // DIM_UNKNOWN if there is no bound
} LockedSymbol;

enum { COST_MACS, COST_WEIGHTS, COST_PEAK, COST_COUNT };

typedef struct Interface {
    DimTable *dims;              // its own
    const LockedSymbol *symbols; // one for each symbol of `dims`
    int symbol_count;
    bool is_ok, is_positional;
    Ports inputs, outputs;
    StatedList requirements, assumptions;
    StatedList safe_when;  // enough for its ops to be safe, but not known to be required
    Array(Str) unchecked;  // ops whose requirements are not all known
    Str digest;            // may be empty
    Str costs[COST_COUNT]; // formulas; empty where there is none
} Interface;

// Whether JSON text is a lock file or a saved answer, rather than a graph.
bool is_interface_text(Str text);
// Reads either. Gives up with SHAPED_UNREADABLE.
Interface read_interface(Arena *arena, Str text);

// Equal for graphs that differ at most in their weights, as far as the format sets those apart.
Str graph_digest(const Graph *graph);
