"""The functions that stand in for ONNX's and ONNX Runtime's, beside the originals."""

import random

import numpy as np
import onnx
import onnxruntime
import pytest
import shaped
from onnx.shape_inference import InferenceError
from onnx_models import floats, parse, save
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
    monkeypatch.setenv("SHAPED", SHAPED)
    assert [raised(shaped.infer_shapes, model, flags) for flags in FLAGS] == expected


def test_operator_tests_with_one_fault(monkeypatch):
    monkeypatch.delenv("SHAPED", raising=False)
    rows = list(compare(random.Random(0).sample(TRIALS, 4000)))
    raising = [row for row in rows if row[-2]]
    assert len(raising) > 4000
    assert [row for row in rows if row[-1] not in (None, row[-2])] == []
    # The misses are of the kinds that docs/python.md lists.
    assert sum(row[-1] is None for row in raising) <= len(raising) / 400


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
    assert [dim.dim_value for dim in reshaped.type.tensor_type.shape.dim] == [2, 3]
