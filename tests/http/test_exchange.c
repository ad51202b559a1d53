// An exchange without a socket: its response must not depend on how the bytes were cut up.
#include "client.h"
#include "documents/store.h"
#include "graphs.h"
#include "http/exchange.h"

// The status and body of each response to `input`, fed `piece` bytes at a time.
static const char *responses_to(ShapedBytes input, size_t piece) {
    Site site = {.limits = DEFAULT_SITE_LIMITS};
    Shaped *shaped = shaped_new(NULL);
    Exchange exchange;
    exchange_init(&exchange, &site);
    Bytes out = {0};
    for (ExchangeStep step = STEP_READ; input.size || step == STEP_CONTINUE;) {
        ShapedBytes part = {input.data, input.size < piece ? input.size : piece};
        step = exchange_feed(&exchange, &part);
        input = view_from(input, (size_t)(part.data - input.data));
        if (step == STEP_READ || step == STEP_CONTINUE)
            continue;
        if (step == STEP_WORK)
            assert_true(exchange_work(&exchange, shaped));
        exchange_seal(&exchange);
        bytes_add_format(&out, "%d %s", exchange.status, bytes_string(&exchange.body));
        if (!exchange.keep_alive)
            break;
        exchange_reset(&exchange);
    }
    exchange_free(&exchange);
    shaped_free(shaped);
    assert_int_equal(site.in_flight, 0);
    return keep(&out).data;
}

static ShapedBytes several_requests(void) {
    Bytes out = {0};
    bytes_add_view(
        &out, http_post("/v1/analyze?bind=n=2", "Empty:\r\nExpect: 100-continue\r\n", json_sample));
    bytes_add_format(&out,
                     "POST /v1/analyze HTTP/1.1\r\nhost: localhost\r\nContent-Encoding:\r\n"
                     "Transfer-Encoding: chunked\r\n\r\n"
                     "5;a=b\r\n%.5s\r\n%zx\r\n%s\r\n0\r\nOrigin: trailer\r\n\r\n",
                     json_sample.data, json_sample.size - 5, json_sample.data + 5);
    bytes_add_text(&out, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
    return keep(&out);
}

TEST(any_cut_gives_the_same_responses) {
    ShapedBytes input = several_requests();
    const char *expected = text("200 %s200 %s200 {\"status\":\"ok\"}\n",
                                answer_to(json_sample, SHAPED_FORMAT_JSON, "n=2"),
                                answer_to(json_sample, SHAPED_FORMAT_JSON, NULL));
    for (size_t piece = 1; piece <= input.size; piece++)
        assert_string_equal(responses_to(input, piece), expected);
}

TEST(so_it_does_with_any_byte_damaged) {
    ShapedBytes input = several_requests();
    for (size_t i = 0; i < input.size; i++) {
        char *damaged = (char *)text("%s", input.data);
        damaged[i] = "\r\n :%\xff"[i % 7];
        assert_string_equal(responses_to((ShapedBytes){damaged, input.size}, 1),
                            responses_to((ShapedBytes){damaged, input.size}, SIZE_MAX));
    }
}

// How a request fares in the small lane, before or after its slice ends, and in the large one.
typedef enum Pace { IN_TIME, OUT_OF_TIME, UNHURRIED, ABANDONED } Pace;

typedef struct Bench {
    Site site;
    Shaped *shaped;
    Exchange exchange;
} Bench;

static void set_up(Bench *bench) {
    *bench = (Bench){{{shaped_default_limits(), .documents = store_new(DEFAULT_DOCUMENT_MEMORY)},
                      DEFAULT_SITE_LIMITS},
                     shaped_new(NULL)};
    exchange_init(&bench->exchange, &bench->site);
}

static void tear_down(Bench *bench) {
    exchange_free(&bench->exchange);
    shaped_free(bench->shaped);
    store_free(bench->site.service.documents);
}

static void receive(Bench *bench, const char *line, const char *body) {
    ShapedBytes input =
        view_of(text("%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %zu\r\n\r\n%s", line,
                     strlen(body), body));
    exchange_reset(&bench->exchange);
    assert_int_equal(exchange_feed(&bench->exchange, &input), STEP_WORK);
}

// The response's body, or NULL if the work was stopped.
static const char *work(Bench *bench, Pace pace) {
    bench->exchange.slice_end = pace == IN_TIME ? UINT64_MAX : pace == OUT_OF_TIME;
    bench->exchange.is_abandoned = pace == ABANDONED;
    if (!exchange_work(&bench->exchange, bench->shaped))
        return NULL;
    exchange_seal(&bench->exchange);
    return bytes_string(&bench->exchange.body);
}

TEST(a_change_to_a_document_can_be_stopped_and_run_again) {
    const char *const requests[][2] = {
        {"PUT /v1/documents/d", chain_graph(3).data},
        {"PATCH /v1/documents/d", "{\"version\":1,\"edits\":[{\"remove\":\"v3\"}]}"},
    };
    Bench bench;
    set_up(&bench);
    for (int i = 0; i < 2; i++) {
        receive(&bench, requests[i][0], requests[i][1]);
        assert_null(work(&bench, OUT_OF_TIME));
        assert_null(work(&bench, ABANDONED));
        assert_has(work(&bench, UNHURRIED), text("\"version\":%d,", i + 1));
    }
    tear_down(&bench);
}

TEST(a_request_that_has_hardly_run_may_finish_after_its_slice) {
    Bench bench;
    set_up(&bench);
    receive(&bench, "POST /v1/analyze", chain_graph(3).data);
    assert_null(work(&bench, OUT_OF_TIME));
    bench.exchange.grace = UINT64_MAX / 2;
    assert_has(work(&bench, OUT_OF_TIME), "\"ok\":true");
    tear_down(&bench);
}

TEST(work_on_a_large_document_leaves_the_small_lane_at_once) {
    static const char *const requests[][2] = {
        {"GET /v1/documents/d", ""},
        {"GET /v1/documents/d/text", ""},
        {"GET /v1/documents/d/query?name=y", ""},
        {"PATCH /v1/documents/d", "{\"version\":1,\"edits\":[]}"},
    };
    Bench bench;
    set_up(&bench);
    receive(&bench, "PUT /v1/documents/d", padded(json_sample, 1 << 20).data);
    assert_non_null(work(&bench, UNHURRIED));
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        receive(&bench, requests[i][0], requests[i][1]);
        assert_null(work(&bench, IN_TIME));
        assert_non_null(work(&bench, UNHURRIED));
        assert_int_equal(bench.exchange.status, 200);
    }

    // A batch goes on where it stopped, so its first request is not run twice.
    receive(&bench, "POST /rpc",
            text("[{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"document.open\",\"params\":{\"id\":"
                 "\"e\",\"graph\":%s}},"
                 "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"document.edit\",\"params\":{\"id\":"
                 "\"d\",\"version\":2,\"edits\":[]}}]",
                 json_sample.data));
    assert_null(work(&bench, IN_TIME));
    assert_string_equal(work(&bench, UNHURRIED),
                        "[{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"id\":\"e\",\"version\":1,"
                        "\"ok\":true,\"diagnostics\":[]}},"
                        "{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{\"id\":\"d\",\"version\":3,"
                        "\"ok\":true,\"diagnostics\":[]}}]\n");
    tear_down(&bench);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(any_cut_gives_the_same_responses),
        PROGRAM_TEST(so_it_does_with_any_byte_damaged),
        PROGRAM_TEST(a_change_to_a_document_can_be_stopped_and_run_again),
        PROGRAM_TEST(a_request_that_has_hardly_run_may_finish_after_its_slice),
        PROGRAM_TEST(work_on_a_large_document_leaves_the_small_lane_at_once),
    };
    return run_program_tests(tests);
}
