// The table of pages, and the matching and decoding of URLs.
#include "http/routes.h"

#include "http/web.h"

#include <ctype.h>
#include <stdlib.h>

static bool write_health(Site *site, Bytes *out, Problem *problem) {
    (void)site, (void)problem;
    bytes_add_text(out, "{\"status\":\"ok\"}\n");
    return true;
}

static bool write_readiness(Site *site, Bytes *out, Problem *problem) {
    return site->is_stopping ? problem_set(problem, FAULT_BUSY, "the daemon is stopping")
                             : write_health(site, out, problem);
}

static bool write_metrics(Site *site, Bytes *out, Problem *problem) {
    (void)problem;
    metrics_write(&site->metrics, site->in_flight, out);
    return true;
}

// clang-format off
static const Page pages[] = {
    {"/healthz", MEDIA_JSON, write_health},
    {"/readyz",  MEDIA_JSON, write_readiness},
    {"/metrics", "text/plain; version=0.0.4; charset=utf-8", write_metrics, .needs_token = true},
};
// clang-format on

static bool is_parameter(ShapedBytes segment) {
    return segment.size && segment.data[0] == '{';
}

static bool path_matches(const char *pattern, ShapedBytes path) {
    if (!strchr(pattern, '{'))
        return view_is(path, pattern);
    for (ShapedBytes rest = view_of(pattern); rest.size;) {
        ShapedBytes wanted = view_cut(&rest, '/'), given = view_cut(&path, '/');
        if (is_parameter(wanted)
                ? !given.size
                : given.size != wanted.size || memcmp(given.data, wanted.data, given.size) != 0)
            return false;
    }
    return !path.size;
}

typedef struct RouteSearch {
    const char *verb;
    ShapedBytes path;
    Bytes *allowed;
} RouteSearch;

static bool is_route(const RouteSearch *search, const char *verb, const char *pattern) {
    if (!pattern || !path_matches(pattern, search->path))
        return false;
    if (strcmp(search->verb, verb) == 0)
        return true;
    bytes_add_format(search->allowed, "%s%s%s", search->allowed->size ? ", " : "", verb,
                     strcmp(verb, "GET") == 0 ? ", HEAD" : "");
    return false;
}

Route route_find(const char *verb, ShapedBytes path, Bytes *allowed, Problem *problem) {
    RouteSearch search = {strcmp(verb, "HEAD") == 0 ? "GET" : verb, path, allowed};
    const Method *method;
    for (size_t i = 0; (method = method_at(i)); i++) {
        if (is_route(&search, method->verb, method->path))
            return (Route){method->path, .method = method};
    }
    if (is_route(&search, "POST", "/rpc"))
        return (Route){"/rpc", .is_rpc = true};
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        if (is_route(&search, "GET", pages[i].path))
            return (Route){pages[i].path, .page = &pages[i]};
    }
    for (const Page *page = web_pages; page->path; page++) {
        if (is_route(&search, "GET", page->path))
            return (Route){page->path, .page = page};
    }
    if (allowed->size)
        problem_set(problem, FAULT_WRONG_VERB, "this path takes %s", bytes_string(allowed));
    else
        problem_set(problem, FAULT_NOT_FOUND, "there is no such path; try POST /v1/analyze");
    return (Route){0};
}

// Appends the decoded text and a NUL. A `%` without two digits is itself, as in `n % 2`.
static const char *add_decoded(Call *call, Bytes *strings, ShapedBytes text, bool plus_is_space) {
    char *start = strings->data + strings->size, *end = start;
    for (size_t i = 0; i < text.size; i++) {
        const char *at = text.data + i;
        char c = plus_is_space && *at == '+' ? ' ' : *at;
        if (c == '%' && i + 2 < text.size && isxdigit((unsigned char)at[1]) &&
            isxdigit((unsigned char)at[2])) {
            c = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            i += 2;
        }
        if (!c)
            call_fail(call, FAULT_USAGE, "the URL holds a NUL");
        *end++ = c;
    }
    *end++ = '\0';
    strings->size += (size_t)(end - start);
    return start;
}

static void add_argument(Call *call, Bytes *strings, ShapedBytes name, ShapedBytes value,
                         bool in_query) {
    const char *decoded_name = add_decoded(call, strings, name, in_query);
    call_add_argument(call, decoded_name, add_decoded(call, strings, value, in_query));
}

bool route_read_arguments(Call *call, ShapedBytes path, ShapedBytes query, Bytes *strings) {
    ShapedBytes pattern = view_of(call->method->path);
    if (!query.size && !strchr(pattern.data, '{'))
        return true;
    // Reserve everything first, so that pointers to the strings stay valid.
    if (!bytes_reserve(strings, 2 * (pattern.size + path.size + query.size + 1)))
        return problem_no_memory(&call->problem);

    while (query.size) {
        ShapedBytes value = view_cut(&query, '&');
        if (!value.size)
            continue;
        ShapedBytes name = view_cut(&value, '=');
        add_argument(call, strings, name, value, true);
    }
    // The path comes last, so that it wins.
    while (pattern.size) {
        ShapedBytes name = view_cut(&pattern, '/'), value = view_cut(&path, '/');
        if (is_parameter(name))
            add_argument(call, strings, (ShapedBytes){name.data + 1, name.size - 2}, value, false);
    }
    return !call->problem.fault;
}
