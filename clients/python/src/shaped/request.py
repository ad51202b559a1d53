"""From what a caller passes to what the library, the program and the daemon take."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, TypedDict, runtime_checkable

from . import _native
from .weights import without_weights


@runtime_checkable
class Protobuf(Protocol):
    """Such as an `onnx.ModelProto`."""

    def SerializeToString(self) -> bytes: ...


Model = str | os.PathLike[str] | bytes | bytearray | memoryview | Mapping[str, Any] | Protobuf
Format = Literal["json", "onnx", "mlir", "mlirbc", "exported"]
Parameters = list[tuple[str, str]]

MEDIA_TYPES = {name: media_type for name, _, media_type, _ in _native.formats()}
BINARY_FORMATS = {name for name, _, _, is_binary in _native.formats() if is_binary}
_EXTENSIONS = {ending: name for name, endings, _, _ in _native.formats() for ending in endings.split()}


class Options(TypedDict, total=False):
    format: Format  # by default a path's extension, and ONNX for bytes
    inputs: Mapping[str, Sequence[int | str]]
    values: Mapping[str, int | str | Sequence[int | str]]
    bind: Mapping[str, int]
    assume: Sequence[str]
    analyses: Sequence[str]
    select: Sequence[str]
    rules: Mapping[str, Any]
    freeze_initializers: bool
    trust_declared: bool
    outputs_only: bool


@dataclass(slots=True)
class Source:
    content: Path | bytes
    format: str

    def read(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()


def source_of(model: Model, format: str | None) -> Source:
    if isinstance(model, (bytes, bytearray, memoryview)):
        return Source(bytes(model), format or "onnx")
    if isinstance(model, (str, os.PathLike)):
        path = Path(model)
        if not (format := format or _EXTENSIONS.get(path.suffix.lower())):
            raise ValueError(f"{path} does not end in one of {', '.join(_EXTENSIONS)}: pass `format`")
        path.stat()  # so that a missing file is the same error through any client
        return Source(path, format)
    if isinstance(model, Mapping):
        return Source(json.dumps(dict(model)).encode(), "json")
    if isinstance(model, Protobuf):
        return Source(model.SerializeToString(), "onnx")
    raise TypeError(f"a model is a path, bytes, a dict or an onnx.ModelProto, not {type(model).__name__}")


def light_source_of(model: Model, format: str | None) -> Source:
    """For a method whose result holds no weights."""
    onnx = sys.modules.get("onnx")  # without it there is no ModelProto
    return source_of(without_weights(model) if onnx and isinstance(model, onnx.ModelProto) else model, format)


def parameters_of(options: Options) -> Parameters:
    parameters: Parameters = []
    for option, value in options.items():
        if option not in _PARAMETERS:
            raise TypeError(f"there is no option {option}")
        name, texts_of = _PARAMETERS[option]
        for text in texts_of(value):
            parameters.append((name, text))
    return parameters


def _value_text(value: int | str | Sequence[int | str]) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(map(_value_text, value)) if isinstance(value, list | tuple) else str(value)


def _repeated(values: Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values


def _switch(is_on: bool) -> Sequence[str]:
    return ("true",) if is_on else ()


# For each option: its parameter's name, and the texts that it is given.
_PARAMETERS: dict[str, tuple[str, Callable[[Any], Iterable[str]]]] = {
    "format": ("", lambda _: ()),  # it is part of the Source
    "inputs": ("input", lambda inputs: (f"{name}={','.join(map(str, dims))}" for name, dims in inputs.items())),
    "values": ("value", lambda values: (f"{name}={_value_text(value)}" for name, value in values.items())),
    "bind": ("bind", lambda sizes: (f"{name}={size}" for name, size in sizes.items())),
    "assume": ("assume", _repeated),
    "analyses": ("with", _repeated),
    "select": ("select", _repeated),
    "rules": ("rules", lambda rules: [json.dumps(dict(rules))]),
    "freeze_initializers": ("freeze-initializers", _switch),
    "trust_declared": ("trust-declared", _switch),
    "outputs_only": ("outputs-only", _switch),
}
