// What is written about one value or one op of a finished analysis.
#pragma once

#include "analyses/bindings.h"
#include "analyses/lookup.h"

// subject.c: JSON, as schemas/openapi.json describes it.
void write_subject(Buffer *out, const Bindings *bindings, const UseDef *uses, Subject subject);
// The member `violated`: the requirements that fail at the bound sizes.
void put_violated(Buffer *out, const Bindings *bindings);
// The members that identify a value or an op in a later query, from `"name"` on.
void put_value_identity(Buffer *out, const Analysis *analysis, const ValueResult *result);
void put_op_identity(Buffer *out, const Analysis *analysis, const Op *op);

// evaluation.c
void write_evaluation(Buffer *out, const Bindings *bindings);

// explanation.c: for the axes from `first` to before `end`.
void write_explanation(Buffer *out, const Analysis *analysis, const ValueResult *result, int first,
                       int end, bool for_people);

// hover.c
void write_hover(Buffer *out, const Analysis *analysis, Subject subject);
typedef Array(ShapedHint) Hints;
Hints find_hints(Arena *arena, const Analysis *analysis, ShapedRange range);
// `[batch, 768]`, or `3` for a scalar or a fill. False, with nothing written, if nothing is known.
bool put_known_value(Buffer *out, const Bindings *bindings, const ValueResult *result);
// `always`, `when n == m`, or `never: ` and the reason.
void put_verdict_text(Buffer *out, DimTable *dims, Verdict verdict);
