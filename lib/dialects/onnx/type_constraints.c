// The element types that ONNX's schemas allow, as `onnx.defs` of ONNX 1.21 gives them. An op has a
// row for each opset in which they change. tests/python/test_element_types.py compares the two.
#include "dialects/onnx/onnx.h"

enum { LAST_OPSET_LISTED = 26 };

// clang-format off
#define ONLY(name) DTYPE_BIT(DTYPE_##name)
#define BOOL       ONLY(I1)
#define I8         ONLY(I8)
#define I16        ONLY(I16)
#define I32        ONLY(I32)
#define I64        ONLY(I64)
#define U8         ONLY(UI8)
#define U16        ONLY(UI16)
#define U32        ONLY(UI32)
#define U64        ONLY(UI64)
#define F4         ONLY(F4E2M1FN)
#define E8M0       ONLY(F8E8M0FNU)
#define BF16       ONLY(BF16)
#define F16        ONLY(F16)
#define F32        ONLY(F32)
#define F64        ONLY(F64)
#define STRING     ONLY(STRING)
#define INT2       (ONLY(I2) | ONLY(UI2))
#define INT4       (ONLY(I4) | ONLY(UI4))
#define INT8       (I8 | U8)
#define INT16      (I16 | U16)
#define F8         (ONLY(F8E4M3FN) | ONLY(F8E4M3FNUZ) | ONLY(F8E5M2) | ONLY(F8E5M2FNUZ))
#define COMPLEX    (ONLY(COMPLEX_F32) | ONLY(COMPLEX_F64))
#define INDICES    (I32 | I64)
#define SIGNED     (I8 | I16 | INDICES)
#define UNSIGNED   (U8 | U16 | U32 | U64)
#define INTEGERS   (SIGNED | UNSIGNED)
#define FLOATS     (F16 | F32 | F64)
#define NUMBERS    (FLOATS | INTEGERS)
#define WIDE       (FLOATS | INDICES | U32 | U64)
#define ML_NUMBERS (F32 | F64 | INDICES)
// What Cast takes, and every type there is, from the opset in the name on.
#define CAST_9     (NUMBERS | BOOL | STRING)
#define CAST_13    (CAST_9 | BF16)
#define CAST_19    (CAST_13 | F8)
#define CAST_21    (CAST_19 | INT4)
#define CAST_23    (CAST_21 | F4)
#define CAST_24    (CAST_23 | E8M0)
#define CAST_25    (CAST_24 | INT2)
#define ALL_1      (CAST_9 | COMPLEX)
#define ALL_13     (CAST_13 | COMPLEX)
#define ALL_19     (CAST_19 | COMPLEX)
#define ALL_21     (CAST_21 | COMPLEX)
#define ALL_23     (CAST_23 | COMPLEX)
#define ALL_24     (CAST_24 | COMPLEX)
#define ALL_25     (CAST_25 | COMPLEX)

// Each table is sorted by name, as strcmp orders them, and then by opset. A set of 0 is for an
// operand that is a sequence, a map or an optional.
static const TypeConstraints standard[] = {
    {"Abs", 1, "a", {FLOATS}}, {"Abs", 6, "a", {NUMBERS}}, {"Abs", 13, "a", {NUMBERS | BF16}},
    {"Acos", 7, "a", {FLOATS}}, {"Acos", 22, "a", {FLOATS | BF16}},
    {"Acosh", 9, "a", {FLOATS}}, {"Acosh", 22, "a", {FLOATS | BF16}},
    {"Add", 1, "aa", {FLOATS}}, {"Add", 6, "aa", {WIDE}}, {"Add", 13, "aa", {WIDE | BF16}},
    {"Add", 14, "aa", {NUMBERS | BF16}},
    {"AffineGrid", 20, "ab", {FLOATS | BF16, I64}},
    {"And", 1, "aa", {BOOL}},
    {"ArgMax", 1, "a", {NUMBERS}}, {"ArgMax", 13, "a", {NUMBERS | BF16}},
    {"ArgMin", 1, "a", {NUMBERS}}, {"ArgMin", 13, "a", {NUMBERS | BF16}},
    {"Asin", 7, "a", {FLOATS}}, {"Asin", 22, "a", {FLOATS | BF16}},
    {"Asinh", 9, "a", {FLOATS}}, {"Asinh", 22, "a", {FLOATS | BF16}},
    {"Atan", 7, "a", {FLOATS}}, {"Atan", 22, "a", {FLOATS | BF16}},
    {"Atanh", 9, "a", {FLOATS}}, {"Atanh", 22, "a", {FLOATS | BF16}},
    {"Attention", 23, "aabcab", {FLOATS | BF16, FLOATS | BF16, NUMBERS | BOOL | BF16}},
    {"Attention", 24, "aabcabd", {FLOATS | BF16, FLOATS | BF16, NUMBERS | BOOL | BF16, I64}},
    {"AveragePool", 1, "a", {FLOATS}}, {"AveragePool", 22, "a", {FLOATS | BF16}},
    {"BatchNormalization", 1, "aaaaa", {FLOATS}},
    {"BatchNormalization", 14, "aaabb", {FLOATS | BF16, FLOATS | BF16}},
    {"BatchNormalization", 15, "abbcc", {FLOATS | BF16, FLOATS | BF16, FLOATS | BF16}},
    {"Bernoulli", 15, "a", {FLOATS, NUMBERS | BOOL | BF16}, 'b'},
    {"Bernoulli", 22, "a", {FLOATS | BF16, NUMBERS | BOOL | BF16}, 'b'},
    {"BitCast", 26, "a", {ALL_25 & ~STRING, ALL_25 & ~STRING}, 'b'},
    {"BitShift", 11, "aa", {UNSIGNED}},
    {"BitwiseAnd", 18, "aa", {INTEGERS}},
    {"BitwiseNot", 18, "a", {INTEGERS}},
    {"BitwiseOr", 18, "aa", {INTEGERS}},
    {"BitwiseXor", 18, "aa", {INTEGERS}},
    {"BlackmanWindow", 17, "a", {INDICES, NUMBERS | BF16}, 'b'},
    {"Cast", 1, "a", {NUMBERS | BOOL, NUMBERS | BOOL}, 'b'},
    {"Cast", 9, "a", {CAST_9, CAST_9}, 'b'}, {"Cast", 13, "a", {CAST_13, CAST_13}, 'b'},
    {"Cast", 19, "a", {CAST_19, CAST_19}, 'b'}, {"Cast", 21, "a", {CAST_21, CAST_21}, 'b'},
    {"Cast", 23, "a", {CAST_23, CAST_23}, 'b'}, {"Cast", 24, "a", {CAST_24, CAST_24}, 'b'},
    {"Cast", 25, "a", {CAST_25, CAST_25}, 'b'},
    {"CastLike", 15, "ab", {CAST_13, CAST_13}}, {"CastLike", 19, "ab", {CAST_19, CAST_19}},
    {"CastLike", 21, "ab", {CAST_21, CAST_21}}, {"CastLike", 23, "ab", {CAST_23, CAST_23}},
    {"CastLike", 24, "ab", {CAST_24, CAST_24}}, {"CastLike", 25, "ab", {CAST_25, CAST_25}},
    {"Ceil", 1, "a", {FLOATS}}, {"Ceil", 13, "a", {FLOATS | BF16}},
    {"Celu", 12, "a", {F32}},
    {"CenterCropPad", 18, "ab", {ALL_13, INDICES}},
    {"Clip", 1, "a", {FLOATS}}, {"Clip", 11, "aaa", {FLOATS}}, {"Clip", 12, "aaa", {NUMBERS}},
    {"Clip", 13, "aaa", {NUMBERS | BF16}},
    {"Col2Im", 18, "abb", {ALL_13, I64}},
    {"Compress", 9, "ab", {ALL_1, BOOL}},
    {"Concat", 1, "a+", {FLOATS}}, {"Concat", 4, "a+", {ALL_1}}, {"Concat", 13, "a+", {ALL_13}},
    {"ConcatFromSequence", 11, "a", {0, ALL_1}, 'b'},
    {"Constant", 1, "", {FLOATS}, 'a'}, {"Constant", 9, "", {ALL_1}, 'a'},
    {"Constant", 13, "", {ALL_13}, 'a'}, {"Constant", 19, "", {ALL_19}, 'a'},
    {"Constant", 21, "", {ALL_21}, 'a'}, {"Constant", 23, "", {ALL_23}, 'a'},
    {"Constant", 24, "", {ALL_24}, 'a'}, {"Constant", 25, "", {ALL_25}, 'a'},
    {"ConstantOfShape", 9, "a", {I64, NUMBERS | BOOL}, 'b'},
    {"ConstantOfShape", 20, "a", {I64, CAST_19 & ~STRING}, 'b'},
    {"ConstantOfShape", 21, "a", {I64, CAST_21 & ~STRING}, 'b'},
    {"ConstantOfShape", 23, "a", {I64, CAST_23 & ~STRING}, 'b'},
    {"ConstantOfShape", 24, "a", {I64, CAST_24 & ~STRING}, 'b'},
    {"ConstantOfShape", 25, "a", {I64, CAST_25 & ~STRING}, 'b'},
    {"Conv", 1, "aaa", {FLOATS}}, {"Conv", 22, "aaa", {FLOATS | BF16}},
    {"ConvInteger", 10, "abab", {INT8, INT8}},
    {"ConvTranspose", 1, "aaa", {FLOATS}}, {"ConvTranspose", 22, "aaa", {FLOATS | BF16}},
    {"Cos", 7, "a", {FLOATS}}, {"Cos", 22, "a", {FLOATS | BF16}},
    {"Cosh", 9, "a", {FLOATS}}, {"Cosh", 22, "a", {FLOATS | BF16}},
    {"CumProd", 26, "ab", {WIDE | BF16, INDICES}},
    {"CumSum", 11, "ab", {ML_NUMBERS | U32 | U64, INDICES}},
    {"CumSum", 14, "ab", {WIDE | BF16, INDICES}},
    {"DFT", 17, "ab", {FLOATS | BF16, INDICES}}, {"DFT", 20, "abc", {FLOATS | BF16, INDICES, I64}},
    {"DeformConv", 19, "aaaaa", {FLOATS}}, {"DeformConv", 22, "aaaaa", {FLOATS | BF16}},
    {"DepthToSpace", 1, "a", {ALL_1}}, {"DepthToSpace", 13, "a", {ALL_13}},
    {"DequantizeLinear", 10, "aba", {INT8 | I32, F32}},
    {"DequantizeLinear", 19, "aba", {F8 | INT8 | I32, F16 | F32 | BF16}},
    {"DequantizeLinear", 21, "aba", {F8 | INT4 | INT8 | INT16 | I32, F16 | F32 | BF16}},
    {"DequantizeLinear", 23, "aba", {F8 | INT4 | INT8 | INT16 | I32 | F4, F16 | F32 | BF16,
        F16 | F32 | BF16}, 'c'},
    {"DequantizeLinear", 24, "aba", {F8 | INT4 | INT8 | INT16 | I32 | F4, F16 | F32 | BF16 | E8M0,
        F16 | F32 | BF16}, 'c'},
    {"DequantizeLinear", 25, "aba", {F8 | INT4 | INT2 | INT8 | INT16 | I32 | F4,
        F16 | F32 | BF16 | E8M0, F16 | F32 | BF16}, 'c'},
    {"Det", 11, "a", {FLOATS}}, {"Det", 22, "a", {FLOATS | BF16}},
    {"Div", 1, "aa", {FLOATS}}, {"Div", 6, "aa", {WIDE}}, {"Div", 13, "aa", {WIDE | BF16}},
    {"Div", 14, "aa", {NUMBERS | BF16}},
    {"Dropout", 1, "a", {FLOATS}}, {"Dropout", 12, "abc", {FLOATS, FLOATS, BOOL}},
    {"Dropout", 13, "abc", {FLOATS | BF16, FLOATS, BOOL}},
    {"Dropout", 22, "abc", {F8 | FLOATS | BF16, F8 | FLOATS | BF16, BOOL}},
    {"DynamicQuantizeLinear", 11, "a", {F32}},
    {"Einsum", 12, "a+", {NUMBERS}},
    {"Elu", 1, "a", {FLOATS}}, {"Elu", 22, "a", {FLOATS | BF16}},
    {"Equal", 1, "aa", {INDICES | BOOL}}, {"Equal", 11, "aa", {NUMBERS | BOOL}},
    {"Equal", 13, "aa", {NUMBERS | BOOL | BF16}}, {"Equal", 19, "aa", {CAST_13}},
    {"Erf", 9, "a", {NUMBERS}}, {"Erf", 13, "a", {FLOATS | BF16}},
    {"Exp", 1, "a", {FLOATS}}, {"Exp", 13, "a", {FLOATS | BF16}},
    {"Expand", 8, "ab", {ALL_1, I64}}, {"Expand", 13, "ab", {ALL_13, I64}},
    {"EyeLike", 9, "a", {NUMBERS | BOOL, NUMBERS | BOOL}, 'b'},
    {"EyeLike", 22, "a", {NUMBERS | BOOL | BF16, NUMBERS | BOOL | BF16}, 'b'},
    {"Flatten", 1, "a", {FLOATS}}, {"Flatten", 9, "a", {ALL_1}}, {"Flatten", 13, "a", {ALL_13}},
    {"Flatten", 21, "a", {ALL_21}}, {"Flatten", 23, "a", {ALL_23}}, {"Flatten", 24, "a", {ALL_24}},
    {"Flatten", 25, "a", {ALL_25}},
    {"Floor", 1, "a", {FLOATS}}, {"Floor", 13, "a", {FLOATS | BF16}},
    {"GRU", 1, "aaaaba", {FLOATS, I32}}, {"GRU", 22, "aaaaba", {FLOATS | BF16, I32}},
    {"Gather", 1, "ab", {ALL_1, INDICES}}, {"Gather", 13, "ab", {ALL_13, INDICES}},
    {"GatherElements", 11, "ab", {ALL_1, INDICES}}, {"GatherElements", 13, "ab", {ALL_13, INDICES}},
    {"GatherND", 11, "ab", {ALL_1, I64}}, {"GatherND", 13, "ab", {ALL_13, I64}},
    {"Gelu", 20, "a", {FLOATS | BF16}},
    {"Gemm", 1, "aaa", {FLOATS}}, {"Gemm", 9, "aaa", {WIDE}}, {"Gemm", 13, "aaa", {WIDE | BF16}},
    {"GlobalAveragePool", 1, "a", {FLOATS}}, {"GlobalAveragePool", 22, "a", {FLOATS | BF16}},
    {"GlobalLpPool", 1, "a", {FLOATS}}, {"GlobalLpPool", 22, "a", {FLOATS | BF16}},
    {"GlobalMaxPool", 1, "a", {FLOATS}}, {"GlobalMaxPool", 22, "a", {FLOATS | BF16}},
    {"Greater", 1, "aa", {FLOATS}}, {"Greater", 9, "aa", {NUMBERS}},
    {"Greater", 13, "aa", {NUMBERS | BF16}},
    {"GreaterOrEqual", 12, "aa", {NUMBERS}}, {"GreaterOrEqual", 16, "aa", {NUMBERS | BF16}},
    {"GridSample", 16, "ab", {ALL_1, FLOATS}}, {"GridSample", 22, "ab", {ALL_13, FLOATS | BF16}},
    {"GroupNormalization", 18, "aaa", {FLOATS | BF16}},
    {"HammingWindow", 17, "a", {INDICES, NUMBERS | BF16}, 'b'},
    {"HannWindow", 17, "a", {INDICES, NUMBERS | BF16}, 'b'},
    {"HardSigmoid", 1, "a", {FLOATS}}, {"HardSigmoid", 22, "a", {FLOATS | BF16}},
    {"HardSwish", 14, "a", {FLOATS}}, {"HardSwish", 22, "a", {FLOATS | BF16}},
    {"Hardmax", 1, "a", {FLOATS}}, {"Hardmax", 13, "a", {FLOATS | BF16}},
    {"Identity", 1, "a", {ALL_1}}, {"Identity", 13, "a", {ALL_13}}, {"Identity", 19, "a", {ALL_19}},
    {"Identity", 21, "a", {ALL_21}}, {"Identity", 23, "a", {ALL_23}},
    {"Identity", 24, "a", {ALL_24}}, {"Identity", 25, "a", {ALL_25}},
    {"If", 1, "a", {BOOL}},
    {"ImageDecoder", 20, "a", {U8}},
    {"InstanceNormalization", 1, "aaa", {FLOATS}},
    {"InstanceNormalization", 22, "aaa", {FLOATS | BF16}},
    {"IsInf", 10, "a", {F32 | F64}}, {"IsInf", 20, "a", {F8 | FLOATS | BF16}},
    {"IsNaN", 9, "a", {FLOATS}}, {"IsNaN", 13, "a", {FLOATS | BF16}},
    {"IsNaN", 20, "a", {F8 | FLOATS | BF16}},
    {"LRN", 1, "a", {FLOATS}}, {"LRN", 13, "a", {FLOATS | BF16}},
    {"LSTM", 1, "aaaabaaa", {FLOATS, I32}}, {"LSTM", 22, "aaaabaaa", {FLOATS | BF16, I32}},
    {"LayerNormalization", 17, "aaa", {FLOATS | BF16}},
    {"LeakyRelu", 1, "a", {FLOATS}}, {"LeakyRelu", 16, "a", {FLOATS | BF16}},
    {"Less", 1, "aa", {FLOATS}}, {"Less", 9, "aa", {NUMBERS}}, {"Less", 13, "aa", {NUMBERS | BF16}},
    {"LessOrEqual", 12, "aa", {NUMBERS}}, {"LessOrEqual", 16, "aa", {NUMBERS | BF16}},
    {"Log", 1, "a", {FLOATS}}, {"Log", 13, "a", {FLOATS | BF16}},
    {"LogSoftmax", 1, "a", {FLOATS}}, {"LogSoftmax", 13, "a", {FLOATS | BF16}},
    {"Loop", 1, "abc*", {I64, BOOL, ALL_1}}, {"Loop", 16, "abc*", {I64, BOOL, ALL_13}},
    {"Loop", 19, "abc*", {I64, BOOL, ALL_19}}, {"Loop", 21, "abc*", {I64, BOOL, ALL_21}},
    {"Loop", 23, "abc*", {I64, BOOL, ALL_23}}, {"Loop", 24, "abc*", {I64, BOOL, ALL_24}},
    {"Loop", 25, "abc*", {I64, BOOL, ALL_25}},
    {"LpNormalization", 1, "a", {FLOATS}}, {"LpNormalization", 22, "a", {FLOATS | BF16}},
    {"LpPool", 1, "a", {FLOATS}}, {"LpPool", 22, "a", {FLOATS | BF16}},
    {"MatMul", 1, "aa", {FLOATS}}, {"MatMul", 9, "aa", {WIDE}}, {"MatMul", 13, "aa", {WIDE | BF16}},
    {"MatMulInteger", 10, "abab", {INT8, INT8}},
    {"Max", 1, "a+", {FLOATS}}, {"Max", 12, "a+", {NUMBERS}}, {"Max", 13, "a+", {NUMBERS | BF16}},
    {"MaxPool", 1, "a", {FLOATS}}, {"MaxPool", 12, "a", {FLOATS | INT8}},
    {"MaxPool", 22, "a", {FLOATS | INT8 | BF16}},
    {"MaxRoiPool", 1, "aa", {FLOATS}}, {"MaxRoiPool", 22, "aa", {FLOATS | BF16}},
    {"MaxUnpool", 9, "abb", {FLOATS, I64}}, {"MaxUnpool", 22, "abb", {FLOATS | BF16, I64}},
    {"Mean", 1, "a+", {FLOATS}}, {"Mean", 13, "a+", {FLOATS | BF16}},
    {"MeanVarianceNormalization", 9, "a", {FLOATS}},
    {"MeanVarianceNormalization", 13, "a", {FLOATS | BF16}},
    {"MelWeightMatrix", 17, "aaabb", {INDICES, FLOATS | BF16, NUMBERS | BF16}, 'c'},
    {"Min", 1, "a+", {FLOATS}}, {"Min", 12, "a+", {NUMBERS}}, {"Min", 13, "a+", {NUMBERS | BF16}},
    {"Mish", 18, "a", {FLOATS}}, {"Mish", 22, "a", {FLOATS | BF16}},
    {"Mod", 10, "aa", {NUMBERS}}, {"Mod", 13, "aa", {NUMBERS | BF16}},
    {"Mul", 1, "aa", {FLOATS}}, {"Mul", 6, "aa", {WIDE}}, {"Mul", 13, "aa", {WIDE | BF16}},
    {"Mul", 14, "aa", {NUMBERS | BF16}},
    {"Multinomial", 7, "a", {FLOATS, INDICES}, 'b'},
    {"Multinomial", 22, "a", {FLOATS | BF16, INDICES}, 'b'},
    {"Neg", 1, "a", {FLOATS}}, {"Neg", 6, "a", {SIGNED | FLOATS}},
    {"Neg", 13, "a", {SIGNED | FLOATS | BF16}},
    {"NegativeLogLikelihoodLoss", 12, "aba", {FLOATS, INDICES}},
    {"NegativeLogLikelihoodLoss", 22, "aba", {FLOATS | BF16, INDICES}},
    {"NonMaxSuppression", 10, "aabaa", {F32, I64}},
    {"NonZero", 9, "a", {ALL_1}}, {"NonZero", 13, "a", {ALL_13}},
    {"Not", 1, "a", {BOOL}},
    {"OneHot", 9, "abc", {NUMBERS, NUMBERS, ALL_1}},
    {"Optional", 15, "a", {ALL_1}},
    {"OptionalGetElement", 15, "a", {0, ALL_1}, 'b'},
    {"OptionalGetElement", 18, "a", {ALL_1, ALL_1}, 'b'},
    {"OptionalHasElement", 15, "a", {0}}, {"OptionalHasElement", 18, "a", {ALL_1}},
    {"Or", 1, "aa", {BOOL}},
    {"PRelu", 1, "aa", {FLOATS}}, {"PRelu", 9, "aa", {WIDE}}, {"PRelu", 16, "aa", {WIDE | BF16}},
    {"Pad", 1, "a", {FLOATS}}, {"Pad", 11, "aba", {NUMBERS, I64}},
    {"Pad", 13, "aba", {ALL_13, I64}}, {"Pad", 18, "abac", {ALL_13, I64, INDICES}},
    {"Pad", 21, "abac", {ALL_21, I64, INDICES}}, {"Pad", 23, "abac", {ALL_23, I64, INDICES}},
    {"Pad", 24, "abac", {ALL_24, I64, INDICES}}, {"Pad", 25, "abac", {ALL_25, I64, INDICES}},
    {"Pow", 1, "aa", {FLOATS}}, {"Pow", 12, "ab", {ML_NUMBERS | F16, NUMBERS}},
    {"Pow", 13, "ab", {ML_NUMBERS | F16 | BF16, NUMBERS}},
    {"Pow", 15, "ab", {ML_NUMBERS | F16 | BF16, NUMBERS | BF16}},
    {"QLinearConv", 10, "abacbcbde", {INT8, F32, INT8, INT8, I32}},
    {"QLinearMatMul", 10, "abacbcbd", {INT8, F32, INT8, INT8}},
    {"QLinearMatMul", 21, "abacbcbd", {F8 | INT8, F16 | F32 | BF16, F8 | INT8, F8 | INT8}},
    {"QuantizeLinear", 10, "abc", {I32 | F32, F32, INT8}},
    {"QuantizeLinear", 19, "aab", {I32 | F16 | F32 | BF16, F8 | INT8}},
    {"QuantizeLinear", 21, "aab", {I32 | F16 | F32 | BF16, F8 | INT4 | INT8 | INT16}},
    {"QuantizeLinear", 23, "abc", {I32 | F16 | F32 | BF16, I32 | F16 | F32 | BF16,
        F8 | INT4 | INT8 | INT16 | F4}},
    {"QuantizeLinear", 24, "abc", {I32 | F16 | F32 | BF16, I32 | F16 | F32 | BF16 | E8M0,
        F8 | INT4 | INT8 | INT16 | F4}},
    {"QuantizeLinear", 25, "abc", {I32 | F16 | F32 | BF16, I32 | F16 | F32 | BF16 | E8M0,
        F8 | INT4 | INT2 | INT8 | INT16 | F4}},
    {"RMSNormalization", 23, "ab", {FLOATS | BF16, FLOATS | BF16}},
    {"RNN", 1, "aaaaba", {FLOATS, I32}}, {"RNN", 22, "aaaaba", {FLOATS | BF16, I32}},
    {"RandomNormal", 1, "", {FLOATS}, 'a'}, {"RandomNormal", 22, "", {FLOATS | BF16}, 'a'},
    {"RandomNormalLike", 1, "a", {ALL_1, FLOATS}, 'b'},
    {"RandomNormalLike", 22, "a", {ALL_13, FLOATS | BF16}, 'b'},
    {"RandomUniform", 1, "", {FLOATS}, 'a'}, {"RandomUniform", 22, "", {FLOATS | BF16}, 'a'},
    {"RandomUniformLike", 1, "a", {ALL_1, FLOATS}, 'b'},
    {"RandomUniformLike", 22, "a", {ALL_13, FLOATS | BF16}, 'b'},
    {"Range", 11, "aaa", {ML_NUMBERS | I16}},
    {"Reciprocal", 1, "a", {FLOATS}}, {"Reciprocal", 13, "a", {FLOATS | BF16}},
    {"ReduceL1", 1, "a", {WIDE}}, {"ReduceL1", 13, "a", {WIDE | BF16}},
    {"ReduceL1", 18, "ab", {WIDE | BF16, I64}},
    {"ReduceL2", 1, "a", {WIDE}}, {"ReduceL2", 13, "a", {WIDE | BF16}},
    {"ReduceL2", 18, "ab", {WIDE | BF16, I64}},
    {"ReduceLogSum", 1, "a", {WIDE}}, {"ReduceLogSum", 13, "a", {WIDE | BF16}},
    {"ReduceLogSum", 18, "ab", {WIDE | BF16, I64}},
    {"ReduceLogSumExp", 1, "a", {WIDE}}, {"ReduceLogSumExp", 13, "a", {WIDE | BF16}},
    {"ReduceLogSumExp", 18, "ab", {WIDE | BF16, I64}},
    {"ReduceMax", 1, "a", {WIDE}}, {"ReduceMax", 12, "a", {WIDE | INT8}},
    {"ReduceMax", 13, "a", {WIDE | INT8 | BF16}},
    {"ReduceMax", 18, "ab", {WIDE | INT8 | BF16, I64}},
    {"ReduceMax", 20, "ab", {WIDE | INT8 | BOOL | BF16, I64}},
    {"ReduceMean", 1, "a", {WIDE}}, {"ReduceMean", 13, "a", {WIDE | BF16}},
    {"ReduceMean", 18, "ab", {WIDE | BF16, I64}},
    {"ReduceMin", 1, "a", {WIDE}}, {"ReduceMin", 12, "a", {WIDE | INT8}},
    {"ReduceMin", 13, "a", {WIDE | INT8 | BF16}},
    {"ReduceMin", 18, "ab", {WIDE | INT8 | BF16, I64}},
    {"ReduceMin", 20, "ab", {WIDE | INT8 | BOOL | BF16, I64}},
    {"ReduceProd", 1, "a", {WIDE}}, {"ReduceProd", 13, "a", {WIDE | BF16}},
    {"ReduceProd", 18, "ab", {WIDE | BF16, I64}},
    {"ReduceSum", 1, "a", {WIDE}}, {"ReduceSum", 13, "ab", {WIDE | BF16, I64}},
    {"ReduceSumSquare", 1, "a", {WIDE}}, {"ReduceSumSquare", 13, "a", {WIDE | BF16}},
    {"ReduceSumSquare", 18, "ab", {WIDE | BF16, I64}},
    {"RegexFullMatch", 20, "a", {STRING}},
    {"Relu", 1, "a", {FLOATS}}, {"Relu", 13, "a", {FLOATS | BF16}},
    {"Relu", 14, "a", {SIGNED | FLOATS | BF16}},
    {"Reshape", 1, "a", {FLOATS}}, {"Reshape", 5, "ab", {ALL_1, I64}},
    {"Reshape", 13, "ab", {ALL_13, I64}}, {"Reshape", 19, "ab", {ALL_19, I64}},
    {"Reshape", 21, "ab", {ALL_21, I64}}, {"Reshape", 23, "ab", {ALL_23, I64}},
    {"Reshape", 24, "ab", {ALL_24, I64}}, {"Reshape", 25, "ab", {ALL_25, I64}},
    {"Resize", 10, "ab", {ALL_1, F32}}, {"Resize", 11, "abcd", {ALL_1, FLOATS, F32, I64}},
    {"Resize", 13, "abcd", {ALL_13, FLOATS, F32, I64}},
    {"ReverseSequence", 10, "ab", {ALL_1, I64}},
    {"RoiAlign", 10, "aab", {FLOATS, I64}}, {"RoiAlign", 22, "aab", {FLOATS | BF16, I64}},
    {"RotaryEmbedding", 23, "aaab", {F16 | F32 | BF16, I64}},
    {"Round", 11, "a", {FLOATS}}, {"Round", 22, "a", {FLOATS | BF16}},
    {"STFT", 17, "abab", {FLOATS | BF16, INDICES}},
    {"Scan", 8, "ab*", {I64, ALL_1}}, {"Scan", 9, "a*", {ALL_1}}, {"Scan", 16, "a*", {ALL_13}},
    {"Scan", 19, "a*", {ALL_19}}, {"Scan", 21, "a*", {ALL_21}}, {"Scan", 23, "a*", {ALL_23}},
    {"Scan", 24, "a*", {ALL_24}}, {"Scan", 25, "a*", {ALL_25}},
    {"Scatter", 9, "aba", {ALL_1, INDICES}},
    {"ScatterElements", 11, "aba", {ALL_1, INDICES}},
    {"ScatterElements", 13, "aba", {ALL_13, INDICES}},
    {"ScatterND", 11, "aba", {ALL_1, I64}}, {"ScatterND", 13, "aba", {ALL_13, I64}},
    {"Selu", 1, "a", {FLOATS}}, {"Selu", 22, "a", {FLOATS | BF16}},
    {"SequenceAt", 11, "ab", {0, INDICES, ALL_1}, 'c'},
    {"SequenceConstruct", 11, "a+", {ALL_1}},
    {"SequenceEmpty", 11, "", {0}},
    {"SequenceErase", 11, "ab", {0, INDICES}},
    {"SequenceInsert", 11, "abc", {0, ALL_1, INDICES}},
    {"SequenceLength", 11, "a", {0}},
    {"SequenceMap", 17, "ab*", {0, ALL_1}},
    {"Shape", 1, "a", {ALL_1}}, {"Shape", 13, "a", {ALL_13}}, {"Shape", 19, "a", {ALL_19}},
    {"Shape", 21, "a", {ALL_21}}, {"Shape", 23, "a", {ALL_23}}, {"Shape", 24, "a", {ALL_24}},
    {"Shape", 25, "a", {ALL_25}},
    {"Shrink", 9, "a", {NUMBERS}},
    {"Sigmoid", 1, "a", {FLOATS}}, {"Sigmoid", 13, "a", {FLOATS | BF16}},
    {"Sign", 9, "a", {NUMBERS}}, {"Sign", 13, "a", {NUMBERS | BF16}},
    {"Sin", 7, "a", {FLOATS}}, {"Sin", 22, "a", {FLOATS | BF16}},
    {"Sinh", 9, "a", {FLOATS}}, {"Sinh", 22, "a", {FLOATS | BF16}},
    {"Size", 1, "a", {ALL_1}}, {"Size", 13, "a", {ALL_13}}, {"Size", 19, "a", {ALL_19}},
    {"Size", 21, "a", {ALL_21}}, {"Size", 23, "a", {ALL_23}}, {"Size", 24, "a", {ALL_24}},
    {"Size", 25, "a", {ALL_25}},
    {"Slice", 1, "a", {ALL_1}}, {"Slice", 10, "abbbb", {ALL_1, INDICES}},
    {"Slice", 13, "abbbb", {ALL_13, INDICES}},
    {"Softmax", 1, "a", {FLOATS}}, {"Softmax", 13, "a", {FLOATS | BF16}},
    {"SoftmaxCrossEntropyLoss", 12, "aba", {FLOATS, INDICES}},
    {"SoftmaxCrossEntropyLoss", 13, "aba", {FLOATS | BF16, INDICES}},
    {"Softplus", 1, "a", {FLOATS}}, {"Softplus", 22, "a", {FLOATS | BF16}},
    {"Softsign", 1, "a", {FLOATS}}, {"Softsign", 22, "a", {FLOATS | BF16}},
    {"SpaceToDepth", 1, "a", {ALL_1}}, {"SpaceToDepth", 13, "a", {ALL_13}},
    {"Split", 1, "aa", {FLOATS}}, {"Split", 2, "a", {ALL_1}}, {"Split", 13, "ab", {ALL_13, I64}},
    {"SplitToSequence", 11, "ab", {ALL_1, INDICES}},
    {"SplitToSequence", 24, "ab", {ALL_13, INDICES}},
    {"Sqrt", 1, "a", {FLOATS}}, {"Sqrt", 13, "a", {FLOATS | BF16}},
    {"Squeeze", 1, "a", {ALL_1}}, {"Squeeze", 13, "ab", {ALL_13, I64}},
    {"Squeeze", 21, "ab", {ALL_21, I64}}, {"Squeeze", 23, "ab", {ALL_23, I64}},
    {"Squeeze", 24, "ab", {ALL_24, I64}}, {"Squeeze", 25, "ab", {ALL_25, I64}},
    {"StringConcat", 20, "aa", {STRING}},
    {"StringNormalizer", 10, "a", {STRING}},
    {"StringSplit", 20, "a", {STRING}},
    {"Sub", 1, "aa", {FLOATS}}, {"Sub", 6, "aa", {WIDE}}, {"Sub", 13, "aa", {WIDE | BF16}},
    {"Sub", 14, "aa", {NUMBERS | BF16}},
    {"Sum", 1, "a+", {FLOATS}}, {"Sum", 13, "a+", {FLOATS | BF16}},
    {"Swish", 24, "a", {FLOATS | BF16}},
    {"Tan", 7, "a", {FLOATS}}, {"Tan", 22, "a", {FLOATS | BF16}},
    {"Tanh", 1, "a", {FLOATS}}, {"Tanh", 13, "a", {FLOATS | BF16}},
    {"TensorScatter", 24, "aab", {ALL_24, I64}},
    {"TfIdfVectorizer", 9, "a", {INDICES | STRING}},
    {"ThresholdedRelu", 10, "a", {FLOATS}}, {"ThresholdedRelu", 22, "a", {FLOATS | BF16}},
    {"Tile", 1, "aaa", {FLOATS}}, {"Tile", 6, "ab", {ALL_1, I64}},
    {"Tile", 13, "ab", {ALL_13, I64}},
    {"TopK", 1, "a", {FLOATS}}, {"TopK", 10, "ab", {FLOATS, I64}},
    {"TopK", 11, "ab", {NUMBERS, I64}}, {"TopK", 24, "ab", {NUMBERS | BF16, I64}},
    {"Transpose", 1, "a", {ALL_1}}, {"Transpose", 13, "a", {ALL_13}},
    {"Transpose", 21, "a", {ALL_21}}, {"Transpose", 23, "a", {ALL_23}},
    {"Transpose", 24, "a", {ALL_24}}, {"Transpose", 25, "a", {ALL_25}},
    {"Trilu", 14, "ab", {ALL_13, I64}},
    {"Unique", 11, "a", {ALL_1}},
    {"Unsqueeze", 1, "a", {ALL_1}}, {"Unsqueeze", 13, "ab", {ALL_13, I64}},
    {"Unsqueeze", 21, "ab", {ALL_21, I64}}, {"Unsqueeze", 23, "ab", {ALL_23, I64}},
    {"Unsqueeze", 24, "ab", {ALL_24, I64}}, {"Unsqueeze", 25, "ab", {ALL_25, I64}},
    {"Upsample", 1, "a", {ML_NUMBERS | BOOL | F16}}, {"Upsample", 7, "a", {ALL_1}},
    {"Upsample", 9, "ab", {ALL_1, F32}},
    {"Where", 9, "abb", {BOOL, ALL_1}}, {"Where", 16, "abb", {BOOL, ALL_13}},
    {"Xor", 1, "aa", {BOOL}},
};

static const TypeConstraints ml[] = {
    {"ArrayFeatureExtractor", 1, "ab", {ML_NUMBERS | STRING, I64}},
    {"Binarizer", 1, "a", {ML_NUMBERS}},
    {"CastMap", 1, "a", {0, I64 | F32 | STRING}, 'b'},
    {"CategoryMapper", 1, "a", {I64 | STRING, I64 | STRING}, 'b'},
    {"DictVectorizer", 1, "a", {0, I64 | F32 | F64 | STRING}, 'b'},
    {"FeatureVectorizer", 1, "a+", {ML_NUMBERS}},
    {"Imputer", 1, "a", {ML_NUMBERS}},
    {"LabelEncoder", 1, "a", {I64 | STRING, I64 | STRING}, 'b'},
    {"LabelEncoder", 2, "a", {I64 | F32 | STRING, I64 | F32 | STRING}, 'b'},
    {"LabelEncoder", 4, "a", {ML_NUMBERS | I16 | STRING, ML_NUMBERS | I16 | STRING}, 'b'},
    {"LinearClassifier", 1, "a", {ML_NUMBERS, I64 | STRING}, 'b'},
    {"LinearRegressor", 1, "a", {ML_NUMBERS}},
    {"Normalizer", 1, "a", {ML_NUMBERS}},
    {"OneHotEncoder", 1, "a", {ML_NUMBERS | STRING}},
    {"SVMClassifier", 1, "a", {ML_NUMBERS, I64 | STRING}, 'b'},
    {"SVMRegressor", 1, "a", {ML_NUMBERS}},
    {"Scaler", 1, "a", {ML_NUMBERS}},
    {"TreeEnsemble", 5, "a", {FLOATS}},
    {"TreeEnsembleClassifier", 1, "a", {ML_NUMBERS, I64 | STRING}, 'b'},
    {"TreeEnsembleRegressor", 1, "a", {ML_NUMBERS}},
    {"ZipMap", 1, "a", {F32}},
};

static const TypeConstraints training[] = {
    {"Adagrad", 1, "abc*", {F32 | F64, I64, F32 | F64}},
    {"Adam", 1, "abc*", {F32 | F64, I64, F32 | F64}},
    {"Gradient", 1, "a*", {ALL_1}},
    {"Momentum", 1, "abc*", {F32 | F64, I64, F32 | F64}},
};
// clang-format on

// As strcmp orders them.
static int compare_name(Str name, const char *listed) {
    size_t i = 0;
    while (i < name.size && listed[i] && name.data[i] == listed[i])
        i++;
    if (i == name.size)
        return listed[i] ? -1 : 0;
    return (unsigned char)name.data[i] < (unsigned char)listed[i] ? -1 : 1;
}

// A binary search for the last row that is not past this name and opset.
static const TypeConstraints *find_row(const TypeConstraints *rows, size_t count, Str name,
                                       int64_t opset) {
    const TypeConstraints *found = NULL;
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = compare_name(name, rows[middle].name);
        if (order < 0 || (order == 0 && opset < rows[middle].since)) {
            high = middle;
        } else {
            found = order == 0 ? &rows[middle] : NULL;
            low = middle + 1;
        }
    }
    return found;
}

const TypeConstraints *onnx_type_constraints(const Graph *graph, const OpKind *kind) {
    int64_t opset = graph_opset(graph, kind->domain);
    // A later opset may allow more, and onnx-mlir has constraints of its own.
    if (opset > LAST_OPSET_LISTED || graph->is_fully_typed)
        return NULL;
    opset = opset ? opset : LAST_OPSET_LISTED;
    Str name = str_slice(kind->name, kind->domain.size + 1, kind->name.size);
    if (str_is(kind->domain, "onnx"))
        return find_row(standard, COUNT_OF(standard), name, opset);
    if (str_is(kind->domain, "ai.onnx.ml"))
        return find_row(ml, COUNT_OF(ml), name, opset);
    if (str_is(kind->domain, "ai.onnx.preview.training"))
        return find_row(training, COUNT_OF(training), name, opset);
    return NULL;
}
