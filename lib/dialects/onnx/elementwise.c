// Operators that work element by element. A row's `variant` is the Fold of its known values, and
// its `data` the element types that it takes.
#include "dialects/onnx/operands.h"
#include "dialects/onnx/rewrites.h"
#include "dim/node.h"

static const unsigned floats = CLASS_FLOAT, booleans = CLASS_BOOL, integers = CLASS_INTEGER,
                      numbers = CLASS_INTEGER | CLASS_FLOAT, anything = ~0U;

static bool require_row_dtype(Infer *cx, int input) {
    return require_dtype_class(cx, input, *(const unsigned *)cx->rule->data);
}

static void fold_by_row(Infer *cx) {
    if (cx->rule->variant != FOLD_NONE)
        fold_elements(cx, (Fold)cx->rule->variant);
}

static void infer_unary(Infer *cx) {
    if (!require_row_dtype(cx, 0))
        return;
    set_shape(cx, 0, input_shape(cx, 0));
    fold_by_row(cx);
}

// Before opset 7 the second operand was broadcast to the first, from the attribute `axis` on.
static bool is_aligned_by_attribute(Infer *cx) {
    return cx->op->attrs.count && find_attr(cx, "axis") && attr_int(cx, "broadcast", 0);
}

static void broadcast_and_fold(Infer *cx, Fold fold) {
    if (is_aligned_by_attribute(cx)) {
        not_checked(cx);
        set_shape(cx, 0, input_shape(cx, 0));
        return;
    }
    set_shape(cx, 0, broadcast_inputs(cx, 0, input_count(cx)));
    if (fold != FOLD_NONE)
        fold_elements(cx, fold);
}

static bool require_uniform_dtypes(Infer *cx) {
    for (int i = 1; i < input_count(cx); i++)
        if (!require_same_dtype(cx, 0, i))
            return false;
    return require_row_dtype(cx, 0);
}

static void infer_broadcast(Infer *cx) {
    if (require_uniform_dtypes(cx))
        broadcast_and_fold(cx, (Fold)cx->rule->variant);
}

// These broadcast from opset 8 on.
static void infer_variadic(Infer *cx) {
    for (int i = 1; cx->opset < 8 && i < input_count(cx); i++)
        expect(cx, has_shape(cx, i, input_shape(cx, 0)));
    infer_broadcast(cx);
}

// The exponent may have another element type.
static void infer_pow(Infer *cx) {
    if (!require_row_dtype(cx, 0) || !require_row_dtype(cx, 1))
        return;
    const Type *type = input_type(cx, 1);
    broadcast_and_fold(cx, type->dtype == input_dtype(cx, 0) ? FOLD_POW : FOLD_NONE);
    // A whole exponent is the same Dim in every numeric type, so it can be retyped and folded.
    Dim exponent = input_fill(cx, 1);
    if (type->dtype != input_dtype(cx, 0) && dim_is_int(exponent) && exponent >= 0) {
        type = type_tensor(cx->types, input_dtype(cx, 0), type->shape);
        ValueInfo operands[] = {*input_info(cx, 0), info_of_fill(cx, type, exponent)};
        set_info(cx, 0, fold_infos(cx, FOLD_POW, operands, 2, output_info(cx, 0)->type));
    }
}

// Integer division traps on a divisor of 0, and on the least integer divided by -1.
static void check_divisors(Infer *cx) {
    DimTable *dims = cx->dims;
    const char *reason = "an integer divisor may be 0, or -1 and overflow";
    Extremes dividend = info_extremes(cx, input_info(cx, 0));
    bool may_overflow = !dtype_is(cx->types, input_dtype(cx, 0), CLASS_UNSIGNED) &&
                        cond_ge(dims, dividend.min, INT8_MIN + 1) != COND_TRUE;

    safe_if_no_overflow(cx, 1);
    DimList divisors = input_ints(cx, 1);
    for (int i = 0; i < divisors.count; i++) {
        Cond is_nonzero = cond_ne(dims, divisors.at[i], 0);
        if (input_type(cx, 0)->size > 0 && dim_is_known(is_nonzero))
            (void)require(cx, is_nonzero, "divides by 0");
        else
            safe_if(cx, is_nonzero, reason);
        if (may_overflow)
            safe_if(cx, cond_ne(dims, divisors.at[i], -1), reason);
    }
    if (divisors.count < 0) {
        Extremes divisor = info_extremes(cx, input_info(cx, 1));
        safe_if(cx, cond_or(dims, cond_ge(dims, divisor.min, 1), cond_le(dims, divisor.max, -2)),
                reason);
    }
}

// Exporters recover a size as a float quotient, such as `batch*h*w / (h*w)`. That is `batch` unless
// it is 0/0, so each factor of the divisor is assumed not to be 0.
static void assume_whole_quotient(Infer *cx) {
    DimTable *dims = cx->dims;
    Dim dividend = input_fill(cx, 0), divisor = input_fill(cx, 1);
    if (dim_is_int(divisor) || dividend == 0 || dim_has_kind(dims, dividend, DIM_FRACTION) ||
        dim_has_kind(dims, divisor, DIM_FRACTION) ||
        !dim_is_known(dim_exact_div(dims, dividend, divisor)))
        return;
    DimView factors = dim_has_kind(dims, divisor, DIM_PRODUCT)
                          ? dim_view(dims, divisor)
                          : (DimView){DIM_PRODUCT, 1, &divisor};
    for (int i = 0; i < factors.count; i++)
        assume_nonzero(cx, factors.operands[i]);
}

static void divide(Infer *cx, Fold fold) {
    if (!require_uniform_dtypes(cx))
        return;
    if (!dtype_is(cx->types, input_dtype(cx, 1), CLASS_FLOAT))
        check_divisors(cx);
    else if (fold == FOLD_DIV && input_info(cx, 0)->contents)
        assume_whole_quotient(cx);
    broadcast_and_fold(cx, fold);
}

static void infer_div(Infer *cx) {
    divide(cx, FOLD_DIV);
}

static void infer_mod(Infer *cx) {
    bool is_fmod = attr_int(cx, "fmod", 0);
    if (!is_fmod && !dtype_is(cx->types, input_dtype(cx, 0), CLASS_INTEGER))
        may_trap(cx, "ONNX Runtime takes floats only with `fmod`");
    divide(cx, is_fmod ? FOLD_REM : FOLD_MOD);
}

static void infer_where(Infer *cx) {
    if (require_row_dtype(cx, 0) && require_same_dtype(cx, 1, 2))
        broadcast_and_fold(cx, FOLD_SELECT);
}

// The specification broadcasts only the slope. ONNX Runtime broadcasts the input too.
static void infer_prelu(Infer *cx) {
    Shape input = input_shape(cx, 0);
    if (!require_uniform_dtypes(cx))
        return;
    // Before opset 7 the slope had one element, or one for each channel.
    if (cx->opset < 7) {
        infer_same_shape_unchecked(cx);
        return;
    }
    Shape shape = broadcast_inputs(cx, 0, 2);
    set_shape(cx, 0, shape);
    for (int axis = 0; shape.dims != input.dims && axis < shape.rank; axis++)
        note_departure(cx, axis, shape.dims[axis], shape_dim(input, axis - shape.rank));
}

static void infer_gelu(Infer *cx) {
    static const char *const approximations[] = {"none", "tanh", NULL};
    if (attr_choice(cx, "approximate", approximations) >= 0)
        infer_unary(cx);
}

static void infer_clip(Infer *cx) {
    if (!require_row_dtype(cx, 0))
        return;
    ValueInfo clipped = *input_info(cx, 0);
    if (find_attr(cx, "min") || find_attr(cx, "max"))
        clipped.contents = NULL;
    for (int i = 1; i <= 2; i++) {
        if (!has_input(cx, i))
            continue;
        if (!require_rank_between(cx, i, 0, 1) || !require_one_element(cx, i) ||
            !require_same_dtype(cx, 0, i))
            return;
        const Type *scalar = type_tensor(cx->types, clipped.type->dtype, SCALAR_SHAPE);
        ValueInfo operands[] = {clipped, info_of_fill(cx, scalar, input_fill(cx, i))};
        clipped = fold_infos(cx, i == 1 ? FOLD_MAX : FOLD_MIN, operands, 2, clipped.type);
    }
    set_info(cx, 0, clipped);
}

// clang-format off
#define ROW(name, since, min, max, infer, dtype, flags, fold, types)                               \
    {name, since, {min, max}, infer, dtype, (flags) | OP_ELEMENTWISE, fold, &(types)}
#define UNARY(name, since, types, fold)                                                            \
    ROW(name, since, 1, 1, infer_unary, LIKE_INPUT(0), OP_TOTAL, fold, types)
#define BINARY(name, since, types, fold)                                                           \
    ROW(name, since, 2, 2, infer_broadcast, LIKE_INPUT(0), 0, fold, types)
#define VARIADIC(name, since, types, fold)                                                         \
    ROW(name, since, 1, MANY, infer_variadic, LIKE_INPUT(0), 0, fold, types)
#define COMPARISON(name, since, types, fold)                                                       \
    ROW(name, since, 2, 2, infer_broadcast, DTYPE_I1, 0, fold, types)

const OpRule onnx_elementwise_rules[] = {
    UNARY("Abs",             1,  numbers,  FOLD_ABS),
    UNARY("Acos",            7,  floats,   FOLD_NONE),
    UNARY("Acosh",           9,  floats,   FOLD_NONE),
    UNARY("Asin",            7,  floats,   FOLD_NONE),
    UNARY("Asinh",           9,  floats,   FOLD_NONE),
    UNARY("Atan",            7,  floats,   FOLD_NONE),
    UNARY("Atanh",           9,  floats,   FOLD_NONE),
    UNARY("BitwiseNot",      18, integers, FOLD_NONE),
    UNARY("Ceil",            1,  floats,   FOLD_CEIL),
    UNARY("Celu",            12, floats,   FOLD_NONE),
    UNARY("Cos",             7,  floats,   FOLD_NONE),
    UNARY("Cosh",            9,  floats,   FOLD_NONE),
    UNARY("Elu",             1,  floats,   FOLD_NONE),
    UNARY("Erf",             9,  numbers,  FOLD_NONE),
    UNARY("Exp",             1,  floats,   FOLD_NONE),
    UNARY("Floor",           1,  floats,   FOLD_FLOOR),
    UNARY("HardSigmoid",     1,  floats,   FOLD_NONE),
    UNARY("HardSwish",       14, floats,   FOLD_NONE),
    UNARY("LeakyRelu",       1,  floats,   FOLD_NONE),
    UNARY("Log",             1,  floats,   FOLD_NONE),
    UNARY("Mish",            18, floats,   FOLD_NONE),
    UNARY("Neg",             1,  numbers,  FOLD_NEG),
    UNARY("Not",             1,  booleans, FOLD_NOT),
    UNARY("Reciprocal",      1,  floats,   FOLD_RECIPROCAL),
    UNARY("Relu",            1,  numbers,  FOLD_RELU),
    UNARY("Round",           11, floats,   FOLD_ROUND),
    UNARY("Selu",            1,  floats,   FOLD_NONE),
    UNARY("Shrink",          9,  numbers,  FOLD_NONE),
    UNARY("Sigmoid",         1,  floats,   FOLD_NONE),
    UNARY("Sign",            9,  numbers,  FOLD_SIGN),
    UNARY("Sin",             7,  floats,   FOLD_NONE),
    UNARY("Sinh",            9,  floats,   FOLD_NONE),
    UNARY("Softplus",        1,  floats,   FOLD_NONE),
    UNARY("Softsign",        1,  floats,   FOLD_NONE),
    UNARY("Sqrt",            1,  floats,   FOLD_SQRT),
    UNARY("Swish",           24, floats,   FOLD_NONE),
    UNARY("Tan",             7,  floats,   FOLD_NONE),
    UNARY("Tanh",            1,  floats,   FOLD_NONE),
    UNARY("ThresholdedRelu", 1,  floats,   FOLD_NONE),

    BINARY("Add",        1,  numbers,  FOLD_ADD),
    BINARY("And",        1,  booleans, FOLD_AND),
    BINARY("BitShift",   11, integers, FOLD_NONE),
    BINARY("BitwiseAnd", 18, integers, FOLD_NONE),
    BINARY("BitwiseOr",  18, integers, FOLD_NONE),
    BINARY("BitwiseXor", 18, integers, FOLD_NONE),
    BINARY("Mul",        1,  numbers,  FOLD_MUL),
    BINARY("Or",         1,  booleans, FOLD_OR),
    BINARY("Sub",        1,  numbers,  FOLD_SUB),
    BINARY("Xor",        1,  booleans, FOLD_XOR),

    VARIADIC("Max",  1, numbers, FOLD_MAX),
    VARIADIC("Mean", 1, floats,  FOLD_NONE),
    VARIADIC("Min",  1, numbers, FOLD_MIN),
    VARIADIC("Sum",  1, numbers, FOLD_ADD),

    COMPARISON("Equal",          1,  anything, FOLD_EQ),
    COMPARISON("Greater",        1,  numbers,  FOLD_GT),
    COMPARISON("GreaterOrEqual", 12, numbers,  FOLD_GE),
    COMPARISON("Less",           1,  numbers,  FOLD_LT),
    COMPARISON("LessOrEqual",    12, numbers,  FOLD_LE),

    ROW("Clip",  1,  1, 1, infer_clip,  LIKE_INPUT(0), OP_TOTAL,    FOLD_NONE, numbers),
    ROW("Clip",  11, 1, 3, infer_clip,  LIKE_INPUT(0), OP_TOTAL,    FOLD_NONE, numbers),
    ROW("Div",   1,  2, 2, infer_div,   LIKE_INPUT(0), 0,           FOLD_NONE, numbers),
    ROW("Gelu",  20, 1, 1, infer_gelu,  LIKE_INPUT(0), OP_TOTAL,    FOLD_NONE, floats),
    ROW("IsInf", 10, 1, 1, infer_unary, DTYPE_I1,      OP_TOTAL,    FOLD_NONE, floats),
    ROW("IsNaN", 9,  1, 1, infer_unary, DTYPE_I1,      OP_TOTAL,    FOLD_NONE, floats),
    ROW("Mod",   10, 2, 2, infer_mod,   LIKE_INPUT(0), 0,           FOLD_NONE, numbers),
    ROW("Pow",   1,  2, 2, infer_pow,   LIKE_INPUT(0), 0,           FOLD_NONE, numbers),
    {"PRelu", 1, {2, 2}, infer_prelu, LIKE_INPUT(0), OP_ANY_RANK | OP_ELEMENTWISE,
     .data = &numbers, .rewrite = rewrite_prelu},
    {"Where", 9, {3, 3}, infer_where, LIKE_INPUT(1), OP_ELEMENTWISE, .data = &booleans,
     .rewrite = rewrite_where},

    // onnx-mlir's names for older versions.
    ROW("ClipV6",  1, 1, 1, infer_clip, LIKE_INPUT(0), OP_TOTAL, FOLD_NONE, numbers),
    ROW("ClipV11", 1, 1, 3, infer_clip, LIKE_INPUT(0), OP_TOTAL, FOLD_NONE, numbers),
    ROW("ClipV12", 1, 1, 3, infer_clip, LIKE_INPUT(0), OP_TOTAL, FOLD_NONE, numbers),
    {NULL},
};
// clang-format on
