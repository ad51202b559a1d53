// Operators with no family of their own.
#include "dialects/onnx/operands.h"

static void infer_det(Infer *cx) {
    Shape matrices = input_shape(cx, 0);
    if (require_rank_between(cx, 0, 2, MAX_RANK))
        require_equal(cx, input_axis(cx, 0, -2), input_axis(cx, 0, -1), "a matrix must be square");
    set_shape(cx, 0, shape_part(matrices, 0, matrices.rank - 2));
}

static void infer_inverse(Infer *cx) {
    require_rank_between(cx, 0, 2, MAX_RANK);
    expect_form(cx, 0, cond_eq(cx->dims, input_dim(cx, 0, -2), input_dim(cx, 0, -1)), "square");
    infer_same_shape(cx);
}

static void infer_reverse_sequence(Infer *cx) {
    Dim batch = attr_int(cx, "batch_axis", 1), time = attr_int(cx, "time_axis", 0);
    if ((batch != 0 || time != 1) && (batch != 1 || time != 0))
        invalid_op(cx, "needs `batch_axis` and `time_axis` to be 0 and 1, in either order");
    require_rank_between(cx, 0, 2, MAX_RANK);
    require_shape(cx, 1, SHAPE(input_dim(cx, 0, batch)), "[batch]");
    expect_indices(cx, 1, 0, input_dim(cx, 0, time));
    infer_same_shape(cx);
}

static void infer_copy(Infer *cx) {
    set_info(cx, 0, *input_info(cx, 0));
}

static void infer_distances(Infer *cx) {
    require_rank(cx, 0, 2);
    require_shape(cx, 1, SHAPE(input_dim(cx, 1, 0), input_dim(cx, 0, 1)), "[points, coordinates]");
    expect_nonzero(cx, input_dim(cx, 0, 1));
    set_shape(cx, 0, SHAPE(input_dim(cx, 0, 0), input_dim(cx, 1, 0)));
    count_macs(cx, input_shape(cx, 0), SHAPE(input_dim(cx, 1, 0)));
}

static void infer_expand_dims(Infer *cx) {
    int axis;
    if (!require_one_element(cx, 1) ||
        !require_axis(cx, input_int(cx, 1), input_rank(cx, 0) + 1, &axis)) {
        not_checked(cx);
        set_shape(cx, 0, shape_new(cx, input_rank(cx, 0) + 1));
        return;
    }
    set_shape(cx, 0, shape_inserting(cx, input_shape(cx, 0), axis, 1));
    keep_elements(cx, 0, 0);
}

// Unlike the standard's, its step may be left out.
static void infer_range(Infer *cx) {
    Dim step = has_input(cx, 2) ? input_int(cx, 2) : 1;
    require_singles(cx, 0, 2);
    if (!require(cx, cond_ne(cx->dims, step, 0), "has a step of 0"))
        return;
    Dim length = range_length(cx, input_int(cx, 0), input_int(cx, 1), step);
    safe_if(cx, dim_is_known(length), "data decides how much it allocates");
    set_shape(cx, 0, SHAPE(length));
}

static void infer_unique(Infer *cx) {
    Dim count = input_dim(cx, 0, 0), distinct = data_size(cx, 0, count);
    require_rank(cx, 0, 1);
    set_shape(cx, 0, SHAPE(distinct));
    set_tensor(cx, 1, DTYPE_I64, SHAPE(count));
    set_tensor(cx, 2, DTYPE_I64, SHAPE(distinct));
}

// Each window along one axis goes into a new last axis.
static void infer_unfold(Infer *cx) {
    Shape shape = input_shape(cx, 0);
    Window window = window_of(attr_positive(cx, "size", 0));
    window.stride = attr_positive(cx, "step", 1);
    DType dtype = input_dtype(cx, 0);
    if (dtype != DTYPE_F32 && dtype != DTYPE_F64 && dtype != DTYPE_I32 && dtype != DTYPE_I64)
        may_trap(cx, "ONNX Runtime does not unfold this element type");
    int axis;
    if (!require_axis(cx, attr_int(cx, "dim", -1), shape.rank, &axis))
        return;
    shape = shape_with(cx, shape, axis, window_count(cx, input_axis(cx, 0, axis), window));
    set_shape(cx, 0, shape_inserting(cx, shape, -1, window.size));
}

// A path through a matrix of costs, from corner to corner.
static void infer_time_warping(Infer *cx) {
    Dim longest = dim_add(cx->dims, input_dim(cx, 0, -2), input_dim(cx, 0, -1));
    not_checked(cx);
    set_shape(cx, 0, SHAPE(2, data_size(cx, 0, longest)));
}

static void infer_embedding(Infer *cx) {
    require_rank(cx, 0, 2);
    expect_indices(cx, 1, 0, dim_sub(cx->dims, input_dim(cx, 0, 0), 1));
    set_shape(cx, 0, shape_inserting(cx, input_shape(cx, 1), -1, input_dim(cx, 0, 1)));
}

static void infer_sparse_product(Infer *cx) {
    not_checked(cx);
    set_shape(cx, 0, gemm_shape(cx, 0, 1, -1));
    count_unknown_macs(cx); // it depends on how many elements are stored
}

static void infer_all_finite(Infer *cx) {
    set_shape(cx, 0, SCALAR_SHAPE);
}

// clang-format off
const OpRule onnx_other_rules[] = {
    // name             since inputs  rule                    type      flags
    {"Det",                11, {1, 1}, infer_det,              AS_FIRST, .flags = OP_MULTIPLIES},
    {"ReverseSequence",    10, {2, 2}, infer_reverse_sequence, AS_FIRST, OP_ANY_RANK},
    // ONNX Runtime puts these between devices.
    {"MemcpyFromHost",      1, {1, 1}, infer_copy,             AS_FIRST, OP_TOTAL | OP_ANY_KIND},
    {"MemcpyToHost",        1, {1, 1}, infer_copy,             AS_FIRST, OP_TOTAL | OP_ANY_KIND},
    // Experimental until opset 10; ONNX Runtime still runs them.
    {"Affine",              1, {1, 1}, infer_same_shape,       AS_FIRST, OP_TOTAL | OP_ELEMENTWISE},
    {"ParametricSoftplus",  1, {1, 1}, infer_same_shape,       AS_FIRST, OP_TOTAL | OP_ELEMENTWISE},
    {"Scale",               1, {1, 1}, infer_same_shape,       AS_FIRST, OP_TOTAL | OP_ELEMENTWISE},
    {"ScaledTanh",          1, {1, 1}, infer_same_shape,       AS_FIRST, OP_TOTAL | OP_ELEMENTWISE},
    {NULL},
};

const OpRule microsoft_other_rules[] = {
    {"CDist",               1, {2, 2},    infer_distances,      AS_FIRST,  OP_ANY_RANK | OP_MULTIPLIES},
    {"DynamicTimeWarping",  1, {1, 1},    infer_time_warping,   DTYPE_I32, OP_ANY_RANK},
    {"ExpandDims",          1, {2, 2},    infer_expand_dims,    AS_FIRST},
    {"Inverse",             1, {1, 1},    infer_inverse,        AS_FIRST,  OP_ANY_RANK | OP_MULTIPLIES},
    {"IsAllFinite",         1, {1, MANY}, infer_all_finite,     DTYPE_I1,  OP_TOTAL},
    {"Range",               1, {2, 3},    infer_range,          AS_FIRST,  OP_ANY_RANK},
    {"SparseToDenseMatMul", 1, {2, 2},    infer_sparse_product, LIKE_INPUT(1), .flags = OP_MULTIPLIES},
    {"TorchEmbedding",      1, {2, 4},    infer_embedding,      AS_FIRST},
    {"UnfoldTensor",        1, {1, 1},    infer_unfold,         AS_FIRST},
    {"Unique",              1, {1, 1},    infer_unique,         AS_FIRST,  OP_ANY_RANK},
    {NULL},
};
// clang-format on
