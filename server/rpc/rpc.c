// The envelope of JSON-RPC. A method writes its result straight into the response.
#include "rpc/rpc.h"

#include "base/json.h"
#include "rpc/base64.h"
#include "rpc/params.h"

#include <ctype.h>

// Members as written; `data` is NULL for one that is absent.
typedef struct Envelope {
    ShapedBytes version, id, method, params;
} Envelope;

static bool is_id(ShapedBytes id) {
    return json_is(id, '"') || json_is(id, '-') || json_is(id, 'n') ||
           isdigit((unsigned char)*id.data);
}

static bool read_envelope(ShapedBytes request, Envelope *out, Problem *problem) {
    if (!json_is(request, '{'))
        return problem_set(problem, FAULT_BAD_REQUEST, "a request is an object");
    for (ShapedBytes key, value; json_next(&request, &key, &value);) {
        if (view_is(key, "jsonrpc"))
            out->version = value;
        else if (view_is(key, "method"))
            out->method = value;
        else if (view_is(key, "params"))
            out->params = value;
        else if (view_is(key, "id") && is_id(value))
            out->id = value;
        else if (view_is(key, "id"))
            problem_set(problem, FAULT_BAD_REQUEST, "`id` is a string, a number or null");
    }
    if (!view_is(out->version, "\"2.0\""))
        return problem_set(problem, FAULT_BAD_REQUEST, "`jsonrpc` must be \"2.0\"");
    if (!json_is(out->method, '"'))
        return problem_set(problem, FAULT_BAD_REQUEST, "`method` must be a string");
    if (out->params.data && !json_is(out->params, '{') && !json_is(out->params, '['))
        return problem_set(problem, FAULT_BAD_REQUEST, "`params` must be an object");
    return !problem->fault;
}

static bool find_method(Call *call, ShapedBytes quoted) {
    Bytes name = {0};
    if (!json_add_string(&name, quoted) || !(call->method = method_named(bytes_view(&name))))
        call_fail(call, FAULT_NO_METHOD, "there is no method `%s`", bytes_string(&name));
    bytes_free(&name);
    return call->method;
}

// Makes JSON of what a method wrote from `start` on.
static void wrap_result(Bytes *out, size_t start, const char *media_type) {
    if (out->failed || (media_type && strcmp(media_type, MEDIA_JSON) == 0)) {
        // An annotated graph keeps its byte order mark, which may not stand inside JSON.
        if (out->size >= start + 3 && memcmp(out->data + start, "\xEF\xBB\xBF", 3) == 0)
            memset(out->data + start, ' ', 3);
        while (out->size > start && out->data[out->size - 1] == '\n')
            out->size--;
        return;
    }
    if (!media_type) {
        bytes_add_text(out, "null");
        return;
    }
    Bytes result = {0};
    bytes_add(&result, out->data + start, out->size - start);
    out->size = start;
    out->failed = result.failed;
    bytes_add_format(out, "{\"media_type\":\"%s\",", media_type);
    if (strncmp(media_type, "text/", 5) == 0) {
        bytes_add_text(out, "\"text\":");
        bytes_add_json_string(out, bytes_view(&result));
        bytes_add_text(out, "}");
    } else {
        bytes_add_text(out, "\"base64\":\"");
        base64_encode(out, bytes_view(&result));
        bytes_add_text(out, "\"}");
    }
    bytes_free(&result);
}

static bool add_result(Call *call, const Envelope *envelope, Bytes *out) {
    if (!find_method(call, envelope->method))
        return false;
    bytes_add_text(out, "\"result\":");
    size_t start = out->size;
    Bytes strings = {0};
    ShapedBytes params = envelope->params.data ? envelope->params : view_of("{}");
    bool ok = params_read(call, params, &strings) && call_run(call);
    if (ok)
        wrap_result(out, start, call->media_type);
    bytes_free(&strings);
    call_free(call);
    return ok;
}

static void add_opening(Bytes *out, ShapedBytes id) {
    bytes_add_text(out, "{\"jsonrpc\":\"2.0\",\"id\":");
    bytes_add_echo(out, id.data ? id : view_of("null"));
    bytes_add_text(out, ",");
}

static void add_error(Bytes *out, ShapedBytes id, const Problem *problem) {
    const FaultInfo *info = fault_info(problem->fault);
    add_opening(out, id);
    bytes_add_format(out, "\"error\":{\"code\":%d,\"message\":", info->rpc_code);
    bytes_add_json_string(out, view_of(problem->detail));
    bytes_add_format(out, ",\"data\":{\"code\":\"%s\"}}}", info->code);
}

static bool answer_one(const Call *model, ShapedBytes request, Bytes *out) {
    Call call = *model;
    Envelope envelope = {0};
    size_t start = out->size;
    bool is_valid = read_envelope(request, &envelope, &call.problem);
    add_opening(out, envelope.id);
    if (is_valid && add_result(&call, &envelope, out)) {
        bytes_add_text(out, "}");
    } else {
        out->size = start;
        add_error(out, envelope.id, &call.problem);
    }
    if (is_valid && !envelope.id.data)
        out->size = start;
    return call.problem.fault != FAULT_CANCELLED;
}

static bool check_batch(ShapedBytes batch, Problem *problem) {
    int count = 0;
    for (ShapedBytes request; json_next(&batch, NULL, &request);) {
        if (++count > RPC_MAX_BATCH)
            return problem_set(problem, FAULT_LIMIT, "a batch holds at most %d requests",
                               RPC_MAX_BATCH);
    }
    return count || problem_set(problem, FAULT_BAD_REQUEST, "the batch is empty");
}

static bool answer_batch(const Call *model, ShapedBytes batch, Bytes *out, RpcProgress *progress) {
    size_t count = 0;
    for (ShapedBytes request; json_next(&batch, NULL, &request);) {
        if (++count <= progress->answered)
            continue;
        size_t start = out->size;
        bytes_add_text(out, start ? "," : "[");
        if (model->is_cancelled(model->cancel_argument) || !answer_one(model, request, out))
            return false;
        if (out->size == start + 1)
            out->size = start;
        *progress = (RpcProgress){count, out->size};
    }
    if (out->size)
        bytes_add_text(out, "]");
    return true;
}

bool rpc_answer(const Call *model, ShapedBytes body, Bytes *out, RpcProgress *progress) {
    Problem problem = {0};
    ShapedBytes value;
    if (!json_check(body, &value, &problem) ||
        (json_is(value, '[') && !check_batch(value, &problem)))
        add_error(out, (ShapedBytes){0}, &problem);
    else if (!(json_is(value, '[') ? answer_batch(model, value, out, progress)
                                   : answer_one(model, value, out)))
        return false;
    if (out->size)
        bytes_add_text(out, "\n");
    return true;
}
