// Types from MLIR's spelling of them, for those that stand inside an opaque type's text.
#pragma once

#include "ir/type.h"

// What stands between `opening` and the last `>`; false if the text is not of that form.
bool spelling_unwrap(Str text, const char *opening, Str *inside);
// False for a bare word that names no type, such as `real`.
bool dtype_is_valid(const TypeTable *types, DType dtype);
// For text that is cut out of another type: DTYPE_UNKNOWN unless it is valid.
DType dtype_spelled(TypeTable *types, Str text);
// A scalar, or a ranked tensor without an encoding. Anything else gives the unknown type.
const Type *type_spelled(TypeTable *types, Str text);
