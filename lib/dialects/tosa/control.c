// TOSA's branches, loops and variables.
#include "dialects/tosa/tosa.h"

// The operands after the condition are the arguments of both regions, if those take any.
static void infer_cond_if(Infer *cx) {
    const Region *second = require_region(cx, 1);
    if (!second)
        return;
    if (input_count(cx) == 1) {
        infer_if(cx);
        return;
    }
    Cond taken = input_cond(cx, 0);
    ValueInfos arguments = input_infos(cx, 1, input_count(cx) - 1);
    ValueInfos if_true = infer_region(cx, cx->op->regions, arguments, taken);
    ValueInfos if_false = infer_region(cx, second, arguments, cond_not(cx->dims, taken));
    trace_alternatives(cx);
    // With a condition on sizes, a choice could name a size that exists in one region alone.
    for (int i = 0; i < if_true.count && i < if_false.count; i++)
        set_info(cx, i,
                 info_join(cx, dim_is_int(taken) ? taken : DIM_UNKNOWN, if_true.items[i],
                           if_false.items[i]));
}

static ValueInfos run_trip(Infer *cx, __attribute__((unused)) Loop *loop, ValueInfos carried) {
    infer_region(cx, cx->op->regions, carried, DIM_UNKNOWN);
    return infer_region(cx, cx->op->regions->next, carried, DIM_UNKNOWN);
}

static void infer_while_loop(Infer *cx) {
    has_effect(cx, "it may not end");
    const Region *body = require_region(cx, 1);
    if (!body || !require_result_count(cx, input_count(cx)) ||
        !require_gives(cx, body, input_count(cx), "its body"))
        return;
    Loop loop = {input_infos(cx, 0, input_count(cx)), run_trip, DIM_UNKNOWN};
    set_infos(cx, 0, infer_loop(cx, &loop));
}

static void infer_custom(Infer *cx) {
    may_trap(cx, "what it does is not known");
}

#define VARIABLE(name)                                                                             \
    { name, .inputs = {0, 1}, infer_effect, .flags = OP_ANY, .data = "it uses a variable" }

// clang-format off
const OpRule tosa_control_rules[] = {
    {"cond_if",    .inputs = {1, MANY}, infer_cond_if,    .flags = OP_ANY},
    {"custom",     .inputs = {0, MANY}, infer_custom,     .flags = OP_ANY | OP_MULTIPLIES},
    {"while_loop", .inputs = {0, MANY}, infer_while_loop, .flags = OP_ANY},
    {"yield",      .inputs = {0, MANY}, infer_as_written, .flags = OP_ANY | OP_TOTAL},
    VARIABLE("variable"),       VARIABLE("variable.read"), VARIABLE("variable.write"),
    VARIABLE("variable_read"),  VARIABLE("variable_write"),
    {0},
};
// clang-format on
