// Prometheus's text format.
#include "http/metrics.h"

#include <inttypes.h>
#include <uv.h>

typedef struct Series {
    const char *route;
    int status;
    uint64_t count;
} Series;

static const uint64_t bucket_microseconds[DURATION_BUCKETS] = {
    100, 300, 1000, 3000, 10000, 30000, 100000, 300000, 1000000, 3000000, 10000000};

static void count_request(Metrics *metrics, const RequestRecord *outcome) {
    Series *series = (Series *)metrics->series.data;
    for (size_t i = 0; i < metrics->series.size / sizeof *series; i++) {
        if (series[i].status == outcome->status && strcmp(series[i].route, outcome->route) == 0) {
            series[i].count++;
            return;
        }
    }
    bytes_add(&metrics->series, &(Series){outcome->route, outcome->status, 1}, sizeof *series);
}

void metrics_count(Metrics *metrics, const RequestRecord *outcome) {
    count_request(metrics, outcome);
    int bucket = 0;
    while (bucket < DURATION_BUCKETS && outcome->microseconds > bucket_microseconds[bucket])
        bucket++;
    metrics->durations[bucket]++;
    metrics->total_microseconds += outcome->microseconds;
    metrics->received += outcome->received;
    metrics->sent += outcome->sent;
}

static void add_heading(Bytes *out, const char *name, const char *type, const char *help) {
    bytes_add_format(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void add_requests(const Metrics *metrics, Bytes *out) {
    const char *name = "shaped_requests_total";
    add_heading(out, name, "counter", "Requests by route and status.");
    const Series *series = (const Series *)metrics->series.data;
    for (size_t i = 0; i < metrics->series.size / sizeof *series; i++)
        bytes_add_format(out, "%s{route=\"%s\",status=\"%d\"} %" PRIu64 "\n", name, series[i].route,
                         series[i].status, series[i].count);
}

static void add_durations(const Metrics *metrics, Bytes *out) {
    const char *name = "shaped_request_duration_seconds";
    add_heading(out, name, "histogram", "Time from a request's first byte to its answer's last.");
    uint64_t count = 0;
    for (int i = 0; i < DURATION_BUCKETS; i++) {
        count += metrics->durations[i];
        bytes_add_format(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name,
                         (double)bucket_microseconds[i] / 1e6, count);
    }
    count += metrics->durations[DURATION_BUCKETS];
    bytes_add_format(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    bytes_add_format(out, "%s_sum %.6f\n%s_count %" PRIu64 "\n", name,
                     (double)metrics->total_microseconds / 1e6, name, count);
}

void metrics_write(const Metrics *metrics, size_t in_flight, Bytes *out) {
    add_requests(metrics, out);
    add_durations(metrics, out);

    size_t resident = 0;
    uv_resident_set_memory(&resident);
    // clang-format off
    const struct { const char *name; uint64_t value; const char *help; } numbers[] = {
        {"shaped_received_bytes_total",    metrics->received,          "Bytes of request bodies."},
        {"shaped_sent_bytes_total",        metrics->sent,              "Bytes of response bodies."},
        {"shaped_cancelled_total",         metrics->cancelled,         "Work dropped because its peer left."},
        {"shaped_dropped_log_lines_total", metrics->dropped_log_lines, "Lines lost to a blocked log."},
        {"shaped_connections",             metrics->connections,       "Open connections."},
        {"shaped_queued_requests",         metrics->queued,            "Requests that wait for a worker."},
        {"shaped_busy_workers",            metrics->busy_workers,      "Workers at work."},
        {"shaped_in_flight_bytes",         in_flight,                  "Bytes held for large bodies and answers."},
        {"process_resident_memory_bytes",  resident,                   "Resident memory."},
    };
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const char *name = numbers[i].name;
        add_heading(out, name, strstr(name, "_total") ? "counter" : "gauge", numbers[i].help);
        bytes_add_format(out, "%s %" PRIu64 "\n", name, numbers[i].value);
    }
    add_heading(out, "shaped_build_info", "gauge", "The program's version.");
    bytes_add_format(out, "shaped_build_info{version=\"%s\"} 1\n", shaped_version());
}

void metrics_free(Metrics *metrics) {
    bytes_free(&metrics->series);
}
