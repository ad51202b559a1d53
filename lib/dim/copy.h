// Copying sizes between tables. An assumption changes a table permanently, so each analysis works
// in its own copy of the table that the graph was read into.
#pragma once

#include "dim/dim.h"

// `dims` must have no assumptions. Each of its Dims means the same in the copy.
DimTable *dims_copy(const DimTable *dims);
// Rebuilds an expression of `from` in `dims`, matching symbols by name.
Dim dim_import(DimTable *dims, DimTable *from, Dim dim);
