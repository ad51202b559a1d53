// Talks to the test's daemon: through libcurl, or by a bare socket where curl would not misbehave.
#pragma once

#include "methods/call.h"
#include "process.h"

typedef struct Ask {
    const char *path;
    ShapedBytes body; // makes it a POST
    const char *headers[3];
    const char *verb;
    const char *unix_socket;
} Ask;

// It lives until the test ends.
typedef struct Reply {
    int status; // 0 if the connection ended without one
    const char *head, *body;
} Reply;

#define ask(...) send_request((Ask){__VA_ARGS__})
Reply send_request(Ask request);
// Single quotes stand for double ones, in the request and in the reply's body.
const char *rpc(const char *request);
// The number on the line of /metrics that starts so; 0 if there is none.
double metric(const char *name);
void wait_for_metric(const char *name, double value);

#define assert_problem(reply, status, part) check_problem(reply, status, part, __FILE__, __LINE__)
void check_problem(Reply reply, int status, const char *part, const char *file, int line);

int raw_open(void);
void raw_send(int peer, ShapedBytes bytes);
Reply raw_reply(int peer);
// One request on a connection of its own.
Reply raw_ask(const char *request);
// Waits for the daemon to close the connection, with nothing more to read.
void assert_closed(int peer);
// Closes with a reset.
void raw_drop(int peer);

// `headers` are whole lines.
ShapedBytes http_post(const char *path, const char *headers, ShapedBytes body);
