// Calls and returns.
#include "dialects/mlir/mlir.h"
#include "infer/pass.h"

const Function *require_function(Infer *cx, const Attr *symbol) {
    Str name = as_string(cx, symbol, "");
    const Function *function = graph_find_function(cx->graph, name);
    if (!function)
        invalid_op(cx, "calls `@{}`, which is not defined", name);
    return function;
}

static bool require_results_of(Infer *cx, const Function *function) {
    if (!function->result_types)
        return true;
    if (!require_result_count(cx, function->result_count))
        return false;
    for (int i = 0; i < function->result_count; i++) {
        const Type *returned = function->result_types[i];
        if (returned && !types_may_agree(cx, returned, written_type(cx, i)))
            return invalid_op(cx, "has a result of type {}, but `@{}` returns {}",
                              written_type(cx, i), function->name, returned);
    }
    return true;
}

void call_function(Infer *cx, const char *attribute) {
    const Function *function = require_function(cx, find_attr(cx, attribute));
    if (!function || !require_results_of(cx, function))
        return;
    if (!function->has_body) {
        never_safe(cx, "the function is defined elsewhere");
        count_unknown_macs(cx);
    } else if (require_like_operands(cx, function->body.inputs, "the function")) {
        set_infos(cx, 0, infer_call(cx, function, input_infos(cx, 0, input_count(cx))));
    }
}

static void infer_func_call(Infer *cx) {
    call_function(cx, "callee");
    const Value *last = values_at(cx->op->inputs, input_count(cx) - 1);
    const Dialect *dialect =
        last && last->op ? pass_analysis(cx)->rules[last->op->kind->id].dialect : NULL;
    if (dialect && dialect->refine_call)
        dialect->refine_call(cx);
}

static void infer_return(Infer *cx) {
    const Function *function = cx->function;
    if (!function || !function->result_types)
        return;
    if (input_count(cx) != function->result_count)
        invalid_op(cx, "returns {} values, but `@{}` has {} results", input_count(cx),
                   function->name, function->result_count);
    for (int i = 0; i < input_count(cx) && !cx->failed; i++) {
        const Type *promised = function->result_types[i];
        if (promised && !types_may_agree(cx, declared_input(cx, i), promised))
            invalid_op(cx, "returns `{}`, which is {}, but `@{}` has the result type {}",
                       input_name(cx, i), declared_input(cx, i), function->name, promised);
    }
}

static void infer_call_indirect(Infer *cx) {
    never_safe(cx, "the function is not known");
}

// clang-format off
const OpRule mlir_func_rules[] = {
    {"call",          .inputs = {0, MANY}, infer_func_call,     .flags = OP_ANY | OP_TOTAL},
    {"call_indirect", .inputs = {1, MANY}, infer_call_indirect, .flags = OP_ANY | OP_MULTIPLIES, .ties = TIES_FIXED},
    {"constant",      .inputs = {0, 0},    infer_as_written, .ties = TIES_FIXED},
    {"return",        .inputs = {0, MANY}, infer_return,        .flags = OP_ANY | OP_TOTAL},
    {NULL},
};
// clang-format on
