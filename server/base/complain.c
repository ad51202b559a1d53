#include "base/complain.h"

#include "base/bytes.h"

#include <stdarg.h>
#include <stdio.h>

bool complain(const char *format, ...) {
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    Bytes line = {0};
    bytes_add_printable(&line, view_of(message), "\\x", "");
    fprintf(stderr, "shaped: %s\n", line.failed ? "out of memory" : bytes_string(&line));
    bytes_free(&line);
    return false;
}
