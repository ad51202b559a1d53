// Bounds inference: the smallest box of cells that each temp must hold.
//
// A forward sweep gives one shared Box to the values that must have the same bounds. A backward
// sweep then propagates demands. Every use of a temp comes after its definition, so each box is
// final before it is used to make further demands.
#include "dialects/stencil/program.h"
#include "dialects/stencil/stencil.h"
#include "infer/diagnose/origin.h"
#include "rules/require.h"

// What set one end of an extent.
typedef struct Cause {
    const Op *op;      // whose demand it was; NULL if it is as written
    const Value *from; // the temp whose own cells that op serves, or NULL
    int axis;          // of `from`
} Cause;

typedef struct Extent {
    Interval cells;
    Interval reach; // how far accesses have shifted it from the cells that are stored
    Cause lo_by, hi_by;
} Extent;

typedef struct Box {
    int rank;
    Cond is_known; // symbolic where a combine's side is empty at some sizes
    bool has_reach;
    Extent *extents;
    // Once it is solved:
    const Type *type;
    Interval *cells; // NULL if the box is not known
} Box;

typedef struct Solver {
    Infer *cx;
    const Program *program;
    Box **boxes;      // by value id
    Interval **halos; // by value id: the reach of all loads of a field
} Solver;

// Makes the box hold the demand too, at the sizes where `when` holds.
static void widen(DimTable *dims, Box *box, const Extent *demand, Cond when) {
    if (when == COND_FALSE)
        return;
    for (int axis = 0; axis < box->rank; axis++) {
        Extent *old = &box->extents[axis], new = demand[axis];
        if (box->is_known != COND_FALSE) {
            Dim lo =
                dim_choice(dims, when, dim_min(dims, old->cells.lo, new.cells.lo), old->cells.lo);
            Dim hi =
                dim_choice(dims, when, dim_max(dims, old->cells.hi, new.cells.hi), old->cells.hi);
            new.cells = (Interval){dim_choice(dims, box->is_known, lo, new.cells.lo),
                                   dim_choice(dims, box->is_known, hi, new.cells.hi)};
            if (new.cells.lo == old->cells.lo &&new.cells.lo != demand[axis].cells.lo)
                new.lo_by = old->lo_by;
            if (new.cells.hi == old->cells.hi &&new.cells.hi != demand[axis].cells.hi)
                new.hi_by = old->hi_by;
        }
        if (box->has_reach)
            new.reach = (Interval){dim_min(dims, old->reach.lo, new.reach.lo),
                                   dim_max(dims, old->reach.hi, new.reach.hi)};
        *old = new;
    }
    box->is_known = cond_or(dims, box->is_known, when);
}

static void widen_by_intervals(DimTable *dims, Box *box, const Interval *cells, const Op *by) {
    Extent demand[MAX_RANK];
    for (int axis = 0; axis < box->rank; axis++)
        demand[axis] = (Extent){cells[axis], {0, 0}, {by}, {by}};
    widen(dims, box, demand, COND_TRUE);
}

static Box *box_new(Infer *cx, int rank, const Interval *written) {
    Box *box = arena_new(cx->arena, Box);
    box->rank = rank;
    box->extents = arena_array(cx->arena, Extent, rank);
    if (written)
        widen_by_intervals(cx->dims, box, written, NULL);
    return box;
}

static Box *box_of(const Solver *solver, const Value *value) {
    const Grid *grid = grid_of(solver->program, value);
    if (!solver->boxes[value->id])
        solver->boxes[value->id] = box_new(solver->cx, grid->rank, grid->bounds);
    return solver->boxes[value->id];
}

static bool is_temp(const Solver *solver, const Value *value) {
    return grid_of(solver->program, value)->kind == GRID_TEMP;
}

// Forward

static void share_box(const Solver *solver, const Value *from, const Value *to) {
    if (!is_temp(solver, from) || !is_temp(solver, to))
        return;
    const Interval *written = grid_of(solver->program, to)->bounds;
    solver->boxes[to->id] = box_of(solver, from);
    if (written)
        widen_by_intervals(solver->cx->dims, solver->boxes[to->id], written, NULL);
}

static void share_boxes(const Solver *solver, const StencilStep *step) {
    const Op *op = step->op;
    if (step->kind == STENCIL_BUFFER || step->kind == STENCIL_SWAP)
        share_box(solver, op->inputs.items[0], op->outputs.items[0]);
    if (step->kind != STENCIL_APPLY)
        return;
    for (int i = 0; i < op->regions->inputs.count; i++)
        share_box(solver, op->inputs.items[i], op->regions->inputs.items[i]);
    for (int i = 1; i < op->outputs.count; i++)
        share_box(solver, op->outputs.items[0], op->outputs.items[i]);
}

// Backward

static void add_demand(DimTable *dims, Box *box, const Extent *demand, Cond when) {
    widen(dims, box, demand, when);
    box->has_reach |= when != COND_FALSE;
}

static Interval shifted(DimTable *dims, Interval interval, Dim a, Dim b) {
    return (Interval){dim_add(dims, interval.lo, dim_min(dims, a, b)),
                      dim_add(dims, interval.hi, dim_max(dims, a, b))};
}

static void demand_access(const Solver *solver, const StencilStep *step) {
    DimTable *dims = solver->cx->dims;
    const StencilStep *apply = step->apply;
    if (!is_temp(solver, step->op->inputs.items[0]))
        return;
    const Box *domain = apply->box ? box_new(solver->cx, apply->rank, apply->box)
                                   : box_of(solver, apply->op->outputs.items[0]);
    Box *box = box_of(solver, step->op->inputs.items[0]);
    Extent demand[MAX_RANK];
    for (int axis = 0; axis < box->rank; axis++) {
        Cause by = {step->op, apply->box ? NULL : apply->op->outputs.items[0],
                    step->mapping ? (int)step->mapping[axis] : axis};
        const Extent *from = &domain->extents[by.axis];
        Dim a = step->low[axis], b = step->high[axis];
        demand[axis] =
            (Extent){shifted(dims, from->cells, a, b), shifted(dims, from->reach, a, b), by, by};
    }
    add_demand(dims, box, demand, domain->is_known);
}

static void demand_sides(const Solver *solver, const StencilStep *step) {
    DimTable *dims = solver->cx->dims;
    const Op *op = step->op;
    for (int input = 0; input < op->inputs.count; input++) {
        int output = input < step->pairs ? input : input - step->pairs;
        bool is_lower = input < step->pairs ||
                        (output >= step->pairs && output < step->pairs + step->lower_extras);
        const Box *whole = box_of(solver, op->outputs.items[output]);
        Extent demand[MAX_RANK];
        memcpy(demand, whole->extents, whole->rank * sizeof *demand);
        Extent *split = &demand[step->axis];
        *(is_lower ? &split->cells.hi : &split->cells.lo) = step->index;
        *(is_lower ? &split->hi_by : &split->lo_by) = (Cause){op};
        Cond has_cells = cond_lt(dims, split->cells.lo, split->cells.hi);
        add_demand(dims, box_of(solver, op->inputs.items[input]), demand,
                   cond_and(dims, whole->is_known, has_cells));
    }
}

static void make_demands(const Solver *solver, const StencilStep *step) {
    if (step->kind == STENCIL_ACCESS || step->kind == STENCIL_DYN_ACCESS) {
        demand_access(solver, step);
    } else if (step->kind == STENCIL_COMBINE) {
        demand_sides(solver, step);
    } else if (step->kind == STENCIL_STORE) {
        Box *box = box_of(solver, step->op->inputs.items[0]);
        widen_by_intervals(solver->cx->dims, box, step->box, step->op);
        box->has_reach = true;
    }
}

// Fitting the fields

static Str intervals_text(Infer *cx, const Interval *intervals, int rank) {
    Buffer out = {cx->arena};
    put_intervals(&out, cx->dims, intervals, rank);
    return buffer_str(&out);
}

// At sizes where `is_known` is false, the box is empty.
static void box_cells(DimTable *dims, const Box *box, Interval *cells) {
    for (int axis = 0; axis < box->rank; axis++) {
        Interval all = box->extents[axis].cells;
        cells[axis] = (Interval){all.lo, dim_choice(dims, box->is_known, all.hi, all.lo)};
    }
}

static Str cause_text(Infer *cx, Cause cause) {
    return cause.op ? op_mention(cx, cause.op) : str_of("its written type");
}

static void report_overrun(Infer *cx, const Box *box, int field, const Interval *held, int axis,
                           bool is_low) {
    const Extent *extent = &box->extents[axis];
    Cause by = is_low ? extent->lo_by : extent->hi_by;
    Dim missing = is_low ? dim_sub(cx->dims, held[axis].lo, extent->cells.lo)
                         : dim_sub(cx->dims, extent->cells.hi, held[axis].hi);
    Str who = by.op == cx->op ? str_of("it") : cause_text(cx, by);
    Str why =
        format_text(cx, "{} needs {} {} {} on axis {}", who, missing,
                    missing == 1 ? "more cell" : "more cells", is_low ? "below" : "above", axis);
    if (cx->failed) {
        report_detail(cx, MESSAGE("note: {}", why));
        return;
    }
    Interval cells[MAX_RANK];
    box_cells(cx->dims, box, cells);
    report_error(cx, "out-of-bounds", "{} {}, but `{}` holds {}: {}", field ? "stores" : "loads",
                 intervals_text(cx, cells, box->rank), input_name(cx, field),
                 intervals_text(cx, held, box->rank), why);
}

// The box must lie in the field that is operand `field` of cx->op.
static void require_fit(const Solver *solver, const Box *box, int field) {
    Infer *cx = solver->cx;
    const Interval *held = grid_of(solver->program, cx->op->inputs.items[field])->bounds;
    Cond is_empty = cond_not(cx->dims, box->is_known);
    for (int end = 0; held && end < 2 * box->rank; end++) {
        int axis = end / 2;
        bool is_low = end % 2 == 0;
        Interval cells = box->extents[axis].cells;
        Cond fits = is_low ? cond_le(cx->dims, held[axis].lo, cells.lo)
                           : cond_le(cx->dims, cells.hi, held[axis].hi);
        if (!require_holds(cx, cond_or(cx->dims, is_empty, fits)))
            report_overrun(cx, box, field, held, axis, is_low);
    }
}

static void add_to_halo(const Solver *solver, const Value *field, const Box *loaded) {
    Infer *cx = solver->cx;
    if (!solver->halos[field->id])
        solver->halos[field->id] = arena_array(cx->arena, Interval, loaded->rank);
    for (int axis = 0; axis < loaded->rank; axis++) {
        Interval *halo = &solver->halos[field->id][axis], reach = loaded->extents[axis].reach;
        halo->lo = dim_max(cx->dims, halo->lo, dim_neg(cx->dims, reach.lo));
        halo->hi = dim_max(cx->dims, halo->hi, reach.hi);
    }
}

static void check_fields(const Solver *solver, const StencilStep *step) {
    Infer *cx = solver->cx;
    const Op *op = step->op;
    if (step->kind == STENCIL_STORE) {
        pass_at_op(cx, op);
        Box *stored = box_new(cx, grid_of(solver->program, op->inputs.items[1])->rank, NULL);
        widen_by_intervals(cx->dims, stored, step->box, op);
        require_fit(solver, stored, 1);
    } else if (step->kind == STENCIL_LOAD) {
        pass_at_op(cx, op);
        require_fit(solver, box_of(solver, op->outputs.items[0]), 0);
        add_to_halo(solver, op->inputs.items[0], box_of(solver, op->outputs.items[0]));
    }
}

// Shapes

static void finish_box(Infer *cx, Box *box, DType dtype) {
    Shape shape = shape_new(cx, box->rank);
    if (box->is_known != COND_FALSE) {
        box->cells = arena_raw_array(cx->arena, Interval, box->rank);
        box_cells(cx->dims, box, box->cells);
        for (int axis = 0; axis < box->rank; axis++)
            shape.dims[axis] = dim_sub(cx->dims, box->cells[axis].hi, box->cells[axis].lo);
    }
    box->type = type_tensor(cx->types, dtype, shape);
}

static void set_shape_from_box(const Solver *solver, const Value *value) {
    Infer *cx = solver->cx;
    const Grid *grid = grid_of(solver->program, value);
    if (grid->kind == GRID_NONE)
        return;
    Box *box = box_of(solver, value);
    if (!box->type)
        finish_box(cx, box, grid->dtype);
    pass_set_type(cx, value,
                  box->type->dtype == grid->dtype
                      ? box->type
                      : type_tensor(cx->types, grid->dtype, box->type->shape));
}

// A temp's bounds are written only where they hold at every size.
static const Type *grid_to_write(const void *state, const Value *value) {
    const Solver *solver = state;
    const Grid *grid = grid_of(solver->program, value);
    if (grid->kind == GRID_NONE)
        return NULL;
    const Box *box = box_of(solver, value);
    if (grid->kind == GRID_FIELD || box->is_known != COND_TRUE)
        return grid->type;
    Grid found = *grid;
    Interval cells[MAX_RANK];
    box_cells(solver->cx->dims, box, cells);
    found.bounds = cells;
    for (int axis = 0; axis < box->rank; axis++)
        if (!dim_is_known(cells[axis].lo) || !dim_is_known(cells[axis].hi))
            return grid->type;
    return have_one_box(grid, &found) ? grid->type : temp_type(solver->cx->types, &found);
}

static bool account_for_extent(const void *state, const Value *value, int axis, SizeAccount *out) {
    const Solver *solver = state;
    Infer *cx = solver->cx;
    const Box *box = is_temp(solver, value) ? solver->boxes[value->id] : NULL;
    if (!box || !box->cells || axis < 0 || axis >= box->rank)
        return false;
    Cause ends[] = {box->extents[axis].lo_by, box->extents[axis].hi_by};
    Str cells = intervals_text(cx, &box->cells[axis], 1);
    out->text =
        ends[0].op == ends[1].op
            ? format_text(cx, "is the cells {} of `{}`, which {} needs", cells, value->name,
                          cause_text(cx, ends[0]))
            : format_text(cx, "is the cells {} of `{}`: {} needs the first, and {} the last", cells,
                          value->name, cause_text(cx, ends[0]), cause_text(cx, ends[1]));
    for (const Cause *end = ends; end < ends + COUNT_OF(ends); end++) {
        const Box *served = end->from ? solver->boxes[end->from->id] : NULL;
        if (served && served->type)
            array_push(cx->arena, &out->sources,
                       (SizePlace){end->from, pass_analysis(cx)->values[end->from->id].scope,
                                   shape_dim(served->type->shape, end->axis), end->axis});
    }
    return true;
}

static const void *find_bounds(Infer *cx) {
    Program program = program_check(cx);
    uint32_t count = cx->graph->value_count;
    Solver solver = {cx, arena_copy(cx->arena, &program, sizeof program),
                     arena_array(cx->arena, Box *, count),
                     arena_array(cx->arena, Interval *, count)};
    pass_at_op(cx, NULL);
    array_each (step, &program.steps) {
        share_boxes(&solver, *step);
    }
    for (size_t i = program.steps.count; i-- > 0;)
        make_demands(&solver, program.steps.items[i]);
    array_each (step, &program.steps) {
        check_fields(&solver, *step);
    }
    pass_at_op(cx, NULL);
    for (uint32_t id = 0; id < count; id++)
        set_shape_from_box(&solver, program.use_def->value_sites[id].value);
    const Solver *solved = arena_copy(cx->arena, &solver, sizeof solver);
    pass_analysis(cx)->respeller = (Respeller){grid_to_write, solved, account_for_extent};
    return solved;
}

// The answer

// NULL unless the value is a field or a temp.
static const Box *solved_box(const Solver *solver, const Value *value) {
    return grid_of(solver->program, value)->kind == GRID_NONE ? NULL : solver->boxes[value->id];
}

static void record_intervals(Record *out, const char *key, const Interval *intervals, int rank) {
    record_open_list(out, key);
    for (int axis = 0; axis < rank; axis++)
        record_shape(out, NULL, SHAPE(intervals[axis].lo, intervals[axis].hi));
    record_close(out);
}

static void record_value(Record *out, const void *result, const Value *value) {
    const Solver *solver = result;
    const Box *box = solved_box(solver, value);
    if (box && box->cells)
        record_intervals(out, "bounds", box->cells, box->rank);
    else if (box || grid_of(solver->program, value)->problem)
        record_null(out, "bounds");
    if (box && solver->halos[value->id])
        record_intervals(out, "halo", solver->halos[value->id], box->rank);
}

static void put_bounds(Buffer *out, const void *result, const Value *value) {
    const Solver *solver = result;
    const Box *box = solved_box(solver, value);
    if (!box)
        return;
    put_text(out, box->cells ? "bounds " : "bounds ?");
    if (box->cells)
        put_intervals(out, solver->cx->dims, box->cells, box->rank);
}

static void remark_on_value(Buffer *out, const void *result, const Value *value) {
    const Solver *solver = result;
    const Box *box = solved_box(solver, value);
    if (!box)
        return;
    put_bounds(out, result, value);
    if (solver->halos[value->id]) {
        put_text(out, "\nhalo ");
        put_intervals(out, solver->cx->dims, solver->halos[value->id], box->rank);
    }
    put_char(out, '\n');
}

const Pass stencil_bounds_pass = {"bounds",
                                  "stencil",
                                  find_bounds,
                                  .record_value = record_value,
                                  .remark_on_value = remark_on_value,
                                  .put_hint = put_bounds};
