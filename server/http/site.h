// What the requests of one daemon share. Workers may use `service`, `limits` and `in_flight`; the
// rest belongs to the loop's thread.
#pragma once

#include "http/metrics.h"
#include "methods/call.h"

#include <stdatomic.h>

typedef struct SiteLimits {
    size_t body, headers;
    size_t in_flight; // bytes of bodies and answers over all connections
    size_t connections, queue;
    size_t timeout, idle_timeout; // seconds
} SiteLimits;

// Bodies and answers up to this size take the small lane, and do not count in `in_flight`, so that
// large requests cannot crowd them out. The limit on connections bounds them.
enum { SMALL_SIZE = 32 << 10 };

#define DEFAULT_SITE_LIMITS                                                                        \
    ((SiteLimits){.body = (size_t)2 << 30,                                                         \
                  .headers = 64 << 10,                                                             \
                  .in_flight = (size_t)4 << 30,                                                    \
                  .connections = 4096,                                                             \
                  .queue = 1024,                                                                   \
                  .timeout = 30,                                                                   \
                  .idle_timeout = 75})

typedef struct Site {
    Service service;
    SiteLimits limits;
    ShapedBytes token;         // empty if none is asked for
    const char *allowed_hosts; // names between commas, or NULL
    atomic_size_t in_flight;
    bool is_stopping;
    Metrics metrics;
} Site;
