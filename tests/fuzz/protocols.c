// The HTTP and LSP targets: one peer's bytes in and the answers out, with no socket.
#include "documents/store.h"
#include "fuzz.h"
#include "http/exchange.h"
#include "lsp/lsp.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static Bytes frame_messages(ShapedBytes input) {
    Bytes stream = {0};
    while (input.size) {
        ShapedBytes rest = cut_at(&input, "\n====\n"), body = rest;
        cut_at(&body, "\r\n\r\n");
        bytes_add_view(&stream, cut_at(&rest, "Content-Length: *"));
        if (rest.size)
            bytes_add_format(&stream, "Content-Length: %zu", body.size);
        bytes_add_view(&stream, rest);
    }
    return stream;
}

static void expect_response(const Exchange *exchange) {
    ShapedBytes head = bytes_view(&exchange->head);
    for (ShapedBytes rest = head; rest.size;) {
        ShapedBytes line = cut_at(&rest, "\r\n");
        expect_text(line);
        insist(!memchr(line.data, '\n', line.size) && !line.size == !rest.size,
               "one empty line ends the head", head);
    }
    if (exchange->body.size && strstr(exchange->media_type, "json") &&
        !(exchange->route.method && strcmp(exchange->route.method->name, "document.text") == 0))
        expect_json(bytes_view(&exchange->body));
}

// Returns whether the connection stays open.
static bool feed(Exchange *exchange, ShapedBytes input) {
    for (ExchangeStep step; (step = exchange_feed(exchange, &input)) != STEP_READ || input.size;) {
        if (step == STEP_READ || step == STEP_CONTINUE)
            continue;
        if (step == STEP_WORK)
            exchange_work(exchange, fuzz_handle());
        exchange_seal(exchange);
        expect_response(exchange);
        if (!exchange->keep_alive)
            return false;
        exchange_reset(exchange);
    }
    return true;
}

// The input's length chooses how it is cut up, and whether a token is asked for.
void fuzz_http(ShapedBytes input) {
    static const size_t cuts[] = {SIZE_MAX, SIZE_MAX, SIZE_MAX, 1, 7, 100};
    Site site = {{fuzz_limits, .documents = store_new(1 << 20)},
                 {.body = 1 << 20, .headers = 2048, .in_flight = 1 << 20},
                 view_of(input.size % 31 ? "" : "token"),
                 "shaped.example"};
    Exchange exchange;
    exchange_init(&exchange, &site);
    exchange.on_loopback = true;
    Bytes stream = frame_messages(input);
    size_t cut = cuts[input.size % COUNT_OF(cuts)];
    bool is_open = true;
    for (ShapedBytes rest = bytes_view(&stream); is_open && rest.size;) {
        ShapedBytes piece = exact_copy((ShapedBytes){rest.data, rest.size < cut ? rest.size : cut});
        rest = view_from(rest, piece.size);
        is_open = feed(&exchange, piece);
        free((void *)piece.data);
    }
    exchange_free(&exchange);
    insist(site.in_flight == 0, "nothing stays in flight", input);
    store_free(site.service.documents);
    bytes_free(&stream);
}

// Makes `*file` a temporary file that holds just these bytes, and returns its descriptor.
static int refill(FILE **file, ShapedBytes bytes) {
    *file = *file ? *file : tmpfile();
    int descriptor = *file ? fileno(*file) : -1;
    if (ftruncate(descriptor, 0) != 0 || lseek(descriptor, 0, SEEK_SET) != 0 ||
        pwrite(descriptor, bytes.data, bytes.size, 0) != (ssize_t)bytes.size)
        abort();
    return descriptor;
}

static void expect_messages(int descriptor) {
    size_t size = (size_t)lseek(descriptor, 0, SEEK_CUR);
    char *sent = calloc(size + 1, 1);
    for (ShapedBytes rest = {sent, (size_t)pread(descriptor, sent, size, 0)}; rest.size;) {
        size_t length =
            strtoul(cut_at(&rest, "\r\n\r\n").data + strlen("Content-Length:"), NULL, 10);
        insist(length <= rest.size, "a message is whole", rest);
        expect_json((ShapedBytes){rest.data, length});
        rest = view_from(rest, length);
    }
    free(sent);
}

void fuzz_lsp(ShapedBytes input) {
    static FILE *from_editor, *to_editor;
    Bytes stream = frame_messages(input);
    Lsp lsp = {.limits = fuzz_limits};
    int out = refill(&to_editor, view_of(""));
    channel_init(&lsp.channel, refill(&from_editor, bytes_view(&stream)), out);
    lsp_serve(&lsp);
    expect_messages(out);
    bytes_free(&stream);
}
