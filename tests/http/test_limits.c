// Each limit, at its edge and just past it, and what a busy daemon does.
#include "client.h"
#include "graphs.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define ANALYZE "/v1/analyze"
#define POST_HEAD "POST " ANALYZE " HTTP/1.1\r\nHost: localhost\r\n"

enum { SLOW_OPS = 100000, CROWD = 8 };

TEST(body_size) {
    start_server("--max-body 100K");
    ShapedBytes most = padded(json_sample, 100 << 10), more = padded(json_sample, most.size + 1);
    assert_int_equal(ask(ANALYZE, most).status, 200);
    assert_problem(ask(ANALYZE, more), 413, "102400 bytes (--max-body)");
    assert_int_equal(ask(ANALYZE, most, {"Transfer-Encoding: chunked"}).status, 200);
    assert_problem(ask(ANALYZE, more, {"Transfer-Encoding: chunked"}), 413, "--max-body");
    assert_int_equal(ask(ANALYZE, gzipped(most), {"Content-Encoding: gzip"}).status, 200);
    assert_problem(ask(ANALYZE, gzipped(more), {"Content-Encoding: gzip"}), 413, "--max-body");
    assert_problem(raw_ask(POST_HEAD "Content-Length: 18446744073709551615\r\n\r\n"), 413, "body");

    // A peer that sends it all before it reads still learns why.
    int peer = raw_open();
    raw_send(peer, http_post(ANALYZE, "", padded(json_sample, 20 << 20)));
    assert_problem(raw_reply(peer), 413, "--max-body");
    assert_closed(peer);
}

static const char *head_of_size(int size) {
    const char *start = "GET /healthz HTTP/1.1\r\nHost: localhost\r\nX: ";
    return text("%s%0*d\r\n\r\n", start, size - (int)strlen(start) - 4, 0);
}

TEST(header_size) {
    start_server("--max-headers 1000");
    assert_int_equal(raw_ask(head_of_size(1000)).status, 200);
    assert_problem(raw_ask(head_of_size(1001)), 431, "1000 bytes (--max-headers)");
    assert_problem(raw_ask(text("GET /%01000d", 0)), 431, "--max-headers");
    assert_problem(raw_ask(text(POST_HEAD "Transfer-Encoding: chunked\r\n\r\n0\r\nX: %01000d", 0)),
                   431, "--max-headers");
}

static ShapedBytes nested_attribute(int depth) {
    return view_of(text("{\"inputs\":[],\"ops\":[],\"outputs\":[],\"attrs\":{\"a\":%.*s%.*s}}",
                        depth, "[[[[[[[[[[[[[[[[", depth, "]]]]]]]]]]]]]]]]"));
}

TEST(size_of_a_graph) {
    start_server("--max-ops 10 --max-rank 3 --max-nesting 8");
    assert_int_equal(ask(ANALYZE, chain_graph(10)).status, 200);
    assert_problem(ask(ANALYZE, chain_graph(11)), 422, "op limit of 10");
    assert_int_equal(ask(ANALYZE "?input=x=1,2,3", json_sample).status, 200);
    assert_problem(ask(ANALYZE "?input=x=1,2,3,4", json_sample), 422, "rank");
    assert_int_equal(ask(ANALYZE, nested_attribute(8)).status, 200);
    assert_problem(ask(ANALYZE, nested_attribute(9)), 422, "nesting limit of 8");
}

static bool fits(int ops, const ShapedLimits *limits) {
    Shaped *shaped = shaped_new(limits);
    ShapedSource source = {chain_graph(ops), SHAPED_FORMAT_JSON};
    bool ok = shaped_analyze(shaped, &source, NULL) == SHAPED_OK &&
              shaped_write_answer(shaped, &(ShapedBytes){0}) == SHAPED_OK;
    shaped_free(shaped);
    return ok;
}

// The daemon takes the longest chain that the library takes under these limits, and no longer one.
static void check_edge(const ShapedLimits *limits, const char *name) {
    int most = 1, too_many = 1 << 15;
    while (too_many - most > 1) {
        int middle = (most + too_many) / 2;
        *(fits(middle, limits) ? &most : &too_many) = middle;
    }
    // The refusal comes first: a used arena is one block, and so holds a little more. With a second
    // client, the loop's thread makes no first try that would use it.
    int bystander = raw_open();
    assert_problem(ask(ANALYZE, chain_graph(too_many)), 422, name);
    close(bystander);
    assert_int_equal(ask(ANALYZE, chain_graph(most)).status, 200);
    assert_int_equal(ask(ANALYZE, json_sample).status, 200);
}

TEST(work_of_a_request) {
    start_server("--max-work 1000");
    ShapedLimits limits = shaped_default_limits();
    limits.work = 1000;
    check_edge(&limits, "work limit of 1000");
}

TEST(memory_of_a_request) {
    start_server("--max-memory 2M");
    ShapedLimits limits = shaped_default_limits();
    limits.memory = 2 << 20;
    check_edge(&limits, "memory limit");
}

TEST(running_out_of_memory_fails_one_request) {
#ifdef SANITIZED
    skip(); // sanitizers need terabytes of address space
#endif
    start_server_after("ulimit -s 8192; ulimit -v 150000;", "--threads 1");
    int peer = raw_open();
    raw_send(peer, view_of(POST_HEAD "Content-Length: 1000000000\r\n\r\n"));
    for (int i = 0; i < 5; i++)
        raw_send(peer, padded(json_sample, 16 << 20));
    assert_problem(raw_reply(peer), 503, "out-of-memory");
    close(peer);
    assert_problem(ask(ANALYZE, chain_graph(700000)), 503, "out-of-memory");
    assert_int_equal(ask(ANALYZE, json_sample).status, 200);
}

TEST(bytes_in_flight) {
    start_server("--max-in-flight 1000000");
    int holder = raw_open();
    raw_send(holder, view_of(POST_HEAD "Content-Length: 900000\r\n\r\n"));
    raw_send(holder, padded(json_sample, 600000));
    wait_for_metric("shaped_in_flight_bytes", 600000);
    assert_int_equal(ask(ANALYZE, padded(json_sample, 400000)).status, 200);
    Reply reply = ask(ANALYZE, padded(json_sample, 400001));
    assert_problem(reply, 503, "--max-in-flight");
    assert_has(reply.head, "Retry-After: 1\r\n");
    assert_int_equal(ask(ANALYZE, json_sample).status, 200);
    close(holder);
    wait_for_metric("shaped_in_flight_bytes", 0);

    // These could never fit, the second because of its answer.
    assert_problem(ask(ANALYZE, padded(json_sample, 1000001)), 422, "--max-in-flight");
    assert_problem(ask(ANALYZE, chain_graph(14000)), 422, "--max-in-flight");
    wait_for_metric("shaped_in_flight_bytes", 0);
}

TEST(connections) {
    start_server("--max-connections 2");
    int first = raw_open(), second = raw_open();
    raw_send(second, http_post(ANALYZE, "", json_sample));
    assert_int_equal(raw_reply(second).status, 200);
    assert_problem(ask(ANALYZE, json_sample), 503, "limit of 2 (--max-connections)");
    assert_int_equal(ask("/healthz").status, 200);
    close(first);
    close(second);
    wait_for_metric("shaped_connections", 1);
    assert_int_equal(ask(ANALYZE, json_sample).status, 200);
}

// Makes slow requests arrive together, by holding back their last bytes.
static void send_crowd(int peers[CROWD]) {
    ShapedBytes graph = chain_graph(SLOW_OPS), request = http_post(ANALYZE, "", graph);
    for (int i = 0; i < CROWD; i++)
        raw_send(peers[i] = raw_open(), (ShapedBytes){request.data, request.size - 1});
    wait_for_metric("shaped_in_flight_bytes", CROWD * (double)(graph.size - 1));
    kill(server.pid, SIGSTOP);
    for (int i = 0; i < CROWD; i++)
        raw_send(peers[i], view_from(request, request.size - 1));
    kill(server.pid, SIGCONT);
}

TEST(a_full_queue) {
    start_server("--threads 1 --max-queue 1");
    int peers[CROWD], refused = 0;
    send_crowd(peers);
    for (int i = 0; i < CROWD; i++) {
        Reply reply = raw_reply(peers[i]);
        if (reply.status != 200) {
            assert_problem(reply, 503, "--max-queue");
            assert_has(reply.head, "Retry-After: 1\r\n");
            refused++;
        }
        close(peers[i]);
    }
    assert_in_range(refused, 1, CROWD - 2);
}

TEST(small_requests_overtake_and_abandoned_work_is_dropped) {
    start_server("--threads 1");
    int peers[CROWD];
    send_crowd(peers);
    assert_int_equal(ask(ANALYZE, json_sample).status, 200);
    assert_int_equal(ask("/healthz").status, 200);
    assert_true(metric("shaped_queued_requests") > 0);
    for (int i = 0; i < CROWD; i++)
        close(peers[i]);
    wait_for_metric("shaped_in_flight_bytes", 0);
    assert_true(metric("shaped_cancelled_total") > 0);
}

TEST(slow_and_idle_peers) {
    start_server("--timeout 1 --idle-timeout 1");
    int idle = raw_open(), slow_body = raw_open(), slow_head = raw_open();
    raw_send(slow_body, view_of(POST_HEAD "Content-Length: 100\r\n\r\n{"));
    raw_send(slow_head, view_of(POST_HEAD "X: "));
    for (int i = 0; poll(&(struct pollfd){slow_head, POLLIN}, 1, 100) == 0; i++) {
        assert_true(i < 300);
        raw_send(slow_head, view_of("x"));
    }
    assert_problem(raw_reply(slow_head), 408, "--timeout");
    assert_problem(raw_reply(slow_body), 408, "--timeout");
    assert_closed(slow_head);
    assert_closed(slow_body);
    assert_closed(idle);
}

TEST(a_steady_upload_may_outlast_the_timeout) {
    start_server("--timeout 2");
    enum { PIECE = 128 << 10, PIECES = 12 };
    ShapedBytes request = http_post(ANALYZE, "", padded(json_sample, PIECES * PIECE));
    int peer = raw_open();
    for (; request.size > PIECE; request = view_from(request, PIECE)) {
        raw_send(peer, (ShapedBytes){request.data, PIECE});
        usleep(200 * 1000);
    }
    raw_send(peer, request);
    assert_int_equal(raw_reply(peer).status, 200);
    close(peer);
}

TEST(a_peer_that_never_reads_is_dropped) {
    start_server("--timeout 2");
    int peer = raw_open();
    setsockopt(peer, SOL_SOCKET, SO_RCVBUF, &(int){4096}, sizeof(int));
    raw_send(peer, http_post(ANALYZE, "", chain_graph(2 * SLOW_OPS)));
    assert_int_equal(poll(&(struct pollfd){peer, POLLIN}, 1, 120 * 1000), 1);
    wait_for_metric("shaped_requests_total{route=\"" ANALYZE "\",status=\"499\"}", 1);
    assert_true(metric("shaped_in_flight_bytes") == 0);
    close(peer);
}

TEST(a_body_counts_only_as_it_arrives) {
    start_server("--max-in-flight 1000000");
    const char *head = POST_HEAD "Expect: 100-continue\r\nContent-Length: 900000\r\n\r\n";
    int peers[3];
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        raw_send(peers[i] = raw_open(), view_of(head));
        assert_int_equal(raw_reply(peers[i]).status, 100);
    }
    assert_true(metric("shaped_in_flight_bytes") == 0);
    assert_int_equal(ask(ANALYZE, padded(json_sample, 900000)).status, 200);

    // Of two that do not fit together, the one that passes the limit is refused.
    ShapedBytes body = padded(json_sample, 900000);
    raw_send(peers[0], (ShapedBytes){body.data, 600000});
    wait_for_metric("shaped_in_flight_bytes", 600000);
    raw_send(peers[1], body);
    assert_problem(raw_reply(peers[1]), 503, "--max-in-flight");
    raw_send(peers[0], view_from(body, 600000));
    assert_int_equal(raw_reply(peers[0]).status, 200);
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        close(peers[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(body_size),
        PROGRAM_TEST(header_size),
        PROGRAM_TEST(size_of_a_graph),
        PROGRAM_TEST(work_of_a_request),
        PROGRAM_TEST(memory_of_a_request),
        PROGRAM_TEST(running_out_of_memory_fails_one_request),
        PROGRAM_TEST(bytes_in_flight),
        PROGRAM_TEST(connections),
        PROGRAM_TEST(a_full_queue),
        PROGRAM_TEST(small_requests_overtake_and_abandoned_work_is_dropped),
        PROGRAM_TEST(slow_and_idle_peers),
        PROGRAM_TEST(a_steady_upload_may_outlast_the_timeout),
        PROGRAM_TEST(a_peer_that_never_reads_is_dropped),
        PROGRAM_TEST(a_body_counts_only_as_it_arrives),
    };
    return run_program_tests(tests);
}
