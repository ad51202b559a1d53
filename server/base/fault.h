// The ways a request can fail, and what each is called over HTTP and JSON-RPC.
#pragma once

#include "base/bytes.h"

typedef enum Fault {
    FAULT_NONE,
    FAULT_UNREADABLE,
    FAULT_USAGE,
    FAULT_LIMIT,
    FAULT_NO_MEMORY,
    FAULT_CANCELLED,
    FAULT_NOT_FOUND,
    FAULT_CONFLICT,
    FAULT_GRAPH_ERRORS,
    FAULT_BAD_JSON,
    FAULT_BAD_REQUEST,
    FAULT_NO_METHOD,
    FAULT_UNAUTHORIZED,
    FAULT_FORBIDDEN,
    FAULT_WRONG_VERB,
    FAULT_TIMEOUT,
    FAULT_BODY_TOO_LARGE,
    FAULT_MEDIA_TYPE,
    FAULT_HEADERS_TOO_LARGE,
    FAULT_BUSY,
} Fault;

typedef struct FaultInfo {
    const char *code;
    int http_status;
    int rpc_code;
} FaultInfo;

typedef struct Problem {
    Fault fault;
    char detail[600];
    ShapedPlace place; // in the graph's text; `line` is 0 if there is none
} Problem;

const FaultInfo *fault_info(Fault fault);

// The first problem set stays. These return false, so that `return problem_set(...)` ends a step.
bool problem_set(Problem *problem, Fault fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Appends to the detail.
void problem_add(Problem *problem, const char *text);
bool problem_no_memory(Problem *problem);
// True if `status` is SHAPED_OK. Otherwise sets the problem to the handle's error.
bool problem_check(Problem *problem, const Shaped *shaped, ShapedStatus status);
// The result points into `problem`.
ShapedDiagnostic problem_diagnostic(const Problem *problem);
