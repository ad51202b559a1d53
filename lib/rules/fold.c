// Arithmetic on whole tensors: element by element where they are small, and otherwise on their
// fills and extremes.
#include "rules/fold.h"

#include "dim/node.h"

// An index of -1 takes each operand's fill.
static Dim operand_element(Infer *cx, const ValueInfo *operand, const Type *type, int64_t index) {
    return index < 0 ? info_fill(cx, operand) : broadcast_element(cx, operand, type, index);
}

static Dim fold_at(Infer *cx, Fold fold, const ValueInfo *operands, int count, const Type *type,
                   int64_t index) {
    DType dtype = operands[0].type->dtype;
    Dim result = operand_element(cx, &operands[0], type, index);
    if (fold == FOLD_CAST)
        return cast_element(cx, result, dtype, type->dtype);
    if (fold == FOLD_SELECT)
        return select_element(cx, type->dtype, result,
                              operand_element(cx, &operands[1], type, index),
                              operand_element(cx, &operands[2], type, index));
    if (fold < FOLD_ADD)
        return fold_element(cx, fold, dtype, result, 0);
    for (int i = 1; i < count; i++) {
        Dim next = operand_element(cx, &operands[i], type, index);
        // Only pow takes mixed element types. A whole exponent is the same Dim as an integer or a
        // float.
        if (operands[i].type->dtype != dtype && (fold != FOLD_POW || !dim_is_int(next)))
            return DIM_UNKNOWN;
        result = fold_element(cx, fold, dtype, result, next);
    }
    return result;
}

static bool is_proved(Infer *cx, Dim low, Dim high) {
    return cond_le(cx->dims, low, high) == COND_TRUE;
}

static Dim known_of(Dim preferred, Dim a, Dim b) {
    return dim_is_known(preferred) ? preferred : dim_is_known(a) ? a : b;
}

// Interval arithmetic for monotonic ops. The result attains its bounds if every element of `a` is
// paired with every element of `b`: one of them is a fill, or the op `is_outer`.
static Extremes fold_extremes(Infer *cx, Fold fold, Extremes a, Extremes b, bool is_outer) {
    DimTable *dims = cx->dims;
    bool is_a_fill = a.min == a.max && dim_is_known(a.min),
         is_b_fill = b.min == b.max && dim_is_known(b.min);
    bool attained = (is_b_fill && a.are_attained) || (is_a_fill && b.are_attained) ||
                    (is_outer && a.are_attained && b.are_attained);
    switch (fold) {
    case FOLD_ADD:
        return (Extremes){dim_add(dims, a.min, b.min), dim_add(dims, a.max, b.max), attained};
    case FOLD_SUB:
        return (Extremes){dim_sub(dims, a.min, b.max), dim_sub(dims, a.max, b.min), attained};
    case FOLD_NEG:
        return (Extremes){dim_neg(dims, a.max), dim_neg(dims, a.min), a.are_attained};
    case FOLD_MIN:
        return (Extremes){dim_min(dims, a.min, b.min),
                          known_of(dim_min(dims, a.max, b.max), a.max, b.max),
                          attained && dim_is_known(a.max) && dim_is_known(b.max)};
    case FOLD_MAX:
        return (Extremes){known_of(dim_max(dims, a.min, b.min), a.min, b.min),
                          dim_max(dims, a.max, b.max),
                          attained && dim_is_known(a.min) && dim_is_known(b.min)};
    case FOLD_MUL:
        if (is_a_fill && !is_b_fill)
            return fold_extremes(cx, fold, b, a, is_outer);
        if (is_b_fill && is_proved(cx, 0, b.min))
            return (Extremes){dim_mul(dims, a.min, b.min), dim_mul(dims, a.max, b.min), attained};
        break;
    case FOLD_DIV:
        if (is_b_fill && is_proved(cx, 1, b.min) && is_proved(cx, 0, a.min))
            return (Extremes){dim_floor_div(dims, a.min, b.min), dim_floor_div(dims, a.max, b.min),
                              attained};
        break;
    case FOLD_MOD:
    case FOLD_REM:
        if (is_proved(cx, 1, b.min) && (fold == FOLD_MOD || is_proved(cx, 0, a.min)))
            return (Extremes){0, dim_sub(dims, b.max, 1), false};
        break;
    default:
        break;
    }
    return (Extremes){DIM_UNKNOWN, DIM_UNKNOWN, false};
}

// True or false if the extremes decide the comparison for every element.
static Cond compare_extremes(Infer *cx, Fold fold, Extremes a, Extremes b) {
    DimTable *dims = cx->dims;
    if (fold == FOLD_GT || fold == FOLD_LE)
        return compare_extremes(cx, fold == FOLD_GT ? FOLD_LT : FOLD_GE, b, a);
    bool is_below = cond_lt(dims, a.max, b.min) == COND_TRUE;
    if (fold == FOLD_EQ || fold == FOLD_NE)
        return is_below || cond_gt(dims, a.min, b.max) == COND_TRUE ? fold == FOLD_NE : DIM_UNKNOWN;
    return is_below || is_proved(cx, b.max, a.min) ? is_below == (fold == FOLD_LT) : DIM_UNKNOWN;
}

static bool holds_sizes(const Infer *cx, DType dtype) {
    return dtype_is(cx->types, dtype, CLASS_SIGNED) && dtype_info(cx->types, dtype)->bits >= 32;
}

// Arithmetic may wrap around, so extremes are kept only if both are known and fit the type.
static ValueInfo checked_extremes(Infer *cx, Fold fold, const Type *type, Extremes extremes) {
    bool cannot_wrap = fold == FOLD_MIN || fold == FOLD_MAX || fold == FOLD_SELECT;
    bool fits = dim_is_known(extremes.min) &&
                cast_element(cx, extremes.min, DTYPE_I64, type->dtype) == extremes.min &&
                dim_is_known(extremes.max) &&
                cast_element(cx, extremes.max, DTYPE_I64, type->dtype) == extremes.max;
    return cannot_wrap || fits ? info_of_extremes(cx, type, extremes)
                               : (ValueInfo){type, NULL, COND_TRUE};
}

static ValueInfo summarise_select(Infer *cx, const ValueInfo *operands, const Type *type) {
    Cond condition = info_fill(cx, &operands[0]);
    Extremes a = info_extremes(cx, &operands[1]), b = info_extremes(cx, &operands[2]);
    Extremes either = {dim_min(cx->dims, a.min, b.min), dim_max(cx->dims, a.max, b.max), false};
    return info_of_extremes(cx, type, dim_is_int(condition) ? (condition ? a : b) : either);
}

// Whether broadcasting pairs each element of `a` with each of `b`, as in `rows[n, 1] + columns[m]`.
static bool is_outer_product(Infer *cx, const Type *a, const Type *b, const Type *result) {
    if (a->size == 1 || b->size == 1 || !result->is_complete)
        return false;
    Dim pairs = dim_mul(cx->dims, shape_size(cx, a->shape), shape_size(cx, b->shape));
    return dim_is_known(pairs) && pairs == shape_size(cx, result->shape);
}

static ValueInfo summarise(Infer *cx, Fold fold, const ValueInfo *operands, int count,
                           const Type *type) {
    if (fold == FOLD_SELECT && holds_sizes(cx, type->dtype))
        return summarise_select(cx, operands, type);
    if (!holds_sizes(cx, operands[0].type->dtype))
        return (ValueInfo){type, NULL, COND_TRUE};
    Extremes extremes = info_extremes(cx, &operands[0]);
    if (fold >= FOLD_EQ && fold <= FOLD_GE)
        return info_of_fill(cx, type,
                            compare_extremes(cx, fold, extremes, info_extremes(cx, &operands[1])));
    if (fold < FOLD_ADD && fold != FOLD_CAST)
        extremes = fold_extremes(cx, fold, extremes, extremes, false);
    bool is_outer = count == 2 && is_outer_product(cx, operands[0].type, operands[1].type, type);
    for (int i = 1; i < count && fold >= FOLD_ADD; i++)
        extremes = fold_extremes(cx, fold, extremes, info_extremes(cx, &operands[i]), is_outer);
    return holds_sizes(cx, type->dtype) ? checked_extremes(cx, fold, type, extremes)
                                        : (ValueInfo){type, NULL, COND_TRUE};
}

// Integers, conditions and reals are represented differently, so mixed types are not folded.
static bool are_types_sound(Fold fold, const ValueInfo *operands, int count, const Type *type) {
    if (fold == FOLD_SELECT)
        return count == 3 && operands[0].type->dtype == DTYPE_I1 &&
               operands[1].type->dtype == type->dtype && operands[2].type->dtype == type->dtype;
    if (fold >= FOLD_EQ)
        return count == 2 && type->dtype == DTYPE_I1;
    return count >= 1 && (fold == FOLD_CAST || operands[0].type->dtype == type->dtype);
}

static bool holds_whole_sizes(const Infer *cx, DType dtype) {
    return holds_sizes(cx, dtype) || dtype == DTYPE_F32 || dtype == DTYPE_F64;
}

// An f32 skips integers from 2^24 on, so for large elements the first two do not give the step.
static bool may_be_rounded(Dim element) {
    return dim_is_int(element) && (element > 1 << 20 || element < -(1 << 20));
}

bool holds_progression(Infer *cx, DType dtype, Progression progression, Dim length) {
    DimTable *dims = cx->dims;
    if (dtype == DTYPE_I64)
        return true;
    if (!holds_whole_sizes(cx, dtype) || dim_has_kind(dims, progression.first, DIM_FRACTION) ||
        dim_has_kind(dims, progression.step, DIM_FRACTION))
        return false;
    return holds_integers_to(cx, dtype, progression.first) &&
           holds_integers_to(cx, dtype,
                             progression_at(dims, progression, dim_sub(dims, length, 1)));
}

// A progression remains one when it is cast, or shifted or scaled by a scalar. Folding its first
// two elements gives the new start and step.
static Progression fold_progression(Infer *cx, Fold fold, const ValueInfo *operands, int count,
                                    const Type *type) {
    int which = count == 2 && info_progression(&operands[0]).step == 0;
    Progression from = info_progression(&operands[which]);
    DType dtype = operands[which].type->dtype;
    bool is_linear = count == 1 ? fold == FOLD_CAST || fold == FOLD_NEG
                                : count == 2 && operands[!which].type->size == 1 &&
                                      operands[!which].type->dtype == dtype &&
                                      (fold == FOLD_ADD || fold == FOLD_SUB || fold == FOLD_MUL);
    if (from.step == 0 || !is_linear || !holds_whole_sizes(cx, dtype) ||
        !holds_whole_sizes(cx, type->dtype))
        return (Progression){0, 0};
    Dim first_two[] = {from.first, dim_add(cx->dims, from.first, from.step)};
    for (int i = 0; i < 2; i++) {
        ValueInfo one[] = {operands[0], operands[count - 1]};
        one[which] = info_of_fill(cx, operands[which].type, first_two[i]);
        if (may_be_rounded(first_two[i]))
            return (Progression){0, 0};
        first_two[i] = fold_at(cx, fold, one, count, type, -1);
        if (dim_has_kind(cx->dims, first_two[i], DIM_FRACTION) || may_be_rounded(first_two[i]))
            return (Progression){0, 0};
    }
    Progression to = {first_two[0], dim_sub(cx->dims, first_two[1], first_two[0])};
    return holds_progression(cx, type->dtype, to, shape_size(cx, type->shape))
               ? to
               : (Progression){0, 0};
}

static ValueInfo folded_info(Infer *cx, Fold fold, const ValueInfo *operands, int count,
                             const Type *type) {
    ValueInfo result = {type, NULL, COND_TRUE};
    if (fold == FOLD_NONE || !are_types_sound(fold, operands, count, type))
        return result;
    if (fold == FOLD_CAST && operands[0].type == type)
        return (ValueInfo){type, operands[0].contents, COND_TRUE};
    if (fold == FOLD_SELECT && operands[1].type == type && operands[2].type == type &&
        operands[1].contents == operands[2].contents)
        return (ValueInfo){type, operands[1].contents, COND_TRUE};
    int known_count = 0;
    bool is_listed = false;
    for (int i = 0; i < count; i++) {
        const Contents *contents = operands[i].contents;
        known_count += contents != NULL;
        is_listed |=
            contents && (contents->elements || contents->literal) && operands[i].type->size != 1;
    }
    bool may_decide_alone = fold == FOLD_SELECT || fold == FOLD_AND || fold == FOLD_OR;
    if (known_count == count || (known_count && may_decide_alone)) {
        Dim *elements = is_listed ? info_new_elements(cx, &result) : NULL;
        for (int64_t i = 0; elements && i < type->size; i++)
            elements[i] = fold_at(cx, fold, operands, count, type, i);
        if (!elements)
            result = info_of_fill(cx, type, fold_at(cx, fold, operands, count, type, -1));
    }
    if (result.contents || !known_count)
        return result;
    return info_with_progression(cx, summarise(cx, fold, operands, count, type),
                                 fold_progression(cx, fold, operands, count, type));
}

// The arithmetic's provisos go with the result, since nothing depends on them yet.
ValueInfo fold_infos(Infer *cx, Fold fold, const ValueInfo *operands, int count, const Type *type) {
    const Proviso *outer = cx->proviso;
    cx->proviso = NULL;
    ValueInfo result = folded_info(cx, fold, operands, count, type);
    for (int i = 0; i < count && result.contents; i++)
        relied_on(cx, &operands[i]);
    result = cx->proviso ? info_provided(cx, result, cx->proviso) : result;
    cx->proviso = outer;
    return result;
}

void fold_elements(Infer *cx, Fold fold) {
    enum { FEW = 3 };
    int count = input_count(cx);
    bool is_any_known = false;
    for (int i = 0; i < count; i++)
        is_any_known |= input_info(cx, i)->contents != NULL;
    if (!is_any_known || cx->failed)
        return;
    ValueInfo few[FEW];
    for (int i = 0; i < count && i < FEW; i++)
        few[i] = *input_info(cx, i);
    const ValueInfo *operands = count <= FEW ? few : input_infos(cx, 0, count).items;
    set_info(cx, 0, fold_infos(cx, fold, operands, count, output_info(cx, 0)->type));
}

// The place in the result that element `index` of the operand is reduced into.
static int64_t reduced_index(Shape shape, uint64_t axes, int64_t index) {
    int64_t place = 0, stride = 1;
    for (int axis = shape.rank - 1; axis >= 0; index /= shape.dims[axis--]) {
        if (axes >> axis & 1)
            continue;
        place += index % shape.dims[axis] * stride;
        stride *= shape.dims[axis];
    }
    return place;
}

void reduce_elements(Infer *cx, Fold fold, int input, uint64_t axes, const ValueInfo *initial) {
    const ValueInfo *source = input_info(cx, input);
    const Type *type = output_info(cx, 0)->type;
    DType dtype = source->type->dtype;
    // The rounding of a float sum or product depends on an order that the runtime chooses.
    bool is_orderless = !dtype_is(cx->types, dtype, CLASS_FLOAT) || fold == FOLD_MIN ||
                        fold == FOLD_MAX || source->type->size <= (initial ? 1 : 2);
    if (!source->contents || fold < FOLD_ADD || fold >= FOLD_EQ || !is_orderless ||
        type->dtype != dtype || (initial && initial->type->dtype != dtype) || cx->failed)
        return;
    DimList from = info_elements(cx, source);
    if (from.count < 0 && type->size == 1 && !initial && (fold == FOLD_MIN || fold == FOLD_MAX)) {
        Extremes extremes = info_extremes(cx, source);
        if (extremes.are_attained && is_proved(cx, 1, shape_size(cx, source->type->shape)))
            set_fill(cx, 0, fold == FOLD_MIN ? extremes.min : extremes.max);
    }
    Dim *elements =
        from.count > 0 || (from.count == 0 && (initial || fold == FOLD_ADD || fold == FOLD_MUL))
            ? new_elements(cx, 0)
            : NULL;
    if (!elements)
        return;
    const Proviso *outer = cx->proviso;
    bool is_started[MOST_KNOWN];
    for (int64_t i = 0; i < type->size; i++) {
        is_started[i] = initial != NULL;
        elements[i] = initial ? info_fill(cx, initial) : fold == FOLD_MUL;
    }
    for (int i = 0; i < from.count; i++) {
        int64_t place = reduced_index(source->type->shape, axes, i);
        if (place >= type->size)
            continue;
        elements[place] = is_started[place]
                              ? fold_element(cx, fold, dtype, elements[place], from.at[i])
                              : from.at[i];
        is_started[place] = true;
    }
    set_info(cx, 0, info_provided(cx, *output_info(cx, 0), cx->proviso));
    cx->proviso = outer;
}
