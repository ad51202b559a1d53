// One JSON line per request on standard error. Lines are gathered and written together, and a log
// that nobody reads loses lines rather than stall the daemon.
#pragma once

#include "http/metrics.h"

#include <time.h>

typedef struct Log {
    bool is_off;
    Bytes lines;
    size_t flush_at;
    time_t second;
    char stamp[32]; // `second` as text
} Log;

// Returns false if the line was dropped.
bool log_request(Log *log, const RequestRecord *outcome);
void log_flush(Log *log);
void log_close(Log *log);
