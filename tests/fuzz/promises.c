// What must hold of any output, whatever the input was.
#include "base/json.h"
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

#undef COUNT_OF
#include "support/str.h"

void insist(bool holds, const char *promise, ShapedBytes evidence) {
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s\n%.*s\n", promise, STR_ARGS(evidence));
    abort();
}

static void expect_utf8(ShapedBytes text, bool allows_controls) {
    for (size_t at = 0, size = 1; at < text.size; at += size) {
        unsigned code = (unsigned char)text.data[at];
        size = code < 0x80 ? 1 : str_decode_utf8((Str){text.data + at, text.size - at}, &code);
        bool is_control = (code < 0x20 && code != '\n') || (code >= 0x7F && code < 0xA0);
        if (!size || (is_control && !allows_controls))
            insist(false, "text is printable UTF-8", view_from(text, at));
    }
}

void expect_text(ShapedBytes text) {
    expect_utf8(text, false);
}

void expect_json(ShapedBytes text) {
    Problem problem = {0};
    expect_utf8(text, true);
    insist(json_check(text, &(ShapedBytes){0}, &problem), "the output is JSON", text);
}

// Inside a string the quotes would be escaped, so this finds only the key.
void expect_answer(ShapedBytes answer) {
    expect_json(answer);
    for (ShapedBytes rest = answer; cut_at(&rest, "\"shape\":["), rest.size;) {
        for (ShapedBytes sizes = view_cut(&rest, ']'); sizes.size;)
            insist(!json_is(view_cut(&sizes, ','), '-'), "no size is negative", answer);
    }
}

void expect_readable(ShapedFormat format, ShapedBytes bytes) {
    static Shaped *reader;
    reader = reader ? reader : shaped_new(&fuzz_limits);
    ShapedStatus status = shaped_read(reader, &(ShapedSource){bytes, format});
    if (status != SHAPED_OK && status != SHAPED_LIMIT)
        insist(false, shaped_error(reader), bytes);
}
