// Operators that make a tensor from attributes, shapes or other element types.
#include "dialects/onnx/operands.h"
#include "rules/real.h"

// Constants

static void set_constant(Infer *cx, DType dtype, Shape shape, const Dim *elements) {
    set_tensor(cx, 0, dtype, shape);
    Dim *room = elements ? new_elements(cx, 0) : NULL;
    if (room)
        memcpy(room, elements, (size_t)output_info(cx, 0)->type->size * sizeof *room);
}

static void set_listed_constant(Infer *cx, DType dtype, DimList list) {
    if (list.count >= 0)
        set_constant(cx, dtype, SHAPE(list.count), list.at);
}

static void infer_constant(Infer *cx) {
    const Attr *attr = find_attr(cx, "value");
    if (attr || (attr = find_attr(cx, "sparse_value"))) {
        if (attr->kind == ATTR_TENSOR)
            set_info(cx, 0, info_of_literal(cx, attr->tensor));
        else if (written_type(cx, 0)->is_static) // MLIR's elided and sparse spellings
            set_type(cx, 0, written_type(cx, 0));
        else
            invalid_op(cx, "needs `{}` to be a tensor", attr->name);
    } else if ((attr = find_attr(cx, "value_int"))) {
        set_constant(cx, DTYPE_I64, SCALAR_SHAPE, (Dim[]){as_int(cx, attr, DIM_UNKNOWN)});
    } else if ((attr = find_attr(cx, "value_ints"))) {
        set_listed_constant(cx, DTYPE_I64, as_ints(cx, attr));
    } else if ((attr = find_attr(cx, "value_float"))) {
        Dim real = real_of_double(cx, (float)as_float(cx, attr, 0));
        set_constant(cx, DTYPE_F32, SCALAR_SHAPE, &real);
    } else if (find_attr(cx, "value_floats")) {
        set_listed_constant(cx, DTYPE_F32, attr_reals(cx, "value_floats"));
    } else if (find_attr(cx, "value_string")) {
        set_constant(cx, DTYPE_STRING, SCALAR_SHAPE, NULL);
    } else if ((attr = find_attr(cx, "value_strings"))) {
        set_constant(cx, DTYPE_STRING, SHAPE(attr->count), NULL);
    } else {
        required_attr(cx, "value");
    }
}

static void infer_constant_of_shape(Infer *cx) {
    const Attr *attr = find_attr(cx, "value");
    if (attr && (attr->kind != ATTR_TENSOR || attr->tensor->type->size != 1)) {
        invalid_op(cx, "needs `value` to be a tensor of one element");
        return;
    }
    ValueInfo value = attr ? info_of_literal(cx, attr->tensor) : cx->nothing;
    if (input_rank(cx, 0) > 1)
        warn_of_form(cx, 0, "a list");
    Shape shape = sizes_operand(cx, 0);
    for (int i = 0; i < shape.rank; i++)
        if (!dim_is_known(shape.dims[i]) && !cx->failed)
            shape.dims[i] = listed_size(cx, 0, i, DIM_UNKNOWN);
    set_tensor(cx, 0, attr ? value.type->dtype : DTYPE_F32, shape);
    set_fill(cx, 0, attr ? info_fill(cx, &value) : 0);
}

// Ranges

// ONNX Runtime subtracts in the element type, and divides in f64.
static Dim float_range_length(Infer *cx, DType dtype, Dim start, Dim limit, Dim step) {
    Dim span = real_cast(cx, real_fold(cx, FOLD_SUB, dtype, limit, start), dtype, DTYPE_F64);
    Dim steps = real_fold(cx, FOLD_DIV, DTYPE_F64, span, real_cast(cx, step, dtype, DTYPE_F64));
    return dim_max(cx->dims, real_truncate(cx, real_fold(cx, FOLD_CEIL, DTYPE_F64, steps, 0)), 0);
}

static void infer_range(Infer *cx) {
    DType dtype = input_dtype(cx, 0);
    for (int i = 0; i < 3; i++)
        if (!require_one_element(cx, i) || !require_same_dtype(cx, 0, i))
            return;
    Dim start = input_fill(cx, 0), limit = input_fill(cx, 1), step = input_fill(cx, 2);
    bool is_float = dtype_is(cx->types, dtype, CLASS_FLOAT);
    if (!is_float && !dtype_is(cx->types, dtype, CLASS_INTEGER))
        start = limit = step = DIM_UNKNOWN;
    if (!require(cx, fold_element(cx, FOLD_NE, dtype, step, 0), "has a step of 0"))
        return;

    Dim length = is_float ? float_range_length(cx, dtype, start, limit, step)
                          : range_length(cx, start, limit, step);
    if (!dim_is_known(length))
        may_trap(cx, "data decides how much it allocates");
    set_shape(cx, 0, SHAPE(length));

    Dim *elements = new_elements(cx, 0);
    for (int i = 0; elements && i < length; i++)
        elements[i] = i ? fold_element(cx, FOLD_ADD, dtype, elements[i - 1], step) : start;
    if (!elements &&
        (!is_float || holds_progression(cx, dtype, (Progression){start, step}, length)))
        set_progression(cx, 0, (Progression){start, step}, length);
}

// Shapes as values

static int clamped_axis(int64_t axis, int rank) {
    if (axis < 0)
        return axis < -rank ? 0 : (int)(axis + rank);
    return axis > rank ? rank : (int)axis;
}

static void infer_shape(Infer *cx) {
    Shape shape = input_shape(cx, 0);
    if (shape.rank < 0) {
        set_shape(cx, 0, SHAPE(DIM_UNKNOWN));
        return;
    }
    int start = clamped_axis(attr_int(cx, "start", 0), shape.rank);
    int end = clamped_axis(attr_int(cx, "end", shape.rank), shape.rank);
    if (end > start)
        set_constant(cx, DTYPE_I64, SHAPE(end - start), shape.dims + start);
    else
        set_shape(cx, 0, SHAPE(0));
}

static void infer_size(Infer *cx) {
    set_constant(cx, DTYPE_I64, SCALAR_SHAPE, (Dim[]){shape_size(cx, input_shape(cx, 0))});
}

// onnx-mlir's own operator.
static void infer_dim(Infer *cx) {
    int axis;
    Dim size = DIM_UNKNOWN;
    if (require_axis(cx, attr_int(cx, "axis", 0), input_rank(cx, 0), &axis))
        size = input_dim(cx, 0, axis);
    set_constant(cx, DTYPE_I64, SHAPE(1), &size);
}

// Casts

static void cast_to(Infer *cx, DType dtype) {
    if (input_dtype(cx, 0) == DTYPE_STRING && dtype != DTYPE_STRING)
        may_trap(cx, "a string may not be a number");
    const Type *type = type_tensor(cx->types, dtype, input_shape(cx, 0));
    if (input_info(cx, 0)->contents)
        set_info(cx, 0, fold_infos(cx, FOLD_CAST, input_info(cx, 0), 1, type));
    else
        set_type(cx, 0, type);
}

static void infer_cast(Infer *cx) {
    if (required_attr(cx, "to"))
        cast_to(cx, attr_dtype(cx, "to", DTYPE_UNKNOWN));
}

static void infer_cast_like(Infer *cx) {
    cast_to(cx, input_dtype(cx, 1));
}

static void infer_bit_cast(Infer *cx) {
    if (!required_attr(cx, "to"))
        return;
    DType dtype = attr_dtype(cx, "to", DTYPE_UNKNOWN);
    const DTypeInfo *from = dtype_info(cx->types, input_dtype(cx, 0));
    const DTypeInfo *to = dtype_info(cx->types, dtype);
    // A boolean is stored in a byte.
    int from_bits = from->bits == 1 ? 8 : from->bits, to_bits = to->bits == 1 ? 8 : to->bits;
    if (from_bits && to_bits && from_bits != to_bits)
        invalid_op(cx, "cannot read {} as {}, which has another width", from->name, to->name);
    else
        set_tensor(cx, 0, dtype, input_shape(cx, 0));
}

static void infer_identity(Infer *cx) {
    TypeKind kind = input_type(cx, 0)->kind;
    if ((kind == TYPE_SEQUENCE && cx->opset < 14) || (kind == TYPE_OPTIONAL && cx->opset < 16))
        warn_of_form(cx, 0, "a tensor at this opset");
    set_info(cx, 0, *input_info(cx, 0));
}

static void infer_eye_like(Infer *cx) {
    if (require_rank(cx, 0, 2))
        set_tensor(cx, 0, attr_dtype(cx, "dtype", input_dtype(cx, 0)), input_shape(cx, 0));
}

// Random numbers

static void draw_random(Infer *cx, DType default_dtype, Shape shape) {
    has_effect(cx, "it advances a random number generator");
    set_tensor(cx, 0, attr_dtype(cx, "dtype", default_dtype), shape);
}

static void infer_random(Infer *cx) {
    if (!required_attr(cx, "shape"))
        return;
    Shape shape = shape_of_list(cx, attr_ints(cx, "shape"));
    for (int i = 0; i < shape.rank; i++)
        if (!dim_is_known(require_size(cx, shape.dims[i], "a requested size")))
            return;
    draw_random(cx, DTYPE_F32, shape);
}

static void infer_random_like(Infer *cx) {
    draw_random(cx, input_dtype(cx, 0), input_shape(cx, 0));
}

static void infer_multinomial(Infer *cx) {
    if (!require_rank(cx, 0, 2))
        return;
    Dim samples = require_size(cx, attr_int(cx, "sample_size", 1), "the sample size");
    draw_random(cx, DTYPE_I32, SHAPE(input_dim(cx, 0, 0), samples));
}

#define POINTWISE (OP_TOTAL | OP_ELEMENTWISE)

// clang-format off
const OpRule onnx_generator_rules[] = {
    {"Bernoulli",         15, {1, 1}, infer_random_like,       .flags = OP_ANY_RANK | OP_RANDOM},
    {"BitCast",           26, {1, 1}, infer_bit_cast,          .flags = POINTWISE},
    {"Cast",              6,  {1, 1}, infer_cast,              .flags = POINTWISE | OP_MAY_COPY},
    {"CastLike",          15, {2, 2}, infer_cast_like,         .flags = OP_TOTAL | OP_MAY_COPY},
    {"Constant",          1,  {0, 0}, infer_constant, .flags = OP_CONSTANT},
    {"ConstantOfShape",   9,  {1, 1}, infer_constant_of_shape, .flags = OP_ANY_RANK},
    {"Dim",               1,  {1, 1}, infer_dim,               DTYPE_I64, OP_ANY_RANK},
    {"EyeLike",           9,  {1, 1}, infer_eye_like,          .flags = OP_ANY_RANK},
    {"Identity",          1,  {1, 1}, infer_identity,          .flags = POINTWISE | OP_ANY_KIND | OP_MAY_COPY | OP_SHARES_BUFFER},
    {"Multinomial",       7,  {1, 1}, infer_multinomial,       .flags = OP_ANY_RANK | OP_RANDOM},
    {"RandomNormal",      1,  {0, 0}, infer_random,            .flags = OP_RANDOM},
    {"RandomNormalLike",  1,  {1, 1}, infer_random_like,       .flags = OP_ANY_RANK | OP_RANDOM},
    {"RandomUniform",     1,  {0, 0}, infer_random,            .flags = OP_RANDOM},
    {"RandomUniformLike", 1,  {1, 1}, infer_random_like,       .flags = OP_ANY_RANK | OP_RANDOM},
    {"Range",             11, {3, 3}, infer_range,             LIKE_INPUT(0), OP_ANY_RANK},
    {"Shape",             1,  {1, 1}, infer_shape,             DTYPE_I64, OP_TOTAL | OP_MEASURES},
    {"Size",              1,  {1, 1}, infer_size,              DTYPE_I64, OP_TOTAL | OP_MEASURES},
    {NULL},
};
// clang-format on
