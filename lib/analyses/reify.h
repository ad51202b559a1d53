// `--with reify`: each op's result dimensions in terms of its own operands.
#pragma once

#include "infer/rule.h"

extern const Pass reify_pass;
