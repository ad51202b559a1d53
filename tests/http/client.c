// The two clients.
#include "client.h"

#include "daemon/address.h"

#include <curl/curl.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120 };

static size_t collect(char *data, size_t size, size_t count, void *out) {
    bytes_add(out, data, size * count);
    return size * count;
}

Reply send_request(Ask request) {
    Bytes head = {0}, body = {0};
    struct curl_slist *headers = NULL;
    for (size_t i = 0; i < COUNT_OF(request.headers) && request.headers[i]; i++)
        headers = curl_slist_append(headers, request.headers[i]);

    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, text("http://127.0.0.1:%d%s", server.port, request.path));
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, request.unix_socket);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.verb);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)PATIENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &head);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);
    if (request.body.data) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)request.body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data);
    }
    CURLcode result = curl_easy_perform(curl);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    Reply reply = {(int)status, keep(&head).data, keep(&body).data};
    if (result != CURLE_OK)
        fail_msg("%s: %s", request.path, curl_easy_strerror(result));
    return reply;
}

static const char *replaced(const char *original, char from, char to) {
    char *copy = (char *)text("%s", original);
    for (char *at = copy; (at = strchr(at, from));)
        *at = to;
    return copy;
}

const char *rpc(const char *request) {
    Reply reply = ask("/rpc", view_of(replaced(request, '\'', '"')));
    assert_int_equal(reply.status, *reply.body ? 200 : 204);
    return replaced(reply.body, '"', '\'');
}

double metric(const char *name) {
    const char *line = strstr(ask("/metrics").body, text("\n%s ", name));
    return line ? strtod(line + strlen(name) + 2, NULL) : 0;
}

void wait_for_metric(const char *name, double value) {
    for (int tries = 0; metric(name) != value; tries++) {
        if (tries == 3000)
            fail_msg("%s is %g, not %g", name, metric(name), value);
        pause_briefly();
    }
}

void check_problem(Reply reply, int status, const char *part, const char *file, int line) {
    check_has(reply.body, text("\"status\":%d,", status), true, file, line);
    check_has(reply.body, part, true, file, line);
    check_has(reply.head, "Content-Type: application/problem+json", true, file, line);
    _assert_int_equal(reply.status, status, file, line);
}

int raw_open(void) {
    Address address;
    assert_true(address_parse(text("127.0.0.1:%d", server.port), &address));
    int peer = address_connect(&address, PATIENCE_SECONDS);
    assert_true(peer >= 0);
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return peer;
}

void raw_send(int peer, ShapedBytes bytes) {
    assert_int_equal(send(peer, bytes.data, bytes.size, 0), bytes.size);
}

// Takes exactly the head, so that replies to pipelined requests stay apart. Part of a head is taken
// too: bytes that are only peeked at can keep the TCP window shut, and the rest would never come.
static const char *read_head(int peer) {
    char head[1024];
    for (size_t size = 0;;) {
        assert_true(size < sizeof head - 1);
        ssize_t count = recv(peer, head + size, sizeof head - 1 - size, MSG_PEEK);
        if (count <= 0)
            return NULL;
        head[size + (size_t)count] = '\0';
        const char *end = strstr(head, "\r\n\r\n");
        size_t part = end ? (size_t)(end - head) + 4 - size : (size_t)count;
        assert_int_equal(recv(peer, head + size, part, 0), part);
        size += part;
        if (end)
            return text("%.*s", (int)size, head);
    }
}

Reply raw_reply(int peer) {
    const char *head = read_head(peer);
    if (!head)
        return (Reply){0, "", ""};
    const char *name = "Content-Length: ", *length = strstr(head, name);
    size_t size = length ? strtoul(length + strlen(name), NULL, 10) : 0;
    Bytes body = {0};
    if (size)
        assert_int_equal(recv(peer, bytes_reserve(&body, size), size, MSG_WAITALL), size);
    body.size = size;
    return (Reply){(int)strtol(head + strlen("HTTP/1.1"), NULL, 10), head, keep(&body).data};
}

Reply raw_ask(const char *request) {
    int peer = raw_open();
    raw_send(peer, view_of(request));
    Reply reply = raw_reply(peer);
    close(peer);
    return reply;
}

void assert_closed(int peer) {
    ssize_t count = recv(peer, &(char){0}, 1, 0);
    assert_true(count == 0 || (count < 0 && errno == ECONNRESET));
    close(peer);
}

void raw_drop(int peer) {
    setsockopt(peer, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(peer);
}

ShapedBytes http_post(const char *path, const char *headers, ShapedBytes body) {
    Bytes out = {0};
    bytes_add_format(&out, "POST %s HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %zu\r\n\r\n",
                     path, headers, body.size);
    bytes_add_view(&out, body);
    return keep(&out);
}
