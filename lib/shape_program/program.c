// Gathers a shape program: its inputs, its checks and its results.
#include "shape_program/program.h"

#include "dim/node.h"
#include "shape_program/solve.h"

typedef struct Builder {
    Arena *arena;
    DimTable *dims;
    ShapeProgram *program;
    Solution solution;
    Lowering lowering;
    Map checked; // by the text of a check
} Builder;

// Tries the size as it is first. It may be an input's own size, such as `(height + 1)//2`, even
// where its symbols cannot be solved for.
static int lower_size(Builder *builder, Dim dim) {
    int step = lower_dim(&builder->lowering, dim);
    return step != NO_STEP ? step
                           : lower_dim(&builder->lowering, in_givens(&builder->solution, dim));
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
        result.sizes[axis] = lower_constant(&builder->lowering, NO_FORMULA);
        Str size = text_of(builder, put_dim, type->shape.dims[axis]);
        array_push(arena, &program->notes,
                   arena_printf(arena,
                                "axis %d of `%.*s` (%.*s) has no formula in the input shapes", axis,
                                STR_ARGS(result.name), STR_ARGS(size)));
    }
    array_push(arena, &program->results, result);
}

static int boolean(Builder *builder, bool truth) {
    return lower_binary(&builder->lowering, truth ? STEP_EQ : STEP_NE,
                        lower_constant(&builder->lowering, 0),
                        lower_constant(&builder->lowering, 0));
}

static void add_check(Builder *builder, int step, Str text) {
    void **seen = map_slot(builder->arena, &builder->checked, text);
    if (!*seen)
        array_push(builder->arena, &builder->program->checks, (ProgramCheck){text, step});
    *seen = builder;
}

static void add_condition(Builder *builder, Cond condition) {
    int step = dim_is_int(condition) ? NO_STEP : lower_dim(&builder->lowering, condition);
    Cond solved = step == NO_STEP ? in_givens(&builder->solution, condition) : DIM_UNKNOWN;
    if (step == NO_STEP)
        step =
            dim_is_int(solved) ? boolean(builder, solved) : lower_dim(&builder->lowering, solved);
    if (solved != COND_TRUE)
        add_check(builder, step, text_of(builder, put_cond, condition));
}

static void add_requirements(Builder *builder, const Requirements *requirements) {
    array_each (requirement, requirements) {
        add_condition(builder, requirement->condition);
    }
}

// Range checks are built directly as steps, since the algebra would simplify them to true.
static void check_range(Builder *builder, int step, Range range, Str name) {
    Arena *arena = builder->arena;
    if (step == NO_STEP)
        return;
    if (range.min != INT64_MIN)
        add_check(builder,
                  lower_binary(&builder->lowering, STEP_LE,
                               lower_constant(&builder->lowering, range.min), step),
                  arena_printf(arena, "%.*s >= %lld", STR_ARGS(name), (long long)range.min));
    if (range.max != INT64_MAX)
        add_check(builder,
                  lower_binary(&builder->lowering, STEP_LE, step,
                               lower_constant(&builder->lowering, range.max)),
                  arena_printf(arena, "%.*s <= %lld", STR_ARGS(name), (long long)range.max));
}

// The inputs agree with their declared shapes, and so with each other.
static void check_inputs(Builder *builder) {
    const Solution *solution = &builder->solution;
    array_each (given, &solution->givens) {
        int actual = lower_dim(&builder->lowering, given->symbol);
        int declared = lower_dim(&builder->lowering, in_givens(solution, given->declared));
        declared = declared == NO_STEP ? lower_dim(&builder->lowering, given->declared) : declared;
        Str name = builder->program->inputs.items[given->input].name;
        Str what = given->axis < 0
                       ? name
                       : arena_printf(builder->arena, "dim(%.*s, %d)", STR_ARGS(name), given->axis);
        Str size = text_of(builder, put_dim, given->declared);
        if (given->axis >= 0 && !dim_is_int(given->declared) &&
            !dim_has_kind(builder->dims, given->declared, DIM_SYMBOL))
            check_range(builder, actual, (Range){0, INT64_MAX}, what);
        if (declared != actual && declared != NO_STEP)
            add_check(builder, lower_binary(&builder->lowering, STEP_EQ, actual, declared),
                      arena_printf(builder->arena, "%.*s == %.*s", STR_ARGS(what), STR_ARGS(size)));
    }
    for (int i = 0; i < solution->first_given; i++) {
        const Symbol *symbol = dims_symbol(builder->dims, i);
        check_range(builder, lower_dim(&builder->lowering, solution->values[i]), symbol->range,
                    symbol->name);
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
        const ProgramStep *step = &program->steps.items[i];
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
    Builder builder = {graph->arena,
                       graph->dims,
                       &program,
                       solve_inputs(analysis, inputs),
                       {graph->arena, graph->dims}};
    for (int i = 0; i < inputs.count; i++)
        array_push(graph->arena, &program.inputs,
                   (ProgramInput){plain_name(inputs.items[i]), type_in(analysis, inputs.items[i])});
    lower_givens(&builder.solution, &builder.lowering);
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
    program.steps = builder.lowering.steps;
    find_used_steps(graph->arena, &program, evaluates_checks);
    return program;
}
