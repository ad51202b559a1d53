// The methods that give a graph's cost, write its lock file, and compare it with an older one.
#include "base/byte_size.h"
#include "methods/methods.h"

const ShapedOptionInfo cost_parameters[] = {
    {"fit", "BYTES", "find the largest size whose weights and peak fit, such as in 8G"},
    {"solve", "SYMBOL", "the size that --fit finds; fix the others with --bind"},
    {0},
};

const ShapedOptionInfo diff_parameters[] = {
    {"old", "JSON", "the old graph's lock file or saved answer"},
    {"allow-open", NULL, "only warn of what is not proved"},
    {0},
};

static bool analyze_with_cost(Call *call) {
    return call_add_argument(call, "with", "cost") &&
           (!call->options.failed || problem_no_memory(&call->problem)) && call_analyze(call);
}

bool method_cost(Call *call) {
    const char *budget = call_parameter(call, "fit");
    ShapedFit fit = {.symbol = call_parameter(call, "solve")};
    ShapedBytes out;
    if (!budget != !fit.symbol)
        return call_fail(call, FAULT_USAGE, "`fit` and `solve` go together");
    if ((budget && !read_byte_size("fit", budget, &fit.budget, &call->problem)) ||
        !analyze_with_cost(call) ||
        !call_check(call, call->shaped,
                    shaped_write_cost(call->shaped, budget ? &fit : NULL, call->for_people, &out)))
        return false;
    call->has_errors |= fit.size < 0;
    return call_reply(call, call->for_people ? MEDIA_TEXT : MEDIA_JSON, out);
}

bool method_lock(Call *call) {
    ShapedBytes out;
    return analyze_with_cost(call) &&
           call_check(call, call->shaped, shaped_write_lock(call->shaped, &out)) &&
           call_reply(call, MEDIA_JSON, out);
}

bool method_diff(Call *call) {
    const char *old = call_require(call, "old"), *allows_open = call_parameter(call, "allow-open");
    ShapedSeverity if_unproved =
        allows_open && strcmp(allows_open, "false") != 0 && strcmp(allows_open, "0") != 0
            ? SHAPED_WARNING
            : SHAPED_ERROR;
    ShapedDiff diff;
    return old && analyze_with_cost(call) &&
           call_check(call, call->shaped,
                      shaped_diff(call->shaped, view_of(old), if_unproved, &diff)) &&
           call_reply(call, MEDIA_JSON, diff.json);
}
