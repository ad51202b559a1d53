// TOSA's elementwise ops, reductions and products.
#include "dialects/tosa/tosa.h"
#include "ir/parameters.h"

void set_tosa_result(Infer *cx, int output, Shape shape) {
    DType written = written_type(cx, output)->dtype;
    set_tensor(cx, output, written ? written : input_dtype(cx, 0), shape);
}

// MLIR 20 calls the attribute `value`.
static const Attr *constant_of(const Op *op) {
    const Attr *values = attrs_find(op->attrs, "values");
    return values ? values : attrs_find(op->attrs, "value");
}

// A `!tosa.shape` is opaque and so has no contents, but a valid one comes from a constant.
static DimList list_of_operand(Infer *cx, int input) {
    if (input_type(cx, input)->kind != TYPE_OPAQUE)
        return input_ints(cx, input);
    const Op *source = cx->op->inputs.items[input]->op;
    if (source && str_is(source->kind->name, "tosa.const_shape"))
        return as_ints(cx, constant_of(source));
    const Attr *length = type_unnamed_parameter(input_type(cx, input), 0);
    if (!length || length->kind != ATTR_INT || length->integer < 0 || length->integer > MAX_RANK)
        return (DimList){-1, NULL};
    return (DimList){(int)length->integer, shape_new(cx, length->integer).dims};
}

DimList tosa_list(Infer *cx, const char *attribute, int input, int count) {
    const Attr *written = find_attr(cx, attribute);
    DimList list = written ? as_ints(cx, written) : list_of_operand(cx, input);
    if (list.count < 0 && (written || !has_input(cx, input)))
        invalid_op(cx, "has no `{}`", attribute);
    else if (list.count >= 0 && count >= 0 && list.count != count)
        invalid_op(cx, "needs {} entries in its `{}`, but has {}", count, attribute, list.count);
    else if (!dim_list_is_numeric(list))
        not_checked(cx);
    return cx->failed ? (DimList){-1, NULL} : list;
}

static void infer_const(Infer *cx) {
    const Attr *values = constant_of(cx->op);
    if (values && values->kind == ATTR_TENSOR &&
        values->tensor->type->dtype == written_type(cx, 0)->dtype)
        set_info(cx, 0, info_of_literal(cx, values->tensor));
}

// `variant` operands broadcast; any others are zero points, shifts or tables. `data` is how the op
// may fail on some elements, or NULL.
static void infer_elementwise(Infer *cx) {
    if (cx->rule->data)
        may_trap(cx, cx->rule->data);
    set_tosa_result(cx, 0, broadcast_inputs(cx, 0, cx->rule->variant));
}

static void infer_identity(Infer *cx) {
    for (int i = 0; i < output_count(cx); i++)
        set_info(cx, i, *input_info(cx, i));
}

// `variant` says whether the axis is kept. MLIR allows axis 0 of a tensor without axes.
static void infer_reduction(Infer *cx) {
    int axis = 0;
    if (input_rank(cx, 0) == 0 ||
        require_axis(cx, attr_int(cx, "axis", 0), input_rank(cx, 0), &axis))
        set_tosa_result(
            cx, 0, reduce_shape(cx, input_shape(cx, 0), UINT64_C(1) << axis, cx->rule->variant));
}

static void infer_matmul(Infer *cx) {
    const Dim batch = 0, columns = 2, rows = 1;
    if (require_rank(cx, 0, 3) && require_rank(cx, 1, 3))
        set_tosa_result(
            cx, 0,
            contraction_shape(
                cx, (Contraction){0, 1, {1, &batch}, {1, &batch}, {1, &columns}, {1, &rows}}));
}

static void infer_fully_connected(Infer *cx) {
    if (!require_rank(cx, 0, 2) || !require_rank(cx, 1, 2))
        return;
    Shape shape = matmul_shape(cx, 0, 1, false, true);
    require_broadcasts_to(cx, 2, shape);
    set_tosa_result(cx, 0, shape);
}

// Both results have the shape [N, H, W], of which a real transform keeps the first half of W.
static void infer_fft(Infer *cx) {
    if (!require_rank(cx, 0, 3))
        return;
    Shape shape = same_shape_inputs(cx, 0, input_count(cx));
    may_trap(cx, "its sizes may not be powers of two");
    if (input_count(cx) == 1)
        shape = shape_with(cx, shape, 2,
                           dim_add(cx->dims, dim_floor_div(cx->dims, shape_dim(shape, 2), 2), 1));
    set_tosa_result(cx, 0, shape);
    set_tosa_result(cx, 1, shape);
}

#define EACH(name, count, others, hazard)                                                          \
    {                                                                                              \
        name, .inputs = {count, (count) + (others)}, infer_elementwise,                            \
              .flags = OP_ANY_RANK | OP_ELEMENTWISE, .variant = (count), .data = (hazard)          \
    }
#define UNARY(name) EACH(name, 1, 0, NULL)
#define BINARY(name) EACH(name, 2, 0, NULL)
#define REDUCTION(name)                                                                            \
    { name, .inputs = {1, 1}, infer_reduction, .variant = true }
#define DIVIDES "the divisor may be 0 or -1"

// clang-format off
static const OpRule rules[] = {
    UNARY("abs"),     UNARY("bitwise_not"), UNARY("cast"),        UNARY("ceil"),  UNARY("clamp"),
    UNARY("clz"),     UNARY("cos"),         UNARY("erf"),         UNARY("exp"),   UNARY("floor"),
    UNARY("log"),     UNARY("logical_not"), UNARY("reciprocal"),  UNARY("rsqrt"), UNARY("sigmoid"),
    UNARY("sin"),     UNARY("tanh"),
    BINARY("add"),         BINARY("arithmetic_right_shift"), BINARY("bitwise_and"),
    BINARY("bitwise_or"),  BINARY("bitwise_xor"),            BINARY("equal"),
    BINARY("greater"),     BINARY("greater_equal"),          BINARY("logical_and"),
    BINARY("logical_or"),  BINARY("logical_left_shift"),     BINARY("logical_right_shift"),
    BINARY("logical_xor"), BINARY("maximum"),                BINARY("minimum"),
    BINARY("pow"),         BINARY("sub"),
    EACH("div",     2, 0, DIVIDES),
    EACH("int_div", 2, 0, DIVIDES),
    EACH("intdiv",  2, 0, DIVIDES),
    EACH("mul",     2, 1, NULL),
    EACH("negate",  1, 2, NULL),
    EACH("select",  3, 0, NULL),
    REDUCTION("reduce_all"),  REDUCTION("reduce_any"),     REDUCTION("reduce_max"),
    REDUCTION("reduce_min"),  REDUCTION("reduce_product"), REDUCTION("reduce_prod"),
    REDUCTION("reduce_sum"),
    {"apply_scale",     .inputs = {3, 3},    infer_as_written, .flags = OP_ANY},
    {"argmax",          .inputs = {1, 1},    infer_reduction},
    {"const",           .inputs = {0, 0},    infer_const, .flags = OP_CONSTANT},
    {"const_shape",     .inputs = {0, 0},    infer_as_written, .flags = OP_CONSTANT},
    {"fft2d",           .inputs = {2, 2},    infer_fft, .flags = OP_MULTIPLIES},
    {"fully_connected", .inputs = {3, 3},    infer_fully_connected, .flags = OP_MULTIPLIES},
    {"identity",        .inputs = {1, MANY}, infer_identity,    .flags = OP_TOTAL | OP_SHARES_BUFFER},
    {"matmul",          .inputs = {2, 4},    infer_matmul, .flags = OP_MULTIPLIES},
    {"rescale",         .inputs = {1, 5},    infer_elementwise, .variant = 1, .data = "a scale may be missing or out of range"},
    {"rfft2d",          .inputs = {1, 1},    infer_fft, .flags = OP_MULTIPLIES},
    {"table",           .inputs = {2, 2},    infer_elementwise, .variant = 1, .data = "an index may be out of range"},
    {0},
};

static const OpTable tables[] = {
    {"tosa", rules},
    {"tosa", tosa_layout_rules},
    {"tosa", tosa_window_rules},
    {"tosa", tosa_control_rules},
    {0},
};
// clang-format on

const Dialect tosa_dialect = {.tables = tables, .written_types_bind = true};
