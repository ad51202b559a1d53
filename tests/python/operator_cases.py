"""One-operator graphs that test_onnx_operators.py runs in both shaped and ONNX Runtime.

Operands are separated by semicolons, and `_` leaves one out. `[b,8]` is f32, and `i64[b]` names
its type. `=v` gives contents that shaped is told, and `~v` contents that only the run sees.
`outputs` has a character for each result, `_` for one that is left out.
"""

from typing import Any, NamedTuple

from onnx import TensorProto, helper, parser

DOMAINS = {"ms": "com.microsoft", "nchwc": "com.microsoft.nchwc", "ml": "ai.onnx.ml", "": ""}


class Case(NamedTuple):
    domain: str
    op: str
    opset: int
    operands: list[str]
    outputs: str
    is_exact: bool
    attrs: dict[str, Any]


CASES: list[Case] = []


def case(name, operands, outputs="y", exact=True, **attrs):
    """`name` is `Op`, `Op-9` or `ms.Op`. Without `exact`, data decides some size."""
    prefix, _, op = name.rpartition(".")
    op, _, opset = op.partition("-")
    latest = {"": 23, "ml": 3}.get(prefix, 1)
    listed = [operand.strip() for operand in operands.split(";")]
    CASES.append(Case(DOMAINS[prefix], op, int(opset or latest), listed, outputs, exact, attrs))


# fmt: off
# Elementwise
case("Add", "[b,1,h]; [c,h]")
case("Mod", "[b,c]; [c]", fmod=1)
case("Mod", "i64[b,c]; i64[]=3")
case("Div", "i32[b,c]; i32[]=3")
case("Pow", "[b,c]; i64[]=2")
case("BitShift", "ui8[b,c]; ui8[c]", direction="LEFT")
case("PRelu", "[b,c,h]; [c,1]")
case("Clip", "[b,c]; []; []")
case("Where", "i1[b,1]; [c]; [b,c]")
case("Sum", "[b,c]; [c]; [b,1]")
case("Sum-7", "[b,c]; [b,c]")
case("Max-7", "[b,c]; [b,c]")
case("Gelu", "[b,c]")
case("IsInf", "[b,c]")

# Generators
case("Range", "i64[]=1; i64[]=n; i64[]=2")
case("ConstantOfShape", "i64[2]=[2,3]")
case("EyeLike", "[b,c]")
case("Shape", "[b,c,h]")
case("OneHot", "i64[b,c]; i64[]=4; [2]")

# Rearranging
case("Reshape", "[b,6,h]; i64[3]=[0,-1,3]")
case("Flatten", "[b,c,h]")
case("Squeeze", "[b,1,h]; i64[1]=[1]")
case("Squeeze-11", "[b,1,h]", axes=[1])
case("Unsqueeze", "[b,c]; i64[2]=[0,2]")
case("Transpose", "[b,c,h]", perm=[2, 0, 1])
case("Expand", "[b,1]; i64[3]=[2,1,4]")
case("Tile", "[b,c]; i64[2]=[2,3]")
case("DepthToSpace", "[b,4*c,h,w]", blocksize=2)
case("SpaceToDepth", "[b,c,2*h,2*w]", blocksize=2)
case("Trilu", "[b,c,h]; i64[]=1")
case("Concat", "[b,c]; [b,h]", axis=1)
case("Split", "[b,5]; i64[2]=[2,3]", "yz", axis=1)
case("Split", "[b,c+2]", "yz", axis=1, num_outputs=2)
case("Split-11", "[b,5]", "yz", axis=1, split=[2, 3])
case("Slice", "[b,c,h]; i64[2]=[1,0]; i64[2]=[4,2147483647]; i64[2]=[2,1]; i64[2]=[2,1]")
case("Slice-9", "[b,c,h]", starts=[1, 0], ends=[4, 2147483647], axes=[2, 1])
case("Pad", "[b,c]; i64[4]=[1,0,0,2]; []")
case("Pad", "[b,c+2]; i64[2]=[1,2]; _; i64[1]=[1]", mode="reflect")
case("Pad", "[b,c]; i64[4]=[1,1,0,-1]", mode="wrap")
case("Pad-10", "[b,c]", pads=[1, 0, 0, 2], mode="edge")

# Indexing
case("Gather", "[b,c]; i64[2]=[0,1]", axis=1)
case("GatherElements", "[2,3]; i64[2,1]=[0,1]", axis=1)
case("GatherND", "[2,c,h]; i64[2,1]=[0,1]", batch_dims=1)
case("ScatterElements", "[2,3]; i64[2,1]=[0,1]; [2,1]", axis=1)
case("ScatterElements", "f16[2,3]; i64[2,1]=[0,1]; f16[2,1]", axis=1)
case("ScatterElements", "i1[2,3]; i64[2,1]=[0,1]; i1[2,1]", axis=1)
case("ScatterND", "[b,c]; i64[2,1]=[0,1]; [2,c]")
case("ScatterND", "f16[2,3]; i64[2,1]=[0,1]; f16[2,3]")
case("ScatterND", "i1[2,3]; i64[2,1]=[0,1]; i1[2,3]")
case("ScatterND", "string[2,3]; i64[2,1]=[0,1]; string[2,3]")
case("Compress", "[b,c]; i1[c]", exact=False, axis=1)
case("NonZero", "[c]", exact=False)
case("Unique", "[b,c]", "yivc", exact=False, axis=1)

# Reductions and products
case("ReduceSum", "[b,c+1,h]; i64[1]=[1]")
case("ReduceMean-13", "[b,c+1,h]", axes=[1])
case("ReduceMax", "i1[b,c]; i64[1]=[1]")
case("ArgMax", "[b,c]", axis=1)
case("TopK", "[b,c+2]; i64[1]=[2]", "yi")
case("CumSum", "[b,c]; i64[]=1")
case("Softmax", "[b,c,h]")
case("LogSoftmax-11", "[b,c,h]")
case("Hardmax", "[b,c,h]")
case("MatMul", "[b,s,k]; [k,n]")
case("Gemm", "[b,k]; [k,n]; [n]")
case("Einsum", "[b,s,k]; [b,k,n]", equation="bij,bjk->bik")

# Windows
case("Conv", "[b,2*c,h,w]; [4,c,3,2]; [4]", group=2, strides=[2, 1])
case("Conv", "[b,c,h]; [4,c,3]", auto_pad="SAME_UPPER")
case("Conv", "[b,2,3,3,3,h]; [4,2,1,1,1,2]")
case("ConvTranspose", "[b,c,h,w]; [c,2,3,2]; [2]", strides=[2, 1], output_padding=[1, 0])
case("ConvTranspose", "[b,c,h]; [c,2,3]", strides=[2], auto_pad="SAME_UPPER")
case("ConvTranspose", "[b,c,4]; [c,2,3]", strides=[2], output_shape=[9])
case("MaxPool", "[b,c,h,w]", "yi", kernel_shape=[3, 2], strides=[2, 2])
case("MaxPool", "[b,c,h]", kernel_shape=[3], strides=[2], dilations=[2], auto_pad="SAME_UPPER")
case("MaxPool", "[b,c,h]", kernel_shape=[2], strides=[3], auto_pad="SAME_LOWER")
case("AveragePool", "[b,c,h,w]", kernel_shape=[3, 2], strides=[2, 2], pads=[1, 0, 1, 0], ceil_mode=1)
case("AveragePool-11", "[b,c,h]", kernel_shape=[3], strides=[3])
case("LpPool", "[b,c,h]", kernel_shape=[3], strides=[2])
case("GlobalAveragePool", "[b,c,h,w,k]")
case("GlobalMaxPool", "[b,c,h,w,k]")
case("GlobalLpPool-21", "[b,c,h,w,k]")
case("Resize", "[b,c,h,w]; _; [4]=[1,1,2,1.5]", mode="linear")
case("Resize", "[b,c,h,w]; _; [4]=[1,2,2,1]", mode="linear")
case("Resize", "[b,c,h,w]; _; [4]=[1,2,2,1]", mode="linear", antialias=1)
case("Resize", "[b,c,h,w]; _; _; i64[4]=[2,3,8,8]", exact=False)
case("Resize", "[2,3,h,w]; _; _; i64[4]=[2,3,8,8]", mode="cubic")
case("Resize", "[b,c,h]; _; [3]=[1,1,2]")
case("Resize", "[b]; _; [1]=[2]")
case("Resize", "[b,c,h,w,k]; _; [5]=[1,1,2,2,2]", mode="linear")
case("Resize", "ui8[b,c,h,w]; _; [2]=[2,2]", axes=[2, 3])
case("Resize", "[b,c,h,w]; _; _; i64[2]=[8,9]", axes=[2, 3], mode="linear")
case("Resize", "[1,h+2,w+2,c]; _; [4]=[1,0.5,0.5,1]", mode="cubic", antialias=1)
case("Resize-10", "[b,c,h,w]; [4]=[1,1,2,2]")
case("Upsample-9", "[b,c,h,w]; [4]=[1,1,2,2]", mode="linear")

# Normalization
case("BatchNormalization", "[b,c,h,w]; [c]; [c]; [c]; [c]")
case("BatchNormalization", "[b,c]; [c]; [c]; [c]; [c]", "ymv", training_mode=1)
case("BatchNormalization", "[b]; [1]; [1]; [1]; [1]")
case("BatchNormalization-7", "[b,c,h]; [c,h]; [c,h]; [c,h]; [c,h]", spatial=0)
case("InstanceNormalization", "[b,c,h]; [c]; [c]")
case("LayerNormalization", "[b,s,h]; [h]; [h]", "ymv")
case("LayerNormalization", "f16[b,s,h]; f16[s,h]", "y_v", axis=1)
case("RMSNormalization", "[b,s,h]; [h]")
case("SimplifiedLayerNormalization", "[b,s,h]; [h]", "yv")
case("SimplifiedLayerNormalization", "[b,s,h]; [s,h]", "yv", axis=1)
case("LRN", "[b,c,h,w]", size=3)
case("LpNormalization-21", "[b,c]")
case("MeanVarianceNormalization", "[b,c,h,w]")
case("Dropout", "[b,c]; []=0.5; i1[]=0", "ym")
case("Dropout", "[b,c]; []~0.5; i1[]=1", "ym")
case("Dropout-10", "[b,c]", "ym")
case("Dropout-7", "[b,c]", "ym")
case("ms.SkipLayerNormalization", "[b,s,h]; [b,s,h]; [h]; [h]; [h]", "y__s")
case("ms.SkipSimplifiedLayerNormalization", "[b,s,h]; [s,h]; [h]; [h]", "y__s")
case("ms.SkipSimplifiedLayerNormalization", "[s,h]; [s,h]; [h]")
case("ms.EmbedLayerNormalization", "i32[b,s]; i32[b,s]; [9,h]; [20,h]; [2,h]; [h]; [h]; i32[b,s]", "yms")
case("ms.EmbedLayerNormalization", "i32[b,s]; _; [9,h]; [s,h]; _; [h]; [h]", "ym")
case("ms.EmbedLayerNormalization", "i32[b,s]; _; [9,h]; [2,h]; _; [h]; [h]; _; i32[1,s]", "ym")

# Recurrent
case("RNN", "[s,b,k]; [1,4,k]; [1,4,4]; [1,8]; i32[b]~1; [1,b,4]", "yh", hidden_size=4)
case("GRU", "[s,b,k]; [2,12,k]; [2,12,4]; [2,24]", "yh", hidden_size=4, direction="bidirectional")
case("LSTM", "[s,b,k]; [1,16,k]; [1,16,4]; [1,32]; i32[b]~1; [1,b,4]; [1,b,4]; [1,12]", "yhc", hidden_size=4)
case("LSTM", "[s,b,k]; [1,16,k]; [1,16,4]", "_h", hidden_size=4)
case("ms.DynamicQuantizeLSTM", "[s,b,k]; i8[1,k,16]; i8[1,4,16]; [1,32]; _; [1,b,4]; _; _; [1]; i8[1]; [1]; i8[1]", "yhc", hidden_size=4)

# Quantized
case("QuantizeLinear", "[b,c]; []; i8[]")
case("QuantizeLinear", "[b,c,h]; [c]; ui8[c]")
case("QuantizeLinear", "[b,c]; [b,(c+1)//2]", block_size=2, output_dtype=TensorProto.INT8)
case("DequantizeLinear", "i8[b,c]; f16[]")
case("DequantizeLinear", "i8[b,c]; [b]; i8[b]", axis=0)
case("DequantizeLinear", "i8[b,c]; [b,(c+1)//2]; i8[b,(c+1)//2]", block_size=2)
case("DynamicQuantizeLinear", "[b,c]", "ysz")
case("MatMulInteger", "ui8[b,s,k]; i8[k,n]; ui8[]; i8[n]")
case("QLinearMatMul", "ui8[b,s,k]; []; ui8[]; i8[k,n]; [n]; i8[n]; []; ui8[]")
case("ConvInteger", "ui8[b,c,h+2,w+2]; ui8[4,c,3,3]; ui8[]; ui8[]", strides=[2, 2])
case("QLinearConv", "ui8[b,c,h+2,w+2]; []; ui8[]; i8[4,c,3,3]; [4]; i8[4]; []; ui8[]; i32[4]")
case("ms.QLinearConv", "ui8[b,h+2,w+2,c]; []; ui8[]; i8[4,c,3,3]; []; i8[]; []; ui8[]", channels_last=1)
case("ms.QuantizeLinear", "[b,c]; [c]; i16[c]", axis=1)
case("ms.DequantizeLinear", "ui16[b,c]; []; ui16[]")
case("ms.QLinearAdd", "ui8[b,c]; []; ui8[]; ui8[c]; []; ui8[]; []; ui8[]")
case("ms.QLinearMul", "i8[b,1]; []; i8[]; i8[c]; []; i8[]; []; i8[]")
case("ms.QLinearSigmoid", "ui8[b,c]; []; ui8[]; []; ui8[]")
case("ms.QLinearLeakyRelu", "i8[b,c]; []; i8[]; []; i8[]")
case("ms.QLinearSoftmax", "ui8[b,c]; []; ui8[]; []; ui8[]", opset=13, axis=1)
case("ms.QLinearWhere", "i1[b,1]; ui8[c]; []; ui8[]; ui8[b,c]; []; ui8[]; []; ui8[]")
case("ms.QLinearConcat", "[]; ui8[]; ui8[b,c]; []; ui8[]; ui8[b,h]; []; ui8[]", axis=-1)
case("ms.QLinearAveragePool", "ui8[b,c,h+2,w+2]; []; ui8[]; []; ui8[]", kernel_shape=[3, 3], strides=[2, 2], ceil_mode=1)
case("ms.QLinearAveragePool", "ui8[b,h+2,w+2,c]; []; ui8[]; []; ui8[]", kernel_shape=[3, 2], channels_last=1)
case("ms.QLinearGlobalAveragePool", "ui8[b,h,w,c]; []; ui8[]; []; ui8[]", channels_last=1)
case("ms.QGemm", "ui8[b,k]; []; ui8[]; i8[n,k]; [n]; i8[n]; i32[n]; []; ui8[]", transB=1)
case("ms.QGemm", "ui8[b,k]; []; ui8[]; i8[k,n]; []; i8[]")
case("ms.MatMulInteger16", "i16[b,s,k]; i16[k,n]")
case("ms.MatMulIntegerToFloat", "ui8[b,s,k]; i8[k,n]; []; [n]; ui8[]; i8[n]; [n]")
case("ms.DynamicQuantizeMatMul", "[b,s,k]; i8[k,n]; [n]; i8[n]; [n]")
case("ms.MatMulNBits", "[b,s,40]; ui8[6,2,16]; [6,2]; ui8[6,1]; _; [6]", K=40, N=6, block_size=32, bits=4)
case("ms.MatMulNBits", "[b,64]; ui8[6,2,32]; [12]; ui8[12]", K=64, N=6, block_size=32, bits=8)
case("ms.MatMulBnb4", "[b,s,32]; ui8[96]; [12]", K=32, N=6, block_size=16, quant_type=1)
case("ms.GatherBlockQuantized", "ui8[9,16]; i64[b,s]; [9,2]", block_size=16, bits=4)
case("ms.GatherBlockQuantized", "ui8[9,32]; i64[b]; f16[9,2]; ui8[9,2]", block_size=16, bits=8)

# Attention
case("Attention", "[b,4,s,8]; [b,2,k,8]; [b,2,k,6]; [b,1,s,p+k]; [b,2,p,8]; [b,2,p,6]", "ykvq")
case("Attention", "[b,s,32]; [b,k,16]; [b,k,12]; i1[s,k]", q_num_heads=4, kv_num_heads=2)
case("Attention", "[b,s,32]; [b,k,16]; [b,k,12]", "ykv", q_num_heads=4, kv_num_heads=2)
case("RotaryEmbedding", "[b,2,s,8]; [20,4]; [20,4]; i64[b,s]")
case("RotaryEmbedding", "[1,2,3,8]; [3,4]; [3,4]; i64[1,3]=[0,1,1]")
case("ms.RotaryEmbedding", "[1,3,16]; i64[1,3]=[0,1,1]; [3,4]; [3,4]")
case("RotaryEmbedding", "[b,s,16]; [b,s,2]; [b,s,2]", num_heads=2, rotary_embedding_dim=4)
case("ms.RotaryEmbedding", "[b,s,16]; i64[b,s]; [20,4]; [20,4]")
case("ms.RotaryEmbedding", "[b,2,s,8]; i64[1]; [20,2]; [20,2]", num_heads=2, rotary_embedding_dim=4)
case("ms.Attention", "[b,s,h]; [h,24]; [24]; i32[b,p+s]~1; [2,b,2,p,4]", "yp", num_heads=2)
case("ms.Attention", "[b,s,h]; [h,24]; [24]; i32[b]~1", "yp", num_heads=2)
case("ms.Attention", "[b,s,h]; [h,22]; [22]; i32[b,s,s]~1; _; [1,2,s,s]", num_heads=2, qkv_hidden_sizes=[8, 8, 6])
case("ms.QAttention", "ui8[b,s,h]; i8[h,24]; [24]; []; []; i32[b]~1; ui8[]; i8[]; [2,b,2,p,4]", "yp", num_heads=2)
case("ms.MultiHeadAttention", "[b,s,8]; [b,k,8]; [b,k,6]; [22]; i32[b,k]~1; [1,2,s,k]", num_heads=2)
case("ms.MultiHeadAttention", "[b,s,8]; [b,k,8]; [b,k,8]; _; _; _; [b,2,p,4]; [b,2,p,4]", "ykv", num_heads=2)
case("ms.MultiHeadAttention", "[b,1,8]; [b,1,8]; [b,1,8]; _; _; _; [b,2,20,4]; [b,2,20,4]; i32[1]~2; i32[b,1,20]", "ykv", num_heads=2)
case("ms.MultiHeadAttention", "[b,s,8]; [b,k,8]; [b,k,6]", "ykv", num_heads=2)
case("ms.MultiHeadAttention", "[b,s,8]; [b,2,k,4]; [b,2,k,4]", "ykv", num_heads=2)
case("ms.DecoderMaskedMultiHeadAttention", "[b,1,8]; [b,1,8]; [b,1,8]; _; _; [b,2,20,4]; [b,2,20,4]; i32[1]~2", "ykv", num_heads=2, past_present_share_buffer=1)
GROUPED = {"num_heads": 4, "kv_num_heads": 2}
case("ms.GroupQueryAttention", "[1,s,64]; [1,s,32]; [1,s,32]; [1,2,p,16]; [1,2,p,16]; i32[1]~p+s-1; i32[]=p+s; [40,8]; [40,8]", "ykv", do_rotary=1, **GROUPED)
case("ms.GroupQueryAttention", "[b,1,64]; _; _; [b,2,40,8]; [b,2,40,8]; i32[b]~p; i32[]=p+1", "ykv", **GROUPED)
case("ms.GroupQueryAttention", "[b,s,32]; [b,s,16]; [b,s,16]; _; _; i32[b]~s-1; i32[]=s; _; _; _; [b,1,s,s]; [4]", "ykvq", qk_output=1, **GROUPED)
case("ms.GroupQueryAttention", "[b,1,32]; [b,1,16]; [b,1,16]; [b,2,p,8]; [b,2,p,8]; i32[b]~p; i32[1]~p+1", "ykv", exact=False, **GROUPED)

# Fused
case("ms.Gelu", "[b,h]")
case("ms.QuickGelu", "[b,h]")
case("ms.FastGelu", "[b,s,h]; [h]")
case("ms.BiasGelu", "[b,s,h]; [h]")
case("ms.FusedMatMul", "[b,k,s]; [n,k]", transA=1, transB=1)
case("ms.FusedMatMul", "[k]; [b,k,n]", transA=1)
case("ms.FusedMatMul", "[b,s,k]; [k]", transB=1)
case("ms.FusedMatMul", "[s,b,h,k]; [n,b,h,k]", transBatchA=1, transBatchB=1, transB=1)
case("ms.FusedMatMul", "[k,b,s]; [b,k,n]", transBatchA=1, transA=1)
case("ms.TransposeMatMul", "[b,s,k]; [n,k]", transB=1)
case("ms.FusedGemm", "[b,k]; [n,k]; [n]", transB=1, activation="Relu")
case("ms.FusedConv", "[b,c,h+2,w+2]; [4,c,3,3]; [4]; [b,4,h,w]", activation="Relu")
case("ms.NhwcMaxPool", "ui8[b,h+3,w+3,c]", kernel_shape=[3, 3], strides=[2, 2])
case("ms.MaxpoolWithMask", "[b,c,h+1,w+1]; i32[b,c,h+1,w+1]~1", kernel_shape=[2, 2])
case("ms.ConvTransposeWithDynamicPads", "[b,c,h,w]; [c,2,3,3]; i64[4]=[1,0,1,0]", strides=[2, 2])
case("ms.MoE", "[b,s,8]; [b*s,2]; [2,32,8]; _; [2,8,16]", k=1, activation_type="swiglu", swiglu_fusion=1)
case("nchwc.ReorderInput", "[b,16,h,w]")
case("nchwc.ReorderInput", "[b,h,w,32]", channels_last=1)
case("nchwc.ReorderOutput", "[b,16,h,w]", channels=5, channels_last=1)
case("nchwc.Conv", "[b,16,h+2,w+2]; [32,16,3,3]; [32]", strides=[2, 2])
case("nchwc.MaxPool", "[b,16,h+3,w+3]", kernel_shape=[3, 3], strides=[2, 2])
case("nchwc.GlobalAveragePool", "[b,16,h,w]")
case("nchwc.Upsample", "[b,16,h,w]", scales=[1, 1, 2, 3])

# Signal
case("DFT", "[b,s,1]")
case("DFT", "[b,s,h,1]; i64[]=12; i64[]=1", onesided=1)
case("DFT-17", "[b,s,h,2]", inverse=1, axis=2)
case("STFT", "[b,s+8,1]; i64[]=3; [8]")
case("STFT", "[b,s+8,2]; i64[]=2; _; i64[]=8", onesided=0)
case("STFT", "[b,s+8]; i64[]=3; [8]; i64[]=8")
case("HannWindow", "i64[]=s", output_datatype=TensorProto.DOUBLE)
case("MelWeightMatrix", "i64[]=n; i64[]=16; i64[]=8192; []=0; []=4096")

# Vision
case("RoiAlign-16", "[b,c,h,w]; [n,4]; i64[n]", output_height=2, output_width=3)
case("MaxRoiPool-21", "[b,c,h,w]; [n,5]~0", pooled_shape=[2, 3])
case("ms.CropAndResize", "[b,c,h,w]; [n,4]; i32[n]; i32[2]=[2,3]")
case("NonMaxSuppression", "[b,n,4]; [b,c,n]; i64[1]=2; [1]=0.5; [1]=0", exact=False)
case("NonMaxSuppression", "[b,n,4]; [b,c,n]")
case("GridSample-20", "[b,c,h,w]; [b,s,k,2]")
case("GridSample-20", "[b,c,n,h,w]; [b,s,k,p,3]")
case("ms.GridSample", "[b,c,h,w]; [b,s,k,2]")
case("AffineGrid", "[2,2,3]; i64[4]=[2,3,4,5]")
case("AffineGrid", "[2,3,4]; i64[5]=[2,3,4,5,6]")
case("Col2Im", "[b,6*c,6]; i64[2]=[5,7]; i64[2]=[2,3]", strides=[2, 2])
case("MaxUnpool-21", "[b,c,h,w]; i64[b,c,h,w]", kernel_shape=[3, 2], strides=[2, 2], pads=[1, 0, 1, 0])
case("MaxUnpool-21", "[1,2,2,2]; i64[1,2,2,2]; i64[4]=[1,2,5,5]", kernel_shape=[2, 2], strides=[2, 2])
case("Crop-9", "[b,c,h+4,w+6]", border=[1, 2, 3, 4])
case("Crop-9", "[b,c,h+4,w+6]", border=[1, 2, 3, 4], scale=[2, 3])
case("ImageScaler-9", "[b,3,h,w]", bias=[1.0, 2.0, 3.0])
case("CenterCropPad", "[b,c,h]; i64[2]=[4,9]", axes=[-1, 0])

# Losses and functions
case("SoftmaxCrossEntropyLoss", "[b,c,h]; i64[b,h]; [c]", "yp", reduction="none")
case("NegativeLogLikelihoodLoss-21", "[b,c]; i64[b]")
case("GroupNormalization", "[b,4,h]; [4]; [4]", num_groups=2)

# Strings
case("StringConcat", "string[b,1]; string[c]")
case("RegexFullMatch", "string[b,c]", pattern="a")
case("StringSplit", "string[b,c]", "yn", exact=False)
case("StringNormalizer", "string[1,c]", locale="C")
case("StringNormalizer", "string[c]", exact=False, stopwords=["a b"], locale="C")
NGRAMS = {"max_gram_length": 1, "min_gram_length": 1, "max_skip_count": 0, "mode": "TF", "ngram_counts": [0]}
case("TfIdfVectorizer", "i64[b,c]", ngram_indexes=[0, 4], pool_int64s=[1, 2], **NGRAMS)
case("TfIdfVectorizer", "i64[c]", ngram_indexes=[1, 0], pool_int64s=[1, 2], **NGRAMS)
case("ms.Tokenizer", "string[b,c]", exact=False, mark=0, mincharnum=1, pad_value="#", separators=[" "])
case("ms.MurmurHash3", "i32[b,c]")
case("ms.MurmurHash3", "string[b]", positive=0)

# Scan
SUM = parser.parse_graph("sum (float[?] a, float[?] x) => (float[?] t, float[?] y) { t = Add(a, x) y = Concat<axis=0>(t, x) }")
case("Scan", "[h]; [s,h]", "ty", body=SUM, num_scan_inputs=1)
case("Scan", "[h]; [h,s]", "ty", body=SUM, num_scan_inputs=1, scan_input_axes=[-1], scan_output_axes=[1])
case("Scan", "[h]; [1,h]", "ty", body=SUM, num_scan_inputs=1)
case("Scan-8", "_; [b,h]; [b,s,h]", "ty", body=SUM, num_scan_inputs=1)

# Classical machine learning
case("ml.ArrayFeatureExtractor", "[b,c,h]; i64[n,k]")
case("ml.ArrayFeatureExtractor", "[h]; i64[n]")
case("ml.Binarizer", "[b,c]")
case("ml.CategoryMapper", "string[b,c]", cats_strings=["a"], cats_int64s=[1])
case("ml.FeatureVectorizer", "[b,2]; [b,3]", inputdimensions=[2, 4])
case("ml.FeatureVectorizer", "[c]", inputdimensions=[2])
case("ml.Imputer", "[b,2]", imputed_value_floats=[1.0, 2.0])
case("ml.LabelEncoder", "i64[b,c]", keys_int64s=[1], values_floats=[1.0])
case("ml.LabelEncoder-1", "i64[b]", classes_strings=["a"])
case("ml.Normalizer", "i64[b,c]")
case("ml.OneHotEncoder", "i64[b,c]", cats_int64s=[0, 1, 2])
case("ml.Scaler", "f64[b,2]", scale=[1.0, 2.0], offset=[0.0, 0.0])
case("ml.Scaler", "[b,c,h]", scale=[1.0], offset=[0.0])
case("ml.LinearClassifier", "[b,2]", "yz", coefficients=[1.0] * 6, intercepts=[0.0] * 3, classlabels_strings=["a", "b", "c"])
case("ml.LinearClassifier", "[2]", "yz", coefficients=[1.0] * 2, intercepts=[0.0], classlabels_ints=[0, 1])
case("ml.LinearRegressor", "[b,2]", coefficients=[1.0] * 6, targets=3)
VECTORS = {"support_vectors": [1.0] * 8, "vectors_per_class": [1] * 4, "coefficients": [1.0] * 12, "rho": [0.0] * 6, "kernel_params": [1.0] * 3}
case("ml.SVMClassifier", "[b,2]", "yz", classlabels_ints=[0, 1, 2, 3], **VECTORS)
case("ml.SVMClassifier", "[b,2]", "yz", classlabels_ints=[0, 1, 2, 3], prob_a=[1.0] * 6, prob_b=[1.0] * 6, **VECTORS)
case("ml.SVMClassifier", "[b,2]", "yz", classlabels_strings=["a", "b", "c"], coefficients=[1.0] * 6, rho=[0.0], kernel_params=[1.0] * 3)
case("ml.SVMRegressor", "[b,2]", coefficients=[1.0] * 2, rho=[0.0], kernel_params=[1.0] * 3)
STUMP = {"nodes_treeids": [0] * 3, "nodes_nodeids": [0, 1, 2], "nodes_featureids": [1, 0, 0], "nodes_values": [0.0] * 3,
         "nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"], "nodes_truenodeids": [1, 0, 0], "nodes_falsenodeids": [2, 0, 0]}
LEAVES = {"treeids": [0, 0], "nodeids": [1, 2], "ids": [0, 0], "weights": [1.0, 1.0]}
case("ml.TreeEnsembleClassifier", "[b,c+1]", "yz", classlabels_int64s=[0, 1], **STUMP, **{f"class_{k}": v for k, v in LEAVES.items()})
case("ml.TreeEnsembleRegressor", "f64[b,c+1]", n_targets=3, **STUMP, **{f"target_{k}": v for k, v in LEAVES.items()})
case("ml.TreeEnsemble-5", "f64[b,c+1]", n_targets=2, tree_roots=[0], nodes_featureids=[1], nodes_trueleafs=[1], nodes_falseleafs=[1],
     nodes_truenodeids=[0], nodes_falsenodeids=[1], leaf_targetids=[0, 1], nodes_modes=helper.make_tensor("m", TensorProto.UINT8, [1], [0]),
     nodes_splits=helper.make_tensor("s", TensorProto.DOUBLE, [1], [0]), leaf_weights=helper.make_tensor("w", TensorProto.DOUBLE, [2], [1, 1]))

# Others
case("Det-21", "[b,n,n]")
case("ReverseSequence", "[s,b,h]; i64[b]~1")
case("Multinomial-21", "[b,c]", sample_size=3)
case("Affine-9", "[b,c]")
case("DynamicSlice-9", "[b,c]; i64[1]=[1]; i64[1]=[4]; i64[1]=[1]")
case("ms.CDist", "[b,k]; [n,k]")
case("ms.Inverse", "[b,n,n]")
case("ms.ExpandDims", "[b,c]; i32[]=-1")
case("ms.GatherND", "[b,c,h]; i64[n,2]")
case("ms.Pad", "[b,c]; i64[4]=[1,2,3,4]")
case("ms.Range", "i64[]=1; i64[]=n")
case("ms.Trilu", "[b,c]")
case("ms.Unique", "[n]", "yic", exact=False)
case("ms.UnfoldTensor", "[b,s+3,h]", dim=1, size=3, step=2)
case("ms.DynamicTimeWarping", "[s,k]", exact=False)
case("ms.NGramRepeatBlock", "i64[b,s]; [b,n]", ngram_size=2)
case("ms.WordConvEmbedding", "i32[s,5]~1; [4,1,2,3]; [4]; [9,3]")
# fmt: on
