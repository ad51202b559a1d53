// Wave kernels: the ops' shapes, and which elements of each value a thread holds.
#pragma once

#include "rules/rule.h"

extern const Dialect wave_dialect;
extern const Pass thread_shapes_pass;
