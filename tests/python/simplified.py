"""Holds a simplified ONNX model to its promise, by running it beside the original."""

import os
import subprocess
from collections.abc import Sequence

import numpy as np
import onnx
import onnxruntime

SHAPED = os.environ.get("SHAPED", "build/shaped")
Feeds = dict[str, np.ndarray]


class Refused(Exception):
    """ONNX Runtime would not load or run a model. Its own exceptions share no base class."""


def load(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    except Exception as error:
        raise Refused(str(error)) from error


def simplify(model: bytes, options: Sequence[str] = ()) -> bytes | None:
    """None if the graph has errors."""
    command = [SHAPED, "simplify", "-", "--from", "onnx", *options]
    done = subprocess.run(command, input=model, capture_output=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout if done.returncode == 0 else None


def without_shapes(model: bytes) -> bytes:
    """Its ops and constants."""

    def clear(graph: onnx.GraphProto) -> None:
        graph.ClearField("value_info")
        for value in [*graph.input, *graph.output]:
            value.ClearField("type")
        for attribute in (attribute for node in graph.node for attribute in node.attribute):
            if attribute.HasField("g"):
                clear(attribute.g)

    parsed = onnx.ModelProto.FromString(model)
    clear(parsed.graph)
    return parsed.SerializeToString()


def counting(shape: Sequence[int]) -> np.ndarray:
    """Elements that differ, so that moving the wrong ones shows."""
    return (np.arange(np.prod(shape), dtype=np.float32) % 251 / 4 + 1).reshape(shape)


def attempt(session: onnxruntime.InferenceSession, feeds: Feeds) -> list[np.ndarray] | str:
    """The results, or why there are none."""
    try:
        return list(session.run(None, {each.name: feeds[each.name] for each in session.get_inputs()}))
    except Exception as error:
        return str(error)


def are_equal(a: np.ndarray, b: np.ndarray) -> bool:
    return a.dtype == b.dtype and np.array_equal(a, b, equal_nan=a.dtype.kind == "f")


class Pair:
    """A model and its simplified form. Raises Refused if the original does not load."""

    def __init__(self, model: bytes, options: Sequence[str] = ()) -> None:
        self.before = load(model)
        # Where there is nothing to sum over, ONNX Runtime does not write these ops' results.
        self.leaves_memory_unset = b"Conv" in model
        self.result = simplify(model, options)
        self.after, self.fault = None, None
        if self.result is None:
            return
        try:
            self.after = load(self.result)
        except Refused as error:
            self.fault = f"the simplified model does not load: {str(error)[-200:]}"
        # In a graph that runs at no size, the conflict may come to light only now.
        again = simplify(self.result)
        if again and without_shapes(again) != without_shapes(self.result):
            self.fault = "simplifying again changes the model"

    def fault_at(self, feeds: Feeds) -> str | None:
        if self.fault or self.after is None:
            return self.fault
        want, got = attempt(self.before, feeds), attempt(self.after, feeds)
        if isinstance(want, str):
            is_excused = isinstance(got, str) or any(array.size == 0 for array in feeds.values())
            return None if is_excused else f"the simplified model runs, though the original says {want[-300:]}"
        if isinstance(got, str):
            return f"the simplified model fails: {got[-300:]}"
        if self.leaves_memory_unset and any(array.size == 0 for array in feeds.values()):
            want, got = ([np.zeros_like(array) for array in results] for results in (want, got))
        return None if all(map(are_equal, want, got)) else "the simplified model gives other results"
