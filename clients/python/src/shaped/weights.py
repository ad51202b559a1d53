"""Takes a `ModelProto` through a byte interface without serialising its weights."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from onnx import ModelProto, TensorProto

# No rule reads the elements of a larger tensor.
_LARGEST_READ = 1024
# Copying a node from Python takes about as long as serialising and parsing this many elements.
_ELEMENTS_FOR_A_NODE = 256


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


def _without_weights(model: ModelProto, weights: dict[str, TensorProto]) -> ModelProto:
    light = type(model)()
    _copy_fields(model, light, but="graph")
    _copy_fields(model.graph, light.graph, but="initializer")
    initializers = light.graph.initializer
    for tensor in model.graph.initializer:
        if tensor.name in weights:
            initializers.add(name=tensor.name, data_type=tensor.data_type, dims=tensor.dims)
        else:
            initializers.append(tensor)
    return light


def transformed(model: ModelProto, transform: Callable[[bytes], bytes]) -> ModelProto:
    """A new model from `transform`, which must keep the initializers' names. Weights are copied once."""
    weights, elements = {}, 0
    for tensor in model.graph.initializer:
        if (count := math.prod(tensor.dims)) > _LARGEST_READ:
            weights[tensor.name] = tensor
            elements += count
    if elements <= _ELEMENTS_FOR_A_NODE * len(model.graph.node) or _has_unknown_fields(model):
        weights.clear()
    result = type(model)()
    result.ParseFromString(transform((_without_weights(model, weights) if weights else model).SerializeToString()))
    for tensor in result.graph.initializer if weights else ():
        if (weight := weights.get(tensor.name)) is not None:
            tensor.CopyFrom(weight)
    return result
