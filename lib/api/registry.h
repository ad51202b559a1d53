// Every dialect, pass and MLIR spelling that the library has.
#pragma once

#include "formats/read.h"
#include "rules/rule.h"

extern const Registry builtin_registry;
extern const MlirSyntax *const builtin_syntaxes[];
