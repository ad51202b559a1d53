"""From what a caller passes to what the library, the program and the daemon take."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, TypedDict, runtime_checkable

from . import _native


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


@dataclass(frozen=True)
class Source:
    content: Path | bytes
    format: str

    def read(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content


def source_of(model: Model, format: str | None) -> Source:
    if isinstance(model, str | os.PathLike):
        path = Path(model)
        if not (format := format or _EXTENSIONS.get(path.suffix.lower())):
            raise ValueError(f"{path} does not end in one of {', '.join(_EXTENSIONS)}: pass `format`")
        path.stat()  # so that a missing file is the same error through any client
        return Source(path, format)
    if isinstance(model, bytes | bytearray | memoryview):
        return Source(bytes(model), format or "onnx")
    if isinstance(model, Mapping):
        return Source(json.dumps(dict(model)).encode(), "json")
    if isinstance(model, Protobuf):
        return Source(model.SerializeToString(), "onnx")
    raise TypeError(f"a model is a path, bytes, a dict or an onnx.ModelProto, not {type(model).__name__}")


def parameters_of(options: Options) -> Parameters:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"there is no option {', '.join(sorted(unknown))}")
    out = [("input", f"{name}={','.join(map(str, dims))}") for name, dims in options.get("inputs", {}).items()]
    out += [("value", f"{name}={_value_text(value)}") for name, value in options.get("values", {}).items()]
    out += [("bind", f"{name}={size}") for name, size in options.get("bind", {}).items()]
    out += _repeated("assume", options.get("assume", ()))
    out += _repeated("with", options.get("analyses", ()))
    out += _repeated("select", options.get("select", ()))
    if "rules" in options:
        out.append(("rules", json.dumps(dict(options["rules"]))))
    switches = ("freeze_initializers", "trust_declared", "outputs_only")
    out += [(name.replace("_", "-"), "true") for name in switches if options.get(name)]
    return out


def _value_text(value: int | str | Sequence[int | str]) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(map(_value_text, value)) if isinstance(value, list | tuple) else str(value)


def _repeated(name: str, values: Sequence[str]) -> Parameters:
    return [(name, value) for value in ([values] if isinstance(values, str) else values)]
