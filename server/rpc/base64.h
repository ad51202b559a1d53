// Base64 as in RFC 4648, which carries ONNX files through JSON-RPC.
#pragma once

#include "base/bytes.h"

void base64_encode(Bytes *out, ShapedBytes bytes);
// Decodes in place, and shortens `*size`. Line breaks are skipped, and padding may be left out.
bool base64_decode(char *text, size_t *size);
