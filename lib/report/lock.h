// What `shaped lock` and `shaped diff` write.
#pragma once

#include "analyses/cost/cost.h"
#include "analyses/diff/diff.h"

// As schemas/lock.schema.json describes it, with a line for each entry.
void write_lock(Buffer *out, const Cost *cost);
void write_diff(Buffer *out, const Analysis *analysis, const Diff *diff);
