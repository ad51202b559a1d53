// Where ONNX keeps the elements of a tensor that is stored in a file of its own.
#pragma once

#include "formats/onnx/wire.h"

typedef struct ExternalData {
    Str location;           // relative to the model's folder
    int64_t offset, length; // -1 if malformed; `length` is INT64_MAX if left out
} ExternalData;

// From a TensorProto.
ExternalData external_data_of(const Wire *wire, Str tensor);

typedef enum ExternalPlace { EXTERNAL_INSIDE, EXTERNAL_MISSING, EXTERNAL_OUTSIDE } ExternalPlace;

// Follows `location` from `folder`, through symbolic links. Sets `*path` to the file's real path
// unless it is missing.
ExternalPlace external_data_resolve(Arena *arena, const char *folder, Str location,
                                    const char **path);
