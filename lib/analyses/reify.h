// `--with reify`: each op's result dimensions in terms of its own operands.
#pragma once

#include "rules/rule.h"

extern const Pass reify_pass;
