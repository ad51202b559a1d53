// The methods on open documents, and `explain`, which shares their arguments.
#pragma once

#include "documents/store.h"
#include "methods/methods.h"

extern const ShapedOptionInfo document_parameters[], edit_parameters[], evaluate_parameters[],
    query_parameters[], document_explain_parameters[], document_sizes_parameters[],
    explain_parameters[];

// changes.c
bool method_document_open(Call *call);
bool method_document_edit(Call *call);
bool method_document_close(Call *call);
bool method_document_list(Call *call);
// The revision that `id` names, if it is at `version` where that is given. NULL has failed the
// call.
Revision *call_revision(Call *call);

// queries.c
bool method_document_answer(Call *call);
bool method_document_text(Call *call);
bool method_document_query(Call *call);
bool method_document_explain(Call *call);
bool method_document_evaluate(Call *call);
bool method_document_sizes(Call *call);
bool method_explain(Call *call);
