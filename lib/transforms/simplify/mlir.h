// Simplifying MLIR, where types are part of the program and functions are called by name.
#pragma once

#include "infer/rewrite.h"
#include "transforms/annotate/annotate.h"

// mlir.c
void simplify_mlir(Graph *graph, const Analyzed *analyzed);

// mlir_signature.c

// Whether the options fix a size or a value of some input. They cannot be applied again then: a
// symbol that has become a number is gone, and nothing may rely on a size that the signature lacks.
bool fixes_an_input(const Graph *graph, const Analysis *analysis);
// Erases the constants that fix_input_values made, where nothing uses them.
void drop_unused_input_constants(Graph *graph, const Analysis *analysis);
// Gives numbers to an input whose users need its `?`, and inserts a `convert` back to the old type
// for them. Later rounds may remove those users, as with a branch that is not taken.
void convert_pinned_inputs(Graph *graph, const Analysis *analysis);

// mlir_types.c

// Whether every value of the entry function, and of the functions that it is tied to by calls, has
// one static type which can be written. If so, writes them all, and counts them in `*changes`.
bool write_static_types(Graph *graph, const Analysis *analysis, size_t *changes);
bool has_static_inputs(const Graph *graph, const Analysis *analysis);

// mlir_functions.c. Each returns whether it changed anything.

// Gives calls at other sizes clones of their function, whose size is taken from `*spare_bytes`.
bool clone_for_sizes(Graph *graph, const Analysis *analysis, size_t *spare_bytes);
// Erases the private functions that nothing refers to, and the arguments that others do not use.
bool drop_unused_functions(Graph *graph);
