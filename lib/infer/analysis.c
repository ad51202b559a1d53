// What passes and writers do with a finished analysis.
#include "infer/state.h"

Analysis *pass_analysis(Infer *cx) {
    return cx->driver->analysis;
}

void pass_at_op(Infer *cx, const Op *op) {
    Driver *driver = cx->driver;
    KindRule kind = op ? driver->analysis->rules[op->kind->id] : (KindRule){0};
    const Scope *scope = op ? driver->analysis->ops[op->id].scope : NULL;
    cx->op = op;
    cx->rule = kind.rule;
    cx->opset = kind.opset;
    cx->failed = false;
    driver->position = (Position){scope, COND_TRUE, INT32_MAX};
    dims_set_facts(cx->dims, COND_TRUE);
}

bool pass_try_op(Infer *cx, const Op *op) {
    Trial trial = trial_begin(cx);
    infer_op(cx, op);
    bool has_assumed = pass_analysis(cx)->assumptions.count > trial.assumptions;
    trial_discard(cx, &trial);
    return has_assumed;
}

void pass_set_type(Infer *cx, const Value *value, const Type *type) {
    ValueResult *result = &cx->driver->analysis->values[value->id];
    if (!result->value)
        return;
    *result = (ValueResult){value, type, .scope = result->scope};
    cx->infos[value->id] = (ValueInfo){type, NULL, COND_TRUE};
}

void put_scope(Buffer *out, const Scope *scope) {
    if (scope->parent) {
        put_scope(out, scope->parent);
        put_char(out, '/');
    }
    if (scope->op) {
        put_str(out, op_label(scope->op));
        put_text(out, scope->name.size ? "/" : "");
    }
    put_str(out, scope->name);
}

size_t analysis_count(const Analysis *analysis, Severity severity) {
    size_t count = 0;
    array_each (diagnostic, &analysis->diagnostics) {
        count += diagnostic->severity == severity;
    }
    return count;
}
