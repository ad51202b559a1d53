"""`shaped annotate` on ONNX models and JSON graphs."""

import json
import shutil
import subprocess

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx_models import (
    SHAPED,
    analyze,
    floats,
    parse,
    refusal,
    run,
    save,
    shaped,
    shapes,
    store_externally,
)

CACHE = """g (float[batch, past] cache, float[batch, seq] x) => (float[?, ?] y) {
    joined = Concat<axis = 1>(cache, x)
    y = Relu(joined)
}"""
CONTROL = """g (float[n] x, bool flag, int64 trips) => (float[?] y, float[?, ?] rows) {
    y = If(flag) <
        else_branch = e () => (float[?] b) { b = Neg(x) },
        then_branch = t () => (float[?] a) { wide = Concat<axis = 0>(x, x) a = Relu(wide) }>
    rows = Loop(trips, flag) <body = l (int64 i, bool go) => (bool next, float[?] row) {
        next = Identity(go)
        row = If(go) <
            then_branch = u () => (float[?] c) { deep = Abs(x) c = Neg(deep) },
            else_branch = v () => (float[?] d) { d = Relu(x) }>
    }>
    items = SequenceConstruct(x, x)
}"""
UNKNOWN_FIELD = b"\xfa\x3f\x03abc"  # number 1023


def declared(graph):
    return {
        each.name: [d.dim_param or d.dim_value for d in each.type.tensor_type.shape.dim]
        for each in [*graph.input, *graph.value_info, *graph.output]
    }


def annotate(model, tmp_path, *options):
    source = save(model, tmp_path / "model.onnx")
    shaped("annotate", source, "-o", tmp_path / "out.onnx", *options)
    return onnx.load(tmp_path / "out.onnx")


def subgraph(node, name):
    return next(each.g for each in node.attribute if each.name == name)


def test_formulas_become_dim_params(tmp_path):
    out = annotate(parse(CACHE), tmp_path)
    onnx.checker.check_model(out, full_check=True)
    assert declared(out.graph)["joined"] == declared(out.graph)["y"] == ["batch", "past + seq"]
    assert [each.name for each in out.graph.value_info] == ["joined"]
    assert annotate(out, tmp_path) == out


def test_an_unknown_size_stays_as_declared(tmp_path):
    model = parse("""g (float[n, 4] x) => (float[n, boxes, 7] y, float[n, 9] z, float[1, 9] stale) {
        y = my.Op(x)
        pads = my.Op(x)
        axes = Constant<value_ints = [1]>()
        z = Pad(x, pads, "", axes)
        stale = Pad(x, pads, "", axes)
    }""")
    found = declared(annotate(model, tmp_path).graph)
    assert [found["y"], found["z"], found["stale"]] == [["n", "boxes", 7], ["n", 9], ["n", 0]]
    assert declared(annotate(model, tmp_path, "--input", "x=2,5").graph)["z"] == [2, 0]


def test_inputs_keep_their_names_or_get_one(tmp_path):
    model = parse("g (float[`batch size`, ?] x) => (y) { y = Concat<axis = 1>(x, x) }")
    out = annotate(model, tmp_path)
    assert declared(out.graph) == {"x": ["batch size", "x_1"], "y": ["batch size", "2*x_1"]}


def test_options_replace_stale_shapes(tmp_path):
    model = parse("""g (float[1, 3] x) => (float[1, 3] y) <float[1, 3] a, float[1, 3] custom> {
        a = Relu(x)
        y = Neg(a)
        custom = my.Op(x)
    }""")
    assert declared(annotate(model, tmp_path).graph)["custom"] == [1, 3]
    out = annotate(model, tmp_path, "--input", "x=n,3")
    assert declared(out.graph) == {"x": ["n", 3], "a": ["n", 3], "y": ["n", 3], "custom": []}


@pytest.mark.parametrize("flag", [False, True])
def test_subgraphs_are_annotated_and_run_as_before(tmp_path, flag):
    model = parse(CONTROL)
    out = annotate(model, tmp_path)
    onnx.checker.check_model(out)
    branch, loop = out.graph.node[:2]
    assert declared(subgraph(branch, "then_branch")) == {"wide": ["2*n"], "a": ["2*n"]}
    assert declared(subgraph(subgraph(loop, "body").node[1], "then_branch"))["deep"] == ["n"]
    items = out.graph.value_info[0].type.sequence_type.elem_type
    assert items.tensor_type.shape.dim[0].dim_param == "n"
    feeds = {"x": floats(3), "flag": np.array(flag), "trips": np.array(2)}
    np.testing.assert_equal(run(out.SerializeToString(), feeds), run(model.SerializeToString(), feeds))


def test_everything_else_is_kept(tmp_path):
    model = parse(CONTROL)
    output = model.graph.output[0]
    output.doc_string = "the result"
    output.type.denotation = "TENSOR"
    tensor = output.type.tensor_type
    tensor.shape.dim[0].denotation = "DATA_BATCH"
    branch = model.graph.node[0]
    holders = [model, model.graph, branch, branch.attribute[0], branch.attribute[0].g]
    for message in [*holders, output, output.type, tensor, tensor.shape, tensor.shape.dim[0]]:
        message.MergeFromString(UNKNOWN_FIELD)
    out = annotate(model, tmp_path)
    assert out.SerializeToString().count(UNKNOWN_FIELD) == 10
    out.graph.output[0].type.tensor_type.shape.dim[0].ClearField("dim_param")
    assert out.graph.output[0] == output


def test_in_place_and_a_failure_loses_nothing(tmp_path):
    path = save(parse(CACHE), tmp_path / "model.onnx")
    before = path.read_bytes()
    refusal("annotate", path, "-o", path, "--input", "nothing=1")
    assert path.read_bytes() == before
    shaped("annotate", path, "-o", path)
    assert declared(onnx.load(path).graph)["y"] == ["batch", "past + seq"]
    assert list(tmp_path.iterdir()) == [path]


def test_external_data_must_still_resolve(tmp_path):
    model = parse("g (float[n, 8] x) => (y) { y = MatMul(x, w) }")
    model.graph.initializer.append(numpy_helper.from_array(floats(8, 8), "w"))
    weights = tmp_path / "w.bin"
    weights.write_bytes(store_externally(model.graph.initializer[0], "w.bin"))
    source = save(model, tmp_path / "model.onnx")
    out = tmp_path / "elsewhere" / "out.onnx"
    out.parent.mkdir()

    assert "would be lost" in refusal("annotate", source, "-o", weights)
    assert "`w.bin` is not in" in refusal("annotate", source, "-o", out)
    (out.parent / "w.bin").write_bytes(bytes(weights.stat().st_size))
    assert "is a different file" in refusal("annotate", source, "-o", out)
    assert not out.exists()
    shutil.copy(weights, out.parent)
    shaped("annotate", source, "-o", out)
    feeds = {"x": floats(2, 8)}
    np.testing.assert_equal(run(out, feeds), run(source, feeds))

    weights.unlink()
    (out.parent / "w.bin").unlink()
    shaped("annotate", source, "-o", out)


def test_weights_are_streamed(tmp_path):
    size = 128 << 10
    model = parse(CACHE)
    for i in range(2048):
        weight = helper.make_tensor(f"w{i}", TensorProto.UINT8, [size], bytes(size), raw=True)
        model.graph.initializer.append(weight)
    source = save(model, tmp_path / "model.onnx")
    with subprocess.Popen([SHAPED, "annotate", source], stdout=subprocess.PIPE) as process:
        for _ in range(255):
            assert len(process.stdout.read(1 << 20)) == 1 << 20
        with open(f"/proc/{process.pid}/status") as status:
            peak_kib = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
        process.stdout.read()
    source.unlink()
    assert process.returncode == 0
    assert peak_kib < 32 << 10


def test_a_json_graph_keeps_its_text(tmp_path):
    text = """\ufeff{ "doc": "a \\"[test]\\"",\r
    "ops": [{"op": "onnx.If", "inputs": ["c"], "regions": [
               {"name": "else_branch", "outputs": ["x"]},
               {"name": "then_branch", "outputs": ["a"],
                "ops": [{"op": "onnx.Neg", "inputs": ["x"], "outputs": [ A ]}]}],
             "outputs": [Y], "attrs": {"big": 5000000000000001, "half": 5e-1}}],
    "inputs": [{"name":"x","dtype":"f32","shape":["n"]}, {"name":"c","dtype":"i1","shape":[]}]}
"""
    path = tmp_path / "graph.json"
    path.write_bytes(text.replace("A", '"a"').replace("Y", '{"doc": 1, "name": "y"}').encode())
    before = analyze(path)
    shaped("annotate", path, "-o", path)
    typed = {"dtype": "f32", "shape": ["n"]}
    a, y = json.dumps({"name": "a", **typed}), json.dumps({"name": "y", **typed, "doc": 1})
    assert path.read_bytes().decode() == text.replace("A", a).replace("Y", y)
    assert shapes(analyze(path)) == shapes(before)


def stencil_graph(path, element):
    access = {"op": "stencil.access", "inputs": ["a"], "outputs": ["v"], "attrs": {"offset": [1]}}
    argument = {"name": "a", "type": f"!stencil.temp<?x{element}>"}
    body = {"inputs": [argument], "ops": [access], "outputs": ["v"]}
    ops = [
        {"op": "stencil.load", "inputs": ["f"], "outputs": ["u"]},
        {"op": "stencil.apply", "inputs": ["u"], "outputs": ["r"], "regions": [body]},
        {"op": "stencil.store", "inputs": ["r", "f"], "attrs": {"bounds": [[0, "n"]]}},
    ]
    field = {"name": "f", "type": f"!stencil.field<[0,size]x{element}>"}
    path.write_text(json.dumps({"inputs": [field], "ops": ops}))
    return path


def test_a_stencil_temp_gets_its_bounds(tmp_path):
    path = stencil_graph(tmp_path / "graph.json", "f32")
    before = analyze(path)
    shaped("annotate", path, "-o", path)
    loaded = json.loads(path.read_text())["ops"][0]["outputs"]
    assert loaded == [{"name": "u", "type": "!stencil.temp<[1,n + 1]xf32>"}]
    assert analyze(path)["values"] == before["values"]


def test_a_malformed_stencil_type_is_not_spread(tmp_path):
    path = stencil_graph(tmp_path / "graph.json", "real")
    done = subprocess.run([SHAPED, "annotate", path], capture_output=True, check=False)
    assert done.returncode == 1
    assert b'"dtype"' not in done.stdout


def test_a_json_declaration_stays_until_the_inputs_change(tmp_path):
    typed = {"dtype": "f32", "shape": [1, 3]}
    op = {"op": "my.Op", "inputs": ["x"], "outputs": [{"name": "y", **typed}]}
    path = tmp_path / "graph.json"
    path.write_text(json.dumps({"inputs": [{"name": "x", **typed}], "ops": [op]}))
    assert shaped("annotate", path).stdout == path.read_bytes()
    changed = json.loads(shaped("annotate", path, "--input", "x=n,3").stdout)
    assert changed["ops"][0]["outputs"] == [{"name": "y", "dtype": "f32"}]


def test_a_declared_shape_holds_where_the_answer_assumes_a_size_is_not_0(tmp_path):
    model = parse("""g (float[3, m] x) => (float[?, ?] y) <int64[1] rest = {-1}> {
        width = Shape<start = 1>(x)  target = Concat<axis = 0>(width, rest)  y = Reshape(x, target) }""")
    path = save(model, tmp_path / "m.onnx")
    assert analyze(path)["assumes"]
    subprocess.run([SHAPED, "annotate", path, "-o", path], check=True)
    declared = onnx.load(path).graph.output[0].type.tensor_type.shape.dim
    for m in (0, 5):
        sizes = tuple(eval(dim.dim_param or str(dim.dim_value), {"m": m}) for dim in declared)
        assert sizes == run(model.SerializeToString(), {"x": floats(3, m)})[0].shape
