// Reductions, batch normalisation, and the checks on the small regions that ops apply to elements.
#include "dialects/stablehlo/stablehlo.h"

static const ValueInfos no_infos = {NULL, -1};

// Analyses a region that takes and gives these numbers of values.
static ValueInfos require_body(Infer *cx, const Region *body, int arguments, int results) {
    if (!body)
        return no_infos;
    if (body->inputs.count != arguments || body->outputs.count != results) {
        invalid_op(cx, "has a region from {} values to {}, but needs one from {} to {}",
                   body->inputs.count, body->outputs.count, arguments, results);
        return no_infos;
    }
    return infer_region(cx, body, (ValueInfos){NULL, 0}, DIM_UNKNOWN);
}

static const Type *argument_type(const Infer *cx, const Region *body, int index) {
    return declared_type(cx, body->inputs.items[index]);
}

static bool is_promotable(Infer *cx, DType from, DType to) {
    if (agrees_but_for_precision(cx, from, to))
        return true;
    const unsigned integers = CLASS_BOOL | CLASS_INTEGER;
    unsigned class = dtype_info(cx->types, from)->class;
    return dtype_is(cx->types, to, class & integers ? integers : class) &&
           dtype_width(cx, from) <= dtype_width(cx, to) &&
           (class != CLASS_QUANTIZED || expressed_dtype(cx, from) == expressed_dtype(cx, to));
}

static bool shapes_may_agree(Infer *cx, const Type *a, const Type *b) {
    return a == b || types_may_agree(cx, a, type_with_shape(cx->types, a, b->shape));
}

static bool is_subsequence(Shape part, Shape whole) {
    int found = 0;
    for (int i = 0; i < whole.rank && found < part.rank; i++)
        found += part.dims[found] == whole.dims[i] || !dim_is_int(part.dims[found]) ||
                 !dim_is_int(whole.dims[i]);
    return found >= part.rank;
}

bool require_accumulates(Infer *cx, int input, const Type *accumulator) {
    return is_promotable(cx, input_dtype(cx, input), accumulator->dtype) ||
           report_error(cx, "type-mismatch", "cannot accumulate `{}`, which is {}, as {}",
                        input_name(cx, input), input_type(cx, input), accumulator);
}

ValueInfos require_reducer(Infer *cx, int region, int count, int inputs, int initial,
                           Shape allowed) {
    const Region *body = require_region(cx, region);
    ValueInfos results = require_body(cx, body, 2 * count, count);
    for (int i = 0; i < results.count && !cx->failed; i++) {
        const Type *result = results.items[i].type;
        const Type *left = argument_type(cx, body, i), *right = argument_type(cx, body, count + i);
        if (result->kind != TYPE_TENSOR || !types_may_agree(cx, left, result) ||
            !shapes_may_agree(cx, right, result) ||
            !agrees_but_for_precision(cx, right->dtype, result->dtype))
            invalid_op(cx, "has a region that combines {} and {} into {}", left, right, result);
        else if (!is_subsequence(right->shape, allowed))
            invalid_op(cx, "has a region that combines values of type {}, not scalars", right);
        else if (initial >= 0 && !shapes_may_agree(cx, input_type(cx, initial + i), result))
            invalid_op(cx, "starts from `{}`, which is {}, but its region gives {}",
                       input_name(cx, initial + i), input_type(cx, initial + i), result);
        else if (require_accumulates(cx, inputs + i, right) && initial >= 0)
            require_accumulates(cx, initial + i, result);
        if (result->shape.rank != 0)
            not_checked(cx); // the specification gives such a body no meaning
    }
    return cx->failed ? no_infos : results;
}

DType require_scalar_region(Infer *cx, int region, int count, int repeats) {
    const Region *body = require_region(cx, region);
    ValueInfos results = require_body(cx, body, count * repeats, 1);
    if (results.count != 1)
        return DTYPE_UNKNOWN;
    for (int i = 0; i < count * repeats; i++) {
        const Type *wanted = type_tensor(cx->types, input_dtype(cx, i / repeats), SCALAR_SHAPE);
        if (!types_may_agree(cx, argument_type(cx, body, i), wanted))
            invalid_op(cx, "has a region whose argument {} is {}, but must be {}", i,
                       argument_type(cx, body, i), wanted);
    }
    const Type *result = results.items[0].type;
    if (result->kind != TYPE_TENSOR || result->shape.rank > 0)
        invalid_op(cx, "has a region that gives {}, not a scalar", result);
    return result->dtype;
}

bool require_comparator(Infer *cx, int region, int count) {
    DType dtype = require_scalar_region(cx, region, count, 2);
    if (dtype != DTYPE_UNKNOWN && dtype != DTYPE_I1)
        invalid_op(cx, "has a region that compares, but gives {}, not i1",
                   dtype_info(cx->types, dtype)->name);
    return !cx->failed;
}

// The fold that a one-op body applies to its two arguments. The initial value may be applied any
// number of times, so a sum or a product is folded only if it starts from the identity.
static Fold fold_of_body(Infer *cx) {
    static const struct {
        const char *name;
        Fold fold;
        Dim identity;
    } folds[] = {{"add", FOLD_ADD, 0},
                 {"multiply", FOLD_MUL, 1},
                 {"minimum", FOLD_MIN, DIM_UNKNOWN},
                 {"maximum", FOLD_MAX, DIM_UNKNOWN}};
    const Region *body = cx->op->regions;
    for (size_t i = 0; i < COUNT_OF(folds); i++) {
        const Op *op = made_by(body->outputs.items[0], folds[i].name, 2);
        if (other_operand(op, body->inputs.items[0]) == body->inputs.items[1] &&
            (!dim_is_known(folds[i].identity) || input_fill(cx, 1) == folds[i].identity))
            return folds[i].fold;
    }
    return FOLD_NONE;
}

bool require_paired_operands(Infer *cx, int count) {
    return (count > 0 && count % 2 == 0) ? require_result_count(cx, count / 2)
                                         : invalid_op(cx, "needs an initial value for each input");
}

void hlo_reduce(Infer *cx) {
    int count = input_count(cx) / 2;
    if (!require_paired_operands(cx, input_count(cx)))
        return;
    Shape shape = same_shape_inputs(cx, 0, count);
    uint64_t axes = 0;
    DimList listed = list_of(cx, find_attr(cx, "dimensions"));
    if (shape.rank < 0 || !require_new_axes(cx, listed, "dimensions", shape.rank, &axes))
        return;
    shape = reduce_shape(cx, shape, axes, false);
    ValueInfos results = require_reducer(cx, 0, count, 0, count, shape);
    for (int i = 0; i < results.count; i++)
        set_tensor(cx, i, results.items[i].type->dtype, shape);
    DType dtype = input_dtype(cx, 0);
    if (results.count == 1 && input_info(cx, 0)->contents &&
        results.items[0].type->dtype == dtype && input_dtype(cx, 1) == dtype &&
        dtype_is(cx->types, dtype, CLASS_INTEGER)) {
        Fold fold = fold_of_body(cx);
        if (fold != FOLD_NONE)
            reduce_elements(cx, fold, 0, axes, input_info(cx, 1));
    }
}

// Operands 1 to `variant` have one entry for each feature, and any after them are like operand 0.
void hlo_batch_norm(Infer *cx) {
    int axis;
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    if (!require_axis_attr(cx, "feature_index", shape.rank, &axis) ||
        !require_agreeing_dtypes(cx, 0, input_count(cx)))
        return;
    for (int i = 1; i < input_count(cx); i++) {
        bool is_vector = i <= cx->rule->variant;
        if (!require_rank(cx, i, is_vector ? 1 : shape.rank))
            return;
        for (int j = 0; j < input_rank(cx, i); j++) {
            int own = is_vector ? axis : j;
            shape.dims[own] =
                require_equal(cx, (Place){shape.dims[own], 0, own, NULL}, input_axis(cx, i, j),
                              is_vector ? "it has one entry for each feature"
                                        : "a gradient has its value's shape");
        }
    }
    set_shape(cx, 0, shape);
    for (int i = 1; i < output_count(cx); i++)
        set_tensor(cx, i, input_dtype(cx, 0), SHAPE(shape.dims[axis]));
}
