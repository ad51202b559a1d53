// Opens a listening socket and says where it is, and closes it without resetting anyone.
#include "base/complain.h"
#include "daemon/daemon.h"

#include <errno.h>
#include <linux/filter.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void on_connection(uv_stream_t *stream, int status) {
    if (status == 0)
        connection_accept(stream->data);
}

// A daemon that was killed leaves its socket behind. Any other file is left alone.
static void remove_stale_socket(const Address *address) {
    struct stat status;
    if (lstat(address->local.sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    int descriptor = address_connect(address, 1);
    if (descriptor >= 0)
        close(descriptor);
    else if (errno == ECONNREFUSED)
        unlink(address->local.sun_path);
}

static int bind_socket(uv_loop_t *loop, Socket *socket, const Address *address) {
    if (address->any.sa_family != AF_UNIX) {
        uv_tcp_init(loop, &socket->tcp);
        return uv_tcp_bind(&socket->tcp, &address->any, 0);
    }
    remove_stale_socket(address);
    uv_pipe_init(loop, &socket->pipe, 0);
    return uv_pipe_bind(&socket->pipe, address->local.sun_path);
}

// With the port that was chosen, where 0 was asked for.
static void announce(const Socket *socket, Address address) {
    char host[INET6_ADDRSTRLEN];
    if (address.any.sa_family == AF_UNIX) {
        printf("listening on %s\n", address.text);
        return;
    }
    uv_tcp_getsockname(&socket->tcp, &address.any, &(int){sizeof address.v6});
    uv_ip_name(&address.any, host, sizeof host);
    if (address.any.sa_family == AF_INET)
        printf("listening on http://%s:%d\n", host, ntohs(address.v4.sin_port));
    else
        printf("listening on http://[%s]:%d\n", host, ntohs(address.v6.sin6_port));
}

bool daemon_listen(Daemon *daemon, const Address *address) {
    Listener *listener = &daemon->listeners[daemon->listener_count++];
    *listener = (Listener){.daemon = daemon, .is_loopback = address_is_loopback(address)};
    int error = bind_socket(&daemon->loop, &listener->socket, address);
    listener->socket.handle.data = listener;
    if (!error)
        error = uv_listen(&listener->socket.stream, SOMAXCONN, on_connection);
    if (error)
        return complain("cannot listen on %s: %s", address->text, uv_strerror(error));
    announce(&listener->socket, *address);
    return true;
}

// Makes the kernel ignore TCP's SYN. The peer sends it again a second later, and is then refused.
static void ignore_new_peers(int descriptor) {
    enum { TCP_FLAGS = 13, SYN = 2 };
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_B | BPF_ABS, TCP_FLAGS),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, SYN, 0, 1), BPF_STMT(BPF_RET | BPF_K, 0), // drop it
        BPF_STMT(BPF_RET | BPF_K, UINT32_MAX), // keep all of it
    };
    struct sock_fprog filter = {COUNT_OF(steps), steps};
    setsockopt(descriptor, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter);
}

// Closing a listener resets every peer that has connected and is not accepted yet. So new peers are
// shut out first, and it closes on a later tick that finds none waiting.
void listener_wind_down(Listener *listener) {
    struct pollfd backlog = {.events = POLLIN};
    if (uv_fileno(&listener->socket.handle, &backlog.fd) != 0)
        return;
    if (!listener->is_sealed && listener->socket.handle.type == UV_TCP)
        ignore_new_peers(backlog.fd);
    else if (!listener->is_waiting && poll(&backlog, 1, 0) == 0)
        uv_close(&listener->socket.handle, NULL);
    listener->is_sealed = true;
}
