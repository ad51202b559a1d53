"""The methods that the library, the program and the daemon share."""

from __future__ import annotations

import abc
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from .answer import Answer, Json
from .request import Format, Model, Options, Parameters, Source, light_source_of, parameters_of, source_of
from .results import Cost, Diff, Simplified, Sizes

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ShapedError(Exception):
    """A refused request. A graph that was read is no exception, whatever its errors: see `Answer.ok`."""

    def __init__(self, message: str, code: str | None = None, status: int | None = None) -> None:
        super().__init__(message)
        self.code = code  # these two come only from a daemon
        self.status = status


class Client(abc.ABC):
    """Safe to share between threads."""

    @abc.abstractmethod
    def _call(self, method: str, source: Source, parameters: Parameters) -> bytes: ...

    @abc.abstractmethod
    def _write(self, method: str, source: Source, parameters: Parameters, output: Path) -> None:
        """Saves the result whole or not at all, and never over a file that the model needs."""

    def _run(self, method: str, model: Model, options: Options, *own: tuple[str, str]) -> bytes:
        return self._call(method, light_source_of(model, options.get("format")), [*own, *parameters_of(options)])

    def analyze(self, model: Model, **options: Unpack[Options]) -> Answer:
        return Answer(json.loads(self._run("analyze", model, options)))

    def annotate(self, model: Model, **options: Unpack[Options]) -> bytes:
        """The model in its own format, with the inferred shapes in it."""
        return self._call("annotate", source_of(model, options.get("format")), parameters_of(options))

    def simplify(
        self, model: Model, output: str | os.PathLike[str] | None = None, **options: Unpack[Options]
    ) -> Simplified:
        """A smaller model. Given paths for both, weights go from file to file and are never in memory."""
        source, parameters = source_of(model, options.get("format")), parameters_of(options)
        if output is not None:
            self._write("simplify", source, parameters, Path(output))
        result = self._call("simplify", source, parameters) if output is None else Path(output)
        # A stored program comes back as text.
        after = Source(result, source.format if source.format in ("json", "onnx") else "mlir")
        return Simplified(result, lambda: (self._convert(source), self._convert(after)))

    def cost(
        self, model: Model, fit: int | str | None = None, solve: str | None = None, **options: Unpack[Options]
    ) -> Cost:
        """Work and memory. `fit="8G", solve="batch"` also finds the largest batch that fits in 8 GiB."""
        own = [(name, str(value)) for name, value in (("fit", fit), ("solve", solve)) if value is not None]
        return Cost(json.loads(self._run("cost", model, options, *own)))

    def sizes(
        self, model: Model, ranges: Mapping[str, Sequence[int]] | None = None, **options: Unpack[Options]
    ) -> Sizes:
        """Input shapes at which the model runs. A symbol's range is (min, max) or (min, usual, max)."""
        own = [("range", f"{name}={'..'.join(map(str, ends))}") for name, ends in (ranges or {}).items()]
        return Sizes(json.loads(self._run("sizes", model, options, *own)))

    def lock(self, model: Model, **options: Unpack[Options]) -> Json:
        """A small record of the model's interface, which `diff` takes in place of the old model."""
        lock: Json = json.loads(self._run("lock", model, options))
        return lock

    def diff(self, old: Model, new: Model, **options: Unpack[Options]) -> Diff:
        """Whether `new` suits every caller of `old`, which may also be a lock or a saved answer."""
        is_lock_file = isinstance(old, str | os.PathLike) and Path(old).suffix == ".lock"
        source = light_source_of(old, "json" if is_lock_file else options.get("format"))
        is_record = source.format == "json" and _is_record(json.loads(source.read()))
        lock = source.read() if is_record else self._call("lock", source, parameters_of(options))
        return Diff(json.loads(self._run("diff", new, options, ("old", lock.decode("utf-8-sig")))))

    def reify(self, model: Model, emit: Literal["mlir", "onnx", "c"], **options: Unpack[Options]) -> bytes:
        """A program that computes the outputs' shapes from those of the inputs."""
        return self._run("reify", model, options, ("emit", emit))

    def convert(self, model: Model, format: Format | None = None) -> Json:
        """The model as a JSON graph, without its weights."""
        return self._convert(light_source_of(model, format))

    def _convert(self, source: Source) -> Json:
        graph: Json = json.loads(self._call("convert", source, []))
        return graph


def _is_record(document: object) -> bool:
    return isinstance(document, dict) and "requires" in document
