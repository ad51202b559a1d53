"""The cost of an ONNX graph without subgraphs, counted directly from the arrays of one run."""

import collections
import math
from collections.abc import Mapping
from typing import Any

import onnx

VIEWS = {"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Identity"}


def macs_by_op(graph: onnx.GraphProto, arrays: Mapping[str, Any]) -> dict[str, int]:
    shapes = {each.name: tuple(each.dims) for each in graph.initializer}
    shapes |= {name: array.shape for name, array in arrays.items()}
    counts: collections.Counter[str] = collections.Counter()
    for node in graph.node:
        if node.op_type not in ("MatMul", "Gemm", "Conv", "ConvTranspose"):
            continue
        left, right, result = shapes[node.input[0]], shapes[node.input[1]], shapes[node.output[0]]
        is_transposed = any(each.name == "transA" and each.i for each in node.attribute)
        summed = math.prod(right[1:]) if "Conv" in node.op_type else left[0 if is_transposed else -1]
        counts[f"onnx.{node.op_type}"] += math.prod(left if node.op_type == "ConvTranspose" else result) * summed
    return counts


def live_bytes(graph: onnx.GraphProto, arrays: Mapping[str, Any]) -> list[int]:
    """For each node."""
    weights = {each.name for each in graph.initializer}
    owner = {each.name: each.name for each in graph.input if each.name not in weights}
    first, last = dict.fromkeys(owner, 0), dict.fromkeys(owner, 0)
    for index, node in enumerate(graph.node):
        used = [owner[name] for name in node.input if name in owner]
        last |= dict.fromkeys(used, index)
        if node.op_type in VIEWS:
            owner |= {node.output[0]: owner[node.input[0]]} if node.input[0] in owner else {}
        elif used:
            for name in filter(None, node.output):
                owner[name], first[name], last[name] = name, index, index
    last |= {owner[each.name]: len(graph.node) - 1 for each in graph.output if each.name in owner}
    live = [0] * len(graph.node)
    for name, begin in first.items():
        for index in range(begin, last[name] + 1):
            live[index] += arrays[name].nbytes
    return live
