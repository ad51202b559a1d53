// The language server's life, and the table of the messages that it takes.
#include "lsp/lsp.h"

enum { SERVER_NOT_INITIALIZED = -32002 };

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

static void handle(Lsp *lsp, const Message *message) {
    bool is_response = json_get(message->json, "result") || json_get(message->json, "error");
    Handler handler = handler_of(message);
    if (message->method && !message->id) {
        if (handler.take && lsp->is_initialized && !lsp->is_shut_down)
            handler.take(lsp, message->params);
    } else if (!is_response) {
        respond(lsp, message);
    }
}

int lsp_serve(Lsp *lsp) {
    for (Message *message; (message = channel_take(&lsp->channel));) {
        bool is_exit = message->method && strcmp(message->method, "exit") == 0;
        if (!is_exit)
            handle(lsp, message);
        message_free(message);
        if (is_exit)
            break;
        lsp_refresh(lsp);
    }
    lsp_close_all(lsp);
    cJSON_Delete(lsp->settings);
    channel_free(&lsp->channel);
    return lsp->is_shut_down ? 0 : 1;
}
