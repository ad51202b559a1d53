// Losses, optimizers and gradients.
#include "dialects/onnx/operands.h"

// Scores are [batch, classes, others...], and labels the same without the classes.
static void infer_loss(Infer *cx) {
    enum { SCORES, LABELS, WEIGHTS };
    static const char *const reductions[] = {"mean", "sum", "none", NULL};
    Shape scores = input_shape(cx, SCORES);
    Dim classes = shape_dim(scores, 1);
    require_rank_between(cx, SCORES, 2, MAX_RANK);
    expect_shape(cx, LABELS, shape_without(cx, scores, 1), "shaped as the scores without axis 1");
    expect_shape(cx, WEIGHTS, SHAPE(classes), "[classes]");
    expect_indices(cx, LABELS, 0, dim_sub(cx->dims, classes, 1));
    expect_nonempty(cx, SCORES);
    bool keeps_each = attr_choice(cx, "reduction", reductions) == 2;
    set_shape(cx, 0, keeps_each ? input_shape(cx, LABELS) : SCALAR_SHAPE);
    set_shape(cx, 1, scores);
}

// After the rate and the step come lists of equal length: the tensors, their gradients, and as many
// lists of states as the variant says. The results are the new tensors, then the new states.
static void infer_optimizer(Infer *cx) {
    enum { FIRST = 2 };
    int states = cx->rule->variant, count = (input_count(cx) - FIRST) / (2 + states);
    if (FIRST + count * (2 + states) != input_count(cx)) {
        invalid_op(cx, "needs a gradient and {} states for each tensor", states);
        return;
    }
    require_one_element(cx, 0);
    require_one_element(cx, 1);
    for (int i = 0; i < count; i++) {
        int tensor = FIRST + i, gradient = tensor + count;
        Shape step = broadcast_shapes(cx, input_shape(cx, tensor), tensor,
                                      input_shape(cx, gradient), gradient);
        Shape all = step;
        for (int list = 1; list <= states; list++) {
            int state = gradient + list * count;
            Shape next = broadcast_shapes(cx, step, -1, input_shape(cx, state), state);
            set_tensor(cx, list * count + i, input_dtype(cx, state), next);
            all = list == 1 ? next : broadcast_shapes(cx, all, -1, next, -1);
        }
        set_tensor(cx, i, input_dtype(cx, tensor), all);
    }
}

// The first operands are what it differentiates by.
static void infer_gradient(Infer *cx) {
    never_safe(cx, "it runs part of the graph again");
    for (int i = 0; i < output_count(cx); i++)
        set_type(cx, i, input_type(cx, i));
}

static void infer_all_reduce(Infer *cx) {
    has_effect(cx, "it waits for other processes");
    for (int i = 0; i < output_count(cx); i++)
        set_type(cx, i, input_type(cx, i));
}

// The first result is the function's context.
static void infer_python_op(Infer *cx) {
    DimList dtypes = attr_ints(cx, "output_tensor_types"),
            ranks = attr_ints(cx, "output_tensor_ranks");
    never_safe(cx, "it calls Python");
    set_tensor(cx, 0, DTYPE_I64, SCALAR_SHAPE);
    for (int i = 1; i < output_count(cx); i++)
        set_tensor(cx, i, dtype_of_onnx(dim_list_at(dtypes, i - 1, 0)),
                   shape_new(cx, dim_list_at(ranks, i - 1, RANK_UNKNOWN)));
}

// clang-format off
const OpRule onnx_loss_rules[] = {
    {"NegativeLogLikelihoodLoss", 12, {2, 3}, infer_loss, AS_FIRST, OP_ANY_RANK},
    {"SoftmaxCrossEntropyLoss",   12, {2, 3}, infer_loss, AS_FIRST, OP_ANY_RANK},
    {NULL},
};

const OpRule preview_training_rules[] = {
    {"Adagrad",  1, {5, MANY}, infer_optimizer, .variant = 1},
    {"Adam",     1, {6, MANY}, infer_optimizer, .variant = 2},
    {"Gradient", 1, {1, MANY}, infer_gradient,  .flags = OP_ANY_RANK},
    {"Momentum", 1, {5, MANY}, infer_optimizer, .variant = 1},
    {NULL},
};

const OpRule microsoft_training_rules[] = {
    {"AllReduce",                         1, {1, MANY}, infer_all_reduce, AS_FIRST,  OP_ANY_RANK},
    {"NegativeLogLikelihoodLossInternal", 1, {2, 4},    infer_loss,       AS_FIRST,  OP_ANY_RANK},
    {"PythonOp",                          1, {0, MANY}, infer_python_op,  DTYPE_I64, OP_ANY},
    {"SoftmaxCrossEntropyLossInternal",   1, {2, 4},    infer_loss,       AS_FIRST,  OP_ANY_RANK},
    {NULL},
};
// clang-format on
