// What format.c, which runs a format, needs of directives.c.
#pragma once

#include "formats/mlir/parser.h"

typedef struct Directive {
    const char *name;
    void (*read)(MlirParser *parser, Str argument);
    char starts_with; // 0 for a type
} Directive;

// NULL if there is none. The name is not empty.
const Directive *find_directive(Str name);
// Whether a value is next, and is not the result of an op on the next line.
bool is_at_value(const MlirParser *parser);
void draft_set_attr(MlirParser *parser, Str name, Attr value);
