// The rules of the affine dialect.
#include "dialects/affine/affine.h"
#include "dialects/memref/memref.h"
#include "dialects/scf/scf.h"

// Applies the map in `attribute` to the operands from `*next` on, and advances `*next` past them.
// The count is -1 after an error.
static DimList apply_map(Infer *cx, const char *attribute, int *next) {
    const AffineMap *map = require_map(cx, find_attr(cx, attribute));
    if (!map)
        return (DimList){-1, NULL};
    int count = affine_argument_count(map);
    if (*next + count > input_count(cx)) {
        require_all_taken(cx, *next + count);
        return (DimList){-1, NULL};
    }
    Dim *arguments = arena_raw_array(cx->arena, Dim, count);
    for (int i = 0; i < count; i++)
        arguments[i] = input_int(cx, (*next)++);
    Cond is_defined;
    Dim *results = affine_apply(cx->arena, cx->dims, map, arguments, &is_defined);
    // Dividing by a negative number is no error, but its result is undefined.
    for (int i = 0; i < map->result_count && is_defined == COND_FALSE; i++)
        results[i] = DIM_UNKNOWN;
    if (is_defined == COND_FALSE)
        may_trap(cx, "a divisor is not positive");
    else
        require_holds(cx, is_defined);
    return (DimList){map->result_count, results};
}

// The least or the greatest of `count` items from `first`, by FOLD_MIN or FOLD_MAX.
static Dim extreme_of(Infer *cx, DimList list, int first, int count, Fold fold) {
    Dim extreme = count > 0 ? dim_list_at(list, first, DIM_UNKNOWN) : DIM_UNKNOWN;
    for (int i = 1; i < count; i++)
        extreme = (fold == FOLD_MIN ? dim_min : dim_max)(cx->dims, extreme,
                                                         dim_list_at(list, first + i, DIM_UNKNOWN));
    return extreme;
}

// Also `min` and `max`, whose maps have several results.
static void infer_apply(Infer *cx) {
    int next = 0;
    DimList results = apply_map(cx, "map", &next);
    if (results.count >= 0 && require_all_taken(cx, next))
        set_scalar(cx, DTYPE_INDEX, extreme_of(cx, results, 0, results.count, cx->rule->variant));
}

static void infer_for(Infer *cx) {
    int next = 0;
    DimList lower = apply_map(cx, "lowerBoundMap", &next);
    DimList upper = apply_map(cx, "upperBoundMap", &next);
    Induction induction = {extreme_of(cx, lower, 0, lower.count, FOLD_MAX),
                           extreme_of(cx, upper, 0, upper.count, FOLD_MIN),
                           attr_int(cx, "step", 1)};
    if (!cx->failed)
        infer_sequential_loop(cx, &induction, 1, next);
}

// The next bound, of the group of results that starts at `*first`.
static Dim take_group(Infer *cx, DimList results, Dim size, int *first, Fold fold) {
    int count = size >= 0 && size <= results.count - *first ? (int)size : 0;
    *first += count;
    return extreme_of(cx, results, *first - count, count, fold);
}

static void infer_parallel(Infer *cx) {
    int next = 0, in_lower = 0, in_upper = 0;
    DimList lower = apply_map(cx, "lowerBoundsMap", &next);
    DimList upper = apply_map(cx, "upperBoundsMap", &next);
    DimList lower_groups = attr_ints(cx, "lowerBoundsGroups");
    DimList upper_groups = attr_ints(cx, "upperBoundsGroups"), steps = attr_ints(cx, "steps");
    int count = steps.count < 0 ? 0 : steps.count;
    Induction *inductions = arena_raw_array(cx->arena, Induction, count);
    for (int i = 0; i < count; i++)
        inductions[i] =
            (Induction){take_group(cx, lower, dim_list_at(lower_groups, i, 1), &in_lower, FOLD_MAX),
                        take_group(cx, upper, dim_list_at(upper_groups, i, 1), &in_upper, FOLD_MIN),
                        steps.at[i]};
    if (!cx->failed && require_all_taken(cx, next))
        infer_parallel_loop(cx, inductions, count, next);
}

static void infer_affine_if(Infer *cx) {
    int next = 0;
    DimList constraints = apply_map(cx, "condition", &next);
    if (constraints.count < 0 || !require_all_taken(cx, next))
        return;
    const AffineResult *kinds = find_attr(cx, "condition")->map->results;
    Cond holds = COND_TRUE;
    for (int i = 0; i < constraints.count; i++)
        holds =
            cond_and(cx->dims, holds,
                     (kinds[i].is_equality ? cond_eq : cond_ge)(cx->dims, constraints.at[i], 0));
    infer_choice(cx, holds);
}

// `variant` is the memref's place among the operands, and `data` the op's effect.
static void infer_access(Infer *cx) {
    infer_effect(cx);
    int memref = cx->rule->variant, next = memref + 1;
    DimList position = apply_map(cx, "map", &next);
    if (position.count < 0 || !require_all_taken(cx, next) ||
        !require_rank(cx, memref, position.count))
        return;
    for (int axis = 0; axis < position.count && !cx->failed; axis++) {
        Dim index = position.at[axis];
        Cond is_inside = cond_and(cx->dims, cond_ge(cx->dims, index, 0),
                                  cond_lt(cx->dims, index, input_dim(cx, memref, axis)));
        if (!require_holds(cx, is_inside))
            report_error(cx, "index-out-of-range",
                         "has the index {} on axis {} of `{}`, which is {}", index, axis,
                         input_name(cx, memref), input_type(cx, memref));
    }
}

// The basis of a linearized index, without its first size, which an op may or may not list. `count`
// is the number of indices. MLIR 19 gives the whole basis as operands.
static Shape inner_basis(Infer *cx, int next, int count) {
    DimList listed = attr_ints(cx, "static_basis");
    if (listed.count < 0)
        listed = (DimList){input_count(cx) - next, shape_new(cx, input_count(cx) - next).dims};
    Shape basis = fill_placeholders(cx, listed, &next);
    if (count < 1 || (basis.rank != count && basis.rank != count - 1))
        invalid_op(cx, "has a basis of {} sizes for {} indices", basis.rank, count);
    return !cx->failed && require_all_taken(cx, next)
               ? shape_part(basis, basis.rank - (count - 1), basis.rank)
               : shape_unknown();
}

static void infer_delinearize(Infer *cx) {
    Shape basis = inner_basis(cx, 1, output_count(cx));
    Dim rest = input_int(cx, 0);
    for (int i = basis.rank; i >= 0; i--) {
        Dim size = i ? basis.dims[i - 1] : 1;
        if (!require(cx, cond_ge(cx->dims, size, 1), "has {} in its basis", size))
            return;
        if (written_type(cx, i)->kind != TYPE_OPAQUE)
            set_info(cx, i,
                     info_of_fill(cx, type_of_element(cx->types, DTYPE_INDEX),
                                  i ? dim_mod(cx->dims, rest, size) : rest));
        rest = dim_floor_div(cx->dims, rest, size);
    }
}

static void infer_linearize(Infer *cx) {
    int count = segment_size(cx, 0, input_count(cx));
    Shape basis = inner_basis(cx, count, count);
    Dim index = basis.rank < 0 ? DIM_UNKNOWN : input_int(cx, 0);
    for (int i = 0; i < basis.rank; i++)
        index = dim_add(cx->dims, dim_mul(cx->dims, index, basis.dims[i]), input_int(cx, i + 1));
    set_scalar(cx, DTYPE_INDEX, index);
}

// clang-format off
static const OpRule rules[] = {
    {"apply",             .inputs = {0, MANY}, infer_apply},
    {"delinearize_index", .inputs = {1, MANY}, infer_delinearize, .flags = OP_ANY_KIND},
    {"dma_start",         .inputs = {0, MANY}, infer_effect,      .flags = OP_ANY, .data = WRITES},
    {"dma_wait",          .inputs = {0, MANY}, infer_effect,      .flags = OP_ANY, .data = WRITES},
    {"for",               .inputs = {0, MANY}, infer_for,         .flags = OP_ANY},
    {"if",                .inputs = {0, MANY}, infer_affine_if},
    {"linearize_index",   .inputs = {1, MANY}, infer_linearize,   .flags = OP_ANY_KIND},
    {"load",              .inputs = {1, MANY}, infer_access,      .data = READS},
    {"max",               .inputs = {0, MANY}, infer_apply,       .variant = FOLD_MAX},
    {"min",               .inputs = {0, MANY}, infer_apply,       .variant = FOLD_MIN},
    {"parallel",          .inputs = {0, MANY}, infer_parallel},
    {"prefetch",          .inputs = {1, MANY}, infer_effect,      .data = READS},
    {"store",             .inputs = {2, MANY}, infer_access,      .flags = OP_ANY_KIND, .variant = 1, .data = WRITES},
    {"vector_load",       .inputs = {1, MANY}, infer_access,      .data = READS},
    {"vector_store",      .inputs = {2, MANY}, infer_access,      .flags = OP_ANY_KIND, .variant = 1, .data = WRITES},
    {"yield",             .inputs = {0, MANY}, infer_as_written,  .flags = OP_ANY | OP_TOTAL},
    {0},
};
// clang-format on

const Dialect affine_dialect = {.tables = (const OpTable[]){{"affine", rules}, {0}},
                                .written_types_bind = true};
