// Counts for Prometheus. Only the loop's thread touches them.
#pragma once

#include "base/bytes.h"

enum { DURATION_BUCKETS = 11 };

typedef struct Metrics {
    Bytes series; // an array, with one entry for each route and status seen
    uint64_t durations[DURATION_BUCKETS + 1];
    uint64_t total_microseconds;
    uint64_t received, sent;
    uint64_t cancelled, dropped_log_lines;
    size_t connections, queued, busy_workers;
} Metrics;

// What is counted and logged of one request. It holds nothing that the peer wrote.
typedef struct RequestRecord {
    const char *verb, *route, *code;
    int status;
    size_t received, sent;
    uint64_t microseconds;
} RequestRecord;

void metrics_count(Metrics *metrics, const RequestRecord *outcome);
void metrics_write(const Metrics *metrics, size_t in_flight, Bytes *out);
void metrics_free(Metrics *metrics);
