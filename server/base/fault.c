// The table of faults.
#include "base/fault.h"

#include <stdarg.h>
#include <stdio.h>

// clang-format off
static const FaultInfo faults[] = {
    //                            code                      HTTP  JSON-RPC
    [FAULT_NONE]              = {"",                        200,  0},
    [FAULT_UNREADABLE]        = {"unreadable",              400,  -32001},
    [FAULT_USAGE]             = {"usage",                   400,  -32602},
    [FAULT_LIMIT]             = {"limit",                   422,  -32002},
    [FAULT_NO_MEMORY]         = {"out-of-memory",           503,  -32003},
    [FAULT_CANCELLED]         = {"cancelled",               499,  -32800},
    [FAULT_NOT_FOUND]         = {"not-found",               404,  -32004},
    [FAULT_CONFLICT]          = {"conflict",                409,  -32005},
    [FAULT_GRAPH_ERRORS]      = {"graph-errors",            422,  -32007},
    [FAULT_BAD_JSON]          = {"bad-json",                400,  -32700},
    [FAULT_BAD_REQUEST]       = {"bad-request",             400,  -32600},
    [FAULT_NO_METHOD]         = {"no-such-method",          404,  -32601},
    [FAULT_UNAUTHORIZED]      = {"unauthorized",            401},
    [FAULT_FORBIDDEN]         = {"forbidden",               403},
    [FAULT_WRONG_VERB]        = {"method-not-allowed",      405},
    [FAULT_TIMEOUT]           = {"timeout",                 408},
    [FAULT_BODY_TOO_LARGE]    = {"body-too-large",          413},
    [FAULT_MEDIA_TYPE]        = {"unsupported-media-type",  415},
    [FAULT_HEADERS_TOO_LARGE] = {"headers-too-large",       431},
    [FAULT_BUSY]              = {"busy",                    503,  -32006},
};
// clang-format on

const FaultInfo *fault_info(Fault fault) {
    return &faults[fault];
}

static Fault fault_of(ShapedStatus status) {
    static const Fault by_status[] = {
        [SHAPED_UNREADABLE] = FAULT_UNREADABLE, [SHAPED_USAGE] = FAULT_USAGE,
        [SHAPED_LIMIT] = FAULT_LIMIT,           [SHAPED_NO_MEMORY] = FAULT_NO_MEMORY,
        [SHAPED_CANCELLED] = FAULT_CANCELLED,   [SHAPED_NOT_FOUND] = FAULT_NOT_FOUND,
    };
    return by_status[status];
}

bool problem_set(Problem *problem, Fault fault, const char *format, ...) {
    if (problem->fault)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->detail, sizeof problem->detail, format, arguments);
    va_end(arguments);
    problem->fault = fault;
    problem->place = (ShapedPlace){0};
    return false;
}

void problem_add(Problem *problem, const char *text) {
    size_t size = strlen(problem->detail);
    snprintf(problem->detail + size, sizeof problem->detail - size, "%s", text);
}

bool problem_no_memory(Problem *problem) {
    return problem_set(problem, FAULT_NO_MEMORY, "out of memory");
}

bool problem_check(Problem *problem, const Shaped *shaped, ShapedStatus status) {
    if (status != SHAPED_OK && !problem->fault) {
        problem_set(problem, fault_of(status), "%s", shaped_error(shaped));
        shaped_error_place(shaped, &problem->place);
    }
    return status == SHAPED_OK;
}

ShapedDiagnostic problem_diagnostic(const Problem *problem) {
    ShapedPlace place = problem->place;
    return (ShapedDiagnostic){
        SHAPED_ERROR,       fault_info(problem->fault)->code, view_of(problem->detail),
        .line = place.line, .column = place.column,           .begin = place.begin,
        .end = place.end};
}
