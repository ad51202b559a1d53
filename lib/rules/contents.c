#include "rules/real.h"

#include "dim/node.h"

static const Extremes NO_EXTREMES = {DIM_UNKNOWN, DIM_UNKNOWN, false};

static Contents *known_new(Infer *cx) {
    Contents *contents = arena_alloc(cx->arena, sizeof *contents);
    *contents = (Contents){NULL, NULL, DIM_UNKNOWN, NO_EXTREMES};
    return contents;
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

const Dim *listed_elements(Infer *cx, const ValueInfo *info) {
    Contents *contents = info->contents;
    if (!contents || !contents->literal || contents->elements)
        return contents ? contents->elements : NULL;
    int64_t count = contents->literal->type->size;
    Dim *elements = arena_raw_array(cx->arena, Dim, count);
    bool is_read = tensor_raw_i64s(contents->literal, elements);
    for (int64_t i = 0; i < count; i++)
        elements[i] = is_read ? dim_of_int(elements[i]) : literal_element(cx, contents->literal, i);
    return contents->elements = elements;
}

ValueInfo info_of_fill(Infer *cx, const Type *type, Dim fill) {
    Contents *contents = dim_is_known(fill) ? known_new(cx) : NULL;
    if (contents)
        contents->fill = fill;
    return (ValueInfo){type, contents, COND_TRUE};
}

ValueInfo info_of_literal(Infer *cx, const Tensor *literal) {
    if (literal->storage == TENSOR_ABSENT)
        return (ValueInfo){literal->type, NULL, COND_TRUE};
    if (literal->is_splat && literal->type->size != 1)
        return info_of_fill(cx, literal->type, literal_element(cx, literal, 0));
    Contents *contents = known_new(cx);
    contents->literal = literal;
    return (ValueInfo){literal->type, contents, COND_TRUE};
}

DimList info_elements(Infer *cx, const ValueInfo *info) {
    const Dim *listed = listed_elements(cx, info);
    if (listed)
        return (DimList){(int)info->type->size, listed};
    if (!is_small(info->type))
        return (DimList){-1, NULL};
    Dim *elements = arena_raw_array(cx->arena, Dim, info->type->size);
    for (int64_t i = 0; i < info->type->size; i++)
        elements[i] = info->contents ? info->contents->fill : DIM_UNKNOWN;
    return (DimList){(int)info->type->size, elements};
}

Dim info_fill(Infer *cx, const ValueInfo *info) {
    const Dim *listed = listed_elements(cx, info);
    if (!listed || info->type->size == 0)
        return info->contents ? info->contents->fill : DIM_UNKNOWN;
    for (int64_t i = 1; i < info->type->size; i++)
        if (listed[i] != listed[0])
            return DIM_UNKNOWN;
    return listed[0];
}

Extremes info_extremes(Infer *cx, const ValueInfo *info) {
    Contents *contents = info->contents;
    if (!contents || !holds_integers(cx, info->type))
        return NO_EXTREMES;
    if (dim_is_known(contents->fill))
        return (Extremes){contents->fill, contents->fill, true};
    const Dim *listed = listed_elements(cx, info);
    if (!listed || info->type->size == 0 || dim_is_known(contents->extremes.min) ||
        dim_is_known(contents->extremes.max))
        return contents->extremes;
    Extremes extremes = {listed[0], listed[0], true};
    bool are_numbers = dim_is_int(listed[0]);
    for (int64_t i = 1; i < info->type->size; i++) {
        are_numbers &= dim_is_int(listed[i]);
        if (are_numbers) {
            extremes.min = listed[i] < extremes.min ? listed[i] : extremes.min;
            extremes.max = listed[i] > extremes.max ? listed[i] : extremes.max;
        } else {
            extremes.min = dim_min(cx->dims, extremes.min, listed[i]);
            extremes.max = dim_max(cx->dims, extremes.max, listed[i]);
        }
    }
    // Only numbers are cached. A formula was simplified under this op's facts, which other ops
    // lack.
    if (are_numbers)
        contents->extremes = extremes;
    return extremes;
}

// An element such as `min(seq, 512)` is simplified by the facts that the other operands bring.
DimList input_ints(Infer *cx, int input) {
    const ValueInfo *info = relied_on(cx, input_info(cx, input));
    DimList list =
        info_elements(cx, holds_integers(cx, info->type) ? info : &(ValueInfo){info->type});
    Dim *pruned = NULL;
    for (int i = 0; i < list.count; i++) {
        Dim element = dim_is_int(list.at[i]) ? list.at[i] : dim_prune_cases(cx->dims, list.at[i]);
        if (element == list.at[i])
            continue;
        if (!pruned)
            list.at = pruned = arena_copy(cx->arena, list.at, list.count * sizeof(Dim));
        pruned[i] = element;
    }
    return list;
}

Dim input_int(Infer *cx, int input) {
    return holds_integers(cx, input_type(cx, input)) ? input_fill(cx, input) : DIM_UNKNOWN;
}

Cond input_cond(Infer *cx, int input) {
    return input_dtype(cx, input) == DTYPE_I1 ? input_fill(cx, input) : DIM_UNKNOWN;
}

bool infos_agree(Infer *cx, const ValueInfo *a, const ValueInfo *b) {
    if (a->contents == b->contents || !a->contents || !b->contents)
        return a->contents == b->contents;
    if (a->contents->cases || b->contents->cases)
        return false;
    DimList left = info_elements(cx, a), right = info_elements(cx, b);
    if (left.count != right.count ||
        (left.count > 0 && memcmp(left.at, right.at, left.count * sizeof(Dim)) != 0))
        return false;
    if (memcmp(&a->contents->progression, &b->contents->progression, sizeof(Progression)) != 0)
        return false;
    Extremes x = info_extremes(cx, a), y = info_extremes(cx, b);
    return info_fill(cx, a) == info_fill(cx, b) && x.min == y.min && x.max == y.max &&
           x.are_attained == y.are_attained;
}

// The result's own contents, which no operand shares.
static Contents *fresh_contents(Infer *cx, int output) {
    return cx->infos[cx->op->outputs.items[output]->id].contents = known_new(cx);
}

Dim *info_new_elements(Infer *cx, ValueInfo *info) {
    if (!is_small(info->type))
        return NULL;
    Dim *elements = arena_alloc(cx->arena, info->type->size * sizeof(Dim));
    info->contents = known_new(cx);
    info->contents->elements = elements;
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

ValueInfo info_of_extremes(Infer *cx, const Type *type, Extremes extremes) {
    bool says_something = dim_is_known(extremes.min) || dim_is_known(extremes.max);
    Contents *contents = says_something && holds_integers(cx, type) ? known_new(cx) : NULL;
    if (contents)
        contents->extremes = extremes;
    return (ValueInfo){type, contents, COND_TRUE};
}

// Does nothing if the result has contents already, since those are more precise.
void set_extremes(Infer *cx, int output, Extremes extremes) {
    const ValueInfo *info = output_info(cx, output);
    if (!info->contents)
        set_info(cx, output, info_of_extremes(cx, info->type, extremes));
}

static bool is_whole(const Infer *cx, Dim element) {
    return dim_is_known(element) && !dim_has_kind(cx->dims, element, DIM_FRACTION);
}

ValueInfo info_with_progression(Infer *cx, ValueInfo info, Progression progression) {
    if (progression.step == 0 || !is_whole(cx, progression.first) ||
        !is_whole(cx, progression.step))
        return info;
    info.contents = info.contents ? info.contents : known_new(cx);
    info.contents->progression = progression;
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
