#include "shape_program/lower.h"

#include "dim/node.h"

static void remember(Lowering *lowering, Map *map, Str key, int step) {
    *map_slot_copying(lowering->arena, map, key) = arena_copy(lowering->arena, &step, sizeof step);
}

int lower_step(Lowering *lowering, ProgramStep step) {
    if (step.a == NO_STEP || step.b == NO_STEP || step.condition == NO_STEP)
        return NO_STEP;
    const int *found = map_get(&lowering->indices, KEY_OF(step));
    if (found)
        return *found;
    budget_spend(lowering->arena->budget, 1);
    int index = (int)lowering->steps.count;
    array_push(lowering->arena, &lowering->steps, step);
    remember(lowering, &lowering->indices, KEY_OF(step), index);
    return index;
}

// `b` if `a` is `number`, else `a`.
static int unless_equal(Lowering *lowering, int a, int64_t number, int b) {
    int is_equal = lower_binary(lowering, STEP_EQ, a, lower_constant(lowering, number));
    return lower_step(lowering, (ProgramStep){STEP_SELECT, b, a, is_equal});
}

// Terms that add come first, so that `a - b` is one step.
static int lower_sum(Lowering *lowering, DimView sum) {
    int total = 0;
    bool is_empty = true;
    for (int subtracts = 0; subtracts <= 1; subtracts++) {
        for (int i = 1; i <= sum.count; i += 2) {
            bool is_constant = i == sum.count;
            int64_t factor = sum.operands[is_constant ? 0 : i];
            if (factor == 0 || (factor < 0 && factor != INT64_MIN) != subtracts)
                continue;
            factor = subtracts ? -factor : factor;
            int term = is_constant ? lower_constant(lowering, factor)
                                   : lower_dim(lowering, sum.operands[i + 1]);
            if (!is_constant && factor != 1)
                term = lower_binary(lowering, STEP_MUL, term, lower_constant(lowering, factor));
            if (subtracts)
                total = lower_binary(lowering, STEP_SUB,
                                     is_empty ? lower_constant(lowering, 0) : total, term);
            else
                total = is_empty ? term : lower_binary(lowering, STEP_ADD, total, term);
            is_empty = false;
        }
    }
    return total;
}

// Both sides of a choice are computed, and the one not chosen may divide by 0.
static int lower_division(Lowering *lowering, Dim dividend, Dim divisor) {
    int a = lower_dim(lowering, dividend), b = lower_dim(lowering, divisor);
    if (!dim_is_int(divisor))
        b = unless_equal(lowering, b, 0, lower_constant(lowering, 1));
    return lower_binary(lowering, STEP_FLOOR_DIV, a, b);
}

static int lower_node(Lowering *lowering, DimView view) {
    static const Opcode folds[] = {
        [DIM_MIN] = STEP_MIN, [DIM_MAX] = STEP_MAX, [DIM_PRODUCT] = STEP_MUL, [COND_EQ] = STEP_EQ,
        [COND_NE] = STEP_NE,  [COND_LE] = STEP_LE,  [COND_AND] = STEP_AND,    [COND_OR] = STEP_OR};
    if (view.kind == DIM_SYMBOL || view.kind == DIM_FRACTION)
        return NO_STEP; // a symbol that has a step does not get here
    if (view.kind == DIM_SUM)
        return lower_sum(lowering, view);
    if (view.kind == DIM_FLOOR_DIV)
        return lower_division(lowering, view.operands[0], view.operands[1]);
    int a = lower_dim(lowering, view.operands[0]), b = lower_dim(lowering, view.operands[1]);
    if (view.kind == DIM_BCAST)
        return unless_equal(lowering, a, 1, b);
    if (view.kind == DIM_CHOICE)
        return lower_step(lowering,
                          (ProgramStep){STEP_SELECT, b, lower_dim(lowering, view.operands[2]), a});
    if (view.kind == COND_GE)
        return lower_binary(lowering, STEP_LE, b, a);
    int result = lower_binary(lowering, folds[view.kind], a, b);
    for (int i = 2; i < view.count; i++)
        result =
            lower_binary(lowering, folds[view.kind], result, lower_dim(lowering, view.operands[i]));
    return result;
}

int lower_dim(Lowering *lowering, Dim dim) {
    if (dim_is_int(dim))
        return lower_constant(lowering, dim);
    if (!dim_is_known(dim))
        return NO_STEP;
    const int *found = map_get(&lowering->lowered, KEY_OF(dim));
    if (found)
        return *found;
    int step = lowering->is_at_hand && lowering->is_at_hand(lowering->argument, dim)
                   ? lower_step(lowering, (ProgramStep){STEP_VALUE, .number = dim})
                   : lower_node(lowering, dim_view(lowering->dims, dim));
    remember(lowering, &lowering->lowered, KEY_OF(dim), step);
    return step;
}

void lower_as(Lowering *lowering, Dim dim, int step) {
    if (!map_get(&lowering->lowered, KEY_OF(dim)))
        remember(lowering, &lowering->lowered, KEY_OF(dim), step);
}
