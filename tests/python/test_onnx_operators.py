"""Compares single operators with ONNX Runtime, as they are meant to be used and slightly changed.

Where a run completes, shaped must give its shapes and require nothing false. Where a run fails,
shaped must not have called the operator safe.
"""

import faulthandler
import json
import multiprocessing
import os
import re
import signal
import subprocess
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
import pytest
from onnx import helper, numpy_helper
from operator_cases import CASES
from operator_variants import variants

SHAPED = os.environ.get("SHAPED", "build/shaped")
DTYPES = {
    "f16": np.float16, "f32": np.float32, "f64": np.float64, "i1": np.bool_, "i8": np.int8,
    "i16": np.int16, "i32": np.int32, "i64": np.int64, "ui8": np.uint8, "ui16": np.uint16,
    "ui32": np.uint32, "string": np.object_,
}  # fmt: skip
CPU_SECONDS_FOR_A_RUN = 0.3
NOT_LOADED = "not loaded: "
SYMBOLS = "bchknpsw"
SIZES = [
    dict(zip(SYMBOLS, sizes)) for sizes in [(2, 3, 5, 7, 6, 9, 4, 8), (3, 8, 4, 2, 5, 1, 7, 3)]
]
ORT_FAILURES = tuple(
    kind
    for kind in vars(onnxruntime.capi.onnxruntime_pybind11_state).values()
    if isinstance(kind, type) and issubclass(kind, Exception)
)


class Operand(NamedTuple):
    dtype: str
    dims: list[Any]
    is_told: bool
    contents: Any

    def at(self, sizes):
        dims = [evaluate(dim, sizes) for dim in self.dims]
        return self._replace(dims=dims, contents=evaluate(self.contents, sizes))

    def array(self):
        return np.resize(np.array(self.contents, DTYPES[self.dtype]), self.dims or [1]).reshape(
            self.dims
        )

    def onnx_type(self):
        return helper.np_dtype_to_tensor_dtype(np.dtype(DTYPES[self.dtype]))


def evaluate(expression, sizes):
    if not isinstance(expression, str):
        return expression
    return eval(expression, {"bcast": lambda a, b: b if a == 1 else a}, dict(sizes))


def parse_operand(text):
    if text == "_":
        return None
    dtype, dims, sign, contents = re.fullmatch(r"(\w*)\[(.*?)\]([=~]?)(.*)", text).groups()
    default = "'a b'" if dtype == "string" else "0" if "i" in dtype else "0.5"
    sizes = [int(dim) if dim.isdigit() else dim for dim in dims.split(",") if dim]
    return Operand(dtype or "f32", sizes, sign == "=", contents or default)


def parsed(case):
    return case._replace(operands=[parse_operand(text) for text in case.operands])


def bound(case, sizes):
    return case._replace(operands=[operand and operand.at(sizes) for operand in parsed(case).operands])


def edge_sizes(case):
    """Each symbol at 0 and at 1."""
    used = [name for name in SYMBOLS if re.search(rf"\b{name}\b", " ".join(case.operands))]
    return [{**SIZES[0], name: size} for name in used for size in (0, 1)]


def names(prefix, present):
    return [f"{prefix}{i}" if item and item != "_" else "" for i, item in enumerate(present)]


def make_model(case, nodes, inputs, constants=()):
    outputs = [helper.make_empty_tensor_value_info(name) for name in nodes[0].output if name]
    graph = helper.make_graph(nodes, "case", inputs, outputs, constants)
    opsets = [helper.make_opsetid(*pair) for pair in {"": 21, case.domain: case.opset}.items()]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


def make_node(case, name):
    inputs, outputs = names(f"{name}x", case.operands), names(f"{name}y", case.outputs)
    return helper.make_node(case.op, inputs, outputs, name, domain=case.domain, **case.attrs)


def run(case):
    node = make_node(case, "")
    given = {name: operand for name, operand in zip(node.input, case.operands) if operand}
    inputs = [
        helper.make_tensor_value_info(name, x.onnx_type(), x.dims) for name, x in given.items()
    ]
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = None
    try:
        session = onnxruntime.InferenceSession(make_model(case, [node], inputs), options)
        results = session.run(None, {name: x.array() for name, x in given.items()})
    except (*ORT_FAILURES, RuntimeError) as failure:
        return str(failure) if session else NOT_LOADED + str(failure)
    if any(result is None for result in results):
        return "a result was not made"
    return [(result.dtype, list(result.shape)) for result in results]


def run_in_child(trials, run, pipe):
    faulthandler.disable()
    for trial in trials:
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_FOR_A_RUN)
        signal.alarm(60)  # a child that deadlocks uses no CPU
        pipe.send(run(trial))


def run_all(trials, run=run):
    """For each trial, its results' types or why it failed. A kernel may crash on bad operands."""
    outcomes = []
    while len(outcomes) < len(trials):
        receiver, sender = multiprocessing.Pipe(duplex=False)
        arguments = (trials[len(outcomes) :], run, sender)
        child = multiprocessing.get_context("fork").Process(target=run_in_child, args=arguments)
        child.start()
        sender.close()
        try:
            while len(outcomes) < len(trials):
                outcomes.append(receiver.recv())
        except EOFError:
            outcomes.append("crashed or hung")
        child.kill()
        child.join()
    return outcomes


def analyze(trials, folder):
    """One graph with the operator once for each trial, named n0, n1, ..."""
    nodes, inputs, constants, options = [], [], [], []
    for index, trial in enumerate(trials):
        nodes.append(make_node(trial, f"n{index}"))
        for name, operand in zip(nodes[-1].input, trial.operands):
            if not operand:
                continue
            is_formula = re.search("[a-z]", str(operand.contents))
            if operand.is_told and not is_formula:
                constants.append(numpy_helper.from_array(operand.at({}).array(), name))
                continue
            inputs.append(helper.make_tensor_value_info(name, operand.onnx_type(), operand.dims))
            # A formula in a file is only a name, so it has to be vouched for.
            if any(isinstance(dim, str) and not dim.isidentifier() for dim in operand.dims):
                options += ["--input", f"{name}={','.join(map(str, operand.dims))}"]
            options += ["--value", f"{name}={operand.contents}"] if operand.is_told else []
    path = folder / "case.onnx"
    path.write_bytes(make_model(trials[0], nodes, inputs, constants))
    done = subprocess.run(
        [SHAPED, "analyze", path, "--json", *options], capture_output=True, check=False
    )
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def faults(case, answer, name, outcome, sizes, must_be_exact):
    """Where the answer for the operator `name` disagrees with a run at these sizes."""
    if isinstance(outcome, str):
        verdict = next(op["speculation"] for op in answer["ops"] if op["name"] == name)
        if evaluate(verdict.get("when", verdict["verdict"] == "always"), sizes):
            yield f"called safe, but {outcome[-200:]}"
        return
    for note in answer["diagnostics"]:
        if note.get("op") == name and note["code"] not in ("unchecked-mismatch", "runtime-differs"):
            yield note["message"]
    for entry in answer["requires"]:
        if entry["op"] == name and not evaluate(entry["condition"], sizes):
            yield f"requires {entry['condition']}"
    values = {value["name"]: value for value in answer["values"]}
    data = {symbol["name"] for symbol in answer["symbols"] if symbol["origin"] == "data"}
    for result, (dtype, shape) in zip(filter(None, names(f"{name}y", case.outputs)), outcome):
        value = values[result]
        stated = [None] * len(shape) if value["shape"] is None else value["shape"]
        dims = [None if dim in data else evaluate(dim, sizes) for dim in stated]
        if not must_be_exact and len(dims) == len(shape):
            dims = [true if dim is None else dim for dim, true in zip(dims, shape)]
        if dims != shape or dtype != DTYPES.get(value["dtype"], np.void):
            yield f"said {value['dtype']}{stated}, is {dtype}{shape}"


each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.op)


@each_case
def test_formulas_hold_at_every_size(case, tmp_path):
    settings = SIZES + edge_sizes(case)
    outcomes = run_all([bound(case, sizes) for sizes in settings])
    assert [outcome for outcome in outcomes[: len(SIZES)] if isinstance(outcome, str)] == []
    answer = analyze([parsed(case)], tmp_path)
    found = [
        f"{fault} at {sizes}"
        for sizes, outcome in zip(settings, outcomes)
        for fault in faults(case, answer, "n0", outcome, sizes, case.is_exact)
    ]
    assert not found, "\n".join(found)


def describe(trial):
    operands = [x and (x.contents if x.is_told else x.dims) for x in trial.operands]
    attrs = {name: value for name, value in trial.attrs.items() if isinstance(value, int | float | str | list)}
    return f"{operands} {attrs} -> {trial.outputs}"


def is_excused(case, trial, outcome, is_invalid):
    """Whether a trial with other types, attributes, contents or optional parts proves nothing.

    A model that does not load fails wherever the operator stands, so no verdict bears on it. And what
    breaks the specification may be called invalid, although ONNX Runtime does not check for it.
    """
    is_reshaped = [x and x.dims for x in case.operands] != [x and x.dims for x in trial.operands]
    if is_reshaped and trial.operands.count(None) == case.operands.count(None):
        return False
    return outcome.startswith(NOT_LOADED) if isinstance(outcome, str) else is_invalid


@each_case
def test_variants_are_judged_as_they_run(case, tmp_path):
    case = bound(case, SIZES[0])
    trials = variants(case)
    answer = analyze(trials, tmp_path)
    invalid = {
        note["op"]
        for note in answer["diagnostics"]
        if note["code"] in ("invalid-op", "type-mismatch")
        or re.search("negative size|must be positive", note["message"])
    }
    found = [
        f"{fault} on {describe(trial)}"
        for index, (trial, outcome) in enumerate(zip(trials, run_all(trials)))
        if not is_excused(case, trial, outcome, f"n{index}" in invalid)
        for fault in faults(trial, answer, f"n{index}", outcome, {}, must_be_exact=False)
    ]
    assert not found, "\n".join(found)
