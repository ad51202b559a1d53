// In VHLO text, Shardy's ops keep builtin types, so values are cast between the two spellings.
#pragma once

#include "rules/rule.h"

extern const Dialect cast_dialect;
