// Gives each op of the answer its operands, its results and the op that it is inside.
#pragma once

#include "infer/pass.h"

extern const Pass edges_pass;
