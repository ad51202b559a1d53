// Every dialect, pass and MLIR spelling that the library has.
#pragma once

#include "infer/rule.h"
#include "read/read.h"

extern const Registry builtin_registry;
extern const MlirSyntax *const builtin_syntaxes[];
