// JSON-RPC 2.0 over the method table.
#pragma once

#include "methods/call.h"

enum { RPC_MAX_BATCH = 1000 };

// How far a batch has come. It starts zeroed.
typedef struct RpcProgress {
    size_t answered, output_size;
} RpcProgress;

// Answers one request or a batch. Each call starts as a copy of `model`, whose `write` must append
// to `out`. Nothing is written if all were notifications.
//
// Returns false if the work was cancelled. To go on, cut `out` to the progress's `output_size` and
// call again: requests that were answered, and may have changed a document, are not run twice.
bool rpc_answer(const Call *model, ShapedBytes body, Bytes *out, RpcProgress *progress);
