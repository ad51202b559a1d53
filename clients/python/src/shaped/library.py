"""A client that analyses inside this process."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from . import _native
from .answer import Answer, Json
from .client import Client, ShapedError
from .expressions import Dim
from .program import BUNDLED_PROGRAM, Program
from .request import Model, Options, Parameters, Source, light_source_of, parameters_of
from .strictness import Finding

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Result = TypeVar("_Result")
_Native = Callable[[str, bytes, str, str | None, tuple[tuple[str, str], ...]], _Result]

# Reading a larger file takes longer than starting the program, which maps it and skips its weights.
_LARGEST_FILE_READ = 8 << 20


def _is_large_file(source: Source) -> bool:
    return isinstance(source.content, Path) and source.content.stat().st_size > _LARGEST_FILE_READ


def _run(function: _Native[_Result], method: str, source: Source, parameters: Parameters) -> _Result:
    folder = str(source.content.parent) if isinstance(source.content, Path) else None
    try:
        return function(method, source.read(), source.format, folder, tuple(parameters))
    except _native.Refusal as refusal:
        raise ShapedError(str(refusal)) from None


class Library(Client):
    _program = Program(BUNDLED_PROGRAM)

    def analyze(self, model: Model, **options: Unpack[Options]) -> Answer:
        source, parameters = light_source_of(model, options.get("format")), parameters_of(options)
        if _is_large_file(source) or options.get("select") or options.get("outputs_only"):
            return Answer(json.loads(self._call("analyze", source, parameters)))
        return _KeptAnswer(_run(_native.analyze, "analyze", source, parameters))

    def _call(self, method: str, source: Source, parameters: Parameters) -> bytes:
        if _is_large_file(source):
            return self._program._call(method, source, parameters)
        return _run(_native.call, method, source, parameters)

    def _annotate_and_diagnose(self, source: Source, parameters: Parameters) -> tuple[bytes, list[Finding]]:
        """The annotated model and its diagnostics, from one analysis."""
        return _run(_native.call_and_diagnose, "annotate", source, parameters)

    def _write(self, method: str, source: Source, parameters: Parameters, output: Path) -> None:
        self._program._write(method, source, parameters, output)


class _KeptAnswer(Answer):
    """Asks the analysis itself, and writes the JSON only for a question that needs it."""

    def __init__(self, analysis: _native.Analysis) -> None:
        self._analysis = analysis

    @functools.cached_property
    def json(self) -> Json:
        answer: Json = json.loads(self._analysis.answer())
        return answer

    @property
    def ok(self) -> bool:
        return not any(is_error for is_error, _, _ in self._analysis.diagnostics())

    @property
    def requires(self) -> list[str]:
        return self._analysis.requires()

    def shape(self, name: str) -> list[Dim] | None:
        try:
            return self._analysis.shape(name)
        except KeyError:
            return super().shape(name)

    def _findings(self) -> list[tuple[bool, str, str]]:
        return self._analysis.diagnostics()

    def __reduce__(self) -> tuple[type[Answer], tuple[Json]]:
        return Answer, (self.json,)
