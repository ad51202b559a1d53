// Starting, ticking and stopping.
//
// After a signal /readyz fails, and every answer closes its connection. Once the drain delay is
// over, new connections get only pages and 503s. When the older ones are done the listeners close,
// and the daemon ends with its last connection. A second signal ends it at once.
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
    bool is_done = !connections_sweep(daemon) && daemon_is_closing(daemon), is_listening = false;
    for (Listener *at = daemon->listeners; at < daemon->listeners + daemon->listener_count; at++) {
        if (at->is_waiting)
            connection_accept(at);
        if (is_done)
            listener_wind_down(at);
        is_listening |= !uv_is_closing(&at->socket.handle);
    }
    log_flush(&daemon->log);
    if (!is_listening && LIST_EMPTY(&daemon->connections))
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
    // Keeps bodies and answers of usual sizes on the heap, whose pages are reused. Mapping each
    // anew would cost a fault for every page.
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    // One heap for all threads: malloc is rare enough not to contend, and separate heaps would each
    // hold on to their own peak.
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
