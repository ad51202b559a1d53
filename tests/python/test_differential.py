"""Compares shaped with ONNX Runtime on random graphs, each run at several sizes.

In a run that completes, every stated size is the true one, every requirement holds, and the reified
program agrees. In a run that fails, the op that failed was not called safe. The simplified graph gives
the same results, and refuses the same non-empty sizes.

For a longer run: python3 test_differential.py COUNT [--first SEED] [--save FILE] [--only-simplify]
"""

import argparse
import collections
import functools
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from random_graphs import I64, SYMBOLS, RandomGraph
from simplified import Pair, Refused, attempt, counting, load

SHAPED = os.environ.get("SHAPED", "build/shaped")
FUNCTIONS = {"__builtins__": {}, "min": min, "max": max, "bcast": lambda a, b: b if a == 1 else a}
CPU_SECONDS_FOR_A_GRAPH = 1
NO_FORMULA = -1
# The second is ONNX Runtime planning memory by the specification's shape, where its kernel gives another.
NO_FAULT_OF_THE_OP = "Failed to allocate memory|attempting to re-use buffer"


def run(session, graph, binding):
    """The session's inputs and outputs by name."""
    feeds = {
        x.name: np.ones([binding.get(dim, dim) for dim in graph.inputs[x.name]], np.float32)
        for x in session.get_inputs()
    }
    try:
        results = session.run(None, feeds)
    except Exception as error:
        raise Refused(str(error)) from error
    return feeds | {y.name: result for y, result in zip(session.get_outputs(), results)}


@functools.lru_cache(maxsize=4096)
def compiled(expression):
    return compile(expression, "<size>", "eval")


def evaluate(expression, sizes):
    """None if it is unknown, or names a size that only the run decided."""
    if not isinstance(expression, str):
        return expression
    try:
        return eval(compiled(expression), FUNCTIONS, sizes)
    except NameError:
        return None


def is_left_to_data(dim):
    return dim is None or not set(compiled(str(dim)).co_names) <= {*SYMBOLS, *FUNCTIONS}


def joins_unequal_empties(node, shapes, _results):
    axis = node.attribute[0].i % len(shapes[0])
    return len({shape[:axis] + shape[axis + 1 :] for shape in shapes}) > 1


def multiplies_by_an_empty_batch(_node, shapes, _results):
    """It then takes the right operand for one matrix."""
    return len(shapes[1]) > 2 and 0 in shapes[1]


def reduces_an_empty_tensor(_node, shapes, _results):
    return 0 in shapes[0]


def scans_no_trips(_node, _shapes, results):
    return results[-1][0] == 0


def pools_an_empty_axis(_node, shapes, _results):
    return 0 in shapes[0][2:]


# Where ONNX Runtime breaks the specification on empty tensors. Such a run proves nothing.
DEPARTURES = {
    "Concat": joins_unequal_empties,
    "MatMul": multiplies_by_an_empty_batch,
    "Loop": scans_no_trips,
    **dict.fromkeys(["ReduceSum", "ReduceMax", "ArgMax"], reduces_an_empty_tensor),
    **dict.fromkeys(["MaxPool", "AveragePool"], pools_an_empty_axis),
}


def departs(node, values):
    shapes = [values[name].shape for name in node.input if name in values]
    results = [values[name].shape for name in node.output if name in values]
    return bool(shapes and results) and DEPARTURES[node.op_type](node, shapes, results)


class Comparison:
    """One graph's answer against its runs. The checks yield faults."""

    def __init__(self, seed, folder, tally):
        self.graph, self.folder, self.tally = RandomGraph(seed), folder, tally
        self.model = self.graph.model(self.graph.nodes)
        self.bytes = self.model.SerializeToString()
        (folder / "graph.onnx").write_bytes(self.bytes)
        self.doubtful_nodes = [node for node in self.graph.nodes if node.op_type in DEPARTURES]
        self.program = None
        done = self.shaped("analyze", "--json")
        self.answer = json.loads(done.stdout) if done.returncode in (0, 1) else None

    def shaped(self, command, *options):
        arguments = [SHAPED, command, self.folder / "graph.onnx", *options]
        return subprocess.run(arguments, capture_output=True, check=False)

    def faults(self):
        if self.answer is None:
            yield "shaped gave no answer"
            return
        try:
            session = load(self.bytes)
        except Refused:
            return
        self.tally["graphs loaded"] += 1
        if self.answer["ok"]:
            self.shaped("reify", "--emit", "onnx", "-o", self.folder / "shapes.onnx")
            self.program = load((self.folder / "shapes.onnx").read_bytes())
            (self.folder / "shapes.onnx").unlink()
        for binding in self.graph.bindings():
            try:
                faults = self.check_completed(run(session, self.graph, binding), binding)
            except Refused as error:
                faults = self.check_failed(str(error), binding)
            yield from (f"{fault} at {binding}" for fault in faults)

    def sizes_in(self, values, binding):
        """The binding and each data symbol that stands alone; None if the run proves nothing."""
        if any(departs(node, values) for node in self.doubtful_nodes):
            return None
        sizes = dict(binding)
        for value in self.answer["values"]:
            if value["name"] in values:
                for dim, size in zip(value["shape"] or [], values[value["name"]].shape):
                    if isinstance(dim, str) and dim.isidentifier():
                        sizes.setdefault(dim, size)
        return sizes if all(self.assumptions_at(sizes)) else None

    def assumptions_at(self, sizes):
        return (evaluate(entry["condition"], sizes) for entry in self.answer["assumes"])

    def check_completed(self, values, binding):
        sizes = self.sizes_in(values, binding)
        if sizes is None:
            return
        self.tally["runs completed"] += 1
        for diagnostic in self.answer["diagnostics"]:
            if diagnostic["severity"] == "error":
                yield f"runs in spite of the error: {diagnostic['message']}"
        for entry in self.answer["requires"]:
            if evaluate(entry["condition"], sizes) is False:
                yield f"runs, though {entry['op']} requires {entry['condition']}"
        for symbol in self.answer["symbols"]:
            bounds = [evaluate(symbol.get(key), sizes) for key in ("min", "name", "max")]
            bounds = [bound for bound in bounds if bound is not None]
            if symbol["name"] in sizes and bounds != sorted(bounds):
                yield f"{symbol} is {sizes[symbol['name']]}"
        for value in self.answer["values"]:
            if value["name"] in values:
                yield from self.check_shape(value, values[value["name"]].shape, sizes)
        if self.program:
            yield from self.check_program(values, binding)

    def check_program(self, values, binding):
        stated = {value["name"]: value["shape"] for value in self.answer["values"]}
        computed = run(self.program, self.graph, binding)
        for output in self.model.graph.output:
            if stated[output.name] is None:
                continue
            sizes = computed[f"{output.name}_shape"].tolist()
            true = values[output.name].shape
            allowed = [
                (size, NO_FORMULA) if is_left_to_data(dim) else (size,) for size, dim in zip(true, stated[output.name])
            ]
            if len(sizes) != len(true) or any(a not in b for a, b in zip(sizes, allowed)):
                yield f"{output.name} is {list(true)}, but the reified program gives {sizes}"

    def check_shape(self, value, true, sizes):
        self.tally["shapes"] += 1
        if value["shape"] is None:
            return
        said = [evaluate(dim, sizes) for dim in value["shape"]]
        self.tally["shapes with a formula"] += not any(map(is_left_to_data, value["shape"]))
        if len(said) != len(true) or any(a not in (None, b) for a, b in zip(said, true)):
            yield f"{value['name']} is {list(true)}, not {value['shape']}"

    def check_failed(self, message, binding):
        failed = re.search(r"Name:'(\w+)'", message)
        verdict = failed and next(op["speculation"] for op in self.answer["ops"] if op["name"] == failed[1])
        self.tally["runs failed"] += 1
        if not verdict or verdict["verdict"] == "never" or False in self.assumptions_at(binding):
            return
        if evaluate(verdict.get("when", True), binding) is False or re.search(NO_FAULT_OF_THE_OP, message):
            return
        try:
            values = run(load(self.model_before(failed[1])), self.graph, binding)
        except Refused:
            return
        sizes = self.sizes_in(values, binding)
        if sizes is not None and evaluate(verdict.get("when", True), sizes):
            yield f"{failed[1]} is {verdict}, but fails: {message[-120:]}"

    def model_before(self, name):
        names = [node.name for node in self.graph.nodes]
        first = onnx.helper.make_node("Identity", [next(iter(self.graph.inputs))], ["first"])
        return self.graph.model([first, *self.graph.nodes[: names.index(name)]]).SerializeToString()


def avoid_reflection(nodes):
    """ONNX Runtime reads stray memory where it reflects more than an axis has."""
    for attribute in (attribute for node in nodes for attribute in node.attribute):
        if attribute.s == b"reflect":
            attribute.s = b"edge"
        avoid_reflection(attribute.g.node)


def with_few_outputs(graph):
    """Little can be simplified while every value is an output. Some ops are left dead."""
    avoid_reflection(graph.nodes)
    model = graph.model(graph.nodes)
    kept = [y for y in model.graph.output[:-1] if graph.chance(0.1)] + model.graph.output[-1:]
    return onnx.helper.make_model(
        onnx.helper.make_graph(graph.nodes, "few", model.graph.input, kept, graph.constants),
        opset_imports=model.opset_import,
        ir_version=model.ir_version,
    )


def meets_a_departure(graph, binding):
    doubtful = [node for node in graph.nodes if node.op_type in DEPARTURES]
    for node in doubtful:
        try:
            session = load(graph.model(graph.nodes[: graph.nodes.index(node) + 1]).SerializeToString())
            if departs(node, run(session, graph, binding)):
                return True
        except Refused:
            return False
    return False


def varied_feeds(graph, binding):
    """Indices are 0, since a dead op that only its indices make fail may be dropped."""
    indices = {node.input[0] for node in graph.nodes if node.op_type == "Cast" and node.attribute[0].i == I64}
    shapes = {x: [binding.get(dim, dim) for dim in dims] for x, dims in graph.inputs.items()}
    return {x: np.zeros(shape, np.float32) if x in indices else counting(shape) for x, shape in shapes.items()}


def assumption_for(seed, graph, symbols):
    """A condition that holds at the sizes that the graph was built for."""
    a, b = symbols[seed // 10 % len(symbols)], symbols[0]
    size, total = graph.witness[a], graph.witness[a] + graph.witness[b]
    forms = [f"{a} <= {size}", f"{a} >= {size}", f"{a} % 2 == {size % 2}", f"{a} + {b} == {total}", f"{a} >= 1"]
    return forms[seed // 100 % len(forms)]


def simplification_faults(seed, tally):
    """One graph in five is specialised to some of the sizes that it was built for, and one in ten by an assumption."""
    graph = RandomGraph(seed)
    if not graph.nodes:
        return
    model = with_few_outputs(graph)
    symbols = sorted({dim for dims in graph.inputs.values() for dim in dims if dim in SYMBOLS})
    fixed = {symbol: graph.witness[symbol] for symbol in symbols if seed % 5 == 0 and graph.chance(0.8)}
    assumed = assumption_for(seed, graph, symbols) if seed % 10 == 9 and symbols else None
    options = [f"--assume={assumed}"] if assumed else [f"--bind={symbol}={size}" for symbol, size in fixed.items()]
    try:
        pair = Pair(model.SerializeToString(), options)
    except Refused:
        return
    tally["graphs simplified"] += pair.result is not None
    for binding in (binding | fixed for binding in graph.bindings()):
        if assumed and pair.after and not evaluate(assumed, binding):
            if not isinstance(attempt(pair.after, varied_feeds(graph, binding)), str):
                yield f"the simplified model runs outside {assumed} at {binding}"
            continue
        fault = pair.fault_at(varied_feeds(graph, binding))
        is_chance = fault and re.search(f"the original says .*({NO_FAULT_OF_THE_OP})", fault)
        if fault and not is_chance and not meets_a_departure(graph, binding):
            yield f"{fault} at {binding}"


def compare_in_child(seeds, folder, pipe, only_simplify):
    onnxruntime.set_default_logger_severity(4)
    for seed in seeds:
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_FOR_A_GRAPH)
        tally = collections.Counter(graphs=1)
        fault = None if only_simplify else next(Comparison(seed, folder, tally).faults(), None)
        fault = fault or next(simplification_faults(seed, tally), None)
        pipe.send((tally, fault))


def compare(seeds, tally, only_simplify=False):
    """Yields each graph's first fault. Graphs run in a child, as some crash or hang the runtime."""
    context = multiprocessing.get_context("fork")
    with tempfile.TemporaryDirectory() as folder:
        while seeds:
            ours, theirs = context.Pipe(duplex=False)
            child = context.Process(target=compare_in_child, args=(seeds, Path(folder), theirs, only_simplify))
            child.start()
            theirs.close()
            for seed in seeds:
                seeds = seeds[1:]
                try:
                    counts, fault = ours.recv()
                except EOFError:
                    child.join()
                    counts = {"graphs that crashed ONNX Runtime": 1}
                    fault = "the comparison raised an exception" if child.exitcode > 0 else None
                tally.update(counts)
                if fault:
                    yield f"seed {seed}: {fault}"
                if "graphs" not in counts:
                    break
            child.join()


def test_random_graphs_agree_with_onnx_runtime():
    """As a script, since forking a process in which JAX has started threads may deadlock."""
    done = subprocess.run([sys.executable, __file__, "1000"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]
    tally = {what: int(count) for count, what in (part.split(" ", 1) for part in done.stdout.strip().split(", "))}
    assert tally["runs completed"] > 2000 and tally["runs failed"] > 1000
    assert tally["graphs simplified"] > 700
    assert tally["shapes with a formula"] > 0.95 * tally["shapes"]


# The last has a PRelu that broadcasts its input. In the others, proofs depend on the order in which
# expressions are made, which the formulas that a simplified model declares must not affect.
@pytest.mark.parametrize("seed", [10593, 17496, 26104, 48286, 48804, 47857])
def test_simplifying_a_rare_graph(seed):
    assert not list(simplification_faults(seed, collections.Counter()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the first graph here")
    parser.add_argument("--only-simplify", action="store_true", help="skip the checks of the analysis")
    options = parser.parse_args()
    if options.save:
        graph = RandomGraph(options.first)
        onnx.save(graph.model(graph.nodes), options.save)
    tally = collections.Counter(faults=0)
    for fault in compare(range(options.first, options.first + options.count), tally, options.only_simplify):
        print(fault, flush=True)
        tally["faults"] += 1
    print(", ".join(f"{count} {what}" for what, count in tally.items()))
    return int(tally["faults"] > 0)


if __name__ == "__main__":
    sys.exit(main())
