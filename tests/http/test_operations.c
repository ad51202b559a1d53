// Access, stopping, metrics and the log.
#include "client.h"
#include "graphs.h"

#include <cjson/cJSON.h>
#include <signal.h>
#include <unistd.h>

#define ANALYZE "/v1/analyze"

static int status_with(const char *header) {
    return ask(ANALYZE, json_sample, {header}).status;
}

TEST(a_web_page_cannot_use_loopback) {
    start_server("--allow-host shapes.test,other.test");
    assert_problem(ask(ANALYZE, json_sample, {"Host: page.test"}), 403, "`Host`");
    assert_problem(ask(ANALYZE, json_sample, {"Origin: https://page.test"}), 403, "`Origin`");
    assert_int_equal(status_with("Host: localhost.page.test"), 403);
    assert_int_equal(status_with("Host: 127.0.0.1.page.test:80"), 403);
    assert_int_equal(status_with("Origin: null"), 403);
    assert_int_equal(status_with("Origin: http://127.0.0.1:1"), 403);
    assert_int_equal(status_with("Origin: https://shapes.test.page.test"), 403);
    assert_int_equal(ask("/metrics", .headers = {"Host: page.test"}).status, 403);

    assert_int_equal(status_with("Host: LocalHost:8719"), 200);
    assert_int_equal(status_with("Host: [::1]:8719"), 200);
    assert_int_equal(status_with("Host: other.test:80"), 200);
    assert_int_equal(status_with("Origin: https://shapes.test"), 200);
    assert_int_equal(status_with(text("Origin: http://127.0.0.1:%d", server.port)), 200);
}

TEST(another_address_needs_a_token) {
    // It is refused before any socket is opened.
    Run refused = run("timeout 10 shaped serve --listen 0.0.0.0:0");
    assert_int_equal(refused.status, 2);
    assert_has(refused.err, "--no-auth");
    assert_has(run("echo >empty; timeout 10 shaped serve --listen unix:s --token-file empty").err,
               "no token");
    assert_has(run("SHAPED_TOKEN='a b' timeout 10 shaped serve --listen unix:s").err, "one word");
}

TEST(another_address_serves_holders_of_the_token_under_any_name) {
    start_server_after("SHAPED_TOKEN=open-sesame", "--listen 0.0.0.0:0");
    const char *token = "Authorization: Bearer open-sesame";
    assert_int_equal(ask(ANALYZE, json_sample, {token, "Host: shapes.test"}).status, 403);
    server.port = server.public_port;
    assert_int_equal(ask(ANALYZE, json_sample, {token, "Host: shapes.test"}).status, 200);
    assert_int_equal(ask(ANALYZE, json_sample, {token, "Origin: https://page.test"}).status, 403);
    assert_int_equal(ask(ANALYZE, json_sample).status, 401);
    assert_int_equal(ask("/healthz").status, 200);
}

TEST(a_token_guards_all_but_the_probes) {
    write_file("token", view_of("\xEF\xBB\xBFopen-sesame\r\n"));
    start_server("--token-file token");
    Reply reply = ask(ANALYZE, json_sample);
    assert_problem(reply, 401, "Bearer");
    assert_has(reply.head, "WWW-Authenticate: Bearer\r\n");
    assert_int_equal(status_with("Authorization: Bearer open-sesam"), 401);
    assert_int_equal(status_with("Authorization: Bearer open-sesameopen-sesame"), 401);
    assert_int_equal(status_with("Authorization: Bearer"), 401);
    assert_int_equal(status_with("Authorization: Basic open-sesame"), 401);
    assert_int_equal(status_with("Authorization: bearer open-sesame"), 200);
    assert_int_equal(ask("/rpc", view_of("{}")).status, 401);
    assert_int_equal(ask("/metrics").status, 401);
    assert_int_equal(ask("/healthz").status, 200);
    assert_int_equal(ask("/readyz").status, 200);
    assert_int_equal(stop_server(), 0);
    assert_lacks(read_file("log").data, "sesam");
}

TEST(the_token_may_come_from_the_environment) {
    start_server_after("SHAPED_TOKEN=open-sesame", "");
    assert_int_equal(status_with("Authorization: Bearer x"), 401);
    assert_int_equal(status_with("Authorization: Bearer open-sesame"), 200);
}

static void signal_and_wait_until_unready(void) {
    kill(server.pid, SIGTERM);
    for (int tries = 0; ask("/readyz").status != 503; tries++) {
        assert_true(tries < 1000);
        pause_briefly();
    }
}

TEST(stopping_finishes_what_was_accepted) {
    start_server("");
    ShapedBytes graph = chain_graph(20000), request = http_post(ANALYZE, "", graph);
    int idle = raw_open(), busy = raw_open();
    raw_send(idle, http_post(ANALYZE, "", json_sample));
    assert_int_equal(raw_reply(idle).status, 200);
    size_t sent = request.size - graph.size + 50000;
    raw_send(busy, (ShapedBytes){request.data, sent});
    wait_for_metric("shaped_in_flight_bytes", 50000);
    signal_and_wait_until_unready();
    assert_int_equal(ask("/healthz").status, 200);
    assert_problem(ask(ANALYZE, json_sample), 503, "stopping");
    assert_closed(idle);

    raw_send(busy, view_from(request, sent));
    Reply reply = raw_reply(busy);
    assert_string_equal(reply.body, answer_to(graph, SHAPED_FORMAT_JSON, NULL));
    assert_has(reply.head, "Connection: close\r\n");
    assert_closed(busy);
    assert_int_equal(wait_for_server(), 0);
}

TEST(a_drain_delay_keeps_serving_until_a_second_signal) {
    start_server("--drain-delay 500");
    signal_and_wait_until_unready();
    assert_int_equal(ask(ANALYZE, json_sample).status, 200);
    assert_int_equal(run(text("shaped health --listen 127.0.0.1:%d", server.port)).status, 0);
    assert_int_equal(run(text("shaped health --ready --listen 127.0.0.1:%d", server.port)).status,
                     1);
    assert_int_equal(stop_server(), 0);
}

TEST(metrics_count_requests) {
    start_server("");
    ask(ANALYZE, json_sample);
    ask(ANALYZE, json_sample);
    ask("/private-name");
    assert_true(metric("shaped_request_duration_seconds_count") == 3);
    assert_true(metric("shaped_requests_total{route=\"" ANALYZE "\",status=\"200\"}") == 2);
    assert_true(metric("shaped_requests_total{route=\"other\",status=\"404\"}") == 1);
    assert_true(metric("shaped_received_bytes_total") == 2.0 * (double)json_sample.size);
    assert_true(metric("process_resident_memory_bytes") > 0);
}

TEST(promtool_accepts_the_metrics) {
    if (run("command -v promtool").status != 0)
        skip();
    start_server("");
    ask(ANALYZE, json_sample);
    write_file("metrics", view_of(ask("/metrics").body));
    Run checked = run("promtool check metrics <metrics");
    assert_string_equal(checked.err, "");
    assert_int_equal(checked.status, 0);
}

TEST(the_log_has_a_line_for_each_request_and_none_of_its_content) {
    start_server("");
    ask(ANALYZE "?input=x=private,3", json_sample);
    ask(ANALYZE, view_of("private"));
    ask("/private");
    assert_int_equal(stop_server(), 0);
    ShapedBytes log = read_file("log");
    assert_lacks(log.data, "private");
    assert_has(log.data, "\"method\":\"POST\",\"route\":\"" ANALYZE "\",\"code\":\"unreadable\"");
    const int statuses[] = {200, 400, 404};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        ShapedBytes line = view_cut(&log, '\n');
        cJSON *entry = cJSON_ParseWithLength(line.data, line.size);
        assert_int_equal(cJSON_GetNumberValue(cJSON_GetObjectItem(entry, "status")), statuses[i]);
        cJSON_Delete(entry);
    }
    assert_int_equal(log.size, 0);
}

TEST(a_log_that_nobody_reads_stalls_nothing) {
    start_server_after("mkfifo pipe;", "2<>pipe");
    int peer = raw_open();
    for (int i = 0; i < 12000; i++) {
        raw_send(peer, view_of("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"));
        assert_int_equal(raw_reply(peer).status, 200);
    }
    close(peer);
    assert_true(metric("shaped_dropped_log_lines_total") > 0);
}

// The daemon is frozen while the peers connect, so all of them are in its backlog at the signal.
TEST(stopping_under_load_resets_no_connection) {
    enum { PEERS = 90 };
    start_server("");
    ShapedBytes request = http_post(ANALYZE, "", json_sample);
    // A peer has sent all of its request, a part, or nothing.
    const size_t sent[] = {request.size, 20, 0};
    int peers[PEERS];
    kill(server.pid, SIGSTOP);
    for (int i = 0; i < PEERS; i++)
        raw_send(peers[i] = raw_open(), (ShapedBytes){request.data, sent[i % 3]});
    kill(server.pid, SIGTERM);
    kill(server.pid, SIGCONT);
    for (int kind = 2; kind >= 0; kind--) {
        for (int i = kind; i < PEERS; i += 3) {
            if (kind == 1)
                raw_send(peers[i], view_from(request, sent[kind]));
            Reply reply = raw_reply(peers[i]);
            if (reply.status != 200)
                assert_problem(reply, 503, "stopping");
            close(peers[i]);
        }
    }
    assert_int_equal(wait_for_server(), 0);
}

TEST(a_peer_that_comes_while_stopping_is_not_cut_off) {
    start_server("");
    ShapedBytes request = http_post(ANALYZE, "", json_sample);
    int early = raw_open();
    raw_send(early, (ShapedBytes){request.data, 20});
    wait_for_metric("shaped_connections", 2);
    signal_and_wait_until_unready();
    int late = raw_open(), silent = raw_open();
    raw_send(late, (ShapedBytes){request.data, 20});
    raw_send(early, view_from(request, 20));
    assert_int_equal(raw_reply(early).status, 200);
    close(early);
    assert_problem(raw_reply(silent), 503, "stopping");
    close(silent);
    raw_send(late, view_from(request, 20));
    assert_problem(raw_reply(late), 503, "stopping");
    close(late);
    assert_int_equal(wait_for_server(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(a_web_page_cannot_use_loopback),
        PROGRAM_TEST(another_address_needs_a_token),
        PROGRAM_TEST(another_address_serves_holders_of_the_token_under_any_name),
        PROGRAM_TEST(a_token_guards_all_but_the_probes),
        PROGRAM_TEST(the_token_may_come_from_the_environment),
        PROGRAM_TEST(stopping_finishes_what_was_accepted),
        PROGRAM_TEST(a_drain_delay_keeps_serving_until_a_second_signal),
        PROGRAM_TEST(metrics_count_requests),
        PROGRAM_TEST(promtool_accepts_the_metrics),
        PROGRAM_TEST(the_log_has_a_line_for_each_request_and_none_of_its_content),
        PROGRAM_TEST(a_log_that_nobody_reads_stalls_nothing),
        PROGRAM_TEST(stopping_under_load_resets_no_connection),
        PROGRAM_TEST(a_peer_that_comes_while_stopping_is_not_cut_off),
    };
    return run_program_tests(tests);
}
