#include "dialects/stencil/types.h"

static Str after(Str text, size_t count) {
    return str_trim(str_slice(text, count, text.size));
}

// Takes an expression, and the `end` that follows it outside any parentheses.
static Dim take_bound(DimTable *dims, Str *text, char end) {
    size_t size = 0;
    for (ptrdiff_t depth = 0; size < text->size && (depth || text->data[size] != end); size++)
        depth += (text->data[size] == '(') - (text->data[size] == ')');
    if (size == text->size)
        return DIM_UNKNOWN;
    const char *error = NULL;
    Dim bound = dim_parse(dims, str_slice(*text, 0, size), &error);
    *text = after(*text, size + 1);
    return bound;
}

// Takes one axis and the `x` after it. Returns the problem, if there is one.
static const char *take_axis(DimTable *dims, Str *text, Interval *interval) {
    bool is_unknown = text->data[0] == '?';
    *text = after(*text, 1);
    *interval = (Interval){DIM_UNKNOWN, DIM_UNKNOWN};
    if (!is_unknown) {
        interval->lo = take_bound(dims, text, ',');
        interval->hi = take_bound(dims, text, ']');
        if (!dim_is_known(interval->lo) || !dim_is_known(interval->hi))
            return "has an axis that is neither `?` nor `[lo, hi]`";
        if (cond_lt(dims, interval->lo, interval->hi) == COND_FALSE)
            return "has an upper bound that is not above its lower bound";
    }
    if (!str_starts_with(*text, "x"))
        return "lacks an `x` after an axis";
    *text = after(*text, 1);
    return NULL;
}

static GridKind unwrap_grid(const Type *type, Str *inside) {
    if (!type || type->kind != TYPE_OPAQUE)
        return GRID_NONE;
    if (spelling_unwrap(type->spelling, "!stencil.temp<", inside))
        return GRID_TEMP;
    return spelling_unwrap(type->spelling, "!stencil.field<", inside) ? GRID_FIELD : GRID_NONE;
}

Str grid_element(const Type *type) {
    Str text = {0};
    unwrap_grid(type, &text);
    while (str_starts_with(text, "?") || str_starts_with(text, "[")) {
        const char *end = text.data[0] == '?' ? text.data : memchr(text.data, ']', text.size);
        text = after(text, end ? (size_t)(end - text.data) + 1 : text.size);
        text = after(text, str_starts_with(text, "x"));
    }
    return text;
}

Grid grid_parse(TypeTable *types, const Type *type) {
    Str text;
    GridKind kind = unwrap_grid(type, &text);
    if (kind == GRID_NONE)
        return (Grid){GRID_NONE};

    Interval bounds[MAX_RANK];
    int rank = 0, known = 0;
    while (str_starts_with(text, "?") || str_starts_with(text, "[")) {
        types_check_rank(types, rank + 1);
        const char *problem = take_axis(types->dims, &text, &bounds[rank]);
        if (problem)
            return (Grid){.problem = problem};
        known += dim_is_known(bounds[rank++].lo);
    }
    if (known && known < rank)
        return (Grid){.problem = "mixes `?` with intervals"};
    if (!text.size || (text.data[0] >= '0' && text.data[0] <= '9'))
        return (Grid){.problem = "is not of the form `<[lo,hi]x...xf64>` or `<?x...xf64>`"};
    DType dtype = dtype_named(types, text);
    if (!dtype_is_valid(types, dtype))
        return (Grid){.problem = "has no known element type"};
    return (Grid){
        .kind = kind,
        .rank = rank,
        .type = type,
        .bounds = known == rank ? arena_copy(types->arena, bounds, rank * sizeof *bounds) : NULL,
        .element = text,
        .dtype = dtype,
    };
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
    put_str(&spelling, grid->element);
    put_char(&spelling, '>');
    return type_opaque(types, buffer_str(&spelling));
}

static bool are_alike(const Type *a, const Type *b) {
    return a->dtype == DTYPE_UNKNOWN ||
           (a->dtype == b->dtype && (a->shape.rank == b->shape.rank || a->shape.rank < 0));
}

bool is_element_of(TypeTable *types, const Type *type, const Grid *grid) {
    if (type->kind == TYPE_OPAQUE) {
        Str spelling = type->spelling;
        spelling_unwrap(spelling, "!stencil.result<", &spelling);
        type = type_spelled(types, spelling);
    }
    return (type->dtype == grid->dtype && type->shape.rank == 0) ||
           are_alike(type, type_spelled(types, grid->element));
}

bool have_one_element(TypeTable *types, const Grid *a, const Grid *b) {
    return a->dtype == b->dtype || is_element_of(types, type_spelled(types, a->element), b);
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
