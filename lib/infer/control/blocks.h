// Regions with several blocks.
#pragma once

#include "rules/context.h"

// Analyses the blocks after the region's first, which has been analysed.
void run_later_blocks(Infer *cx, const Region *region);
