// ONNX's operators: one table for each family, and the decoding that families share.
#pragma once

#include "formats/onnx/dtype.h"
#include "rules/fold.h"
#include "rules/shapes.h"

extern const Dialect onnx_dialect;

extern const OpRule onnx_generator_rules[];
extern const OpRule onnx_elementwise_rules[];
extern const OpRule onnx_reduction_rules[];
extern const OpRule onnx_reshaping_rules[];
extern const OpRule onnx_slicing_rules[];
extern const OpRule onnx_indexing_rules[];
extern const OpRule onnx_product_rules[];
extern const OpRule onnx_window_rules[];
extern const OpRule onnx_resize_rules[];
extern const OpRule onnx_control_rules[];
extern const OpRule onnx_borrowed_rules[];
extern const OpRule onnx_attention_rules[];
extern const OpRule onnx_normalization_rules[];
extern const OpRule onnx_other_rules[];
extern const OpRule onnx_quantization_rules[];
extern const OpRule onnx_quantized_product_rules[];
extern const OpRule onnx_recurrent_rules[];
extern const OpRule onnx_scan_rules[];
extern const OpRule onnx_sequence_rules[];
extern const OpRule onnx_signal_rules[];
extern const OpRule onnx_text_rules[];
extern const OpRule onnx_loss_rules[];
extern const OpRule onnx_vision_rules[];
extern const OpRule ml_rules[];
extern const OpRule preview_attention_rules[];
extern const OpRule preview_training_rules[];
extern const OpRule microsoft_fused_rules[];
extern const OpRule microsoft_attention_rules[];
extern const OpRule microsoft_normalization_rules[];
extern const OpRule microsoft_other_rules[];
extern const OpRule microsoft_quantization_rules[];
extern const OpRule microsoft_quantized_product_rules[];
extern const OpRule microsoft_recurrent_rules[];
extern const OpRule microsoft_signal_rules[];
extern const OpRule microsoft_text_rules[];
extern const OpRule microsoft_training_rules[];
extern const OpRule microsoft_vision_rules[];
extern const OpRule microsoft_borrowed_rules[];
extern const OpRule nchwc_rules[];
extern const OpRule nhwc_rules[];

const TypeConstraints *onnx_type_constraints(const Graph *graph, const OpKind *kind);

// Operands and attributes

// An element type written as its number or, in MLIR, as a type. A bad one is an error.
DType attr_dtype(Infer *cx, const char *name, DType absent);
// A list of integers that is an operand or, in older opsets, the attribute `name`, which may be
// NULL. `count` is -1 if it is absent or its length is not known. Unknown elements make the op
// unsafe to speculate.
DimList list_argument(Infer *cx, int input, const char *name);
// Whether the op has that list, known or not.
bool has_argument(const Infer *cx, int input, const char *name);
// A list of floats, as f32 reals.
DimList attr_reals(Infer *cx, const char *name);
// The attribute, or NULL and an error.
const Attr *required_attr(Infer *cx, const char *name);
// The index in `choices`, which ends with NULL; 0 if it is absent, -1 and an error for any other.
int attr_choice(Infer *cx, const char *name, const char *const *choices);
// Which axis each of `count` items is for: those listed, or else the first `count`. NULL if that is
// not known, or after an error.
const int *listed_axes(Infer *cx, int input, int count, int rank);
// The shape that an operand lists. Known sizes are required to be at least 0. Unknown ones stay
// DIM_UNKNOWN, and make the op unsafe to speculate.
Shape sizes_operand(Infer *cx, int input);
// A data symbol for an unknown element of such an operand, the same for each op that reads it.
static inline Dim listed_size(Infer *cx, int input, int index, Dim max) {
    return data_size_from(cx, (SizeCause){"element", 1U << input, {index}}, max);
}
// The operand holds one element, at any rank. An absent one passes.
bool require_one_element(Infer *cx, int input);

static inline void set_like_input(Infer *cx, int output, int input) {
    set_tensor(cx, output, input_dtype(cx, input), input_shape(cx, input));
}

// Rules that quantized and fused operators reuse. Arguments are operand indices, -1 for none. They
// read the current op's attributes, and check no element types.

typedef enum ChannelOrder { CHANNELS_FIRST, CHANNELS_LAST } ChannelOrder;

// The weights are [M, C/group, k...] in either order.
Shape conv_shape(Infer *cx, int input, int weights, int bias, ChannelOrder order);
// `pads` overrides the attribute of that name, unless its count is -1.
Shape conv_transpose_shape(Infer *cx, int input, int weights, int bias, DimList pads);
Shape pool_shape(Infer *cx, int input, ChannelOrder order);
Shape global_pool_shape(Infer *cx, int input, ChannelOrder order);
// With transA and transB. MatMul is matmul_shape in rules/shapes.h.
Shape gemm_shape(Infer *cx, int left, int right, int addend);
