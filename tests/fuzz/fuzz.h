// What the fuzz targets share. A broken promise aborts, as a sanitizer's finding does.
#pragma once

#include "base/bytes.h"

#include <cjson/cJSON.h>

// graphs.c. An input is a file, and then any options, each on a line as `#--name=value`.
void fuzz_json(ShapedBytes input);
void fuzz_onnx(ShapedBytes input);
void fuzz_mlir(ShapedBytes input);
void fuzz_bytecode(ShapedBytes input);
void fuzz_exported(ShapedBytes input);
// expressions.c. An expression, and then any conditions to assume, a line each.
void fuzz_expression(ShapedBytes input);

// protocols.c. An input is messages, with `\n====\n` between them. Where a message says
// `Content-Length: *`, the length of its body is filled in.
void fuzz_http(ShapedBytes input);
void fuzz_lsp(ShapedBytes input);

// Mutators write a changed input to `out`, or nothing to leave it to libFuzzer's own.
void mutate_ops(ShapedBytes input, Bytes *out);
void mutate_mlir(ShapedBytes input, Bytes *out);

// main.c
// Small, so that an input that is slow to finish has found work that no limit counts.
extern const ShapedLimits fuzz_limits;
// A handle that is kept between inputs, as a worker's is.
Shaped *fuzz_handle(void);
// From 0 to before `count`. For mutators only.
size_t random_below(size_t count);
#define random_of(array) (array)[random_below(COUNT_OF(array))]
// As view_cut, with a longer separator.
ShapedBytes cut_at(ShapedBytes *rest, const char *separator);
// A copy on the heap with nothing after it, so that reading past its end is caught.
ShapedBytes exact_copy(ShapedBytes bytes);

// promises.c
void insist(bool holds, const char *promise, ShapedBytes evidence);
// UTF-8, with no control character but the newline.
void expect_text(ShapedBytes text);
void expect_json(ShapedBytes text);
// JSON in which no size is negative.
void expect_answer(ShapedBytes answer);
void expect_readable(ShapedFormat format, ShapedBytes bytes);
