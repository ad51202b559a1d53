// Where the daemon listens: `HOST:PORT`, `[IPv6]:PORT` or `unix:PATH`.
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/un.h>

#define DEFAULT_ADDRESS "127.0.0.1:8719"

typedef struct Address {
    const char *text;
    socklen_t size;
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
    };
} Address;

// $SHAPED_LISTEN, or else DEFAULT_ADDRESS.
const char *address_default(void);
// Complains if it fails.
bool address_parse(const char *text, Address *out);
bool address_is_loopback(const Address *address);
// A blocking socket that waits at most `seconds` for anything, or -1 with errno set.
int address_connect(const Address *address, int seconds);
