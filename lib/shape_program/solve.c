// Gaussian elimination, on the symbols that occur linearly.
#include "shape_program/solve.h"

#include "dim/node.h"
#include "rules/contents.h"

typedef struct Solver {
    Arena *arena;
    Solution *solution;
    Array(int) compound; // solved symbols whose values may still name unsolved ones
} Solver;

static void add_given(Solver *solver, int input, int axis, Dim declared) {
    Solution *solution = solver->solution;
    if (!dim_is_known(declared))
        return;
    Dim symbol = dim_fresh_symbol(solution->dims, str_of("given"), ORIGIN_HIDDEN,
                                  axis < 0 ? INT64_MIN : 0, DIM_UNKNOWN);
    array_push(solver->arena, &solution->givens, (Given){input, axis, declared, symbol});
}

// The index of an unsolved symbol of the graph, or -1 for any other expression.
static int unsolved_index(const Solution *solution, Dim dim) {
    if (!dim_has_kind(solution->dims, dim, DIM_SYMBOL))
        return -1;
    int index = (int)dim_view(solution->dims, dim).operands[0];
    return index < solution->first_given && !dim_is_known(solution->values[index]) ? index : -1;
}

// The same for the subject of a term, which is the symbol divided by `*scale`: under the assumption
// `height % 32 == 0`, every size is written in terms of `height//32`.
static int unsolved_in_term(const Solution *solution, Dim subject, Dim *scale) {
    DimTable *dims = solution->dims;
    *scale = 1;
    if (!dim_has_kind(dims, subject, DIM_FLOOR_DIV))
        return unsolved_index(solution, subject);
    int index = unsolved_index(solution, dim_view(dims, subject).operands[0]);
    *scale = dim_view(dims, subject).operands[1];
    bool is_exact = index >= 0 && dim_is_int(*scale) &&
                    dims_symbol(dims, index)->value == dim_mul(dims, *scale, subject);
    return is_exact ? index : -1;
}

static void set_value(Solver *solver, int index, Dim value) {
    Solution *solution = solver->solution;
    solution->values[index] = value;
    budget_spend(solver->arena->budget, solver->compound.count);
    array_each (other, &solver->compound) {
        if (dim_has_symbol_between(solution->dims, solution->values[*other], index, index))
            solution->values[*other] = in_givens(solution, solution->values[*other]);
    }
    if (dim_has_symbol_between(solution->dims, value, 0, solution->first_given - 1))
        array_push(solver->arena, &solver->compound, index);
}

// Solves `difference == 0` for one symbol. A division is taken only once nothing else is unsolved,
// since terms inside it could not cancel later.
static bool solve_equation(Solver *solver, Dim difference) {
    const Solution *solution = solver->solution;
    DimTable *dims = solution->dims;
    if (!dim_has_kind(dims, difference, DIM_SUM))
        return false;
    for (int i = 1; i < dim_view(dims, difference).count; i += 2) {
        const Dim *term = &dim_view(dims, difference).operands[i];
        Dim factor = term[0], subject = term[1], scale;
        int index = unsolved_in_term(solution, subject, &scale);
        if (index < 0)
            continue;
        Dim rest = dim_sub(dims, difference, dim_mul(dims, factor, subject));
        if (factor % scale == 0) {
            factor /= scale;
            scale = 1;
        }
        bool divides = factor != 1 && factor != -1;
        if (divides ? dim_has_symbol_between(dims, rest, 0, solution->first_given - 1)
                    : dim_has_symbol_between(dims, rest, index, index))
            continue;
        Dim value = factor > 0 ? dim_floor_div(dims, dim_neg(dims, rest), factor)
                               : dim_floor_div(dims, rest, dim_neg(dims, factor));
        if (dim_is_known(value)) {
            set_value(solver, index, dim_mul(dims, scale, value));
            return true;
        }
    }
    return false;
}

static void solve(Solver *solver) {
    Solution *solution = solver->solution;
    Array(const Given *) open = {0};
    array_each (given, &solution->givens) {
        int index = unsolved_index(solution, given->declared);
        if (index >= 0)
            solution->values[index] = given->symbol;
        else if (!dim_is_int(given->declared))
            array_push(solver->arena, &open, given);
    }
    for (size_t before = 0; before != open.count;) {
        before = open.count;
        open.count = 0;
        budget_spend(solver->arena->budget, before);
        for (size_t i = 0; i < before; i++) {
            const Given *given = open.items[i];
            Dim declared = in_givens(solution, given->declared);
            if (!solve_equation(solver, dim_sub(solution->dims, declared, given->symbol)))
                open.items[open.count++] = given;
        }
    }
}

Solution solve_inputs(const Analysis *analysis, Values inputs) {
    Infer *cx = analysis->cx;
    Solution solution = {cx->dims, .first_given = dims_symbol_count(cx->dims)};
    Solver solver = {cx->arena, &solution};
    solution.values = arena_raw_array(cx->arena, Dim, solution.first_given);
    for (int i = 0; i < solution.first_given; i++)
        solution.values[i] = DIM_UNKNOWN;

    for (int i = 0; i < inputs.count; i++) {
        const Type *type = analysis->values[inputs.items[i]->id].type;
        for (int axis = 0;
             type && type->kind == TYPE_TENSOR && !type->is_static && axis < type->shape.rank;
             axis++)
            add_given(&solver, i, axis, type->shape.dims[axis]);
    }
    for (int i = 0; i < inputs.count; i++) {
        const ValueResult *result = &analysis->values[inputs.items[i]->id];
        if (!result->type || result->type->size != 1 ||
            !dtype_is(cx->types, result->type->dtype, CLASS_INTEGER))
            continue;
        Dim value = info_fill(cx, &(ValueInfo){result->type, result->contents, COND_TRUE});
        if (!dim_is_int(value))
            add_given(&solver, i, -1, value);
    }
    solve(&solver);
    return solution;
}

void lower_givens(const Solution *solution, Lowering *lowering) {
    array_each (given, &solution->givens) {
        ProgramStep leaf = {given->axis < 0 ? STEP_VALUE : STEP_DIMENSION, given->input,
                            .number = given->axis};
        int step = lower_step(lowering, leaf);
        lower_as(lowering, given->symbol, step);
        lower_as(lowering, given->declared, step);
    }
}
