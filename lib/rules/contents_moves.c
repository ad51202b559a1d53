// The known contents of ops that only move elements: reshaping, slicing, joining and gathering.
#include "rules/contents.h"

static void keep_summary(Infer *cx, int output, int input, bool is_complete) {
    const ValueInfo *source = input_info(cx, input);
    if (!source->contents || source->type->dtype != output_info(cx, output)->type->dtype)
        return;
    set_fill(cx, output, info_fill(cx, source));
    Extremes extremes = info_extremes(cx, source);
    extremes.are_attained &= is_complete;
    set_extremes(cx, output, extremes);
}

void keep_elements(Infer *cx, int output, int input) {
    const ValueInfo *source = input_info(cx, input);
    const Type *type = output_info(cx, output)->type;
    if (source->contents && type->size == source->type->size && type->dtype == source->type->dtype)
        set_info(cx, output, (ValueInfo){type, source->contents, COND_TRUE});
    else
        keep_summary(cx, output, input, true);
}

void keep_some_elements(Infer *cx, int output, int input) {
    keep_summary(cx, output, input, false);
}

// Whether the result's elements can be picked from the operand's list.
static bool can_pick(Infer *cx, int output, int input) {
    const ValueInfo *source = input_info(cx, input);
    const Type *type = output_info(cx, output)->type;
    return source->contents && is_small(type) && type->dtype == source->type->dtype &&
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
    const ValueInfo *source = input_info(cx, input);
    const Type *type = output_info(cx, output)->type;
    Dim *elements = new_elements(cx, output);
    for (int64_t i = 0; elements && i < type->size; i++)
        elements[i] = source->type->size == 0
                          ? DIM_UNKNOWN
                          : walked_element(source->contents->elements, source->type->shape,
                                           type->shape, walks, i);
}

static void broadcast_walks(Shape from, Shape to, Walk *walks) {
    for (int axis = 0; axis < to.rank; axis++)
        walks[axis] = (Walk){axis < to.rank - from.rank ? -1 : axis - (to.rank - from.rank), 0, 1};
}

void broadcast_elements(Infer *cx, int output, int input) {
    Walk walks[MAX_RANK];
    if (!input_info(cx, input)->contents)
        return;
    if (input_type(cx, input) == output_info(cx, output)->type) {
        keep_elements(cx, output, input);
        return;
    }
    broadcast_walks(input_shape(cx, input), output_info(cx, output)->type->shape, walks);
    walk_elements(cx, output, input, walks, true);
}

Dim broadcast_element(Infer *cx, const ValueInfo *info, const Type *result, int64_t index) {
    const Dim *listed = listed_elements(cx, info);
    if (!listed || info->type->size == 0)
        return info->contents ? info->contents->fill : DIM_UNKNOWN;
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

// Lists of dynamic length, each filled with one integer, whose lengths add up to a number.
// PyTorch's `tensor_split` joins `n % 3` long pieces and `3 - n % 3` short ones so.
static bool concat_fills(Infer *cx, int output, int count) {
    enum { MOST_LISTS = 4 };
    DimTable *dims = cx->dims;
    const Type *type = output_info(cx, output)->type;
    if (type->shape.rank != 1 || count > MOST_LISTS ||
        !dtype_is(cx->types, type->dtype, CLASS_INTEGER))
        return false;
    for (int i = 0; i < count; i++)
        if (!dim_is_known(info_fill(cx, input_info(cx, i))))
            return false;
    Dim *elements = new_elements(cx, output);
    for (int64_t at = 0; elements && at < type->size; at++) {
        Dim end = type->size;
        elements[at] = info_fill(cx, input_info(cx, count - 1));
        for (int i = count - 1; i-- > 0;) {
            end = dim_sub(dims, end, input_dim(cx, i + 1, 0));
            elements[at] = dim_choice(dims, cond_lt(dims, at, end),
                                      info_fill(cx, input_info(cx, i)), elements[at]);
        }
    }
    return elements;
}

void concat_elements(Infer *cx, int output, int count, int axis) {
    const Type *type = output_info(cx, output)->type;
    bool is_any_known = false;
    int64_t total = 0;
    for (int i = 0; i < count; i++) {
        const ValueInfo *info = input_info(cx, i);
        if (info->type->dtype != type->dtype)
            return;
        is_any_known |= info->contents != NULL;
        total += is_small(info->type) ? info->type->size : MOST_KNOWN + 1;
    }
    if (!is_any_known || axis < 0 || axis >= type->shape.rank)
        return;
    Dim *elements = total == type->size && total > 0 ? new_elements(cx, output) : NULL;
    if (!elements) {
        if (!concat_fills(cx, output, count))
            concat_extremes(cx, output, count);
        return;
    }
    int64_t rows = shape_product(cx, type->shape, 0, axis), row_size = type->size / rows,
            filled = 0;
    for (int i = 0; i < count; i++) {
        DimList part = info_elements(cx, input_info(cx, i));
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
    if (!input_info(cx, input)->contents)
        return;
    Dim only = element_of_progression(cx, input, input_int(cx, indices));
    if (dim_is_known(only)) {
        set_fill(cx, output, only);
        return;
    }
    DimList picks = can_pick(cx, output, input) ? input_ints(cx, indices) : (DimList){-1, NULL};
    Shape from = input_shape(cx, input);
    if (!dim_list_is_numeric(picks) || axis < 0 || axis >= from.rank ||
        input_type(cx, input)->size == 0) {
        keep_summary(cx, output, input, false);
        return;
    }
    const Dim *source = input_info(cx, input)->contents->elements;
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
