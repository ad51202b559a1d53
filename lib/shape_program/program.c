// Lowers size expressions to the steps of a shape program.
#include "shape_program/program.h"

#include "dim/node.h"
#include "shape_program/solve.h"

// In place of a step, for an expression that the inputs do not decide.
enum { NO_STEP = -1 };

typedef struct Builder {
    Arena *arena;
    DimTable *dims;
    ShapeProgram *program;
    Solution solution;
    Map steps;   // an index by Step
    Map lowered; // an index by Dim
    Map checked; // by the text of a check
} Builder;

static void remember(Builder *builder, Map *map, Str key, int step) {
    *map_slot_copying(builder->arena, map, key) = arena_copy(builder->arena, &step, sizeof step);
}

static int add_step(Builder *builder, Step step) {
    if (step.a == NO_STEP || step.b == NO_STEP || step.condition == NO_STEP)
        return NO_STEP;
    const int *found = map_get(&builder->steps, KEY_OF(step));
    if (found)
        return *found;
    budget_spend(builder->arena->budget, 1);
    int index = (int)builder->program->steps.count;
    array_push(builder->arena, &builder->program->steps, step);
    remember(builder, &builder->steps, KEY_OF(step), index);
    return index;
}

static int constant(Builder *builder, int64_t number) {
    return add_step(builder, (Step){STEP_CONSTANT, .number = number});
}

static int binary(Builder *builder, Opcode kind, int a, int b) {
    return add_step(builder, (Step){kind, a, b});
}

// `b` if `a` is `number`, else `a`.
static int unless_equal(Builder *builder, int a, int64_t number, int b) {
    int is_equal = binary(builder, STEP_EQ, a, constant(builder, number));
    return add_step(builder, (Step){STEP_SELECT, b, a, is_equal});
}

static int lower(Builder *builder, Dim dim);

// Terms that add come first, so that `a - b` is one step.
static int lower_sum(Builder *builder, DimView sum) {
    int total = 0;
    bool is_empty = true;
    for (int subtracts = 0; subtracts <= 1; subtracts++) {
        for (int i = 1; i <= sum.count; i += 2) {
            bool is_constant = i == sum.count;
            int64_t factor = sum.operands[is_constant ? 0 : i];
            if (factor == 0 || (factor < 0 && factor != INT64_MIN) != subtracts)
                continue;
            factor = subtracts ? -factor : factor;
            int term =
                is_constant ? constant(builder, factor) : lower(builder, sum.operands[i + 1]);
            if (!is_constant && factor != 1)
                term = binary(builder, STEP_MUL, term, constant(builder, factor));
            if (subtracts)
                total = binary(builder, STEP_SUB, is_empty ? constant(builder, 0) : total, term);
            else
                total = is_empty ? term : binary(builder, STEP_ADD, total, term);
            is_empty = false;
        }
    }
    return total;
}

// Both sides of a choice are computed, and the one not chosen may divide by 0.
static int lower_division(Builder *builder, Dim dividend, Dim divisor) {
    int a = lower(builder, dividend), b = lower(builder, divisor);
    if (!dim_is_int(divisor))
        b = unless_equal(builder, b, 0, constant(builder, 1));
    return binary(builder, STEP_FLOOR_DIV, a, b);
}

static int lower_node(Builder *builder, DimView view) {
    static const Opcode folds[] = {
        [DIM_MIN] = STEP_MIN, [DIM_MAX] = STEP_MAX, [DIM_PRODUCT] = STEP_MUL, [COND_EQ] = STEP_EQ,
        [COND_NE] = STEP_NE,  [COND_LE] = STEP_LE,  [COND_AND] = STEP_AND,    [COND_OR] = STEP_OR};
    if (view.kind == DIM_SYMBOL || view.kind == DIM_FRACTION)
        return NO_STEP; // the symbols that have steps were remembered at the start
    if (view.kind == DIM_SUM)
        return lower_sum(builder, view);
    if (view.kind == DIM_FLOOR_DIV)
        return lower_division(builder, view.operands[0], view.operands[1]);
    int a = lower(builder, view.operands[0]), b = lower(builder, view.operands[1]);
    if (view.kind == DIM_BCAST)
        return unless_equal(builder, a, 1, b);
    if (view.kind == DIM_CHOICE)
        return add_step(builder, (Step){STEP_SELECT, b, lower(builder, view.operands[2]), a});
    if (view.kind == COND_GE)
        return binary(builder, STEP_LE, b, a);
    int result = binary(builder, folds[view.kind], a, b);
    for (int i = 2; i < view.count; i++)
        result = binary(builder, folds[view.kind], result, lower(builder, view.operands[i]));
    return result;
}

static int lower(Builder *builder, Dim dim) {
    if (dim_is_int(dim))
        return constant(builder, dim);
    if (!dim_is_known(dim))
        return NO_STEP;
    const int *found = map_get(&builder->lowered, KEY_OF(dim));
    if (found)
        return *found;
    int step = lower_node(builder, dim_view(builder->dims, dim));
    remember(builder, &builder->lowered, KEY_OF(dim), step);
    return step;
}

// The size as the graph has it may be an input's own, or be made of such, even where its symbols
// cannot be solved for: `(height + 1)//2`.
static int lower_size(Builder *builder, Dim dim) {
    int step = lower(builder, dim);
    return step != NO_STEP ? step : lower(builder, in_givens(&builder->solution, dim));
}

static void add_givens(Builder *builder) {
    array_each (given, &builder->solution.givens) {
        Step leaf = {given->axis < 0 ? STEP_VALUE : STEP_DIMENSION, given->input,
                     .number = given->axis};
        int step = add_step(builder, leaf);
        remember(builder, &builder->lowered, KEY_OF(given->symbol), step);
        if (!map_get(&builder->lowered, KEY_OF(given->declared)))
            remember(builder, &builder->lowered, KEY_OF(given->declared), step);
    }
}

// MLIR's `%` is no part of a name elsewhere.
static Str plain_name(const Value *value) {
    return str_slice(value->name, str_starts_with(value->name, "%"), value->name.size);
}

static Str text_of(Builder *builder, void (*put)(Buffer *, DimTable *, Dim), Dim dim) {
    Buffer text = {builder->arena};
    put(&text, builder->dims, dim);
    return buffer_str(&text);
}

static void add_result(Builder *builder, const Value *value, const Type *type) {
    ShapeProgram *program = builder->program;
    Arena *arena = builder->arena;
    ProgramResult result = {plain_name(value), type,
                            type_has_elements(type) ? type->shape.rank : RANK_UNKNOWN};
    if (result.rank < 0)
        array_push(arena, &program->notes,
                   arena_printf(arena, "`%.*s` %s", STR_ARGS(result.name),
                                type_has_elements(type) ? "has no known rank" : "is no tensor"));
    else
        result.sizes = arena_raw_array(arena, int, result.rank);
    for (int axis = 0; axis < result.rank; axis++) {
        result.sizes[axis] = lower_size(builder, type->shape.dims[axis]);
        if (result.sizes[axis] != NO_STEP)
            continue;
        result.sizes[axis] = constant(builder, NO_FORMULA);
        Str size = text_of(builder, put_dim, type->shape.dims[axis]);
        array_push(arena, &program->notes,
                   arena_printf(arena,
                                "axis %d of `%.*s` (%.*s) has no formula in the input shapes", axis,
                                STR_ARGS(result.name), STR_ARGS(size)));
    }
    array_push(arena, &program->results, result);
}

static int boolean(Builder *builder, bool truth) {
    return binary(builder, truth ? STEP_EQ : STEP_NE, constant(builder, 0), constant(builder, 0));
}

static void add_check(Builder *builder, int step, Str text) {
    void **seen = map_slot(builder->arena, &builder->checked, text);
    if (!*seen)
        array_push(builder->arena, &builder->program->checks, (ProgramCheck){text, step});
    *seen = builder;
}

static void add_condition(Builder *builder, Cond condition) {
    int step = dim_is_int(condition) ? NO_STEP : lower(builder, condition);
    Cond solved = step == NO_STEP ? in_givens(&builder->solution, condition) : DIM_UNKNOWN;
    if (step == NO_STEP)
        step = dim_is_int(solved) ? boolean(builder, solved) : lower(builder, solved);
    if (solved != COND_TRUE)
        add_check(builder, step, text_of(builder, put_cond, condition));
}

static void add_requirements(Builder *builder, const Requirements *requirements) {
    array_each (requirement, requirements) {
        add_condition(builder, requirement->condition);
    }
}

// These are built from steps, since the algebra takes them for granted.
static void check_range(Builder *builder, int step, Range range, Str name) {
    Arena *arena = builder->arena;
    if (step == NO_STEP)
        return;
    if (range.min != INT64_MIN)
        add_check(builder, binary(builder, STEP_LE, constant(builder, range.min), step),
                  arena_printf(arena, "%.*s >= %lld", STR_ARGS(name), (long long)range.min));
    if (range.max != INT64_MAX)
        add_check(builder, binary(builder, STEP_LE, step, constant(builder, range.max)),
                  arena_printf(arena, "%.*s <= %lld", STR_ARGS(name), (long long)range.max));
}

// The inputs agree with their declared shapes, and so with each other.
static void check_inputs(Builder *builder) {
    const Solution *solution = &builder->solution;
    array_each (given, &solution->givens) {
        int actual = lower(builder, given->symbol);
        int declared = lower(builder, in_givens(solution, given->declared));
        declared = declared == NO_STEP ? lower(builder, given->declared) : declared;
        Str name = builder->program->inputs.items[given->input].name;
        Str what = given->axis < 0
                       ? name
                       : arena_printf(builder->arena, "dim(%.*s, %d)", STR_ARGS(name), given->axis);
        Str size = text_of(builder, put_dim, given->declared);
        if (given->axis >= 0 && !dim_is_int(given->declared) &&
            !dim_has_kind(builder->dims, given->declared, DIM_SYMBOL))
            check_range(builder, actual, (Range){0, INT64_MAX}, what);
        if (declared != actual && declared != NO_STEP)
            add_check(builder, binary(builder, STEP_EQ, actual, declared),
                      arena_printf(builder->arena, "%.*s == %.*s", STR_ARGS(what), STR_ARGS(size)));
    }
    for (int i = 0; i < solution->first_given; i++) {
        const Symbol *symbol = dims_symbol(builder->dims, i);
        check_range(builder, lower(builder, solution->values[i]), symbol->range, symbol->name);
    }
}

static void find_used_steps(Arena *arena, ShapeProgram *program, bool evaluates_checks) {
    bool *is_used = program->is_used = arena_array(arena, bool, program->steps.count);
    array_each (result, &program->results) {
        for (int axis = 0; axis < result->rank; axis++)
            is_used[result->sizes[axis]] = true;
    }
    array_each (check, &program->checks) {
        if (evaluates_checks && check->step != NO_STEP)
            is_used[check->step] = true;
    }
    for (size_t i = program->steps.count; i-- > 0;) {
        const Step *step = &program->steps.items[i];
        if (!is_used[i] || step->kind == STEP_CONSTANT)
            continue;
        if (step->kind == STEP_DIMENSION)
            program->inputs.items[step->a].gives_shape = true;
        else if (step->kind == STEP_VALUE)
            program->inputs.items[step->a].gives_value = true;
        else
            is_used[step->a] = is_used[step->b] = true;
        if (step->kind == STEP_SELECT)
            is_used[step->condition] = true;
    }
}

static const Type *type_in(const Analysis *analysis, const Value *value) {
    const Type *type = analysis->values[value->id].type;
    return type ? type : analysis->graph->types->unknown;
}

ShapeProgram shape_program(const Analysis *analysis, Values results, Str name,
                           bool evaluates_checks) {
    const Graph *graph = analysis->graph;
    Values inputs = graph->entry->body.inputs;
    ShapeProgram program = {graph, name};
    dims_set_facts(graph->dims, COND_TRUE);
    Builder builder = {graph->arena, graph->dims, &program, solve_inputs(analysis, inputs)};
    for (int i = 0; i < inputs.count; i++)
        array_push(graph->arena, &program.inputs,
                   (ProgramInput){plain_name(inputs.items[i]), type_in(analysis, inputs.items[i])});
    add_givens(&builder);
    if (analysis_count(analysis, SEVERITY_ERROR)) {
        add_check(&builder, boolean(&builder, false), str_of("a graph without errors"));
        array_push(graph->arena, &program.notes, str_of("the graph has errors, and cannot run"));
    }
    for (size_t i = 0; dims_assumption(graph->dims, i) != COND_TRUE; i++)
        add_condition(&builder, dims_assumption(graph->dims, i));
    if (evaluates_checks)
        check_inputs(&builder);
    add_requirements(&builder, &analysis->requirements);
    add_requirements(&builder, &analysis->assumptions);
    for (int i = 0; i < results.count; i++)
        add_result(&builder, results.items[i], type_in(analysis, results.items[i]));
    find_used_steps(graph->arena, &program, evaluates_checks);
    return program;
}
