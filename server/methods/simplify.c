// The method that writes a smaller graph in the same format.
#include "methods/methods.h"

#include <stdio.h>

bool method_simplify(Call *call) {
    ShapedSimplified result;
    if (!call_analyze(call))
        return false;
    ShapedStatus status = shaped_simplify(call->shaped, &result);
    if (status == SHAPED_USAGE && call->has_errors)
        return call_fail(call, FAULT_GRAPH_ERRORS, "%s", shaped_error(call->shaped));
    if (!call_check(call, call->shaped, status) || !call_reply_model(call, result.pieces))
        return false;
    if (call->for_people)
        fprintf(stderr, "%.*s", (int)result.op_counts.size, result.op_counts.data);
    return true;
}
