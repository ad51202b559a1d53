// Messages to whoever started the program.
#pragma once

#include <stdbool.h>

// Prints "shaped: ..." to standard error, as one line of printable text. Returns false.
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
