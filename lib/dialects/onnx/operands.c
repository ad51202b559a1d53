#include "dialects/onnx/operands.h"
#include "rules/real.h"

Cond has_shape(Infer *cx, int input, Shape shape) {
    if (!has_input(cx, input))
        return COND_TRUE;
    Shape actual = input_shape(cx, input);
    if (actual.rank < 0 || shape.rank < 0)
        return DIM_UNKNOWN;
    Cond all = actual.rank == shape.rank ? COND_TRUE : COND_FALSE;
    for (int i = 0; i < shape.rank && all != COND_FALSE; i++)
        if (actual.dims[i] != shape.dims[i] || !dim_is_known(shape.dims[i]))
            all = cond_and(cx->dims, all, cond_eq(cx->dims, actual.dims[i], shape.dims[i]));
    return all;
}

Cond has_size(Infer *cx, int input, Dim element_count) {
    if (!has_input(cx, input))
        return COND_TRUE;
    return cond_eq(cx->dims, shape_size(cx, input_shape(cx, input)), element_count);
}

Cond is_single(Infer *cx, int input) {
    return input_rank(cx, input) == 0 ? COND_TRUE : has_shape(cx, input, SHAPE(1));
}

bool is_fraction_of_one(Infer *cx, int input, bool may_be_one) {
    double value;
    return dtype_is(cx->types, input_dtype(cx, input), CLASS_FLOAT) &&
           real_to_double(cx, input_fill(cx, input), &value) && value >= 0 &&
           (may_be_one ? value <= 1 : value < 1);
}

bool require_shape(Infer *cx, int input, Shape shape, const char *layout) {
    if (!has_input(cx, input))
        return true;
    if (shape.rank < 0) {
        not_checked(cx);
        return true;
    }
    if (!require_rank(cx, input, shape.rank))
        return false;
    for (int i = 0; i < shape.rank && !cx->failed; i++) {
        require_equal(cx, input_axis(cx, input, i), named_size(shape.dims[i], "the size it needs"),
                      NULL);
        if (cx->failed)
            report_detail(cx, MESSAGE("note: `{}` must be {}, here {}", input_name(cx, input),
                                      layout, shape));
    }
    return !cx->failed;
}

bool require_form(Infer *cx, int input, Cond condition, const char *forms) {
    return require(cx, condition, "needs `{}` to be {}, but it is {}", input_name(cx, input), forms,
                   input_type(cx, input));
}

bool require_singles(Infer *cx, int first, int last) {
    for (int i = first; i <= last; i++)
        if (!require_form(cx, i, is_single(cx, i), "a single number"))
            return false;
    return true;
}

bool require_both_or_neither(Infer *cx, int a, int b) {
    return has_input(cx, a) == has_input(cx, b) ||
           invalid_op(cx, "needs operands {} and {} together, but has only `{}`", a, b,
                      input_name(cx, has_input(cx, a) ? a : b));
}

void expect(Infer *cx, Cond condition) {
    safe_if(cx, condition, "its operands may not fit one another");
}

static void report_form(Infer *cx, Severity severity, int input, const char *forms) {
    if (cx->failed)
        return;
    report(cx, severity, "unchecked-mismatch",
           MESSAGE("expects `{}` to be {}, but it is {}", input_name(cx, input), forms,
                   input_type(cx, input)));
    cx->failed = false; // a run may complete all the same, so its results keep their shapes
}

void warn_of_form(Infer *cx, int input, const char *forms) {
    report_form(cx, SEVERITY_WARNING, input, forms);
    expect(cx, COND_FALSE);
}

void expect_form(Infer *cx, int input, Cond condition, const char *forms) {
    // Only standard operators have a normative specification, so for others this is a warning.
    if (condition == COND_FALSE)
        report_form(cx, str_is(cx->op->kind->domain, "onnx") ? SEVERITY_ERROR : SEVERITY_WARNING,
                    input, forms);
    expect(cx, condition);
}

void expect_shape(Infer *cx, int input, Shape shape, const char *layout) {
    expect_form(cx, input, has_shape(cx, input, shape), layout);
}

void expect_scalars(Infer *cx, int first, int last) {
    for (int i = first; i <= last; i++)
        expect(cx, has_shape(cx, i, SCALAR_SHAPE));
}

void expect_nonzero(Infer *cx, Dim size) {
    safe_if(cx, cond_ge(cx->dims, size, 1), "it may fail on an empty tensor");
}

void expect_nonempty(Infer *cx, int input) {
    for (int i = 0; i < input_rank(cx, input); i++)
        expect_nonzero(cx, input_dim(cx, input, i));
}

void expect_indices(Infer *cx, int input, Dim min, Dim max) {
    if (!has_input(cx, input))
        return;
    Extremes extremes = info_extremes(cx, input_info(cx, input));
    Cond in_range = cond_and(cx->dims, cond_ge(cx->dims, extremes.min, min),
                             cond_le(cx->dims, extremes.max, max));
    safe_if(cx, in_range, "an index may be out of range");
    safe_if_no_overflow(cx, input);
}

Dim or_changed_by_list(Infer *cx, Dim result, const char *function, Dim size, int index) {
    if (dim_is_known(result) || !dim_is_known(size) || !input_type(cx, 1)->is_complete ||
        cx->failed)
        return result;
    return data_size_from(cx, (SizeCause){function, 1U << 1, {size, index}}, DIM_UNKNOWN);
}

void note_departure(Infer *cx, int axis, Dim size, Dim by_specification) {
    if (size != by_specification && cond_ne(cx->dims, size, by_specification) == COND_TRUE)
        report(cx, SEVERITY_NOTE, "runtime-differs",
               MESSAGE("gives axis {} the size {} in ONNX Runtime, but {} by the specification",
                       axis, size, by_specification));
}

Dim attr_positive(Infer *cx, const char *name, int64_t absent) {
    Dim value = attr_int(cx, name, absent);
    if (dim_is_int(value) && value >= 1)
        return value;
    invalid_op(cx, "needs the attribute `{}` to be at least 1", name);
    return DIM_UNKNOWN;
}

int64_t attr_length(Infer *cx, const char *name) {
    const Attr *attr = find_attr(cx, name);
    if (!attr)
        return 0;
    switch (attr->kind) {
    case ATTR_INTS:
    case ATTR_FLOATS:
    case ATTR_LIST:
        return attr->count;
    case ATTR_TENSOR:
        return attr->tensor->type->size < 0 ? 0 : attr->tensor->type->size;
    default:
        return 1;
    }
}

ChannelOrder channel_order(Infer *cx) {
    return attr_int(cx, "channels_last", cx->rule->variant) ? CHANNELS_LAST : CHANNELS_FIRST;
}

void infer_same_shape(Infer *cx) {
    set_shape(cx, 0, input_shape(cx, 0));
}

void infer_same_shape_unchecked(Infer *cx) {
    not_checked(cx);
    infer_same_shape(cx);
}
