#include "dialects/stencil/types.h"

// What stands between `opening` and the last `>`; false if the text is not of that form.
static bool unwrap(Str text, const char *opening, Str *inside) {
    if (!str_starts_with(text, opening) || !str_ends_with(text, ">"))
        return false;
    *inside = str_trim(str_slice(text, strlen(opening), text.size - 1));
    return true;
}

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
    if (unwrap(type->spelling, "!stencil.temp<", inside))
        return GRID_TEMP;
    return unwrap(type->spelling, "!stencil.field<", inside) ? GRID_FIELD : GRID_NONE;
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
    return (Grid){
        .kind = kind,
        .rank = rank,
        .bounds = known == rank ? arena_copy(types->arena, bounds, rank * sizeof *bounds) : NULL,
        .element = text,
        .dtype = dtype_named(types, text),
    };
}

const Type *element_type(TypeTable *types, Str spelling) {
    Shape shape = SCALAR_SHAPE;
    Dim sizes[MAX_RANK];
    Str text;
    if (!unwrap(spelling, "tensor<", &text))
        return type_intern(types, &(Type){TYPE_SCALAR, dtype_named(types, spelling), shape});
    for (shape.dims = sizes; text.size && strchr("?0123456789", text.data[0]); shape.rank++) {
        types_check_rank(types, shape.rank + 1);
        size_t left = text.size;
        sizes[shape.rank] = take_bound(types->dims, &text, 'x');
        if (text.size == left)
            return type_opaque(types, spelling);
    }
    return type_tensor(types, dtype_named(types, text), shape);
}

static bool are_alike(const Type *a, const Type *b) {
    return a->dtype == DTYPE_UNKNOWN ||
           (a->dtype == b->dtype && (a->shape.rank == b->shape.rank || a->shape.rank < 0));
}

bool is_element_of(TypeTable *types, const Type *type, const Grid *grid) {
    if (type->kind == TYPE_OPAQUE) {
        Str spelling = type->spelling;
        unwrap(spelling, "!stencil.result<", &spelling);
        type = element_type(types, spelling);
    }
    return (type->dtype == grid->dtype && type->shape.rank == 0) ||
           are_alike(type, element_type(types, grid->element));
}

bool have_one_element(TypeTable *types, const Grid *a, const Grid *b) {
    return a->dtype == b->dtype || is_element_of(types, element_type(types, a->element), b);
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
