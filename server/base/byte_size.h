// Amounts of memory as people write them.
#pragma once

#include "base/fault.h"

// "512", "8G", "1.5GiB": K, M, G and T are powers of 1024. `option` is for the message.
bool read_byte_size(const char *option, const char *text, int64_t *out, Problem *problem);
