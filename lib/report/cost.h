// What `shaped cost` writes. `fit` may be NULL.
#pragma once

#include "analyses/cost/budget.h"

void write_cost_json(Buffer *out, const Cost *cost, const Fit *fit);
void write_cost_text(Buffer *out, const Cost *cost, const Fit *fit);
