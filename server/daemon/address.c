// Socket addresses as people write them.
#include "daemon/address.h"

#include "base/complain.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

const char *address_default(void) {
    const char *text = getenv("SHAPED_LISTEN");
    return text && *text ? text : DEFAULT_ADDRESS;
}

static bool parse_local(const char *path, Address *out) {
    size_t limit = sizeof out->local.sun_path - 1;
    if (!*path || strlen(path) > limit)
        return complain("the path of a Unix socket has 1 to %zu bytes", limit);
    out->local.sun_family = AF_UNIX;
    memcpy(out->local.sun_path, path, strlen(path) + 1);
    out->size = sizeof out->local;
    return true;
}

static bool is_port(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits && digits <= 5 && !text[digits] && strtol(text, NULL, 10) <= 65535;
}

bool address_parse(const char *text, Address *out) {
    *out = (Address){text};
    if (strncmp(text, "unix:", 5) == 0)
        return parse_local(text + 5, out);
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text || !is_port(colon + 1))
        return complain("`%s` is not HOST:PORT or unix:PATH", text);

    char host[NI_MAXHOST];
    int brackets = text[0] == '[' && colon[-1] == ']';
    snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * brackets, text + brackets);
    // Some systems put ::1 first, where clients of 127.0.0.1 would not find it.
    struct addrinfo hints = {.ai_family = strcmp(host, "localhost") == 0 ? AF_INET : AF_UNSPEC,
                             .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    int error = getaddrinfo(host, colon + 1, &hints, &found);
    if (error)
        return complain("%s: %s", text, gai_strerror(error));
    out->size = found->ai_addrlen;
    memcpy(&out->v6, found->ai_addr, out->size);
    freeaddrinfo(found);
    return true;
}

bool address_is_loopback(const Address *address) {
    if (address->any.sa_family == AF_INET)
        return ntohl(address->v4.sin_addr.s_addr) >> 24 == 127;
    return address->any.sa_family == AF_INET6 && IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

int address_connect(const Address *address, int seconds) {
    int descriptor = socket(address->any.sa_family, SOCK_STREAM, 0);
    if (descriptor < 0)
        return -1;
    struct timeval timeout = {.tv_sec = seconds};
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (connect(descriptor, &address->any, address->size) == 0)
        return descriptor;
    int error = errno;
    close(descriptor);
    errno = error;
    return -1;
}
