// RNN, GRU and LSTM, which differ in their number of gates: the row's variant.
#include "dialects/onnx/operands.h"

enum { X, W, R, BIAS, LENGTHS, INITIAL_H, INITIAL_C, PEEPHOLES };
enum { RNN_GATES = 1, GRU_GATES = 3, LSTM_GATES = 4 };

typedef struct Recurrence {
    Dim length, batch, features, directions, hidden;
    Dim gates; // the hidden size times their number
    bool is_batch_first;
} Recurrence;

static Dim direction_count(Infer *cx) {
    static const char *const directions[] = {"forward", "reverse", "bidirectional", NULL};
    return attr_choice(cx, "direction", directions) == 2 ? 2 : 1;
}

// Everything but the weights. `hidden_axis` is where R has the hidden size.
static Recurrence infer_states(Infer *cx, int hidden_axis) {
    Recurrence net = {.is_batch_first = attr_int(cx, "layout", 0) != 0};
    require_rank(cx, X, 3);
    net.length = input_dim(cx, X, net.is_batch_first ? 1 : 0);
    net.batch = input_dim(cx, X, net.is_batch_first ? 0 : 1);
    net.features = input_dim(cx, X, 2);
    net.directions = direction_count(cx);
    net.hidden = find_attr(cx, "hidden_size") ? attr_positive(cx, "hidden_size", 0)
                                              : input_dim(cx, R, hidden_axis);
    net.gates = dim_mul(cx->dims, cx->rule->variant, net.hidden);

    Shape state = net.is_batch_first ? SHAPE(net.batch, net.directions, net.hidden)
                                     : SHAPE(net.directions, net.batch, net.hidden);
    const char *layout =
        net.is_batch_first ? "[batch, directions, hidden]" : "[directions, batch, hidden]";
    require_shape(cx, BIAS, SHAPE(net.directions, dim_mul(cx->dims, 2, net.gates)),
                  "[directions, 2*gates*hidden]");
    require_shape(cx, LENGTHS, SHAPE(net.batch), "[batch]");
    if (has_input(cx, LENGTHS))
        require_indices(cx, LENGTHS, 0, net.length);
    require_shape(cx, INITIAL_H, state, layout);
    require_shape(cx, INITIAL_C, state, layout);
    require_shape(cx, PEEPHOLES, SHAPE(net.directions, dim_mul(cx->dims, 3, net.hidden)),
                  "[directions, 3*hidden]");
    expect_nonempty(cx, X);
    if (input_dtype(cx, X) == DTYPE_F64)
        may_trap(cx, "ONNX Runtime does not run it in f64");

    set_shape(cx, 0,
              net.is_batch_first ? SHAPE(net.batch, net.length, net.directions, net.hidden)
                                 : SHAPE(net.length, net.directions, net.batch, net.hidden));
    set_shape(cx, 1, state);
    set_shape(cx, 2, state);
    count_macs(cx, SHAPE(net.length, net.batch, net.directions, net.gates),
               SHAPE(dim_add(cx->dims, net.features, net.hidden)));
    return net;
}

static void check_weights(Infer *cx, int input, Shape shape, const char *layout) {
    // ONNX Runtime's LSTM alone does not look at the shapes of its weights.
    if (cx->rule->variant == LSTM_GATES)
        expect_shape(cx, input, shape, layout);
    else
        require_shape(cx, input, shape, layout);
}

static void infer_recurrent(Infer *cx) {
    Recurrence net = infer_states(cx, 2);
    check_weights(cx, W, SHAPE(net.directions, net.gates, net.features),
                  "[directions, gates*hidden, features]");
    check_weights(cx, R, SHAPE(net.directions, net.gates, net.hidden),
                  "[directions, gates*hidden, hidden]");
}

// Its weights are transposed, and are followed by a scale and a zero point for each.
static void infer_quantized_lstm(Infer *cx) {
    Recurrence net = infer_states(cx, 1);
    check_weights(cx, W, SHAPE(net.directions, net.features, net.gates),
                  "[directions, features, 4*hidden]");
    check_weights(cx, R, SHAPE(net.directions, net.hidden, net.gates),
                  "[directions, hidden, 4*hidden]");
    not_checked(cx);
}

static void infer_attention_lstm(Infer *cx) {
    infer_states(cx, 2);
    count_unknown_macs(cx);
    not_checked(cx);
}

// clang-format off
const OpRule onnx_recurrent_rules[] = {
    // name since inputs  rule             type      flags        gates
    {"GRU",  1, {3, 6}, infer_recurrent, AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES, GRU_GATES},
    {"LSTM", 1, {3, 8}, infer_recurrent, AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES, LSTM_GATES},
    {"RNN",  1, {3, 6}, infer_recurrent, AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES, RNN_GATES},
    {NULL},
};

const OpRule microsoft_recurrent_rules[] = {
    {"AttnLSTM",            1, {3, 14}, infer_attention_lstm, AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES, LSTM_GATES},
    {"DynamicQuantizeLSTM", 1, {3, 12}, infer_quantized_lstm, AS_FIRST, OP_ANY_RANK | OP_MULTIPLIES, LSTM_GATES},
    {NULL},
};
// clang-format on
