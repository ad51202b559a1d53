// The status line and headers of a response, and problems as RFC 9457 describes them.
#include "http/exchange.h"

#include <time.h>

static const char *reason_of(int status) {
    switch (status) {
    // clang-format off
    case 200: return "OK";
    case 201: return "Created";
    case 204: return "No Content";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 408: return "Request Timeout";
    case 409: return "Conflict";
    case 413: return "Content Too Large";
    case 415: return "Unsupported Media Type";
    case 422: return "Unprocessable Content";
    case 431: return "Request Header Fields Too Large";
    case 503: return "Service Unavailable";
    default:  return "Error";
        // clang-format on
    }
}

static void write_problem(Exchange *exchange) {
    const FaultInfo *info = fault_info(exchange->problem.fault);
    Bytes *out = &exchange->body;
    bytes_clear(out, SMALL_SIZE);
    bytes_add_format(out, "{\"title\":\"%s\",\"status\":%d,\"code\":\"%s\",\"detail\":",
                     reason_of(info->http_status), info->http_status, info->code);
    bytes_add_json_string(out, view_of(exchange->problem.detail));
    bytes_add_text(out, "}\n");
    exchange->status = info->http_status;
    exchange->media_type = "application/problem+json";
}

static void add_date(Bytes *out) {
    static _Thread_local time_t second;
    static _Thread_local char line[64];
    time_t now = time(NULL);
    if (now != second) {
        second = now;
        strftime(line, sizeof line, "\r\nDate: %a, %d %b %Y %H:%M:%S GMT",
                 gmtime_r(&now, &(struct tm){0}));
    }
    bytes_add_text(out, line);
}

static void write_head(Exchange *exchange) {
    Bytes *out = &exchange->head;
    bytes_add_text(out, "HTTP/1.1 ");
    bytes_add_number(out, (uint64_t)exchange->status);
    bytes_add_text(out, " ");
    bytes_add_text(out, reason_of(exchange->status));
    add_date(out);
    if (exchange->media_type) {
        bytes_add_text(out, "\r\nContent-Type: ");
        bytes_add_text(out, exchange->media_type);
    }
    if (exchange->status != 204) {
        bytes_add_text(out, "\r\nContent-Length: ");
        bytes_add_number(out, exchange->body.size);
    }
    bytes_add_text(out, "\r\nX-Content-Type-Options: nosniff\r\n");

    if (!exchange->keep_alive)
        bytes_add_text(out, "Connection: close\r\n");
    if (exchange->status == 401)
        bytes_add_text(out, "WWW-Authenticate: Bearer\r\n");
    if (exchange->status == 405)
        bytes_add_format(out, "Allow: %s\r\n", bytes_string(&exchange->allowed_verbs));
    if (exchange->status == 503)
        bytes_add_text(out, "Retry-After: 1\r\n");
    if (exchange->route.page && exchange->route.page->headers)
        bytes_add_text(out, exchange->route.page->headers);
    bytes_add_text(out, "\r\n");
}

void exchange_seal(Exchange *exchange) {
    if (exchange->body.failed)
        problem_no_memory(&exchange->problem);
    if (exchange->problem.fault)
        write_problem(exchange);
    else if (!exchange->status)
        exchange->status = exchange->media_type ? 200 : 204;
    exchange->keep_alive = exchange->is_complete && exchange->request.keep_alive &&
                           !exchange->is_surplus && !exchange->site->is_stopping;
    write_head(exchange);
    if (strcmp(exchange->request.verb, "HEAD") == 0)
        exchange->body.size = 0;

    // The request's body is freed, so only the answer still counts as in flight.
    exchange->received = exchange->request.body.size;
    bytes_clear(&exchange->request.body, SMALL_SIZE);
    if (exchange->held > exchange->body.size)
        exchange_hold(exchange, exchange->body.size, NULL);
}
