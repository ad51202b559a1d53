// `soak [REQUESTS]`: mixed requests over 256 connections to a daemon of its own, a tenth of them
// malformed or abandoned. Every reply is checked, and memory must be flat after the first fifth.
#include "client.h"
#include "graphs.h"

#include <stdio.h>
#include <stdlib.h>

#define ANALYZE "/v1/analyze"

enum { CONNECTIONS = 256, MAX_KINDS = 128, MAX_GROWTH = 8 << 20 };

typedef struct Kind {
    Bytes request, body; // the reply's body is this, or has it if the status is not 200
    int status;          // 0 to hang up without reading
    bool ends_connection;
} Kind;

typedef struct Kinds {
    Kind items[MAX_KINDS];
    size_t count;
} Kinds;

static long request_count = 20000;
static Kinds good, bad;

static void add_kind(Kinds *kinds, ShapedBytes request, int status, const char *body, bool ends) {
    Kind *kind = &kinds->items[kinds->count++];
    *kind = (Kind){.status = status, .ends_connection = ends || !status};
    bytes_add_view(&kind->request, request);
    bytes_add_text(&kind->body, body);
}

static void add_graph(ShapedBytes graph, ShapedFormat format, const char *bind) {
    const char *path = bind ? text(ANALYZE "?bind=%s", bind) : ANALYZE;
    add_kind(&good, http_post(path, text("Content-Type: %s\r\n", media_type_of(format)), graph),
             200, answer_to(graph, format, bind), false);
}

// The daemon must send what the command prints. `options` are those of `query`.
static void add_command(const char *method, const char *file, ShapedFormat format,
                        const char *query, const char *options) {
    Run printed = run(text("shaped %s '%s' --json %s", method, file, options));
    assert_int_equal(printed.status, 0);
    const char *header = text("Content-Type: %s\r\n", media_type_of(format));
    add_kind(&good, http_post(text("/v1/%s?%s", method, query), header, read_file(file)), 200,
             printed.out, false);
}

static void add_other_methods(void) {
    // clang-format off
    static const struct { const char *file; ShapedFormat format; } files[] = {
        {PROJECT_ROOT "/examples/attention.json",           SHAPED_FORMAT_JSON},
        {PROJECT_ROOT "/examples/unet.json",                SHAPED_FORMAT_JSON},
        {PROJECT_ROOT "/examples/linalg_tiled.mlir",        SHAPED_FORMAT_MLIR},
        {PROJECT_ROOT "/examples/stablehlo_frames.mlir",    SHAPED_FORMAT_MLIR},
        {PROJECT_ROOT "/examples/triton_matmul.ttgir",      SHAPED_FORMAT_MLIR},
        {PROJECT_ROOT "/examples/wave_attention.mlir",      SHAPED_FORMAT_MLIR},
        {PROJECT_ROOT "/examples/sharded_product.exported", SHAPED_FORMAT_EXPORTED},
        {PROJECT_ROOT "/tests/stored/sharded_forms.mlirbc", SHAPED_FORMAT_BYTECODE},
    };
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        add_command("analyze", files[i].file, files[i].format, "with=sizes,layouts",
                    "--with sizes,layouts");
        add_command("simplify", files[i].file, files[i].format, "", "");
        add_command("cost", files[i].file, files[i].format, "", "");
        add_command("lock", files[i].file, files[i].format, "", "");
    }
    add_command("sizes", files[1].file, files[1].format, "range=height=32..512",
                "--range height=32..512");
    const char *lock = run(text("shaped lock '%s'", files[0].file)).out;
    const char *both = text("{\"old\":%s,\"graph\":%s}", lock, read_file(files[0].file).data);
    add_kind(&good, http_post("/v1/diff", "", view_of(both)), 200,
             run(text("shaped diff --json '%s' '%s'", files[0].file, files[0].file)).out, false);
}

static void add_good_kinds(void) {
    add_other_methods();
    for (int i = 1; i <= 16; i++) {
        add_graph(chain_graph(i * i), SHAPED_FORMAT_JSON, text("n=%d", i));
        add_graph(onnx_sample, SHAPED_FORMAT_ONNX, text("n=%d", i));
        add_graph(mlir_sample, SHAPED_FORMAT_MLIR, text("arg0_0=%d", i));
    }
    add_graph(chain_graph(1000), SHAPED_FORMAT_JSON, NULL);
    add_graph(broken_json_sample, SHAPED_FORMAT_JSON, NULL);

    const char *answer = answer_to(json_sample, SHAPED_FORMAT_JSON, NULL);
    const char *chunked = text("POST " ANALYZE " HTTP/1.1\r\nHost: localhost\r\n"
                               "Transfer-Encoding: chunked\r\n\r\n%zx\r\n%s\r\n0\r\n\r\n",
                               json_sample.size, json_sample.data);
    const char *call = text("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"analyze\","
                            "\"params\":{\"graph\":%s}}",
                            json_sample.data);
    const char *result = text("{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":%.*s}\n",
                              (int)view_trim(view_of(answer)).size, answer);
    add_kind(&good, view_of(chunked), 200, answer, false);
    add_kind(&good, http_post(ANALYZE, "Content-Encoding: gzip\r\n", gzipped(json_sample)), 200,
             answer, false);
    add_kind(&good, http_post(ANALYZE, "Connection: close\r\n", json_sample), 200, answer, true);
    add_kind(&good, http_post("/rpc", "", view_of(call)), 200, result, false);
    add_kind(&good, view_of("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"), 200,
             "{\"status\":\"ok\"}\n", false);
}

static void add_bad_kinds(void) {
    ShapedBytes small = http_post(ANALYZE, "", json_sample);
    ShapedBytes large = http_post(ANALYZE, "", chain_graph(1000));
    add_kind(&bad, small, 0, "", true);
    add_kind(&bad, large, 0, "", true);
    add_kind(&bad, (ShapedBytes){small.data, 30}, 0, "", true);
    add_kind(&bad, (ShapedBytes){large.data, large.size / 2}, 0, "", true);
    add_kind(&bad, view_of("\x16\x03\x01 not HTTP\r\n\r\n"), 400, "bad-request", true);
    add_kind(&bad, view_of("POST /rpc HTTP/1.0\r\nContent-Length: 9000000000\r\n\r\n"), 413,
             "--max-body", true);
    add_kind(&bad, http_post(ANALYZE, "", (ShapedBytes){json_sample.data, 70}), 400, "unreadable",
             false);
    add_kind(&bad, http_post(ANALYZE, "Content-Encoding: gzip\r\n", json_sample), 400, "gzip",
             false);
    add_kind(&bad, http_post(ANALYZE "?bind=n", "", json_sample), 400, "usage", false);
    add_kind(&bad, http_post("/nowhere", "", json_sample), 404, "not-found", false);
}

static void check_reply(int peer, Kind *kind) {
    Reply reply = raw_reply(peer);
    assert_int_equal(reply.status, kind->status);
    if (kind->status == 200)
        assert_string_equal(reply.body, bytes_string(&kind->body));
    else
        assert_has(reply.body, bytes_string(&kind->body));
}

// Every connection sends, and then every one reads.
static void run_round(int peers[CONNECTIONS], unsigned *seed) {
    Kind *sent[CONNECTIONS];
    for (int i = 0; i < CONNECTIONS; i++) {
        Kinds *kinds = rand_r(seed) % 10 ? &good : &bad;
        sent[i] = &kinds->items[(size_t)rand_r(seed) % kinds->count];
        raw_send(peers[i], bytes_view(&sent[i]->request));
        if (!sent[i]->status)
            raw_drop(peers[i]);
    }
    for (int i = 0; i < CONNECTIONS; i++) {
        if (sent[i]->status)
            check_reply(peers[i], sent[i]);
        if (sent[i]->status && sent[i]->ends_connection)
            raw_drop(peers[i]);
        if (sent[i]->ends_connection)
            peers[i] = raw_open();
    }
    free_kept();
}

TEST(soak) {
    start_server("");
    add_good_kinds();
    add_bad_kinds();
    int peers[CONNECTIONS];
    for (int i = 0; i < CONNECTIONS; i++)
        peers[i] = raw_open();

    unsigned seed = 1;
    double resident[11];
    long done = 0;
    for (int tenth = 1; tenth <= 10; tenth++) {
        for (; done < request_count * tenth / 10; done += CONNECTIONS)
            run_round(peers, &seed);
        resident[tenth] = metric("process_resident_memory_bytes");
        printf("%8ld requests: %.1f MiB resident\n", done, resident[tenth] / (1 << 20));
    }
    for (int i = 0; i < CONNECTIONS; i++)
        raw_drop(peers[i]);
    wait_for_metric("shaped_connections", 1);
    wait_for_metric("shaped_in_flight_bytes", 0);
#ifndef SANITIZED // they hold freed memory back
    assert_true(resident[10] < resident[2] + MAX_GROWTH);
#endif
}

int main(int count, char **words) {
    if (count > 1)
        request_count = strtol(words[1], NULL, 10);
    const struct CMUnitTest tests[] = {PROGRAM_TEST(soak)};
    return run_program_tests(tests);
}
