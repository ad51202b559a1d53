// The checks on Host, Origin and the bearer token.
#include "http/guard.h"

#include <arpa/inet.h>
#include <strings.h>

static bool same_name(ShapedBytes a, ShapedBytes b) {
    return a.size && b.data && a.size == b.size && strncasecmp(a.data, b.data, a.size) == 0;
}

static ShapedBytes without_port(ShapedBytes authority) {
    size_t size = authority.size;
    while (size && authority.data[size - 1] >= '0' && authority.data[size - 1] <= '9')
        size--;
    return size && authority.data[size - 1] == ':' ? (ShapedBytes){authority.data, size - 1}
                                                   : authority;
}

static bool is_loopback_name(ShapedBytes name) {
    if (view_is(name, "127.0.0.1") || view_is_any_case(name, "localhost") || view_is(name, "[::1]"))
        return true;
    char text[INET_ADDRSTRLEN] = "";
    unsigned char address[4];
    if (name.size < sizeof text)
        memcpy(text, name.data, name.size);
    return inet_pton(AF_INET, text, address) == 1 && address[0] == 127;
}

static bool is_allowed_name(const Site *site, ShapedBytes name) {
    for (ShapedBytes rest = view_of(site->allowed_hosts ? site->allowed_hosts : ""); rest.size;) {
        if (same_name(view_trim(view_cut(&rest, ',')), name))
            return true;
    }
    return false;
}

bool guard_origin(const Site *site, const Request *request, bool on_loopback, Problem *problem) {
    ShapedBytes host = request_field(request, FIELD_HOST);
    ShapedBytes name = without_port(host);
    if (on_loopback && host.data && !is_loopback_name(name) && !is_allowed_name(site, name))
        return problem_set(problem, FAULT_FORBIDDEN,
                           "`Host` is not a name of this machine; see --allow-host");

    ShapedBytes origin = request_field(request, FIELD_ORIGIN);
    if (!origin.data)
        return true;
    view_cut(&origin, '/'); // the scheme, and both slashes
    view_cut(&origin, '/');
    return same_name(origin, host) || is_allowed_name(site, without_port(origin)) ||
           problem_set(problem, FAULT_FORBIDDEN, "`Origin` is another site; see --allow-host");
}

// The time taken depends on the length of `given` alone.
static bool is_token(ShapedBytes token, ShapedBytes given) {
    volatile unsigned difference = token.size != given.size;
    for (size_t i = 0; i < given.size; i++)
        difference |= (unsigned char)(given.data[i] ^ token.data[i % token.size]);
    return difference == 0;
}

bool guard_token(const Site *site, const Request *request, Problem *problem) {
    if (!site->token.size)
        return true;
    ShapedBytes given = request_field(request, FIELD_AUTHORIZATION);
    if (!view_is_any_case(view_cut(&given, ' '), "Bearer"))
        return problem_set(problem, FAULT_UNAUTHORIZED, "send `Authorization: Bearer TOKEN`");
    return is_token(site->token, view_trim(given)) ||
           problem_set(problem, FAULT_UNAUTHORIZED, "the token is wrong");
}
