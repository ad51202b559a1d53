#include "rules/real.h"

#include "dim/node.h"

static const Extremes NO_EXTREMES = {DIM_UNKNOWN, DIM_UNKNOWN, false};

static Known *known_new(Infer *cx) {
    Known *known = arena_alloc(cx->arena, sizeof *known);
    *known = (Known){NULL, NULL, DIM_UNKNOWN, NO_EXTREMES};
    return known;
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

const Dim *listed_elements(Infer *cx, const Info *info) {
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
