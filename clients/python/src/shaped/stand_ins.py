"""Functions that take the place of ONNX's and ONNX Runtime's own. They import `onnx` when they are called."""

from __future__ import annotations

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING

from .client import Client, ShapedError
from .library import Library
from .request import Model, Options, Protobuf, Source, parameters_of, source_of
from .shortcuts import connect
from .strictness import Finding, Strictness
from .weights import transformed

if TYPE_CHECKING:
    from onnx import ModelProto
    from typing_extensions import Unpack

_FIRST_OPSET_OF_SCRIPT = 7


def _findings(client: Client, source: Source, options: Options) -> list[Finding]:
    return client.analyze(source.content, **(options | Options(format="onnx", outputs_only=True)))._findings()


def _annotate(source: Source, options: Options) -> tuple[bytes, list[Finding]]:
    client, parameters = connect(), parameters_of(options)
    if isinstance(client, Library):
        return client._annotate_and_diagnose(source, parameters)
    return client._call("annotate", source, parameters), _findings(client, source, options)


def infer_shapes(
    model: Model,
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    **options: Unpack[Options],
) -> ModelProto:
    """Stands in for `onnx.shape_inference.infer_shapes`: a copy of the model with its `value_info` filled in.

    Values are always propagated. `data_prop` decides only which faults raise.
    """
    import onnx

    options.setdefault("trust_declared", True)  # as ONNX does
    strictness = Strictness(check_type, strict_mode, data_prop)

    def annotated(content: Model) -> bytes:
        source = source_of(content, "onnx")
        try:
            result, findings = _annotate(source, options)
        except ShapedError:
            strictness.ask_onnx(source)  # callers expect its exception, where it has one
            raise
        strictness.judge(source, findings, options)
        return result

    if isinstance(model, onnx.ModelProto):
        return transformed(model, annotated)
    return onnx.load_model_from_string(annotated(model))


def infer_shapes_path(
    model_path: str | os.PathLike[str],
    output_path: str | os.PathLike[str] = "",
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    **options: Unpack[Options],
) -> None:
    """Stands in for `onnx.shape_inference.infer_shapes_path`. With no `output_path`, it replaces the model."""
    if isinstance(model_path, Protobuf):
        raise TypeError("infer_shapes_path takes a path; for a ModelProto, call infer_shapes")
    options.setdefault("trust_declared", True)
    client, source = connect(), source_of(Path(model_path), "onnx")
    Strictness(check_type, strict_mode, data_prop).judge(source, _findings(client, source, options), options)
    client._write("annotate", source, parameters_of(options), Path(output_path or model_path))


def _first_shapeless_result(model: ModelProto) -> str | None:
    graph = model.graph
    known = {
        value.name
        for value in (*graph.value_info, *graph.output)
        if value.type.tensor_type.HasField("shape") or value.type.WhichOneof("value") not in (None, "tensor_type")
    }
    return next((name for node in graph.node for name in node.output if name and name not in known), None)


class SymbolicShapeInference:
    """Stands in for the class of this name in `onnxruntime.tools.symbolic_shape_infer`."""

    @staticmethod
    def infer_shapes(
        in_mp: ModelProto,
        int_max: int = 2**31 - 1,
        auto_merge: bool = False,
        guess_output_rank: bool = False,
        verbose: int = 0,
    ) -> ModelProto | None:
        """An annotated copy, or None before opset 7. Raises if an error or an unknown op costs a value its shape.

        Nothing is guessed: `guess_output_rank` only lets an unknown op pass, and the rest change nothing.
        """
        opsets = (each.version for each in in_mp.opset_import if each.domain in ("", "onnx", "ai.onnx"))
        if next(opsets, 0) < _FIRST_OPSET_OF_SCRIPT:
            logging.getLogger("shaped").warning("Only models of ONNX opset 7 and above are supported.")
            return None
        causes: list[str] = []

        def annotated(content: bytes) -> bytes:
            result, findings = _annotate(Source(content, "onnx"), {"trust_declared": True})
            for is_error, code, message in findings:
                if is_error or (code == "unknown-op" and not guess_output_rank):
                    causes.append(message)
            return result

        model = transformed(in_mp, annotated)
        if causes and (name := _first_shapeless_result(model)):
            raise ShapedError("\n".join([f"Incomplete symbolic shape inference: `{name}` has no shape", *causes]))
        return model
