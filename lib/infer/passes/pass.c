#include "infer/pass.h"

const void *pass_result(Infer *cx, const Pass *pass) {
    Analysis *analysis = pass_analysis(cx);
    array_each (finished, &analysis->finished_passes) {
        if (finished->pass == pass)
            return finished->result;
    }
    pass_at_op(cx, NULL);
    const void *result = pass->run(cx);
    pass_at_op(cx, NULL);
    array_push(cx->arena, &analysis->finished_passes, (PassResult){pass, result});
    return result;
}

const OpRule *pass_rule(const Analysis *analysis, const Op *op, const Dialect *dialect) {
    const KindRule *kind = &analysis->rules[op->kind->id];
    const OpRule *rule = kind->rule;
    if (!rule || kind->dialect != dialect || op->is_broken || op->inputs.count < rule->inputs.min ||
        op->inputs.count > rule->inputs.max)
        return NULL;
    for (int i = 0; i < rule->inputs.min; i++)
        if (!op->inputs.items[i])
            return NULL;
    return rule;
}

const Type *pass_declared_type(Infer *cx, const Value *value) {
    const Type *type = value ? value->written : NULL;
    if (value && !type)
        type = pass_analysis(cx)->values[value->id].type;
    return type ? type : cx->types->unknown;
}

bool *refused_ops(Infer *cx) {
    bool *is_refused = arena_array(cx->arena, bool, cx->graph->op_count);
    array_each (diagnostic, &pass_analysis(cx)->diagnostics) {
        if (diagnostic->op && diagnostic->severity == SEVERITY_ERROR)
            is_refused[diagnostic->op->id] = true;
    }
    return is_refused;
}

Str message_str(const Infer *cx, Message message) {
    Buffer out = {cx->arena};
    put_message(&out, cx, message);
    return buffer_str(&out);
}

Str op_mention(const Infer *cx, const Op *op) {
    Str label = op_label(op), kind = op->kind->name;
    size_t line = op->span.line;
    if (str_equal(label, kind))
        return line ? format_text(cx, "{} (line {})", kind, line) : kind;
    return line ? format_text(cx, "`{}` ({}, line {})", label, kind, line)
                : format_text(cx, "`{}` ({})", label, kind);
}

void report_invalid_type(Infer *cx, const ValueSite *site, Str problem) {
    Analysis *analysis = pass_analysis(cx);
    size_t count = analysis->diagnostics.count;
    pass_at_op(cx, site->owner);
    if (site->owner) {
        invalid_op(cx, "gives `{}` an invalid type: it {}", site->value->name, problem);
        return;
    }
    invalid_op(cx, "`{}` has an invalid type: it {}", site->value->name, problem);
    if (analysis->diagnostics.count > count)
        analysis->diagnostics.items[count].span = site->value->span;
}
