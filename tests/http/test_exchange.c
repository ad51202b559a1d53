// An exchange without a socket: its response must not depend on how the bytes were cut up.
#include "client.h"
#include "graphs.h"
#include "http/exchange.h"

// The status and body of each response to `input`, fed `piece` bytes at a time.
static const char *responses_to(ShapedBytes input, size_t piece) {
    Site site = {.limits = DEFAULT_SITE_LIMITS};
    Shaped *shaped = shaped_new(NULL);
    Exchange exchange;
    exchange_init(&exchange, &site);
    Bytes out = {0};
    for (Step step = STEP_READ; input.size || step == STEP_CONTINUE;) {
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

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(any_cut_gives_the_same_responses),
        PROGRAM_TEST(so_it_does_with_any_byte_damaged),
    };
    return run_program_tests(tests);
}
