// Structured control flow.
#include "dialects/mlir/mlir.h"

void infer_if(Infer *cx) {
    Cond taken = input_cond(cx, 0);
    if (op_region_count(cx->op) == 2)
        infer_branches(cx, (Cond[]){taken, cond_not(cx->dims, taken)});
    else
        invalid_op(cx, "has {} regions, but needs 2", op_region_count(cx->op));
}

// A region of several blocks has no one list of outputs.
static bool require_gives(Infer *cx, const Region *region, int count, const char *what) {
    return region->next_block || region->outputs.count == count ||
           invalid_op(cx, "needs {} values from {}, which gives {}", count, what,
                      region->outputs.count);
}

// The operands before the carried values.
enum { LOWER, UPPER, STEP, BOUND_COUNT };

static ValueInfos run_trip(Infer *cx, Loop *loop, ValueInfos carried) {
    (void)loop;
    const Region *body = cx->op->regions;
    ValueInfos arguments = {arena_raw_array(cx->arena, ValueInfo, carried.count + 1),
                            carried.count + 1};
    arguments.items[0] = (ValueInfo){declared_type(cx, body->inputs.items[0]), NULL, COND_TRUE};
    memcpy(arguments.items + 1, carried.items, carried.count * sizeof(ValueInfo));
    return infer_region(cx, body, arguments, DIM_UNKNOWN);
}

static void infer_for(Infer *cx) {
    int count = input_count(cx) - BOUND_COUNT;
    const Region *body = require_region(cx, 0);
    if (!body || !require_result_count(cx, count))
        return;
    if (body->inputs.count != count + 1) {
        invalid_op(cx, "carries {} values, so its body must take {}", count, count + 1);
        return;
    }
    if (!require_gives(cx, body, count, "its body"))
        return;
    Loop loop = {input_infos(cx, BOUND_COUNT, count), run_trip, DIM_UNKNOWN};
    set_infos(cx, 0, infer_loop(cx, &loop));
    safe_if(cx, cond_ge(cx->dims, input_int(cx, STEP), 1), "it may not end");
}

// The first region gives a condition and values, which go to the second or else are the results.
static ValueInfos run_while_trip(Infer *cx, Loop *loop, ValueInfos carried) {
    ValueInfos *passed = loop->state;
    ValueInfos given = infer_region(cx, cx->op->regions, carried, DIM_UNKNOWN);
    *passed = given.count ? (ValueInfos){given.items + 1, given.count - 1} : given;
    return infer_region(cx, cx->op->regions->next, *passed, DIM_UNKNOWN);
}

static void infer_while(Infer *cx) {
    never_safe(cx, "it may not end");
    const Region *test = cx->op->regions, *body = require_region(cx, 1);
    if (!body || !require_like_operands(cx, test->inputs, "its first region") ||
        !require_result_count(cx, body->inputs.count) ||
        !require_gives(cx, test, output_count(cx) + 1, "its first region") ||
        !require_gives(cx, body, input_count(cx), "its second region"))
        return;
    ValueInfos passed = {0};
    Loop loop = {input_infos(cx, 0, input_count(cx)), run_while_trip, DIM_UNKNOWN, &passed};
    infer_loop(cx, &loop);
    for (int i = 0; i < passed.count; i++)
        set_type(cx, i, type_after_loop(cx, &loop, passed.items[i].type));
}

// clang-format off
const OpRule mlir_scf_rules[] = {
    {"condition", .inputs = {1, MANY}, infer_as_written, .flags = OP_ANY | OP_TOTAL},
    {"for",       .inputs = {3, MANY}, infer_for,        .flags = OP_ANY},
    {"if",        .inputs = {1, 1},    infer_if},
    {"while",     .inputs = {0, MANY}, infer_while,      .flags = OP_ANY},
    {"yield",     .inputs = {0, MANY}, infer_as_written, .flags = OP_ANY | OP_TOTAL},
    {0},
};
// clang-format on
