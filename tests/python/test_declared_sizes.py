"""Sizes that an ONNX file declares falsely, against ONNX Runtime."""

import itertools

import numpy as np
import onnx
import pytest
from onnx_models import analyze, floats, parse, run, save, shaped, shapes
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, RuntimeException

DECODER = """g (float[seq, 4] x, float[past, 4] cache, float[`past + 1`] mask) => (first, second, y) {
    keys = Concat<axis = 0>(cache, x)
    turned = Transpose(keys)
    scores = MatMul(x, turned)
    first = Add(scores, mask)
    hidden = MatMul(first, keys)
    more = MatMul(hidden, turned)
    second = Add(more, mask)
    y = MatMul(second, keys)
}"""


def evaluate(formula, sizes):
    return eval(str(formula), {"bcast": lambda a, b: b if a == 1 else a}, sizes)


@pytest.fixture
def decoder(tmp_path):
    return save(parse(DECODER), tmp_path / "decoder.onnx")


def test_a_formula_on_an_input_is_only_a_name(decoder):
    answer = analyze(decoder)
    assert {"name": "mask_0", "origin": "input", "declared": "past + 1", "min": 0} in answer["symbols"]
    assert shapes(answer)["second"] == ["seq", "past + seq"]
    for seq, past in itertools.product([1, 3], [0, 2]):
        sizes = {"seq": seq, "past": past, "mask_0": past + seq}
        feeds = {"x": floats(seq, 4), "cache": floats(past, 4), "mask": floats(past + seq)}
        assert all(evaluate(each["condition"], sizes) for each in answer["requires"])
        for name, result in zip(["first", "second", "y"], run(decoder, feeds), strict=True):
            assert tuple(evaluate(size, sizes) for size in shapes(answer)[name]) == result.shape


def test_a_mask_that_was_broadcast_gives_way_too(tmp_path):
    text = DECODER.replace("first = Add(scores, mask)", "first = Add(scores, mask) wide = Sub(first, scores)")
    path = save(parse(text.replace("Add(more, mask)", "Add(more, wide)")), tmp_path / "model.onnx")
    assert shapes(analyze(path))["second"] == ["seq", "past + seq"]


def test_a_caller_may_vouch_for_the_formula(decoder):
    answer = analyze(decoder, "--input", "mask=past + seq")
    assert [symbol["name"] for symbol in answer["symbols"]] == ["seq", "past"]
    assert answer["requires"] == []


def test_convert_and_annotate_keep_the_declared_name(decoder, tmp_path):
    shaped("convert", decoder, "-o", tmp_path / "graph.json")
    converted, original = analyze(tmp_path / "graph.json"), analyze(decoder)
    assert shapes(converted) == shapes(original)
    assert sorted(map(str, converted["symbols"])) == sorted(map(str, original["symbols"]))
    shaped("annotate", decoder, "-o", tmp_path / "annotated.onnx")
    mask = onnx.load(tmp_path / "annotated.onnx").graph.input[2]
    assert mask.type.tensor_type.shape.dim[0].dim_param == "past + 1"
    again = analyze(tmp_path / "annotated.onnx")
    assert (shapes(again), again["diagnostics"]) == (shapes(original), [])


@pytest.mark.parametrize(
    ("constant", "ops", "size"),
    [
        ("int64[2] c = {3, 2}", "y = Reshape(x, c)", 3),
        ("int64[2] c = {2, 3}", "y, z = Split(x, c)", 5),
        ("float[1, 1] c = {0}", "y = Concat<axis = 1>(c, x)", 1),
        ("float[4] c = {1, 1, 1, 1}", "f = Flatten<axis = 0>(x) y = MatMul(f, c)", 2),
    ],
)
def test_a_pinned_axis_runs_at_no_other_size(tmp_path, constant, ops, size):
    path = save(parse(f"g (float[n, 2] x) => (y) <{constant}> {{ {ops} }}"), tmp_path / "model.onnx")
    (warning,) = analyze(path)["diagnostics"]
    assert warning["code"] == "pinned-axis"
    assert f"where n is {size}," in warning["message"] and "constant `c`" in warning["message"]
    run(path, {"x": np.zeros((size, 2), np.float32)})
    for other in set(range(1, 7)) - {size}:
        with pytest.raises((Fail, InvalidArgument, RuntimeException)):
            run(path, {"x": np.zeros((other, 2), np.float32)})
