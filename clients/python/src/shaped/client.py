"""The methods that the local program and the daemon share."""

import abc
import json
from typing import Literal, Unpack

from .answer import Answer, Json
from .request import Format, Model, Options, Parameters, Source, parameters_of, source_of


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

    def _run(self, method: str, model: Model, options: Options, *own: tuple[str, str]) -> bytes:
        return self._call(method, source_of(model, options.get("format")), [*own, *parameters_of(options)])

    def analyze(self, model: Model, **options: Unpack[Options]) -> Answer:
        return Answer(json.loads(self._run("analyze", model, options)))

    def annotate(self, model: Model, **options: Unpack[Options]) -> bytes:
        """The model in its own format, with the inferred shapes in it."""
        return self._run("annotate", model, options)

    def reify(self, model: Model, emit: Literal["mlir", "onnx", "c"], **options: Unpack[Options]) -> bytes:
        """A program that computes the outputs' shapes from those of the inputs."""
        return self._run("reify", model, options, ("emit", emit))

    def convert(self, model: Model, format: Format | None = None) -> Json:
        """The model as a JSON graph, without its weights."""
        graph: Json = json.loads(self._call("convert", source_of(model, format), []))
        return graph
