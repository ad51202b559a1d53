// Reads a request, and decides from its head whether to take it.
#include "http/exchange.h"

#include "base/formats.h"
#include "http/guard.h"

// What an idle connection may keep of each buffer.
enum { KEPT_SIZE = 8 << 10 };

void exchange_init(Exchange *exchange, Site *site) {
    *exchange = (Exchange){.site = site};
    request_init(&exchange->request, site->limits.headers, &exchange->problem);
}

void exchange_reset(Exchange *exchange) {
    exchange_hold(exchange, 0, NULL);
    request_reset(&exchange->request, KEPT_SIZE);
    bytes_clear(&exchange->allowed_verbs, KEPT_SIZE);
    bytes_clear(&exchange->head, KEPT_SIZE);
    bytes_clear(&exchange->body, KEPT_SIZE);
    exchange->route = (Route){0};
    exchange->is_format_guessed = exchange->is_gzip = false;
    exchange->is_complete = false;
    exchange->slice_end = 0;
    exchange->batch = (RpcProgress){0};
    exchange->problem.fault = exchange->refusal.fault = FAULT_NONE;
    exchange->status = 0;
    exchange->media_type = NULL;
}

void exchange_free(Exchange *exchange) {
    exchange_hold(exchange, 0, NULL);
    request_free(&exchange->request);
    bytes_free(&exchange->allowed_verbs);
    bytes_free(&exchange->head);
    bytes_free(&exchange->body);
}

// Trying again helps only if other requests are in the way.
static bool refuse_in_flight(const Site *site, size_t wanted, Problem *problem) {
    return problem_set(problem, wanted > site->limits.in_flight ? FAULT_LIMIT : FAULT_BUSY,
                       "requests and answers in flight are over the limit of %zu bytes "
                       "(--max-in-flight)",
                       site->limits.in_flight);
}

bool exchange_hold(Exchange *exchange, size_t size, Problem *problem) {
    Site *site = exchange->site;
    size_t wanted = size > SMALL_SIZE ? size : 0;
    if (wanted == exchange->held)
        return true;
    size_t change = wanted - exchange->held; // wraps around when it shrinks
    size_t total = atomic_fetch_add(&site->in_flight, change) + change;
    if (wanted < exchange->held || total <= site->limits.in_flight) {
        exchange->held = wanted;
        return true;
    }
    atomic_fetch_sub(&site->in_flight, change);
    return refuse_in_flight(site, wanted, problem);
}

// Refuses early a body that would not fit now. It reserves nothing: bytes count as in flight only
// once they have arrived.
static bool check_announced_size(const Exchange *exchange, Problem *problem) {
    const Site *site = exchange->site;
    size_t size = exchange->request.content_length;
    return size <= SMALL_SIZE || site->in_flight + size <= site->limits.in_flight ||
           refuse_in_flight(site, size, problem);
}

// The buffer grows in a few large steps, so that a body is seldom moved, and announcing a large one
// takes little memory.
static bool grow_body(Request *request, Problem *problem) {
    enum { FIRST_STEP = 1 << 20, GROWTH = 8 };
    Bytes *body = &request->body;
    if (request->content_length <= body->size || request->content_length < body->capacity ||
        body->capacity - body->size > SMALL_SIZE)
        return true;
    size_t size = body->size < FIRST_STEP / GROWTH ? FIRST_STEP : GROWTH * body->size;
    size = size < request->content_length ? size : request->content_length;
    return bytes_reserve(body, size - body->size) || problem_no_memory(problem);
}

bool exchange_check_body_size(const Exchange *exchange, uint64_t size, Problem *problem) {
    size_t limit = exchange->site->limits.body;
    return size <= limit ||
           problem_set(problem, FAULT_BODY_TOO_LARGE,
                       "the body is over the limit of %zu bytes (--max-body)", limit);
}

static bool read_format(Exchange *exchange, Problem *problem) {
    // What clients send when they are given no type.
    static const char *const defaults[] = {"", "application/x-www-form-urlencoded", "text/plain"};
    ShapedBytes header = request_field(&exchange->request, FIELD_CONTENT_TYPE);
    ShapedBytes media_type = view_trim(view_cut(&header, ';'));
    exchange->is_format_guessed = !format_find(FORMAT_MEDIA_TYPE, media_type, &exchange->format);
    if (!exchange->is_format_guessed)
        return true;
    exchange->format = SHAPED_FORMAT_JSON;
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (view_is_any_case(media_type, defaults[i]))
            return true;
    return problem_set(problem, FAULT_MEDIA_TYPE, "`Content-Type` must be %s",
                       format_list(FORMAT_MEDIA_TYPE).text);
}

static bool read_encoding(Exchange *exchange, Problem *problem) {
    ShapedBytes encoding = request_field(&exchange->request, FIELD_CONTENT_ENCODING);
    exchange->is_gzip = view_is_any_case(encoding, "gzip") || view_is_any_case(encoding, "x-gzip");
    return !encoding.size || exchange->is_gzip || view_is_any_case(encoding, "identity") ||
           problem_set(problem, FAULT_MEDIA_TYPE, "the only `Content-Encoding` is gzip");
}

static bool check_room(const Exchange *exchange, Problem *problem) {
    const Site *site = exchange->site;
    if (!exchange->is_surplus || exchange->route.page)
        return true;
    if (site->is_stopping)
        return problem_set(problem, FAULT_BUSY, "the daemon is stopping");
    return problem_set(problem, FAULT_BUSY,
                       "connections are over the limit of %zu (--max-connections)",
                       site->limits.connections);
}

static bool admit(Exchange *exchange, Problem *problem) {
    Request *request = &exchange->request;
    if (!guard_origin(exchange->site, request, exchange->on_loopback, problem))
        return false;
    Route route = exchange->route =
        route_find(request->verb, request_path(request), &exchange->allowed_verbs, problem);
    if (!route.path)
        return false;
    if (route.page && (request->content_length || request->is_chunked))
        return problem_set(problem, FAULT_BAD_REQUEST, "this path takes no body");

    bool takes_graph = route.method && route.method->flags & TAKES_GRAPH;
    bool is_open = route.page && !route.page->needs_token;
    return (is_open || guard_token(exchange->site, request, problem)) &&
           check_room(exchange, problem) && (!takes_graph || read_format(exchange, problem)) &&
           read_encoding(exchange, problem) &&
           exchange_check_body_size(exchange, request->content_length, problem) &&
           check_announced_size(exchange, problem) && grow_body(request, problem);
}

static ExchangeStep after_head(Exchange *exchange) {
    Request *request = &exchange->request;
    bool waits = view_is_any_case(request_field(request, FIELD_EXPECT), "100-continue");
    if (admit(exchange, &exchange->refusal))
        return waits && request->parser.http_minor == 1 ? STEP_CONTINUE : STEP_READ;
    // A small body is read before the refusal is sent, so that the connection can be used again.
    if (!waits && !request->is_chunked && request->content_length <= SMALL_SIZE &&
        exchange->refusal.fault != FAULT_BODY_TOO_LARGE)
        return STEP_READ;
    exchange->problem = exchange->refusal;
    return STEP_ANSWER;
}

static ExchangeStep after_body(Exchange *exchange) {
    const Page *page = exchange->route.page;
    exchange->is_complete = true;
    if (exchange->refusal.fault) {
        exchange->problem = exchange->refusal;
        return STEP_ANSWER;
    }
    if (!page)
        return STEP_WORK;
    exchange->media_type = page->media_type;
    if (page->write)
        page->write(exchange->site, &exchange->body, &exchange->problem);
    else
        bytes_add_view(&exchange->body, page->content);
    return STEP_ANSWER;
}

static bool count_body(Exchange *exchange) {
    size_t size = exchange->request.body.size;
    return exchange->refusal.fault || !exchange->request.has_head ||
           (exchange_check_body_size(exchange, size, &exchange->problem) &&
            exchange_hold(exchange, size, &exchange->problem) &&
            grow_body(&exchange->request, &exchange->problem));
}

ExchangeStep exchange_feed(Exchange *exchange, ShapedBytes *input) {
    RequestEvent event = request_feed(&exchange->request, input);
    if (event == REQUEST_HAS_HEAD) {
        ExchangeStep step = after_head(exchange);
        if (step != STEP_READ)
            return step;
        event = request_feed(&exchange->request, input);
    }
    if (event == REQUEST_FAILED || !count_body(exchange))
        return STEP_ANSWER;
    return event == REQUEST_COMPLETE ? after_body(exchange) : STEP_READ;
}

ShapedBytes exchange_body_room(const Exchange *exchange) {
    const Request *request = &exchange->request;
    const Bytes *body = &request->body;
    if (request->content_length <= SMALL_SIZE || !body->capacity)
        return (ShapedBytes){0};
    size_t end =
        request->content_length < body->capacity ? request->content_length : body->capacity - 1;
    return view_from((ShapedBytes){body->data, end}, body->size);
}
