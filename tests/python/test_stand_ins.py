"""The functions that stand in for ONNX's and ONNX Runtime's, beside the originals."""

import random

import numpy as np
import onnx
import onnxruntime
import pytest
import shaped
from onnx.shape_inference import InferenceError
from onnx_models import floats, parse, save
from onnxruntime.quantization import quant_pre_process
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference
from processes import SHAPED
from spoilt_models import FLAGS, TRIALS, compare, raised

ALWAYS, STRICT, NEVER = FLAGS, [(False, True), (True, True)], []
CHECK_TYPE = [(True, False), (True, True)]
BRANCH = "y = If(c) <then_branch = t () => ({} a) {{ a = Relu(x) }}, else_branch = e () => (b) {{ b = Neg(x) }}>"
LOOP = """g (int64 n, float[2] x) => (y) { y = Loop(n, "", x) <body = b (int64 i, bool c, int32[2] v) => (d, w) {
    d = Identity(c) w = Identity(v) }> }"""
# Each model, and the flags (check_type, strict_mode) with which ONNX raises.
MODELS = {
    "stale size": ("g (float[2] x) => (float[3] y) { y = Relu(x) }", STRICT),
    "stale rank": ("g (float[n] x) => (y) <float[n, 1] h> { h = Relu(x) y = Neg(h) }", STRICT),
    "stale element type": ("g (float[n] x) => (int64[n] y) { y = Relu(x) }", STRICT),
    "stale kind": ("g (float[n] x) => (seq(float[n]) y) { y = Relu(x) }", STRICT),
    "stale branch": (f"g (bool c, float[2] x) => (y) {{ {BRANCH.format('float[3]')} }}", STRICT),
    "stale loop input": (LOOP, STRICT),
    "stale initializer": ("g () => (y) <float[1] w = {1}, float[2] w> { y = Relu(w) }", ALWAYS),
    "stale default": ("g (float[2] w) => (y) <float[1] w = {1}> { y = Relu(w) }", ALWAYS),
    "stale by a default": ("g (float[6] x, int64[2] s = {2, 3}) => (float[3, 2] y) { y = Reshape(x, s) }", STRICT),
    "number for a formula": ("g (float[n] x) => (float[3] y) { y = Relu(x) }", NEVER),
    "stale name": ("g (float[n] x, float[m] z) => (float[m] y) { y = Relu(x) }", NEVER),
    "forbidden type": ("g (bool[2, 2] x) => (y) { y = MatMul(x, x) }", CHECK_TYPE),
    "two types": ("g (float[2] a, int64[2] b) => (y) { y = Add(a, b) }", CHECK_TYPE),
    "nested sequence": ("g (seq(seq(float[2])) x) => (y) { y = Identity(x) }", CHECK_TYPE),
    "image as a matrix": ("g (uint8[9, 2] x) => (y) { y = ImageDecoder(x) }", STRICT),
    "one side of a complex signal": ("g (float[1, 8, 2] x) => (y) { y = DFT<onesided = 1>(x) }", STRICT),
    "two training modes": ("g (float[2] x, float r, bool[2] t) => (y) { y = Dropout(x, r, t) }", STRICT),
    "matrix of sizes": ("g (int64[2, 2] s) => (y) { y = ConstantOfShape(s) }", STRICT),
    "item of another type": ("g (seq(float[2]) s, int64[2] x) => (y) { y = SequenceInsert(s, x) }", STRICT),
    "shape mismatch": ("g (float[2] a, float[3] b) => (y) { y = Add(a, b) }", STRICT),
    "mismatch that onnx misses": ("g (float[1, 3, 8] x, float[4, 5, 3] w) => (y) { y = Conv(x, w) }", NEVER),
    "missing opset": ("g (float[2] x) => (y) { y = absent.Op(x) }", ALWAYS),
    "unknown op": ("g (float[2] x) => (y) { y = my.Op(x) }", NEVER),
    "fault after an unknown op": ("g (float[2] x) => (z, float[3] y) { z = my.Op(x) y = Relu(x) }", NEVER),
}


@pytest.mark.parametrize("name", MODELS)
def test_it_raises_where_onnx_does(name, tmp_path, monkeypatch):
    text, raising_flags = MODELS[name]
    model = parse(text)
    path = save(model, tmp_path / "m.onnx")
    expected = ["InferenceError" if flags in raising_flags else None for flags in FLAGS]

    def by_path(path, *flags):
        shaped.infer_shapes_path(path, tmp_path / "out.onnx", *flags)

    assert [raised(onnx.shape_inference.infer_shapes, model, flags) for flags in FLAGS] == expected
    assert [raised(by_path, path, flags) for flags in FLAGS] == expected
    monkeypatch.delenv("SHAPED", raising=False)
    assert [raised(shaped.infer_shapes, model, flags) for flags in FLAGS] == expected
    monkeypatch.setenv("SHAPED", str(SHAPED))
    assert [raised(shaped.infer_shapes, model, flags) for flags in FLAGS] == expected


def test_operator_tests_with_one_fault(monkeypatch):
    monkeypatch.delenv("SHAPED", raising=False)
    rows = list(compare(random.Random(0).sample(TRIALS, 4000)))
    raising = [row for row in rows if row[-2]]
    assert len(raising) > 4000
    assert [row for row in rows if row[-1] not in (None, row[-2])] == []
    # The misses are of the kinds that docs/python.md lists.
    assert sum(row[-1] is None for row in raising) <= len(raising) / 1000


def test_a_sound_model_is_not_passed_to_onnx(monkeypatch):
    monkeypatch.delattr(onnx.shape_inference, "infer_shapes")
    model = shaped.infer_shapes(parse("g (float[n] x) => (y) { y = Relu(x) }"), True, True)
    assert model.graph.output[0].type.tensor_type.shape.dim[0].dim_param == "n"


def test_options_make_errors_raise_that_the_file_does_not_have():
    model = parse("g (float[n] a, float[3] b) => (y) { y = Add(a, b) }")
    with pytest.raises(InferenceError, match="axis 0"):
        shaped.infer_shapes(model, strict_mode=True, bind={"n": 2})


def test_what_is_no_model_is_refused():
    with pytest.raises(TypeError):
        shaped.infer_shapes(3)
    with pytest.raises(shaped.ShapedError):
        shaped.infer_shapes(b"\xff")


def test_a_default_may_still_be_overridden():
    model = parse("g (float[6] x, int64[2] s = {2, 3}) => (int64[2] y) { r = Reshape(x, s) y = Shape(r) }")

    def overridden(model):
        session = onnxruntime.InferenceSession(model.SerializeToString())
        return session.run(None, {"x": floats(6), "s": np.array([3, 2])})[0].tolist()

    assert overridden(shaped.infer_shapes(model)) == [3, 2]
    assert overridden(onnx.shape_inference.infer_shapes(model)) == [2, 3]  # why its numbers are not written
    frozen = shaped.infer_shapes(model, freeze_initializers=True)
    reshaped = next(value for value in frozen.graph.value_info if value.name == "r")
    assert sizes_of(reshaped) == [2, 3]


def sizes_of(value):
    return [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]


@pytest.mark.parametrize("script", [SymbolicShapeInference, shaped.SymbolicShapeInference])
def test_callers_of_the_script_get_what_they_rely_on(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the script saves a model that it cannot finish
    model = parse("g (float[n, 3] a, float[m, 3] b) => (y) { y = Concat<axis = 0>(a, b) }")
    assert sizes_of(script.infer_shapes(model, 2**31 - 1, True, False, 0).graph.output[0]) == ["m + n", 3]
    assert not model.graph.output[0].HasField("type")
    model.opset_import[0].version = 6
    assert script.infer_shapes(model) is None

    unknown = parse("g (float[n] x) => (y) { h = my.Op(x) y = Relu(h) }")
    with pytest.raises(Exception, match="Incomplete symbolic shape inference"):
        script.infer_shapes(unknown)
    assert len(script.infer_shapes(unknown, guess_output_rank=True).graph.node) == 2


def test_annotating_replaces_the_inference_of_quant_pre_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = parse("""g (float[n, 4] x, float[m, 4] bias) => (float[?, ?] y) {
        h = com.microsoft.Gelu(x) sum = Add(h, bias) y = Relu(sum) }""")
    model.opset_import.add(domain="com.microsoft", version=1)
    save(model, tmp_path / "m.onnx")
    with pytest.raises(Exception, match="Incomplete symbolic shape inference"):
        quant_pre_process("m.onnx", "out.onnx")

    def shapes_after(path):
        quant_pre_process(path, "out.onnx", skip_symbolic_shape=True)
        return {value.name: sizes_of(value) for value in onnx.load("out.onnx").graph.value_info}

    assert not shapes_after("m.onnx").get("sum")
    shaped.infer_shapes_path("m.onnx", "annotated.onnx")
    assert shapes_after("annotated.onnx") == {"h": ["n", 4], "sum": ["bcast(n, m)", 4]}


def test_a_transform_along_an_unknown_axis_keeps_its_sizes():
    model = parse('g (float[b, 10, 7, 1] x, int64 axis) => (y) { y = DFT(x, "", axis) }')
    assert sizes_of(shaped.infer_shapes(model).graph.output[0]) == ["b", 10, 7, 2]
