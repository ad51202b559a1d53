// ONNX's part in simplifying: its size arithmetic, and the `rewrite` functions of its rows.
#pragma once

#include "dialects/onnx/onnx.h"
#include "infer/rewrite.h"

extern const SizeOps onnx_size_ops;

void rewrite_concat(Rewriter *rw);
void rewrite_dropout(Rewriter *rw);
void rewrite_expand(Rewriter *rw);
void rewrite_pad(Rewriter *rw);
void rewrite_prelu(Rewriter *rw);
void rewrite_reshape(Rewriter *rw);
// Flatten, Squeeze and Unsqueeze.
void rewrite_regrouping(Rewriter *rw);
void rewrite_slice(Rewriter *rw);
void rewrite_transpose(Rewriter *rw);
void rewrite_where(Rewriter *rw);
