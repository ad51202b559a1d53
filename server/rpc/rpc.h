// JSON-RPC 2.0 over the method table.
#pragma once

#include "methods/call.h"

enum { RPC_MAX_BATCH = 1000 };

// Answers one request or a batch. Each call starts as a copy of `model`, whose `write` must append
// to `out`. Nothing is written if all were notifications. `*changed_state` is set before a method
// that changes state runs. Returns false if the work was cancelled.
bool rpc_answer(const Call *model, ShapedBytes body, Bytes *out, bool *changed_state);
