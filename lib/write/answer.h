// The answer to an analysis, for programs and for people.
#pragma once

#include "infer/driver.h"

// Which values an answer lists, and with them the ops that make them. All, if nothing is set.
typedef struct Selection {
    Strs names;
    bool outputs_only;
} Selection;

// By value id; NULL if all are selected. Gives up if a name is no value's.
const bool *select_values(const Analysis *analysis, const Selection *selection);
bool is_op_selected(const bool *selected, const Op *op);

// As schemas/answer.schema.json describes it.
void write_answer(Buffer *out, const Analysis *analysis, const bool *selected);
void write_table(Buffer *out, const Analysis *analysis, const bool *selected, bool colour);
// As rustc prints one: the headline, then its details.
void write_diagnostic(Buffer *out, const Diagnostic *diagnostic, bool colour);

const char *severity_name(Severity severity);
