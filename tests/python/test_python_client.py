"""clients/python, in process and against the real program and the real daemon."""

import concurrent.futures
import doctest
import http.server
import json
import pickle
import threading

import numpy as np
import onnx
import pytest
import shaped
from onnx_models import floats, parse, save
from onnx_models import run as run_model
from processes import ATTENTION, ROOT, SHAPED, serving

KEYS = ["batch", 2, "past + seq", 12]
JOIN = """g (float[n, 3] a, float[m, 3] b) => (float[?, ?] y) {
    joined = Concat<axis = 0>(a, b)
    y = Relu(joined)
}"""


@pytest.fixture(scope="module")
def daemon():
    with serving() as process:
        yield shaped.Daemon(process.url)


@pytest.fixture(params=["library", "program", "daemon"])
def client(request, daemon):
    return {"library": shaped.Library(), "program": shaped.Program(SHAPED), "daemon": daemon}[request.param]


def test_every_kind_of_model(client, tmp_path):
    model = parse(JOIN)
    path = save(model, tmp_path / "-modèle.ONNX")
    for given in (model, model.SerializeToString(), path, str(path), client.convert(model)):
        assert client.analyze(given).shape("y") == ["m + n", 3]
    text = b"func.func @main(%a: tensor<?x2xf32>) {\n%0 = stablehlo.abs %a : tensor<?x2xf32>\nreturn\n}"
    assert client.analyze(text, format="mlir").shape("%0") == ["a_0", 2]


def test_options(client):
    assert client.analyze(ATTENTION, inputs={"x": ["batch", "a + b", 24]}).shape("keys")[2] == "a + b + past"
    assert client.analyze(ATTENTION, bind={"past": 7, "seq": 3}).shape("keys")[2] == 10
    assert client.analyze(ATTENTION).requires == ["seq <= 512"]
    assert client.analyze(ATTENTION, assume=["seq <= 100"]).requires == []
    assert client.analyze(ATTENTION, assume="seq <= 100").requires == []
    assert len(client.analyze(ATTENTION, outputs_only=True).json["values"]) == 2
    assert len(client.analyze(ATTENTION, select=["keys"]).json["values"]) == 1
    assert client.analyze(ROOT / "examples/elementwise_gate.json", analyses=["elementwise"]).json["groups"]
    assert b"graph_shapes(" in client.reify(ATTENTION, "c")


def test_rules(client):
    model = parse("g (float[n, 3] x) => (float[?, ?] y) { y = my.Twice(x) }")
    rules = {"ops": [{"op": "my.Twice", "inputs": [["a", "b"]], "outputs": [["a", "2*b"]]}]}
    assert client.analyze(model, rules=rules).shape("y") == ["n", 6]


def test_a_graph_with_errors_is_an_answer(client):
    answer = client.analyze(ATTENTION, bind={"seq": 513})
    assert not answer.ok and answer.errors[0]["op"] == "add_positions"


def test_refusals(client, tmp_path):
    with pytest.raises(shaped.ShapedError, match="line 1"):
        client.analyze(b"{", format="json")
    with pytest.raises(shaped.ShapedError, match="nobody"):
        client.analyze(ATTENTION, inputs={"nobody": [1]})
    with pytest.raises(FileNotFoundError):
        client.analyze(tmp_path / "absent.onnx")
    with pytest.raises(TypeError, match="no option binds"):
        client.analyze(ATTENTION, binds={})
    with pytest.raises(ValueError, match="pass `format`"):
        client.analyze("model.bin")


def test_simplify(client, tmp_path):
    model = parse("""g (float[n, 3] x) => (float[n, 3] y) { s = Shape(x)  r = Reshape(x, s)  y = Relu(r) }""")
    for result in (client.simplify(model), client.simplify(save(model, tmp_path / "m.onnx"), tmp_path / "out.onnx")):
        assert [node.op_type for node in result.model.graph.node] == ["Relu"]
        assert result.op_counts["onnx.Reshape"] == (1, 0)
        assert repr(result).startswith("Simplified: 3 ops to 1")
    assert result.content == (tmp_path / "out.onnx").read_bytes()
    with pytest.raises(shaped.ShapedError, match="error"):
        client.simplify(ATTENTION, bind={"seq": 513})


def test_cost_and_sizes(client):
    cost = client.cost(ATTENTION, fit="1M", solve="past", bind={"batch": 1, "seq": 3})
    assert (cost.macs, cost.weight_bytes, cost.layers[0].name) == ("72*past + 3672", 53800, "score")
    fitting, too_large = (shaped.evaluate(cost.peak_bytes, {"past": cost.largest_fit + more}) for more in (0, 1))
    assert fitting <= 2**20 - cost.weight_bytes < too_large
    sizes = client.sizes(ATTENTION, {"seq": (1, 16, 4096)})
    assert sizes.inputs["x"] == ([1, 1, 24], [1, 16, 24], [1, 512, 24])
    assert sizes.accepted["seq"] == "1 to 512"


def test_diff(client, tmp_path):
    model, pinned = parse(JOIN), parse(JOIN.replace("m, 3", "2, 3"))
    lock = tmp_path / "model.lock"
    lock.write_text(json.dumps(client.lock(model)))
    for old in (model, client.lock(model), lock):
        assert client.diff(old, parse(JOIN.replace("m, 3", "k, 3"))).is_compatible
        assert client.diff(old, pinned).verdict == "breaking"
    assert client.diff(ATTENTION, ATTENTION).is_compatible


def test_a_table_shows_names_as_text():
    graph = {"inputs": [{"name": "<b>", "dtype": "f32", "shape": ["n"]}], "ops": [], "outputs": ["<b>"]}
    answer = shaped.analyze(graph)
    assert "input   <b>   f32[n]" in repr(answer)
    assert "&lt;b&gt;" in answer._repr_html_() and "<b>" not in answer._repr_html_()


def test_an_answer_in_process_equals_the_programs_and_outlives_later_calls():
    answer, printed = shaped.analyze(ATTENTION), shaped.Program(SHAPED).analyze(ATTENTION)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        others = list(pool.map(lambda n: shaped.analyze(ATTENTION, bind={"past": n, "seq": 1}), range(50)))
    assert [other.shape("keys")[2] for other in others] == list(range(1, 51))
    assert all(answer.shape(value["name"]) == value["shape"] for value in printed.json["values"])
    assert (answer.ok, answer.requires, answer.errors) == (printed.ok, printed.requires, [])
    assert "json" not in vars(answer), "the whole answer was built"
    assert pickle.loads(pickle.dumps(answer)) == answer == printed


def weighty_model(side):
    model = parse(f"g (float[n, {side}] x) => (float[?, ?] y) {{ h = MatMul(x, w)  y = Add(h, b) }}")
    model.graph.initializer.extend(
        [onnx.numpy_helper.from_array(floats(side, side), "w"), onnx.numpy_helper.from_array(floats(side), "b")]
    )
    model.graph.initializer[0].doc_string = model.graph.doc_string = "kept"
    onnx.helper.set_model_props(model, {"author": "kept"})
    return model


@pytest.mark.parametrize("unknown_field", [b"", b"\xf8\x3f\x01"])
def test_a_model_whose_weights_are_left_behind_comes_back_whole(unknown_field):
    source = weighty_model(512).SerializeToString() + unknown_field
    whole = onnx.load_from_string(shaped.Library().annotate(source))
    assert shaped.infer_shapes(onnx.load_from_string(source)).SerializeToString() == whole.SerializeToString()
    assert whole.graph.value_info[0].type.tensor_type.shape.dim[1].dim_value == 512


def test_a_question_about_a_model_sends_none_of_its_weights():
    class Spy(shaped.Library):
        def _call(self, method, source, parameters):
            sizes.append(len(source.content))
            return super()._call(method, source, parameters)

    def replies(client, model):
        return [client.cost(model), client.sizes(model), client.lock(model), client.diff(model, model)]

    sizes, model = [], weighty_model(512)
    assert replies(Spy(), model) == replies(shaped.Library(), model.SerializeToString())
    assert max(sizes) < model.ByteSize() / 100
    assert len(shaped.Library().annotate(model)) > model.ByteSize()


def test_infer_shapes_path_spares_the_weights(tmp_path):
    path = tmp_path / "m.onnx"
    onnx.save(weighty_model(128), path, save_as_external_data=True, location="m.data")
    with pytest.raises(shaped.ShapedError, match="external data"):
        shaped.infer_shapes_path(path, tmp_path / "m.data")
    shaped.infer_shapes_path(path)
    assert onnx.load(path).graph.value_info[0].name == "h"


def test_a_large_file_gives_the_same_answer(tmp_path):
    model = weighty_model(1500)
    assert shaped.analyze(save(model, tmp_path / "m.onnx")) == shaped.analyze(model)


def test_sizes_and_unmet_conditions(daemon):
    answer = daemon.analyze(ATTENTION)
    assert answer.sizes("keys", {"past": 7, "seq": np.int32(3)}) == [None, 2, 10, 12]
    assert answer.unmet({"batch": 1, "seq": 512}) == []
    assert answer.unmet({"batch": 0, "seq": 513}) == ["batch >= 1", "seq <= 512"]
    with pytest.raises(KeyError, match="no value"):
        answer.shape("nobody")


def test_a_name_that_two_values_have_is_not_guessed():
    values = [{"name": "%0", "line": 2, "shape": [1]}, {"name": "%0", "line": 7, "shape": [2]}]
    answer = shaped.Answer({"values": values})
    assert answer.value("%0", line=7)["shape"] == [2]
    with pytest.raises(KeyError, match="2 values"):
        answer.shape("%0")


@pytest.mark.parametrize(
    "dim, size",
    [
        (None, None),
        ("(n - 8)//2", -2),
        ("bcast(1, n) + max(n, 9, 2) % 4", 6),
        ("1 if n > 4 and not n == 6 else other", 1),
        ("other + 1", None),
        ("µ*n", 10),
    ],
)
def test_evaluate(dim, size):
    assert shaped.evaluate(dim, {"n": 5, "µ": 2}) == size


@pytest.mark.parametrize("text", ["n.real", "abs(n)", "n**2", "'n'", "n +"])
def test_evaluate_takes_only_dimensions(text):
    with pytest.raises(ValueError):
        shaped.evaluate(text, {"n": 5})


def test_infer_shapes_stands_in_for_that_of_onnx():
    model = parse(JOIN)
    inferred = shaped.infer_shapes(model, data_prop=True, strict_mode=True)
    assert inferred.graph.value_info[0].type.tensor_type.shape.dim[0].dim_param == "m + n"
    assert not model.graph.value_info
    onnx.checker.check_model(inferred)
    assert run_model(inferred.SerializeToString(), {"a": floats(2, 3), "b": floats(5, 3)})[0].shape == (7, 3)

    broken = parse(JOIN.replace("m, 3", "m, 4"))
    assert len(shaped.infer_shapes(broken).graph.node) == 2
    with pytest.raises(onnx.shape_inference.InferenceError, match="axis 1"):
        shaped.infer_shapes(broken, strict_mode=True)


def test_the_environment_picks_a_daemon_with_its_token(monkeypatch, tmp_path):
    monkeypatch.setenv("SHAPED_TOKEN", "right")
    with serving("--max-body=1M", listen=f"unix:{tmp_path}/s") as process:
        monkeypatch.setenv("SHAPED_URL", process.url)
        assert shaped.analyze(ATTENTION).shape("keys") == KEYS
        with pytest.raises(shaped.ShapedError, match="token is wrong"):
            shaped.Daemon(process.url, token="wrong").analyze(ATTENTION)
        with pytest.raises(shaped.ShapedError) as refusal:
            shaped.analyze(bytes(20 << 20))
        assert (refusal.value.status, refusal.value.code) == (413, "body-too-large")
    with pytest.raises(shaped.ShapedError, match="no answer from unix:"):
        shaped.analyze(ATTENTION)


def test_a_busy_daemon_is_asked_again():
    statuses = [503, 503, 200, 503, 503]

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(statuses.pop(0))
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        assert shaped.Daemon(url).annotate(ATTENTION) == ATTENTION.read_bytes()
        with pytest.raises(shaped.ShapedError, match="503"):
            shaped.Daemon(url, retries=1).annotate(ATTENTION)
        server.shutdown()
    assert not statuses


def test_an_evicted_document_is_opened_again(daemon):
    with daemon.open(parse(JOIN), bind={"m": 4}) as document:
        assert "Concat" in json.dumps(document.explain("y", axis=0))
        daemon.request("DELETE", f"/v1/documents/{document.id}", [])
        assert document.answer().shape("y") == ["n + 4", 3]
        assert document.query("y", bind={"n": 1})["value"]["shape"] == [5, 3]
        with pytest.raises(shaped.ShapedError, match="nobody"):
            document.query("nobody")
    assert document.id.encode() not in daemon.request("GET", "/v1/documents", [])


def test_the_session_in_the_docs(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile("docs/python.md", module_relative=False)
    assert attempted and not failed
