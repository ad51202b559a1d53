// Structured control flow.
#include "dialects/scf/scf.h"

static void infer_for(Infer *cx) {
    Induction induction = {input_int(cx, 0), input_int(cx, 1), input_int(cx, 2)};
    if (find_attr(cx, "unsignedCmp") &&
        cond_ge(cx->dims, dim_min(cx->dims, induction.lower, induction.upper), 0) != COND_TRUE)
        induction.lower = induction.upper = DIM_UNKNOWN;
    infer_sequential_loop(cx, &induction, 1, 3);
}

// The results are the shared operands, into which each trip inserts its part.
static void infer_forall(Infer *cx) {
    int next = 0;
    Shape lower = fill_placeholders(cx, attr_ints(cx, "staticLowerBound"), &next);
    Shape upper = fill_placeholders(cx, attr_ints(cx, "staticUpperBound"), &next);
    Shape steps = fill_placeholders(cx, attr_ints(cx, "staticStep"), &next);
    if (upper.rank < 0 || lower.rank != upper.rank || steps.rank != upper.rank) {
        invalid_op(cx, "needs a lower bound, an upper bound and a step for each loop");
        return;
    }
    if (!require_all_taken(cx, next + output_count(cx)))
        return;
    Induction *inductions = arena_raw_array(cx->arena, Induction, upper.rank);
    for (int i = 0; i < upper.rank; i++)
        inductions[i] = (Induction){lower.dims[i], upper.dims[i], steps.dims[i]};
    infer_parallel_loop(cx, inductions, upper.rank, next);
    for (int i = 0; i < output_count(cx); i++)
        set_type(cx, i, input_type(cx, next + i));
}

// The operands are the lower bounds, the upper ones, the steps, and each reduction's start.
static void infer_parallel(Infer *cx) {
    int count = (input_count(cx) - output_count(cx)) / 3;
    if (count < 0 || !require_all_taken(cx, 3 * count + output_count(cx)))
        return;
    Induction *inductions = arena_raw_array(cx->arena, Induction, count);
    for (int i = 0; i < count; i++)
        inductions[i] =
            (Induction){input_int(cx, i), input_int(cx, count + i), input_int(cx, 2 * count + i)};
    infer_parallel_loop(cx, inductions, count, input_count(cx));
}

// The first region is the default, and the others are the cases.
static void infer_index_switch(Infer *cx) {
    DimList cases = attr_ints(cx, "cases");
    if (cases.count < 0 || op_region_count(cx->op) != cases.count + 1) {
        invalid_op(cx, "needs a default region, and one for each of its `cases`");
        return;
    }
    Cond *taken = arena_raw_array(cx->arena, Cond, cases.count + 1);
    taken[0] = COND_TRUE;
    for (int i = 0; i < cases.count; i++) {
        taken[i + 1] = cond_eq(cx->dims, input_int(cx, 0), cases.at[i]);
        taken[0] = cond_and(cx->dims, taken[0], cond_not(cx->dims, taken[i + 1]));
    }
    infer_branches(cx, taken);
}

// clang-format off
static const OpRule rules[] = {
    {"condition",      .inputs = {1, MANY}, infer_as_written,   .flags = OP_ANY | OP_TOTAL, .ties = TIES_NONE},
    {"execute_region", .inputs = {0, 0},    infer_inlined},
    {"for",            .inputs = {3, MANY}, infer_for,          .flags = OP_ANY, .ties = TIES_ALIGNED},
    {"forall",         .inputs = {0, MANY}, infer_forall,       .flags = OP_ANY},
    {"forall.in_parallel", .inputs = {0, 0}, infer_as_written},
    {"if",             .inputs = {1, 1},    infer_if, .ties = TIES_ALIGNED},
    {"index_switch",   .inputs = {1, 1},    infer_index_switch},
    {"parallel",       .inputs = {0, MANY}, infer_parallel,     .flags = OP_ANY},
    {"reduce",         .inputs = {0, MANY}, infer_as_written,   .flags = OP_ANY | OP_TOTAL},
    {"reduce.return",  .inputs = {1, 1},    infer_as_written,   .flags = OP_ANY | OP_TOTAL},
    {"while",          .inputs = {0, MANY}, infer_while,        .flags = OP_ANY, .ties = TIES_ALIGNED},
    {"yield",          .inputs = {0, MANY}, infer_as_written,   .flags = OP_ANY | OP_TOTAL, .ties = TIES_NONE},
    {0},
};
// clang-format on

const Dialect scf_dialect = {.tables = (const OpTable[]){{"scf", rules}, {0}},
                             .written_types_bind = true};
