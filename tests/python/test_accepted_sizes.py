"""ONNX Runtime runs a model at exactly the sizes that `accepts` lists, and at those of a profile."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx_models import analyze, parse, save, shaped
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, RuntimeException
from processes import ROOT

DTYPES = {"f32": np.float32, "i64": np.int64}

MODELS = {
    "detector": """g (float[1, 1, h, 4] x) => (float[1, 1, ?, ?] y) <float[4] scales = {1, 1, 2, 1}> {
        a = MaxPool<kernel_shape=[3, 1], strides=[4, 1], pads=[1, 0, 1, 0]>(x)
        b = MaxPool<kernel_shape=[2, 1], strides=[2, 1]>(a)
        up = Resize(b, , scales)
        y = Add(a, up) }""",
    "patches": """g (float[1, 1, h, 6] x) => (float[1, 18, ?, 1] y) {
        rows = Concat<axis=2>(x, x)
        y = SpaceToDepth<blocksize=6>(rows) }""",
    "frames": """g (float[1, 1, samples] x) => (float[1, ?, 3] y)
        <float[1, 1, 5] w = {1, 1, 1, 1, 1}, int64[3] shape = {1, -1, 3}> {
        frames = Conv<strides=[2]>(x, w)
        y = Reshape(frames, shape) }""",
    "positions": """g (float[seq] x) => (float[?] y) <float[6] table = {1, 2, 3, 4, 5, 6}, int64[1] zero = {0}> {
        seq = Shape(x)
        positions = Slice(table, zero, seq)
        y = Add(x, positions) }""",
    "thirds": "g (float[n] x) => (float[?] a, float[?] b, float[?] c) { a, b, c = Split<num_outputs=3>(x) }",
    "decoder": """g (float[seq] x, float[past] cache, float[total] mask) => (float[2, ?] y)
        <int64[1] zero = {0}, int64[1] limit = {40}> {
        keys = Concat<axis=0>(cache, x)
        a = Unsqueeze(keys, zero)
        b = Unsqueeze(mask, zero)
        y = Concat<axis=0>(a, b)
        table = ConstantOfShape(limit)
        length = Shape(keys)
        positions = Slice(table, zero, length)
        placed = Add(keys, positions) }""",
}


def unet():
    """The example, with weights."""
    graph = json.loads((ROOT / "examples/unet.json").read_text())
    make = onnx.helper
    nodes = [make.make_node(op["op"][5:], op["inputs"], op["outputs"], **op.get("attrs", {})) for op in graph["ops"]]
    weights = [onnx.numpy_helper.from_array(np.zeros(w["shape"], np.float32), w["name"]) for w in graph["constants"]]
    inputs = [make.make_tensor_value_info(i["name"], onnx.TensorProto.FLOAT, i["shape"]) for i in graph["inputs"]]
    outputs = [make.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in graph["outputs"]]
    body = make.make_graph(nodes, "unet", inputs, outputs, weights)
    return make.make_model(body, ir_version=10, opset_imports=[make.make_opsetid("", 21)])


class Model:
    def __init__(self, name, folder):
        self.path = save(unet() if name == "unet" else parse(MODELS[name]), folder / "model.onnx")
        self.answer = analyze(self.path, "--with", "sizes")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self.session = onnxruntime.InferenceSession(self.path, options)

    def runs(self, sizes):
        feeds = {
            each["name"]: np.ones([sizes.get(dim, dim) for dim in each["shape"]], DTYPES[each["dtype"]])
            for each in self.answer["inputs"]
        }
        try:
            self.session.run(None, feeds)
        except (Fail, InvalidArgument, RuntimeException):
            return False
        return True


def is_accepted(accepts, size):
    is_in_range = accepts["min"] <= size <= (size if accepts["max"] is None else accepts["max"])
    return size in accepts["also"] or (is_in_range and size % accepts["period"] in accepts["remainders"])


@pytest.mark.parametrize("name", ["unet", "detector", "patches", "frames", "positions", "thirds"])
def test_a_model_runs_exactly_where_it_is_said_to(name, tmp_path):
    model = Model(name, tmp_path)
    accepts = {symbol["name"]: symbol["accepts"] for symbol in model.answer["symbols"]}
    least = {symbol: next(n for n in range(1, 99) if is_accepted(each, n)) for symbol, each in accepts.items()}
    for symbol in accepts.keys() - {"batch"}:
        ran = [size for size in range(1, 100) if model.runs(least | {symbol: size})]
        assert ran == [size for size in range(1, 100) if is_accepted(accepts[symbol], size)]
        assert 0 < len(ran) < 99


@pytest.mark.parametrize(
    "name, ranges, expected",
    [
        ("unet", "height=40..100,width=64", {"batch": [1, 1, 1], "height": [61, 64, 96], "width": [64, 64, 64]}),
        ("decoder", "seq=1..4096", {"seq": [1, 20, 39], "past": [1, 1, 1], "total": [2, 21, 40]}),
        ("decoder", "seq=1..32,past=0..32", {"seq": [1, 10, 20], "past": [0, 10, 20], "total": [1, 20, 40]}),
        ("decoder", "seq=1..2..64,past=0..30..64", {"seq": [1, 2, 8], "past": [0, 30, 32], "total": [1, 32, 40]}),
        ("decoder", "total=8..16", {"total": [8, 12, 16], "seq": [1, 1, 1], "past": [7, 11, 15]}),
    ],
)
def test_a_model_runs_at_each_point_of_its_profile(name, ranges, expected, tmp_path):
    model = Model(name, tmp_path)
    symbols = json.loads(shaped("sizes", model.path, "--json", "--range", ranges).stdout)["symbols"]
    assert {each["name"]: [each["min"], each["usual"], each["max"]] for each in symbols} == expected
    for point in ("min", "usual", "max"):
        assert model.runs({each["name"]: each[point] for each in symbols})
