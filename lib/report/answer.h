// The answer to an analysis, for programs and for people.
#pragma once

#include "analyses/lookup.h"
#include "infer/driver.h"

// Which values an answer lists, and with them the ops that make them. All, if nothing is set.
typedef struct Selection {
    Strs names;
    bool outputs_only;
} Selection;

// By value id; NULL if all are selected. Gives up if a name is no value's.
const bool *select_values(const Analysis *analysis, Lookup *lookup, const Selection *selection);
// A leading `%` of the name may be left out.
bool value_matches(const Analysis *analysis, uint32_t id, Str glob);
bool is_op_selected(const bool *selected, const Op *op);

// As schemas/answer.schema.json describes it.
void write_answer(Buffer *out, const Analysis *analysis, const bool *selected);
void write_table(Buffer *out, const Analysis *analysis, const bool *selected, bool colour);
void write_overview(Buffer *out, const Analysis *analysis, const bool *selected, bool colour);
// As rustc prints one: the headline, then its details.
void write_diagnostic(Buffer *out, const Diagnostic *diagnostic, bool colour);

const char *severity_name(Severity severity);

// Parts of the answer, for what is written about one value or one op. Members start with a comma.
void put_answer_type(Buffer *out, const TypeTable *types, const Type *type);
void write_diagnostics_member(Buffer *out, const Analysis *analysis);
// Its origin too.
void put_symbol_range(Buffer *out, DimTable *dims, const Symbol *symbol);
// What follows `"verdict":"`.
void write_verdict(Buffer *out, DimTable *dims, Verdict verdict);
void write_by_types(Buffer *out, const Analysis *analysis, const Op *op);
void put_condition(Buffer *out, DimTable *dims, Cond condition);
// Closes a list in which every item was followed by a comma, dropping the last comma.
void end_list(Buffer *out);
