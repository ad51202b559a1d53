#include "infer/real.h"

#include "dim/node.h"

static const Extremes NO_EXTREMES = {DIM_UNKNOWN, DIM_UNKNOWN, false};

static Known *known_new(Infer *cx) {
    Known *known = arena_alloc(cx->arena, sizeof *known);
    *known = (Known){NULL, NULL, DIM_UNKNOWN, NO_EXTREMES};
    return known;
}

static bool is_small(const Type *type) {
    return type->size >= 0 && type->size <= MOST_KNOWN;
}

static bool holds_integers(const Infer *cx, const Type *type) {
    return dtype_is(cx->types, type->dtype, CLASS_INTEGER);
}

static Dim literal_element(Infer *cx, const Tensor *literal, int64_t index) {
    int64_t integer;
    double real;
    if (tensor_int(cx->types, literal, index, &integer)) {
        bool is_signed = dtype_is(cx->types, literal->type->dtype, CLASS_SIGNED);
        if (literal->type->dtype == DTYPE_I1)
            return integer != 0;
        return integer < 0 && !is_signed ? DIM_UNKNOWN : dim_of_int(integer);
    }
    return tensor_float(literal, index, &real) ? real_of_double(cx, real) : DIM_UNKNOWN;
}

// Decodes a literal on first use. Returns NULL if the elements are not listed.
static const Dim *listed_elements(Infer *cx, const Info *info) {
    Known *known = info->known;
    if (!known || !known->literal || known->elements)
        return known ? known->elements : NULL;
    int64_t count = known->literal->type->size;
    Dim *elements = arena_raw_array(cx->arena, Dim, count);
    for (int64_t i = 0; i < count; i++)
        elements[i] = literal_element(cx, known->literal, i);
    return known->elements = elements;
}

Info info_of_fill(Infer *cx, const Type *type, Dim fill) {
    Known *known = dim_is_known(fill) ? known_new(cx) : NULL;
    if (known)
        known->fill = fill;
    return (Info){type, known, COND_TRUE};
}

Info info_of_literal(Infer *cx, const Tensor *literal) {
    if (literal->storage == TENSOR_ABSENT)
        return (Info){literal->type, NULL, COND_TRUE};
    if (literal->is_splat && literal->type->size != 1)
        return info_of_fill(cx, literal->type, literal_element(cx, literal, 0));
    Known *known = known_new(cx);
    known->literal = literal;
    return (Info){literal->type, known, COND_TRUE};
}

Dims info_elements(Infer *cx, const Info *info) {
    const Dim *listed = listed_elements(cx, info);
    if (listed)
        return (Dims){(int)info->type->size, listed};
    if (!is_small(info->type))
        return (Dims){-1, NULL};
    Dim *elements = arena_raw_array(cx->arena, Dim, info->type->size);
    for (int64_t i = 0; i < info->type->size; i++)
        elements[i] = info->known ? info->known->fill : DIM_UNKNOWN;
    return (Dims){(int)info->type->size, elements};
}

Dim info_fill(Infer *cx, const Info *info) {
    const Dim *listed = listed_elements(cx, info);
    if (!listed || info->type->size == 0)
        return info->known ? info->known->fill : DIM_UNKNOWN;
    for (int64_t i = 1; i < info->type->size; i++)
        if (listed[i] != listed[0])
            return DIM_UNKNOWN;
    return listed[0];
}

Extremes info_extremes(Infer *cx, const Info *info) {
    Known *known = info->known;
    if (!known || !holds_integers(cx, info->type))
        return NO_EXTREMES;
    if (dim_is_known(known->fill))
        return (Extremes){known->fill, known->fill, true};
    const Dim *listed = listed_elements(cx, info);
    if (!listed || info->type->size == 0 || dim_is_known(known->extremes.min) ||
        dim_is_known(known->extremes.max))
        return known->extremes;
    Extremes extremes = {listed[0], listed[0], true};
    bool are_numbers = dim_is_int(listed[0]);
    for (int64_t i = 1; i < info->type->size; i++) {
        are_numbers &= dim_is_int(listed[i]);
        extremes.min = dim_min(cx->dims, extremes.min, listed[i]);
        extremes.max = dim_max(cx->dims, extremes.max, listed[i]);
    }
    // Formulas were simplified by this op's facts, which the next may not have.
    if (are_numbers)
        known->extremes = extremes;
    return extremes;
}

// A size may have been computed before the op's other operands showed which of its cases holds.
Dims input_ints(Infer *cx, int input) {
    const Info *info = input_info(cx, input);
    Dims list = info_elements(cx, holds_integers(cx, info->type) ? info : &(Info){info->type});
    Dim *settled = NULL;
    for (int i = 0; i < list.count; i++) {
        Dim element = dim_is_int(list.at[i]) ? list.at[i] : dim_settle_cases(cx->dims, list.at[i]);
        if (element == list.at[i])
            continue;
        if (!settled)
            list.at = settled = arena_copy(cx->arena, list.at, list.count * sizeof(Dim));
        settled[i] = element;
    }
    return list;
}

Dim input_int(Infer *cx, int input) {
    return holds_integers(cx, input_type(cx, input)) ? input_fill(cx, input) : DIM_UNKNOWN;
}

Cond input_cond(Infer *cx, int input) {
    return input_dtype(cx, input) == DTYPE_I1 ? input_fill(cx, input) : DIM_UNKNOWN;
}

bool infos_agree(Infer *cx, const Info *a, const Info *b) {
    if (a->known == b->known || !a->known || !b->known)
        return a->known == b->known;
    Dims left = info_elements(cx, a), right = info_elements(cx, b);
    if (left.count != right.count ||
        (left.count > 0 && memcmp(left.at, right.at, left.count * sizeof(Dim)) != 0))
        return false;
    if (memcmp(&a->known->progression, &b->known->progression, sizeof(Progression)) != 0)
        return false;
    Extremes x = info_extremes(cx, a), y = info_extremes(cx, b);
    return info_fill(cx, a) == info_fill(cx, b) && x.min == y.min && x.max == y.max &&
           x.are_attained == y.are_attained;
}

// The result's own contents, which no operand shares.
static Known *fresh_contents(Infer *cx, int output) {
    return cx->infos[cx->op->outputs.items[output]->id].known = known_new(cx);
}

Dim *info_new_elements(Infer *cx, Info *info) {
    if (!is_small(info->type))
        return NULL;
    Dim *elements = arena_alloc(cx->arena, info->type->size * sizeof(Dim));
    info->known = known_new(cx);
    info->known->elements = elements;
    return elements;
}

Dim *new_elements(Infer *cx, int output) {
    return has_output(cx, output)
               ? info_new_elements(cx, &cx->infos[cx->op->outputs.items[output]->id])
               : NULL;
}

void set_fill(Infer *cx, int output, Dim fill) {
    if (has_output(cx, output) && dim_is_known(fill))
        fresh_contents(cx, output)->fill = fill;
}

Info info_of_extremes(Infer *cx, const Type *type, Extremes extremes) {
    bool says_something = dim_is_known(extremes.min) || dim_is_known(extremes.max);
    Known *known = says_something && holds_integers(cx, type) ? known_new(cx) : NULL;
    if (known)
        known->extremes = extremes;
    return (Info){type, known, COND_TRUE};
}

// Elements that are listed already say more.
void set_extremes(Infer *cx, int output, Extremes extremes) {
    const Info *info = output_info(cx, output);
    if (!info->known)
        set_info(cx, output, info_of_extremes(cx, info->type, extremes));
}

static bool is_whole(const Infer *cx, Dim element) {
    return dim_is_known(element) && !dim_has_kind(cx->dims, element, DIM_FRACTION);
}

Info info_with_progression(Infer *cx, Info info, Progression progression) {
    if (progression.step == 0 || !is_whole(cx, progression.first) ||
        !is_whole(cx, progression.step))
        return info;
    info.known = info.known ? info.known : known_new(cx);
    info.known->progression = progression;
    return info;
}

static Dim progression_at(DimTable *dims, Progression progression, Dim index) {
    return dim_add(dims, progression.first, dim_mul(dims, index, progression.step));
}

void set_progression(Infer *cx, int output, Progression progression, Dim length) {
    DimTable *dims = cx->dims;
    if (!is_whole(cx, progression.first) || !is_whole(cx, progression.step))
        return;
    // The ends matter only where there are elements, so the length needs no clamp at 0.
    Dim last = simplify_supposing(dims, cond_ge(dims, length, 1),
                                  progression_at(dims, progression, dim_sub(dims, length, 1)));
    Cond rises = cond_ge(dims, progression.step, 0);
    if (dim_is_int(rises))
        set_extremes(cx, output,
                     rises ? (Extremes){progression.first, last, true}
                           : (Extremes){last, progression.first, true});
    set_info(cx, output, info_with_progression(cx, *output_info(cx, output), progression));
}

static void keep_summary(Infer *cx, int output, int input, bool is_complete) {
    const Info *source = input_info(cx, input);
    if (!source->known || source->type->dtype != output_info(cx, output)->type->dtype)
        return;
    set_fill(cx, output, info_fill(cx, source));
    Extremes extremes = info_extremes(cx, source);
    extremes.are_attained &= is_complete;
    set_extremes(cx, output, extremes);
}

void keep_elements(Infer *cx, int output, int input) {
    const Info *source = input_info(cx, input);
    const Type *type = output_info(cx, output)->type;
    if (source->known && type->size == source->type->size && type->dtype == source->type->dtype)
        set_info(cx, output, (Info){type, source->known, COND_TRUE});
    else
        keep_summary(cx, output, input, true);
}

void keep_some_elements(Infer *cx, int output, int input) {
    keep_summary(cx, output, input, false);
}

// Whether the result's elements can be picked from the operand's list.
static bool can_pick(Infer *cx, int output, int input) {
    const Info *source = input_info(cx, input);
    const Type *type = output_info(cx, output)->type;
    return source->known && is_small(type) && type->dtype == source->type->dtype &&
           listed_elements(cx, source);
}

static Dim walked_element(const Dim *elements, Shape from, Shape to, const Walk *walks,
                          int64_t index) {
    int64_t offset = 0;
    for (int axis = to.rank - 1; axis >= 0; index /= to.dims[axis--]) {
        const Walk *walk = &walks[axis];
        int64_t place;
        if (walk->axis < 0)
            continue;
        if (walk->axis >= from.rank ||
            __builtin_mul_overflow(walk->step, index % to.dims[axis], &place) ||
            __builtin_add_overflow(place, walk->start, &place))
            return DIM_UNKNOWN;
        place = from.dims[walk->axis] == 1 ? 0 : place;
        if (place < 0 || place >= from.dims[walk->axis])
            return DIM_UNKNOWN;
        for (int later = walk->axis + 1; later < from.rank; later++)
            place *= from.dims[later];
        offset += place;
    }
    return elements[offset];
}

void walk_elements(Infer *cx, int output, int input, const Walk *walks, bool is_complete) {
    if (!can_pick(cx, output, input)) {
        keep_summary(cx, output, input, is_complete);
        return;
    }
    const Info *source = input_info(cx, input);
    const Type *type = output_info(cx, output)->type;
    Dim *elements = new_elements(cx, output);
    for (int64_t i = 0; elements && i < type->size; i++)
        elements[i] = source->type->size == 0
                          ? DIM_UNKNOWN
                          : walked_element(source->known->elements, source->type->shape,
                                           type->shape, walks, i);
}

static void broadcast_walks(Shape from, Shape to, Walk *walks) {
    for (int axis = 0; axis < to.rank; axis++)
        walks[axis] = (Walk){axis < to.rank - from.rank ? -1 : axis - (to.rank - from.rank), 0, 1};
}

void broadcast_elements(Infer *cx, int output, int input) {
    Walk walks[MAX_RANK];
    if (!input_info(cx, input)->known)
        return;
    broadcast_walks(input_shape(cx, input), output_info(cx, output)->type->shape, walks);
    walk_elements(cx, output, input, walks, true);
}

Dim broadcast_element(Infer *cx, const Info *info, const Type *result, int64_t index) {
    const Dim *listed = listed_elements(cx, info);
    if (!listed || info->type->size == 0)
        return info->known ? info->known->fill : DIM_UNKNOWN;
    if (info->type->size == 1 || info->type->size == result->size)
        return listed[info->type->size == 1 ? 0 : index];
    Walk walks[MAX_RANK];
    broadcast_walks(info->type->shape, result->shape, walks);
    return walked_element(listed, info->type->shape, result->shape, walks, index);
}

static void concat_extremes(Infer *cx, int output, int count) {
    Extremes all = info_extremes(cx, input_info(cx, 0));
    for (int i = 1; i < count && (dim_is_known(all.min) || dim_is_known(all.max)); i++) {
        Extremes one = info_extremes(cx, input_info(cx, i));
        all = (Extremes){dim_min(cx->dims, all.min, one.min), dim_max(cx->dims, all.max, one.max),
                         false};
    }
    set_extremes(cx, output, all);
}

void concat_elements(Infer *cx, int output, int count, int axis) {
    const Type *type = output_info(cx, output)->type;
    bool is_any_known = false;
    int64_t total = 0;
    for (int i = 0; i < count; i++) {
        const Info *info = input_info(cx, i);
        if (info->type->dtype != type->dtype)
            return;
        is_any_known |= info->known != NULL;
        total += is_small(info->type) ? info->type->size : MOST_KNOWN + 1;
    }
    if (!is_any_known || axis < 0 || axis >= type->shape.rank)
        return;
    Dim *elements = total == type->size && total > 0 ? new_elements(cx, output) : NULL;
    if (!elements) {
        concat_extremes(cx, output, count);
        return;
    }
    int64_t rows = shape_product(cx, type->shape, 0, axis), row_size = type->size / rows,
            filled = 0;
    for (int i = 0; i < count; i++) {
        Dims part = input_elements(cx, i);
        int64_t width = rows == 1 ? part.count : part.count / rows;
        for (int64_t row = 0; row < rows; row++)
            for (int64_t column = 0; column < width; column++)
                elements[row * row_size + filled + column] = part.at[row * width + column];
        filled += width;
    }
}

// The element of a list at one position, from its end if negative; DIM_UNKNOWN if not known.
static Dim element_of_progression(Infer *cx, int input, Dim position) {
    DimTable *dims = cx->dims;
    Progression progression = info_progression(input_info(cx, input));
    if (progression.step == 0 || input_rank(cx, input) != 1)
        return DIM_UNKNOWN;
    Dim from_end = dim_add(dims, position, input_dim(cx, input, 0));
    return progression_at(dims, progression,
                          dim_choice(dims, cond_ge(dims, position, 0), position, from_end));
}

void take_elements(Infer *cx, int output, int input, int indices, int axis) {
    if (!input_info(cx, input)->known)
        return;
    Dim only = element_of_progression(cx, input, input_int(cx, indices));
    if (dim_is_known(only)) {
        set_fill(cx, output, only);
        return;
    }
    Dims picks = can_pick(cx, output, input) ? input_ints(cx, indices) : (Dims){-1, NULL};
    Shape from = input_shape(cx, input);
    if (!dims_are_ints(picks) || axis < 0 || axis >= from.rank ||
        input_type(cx, input)->size == 0) {
        keep_summary(cx, output, input, false);
        return;
    }
    const Dim *source = input_info(cx, input)->known->elements;
    int64_t rows = shape_product(cx, from, 0, axis), length = from.dims[axis];
    int64_t width = shape_product(cx, from, axis + 1, from.rank);
    bool fits = rows * picks.count * width == output_info(cx, output)->type->size;
    Dim *element = fits ? new_elements(cx, output) : NULL;
    for (int64_t row = 0; element && row < rows; row++) {
        for (int i = 0; i < picks.count; i++) {
            int64_t pick = picks.at[i] < 0 ? picks.at[i] + length : picks.at[i];
            for (int64_t column = 0; column < width; column++)
                *element++ = pick >= 0 && pick < length
                                 ? source[(row * length + pick) * width + column]
                                 : DIM_UNKNOWN;
        }
    }
}
