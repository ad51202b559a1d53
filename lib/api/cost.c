// Cost and memory budgets, and comparing a graph with a lock file.
#include "report/cost.h"
#include "analyses/size_set.h"
#include "api/session.h"
#include "report/lock.h"

static const Cost *needed_cost(Shaped *shaped) {
    const Cost *cost = cost_of(shaped->analysis);
    if (!cost)
        give_up(&shaped->budget, SHAPED_USAGE, "the module has no entry function");
    return cost;
}

typedef struct CostRequest {
    ShapedFit *fit;
    bool for_people;
    ShapedBytes *out;
} CostRequest;

static void write_cost(Shaped *shaped, void *argument) {
    const CostRequest *request = argument;
    const Cost *cost = needed_cost(shaped);
    ShapedFit *asked = request->fit;
    Fit fit;
    if (asked) {
        if (!asked->symbol || asked->budget < 0)
            give_up(&shaped->budget, SHAPED_USAGE,
                    "a fit needs a budget and a symbol to solve for");
        fit = largest_fit(cost, asked->budget, str_of(asked->symbol));
        asked->size = fit.size;
    }
    Buffer out = {&shaped->arena};
    (request->for_people ? write_cost_text : write_cost_json)(&out, cost, asked ? &fit : NULL);
    *request->out = bytes_of(buffer_str(&out));
}

ShapedStatus shaped_write_cost(Shaped *shaped, ShapedFit *fit, bool for_people, ShapedBytes *out) {
    return session_run(shaped, NEEDS_ANALYSIS, write_cost, &(CostRequest){fit, for_people, out});
}

static void check_peak(Shaped *shaped, void *limit) {
    Diagnostic diagnostic;
    if (*(int64_t *)limit < 0)
        give_up(&shaped->budget, SHAPED_USAGE, "a limit on the peak cannot be negative");
    if (find_peak_over(needed_cost(shaped), *(int64_t *)limit, &diagnostic)) {
        diagnostic.severity = SEVERITY_ERROR;
        array_push(&shaped->arena, &shaped->analysis->diagnostics, diagnostic);
    }
}

ShapedStatus shaped_check_peak(Shaped *shaped, int64_t limit) {
    return session_run(shaped, NEEDS_ANALYSIS, check_peak, &limit);
}

static Str lock_text(Shaped *shaped) {
    Buffer out = {&shaped->arena};
    write_lock(&out, needed_cost(shaped));
    return buffer_str(&out);
}

static void give_lock(Shaped *shaped, void *out) {
    *(ShapedBytes *)out = bytes_of(lock_text(shaped));
}

ShapedStatus shaped_write_lock(Shaped *shaped, ShapedBytes *out) {
    return session_run(shaped, NEEDS_ANALYSIS, give_lock, out);
}

bool shaped_is_lock(ShapedBytes text) {
    return is_interface_text((Str){text.data, text.size});
}

typedef struct DiffRequest {
    ShapedBytes old;
    ShapedSeverity if_unproved;
    ShapedDiff *out;
} DiffRequest;

// The new graph goes through a lock file too, so a model and its lock file compare alike.
static void compare_with_lock(Shaped *shaped, void *argument) {
    const DiffRequest *request = argument;
    Analysis *analysis = shaped->analysis;
    Interface new = read_interface(&shaped->arena, lock_text(shaped));
    Interface old = read_interface(&shaped->arena, (Str){request->old.data, request->old.size});
    if (!old.is_ok)
        give_up(&shaped->budget, SHAPED_USAGE, "the old graph has errors, and so has no callers");
    Diff diff = compare_interfaces(analysis->cx, &old, &new);
    array_each (change, &diff.changes) {
        if (request->if_unproved != SHAPED_ERROR && strcmp(change->code, "unproved-change") == 0)
            change->severity =
                request->if_unproved == SHAPED_NOTE ? SEVERITY_NOTE : SEVERITY_WARNING;
        array_push(&shaped->arena, &analysis->diagnostics, *change);
    }
    Buffer out = {&shaped->arena};
    write_diff(&out, analysis, &diff);
    *request->out = (ShapedDiff){diff.verdict, bytes_of(buffer_str(&out))};
}

ShapedStatus shaped_diff(Shaped *shaped, ShapedBytes old, ShapedSeverity if_unproved,
                         ShapedDiff *out) {
    return session_run(shaped, NEEDS_ANALYSIS, compare_with_lock,
                       &(DiffRequest){old, if_unproved, out});
}
