// Fourier transforms and their windows. A signal's last axis holds a real or a complex number.
#include "dialects/onnx/operands.h"
#include "rules/fourier.h"

// The number of bins in the one-sided spectrum of a real signal.
static Dim one_side(Infer *cx, Dim length) {
    return dim_add(cx->dims, dim_floor_div(cx->dims, length, 2), 1);
}

static Dim both_sides(Infer *cx, Dim bins) {
    return dim_mul(cx->dims, 2, dim_sub(cx->dims, bins, 1));
}

// A size that a scalar operand gives.
static Dim size_operand(Infer *cx, int input, const char *what) {
    require_one_element(cx, input);
    return require_size(cx, input_int(cx, input), what);
}

static void require_components(Infer *cx) {
    Dim parts = input_dim(cx, 0, -1);
    require_form(cx, 0, cond_or(cx->dims, cond_eq(cx->dims, parts, 1), cond_eq(cx->dims, parts, 2)),
                 "real or complex, with a last axis of 1 or 2");
}

static void infer_dft(Infer *cx) {
    enum { LENGTH = 1, AXIS };
    Shape signal = input_shape(cx, 0);
    if (!require_rank_between(cx, 0, 2, MAX_RANK))
        return;
    // ONNX Runtime takes rank 2 as a batch of real signals, which the specification does not.
    if (signal.rank == 2) {
        not_checked(cx);
        return;
    }
    require_components(cx);
    bool is_inverse = attr_int(cx, "inverse", 0), is_one_sided = attr_int(cx, "onesided", 0);
    Dim parts = is_inverse && is_one_sided ? 1 : 2;
    if (is_one_sided && !is_inverse && signal.dims[signal.rank - 1] == 2)
        warn_of_form(cx, 0, "real, since the result is one-sided");
    // ONNX Runtime has no inverse of one side.
    expect(cx, parts == 2);
    expect(cx, has_size(cx, AXIS, 1));
    if (input_count(cx) > AXIS && !has_input(cx, AXIS))
        may_trap(cx, "ONNX Runtime does not take an empty name for the axis");
    expect_nonempty(cx, 0);

    Dim written =
        has_input(cx, AXIS) ? input_int(cx, AXIS) : attr_int(cx, "axis", cx->rule->variant);
    int axis;
    if (!require_axis(cx, written, signal.rank, &axis) || axis == signal.rank - 1) {
        not_checked(cx);
        // A transform along the last axis, which the specification forbids, changes that too.
        Dim last = dim_is_int(written) ? DIM_UNKNOWN : parts;
        bool keeps_length = !dim_is_int(written) && !has_input(cx, LENGTH) && !is_one_sided;
        Shape sizes = keeps_length ? signal : shape_new(cx, signal.rank);
        set_shape(cx, 0, shape_with(cx, sizes, -1, last));
        return;
    }
    Dim length = parts == 1 ? both_sides(cx, signal.dims[axis]) : signal.dims[axis];
    if (has_input(cx, LENGTH))
        length = size_operand(cx, LENGTH, "the transform's length");
    expect_nonzero(cx, length);
    count_macs(cx, shape_without(cx, shape_with(cx, signal, axis, length), -1),
               SHAPE(fourier_macs_per_point(length)));
    if (is_one_sided && !is_inverse)
        length = one_side(cx, length);
    set_shape(cx, 0, shape_with(cx, shape_with(cx, signal, axis, length), -1, parts));
}

static void infer_stft(Infer *cx) {
    enum { STEP = 1, WINDOW, FRAME };
    if (!require_rank_between(cx, 0, 2, 3))
        return;
    expect_shape(cx, WINDOW, SHAPE(input_dim(cx, WINDOW, 0)), "a list");
    if (input_rank(cx, 0) == 3)
        require_components(cx);
    Dim frame = has_input(cx, WINDOW) ? input_dim(cx, WINDOW, 0) : input_dim(cx, 0, 1);
    if (has_input(cx, FRAME)) {
        frame = size_operand(cx, FRAME, "the frame length");
        if (has_input(cx, WINDOW))
            require_equal(cx, input_axis(cx, WINDOW, 0), named_size(frame, "the frame length"),
                          NULL);
    }
    expect(cx, has_input(cx, WINDOW) || has_input(cx, FRAME));
    Window window = window_of(frame);
    window.stride = size_operand(cx, STEP, "the frame step");
    Dim frames = window_count(cx, input_axis(cx, 0, 1), window);
    count_macs(cx, SHAPE(input_dim(cx, 0, 0), frames, frame), SHAPE(fourier_macs_per_point(frame)));
    Dim bins = attr_int(cx, "onesided", 1) ? one_side(cx, frame) : frame;
    set_shape(cx, 0, SHAPE(input_dim(cx, 0, 0), frames, bins, 2));
}

static void infer_window(Infer *cx) {
    set_tensor(cx, 0, attr_dtype(cx, "output_datatype", DTYPE_F32),
               SHAPE(size_operand(cx, 0, "the window's length")));
}

static void infer_mel_weights(Infer *cx) {
    Dim bands = size_operand(cx, 0, "the number of bands");
    Dim bins = one_side(cx, size_operand(cx, 1, "the transform's length"));
    may_trap(cx, "a frequency may be out of range");
    set_tensor(cx, 0, attr_dtype(cx, "output_datatype", DTYPE_F32), SHAPE(bins, bands));
}

static void infer_rfft(Infer *cx) {
    Shape signal = input_shape(cx, 0);
    not_checked(cx);
    if (attr_int(cx, "onesided", 1))
        signal = shape_with(cx, signal, -1, one_side(cx, shape_dim(signal, -1)));
    set_shape(cx, 0, shape_inserting(cx, signal, -1, 2));
}

static void infer_inverse_rfft(Infer *cx) {
    Shape bins = shape_without(cx, input_shape(cx, 0), -1);
    not_checked(cx);
    if (attr_int(cx, "onesided", 1))
        bins = shape_with(cx, bins, -1,
                          require_size(cx, both_sides(cx, shape_dim(bins, -1)), "the length"));
    set_shape(cx, 0, bins);
}

static void infer_complex_product(Infer *cx) {
    not_checked(cx);
    set_shape(cx, 0, broadcast_inputs(cx, 0, 2));
}

// clang-format off
const OpRule onnx_signal_rules[] = {
    // name          since inputs  rule               type           flags        default axis
    {"BlackmanWindow",  17, {1, 1}, infer_window,      DTYPE_UNKNOWN, OP_ANY_RANK},
    {"DFT",             17, {1, 2}, infer_dft,         AS_FIRST,      OP_MULTIPLIES,           1},
    {"DFT",             20, {1, 3}, infer_dft,         AS_FIRST,      OP_MULTIPLIES,           -2},
    {"HammingWindow",   17, {1, 1}, infer_window,      DTYPE_UNKNOWN, OP_ANY_RANK},
    {"HannWindow",      17, {1, 1}, infer_window,      DTYPE_UNKNOWN, OP_ANY_RANK},
    {"MelWeightMatrix", 17, {5, 5}, infer_mel_weights, DTYPE_UNKNOWN, OP_ANY_RANK},
    {"STFT",            17, {2, 4}, infer_stft,        AS_FIRST,      OP_ANY_RANK | OP_MULTIPLIES},
    {NULL},
};

const OpRule microsoft_signal_rules[] = {
    {"ComplexMul",     1, {2, 2}, infer_complex_product, AS_FIRST},
    {"ComplexMulConj", 1, {2, 2}, infer_complex_product, AS_FIRST},
    {"Irfft",          1, {1, 1}, infer_inverse_rfft,    AS_FIRST, .flags = OP_MULTIPLIES},
    {"Rfft",           1, {1, 1}, infer_rfft,            AS_FIRST, .flags = OP_MULTIPLIES},
    {NULL},
};
// clang-format on
