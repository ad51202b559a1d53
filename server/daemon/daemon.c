// Starting, ticking and stopping.
//
// After a signal /readyz fails, and every answer closes its connection. Once the drain delay is
// over, new connections get pages only; when the older ones are done, the daemon ends. A second
// signal ends it at once.
#include "daemon/daemon.h"

#include "base/complain.h"

#include <malloc.h>
#include <sys/resource.h>

enum { TICK = 100, STOPPING_TICK = 10 }; // milliseconds

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

void daemon_close(Daemon *daemon) {
    connections_close(daemon);
    uv_walk(&daemon->loop, close_handle, NULL);
}

static void on_tick(uv_timer_t *timer) {
    Daemon *daemon = timer->data;
    for (size_t i = 0; i < daemon->listener_count; i++) {
        if (daemon->listeners[i].is_waiting)
            connection_accept(&daemon->listeners[i]);
    }
    size_t owed = connections_sweep(daemon);
    log_flush(&daemon->log);
    if (!owed && daemon_is_closing(daemon))
        daemon_close(daemon);
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    Daemon *daemon = handle->data;
    if (daemon->site.is_stopping) {
        daemon_close(daemon);
        return;
    }
    daemon->site.is_stopping = true;
    daemon->closing_time = uv_now(&daemon->loop) + daemon->drain_delay;
    uv_timer_start(&daemon->ticker, on_tick, STOPPING_TICK, STOPPING_TICK);
}

static void prepare_process(void) {
    signal(SIGPIPE, SIG_IGN);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
#ifdef M_MMAP_THRESHOLD
    // Usual bodies and answers then reuse pages, where fresh ones would each cost a fault.
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    // Requests call malloc seldom, and with a heap each, every thread would keep its own peak.
    mallopt(M_ARENA_MAX, 1);
#endif
}

bool daemon_init(Daemon *daemon, size_t threads) {
    prepare_process();
    int error = uv_loop_init(&daemon->loop);
    if (error)
        return complain("cannot start: %s", uv_strerror(error));
    if (!pool_init(&daemon->pool, &daemon->loop, &daemon->site, threads))
        return complain("out of memory");
    uv_timer_init(&daemon->loop, &daemon->ticker);
    daemon->ticker.data = daemon;
    uv_timer_start(&daemon->ticker, on_tick, TICK, TICK);
    const int numbers[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uv_signal_init(&daemon->loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, numbers[i]);
    }
    return true;
}

void daemon_run(Daemon *daemon) {
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    uv_loop_close(&daemon->loop);
    pool_free(&daemon->pool);
    log_close(&daemon->log);
    metrics_free(&daemon->site.metrics);
}
