// A call's arguments from a JSON object.
#pragma once

#include "methods/methods.h"

// `params` is a checked JSON value. The arguments point into it and into `strings`, which starts
// empty and must outlive the call.
bool params_read(Call *call, ShapedBytes params, Bytes *strings);
