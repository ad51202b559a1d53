// Checks each stencil op as xDSL's verifier does, and decodes the sound ones into steps.
#include "dialects/stencil/program.h"

#include "dialects/stencil/stencil.h"
#include "rules/require.h"

typedef struct Checker {
    Infer *cx;
    const Analysis *analysis;
    Program *program;
    StencilStep *step;
} Checker;

static const Grid *input_grid(const Checker *checker, int input) {
    return grid_of(checker->program, values_at(checker->cx->op->inputs, input));
}

static const Grid *output_grid(const Checker *checker, int output) {
    return grid_of(checker->program, values_at(checker->cx->op->outputs, output));
}

static const Type *input_declared(const Checker *checker, int input) {
    return pass_declared_type(checker->cx, values_at(checker->cx->op->inputs, input));
}

static const Type *output_declared(const Checker *checker, int output) {
    return pass_declared_type(checker->cx, values_at(checker->cx->op->outputs, output));
}

// GRID_NONE asks for either kind. A type that is malformed or unknown has had its error.
static bool check_kind(const Checker *checker, const Value *value, GridKind kind) {
    static const char *const names[] = {"a field or a temp", "a field", "a temp"};
    const Grid *grid = grid_of(checker->program, value);
    if (grid->kind != GRID_NONE && (kind == GRID_NONE || grid->kind == kind))
        return true;
    if (!value)
        return invalid_op(checker->cx, "lacks {}", names[kind]);
    const Type *type = pass_declared_type(checker->cx, value);
    if (!grid->problem && type != checker->cx->types->unknown)
        invalid_op(checker->cx, "needs `{}` to be {}, but it is {}", value->name, names[kind],
                   type);
    return false;
}

static bool check_input(const Checker *checker, int input, GridKind kind) {
    return check_kind(checker, values_at(checker->cx->op->inputs, input), kind);
}

static bool check_output(const Checker *checker, int output, GridKind kind) {
    return check_kind(checker, values_at(checker->cx->op->outputs, output), kind);
}

static bool check_alike(const Checker *checker, const Value *a, const Value *b) {
    const Grid *from = grid_of(checker->program, a), *to = grid_of(checker->program, b);
    if (from->rank == to->rank && have_one_element(from, to))
        return true;
    return invalid_op(checker->cx, "cannot change the {}: `{}` is {}, but `{}` is {}",
                      from->rank == to->rank ? "element type" : "rank", a->name,
                      pass_declared_type(checker->cx, a), b->name,
                      pass_declared_type(checker->cx, b));
}

static bool check_same_box(const Checker *checker) {
    return have_one_box(input_grid(checker, 0), output_grid(checker, 0)) ||
           invalid_op(checker->cx, "cannot change the bounds, but turns {} into {}",
                      input_declared(checker, 0), output_declared(checker, 0));
}

// Operand 0 and the result.
static bool check_conversion(const Checker *checker, GridKind from, GridKind to) {
    const Op *op = checker->cx->op;
    return check_input(checker, 0, from) && check_output(checker, 0, to) &&
           check_alike(checker, op->inputs.items[0], op->outputs.items[0]);
}

static bool check_sized(const Checker *checker, int input) {
    return input_grid(checker, input)->bounds ||
           invalid_op(checker->cx, "needs a field with bounds, but `{}` is {}",
                      input_name(checker->cx, input), input_declared(checker, input));
}

// Attributes

static Dim bound_of(Infer *cx, const Attr *attr) {
    const char *error = NULL;
    if (attr && attr->kind == ATTR_STRING)
        return dim_parse(cx->dims, attr->string, &error);
    return attr && attr->kind == ATTR_INT ? attr->integer : DIM_UNKNOWN;
}

static Interval interval_of(Infer *cx, const Attr *pair) {
    if (pair->kind == ATTR_INTS && pair->count == 2)
        return (Interval){pair->ints[0], pair->ints[1]};
    if (pair->kind == ATTR_LIST && pair->count == 2)
        return (Interval){bound_of(cx, &pair->items[0]), bound_of(cx, &pair->items[1])};
    return (Interval){DIM_UNKNOWN, DIM_UNKNOWN};
}

static bool read_box(const Checker *checker, int rank) {
    Infer *cx = checker->cx;
    const Attr *attr = find_attr(cx, "bounds");
    if (!attr || (attr->kind != ATTR_LIST && (attr->kind != ATTR_INTS || attr->count)))
        return invalid_op(cx, "needs `bounds`, a `[lo, hi]` for each axis");
    if (attr->count != rank)
        return invalid_op(cx, "has bounds for {} axes, but a field of rank {}", attr->count, rank);
    Interval *box = arena_raw_array(cx->arena, Interval, rank);
    for (int axis = 0; axis < rank; axis++) {
        box[axis] = interval_of(cx, &attr->items[axis]);
        if (!dim_is_known(box[axis].lo) || !dim_is_known(box[axis].hi))
            return invalid_op(cx, "needs a `[lo, hi]` for axis {} of `bounds`", axis);
        if (!require_holds(cx, cond_lt(cx->dims, box[axis].lo, box[axis].hi)))
            return invalid_op(cx, "has the empty bounds [{}, {}] on axis {}", box[axis].lo,
                              box[axis].hi, axis);
    }
    checker->step->box = box;
    return true;
}

static bool read_offsets(const Checker *checker, const char *name, const Dim **out) {
    Infer *cx = checker->cx;
    DimList offsets = attr_ints(cx, name);
    int rank = input_grid(checker, 0)->rank;
    if (!dim_list_is_numeric(offsets))
        return invalid_op(cx, "needs `{}`, a list of integers", name);
    *out = offsets.at;
    return offsets.count == rank || invalid_op(cx, "has `{}` {}, but `{}` has rank {}", name,
                                               offsets, input_name(cx, 0), rank);
}

// How the operands divide into `count` lists. False if that is not written, or is wrong.
static bool read_segments(Infer *cx, int *sizes, int count) {
    DimList written = attr_ints(cx, "operandSegmentSizes");
    int left = input_count(cx);
    for (int i = 0; i < count && written.count == count; i++) {
        if (written.at[i] < 0 || written.at[i] > left)
            return false;
        sizes[i] = (int)written.at[i];
        left -= sizes[i];
    }
    return written.count == count && left == 0;
}

// Ops

static bool check_cast(const Checker *checker) {
    return check_conversion(checker, GRID_FIELD, GRID_FIELD) &&
           (!input_grid(checker, 0)->bounds || check_same_box(checker));
}

static bool check_load(const Checker *checker) {
    return check_conversion(checker, GRID_FIELD, GRID_TEMP) && check_sized(checker, 0);
}

static bool check_store(const Checker *checker) {
    Values inputs = checker->cx->op->inputs;
    return check_input(checker, 0, GRID_TEMP) && check_input(checker, 1, GRID_FIELD) &&
           check_alike(checker, inputs.items[0], inputs.items[1]) && check_sized(checker, 1) &&
           read_box(checker, input_grid(checker, 1)->rank);
}

static bool check_swap(const Checker *checker) {
    return output_count(checker->cx) > 0 && check_conversion(checker, GRID_TEMP, GRID_TEMP);
}

static StencilOp kind_of(const Analysis *analysis, const Op *op) {
    const OpRule *rule = op ? pass_rule(analysis, op, &stencil_dialect) : NULL;
    return rule ? rule->variant : STENCIL_OTHER;
}

static bool check_buffer(const Checker *checker) {
    Infer *cx = checker->cx;
    if (!check_conversion(checker, GRID_TEMP, GRID_NONE) || !check_same_box(checker))
        return false;
    if (output_grid(checker, 0)->kind == GRID_FIELD)
        return true; // half-way through bufferization
    const Value *operand = cx->op->inputs.items[0];
    StencilOp source = kind_of(checker->analysis, operand->op);
    if (source != STENCIL_APPLY && source != STENCIL_COMBINE)
        invalid_op(cx, "needs `{}` to be the result of an apply or a combine", operand->name);
    // Only the first buffer is checked against the other uses, which keeps this linear.
    bool is_first = true;
    value_each_use (use, checker->program->use_def, operand) {
        bool is_buffer = !use->is_output && kind_of(checker->analysis, use->op) == STENCIL_BUFFER;
        if (is_buffer && is_first && use->op != cx->op)
            break;
        is_first &= !is_buffer;
        if (!is_buffer && !cx->failed)
            invalid_op(cx, "needs `{}` to be used only by buffers, but {} uses it", operand->name,
                       use->is_output ? str_of("its region's output") : op_mention(cx, use->op));
    }
    return true;
}

static bool check_combine(const Checker *checker) {
    Infer *cx = checker->cx;
    StencilStep *step = checker->step;
    int sizes[4] = {input_count(cx) / 2, input_count(cx) / 2, 0, 0};
    bool is_divided = find_attr(cx, "operandSegmentSizes") ? read_segments(cx, sizes, 4)
                                                           : input_count(cx) % 2 == 0;
    if (!is_divided || sizes[0] != sizes[1] || output_count(cx) != input_count(cx) - sizes[0])
        return invalid_op(cx, "needs a result for each pair of a lower and an upper operand, and "
                              "for each `lowerext` and `upperext` one");
    step->pairs = sizes[0];
    step->lower_extras = sizes[2];
    step->index = bound_of(cx, find_attr(cx, "index"));
    int64_t axis = attr_int(cx, "dim", -1);
    if (!dim_is_known(step->index))
        return invalid_op(cx, "needs `index`, where it splits the axis");
    for (int input = 0; input < input_count(cx); input++) {
        int output = input < step->pairs ? input : input - step->pairs;
        if (!check_input(checker, input, GRID_TEMP) || !check_output(checker, output, GRID_TEMP) ||
            !check_alike(checker, cx->op->inputs.items[input], cx->op->outputs.items[output]))
            return false;
        if (axis < 0 || axis >= input_grid(checker, input)->rank)
            return invalid_op(cx, "needs `dim` to be an axis of `{}`, which has rank {}",
                              input_name(cx, input), input_grid(checker, input)->rank);
    }
    step->axis = (int)axis;
    return true;
}

static bool check_arguments(const Checker *checker, Values arguments, int count) {
    Infer *cx = checker->cx;
    if (arguments.count != count)
        return invalid_op(cx, "has {} operands, but its region takes {}", count, arguments.count);
    for (int i = 0; i < count; i++) {
        const Type *outer = input_declared(checker, i);
        const Type *inner = pass_declared_type(checker->cx, arguments.items[i]);
        const Grid *a = input_grid(checker, i), *b = grid_of(checker->program, arguments.items[i]);
        if (a->problem || b->problem || outer == cx->types->unknown)
            continue;
        // A scalar that a JSON graph declares is a tensor of rank 0.
        bool is_same = a->kind || b->kind
                           ? a->kind == b->kind && a->dtype == b->dtype && have_one_box(a, b)
                           : outer->dtype == inner->dtype && outer->shape.rank == inner->shape.rank;
        if (!is_same)
            return invalid_op(cx, "passes `{}`, which is {}, to an argument that is {}",
                              input_name(cx, i), outer, inner);
    }
    return true;
}

// `targets` are the apply's results, or its `outs`.
static void check_return(const Checker *checker, Values targets) {
    Infer *cx = checker->cx;
    const Region *body = cx->op->regions;
    Values returned = body->outputs;
    Dim copies = 1;
    if (body->last && str_is(body->last->kind->name, "stencil.return")) {
        pass_at_op(cx, body->last);
        returned = body->last->inputs;
        DimList unroll = attr_ints(cx, "unroll");
        for (int axis = 0; axis < unroll.count; axis++)
            copies = dim_mul(cx->dims, copies, unroll.at[axis]);
    }
    Dim count = dim_mul(cx->dims, copies, targets.count);
    if (returned.count != count) {
        invalid_op(cx, "returns {} values, but the apply needs {}", returned.count, count);
        return;
    }
    for (int i = 0; i < returned.count && !cx->failed; i++) {
        const Grid *grid = grid_of(checker->program, targets.items[i / copies]);
        const Type *type = pass_declared_type(checker->cx, returned.items[i]);
        if (!is_element_of(type, grid))
            invalid_op(cx, "returns {} for `{}`, whose elements are {}", type,
                       targets.items[i / copies]->name, grid->element_spelling);
    }
}

static bool check_results(const Checker *checker) {
    for (int i = 0; i < output_count(checker->cx); i++) {
        if (!check_output(checker, i, GRID_TEMP))
            return false;
        if (!have_one_box(output_grid(checker, 0), output_grid(checker, i)))
            return invalid_op(checker->cx, "needs results of the same bounds, but has {} and {}",
                              output_declared(checker, 0), output_declared(checker, i));
    }
    checker->step->rank = output_grid(checker, 0)->rank;
    return true;
}

static bool check_outs(const Checker *checker, int first) {
    for (int i = first; i < input_count(checker->cx); i++)
        if (!check_input(checker, i, GRID_FIELD))
            return false;
    checker->step->rank = input_grid(checker, first)->rank;
    return read_box(checker, checker->step->rank);
}

static bool check_apply(const Checker *checker) {
    Infer *cx = checker->cx;
    const Op *op = cx->op;
    int sizes[2] = {input_count(cx), 0};
    if (!op->regions || op->regions->next)
        return invalid_op(cx, "needs one region");
    if (find_attr(cx, "operandSegmentSizes") && !read_segments(cx, sizes, 2))
        return invalid_op(cx, "needs `operandSegmentSizes` to count its operands and its `outs`");
    if (!sizes[1] == !output_count(cx))
        return invalid_op(cx, sizes[1] ? "has both results and `outs`" : "has no result");
    if (!check_arguments(checker, op->regions->inputs, sizes[0]) ||
        !(sizes[1] ? check_outs(checker, sizes[0]) : check_results(checker)))
        return false;
    check_return(checker, sizes[1] ? (Values){op->inputs.items + sizes[0], sizes[1]} : op->outputs);
    return true;
}

static bool check_mapping(const Checker *checker) {
    Infer *cx = checker->cx;
    StencilStep *step = checker->step;
    int rank = input_grid(checker, 0)->rank;
    if (!find_attr(cx, "offset_mapping"))
        return rank == step->apply->rank ||
               invalid_op(cx, "reads `{}` of rank {} in an apply of rank {}, without a mapping",
                          input_name(cx, 0), rank, step->apply->rank);
    if (!read_offsets(checker, "offset_mapping", &step->mapping))
        return false;
    DimList mapping = {rank, step->mapping};
    for (int i = 0; i < rank; i++)
        if (mapping.at[i] <= dim_list_at(mapping, i - 1, -1) || mapping.at[i] >= step->apply->rank)
            return invalid_op(cx, "maps to the axes {}, which must increase and stay below {}",
                              mapping, step->apply->rank);
    return true;
}

static bool check_access(const Checker *checker) {
    Infer *cx = checker->cx;
    StencilStep *step = checker->step;
    bool is_dynamic = step->kind == STENCIL_DYN_ACCESS;
    if (!check_input(checker, 0, GRID_NONE) ||
        !read_offsets(checker, is_dynamic ? "lb" : "offset", &step->low) ||
        !read_offsets(checker, is_dynamic ? "ub" : "offset", &step->high) ||
        !check_mapping(checker))
        return false;
    if (!is_element_of(output_declared(checker, 0), input_grid(checker, 0)))
        invalid_op(cx, "gives {}, but the elements of `{}` are {}", output_declared(checker, 0),
                   input_name(cx, 0), input_grid(checker, 0)->element_spelling);
    return true;
}

typedef struct Check {
    bool (*passes)(const Checker *checker); // whether the op can be a step
    bool needs_apply;
} Check;

static const Check checks[] = {
    [STENCIL_ACCESS] = {check_access, true}, [STENCIL_APPLY] = {check_apply},
    [STENCIL_BUFFER] = {check_buffer},       [STENCIL_CAST] = {check_cast},
    [STENCIL_COMBINE] = {check_combine},     [STENCIL_DYN_ACCESS] = {check_access, true},
    [STENCIL_IN_APPLY] = {NULL, true},       [STENCIL_LOAD] = {check_load},
    [STENCIL_STORE] = {check_store},         [STENCIL_SWAP] = {check_swap},
};

// A sentinel for an apply that has had an error, so that the ops in its body report no more.
static const StencilStep invalid_apply;

// Returns the apply that the op's regions are in.
static const StencilStep *check_op(Checker *checker, const Op *op, const StencilStep *apply) {
    Infer *cx = checker->cx;
    StencilOp kind = kind_of(checker->analysis, op);
    const Check *check = &checks[kind];
    if (kind == STENCIL_OTHER)
        return str_is(op->kind->name, "stencil.apply") ? &invalid_apply : apply;
    pass_at_op(cx, op);
    if (check->needs_apply && !apply)
        invalid_op(cx, "must stand inside a stencil.apply");
    if (!check->passes || (check->needs_apply && (!apply || apply == &invalid_apply)))
        return apply;

    StencilStep *step = checker->step = arena_new(cx->arena, StencilStep);
    step->op = op;
    step->kind = kind;
    step->apply = apply;
    if (!check->passes(checker))
        return kind == STENCIL_APPLY ? &invalid_apply : apply;
    array_push(cx->arena, &checker->program->steps, step);
    return kind == STENCIL_APPLY ? step : apply;
}

// Each distinct type is parsed once, and reported once.
static void parse_grids(const Checker *checker) {
    Infer *cx = checker->cx;
    const Grid **by_type = arena_array(cx->arena, const Grid *, cx->types->count);
    for (uint32_t id = 0; id < cx->graph->value_count; id++) {
        const ValueSite *site = &checker->program->use_def->value_sites[id];
        const Type *type = pass_declared_type(checker->cx, site->value);
        if (!by_type[type->id]) {
            pass_at_op(cx, NULL);
            Grid grid = grid_parse(cx->types, type);
            by_type[type->id] = arena_copy(cx->arena, &grid, sizeof grid);
            if (grid.problem)
                report_invalid_type(cx, site,
                                    format_text(cx, "is {}, which {}", type, grid.problem));
        }
        checker->program->grids[id] = by_type[type->id];
    }
}

Program program_check(Infer *cx) {
    Program program = {cx, use_def_of(cx->graph),
                       arena_raw_array(cx->arena, const Grid *, cx->graph->value_count)};
    Checker checker = {cx, pass_analysis(cx), &program};
    parse_grids(&checker);
    const StencilStep **applies = arena_array(cx->arena, const StencilStep *, cx->graph->op_count);
    array_each (op, &program.use_def->ops) {
        const Op *parent = program.use_def->op_sites[(*op)->id].parent;
        applies[(*op)->id] = check_op(&checker, *op, parent ? applies[parent->id] : NULL);
    }
    return program;
}
