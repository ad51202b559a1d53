// The language server with files that the loop does not analyse itself. It runs on a thread of this
// process, where the analysis of a text that starts with `// endless` ends only when it is
// cancelled.
#include "graphs.h"
#include "lsp/lsp.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

// NOLINTBEGIN: the linker's --wrap chooses these names.
typedef void Analyze(Document *, const ShapedLimits *, bool (*)(void *), void *);
Analyze __real_document_analyze, __wrap_document_analyze;

void __wrap_document_analyze(Document *document, const ShapedLimits *limits,
                             bool (*is_cancelled)(void *), void *argument) {
    if (strncmp(bytes_string(&document->text), "// endless", 10) != 0) {
        __real_document_analyze(document, limits, is_cancelled, argument);
        return;
    }
    while (!is_cancelled(argument))
        usleep(100);
    document->problem = (Problem){FAULT_CANCELLED};
}
// NOLINTEND

static Lsp lsp;
static uv_thread_t thread;
static FILE *to_server, *from_server;

static void serve(void *unused) {
    (void)unused;
    lsp_serve(&lsp);
    close(lsp.channel.in);
    close(lsp.channel.out);
}

// `id` is 0 for a notification.
static void say(int id, const char *method, const char *params) {
    const char *body = text("{%s\"method\":\"%s\",\"params\":{%s}}",
                            id ? text("\"id\":%d,", id) : "", method, params);
    fprintf(to_server, "Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    fflush(to_server);
}

static const char *hear(void) {
    char line[64];
    assert_non_null(fgets(line, sizeof line, from_server));
    size_t size = strtoul(line + strlen("Content-Length:"), NULL, 10) + strlen("\r\n");
    Bytes body = {0};
    body.size = fread(bytes_reserve(&body, size), 1, size, from_server);
    return keep(&body).data;
}

static void start(void) {
    int in[2], out[2];
    assert_int_equal(pipe(in) | pipe(out), 0);
    to_server = fdopen(in[1], "w");
    from_server = fdopen(out[0], "r");
    lsp = (Lsp){.limits = shaped_default_limits()};
    channel_init(&lsp.channel, in[0], out[1]);
    assert_int_equal(uv_thread_create(&thread, serve, NULL), 0);
    say(1, "initialize", "");
    hear();
}

static void hang_up(void) {
    fclose(to_server);
    uv_thread_join(&thread);
    fclose(from_server);
}

static const char *quoted(ShapedBytes contents) {
    Bytes out = {0};
    bytes_add_json_string(&out, contents);
    return keep(&out).data;
}

static void open_file(const char *uri, ShapedBytes contents) {
    say(0, "textDocument/didOpen",
        text("\"textDocument\":{\"uri\":\"%s\",\"version\":1,\"text\":%s}", uri, quoted(contents)));
}

static void ask_about(int id, const char *method, const char *uri) {
    say(id, text("textDocument/%s", method),
        text("\"textDocument\":{\"uri\":\"%s\"},\"position\":{\"line\":1,\"character\":3}", uri));
}

TEST(a_slow_file_holds_up_nothing_else) {
    start();
    open_file("slow", view_of("// endless"));
    ask_about(2, "hover", "slow");
    ask_about(3, "hover", "slow");
    open_file("large", padded(mlir_sample, 1 << 20));
    ask_about(4, "hover", "large");
    assert_has(hear(), "\"uri\":\"large\",\"version\":1,\"diagnostics\":[]");
    assert_has(hear(), "%y: f32[arg0_0, 3]");
    open_file("small", broken_mlir_sample);
    assert_has(hear(), "shape-mismatch");

    say(0, "$/cancelRequest", "\"id\":3");
    assert_has(hear(), "\"id\":3,\"error\":{\"code\":-32800");
    ask_about(0, "didClose", "slow");
    assert_has(hear(), "\"id\":2,\"error\":{\"code\":-32801");
    assert_has(hear(), "\"uri\":\"slow\",\"diagnostics\":[]");
    hang_up();
}

TEST(an_edit_cancels_the_analysis_of_the_version_before_it) {
    start();
    open_file("slow", view_of("// endless"));
    ask_about(2, "hover", "slow");
    say(0, "textDocument/didChange",
        text("\"textDocument\":{\"uri\":\"slow\",\"version\":2},\"contentChanges\":[{\"text\":%s}]",
             quoted(mlir_sample)));
    ask_about(3, "hover", "slow");
    assert_has(hear(), "\"id\":2,\"error\":{\"code\":-32801");
    assert_has(hear(), "\"version\":2,\"diagnostics\":[]");
    assert_has(hear(), "%y: f32[arg0_0, 3]");
    hang_up();
}

TEST(shutdown_and_the_end_of_the_pipe_do_not_wait) {
    for (int shuts_down = 0; shuts_down < 2; shuts_down++) {
        start();
        open_file("slow", view_of("// endless"));
        ask_about(2, "hover", "slow");
        if (shuts_down) {
            say(3, "shutdown", "");
            assert_has(hear(), "\"id\":3,\"result\":null");
            assert_has(hear(), "\"id\":2,\"error\"");
        }
        hang_up();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(a_slow_file_holds_up_nothing_else),
        PROGRAM_TEST(an_edit_cancels_the_analysis_of_the_version_before_it),
        PROGRAM_TEST(shutdown_and_the_end_of_the_pipe_do_not_wait),
    };
    return run_program_tests(tests);
}
