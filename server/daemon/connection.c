// One peer's socket. It has one exchange at a time, so a peer that does not read its answer gets
// no further work done, and holds that one answer only until it times out.
#include "daemon/daemon.h"

#include <poll.h>
#include <stdlib.h>

enum {
    // A body or an answer must move this far within each timeout.
    PROGRESS_SIZE = 64 << 10,
    // Connections past the limit that still get a 503 rather than being closed at once.
    SURPLUS_CONNECTIONS = 128,
    // Milliseconds of silence after which a closing daemon expects nothing more from a peer.
    LAST_CALL = 1000,
};

typedef enum State {
    IDLE,
    READING,
    WORKING, // the exchange belongs to the pool
    WRITING,
    LINGERING, // draining input before closing, or a reset could drop the answer
} State;

typedef struct Connection {
    Socket socket;
    Daemon *daemon;
    LIST_ENTRY(Connection) link;
    State state;
    bool is_paused, has_ended, is_closed;
    bool is_used;     // a request has begun on it
    bool has_probed;  // the answer's first byte was sent early; see drop_if_peer_left
    uint64_t since;   // by uv_now: when the state began, or last made progress
    uint64_t heard;   // by uv_now: when the peer last sent anything
    size_t mark;      // body bytes read, or answer bytes left, at `since`
    uint64_t started; // by uv_hrtime: when the request began
    Bytes pending;    // pipelined input that waits for the current answer
    size_t pending_start;
    Exchange exchange;
    Job job;
    uv_write_t write;
    uv_shutdown_t shutdown;
} Connection;

static void enter(Connection *connection, State state) {
    connection->state = state;
    connection->since = uv_now(&connection->daemon->loop);
    connection->mark = 0;
}

static void record(Connection *connection, int status, Fault fault) {
    const Exchange *exchange = &connection->exchange;
    Daemon *daemon = connection->daemon;
    bool was_answered = fault != FAULT_CANCELLED;
    RequestRecord outcome = {
        .verb = exchange->request.verb,
        .route = exchange->route.path ? exchange->route.path : "other",
        .code = fault_info(fault)->code,
        .status = status,
        .received = was_answered ? exchange->received : exchange->request.body.size,
        .sent = was_answered ? exchange->body.size : 0,
        .microseconds = (uv_hrtime() - connection->started) / 1000,
    };
    metrics_count(&daemon->site.metrics, &outcome);
    daemon->site.metrics.dropped_log_lines += !log_request(&daemon->log, &outcome);
}

// Only once libuv and the pool have both let go.
static void free_if_unused(Connection *connection) {
    if (!connection->is_closed || connection->state == WORKING)
        return;
    if (connection->state == READING || connection->state == WRITING)
        record(connection, fault_info(FAULT_CANCELLED)->http_status, FAULT_CANCELLED);
    exchange_free(&connection->exchange);
    bytes_free(&connection->pending);
    free(connection);
}

static void on_closed(uv_handle_t *handle) {
    Connection *connection = handle->data;
    connection->is_closed = true;
    free_if_unused(connection);
}

static bool is_open(const Connection *connection) {
    return !uv_is_closing(&connection->socket.handle);
}

static void close_connection(Connection *connection) {
    if (!is_open(connection))
        return;
    if (connection->state == WORKING && pool_cancel(&connection->daemon->pool, &connection->job))
        connection->state = READING;
    LIST_REMOVE(connection, link);
    connection->daemon->site.metrics.connections--;
    // A reset frees what the kernel still holds for a peer that does not read.
    if (connection->state != WRITING || connection->socket.handle.type != UV_TCP ||
        uv_tcp_close_reset(&connection->socket.tcp, on_closed) != 0)
        uv_close(&connection->socket.handle, on_closed);
}

// Writing

static void resume(Connection *connection);

static void on_shut_down(uv_shutdown_t *request, int status) {
    if (status < 0)
        close_connection(request->handle->data);
}

static void finish_exchange(Connection *connection) {
    Exchange *exchange = &connection->exchange;
    record(connection, exchange->status, exchange->problem.fault);
    bool keep_alive = exchange->keep_alive;
    exchange_reset(exchange);
    enter(connection, keep_alive ? IDLE : LINGERING);
    if (!keep_alive &&
        uv_shutdown(&connection->shutdown, &connection->socket.stream, on_shut_down) != 0)
        close_connection(connection);
}

static void on_written(uv_write_t *request, int status) {
    Connection *connection = request->handle->data;
    if (status < 0 || !is_open(connection)) {
        close_connection(connection);
        return;
    }
    finish_exchange(connection);
    resume(connection);
}

static void answer(Connection *connection) {
    Exchange *exchange = &connection->exchange;
    uv_stream_t *stream = &connection->socket.stream;
    enter(connection, WRITING);
    exchange_seal(exchange);
    if (exchange->head.failed) {
        close_connection(connection);
        return;
    }
    size_t ahead = connection->has_probed;
    connection->has_probed = false;
    uv_buf_t parts[] = {{exchange->head.data + ahead, exchange->head.size - ahead},
                        {exchange->body.data, exchange->body.size}};
    unsigned count = exchange->body.size ? 2 : 1;
    int result = uv_try_write(stream, parts, count);
    size_t sent = result < 0 ? 0 : (size_t)result;
    if (sent == parts[0].len + parts[1].len) {
        finish_exchange(connection);
        return;
    }
    for (unsigned i = 0; i < count; i++) {
        size_t step = sent < parts[i].len ? sent : parts[i].len;
        parts[i] = (uv_buf_t){parts[i].base + step, parts[i].len - step};
        sent -= step;
    }
    if (uv_write(&connection->write, stream, parts, count, on_written) != 0)
        close_connection(connection);
    connection->mark = uv_stream_get_write_queue_size(stream);
}

static void on_work_done(Job *job) {
    Connection *connection = (Connection *)((char *)job - offsetof(Connection, job));
    connection->state = READING;
    if (!is_open(connection)) {
        free_if_unused(connection);
    } else {
        answer(connection);
        resume(connection);
    }
}

// If the socket's buffer is full this is skipped: the peer sends its body after a timeout anyway.
static void send_continue(Connection *connection) {
    static char line[] = "HTTP/1.1 100 Continue\r\n\r\n";
    int sent = uv_try_write(&connection->socket.stream, &(uv_buf_t){line, sizeof line - 1}, 1);
    if (sent != sizeof line - 1 && sent != UV_EAGAIN)
        close_connection(connection);
}

// Reading

static bool wants_input(const Connection *connection) {
    return is_open(connection) && (connection->state == IDLE || connection->state == READING);
}

// Takes requests off `*input` until one has to wait.
static void feed(Connection *connection, ShapedBytes *input) {
    Pool *pool = &connection->daemon->pool;
    ExchangeStep step = STEP_READ;
    while (wants_input(connection) && (input->size || step == STEP_CONTINUE)) {
        if (connection->state == IDLE) {
            enter(connection, READING);
            connection->started = uv_hrtime();
            connection->is_used = true;
        }
        step = exchange_feed(&connection->exchange, input);
        if (step == STEP_CONTINUE)
            send_continue(connection);
        else if (step == STEP_WORK && !exchange_work_at_once(&connection->exchange) &&
                 !pool_try_in_place(pool, &connection->job) && pool_submit(pool, &connection->job))
            enter(connection, WORKING);
        else if (step != STEP_READ)
            answer(connection);
    }
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    Connection *connection = handle->data;
    ShapedBytes room = {0};
    if (connection->state == READING)
        room = exchange_body_room(&connection->exchange);
    *buffer = room.size ? (uv_buf_t){(char *)room.data, room.size}
                        : (uv_buf_t){connection->daemon->input, READ_SIZE};
}

// A peer that half-closed its socket and a peer that left both give EOF. Sending a byte tells them
// apart, since only one that left answers with a reset. Every response starts with the `H` of
// `HTTP`, so that byte can be sent early. Work in the small lane is left to finish: it is short,
// and may be a notification whose sender does not wait.
static void drop_if_peer_left(Connection *connection) {
    if (!connection->has_ended || connection->job.lane == LANE_SMALL)
        return;
    if (!connection->has_probed)
        connection->has_probed =
            uv_try_write(&connection->socket.stream, &(uv_buf_t){"H", 1}, 1) == 1;
    struct pollfd errors = {0};
    if (uv_fileno(&connection->socket.handle, &errors.fd) != 0 || poll(&errors, 1, 0) == 1)
        close_connection(connection);
}

static void on_end(Connection *connection) {
    connection->has_ended = true;
    if (connection->state == WORKING)
        drop_if_peer_left(connection);
    else if (connection->state != WRITING)
        close_connection(connection);
}

static void keep_for_later(Connection *connection, ShapedBytes input) {
    if (!input.size || connection->state == LINGERING || !is_open(connection))
        return;
    bytes_add_view(&connection->pending, input);
    if (connection->pending.failed)
        close_connection(connection);
    else if ((connection->is_paused = connection->pending.size >= READ_SIZE))
        uv_read_stop(&connection->socket.stream);
}

// Reading goes on during work, which is how a peer that left is noticed.
static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer) {
    Connection *connection = stream->data;
    if (count == UV_EOF) {
        on_end(connection);
    } else if (count < 0) {
        close_connection(connection);
    } else {
        ShapedBytes input = {buffer->base, (size_t)count};
        connection->heard = uv_now(stream->loop);
        feed(connection, &input);
        keep_for_later(connection, input);
    }
}

// After an answer: goes on with the input that waited for it.
static void resume(Connection *connection) {
    Bytes *pending = &connection->pending;
    ShapedBytes input = view_from(bytes_view(pending), connection->pending_start);
    feed(connection, &input);
    connection->pending_start = pending->size - input.size;
    if (!is_open(connection) || connection->state == WORKING || connection->state == WRITING)
        return;

    bytes_clear(pending, 0);
    connection->pending_start = 0;
    if (connection->has_ended)
        close_connection(connection);
    else if (connection->is_paused)
        uv_read_start(&connection->socket.stream, on_alloc, on_read);
    connection->is_paused = false;
}

void connection_accept(Listener *listener) {
    Daemon *daemon = listener->daemon;
    Site *site = &daemon->site;
    Connection *connection = calloc(1, sizeof *connection);
    if ((listener->is_waiting = !connection))
        return;
    connection->daemon = daemon;
    connection->job = (Job){&connection->exchange, on_work_done};
    exchange_init(&connection->exchange, site);
    connection->exchange.on_loopback = listener->is_loopback;
    connection->exchange.is_surplus =
        site->metrics.connections >= site->limits.connections || daemon_is_closing(daemon);
    enter(connection, IDLE);
    LIST_INSERT_HEAD(&daemon->connections, connection, link);
    site->metrics.connections++;

    Socket *socket = &connection->socket;
    if (listener->socket.handle.type == UV_TCP) {
        uv_tcp_init(&daemon->loop, &socket->tcp);
        uv_tcp_nodelay(&socket->tcp, 1);
    } else {
        uv_pipe_init(&daemon->loop, &socket->pipe, 0);
    }
    socket->handle.data = connection;
    if (uv_accept(&listener->socket.stream, &socket->stream) != 0 ||
        site->metrics.connections > site->limits.connections + SURPLUS_CONNECTIONS ||
        uv_read_start(&socket->stream, on_alloc, on_read) != 0)
        close_connection(connection);
}

// Timeouts

static void note_progress(Connection *connection) {
    size_t position = connection->state == READING
                          ? connection->exchange.request.body.size
                          : uv_stream_get_write_queue_size(&connection->socket.stream);
    size_t mark = connection->mark;
    if ((position > mark ? position - mark : mark - position) >= PROGRESS_SIZE) {
        enter(connection, connection->state);
        connection->mark = position;
    }
}

// The loop runs timers before it reads, so a request may be there that it has not seen yet.
static bool has_unread_input(const Connection *connection) {
    struct pollfd input = {.events = POLLIN};
    return uv_fileno(&connection->socket.handle, &input.fd) == 0 && poll(&input, 1, 0) == 1;
}

static bool has_timed_out(const Connection *connection) {
    const Daemon *daemon = connection->daemon;
    const SiteLimits *limits = &daemon->site.limits;
    uint64_t now = uv_now(&daemon->loop), waited = now - connection->since;
    bool is_idle = connection->state == IDLE,
         is_waiting = is_idle || connection->state == LINGERING;
    if (is_waiting && (connection->exchange.is_surplus || daemon_is_closing(daemon)) &&
        waited >= LAST_CALL && now - connection->heard >= LAST_CALL &&
        !has_unread_input(connection))
        return true;
    return waited >= 1000 * (is_idle ? limits->idle_timeout : limits->timeout);
}

// Clients repeat a request that found a reused connection closed, but not one on a new connection.
// So a new one that is still silent when the daemon closes gets a 503 ahead of its request.
static void check_timeout(Connection *connection) {
    const Daemon *daemon = connection->daemon;
    Problem *problem = &connection->exchange.problem;
    if (connection->state == WORKING) {
        drop_if_peer_left(connection);
        return;
    }
    note_progress(connection);
    if (!has_timed_out(connection))
        return;
    if (connection->state == READING) {
        problem_set(problem, FAULT_TIMEOUT,
                    "the request came slower than %d bytes in %zu s (--timeout)", PROGRESS_SIZE,
                    daemon->site.limits.timeout);
    } else if (!connection->is_used && daemon_is_closing(daemon)) {
        connection->is_used = true;
        connection->started = uv_hrtime();
        problem_set(problem, FAULT_BUSY, "the daemon is stopping");
    } else {
        close_connection(connection);
        return;
    }
    answer(connection);
}

size_t connections_sweep(Daemon *daemon) {
    size_t owed = 0;
    for (Connection *at = LIST_FIRST(&daemon->connections), *next; at; at = next) {
        next = LIST_NEXT(at, link);
        check_timeout(at);
        owed += is_open(at) && !at->exchange.is_surplus;
    }
    return owed;
}

void connections_close(Daemon *daemon) {
    while (!LIST_EMPTY(&daemon->connections))
        close_connection(LIST_FIRST(&daemon->connections));
}
