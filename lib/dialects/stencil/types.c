#include "dialects/stencil/types.h"

#include "formats/mlir/fragment.h"

static GridKind grid_kind(const Type *type) {
    return type_is_named(type, "stencil.temp")    ? GRID_TEMP
           : type_is_named(type, "stencil.field") ? GRID_FIELD
                                                  : GRID_NONE;
}

const Type *grid_element(const Type *type) {
    return grid_kind(type) == GRID_NONE ? NULL : type_held(type, "element");
}

// Item `index` of an axis's `[lo, hi]`: a number or an expression.
static Dim bound_of(DimTable *dims, const Attr *axis, int index) {
    const char *error = NULL;
    if ((axis->kind != ATTR_INTS && axis->kind != ATTR_LIST) || axis->count != 2)
        return DIM_UNKNOWN;
    if (axis->kind == ATTR_INTS)
        return axis->ints[index];
    const Attr *bound = &axis->items[index];
    return bound->kind == ATTR_INT      ? bound->integer
           : bound->kind == ATTR_STRING ? dim_parse(dims, bound->string, &error)
                                        : DIM_UNKNOWN;
}

// Fills in the bounds, which stay NULL for `?` on every axis. Returns the problem, if there is one.
static const char *read_bounds(TypeTable *types, const Attr *axes, Grid *grid) {
    Interval *bounds = arena_raw_array(types->arena, Interval, axes->count);
    int known = 0;
    for (int i = 0; i < axes->count; i++) {
        const Attr *axis = axes->kind == ATTR_LIST
                               ? &axes->items[i]
                               : &(Attr){.kind = ATTR_INT, .integer = axes->ints[i]};
        if (axis->kind == ATTR_INT && axis->integer == DIM_UNKNOWN)
            continue;
        bounds[i] = (Interval){bound_of(types->dims, axis, 0), bound_of(types->dims, axis, 1)};
        if (!dim_is_known(bounds[i].lo) || !dim_is_known(bounds[i].hi))
            return "has an axis that is neither `?` nor `[lo, hi]`";
        if (cond_lt(types->dims, bounds[i].lo, bounds[i].hi) == COND_FALSE)
            return "has an upper bound that is not above its lower bound";
        known++;
    }
    grid->bounds = known == axes->count ? bounds : NULL;
    return known && known < axes->count ? "mixes `?` with intervals" : NULL;
}

Grid grid_parse(TypeTable *types, const Type *type) {
    Grid grid = {grid_kind(type), .type = type, .element = grid_element(type)};
    if (grid.kind == GRID_NONE)
        return (Grid){GRID_NONE};
    const Attr *axes = type_parameter(type, "shape");
    const Attr *spelling = type_parameter(type, "element_spelling");
    if (!grid.element || !axes || !spelling || spelling->kind != ATTR_STRING ||
        (axes->kind != ATTR_INTS && axes->kind != ATTR_LIST) || type_unnamed_parameter(type, 0))
        return (Grid){.problem = "is not of the form `<[lo,hi]x...xf64>` or `<?x...xf64>`, with a "
                                 "known element type"};
    types_check_rank(types, axes->count);
    const char *problem = read_bounds(types, axes, &grid);
    if (problem)
        return (Grid){.problem = problem};
    grid.rank = axes->count;
    grid.element_spelling = spelling->string;
    grid.dtype = dtype_named(types, spelling->string);
    return grid;
}

const Type *temp_type(TypeTable *types, const Grid *grid) {
    Buffer spelling = {types->arena};
    put_text(&spelling, "!stencil.temp<");
    for (int axis = 0; axis < grid->rank; axis++) {
        if (!grid->bounds) {
            put_text(&spelling, "?x");
            continue;
        }
        put_char(&spelling, '[');
        put_dim(&spelling, types->dims, grid->bounds[axis].lo);
        put_char(&spelling, ',');
        put_dim(&spelling, types->dims, grid->bounds[axis].hi);
        put_text(&spelling, "]x");
    }
    put_str(&spelling, grid->element_spelling);
    put_char(&spelling, '>');
    return mlir_type_spelled(types, buffer_str(&spelling));
}

bool is_element_of(const Type *type, const Grid *grid) {
    const Type *result = type_is_named(type, "stencil.result") ? type_held(type, "element") : NULL;
    type = result ? result : type;
    return type->dtype == DTYPE_UNKNOWN || (type->dtype == grid->dtype && type->shape.rank == 0) ||
           (grid->element && type->dtype == grid->element->dtype &&
            (type->shape.rank == grid->element->shape.rank || type->shape.rank < 0));
}

bool have_one_element(const Grid *a, const Grid *b) {
    return a->dtype == b->dtype || !a->element || is_element_of(a->element, b);
}

bool have_one_box(const Grid *a, const Grid *b) {
    if (a->rank != b->rank || !a->bounds != !b->bounds)
        return false;
    return !a->bounds || memcmp(a->bounds, b->bounds, a->rank * sizeof(Interval)) == 0;
}

void put_intervals(Buffer *out, DimTable *dims, const Interval *intervals, int rank) {
    for (int axis = 0; axis < rank; axis++) {
        put_text(out, axis ? " x [" : "[");
        put_dim(out, dims, intervals[axis].lo);
        put_text(out, ", ");
        put_dim(out, dims, intervals[axis].hi);
        put_char(out, ']');
    }
}
