"""What `shaped annotate` writes must hold for every input that the new file accepts."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx_models import parse, save, shaped

RANGE = """g (int64 k) => (int64[1] y) <int64 zero = {0}, int64 one = {1}> {
    r = Range(zero, k, one)
    y = Shape(r)
}"""
IOTA = """func.func @main(%k: tensor<1xi32>, %x: tensor<?xf32>) -> tensor<?xi32> {
  %0 = stablehlo.dynamic_iota %k, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}
"""


def annotated(model, folder, *options):
    shaped("annotate", save(model, folder / "model.onnx"), "-o", folder / "out.onnx", *options)
    onnx.checker.check_model(folder / "out.onnx")
    return onnx.load(folder / "out.onnx")


def annotated_text(text, path, *options):
    path.write_text(text)
    return shaped("annotate", path, *options).stdout.decode()


def result(model, **inputs):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)[0].tolist()


def sizes(declaration):
    return [d.dim_param or d.dim_value for d in declaration.type.tensor_type.shape.dim]


def test_a_fixed_value_becomes_a_constant(tmp_path):
    model = annotated(parse(RANGE), tmp_path, "--value", "k=4")
    assert not model.graph.input
    assert result(model) == [4]


def test_a_fixed_float_replaces_its_default(tmp_path):
    model = parse("g (float k) => (float[1] y) <int64[1] axes = {0}> { y = Unsqueeze(k, axes) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(3, np.float32), "k"))
    model = annotated(model, tmp_path, "--value", "k=4")
    assert not model.graph.input
    assert result(model) == [4]


def test_a_frozen_default_cannot_be_overridden(tmp_path):
    model = parse(RANGE)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(3), "k"))
    model = annotated(model, tmp_path, "--freeze-initializers")
    assert not model.graph.input
    assert result(model) == [3]


def test_a_number_that_rests_on_an_assumption_is_not_written(tmp_path):
    model = parse("""g (float[n] x) => (int64[1] y) <int64[1] a = {0}, int64[1] b = {8}> {
        s = Slice(x, a, b)
        y = Shape(s)
    }""")
    model = annotated(model, tmp_path, "--assume", "n >= 8")
    assert sizes(model.graph.value_info[0]) == ["min(n, 8)"]
    assert result(model, x=np.zeros(3, "f4")) == [3]


@pytest.mark.parametrize(
    ("declared", "written"),
    [("1, found", [1, "found"]), ("?, 5", [1, 5]), ("?, ?", [1, "nonzero0"])],
)
def test_an_authors_size_outranks_a_data_symbol(tmp_path, declared, written):
    model = parse(f"g (float[n] x) => (int64[{declared}] y) {{ y = NonZero(x) }}")
    assert sizes(annotated(model, tmp_path).graph.output[0]) == written


def test_an_authors_name_stays_in_json(tmp_path):
    output = {"name": "y", "shape": [None, "found"]}
    graph = {
        "inputs": [{"name": "x", "dtype": "f32", "shape": ["n"]}],
        "ops": [{"op": "onnx.NonZero", "inputs": ["x"], "outputs": [output]}],
    }
    out = json.loads(annotated_text(json.dumps(graph), tmp_path / "g.json"))
    assert out["ops"][0]["outputs"] == [{"name": "y", "dtype": "i64", "shape": [1, "found"]}]


def test_an_authors_formula_stays_on_an_input(tmp_path):
    model = parse("g (float[past] x, float[m] mask) => (float[?] y) { y = Relu(mask) }")
    model.graph.input[1].type.tensor_type.shape.dim[0].dim_param = "past + 1"
    graph = annotated(model, tmp_path).graph
    assert sizes(graph.input[1]) == sizes(graph.output[0]) == ["past + 1"]


def test_a_fixed_argument_leaves_the_signature(tmp_path):
    out = annotated_text(IOTA, tmp_path / "g.mlir", "--value", "k=4")
    assert out.startswith("func.func @main(%x: tensor<?xf32>) -> tensor<4xi32> {")
    assert "%k = stablehlo.constant dense<[4]> : tensor<1xi32>" in out
    (tmp_path / "g.mlir").write_text(out)
    assert shaped("check", tmp_path / "g.mlir").returncode == 0


def test_a_size_that_the_signature_cannot_state_stays_open(tmp_path):
    text = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  "t.use"(%x) : (tensor<?xf32>) -> ()
  %0 = stablehlo.abs %x : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}"""
    assert "tensor<4x" not in annotated_text(text, tmp_path / "g.mlir", "--input", "x=4")


@pytest.mark.parametrize(("visibility", "size"), [("private", "4"), ("public", "?")])
def test_only_a_private_function_gets_a_narrower_signature(tmp_path, visibility, size):
    text = f"""func.func @main() {{
  %0 = call @f() : () -> tensor<?xi32>
  return
}}
func.func {visibility} @f() -> tensor<?xi32> {{
  %k = stablehlo.constant dense<4> : tensor<1xi32>
  %0 = stablehlo.dynamic_iota %k, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}}"""
    assert f"{visibility} @f() -> tensor<{size}xi32>" in annotated_text(text, tmp_path / "g.mlir")
