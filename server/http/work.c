// The part of an exchange that runs on a worker: inflating the body and calling the method.
#include "base/json.h"
#include "http/exchange.h"
#include "rpc/params.h"

#include <ctype.h>
#include <time.h>
#include <uv.h>
#define ZLIB_CONST
#include <zlib.h>

enum { INFLATE_STEP = 256 << 10, GZIP_WINDOW = 16 + MAX_WBITS };

// A slice can run out while its thread is not running, which says nothing about the request. So the
// request then gets a little more of the thread's own time, whose clock is too slow to read always.
static bool has_overrun_slice(Exchange *exchange) {
    if (uv_hrtime() < exchange->slice_end)
        return false;
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    uint64_t used = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    if (!exchange->grace_end)
        exchange->grace_end = used + exchange->grace;
    return used >= exchange->grace_end;
}

// Work with a time slice is short enough to finish even for a peer that has left.
static bool is_cancelled(void *argument) {
    Exchange *exchange = argument;
    return exchange->slice_end ? has_overrun_slice(exchange) : exchange->is_abandoned;
}

static bool inflate_step(Exchange *exchange, z_stream *stream, ShapedBytes *in, Bytes *out,
                         int *status) {
    Problem *problem = &exchange->problem;
    if (is_cancelled(exchange))
        return problem_set(problem, FAULT_CANCELLED, "cancelled");
    if (*status == Z_STREAM_END) // another member follows
        inflateReset(stream);
    if (!(stream->next_out = (Bytef *)bytes_reserve(out, INFLATE_STEP)))
        return problem_no_memory(problem);
    stream->avail_out = INFLATE_STEP;
    stream->next_in = (const Bytef *)in->data;
    stream->avail_in = in->size < INFLATE_STEP ? (uInt)in->size : INFLATE_STEP;
    *status = inflate(stream, Z_NO_FLUSH);
    *in = view_from(*in, (size_t)((const char *)stream->next_in - in->data));
    out->size += INFLATE_STEP - stream->avail_out;

    if (*status == Z_MEM_ERROR)
        return problem_no_memory(problem);
    if (*status != Z_OK && *status != Z_STREAM_END)
        return problem_set(problem, FAULT_UNREADABLE, "the body is not gzip: %s",
                           stream->msg ? stream->msg : "it ends early");
    return exchange_check_body_size(exchange, out->size, problem) &&
           exchange_hold(exchange, out->size, problem);
}

static bool inflate_body(Exchange *exchange) {
    z_stream stream = {0};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return problem_no_memory(&exchange->problem);
    ShapedBytes in = bytes_view(&exchange->request.body);
    Bytes out = {0};
    bool ok = true;
    for (int status = Z_OK; ok && (status != Z_STREAM_END || in.size);)
        ok = inflate_step(exchange, &stream, &in, &out, &status);
    inflateEnd(&stream);

    bytes_free(ok ? &exchange->request.body : &out);
    if (ok) {
        exchange->request.body = out;
        exchange->is_gzip = false;
    }
    return ok;
}

// Once state has changed the caller must learn of it, whatever else is in flight.
static bool write_answer(void *sink, ShapedBytes bytes) {
    Exchange *exchange = sink;
    size_t answer_size = exchange->body.size + bytes.size;
    const Method *method = exchange->route.method;
    bool is_exempt = answer_size <= SMALL_SIZE || (method && method->flags & CHANGES_STATE);
    return (is_exempt || exchange_hold(exchange, exchange->request.body.size + answer_size,
                                       &exchange->problem)) &&
           write_to_bytes(&exchange->body, bytes);
}

static bool read_fields(Call *call, ShapedBytes body, Bytes *strings) {
    ShapedBytes fields;
    return !(call->method->flags & TAKES_FIELDS) || !body.size ||
           (json_check(body, &fields, &call->problem) && params_read(call, fields, strings));
}

// Whether a sum or a remainder, such as `n+1` or `n%32`, may have been written without encoding.
static bool has_bare_operator(ShapedBytes query) {
    for (size_t i = 0; i < query.size; i++) {
        const char *at = query.data + i;
        bool has_number = *at == '%' && i + 2 < query.size && isdigit((unsigned char)at[1]) &&
                          isdigit((unsigned char)at[2]);
        if (*at == '+' || (has_number && memcmp(at, "%20", 3) != 0 && memcmp(at, "%25", 3) != 0))
            return true;
    }
    return false;
}

// Two common mistakes that the library cannot name, since it sees neither the URL nor the headers.
static void add_hint(const Exchange *exchange, Problem *problem) {
    if (problem->fault == FAULT_USAGE && has_bare_operator(request_query(&exchange->request)))
        problem_add(problem, "; in a URL, write `+` as %2B and `%` as %25");
    if (problem->fault == FAULT_UNREADABLE && exchange->is_format_guessed)
        problem_add(problem, "; for a body that is not JSON, send `Content-Type: " MEDIA_ONNX
                             "` or `" MEDIA_MLIR "`");
}

static void run_method(Exchange *exchange, Call *call) {
    const Request *request = &exchange->request;
    ShapedBytes body = bytes_view(&request->body);
    call->method = exchange->route.method;
    if ((call->method->flags & (TAKES_GRAPH | TAKES_FIELDS)) == TAKES_GRAPH)
        call->source = (ShapedSource){body, exchange->format};

    Bytes field_strings = {0}, url_strings = {0};
    if (read_fields(call, body, &field_strings) &&
        route_read_arguments(call, request_path(request), request_query(request), &url_strings))
        call_run(call);
    if (call->problem.fault && !exchange->problem.fault) {
        exchange->problem = call->problem;
        add_hint(exchange, &exchange->problem);
    }
    exchange->media_type = call->media_type;
    exchange->status = call->created ? 201 : 0;
    call_free(call);
    bytes_free(&field_strings);
    bytes_free(&url_strings);
}

static void run_rpc(Exchange *exchange, const Call *model) {
    bool finished =
        rpc_answer(model, bytes_view(&exchange->request.body), &exchange->body, &exchange->batch);
    // A result that found no room is that call's error, not the whole request's.
    exchange->problem.fault = FAULT_NONE;
    if (!finished)
        problem_set(&exchange->problem, FAULT_CANCELLED, "cancelled");
    exchange->media_type = exchange->body.size ? MEDIA_JSON : NULL;
}

bool exchange_work(Exchange *exchange, Shaped *shaped) {
    Call call = {
        .service = &exchange->site->service,
        .shaped = shaped,
        .is_cancelled = is_cancelled,
        .cancel_argument = exchange,
        .is_hurried = exchange->slice_end || !shaped,
        .write = write_answer,
        .sink = exchange,
    };
    exchange->problem.fault = FAULT_NONE;
    exchange->grace_end = 0;
    exchange->body.size = exchange->batch.output_size;
    if (!exchange->is_gzip || inflate_body(exchange)) {
        if (exchange->route.is_rpc)
            run_rpc(exchange, &call);
        else
            run_method(exchange, &call);
    }
    return exchange->problem.fault != FAULT_CANCELLED;
}

bool exchange_work_at_once(Exchange *exchange) {
    const Method *method = exchange->route.method;
    if (!method || !(method->flags & IS_QUICK) || exchange->is_gzip)
        return false;
    if (exchange_work(exchange, NULL))
        return true;
    exchange->problem.fault = FAULT_NONE;
    return false;
}
