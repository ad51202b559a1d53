// The language server's life, and the table of the messages that it takes.
#include "base/complain.h"
#include "lsp/lsp.h"

enum { SERVER_NOT_INITIALIZED = -32002, CONTENT_MODIFIED = -32801 };

static void initialize(Lsp *lsp, const cJSON *params, Bytes *out) {
    lsp->is_initialized = true;
    lsp->can_refresh_hints =
        cJSON_IsTrue(json_get(params, "capabilities.workspace.inlayHint.refreshSupport"));
    lsp_set_settings(lsp, json_get(params, "initializationOptions"));
    bytes_add_format(out,
                     "{\"capabilities\":{\"positionEncoding\":\"utf-16\","
                     "\"textDocumentSync\":{\"openClose\":true,\"change\":2},"
                     "\"hoverProvider\":true,\"definitionProvider\":true,"
                     "\"inlayHintProvider\":true},"
                     "\"serverInfo\":{\"name\":\"shaped\",\"version\":\"%s\"}}",
                     shaped_version());
}

static void shut_down(Lsp *lsp, const cJSON *params, Bytes *out) {
    (void)params;
    lsp->is_shut_down = true;
    for (OpenFile *file = lsp->files; file; file = file->next)
        lsp_cancel_job(lsp, file, false);
    bytes_add_text(out, "null");
}

static void configure(Lsp *lsp, const cJSON *params) {
    lsp_set_settings(lsp, json_get(params, "settings.shaped"));
    if (!lsp->can_refresh_hints || !lsp->files)
        return;
    Bytes out = {0};
    bytes_add_format(&out,
                     "{\"jsonrpc\":\"2.0\",\"id\":%u,\"method\":\"workspace/inlayHint/refresh\"}",
                     ++lsp->requests_sent);
    channel_send(&lsp->channel, &out);
}

typedef struct Handler {
    const char *method;
    void (*answer)(Lsp *lsp, const cJSON *params, Bytes *out); // for a request
    void (*take)(Lsp *lsp, const cJSON *params);               // for a notification
} Handler;

// clang-format off
static const Handler handlers[] = {
    {"initialize",                       initialize},
    {"shutdown",                         shut_down},
    {"textDocument/hover",               lsp_hover},
    {"textDocument/definition",          lsp_definition},
    {"textDocument/inlayHint",           lsp_inlay_hints},
    {"textDocument/didOpen",             .take = lsp_open},
    {"textDocument/didChange",           .take = lsp_change},
    {"textDocument/didClose",            .take = lsp_close},
    {"workspace/didChangeConfiguration", .take = configure},
};
// clang-format on

static Handler handler_of(const Message *message) {
    for (size_t i = 0; message->method && i < COUNT_OF(handlers); i++) {
        if (strcmp(handlers[i].method, message->method) == 0)
            return handlers[i];
    }
    return (Handler){0};
}

// The code of the error that a request gets, or 0.
static int refusal(const Lsp *lsp, const Message *request, const char **why) {
    Handler handler = handler_of(request);
    bool is_initialize = handler.answer == initialize;
    const struct {
        bool applies;
        int code;
        const char *why;
    } refusals[] = {
        {!request->json, fault_info(FAULT_BAD_JSON)->rpc_code, "the message is not JSON"},
        {!request->method, fault_info(FAULT_BAD_REQUEST)->rpc_code, "the message has no method"},
        {request->is_cancelled, fault_info(FAULT_CANCELLED)->rpc_code, "cancelled"},
        {request->is_outdated, CONTENT_MODIFIED, "the file has changed"},
        {!lsp->is_initialized && !is_initialize, SERVER_NOT_INITIALIZED, "initialize comes first"},
        {lsp->is_shut_down || (lsp->is_initialized && is_initialize),
         fault_info(FAULT_BAD_REQUEST)->rpc_code, "it is too late for this request"},
        {!handler.answer, fault_info(FAULT_NO_METHOD)->rpc_code, "there is no such method"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (refusals[i].applies) {
            *why = refusals[i].why;
            return refusals[i].code;
        }
    }
    return 0;
}

static void respond(Lsp *lsp, const Message *request) {
    Bytes out = {0};
    char *id = request->id ? cJSON_PrintUnformatted(request->id) : NULL;
    bytes_add_text(&out, "{\"jsonrpc\":\"2.0\",\"id\":");
    bytes_add_echo(&out, view_of(id ? id : "null"));
    bytes_add_text(&out, ",");
    cJSON_free(id);
    const char *why = "";
    int code = refusal(lsp, request, &why);
    Handler handler = handler_of(request);
    if (code || !handler.answer) {
        bytes_add_format(&out, "\"error\":{\"code\":%d,\"message\":\"%s\"}", code, why);
    } else {
        bytes_add_text(&out, "\"result\":");
        handler.answer(lsp, request->params, &out);
    }
    bytes_add_text(&out, "}");
    channel_send(&lsp->channel, &out);
}

// Whether the request is about a file whose analysis is still to come.
static bool must_wait(const Lsp *lsp, const Message *request) {
    const OpenFile *file = lsp_file(lsp, request->params);
    const char *why;
    return file && file->is_stale && !refusal(lsp, request, &why);
}

// Answers the parked requests that need wait no longer. `changed` is a file that is about to be
// edited or closed, or NULL.
static void answer_parked(Lsp *lsp, const OpenFile *changed) {
    Messages parked = STAILQ_HEAD_INITIALIZER(parked);
    STAILQ_CONCAT(&parked, &lsp->channel.parked);
    for (Message *request; (request = STAILQ_FIRST(&parked));) {
        STAILQ_REMOVE_HEAD(&parked, link);
        request->is_outdated = changed && lsp_file(lsp, request->params) == changed;
        request->is_cancelled |= lsp->is_shut_down;
        if (must_wait(lsp, request)) {
            STAILQ_INSERT_TAIL(&lsp->channel.parked, request, link);
        } else {
            respond(lsp, request);
            message_free(request);
        }
    }
}

// Takes over the message. Returns false after `exit`.
static bool handle(Lsp *lsp, Message *message) {
    bool is_response = json_get(message->json, "result") || json_get(message->json, "error");
    bool is_exit = message->method && strcmp(message->method, "exit") == 0;
    Handler handler = handler_of(message);
    if (message->method && !message->id) {
        if (handler.take && lsp->is_initialized && !lsp->is_shut_down) {
            answer_parked(lsp, lsp_file(lsp, message->params));
            handler.take(lsp, message->params);
        }
    } else if (!is_response && must_wait(lsp, message)) {
        STAILQ_INSERT_TAIL(&lsp->channel.parked, message, link);
        return true;
    } else if (!is_response && !is_exit) {
        respond(lsp, message);
    }
    message_free(message);
    return !is_exit;
}

static void run_loop(Lsp *lsp) {
    Channel *channel = &lsp->channel;
    while (!channel->has_ended || channel->queued) {
        channel_wait(channel, lsp->is_shut_down ? -1 : lsp->job_pipe[0]);
        Message *message = channel_take(channel);
        if (message && !handle(lsp, message))
            return;
        if (!lsp->is_shut_down)
            lsp_refresh(lsp);
        answer_parked(lsp, NULL);
    }
}

int lsp_serve(Lsp *lsp) {
    if (lsp_prepare_jobs(lsp) || complain("lsp: cannot make a pipe")) {
        run_loop(lsp);
        lsp_close_all(lsp);
        lsp_stop_jobs(lsp);
    }
    cJSON_Delete(lsp->settings);
    channel_free(&lsp->channel);
    return lsp->is_shut_down ? 0 : 1;
}
