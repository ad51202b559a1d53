// Graphs to send. What these return lives until the test ends.
#pragma once

#include "process.h"

// Each gives y the shape [n, 3], which the MLIR one calls [arg0_0, 3].
extern const ShapedBytes json_sample, onnx_sample, mlir_sample;
// Its op `y`, on line 2 of the MLIR, has an error.
extern const ShapedBytes broken_json_sample, broken_mlir_sample;

// onnx_sample with one more weight: in the file `m.data`, or of 8 MiB and in the model itself.
ShapedBytes onnx_with_external_data(void);
ShapedBytes heavy_onnx(void);

// A JSON graph of this many ops, one after another.
ShapedBytes chain_graph(int ops);
// With spaces after it, up to `size`.
ShapedBytes padded(ShapedBytes graph, size_t size);
ShapedBytes gzipped(ShapedBytes bytes);
// What the library answers in this process. `bind` may be NULL.
const char *answer_to(ShapedBytes graph, ShapedFormat format, const char *bind);
