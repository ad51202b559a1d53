// What the program tells whoever started it: messages, and the exit status.
#pragma once

#include <stdbool.h>

enum { EXIT_GRAPH_ERRORS = 1, EXIT_USAGE = 2 };

// Prints "shaped: ..." to standard error, as one line of printable text. Returns false.
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
