// `shaped serve`: from the command line to a running daemon.
#include "cli/commands.h"
#include "cli/input.h"
#include "daemon/daemon.h"
#include "documents/store.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_SECONDS = 7 * 24 * 3600, MAX_COUNT = 1 << 20 };

// clang-format off
const ShapedOptionInfo serve_options[] = {
    {"listen",          "ADDRESS", "HOST:PORT or unix:PATH; may be repeated ($SHAPED_LISTEN, or " DEFAULT_ADDRESS ")"},
    {"threads",         "N",       "analyses at once (one for each core)"},
    {"token-file",      "PATH",    "ask for the bearer token in this file ($SHAPED_TOKEN holds the token itself)"},
    {"no-auth",         NULL,      "serve other machines without a token"},
    {"allow-host",      "A,B",     "further names to accept in Host and Origin, such as a proxy's"},
    {"quiet",           NULL,      "log no requests"},
    {"timeout",         "SECONDS", "for the headers, and for each 64K of a body or an answer (30)"},
    {"idle-timeout",    "SECONDS", "between the requests of a connection (75)"},
    {"drain-delay",     "SECONDS", "go on taking requests for this long after SIGTERM (0)"},
    {"max-body",        "BYTES",   "one request's body, after inflation (2G)"},
    {"max-headers",     "BYTES",   "one request's first line and headers (64K)"},
    {"max-in-flight",   "BYTES",   "bodies and answers over all connections (4G)"},
    {"max-connections", "N",       "open connections (4096)"},
    {"max-queue",       "N",       "small, and large, requests that wait for a worker (1024)"},
    {"max-document-memory", "BYTES", "open documents together; the least recently used are evicted (512M)"},
    {0},
};
// clang-format on

typedef struct Addresses {
    Address items[MAX_LISTENERS];
    size_t count;
} Addresses;

static bool read_limits(const Arguments *arguments, Daemon *daemon) {
    SiteLimits *limits = &daemon->site.limits;
    *limits = DEFAULT_SITE_LIMITS;
    size_t drain_delay = 0;
    const char *delay_text = arguments_text(arguments, "drain-delay");
    bool ok = arguments_limits(arguments, &daemon->site.service.limits) &&
              arguments_size(arguments, "max-body", SIZE_MAX / 8, &limits->body) &&
              arguments_size(arguments, "max-headers", 16 << 20, &limits->headers) &&
              arguments_size(arguments, "max-in-flight", SIZE_MAX / 8, &limits->in_flight) &&
              arguments_size(arguments, "max-connections", MAX_COUNT, &limits->connections) &&
              arguments_size(arguments, "max-queue", MAX_COUNT, &limits->queue) &&
              arguments_size(arguments, "timeout", MAX_SECONDS, &limits->timeout) &&
              arguments_size(arguments, "idle-timeout", MAX_SECONDS, &limits->idle_timeout) &&
              ((delay_text && strcmp(delay_text, "0") == 0) ||
               arguments_size(arguments, "drain-delay", MAX_SECONDS, &drain_delay));
    daemon->drain_delay = 1000 * drain_delay;
    return ok;
}

// `*storage` is for the caller to free.
static bool read_token(const Arguments *arguments, ShapedBytes *token, char **storage) {
    const char *path = arguments_text(arguments, "token-file");
    const char *text = path ? (*storage = read_text_file(path)) : getenv("SHAPED_TOKEN");
    if (!text)
        return !path;
    *token = view_trim(view_of(strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text));
    for (size_t i = 0; i < token->size; i++) {
        if (token->data[i] <= ' ' || token->data[i] > '~')
            return complain("the token must be one word of printable ASCII");
    }
    return token->size || !path || complain("%s holds no token", path);
}

static bool add_address(Addresses *addresses, const char *text, bool may_be_public) {
    if (addresses->count == MAX_LISTENERS)
        return complain("`--listen` may be given at most %d times", MAX_LISTENERS);
    Address *address = &addresses->items[addresses->count++];
    if (!address_parse(text, address))
        return false;
    return may_be_public || address->any.sa_family == AF_UNIX || address_is_loopback(address) ||
           complain("other machines can reach %s: give a token with --token-file or "
                    "$SHAPED_TOKEN, or pass --no-auth",
                    text);
}

static bool read_addresses(const Arguments *arguments, bool has_token, Addresses *out) {
    bool may_be_public = has_token || arguments_switch(arguments, "no-auth");
    for (size_t i = 0; i < arguments->own.count; i++) {
        const ShapedOption *option = &arguments->own.items[i];
        if (strcmp(option->name, "listen") == 0 && !add_address(out, option->value, may_be_public))
            return false;
    }
    return out->count || add_address(out, address_default(), may_be_public);
}

// Refuses bad --rules at start-up, rather than in every request.
static bool check_shared_options(const Service *service) {
    if (!service->options.count)
        return true;
    Shaped *shaped = shaped_new(NULL);
    if (!shaped)
        return complain("out of memory");
    ShapedSource empty = {view_of("{\"inputs\":[],\"ops\":[],\"outputs\":[]}"), SHAPED_FORMAT_JSON};
    bool ok = shaped_analyze(shaped, &empty, &service->options) == SHAPED_OK ||
              complain("%s", shaped_error(shaped));
    shaped_free(shaped);
    return ok;
}

static bool open_store(const Arguments *arguments, Service *service) {
    size_t most_memory = DEFAULT_DOCUMENT_MEMORY;
    return arguments_size(arguments, "max-document-memory", SIZE_MAX / 8, &most_memory) &&
           ((service->documents = store_new(most_memory)) || complain("out of memory"));
}

static bool serve(Daemon *daemon, const Addresses *addresses, size_t threads) {
    if (!daemon_init(daemon, threads))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < addresses->count; i++)
        ok = daemon_listen(daemon, &addresses->items[i]);
    fflush(stdout);
    if (!ok)
        daemon_close(daemon);
    daemon_run(daemon);
    return ok;
}

int command_serve(const Arguments *arguments) {
    Daemon daemon = {
        .site.service.options = arguments->analysis,
        .site.allowed_hosts = arguments_text(arguments, "allow-host"),
        .log.is_off = arguments_switch(arguments, "quiet"),
    };
    Addresses addresses = {0};
    char *token = NULL;
    size_t threads;
    bool ok = arguments_threads(arguments, &threads) && read_limits(arguments, &daemon) &&
              read_token(arguments, &daemon.site.token, &token) &&
              read_addresses(arguments, daemon.site.token.size, &addresses) &&
              check_shared_options(&daemon.site.service) &&
              open_store(arguments, &daemon.site.service) && serve(&daemon, &addresses, threads);
    store_free(daemon.site.service.documents);
    free(token);
    return ok ? 0 : EXIT_USAGE;
}
