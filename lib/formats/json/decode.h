// Valid JSON strings and numbers that need decoding, which cJSON does. Its allocation hooks belong
// to the host, and nothing that they allocate outlives these calls.
#pragma once

#include "support/budget.h"
#include "support/str.h"

// Writes the string without its quotes and escapes, and a NUL. That is shorter than `quoted`.
void json_decode_string(Budget *budget, Str quoted, char *out);
double json_decode_number(Budget *budget, Str number);
