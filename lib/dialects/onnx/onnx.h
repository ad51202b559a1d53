// ONNX's operators: one table for each family, and the decoding that families share.
#pragma once

#include "infer/fold.h"
#include "infer/shapes.h"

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

// Operands and attributes

// A TensorProto.DataType; DTYPE_UNKNOWN for any other number.
DType dtype_of_onnx(int64_t number);
// An element type written as its number or, in MLIR, as a type. A bad one is an error.
DType attr_dtype(Infer *cx, const char *name, DType absent);
// An operand that lists sizes, one for each axis. What is not known of it is a hazard and stays
// DIM_UNKNOWN; the rest is required to be at least 0.
Shape sizes_operand(Infer *cx, int input);
// The operand holds one element, at any rank. An absent one passes.
bool require_one_element(Infer *cx, int input);

// Rules that quantized and fused operators reuse. Arguments are operand indices, -1 for none. They
// read the current op's attributes, and check no element types.

typedef enum ChannelOrder { CHANNELS_FIRST, CHANNELS_LAST } ChannelOrder;

// The weights are [M, C/group, k...] in either order.
Shape conv_shape(Infer *cx, int input, int weights, int bias, ChannelOrder order);
// `pads` stands for the attribute of that name, unless its count is -1.
Shape conv_transpose_shape(Infer *cx, int input, int weights, int bias, Dims pads);
Shape pool_shape(Infer *cx, int input, ChannelOrder order);
Shape global_pool_shape(Infer *cx, int input, ChannelOrder order);
// With transA and transB. MatMul is matmul_shape in infer/shapes.h.
Shape gemm_shape(Infer *cx, int left, int right, int addend);
