#include "dialects/registry.h"

static const Dialect *const dialects[] = {
    NULL,
};

static const Pass *const passes[] = {
    NULL,
};

const Registry builtin_registry = {dialects, passes};

const MlirSyntax *const builtin_syntaxes[] = {
    NULL,
};
