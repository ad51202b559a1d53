// What the JSON reader leaves for the printer. An op's and a constant's `source.record` is its node
// in the tree, a block's is a JsonBlock, and the graph's is the JsonDocument.
#pragma once

#include "formats/json/text.h"
#include "support/map.h"

typedef struct JsonBlock {
    const cJSON *object;
    Map values; // those that its region defines, by the names that the text gives them
} JsonBlock;
