"""The ONNX reader, on models that the onnx package writes."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx_models import SHAPED, analyze, floats, parse, refusal, run, save, shaped, shapes, store_externally

SCHEMA = json.loads((Path(__file__).parents[2] / "schemas" / "graph.schema.json").read_text())
RESHAPE = "g (float[n, 6] x) => (y) <int64[2] s = {-1, 3}> { y = Reshape(x, s) }"
BRANCHES = """g (float[n] x) => (y) {
    size = Size(x)
    two = Constant<value_int = 2>()
    small = Less(size, two)
    y = If(small) <
        else_branch = e () => (b) { b = Concat<axis = 0>(x, doubled) },
        then_branch = t () => (a) { a = Identity(x) }>
    doubled = Concat<axis = 0>(x, x)
}"""


@pytest.fixture
def read(tmp_path):
    """Analyses a model, and checks that it gives the same values once converted to JSON."""

    def read(model, *options):
        path = save(model, tmp_path / "model.onnx")
        answer = analyze(path, *options)
        shaped("convert", path, "-o", tmp_path / "model.json")
        jsonschema.validate(json.loads((tmp_path / "model.json").read_text()), SCHEMA)
        converted = analyze(tmp_path / "model.json", *options)
        assert sorted(map(str, converted["values"])) == sorted(map(str, answer["values"]))
        return answer

    return read


def converted(model, tmp_path):
    return json.loads(shaped("convert", save(model, tmp_path / "model.onnx")).stdout)


def with_initializers(*tensors, sparse=()):
    graph = helper.make_graph([], "g", [], [], tensors, sparse_initializer=sparse)
    return helper.make_model(graph)


def test_every_element_type_has_its_own_dtype(read):
    numbers = [number for number in TensorProto.DataType.values() if 0 < number <= 26]
    inputs = [helper.make_tensor_value_info(f"x{n}", n, [1]) for n in numbers]
    answer = read(helper.make_model(helper.make_graph([], "g", inputs, [])))
    dtypes = {value["name"]: value["dtype"] for value in answer["values"]}
    assert len(set(dtypes.values()) - {None}) == len(numbers)
    assert [dtypes[f"x{n}"] for n in (9, 14, 16, 22)] == ["i1", "complex<f32>", "bf16", "i4"]


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize(
    "kind",
    "INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 FLOAT16 BFLOAT16 FLOAT DOUBLE BOOL".split(),
)
def test_small_tensors_keep_their_elements(tmp_path, kind, raw):
    number = getattr(TensorProto, kind)
    values = [1, 0] if kind == "BOOL" else [200, 3] if kind.startswith("U") else [-100, 3]
    array = np.array(values).astype(helper.tensor_dtype_to_np_dtype(number))
    tensor = helper.make_tensor("c", number, [2], array.tobytes() if raw else values, raw=raw)
    assert converted(with_initializers(tensor), tmp_path)["constants"][0]["value"] == values


def test_weights_and_short_data_have_no_elements(tmp_path):
    weight = numpy_helper.from_array(np.zeros((64, 64), np.float32), "w")
    short = TensorProto(name="s", dims=[2], data_type=TensorProto.INT64, raw_data=b"1234")
    assert converted(with_initializers(weight, short), tmp_path)["constants"] == [
        {"name": "w", "dtype": "f32", "shape": [64, 64]},
        {"name": "s", "dtype": "i64", "shape": [2]},
    ]


@pytest.mark.parametrize(
    ("indices", "dense"),
    [([1, 2], [0, 7, 8, 0]), ([[0, 1], [1, 0]], [0, 7, 8, 0]), ([1, 4], None), ([1], None)],
)
def test_sparse_tensors_are_filled_in(tmp_path, indices, dense):
    values = numpy_helper.from_array(np.array([7, 8]), "c")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.array(indices)), [2, 2])
    model = with_initializers(sparse=[sparse])
    model.graph.node.append(helper.make_node("Constant", [], ["d"], sparse_value=sparse))
    graph = converted(model, tmp_path)
    assert graph["constants"][0].get("value") == dense
    assert graph["ops"][0]["attrs"]["sparse_value"]["$tensor"].get("value") == dense


def test_named_and_unnamed_dimensions(read):
    dims = ["past+seq", "batch size", None, -1, "", "?", "-1", "None", 0]
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, dims)
    answer = read(helper.make_model(helper.make_graph([], "g", [x], [])))
    assert shapes(answer)["x"] == ["x_0", "batch_size", *(f"x_{i}" for i in range(2, 8)), 0]


def test_symbols_of_value_info_do_not_disturb_the_inputs(read):
    model = parse("g (float[?, `the n`] x) => (float[x_0, unk__7] y) { y = Relu(x) }")
    model.graph.value_info.append(helper.make_tensor_value_info("y", 1, ["the_n + 1", "k"]))
    answer = read(model)
    assert shapes(answer)["y"] == ["x_0", "the_n"]
    assert sorted(symbol["name"] for symbol in answer["symbols"]) == ["the_n", "x_0"]


def test_containers(tmp_path):
    model = parse("g (seq(float[n]) s, optional(int64[2]) o, map(string, float[3]) m) => () {}")
    item = {"dtype": "f32", "shape": [3]}
    assert converted(model, tmp_path)["inputs"] == [
        {"name": "s", "type": "sequence", "of": {"dtype": "f32", "shape": ["n"]}},
        {"name": "o", "type": "optional", "of": {"dtype": "i64", "shape": [2]}},
        {"name": "m", "type": "map", "dtype": "string", "of": item},
    ]


@pytest.mark.parametrize(("ir_version", "is_constant"), [(3, True), (4, False)])
def test_an_initializer_that_is_an_input(read, ir_version, is_constant):
    model = parse(RESHAPE)
    model.ir_version = ir_version
    model.graph.input.append(helper.make_tensor_value_info("s", TensorProto.INT64, [2]))
    assert (shapes(read(model))["y"] == ["2*n", 3]) == is_constant


def test_nodes_are_sorted_and_then_comes_first(read):
    model = parse(BRANCHES)
    model.graph.node.reverse()
    size = shapes(read(model))["y"][0]
    assert [eval(size, {"n": n}) for n in (1, 2)] == [1, 6]


def test_functions_with_overloads_references_and_defaults(read):
    model = parse("""g (float[n, 3] x) => (a, b, c) {
        a = local.Join(x)
        b = local.Join<along = 1>(x)
        c = local.Join:thrice(x)
    }
    <domain: "local", opset_import: ["": 21]>
    Join <along: int = 0> (p) => (q) { q = Concat<axis: int = @along>(p, p) }
    <domain: "local", overload: "thrice", opset_import: ["": 21]>
    Join (p) => (q) { q = Concat<axis = 0>(p, p, p) }""")
    found = shapes(read(model))
    assert [found[name] for name in "abc"] == [["2*n", 3], ["n", 6], ["3*n", 3]]


def test_the_last_of_two_initializers_or_opsets_counts(tmp_path):
    model = parse("g (float[n, 1] x) => (float[?] y) { row = Squeeze<axes = [1]>(x) y = Tile(row, r) }")
    model.graph.initializer.extend(onnx.numpy_helper.from_array(np.array(r), "r") for r in ([2], [3]))
    model.opset_import.add(domain="", version=12)
    answer = analyze(save(model, tmp_path / "model.onnx"))
    assert shapes(answer)["y"] == ["3*n"]
    assert [each["code"] for each in answer["diagnostics"]] == ["duplicate-initializer"]
    assert run(model.SerializeToString(), {"x": floats(2, 1)})[0].shape == (6,)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("[add] y = Add(x, z)", "node `add` (onnx.Add): no input, constant or op defines `z`"),
        ("y = Relu(x) y = Neg(x)", "node 1 (onnx.Neg): `y` is defined twice"),
        ("y = Relu(z) z = Relu(y)", "has a cycle"),
        ("z = Relu(x)", "defines `y`"),
    ],
)
def test_names_that_do_not_resolve(tmp_path, nodes, message):
    model = parse(f"g (float[n] x) => (y) {{ {nodes} }}")
    assert message in refusal("analyze", save(model, tmp_path / "model.onnx"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it holds no graph"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (parse(RESHAPE).SerializeToString()[:30], "truncated"),
        (b"\x08\x80", "byte 0 is malformed"),
    ],
)
def test_files_that_are_no_model(tmp_path, content, message):
    (tmp_path / "model.onnx").write_bytes(content)
    assert message in refusal("analyze", tmp_path / "model.onnx")


@pytest.mark.parametrize(
    ("location", "severity"),
    [
        ("data.bin", None),
        ("inner/../data.bin", None),
        ("inner/link.bin", None),
        ("missing.bin", "note"),
        ("pipe", "note"),
        ("../outside.bin", "warning"),
        ("escape.bin", "warning"),
        ("up/outside.bin", "warning"),
        ("{root}/outside.bin", "warning"),
    ],
)
def test_external_data_is_read_only_inside_the_folder(tmp_path, location, severity):
    folder = tmp_path / "model"
    (folder / "inner").mkdir(parents=True)
    model = parse(RESHAPE)
    data = store_externally(model.graph.initializer[0], location.format(root=tmp_path), offset=3)
    for path in (folder / "data.bin", tmp_path / "outside.bin"):
        path.write_bytes(b"pad" + data)
    (folder / "inner" / "link.bin").symlink_to("../data.bin")
    (folder / "escape.bin").symlink_to("../outside.bin")
    (folder / "up").symlink_to("..")
    os.mkfifo(folder / "pipe")

    answer = analyze(save(model, folder / "model.onnx"))
    assert (shapes(answer)["y"] == ["2*n", 3]) == (severity is None)
    reported = [d["severity"] for d in answer["diagnostics"] if d["code"] == "external-data"]
    assert reported == ([severity] if severity else [])


def test_a_model_from_standard_input_opens_no_file(tmp_path):
    model = parse(RESHAPE)
    (tmp_path / "data.bin").write_bytes(store_externally(model.graph.initializer[0], "data.bin"))
    command = [Path(SHAPED).resolve(), "convert", "-", "--from", "onnx"]
    text = subprocess.check_output(command, input=model.SerializeToString(), cwd=tmp_path)
    assert "value" not in json.loads(text)["constants"][0]


def test_attributes_without_a_type_or_a_value(tmp_path):
    node = helper.make_node("Op", [], [], domain="my", strings=["a", "b"], floats=[1.0, 0.5])
    node.attribute.add(name="untyped", i=4)
    node.attribute.add(name="zero", type=onnx.AttributeProto.INT)
    graph = converted(helper.make_model(helper.make_graph([node], "g", [], [])), tmp_path)
    expected = {"strings": ["a", "b"], "floats": [1.0, 0.5], "untyped": 4, "zero": 0}
    assert graph["ops"][0]["attrs"] == expected


def test_long_lists_keep_numbers_of_every_width(tmp_path):
    lists = {"ints": [0, 127, 128, 2**14 - 1, 2**14, -1, 2**40] * 50, "floats": [i / 4 for i in range(-150, 150)]}
    node = helper.make_node("Op", [], [], domain="my", **lists)
    assert converted(helper.make_model(helper.make_graph([node], "g", [], [])), tmp_path)["ops"][0]["attrs"] == lists


def test_strings_that_are_not_text_can_be_converted(tmp_path):
    model = parse("g (float[2] AA, float[3] BB) => (y) { y = Concat<axis = 0>(AA, BB) }")
    model.graph.node[0].attribute.append(helper.make_attribute("blob", b"a\0b"))
    content = model.SerializeToString().replace(b"AA", b"\xca\xfd").replace(b"BB", b"\xbe\xdd")
    (tmp_path / "model.onnx").write_bytes(content)
    shaped("convert", tmp_path / "model.onnx", "-o", tmp_path / "model.json")
    assert shapes(analyze(tmp_path / "model.json")) == {r"\xca\xfd": [2], r"\xbe\xdd": [3], "y": [5]}


def test_sizes_declared_for_an_op_without_a_rule_are_trusted_only_on_request(tmp_path):
    model = parse("g (float[n, 3] x) => (float[?, ?] z) <float[1, 3] y> { y = my.Copy(x)  z = Relu(y) }")
    path = save(model, tmp_path / "m.onnx")
    assert analyze(path)["outputs"][0]["shape"] == ["copy0", "copy1"]
    assert analyze(path, "--trust-declared")["outputs"][0]["shape"] == [1, 3]
