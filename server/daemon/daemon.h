// The daemon: one loop that only moves bytes, and workers that do everything else.
//
//     listen.c -> connection.c -> http/exchange.c -> pool.c -> http/work.c -> methods/
//
// All of this folder runs on the loop's thread, but for the one function of pool.c that says so.
#pragma once

#include "daemon/address.h"
#include "daemon/log.h"
#include "daemon/pool.h"

enum { MAX_LISTENERS = 8, READ_SIZE = 64 << 10 };

typedef union Socket {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
} Socket;

typedef struct Daemon Daemon;

typedef struct Listener {
    Socket socket;
    Daemon *daemon;
    bool is_loopback;
    bool is_waiting; // a peer is there, but there was no memory to accept it
    bool is_sealed;  // no further peer can connect
} Listener;

struct Daemon {
    Site site;
    uv_loop_t loop;
    Pool pool;
    Log log;
    Listener listeners[MAX_LISTENERS];
    size_t listener_count;
    LIST_HEAD(, Connection) connections;

    uv_timer_t ticker;
    uv_signal_t signals[2];
    uint64_t drain_delay;  // milliseconds that it goes on taking work after a signal
    uint64_t closing_time; // when that ends, by uv_now
    char input[READ_SIZE];
};

static inline bool daemon_is_closing(const Daemon *daemon) {
    return daemon->site.is_stopping && uv_now(&daemon->loop) >= daemon->closing_time;
}

// These complain if they fail. `daemon_run` returns once it has stopped and freed all it holds.
bool daemon_init(Daemon *daemon, size_t threads);
bool daemon_listen(Daemon *daemon, const Address *address);
void daemon_run(Daemon *daemon);
// Drops whatever is still open.
void daemon_close(Daemon *daemon);

// Call this on each tick until the listener is closing.
void listener_wind_down(Listener *listener);

void connection_accept(Listener *listener);
// Ends those that have timed out. Returns how many are left, other than surplus ones.
size_t connections_sweep(Daemon *daemon);
void connections_close(Daemon *daemon);
