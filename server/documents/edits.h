// The edits that `document.edit` takes. All of them change text, also those that name an op.
#pragma once

#include "documents/document.h"

// Applies a JSON array of edits in order, each to the text that the one before it left.
// `is_cancelled` may be NULL.
bool apply_edits(Document *document, ShapedBytes edits, bool (*is_cancelled)(void *),
                 void *cancel_argument, Problem *problem);
