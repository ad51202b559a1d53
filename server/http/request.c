// llhttp's callbacks. It pauses after the head and after the body, and sets no limit of its own.
#include "http/request.h"

static const char *const field_names[FIELD_COUNT] = {
    [FIELD_HOST] = "Host",
    [FIELD_ORIGIN] = "Origin",
    [FIELD_AUTHORIZATION] = "Authorization",
    [FIELD_CONTENT_TYPE] = "Content-Type",
    [FIELD_CONTENT_ENCODING] = "Content-Encoding",
    [FIELD_TRANSFER_ENCODING] = "Transfer-Encoding",
    [FIELD_EXPECT] = "Expect",
};

static int on_head_text(llhttp_t *parser, const char *text, size_t size) {
    Request *request = parser->data;
    if (!request->has_head) // trailers are dropped
        bytes_add(&request->head, text, size);
    return HPE_OK;
}

static ShapedBytes current_piece(const Request *request) {
    return view_from(bytes_view(&request->head), request->piece);
}

static int on_name_complete(llhttp_t *parser) {
    Request *request = parser->data;
    ShapedBytes name = current_piece(request);
    Field field = FIELD_HOST;
    while (field < FIELD_COUNT && !view_is_any_case(name, field_names[field]))
        field++;
    request->field = field;
    request->head.size = request->piece;
    if (field < FIELD_COUNT && request->fields[field].is_present)
        problem_set(request->problem, FAULT_BAD_REQUEST, "the header `%s` is given twice",
                    field_names[field]);
    return HPE_OK;
}

static int on_value_complete(llhttp_t *parser) {
    Request *request = parser->data;
    if (request->field < FIELD_COUNT) {
        request->fields[request->field].start = request->piece;
        request->fields[request->field].size = current_piece(request).size;
        request->fields[request->field].is_present = true;
        request->piece = request->head.size;
    }
    request->head.size = request->piece;
    return HPE_OK;
}

static int on_head_complete(llhttp_t *parser) {
    Request *request = parser->data;
    parser->upgrade = 0; // an offer such as h2c is declined by answering as usual
    request->has_head = true;
    request->verb = llhttp_method_name(parser->method);
    request->keep_alive = parser->http_minor == 1 && llhttp_should_keep_alive(parser);
    request->is_chunked = request->fields[FIELD_TRANSFER_ENCODING].is_present;
    request->content_length = parser->content_length;
    request->event = REQUEST_HAS_HEAD;

    if (parser->http_major != 1)
        problem_set(request->problem, FAULT_BAD_REQUEST, "only HTTP/1.0 and HTTP/1.1 are spoken");
    if (parser->http_minor == 1 && !request->fields[FIELD_HOST].is_present)
        problem_set(request->problem, FAULT_BAD_REQUEST, "the header `Host` is missing");
    if (request->is_chunked &&
        !view_is_any_case(request_field(request, FIELD_TRANSFER_ENCODING), "chunked"))
        problem_set(request->problem, FAULT_BAD_REQUEST, "`Transfer-Encoding` must be chunked");
    return HPE_PAUSED;
}

static int on_body(llhttp_t *parser, const char *data, size_t size) {
    Bytes *body = &((Request *)parser->data)->body;
    if (body->data && data == body->data + body->size)
        body->size += size;
    else
        bytes_add(body, data, size);
    return HPE_OK;
}

static int on_complete(llhttp_t *parser) {
    ((Request *)parser->data)->event = REQUEST_COMPLETE;
    return HPE_PAUSED;
}

static const llhttp_settings_t callbacks = {
    .on_url = on_head_text,
    .on_url_complete = on_value_complete,
    .on_header_field = on_head_text,
    .on_header_field_complete = on_name_complete,
    .on_header_value = on_head_text,
    .on_header_value_complete = on_value_complete,
    .on_headers_complete = on_head_complete,
    .on_body = on_body,
    .on_message_complete = on_complete,
};

void request_init(Request *request, size_t max_head, Problem *problem) {
    *request = (Request){.max_head = max_head, .problem = problem, .verb = ""};
    llhttp_init(&request->parser, HTTP_REQUEST, &callbacks);
    request->parser.data = request;
}

// Returns how many bytes were taken.
static size_t execute(Request *request, const char *data, size_t size) {
    request->event = REQUEST_NEEDS_MORE;
    llhttp_errno_t error = llhttp_execute(&request->parser, data, size);
    if (error == HPE_PAUSED) {
        llhttp_resume(&request->parser);
        return (size_t)(llhttp_get_error_pos(&request->parser) - data);
    }
    if (error != HPE_OK)
        problem_set(request->problem, FAULT_BAD_REQUEST, "the request is not HTTP/1.1: %s",
                    llhttp_get_error_reason(&request->parser));
    return size;
}

RequestEvent request_feed(Request *request, ShapedBytes *input) {
    size_t room = request->has_head ? SIZE_MAX : request->max_head - request->framing;
    size_t body_size = request->body.size;
    size_t taken = execute(request, input->data, input->size < room ? input->size : room);
    *input = view_from(*input, taken);
    if (request->head.failed || request->body.failed)
        problem_no_memory(request->problem);

    bool progressed = request->event != REQUEST_NEEDS_MORE || request->body.size > body_size;
    request->framing = progressed ? 0 : request->framing + taken;
    if (request->framing >= request->max_head)
        problem_set(request->problem, FAULT_HEADERS_TOO_LARGE,
                    "the headers are over the limit of %zu bytes (--max-headers)",
                    request->max_head);
    return request->problem->fault ? REQUEST_FAILED : request->event;
}

void request_reset(Request *request, size_t keep) {
    Bytes head = request->head, body = request->body;
    bytes_clear(&head, keep);
    bytes_clear(&body, keep);
    request_init(request, request->max_head, request->problem);
    request->head = head;
    request->body = body;
}

void request_free(Request *request) {
    bytes_free(&request->head);
    bytes_free(&request->body);
}

ShapedBytes request_field(const Request *request, Field field) {
    if (!request->fields[field].is_present)
        return (ShapedBytes){0};
    const char *start = bytes_view(&request->head).data + request->fields[field].start;
    return view_trim((ShapedBytes){start, request->fields[field].size});
}

ShapedBytes request_path(const Request *request) {
    ShapedBytes target = request_field(request, FIELD_TARGET);
    ShapedBytes path = view_cut(&target, '?');
    if (!path.size || *path.data == '/')
        return path;
    // The absolute form: `http://host/path`.
    view_cut(&path, '/');
    view_cut(&path, '/');
    const char *slash = memchr(path.data, '/', path.size);
    return slash ? view_from(path, (size_t)(slash - path.data)) : view_of("/");
}

ShapedBytes request_query(const Request *request) {
    ShapedBytes target = request_field(request, FIELD_TARGET);
    view_cut(&target, '?');
    return target;
}
