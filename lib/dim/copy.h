// Going between tables. Assumptions change a table for good, so each analysis works in its own copy
// of the one that the graph was read into.
#pragma once

#include "dim/dim.h"

// Of a table without assumptions. Every Dim of it means the same in the copy.
DimTable *dims_copy(const DimTable *dims);
// What reading the printed form of an expression of `from` gives in `dims`.
Dim dim_import(DimTable *dims, DimTable *from, Dim dim);
