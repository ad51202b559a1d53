"""Cost against counts from ONNX Runtime's own arrays, and budgets through each interface."""

import json
import urllib.request

import onnx
import pytest
from counted_cost import live_bytes, macs_by_op
from onnx_models import analyze, parse, refusal, save, shaped, store_externally
from processes import ATTENTION, serving
from random_graphs import RandomGraph
from test_differential import Refused, evaluate, load, run
from test_schemas import validate

NETWORK = """net (float[batch, 3, height, 32] x) => (float[?, ?, ?, ?] y) {
    k = Constant <value_ints = [8, 3, 2, 2]> ()  w = ConstantOfShape(k)
    c = Conv <strides = [2, 2]> (x, w)  t = ConvTranspose <strides = [2, 2]> (c, w)  y = Add(t, x)
}"""


def cost(path, *options, status=0):
    answer = json.loads(shaped("cost", path, "--json", *options, status=status).stdout)
    validate(answer, "cost.schema.json")
    return answer


def test_random_graphs_cost_what_their_runs_do(tmp_path):
    compared = 0
    for seed in range(150):
        graph = RandomGraph(seed)
        if not graph.nodes or any(node.op_type in ("If", "Loop") for node in graph.nodes):
            continue
        model = graph.model(graph.nodes)
        try:
            arrays = run(load(model.SerializeToString()), graph, graph.witness)
        except Refused:
            continue
        del model.graph.output[:-1]
        answer = analyze(save(model, tmp_path / "m.onnx"), "--with", "cost,liveness")
        validate(answer, "answer.schema.json")
        stated, live = answer["cost"], live_bytes(model.graph, arrays)
        if stated["peak_bytes"] is None:
            continue
        peak = evaluate(stated["peak_bytes"], graph.witness)
        assert peak >= max(live), seed
        if stated["is_upper_bound"]:
            continue
        assert peak <= 1.05 * max(live), seed
        assert max(evaluate(each["bytes"], graph.witness) for each in stated["peaks"]) == max(live), seed
        assert [evaluate(op["live_bytes"], graph.witness) for op in answer["ops"]] == live, seed
        assert evaluate(stated["macs"], graph.witness) == sum(macs_by_op(model.graph, arrays).values()), seed
        compared += 1
    assert compared > 60


def test_the_peak_of_an_empty_batch_is_within_5_percent(tmp_path):
    """Each stage keeps a longer list of sizes beside a smaller tensor, so none dominates another at a batch of 0."""
    stages = "".join(
        f"x{i + 1} = MaxPool<kernel_shape = [1], strides = [2]>(x{i})\n s{i + 1} = Concat<axis = 0>(s{i}, s0)\n"
        for i in range(6)
    )
    text = f"g (float[b, 4096, n] x0) => (float[?, ?, ?] x6) {{ s0 = Shape(x0)\n {stages} }}"
    stated = analyze(save(parse(text), tmp_path / "m.onnx"), "--with", "cost")["cost"]
    for sizes in ({"b": b, "n": n} for b in (0, 1, 5) for n in (0, 1, 2, 7, 500)):
        exact = max(evaluate(each["bytes"], sizes) for each in stated["peaks"])
        assert exact <= evaluate(stated["peak_bytes"], sizes) <= 1.05 * exact, sizes


def test_weights_count_as_they_are_held_in_memory(tmp_path):
    model = parse("net (float[n] x) => (float[n] y) { y = Relu(x) }")
    outside = onnx.helper.make_tensor("outside", onnx.TensorProto.FLOAT, [50, 100], [0] * 5000)
    store_externally(outside, "absent.bin")
    model.graph.initializer.extend(
        [outside, onnx.TensorProto(name="nibbles", dims=[7], data_type=onnx.TensorProto.INT4)]
    )
    values = onnx.helper.make_tensor("sparse", onnx.TensorProto.FLOAT, [1], [1])
    indices = onnx.helper.make_tensor("", onnx.TensorProto.INT64, [1], [3])
    model.graph.sparse_initializer.append(onnx.helper.make_sparse_tensor(values, indices, [10, 10]))
    assert cost(save(model, tmp_path / "m.onnx"))["cost"]["weight_bytes"] == 20000 + 4 + 400


@pytest.mark.parametrize("budget", [3000, 100000, 100001, 2**30])
def test_fit_is_the_largest_accepted_size(tmp_path, budget):
    path = save(parse(NETWORK), tmp_path / "m.onnx")
    fit = cost(path, "--bind", "batch=1", "--fit", budget, "--solve", "height")["fit"]
    at, beyond = (cost(path, "--bind", f"batch=1,height={fit['size'] + more}")["cost"] for more in (0, 2))
    assert fit["size"] % 2 == 0
    assert fit["bytes"] == at["weight_bytes"] + at["peak_bytes"] <= budget < at["weight_bytes"] + beyond["peak_bytes"]


def test_a_budget_covers_sizes_that_f32_rounds(tmp_path):
    text = "g (float[n] x) => (float[?] y) <float[1] k = {2}> { y = Resize(x, , k) }"
    path = save(parse(text), tmp_path / "m.onnx")
    fit = cost(path, "--fit", "1G", "--solve", "n")["fit"]
    assert (fit["size"], fit["exact_where"]) == ((2**30 - 4) // 12, "n <= 16777216")
    assert b"peak-over-limit" in shaped("check", path, "--max-peak", "1G", status=1).stdout


def test_fit_says_what_it_lacks(tmp_path):
    path = save(parse(NETWORK), tmp_path / "m.onnx")
    assert not cost(path, "--bind", "height=64", "--fit", "1K", "--solve", "batch", status=1)["fit"]["fits"]
    assert "--bind height=N" in refusal("cost", path, "--fit", "1G", "--solve", "batch")
    assert "go together" in refusal("cost", path, "--fit", "1G")
    assert "such as 8G" in refusal("cost", path, "--fit", "8GB", "--solve", "batch")


def test_a_budget_is_proved_or_broken(tmp_path):
    path = save(parse(NETWORK), tmp_path / "m.onnx")
    served = ["--assume", "batch*height <= 1000", "--assume", "height % 2 == 0", "--assume", "height >= 2"]
    most = cost(path, "--bind", "batch=1,height=1000")["cost"]["peak_bytes"]
    shaped("check", path, *served, "--max-peak", most)
    broken = shaped("check", path, *served, "--max-peak", most - 1, status=1).stdout.decode()
    assert f"has {most} bytes live at batch = " in broken
    unknown = save(parse("net (float[n] x) => (float[?] y) { z = my.Op(x)  y = Relu(z) }"), tmp_path / "u.onnx")
    assert b"[peak-not-proved]" in shaped("check", unknown, "--bind", "n=1", "--max-peak", "1G", status=1).stdout


def test_the_daemon_gives_the_same_cost():
    with serving() as daemon:
        request = urllib.request.Request(f"{daemon.url.rstrip('/')}/v1/cost", ATTENTION.read_bytes())
        request.add_header("Content-Type", "application/json")
        with urllib.request.urlopen(request) as response:
            assert json.load(response) == cost(ATTENTION)
