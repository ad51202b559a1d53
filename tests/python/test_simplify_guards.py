"""A graph that is simplified under an assumption runs exactly where that holds."""

import itertools
import json
import shutil
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx_models import analyze, parse, refusal, save, shaped
from simplified import attempt, counting, load, simplify

# Keeps the first 4 rows, which is all of them under `a <= 4`.
CUT = """g (float[a, b] x) => (float[?, ?] y) <int64[1] zero = {0}, int64[1] four = {4}> {
    s = Slice(x, zero, four) y = Relu(s) }"""
CONDITIONS = [
    "a <= 4",
    "a >= 1",
    "a == b",
    "a % 3 == 0 and b != 2",
    "a < 2 or a*b >= 12",
    "(a - 3)//2 == -1",
    "(a - 3) % (b + 1) == 0",
    "min(a, b) <= 2",
    "(a if b > 2 else 2*b) == 4",
]


def cut(opset=21):
    model = parse(CUT)
    model.opset_import[0].version = opset
    return model


@pytest.mark.parametrize("condition", CONDITIONS)
def test_an_onnx_model_fails_outside_the_assumption(condition):
    result = simplify(cut().SerializeToString(), ["--assume", condition])
    onnx.checker.check_model(result, full_check=True)
    assert simplify(result) == result
    optimised = onnxruntime.InferenceSession(result)
    for session, a, b in itertools.product([load(result), optimised], range(7), range(5)):
        outcome = attempt(session, {"x": counting([a, b])})
        if eval(condition, {"a": a, "b": b}):
            assert np.array_equal(outcome[0], counting([a, b])[:4]), (a, b)
        else:
            assert f"shaped.assumes: {condition}" in outcome, (a, b)


def test_the_guard_is_a_requirement_and_goes_once_sizes_decide_it(tmp_path):
    source, path = save(cut(), tmp_path / "in.onnx"), tmp_path / "out.onnx"
    shaped("simplify", source, "--assume", "a <= 4", "-o", path)
    assert [entry["condition"] for entry in analyze(path)["requires"]] == ["a <= 4"]
    assert "Slice" not in [node.op_type for node in onnx.load(path).graph.node]
    fixed = onnx.load_from_string(simplify(path.read_bytes(), ["--bind", "a=3"]))
    assert [node.op_type for node in fixed.graph.node] == ["Relu"]
    assert simplify(path.read_bytes(), ["--bind", "a=5"]) is None


@pytest.mark.parametrize(
    ("options", "holds"),
    [
        (["--input", "x=2*n"], lambda size, k: size % 2 == 0),
        (["--input", "x=n+3"], lambda size, k: size >= 3),
        (["--value", "k=a"], lambda size, k: k == size),
        (["--input", "x=n"], lambda size, k: True),
    ],
)
def test_formulas_of_inputs_are_checked(options, holds):
    model = parse("g (float[a] x, int64[1] k) => (float[?] y) <int64[1] z = {0}> { s = Slice(x, z, k) y = Relu(s) }")
    session = load(simplify(model.SerializeToString(), options))
    for size, k in itertools.product(range(6), repeat=2):
        outcome = attempt(session, {"x": counting([size]), "k": np.array([k])})
        assert np.array_equal(outcome[0], counting([size])[:k]) if holds(size, k) else "shaped.assumes" in outcome


@pytest.mark.parametrize(
    ("opset", "options", "reason"),
    [(10, ["--assume", "min(a, b)*b <= 8"], "opset lacks"), (21, ["--input", "x=4*n*m,2"], "cannot check")],
)
def test_what_cannot_be_checked_is_refused(opset, options, reason, tmp_path):
    assert reason in refusal("simplify", save(cut(opset), tmp_path / "in.onnx"), "-o", tmp_path / "out.onnx", *options)


NEGATE = """func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = stablehlo.negate %x : tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}"""


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_stablehlo_program_asserts_the_assumption(condition, tmp_path):
    xla = pytest.importorskip("xla")
    form = xla.generic_form if condition == CONDITIONS[0] else str
    text = xla.simplify(form(NEGATE), tmp_path, "--input=arg0=a,b", "--assume", condition)
    for a, b in itertools.product([0, 1, 3, 6], range(4)):
        arguments = [counting([a, b])]
        if eval(condition, {"a": a, "b": b}):
            xla.refine(text, arguments)
            continue
        with pytest.raises(Exception) as failure:
            xla.refine(text, arguments)
        assert f"shaped.assumes: {condition}" in str(failure.value.__cause__)


def test_an_assertion_survives_in_a_json_graph(tmp_path):
    (tmp_path / "in.mlir").write_text(NEGATE)
    (tmp_path / "in.json").write_bytes(shaped("convert", tmp_path / "in.mlir").stdout)
    shaped("simplify", tmp_path / "in.json", "--assume", "x_0 <= 4", "-o", tmp_path / "out.json")
    assert [entry["condition"] for entry in analyze(tmp_path / "out.json")["requires"]] == ["x_0 <= 4"]
    assert json.loads(shaped("simplify", tmp_path / "out.json").stdout) == json.loads(
        (tmp_path / "out.json").read_text()
    )


SUM_OF_THIRD = """func.func @main(%t: tensor<?xf32>, %m: MEMREF, %n: index, %zero: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
    %third = tensor.extract %t[%c2] : tensor<?xf32>
    %next = arith.addf %sum, %third : f32
    scf.yield %next : f32
  }
  return %r : f32
}
"""


@pytest.mark.parametrize("layout", ["", ", strided<[2], offset: ?>, 1"])
def test_other_dialects_assert_before_what_was_hoisted(layout, tmp_path):
    (tmp_path / "in.mlir").write_text(SUM_OF_THIRD.replace("MEMREF", f"memref<?xf32{layout}>"))
    text = shaped("simplify", tmp_path / "in.mlir", "--assume", "t_0 >= 3", "--assume", "(m_0 - 1)//2 != t_0").stdout
    assert text.index(b"shaped.assumes: t_0 >= 3") < text.index(b"tensor.extract") < text.index(b"scf.for")
    (tmp_path / "out.mlir").write_bytes(text)
    shaped("check", tmp_path / "out.mlir")
    if shutil.which("mlir-opt-19"):
        subprocess.run(["mlir-opt-19"], input=text, check=True, capture_output=True)
