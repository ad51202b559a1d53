// A request and its response, from bytes to bytes, with no socket:
//
//     while ((step = exchange_feed(exchange, &input)) is STEP_READ or STEP_CONTINUE) get more;
//     if (step == STEP_WORK)
//         exchange_work(exchange, shaped);
//     exchange_seal(exchange); then send `head` and `body`
//     if (exchange->keep_alive)
//         exchange_reset(exchange); and go on with what is left of the input
#pragma once

#include "http/request.h"
#include "http/routes.h"
#include "rpc/rpc.h"

typedef enum ExchangeStep {
    STEP_READ,     // the input is used up
    STEP_CONTINUE, // send `100 Continue`, and feed again
    STEP_WORK,
    STEP_ANSWER,
} ExchangeStep;

typedef struct Exchange {
    // Of the connection.
    Site *site;
    bool on_loopback;
    bool is_surplus; // over the limit on connections, or accepted while closing: it gets pages only
    atomic_bool is_abandoned;

    Request request;
    Route route;
    ShapedFormat format;
    bool is_format_guessed, is_gzip, is_complete;
    size_t held;     // its share of the site's `in_flight`
    Problem refusal; // decided from the head, and sent after discarding a small body

    // A deadline by uv_hrtime, or 0 for none. Work that passes it is restarted without a deadline.
    uint64_t slice_end;
    uint64_t grace;     // nanoseconds of its thread's CPU time that it may use past the deadline
    uint64_t grace_end; // by the thread's CPU clock; 0 until the slice has run out
    RpcProgress batch;

    Problem problem;
    int status;
    const char *media_type;
    Bytes allowed_verbs;
    Bytes head, body;
    size_t received; // the size of the request's body, which sealing frees
    bool keep_alive;
} Exchange;

// The exchange must not move afterwards.
void exchange_init(Exchange *exchange, Site *site);
void exchange_reset(Exchange *exchange);
void exchange_free(Exchange *exchange);

ExchangeStep exchange_feed(Exchange *exchange, ShapedBytes *input);
// Space to read the next bytes into, so that feeding them needs no copy. Empty if there is none.
ShapedBytes exchange_body_room(const Exchange *exchange);
// May run on any thread. Returns false if it was cancelled, and can then be run again.
bool exchange_work(Exchange *exchange, Shaped *shaped);
// The same on the loop's thread, for a method that IS_QUICK. False if a worker must do it.
bool exchange_work_at_once(Exchange *exchange);
// Finishes `head` and `body`: the result, or the problem if one is set.
void exchange_seal(Exchange *exchange);

// Sets the exchange's share of the bytes in flight to `size`, or sets the problem.
bool exchange_hold(Exchange *exchange, size_t size, Problem *problem);
bool exchange_check_body_size(const Exchange *exchange, uint64_t size, Problem *problem);
