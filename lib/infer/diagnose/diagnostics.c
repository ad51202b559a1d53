// The driver's half of rules/message.h: keeps diagnostics, drops repeats, and decides whether a
// fault is the whole graph's or only one branch's.
#include "infer/state.h"

enum { MOST_DIAGNOSTICS = 10000 };

// Whether the fault is in what MLIR wrote, which is invalid wherever it stands.
static bool is_invalid_as_written(const Infer *cx, const char *code) {
    if (!current_dialect(cx) || !current_dialect(cx)->written_types_bind ||
        strcmp(code, "index-out-of-range") == 0)
        return false;
    for (int i = 0; i < input_count(cx) && strcmp(code, "shape-mismatch") == 0; i++) {
        const Value *value = cx->op->inputs.items[i];
        // A scalar's type is static, but it may hold a size or an offset.
        if (value &&
            !(value->written && value->written->is_static && value->written->kind != TYPE_SCALAR))
            return false;
    }
    return true;
}

static bool is_about_element_types(const char *code) {
    return strcmp(code, "type-mismatch") == 0 || strcmp(code, "forbidden-type") == 0;
}

// An op that cannot run, in a branch that a run may avoid, only rules out that branch.
static bool only_ends_branch(Infer *cx, const char *code) {
    Position *position = &cx->driver->position;
    bool is_avoidable =
        dim_is_known(position->guard) ? position->guard != COND_TRUE : position->is_in_branch;
    // Element types do not depend on the run, and runtimes check them on loading.
    if (position->guard != COND_FALSE && is_about_element_types(code))
        return false;
    if (!is_avoidable || is_invalid_as_written(cx, code))
        return false;
    position->is_dead_end = true;
    record_condition(cx, &cx->driver->analysis->requirements, COND_FALSE);
    return true;
}

static bool is_same_fault(const char *a, const char *b) {
    return strcmp(a, b) == 0 || (is_about_element_types(a) && is_about_element_types(b));
}

// A function that is analysed for several callers would repeat itself, and a rule may find again
// what the op's schema has forbidden.
static bool is_repeat(const Analysis *analysis, const Diagnostic *diagnostic) {
    enum { LOOKED_AT = 256 };
    size_t count = analysis->diagnostics.count;
    for (size_t i = count > LOOKED_AT ? count - LOOKED_AT : 0; i < count; i++) {
        const Diagnostic *earlier = &analysis->diagnostics.items[i];
        if (earlier->op == diagnostic->op && earlier->severity == diagnostic->severity &&
            ((diagnostic->op && diagnostic->severity == SEVERITY_ERROR &&
              is_same_fault(earlier->code, diagnostic->code)) ||
             str_equal(earlier->message, diagnostic->message)))
            return true;
    }
    return false;
}

bool report(Infer *cx, Severity severity, const char *code, Message message) {
    Driver *driver = cx->driver;
    Analysis *analysis = driver->analysis;
    driver->was_reported = false;
    if (severity == SEVERITY_ERROR && cx->op) {
        if (cx->failed)
            return false;
        cx->failed = true;
        never_safe(cx, "it has an error");
        if (follows_from_an_error(cx) && strcmp(code, "shape-mismatch") == 0)
            return false;
        if (only_ends_branch(cx, code)) {
            if (driver->position.guard == COND_FALSE)
                return false;
            severity = SEVERITY_WARNING;
        }
    }
    if (analysis->diagnostics.count >= (severity == SEVERITY_ERROR ? 2 : 1) * MOST_DIAGNOSTICS)
        return false;

    Buffer text = {cx->arena};
    if (cx->op)
        put_message(&text, cx, MESSAGE("`{}` ({}) ", op_label(cx->op), cx->op->kind->name));
    put_message(&text, cx, message);
    Diagnostic diagnostic = {severity, code, cx->op, cx->op ? cx->op->span : (Span){0},
                             buffer_str(&text)};
    driver->was_reported = !is_repeat(analysis, &diagnostic);
    if (driver->was_reported)
        array_push(cx->arena, &analysis->diagnostics, diagnostic);
    return false;
}

void report_detail(Infer *cx, Message message) {
    Analysis *analysis = cx->driver->analysis;
    if (!cx->driver->was_reported)
        return;
    Diagnostic *last = &analysis->diagnostics.items[analysis->diagnostics.count - 1];
    Buffer detail = {cx->arena};
    put_str(&detail, last->detail);
    put_message(&detail, cx, message);
    put_char(&detail, '\n');
    last->detail = buffer_str(&detail);
}
