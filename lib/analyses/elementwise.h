// `--with elementwise`: the groups of elementwise ops that could run as one loop.
#pragma once

#include "rules/rule.h"

extern const Pass elementwise_pass;
