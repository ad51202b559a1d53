// Structured control flow.
#include "dialects/mlir/mlir.h"

static void infer_if(Infer *cx) {
    Cond taken = input_cond(cx, 0);
    if (op_region_count(cx->op) == 2)
        infer_branches(cx, (Cond[]){taken, cond_not(cx->dims, taken)});
    else
        invalid_op(cx, "has {} regions, but needs 2", op_region_count(cx->op));
}

// The operands before the carried values.
enum { LOWER, UPPER, STEP, BOUND_COUNT };

static Infos run_trip(Infer *cx, Loop *loop, Infos carried) {
    (void)loop;
    const Region *body = cx->op->regions;
    Infos arguments = {arena_raw_array(cx->arena, Info, carried.count + 1), carried.count + 1};
    arguments.items[0] = (Info){declared_type(cx, body->inputs.items[0]), NULL, COND_TRUE};
    memcpy(arguments.items + 1, carried.items, carried.count * sizeof(Info));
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
    Loop loop = {input_infos(cx, BOUND_COUNT, count), run_trip, DIM_UNKNOWN};
    set_infos(cx, 0, infer_loop(cx, &loop));
    safe_if(cx, cond_ge(cx->dims, input_int(cx, STEP), 1), "it may not end");
}

// clang-format off
const OpRule mlir_scf_rules[] = {
    {"for",   .inputs = {3, MANY}, infer_for,        .flags = OP_ANY},
    {"if",    .inputs = {1, 1},    infer_if},
    {"yield", .inputs = {0, MANY}, infer_as_written, .flags = OP_ANY | OP_TOTAL},
    {0},
};
// clang-format on
