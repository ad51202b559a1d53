// The edits that `document.edit` takes. All of them change text, also those that name an op.
#pragma once

#include "documents/document.h"
#include "methods/call.h"

// Applies a JSON array of edits in order, each to the text that the one before it left.
bool apply_edits(Call *call, Document *document, ShapedBytes edits);
// A whole number from 0 up, in decimal digits.
bool read_count(ShapedBytes text, size_t *out);
