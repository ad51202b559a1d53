// What the program can be asked to do. One row serves REST, JSON-RPC and the command line.
#pragma once

#include "methods/call.h"

enum {
    // A FILE; a REST body; `graph`, `onnx` or `mlir` in JSON-RPC.
    TAKES_GRAPH = 1 << 0,
    // The library's analysis options. Where one's argument is "FILE", the command line reads the
    // file and passes its text, and `serve` takes the option for all requests.
    TAKES_OPTIONS = 1 << 1,
    // The REST body is a JSON object of arguments, like JSON-RPC's `params`, and holds any graph.
    TAKES_FIELDS = 1 << 2,
    // It is also `shaped NAME`, with -o for an atomic, streamed output file.
    IS_COMMAND = 1 << 3,
    // It changes what later calls see, so its reply is sent however much else is in flight. It may
    // fail as cancelled only before it has made the change.
    CHANGES_STATE = 1 << 4,
    // It is usually quicker than waking a worker, so the loop's thread tries it first, with no
    // `shaped`. If it would wait or work long it calls call_defer, and a worker runs it.
    IS_QUICK = 1 << 5,
    // Its result holds all that its input did, so -o may name the input.
    KEEPS_INPUT = 1 << 6,
    // Its result is a file with no place for diagnostics, so the command prints them.
    PRINTS_DIAGNOSTICS = 1 << 7,
};

typedef struct Method {
    const char *name;        // of the JSON-RPC method and the command
    const char *verb, *path; // a segment such as `{id}` is the parameter of that name
    unsigned flags;
    bool (*run)(Call *call);
    const char *help;
    // Its own parameters, ended by an empty row. Every value is a string. One whose argument is
    // "JSON" gets the JSON text as sent; for any other, an array repeats the parameter.
    const ShapedOptionInfo *parameters;
    int operands; // how many of them may follow FILE on the command line without their names
} Method;

// NULL past the last, or if there is none.
const Method *method_at(size_t index);
const Method *method_named(ShapedBytes name);
const ShapedOptionInfo *method_argument(const Method *method, ShapedBytes name);
// `list` may be NULL.
const ShapedOptionInfo *option_in(const ShapedOptionInfo *list, ShapedBytes name);
const ShapedOptionInfo *analysis_option(ShapedBytes name);
// Offers the names of a list, which may be NULL, for a mistyped one.
void suggest_options(ShapedSuggestion *suggestion, const ShapedOptionInfo *list);

bool method_analyze(Call *call);
extern const ShapedOptionInfo convert_parameters[];
extern const ShapedOptionInfo analyze_parameters[];
bool method_sizes(Call *call);
extern const ShapedOptionInfo sizes_parameters[];
bool method_cost(Call *call);
extern const ShapedOptionInfo cost_parameters[];
bool method_lock(Call *call);
bool method_diff(Call *call);
extern const ShapedOptionInfo diff_parameters[];
bool method_convert(Call *call);
bool method_ops(Call *call);
bool method_annotate(Call *call);
bool method_simplify(Call *call);
bool method_reify(Call *call);
extern const ShapedOptionInfo reify_parameters[];
