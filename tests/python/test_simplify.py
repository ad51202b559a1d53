"""`shaped simplify` on ONNX models and JSON graphs: what goes, what stays, and that results agree."""

import itertools
import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx_models import analyze, parse, refusal, save, shaped, store_externally
from simplified import Pair, attempt, counting, load, simplify

EXAMPLES = Path(__file__).parents[2] / "examples"
GUARD = "Shape Greater Cast Gather"  # of an upper bound on one size
LISTS = {"l0": 0, "l1": 1, "l2": 2, "l3": 3, "l4": 4, "last": -1, "most": 2**63 - 1, "least": -(2**63)}


def program(body, opset=21, outputs="float y", functions=""):
    """`x` is [a, b, 4]. `na` and `nb` are lists of its sizes, and `l3` is the list of 3."""
    constants = ", ".join(f"int64[1] {name} = {{{number}}}" for name, number in LISTS.items())
    model = parse(f"""g (float[a, b, 4] x) => ({outputs}) <{constants}> {{
        sizes = Shape(x)
        na = Gather(sizes, l0)
        nb = Gather(sizes, l1)
        {body}
    }} {functions}""")
    model.opset_import[0].version = opset
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    return model


def kinds(graph):
    return " ".join(node.op_type for node in graph.node if node.op_type != "Constant")


def checked(model, *options, sizes=range(5)):
    """The simplified graph, once it has agreed with the original at every size."""
    pair = Pair(model.SerializeToString(), options)
    assert pair.result is not None
    for a, b in itertools.product(sizes, repeat=2):
        assert pair.fault_at({"x": counting([a, b, 4])}) is None, (a, b)
    assert options or simplify(pair.result) == pair.result
    return onnx.load_from_string(pair.result).graph


CASES = {
    # Reshape targets
    "t = Concat<axis = 0>(na, nb, l2, l2) y = Reshape(x, t)": "Reshape",
    "t = Concat<axis = 0>(na, nb, last, l2) y = Reshape<allowzero = 1>(x, t)": "Reshape",
    "n = Mul(na, nb) t = Concat<axis = 0>(n, l4) y = Reshape<allowzero = 1>(x, t)": "Reshape",
    # -1 beside an empty axis would fail, and a 0 for `b` on axis 0 would copy `a`.
    "n = Mul(nb, l4) t = Concat<axis = 0>(na, n) y = Reshape<allowzero = 1>(x, t)": (
        "Shape Gather Gather Mul Concat Reshape"
    ),
    "t = Concat<axis = 0>(nb, na, l4) r = Reshape(x, t) y = Shape(r)": None,
    "u = Unsqueeze(x, l0) f = Flatten<axis = 3>(u) y = Relu(f)": "Reshape Relu",
    "u = Unsqueeze(x, l1) s = Squeeze(u, l1) y = Relu(s)": "Relu",
    # Ops that change nothing
    "i = Identity(x) c = Cast<to = 1>(i) e = Expand(c, sizes) r = Reshape(e, sizes) y = Relu(r)": "Relu",
    "s = Slice(x, l0, nb, l1) y = Relu(s)": "Relu",
    "s = Slice(x, last, least, l1, last) y = Relu(s)": "Slice Relu",
    "s = Slice(x, l1, nb, l1) y = Relu(s)": "Slice Relu",
    "p = Concat<axis = 0>(l0, l0, l0, l0, l0, l0) s = Pad(x, p) y = Relu(s)": "Relu",
    "p = Concat<axis = 0>(l0, l0, l1, l0, l0, last) s = Pad(x, p) y = Relu(s)": "Pad Relu",
    "r = Concat<axis = 0>(l1, l1, l1) t = Tile(x, r) y = Relu(t)": "Relu",
    "none = Slice(x, l0, l0, l2) c = Concat<axis = 2>(none, x) y = Relu(c)": "Relu",
    "c = Less(na, l0) n = Neg(x) w = Where(c, n, x) y = Relu(w)": "Relu",
    "t = Transpose<perm = [1, 2, 0]>(x) u = Transpose<perm = [2, 0, 1]>(t) y = Relu(u)": "Relu",
    "t = Transpose<perm = [1, 2, 0]>(x) u = Transpose<perm = [1, 2, 0]>(t) y = Relu(u)": "Transpose Transpose Relu",
    "d = Dropout(x) s = Split<num_outputs = 1>(d) y = Relu(s)": "Relu",
    "y = Identity(x)": "Identity",
    # Equal ops and dead ops
    "p = Relu(x) q = Relu(x) dead = Neg(x) y = Add(p, q)": "Relu Add",
    "p = LeakyRelu<alpha = 0.5>(x) q = LeakyRelu<alpha = 0.25>(x) y = Add(p, q)": "LeakyRelu LeakyRelu Add",
    "p = RandomUniformLike(x) q = RandomUniformLike(x) y = Relu(x)": "RandomUniformLike RandomUniformLike Relu",
    # Ops that refuse a size stay, although their results are known or equal to an operand.
    "s = Squeeze(x, l1) t = Shape(s) n = Gather(t, l1) y = Expand(x, n)": "Squeeze Identity",
    "t = Concat<axis = 0>(l2, l1, l4) e = Expand(x, t) y = Relu(e)": "Expand Relu",
    "t = Concat<axis = 0>(l3, nb, l4) r = Reshape(x, t) y = Relu(r)": "Reshape Relu",
    # Formulas
    "r = Relu(x) t = Shape(r) n = Gather(t, l1) m = Add(n, l1) k = Sub(m, l1) y = ConstantOfShape(k)": (
        "Shape ConstantOfShape"
    ),
    "m = Mul(nb, l2) t = Concat<axis = 0>(na, m, l4) y = ConstantOfShape(t)": "Shape Mul ConstantOfShape",
    "m = Mod(nb, l3) d = Sub(l3, m) n = Mod(d, l3) p = Concat<axis = 0>(l0, l0, l0, l0, n, l0) y = Pad(x, p)": (
        "Shape Gather Mul Mod Pad"
    ),
    "z = Cast<to = 1>(l0) m = Neg(z) r = Reciprocal(m) y = Mul(x, r)": "Neg Reciprocal Mul",
    # ONNX Runtime plans PRelu's result with the shape of its input, so that must be the whole shape.
    "s = Slice(x, l0, l1, l2) y = PRelu(s, x)": "Slice Expand PRelu",
    "s = Slice(x, l0, l1, l2) y = PRelu(x, s)": "Slice PRelu",
    # Branches
    """c = Less(na, l0)
       y = If(c) <then_branch = t () => (p) { p = Neg(x) }, else_branch = e () => (q) { q = Relu(x) }>""": "Relu",
    """c = Equal(nb, l1)
       s = If(c) <then_branch = t () => (p) { p = Squeeze(x, l1) }, else_branch = e () => (q) { q = Identity(x) }>
       y = Gemm<transB = 1>(s, s)""": "Squeeze Gemm",
}


@pytest.mark.parametrize("body", CASES)
def test_leaves_these_ops(body):
    graph = checked(program(body, outputs="int64 y" if "y = Shape" in body else "float y"))
    assert CASES[body] is None or kinds(graph) == CASES[body]


@pytest.mark.parametrize(("opset", "ir_version"), [(7, 3), (9, 4), (11, 6), (14, 7)])
def test_writes_only_what_an_old_opset_has(opset, ir_version):
    model = program(
        """r = Relu(x) t = Shape(r) n = Gather(t, l1) m = Add(n, l1) k = Add(m, l1)
        u = Concat<axis = 0>(k, l1, l1, l1) z = Reshape(x, sizes) w = Concat<axis = 0>(l1, na, nb, l4)
        v = Reshape(z, w) y = Tile(v, u)""",
        opset,
    )
    model.ir_version = ir_version
    if ir_version < 4:
        model.graph.input.extend(onnx.helper.make_tensor_value_info(name, 7, [1]) for name in LISTS)
    assert kinds(checked(model)).count("Add") == 1
    onnx.checker.check_model(simplify(model.SerializeToString()), full_check=True)


def test_a_default_may_be_overridden_unless_it_is_frozen():
    model = program("t = Concat<axis = 0>(l2, last) y = Reshape(x, t)")
    model.graph.input.append(onnx.helper.make_tensor_value_info("l2", 7, [1]))
    result = simplify(model.SerializeToString())
    assert load(result).run(None, {"x": counting([1, 1, 4]), "l2": np.array([4])})[0].shape == (4, 1)
    frozen = onnx.load_from_string(simplify(model.SerializeToString(), ["--freeze-initializers"])).graph
    assert (kinds(frozen), len(frozen.input), len(frozen.initializer)) == ("Reshape", 1, 1)


def test_a_function_is_simplified_only_as_far_as_every_call_allows():
    function = """<domain: "local", opset_import: ["": 21]>
        f (v) => (w) { i = Identity(v) s = Shape(i) n = Size(s) c = Cast<to = 1>(n) w = Mul(i, c) }"""
    once = program("y = local.f(x)", functions=function)
    twice = program("p = local.f(x) u = Unsqueeze(p, l0) y = local.f(u)", functions=function)
    for model, left in [(once, "Mul"), (twice, "Shape Size Cast Mul")]:
        checked(model)
        assert kinds(onnx.load_from_string(simplify(model.SerializeToString())).functions[0]) == left


def test_a_function_goes_with_its_last_call():
    functions = "".join(
        f'<domain: "local", opset_import: ["": 21, "local": 1]> {name} (v) => (w) {{ w = {op}(v) }}'
        for name, op in [("outer", "local.inner"), ("kept", "Relu"), ("inner", "Neg"), ("never_called", "Abs")]
    )
    model = program("dead = local.outer(x) y = local.kept(x)", functions=functions)
    checked(model)
    result = onnx.load_from_string(simplify(model.SerializeToString()))
    assert [function.name for function in result.functions] == ["kept", "never_called"]


def test_dropout_stays_in_training():
    model = program("half = Constant<value = float {0.5}>() on = Less(l0, na) d = Dropout(x, half, on) y = Relu(d)")
    assert "Dropout" in kinds(onnx.load_from_string(simplify(model.SerializeToString())).graph)


def test_quantized_groups_get_no_other_users():
    """A runtime fuses DequantizeLinear, an op and QuantizeLinear only if nothing else uses what is between."""
    graph = checked(
        program(
            """s = Constant<value = float {0.5}>() q = QuantizeLinear(x, s)
        d = DequantizeLinear(q, s) e = DequantizeLinear(q, s) j = Concat<axis = 1>(d, e) k = QuantizeLinear(j, s)
        t = Shape(k) n = Gather(t, l1) m = Add(n, l1) p = Sub(m, l1) y = ConstantOfShape(p)
        z = DequantizeLinear(k, s)""",
            outputs="float y, float z",
        )
    )
    assert kinds(graph).count("DequantizeLinear") == 3
    assert [node.input[0] for node in graph.node if node.op_type == "Shape"] == ["k"]


def test_a_loop_body_shares_the_sizes_around_it():
    graph = checked(
        program("""n = Squeeze(l2, l0) yes = Constant<value = bool {1}>()
        y = Loop(n, yes, x) <body = b (int64 i, bool c, float[a, b, 4] v) => (bool d, w) {
            d = Identity(c) s = Shape(v) r = Reshape(v, s) w = Neg(r) }>""")
    )
    assert kinds(graph.node[-1].attribute[0].g) == "Identity Neg"


def test_a_declared_shape_of_an_unknown_op_is_not_trusted():
    model = program("u = my.Op(x) y = Shape(u)", outputs="int64 y")
    model.graph.value_info.append(onnx.helper.make_tensor_value_info("u", 1, [2, 3]))
    assert kinds(onnx.load_from_string(simplify(model.SerializeToString())).graph) == "Op Shape"


def test_a_branch_that_cannot_run_loads_and_fails_when_taken():
    model = parse("""g (float[n] x, bool pairs) => (float[?, ?] y) <int64[2] two = {2, -1}, int64[2] three = {3, -1}> {
        y = If(pairs) <then_branch = t () => (p) { p = Reshape(x, two) },
                       else_branch = e () => (q) { q = Reshape(x, three) }> }""")
    result = simplify(model.SerializeToString(), ["--input", "x=4"])
    assert simplify(result) == result
    outcomes = [attempt(load(result), {"x": counting([4]), "pairs": np.array(pairs)}) for pairs in (True, False)]
    assert outcomes[0][0].shape == (2, 2) and "Gather" in outcomes[1]


def test_options_go_into_the_interface():
    model = parse("""g (float[a, b] x, int64[1] k, optional(float[a, b]) bias) => (float[?, ?] y)
        <int64[1] zero = {0}> { s = Slice(x, zero, k) y = Relu(s) }""")
    options = ["--value", "k=8", "--bind", "b=3", "--assume", "a <= 8", "--input", "bias=a,3"]
    result = onnx.load_from_string(simplify(model.SerializeToString(), options))
    assert (kinds(result.graph), [x.name for x in result.graph.input]) == (f"{GUARD} Relu", ["x", "bias"])
    assert result.graph.input[0].type.tensor_type.shape.dim[1].dim_value == 3
    again = onnx.load_from_string(simplify(result.SerializeToString(), ["--assume", "a >= 2"]))
    assert [(entry.key, entry.value) for entry in again.metadata_props] == [("shaped.assumes", "(a <= 8) and (a >= 2)")]


def test_weights_and_metadata_stay(tmp_path):
    model = program("i = Identity(w) y = MatMul(x, i)")
    model.graph.initializer.extend(onnx.numpy_helper.from_array(counting([4, 9]), name) for name in ("w", "unused"))
    (tmp_path / "w.bin").write_bytes(store_externally(model.graph.initializer[-2], "w.bin"))
    model.doc_string, model.graph.node[-1].doc_string = "of the model", "of the node"
    model.metadata_props.add(key="author", value="nobody")
    source, path = save(model, tmp_path / "in.onnx"), tmp_path / "out.onnx"
    table = shaped("simplify", source, "-o", path).stderr.decode()
    result = onnx.load(path, load_external_data=False)
    assert list(result.graph.initializer) == [model.graph.initializer[-2]]
    assert (result.doc_string, result.graph.node[0].doc_string) == ("of the model", "of the node")
    assert result.metadata_props == model.metadata_props
    assert table.splitlines()[-1].split() == ["all", "5", "1"]
    (tmp_path / "elsewhere").mkdir()
    assert "w.bin" in refusal("simplify", source, "-o", tmp_path / "elsewhere" / "out.onnx")


def test_a_graph_with_errors_is_refused(tmp_path):
    done = shaped("simplify", EXAMPLES / "wrong_heads.json", "-o", tmp_path / "out.json", status=1)
    assert b"[shape-mismatch]" in done.stderr and not list(tmp_path.iterdir())


def test_a_json_graph(tmp_path):
    source, path = EXAMPLES / "split_heads.json", tmp_path / "out.json"
    shaped("simplify", source, "-o", path, "--assume", "seq <= 512")
    result = json.loads(path.read_text())
    assert [op["op"] for op in result["ops"]] == [f"onnx.{kind}" for kind in [*GUARD.split(), "Reshape"]]
    assert result["attrs"] == {"shaped.assumes": "(seq <= 512)"}
    assert analyze(path)["outputs"] == analyze(source)["outputs"]
    assert shaped("simplify", path).stdout == path.read_bytes()


def test_a_size_that_a_float_rounds_is_still_rounded():
    model = parse("""g (float[1, 1, h, w] x) => (int64[1] y) {
        width = Shape<start = 3>(x)
        real = Cast<to = 1>(width)
        y = Cast<to = 7>(real)
    }""").SerializeToString()
    image = np.zeros((1, 1, 0, 2**24 + 1), np.float32)
    assert load(simplify(model)).run(None, {"x": image})[0].tolist() == [2**24]
