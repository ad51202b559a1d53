// REST and the HTTP protocol.
#include "client.h"
#include "graphs.h"
#include "methods/methods.h"

#include <cjson/cJSON.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define ANALYZE "/v1/analyze"

static const char *json_answer(const char *bind) {
    return answer_to(json_sample, SHAPED_FORMAT_JSON, bind);
}

TEST(each_format_gets_the_librarys_answer) {
    start_server("");
    Reply reply = ask(ANALYZE, json_sample, {"Content-Type: Application/JSON; charset=utf-8"});
    assert_int_equal(reply.status, 200);
    assert_has(reply.head, "Content-Type: application/json\r\n");
    assert_has(reply.body, "[\"n\",3]");
    assert_string_equal(reply.body, json_answer(NULL));
    assert_string_equal(ask(ANALYZE, json_sample).body, json_answer(NULL));
    assert_string_equal(ask(ANALYZE, onnx_sample, {"Content-Type: " MEDIA_ONNX}).body,
                        answer_to(onnx_sample, SHAPED_FORMAT_ONNX, NULL));
    assert_string_equal(ask(ANALYZE, mlir_sample, {"Content-Type: " MEDIA_MLIR}).body,
                        answer_to(mlir_sample, SHAPED_FORMAT_MLIR, NULL));
    assert_has(ask("/v1/convert", onnx_sample, {"Content-Type: " MEDIA_ONNX}).body, "onnx.Relu");
}

TEST(annotate_and_reify_send_what_the_commands_write) {
    start_server("");
    write_file("a.onnx", onnx_sample);
    assert_int_equal(run("shaped annotate a.onnx -o b.onnx").status, 0);
    ShapedBytes annotated = read_file("b.onnx");
    assert_memory_equal(ask("/v1/annotate", onnx_sample, {"Content-Type: " MEDIA_ONNX}).body,
                        annotated.data, annotated.size);
    assert_has(ask("/v1/reify?emit=c&name=net", json_sample).body, "const char *net_shapes(");
    assert_has(ask("/v1/reify?emit=mlir", json_sample).body, "tensor.dim");
    assert_problem(ask("/v1/reify", json_sample), 400, "mlir, onnx or c");
}

TEST(a_graph_with_errors_is_still_200) {
    start_server("");
    Reply reply = ask(ANALYZE, broken_json_sample);
    assert_int_equal(reply.status, 200);
    assert_has(reply.body, "\"ok\":false");
}

TEST(the_query_holds_options) {
    start_server("");
    assert_string_equal(ask(ANALYZE "?bind=n=7", json_sample).body, json_answer("n=7"));
    assert_string_equal(ask(ANALYZE "?&%62ind=n%3d7&", json_sample).body, json_answer("n=7"));
    assert_has(ask(ANALYZE "?input=x=a+%2B+b,3&bind=a=1&bind=b=4", json_sample).body, "[5,3]");
    assert_has(ask(ANALYZE "?input=x=a%4,3&bind=a=7", json_sample).body, "[3,3]");
    assert_problem(ask(ANALYZE "?bnid=n=7", json_sample), 400, "no option `bnid`");
    assert_problem(ask(ANALYZE "?bind=n=%00", json_sample), 400, "NUL");
    assert_problem(ask(ANALYZE "?bind=n", json_sample), 400, "\"usage\"");
    assert_problem(ask(ANALYZE "?%22%ff%0a=1", json_sample), 400, "`\\\"\\ufffd\\n`");
    assert_problem(ask("/v1/convert?bind=n=7", json_sample), 400, "no option `bind`");
}

TEST(what_cannot_be_read_is_a_problem) {
    start_server("");
    assert_problem(ask(ANALYZE, view_of("{\n\"ops\": [}")), 400, "\"unreadable\"");
    assert_problem(ask(ANALYZE, view_of("")), 400, "\"unreadable\"");
    assert_problem(ask(ANALYZE, view_of("\xff\xff"), {"Content-Type: " MEDIA_ONNX}), 400, "unread");
    assert_problem(ask(ANALYZE, json_sample, {"Content-Type: image/png"}), 415, MEDIA_ONNX);
    assert_problem(ask(ANALYZE, json_sample, {"Content-Encoding: br"}), 415, "gzip");
    assert_problem(ask("/../etc/passwd"), 404, "no such path");
    assert_problem(ask(ANALYZE), 405, "POST");
    assert_has(ask("/healthz", .verb = "DELETE").head, "Allow: GET, HEAD\r\n");
}

TEST(malformed_http_is_refused) {
    start_server("");
    const char *start = "POST " ANALYZE " HTTP/1.1\r\nHost: localhost\r\n";
    assert_problem(raw_ask("hello\r\n\r\n"), 400, "not HTTP");
    assert_problem(raw_ask("GET /healthz HTTP/1.1\r\n\r\n"), 400, "`Host` is missing");
    assert_problem(raw_ask("GET /healthz HTTP/2.0\r\n\r\n"), 400, "HTTP/1.1");
    assert_problem(raw_ask(text("%sHost: localhost\r\n\r\n", start)), 400, "twice");
    assert_problem(raw_ask(text("%sContent-Length: -1\r\n\r\n", start)), 400, "Content-Length");
    assert_problem(raw_ask(text("%sTransfer-Encoding: gzip, chunked\r\n\r\n", start)), 400,
                   "chunk");
    assert_problem(raw_ask(text("%sTransfer-Encoding: chunked\r\n\r\nzz\r\n", start)), 400,
                   "chunk");
    assert_problem(
        raw_ask(text("%sContent-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", start)),
        400, "Content-Length");
    assert_int_equal(ask("/healthz").status, 200);
}

TEST(a_connection_outlives_refusals) {
    start_server("");
    int peer = raw_open();
    raw_send(peer, http_post("/nowhere", "", json_sample));
    assert_problem(raw_reply(peer), 404, "not-found");
    raw_send(peer, http_post(ANALYZE, "", view_of("{")));
    assert_problem(raw_reply(peer), 400, "unreadable");
    raw_send(peer, http_post(ANALYZE, "Connection: close\r\n", json_sample));
    assert_string_equal(raw_reply(peer).body, json_answer(NULL));
    assert_closed(peer);
}

TEST(pipelined_requests_are_answered_in_order) {
    start_server("");
    enum { COUNT = 400 }; // more than is read ahead
    Bytes requests = {0};
    for (int i = 0; i < COUNT; i++) {
        bytes_add_view(&requests, http_post(text(ANALYZE "?bind=n=%d", i), "", json_sample));
        bytes_add_text(&requests, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
    }
    int peer = raw_open();
    raw_send(peer, keep(&requests));
    for (int i = 0; i < COUNT; i++) {
        assert_has(raw_reply(peer).body, text("[%d,3]", i));
        assert_has(raw_reply(peer).body, "\"status\":\"ok\"");
    }
    close(peer);
}

TEST(bodies_may_be_chunked_gzipped_or_announced) {
    start_server("");
    ShapedBytes large = chain_graph(30000);
    const char *answer = answer_to(large, SHAPED_FORMAT_JSON, NULL);
    assert_string_equal(ask(ANALYZE, large, {"Transfer-Encoding: chunked"}).body, answer);
    assert_string_equal(ask(ANALYZE, gzipped(large), {"Content-Encoding: gzip"}).body, answer);
    Reply reply = ask(ANALYZE, large, {"Expect: 100-continue"});
    assert_has(reply.head, "100 Continue");
    assert_string_equal(reply.body, answer);
    assert_lacks(ask("/nowhere", large, {"Expect: 100-continue"}).head, "100 Continue");
}

TEST(gzip_may_have_several_members_but_no_damage) {
    start_server("");
    Bytes members = {0};
    bytes_add_view(&members, gzipped((ShapedBytes){json_sample.data, 10}));
    bytes_add_view(&members, gzipped(view_from(json_sample, 10)));
    ShapedBytes body = keep(&members);
    assert_string_equal(ask(ANALYZE, body, {"Content-Encoding: gzip"}).body, json_answer(NULL));
    body.size--;
    assert_problem(ask(ANALYZE, body, {"Content-Encoding: gzip"}), 400, "ends early");
    assert_problem(ask(ANALYZE, json_sample, {"Content-Encoding: gzip"}), 400, "not gzip");
}

TEST(a_small_request_that_is_slow_gets_the_same_answer) {
    start_server("");
    ShapedBytes body = gzipped(padded(json_sample, 30 << 20));
    assert_true(body.size < 32 << 10);
    assert_string_equal(ask(ANALYZE, body, {"Content-Encoding: gzip"}).body, json_answer(NULL));
}

TEST(other_kinds_of_peer_are_served) {
    start_server("");
    int peer = raw_open();
    raw_send(peer, http_post(ANALYZE, "Connection: Upgrade\r\nUpgrade: h2c\r\n", json_sample));
    assert_string_equal(raw_reply(peer).body, json_answer(NULL));
    raw_send(peer, http_post("http://localhost" ANALYZE, "", json_sample));
    assert_string_equal(raw_reply(peer).body, json_answer(NULL));
    raw_send(peer, view_of("GET /healthz HTTP/1.0\r\n\r\n"));
    assert_int_equal(raw_reply(peer).status, 200);
    assert_closed(peer);

    peer = raw_open();
    raw_send(peer, view_of("HEAD /healthz HTTP/1.0\r\n\r\n"));
    char head[512] = "";
    assert_true(recv(peer, head, sizeof head - 1, MSG_WAITALL) > 0);
    assert_has(head, "Content-Length: 16\r\n");
    assert_string_equal(strstr(head, "\r\n\r\n"), "\r\n\r\n");
    close(peer);
}

TEST(a_unix_socket_serves_and_is_removed) {
    start_server("--listen unix:socket");
    assert_string_equal(ask(ANALYZE, json_sample, .unix_socket = "socket").body, json_answer(NULL));
    assert_int_equal(run("shaped health --listen unix:socket").status, 0);
    assert_has(run("shaped serve --listen unix:socket").err, "already in use");
    assert_int_equal(run("SHAPED_LISTEN=unix:socket shaped health --ready").status, 0);
    assert_int_equal(stop_server(), 0);
    assert_int_equal(access("socket", F_OK), -1);
    assert_int_equal(run("shaped health --listen unix:socket").status, 1);
}

TEST(only_a_stale_socket_is_replaced) {
    start_server("--listen unix:stale");
    kill(server.pid, SIGKILL);
    wait_for_server();
    start_server("--listen unix:stale");
    assert_int_equal(ask("/healthz", .unix_socket = "stale").status, 200);
    assert_int_equal(run("echo mine >file; shaped serve --listen unix:file").status, 2);
    assert_string_equal(read_file("file").data, "mine\n");
}

TEST(a_peer_may_close_its_sending_side) {
    start_server("");
    int peer = raw_open();
    raw_send(peer, http_post(ANALYZE, "", json_sample));
    shutdown(peer, SHUT_WR);
    assert_string_equal(raw_reply(peer).body, json_answer(NULL));
    assert_closed(peer);

    ShapedBytes large = chain_graph(20000);
    peer = raw_open();
    raw_send(peer, http_post(ANALYZE, "", large));
    raw_send(peer, http_post(ANALYZE, "", json_sample));
    shutdown(peer, SHUT_WR);
    Reply reply = raw_reply(peer);
    assert_has(reply.head, "HTTP/1.1 200 OK");
    assert_string_equal(reply.body, answer_to(large, SHAPED_FORMAT_JSON, NULL));
    assert_string_equal(raw_reply(peer).body, json_answer(NULL));
    assert_closed(peer);
}

TEST(common_slips_get_a_hint) {
    start_server("");
    assert_problem(ask(ANALYZE "?input=x=n+1,3", json_sample), 400, "`+` as %2B");
    assert_problem(ask(ANALYZE "?assume=n%32==0", json_sample), 400, "`%` as %25");
    assert_lacks(ask(ANALYZE "?bind=n%3Dabc", json_sample).body, "%2B");
    assert_problem(ask(ANALYZE, onnx_sample, {"Content-Type:"}), 400, MEDIA_ONNX);
    assert_lacks(ask(ANALYZE, onnx_sample, {"Content-Type: " MEDIA_JSON}).body, MEDIA_ONNX);
}

TEST(openapi_has_every_method_and_option) {
    cJSON *api = cJSON_Parse(read_file(PROJECT_ROOT "/schemas/openapi.json").data);
    const cJSON *paths = cJSON_GetObjectItem(api, "paths");
    const Method *method;
    for (size_t i = 0; (method = method_at(i)); i++) {
        const cJSON *path = cJSON_GetObjectItem(paths, method->path);
        if (method->path && !cJSON_HasObjectItem(path, method->verb))
            fail_msg("%s %s is missing", method->verb, method->path);
    }
    const cJSON *options =
        cJSON_GetObjectItem(cJSON_GetObjectItem(api, "components"), "parameters");
    for (size_t i = 0; shaped_option_info(i); i++) {
        if (!cJSON_HasObjectItem(options, shaped_option_info(i)->name))
            fail_msg("the option %s is missing", shaped_option_info(i)->name);
    }
    cJSON_Delete(api);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(each_format_gets_the_librarys_answer),
        PROGRAM_TEST(annotate_and_reify_send_what_the_commands_write),
        PROGRAM_TEST(a_graph_with_errors_is_still_200),
        PROGRAM_TEST(the_query_holds_options),
        PROGRAM_TEST(what_cannot_be_read_is_a_problem),
        PROGRAM_TEST(malformed_http_is_refused),
        PROGRAM_TEST(a_connection_outlives_refusals),
        PROGRAM_TEST(pipelined_requests_are_answered_in_order),
        PROGRAM_TEST(bodies_may_be_chunked_gzipped_or_announced),
        PROGRAM_TEST(gzip_may_have_several_members_but_no_damage),
        PROGRAM_TEST(a_small_request_that_is_slow_gets_the_same_answer),
        PROGRAM_TEST(other_kinds_of_peer_are_served),
        PROGRAM_TEST(a_unix_socket_serves_and_is_removed),
        PROGRAM_TEST(only_a_stale_socket_is_replaced),
        PROGRAM_TEST(a_peer_may_close_its_sending_side),
        PROGRAM_TEST(common_slips_get_a_hint),
        PROGRAM_TEST(openapi_has_every_method_and_option),
    };
    return run_program_tests(tests);
}
