// `shaped health`: a probe for containers that hold no other HTTP client.
#include "cli/commands.h"
#include "daemon/address.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 3, EXIT_UNHEALTHY = 1 };

const ShapedOptionInfo health_options[] = {
    {"listen", "ADDRESS", "where the daemon is ($SHAPED_LISTEN, or " DEFAULT_ADDRESS ")"},
    {"ready", NULL, "ask /readyz in place of /healthz"},
    {0},
};

static bool probe(const Address *address, const char *path) {
    int descriptor = address_connect(address, TIMEOUT_SECONDS);
    if (descriptor < 0)
        return complain("cannot reach %s: %s", address->text, strerror(errno));
    char request[64], line[sizeof "HTTP/1.1 200"] = "";
    int size = snprintf(request, sizeof request, "GET %s HTTP/1.0\r\n\r\n", path);
    bool answered = send(descriptor, request, (size_t)size, MSG_NOSIGNAL) == size &&
                    recv(descriptor, line, sizeof line - 1, MSG_WAITALL) == sizeof line - 1 &&
                    strncmp(line, "HTTP/1.1 ", 9) == 0;
    close(descriptor);
    if (!answered)
        return complain("%s gave no answer", address->text);
    return strcmp(line + 9, "200") == 0 || complain("%s answered %s", address->text, line + 9);
}

int command_health(const Arguments *arguments) {
    const char *text = arguments_text(arguments, "listen");
    Address address;
    if (!address_parse(text ? text : address_default(), &address))
        return EXIT_USAGE;
    if (!probe(&address, arguments_switch(arguments, "ready") ? "/readyz" : "/healthz"))
        return EXIT_UNHEALTHY;
    puts("ok");
    return 0;
}
