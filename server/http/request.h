// An HTTP/1.1 request, parsed from bytes however they are cut up.
#pragma once

#include "base/fault.h"

#include <llhttp.h>

// The parts of the head that are kept.
typedef enum Field {
    FIELD_TARGET,
    FIELD_HOST,
    FIELD_ORIGIN,
    FIELD_AUTHORIZATION,
    FIELD_CONTENT_TYPE,
    FIELD_CONTENT_ENCODING,
    FIELD_TRANSFER_ENCODING,
    FIELD_EXPECT,
    FIELD_COUNT,
} Field;

typedef enum RequestEvent {
    REQUEST_NEEDS_MORE,
    REQUEST_HAS_HEAD,
    REQUEST_COMPLETE,
    REQUEST_FAILED,
} RequestEvent;

typedef struct Request {
    llhttp_t parser;
    size_t max_head;
    size_t framing; // bytes of the head so far, or since the last byte of the body
    RequestEvent event;
    Problem *problem;

    Bytes head;
    size_t piece; // where the name or value being read starts in `head`
    Field field;  // which one that is; FIELD_COUNT if it is not kept
    struct {
        size_t start, size;
        bool is_present;
    } fields[FIELD_COUNT];

    // Set once the head is there.
    bool has_head, keep_alive, is_chunked;
    const char *verb;
    uint64_t content_length;

    Bytes body; // input that already lies at its end is not copied
} Request;

void request_init(Request *request, size_t max_head, Problem *problem);
// Takes bytes off `*input` up to the next event. After REQUEST_HAS_HEAD call it again, even with
// no bytes left. REQUEST_FAILED sets the problem, and is the end of the connection.
RequestEvent request_feed(Request *request, ShapedBytes *input);
// Prepares for the next request, keeping buffers up to `keep` bytes.
void request_reset(Request *request, size_t keep);
void request_free(Request *request);

// Without the space around it. `data` is NULL if the request has none.
ShapedBytes request_field(const Request *request, Field field);
ShapedBytes request_path(const Request *request);
ShapedBytes request_query(const Request *request);
