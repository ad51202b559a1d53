// Files that people pass for a graph by mistake.
#pragma once

#include "support/budget.h"
#include "support/str.h"

// Gives up with SHAPED_UNREADABLE, saying what the file is, if it starts like one of them.
void refuse_foreign_file(Budget *budget, Str bytes);
