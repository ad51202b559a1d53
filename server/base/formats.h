// Look-ups in the library's table of formats.
#pragma once

#include "base/bytes.h"

typedef enum FormatKey { FORMAT_NAME, FORMAT_ENDING, FORMAT_MEDIA_TYPE } FormatKey;

// The format that has this name, ending or media type, in any case.
bool format_find(FormatKey key, ShapedBytes text, ShapedFormat *out);

typedef struct FormatList {
    char text[256];
} FormatList;

// For messages: "json, onnx or mlir". Endings have their dots.
FormatList format_list(FormatKey key);
