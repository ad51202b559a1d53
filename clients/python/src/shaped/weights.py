"""Takes a `ModelProto` through a byte interface without serialising its weights."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from onnx import ModelProto, TensorProto

# No rule reads the elements of a larger tensor.
_LARGEST_READ = 1024
# Splitting takes about as long as serialising and parsing this many bytes: in all, for each node,
# and for each initializer.
_FIXED_COST, _NODE_COST, _INITIALIZER_COST = 500_000, 1000, 8000
# For the estimate only, by TensorProto.DataType: float, float16, double and bfloat16.
_ELEMENT_BYTES = {1: 4, 10: 2, 11: 8, 16: 2}


def _copy_fields(source: Any, target: Any, but: str) -> None:
    for field, value in source.ListFields():
        if field.name == but:
            continue
        if hasattr(value, "MergeFrom"):
            getattr(target, field.name).MergeFrom(value)
        else:
            setattr(target, field.name, value)


def _has_unknown_fields(model: ModelProto) -> bool:
    from google.protobuf.unknown_fields import UnknownFieldSet

    return any(len(UnknownFieldSet(message)) for message in (model, model.graph))


def _is_mostly_weights(model: ModelProto, samples: bool) -> bool:
    """Looking at every initializer can cost more than the analysis, but a sample may miss the large ones."""
    graph = model.graph
    initializers = graph.initializer
    if not (count := len(initializers)):
        return False
    nodes = len(graph.node)
    stride = (1 + 8 * count // (nodes + 64)) | 1 if samples else 1  # odd, since weights and biases often alternate
    sizes = [math.prod(each.dims[:]) * _ELEMENT_BYTES.get(each.data_type, 1) for each in initializers[::stride]]
    # Splitting in vain costs more than failing to, so the largest of the sample stands only for itself.
    estimate: int = stride * sum(sizes) - (stride - 1) * max(sizes)
    return estimate > _FIXED_COST + _NODE_COST * nodes + _INITIALIZER_COST * count


def _split(model: ModelProto) -> tuple[ModelProto, dict[str, TensorProto]]:
    """A copy in which each large initializer has only its name and type, and those initializers."""
    light, weights = type(model)(), {}
    _copy_fields(model, light, but="graph")
    _copy_fields(model.graph, light.graph, but="initializer")
    initializers = light.graph.initializer
    for tensor in model.graph.initializer:
        if math.prod(dims := tensor.dims[:]) > _LARGEST_READ:
            weights[tensor.name] = tensor
            initializers.add(name=tensor.name, data_type=tensor.data_type, dims=dims)
        else:
            initializers.append(tensor)
    return light, weights


def _is_worth_splitting(model: ModelProto, samples: bool) -> bool:
    return _is_mostly_weights(model, samples) and not _has_unknown_fields(model)


def without_weights(model: ModelProto) -> ModelProto:
    """The model or a lighter copy, which gives the same answer to any question."""
    return _split(model)[0] if _is_worth_splitting(model, samples=False) else model


def transformed(model: ModelProto, transform: Callable[[bytes], bytes]) -> ModelProto:
    """A new model from `transform`, which must keep the initializers' names."""
    result = type(model)()
    if not _is_worth_splitting(model, samples=True):
        result.MergeFromString(transform(model.SerializeToString()))
        return result
    light, weights = _split(model)
    result.MergeFromString(transform(light.SerializeToString()))
    for tensor in result.graph.initializer:
        if (weight := weights.get(tensor.name)) is not None:
            tensor.CopyFrom(weight)
    return result
