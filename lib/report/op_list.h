// The ops that have a rule, listed from the dialects' own tables.
#pragma once

#include "rules/rule.h"

void write_op_list_json(Buffer *out, const Registry *registry);
// For people: the names under each domain.
void write_op_list_text(Buffer *out, const Registry *registry);
