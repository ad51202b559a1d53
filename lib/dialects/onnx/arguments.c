// Reading the operands and attributes that many ONNX operators have in common.
#include "dialects/onnx/onnx.h"
#include "rules/real.h"

DType attr_dtype(Infer *cx, const char *name, DType absent) {
    const Attr *attr = find_attr(cx, name);
    if (!attr)
        return absent;
    if (attr->kind == ATTR_TYPE)
        return attr->type->dtype;
    if (attr->kind == ATTR_STRING) {
        for (DType dtype = DTYPE_I1; dtype < DTYPE_BUILTIN_COUNT; dtype++)
            if (str_equal(builtin_dtypes[dtype].name, attr->string))
                return dtype;
    }
    DType dtype = attr->kind == ATTR_INT ? dtype_of_onnx(attr->integer) : DTYPE_UNKNOWN;
    if (dtype == DTYPE_UNKNOWN)
        invalid_op(cx, "has a `{}` that is no element type", name);
    return dtype;
}

const Attr *required_attr(Infer *cx, const char *name) {
    const Attr *attr = find_attr(cx, name);
    if (!attr)
        invalid_op(cx, "needs the attribute `{}`", name);
    return attr;
}

int attr_choice(Infer *cx, const char *name, const char *const *choices) {
    Str written = attr_string(cx, name, "");
    if (written.size == 0)
        return 0;
    for (int i = 0; choices[i]; i++)
        if (str_is(written, choices[i]))
            return i;
    invalid_op(cx, "has the unknown `{}` \"{}\"", name, written);
    return -1;
}

DimList attr_reals(Infer *cx, const char *name) {
    const Attr *attr = find_attr(cx, name);
    if (!attr)
        return (DimList){-1, NULL};
    if (attr->kind != ATTR_FLOATS && attr->kind != ATTR_INTS) {
        invalid_op(cx, "needs `{}` to be a list of floats", name);
        return (DimList){-1, NULL};
    }
    Dim *reals = arena_raw_array(cx->arena, Dim, attr->count);
    for (int i = 0; i < attr->count; i++) {
        reals[i] = attr->kind == ATTR_FLOATS ? real_of_double(cx, (float)attr->floats[i])
                                             : real_of_int(cx, attr->ints[i], DTYPE_F32);
    }
    return (DimList){attr->count, reals};
}

bool has_argument(const Infer *cx, int input, const char *name) {
    return has_input(cx, input) || find_attr(cx, name);
}

DimList list_argument(Infer *cx, int input, const char *name) {
    if (!has_input(cx, input))
        return name ? attr_ints(cx, name) : (DimList){-1, NULL};
    if (!require_dtype_class(cx, input, CLASS_INTEGER))
        return (DimList){-1, NULL};
    // Runtimes differ, op by op, in whether they take a list of another rank.
    if (input_rank(cx, input) != 1)
        may_trap(cx, "a list operand may not have rank 1");

    DimList list = input_ints(cx, input);
    bool is_known = list.count >= 0;
    for (int i = 0; i < list.count; i++)
        is_known &= dim_is_known(list.at[i]);
    if (!is_known)
        may_trap(cx, "data decides an operand that must fit the shape");
    return list;
}

const int *listed_axes(Infer *cx, int input, int count, int rank) {
    if (count > rank) {
        invalid_op(cx, "lists {} axes, but `{}` has rank {}", count, input_name(cx, 0), rank);
        return NULL;
    }
    int *axes = arena_raw_array(cx->arena, int, count);
    if (!has_argument(cx, input, "axes")) {
        for (int i = 0; i < count; i++)
            axes[i] = i;
        return axes;
    }
    DimList written = list_argument(cx, input, "axes");
    if (written.count >= 0 && written.count != count) {
        invalid_op(cx, "has the axes {}, but values for {}", written, count);
        return NULL;
    }
    uint64_t set;
    if (!dim_list_is_numeric(written) || !require_axes(cx, written, rank, &set)) {
        not_checked(cx);
        return NULL;
    }
    for (int i = 0; i < count; i++)
        axes[i] = (int)(written.at[i] < 0 ? written.at[i] + rank : written.at[i]);
    return axes;
}

Shape sizes_operand(Infer *cx, int input) {
    DimList sizes = list_argument(cx, input, NULL);
    Shape shape = shape_new(cx, sizes.count);
    for (int i = 0; i < sizes.count; i++)
        if (dim_is_known(sizes.at[i]))
            shape.dims[i] = require_size(cx, sizes.at[i], "a requested size");
    return shape;
}

bool require_one_element(Infer *cx, int input) {
    if (!has_input(cx, input) || input_type(cx, input)->size == 1)
        return true;
    return require(cx, cond_eq(cx->dims, shape_size(cx, input_shape(cx, input)), 1),
                   "needs one element in `{}`, but that is {}", input_name(cx, input),
                   input_type(cx, input));
}
