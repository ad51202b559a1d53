// If and Loop, and the ops with which onnx-mlir's text ends a region or leaves an operand out.
#include "infer/control.h"
#include "dialects/onnx/onnx.h"
#include "infer/control/induction.h"

static bool require_condition(Infer *cx, int input) {
    return !has_input(cx, input) ||
           (require_dtype_class(cx, input, CLASS_BOOL) && require_one_element(cx, input));
}

static void infer_if(Infer *cx) {
    if (lacks_passed_region(cx))
        return;
    if (op_region_count(cx->op) != 2) {
        invalid_op(cx, "needs two branches, but has {}", op_region_count(cx->op));
        return;
    }
    if (!require_condition(cx, 0))
        return;
    Cond condition = input_cond(cx, 0);
    infer_branches(cx, (Cond[]){condition, cond_not(cx->dims, condition)});
}

// Loop(limit, condition, carried...) has the body (trip, condition, carried...), which gives
// (condition, carried..., scanned...). Its results are the carried and the stacked scanned values.

enum { LOOP_LIMIT, LOOP_CONDITION, LOOP_CARRIED };

typedef struct OnnxLoop {
    Cond condition;     // the operand
    ValueInfos outputs; // of the body
} OnnxLoop;

// `trips if starts else 0`, written `max(trips, 0)` where that is equal, as for `while i < n`.
static Dim none_unless(DimTable *dims, Cond starts, Dim trips) {
    Dim clamped = dim_max(dims, simplify_supposing(dims, starts, trips), 0);
    return choose_size(dims, starts, clamped, 0);
}

// ONNX Runtime heeds the body's condition even where the op has no condition operand.
static Dim count_trips(Infer *cx, const Loop *loop, Cond goes_on) {
    DimTable *dims = cx->dims;
    const OnnxLoop *state = loop->state;
    Stop stop = find_stop(cx, loop, goes_on);
    Dim limit = loop->most_trips, trips;
    // Exporters write a `while` loop with INT64_MAX as its limit. A run that completes must then
    // have ended by the condition.
    if (limit == INT64_MAX)
        trips = stop.happens == COND_FALSE ? DIM_UNKNOWN : stop.trips;
    else
        trips = dim_choice(dims, stop.happens, dim_min(dims, stop.trips, limit), limit);
    if (limit == INT64_MAX || !dim_is_known(limit))
        safe_if(cx, cond_or(dims, cond_not(dims, state->condition), stop.happens),
                "the loop may not end");
    return none_unless(dims, state->condition, trips);
}

// The body's first two arguments are scalars, unless it declares them as lists of one.
static ValueInfo body_scalar(Infer *cx, int index, DType dtype, Dim value) {
    const Type *written = cx->op->regions->inputs.items[index]->written;
    Shape shape = written && written->shape.rank == 1 ? SHAPE(1) : SCALAR_SHAPE;
    return info_of_fill(cx, type_tensor(cx->types, dtype, shape), value);
}

static ValueInfos infer_trip(Infer *cx, Loop *loop, ValueInfos carried) {
    OnnxLoop *state = loop->state;
    bool is_bounded = loop->most_trips != 0 && loop->most_trips != INT64_MAX;
    loop->trip_symbol =
        loop->is_unrolling
            ? loop->trip_number
            : data_size(cx, 0, is_bounded ? dim_sub(cx->dims, loop->most_trips, 1) : DIM_UNKNOWN);

    ValueInfos arguments = {arena_raw_array(cx->arena, ValueInfo, carried.count + 2),
                            carried.count + 2};
    arguments.items[0] = body_scalar(cx, 0, DTYPE_I64, loop->trip_symbol);
    arguments.items[1] = body_scalar(cx, 1, DTYPE_I1, COND_TRUE);
    for (int i = 0; i < carried.count; i++)
        arguments.items[2 + i] = carried.items[i];
    state->outputs = infer_region(cx, cx->op->regions, arguments, loop->starts);

    const ValueInfo *condition = &state->outputs.items[0];
    bool is_condition = condition->type->dtype == DTYPE_I1 && condition->type->size == 1;
    if (!is_condition)
        not_checked(cx);
    loop->goes_on = is_condition ? info_fill(cx, relied_on(cx, condition)) : DIM_UNKNOWN;
    return (ValueInfos){state->outputs.items + 1, carried.count};
}

// The items are the body's output `1 + output`, which has the type `inside` there.
static void set_scanned(Infer *cx, const Loop *loop, int output, const Type *inside, Dim trips) {
    const Type *every = type_after_loop(cx, loop, inside), *item = every;
    if (!every->is_complete) {
        may_trap(cx, "a scanned value may change its shape between trips");
        item = type_on_first_trip(cx, loop, inside); // it is the same on all trips of a valid run
    }
    const Value *declared = cx->op->regions->outputs.items[1 + output];
    Shape written = declared && declared->written ? declared->written->shape : shape_unknown();
    Shape shape = shape_new(cx, item->shape.rank < 0 ? RANK_UNKNOWN : item->shape.rank + 1);
    for (int i = 0; i < item->shape.rank; i++) {
        // With no trip to measure, ONNX Runtime gives 0 for each size that is not fixed.
        Dim size = item->shape.dims[i];
        bool is_fixed =
            dim_is_int(size) && (size == every->shape.dims[i] || size == shape_dim(written, i));
        shape.dims[1 + i] =
            is_fixed ? size : dim_choice(cx->dims, cond_ge(cx->dims, trips, 1), size, 0);
    }
    if (shape.rank > 0)
        shape.dims[0] = trips;
    set_tensor(cx, output, item->dtype, shape);
}

static bool require_loop_form(Infer *cx, int carried) {
    const Region *body = cx->op->regions;
    if (op_region_count(cx->op) != 1)
        return invalid_op(cx, "needs one body, but has {}", op_region_count(cx->op));
    if (body->inputs.count != carried + 2)
        return invalid_op(cx, "carries {} values, so its body needs {} inputs, but has {}", carried,
                          carried + 2, body->inputs.count);
    if (body->outputs.count <= carried || body->outputs.count <= output_count(cx))
        return invalid_op(cx, "carries {} values and has {} results, but its body has {} outputs",
                          carried, output_count(cx), body->outputs.count);
    return require_one_element(cx, LOOP_LIMIT) && require_condition(cx, LOOP_CONDITION);
}

static void infer_onnx_loop(Infer *cx) {
    DimTable *dims = cx->dims;
    int carried = input_count(cx) > LOOP_CARRIED ? input_count(cx) - LOOP_CARRIED : 0;
    if (lacks_passed_region(cx) || !require_loop_form(cx, carried))
        return;
    Dim most_trips =
        has_input(cx, LOOP_LIMIT) ? dim_max(dims, input_int(cx, LOOP_LIMIT), 0) : INT64_MAX;
    OnnxLoop state = {has_input(cx, LOOP_CONDITION) ? input_cond(cx, LOOP_CONDITION) : COND_TRUE};
    Loop loop = {input_infos(cx, LOOP_CARRIED, carried),
                 infer_trip,
                 DIM_UNKNOWN,
                 &state,
                 .count_trips = count_trips,
                 .most_trips = most_trips,
                 .starts = cond_and(dims, state.condition, cond_ge(dims, most_trips, 1))};
    ValueInfos results = infer_loop(cx, &loop), outputs = state.outputs;
    refine_by_unrolling(cx, &loop, results);
    set_infos(cx, 0, results);

    Dim trips = loop.trip_count, limit = most_trips == INT64_MAX ? DIM_UNKNOWN : most_trips;
    if (!dim_is_known(trips) && output_count(cx) > carried)
        trips = data_size(cx, loop.starts == COND_TRUE ? 1 : 0, limit);
    for (int i = carried; i < output_count(cx); i++)
        set_scanned(cx, &loop, i, outputs.items[1 + i].type, trips);
}

static void infer_nothing(Infer *cx) {
    set_type(cx, 0, written_type(cx, 0));
}

// clang-format off
const OpRule onnx_control_rules[] = {
    {"If",         1, {1, 1},    infer_if,        .flags = OP_ANY_RANK | OP_BRANCHES},
    {"Loop",       1, {0, MANY}, infer_onnx_loop, .flags = OP_ANY},
    // onnx-mlir's own operators.
    {"EntryPoint", 1, {0, 0},    infer_nothing},
    {"NoValue",    1, {0, 0},    infer_nothing},
    {"Return",     1, {0, MANY}, infer_nothing,   .flags = OP_TOTAL | OP_ANY_KIND},
    {"Yield",      1, {0, MANY}, infer_nothing,   .flags = OP_TOTAL | OP_ANY_KIND},
    {NULL},
};
// clang-format on
