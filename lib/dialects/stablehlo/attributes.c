// Decoding and checking the attributes that StableHLO's families share.
#include "dialects/stablehlo/stablehlo.h"

DimList list_of(Infer *cx, const Attr *attr) {
    DimList list = as_ints(cx, attr);
    if (list.count < 0 && attr)
        invalid_op(cx, "has a `{}` that is no list of integers", attr->name);
    return list.count < 0 ? (DimList){0, NULL} : list;
}

bool lists_axis(DimList list, Dim axis) {
    for (int i = 0; i < list.count; i++)
        if (list.at[i] == axis)
            return true;
    return false;
}

static bool require_length(Infer *cx, const char *name, DimList list, int count) {
    return list.count == count ||
           invalid_op(cx, "has {} entries in `{}`, but needs {}", list.count, name, count);
}

bool require_list(Infer *cx, const char *name, int count, DimList *list) {
    *list = list_of(cx, find_attr(cx, name));
    return require_length(cx, name, *list, count) && !cx->failed;
}

bool require_optional_list(Infer *cx, const char *name, int count, DimList *list) {
    *list = list_of(cx, find_attr(cx, name));
    return (list->count == 0 || require_length(cx, name, *list, count)) && !cx->failed;
}

static bool require_axis_below(Infer *cx, int64_t axis, const char *name, int rank) {
    return (axis >= 0 && axis < rank) ||
           invalid_op(cx, "has axis {} in `{}`, but the rank is {}", axis, name, rank);
}

bool require_axis_attr(Infer *cx, const char *name, int rank, int *axis) {
    const Attr *attr = find_attr(cx, name);
    if (!attr)
        return invalid_op(cx, "has no `{}`", name);
    int64_t written = as_int(cx, attr, -1);
    *axis = (int)written;
    return require_axis_below(cx, written, name, rank);
}

bool require_new_axes(Infer *cx, DimList axes, const char *name, int rank, uint64_t *set) {
    for (int i = 0; i < axes.count; i++) {
        if (!require_axis_below(cx, axes.at[i], name, rank))
            return false;
        if (*set >> axes.at[i] & 1)
            return invalid_op(cx, "has axis {} in `{}`, but that axis is already taken", axes.at[i],
                              name);
        *set |= UINT64_C(1) << axes.at[i];
    }
    return !cx->failed;
}

const Attr *require_numbers(Infer *cx, const char *name) {
    const Attr *numbers = find_attr(cx, name);
    if (numbers && numbers->kind == ATTR_DICT)
        return numbers;
    invalid_op(cx, "needs a dictionary as `{}`", name);
    return NULL;
}

int require_case(Infer *cx, const char *name, const char *const *cases, int count) {
    Str written = attr_string(cx, name, "");
    for (int i = 0; i < count; i++)
        if (str_is(written, cases[i]))
            return i;
    invalid_op(cx, "has `{}` as `{}`, which is none of its cases", written, name);
    return -1;
}

bool require_accuracy(Infer *cx) {
    const Attr *accuracy = find_attr(cx, "result_accuracy");
    bool has_tolerances =
        str_is(as_string(cx, attr_item(accuracy, "mode"), "DEFAULT"), "TOLERANCE");
    static const char *const names[] = {"atol", "rtol", "ulps"};
    for (size_t i = 0; accuracy && i < COUNT_OF(names); i++) {
        double tolerance = as_float(cx, attr_item(accuracy, names[i]), 0);
        if (tolerance < 0 || (tolerance > 0 && !has_tolerances))
            return invalid_op(cx, "needs `{}` to be 0, or positive in the mode TOLERANCE",
                              names[i]);
    }
    return true;
}

bool require_pairs(Infer *cx, const char *name, int count, DimList *pairs) {
    const Attr *attr = find_attr(cx, name);
    Shape shape = attr && attr->kind == ATTR_TENSOR ? attr->tensor->type->shape : SHAPE(0, 2);
    if (shape.rank != 2 || shape.dims[1] != 2)
        return invalid_op(cx, "has a `{}` of shape {}, which is no list of pairs", name, shape);
    *pairs = list_of(cx, attr);
    if (count >= 0 && pairs->count && pairs->count != 2 * count)
        return invalid_op(cx, "has {} pairs in `{}`, but needs {}", pairs->count / 2, name, count);
    return !cx->failed;
}
